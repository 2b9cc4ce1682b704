//! Validates, orders and times the client tools of one pause.
//!
//! A call is `deferred` until its tool starts, and that change is saved before it does. So after a reload a call that
//! never started can run, and one that did cannot run again.

use super::ToolCatalog;
use crate::{
    engine::{Effect, JobId, effects::Effects, input_requests::question_tool},
    model::{
        AbortCause, ChatError, DeferredReason, IString, Json, Shared, Timestamp, ToolCall, ToolCallStatus, ToolOutput,
    },
    transcript::{CallKey, Transcript, Transition},
};

#[derive(Default)]
pub struct ToolRunner {
    running: Vec<RunningTool>,
}

struct RunningTool {
    job: JobId,
    call: Shared<ToolCall>,
    is_parallel: bool,
    deadline: Timestamp,
}

/// Interrupts the reply with `error`, and aborts its other calls with `cause`.
#[derive(Debug, PartialEq)]
pub struct ToolFailure {
    pub error: ChatError,
    pub cause: AbortCause,
}

impl From<ChatError> for ToolFailure {
    fn from(error: ChatError) -> Self {
        Self { error, cause: AbortCause::Interrupted }
    }
}

#[derive(Debug, PartialEq)]
pub enum ToolStep {
    /// A tool is running, or the user has yet to respond.
    Wait,
    /// Everything is settled, so the next response can be requested.
    Done,
}

impl ToolRunner {
    /// Defers the calls that a finished response has left open. Returns those that the approval policy must rule on,
    /// or `None` if the reply is complete. `turn_limit` is set if the reply has reached it.
    pub fn prepare(
        transcript: &mut Transcript,
        tools: &ToolCatalog,
        turn_limit: Option<u32>,
    ) -> Result<Option<Vec<CallKey>>, ToolFailure> {
        let server_inputs: Vec<_> =
            transcript.conversation().unanswered_inputs().filter(|it| !it.is_question_tool).cloned().collect();
        let is_server_waiting = !server_inputs.is_empty()
            || transcript
                .view()
                .open_calls()
                .any(|call| call.waits_for() == Some(DeferredReason::Approval) || call.is_owed());
        let client_calls = transcript.view().list_open_calls(&|call| {
            tools.is_client_call(call)
                && !(is_server_waiting && tools.may_be_server_call(call))
                && server_inputs.iter().all(|request| request.call_id.as_ref() != Some(&call.id))
        });
        if !is_server_waiting && client_calls.is_empty() {
            return Ok(None);
        }
        let limit_failure =
            turn_limit.map(|limit| ToolFailure { error: ChatError::TurnLimit { limit }, cause: AbortCause::TurnLimit });
        if let Some(failure) = validate_tool_calls(&client_calls, transcript, tools).err().or(limit_failure) {
            // None of these has started.
            for call in &client_calls {
                transcript.edit_reply().transition(&CallKey::of(call), Transition::Abort(failure.cause));
            }
            return Err(failure);
        }
        fail_invalid_inputs(&client_calls, transcript, tools);
        transcript.edit_reply().open();
        transcript.edit_reply().end_texts();
        let mut undecided = Vec::new();
        for call in transcript.view().list_open_calls(&|call| call.status == ToolCallStatus::Pending) {
            let (key, is_client_call) = (CallKey::of(&call), client_calls.iter().any(|other| other.id == call.id));
            match call.waits_for() {
                Some(DeferredReason::Approval) => undecided.push(key),
                _ if is_client_call && tools.is_question(&call) => {
                    transcript.edit_reply().transition(&key, Transition::WaitForClient);
                    question_tool::request_input(&call, transcript);
                }
                Some(DeferredReason::External) => {}
                // The user has approved it for the server, which then left it to the client.
                _ if is_client_call && call.decision.is_some() => {
                    transcript.edit_reply().transition(&key, Transition::WaitForClient)
                }
                _ if is_client_call => undecided.push(key),
                _ => transcript.edit_reply().transition(&key, Transition::Queue),
            }
        }
        Ok(Some(undecided))
    }

    /// Aborts the client calls that were running when the page was closed.
    pub fn abort_orphaned_calls(transcript: &mut Transcript, tools: &ToolCatalog) {
        let was_running = |call: &ToolCall| call.deferred.is_none() && tools.is_client_call(call);
        transcript.edit_reply().transition_open_calls(&was_running, &Transition::SetMayHaveRun(true));
        transcript.edit_reply().transition_open_calls(&was_running, &Transition::Abort(AbortCause::Interrupted));
    }

    pub fn has_job(&self, job: JobId) -> bool {
        self.running.iter().any(|tool| tool.job == job)
    }

    pub fn deadline(&self) -> Option<Timestamp> {
        self.running.iter().map(|tool| tool.deadline).min()
    }

    /// Starts the tools that are next in order.
    pub fn advance(
        &mut self,
        transcript: &mut Transcript,
        tools: &ToolCatalog,
        effects: &mut Effects,
    ) -> Result<ToolStep, ToolFailure> {
        for call in
            transcript.view().list_open_calls(&|call| call.waits_for().is_some_and(|it| it != DeferredReason::Queued))
        {
            if call.status == ToolCallStatus::AwaitingApproval || tools.is_question(&call) {
                return Ok(ToolStep::Wait);
            }
            let key = CallKey::of(&call);
            let Some(tool) = tools.find(&call) else { return Err(abort_unknown_tool(&call, transcript)) };
            if !self.running.iter().all(|other| other.is_parallel && tool.parallel) {
                return Ok(ToolStep::Wait);
            }
            transcript.edit_reply().transition(&key, Transition::Start);
            transcript.edit_reply().set_start_time(&key, effects.time().unix_ms);
            let call = transcript.view().call_by_key(&key).cloned().unwrap_or(call);
            let deadline = effects.now().saturating_add(tool.timeout.as_millis().try_into().unwrap_or(u64::MAX));
            let job = effects.start_job(|job| Effect::RunTool(job, call.clone()));
            self.running.push(RunningTool { job, call, is_parallel: tool.parallel, deadline });
        }
        let is_done = self.running.is_empty() && transcript.conversation().unanswered_inputs().next().is_none();
        Ok(if is_done { ToolStep::Done } else { ToolStep::Wait })
    }

    /// Records the `output` of the tool `job`. An unknown job is ignored.
    pub fn finish_tool(
        &mut self,
        job: JobId,
        output: Result<ToolOutput, IString>,
        transcript: &mut Transcript,
    ) -> Result<(), ToolFailure> {
        let Some(RunningTool { call, .. }) = self.running.extract_if(.., |tool| tool.job == job).next() else {
            return Ok(());
        };
        match output {
            Ok(ToolOutput { content, structured_content }) => {
                let complete =
                    Transition::Complete { result: Json::of(&content), structured_result: structured_content };
                transcript.edit_reply().transition(&CallKey::of(&call), complete);
                Ok(())
            }
            Err(message) => {
                transcript
                    .edit_reply()
                    .transition(&CallKey::of(&call), Transition::Fail { result: Some(Json::of(&*message)) });
                Err(ChatError::ToolFailed { name: call.name.clone(), message }.into())
            }
        }
    }

    pub fn handle_timeout(&self, now: Timestamp, transcript: &mut Transcript) -> Result<(), ToolFailure> {
        let Some(RunningTool { call, .. }) = self.running.iter().find(|tool| tool.deadline <= now) else {
            return Ok(());
        };
        transcript.edit_reply().transition(&CallKey::of(call), Transition::SetMayHaveRun(true));
        transcript.edit_reply().transition(&CallKey::of(call), Transition::Abort(AbortCause::Timeout));
        Err(ChatError::ToolTimeout { name: call.name.clone() }.into())
    }
}

/// Settles the first of `calls` that the client cannot run, and returns why.
fn validate_tool_calls(
    calls: &[Shared<ToolCall>],
    transcript: &mut Transcript,
    tools: &ToolCatalog,
) -> Result<(), ToolFailure> {
    // One that awaits approval was validated before a reload, and the host may not have registered its tool again yet.
    for call in calls.iter().filter(|call| call.waits_for() != Some(DeferredReason::Approval)) {
        if call.input.is_none() || call.malformed_input.is_some() {
            transcript.edit_reply().transition(&CallKey::of(call), Transition::Fail { result: None });
            return Err(ChatError::ToolInput { name: call.name.clone() }.into());
        }
        if tools.find(call).is_none() && !tools.is_question(call) {
            return Err(abort_unknown_tool(call, transcript));
        }
    }
    Ok(())
}

fn abort_unknown_tool(call: &ToolCall, transcript: &mut Transcript) -> ToolFailure {
    transcript.edit_reply().transition(&CallKey::of(call), Transition::Abort(AbortCause::NoHandler));
    ChatError::UnknownTool { name: call.name.clone() }.into()
}

/// Fails each of `calls` whose arguments violate its tool's schema. The reply continues, so the model can correct them.
fn fail_invalid_inputs(calls: &[Shared<ToolCall>], transcript: &mut Transcript, tools: &ToolCatalog) {
    for call in calls {
        if let Some(Err(violations)) =
            tools.find(call).zip(call.input.as_ref()).map(|(tool, it)| tool.validate_input(it))
        {
            let message = format!("This call did not run, because its arguments are invalid: {violations}");
            transcript
                .edit_reply()
                .transition(&CallKey::of(call), Transition::Fail { result: Some(Json::of(&message)) });
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::{
        engine::Host,
        model::{Conversation, Event, ToolDefinition},
        protocol::Capabilities,
    };

    /// A reply that has called each of `names`. The tool `read` is parallel, and `write` is not.
    fn create_reply(names: &[&'static str]) -> (Transcript, ToolCatalog) {
        let mut transcript = Transcript::new(Conversation::default(), "id".into());
        for (index, name) in names.iter().enumerate() {
            transcript.apply(Event::call(index.to_string(), *name, json!({})));
        }
        let define = |name, parallel| ToolDefinition { parallel, ..ToolDefinition::new(name, "", json!({})) };
        let host = Host { tools: vec![define("read", true), define("write", false)], ..Host::default() };
        (transcript, ToolCatalog::new(Capabilities::STATELESS, &host))
    }

    fn list_statuses(transcript: &Transcript) -> Vec<&'static str> {
        transcript.reply().unwrap().calls().map(|call| call.status.as_str()).collect()
    }

    #[test]
    fn only_adjacent_parallel_tools_run_together() {
        let (mut transcript, tools) = create_reply(&["read", "read", "write", "read"]);
        transcript.edit_reply().transition_open_calls(&|_| true, &Transition::WaitForClient);
        let (mut runner, mut effects, mut batch_sizes) = (ToolRunner::default(), Effects::default(), Vec::new());
        while runner.advance(&mut transcript, &tools, &mut effects) == Ok(ToolStep::Wait) {
            let jobs: Vec<_> = runner.running.iter().map(|tool| tool.job).collect();
            batch_sizes.push(jobs.len());
            jobs.into_iter().for_each(|job| runner.finish_tool(job, Ok("ok".into()), &mut transcript).unwrap());
        }
        assert_eq!((batch_sizes, list_statuses(&transcript)), (vec![2, 1, 1], vec!["completed"; 4]));
    }

    #[test]
    fn unknown_tool_aborts_the_whole_step() {
        let (mut transcript, tools) = create_reply(&["write", "missing"]);
        let expected = ChatError::UnknownTool { name: "missing".into() };
        assert_eq!(ToolRunner::prepare(&mut transcript, &tools, None), Err(expected.into()));
        assert_eq!(list_statuses(&transcript), ["aborted", "aborted"]);
    }

    #[test]
    fn timeout_leaves_the_outcome_unknown() {
        let (mut transcript, tools) = create_reply(&["write"]);
        transcript.edit_reply().transition_open_calls(&|_| true, &Transition::WaitForClient);
        let mut runner = ToolRunner::default();
        runner.advance(&mut transcript, &tools, &mut Effects::default()).unwrap();
        let deadline = runner.deadline().unwrap();
        assert_eq!(runner.handle_timeout(deadline - 1, &mut transcript), Ok(()));
        assert!(runner.handle_timeout(deadline, &mut transcript).is_err());
        assert!(transcript.view().call("0").is_some_and(|call| call.may_have_run && !call.status.is_open()));
    }
}
