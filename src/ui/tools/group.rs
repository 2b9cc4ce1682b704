//! A group of calls: what the host's renderer makes of it, if there is one, and else the widget's own view.

use yew::prelude::*;

use super::{
    ToolCallItemData, ToolSettings,
    answers::use_answers,
    group_view::{GroupView, GroupViewProps, Reader},
    use_tool_settings,
};
use crate::{
    browser::Chat,
    model::{IString, Shared, Timestamp},
    presentation::{
        i18n::Locale,
        tool::{Action, PathIndex, Tally},
    },
    transcript::outline::Group,
    ui::context::use_locale,
};

/// What `render_tool_call_group` is given: consecutive calls of one reply. It runs again whenever one of them changes.
///
/// Returning `Html::default()` hides the group and leaves no gap. Its approvals are still asked, and the user's
/// answers to its questions still show.
///
/// ```
/// use yew::prelude::*;
/// use yew_chatbot::{ToolCallGroupContext, ToolCallStatus};
///
/// fn render(group: ToolCallGroupContext) -> Html {
///     let is_busy = group.items.iter().any(|item| item.status == ToolCallStatus::Pending);
///     if is_busy { group.render_default_content_with_title("Working…") } else { group.render_default_content() }
/// }
/// ```
#[derive(Clone, PartialEq)]
#[non_exhaustive]
pub struct ToolCallGroupContext {
    /// The id of the first call. It stays the same while the group grows.
    pub id: IString,
    /// The widget's language.
    pub locale: Locale,
    /// The default title, such as `3 steps · Processed 2 files`.
    pub summary: IString,
    /// The calls, in the order in which they started; at least one.
    pub items: Vec<ToolCallItemData>,
    /// When the first call started; unknown in a replay.
    pub time: Option<Timestamp>,
    /// For [`send`](Chat::send) and [`emit`](Chat::emit); `None` in a `MessageView`.
    pub chat: Option<Chat>,
    view: GroupViewProps,
}

impl ToolCallGroupContext {
    /// The group as the widget would render it, with the host's `tool_renderers` and `tool_summaries`.
    pub fn render_default_content(&self) -> Html {
        html! { <GroupView ..self.view.clone() /> }
    }

    /// The same, under another title.
    pub fn render_default_content_with_title(&self, title: impl Into<AttrValue>) -> Html {
        html! { <GroupView title={title.into()} ..self.view.clone() /> }
    }
}

#[derive(Properties, PartialEq)]
pub struct ToolGroupProps {
    pub group: Group,
}

/// A group of calls. It may render nothing, so it needs no wrapper and brings its own margins.
#[component]
pub fn ToolGroup(ToolGroupProps { group }: &ToolGroupProps) -> Html {
    let (locale, settings) = (use_locale(), use_tool_settings());
    let answers = use_answers(&group.calls);
    let state = use_mut_ref(GroupState::default);
    let mut state = state.borrow_mut();
    state.tally.update(&group.calls, &settings.variants);
    let summary = state.tally.summary(&locale);
    let (counts, reader) = (state.tally.counts(), state.reader.clone());
    let path_index = state.tally.path_index();
    let view = GroupViewProps { group: group.clone(), title: summary.clone(), counts, path_index, reader };
    let (Some(render), Some(first)) = (&settings.render_group, group.calls.get(0)) else {
        return html! { <><GroupView ..view />{ answers }</> };
    };
    let items = state.items(group, &settings, &locale);
    let content = render.emit(ToolCallGroupContext {
        id: first.id.clone(),
        locale,
        summary,
        items,
        time: first.started_at,
        chat: settings.chat.clone(),
        view,
    });
    html! { <>{ content }{ answers }</> }
}

#[derive(Default)]
struct GroupState {
    tally: Tally,
    reader: Shared<Reader>,
    /// What the host's renderer was last given, and under which settings, language and paths.
    items: Vec<ToolCallItemData>,
    items_for: Option<(Shared<ToolSettings>, Locale, PathIndex)>,
}

impl GroupState {
    /// Words only the calls that changed.
    fn items(&mut self, group: &Group, settings: &Shared<ToolSettings>, locale: &Locale) -> Vec<ToolCallItemData> {
        let path_index = self.tally.path_index();
        if self.items_for.replace((settings.clone(), locale.clone(), path_index.clone())) != self.items_for {
            self.items.clear();
        }
        let mut earlier = std::mem::take(&mut self.items).into_iter();
        self.items.extend(group.calls.iter().map(|call| {
            let unchanged = earlier.next().filter(|item| item.call == *call);
            unchanged.unwrap_or_else(|| {
                let subject = Action::of(call, &settings.variants).disambiguate_subject(&path_index);
                ToolCallItemData::new(call, subject.as_ref(), settings, locale)
            })
        }));
        self.items.clone()
    }
}
