//! Validates JSON against a JSON Schema.
//!
//! The validator crates link a regular expression engine and URL tables, which would multiply the bundle size. This
//! checks the structural keywords, and accepts a value wherever a keyword is unsupported, such as `pattern` and `format`.

use std::cell::Cell;

use super::{Json, JsonObject, JsonRef};

/// Deeper values are accepted unchecked, so that a recursive schema cannot overflow the stack.
const MAX_DEPTH: usize = 64;
/// Bounds the time that alternatives inside a recursive schema can take. The rest of the value is accepted unchecked.
const MAX_STEPS: usize = 200_000;
const MAX_ERRORS: usize = 8;

/// A value that does not satisfy its schema. It displays in English, for a model or a developer.
#[derive(Clone, Debug, thiserror::Error)]
#[error("`{}` {kind}", if path.is_empty() { "input" } else { path })]
pub struct Violation {
    /// The keys and indices that lead to the value, joined by dots. Empty for the root.
    pub path: String,
    pub kind: ViolationKind,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum ViolationKind {
    #[error("is not allowed")]
    NotAllowed,
    #[error("is required")]
    Required,
    #[error("must be of type {}, not {actual}", expected.join(" or "))]
    Type { expected: Vec<String>, actual: &'static str },
    #[error("must be {}", .0.as_str())]
    Const(Json),
    #[error("must be one of {}", .0.as_str())]
    Enum(Json),
    #[error("violates {keyword}: {}", bound.as_str())]
    Bound { keyword: &'static str, bound: Json },
    /// Holds the first violation of the first alternative.
    #[error("matches none of its alternatives ({0})")]
    Alternatives(Box<Violation>),
}

/// The first violations of `schema` in `value`; empty if it is valid.
pub fn list_violations(schema: &Json, value: &Json) -> Vec<Violation> {
    let validator = Validator { root: schema.view(), remaining_steps: Cell::new(MAX_STEPS) };
    validator.collect_errors(schema.view(), value.view(), "", 0)
}

/// The error lists the violations, each with the path of its value.
pub fn validate(schema: &Json, value: &Json) -> Result<(), String> {
    let errors: Vec<_> = list_violations(schema, value).iter().map(Violation::to_string).collect();
    if errors.is_empty() { Ok(()) } else { Err(errors.join("; ")) }
}

struct Validator<'a> {
    root: JsonRef<'a>,
    remaining_steps: Cell<usize>,
}

impl<'a> Validator<'a> {
    fn collect_errors(&self, schema: JsonRef<'a>, value: JsonRef<'_>, path: &str, depth: usize) -> Vec<Violation> {
        if depth > MAX_DEPTH || self.remaining_steps.replace(self.remaining_steps.get().saturating_sub(1)) == 0 {
            return Vec::new();
        }
        let build_error = |kind| Violation { path: path.to_owned(), kind };
        if schema.boolean() == Some(false) {
            return vec![build_error(ViolationKind::NotAllowed)];
        }
        let schema = schema.object();
        // OpenAPI's spelling, which some providers use.
        if value.is_null() && schema.flag("nullable") {
            return Vec::new();
        }
        if let Some(kind) = check_type(&schema, value).or_else(|| check_value(&schema, value)) {
            return vec![build_error(kind)];
        }
        let check = |subschema| self.collect_errors(subschema, value, path, depth + 1);
        let referenced = schema.text("$ref").and_then(|reference| resolve_reference(self.root, &reference));
        let mut errors: Vec<_> = schema.list("allOf").into_iter().chain(referenced).flat_map(check).collect();
        // `oneOf` is checked like `anyOf`: its alternatives may differ only in an unsupported keyword.
        for keyword in ["anyOf", "oneOf"] {
            let failures: Option<Vec<_>> =
                schema.list(keyword).into_iter().map(|alternative| check(alternative).into_iter().next()).collect();
            if let Some(first) = failures.into_iter().flatten().next() {
                errors.push(build_error(ViolationKind::Alternatives(first.into())));
            }
        }
        if value.is_object() {
            let object = value.object();
            let required = schema.list("required").into_iter().filter_map(JsonRef::text);
            let missing = required.filter(|name| object.nullable(name).is_none());
            errors
                .extend(missing.map(|name| Violation { path: join_path(path, &name), kind: ViolationKind::Required }));
        }
        for (subschema, child, key) in pair_children(&schema, value) {
            if errors.len() >= MAX_ERRORS {
                break;
            }
            errors.extend(self.collect_errors(subschema, child, &join_path(path, &key), depth + 1));
        }
        errors.truncate(MAX_ERRORS);
        errors
    }
}

/// Resolves a JSON Pointer into the schema `root`, such as `#/$defs/Address`.
pub fn resolve_reference<'a>(root: JsonRef<'a>, reference: &str) -> Option<JsonRef<'a>> {
    let mut tokens = reference.split('/');
    (tokens.next() == Some("#")).then_some(())?;
    tokens.try_fold(root, |schema, token| schema.object().get(&token.replace("~1", "/").replace("~0", "~")))
}

/// The properties or items of `value` that have a subschema, each with that subschema and its key.
fn pair_children<'s, 'v>(schema: &JsonObject<'s>, value: JsonRef<'v>) -> Vec<(JsonRef<'s>, JsonRef<'v>, String)> {
    let (properties, prefix_items, object) = (schema.object("properties"), schema.list("prefixItems"), value.object());
    let additional = schema.get("additionalProperties").filter(|_| schema.get("patternProperties").is_none());
    let fields = object.fields().iter();
    let fields =
        fields.filter_map(|(name, child)| Some((properties.get(name).or(additional)?, *child, name.to_string())));
    let items = value.list().into_iter().enumerate().filter_map(|(index, child)| {
        Some((prefix_items.get(index).copied().or(schema.get("items"))?, child, index.to_string()))
    });
    fields.chain(items).collect()
}

fn join_path(path: &str, key: &str) -> String {
    if path.is_empty() { key.to_owned() } else { [path, ".", key].concat() }
}

fn check_type(schema: &JsonObject<'_>, value: JsonRef<'_>) -> Option<ViolationKind> {
    let declared = schema.get("type")?;
    let expected = declared.list().into_iter().chain([declared]).filter_map(JsonRef::text);
    let expected: Vec<_> = expected.map(|name| name.to_ascii_lowercase()).collect();
    let actual = match value.as_str().as_bytes().first()? {
        b'{' => "object",
        b'[' => "array",
        b'"' => "string",
        b't' | b'f' => "boolean",
        b'n' => "null",
        _ => "number",
    };
    let is_integer = value.number().is_some_and(|number| number.fract() == 0.0);
    let is_match = expected.is_empty() || expected.iter().any(|name| name == actual || name == "integer" && is_integer);
    (!is_match).then_some(ViolationKind::Type { expected, actual })
}

/// Checks the keywords that constrain `value` itself: `const`, `enum` and the bounds.
fn check_value(schema: &JsonObject<'_>, value: JsonRef<'_>) -> Option<ViolationKind> {
    if let Some(expected) = schema.nullable("const").filter(|expected| !may_be_equal(*expected, value)) {
        return Some(ViolationKind::Const(expected.to_json()));
    }
    if let Some(allowed) = schema.get("enum").filter(|list| !list.list().iter().any(|item| may_be_equal(*item, value)))
    {
        return Some(ViolationKind::Enum(allowed.to_json()));
    }
    let (size, minimum, maximum) = if let Some(text) = value.text() {
        (text.chars().count() as f64, "minLength", "maxLength")
    } else if value.is_list() {
        (value.list().len() as f64, "minItems", "maxItems")
    } else {
        (value.number()?, "minimum", "maximum")
    };
    let violates = |keyword: &str, bound: f64| match keyword {
        "exclusiveMinimum" => value.number().is_some() && size <= bound,
        "exclusiveMaximum" => value.number().is_some() && size >= bound,
        _ if keyword == minimum => size < bound,
        _ => size > bound,
    };
    [minimum, maximum, "exclusiveMinimum", "exclusiveMaximum"].into_iter().find_map(|keyword| {
        let bound = schema.get(keyword)?;
        violates(keyword, bound.number()?).then(|| ViolationKind::Bound { keyword, bound: bound.to_json() })
    })
}

/// Compares scalars by value. Two objects, or two arrays, are not compared.
fn may_be_equal(left: JsonRef<'_>, right: JsonRef<'_>) -> bool {
    left.as_str() == right.as_str()
        || left.text().is_some_and(|text| right.text() == Some(text))
        || left.number().is_some_and(|number| right.number() == Some(number))
        || left.is_object() && right.is_object()
        || left.is_list() && right.is_list()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    fn validate(schema: &Value, value: Value) -> Result<(), String> {
        super::validate(&Json::of(schema), &value.into())
    }

    use super::Json;

    #[test]
    fn each_violation_names_its_path() {
        let schema = json!({
            "type": "object", "required": ["product"], "additionalProperties": false,
            "properties": {
                "product": {"type": "string", "minLength": 2},
                "quantity": {"type": "integer", "minimum": 1, "exclusiveMaximum": 10},
                "sizes": {"type": "array", "maxItems": 2, "items": {"enum": ["S", 2]}},
                "note": {"anyOf": [{"type": "string"}, {"type": "null"}]},
            },
        });
        let cases = [
            (json!({"product": "茶葉", "quantity": 2.0, "sizes": ["S", 2.0], "note": null}), None),
            (json!([]), Some("`input` must be of type object, not array")),
            (json!({"quantity": "two"}), Some("`product` is required; `quantity` must be of type integer, not string")),
            (json!({"product": "茶"}), Some("`product` violates minLength: 2")),
            (json!({"product": "ab", "quantity": 0}), Some("`quantity` violates minimum: 1")),
            (json!({"product": "ab", "quantity": 10}), Some("`quantity` violates exclusiveMaximum: 10")),
            (json!({"product": "ab", "sizes": ["S", "M"]}), Some(r#"`sizes.1` must be one of ["S",2]"#)),
            (json!({"product": "ab", "colour": 1}), Some("`colour` is not allowed")),
            (
                json!({"product": "ab", "note": 1}),
                Some("`note` matches none of its alternatives (`note` must be of type string, not number)"),
            ),
        ];
        for (value, expected) in cases {
            assert_eq!(validate(&schema, value).err().as_deref(), expected);
        }
    }

    #[test]
    fn unsupported_keywords_reject_nothing() {
        let schema = json!({
            "patternProperties": {"^x": {}}, "additionalProperties": false,
            "properties": {"id": {"oneOf": [{"pattern": "^a"}, {"pattern": "^b"}]}, "link": {"$ref": "other.json"}},
        });
        assert_eq!(validate(&schema, json!({"id": "a", "x1": 1, "link": 2})), Ok(()));
    }

    #[test]
    fn recursive_references_are_followed_and_terminate() {
        let tree = json!({"$ref": "#/$defs/node", "$defs": {"node": {"type": "object", "properties": {"next": {"$ref": "#"}}}}});
        assert_eq!(
            validate(&tree, json!({"next": {"next": 1}})).unwrap_err(),
            "`next.next` must be of type object, not number"
        );
        assert_eq!(validate(&json!({"allOf": [{"$ref": "#"}, {"$ref": "#"}]}), json!(1)), Ok(()));
    }
}
