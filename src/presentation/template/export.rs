//! A template as Markdown, so that a copied or exported reply keeps what its cards said.

use super::{Action, Card, Passages, Shape, Table, Template};
use crate::presentation::form::{Control, Form};
use crate::{
    lazy::{Lazy, lazy},
    model::{IString, TextPart},
    presentation::export::{Document, escape},
};

pub(in crate::presentation) fn write_text(part: &TextPart, document: &mut Document) {
    let template = part.template.as_ref().map(|template| Template::read(template, &part.content.read()));
    if template.as_ref().is_none_or(|template| template.shows_text) {
        write_passages(part, document);
    }
    template.iter().for_each(|template| template.write(document));
}

/// Like [`write_text`], but leaves out a card whose chunk has not loaded, and which therefore is not on screen.
pub(in crate::presentation) fn write_visible_text(part: &TextPart, document: &mut Document) {
    type Write = fn(&TextPart, &mut Document);
    static WRITE: Lazy<Write> = lazy!(templates, Write, write_text);
    WRITE.get().unwrap_or(write_passages)(part, document);
}

/// Markdown would take a needs-input marker for a link's definition, and hide the line.
fn write_passages(part: &TextPart, document: &mut Document) {
    Passages::default().update(&part.content, false).iter().for_each(|passage| document.block(&passage.text.read()));
}

impl Template {
    fn write(&self, document: &mut Document) {
        match &self.shape {
            Some(Shape::Prose(text) | Shape::Hint(text)) => document.block(text),
            Some(Shape::Media { url, .. }) if !url.starts_with("data:") => document.link(None, Some(url)),
            Some(Shape::Cards(cards)) => cards.iter().for_each(|card| write_card(card, document)),
            Some(Shape::Table(table)) => write_table(table, document),
            Some(Shape::Questions(schema)) => {
                for field in Form::new(schema).fields {
                    write_title(field.title.as_ref(), document);
                    if let Control::Choice { options, .. } = &field.control {
                        options
                            .iter()
                            .filter_map(|it| it.value.view().text())
                            .for_each(|label| document.item(&label, None));
                    }
                }
            }
            _ => {}
        }
        self.references.iter().for_each(|source| document.link(source.title.as_ref(), source.url.as_ref()));
    }
}

fn write_title(title: Option<&IString>, document: &mut Document) {
    if let Some(title) = title {
        document.block(&["**", &escape(title.trim()), "**"].concat());
    }
}

fn write_card(card: &Card, document: &mut Document) {
    write_title(card.title.as_ref(), document);
    document.block(&escape(card.text.as_deref().unwrap_or_default()));
    document.link(None, address(&card.action));
    card.buttons.iter().for_each(|button| document.item(&button.label, address(&button.action)));
}

fn address(action: &Option<Action>) -> Option<&IString> {
    match action {
        Some(Action::Open(url)) => Some(url),
        _ => None,
    }
}

fn write_table(table: &Table, document: &mut Document) {
    write_title(table.title.as_ref(), document);
    let mut markdown = String::new();
    for row in [table.headers(), vec!["---".into(); table.columns.len()]].iter().chain(&table.rows) {
        row.iter().for_each(|cell| markdown.extend(["| ", &escape(cell), " "]));
        markdown += "|\n";
    }
    document.block(&markdown);
}
