//! What a row opens to.

use yew::prelude::*;

use super::{
    ToolCallItemData,
    diff::{Caveat, HunkList},
    payload::{Pane, tool_name},
    row::{OpenRows, render_row, use_first_calls},
    use_tool_settings,
    view::BlockView,
};
use crate::{
    model::{Subagent, ToolCallStatus},
    presentation::{
        i18n::Locale,
        tool::{DisplayStatus, Outcome, Tally, result::build_view},
    },
    ui::{context::use_locale, disclosure::Disclosure, pages::pages},
};

#[derive(Properties, PartialEq)]
pub struct CallBodyProps {
    pub item: ToolCallItemData,
    /// That of the group, if the widget drew the row.
    pub open_rows: Option<OpenRows>,
}

#[component]
pub fn CallBody(CallBodyProps { item, open_rows }: &CallBodyProps) -> Html {
    let (locale, settings, call) = (use_locale(), use_tool_settings(), &item.call);
    let outcome = Outcome::of(call, &settings.variants);
    let blocks = use_memo(item.clone(), |_| build_view(call, &outcome));
    let diff = outcome.diff(call);
    let caveat = match item.display_status {
        _ if outcome.action.is_dry_run => Some(Caveat::DryRun),
        DisplayStatus::Completed | DisplayStatus::Running => None,
        DisplayStatus::AwaitingApproval | DisplayStatus::Approved | DisplayStatus::Waiting => {
            Some(Caveat::NotYetApplied)
        }
        DisplayStatus::Error | DisplayStatus::Rejected => Some(Caveat::NotApplied),
        // The tool may have run all the same.
        DisplayStatus::Aborted | DisplayStatus::Unknown => Some(Caveat::Unconfirmed),
    };
    let has_view = diff.is_some() || !blocks.is_empty();
    let render_raw = {
        let (item, locale) = (item.clone(), locale.clone());
        move |()| render_raw_panes(&item, &locale)
    };
    html! {
        <div class="ycb-call-body">
            if let Some(outcome) = locale.call_outcome(call) {
                <div class="ycb-tool-note">{ outcome }</div>
            }
            if let Some(subagent) = &call.subagent {
                <SubagentView subagent={subagent.clone()} open_rows={open_rows.clone()} />
            }
            if has_view {
                <div class="ycb-result-view" data-part="tool-view">
                    if let Some(diff) = diff {
                        <HunkList hunks={diff.hunks().to_vec()} {caveat} />
                    }
                    for (index, block) in blocks.iter().enumerate() {
                        <BlockView key={index} block={block.clone()} is_live={item.status == ToolCallStatus::Pending} />
                    }
                </div>
            }
            if item.has_payload() {
                <Disclosure class="ycb-raw" part="tool-raw" summary={Html::from(locale.text("tool-raw"))} body={render_raw}
                    default_open={!has_view} />
            }
        </div>
    }
}

fn render_raw_panes(item: &ToolCallItemData, locale: &Locale) -> Html {
    html! {
        <div class="ycb-result-view">
            if item.has_input() {
                <Pane name="input" payload={&item.initial} note={tool_name(&item.call)} />
            } else if item.is_receiving_input() {
                <div class="ycb-tool-note">{ locale.text("tool-input-arriving") }</div>
            }
            if let Some(result) = &item.result {
                <Pane name="result" payload={result} note={Html::default()} />
            }
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct SubagentViewProps {
    subagent: Subagent,
    open_rows: Option<OpenRows>,
}

#[component]
fn SubagentView(SubagentViewProps { subagent, open_rows }: &SubagentViewProps) -> Html {
    let (locale, settings, tally) = (use_locale(), use_tool_settings(), use_mut_ref(Tally::default));
    tally.borrow_mut().update(&subagent.calls, &settings.variants);
    let open_rows = use_memo(open_rows.clone(), |open_rows| open_rows.clone().unwrap_or_default());
    let row_context = (settings, (*open_rows).clone(), tally.borrow().path_index());
    let render_call = use_callback(row_context, |call, (settings, open_rows, path_index)| {
        render_row(call, settings, open_rows, path_index)
    });
    let calls = use_first_calls(&subagent.calls, true);
    html! {
        <div class="ycb-subagent" data-part="subagent" role="group" aria-label={locale.text("subagent")}>
            <div class="ycb-pane-bar">
                { locale.text("subagent") }<span class="ycb-tool-name">{ subagent.name.clone() }</span>
            </div>
            <div class="ycb-rows">{ pages(&calls, &render_call) }</div>
            if let Some(summary) = &subagent.summary {
                <div class="ycb-subagent-summary">{ summary }</div>
            }
        </div>
    }
}
