//! One call in a list: a row that opens, or what the tool's renderer renders.

use std::cell::{Cell, RefCell};

use yew::prelude::*;

use super::{ToolCallItemData, ToolSettings, diff::stat, icons, stopwatch::use_stopwatch, use_tool_settings};
use crate::{
    model::{IString, PAGE, Paged, Shared, Subagent, SubagentStatus, ToolCall, ToolCallStatus},
    presentation::{
        i18n::Locale,
        tool::{Action, DisplayStatus, Label, PathIndex, shorten},
    },
    ui::{
        context::{use_locale, use_settings},
        disclosure::Details,
        icon::icon,
        incremental_render::use_next_step,
    },
};

/// The ids of the rows that the user has opened. Their group keeps it, since they leave the DOM when it collapses.
pub type OpenRows = Shared<RefCell<Vec<IString>>>;

#[derive(Properties, PartialEq)]
struct CallRowProps {
    call: Shared<ToolCall>,
    open_rows: OpenRows,
    /// Replaces a file name that is ambiguous in the list.
    subject: Option<IString>,
    #[prop_or_default]
    skips_renderer: bool,
}

#[derive(Properties, PartialEq)]
pub struct ItemRowProps {
    pub item: ToolCallItemData,
}

/// A row that a host's renderer has placed. It has no group to store its expanded state in.
#[component]
pub fn ItemRow(ItemRowProps { item }: &ItemRowProps) -> Html {
    let open_rows = (*use_memo((), |()| OpenRows::default())).clone();
    html! { <CallRow call={&item.call} {open_rows} subject={&item.subject} skips_renderer={item.skips_renderer} /> }
}

pub fn render_row(
    call: Shared<ToolCall>,
    settings: &ToolSettings,
    open_rows: &OpenRows,
    path_index: &PathIndex,
) -> Html {
    let subject = Action::of(&call, &settings.variants).disambiguate_subject(path_index);
    html! { <CallRow {call} {open_rows} {subject} /> }
}

#[component]
fn CallRow(CallRowProps { call, open_rows, subject, skips_renderer }: &CallRowProps) -> Html {
    let (locale, settings, redraw) = (use_locale(), use_tool_settings(), use_force_update());
    let item = ToolCallItemData::new(call, subject.as_ref(), &settings, &locale);
    let renderer = settings.renderers.of(call).filter(|_| !skips_renderer);
    let is_running = item.display_status == DisplayStatus::Running;
    let running_for = use_stopwatch(call.started_at.filter(|_| is_running && renderer.is_none()));
    if let Some(render) = renderer {
        return html! { <div class="ycb-tool-view">{ render.emit(ToolCallItemData { skips_renderer: true, ..item }) }</div> };
    }

    let summary = summary(&item, running_for, &settings, &locale);
    let (status, variant) = (item.status.as_str(), item.variant.as_str());
    if !item.has_body() {
        return html! {
            <div class="ycb-call ycb-plain-call" data-part="tool-call" data-status={status} data-variant={variant}
                data-tool={&call.name}>{ summary }</div>
        };
    }
    let is_open = open_rows.borrow().contains(&call.id);
    let on_toggle = {
        let (id, open_rows) = (call.id.clone(), open_rows.clone());
        move |is_open: bool| {
            let mut open_rows = open_rows.borrow_mut();
            open_rows.retain(|open| *open != id);
            open_rows.extend(is_open.then(|| id.clone()));
            redraw.force_update();
        }
    };
    let details = Details {
        class: if call.subagent.is_some() { "ycb-call ycb-delegating" } else { "ycb-call" },
        part: Some("tool-call"),
        call: Some([status.into(), variant.into(), call.name.clone()]),
        summary,
        body: is_open.then(|| item.body(Some(open_rows.clone()))),
        on_toggle: on_toggle.into(),
    };
    details.draw()
}

/// The calls to render now. A long list fills from the top, so that opening it does not block the page.
#[hook]
pub fn use_first_calls(calls: &Paged<Shared<ToolCall>>, is_open: bool) -> Paged<Shared<ToolCall>> {
    let (drawn, settings) = (use_memo((), |()| Cell::new(0)), use_settings());
    let mut first = calls.clone();
    if !settings.is_standalone {
        first.truncate(drawn.get() + PAGE);
    }
    drawn.set(if is_open { first.len() } else { 0 });
    use_next_step(is_open && first.len() < calls.len());
    first
}

fn summary(item: &ToolCallItemData, running_for: Option<u64>, settings: &ToolSettings, locale: &Locale) -> Html {
    let call = &item.call;
    let status = item.display_status;
    let detail = settings.summaries.of(call).or_else(|| subagent_brief(call, &item.label));
    let detail = detail.map(|detail| shorten(&detail)).filter(|detail| !detail.is_empty());
    let time = match (item.status, running_for, call.started_at.zip(call.ended_at)) {
        (_, Some(..1000), _) => Some(IString::default()),
        (_, Some(milliseconds), _) => Some(locale.elapsed(milliseconds / 1000)),
        // The time until a refusal is the user's, and not the tool's.
        (ToolCallStatus::AwaitingApproval | ToolCallStatus::Rejected, ..) => None,
        (_, _, Some((start, end))) => Some(locale.call_duration(end.saturating_sub(start))),
        _ => None,
    };
    html! {
        <>
            { icon(icons::of_call(call, item.variant)) }
            { render_label("ycb-call-label", "tool-label", &item.label_parts) }
            if let Some(detail) = detail {
                <span class="ycb-call-detail" data-part="tool-summary">{ detail }</span>
            } else if let Some(detail) = item.label_parts.detail.as_ref().filter(|_| call.subagent.is_none()) {
                <span class="ycb-call-detail" data-part="tool-detail" translate="no">{ detail }</span>
            }
            if call.original_input.is_some() {
                <span class="ycb-call-time" data-part="tool-edited">{ locale.text("approval-edited") }</span>
            }
            if let Some(diff) = &item.diff {
                { stat(diff.hunks(), Some("diff-stat"), locale) }
            }
            if let Some(time) = time {
                <span class="ycb-call-time" data-part="tool-time" translate="no">{ time }</span>
            }
            { status_mark("tool-status", status, item.status_text.clone(), running_for != Some(0)) }
            if let Some(subagent) = &call.subagent {
                { subagent_progress(subagent, status, settings, locale) }
            }
        </>
    }
}

/// A label that is too long loses the end of its subject, and keeps the text after that.
///
/// Browser translation replaces text nodes, so an element whose text changes is keyed by that text.
pub fn render_label(class: &'static str, part: &'static str, Label { text, suffix_len, .. }: &Label) -> Html {
    match text.split_at(text.len() - suffix_len) {
        (_, "") => html! { <span key={text.as_str()} {class} data-part={part}>{ text }</span> },
        (start, suffix) => html! {
            <span key={text.as_str()} class={classes!(class, "ycb-suffixed")} data-part={part}>
                <span>{ start }</span>{ suffix }
            </span>
        },
    }
}

/// `words` in the colour of `status`, after its icon or its spinner.
pub fn status_mark(part: &'static str, status: DisplayStatus, words: IString, may_turn: bool) -> Html {
    html! {
        <span key={words.as_str()} class="ycb-status" data-part={part} data-tone={status.as_str()}>
            if status == DisplayStatus::Running {
                <span class={if may_turn { "ycb-spinner" } else { "ycb-spinner ycb-still" }} aria-hidden="true" />
            } else {
                { icons::of_status(status).map(icon) }
            }
            { words }
        </span>
    }
}

/// What the subagent was asked to do, unless the label says so.
fn subagent_brief(call: &ToolCall, label: &str) -> Option<IString> {
    let subagent = call.subagent.as_ref()?;
    let brief = subagent.description.clone().or_else(|| call.argument("description"));
    brief.or_else(|| subagent.name.clone()).filter(|brief| *brief != label)
}

/// A second line, so that a closed row still shows what its subagent is doing.
fn subagent_progress(
    subagent: &Subagent,
    call_status: DisplayStatus,
    settings: &ToolSettings,
    locale: &Locale,
) -> Html {
    let status = DisplayStatus::from(subagent.status);
    let latest = subagent.calls.last().filter(|_| subagent.status == SubagentStatus::Running);
    let words = match latest {
        Some(call) => {
            let tool = settings.labels.label(call, &Action::of(call, &settings.variants), locale);
            locale.format("subagent-running", &[("tool", tool.as_str().into())])
        }
        None => locale.count("subagent-calls", subagent.calls.len()),
    };
    let status_words =
        if status == DisplayStatus::Aborted { locale.text("subagent-cancelled") } else { locale.call_status(status) };
    html! {
        <span class="ycb-subagent-progress" data-part="subagent-progress">
            <span key={words.as_str()} class="ycb-call-detail">{ words }</span>
            // A call may return as soon as it has launched its subagent.
            if status != call_status {
                { status_mark("subagent-status", status, status_words, true) }
            }
        </span>
    }
}
