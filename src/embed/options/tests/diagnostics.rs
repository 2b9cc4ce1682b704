use super::*;

#[test]
fn unknown_option_suggests_nearest_name_and_is_not_fatal() {
    for (input, suggestion) in
        [("titel", "title"), ("tool_group", "toolGroup"), ("APIKEY", "apiKey"), ("upload", "uploads")]
    {
        let fixture = with_config(json!({"endpoint": "/bot", input: "x"}));
        let expected = format!("config.json: there is no option “{input}”. Did you mean “{suggestion}”?");
        assert_eq!((fixture.describe(Severity::Banner), fixture.resolve().is_usable()), (expected, true));
    }
    assert!(with_config(json!({"botProviderEndpoint": "/bot"})).describe(Severity::Banner).ends_with("“endpoint”?"));
    assert!(with_config(json!({"zebra": 1})).describe(Severity::Banner).ends_with("“zebra”."));
}

#[test]
fn invalid_value_is_reported_with_example() {
    let describe = |name: &str, value| with_config(json!({"endpoint": "/bot", name: value})).describe(Severity::Banner);
    assert_eq!(
        describe("theme", json!("drak")),
        r#"config.json: “theme” cannot be "drak". It takes "light" | "dark" | "auto". Did you mean “dark”?"#
    );
    assert!(describe("uploads", json!("yes")).contains("true | false"));
    assert!(describe("accent", json!("blurple")).contains("blurple"));
    assert!(describe("allowedImageHosts", json!(["https://img.example/a"])).ends_with("“img.example”?"));
    assert!(!describe("headers", json!("Bearer secret")).contains("secret"));
}

#[test]
fn invalid_critical_option_is_fatal() {
    let describe = |name: &str, value| with_config(json!({"endpoint": "/bot", name: value})).describe(Severity::Fatal);
    assert!(describe("allowedParent", json!([HOST])).ends_with("“allowedParents”?"));
    assert!(describe("allowedParents", json!(["shop.example"])).ends_with("“https://shop.example”?"));
    assert!(describe("allowedParents", json!(["https://shop.example/help"])).ends_with("“https://shop.example”?"));
    assert!(describe("allowedParents", json!(["*"])).contains("allowedParents"));
    assert!(describe("protocol", json!("aisdk")).ends_with("“ai-sdk”?"));
    assert!(describe("protocol", json!("openai")).contains("“model”"));
    assert!(describe("endpoint", json!("localhost:3000")).contains("https://"));
}

#[test]
fn config_file_accepts_bom_crlf_and_comment_keys() {
    let saved = "\u{feff}\r\n{\r\n\t\"$schema\": \"x\", \"//\": \"note\", \"title\": null,\r\n\t\"endpoint\": \" /bot \"\r\n}\r\n";
    let options = with_config_response(200, saved.as_bytes()).resolve();
    assert_eq!((options.endpoint.unwrap(), options.diagnostics), ("https://chat.example/bot".into(), vec![]));
}

#[test]
fn unreadable_config_file_reports_cause() {
    let describe = |bytes: &[u8]| with_config_response(200, bytes).describe(Severity::Fatal);
    assert!(
        describe(b"{\n  \"endpoint\": \"/bot\", // ours\n}")
            .contains("line 2, column 23: “\"endpoint\": \"/bot\", // ours”")
    );
    assert!(describe(b"\xff\xfe{\0}\0").contains("UTF-8"));
    assert!(describe(b"{\"title\": \"\x83w\x83\x8b\x83v\"}").contains("UTF-8"));
    assert!(describe(b"\r\n").starts_with("Set “endpoint”"));
    assert!(describe(b"[]").contains("one object"));
    assert!(with_config_response(503, b"").describe(Severity::Fatal).contains("503"));
    assert!(
        with_config_response(200, br#"{"endpoint": "/a", "endpoint": "/b"}"#)
            .describe(Severity::Banner)
            .contains("twice")
    );
}

#[test]
fn missing_config_file_is_detected_from_403_404_or_html() {
    for (status, body) in [(404, "Not found"), (403, "<Error/>"), (200, "\n<!doctype html>")] {
        let fixture = with_config_response(status, body.as_bytes());
        assert!(fixture.describe(Severity::Fatal).starts_with("There is no config.json"), "{status}");
        assert!(fixture.at("http://localhost:1").query(json!({"endpoint": "/bot"})).resolve().diagnostics.is_empty());
    }
}

#[test]
fn diagnostics_are_localized() {
    let diagnostics = with_config(json!({"endpoint": "/bot", "titel": "x"})).resolve().diagnostics;
    assert_eq!(
        diagnostics[0].describe(&Locale::new("zh-TW")),
        "config.json：沒有「titel」這個選項。您是指「title」嗎？"
    );
}

#[test]
fn probable_mistakes_are_named_and_are_not_fatal() {
    let describe = |name: &str, value| {
        let fixture = with_config(json!({"endpoint": "/bot", name: value}));
        assert!(fixture.resolve().is_usable(), "{name}");
        fixture.describe(Severity::Banner)
    };
    assert!(
        describe("starterPrompts", json!([{"label": "Prices", "prompt": "List them"}])).contains("“starterPrompts”")
    );
    assert!(describe("locale", json!("jp")).ends_with("Did you mean “ja”?"));
    assert!(describe("title", json!({"en": "Help", "tw": "客服"})).ends_with("Did you mean “zh-TW”?"));
    assert!(describe("toolLabels", json!({"weather": "Weather in {city"})).contains("“Weather in {city”"));
    assert!(describe("toolLabels", json!({"weather": {"ja": "{city の天気"}})).contains("“{city の天気”"));
    assert!(describe("endpoint", json!("api.example.com/chat")).ends_with("“https://api.example.com/chat”?"));
    assert!(describe("bots", json!({"sales": {"protocl": "ag-ui"}})).starts_with("config.json (bots.sales): "));
    assert!(describe("bots", json!({"sales": {"protocol": "agui"}})).ends_with("“ag-ui”?"));
    assert!(describe("position", json!("left")).contains("YewChatbot.mount"));
    for endpoint in ["api/chat", "./chat", "../v1.2/chat", "chat.php", "v1.0/chat", "https://api.example.com"] {
        assert_eq!(describe("endpoint", json!(endpoint)), "", "{endpoint}");
    }
    let fixture = with_config(json!({"endpoint": "/bot", "allowedParents": [HOST]})).loader(json!({"position": "lef"}));
    assert!(fixture.describe(Severity::Banner).ends_with("Did you mean “left”?"));
}
