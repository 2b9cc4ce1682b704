//! Performs requests and runs tools, and reports back to the engine.

use std::rc::{Rc, Weak};

use futures::{FutureExt, StreamExt, future::LocalBoxFuture};
use js_sys::Date;
use wasm_bindgen_futures::spawn_local;
use web_sys::AbortController;

use super::{ChatOptions, driver::Driver};
use crate::{
    browser::{Fetch, Response, Task, ToolResult, Transport, Upload, headers::authorize},
    engine::{BODY_LIMIT, Head, Incoming, Input, JobId, create_http_error},
    model::{ChatError, IString, Shared, ToolCall},
    protocol::{BackendCommand, Outbound, Request},
};

/// How many of a custom backend's events that are ready together go to the engine at once.
const EVENT_BATCH: usize = 256;

/// Dropping it aborts the work.
pub struct Job {
    _task: Task,
    /// A tool's signal, until its handler has answered.
    signal: Option<AbortController>,
}

impl Drop for Job {
    fn drop(&mut self) {
        if let Some(signal) = &self.signal {
            signal.abort();
        }
    }
}

impl Driver {
    pub fn send(&self, job: JobId, outbound: Outbound) {
        let (this, options) = (self.this.clone(), self.options());
        let only_reads = matches!(&outbound, Outbound::Http(request) if request.method == "GET");
        let report = move |incoming| {
            let Some(driver) = this.upgrade() else { return };
            if matches!(incoming, Incoming::End | Incoming::NetworkError | Incoming::Unsent(_)) {
                driver.cancel(job);
            }
            driver.handle(Input::Incoming(job, incoming));
        };
        let work = match outbound {
            Outbound::Http(request) => exchange(request, options, report).boxed_local(),
            Outbound::Custom(command) => ask_backend(command, options, report).boxed_local(),
        };
        self.spawn(job, None, !only_reads, work);
    }

    pub fn run_tool(&self, job: JobId, call: Shared<ToolCall>) {
        let tool = self.options().tools.iter().rfind(|tool| tool.definition.name == call.name).cloned();
        let (Some(tool), Ok(controller)) = (tool, AbortController::new()) else { return };
        let (this, signal) = (self.this.clone(), controller.signal());
        // The handler has a task of its own, so that after an abort it can see its signal and clean up.
        let start = async move {
            spawn_local(async move {
                let output = (tool.handler)(call, signal).await;
                end_tool(&this, job, output);
            });
        };
        self.spawn(job, Some(controller), true, start.boxed_local());
    }

    fn spawn(&self, job: JobId, signal: Option<AbortController>, saves_first: bool, work: LocalBoxFuture<'static, ()>) {
        let saved = saves_first.then(|| self.saved());
        let task = Task::spawn(Box::pin(async move {
            if let Some(saved) = saved
                && !saved.await
            {
                return;
            }
            work.await;
        }));
        self.jobs.borrow_mut().push((job, Job { _task: task, signal }));
    }

    pub fn cancel(&self, job: JobId) {
        self.close_socket(job);
        // A listener of the signal may call the chat, so the list is let go of first.
        let position = self.jobs.borrow().iter().position(|(id, _)| *id == job);
        let cancelled = position.map(|position| self.jobs.borrow_mut().swap_remove(position));
        drop(cancelled);
    }

    /// Performs a request that is not the engine's, and returns its response body. It outlives the driver.
    pub fn call(
        &self,
        request: Request,
        file: Option<Upload>,
    ) -> impl Future<Output = Result<Vec<u8>, ChatError>> + use<> {
        let options = self.options();
        async move {
            let network_error = || match web_sys::window().is_some_and(|window| window.navigator().on_line()) {
                true => ChatError::Network { host: options.config.host() },
                false => ChatError::Offline,
            };
            let mut response = open(request, file, &options).await?.ok_or_else(network_error)?;
            let (mut bytes, is_success) = (Vec::new(), (200..300).contains(&response.status));
            while (is_success || bytes.len() < BODY_LIMIT)
                && let Some(chunk) = response.body.next().await
            {
                bytes.extend(chunk.map_err(|_| network_error())?);
            }
            if is_success { Ok(bytes) } else { Err(create_http_error(response.status, &bytes)) }
        }
    }
}

fn end_tool(driver: &Weak<Driver>, job: JobId, output: ToolResult) {
    let Some(driver) = driver.upgrade() else { return };
    if let Some((_, job)) = driver.jobs.borrow_mut().iter_mut().find(|(id, _)| *id == job) {
        job.signal = None;
    }
    let first_line = |text: String| text.lines().next().unwrap_or_default().to_owned().into();
    driver.handle(Input::ToolEnded(job, output.map_err(|error| first_line(error.to_string()))));
}

/// The response to `request`, or none if the network failed.
async fn open(request: Request, file: Option<Upload>, options: &ChatOptions) -> Result<Option<Response>, ChatError> {
    let transport: &dyn Transport = options.transport.as_ref().map_or(&Fetch, |transport| &*transport.0);
    let mut may_ask_again = options.headers.is_some();
    loop {
        let request = authorize(request.clone(), options.headers.as_ref(), &options.config).await?;
        let response = match file.clone() {
            Some(file) => transport.upload(request, file),
            None => transport.fetch(request),
        };
        let response = response.await.ok();
        if response.as_ref().is_none_or(|response| response.status != 401) || !std::mem::take(&mut may_ask_again) {
            return Ok(response);
        }
    }
}

async fn exchange(request: Request, options: Rc<ChatOptions>, report: impl Fn(Incoming)) {
    let mut response = match open(request, None, &options).await {
        Ok(Some(response)) => response,
        Ok(None) => return report(Incoming::NetworkError),
        Err(error) => return report(Incoming::Unsent(error)),
    };
    drop(options);
    report(Incoming::Head(Head {
        status: response.status,
        is_event_stream: response.header("content-type").is_some_and(|kind| kind.contains("text/event-stream")),
        retry_after: response.header("retry-after").and_then(wait_in_ms),
        trace_id: response.header("x-trace-id").cloned(),
    }));
    while let Some(chunk) = response.body.next().await {
        match chunk {
            Ok(bytes) => report(Incoming::Bytes(bytes)),
            Err(_) => return report(Incoming::NetworkError),
        }
    }
    report(Incoming::End);
}

/// `Retry-After` is a number of seconds or a date.
fn wait_in_ms(retry_after: &IString) -> Option<u64> {
    let seconds = retry_after.trim().parse().ok().map(|seconds: u64| seconds.saturating_mul(1000));
    seconds.or_else(|| Some(Date::parse(retry_after) - Date::now()).filter(|wait| *wait > 0.0).map(|wait| wait as u64))
}

async fn ask_backend(command: BackendCommand, options: Rc<ChatOptions>, report: impl Fn(Incoming)) {
    let Some(events) = options.config.backend().map(|backend| backend.run(command)) else { return };
    drop(options);
    report(Incoming::Events(Vec::new()));
    let mut batches = events.ready_chunks(EVENT_BATCH);
    while let Some(events) = batches.next().await {
        report(Incoming::Events(events));
    }
    report(Incoming::NetworkError);
}
