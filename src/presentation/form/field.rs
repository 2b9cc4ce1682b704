//! One field of a form: its control, and the conversion between what the user entered and JSON.

use super::{FieldError, PatternMatcher, schema::Schema};
use crate::{
    model::{IString, Json, JsonRef, ObjectBuilder, validate_json},
    presentation::{i18n::Locale, payload::ToolPayload},
};

/// The keywords that bound a value, each with the id of its error message.
pub(super) const BOUNDS: [(&str, &str); 8] = [
    ("minLength", "form-min-length"),
    ("maxLength", "form-max-length"),
    ("minimum", "form-minimum"),
    ("maximum", "form-maximum"),
    ("exclusiveMinimum", "form-exclusive-minimum"),
    ("exclusiveMaximum", "form-exclusive-maximum"),
    ("minItems", "form-min-items"),
    ("maxItems", "form-max-items"),
];

#[derive(Debug)]
pub enum Control {
    Text(TextFormat),
    Number {
        is_integer: bool,
    },
    Checkbox,
    /// `allows_other` adds a text input for a string that is not among `options`.
    Choice {
        options: Vec<ChoiceOption>,
        is_multiple: bool,
        allows_other: bool,
    },
    /// JSON source text, for a value that no other control can represent.
    Json,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextFormat {
    Plain,
    Multiline,
    Password,
    Email,
    Url,
    Date,
    /// RFC 3339.
    DateTime,
}

#[derive(Debug)]
pub struct ChoiceOption {
    pub value: Json,
    pub title: Option<IString>,
    pub description: Option<IString>,
}

impl ChoiceOption {
    pub fn format_label(&self, locale: &Locale) -> IString {
        self.title.clone().unwrap_or_else(|| format_scalar(self.value.view(), locale))
    }

    fn matches(&self, value: JsonRef<'_>) -> bool {
        validate_json(&ObjectBuilder::new().with("const", &self.value).build(), &value.to_json()).is_ok()
    }
}

/// What the user has entered in one field.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FieldValue {
    /// The content of its text input.
    pub text: String,
    /// The indices of the selected options, ascending. A checked checkbox is option 0.
    pub selected: Vec<usize>,
    /// The browser rejects the content of the input, such as an incomplete date.
    pub is_malformed: bool,
}

#[derive(Debug)]
pub struct Field {
    /// The property, which is also the control's `name`.
    pub name: IString,
    pub title: Option<IString>,
    pub description: Option<IString>,
    pub control: Control,
    /// The schema requires the property, though perhaps as `null` or an empty list.
    pub(super) is_required: bool,
    pub initial_value: FieldValue,
    /// The source of `initial_value`, which an unchanged field returns byte for byte.
    initial_json: Option<Json>,
    /// The result of a blank field that the schema requires.
    blank_json: Option<Json>,
    /// Error message ids, each with its bound and a schema that has only that bound.
    bounds: Vec<(&'static str, Json, Json)>,
    pattern: Option<IString>,
}

impl Field {
    pub(super) fn new(name: &str, schema: &Schema<'_>, is_required: bool, initial: Option<JsonRef<'_>>) -> Self {
        Self::with_control(name, schema, is_required, initial, schema.choose_control(initial))
    }

    /// Falls back to [`Control::Json`] if `control` cannot represent `initial`.
    pub(super) fn with_control(
        name: &str,
        schema: &Schema<'_>,
        is_required: bool,
        initial: Option<JsonRef<'_>>,
        control: Control,
    ) -> Self {
        let (control, initial_value) = match initial.filter(|value| !value.is_null()) {
            None => (control, FieldValue::default()),
            Some(json) if let Some(value) = decode_value(&control, json) => (control, value),
            Some(json) => (Control::Json, FieldValue { text: format_json(json), ..FieldValue::default() }),
        };
        let bounds = BOUNDS.into_iter().filter_map(|(keyword, message_id)| {
            let bound = schema.get(keyword)?.to_json();
            let bound_schema = ObjectBuilder::new().with(keyword, &bound).build();
            Some((message_id, bound, bound_schema))
        });
        let blank_json = match control {
            _ if !is_required => None,
            Control::Checkbox => Some(Json::of(&false)),
            _ if schema.is_nullable() => Some(Json::of(&())),
            Control::Choice { is_multiple: true, .. } => Some(Json::of(&[(); 0])),
            _ => None,
        };
        Self {
            name: name.to_owned().into(),
            title: schema.get_text("title"),
            description: schema.get_text("description"),
            control,
            is_required,
            initial_value,
            initial_json: initial.map(JsonRef::to_json),
            blank_json,
            bounds: bounds.collect(),
            pattern: schema.get_text("pattern"),
        }
    }

    pub(super) fn restore_value(&mut self, value: &FieldValue) {
        if *value != self.initial_value {
            (self.initial_value, self.initial_json) = (value.clone(), None);
        }
    }

    pub fn may_be_blank(&self) -> bool {
        !self.is_required || self.blank_json.as_ref().is_some_and(|json| self.check_bounds(json).is_ok())
    }

    /// The title, else the name of the property.
    pub fn label(&self) -> &IString {
        self.title.as_ref().unwrap_or(&self.name)
    }

    /// Selects or deselects option `index`. In a single choice it replaces the rest of `value`.
    pub fn toggle_option(&self, value: &mut FieldValue, index: usize) {
        if self.is_single_choice() {
            *value = FieldValue::default();
        }
        match value.selected.binary_search(&index) {
            Ok(position) => _ = value.selected.remove(position),
            Err(position) => value.selected.insert(position, index),
        }
    }

    /// Sets the text. In a single choice it replaces the selection.
    pub fn set_text(&self, value: &mut FieldValue, text: String) {
        if self.is_single_choice() && !text.trim().is_empty() {
            value.selected.clear();
        }
        *value = FieldValue { text, is_malformed: false, selected: std::mem::take(&mut value.selected) };
    }

    /// `json` as the user would read it: the titles of options, and booleans in words.
    pub fn format_value(&self, json: JsonRef<'_>, locale: &Locale) -> IString {
        match &self.control {
            Control::Text(TextFormat::Password) => "••••••••".into(),
            Control::Choice { options, .. } => {
                let items = if json.is_list() { json.list() } else { vec![json] };
                let labels = items.into_iter().map(|item| match options.iter().find(|option| option.matches(item)) {
                    Some(option) => option.format_label(locale).to_string(),
                    None => format_scalar(item, locale).to_string(),
                });
                labels.collect::<Vec<_>>().join(", ").into()
            }
            _ => format_scalar(json, locale),
        }
    }

    /// The value of the property, or `None` to omit it.
    pub(super) fn encode_value(&self, value: &FieldValue) -> Result<Option<Json>, FieldError> {
        let json = match &self.initial_json {
            Some(initial) if *value == self.initial_value => Some(initial.clone()),
            _ => self.parse_value(value)?.or_else(|| self.blank_json.clone()),
        };
        match json {
            None if !self.is_required => Ok(None),
            None if matches!(self.control, Control::Choice { .. }) => Err(FieldError::Message("form-choice-required")),
            None => Err(FieldError::Message("form-required")),
            Some(json) => self.check_bounds(&json).map(|()| Some(json)),
        }
    }

    /// `None` if `value` is blank.
    fn parse_value(&self, value: &FieldValue) -> Result<Option<Json>, FieldError> {
        let text = value.text.trim();
        let malformed = FieldError::Message(match self.control {
            Control::Text(TextFormat::Email) => "form-not-email",
            Control::Text(TextFormat::Url) => "form-not-url",
            Control::Text(_) => "form-not-date",
            Control::Number { is_integer: true } => "form-not-integer",
            _ => "form-not-number",
        });
        Ok(match &self.control {
            _ if value.is_malformed => return Err(malformed),
            Control::Checkbox => Some(Json::of(&!value.selected.is_empty())),
            Control::Choice { options, is_multiple, .. } => {
                let selected = value.selected.iter().filter_map(|&index| Some(options.get(index)?.value.clone()));
                let mut items: Vec<_> = selected.chain((!text.is_empty()).then(|| Json::of(text))).collect();
                if *is_multiple && !items.is_empty() { Some(Json::of(&items)) } else { items.pop() }
            }
            _ if text.is_empty() => None,
            Control::Text(TextFormat::Multiline | TextFormat::Password) => Some(Json::of(&value.text)),
            Control::Text(_) => Some(Json::of(text)),
            Control::Number { is_integer } => Some(parse_number(text, *is_integer).ok_or(malformed)?),
            Control::Json => {
                let json = JsonRef::parse(text).map_err(|error| FieldError::Syntax(error.line(), error.column()))?;
                Some(json.to_json())
            }
        })
    }

    /// Returns `json`, unless it is a string that does not match the schema's `pattern`.
    pub(super) fn check_pattern(
        &self,
        json: Option<Json>,
        matches: PatternMatcher,
    ) -> Result<Option<Json>, FieldError> {
        match (&self.pattern, json.as_ref().and_then(|json| json.view().text())) {
            (Some(pattern), Some(text)) if !matches(pattern, &text) => Err(FieldError::Pattern(pattern.clone())),
            _ => Ok(json),
        }
    }

    fn check_bounds(&self, json: &Json) -> Result<(), FieldError> {
        let violated = self.bounds.iter().find(|(_, _, schema)| validate_json(schema, json).is_err());
        violated.map_or(Ok(()), |(message_id, bound, _)| Err(FieldError::Bound(message_id, bound.clone())))
    }

    fn is_single_choice(&self) -> bool {
        matches!(self.control, Control::Choice { is_multiple: false, .. })
    }
}

/// `None` if `control` cannot represent `json`.
fn decode_value(control: &Control, json: JsonRef<'_>) -> Option<FieldValue> {
    let mut value = FieldValue::default();
    match control {
        Control::Text(_) => value.text = json.text()?.into_owned(),
        Control::Number { .. } => value.text = json.number().map(|_| json.as_str().to_owned())?,
        Control::Checkbox => value.selected.extend(json.boolean()?.then_some(0)),
        Control::Json => value.text = format_json(json),
        Control::Choice { is_multiple, .. } if *is_multiple != json.is_list() => return None,
        Control::Choice { options, is_multiple, allows_other } => {
            for item in if *is_multiple { json.list() } else { vec![json] } {
                match options.iter().position(|option| option.matches(item)) {
                    Some(index) => value.selected.push(index),
                    None if *allows_other && value.text.is_empty() => value.text = item.text()?.into_owned(),
                    None => return None,
                }
            }
            value.selected.sort_unstable();
            value.selected.dedup();
        }
    }
    Some(value)
}

/// An integer keeps all its digits, which an `f64` would not.
fn parse_number(text: &str, is_integer: bool) -> Option<Json> {
    if let Ok(integer) = text.parse::<i128>() {
        return Some(Json::of(&integer));
    }
    match text.parse::<f64>().ok().filter(|number| number.is_finite())? {
        number if !is_integer => Some(Json::of(&number)),
        number => format!("{number}").parse::<i128>().ok().map(|integer| Json::of(&integer)),
    }
}

fn format_json(json: JsonRef<'_>) -> String {
    if json.text().is_some() { json.as_str().to_owned() } else { ToolPayload::from(json.to_json()).to_string() }
}

fn format_scalar(json: JsonRef<'_>, locale: &Locale) -> IString {
    match json.boolean() {
        Some(is_true) => locale.text(if is_true { "form-yes" } else { "form-no" }),
        None => json.text().as_deref().unwrap_or(json.as_str()).to_owned().into(),
    }
}
