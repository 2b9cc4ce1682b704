//! Sends messages, responds to approval requests and forms, and retries. As a fault it also stops, regenerates, resets,
//! reloads, opens another conversation or signs out. Any click may be a double click.

use super::{
    log::TurnLog,
    script::{Tool, format_message},
    server::{Signal, TOOL_OUTPUT},
    view::{find_open_request, get_call_id, get_last_turn, get_turn},
    world::{Account, World},
};
use crate::{
    engine::{Activity, ChatState, Choice, Command, Input, Outgoing, Question},
    model::{InputRequest, InputResponse, Json, ObjectBuilder},
};

/// The user clicks Stop after this long without a result.
const USER_TIMEOUT_MS: u64 = 15 * 60 * 1000;

impl World {
    /// Performs at most one action. Returns whether the user has acted or still intends to.
    pub fn act_as_user(&mut self) -> bool {
        let state = self.engine.state();
        let has_unsent_turn = self.log.turns.len() < self.agent.scripts.len();
        let is_ready = state.activity == Activity::Idle && !state.can_retry;
        let can_change_branch = self.remaining_branch_change_count > 0 && state.activity == Activity::Idle;
        if self.is_in_background {
            self.wait_in_background(&state);
        } else if self.should_inject_fault(40) {
            self.disrupt(&state);
        } else if let Some(request) = &state.input_request {
            if self.rng.one_in(3) {
                self.respond_to_form(request, &state);
            }
        } else if can_change_branch && (is_ready && !has_unsent_turn || self.rng.one_in(4)) {
            self.remaining_branch_change_count -= 1;
            self.change_branch(&state);
        } else if has_unsent_turn && self.rng.one_in(if is_ready { 2 } else { 30 }) {
            self.send_message();
        } else if let Some(question) = state.question.as_ref().filter(|_| self.rng.one_in(2)) {
            self.respond_to_approval_request(question);
        } else if state.can_retry && self.rng.one_in(2) || state.is_stalled && self.rng.one_in(8) {
            self.retry(&state);
        } else if is_ready && state.is_queue_paused {
            self.update_own_turns(|turn| turn.is_paused = false);
            self.click("Send queue", || Command::SendQueue);
        } else if state.activity == Activity::StopIgnored
            || state.can_stop() && state.question.is_none() && self.now > self.last_command_at + USER_TIMEOUT_MS
        {
            self.stop();
        } else {
            return has_unsent_turn || state.can_retry;
        }
        true
    }

    fn send_message(&mut self) {
        let text = format_message(self.log.turns.len());
        self.trace(|| format!("the user sends {text}"));
        self.update_active_turns(|turn| turn.is_superseded |= turn.may_fail);
        self.log.turns.push(TurnLog { account_index: self.account_index, ..TurnLog::default() });
        self.send_command(Command::Send(Outgoing { text, ..Outgoing::default() }));
    }

    fn retry(&mut self, state: &ChatState) {
        if state.is_stalled {
            // The user gives up a connection that the client might still have replaced.
            self.record_unrecoverable_fault();
        }
        get_last_turn(state).into_iter().for_each(|turn| self.log.turns[turn].retry_count += 1);
        self.click("Retry", || Command::Retry);
    }

    fn respond_to_approval_request(&mut self, Question { id: question, call, .. }: &Question) {
        let id = get_call_id(call);
        let tool = self.agent.calls[&id].tool;
        // A user who is asked a second time may decide differently.
        let is_repeated = tool == Tool::Gated && self.log.get_call(&id).is_approved.is_some();
        let is_approved = tool != Tool::Denied && !(is_repeated && self.rng.one_in(2));
        let choice = match is_approved {
            false => Choice::Reject("no".into()),
            true if self.rng.one_in(5) => Choice::ApproveAlways,
            true => Choice::Approve,
        };
        if choice == Choice::ApproveAlways {
            self.account_mut().always_approved_tools.push(tool);
            // It also covers a rejected call whose approval is requested again.
            let covered_calls = self.log.calls.iter_mut().filter(|(id, _)| self.agent.calls[*id].tool == tool);
            covered_calls.for_each(|(_, call)| call.is_approved = call.is_approved.filter(|&is_approved| is_approved));
        }
        let logged = self.log.get_call_mut(&id);
        (logged.is_approved, logged.is_approval_postable) = (Some(is_approved), is_approved);
        logged.was_rejected |= !is_approved;
        self.click(&format!("{choice:?} on {id}"), || Command::Decide { question: *question, choice: choice.clone() });
    }

    fn respond_to_form(&mut self, request: &InputRequest, state: &ChatState) {
        let id = find_open_request(state).unwrap();
        self.log.answered_forms.insert(id.clone());
        let value = if self.agent.calls.contains_key(&id) {
            self.check_client_execution(&id);
            self.agent.execute_call(&id);
            self.log.delivered.insert(Signal::Output(id.clone()));
            ObjectBuilder::new().with("answer", TOOL_OUTPUT).build()
        } else {
            self.log.turns[get_last_turn(state).unwrap()].has_answered_server_form = true;
            Json::of(TOOL_OUTPUT)
        };
        if self.rng.one_in(2) {
            self.trace(|| format!("the user types the answer to {id}"));
            self.send_command(Command::Send(Outgoing { text: TOOL_OUTPUT.into(), ..Outgoing::default() }));
        } else {
            let response = InputResponse::Accept(value);
            let create_command = || Command::Respond { id: request.id.clone(), response: response.clone() };
            self.click(&format!("Submit on {id}"), create_command);
        }
        // After a crash that lost the answer, the form would rightly be shown again.
        self.save();
    }

    /// A conversation that the user has left runs on until it is idle or needs the user, and is then unloaded. Engines
    /// share nothing, so the other conversation can be simulated afterwards instead of meanwhile.
    fn wait_in_background(&mut self, state: &ChatState) {
        if self.is_quiescent() && (!state.is_running() || state.is_stalled || state.activity == Activity::StopIgnored) {
            self.is_in_background = false;
            self.switch_user();
        }
    }

    fn disrupt(&mut self, state: &ChatState) {
        match self.rng.next_below(18) {
            0..=4 => {
                self.trace(|| "the user reloads".into());
                self.reload();
                self.check_restored_error(state);
            }
            5 | 6 => {
                self.trace(|| "the page crashes".into());
                self.update_queued_turns(state, |turn| (turn.may_be_deleted, turn.is_paused) = (true, false));
                self.crash();
            }
            7..=9 => self.stop(),
            10 => {
                self.reset();
            }
            11 => self.forget(),
            12 | 13 => self.switch_user(),
            14 => {
                self.trace(|| "the system clock goes back by an hour".into());
                self.clock_offset_ms -= 60 * 60 * 1000;
            }
            15 => {
                self.trace(|| "the user opens another conversation".into());
                self.is_in_background = true;
            }
            _ if state.can_regenerate => self.regenerate(state),
            _ => self.click("Resume", || Command::ResumeDeferred),
        }
    }

    fn stop(&mut self) {
        for _ in 0..self.choose_click_count() {
            let state = self.engine.state();
            if state.can_stop() {
                self.update_active_turns(|turn| turn.is_stopped = true);
            }
            if state.activity == Activity::StopIgnored {
                self.account_mut().may_be_out_of_sync = true;
            } else if state.can_stop() {
                self.update_queued_turns(&state, |turn| turn.is_paused = !turn.is_posted);
            }
            self.trace(|| "the user clicks Stop".into());
            self.send_command(Command::Stop);
        }
    }

    fn reset(&mut self) {
        self.update_own_turns(|turn| turn.may_be_deleted = true);
        if self.server().is_stateful() {
            // The model loses its history, so a message that survives in the client starts a new generation.
            self.agent.generations.iter_mut().for_each(|generation| *generation += 1);
        }
        self.click("Reset", || Command::Reset);
    }

    /// The user signs out, and another one uses the same widget and storage key.
    fn forget(&mut self) {
        if let Some(turn) = get_last_turn(&self.engine.state()) {
            // The draft is private too.
            self.send_command(Command::SetDraft { text: format_message(turn).into(), is_typed: true });
        }
        self.trace(|| "the host calls forget()".into());
        self.update_own_turns(|turn| (turn.is_forgotten, turn.may_be_deleted) = (true, true));
        self.account_mut().always_approved_tools.clear();
        self.send_command(Command::Forget);
        self.save();
        // A stateful server keeps its copy, so the next user gets a channel of their own.
        if self.server().is_stateful() {
            let records = std::mem::take(&mut self.account_mut().records);
            *self.account_mut() = Account { records, ..Account::new((self.create_server)(&mut self.rng)) };
        }
    }

    fn update_own_turns(&mut self, update: impl Fn(&mut TurnLog)) {
        self.log.turns.iter_mut().filter(|turn| turn.account_index == self.account_index).for_each(update);
    }

    pub fn update_queued_turns(&mut self, state: &ChatState, update: impl Fn(&mut TurnLog)) {
        state.queue.iter().filter_map(|message| get_turn(message)).for_each(|turn| update(&mut self.log.turns[turn]));
    }

    pub fn click(&mut self, label: &str, create_command: impl Fn() -> Command) {
        for _ in 0..self.choose_click_count() {
            self.trace(|| format!("the user clicks {label}"));
            self.send_command(create_command());
        }
    }

    fn choose_click_count(&mut self) -> usize {
        1 + usize::from(self.rng.one_in(3))
    }

    pub fn send_command(&mut self, command: Command) {
        (self.last_command_at, self.log.last_progress_at) = (self.now, self.now);
        self.handle(Input::Command(command));
    }
}
