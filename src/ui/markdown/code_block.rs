//! A block of code, with its language and a copy button.

use gloo::timers::future::TimeoutFuture;
use yew::prelude::*;

use super::{highlight::use_highlighter, tree::in_pages};
use crate::{
    browser::{Task, extras},
    model::{IString, PAGE, Paged},
    presentation::markdown::{Kind, Node},
    ui::{context::use_locale, copy_button::CopyButton},
};

#[derive(Properties, PartialEq)]
pub struct CodeBlockProps {
    pub language: IString,
    pub is_growing: bool,
    pub lines: Paged<Node>,
    #[prop_or_default]
    pub preview: Option<Preview>,
}

/// A rendering of the code, such as a diagram, that can be shown instead of it.
#[derive(Clone, PartialEq)]
pub struct Preview {
    /// The control that switches between `content` and the code.
    pub toggle: Html,
    pub content: Html,
    /// Whether `content` is visible, in which case the code is hidden.
    pub is_visible: bool,
}

#[component]
pub fn CodeBlock(CodeBlockProps { language, is_growing, lines, preview }: &CodeBlockProps) -> Html {
    let label = use_locale().text("markdown-copy-code");
    // The button is not drawn again for each line that arrives.
    let latest = use_mut_ref(Paged::default);
    latest.replace(lines.clone());
    let text = use_callback((), move |(), ()| {
        let code = code_of(&latest.borrow());
        // Pasted into a terminal, a last newline would run the command unseen.
        code.strip_suffix('\n').unwrap_or(&code).to_owned()
    });

    let job = use_highlighter()
        .filter(|_| !is_growing && !language.is_empty() && preview.is_none())
        .map(|folder| Job { folder, language: language.clone(), lines: lines.clone() });
    let progress = use_state(|| None::<(Job, Paged<Node>)>);
    let coloured = progress.as_ref().filter(|(done, _)| Some(done) == job.as_ref()).map(|(_, coloured)| coloured);
    use_effect_with(job, {
        let progress = progress.setter();
        move |job| {
            let task = job.clone().map(|job| Task::spawn(Box::pin(colour(job, progress))));
            move || drop(task)
        }
    });

    html! {
        <div class="ycb-code-block">
            <div class="ycb-code-bar">
                <span translate="no">{ language }</span>
                if let Some(preview) = preview { { preview.toggle.clone() } }
                <CopyButton {text} {label} />
            </div>
            if let Some(preview) = preview { { preview.content.clone() } }
            <pre tabindex="0" translate="no" hidden={preview.as_ref().is_some_and(|preview| preview.is_visible)}>
                <code>{ in_pages(coloured.unwrap_or(lines)) }</code>
            </pre>
        </div>
    }
}

pub fn code_of(lines: &Paged<Node>) -> String {
    lines.iter().map(Node::plain_text).collect()
}

/// Code to highlight.
#[derive(Clone, PartialEq)]
struct Job {
    folder: IString,
    language: IString,
    lines: Paged<Node>,
}

/// Colours one page in each task, so that a long listing never blocks the thread.
async fn colour(job: Job, progress: UseStateSetter<Option<(Job, Paged<Node>)>>) {
    let Some(colours) = extras::highlight(&job.folder, &code_of(&job.lines), &job.language).await else { return };
    let (mut coloured, mut colours) = (job.lines.clone(), colours.as_slice());
    for index in 0..coloured.len() {
        if let Some(node) = coloured.get_mut(index)
            && let Kind::Lines(code) = &node.kind
            && let Some(own) = colours.split_off(..code.len())
        {
            node.kind = Kind::ColouredLines(code.clone(), own.into());
        }
        if (index + 1) % PAGE == 0 || index + 1 == coloured.len() {
            progress.set(Some((job.clone(), coloured.clone())));
            TimeoutFuture::new(0).await;
        }
    }
}
