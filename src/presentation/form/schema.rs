//! Reads the keywords of a JSON Schema that decide how a value is entered.

use super::{ChoiceOption, Control, TextFormat};
use crate::model::{IString, JsonObject, JsonRef, resolve_reference};

/// Bounds the chain of references, which may be cyclic.
const MAX_LAYERS: usize = 8;
/// A text that may be longer than this gets several lines.
const SINGLE_LINE_LENGTH: usize = 120;

/// A schema and those that it delegates to, by `$ref`, a single `allOf`, or a single alternative to `null`.
pub struct Schema<'a> {
    root: JsonRef<'a>,
    /// Outermost first.
    layers: Vec<JsonObject<'a>>,
}

impl<'a> Schema<'a> {
    pub fn resolve(root: JsonRef<'a>, schema: JsonRef<'a>) -> Self {
        let layers = std::iter::successors(Some(schema.object()), |layer| {
            let referenced = layer.text("$ref").and_then(|reference| resolve_reference(root, &reference));
            let find_only = |list: Vec<JsonRef<'a>>| <[_; 1]>::try_from(list).ok().map(|[only]| only);
            let only_alternative = || find_only(list_alternatives(layer)).filter(|only| !has_const(*only));
            referenced.or_else(|| find_only(layer.list("allOf"))).or_else(only_alternative).map(JsonRef::object)
        });
        Self { root, layers: layers.take(MAX_LAYERS).collect() }
    }

    /// The schema of a property or an item of this one.
    pub fn resolve_child(&self, schema: JsonRef<'a>) -> Self {
        Self::resolve(self.root, schema)
    }

    pub fn get(&self, keyword: &str) -> Option<JsonRef<'a>> {
        self.layers.iter().find_map(|layer| layer.get(keyword))
    }

    /// The value of `keyword`, if it is a string that is not blank.
    pub fn get_text(&self, keyword: &str) -> Option<IString> {
        Some(self.get(keyword)?.text().filter(|text| !text.trim().is_empty())?.into_owned().into())
    }

    pub fn list(&self, keyword: &str) -> Vec<JsonRef<'a>> {
        self.get(keyword).map(JsonRef::list).unwrap_or_default()
    }

    pub fn is_nullable(&self) -> bool {
        self.layers.iter().any(|layer| {
            layer.flag("nullable")
                || list_types(layer).iter().any(|name| name == "null")
                || ["anyOf", "oneOf"].iter().flat_map(|keyword| layer.list(keyword)).any(is_null_schema)
        })
    }

    /// Whether it combines several schemas, so that its own keywords do not describe the value.
    pub fn is_composite(&self) -> bool {
        self.layers.iter().any(|layer| list_alternatives(layer).len() > 1 || layer.list("allOf").len() > 1)
    }

    /// The control for a value of this schema. `value` is the initial one, whose type stands in for a missing `type`.
    pub fn choose_control(&self, value: Option<JsonRef<'_>>) -> Control {
        if let Some((options, allows_other)) = self.read_choices() {
            return Control::Choice { options, is_multiple: false, allows_other };
        }
        let mut types = self.layers.iter().map(list_types).find(|types| !types.is_empty()).unwrap_or_default();
        types.retain(|name| name != "null");
        let type_name = match &types[..] {
            _ if self.is_composite() => "",
            [] => value.map_or("", infer_type),
            [only] => only,
            _ => "",
        };
        match type_name {
            "string" => Control::Text(self.choose_text_format(value)),
            "number" | "integer" => Control::Number { is_integer: type_name == "integer" },
            "boolean" => Control::Checkbox,
            "array" if let Some((options, allows_other)) = self.read_item_choices() => {
                Control::Choice { options, is_multiple: true, allows_other }
            }
            _ => Control::Json,
        }
    }

    fn choose_text_format(&self, value: Option<JsonRef<'_>>) -> TextFormat {
        let text = value.and_then(JsonRef::text).unwrap_or_default();
        let max_length = self.get("maxLength").and_then(JsonRef::number).unwrap_or_default() as usize;
        match self.get_text("format").as_deref() {
            _ if text.contains('\n') => TextFormat::Multiline,
            Some("date") => TextFormat::Date,
            Some("date-time") => TextFormat::DateTime,
            Some("email") => TextFormat::Email,
            Some("uri" | "url") => TextFormat::Url,
            Some("password") => TextFormat::Password,
            _ if max_length.max(text.len()) > SINGLE_LINE_LENGTH => TextFormat::Multiline,
            _ => TextFormat::Plain,
        }
    }

    fn read_item_choices(&self) -> Option<(Vec<ChoiceOption>, bool)> {
        self.resolve_child(self.get("items")?).read_choices()
    }

    /// The allowed values, and whether any other string is allowed too. `None` unless they can be listed.
    fn read_choices(&self) -> Option<(Vec<ChoiceOption>, bool)> {
        let (mut options, mut allows_other) = (self.read_options(), false);
        if options.is_empty() {
            for alternative in list_alternatives(self.layers.last()?) {
                let alternative = self.resolve_child(alternative);
                match alternative.read_options() {
                    own if !own.is_empty() => options.extend(own),
                    _ if alternative.get_text("type").as_deref() == Some("string") => allows_other = true,
                    _ => return None,
                }
            }
        }
        let is_scalar = |option: &ChoiceOption| !option.value.view().is_object() && !option.value.view().is_list();
        (!options.is_empty() && options.iter().all(is_scalar)).then_some((options, allows_other))
    }

    /// The values of `const` or `enum`.
    fn read_options(&self) -> Vec<ChoiceOption> {
        if let Some(value) = self.get("const") {
            let (title, description) = (self.get_text("title"), self.get_text("description"));
            return vec![ChoiceOption { value: value.to_json(), title, description }];
        }
        let titles = self.list("enumNames");
        let values = self.list("enum").into_iter().enumerate().filter(|(_, value)| !value.is_null());
        let options = values.map(|(index, value)| {
            let title = titles.get(index).and_then(|title| Some(title.text()?.into_owned().into()));
            ChoiceOption { value: value.to_json(), title, description: None }
        });
        options.collect()
    }
}

/// The members of `anyOf` and `oneOf`, except `null`.
fn list_alternatives<'a>(schema: &JsonObject<'a>) -> Vec<JsonRef<'a>> {
    ["anyOf", "oneOf"].iter().flat_map(|keyword| schema.list(keyword)).filter(|it| !is_null_schema(*it)).collect()
}

fn list_types(schema: &JsonObject<'_>) -> Vec<String> {
    let names = schema.list("type").into_iter().chain(schema.get("type")).filter_map(JsonRef::text);
    names.map(|name| name.to_ascii_lowercase()).collect()
}

fn is_null_schema(schema: JsonRef<'_>) -> bool {
    list_types(&schema.object()) == ["null"]
}

fn has_const(schema: JsonRef<'_>) -> bool {
    schema.object().get("const").is_some()
}

fn infer_type(value: JsonRef<'_>) -> &'static str {
    match () {
        () if value.text().is_some() => "string",
        () if value.number().is_some() => "number",
        () if value.boolean().is_some() => "boolean",
        () => "",
    }
}
