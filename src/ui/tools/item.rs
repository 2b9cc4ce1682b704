//! One call, as a renderer is given it.

use std::fmt;

use implicit_clone::ImplicitClone;
use yew::prelude::*;

use super::{
    ToolSettings,
    body::CallBody,
    row::{ItemRow, OpenRows},
};
use crate::{
    browser::Chat,
    model::{IString, Json, Shared, ToolCall, ToolCallStatus},
    presentation::{
        i18n::Locale,
        payload::ToolPayload,
        tool::{DisplayStatus, Label, Outcome, ToolDiff, ToolVariant},
    },
    ui::lazy_content::lazy_html,
};

/// One call with its words, for a group's renderer or a tool's. It is cheap to clone and to compare.
#[derive(Clone, PartialEq, ImplicitClone)]
#[non_exhaustive]
pub struct ToolCallItemData {
    /// Unique within the reply and the same at every status, so it serves as a key.
    pub id: IString,
    /// Such as `Edited main.rs`, in the widget's language and in the tense that the status calls for.
    pub label: IString,
    /// How far the call has come.
    pub status: ToolCallStatus,
    /// The status in words, such as `Done` or `Exit code 1`.
    pub status_text: IString,
    /// The kind of call.
    pub variant: ToolVariant,
    /// What a write, an edit or a patch changes. `None` for a dry run, and once the call has ended without completing.
    pub diff: Option<ToolDiff>,
    /// The input; `null` until it has arrived.
    pub initial: ToolPayload,
    /// The output, a failure's error, or the words of a refusal.
    pub result: Option<ToolPayload>,
    /// Everything that is known of the call.
    pub call: Shared<ToolCall>,
    /// For [`send`](Chat::send) and [`emit`](Chat::emit); `None` in a `MessageView`.
    pub chat: Option<Chat>,
    pub(super) subject: Option<IString>,
    pub(super) display_status: DisplayStatus,
    pub(super) label_parts: Label,
    /// Set on the item that a tool's renderer receives, so that it cannot recurse into itself.
    pub(super) skips_renderer: bool,
}

impl fmt::Debug for ToolCallItemData {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("ToolCallItemData");
        fields.field("label", &self.label).field("call", &self.call).finish_non_exhaustive()
    }
}

impl ToolCallItemData {
    /// `subject` replaces the file name in the label.
    pub(super) fn new(
        call: &Shared<ToolCall>,
        subject: Option<&IString>,
        settings: &ToolSettings,
        locale: &Locale,
    ) -> Self {
        let outcome = Outcome::of(call, &settings.variants);
        let (action, display_status) = (&outcome.action, outcome.status(call));
        let label = settings.labels.build_label(call, action, display_status, subject, locale);
        let input = call.input.clone().or_else(|| call.malformed_input.as_deref().map(Json::of));
        let result = [&call.result, &call.structured_result].into_iter().flatten().find(|it| !it.view().is_null());
        // Counts on a call that failed would pass for changes that were made.
        let has_counts = outcome.is_applied(call) || (display_status.is_open() && !action.is_dry_run);
        Self {
            id: call.id.clone(),
            label: label.text.clone(),
            label_parts: label,
            skips_renderer: false,
            status: call.status,
            display_status,
            status_text: outcome
                .failure_code(call)
                .map_or_else(|| locale.call_status(display_status), |code| locale.exit_code(code)),
            variant: action.variant(),
            diff: outcome.diff(call).filter(|_| has_counts),
            initial: input.unwrap_or_default().into(),
            result: result.cloned().map(ToolPayload::from),
            call: call.clone(),
            chat: settings.chat.clone(),
            subject: subject.cloned(),
        }
    }

    /// The call as the widget would render it in a group: by its tool's renderer if it has one, else as a row. Inside
    /// that renderer it is the row.
    pub fn render_default_content(&self) -> Html {
        html! { <ItemRow item={self} /> }
    }

    /// The built-in row, whether or not the tool has a renderer.
    pub fn render_default_row(&self) -> Html {
        html! { <ItemRow item={Self { skips_renderer: true, ..self.clone() }} /> }
    }

    /// What the widget's own row opens to: the subagent, the view of the result, and the raw input and result.
    /// Nothing if there are none.
    pub fn render_default_body(&self) -> Html {
        self.body(None)
    }

    pub(super) fn body(&self, open_rows: Option<OpenRows>) -> Html {
        if self.has_body() {
            let item = self;
            lazy_html!(
                results,
                |item: ToolCallItemData, open_rows: Option<OpenRows>| html! { <CallBody {item} {open_rows} /> }
            )
        } else {
            Html::default()
        }
    }

    pub(super) fn has_body(&self) -> bool {
        self.has_payload() || self.call.subagent.is_some()
    }

    pub(super) fn has_payload(&self) -> bool {
        self.has_input() || self.result.is_some() || self.is_receiving_input()
    }

    /// Whether the model is still writing the arguments. The row opens already, and need not be built again for them.
    pub(super) fn is_receiving_input(&self) -> bool {
        let ToolCall { status, input, runs_on_server, started_at, .. } = &*self.call;
        // Asgard and stored messages have no input where it was null.
        *status == ToolCallStatus::Pending && input.is_none() && started_at.is_some() && !runs_on_server
    }

    pub(super) fn has_input(&self) -> bool {
        !self.initial.is_nothing()
    }
}
