//! The schema, the type declarations and the manual each list the options again.

use super::{
    super::schema::{Kind, SPECS, Spec},
    *,
};

fn specs_except(classes: &[Class]) -> impl Iterator<Item = &'static Spec> {
    SPECS.iter().filter(move |spec| !classes.contains(&spec.class))
}

#[test]
fn the_schema_agrees_with_the_options() {
    let schema: Value = serde_json::from_str(include_str!("../../../../static/config.schema.json")).unwrap();
    let properties = schema["properties"].as_object().unwrap();
    assert_eq!(properties.len(), specs_except(&[Class::User, Class::Loader]).count());
    for spec in specs_except(&[Class::User, Class::Loader]) {
        let (keyword, expected) = match spec.kind {
            Kind::Choice(choices) => ("enum", json!(choices)),
            Kind::Flag => ("type", json!("boolean")),
            Kind::Count => ("type", json!("integer")),
            Kind::Name | Kind::Colour | Kind::Url => ("type", json!("string")),
            Kind::Id => ("type", json!(["string", "number"])),
            Kind::Text => ("$ref", json!("#/$defs/text")),
            Kind::Texts => ("$ref", json!("#/$defs/texts")),
            Kind::TextMap => ("additionalProperties", json!({"$ref": "#/$defs/text"})),
            Kind::NameMap => ("additionalProperties", json!({"type": "string"})),
            Kind::Origins | Kind::Hosts | Kind::List => ("type", json!("array")),
            Kind::Object | Kind::McpApps => ("type", json!("object")),
        };
        assert_eq!(properties[spec.name][keyword], expected, "{}", spec.name);
    }
}

#[test]
fn types_and_custom_element_have_every_option_of_the_loader() {
    let declarations = include_str!("../../../../static/loader/types.d.ts");
    for Spec { name, .. } in specs_except(&[Class::Trust]) {
        assert!(declarations.contains(&format!(" {name}?: ")), "{name}");
        assert!(include_str!("../../../../npm/browser/element.js").contains(&format!("{name:?}")), "{name}");
    }
}

#[test]
fn the_manual_has_every_option_and_its_sample_works() {
    let manual = include_str!("../../../../docs/embedding.md");
    for Spec { name, .. } in SPECS {
        assert!(manual.contains(&format!("`{name}`")), "{name}");
    }
    let sample = manual.split("```json").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    assert_eq!(with_config_response(200, sample.as_bytes()).resolve().diagnostics, []);
}
