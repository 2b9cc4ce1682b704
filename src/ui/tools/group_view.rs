//! A group as the widget draws it: a `<details>` of rows, and below that what the tools' own renderers draw.

use std::cell::Cell;

use web_sys::Element;
use yew::prelude::*;

use super::{
    ToolCallItemData, ToolSettings,
    row::{OpenRows, render_label, render_row, status_mark, use_first_calls},
    use_tool_settings,
};
use crate::{
    model::{Shared, ToolCall},
    presentation::{
        i18n::Locale,
        tool::{DisplayStatus, PathIndex, StatusCounts},
    },
    transcript::outline::Group,
    ui::{
        context::{use_locale, use_settings},
        disclosure::Details,
        pages::pages,
        thread::use_deferred_collapse,
        tool_app::use_tool_apps,
    },
};

/// What the reader has done with a group. It outlives the view, which a host's renderer may mount and unmount.
#[derive(Default)]
pub struct Reader {
    /// Whether they opened or closed it.
    choice: Cell<Option<bool>>,
    open_rows: OpenRows,
    has_keyboard_focus: Cell<bool>,
}

#[derive(Clone, Properties, PartialEq)]
pub struct GroupViewProps {
    pub group: Group,
    pub title: AttrValue,
    pub counts: StatusCounts,
    pub path_index: PathIndex,
    pub reader: Shared<Reader>,
}

#[component]
pub fn GroupView(props: &GroupViewProps) -> Html {
    let GroupViewProps { group, counts, path_index, reader, .. } = props;
    let (locale, settings, redraw) = (use_locale(), use_tool_settings(), use_force_update());
    let draw = use_memo((settings.clone(), reader.clone(), path_index.clone()), |(settings, reader, path_index)| {
        [false, true].map(|has_renderer| {
            draw_calls(has_renderer, settings.clone(), reader.open_rows.clone(), path_index.clone())
        })
    });
    let [draw_rows, draw_views] = &*draw;
    let renderers = &settings.renderers;
    let views = if renderers.is_empty() { 0 } else { group.calls.iter().filter_map(|call| renderers.of(call)).count() };

    let is_in_use = reader.has_keyboard_focus.get() || !reader.open_rows.borrow().is_empty();
    let is_active = use_deferred_collapse(group.is_last || counts.has_open_call() || is_in_use);
    let is_standalone = use_settings().is_standalone;
    let is_open = reader.choice.get().unwrap_or(is_standalone || is_active);
    let on_toggle = {
        let reader = reader.clone();
        move |is_open| {
            reader.choice.set(Some(is_open));
            redraw.force_update();
        }
    };
    let calls = use_first_calls(&group.calls, is_open);
    let apps = use_tool_apps(&group.calls);
    let details = (views < group.calls.len()).then(|| Details {
        class: "ycb-group",
        part: Some("tool-group"),
        call: None,
        summary: heading(props, is_open, &settings, &locale),
        body: is_open.then(|| rows(pages(&calls, draw_rows), reader.clone())),
        on_toggle: on_toggle.into(),
    });
    html! {
        <>
            { details.map(Details::draw).unwrap_or_default() }
            // Outside the `<details>`, which hides all that it holds.
            if views > 0 {
                { pages(&group.calls, draw_views) }
            }
            { apps }
        </>
    }
}

/// Draws the calls whose tools have a renderer, or those whose tools have none.
fn draw_calls(
    has_renderer: bool,
    settings: Shared<ToolSettings>,
    open_rows: OpenRows,
    path_index: PathIndex,
) -> Callback<Shared<ToolCall>, Html> {
    Callback::from(move |call: Shared<ToolCall>| {
        let is_drawn = settings.renderers.of(&call).is_some() == has_renderer;
        if is_drawn { render_row(call, &settings, &open_rows, &path_index) } else { Html::default() }
    })
}

/// Folding under the keyboard's focus would drop it to the top of the page.
fn rows(rows: Html, reader: Shared<Reader>) -> Html {
    let on_focus = Callback::from(move |event: FocusEvent| {
        reader.has_keyboard_focus.set(event.target_unchecked_into::<Element>().matches(":focus-visible") == Ok(true));
    });
    html! { <div class="ycb-rows" onfocusin={&on_focus} onfocusout={on_focus}>{ rows }</div> }
}

/// A folded group also tells what its rows would.
fn heading(props: &GroupViewProps, is_open: bool, settings: &ToolSettings, locale: &Locale) -> Html {
    use DisplayStatus::*;
    let GroupViewProps { group, title, counts, .. } = props;
    let only_call = group.calls.last().filter(|_| !is_open && group.calls.len() == 1);
    let label = only_call.map(|call| ToolCallItemData::new(call, None, settings, locale).label_parts);
    let marks = [Error, Unknown, Rejected, Aborted, AwaitingApproval, Approved, Waiting, Running].map(|status| {
        match counts.of(status) {
            count @ 1.. if !is_open => status_mark(
                "tool-group-status",
                status,
                locale.count(&["group-", status.as_str()].concat(), count),
                true,
            ),
            _ => Html::default(),
        }
    });
    html! {
        <>
            <span class="ycb-steps" />
            <span class="ycb-group-words">
                <span key={title.as_str()} class="ycb-group-title" data-part="tool-group-title">{ title }</span>
                if let Some(label) = label {
                    { render_label("ycb-call-detail", "tool-group-label", &label) }
                }
                { Html::from_iter(marks) }
            </span>
        </>
    }
}
