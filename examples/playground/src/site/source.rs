//! The scenario's own files, as they were compiled in.

use yew::prelude::*;

use crate::scenarios::Scenario;

const KEYWORDS: &[&str] = &[
    "as", "async", "await", "const", "else", "enum", "false", "fn", "for",
    "if", "impl", "in", "let", "match", "move", "mut", "pub", "return", "self",
    "struct", "true", "use",
];

#[derive(Properties, PartialEq)]
pub struct SourceProps {
    pub scenario: &'static Scenario,
    pub label: AttrValue,
    pub is_scripted: bool,
}

#[component]
pub fn Source(
    SourceProps { scenario, label, is_scripted }: &SourceProps,
) -> Html {
    let shown = use_state(|| 0);
    let files = [
        (scenario.file.to_owned(), scenario.source),
        (format!("{}.toml", scenario.name), scenario.script),
    ];
    let (name, text) = &files[*shown];
    let show = |index| {
        let shown = shown.setter();
        move |_| shown.set(index)
    };
    html! {
        <section class="pane source" aria-label={label}>
            <div class="bar">
                for (index, (name, _)) in files.iter().enumerate().take(if *is_scripted { 2 } else { 1 }) {
                    <button aria-pressed={(index == *shown).to_string()} onclick={show(index)}>{ name }</button>
                }
            </div>
            <pre key={name.as_str()} tabindex="0" role="group" aria-label={name.clone()}><code>
                if *shown == 0 { { colour(text) } } else { { *text } }
            </code></pre>
        </section>
    }
}

fn colour(mut rust: &'static str) -> Html {
    let tokens = std::iter::from_fn(|| {
        let (length, class) = first_token(rust)?;
        let token;
        (token, rust) = rust.split_at(length);
        Some(class.map_or_else(
            || token.into(),
            |class| html! { <span {class}>{ token }</span> },
        ))
    });
    tokens.collect()
}

/// The length and class of the token that starts `rust`. It knows only as much of the language as the scenarios use.
fn first_token(rust: &str) -> Option<(usize, Option<&'static str>)> {
    let through = |end: &str| {
        rust[1..].find(end).map_or(rust.len(), |at| 1 + at + end.len())
    };
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    Some(match rust.chars().next()? {
        '/' if rust.starts_with("//") => (through("\n"), Some("comment")),
        '"' => (through("\""), Some("string")),
        first if is_word(first) => {
            let (word, rest) =
                rust.split_at(rust.find(|c| !is_word(c)).unwrap_or(rust.len()));
            let class = if KEYWORDS.contains(&word) {
                Some("keyword")
            } else if first.is_uppercase() {
                Some("type")
            } else {
                rest.starts_with(['(', '!']).then_some("function")
            };
            (word.len(), class)
        }
        other => (other.len_utf8(), None),
    })
}
