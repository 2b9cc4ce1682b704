//! What a call is called: its reason, else the host's pattern, else the built-in pattern, else its title, else its name.

use implicit_clone::ImplicitClone;

use super::{Action, DisplayStatus, ToolOptionError, ToolVariant, effects::is_question_tool, split_path};
use crate::{
    model::{IArray, IString, Json, JsonRef, ToolCall},
    presentation::{diff::FileChange, i18n::Locale},
};

const OPTION: &str = "toolLabels";
/// More than any row can show, and little enough that a megabyte of command costs nothing to lay out.
const LONGEST_LABEL: usize = 400;

/// Labels for one's own tools. In a pattern, `{query}` stands for that argument and `{filter.city}` for a nested one.
/// It is plain data: an equal one changes nothing.
///
/// ```
/// use yew_chatbot::{JsonRef, ToolLabels};
///
/// let labels = ToolLabels::new().with("searchDocs", "Search for {query}").with_locale("searchDocs", "zh-TW", "搜尋「{query}」");
/// let json = r#"{"searchDocs": {"*": "Search for {query}", "zh-TW": "搜尋「{query}」"}}"#;
/// assert_eq!(ToolLabels::from_json(JsonRef::parse(json)?), Ok(labels));
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, ImplicitClone)]
pub struct ToolLabels(IArray<Pattern>);

#[derive(Clone, Debug, PartialEq, ImplicitClone)]
struct Pattern {
    tool: IString,
    /// A language tag, or [`EVERY_LANGUAGE`].
    tag: IString,
    text: IString,
}

const EVERY_LANGUAGE: &str = "*";

#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    pub text: IString,
    /// The number of bytes of `text` after the subject. In Japanese they hold the verb, which must not be truncated.
    pub suffix_len: usize,
    /// What `text` omits: the file's directory, or the primary argument of an unknown tool.
    pub detail: Option<IString>,
}

impl ToolLabels {
    /// No patterns.
    pub fn new() -> Self {
        Self::default()
    }

    /// Labels calls of `tool` where neither the widget's language nor English has a pattern of its own.
    #[must_use]
    pub fn with(self, tool: impl Into<IString>, pattern: impl Into<IString>) -> Self {
        self.with_locale(tool, EVERY_LANGUAGE, pattern)
    }

    /// Labels calls of `tool` in the language nearest to `tag`.
    #[must_use]
    pub fn with_locale(self, tool: impl Into<IString>, tag: impl Into<IString>, pattern: impl Into<IString>) -> Self {
        let pattern = Pattern { tool: tool.into(), tag: tag.into(), text: pattern.into() };
        Self(self.0.iter().cloned().chain([pattern]).collect())
    }

    /// Reads the `toolLabels` option. A tool maps to a pattern, or to an object of patterns by language tag.
    pub fn from_json(json: JsonRef) -> Result<Self, ToolOptionError> {
        if !json.is_object() {
            return Err(ToolOptionError::new("tool-option-not-an-object", &[OPTION], json.as_str()));
        }
        let mut patterns = Vec::new();
        for (tool, entry) in json.object().fields() {
            let (by_tag, for_all) = (entry.object(), [(EVERY_LANGUAGE.into(), *entry)]);
            for (tag, pattern) in if entry.is_object() { by_tag.fields() } else { &for_all } {
                let error = || ToolOptionError::new("tool-option-pattern", &[OPTION, tool], pattern.as_str());
                let text = pattern.text().ok_or_else(error)?;
                let tag = if tag == "default" { EVERY_LANGUAGE } else { tag };
                let [tool, tag, text] = [&**tool, tag, &text].map(|text| text.to_owned().into());
                patterns.push(Pattern { tool, tag, text });
            }
        }
        Ok(Self(patterns.into()))
    }

    /// The label of `call`.
    pub(crate) fn label(&self, call: &ToolCall, action: &Action, locale: &Locale) -> IString {
        self.build_label(call, action, DisplayStatus::from_call(call), None, locale).text
    }

    /// `subject` replaces that of `action`.
    pub(crate) fn build_label(
        &self,
        call: &ToolCall,
        action: &Action,
        status: DisplayStatus,
        subject: Option<&IString>,
        locale: &Locale,
    ) -> Label {
        let words = |text: &IString| Some(shorten(text)).filter(|text| !text.is_empty()).map(IString::from);
        let custom = (call.reason.as_ref().and_then(words))
            .or_else(|| words(&fill(self.pattern(call, locale)?, call.input.as_ref())?.into()));
        if let Some(text) = custom {
            return Label { text, suffix_len: 0, detail: None };
        }
        if let Some(label) = built_in(action, status, subject, locale) {
            return label;
        }
        let text = (call.title.as_ref().and_then(words))
            .or_else(|| (call.name == "Agent").then(|| locale.text("tool-agent")))
            .or_else(|| is_question_tool(call).then(|| locale.text("tool-question")))
            .or_else(|| words(&call.name))
            .unwrap_or_else(|| locale.text(if call.subagent.is_some() { "subagent" } else { "tool-unnamed" }));
        Label { text, suffix_len: 0, detail: action.primary_argument.clone() }
    }

    fn pattern(&self, call: &ToolCall, locale: &Locale) -> Option<&str> {
        // Backwards, so that a later pattern replaces an earlier one.
        let patterns = self.0.as_slice().iter().rev().filter(|pattern| pattern.tool == call.name);
        let mut by_tag = patterns.map(|pattern| (pattern.tag.as_str(), pattern.text.as_str()));
        by_tag.clone().next()?;
        locale.pick(by_tag.clone()).or_else(|| by_tag.find(|(tag, _)| *tag == EVERY_LANGUAGE).map(|(_, text)| text))
    }
}

/// None while the pattern needs arguments that have not arrived. One that the call leaves out is blank.
fn fill(pattern: &str, input: Option<&Json>) -> Option<String> {
    let (mut label, mut rest) = (String::new(), pattern);
    while let Some((before, after)) = rest.split_once('{')
        && let Some((path, after)) = after.split_once('}')
    {
        let (path, input) = (path.trim().trim_start_matches('$'), input?);
        let nested = || path.split('.').try_fold(input.view(), |value, key| value.object().get(key));
        label.push_str(before);
        label.extend(input.object().get(path).or_else(nested).map(argument_text));
        rest = after;
    }
    Some(label + rest)
}

fn argument_text(value: JsonRef) -> String {
    let plain = |value: JsonRef| shorten(value.text().as_deref().unwrap_or(value.as_str()));
    if value.is_list() { value.list().into_iter().map(plain).collect::<Vec<_>>().join(", ") } else { plain(value) }
}

fn built_in(
    action: &Action,
    status: DisplayStatus,
    longer_subject: Option<&IString>,
    locale: &Locale,
) -> Option<Label> {
    let subject = longer_subject.or(action.subject.as_ref())?;
    let verb = match (action.variant(), &action.uniform_change) {
        (ToolVariant::Generic | ToolVariant::Bash, _) => {
            return Some(Label { text: subject.clone(), suffix_len: 0, detail: None });
        }
        _ if action.is_dry_run => "dry-run",
        (_, Some(FileChange::Created)) => "write",
        (_, Some(FileChange::Deleted)) => "delete",
        (_, Some(FileChange::Moved(_))) => "move",
        (ToolVariant::MultiEdit | ToolVariant::Patch, _) => "edit",
        (variant, _) => variant.as_str(),
    };
    // Only a completed call may say that it happened.
    let tense = match status {
        DisplayStatus::Completed => "done",
        DisplayStatus::Running => "running",
        DisplayStatus::AwaitingApproval | DisplayStatus::Approved | DisplayStatus::Waiting => "asking",
        DisplayStatus::Error | DisplayStatus::Rejected | DisplayStatus::Aborted => "tried",
        DisplayStatus::Unknown => "unknown",
    };
    let text = locale.format(&["tool", verb, tense].join("-"), &[("subject", subject.as_str().into())]);
    let suffix_len = text.rsplit_once(subject.as_str()).map_or(0, |(_, suffix)| suffix.len());
    let detail = match &action.paths[..] {
        [path] if *subject == split_path(path, 1).1 => format_directory(path),
        _ => None,
    };
    Some(Label { text, suffix_len, detail })
}

/// The last two directories of `path`.
fn format_directory(path: &str) -> Option<IString> {
    let (omitted, suffix) = split_path(path, 3);
    let directory =
        if omitted.len() > 1 { ["…/", split_path(suffix, 1).0].concat() } else { split_path(path, 1).0.to_owned() };
    (directory.len() > 1).then(|| directory.into())
}

/// `text` without its outer white space, cut between characters if no row could show it.
pub fn shorten(text: &str) -> String {
    let text = text.trim();
    text.char_indices().nth(LONGEST_LABEL).map_or_else(|| text.to_owned(), |(end, _)| [&text[..end], "…"].concat())
}
