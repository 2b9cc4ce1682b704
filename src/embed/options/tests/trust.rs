use super::*;

fn build_shop_config() -> Value {
    json!({"endpoint": "/bot", "apiKey": "key", "headers": {"X-Site": "1"}, "allowedParents": [HOST]})
}

#[test]
fn a_link_cannot_choose_the_server_or_the_conversation() {
    let link = json!({"endpoint": "http://localhost:9/x", "channel": "known", "uploads": "true", "theme": "Call us"});
    let fixture = with_config(build_shop_config()).query(link);
    assert_eq!(fixture.resolve().endpoint.unwrap(), "https://chat.example/bot");
    assert_eq!([fixture.get("channel"), fixture.get("uploads"), fixture.describe(Severity::Banner)], ["", "", ""]);
    assert!(fixture.describe(Severity::Console).contains("channel, endpoint, uploads"));
}

#[test]
fn the_query_counts_only_when_both_page_and_endpoint_are_on_loopback() {
    let channel = |page, endpoint| {
        with_config(build_shop_config()).at(page).query(json!({"endpoint": endpoint, "channel": "c"})).get("channel")
    };
    assert_eq!(channel("http://localhost:8080", "http://127.0.0.1:9/bot"), "c");
    assert_eq!(channel("http://127.0.0.1:8080", "/other"), "c");
    assert_eq!(channel("http://localhost:8080", "https://api.example/bot"), "");
    assert_eq!(channel("http://localhost:8080", "http://127.0.0.1.example/bot"), "");
    assert_eq!(channel("http://localhost.example", "http://127.0.0.1:9/bot"), "");
    let remote = with_config(json!({"endpoint": "https://api.example/bot"})).at("http://localhost:8080");
    assert_eq!(remote.query(json!({"channel": "c"})).get("channel"), "");
}

#[test]
fn secrets_and_trust_never_come_from_a_url() {
    let query = json!({"endpoint": "/bot", "apiKey": "key", "renderers": "/x.js"});
    let fixture = with_config_response(404, b"").at("http://localhost:8080").query(query);
    assert_eq!([fixture.get("endpoint"), fixture.get("apiKey"), fixture.get("renderers")], ["/bot", "", ""]);
}

#[test]
fn overridden_endpoint_gets_no_configured_secret() {
    let secrets = |fixture: Fixture| (fixture.get("apiKey"), fixture.resolve().file_headers.len());
    assert_eq!(secrets(with_config(build_shop_config()).loader(json!({"headers": {"B": "2"}}))), ("key".into(), 1));
    assert_eq!(secrets(with_config(build_shop_config()).loader(json!({"endpoint": "/other"}))), ("".into(), 0));
    assert_eq!(
        secrets(with_config(build_shop_config()).loader(json!({"endpoint": "/other", "apiKey": "own"}))).0,
        "own"
    );
    assert_eq!(
        secrets(with_config(build_shop_config()).at("http://localhost:1").query(json!({"endpoint": "/other"}))),
        ("".into(), 0)
    );
}

#[test]
fn a_bot_on_another_server_does_not_inherit_the_key() {
    let key = |config| with_config(config).query(json!({"bot": "b"})).get("apiKey");
    assert_eq!(key(json!({"endpoint": "/a", "apiKey": "key", "bots": {"b": {"endpoint": "/b"}}})), "");
    assert_eq!(key(json!({"endpoint": "/a", "apiKey": "key", "bots": {"b": {"title": "B"}}})), "key");
    assert_eq!(key(json!({"apiKey": "key", "bots": {"b": {"endpoint": "/b"}}})), "key");
}

#[test]
fn without_allowed_parents_any_parent_sets_only_appearance() {
    let options = json!({"theme": "dark", "endpoint": "/x", "channel": "c", "apiKey": "k", "allowedParents": [HOST]});
    let fixture = with_config(json!({"endpoint": "/bot"})).loader(options);
    assert!(fixture.resolve().is_usable() && !fixture.resolve().is_trusted);
    assert_eq!(["theme", "endpoint", "channel", "apiKey"].map(|name| fixture.get(name)), ["dark", "/bot", "", ""]);
}

#[test]
fn unlisted_parent_gets_only_a_notice() {
    for parent in ["https://other.example", "http://shop.example", "https://shop.example:444", "null"] {
        let fixture = with_config(build_shop_config()).framed_by(parent);
        assert_eq!(fixture.resolve().diagnostics.len(), 1);
        assert!(fixture.describe(Severity::Fatal).starts_with(&format!("{parent} may not")));
    }
}

#[test]
fn the_pages_own_origin_and_the_listed_ones_are_trusted() {
    let config = json!({"endpoint": "/bot", "allowedParents": ["https://Shop.example/"]});
    for parent in [HOST, "https://chat.example"] {
        let options = with_config(config.clone()).framed_by(parent).resolve();
        assert!(options.is_trusted && options.diagnostics.is_empty(), "{parent}");
    }
}

#[test]
fn config_file_cannot_set_user_options() {
    let fixture = with_config(json!({"endpoint": "/bot", "channel": "shared"}));
    assert_eq!(fixture.get("channel"), "");
    assert!(fixture.describe(Severity::Banner).contains("every user would share"));
}

#[test]
fn default_persist_depends_on_user_and_credentials() {
    let persist = |options| with_config(build_shop_config()).loader(options).resolve().persist;
    assert_eq!(persist(json!({})), Persist::Reload);
    assert_eq!(persist(json!({"user": "u"})), Persist::Session);
    assert_eq!(persist(json!({"persist": "session"})), Persist::Session);
    assert_eq!(persist(json!({"credentials": "omit"})), Persist::Session);
    assert_eq!(persist(json!({"endpoint": "https://api.example/bot"})), Persist::Session);
    assert_eq!(persist(json!({"apiKey": "own"})), Persist::None);
    assert_eq!(persist(json!({"identityHint": 7})), Persist::None);
    assert_eq!(persist(json!({"headers": {"A": "1"}})), Persist::None);
    assert_eq!(persist(json!({"credentials": "include"})), Persist::None);
    assert_eq!(persist(json!({"credentials": "include", "user": "u"})), Persist::Session);
    assert_eq!(persist(json!({"credentials": "include", "persist": "local"})), Persist::Local);
    let mut with_function = with_config(build_shop_config()).loader(json!({}));
    with_function.1.has_headers_function = true;
    assert_eq!(with_function.resolve().persist, Persist::None);
}

#[test]
fn storage_scope_differs_by_endpoint_and_parent() {
    let scope = |fixture: Fixture| fixture.resolve().storage_scope;
    assert_eq!(
        scope(with_config(build_shop_config()).framed_by(HOST)),
        scope(with_config(build_shop_config()).loader(json!({"theme": "dark"})))
    );
    assert_ne!(scope(with_config(build_shop_config()).framed_by(HOST)), scope(with_config(build_shop_config())));
    assert_ne!(
        scope(with_config(build_shop_config()).framed_by(HOST)),
        scope(with_config(build_shop_config()).loader(json!({"endpoint": "/other"})))
    );
}

#[test]
fn websocket_endpoint_needs_acp_and_a_trusted_parent() {
    let config = json!({"protocol": "acp", "endpoint": "wss://agent.example/acp"});
    assert_eq!(with_config(config.clone()).resolve().diagnostics, []);
    assert!(with_config(config).framed_by(HOST).describe(Severity::Fatal).contains("allowedParents"));
    assert!(with_config(json!({"endpoint": "wss://agent.example"})).describe(Severity::Fatal).contains("“acp”"));
}
