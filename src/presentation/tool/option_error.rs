//! Why a `toolLabels` or `toolVariants` option cannot be used.

use std::{error::Error, fmt};

use crate::{model::IString, presentation::i18n::Locale};

/// A mistake in the JSON of [`ToolLabels`](crate::ToolLabels) or [`ToolVariants`](crate::ToolVariants). It names the
/// place, what was found there and what would be right, and displays in English.
#[derive(Clone, Debug, PartialEq)]
pub struct ToolOptionError {
    message: &'static str,
    /// Such as `toolVariants.edit_file`.
    place: String,
    found: String,
    choices: String,
}

impl ToolOptionError {
    pub(super) fn new(message: &'static str, place: &[&str], found: &str) -> Self {
        Self { message, place: place.join("."), found: super::shorten(found), choices: String::new() }
    }

    pub(super) fn with_choices(self, choices: &[&str]) -> Self {
        Self { choices: choices.join(", "), ..self }
    }

    /// The explanation in `locale`.
    pub fn describe(&self, locale: &Locale) -> IString {
        let variables = [("place", &self.place), ("found", &self.found), ("choices", &self.choices)];
        locale.format(self.message, &variables.map(|(name, value)| (name, value.into())))
    }
}

impl fmt::Display for ToolOptionError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.describe(&Locale::default()))
    }
}

impl Error for ToolOptionError {}
