//! One text of a reply: Markdown, or the template that came with it.

use yew::prelude::*;

#[cfg(feature = "templates")]
use super::template::use_content;
use crate::{
    model::{IString, Json, Paged, Shared, Source, Text, TextPart},
    presentation::i18n::Locale,
    ui::{
        context::{use_locale, use_settings},
        markdown::{CitedSources, MarkdownContent},
    },
};

/// What `render_template` is given.
#[derive(Clone)]
#[non_exhaustive]
pub struct TemplateContext {
    /// The template's `type` in capitals, such as `CHART`.
    pub kind: IString,
    /// The whole template, as the agent sent it. It is untrusted.
    pub template: Json,
    /// The text of its message.
    pub text: Text,
    /// The widget's language.
    pub locale: Locale,
}

/// The context that holds `render_template`.
#[derive(Clone, Default, PartialEq)]
pub struct TemplateRenderer(pub Option<Callback<TemplateContext, Option<Html>>>);

#[derive(Properties, PartialEq)]
pub struct ReplyTextProps {
    pub part: Shared<TextPart>,
    /// No other message follows the one that holds it.
    pub is_last: bool,
    /// The sources of that message.
    pub sources: Paged<Shared<Source>>,
}

#[component]
pub fn ReplyText(props: &ReplyTextProps) -> Html {
    let (locale, settings) = (use_locale(), use_settings());
    let TemplateRenderer(render_template) = use_context().unwrap_or_default();
    let part = &props.part;
    let custom = part.template.clone().zip(render_template).and_then(|(template, render)| {
        let kind = template.object().text("type").unwrap_or_default().to_ascii_uppercase().into();
        render.emit(TemplateContext { kind, template, text: part.content.clone(), locale: locale.clone() })
    });
    let content = use_content(props, custom, settings.chat.as_ref(), &locale);
    let context = CitedSources(read_template_references(part).unwrap_or_else(|| props.sources.clone()));
    html! { <ContextProvider<CitedSources> {context}>{ content }</ContextProvider<CitedSources>> }
}

/// The references that are listed under the template of `part`, if any. Its citations refer to these.
fn read_template_references(part: &TextPart) -> Option<Paged<Shared<Source>>> {
    let template = part.template.as_ref()?;
    cfg_select! {
        feature = "templates" => {
            let references = super::template::read_references(template, &part.content.read());
            (!references.is_empty()).then(|| references.into_iter().map(Shared::new).collect())
        }
        _ => {
            _ = template;
            None
        }
    }
}

#[cfg(not(feature = "templates"))]
#[hook]
fn use_content(props: &ReplyTextProps, custom: Option<Html>, _chat: Option<&crate::Chat>, _locale: &Locale) -> Html {
    let text = crate::presentation::export::plain_text(&props.part);
    custom.unwrap_or_else(|| text_segment(markdown(&text, props.part.is_streaming)))
}

pub fn text_segment(content: Html) -> Html {
    html! { <div class="ycb-text" data-part="text">{ content }</div> }
}

pub fn markdown(text: &Text, is_streaming: bool) -> Html {
    html! { <MarkdownContent {text} {is_streaming} /> }
}
