//! A form derived from a JSON Schema. Input requests, edited arguments and question cards all use it.
//!
//! Whatever has no dedicated control gets a JSON field, so every schema can be answered.

mod draft;
mod field;
mod schema;
#[cfg(test)]
mod tests;
mod violation;

pub use field::{ChoiceOption, Control, Field, FieldValue, TextFormat};
use schema::Schema;
use violation::format_violation;

use super::i18n::Locale;
use crate::model::{IString, Json, JsonRef, ObjectBuilder, Violation, list_violations};

/// An object with more properties than this is entered as JSON.
const MAX_FIELDS: usize = 100;
/// The `name` of the only field of a form whose value is not an object of fields.
const VALUE_NAME: &str = "value";

#[derive(Clone, Debug)]
pub enum FieldError {
    /// The id of a message that has no variables.
    Message(&'static str),
    /// The id of a message, and its `$limit`.
    Bound(&'static str, Json),
    /// The `pattern` that the text does not match.
    Pattern(IString),
    /// The line and column of invalid JSON.
    Syntax(usize, usize),
    /// Any other violation, with a path that is empty if it concerns the field's whole value.
    Schema(Violation),
}

impl FieldError {
    pub fn format_message(&self, locale: &Locale) -> IString {
        match self {
            Self::Message(id) => locale.text(id),
            Self::Bound(id, limit) => locale.format(id, &[("limit", limit.view().number().unwrap_or_default().into())]),
            Self::Pattern(pattern) => locale.format("form-pattern", &[("pattern", pattern.as_str().into())]),
            Self::Syntax(line, column) => {
                locale.format("form-not-json", &[("line", line.into()), ("column", column.into())])
            }
            Self::Schema(violation) => format_violation(violation, locale),
        }
    }
}

/// Whether the regular expression in the first argument matches the second. The browser provides it.
pub type PatternMatcher = fn(&str, &str) -> bool;

/// Errors with the indices of their fields, in ascending order; at least one.
pub type FormErrors = Vec<(usize, FieldError)>;

#[derive(Debug)]
pub struct Form {
    pub fields: Vec<Field>,
    /// Each field is a property. Otherwise the only field is the whole value.
    pub is_object: bool,
    schema: Json,
    /// The indices of the optional properties that the edited value lacks. They stay absent while unchanged.
    absent_fields: Vec<usize>,
}

impl Form {
    /// A form that starts with the defaults of `schema`.
    pub fn new(schema: &Json) -> Self {
        Self::build(schema, None)
    }

    /// A form that starts with `value`. A property that `schema` omits gets a control for its current type.
    pub fn for_editing(schema: Option<&Json>, value: &Json) -> Self {
        Self::build(&schema.cloned().unwrap_or_default(), Some(value.view()))
    }

    fn build(root: &Json, value: Option<JsonRef<'_>>) -> Self {
        let schema = Schema::resolve(root.view(), root.view());
        let properties = build_property_fields(&schema, value);
        let is_object = properties.is_some();
        let fields = properties.unwrap_or_else(|| vec![build_value_field(&schema, value)]);
        let current = value.filter(|_| is_object).map(JsonRef::object);
        let is_absent = |field: &Field| current.as_ref().is_some_and(|it| it.nullable(&field.name).is_none());
        let absent_fields =
            (0..fields.len()).filter(|&index| !fields[index].is_required && is_absent(&fields[index])).collect();
        Self { fields, is_object, schema: root.clone(), absent_fields }
    }

    pub fn initial_values(&self) -> Vec<FieldValue> {
        self.fields.iter().map(|field| field.initial_value.clone()).collect()
    }

    /// Converts `values`, one for each field, to JSON that satisfies the schema.
    pub fn encode_values(&self, values: &[FieldValue]) -> Result<Json, FormErrors> {
        self.validate_values(values, |_, _| true)
    }

    /// Like `encode_values`, and also checks each field's `pattern`.
    pub fn validate_values(&self, values: &[FieldValue], matches: PatternMatcher) -> Result<Json, FormErrors> {
        let (mut object, mut whole_value, mut errors) = (ObjectBuilder::new(), None, Vec::new());
        for (index, (field, value)) in self.fields.iter().zip(values).enumerate() {
            match field.encode_value(value).and_then(|json| field.check_pattern(json, matches)) {
                Ok(_) if self.absent_fields.contains(&index) && *value == field.initial_value => {}
                Ok(json) if self.is_object => object = object.with_json(&field.name, json),
                Ok(json) => whole_value = json,
                Err(error) => errors.push((index, error)),
            }
        }
        if !errors.is_empty() {
            return Err(errors);
        }
        let json = whole_value.unwrap_or_else(|| object.build());
        let Some(mut violation) = list_violations(&self.schema, &json).into_iter().next() else { return Ok(json) };
        let property = violation.path.split('.').next().filter(|_| self.is_object);
        let index = self.fields.iter().position(|field| Some(field.name.as_str()) == property);
        if index.is_some() && !violation.path.contains('.') {
            violation.path.clear();
        }
        Err(vec![(index.unwrap_or(0), FieldError::Schema(violation))])
    }

    /// The fields that have a value in `json`, each with that value as the user would read it.
    pub fn format_values(&self, json: &Json, locale: &Locale) -> Vec<(&Field, IString)> {
        let object = json.object();
        let values = self.fields.iter().filter_map(|field| {
            let value = if self.is_object { object.get(&field.name)? } else { json.view() };
            Some((field, field.format_value(value, locale))).filter(|(_, text)| !text.is_empty())
        });
        values.collect()
    }
}

/// `None` unless `schema`, or else `value`, lists the properties of an object.
fn build_property_fields(schema: &Schema<'_>, value: Option<JsonRef<'_>>) -> Option<Vec<Field>> {
    let properties = schema.get("properties");
    if schema.is_composite() || !value.or(properties)?.is_object() {
        return None;
    }
    let [properties, current] = [properties, value].map(|json| json.map(JsonRef::object).unwrap_or_default());
    let required: Vec<_> = schema.list("required").into_iter().filter_map(JsonRef::text).collect();
    let mut names = Vec::new();
    for name in properties.fields().iter().chain(current.fields()).map(|(name, _)| name).chain(&required) {
        if !names.contains(&name) {
            names.push(name);
        }
        if names.len() > MAX_FIELDS {
            return None;
        }
    }
    let any_value = Json::default();
    let fields = names.into_iter().map(|name| {
        let property = schema.resolve_child(properties.get(name).unwrap_or(any_value.view()));
        let initial = current.nullable(name).or_else(|| property.get("default"));
        Field::new(name, &property, required.contains(name), initial)
    });
    Some(fields.collect())
}

fn build_value_field(schema: &Schema<'_>, value: Option<JsonRef<'_>>) -> Field {
    let initial = value.or_else(|| schema.get("default"));
    let control = match schema.choose_control(initial) {
        // A lone checkbox would have no label, and would answer "no" by default.
        Control::Checkbox => {
            let options = [true, false].map(|it| ChoiceOption { value: Json::of(&it), title: None, description: None });
            Control::Choice { options: options.into(), is_multiple: false, allows_other: false }
        }
        control => control,
    };
    Field::with_control(VALUE_NAME, schema, true, initial, control)
}
