use super::*;
use crate::model::ChatError;

fn negotiated(wanted: &[&str], translations: &Translations) -> String {
    Locale::negotiate(wanted, translations).to_string()
}

#[test]
fn any_spelling_of_a_language_finds_it() {
    for tag in ["zh-Hant", "zh-HK", "zh-Hant-TW", "ZH_tw", "zh", "zh_TW.UTF-8"] {
        assert_eq!(Locale::new(tag), "zh-TW", "{tag}");
    }
    for tag in ["ja", "JA-jp", " ja ", "ja-JP-u-ca-japanese", "ja,en;q=0.9"] {
        assert_eq!(Locale::new(tag), "ja-JP", "{tag}");
    }
    for tag in ["fr", "en-GB", "", "日本語", "*"] {
        assert_eq!(Locale::new(tag), "en-US", "{tag}");
    }
}

#[test]
fn the_first_language_that_we_have_wins() {
    assert_eq!(negotiated(&["fr-FR", "ja", "en-US"], &Translations::new()), "ja-JP");
}

#[test]
fn chinese_is_chosen_by_script() {
    let translations = Translations::new().with_language("zh-CN", "send = 发送");
    assert_eq!(negotiated(&["zh-HK"], &translations), "zh-TW");
    assert_eq!(negotiated(&["zh-Hans"], &translations), "zh-CN");
    assert_eq!(negotiated(&["zh-SG"], &translations), "zh-CN");
    assert_eq!(Locale::negotiate(&["zh-TW"], &translations).text("send"), "傳送");
}

#[test]
fn an_added_language_has_its_own_plurals_and_borrows_what_it_lacks() {
    let ftl = "steps = { $count ->\n [one] krok\n [few] kroki\n *[many] kroków\n}";
    let polish = Locale::negotiate(&["pl-PL"], &Translations::new().with_language("pl", ftl));
    assert_eq!(polish.format("steps", &[("count", 3.into())]), "kroki");
    assert_eq!(polish.text("send"), "Send");
}

#[test]
fn an_added_language_is_given_its_standard_tag() {
    let portuguese = Locale::negotiate(&["pt"], &Translations::new().with_language("pt_br", "send = Enviar"));
    assert_eq!((&**portuguese.tag(), &*portuguese.text("send")), ("pt-BR", "Enviar"));
}

#[test]
fn an_override_changes_one_language_and_adds_none() {
    let translations = Translations::new().with_message("ja", "send", "聞く").with_message("fr", "send", "Envoyer");
    assert_eq!(Locale::negotiate(&["ja-JP"], &translations).text("send"), "聞く");
    assert_eq!(Locale::negotiate(&["fr"], &translations).text("send"), "Send");
}

#[test]
fn an_override_may_be_for_every_language_and_be_empty_or_span_lines() {
    let translations = Translations::new().with_message("*", "send", "a\nb").with_message("*", "stop", "");
    let locale = Locale::negotiate(&["zh-TW"], &translations);
    assert_eq!((&*locale.text("send"), &*locale.text("stop")), ("a\nb", ""));
}

#[test]
fn a_broken_override_is_named_and_the_built_in_words_stay() {
    let translations = Translations::new().with_message("en", "send", "Go {").with_message("en", "snd", "Go");
    assert_eq!(Locale::negotiate(&["en"], &translations).text("send"), "Send");
    assert_eq!(
        translations.problems(),
        ["`send = Go {` in en is not valid Fluent", "there is no message `snd` to override"]
    );
}

#[test]
fn picking_prefers_the_language_then_english() {
    let titles = [("zh-Hans", "简"), ("zh-Hant", "繁"), ("en", "Help")];
    assert_eq!(Locale::new("zh-TW").pick(titles), Some("繁"));
    assert_eq!(Locale::new("ja").pick(titles), Some("Help"));
    assert_eq!(Locale::new("ja").pick([("zh-TW", "繁")]), None);
}

#[test]
fn an_error_names_its_cause_with_no_invisible_marks() {
    let error = ChatError::Http { status: 429, message: Some("Quota used up".into()) };
    for tag in TAGS {
        let words = Locale::new(tag).error(&error);
        assert!(words.contains("429") && words.contains("Quota used up"), "{words}");
        assert!(!words.contains(['\u{2068}', '\u{2069}']), "{words}");
    }
}

#[test]
fn a_long_explanation_is_cut_between_characters() {
    let words = Locale::default().error(&ChatError::Server { message: "障🌤".repeat(5000).into(), code: None });
    assert!(words.ends_with("障🌤…") && words.chars().count() < 500, "{words}");
}

#[test]
fn errors_display_their_english_message() {
    let error: Box<dyn std::error::Error> = Box::new(crate::ChatError::Network { host: "api.example.com".into() });
    assert!(error.to_string().contains("api.example.com"));
    let full = crate::StorageError::Full;
    assert_eq!(full.to_string(), Locale::new("en-US").error(&crate::ChatError::Storage(full)).as_str());
}
