//! Asgard's requests. Its streams are played in `engine/tests`, since what they mean depends on reconnecting.

use serde_json::json;

use super::sse;
use crate::{
    engine::{Host, harness::Harness},
    model::Rating,
    protocol::{Config, Intent, Outbound},
};

#[test]
fn the_endpoint_may_be_typed_in_any_usual_way() {
    for (endpoint, query) in
        [("/b//", ""), (" /b\n", ""), ("/b#top", ""), ("/b/message/sse", ""), ("/b/?k=a/", "&k=a/")]
    {
        let chat = Harness::new(Config::asgard(endpoint), Host::default());
        assert_eq!(chat.request().url, format!("/b/channel/metadata?custom_channel_id=c1{query}"));
    }
}

#[test]
fn a_long_hint_is_cut_between_characters() {
    let chat = Harness::new(Config::asgard("/b").user_identity_hint("林".repeat(20)), Host::default());
    assert_eq!(chat.request().header("X-ASGARD-USER-IDENTITY-HINT").unwrap(), "%E6%9E%97".repeat(14));
}

#[test]
fn a_refusal_under_http_200_is_no_channel() {
    let mut chat = Harness::new(Config::asgard("/b"), Host::default());
    chat.respond_with_body(200, r#"{"isSuccess": false, "data": null, "error": "no such bot"}"#);
    assert!(chat.state().error.is_some() && chat.sent_requests.len() == 1);
}

#[test]
fn feedback_names_the_last_message_and_never_a_canvas() {
    let mut chat = Harness::new(Config::asgard("/b"), Host::default());
    chat.respond_with_body(404, "");
    let canvas = json!({"messageId": "art", "template": {"type": "CANVAS", "canvas": {"html": "<p>"}}});
    chat.stream_and_close(sse(&json!([
        {"eventType": "asgard.message.complete", "fact": {"messageComplete": {"message": {"messageId": "m", "text": "See"}}}},
        {"eventType": "asgard.message.canvas.complete", "fact": {"messageCanvasComplete": {"message": canvas}}},
        {"eventType": "asgard.run.done"},
    ])));
    let reply = chat.state().messages.last().unwrap().clone();
    let request = chat.engine.request(Intent::Rate { reply: &reply, rating: Rating::Good, comment: "" });
    let Some(Outbound::Http(request)) = request else { panic!("there is no request") };
    assert_eq!(request.body.unwrap().object().text("messageId").unwrap(), "m");
}
