//! The one shape behind button, carousel, location and attachment templates.

use super::{objects, type_of, words};
use crate::model::{IString, Json, JsonObject};

#[derive(Default)]
pub struct Card {
    pub kind: CardKind,
    pub title: Option<IString>,
    pub text: Option<IString>,
    pub image: Option<IString>,
    pub is_image_square: bool,
    /// The whole image shows, where by default it is cropped to fill its frame.
    pub is_image_whole: bool,
    /// What a click on the card itself does.
    pub action: Option<Action>,
    /// Saves the file that the card stands for.
    pub download: Option<Action>,
    pub buttons: Vec<Button>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum CardKind {
    #[default]
    Plain,
    Place,
    File,
}

pub struct Button {
    pub label: IString,
    /// Without one the button is drawn disabled.
    pub action: Option<Action>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Sends a message as the person.
    Send(IString),
    /// Opens an address, if the link policy allows it.
    Open(IString),
    /// Saves a file that the agent produced, by its path in the channel's home.
    Download(IString),
    /// Tells the host.
    Emit { name: IString, payload: Json },
}

impl Card {
    /// `None` if there would be nothing to see.
    pub(super) fn read(fields: &JsonObject, kind: CardKind) -> Option<Self> {
        let card = Self {
            kind,
            title: words(fields, "title"),
            text: words(fields, "text"),
            image: words(fields, "thumbnailImageUrl"),
            is_image_square: fields.text("imageAspectRatio").as_deref() == Some("square"),
            is_image_whole: fields.text("imageSize").as_deref() == Some("contain"),
            action: map_link(fields).or_else(|| Action::read(&fields.object("defaultAction"))),
            download: Action::read(&fields.object("downloadAction")),
            buttons: objects(fields, "buttons").filter_map(|button| Button::read(&button)).collect(),
        };
        let has_words = card.title.is_some() || card.text.is_some() || !card.buttons.is_empty();
        (has_words || card.image.is_some() || (kind == CardKind::Place && card.action.is_some())).then_some(card)
    }
}

fn map_link(fields: &JsonObject) -> Option<Action> {
    let degrees =
        |key, limit: f64| Some(fields.get(key).filter(|at| at.number().is_some_and(|at| at.abs() <= limit))?.as_str());
    let (latitude, longitude) = (degrees("latitude", 90.0)?, degrees("longitude", 180.0)?);
    Some(Action::Open(format!("https://www.google.com/maps?q={latitude},{longitude}").into()))
}

impl Button {
    fn read(fields: &JsonObject) -> Option<Self> {
        let action = fields.object("action");
        Some(Self { label: words(fields, "label").or_else(|| words(&action, "text"))?, action: Action::read(&action) })
    }
}

impl Action {
    fn read(fields: &JsonObject) -> Option<Self> {
        match type_of(fields).as_str() {
            "MESSAGE" => words(fields, "text").map(Self::Send),
            "URI" => words(fields, "uri").map(Self::open),
            "EMIT" => Some(Self::Emit {
                name: fields.string("eventName").unwrap_or_default(),
                payload: fields.json("payload").or_else(|| "{}".parse().ok())?,
            }),
            _ => None,
        }
    }

    fn open(uri: IString) -> Self {
        match uri.split_once("://") {
            Some(("channel-home" | "cwd", path)) => Self::Download(path.to_owned().into()),
            _ => Self::Open(uri),
        }
    }
}
