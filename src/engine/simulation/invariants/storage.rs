//! A conversation reaches only its own user, and survives serialisation.

use crate::{
    engine::{
        Activity, ChatState,
        simulation::{script::find_turns, view::format_transcript, world::World},
    },
    model::ChatError,
    storage::SnapshotWriter,
};

impl World {
    /// `action` says what the client does with `text`.
    pub(super) fn check_owner(&self, text: &str, action: &str) {
        for index in find_turns(text) {
            let turn = &self.log.turns[index];
            let is_own = turn.account_index == self.account_index && !turn.is_forgotten;
            assert!(is_own, "wrong user: message-{index} of another user is {action}");
        }
    }

    /// Runs when the page unloads.
    pub fn check_records(&self) {
        let records = &self.accounts[self.account_index].records;
        records.values().for_each(|record| self.check_owner(record, "stored"));
        let snapshot = SnapshotWriter::read(records.clone()).expect("the saved records are readable");
        let [saved, loaded] =
            [&self.snapshot, &snapshot].map(|snapshot| format_transcript(&snapshot.conversation().messages));
        assert!(saved == loaded, "storage: saved{saved}\nand loaded{loaded}");
    }

    /// Runs after a reload. An error that a stateless server reported must not turn into a lost connection.
    pub fn check_restored_error(&self, before: &ChatState) {
        let after = self.engine.state();
        let is_from_server = matches!(before.error, Some(ChatError::Http { .. } | ChatError::Server { .. }));
        if is_from_server && before.can_retry && after.activity == Activity::Idle && after.error.is_some() {
            assert!(after.error == before.error, "lost error: {:?} is {:?} after a reload", before.error, after.error);
        }
    }
}
