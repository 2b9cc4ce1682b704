//! Draws Asgard's message templates, and the lines on which the agent asks for input.

mod cards;
mod questions;
mod table;

use cards::{cards, control};
use questions::Questions;
use table::TableView;
use yew::prelude::*;

use super::{
    files::{figure, source_list},
    line, problem,
    reply_text::{ReplyTextProps, markdown, text_segment},
};
use crate::{
    browser::{Chat, save::save},
    lazy::{Lazy, lazy},
    model::{ChatError, IString, Json, Source},
    presentation::{
        i18n::Locale,
        template::{Action, Passage, Passages, Shape, Template},
    },
    ui::{disclosure::Disclosure, lazy_content::use_lazy},
};

/// Carries out an action. There is none in a `MessageView`, which has no chat.
type Perform = Callback<Action>;
/// The name of a file that could not be downloaded, and the cause.
type DownloadFailure = UseStateHandle<Option<(IString, ChatError)>>;

type RenderCard = fn(&Json, &ReplyTextProps, Option<Html>, Option<&Chat>, &DownloadFailure, &Locale) -> (Html, bool);
static RENDER_CARD: Lazy<RenderCard> = lazy!(templates, RenderCard, render_card);

/// `custom` is the host's drawing, which stands for the text and the card. References and quick replies still follow.
#[hook]
pub fn use_content(props: &ReplyTextProps, custom: Option<Html>, chat: Option<&Chat>, locale: &Locale) -> Html {
    let part = &props.part;
    let passages = use_mut_ref(Passages::default);
    let failure = use_state(|| None);
    let (render_card, has_custom) = (use_lazy(&RENDER_CARD), custom.is_some());
    let (card, shows_text) = match (&part.template, render_card) {
        (None, _) => (Html::default(), true),
        (Some(_), Err(placeholder)) => (placeholder, true),
        (Some(template), Ok(render)) => render(template, props, custom, chat, &failure, locale),
    };
    let text = (shows_text && !has_custom).then(|| {
        let mut passages = passages.borrow_mut();
        text_segment(draw_passages(passages.update(&part.content, part.is_streaming), part.is_streaming, locale))
    });
    // The text keeps its place, and so its DOM, when a template arrives with its end.
    Html::from_iter([text.unwrap_or_default(), card])
}

/// Also returns whether the text of the message goes above the card.
fn render_card(
    template: &Json,
    ReplyTextProps { part, is_last, .. }: &ReplyTextProps,
    custom: Option<Html>,
    chat: Option<&Chat>,
    failure: &DownloadFailure,
    locale: &Locale,
) -> (Html, bool) {
    let template = Template::read(template, &part.content.read());
    let perform = chat.cloned().map(|chat| {
        let failure = failure.setter();
        Perform::from(move |action| perform(action, &chat, &failure))
    });
    let shape = custom.or_else(|| Some(draw_shape(template.shape.as_ref()?, *is_last, perform.as_ref(), locale)));
    let failure = failure.as_ref().map(|(name, error)| locale.failure("card-download-failed", name, error));
    let card = Html::from_iter([
        shape.unwrap_or_default(),
        problem(failure),
        source_list(&mut template.references.iter(), locale),
        quick_replies(&template.quick_replies, perform.as_ref(), locale),
    ]);
    (card, template.shows_text)
}

/// The references that are listed under `template`. There are none until its card can be rendered.
pub fn read_references(template: &Json, text: &str) -> Vec<Source> {
    type Read = fn(&Json, &str) -> Vec<Source>;
    static READ: Lazy<Read> = lazy!(templates, Read, |template, text| Template::read(template, text).references);
    READ.get().map_or_default(|read| read(template, text))
}

fn draw_passages(passages: &[Passage], is_streaming: bool, locale: &Locale) -> Html {
    let drawn = passages.iter().enumerate().map(|(index, passage)| {
        let mut content = markdown(&passage.text, is_streaming && index + 1 == passages.len());
        if passage.needs_input {
            let title = line("", Some(&locale.text("needs-input")));
            content =
                html! { <div class="ycb-needs-input" data-part="needs-input" role="note">{ title }{ content }</div> };
        }
        // Yew pairs unkeyed siblings from the end, which would draw the first passage anew when a second begins.
        html! { <key={index}>{ content }</> }
    });
    drawn.collect()
}

fn draw_shape(shape: &Shape, is_last: bool, perform: Option<&Perform>, locale: &Locale) -> Html {
    match shape {
        Shape::Prose(text) => text_segment(markdown(&text.as_str().into(), false)),
        Shape::Hint(hint) => html! { <div class="ycb-hint" data-part="card" role="note">{ hint }</div> },
        Shape::Media { kind, url } => figure("card", *kind, url, None),
        Shape::Cards(list) => cards(list, perform, locale),
        Shape::Table(table) => html! { <TableView {table} /> },
        Shape::Questions(schema) => html! { <Questions {schema} {is_last} perform={perform.cloned()} /> },
    }
}

fn quick_replies(texts: &[IString], perform: Option<&Perform>, locale: &Locale) -> Html {
    if texts.is_empty() {
        return Html::default();
    }
    let chips = texts
        .iter()
        .map(|text| control("ycb-chip", Some("quick-reply"), Some(&Action::Send(text.clone())), perform, text.into()));
    html! { <div class="ycb-row" role="group" aria-label={locale.text("quick-replies")}>{ for chips }</div> }
}

/// `failure` is told the name of a file that could not be downloaded, and why.
fn perform(action: Action, chat: &Chat, failure: &UseStateSetter<Option<(IString, ChatError)>>) {
    match action {
        Action::Send(text) => chat.send(text.as_str()),
        Action::Emit { name, payload } => chat.emit(name, payload),
        Action::Download(path) => {
            let (chat, failure) = (chat.clone(), failure.clone());
            let name = IString::from(path.rsplit('/').next().unwrap_or_default().to_owned());
            failure.set(None);
            wasm_bindgen_futures::spawn_local(async move {
                match chat.download(&path).await {
                    Ok(bytes) => _ = save(&name, "application/octet-stream", &bytes),
                    Err(error) => failure.set(Some((name, error))),
                }
            });
        }
        // It is drawn as a link, which the browser follows.
        Action::Open(_) => {}
    }
}

/// A part of a card that starts closed.
fn fold(title: IString, content: Html) -> Html {
    let body = move |()| html! { <div class="ycb-fold-body">{ content.clone() }</div> };
    html! { <Disclosure class="ycb-fold" summary={line("", Some(&title))} {body} /> }
}
