//! The catalogues agree with each other and with the code.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use fluent_syntax::{
    ast::{Entry, Expression, InlineExpression, Pattern, PatternElement},
    parser,
};

/// Each message's id, with the variables that it uses.
type Catalogue = BTreeMap<String, BTreeSet<String>>;

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn files(folder: &Path) -> Vec<PathBuf> {
    entries(folder).into_iter().flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

fn catalogue(folder: &Path) -> Catalogue {
    let mut catalogue = Catalogue::new();
    for file in files(folder) {
        let source = fs::read_to_string(&file).unwrap();
        let resource = parser::parse(&*source).unwrap_or_else(|(_, errors)| panic!("{}: {errors:?}", file.display()));
        for entry in resource.body {
            let Entry::Message(message) = entry else { continue };
            let variables = message.value.iter().flat_map(pattern_variables).collect();
            let id = message.id.name;
            assert!(catalogue.insert(id.to_owned(), variables).is_none(), "{} repeats `{id}`", file.display());
        }
    }
    catalogue
}

fn pattern_variables(pattern: &Pattern<&str>) -> Vec<String> {
    let placeables = pattern.elements.iter().filter_map(|element| match element {
        PatternElement::Placeable { expression } => Some(expression),
        PatternElement::TextElement { .. } => None,
    });
    placeables.flat_map(expression_variables).collect()
}

fn expression_variables(expression: &Expression<&str>) -> Vec<String> {
    let (inline, variants) = match expression {
        Expression::Inline(inline) => (inline, &[][..]),
        Expression::Select { selector, variants } => (selector, &variants[..]),
    };
    let own = match inline {
        InlineExpression::VariableReference { id } => vec![id.name.to_owned()],
        InlineExpression::Placeable { expression } => expression_variables(expression),
        _ => Vec::new(),
    };
    own.into_iter().chain(variants.iter().flat_map(|variant| pattern_variables(&variant.value))).collect()
}

fn english() -> Catalogue {
    catalogue(Path::new("locales/en-US"))
}

/// The shipped Rust code, without comments and tests.
fn code() -> String {
    let sources = files(Path::new("src")).into_iter().filter(|file| !file.to_string_lossy().contains("tests"));
    let sources = sources.chain(["static/boot.js".into()]);
    let sources: Vec<_> = sources.filter_map(|file| fs::read_to_string(file).ok()).collect();
    let lines = sources.iter().flat_map(|source| source.split("#[cfg(test)]\nmod tests {").next().unwrap().lines());
    lines.map(str::trim).filter(|line| !line.starts_with("//")).collect()
}

#[test]
fn every_language_has_every_message_with_the_same_variables() {
    let english = english();
    for folder in entries(Path::new("locales")) {
        let other = catalogue(&folder);
        let ids: BTreeSet<_> = english.keys().chain(other.keys()).collect();
        let differing: Vec<_> = ids.into_iter().filter(|id| english.get(*id) != other.get(*id)).collect();
        assert!(differing.is_empty(), "{} and en-US differ in {differing:?}", folder.display());
    }
}

#[test]
fn the_code_names_only_messages_that_exist() {
    let (english, code) = (english(), code());
    let named = ["locale.text(\"", ".format(\""].into_iter().flat_map(|call| code.split(call).skip(1));
    let ids: BTreeSet<_> = named.filter_map(|rest| rest.split('"').next()).collect();
    assert!(ids.contains("copy"), "the search found no calls");
    let missing: Vec<_> = ids.into_iter().filter(|id| !english.contains_key(*id)).collect();
    assert!(missing.is_empty(), "no such messages: {missing:?}");
}

/// Catches a misspelt id that reaches `text` through a `match` or a variable: the right one is then left over.
#[test]
fn every_message_is_used() {
    let code = code();
    let is_built_from_a_prefix = |id: &str| {
        id.match_indices('-')
            .any(|(index, _)| ["\"", "{"].iter().any(|end| code.contains(&format!("\"{}-{end}", &id[..index]))))
    };
    let is_used = |id: &String| code.contains(&format!("\"{id}\"")) || is_built_from_a_prefix(id);
    let unused: Vec<_> = english().into_keys().filter(|id| !is_used(id)).collect();
    assert!(unused.is_empty(), "unused messages: {unused:?}");
}
