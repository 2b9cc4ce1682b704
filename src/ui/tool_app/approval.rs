//! Approval of the tool calls that an app makes. They happen outside any reply, so the panel stands below the app.

use std::{
    cell::{Cell, RefCell},
    collections::VecDeque,
};

use futures::channel::oneshot;
use yew::prelude::*;

use crate::{
    model::{Json, Shared, ToolCall, ToolId, Verdict},
    ui::{
        context::use_locale,
        focus_restore::use_focus_restore,
        keys,
        tools::{CallName, CallPreview, use_tool_settings},
    },
};

/// The calls of one app that await approval, in order.
pub struct ApprovalQueue {
    waiting: RefCell<VecDeque<(Shared<ToolCall>, oneshot::Sender<()>)>>,
    /// "Always approve" lasts while the app is mounted, and does not cover the model's calls.
    always_approved: RefCell<Vec<ToolId>>,
    call_count: Cell<u64>,
    first_call: UseStateSetter<Option<Shared<ToolCall>>>,
}

impl ApprovalQueue {
    pub fn new(first_call: UseStateSetter<Option<Shared<ToolCall>>>) -> Self {
        Self { waiting: RefCell::default(), always_approved: RefCell::default(), call_count: Cell::new(0), first_call }
    }

    pub fn generate_call_id(&self) -> String {
        self.call_count.update(|count| count + 1);
        format!("app-{}", self.call_count.get())
    }

    /// Resolves to whether `call` may run.
    pub async fn request_approval(&self, call: &Shared<ToolCall>) -> bool {
        if self.always_approved.borrow().iter().any(|scope| scope.covers(call)) {
            return true;
        }
        let (sender, receiver) = oneshot::channel();
        self.waiting.borrow_mut().push_back((call.clone(), sender));
        self.publish_first_call();
        receiver.await.is_ok()
    }

    /// Decides on the first call. Dropping a sender rejects its call.
    pub fn decide(&self, verdict: Verdict) {
        let Some((call, sender)) = self.waiting.borrow_mut().pop_front() else { return };
        if verdict.is_approval() {
            _ = sender.send(());
        }
        if verdict == Verdict::ApprovedAlways {
            let scope = ToolId::of(&call);
            let (covered, others): (VecDeque<_>, _) =
                self.waiting.take().into_iter().partition(|(call, _)| scope.covers(call));
            covered.into_iter().for_each(|(_, sender)| _ = sender.send(()));
            self.waiting.replace(others);
            self.always_approved.borrow_mut().push(scope);
        }
        self.publish_first_call();
    }

    fn publish_first_call(&self) {
        let call = self.waiting.borrow().front().map(|(call, _)| call.clone());
        self.first_call.set(call);
    }
}

#[derive(Properties, PartialEq)]
pub struct AppApprovalProps {
    pub call: Shared<ToolCall>,
    pub on_decide: Callback<Verdict>,
}

#[component]
pub fn AppApproval(AppApprovalProps { call, on_decide }: &AppApprovalProps) -> Html {
    let (locale, tools) = (use_locale(), use_tool_settings());
    use_focus_restore();
    // The app chooses when the panel appears, so a click that was meant for the app must not land on a button.
    let is_cooling_down = keys::use_click_cooldown();
    use_effect_with((), {
        let is_cooling_down = is_cooling_down.setter();
        move |()| is_cooling_down.set(true)
    });
    let render_button = |class: &'static str, part: &'static str, label: &str, verdict: Verdict| {
        let onclick = keys::first_click(on_decide.reform(move |()| verdict));
        html! { <button type="button" {class} data-part={part} disabled={*is_cooling_down} {onclick}>{ locale.text(label) }</button> }
    };
    let always_label = if ToolId::of(call).arguments.is_some() { "approve-command" } else { "approve-always" };
    let heading = locale.text("tool-app-approval");
    html! {
        <div class="ycb-approval" data-part="approval" data-tool={&call.name} role="group" aria-label={&heading}>
            <div class="ycb-approval-kind" role="alert">{ heading }</div>
            <CallName {call} />
            <CallPreview {call} schema={None::<Json>} />
            <div class="ycb-buttons">
                { render_button("ycb-button ycb-primary", "approve", "approve", Verdict::Approved) }
                if tools.approvals.allows_always_approve(&call.name) {
                    { render_button("ycb-button", "approve-always", always_label, Verdict::ApprovedAlways) }
                }
                { render_button("ycb-button", "reject", "reject", Verdict::Rejected) }
            </div>
        </div>
    }
}
