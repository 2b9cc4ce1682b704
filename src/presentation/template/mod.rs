//! Reads Asgard's message templates into a few general shapes. A template that lacks what its shape needs, or has it
//! in the wrong type, is shown as its text.

mod card;
mod export;
mod needs_input;
mod question;
mod table;

pub use card::{Action, Card, CardKind};
pub(super) use export::{write_text, write_visible_text};
pub use needs_input::{Passage, Passages};
pub use question::compose_answers;
pub use table::{CellValue, Column, ColumnFormat, Table};

use super::file::MediaKind;
use crate::model::{IString, Json, JsonObject, JsonRef, Shared, Source};

/// What to draw for one template.
pub struct Template {
    /// Whether the message's own text goes above the shape. It does not when the shape says the same.
    pub shows_text: bool,
    pub shape: Option<Shape>,
    pub quick_replies: Vec<IString>,
    pub references: Vec<Source>,
}

pub enum Shape {
    /// The template's own text, as Markdown.
    Prose(IString),
    Hint(IString),
    Media {
        kind: MediaKind,
        url: IString,
    },
    Cards(Vec<Card>),
    Table(Shared<Table>),
    /// The JSON Schema of a form.
    Questions(Json),
}

impl Template {
    /// Reads the `template` of a message that says `text`.
    pub fn read(template: &Json, text: &str) -> Self {
        let fields = template.object();
        let kind = type_of(&fields);
        let text = text.trim();
        let shape = read_shape(&kind, &fields, text).or_else(|| fall_back(&kind, &fields, text));
        Self {
            shows_text: !text.is_empty() && !shape.as_ref().is_some_and(|shape| shape.says(text)),
            shape,
            quick_replies: objects(&fields, "quickReplies").filter_map(|reply| words(&reply, "text")).collect(),
            references: objects(&fields, "references").filter_map(|reference| read_reference(&reference)).collect(),
        }
    }
}

impl Shape {
    fn says(&self, text: &str) -> bool {
        let is_text = |own: &Option<IString>| own.as_deref() == Some(text);
        match self {
            Self::Prose(_) | Self::Media { .. } => false,
            Self::Hint(hint) => hint == text,
            Self::Cards(cards) => cards.iter().any(|card| is_text(&card.title) || is_text(&card.text)),
            Self::Table(table) => is_text(&table.title),
            // The text of a question is its plain form, for clients that cannot draw it.
            Self::Questions(_) => true,
        }
    }
}

fn read_shape(kind: &str, fields: &JsonObject, text: &str) -> Option<Shape> {
    let media = |kind| {
        let preview = words(fields, "previewImageUrl").filter(|_| kind == MediaKind::Image);
        Some(Shape::Media { kind, url: words(fields, "originalContentUrl").or(preview)? })
    };
    let cards = |cards: Vec<Card>| (!cards.is_empty()).then_some(Shape::Cards(cards));
    let listed = |key, kind| cards(objects(fields, key).filter_map(|card| Card::read(&card, kind)).collect());
    match kind {
        "HINT" => words(fields, "text").or_else(|| (!text.is_empty()).then(|| text.to_owned().into())).map(Shape::Hint),
        "IMAGE" => media(MediaKind::Image),
        "VIDEO" => media(MediaKind::Video),
        "AUDIO" => media(MediaKind::Audio),
        "LOCATION" => cards(vec![Card::read(fields, CardKind::Place)?]),
        "BUTTON" => cards(vec![Card::read(fields, CardKind::Plain)?]),
        "CAROUSEL" => listed("columns", CardKind::Plain),
        "ATTACHMENT" => listed("attachments", CardKind::File),
        "TABLE" => Table::read(fields).map(|table| Shape::Table(table.into())),
        "QUESTION" => question::build_question_schema(fields).map(Shape::Questions),
        _ => None,
    }
}

/// The title and text of a template that has no shape here.
fn fall_back(kind: &str, fields: &JsonObject, text: &str) -> Option<Shape> {
    let own_text = words(fields, "text");
    match words(fields, "title") {
        Some(title) => Some(Shape::Cards(vec![Card { title: Some(title), text: own_text, ..Card::default() }])),
        None => own_text.filter(|own| text.is_empty() || (kind != "TEXT" && own != text)).map(Shape::Prose),
    }
}

fn read_reference(fields: &JsonObject) -> Option<Source> {
    let (title, url) = (words(fields, "title"), words(fields, "uri"));
    (title.is_some() || url.is_some()).then_some(Source { title, url, note: None })
}

fn type_of(fields: &JsonObject) -> String {
    fields.text("type").unwrap_or_default().to_ascii_uppercase()
}

/// A string field that is not blank, trimmed.
fn words(fields: &JsonObject, key: &str) -> Option<IString> {
    let text = fields.text(key)?;
    let text = text.trim();
    (!text.is_empty()).then(|| IString::Rc(text.into()))
}

fn objects<'a>(fields: &JsonObject<'a>, key: &str) -> impl Iterator<Item = JsonObject<'a>> + use<'a> {
    fields.list(key).into_iter().map(JsonRef::object)
}

#[cfg(test)]
mod tests;
