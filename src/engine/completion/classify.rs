//! Pure functions from the facts about a run that is over to what must be done about it.

use crate::{
    engine::{
        connection::{Failure, may_have_arrived},
        run::RunKind,
    },
    model::ChatError,
    transcript::RejectionCause,
};

/// The facts about a run, its endpoint and its conversation when the run is over.
#[derive(Clone, Debug, Default)]
pub struct RunSummary {
    pub kind: RunKind,
    pub is_accepted: bool,
    /// It has read only history.
    pub is_history: bool,
    pub is_stopping: bool,
    /// The user's decision waits for it.
    pub has_pending_decision: bool,
    pub was_opened_offline: bool,
    /// The error to show, if its connection was closed for silence.
    pub timeout: Option<ChatError>,
    /// It is a replay that no probe preceded.
    pub needs_probe: bool,
    /// It has replayed the response to an earlier request.
    pub is_stale_replay: bool,
    /// It has added nothing to a reply that was disconnected in the middle of a segment.
    pub is_still_truncated: bool,
    pub has_server_history: bool,
    pub is_duplex: bool,
    pub needs_resync: bool,
    /// It is the resync before a failed message is sent again.
    pub is_retrying_message: bool,
    /// The last message is not acknowledged.
    pub is_sending: bool,
    pub is_reply_open: bool,
    pub has_open_response: bool,
    pub has_deferred: bool,
    /// The response has a text, a call or a partial tool result.
    pub has_output: bool,
}

/// How a response says that it ends.
#[derive(Debug)]
pub enum Ending {
    Finish,
    Cancel,
    Fail(ChatError),
}

#[derive(Debug, PartialEq)]
pub enum Resolution {
    /// The conversation stays as it is.
    Ignore,
    /// The response is complete.
    Finish,
    /// A probe must show whether the run has failed.
    Probe,
    /// The user has stopped the run. With `needs_request`, it may still be going on the server.
    Stop {
        needs_request: bool,
    },
    /// The server has stopped the run.
    Cancel,
    /// The last message has failed. Without an error, the stored one applies.
    FailSend(Option<ChatError>),
    FailMount(ChatError),
    FailWithdrawal {
        error: ChatError,
        is_rejected: bool,
    },
    /// The request for the next response of the reply was not accepted.
    FailContinuation {
        error: ChatError,
        was_sent_offline: bool,
    },
    /// A stateless server has failed before it used the decisions of the request.
    FailAtStart(ChatError),
    /// The server has reported that the run failed.
    FailOnServer(ChatError),
    /// There is nothing to resume.
    FailReply(ChatError),
    /// The server no longer knows the reply, so its approval requests are void.
    AbandonReply(ChatError),
    /// The reply may be resumed later.
    Interrupt(ChatError),
    /// A stored conversation could not be brought up to date.
    FinalizeRestored(ChatError),
    DiscardStaleReplay,
}

#[derive(Debug, PartialEq)]
pub struct FailureClass {
    pub resolution: Resolution,
    pub sync: Option<SyncChange>,
    /// Set if the server has not acted on the request.
    pub rejection: Option<RejectionCause>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SyncChange {
    /// There is nothing that the client could read.
    InSync,
    /// The server may have a run or an approval request that the client does not know of.
    NeedsResync,
}

pub fn classify_ending(run: &RunSummary, ending: Ending) -> Resolution {
    // A rejoin of an idle channel finishes normally, however its last run ended.
    let may_hide_failure = run.has_server_history && !run.is_duplex && run.is_reply_open;
    match ending {
        _ if run.is_stopping => Resolution::Stop { needs_request: false },
        Ending::Cancel => Resolution::Cancel,
        _ if run.is_sending => Resolution::FailSend(get_checked_error(run)),
        _ if run.is_stale_replay => Resolution::DiscardStaleReplay,
        Ending::Fail(error @ ChatError::Server { .. }) if run.has_server_history || run.has_output => {
            Resolution::FailOnServer(error)
        }
        Ending::Fail(error @ ChatError::Server { .. }) => Resolution::FailAtStart(error),
        Ending::Fail(error) => Resolution::FailReply(error),
        Ending::Finish if !may_hide_failure => Resolution::Finish,
        Ending::Finish if run.kind == (RunKind::Rejoin { has_failed: true }) => {
            Resolution::AbandonReply(ChatError::Interrupted)
        }
        Ending::Finish if run.is_still_truncated => Resolution::FailReply(ChatError::Interrupted),
        Ending::Finish if run.needs_probe && !run.is_history && !run.has_deferred => Resolution::Probe,
        Ending::Finish => Resolution::Finish,
    }
}

/// Classifies a run that cannot reconnect. `error` describes `failure` to the user.
pub fn classify_failure(run: &RunSummary, failure: &Failure, error: ChatError) -> FailureClass {
    let (status, is_permanent) = (failure.status(), !failure.is_retryable());
    let is_reading = run.is_accepted || run.kind.is_read_only();
    let is_request_rejected = !is_reading && status.is_some() && !may_have_arrived(&error);
    // A relay that cannot rejoin must not block the user's retry or decision for good.
    let cannot_rejoin = status == Some(404)
        || run.is_retrying_message && failure.is_route_absent()
        || run.has_pending_decision && is_permanent;
    // Decisions that are rejected may be for an approval request that the server has moved past.
    let may_be_stale = is_permanent && run.kind == RunKind::Continue;
    let sync = if run.kind.is_read_only() && cannot_rejoin {
        Some(SyncChange::InSync)
    } else {
        let may_be_behind =
            is_reading || may_be_stale || may_have_arrived(&error) || matches!(status, None | Some(409));
        may_be_behind.then_some(SyncChange::NeedsResync)
    };
    let needs_resync = sync.map_or(run.needs_resync, |sync| sync == SyncChange::NeedsResync && run.has_server_history);
    // A server that holds the history is resynchronized with, which shows what it waits for.
    let is_invalid = matches!(status, Some(400 | 409 | 422)) && !run.has_server_history;
    let cause = if is_invalid { RejectionCause::Invalid } else { RejectionCause::Unrelated };
    FailureClass {
        resolution: resolve_failure(run, failure, error, needs_resync),
        sync,
        rejection: is_request_rejected.then_some(cause),
    }
}

fn resolve_failure(run: &RunSummary, failure: &Failure, error: ChatError, needs_resync: bool) -> Resolution {
    let is_permanent = !failure.is_retryable();
    let fail_continuation = |error| Resolution::FailContinuation { error, was_sent_offline: run.was_opened_offline };
    match &run.kind {
        RunKind::Withdraw if !run.is_accepted => Resolution::FailWithdrawal { error, is_rejected: is_permanent },
        _ if run.is_sending => Resolution::FailSend(get_checked_error(run).or(Some(error))),
        _ if run.is_stopping => Resolution::Stop { needs_request: true },
        _ if run.has_pending_decision && !run.is_accepted => match failure.status() {
            Some(404) => Resolution::AbandonReply(ChatError::ApprovalExpired),
            _ if is_permanent => Resolution::Finish,
            _ => fail_continuation(error),
        },
        RunKind::Check(error) if !run.is_accepted && !needs_resync => Resolution::AbandonReply(error.clone()),
        RunKind::Check(error) if !run.is_accepted => fail_continuation(error.clone()),
        RunKind::Continue if !run.is_accepted => fail_continuation(error),
        RunKind::Greet if !run.is_accepted => Resolution::FailMount(error),
        // There was nothing to read before the message is sent again, which is no error.
        RunKind::Rejoin { .. } if run.is_retrying_message && !needs_resync && !run.is_reply_open => Resolution::Ignore,
        RunKind::Rejoin { .. } if run.is_history || !run.has_open_response => Resolution::FinalizeRestored(error),
        // A retry that resumed would be rejected again.
        RunKind::Rejoin { .. } if failure.is_route_absent() => Resolution::FailReply(ChatError::Interrupted),
        // The agent has given its reason, such as a required login.
        _ if run.is_duplex && is_permanent => Resolution::Interrupt(error),
        _ => Resolution::Interrupt(run.timeout.clone().unwrap_or(ChatError::Interrupted)),
    }
}

/// The error of the request whose delivery `run` was checking.
fn get_checked_error(run: &RunSummary) -> Option<ChatError> {
    if let RunKind::Check(error) = &run.kind { Some(error.clone()) } else { None }
}

#[cfg(test)]
mod tests {
    use super::{Resolution::*, SyncChange::*, *};

    const REJOIN: RunKind = RunKind::Rejoin { has_failed: false };

    fn http(status: u16) -> ChatError {
        ChatError::Http { status, message: None }
    }

    fn network() -> ChatError {
        ChatError::Network { host: "host".into() }
    }

    fn stateless(kind: RunKind) -> RunSummary {
        let is_sending = kind == RunKind::Send;
        RunSummary { kind, is_sending, is_reply_open: !is_sending, has_open_response: true, ..RunSummary::default() }
    }

    fn stateful(kind: RunKind) -> RunSummary {
        RunSummary { has_server_history: true, ..stateless(kind) }
    }

    fn classify(run: &RunSummary, error: ChatError) -> FailureClass {
        let failure = if error == network() { Failure::Network } else { error.clone().into() };
        classify_failure(run, &failure, error)
    }

    #[test]
    fn failures_resolve_by_table() {
        let check = || stateful(RunKind::Check(ChatError::Timeout));
        let deciding = || RunSummary { has_pending_decision: true, ..check() };
        let streaming = || RunSummary { is_accepted: true, ..stateless(RunKind::Continue) };
        let retrying = || RunSummary { is_retrying_message: true, is_reply_open: false, ..stateful(REJOIN) };
        let continuation = |error| FailContinuation { error, was_sent_offline: false };
        let (behind, in_sync) = (Some(NeedsResync), Some(InSync));
        let cases = [
            (stateful(RunKind::Send), http(401), FailSend(Some(http(401))), None),
            (stateful(RunKind::Send), http(409), FailSend(Some(http(409))), behind),
            (stateful(RunKind::Send), http(504), FailSend(Some(http(504))), behind),
            (RunSummary { is_sending: true, ..check() }, network(), FailSend(Some(ChatError::Timeout)), behind),
            (stateful(RunKind::Greet), http(500), FailMount(http(500)), None),
            (stateful(RunKind::Continue), http(400), continuation(http(400)), behind),
            (stateful(RunKind::Continue), http(503), continuation(http(503)), None),
            (stateful(RunKind::Withdraw), http(400), FailWithdrawal { error: http(400), is_rejected: true }, None),
            (check(), http(404), AbandonReply(ChatError::Timeout), in_sync),
            (check(), network(), continuation(ChatError::Timeout), behind),
            (deciding(), http(404), AbandonReply(ChatError::ApprovalExpired), in_sync),
            (deciding(), http(405), Finish, in_sync),
            (deciding(), http(503), continuation(http(503)), behind),
            (retrying(), http(405), Ignore, in_sync),
            (RunSummary { is_history: true, ..stateful(REJOIN) }, http(500), FinalizeRestored(http(500)), behind),
            (stateless(REJOIN), http(404), FailReply(ChatError::Interrupted), in_sync),
            (RunSummary { is_duplex: true, ..stateful(REJOIN) }, http(401), Interrupt(http(401)), behind),
            (streaming(), network(), Interrupt(ChatError::Interrupted), behind),
            (
                RunSummary { timeout: Some(ChatError::Timeout), ..streaming() },
                network(),
                Interrupt(ChatError::Timeout),
                behind,
            ),
            (RunSummary { is_stopping: true, ..streaming() }, network(), Stop { needs_request: true }, behind),
        ];
        for (run, error, resolution, sync) in cases {
            let class = classify(&run, error.clone());
            assert_eq!((class.resolution, class.sync), (resolution, sync), "{error:?} in {run:?}");
        }
    }

    #[test]
    fn only_a_status_from_the_server_itself_rejects_a_request() {
        let (invalid, unrelated) = (Some(RejectionCause::Invalid), Some(RejectionCause::Unrelated));
        for (error, expected) in [(http(422), invalid), (http(503), unrelated), (http(504), None), (network(), None)] {
            assert_eq!(classify(&stateless(RunKind::Continue), error.clone()).rejection, expected, "{error:?}");
        }
    }

    #[test]
    fn endings_resolve_by_table() {
        let overloaded = || ChatError::Server { message: "overloaded".into(), code: None };
        let replay = || RunSummary { needs_probe: true, ..stateful(REJOIN) };
        let continuing = || stateless(RunKind::Continue);
        let cases = [
            (continuing(), Ending::Finish, Finish),
            (continuing(), Ending::Cancel, Cancel),
            (continuing(), Ending::Fail(overloaded()), FailAtStart(overloaded())),
            (RunSummary { has_output: true, ..continuing() }, Ending::Fail(overloaded()), FailOnServer(overloaded())),
            (
                RunSummary { is_stopping: true, ..continuing() },
                Ending::Fail(overloaded()),
                Stop { needs_request: false },
            ),
            (RunSummary { is_stale_replay: true, ..continuing() }, Ending::Finish, DiscardStaleReplay),
            (RunSummary { is_sending: true, ..replay() }, Ending::Finish, FailSend(None)),
            (replay(), Ending::Finish, Probe),
            (RunSummary { is_duplex: true, ..replay() }, Ending::Finish, Finish),
            (RunSummary { has_deferred: true, ..replay() }, Ending::Finish, Finish),
            (RunSummary { is_still_truncated: true, ..replay() }, Ending::Finish, FailReply(ChatError::Interrupted)),
            (stateful(RunKind::Rejoin { has_failed: true }), Ending::Finish, AbandonReply(ChatError::Interrupted)),
        ];
        for (run, ending, expected) in cases {
            assert_eq!(classify_ending(&run, ending), expected, "{run:?}");
        }
    }
}
