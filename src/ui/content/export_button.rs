//! The button that saves the conversation as Markdown.

use yew::prelude::*;

use super::DOWNLOAD;
use crate::{
    browser::{Chat, save::save},
    lazy::{Lazy, lazy},
    model::{IString, ToolCall},
    presentation::{
        export,
        file::file_name,
        i18n::Locale,
        tool::{Action, DisplayStatus, Outcome},
    },
    ui::{
        button::icon_button,
        context::use_locale,
        lazy_content::use_lazy,
        tools::{ToolSettings, use_tool_settings},
    },
};

type Export = fn(&Chat, &ToolSettings, &Locale);
static EXPORT: Lazy<Export> = lazy!(export, Export, save_conversation);

#[derive(Properties, PartialEq)]
pub struct ExportButtonProps {
    pub chat: Chat,
}

#[component]
pub fn ExportButton(ExportButtonProps { chat }: &ExportButtonProps) -> Html {
    let (locale, tools, export) = (use_locale(), use_tool_settings(), use_lazy(&EXPORT));
    // A click before the chunk has loaded is carried out afterwards.
    let is_pending = use_state_eq(|| false);
    let run = {
        let (chat, locale, is_pending) = (chat.clone(), locale.clone(), is_pending.setter());
        Callback::from(move |()| {
            is_pending.set(EXPORT.get().is_none());
            EXPORT.get().inspect(|export| export(&chat, &tools, &locale));
        })
    };
    let onclick = run.reform(drop);
    use_effect_with(*is_pending && export.is_ok(), move |is_ready| {
        if *is_ready {
            run.emit(());
        }
    });
    let button = icon_button("", "export", DOWNLOAD, locale.text("export"), onclick);
    html! { <>{ export.err().filter(|_| *is_pending).unwrap_or_default() }{ button }</> }
}

fn save_conversation(chat: &Chat, tools: &ToolSettings, locale: &Locale) {
    let state = chat.state();
    let title = state.title.clone().filter(|title| !title.trim().is_empty());
    let title = title.unwrap_or_else(|| locale.text("export-untitled"));
    let markdown = export::conversation(&title, &state.messages, locale, &|call| describe(call, tools, locale));
    save(&file_name(&title, "md"), "text/markdown;charset=utf-8", markdown.as_bytes());
}

/// A call's line in an export. None where the host renders the groups, since it may be keeping calls from the user.
fn describe(call: &ToolCall, tools: &ToolSettings, locale: &Locale) -> Option<IString> {
    let tools = Some(tools).filter(|tools| tools.render_group.is_none())?;
    let label = tools.labels.label(call, &Action::of(call, &tools.variants), locale);
    let status = Outcome::of(call, &tools.variants).status(call);
    Some(match status {
        DisplayStatus::Completed => label,
        _ => locale.format(
            "export-call",
            &[("label", label.as_str().into()), ("status", locale.call_status(status).as_str().into())],
        ),
    })
}
