use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};

use super::*;
use crate::{
    model::{Message, Role, Segment, TextPart},
    presentation::{export::message_text, form::Form, i18n::Locale},
};

fn read(template: Value, text: &str) -> Template {
    Template::read(&template.into(), text)
}

fn shape(template: Value) -> Shape {
    read(template, "").shape.expect("a shape")
}

fn cards(template: Value) -> Vec<Card> {
    let Shape::Cards(cards) = shape(template) else { panic!("not cards") };
    cards
}

fn table(table: Value) -> Shared<Table> {
    let Shape::Table(table) = shape(json!({"type": "TABLE", "table": table})) else { panic!("not a table") };
    table
}

#[test]
fn a_template_without_what_it_needs_shows_the_text() {
    let broken = [
        json!(null),
        json!([1]),
        json!({"type": 7}),
        json!({"type": "TEXT", "text": "ignored"}),
        json!({"type": "IMAGE", "originalContentUrl": 3}),
        json!({"type": "VIDEO", "originalContentUrl": null, "previewImageUrl": "/a.png"}),
        json!({"type": "LOCATION", "latitude": "north", "longitude": 500}),
        json!({"type": "BUTTON", "title": " ", "buttons": [null, {"label": 4}]}),
        json!({"type": "CAROUSEL", "columns": {"title": "a"}}),
        json!({"type": "ATTACHMENT", "attachments": [{}]}),
        json!({"type": "TABLE", "table": {"columns": null, "data": [[1]]}}),
        json!({"type": "TABLE", "table": {"columns": [{"header": "a"}], "data": "rows"}}),
        json!({"type": "QUESTION", "questions": [{"options": []}], "text": "Plain"}),
    ];
    for template in broken {
        let read = read(template.clone(), "Plain");
        assert!(read.shows_text && read.shape.is_none(), "{template}");
    }
}

#[test]
fn a_template_with_no_shape_here_shows_its_title_and_text() {
    for kind in ["CHART", "CANVAS", "HOLOGRAM"] {
        let cards = cards(json!({"type": kind, "title": "Sales", "text": "Up 4%", "canvas": {"html": "<p>"}}));
        assert_eq!((cards[0].title.as_deref(), cards[0].text.as_deref()), (Some("Sales"), Some("Up 4%")));
    }
    assert!(matches!(shape(json!({"type": "TEXT", "text": "Hi"})), Shape::Prose(text) if text == "Hi"));
}

#[test]
fn the_message_text_shows_unless_the_card_repeats_it() {
    let card = json!({"type": "BUTTON", "title": "Tea", "text": "Pick one"});
    assert!(read(card.clone(), "Here is the menu.").shows_text);
    assert!(!read(card, "Pick one\n").shows_text);
    assert!(!read(json!({"type": "HINT"}), "An agent joined").shows_text);
}

#[test]
fn actions_are_read_in_either_case() {
    let buttons = json!([
        {"label": "a", "action": {"type": "message", "text": "Yes", "uri": null}},
        {"label": "b", "action": {"type": "URI", "uri": "https://example.com"}},
        {"label": "c", "action": {"type": "uri", "uri": "channel-home://out/報告.pdf"}},
        {"label": "d", "action": {"type": "EMIT", "payload": null}},
        {"label": "e", "action": {"type": "MESSAGE"}},
    ]);
    let card = cards(json!({"type": "BUTTON", "buttons": buttons})).remove(0);
    let actions: Vec<_> = card.buttons.into_iter().map(|button| button.action).collect();
    let expected = [
        Some(Action::Send("Yes".into())),
        Some(Action::Open("https://example.com".into())),
        Some(Action::Download("out/報告.pdf".into())),
        Some(Action::Emit { name: "".into(), payload: json!({}).into() }),
        None,
    ];
    assert_eq!(actions, expected);
}

#[test]
fn a_location_opens_a_map() {
    let card = cards(json!({"type": "LOCATION", "latitude": 25.034, "longitude": 0})).remove(0);
    assert_eq!(card.action, Some(Action::Open("https://www.google.com/maps?q=25.034,0".into())));
}

#[test]
fn quick_replies_and_references_outlive_a_broken_template() {
    let template = json!({"type": "IMAGE", "quickReplies": [{"text": "More"}, {"text": ""}, 3],
        "references": [{"title": "Manual", "uri": ""}, {"uri": "https://example.com"}, {}]});
    let read = read(template, "Hi");
    assert_eq!(read.quick_replies, ["More"]);
    let references: Vec<_> =
        read.references.iter().map(|source| (source.title.as_deref(), source.url.as_deref())).collect();
    assert_eq!(references, [(Some("Manual"), None), (None, Some("https://example.com"))]);
}

#[test]
fn table_rows_are_read_by_key_or_by_position() {
    let table = table(json!({
        "columns": [{"header": "City", "key": "city"}, {"key": "n"}, {"header": "Day", "format": "DATE"}],
        "data": [{"city": "台北", "n": -3}, ["Lille", null, "2026-03-01", "extra"], null, [{"a": true}, 0]],
    }));
    assert_eq!(table.to_csv(), "\u{feff}City,n,Day\r\n台北,-3,\r\nLille,,2026-03-01\r\n\"{\"\"a\"\":true}\",0,\r\n");
    let formats: Vec<_> = table.columns.iter().map(|column| column.format).collect();
    assert_eq!(formats, [ColumnFormat::Text, ColumnFormat::Number, ColumnFormat::Date]);
}

#[test]
fn a_table_is_paged_whatever_its_pagination_says() {
    let rows: Vec<_> = (0..250).map(|row| [row]).collect();
    for (size, pages, last) in [(json!(60), 5, 10), (json!(0), 3, 50), (json!(-1), 3, 50), (json!(1e6 as u64), 3, 50)] {
        let table = table(json!({"columns": [{"header": "n"}], "data": rows, "pagination": {"size": size}}));
        assert_eq!((table.page_count(), table.page(pages - 1).len(), table.page(pages).len()), (pages, last, 0));
    }
}

#[test]
fn a_day_stays_that_day_in_every_time_zone() {
    let iso = |time: &str| Some(CellValue::Iso(time.into()));
    assert_eq!(ColumnFormat::Date.read("2026-03-01"), iso("2026-03-01T00:00"));
    assert_eq!(ColumnFormat::Date.read("2026-03-01T00:00:00Z"), iso("2026-03-01T00:00"));
    assert_eq!(ColumnFormat::DateTime.read("2026-03-01 00:00:00Z"), iso("2026-03-01T00:00:00Z"));
    assert_eq!(ColumnFormat::DateTime.read("1772323200"), Some(CellValue::Epoch(1_772_323_200_000)));
    assert_eq!(
        [
            ColumnFormat::Date.read("2026"),
            ColumnFormat::Date.read("未定"),
            ColumnFormat::Currency { has_fractions: false }.read("n/a")
        ],
        [None, None, None]
    );
}

#[test]
fn an_answer_numbers_only_the_answered_questions() {
    let options = json!([{"label": "Red"}, {"label": "Green"}, {"label": "Blue"}]);
    let template = json!({"type": "QUESTION", "questions": [
        {"question": "Skipped?", "options": options},
        {"question": "Lid?", "options": options},
        {"question": "Stripes?", "options": options, "multiSelect": true},
    ]});
    let Shape::Questions(schema) = shape(template) else { panic!("not questions") };
    let (form, locale) = (Form::new(&schema), Locale::default());
    let (fields, mut values) = (&form.fields, form.initial_values());
    assert_eq!(compose_answers(&form, &values, &locale), "");

    fields[1].set_text(&mut values[1], "Pink".into());
    [0, 1].into_iter().for_each(|index| fields[1].toggle_option(&mut values[1], index));
    [2, 1, 0, 1].into_iter().for_each(|index| fields[2].toggle_option(&mut values[2], index));
    fields[2].set_text(&mut values[2], " 金色 ".into());
    assert_eq!(compose_answers(&form, &values, &locale), "1. Lid?\n\nGreen\n\n---\n\n2. Stripes?\n\nRed, Blue, 金色");
}

#[test]
fn a_copied_reply_keeps_what_its_cards_said() {
    let link = json!({"label": "Buy", "action": {"type": "URI", "uri": "https://example.com"}});
    let templates = [
        json!({"type": "BUTTON", "title": "Tea", "text": "2 * 3", "buttons": [link]}),
        json!({"type": "TABLE", "table": {"columns": [{"header": "a|b"}], "data": [["x\ny"]]}}),
    ];
    let parts = templates.map(|template| TextPart { template: Some(template.into()), ..TextPart::default() });
    let reply = Message::new(Role::Assistant, parts.map(|part| Segment::Text(part.into())));
    let expected = "**Tea**\n\n2 \\* 3\n\n- [Buy](<https://example.com>)\n\n| a\\|b |\n| --- |\n| x y |";
    assert_eq!(message_text(&reply), expected);
}

#[test]
fn a_copied_reply_has_its_request_for_input_without_the_marker() {
    assert_eq!(message_text(&Message::assistant("Built.\n[NEEDS_INPUT]:Where?")), "Built.\n\nWhere?");
}

fn fields(value: impl Strategy<Value = Value>) -> impl Strategy<Value = Value> {
    let keys =
        "title|text|table|columns|data|header|key|pagination|size|questions|question|options|label|buttons|action";
    prop::collection::btree_map(keys, value, 0..8).prop_map(Value::from_iter)
}

fn any_value() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![Just(Value::Null), any::<i8>().prop_map(Value::from), "[a台 ]{0,2}".prop_map(Value::from)];
    leaf.prop_recursive(4, 40, 4, |inner| {
        prop_oneof![prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from), fields(inner)]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_template_leaves_a_message_blank(kind in "HINT|BUTTON|CAROUSEL|TABLE|QUESTION|CHART", mut template in fields(any_value())) {
        template["type"] = kind.into();
        let read = read(template, "Plain");
        prop_assert!(read.shows_text || read.shape.is_some());
    }
}
