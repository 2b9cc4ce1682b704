use serde_json::{Value, json};

use super::*;
use crate::model::InputRequest;

/// Parses `text`, which keeps the order of properties.
fn parse_json(text: &str) -> Json {
    text.parse().unwrap()
}

fn build_form(property: Value) -> Form {
    Form::new(&json!({"type": "object", "properties": {"x": property}, "required": ["x"]}).into())
}

/// The JSON text, or the English error messages.
fn submit_values(form: &Form, values: &[FieldValue]) -> String {
    let format_errors = |errors: FormErrors| {
        let messages =
            errors.iter().map(|(index, error)| format!("{index}: {}", error.format_message(&Locale::default())));
        messages.collect::<Vec<_>>().join(" ")
    };
    form.validate_values(values, |pattern, text| text.contains(pattern))
        .map_or_else(format_errors, |json| json.as_str().to_owned())
}

fn submit_text(form: &Form, text: &str) -> String {
    submit_values(form, &[FieldValue { text: text.into(), ..FieldValue::default() }])
}

#[test]
fn each_kind_of_schema_gets_its_control() {
    let cases = [
        (json!({"type": "STRING"}), "Text(Plain)"),
        (json!({"type": "string", "maxLength": 2000}), "Text(Multiline)"),
        (json!({"anyOf": [{"type": "string", "format": "date"}, {"type": "null"}]}), "Text(Date)"),
        (json!({"type": ["integer", "null"]}), "Number { is_integer: true }"),
        (json!({"allOf": [{"type": "boolean"}]}), "Checkbox"),
        (json!({"enum": ["a", 2]}), "Choice"),
        (json!({"oneOf": [{"const": "a", "title": "A"}]}), "Choice"),
        (json!({"type": "array", "items": {"anyOf": [{"const": "a"}, {"const": "b"}]}}), "Choice"),
        (json!({"type": "array", "items": {"type": "string"}}), "Json"),
        (json!({"type": ["string", "number"]}), "Json"),
        (json!({"enum": [{"a": 1}]}), "Json"),
        (json!({"type": "object", "properties": {}}), "Json"),
        (json!({"$ref": "#/properties/x"}), "Json"),
        (json!({"type": "number", "default": "many"}), "Json"),
        (json!(true), "Json"),
    ];
    for (property, expected) in cases {
        let control = format!("{:?}", build_form(property.clone()).fields[0].control);
        assert!(control.starts_with(expected), "{property}: {control}");
    }
}

#[test]
fn text_is_converted_or_rejected_with_its_reason() {
    let integer = json!({"type": "integer", "minimum": 1});
    let cases = [
        (json!({"type": "string"}), " 茶 ", r#"{"x":"茶"}"#),
        (json!({"type": "string"}), " ", "0: Fill in this field."),
        (json!({"type": ["string", "null"]}), "", r#"{"x":null}"#),
        (json!({"type": "string", "minLength": 2}), "茶", "0: Enter at least 2 characters."),
        (json!({"type": "number", "exclusiveMaximum": 0.5}), ".5", "0: Enter a number less than 0.5."),
        (json!({"type": "number"}), "1e999", "0: Enter a number."),
        (integer.clone(), "9007199254740993", r#"{"x":9007199254740993}"#),
        (integer.clone(), "2.0", r#"{"x":2}"#),
        (integer.clone(), "2.5", "0: Enter a whole number."),
        (integer, "0", "0: Enter 1 or more."),
        (json!({"enum": ["a"]}), "", "0: Choose an option."),
        (json!({"type": "array", "items": {"enum": ["a"]}}), "", r#"{"x":[]}"#),
        (json!({"type": "array", "items": {"enum": ["a"]}, "minItems": 1}), "", "0: Choose at least 1."),
        (json!({"type": "array"}), "[1,\n]", "0: This is not valid JSON (line 2, column 1)."),
        (json!({"type": "array"}), "1", "0: Enter a value of type array."),
    ];
    for (property, text, expected) in cases {
        assert_eq!(submit_text(&build_form(property), text), expected);
    }
}

#[test]
fn defaults_are_submitted_and_blank_optional_fields_omitted() {
    let form = Form::new(&parse_json(
        r##"{"properties": {"size": {"$ref": "#/$defs/size", "default": "M", "title": "Cup"}, "note": {"type": "string"},
            "gift": {"type": "boolean"}}, "$defs": {"size": {"enum": ["S", "M"], "enumNames": ["Small", "Medium"]}}}"##,
    ));
    let json = form.encode_values(&form.initial_values()).unwrap();
    assert_eq!(json.as_str(), r#"{"size":"M","gift":false}"#);
    let summary = form.format_values(&json, &Locale::new("ja"));
    let summary: Vec<_> = summary.iter().map(|(field, text)| format!("{}={text}", field.label())).collect();
    assert_eq!(summary, ["Cup=Medium", "gift=いいえ"]);
}

#[test]
fn other_text_and_options_replace_each_other_in_a_single_choice() {
    let form = build_form(json!({"anyOf": [{"const": "a"}, {"const": "b"}, {"type": "string"}]}));
    let (field, mut values) = (&form.fields[0], form.initial_values());
    field.toggle_option(&mut values[0], 0);
    field.set_text(&mut values[0], "c".into());
    assert_eq!(submit_values(&form, &values), r#"{"x":"c"}"#);
    field.toggle_option(&mut values[0], 1);
    assert_eq!(submit_values(&form, &values), r#"{"x":"b"}"#);
}

#[test]
fn editing_changes_only_the_edited_argument() {
    let schema =
        parse_json(r#"{"properties": {"amount": {"type": "number"}, "notify": {"type": "boolean", "default": true}}}"#);
    let input = r#"{"amount":1.50,"text":" a\r\n","id":12345678901234567890123,"tags":["a"],"none":null}"#;
    let form = Form::for_editing(Some(&schema), &parse_json(input));
    let mut values = form.initial_values();
    assert_eq!(submit_values(&form, &values), input);
    form.fields[0].set_text(&mut values[0], "2".into());
    assert_eq!(submit_values(&form, &values), input.replace("1.50", "2"));
    form.fields[1].toggle_option(&mut values[1], 0);
    assert_eq!(submit_values(&form, &values), input.replace("1.50", r#"2,"notify":false"#));
}

#[test]
fn schema_without_properties_has_one_field_for_the_whole_value() {
    let confirm = Form::new(&json!({"type": "boolean"}).into());
    assert_eq!(submit_values(&confirm, &[FieldValue { selected: vec![1], ..FieldValue::default() }]), "false");
    assert_eq!(submit_text(&Form::new(&json!({"type": "string"}).into()), "yes"), r#""yes""#);

    let union = Form::new(&json!({"oneOf": [{"required": ["a"]}, {"required": ["b"]}], "properties": {}}).into());
    assert_eq!(submit_text(&union, r#"{"b": 1}"#), r#"{"b": 1}"#);
    assert_eq!(
        submit_text(&union, "{}"),
        "0: This matches none of the allowed formats. For the first: a: This property is required."
    );
}

#[test]
fn violation_inside_a_json_field_is_translated_and_names_its_path() {
    let form = build_form(json!({"type": "array", "items": {"required": ["sku"], "additionalProperties": false,
        "properties": {"sku": {"type": "string", "minLength": 2}, "size": {"enum": ["S", 2]}, "unit": {"const": "kg"}}}}));
    let cases = [
        ("[{}]", "x.0.sku: このプロパティは必須です。"),
        (r#"[{"sku":1}]"#, "x.0.sku: string 型の値を入力してください。"),
        (r#"[{"sku":"a"}]"#, "x.0.sku: 2 文字以上で入力してください。"),
        (r#"[{"sku":"ab","size":3}]"#, r#"x.0.size: "S", 2 のいずれかを入力してください。"#),
        (r#"[{"sku":"ab","unit":"g"}]"#, r#"x.0.unit: "kg" を入力してください。"#),
        (r#"[{"sku":"ab","other":1}]"#, "x.0.other: この値は指定できません。"),
    ];
    for (text, expected) in cases {
        let errors = form.encode_values(&[FieldValue { text: text.into(), ..FieldValue::default() }]).unwrap_err();
        assert_eq!(errors[0].1.format_message(&Locale::new("ja")), expected);
    }
}

#[test]
fn draft_replaces_the_defaults_that_it_changed() {
    let schema = parse_json(
        r#"{"properties": {"a": {"type": "number", "default": 1.50}, "b": {"type": "number", "default": 2}}}"#,
    );
    let mut draft = Form::new(&schema).initial_values();
    draft[1].text = "3".into();
    let request = InputRequest::new("1", schema.clone());
    let form = Form::with_draft(&request, Some(&Form::new(&schema).encode_draft(&request, &draft)));
    assert_eq!(submit_values(&form, &form.initial_values()), r#"{"a":1.50,"b":3}"#);
}

#[test]
fn pattern_applies_to_a_string_that_was_entered() {
    let property = json!({"anyOf": [{"type": "string", "pattern": "-"}, {"type": "null"}]});
    let form = build_form(property);
    assert_eq!([submit_text(&form, "1-2"), submit_text(&form, "")], [r#"{"x":"1-2"}"#, r#"{"x":null}"#]);
    assert!(submit_text(&form, "12").starts_with("0: Enter a value that matches"));
}

#[test]
fn draft_restores_the_same_request_and_omits_passwords() {
    let schema = r#"{"properties": {"a": {"type": "string"}, "b": {"enum": [1, 2]}, "c": {"type": "string", "format": "password"}}}"#;
    let request = InputRequest::new("1", parse_json(schema));
    let type_text = |text: &str| FieldValue { text: text.into(), ..FieldValue::default() };
    let mut values =
        [type_text("Ann"), FieldValue { selected: vec![1], ..FieldValue::default() }, type_text("hunter2")];
    let draft = Form::new(&request.schema).encode_draft(&request, &values);
    values[2] = FieldValue::default();
    assert!(!draft.as_str().contains("hunter2"));
    assert_eq!(Form::with_draft(&request, Some(&draft)).initial_values(), values);
    let other = InputRequest::new("2", parse_json(schema));
    assert_eq!(Form::with_draft(&other, Some(&draft)).initial_values()[0], FieldValue::default());
}
