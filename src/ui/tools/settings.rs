//! The host's say in how calls are shown.

use implicit_clone::ImplicitClone;
use yew::prelude::*;

use super::{ToolCallGroupContext, ToolCallItemData};
use crate::{
    browser::Chat,
    model::{IArray, IString, Shared, ToolCall},
    presentation::tool::{ToolApprovals, ToolLabels, ToolVariants},
};

#[derive(Clone, Default, PartialEq)]
pub struct ToolSettings {
    /// `None` in a `MessageView`.
    pub chat: Option<Chat>,
    pub render_group: Option<Callback<ToolCallGroupContext, Html>>,
    pub renderers: ToolRenderers,
    pub summaries: ToolSummaries,
    pub labels: ToolLabels,
    pub variants: ToolVariants,
    pub approvals: ToolApprovals,
}

/// The tool settings of the enclosing provider; the defaults outside one.
#[hook]
pub fn use_tool_settings() -> Shared<ToolSettings> {
    use_context().unwrap_or_default()
}

/// A line of plain text after a tool's label, by the tool's name. The row stays the widget's.
///
/// Callbacks compare by identity, so build it in `use_memo`, or every row is rendered again with each render.
///
/// ```
/// use yew_chatbot::ToolSummaries;
///
/// let summaries = ToolSummaries::new().with("read_file", |call| call.argument("path"));
/// ```
#[derive(Clone, Default, PartialEq, ImplicitClone)]
pub struct ToolSummaries(ByName<Shared<ToolCall>, Option<IString>>);

impl ToolSummaries {
    /// No summaries.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sums up calls of `tool`. `summary` runs whenever a call changes, also before its input has arrived.
    #[must_use]
    pub fn with<S: Into<IString>>(
        self,
        tool: impl Into<IString>,
        summary: impl Fn(&ToolCall) -> Option<S> + 'static,
    ) -> Self {
        let summary = Callback::from(move |call: Shared<ToolCall>| summary(&call).map(S::into));
        Self(with(&self.0, tool.into(), summary))
    }

    pub(super) fn of(&self, call: &Shared<ToolCall>) -> Option<IString> {
        find(&self.0, call)?.emit(call.clone())
    }
}

/// A custom view in place of a tool's row, by the tool's name.
///
/// The view stands below its group, where it stays mounted when the group collapses, so a component in it keeps its state
/// from the start of the call on. Callbacks compare by identity, so build this in `use_memo`.
///
/// ```
/// use yew::prelude::*;
/// use yew_chatbot::ToolRenderers;
///
/// let renderers = ToolRenderers::new().with("get_weather", |item| match item.result {
///     Some(result) => html! { <p>{ result.to_string() }</p> },
///     None => html! { <p>{ item.status_text }</p> },
/// });
/// ```
#[derive(Clone, Default, PartialEq, ImplicitClone)]
pub struct ToolRenderers(ByName<ToolCallItemData, Html>);

impl ToolRenderers {
    /// No renderers.
    pub fn new() -> Self {
        Self::default()
    }

    /// Renders calls of `tool`, at every status. `Html::default()` renders nothing.
    #[must_use]
    pub fn with(self, tool: impl Into<IString>, render: impl Fn(ToolCallItemData) -> Html + 'static) -> Self {
        Self(with(&self.0, tool.into(), render.into()))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn of(&self, call: &ToolCall) -> Option<&Callback<ToolCallItemData, Html>> {
        find(&self.0, call)
    }
}

type ByName<IN, OUT> = IArray<(IString, Callback<IN, OUT>)>;

fn with<IN, OUT>(list: &ByName<IN, OUT>, tool: IString, callback: Callback<IN, OUT>) -> ByName<IN, OUT> {
    list.iter().cloned().chain([(tool, callback)]).collect()
}

fn find<'a, IN, OUT>(list: &'a ByName<IN, OUT>, call: &ToolCall) -> Option<&'a Callback<IN, OUT>> {
    list.as_slice().iter().rfind(|(tool, _)| *tool == call.name).map(|(_, callback)| callback)
}
