//! The user edits messages, regenerates replies and switches between their versions. Which turns are on the active
//! path is derived from what the user saw and clicked.

use super::{
    log::TurnLog,
    script::format_message,
    view::{format_transcript, get_call_id, get_last_turn, get_turn},
    world::World,
};
use crate::{
    engine::{ChatState, Command, Outgoing},
    model::{Message, Paged, Rating, Shared},
};

impl World {
    /// Performs one of the three actions, if the chosen one is possible.
    pub fn change_branch(&mut self, state: &ChatState) {
        let list_indexes = |is_match: &dyn Fn(&Message) -> bool| -> Vec<usize> {
            state.messages.iter().enumerate().filter(|(_, it)| is_match(it)).map(|(index, _)| index).collect()
        };
        let editable = list_indexes(&|message| state.can_edit(message));
        let forks = list_indexes(&|message| state.can_branch && message.branch.is_some());
        if !forks.is_empty() && !self.rng.one_in(3) {
            let index = self.rng.choose(&forks);
            self.select_branch(state, index);
        } else if state.can_regenerate && self.rng.one_in(3) {
            self.regenerate(state);
        } else if !editable.is_empty() {
            let index = self.rng.choose(&editable);
            self.edit_message(state, index);
        }
    }

    pub fn regenerate(&mut self, state: &ChatState) {
        let message = state.messages.last().unwrap().id.clone();
        self.send_command(Command::Rated { message, rating: Rating::Bad, comment: "".into() });
        self.record_path(&self.engine.state(), state.messages.len() - 1);
        self.agent.generations[get_last_turn(state).unwrap()] += 1;
        self.click("Regenerate", || Command::Regenerate);
    }

    fn edit_message(&mut self, state: &ChatState, index: usize) {
        let original = state.messages.get(index).unwrap();
        if state.can_branch {
            self.leave_path(state, index);
        } else {
            // The failed message is replaced. If it did arrive, the server replays it.
            self.log.turns[get_turn(original).unwrap()].may_be_deleted = true;
            self.update_active_turns(|turn| turn.is_superseded |= turn.may_fail);
        }
        let text = format_message(self.log.turns.len());
        self.agent.add_script(self.server().tools(), &mut self.rng);
        self.log.turns.push(TurnLog { account_index: self.account_index, ..TurnLog::default() });
        self.click(&format!("Edit on {}, which becomes {text}", original.text()), || Command::EditMessage {
            id: original.id.clone(),
            message: Outgoing { text: text.clone(), ..Outgoing::default() },
        });
        if state.can_branch {
            let expected_count = original.branch.as_ref().map_or(1, |position| position.count) + 1;
            let count = self.engine.state().messages.get(index).and_then(|it| Some(it.branch.as_ref()?.count));
            assert!(count == Some(expected_count), "lost branch: {count:?} versions instead of {expected_count}");
        }
    }

    fn select_branch(&mut self, state: &ChatState, index: usize) {
        let message = state.messages.get(index).unwrap();
        let position = message.branch.as_ref().unwrap();
        let version = (position.index + 1 + self.rng.next_below(position.count - 1)) % position.count;
        self.leave_path(state, index);
        self.update_queued_turns(state, |turn| turn.is_paused = !turn.is_posted);
        self.click(&format!("version {version} of {}", message.id), || Command::SelectBranch {
            message_id: message.id.clone(),
            index: version,
        });
        // A crash would otherwise undo the click.
        self.save();

        let messages = self.engine.state().messages;
        let (first, actual) = (messages.get(index).unwrap(), format_path(&messages, index));
        let expected = self.log.left_paths.get(first.id.as_str()).map_or("nothing", String::as_str);
        assert!(actual == expected, "lost branch: the user left {expected}\nand returns to {actual}");
        assert!(first.branch.as_ref().is_some_and(|it| it.index == version), "lost branch: version {version}");
        for call in messages.iter().flat_map(|message| message.calls()) {
            self.log.get_call_mut(&get_call_id(call)).is_reselected = true;
        }
        for turn in messages.iter().skip(index.saturating_sub(1)).filter_map(|message| get_turn(message)) {
            self.log.turns[turn].state_when_left = None;
            // A retry in this version may repeat a side effect of another one.
            self.agent.generations[turn] += 1;
        }
    }

    /// The messages from `index` on are about to leave the active path.
    fn leave_path(&mut self, state: &ChatState, index: usize) {
        self.record_path(state, index);
        self.update_active_turns(|turn| turn.is_superseded |= turn.may_fail);
        for turn in state.messages.iter().skip(index).filter_map(|message| get_turn(message)) {
            self.log.turns[turn].state_when_left = Some(state.clone());
        }
    }

    fn record_path(&mut self, state: &ChatState, index: usize) {
        let id = state.messages.get(index).unwrap().id.to_string();
        self.log.left_paths.insert(id, format_path(&state.messages, index));
    }
}

/// The messages from `index` on, with their calls and ratings.
fn format_path(messages: &Paged<Shared<Message>>, index: usize) -> String {
    let ratings: Vec<_> = messages.iter().skip(index).map(|message| message.rating).collect();
    format!("{ratings:?}{}", format_transcript(&messages.iter().skip(index).cloned().collect()))
}
