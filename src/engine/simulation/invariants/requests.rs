//! A request to the user is answered once, and survives a reload.

use crate::engine::{
    ChatState,
    simulation::{
        view::{find_open_request, get_last_turn},
        world::World,
    },
};

impl World {
    pub(super) fn check_form(&self, state: &ChatState) {
        let Some(id) = find_open_request(state).filter(|_| state.input_request.is_some()) else { return };
        assert!(!self.log.answered_forms.contains(&id), "repeated form: the user has answered {id}");
        // The server raises another form in the same turn only if it has not received the answer.
        let turn = &self.log.turns[get_last_turn(state).unwrap()];
        let is_repeated = !self.agent.calls.contains_key(&id) && turn.has_answered_server_form;
        assert!(!is_repeated || turn.may_fail || turn.is_stopped, "lost answer: the server asks again with {id}");
    }

    /// Runs when a conversation has been loaded. A stateful server is read first, and may have moved on.
    pub fn check_restored_request(&mut self) {
        let Some(expected) = self.account_mut().open_request.take() else { return };
        let actual = find_open_request(&self.engine.state());
        let is_restored = self.server().is_stateful() || actual.as_ref() == Some(&expected);
        assert!(is_restored, "lost request: {expected} was waiting for the user, and now {actual:?} is");
    }
}
