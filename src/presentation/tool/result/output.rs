//! A call's result with its envelopes removed: MCP content blocks, and JSON that is packed in a string.

use super::content::Content;
use crate::{
    model::Json,
    presentation::payload::{EscapedText, JsonSlice, Members},
};

/// A part of a result that a [`ToolVariant`](crate::ToolVariant) reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, implicit_clone::ImplicitClone)]
#[non_exhaustive]
pub enum ToolResultField {
    /// A command's output.
    Stdout,
    /// A command's error output.
    Stderr,
    /// A command's exit code.
    ExitCode,
    /// The text of a file, a page or a listing.
    Content,
    /// The text that a write replaced.
    OldContent,
    /// A unified diff of what the call changed.
    Diff,
    /// A list of objects with `url`, `title` and `snippet`.
    Hits,
}

impl ToolResultField {
    pub(crate) const ALL: [Self; 7] =
        [Self::Stdout, Self::Stderr, Self::ExitCode, Self::Content, Self::OldContent, Self::Diff, Self::Hits];

    /// Its name in the `toolVariants` option.
    pub fn as_str(self) -> &'static str {
        self.default_paths().split(' ').next().unwrap_or_default()
    }

    /// Where well-known tools put it, in order of precedence.
    fn default_paths(self) -> &'static str {
        match self {
            Self::Stdout => "stdout output aggregated_output aggregatedOutput llmContent",
            Self::Stderr => "stderr",
            Self::ExitCode => "exit_code exitCode returncode return_code metadata.exit metadata.exit_code",
            Self::Content => "content file.content filenames output llmContent result text files",
            Self::OldContent => "old_content oldContent originalFile originalContent returnDisplay.originalContent",
            Self::Diff => "diff fileDiff returnDisplay.fileDiff metadata.diff",
            Self::Hits => "hits results sources organic web.results",
        }
    }
}

#[derive(Default)]
pub struct Output {
    /// The result if it is a string, or its only content block if that is text.
    pub text: Option<EscapedText>,
    /// The content blocks, if the result has them.
    pub content: Option<Vec<Content>>,
    /// An MCP result's `structuredContent`, or the call's `structured_result`.
    pub structured: Option<JsonSlice>,
    /// The result, or the JSON in `text`, if that is an object or an array with no content blocks.
    pub value: Option<JsonSlice>,
    /// The members of `structured`, then those of `value`, then those of the envelope.
    members: Members,
    /// The host's paths, which replace the default ones.
    paths: Vec<(ToolResultField, String)>,
}

impl Output {
    /// With `is_text_literal`, the text is not searched for JSON: it is the content of a JSON file.
    pub fn parse(
        [result, structured]: &[Option<Json>; 2],
        paths: Vec<(ToolResultField, String)>,
        is_text_literal: bool,
    ) -> Self {
        let result = result.clone().map(JsonSlice::from);
        let mut text = result.as_ref().and_then(JsonSlice::to_text);
        let mut value =
            text.as_ref().map_or(result, EscapedText::parse_json).filter(|it| it.is_list() || it.is_object());
        let mut envelope = value.as_ref().map(JsonSlice::parse_members).unwrap_or_default();
        let content = value.as_ref().and_then(|value| Content::parse_blocks(value, &envelope));
        let mut members = Members::new();
        if let Some(blocks) = &content {
            text = if let [Content::Text(text)] = &blocks[..] { Some(text.clone()) } else { None };
            value = text.as_ref().filter(|_| !is_text_literal).and_then(EscapedText::parse_json);
            members = value.as_ref().map(JsonSlice::parse_members).unwrap_or_default();
        } else if is_text_literal && text.is_some() {
            (value, envelope) = (None, Members::new());
        }
        let embedded = ["structuredContent", "structured_content"].iter().find_map(|name| find_member(&envelope, name));
        let structured =
            structured.clone().map(JsonSlice::from).or(embedded.cloned()).filter(|it| it.as_str() != "null");
        let structured_members = structured.as_ref().map(JsonSlice::parse_members).unwrap_or_default();
        let members = structured_members.into_iter().chain(members).chain(envelope).collect();
        Self { text, content, structured, value, members, paths }
    }

    /// The values of `field`, in order of precedence.
    pub fn find_all(&self, field: ToolResultField) -> impl Iterator<Item = JsonSlice> {
        let configured = self.paths.iter().rfind(|(known, _)| *known == field).map(|(_, path)| path.as_str());
        let defaults = field.default_paths().split(' ').filter(move |_| configured.is_none());
        configured.into_iter().chain(defaults).flat_map(|path| self.resolve_path(path))
    }

    /// Whether the text is JSON that a command printed, in which `output` is only one of several fields.
    pub fn is_printed_json(&self) -> bool {
        let has_member = |name| find_member(&self.members, name).is_some();
        let is_packed = self.text.is_some() && self.structured.is_none() && self.paths.is_empty();
        is_packed && self.members.len() > 1 && has_member("output") && !has_member("metadata")
    }

    pub fn find_text(&self, field: ToolResultField) -> Option<EscapedText> {
        self.find_all(field).find_map(|value| value.to_text())
    }

    /// `field`, else the text of a result that is not JSON.
    pub fn find_text_or_plain(&self, field: ToolResultField) -> Option<EscapedText> {
        self.find_text(field).or_else(|| self.text.clone())
    }

    /// Whether the value at `path` has the JSON text `expected`.
    pub fn has_value(&self, path: &str, expected: &str) -> bool {
        self.resolve_path(path).iter().any(|value| value.as_str() == expected)
    }

    /// The values at a path such as `data.items[0].text`, which may start with `$`.
    pub fn resolve_path(&self, path: &str) -> Vec<JsonSlice> {
        let mut keys = path.trim_start_matches('$').split(['.', '[', ']']).filter(|key| !key.is_empty());
        let Some(first_key) = keys.next() else { return self.value.iter().cloned().collect() };
        let roots = self.members.iter().filter(|(name, _)| name == first_key);
        let descend = |value: JsonSlice, key| find_member(&value.parse_members(), key).cloned();
        roots.filter_map(|(_, root)| keys.clone().try_fold(root.clone(), descend)).collect()
    }
}

pub fn find_member<'a>(members: &'a Members, name: &str) -> Option<&'a JsonSlice> {
    members.iter().rfind(|(key, _)| key == name).map(|(_, value)| value)
}

/// The first non-empty string among the members with the space-separated `names`.
pub fn find_string(members: &Members, names: &str) -> Option<String> {
    let mut texts = names.split(' ').filter_map(|name| find_member(members, name)?.to_text());
    texts.find(|text| !text.is_empty()).map(|text| text.decode())
}
