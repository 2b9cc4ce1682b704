//! Thumbs under a reply. One click sends the rating; a comment may follow, and sends it again.

use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

use super::problem;
use crate::{
    browser::{Chat, focus::focus},
    model::{ChatError, Message, Rating, Shared},
    ui::{button::button, context::use_locale, icon::icon, keys},
};

const THUMB_UP: &str =
    "M8 11l3.5-7c1.7 0 2.6 1.2 2.3 2.8L13.3 9.5H18a2 2 0 0 1 2 2.4l-1.2 6a2 2 0 0 1-2 1.6H8zM8 11H4v8.5h4";
const THUMB_DOWN: &str =
    "M8 13l3.5 7c1.7 0 2.6-1.2 2.3-2.8L13.3 14.5H18a2 2 0 0 0 2-2.4l-1.2-6a2 2 0 0 0-2-1.6H8zM8 13H4V4.5h4";

/// In UTF-16 units, of at most three bytes each; Asgard takes 8,192 bytes.
const COMMENT_LIMIT: &str = "2700";

#[derive(Properties, PartialEq)]
pub struct FeedbackProps {
    pub chat: Chat,
    pub message: Shared<Message>,
    pub is_disabled: bool,
}

#[derive(Clone, Default, PartialEq)]
enum Stage {
    #[default]
    Closed,
    Sending(Rating),
    /// The comment box is open, with the reason if the last attempt failed.
    Open(Rating, Option<ChatError>),
    Thanked,
}

#[component]
pub fn Feedback(FeedbackProps { chat, message, is_disabled }: &FeedbackProps) -> Html {
    let locale = use_locale();
    let stage = use_state(Stage::default);
    let (field, first_thumb) = (use_node_ref(), use_node_ref());
    let (chosen, error) = match &*stage {
        Stage::Sending(rating) => (Some(*rating), None),
        Stage::Open(rating, error) => (Some(*rating), error.as_ref()),
        Stage::Closed | Stage::Thanked => (None, None),
    };
    let close = {
        let (stage, field, first_thumb) = (stage.setter(), field.clone(), first_thumb.clone());
        Callback::from(move |next| {
            let panel = field.cast::<HtmlTextAreaElement>().and_then(|field| field.parent_element());
            if panel.is_some_and(|panel| panel.matches(":focus-within") == Ok(true)) {
                first_thumb.get().iter().for_each(focus);
            }
            stage.set(next);
        })
    };
    // One request at a time, so that the rating which the server keeps is the one on screen.
    let send = |rating: Rating, with_comment: bool| {
        let (chat, reply, stage, field, close) =
            (chat.clone(), message.clone(), stage.clone(), field.clone(), close.clone());
        let is_recorded = message.rating == Some(rating);
        keys::first_click(Callback::from(move |()| {
            if matches!(*stage, Stage::Sending(_)) {
                return;
            }
            let comment = field.cast::<HtmlTextAreaElement>().filter(|_| with_comment).map(|field| field.value());
            let comment = comment.unwrap_or_default().trim().to_owned();
            let (chat, reply, stage, close) = (chat.clone(), reply.clone(), stage.setter(), close.clone());
            stage.set(Stage::Sending(rating));
            wasm_bindgen_futures::spawn_local(async move {
                let outcome =
                    if is_recorded && comment.is_empty() { Ok(()) } else { chat.rate(&reply, rating, &comment).await };
                match outcome {
                    Ok(()) if with_comment => close.emit(Stage::Thanked),
                    outcome => stage.set(Stage::Open(rating, outcome.err())),
                }
            });
        }))
    };
    let shown = chosen.filter(|_| error.is_none()).or(message.rating);
    let thumb = |rating, part, path, node: NodeRef| {
        let label = locale.text(part);
        html! {
            <button ref={node} type="button" class="ycb-icon-button" data-part={part} aria-label={&label} title={label}
                aria-pressed={(shown == Some(rating)).to_string()} disabled={*is_disabled} onclick={send(rating, false)}>{ icon(path) }</button>
        }
    };
    let panel = chosen.filter(|_| !is_disabled).map(|rating| {
        let prompt = locale.text("feedback-comment");
        let error = error.map(|error| locale.failure("feedback-failed", "", error));
        html! {
            <div class="ycb-feedback-row">
                <div class="ycb-feedback" data-part="feedback">
                    <textarea ref={&field} class="ycb-field" rows="2" maxlength={COMMENT_LIMIT} aria-label={&prompt} placeholder={prompt} />
                    { problem(error) }
                    <div class="ycb-buttons">
                        { button("ycb-button", "feedback-close", locale.text("feedback-close"), close.reform(|_| Stage::Closed)) }
                        { button("ycb-button ycb-primary", "feedback-submit", locale.text("feedback-submit"), send(rating, true)) }
                    </div>
                </div>
            </div>
        }
    });
    html! {
        <>
            { thumb(Rating::Good, "feedback-good", THUMB_UP, first_thumb.clone()) }
            { thumb(Rating::Bad, "feedback-bad", THUMB_DOWN, NodeRef::default()) }
            { panel.unwrap_or_default() }
            if *stage == Stage::Thanked {
                <span class="ycb-muted" role="alert">{ locale.text("feedback-thanks") }</span>
            }
        </>
    }
}
