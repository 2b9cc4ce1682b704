//! The options of one source, with every name and value checked.

use yew::AttrValue;

use super::{
    Browser, Diagnostic, Severity,
    schema::{Class, Kind, SPECS, Spec, find_nearest},
    validation::{lint_value, validate_value},
};
use crate::{Json, JsonRef};

/// Where options were written.
#[derive(Clone, Copy, PartialEq)]
pub enum Source<'a> {
    File,
    /// The entry of that name under `bots`.
    Bot(&'a str),
    Query,
    Loader,
}

impl Source<'_> {
    /// A name that needs no translating.
    fn name(self) -> String {
        match self {
            Self::File => "config.json".into(),
            Self::Bot(name) => format!("config.json (bots.{name})"),
            Self::Query => "URL".into(),
            Self::Loader => "embed.js".into(),
        }
    }

    fn is_file(self) -> bool {
        matches!(self, Self::File | Self::Bot(_))
    }

    /// Why this source can never set `spec`.
    fn find_rejection(self, spec: &Spec) -> Option<&'static str> {
        match (self, spec.class) {
            (Self::File | Self::Bot(_), Class::User) => Some("embed-option-shared"),
            (Self::Query, Class::Secret) => Some("embed-option-secret"),
            (Self::Query | Self::Loader, Class::Trust) => Some("embed-option-file-only"),
            (Self::File | Self::Bot(_) | Self::Query, Class::Loader) => Some("embed-option-loader-only"),
            _ => None,
        }
    }
}

/// Valid options. Of two with one name, the later applies.
#[derive(Clone, Default)]
pub struct Layer(Vec<(&'static Spec, Json)>);

impl Layer {
    /// Keeps the valid options of `object`, and adds the rest to `diagnostics`.
    pub fn read(
        object: Option<JsonRef>,
        source: Source,
        browser: &dyn Browser,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Self {
        let (mut layer, source_name) = (Self::default(), source.name());
        for (name, value) in object.map(JsonRef::object).unwrap_or_default().fields() {
            // `$schema`, and the ways in which people write comments in JSON.
            if value.is_null() || name.starts_with(['$', '_', '/']) {
                continue;
            }
            let Some(spec) = Spec::find(name) else {
                diagnostics.extend(diagnose_unknown_name(name, source));
                continue;
            };
            let diagnostic =
                |message| Diagnostic::new(Severity::Banner, message, &[("source", &source_name), ("name", name)]);
            if let Some(message) = source.find_rejection(spec) {
                diagnostics.push(diagnostic(message));
                continue;
            }
            if layer.get(name).is_some() {
                diagnostics.push(diagnostic("embed-option-twice"));
            }
            let value = parse_embedded_json(spec, *value, source);
            match validate_value(spec, value.view(), &source_name, browser) {
                Ok(()) => {
                    diagnostics.extend(lint_value(spec, value.view(), &source_name));
                    layer.0.push((spec, value));
                }
                Err(diagnostic) => diagnostics.push(diagnostic),
            }
        }
        layer
    }

    pub fn get(&self, name: &str) -> Option<JsonRef<'_>> {
        debug_assert!(Spec::find(name).is_some(), "`{name}` is not in the schema");
        self.0.iter().rfind(|(spec, _)| spec.name == name).map(|(_, value)| value.view())
    }

    /// An option that is a string or a number, unless it is blank.
    pub fn string(&self, name: &str) -> Option<AttrValue> {
        let value = self.get(name)?;
        let text = value.text().unwrap_or(value.as_str().into());
        Some(text.trim().to_owned().into()).filter(|text: &AttrValue| !text.is_empty())
    }

    /// The strings of an option that is a list.
    pub fn strings(&self, name: &str) -> Vec<AttrValue> {
        let items = self.get(name).map(JsonRef::list).unwrap_or_default();
        items.into_iter().filter_map(JsonRef::text).map(|text| text.trim().to_owned().into()).collect()
    }

    /// The entries of an option that maps names to strings.
    pub fn pairs(&self, name: &str) -> Vec<(String, String)> {
        self.get(name).map(to_string_pairs).unwrap_or_default()
    }

    pub fn count(&self, name: &str) -> Option<u32> {
        self.get(name)?.as_str().parse().ok()
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        self.get(name)?.boolean()
    }

    /// Removes the options of the given classes, and returns their names.
    pub(super) fn remove(&mut self, classes: &[Class]) -> Vec<&'static str> {
        self.0.extract_if(.., |(spec, _)| classes.contains(&spec.class)).map(|(spec, _)| spec.name).collect()
    }

    /// Lets `other` override these options.
    pub(super) fn overlay(&mut self, other: &Self) {
        self.0.extend_from_slice(&other.0);
    }

    /// The options of one class.
    pub(super) fn filter_class(&self, class: Class) -> Self {
        Self(self.0.iter().filter(|(spec, _)| spec.class == class).cloned().collect())
    }
}

/// The fields of `object`, each as text.
pub fn to_string_pairs(object: JsonRef) -> Vec<(String, String)> {
    let object = object.object();
    let fields = object.fields().iter().filter(|(_, value)| !value.is_null());
    fields.map(|(name, value)| (name.to_string(), value.to_json().to_string())).collect()
}

fn diagnose_unknown_name(name: &str, source: Source) -> Option<Diagnostic> {
    let nearest = find_nearest(name, &SPECS.iter().map(|spec| spec.name).collect::<Vec<_>>());
    let severity = match nearest.and_then(Spec::find) {
        Some(spec) if spec.name == "allowedParents" && source.is_file() => Severity::Fatal,
        Some(_) => Severity::Banner,
        None if source.is_file() => Severity::Banner,
        // Other tools add parameters to links and attributes to script tags.
        None if source == Source::Loader => Severity::Console,
        None => return None,
    };
    let variables = [("source", &*source.name()), ("name", name)];
    Some(Diagnostic::new(severity, "embed-option-unknown", &variables).with_suggestion(nearest))
}

/// A query and a `data-*` attribute hold only strings, so other values come as JSON inside one.
fn parse_embedded_json(spec: &Spec, value: JsonRef, source: Source) -> Json {
    let inner = value.text().filter(|_| !source.is_file()).and_then(|text| match &*text {
        "" if spec.kind == Kind::Flag => Some(Json::of(&true)),
        text => text.parse().ok(),
    });
    let is_intended = |inner: &Json| !spec.kind.is_string() || (spec.kind == Kind::Text && inner.view().is_object());
    inner.filter(is_intended).unwrap_or_else(|| value.to_json())
}
