//! Translates a violation of a JSON Schema.

use super::{FieldError, field::BOUNDS};
use crate::{
    model::{IString, JsonRef, Violation, ViolationKind},
    presentation::i18n::Locale,
};

/// The message for `violation`, after its path if it has one.
pub fn format_violation(Violation { path, kind }: &Violation, locale: &Locale) -> IString {
    let format_expected = |id, expected: &str| locale.format(id, &[("expected", expected.into())]);
    let message = match kind {
        ViolationKind::NotAllowed => locale.text("form-not-allowed"),
        ViolationKind::Required => locale.text("form-missing"),
        ViolationKind::Type { expected, .. } => format_expected("form-wrong-type", &expected.join(" / ")),
        ViolationKind::Const(value) => format_expected("form-not-constant", value.as_str()),
        ViolationKind::Enum(values) => {
            let values: Vec<_> = values.view().list().into_iter().map(JsonRef::as_str).collect();
            format_expected("form-not-listed", &values.join(", "))
        }
        ViolationKind::Bound { keyword, bound } => {
            let id = BOUNDS.iter().find(|(name, _)| name == keyword).map_or("form-not-allowed", |(_, id)| id);
            FieldError::Bound(id, bound.clone()).format_message(locale)
        }
        // The inner violation has the whole path.
        ViolationKind::Alternatives(first) => {
            return locale
                .format("form-no-alternative", &[("detail", format_violation(first, locale).as_str().into())]);
        }
    };
    if path.is_empty() {
        return message;
    }
    locale.format("form-nested-violation", &[("path", path.as_str().into()), ("detail", message.as_str().into())])
}
