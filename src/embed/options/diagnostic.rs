//! A configuration error, kept as data until the language is known.

use crate::Locale;

/// Where a diagnostic is reported.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Severity {
    /// The browser's console. For what an untrusted source can cause, since it must not get text onto the page.
    Console,
    /// A banner above a chat that works.
    Banner,
    /// A notice in place of the chat.
    Fatal,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub severity: Severity,
    /// It is about a download, which may succeed next time.
    pub is_retryable: bool,
    message_id: &'static str,
    variables: Vec<(&'static str, String)>,
}

impl Diagnostic {
    /// `message_id` is an id in `embed.ftl`.
    pub fn new(severity: Severity, message_id: &'static str, variables: &[(&'static str, &str)]) -> Self {
        let truncate = |value: &str| value.chars().take(200).collect();
        let variables = variables.iter().map(|(name, value)| (*name, truncate(value))).collect();
        Self { severity, is_retryable: false, message_id, variables }
    }

    pub fn retryable(self) -> Self {
        Self { is_retryable: true, ..self }
    }

    /// Adds the name or value that was probably meant.
    pub fn with_suggestion(mut self, nearest: Option<&str>) -> Self {
        self.variables.extend(nearest.map(|nearest| ("nearest", nearest.to_owned())));
        self
    }

    pub fn describe(&self, locale: &Locale) -> String {
        let variables: Vec<_> = self.variables.iter().map(|(name, value)| (*name, value.as_str().into())).collect();
        let diagnostic = locale.format(self.message_id, &variables);
        match self.variables.iter().find(|(name, _)| *name == "nearest") {
            Some((_, nearest)) => {
                let variables = [("problem", diagnostic.as_str().into()), ("nearest", nearest.as_str().into())];
                locale.format("embed-with-suggestion", &variables).to_string()
            }
            None => diagnostic.to_string(),
        }
    }
}
