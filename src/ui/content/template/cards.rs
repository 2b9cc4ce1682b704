//! Cards, one or a row of them, and the buttons and links that carry their actions.

use yew::prelude::*;

use super::Perform;
use crate::{
    presentation::{
        i18n::Locale,
        link::is_safe_link,
        template::{Action, Card, CardKind},
    },
    ui::{
        content::{DOWNLOAD, FILE, line},
        icon::icon,
        keys::first_click,
        link::link,
        remote_media::RemoteMedia,
    },
};

const PIN: &str =
    "M12 21c-4.3-4-6.5-7.6-6.5-11a6.5 6.5 0 0 1 13 0c0 3.4-2.2 7-6.5 11zM12 8a2 2 0 1 0 0 4 2 2 0 0 0 0-4z";

pub fn cards(cards: &[Card], perform: Option<&Perform>, locale: &Locale) -> Html {
    let drawn: Html = cards.iter().map(|one| card(one, perform, locale)).collect();
    if cards.len() == 1 || cards.iter().any(|card| card.kind == CardKind::File) {
        return drawn;
    }
    html! { <div class="ycb-carousel" role="group" aria-label={locale.text("card-list")} tabindex="0">{ drawn }</div> }
}

fn card(card: &Card, perform: Option<&Perform>, locale: &Locale) -> Html {
    let (path, unnamed) = match card.kind {
        CardKind::Plain => (None, "card-open"),
        CardKind::Place => (Some(PIN), "card-map"),
        CardKind::File => (Some(FILE), "file-unnamed"),
    };
    let action = card.action.as_ref().filter(|action| is_possible(action, perform));
    let has_words = card.title.is_some() || card.text.is_some();
    let title = card.title.clone().or_else(|| (action.is_some() && !has_words).then(|| locale.text(unnamed)));
    let words = html! {
        <>
            { for path.map(icon) }
            <span class="ycb-card-words">{ line("ycb-card-title", title.as_ref()) }{ line("ycb-muted", card.text.as_ref()) }</span>
        </>
    };
    let download = card.download.as_ref().filter(|action| is_possible(action, perform)).map(|action| {
        let name = title.clone().unwrap_or_else(|| locale.text(unnamed));
        let label = locale.format("card-download", &[("name", name.as_str().into())]);
        control(
            "ycb-icon-button",
            None,
            Some(action),
            perform,
            html! { <>{ icon(DOWNLOAD) }{ line("ycb-unseen", Some(&label)) }</> },
        )
    });
    let buttons = card.buttons.iter().map(|button| {
        control("ycb-button", Some("card-action"), button.action.as_ref(), perform, (&button.label).into())
    });
    let frame = classes!(
        "ycb-card-image",
        card.is_image_square.then_some("ycb-square"),
        card.is_image_whole.then_some("ycb-whole")
    );
    html! {
        <div class="ycb-card" data-part="card">
            if let Some(image) = &card.image {
                <div class={frame}><RemoteMedia url={image} /></div>
            }
            if has_words || title.is_some() {
                <div class="ycb-card-body">
                    if action.is_some() {
                        { control("ycb-card-main", None, action, perform, words) }
                    } else {
                        <div class="ycb-card-main">{ words }</div>
                    }
                    { for download }
                </div>
            }
            if !card.buttons.is_empty() {
                <div class="ycb-card-buttons">{ for buttons }</div>
            }
        </div>
    }
}

/// A link or a button for `action`; a disabled button if there is none, or it cannot be carried out here.
pub fn control(
    class: &'static str,
    part: Option<&'static str>,
    action: Option<&Action>,
    perform: Option<&Perform>,
    label: Html,
) -> Html {
    let action = action.filter(|action| is_possible(action, perform));
    if let Some(Action::Open(url)) = action {
        return link(url, class, label);
    }
    let onclick =
        action.cloned().zip(perform).map(|(action, perform)| first_click(perform.reform(move |()| action.clone())));
    html! { <button type="button" {class} data-part={part} disabled={onclick.is_none()} {onclick}>{ label }</button> }
}

fn is_possible(action: &Action, perform: Option<&Perform>) -> bool {
    match action {
        Action::Open(url) => is_safe_link(url),
        _ => perform.is_some(),
    }
}
