//! The renderer contract, drawn on the server. What takes a click is in `tests/browser`.

use serde_json::json;
use yew::{LocalServerRenderer, prelude::*, props};

use crate::{
    Decision, Deferred, DeferredReason, Json, MessageView, MessageViewProps, Segment, ToolCall, ToolCallGroupContext,
    ToolCallStatus, ToolRenderers, ToolSummaries, Verdict,
};

fn done(name: &'static str, input: serde_json::Value) -> ToolCall {
    ToolCall { status: ToolCallStatus::Completed, ..ToolCall::new(name, name, input) }
}

fn view(calls: impl IntoIterator<Item = ToolCall>) -> MessageViewProps {
    let segments: Vec<_> = calls.into_iter().map(Segment::from).collect();
    props!(MessageViewProps { segments, locale: "en-US" })
}

fn draw(props: MessageViewProps) -> String {
    futures::executor::block_on(LocalServerRenderer::<MessageView>::with_props(props).hydratable(false).render())
}

/// Both tools have a summary, and `weather` has a renderer too.
fn customised() -> MessageViewProps {
    let summary = |call: &ToolCall| call.argument("city").map(|city| format!("in {city}"));
    MessageViewProps {
        tool_summaries: ToolSummaries::new().with("weather", summary).with("clock", summary),
        tool_renderers: ToolRenderers::new().with("weather", |item| html! { <output>{ item.status_text }</output> }),
        ..view([done("weather", json!({"city": "Lille"})), done("clock", json!({"city": "Oslo"}))])
    }
}

fn with_group(props: MessageViewProps, render: fn(ToolCallGroupContext) -> Html) -> String {
    draw(MessageViewProps { render_tool_call_group: Some(render.into()), ..props })
}

#[test]
fn a_tools_renderer_outranks_its_summary_and_stands_outside_the_fold() {
    let html = draw(customised());
    assert!(html.contains("in Oslo") && !html.contains("in Lille"), "{html}");
    let (_, after_group) = html.rsplit_once("</details>").unwrap();
    assert!(after_group.contains("<output>Done</output>"), "{html}");
}

#[test]
fn the_group_renderer_outranks_both_and_its_default_content_honours_them() {
    let replaced = with_group(customised(), |group| html! { <p>{ group.id }{ ": " }{ group.summary }</p> });
    assert!(replaced.contains("<p>weather: 2 steps</p>") && !replaced.contains("<output>"), "{replaced}");
    assert_eq!(with_group(customised(), |group| group.render_default_content()), draw(customised()));
    let retitled = with_group(customised(), |group| group.render_default_content_with_title("Looking"));
    assert_eq!(retitled, draw(customised()).replace("2 steps", "Looking"));
}

#[test]
fn answer_to_a_question_tool_shows_even_if_its_group_is_hidden() {
    let call = ToolCall { result: Some(Json::of("Sencha")), ..done("ask_user", json!({"question": "Which tea?"})) };
    for html in [draw(view([call.clone()])), with_group(view([call]), |_| Html::default())] {
        let (_, card) = html.split_once(r#"data-part="input-response""#).unwrap();
        assert!(card.contains("Which tea?") && card.contains("Sencha") && !card.contains("</details>"), "{html}");
    }
}

#[test]
fn a_hidden_group_leaves_nothing() {
    assert!(!with_group(customised(), |_| Html::default()).contains("tool-"));
}

#[test]
fn an_item_gives_its_diff_its_payloads_and_the_default_body() {
    let input = json!({"file_path": "a.rs", "old_string": "a\nb", "new_string": "a\nc"});
    let edit = ToolCall { result: Some(Json::of("Saved")), ..done("Edit", input) };
    let html = with_group(view([edit]), |group| {
        let item = &group.items[0];
        let lines = item
            .diff
            .iter()
            .flat_map(|diff| diff.lines())
            .map(|line| format!("{} {}, ", line.kind.as_str(), line.text));
        let result = item.result.as_ref().map(ToString::to_string);
        html! { <><p>{ lines.collect::<String>() }{ result }</p>{ item.render_default_body() }</> }
    });
    assert!(html.contains("<p>context a, remove b, add c, Saved</p>"), "{html}");
    assert_eq!((html.matches(r#"data-part="diff-line""#).count(), html.matches(r#""tool-raw""#).count()), (3, 1));
}

#[test]
fn a_call_with_nothing_to_show_is_a_plain_row() {
    let rows = |call| draw(view([call])).matches("<details").count() - 1;
    assert_eq!([rows(done("a", json!({}))), rows(done("a", json!(null)))], [0, 0]);
    assert_eq!(rows(ToolCall { result: Some(Json::of(&false)), ..done("a", json!({})) }), 1);
}

#[test]
fn a_server_draws_every_row_of_a_long_group() {
    let html = draw(view((0..100).map(|index| ToolCall::new(index.to_string(), "clock", json!({})))));
    assert_eq!(html.matches(r#"data-part="tool-call""#).count(), 100);
}

#[test]
fn aborted_call_that_may_have_run_has_unknown_outcome() {
    let edit = done("Edit", json!({"file_path": "a.rs", "old_string": "a", "new_string": "b"}));
    let call = ToolCall { status: ToolCallStatus::Aborted, may_have_run: true, ..edit };
    let html = with_group(view([call]), |group| {
        html! { <>{ group.render_default_content() }{ group.items[0].render_default_body() }</> }
    });
    for expected in [r#"data-status="aborted""#, "Outcome unknown", "May have edited", "this call may have run"] {
        assert!(html.contains(expected), "{expected} is missing from {html}");
    }
    assert!(!html.contains("Stopped"), "{html}");
}

#[test]
fn suspended_call_is_not_displayed_as_running() {
    let render_call = |reason, decision| {
        let deferred = Some(Deferred { reason, ticket: None });
        draw(view([ToolCall { deferred, decision, started_at: Some(0), ..ToolCall::new("id", "pay", json!({})) }]))
    };
    let approval = Decision { verdict: Verdict::Approved, ticket: None, is_owed: true, is_uncertain: false };
    for (decision, expected) in [(Some(approval), "Approved"), (None, "Waiting")] {
        let html = render_call(DeferredReason::Queued, decision);
        assert!(html.contains(expected) && !html.contains("ycb-spinner") && !html.contains("tool-time"), "{html}");
    }
    assert!(render_call(DeferredReason::External, None).contains("Waiting"));
}
