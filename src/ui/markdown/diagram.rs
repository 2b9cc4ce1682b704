//! A `mermaid` fence: a code block that shows its diagram once the source is complete and valid.

use web_sys::Element;
use yew::prelude::*;

use super::code_block::{CodeBlock, Preview, code_of};
use crate::{
    browser::{Task, extras},
    model::{IString, Paged},
    presentation::markdown::Node,
    ui::{
        button::button,
        context::{use_locale, use_settings},
    },
};

#[derive(Properties, PartialEq)]
pub struct DiagramProps {
    pub language: IString,
    pub is_growing: bool,
    pub lines: Paged<Node>,
}

#[component]
pub fn Diagram(DiagramProps { language, is_growing, lines }: &DiagramProps) -> Html {
    let (locale, settings) = (use_locale(), use_settings());
    let target = use_node_ref();
    let shows_source = use_state(|| false);
    // The lines whose diagram is in `target`, and its description.
    let rendered = use_state(|| None::<(Paged<Node>, String)>);
    let request = settings.extras_url.clone().filter(|_| !is_growing).map(|base_url| (base_url, lines.clone()));
    use_effect_with(request, {
        let (target, rendered) = (target.clone(), rendered.setter());
        move |request| {
            let task = request.clone().zip(target.cast::<Element>()).map(|((base_url, lines), target)| {
                Task::spawn(Box::pin(async move {
                    let description = extras::render_diagram(&base_url, &code_of(&lines), &target).await;
                    rendered.set(description.map(|description| (lines, description)));
                }))
            });
            move || drop(task)
        }
    });

    let description = rendered.as_ref().filter(|(rendered_lines, _)| rendered_lines == lines).map(|(_, text)| text);
    let is_visible = description.is_some() && !*shows_source;
    let name = description.map(|description| match description.as_str() {
        "" => locale.text("markdown-diagram"),
        description => locale.format("markdown-diagram-described", &[("description", description.into())]),
    });
    let toggle = description.map(|_| {
        let label = locale.text(if is_visible { "markdown-show-source" } else { "markdown-show-diagram" });
        let onclick = Callback::from(move |_| shows_source.set(is_visible));
        button("ycb-text-button", "diagram-toggle", label, onclick)
    });
    let content = html! {
        <div ref={target} class="ycb-diagram" data-part={is_visible.then_some("diagram")} role="img" aria-label={name}
            tabindex="0" hidden={!is_visible} />
    };
    let preview = Preview { toggle: toggle.unwrap_or_default(), content, is_visible };
    html! { <CodeBlock {language} is_growing={*is_growing} {lines} {preview} /> }
}
