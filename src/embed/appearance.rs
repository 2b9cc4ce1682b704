//! Converts the options to the chat's props, and styles the document around it.

use js_sys::{Array, Reflect};
use wasm_bindgen::JsCast;
use web_sys::{CssStyleSheet, HtmlElement};
use yew::{AttrValue, Callback, Html, props};

use super::{
    Brand,
    assets::LoadedAssets,
    options::{Diagnostic, Layer, Options, Severity},
    window::document,
};
use crate::{
    ChatbotProps, Locale, Theme, ToolApprovals, ToolCallGroupContext, ToolLabels, ToolOptionError, ToolVariants,
    UploadLimits, layer_styles, lazy::if_loaded,
};

/// The site's script takes precedence over the brand's renderers.
pub fn build_props(options: &mut Options, assets: &LoadedAssets, brand: &Brand) -> ChatbotProps {
    let mut props = convert_options(options, assets);
    (brand.props)(&mut props);
    props.tool_renderers = assets.renderers.extend_tool_renderers(props.tool_renderers);
    select_group_renderer(&mut props, options, assets);
    props
}

fn convert_options(options: &mut Options, assets: &LoadedAssets) -> ChatbotProps {
    let locale = &assets.locale;
    let Options { values, diagnostics, .. } = options;
    let mut report = |error: ToolOptionError| {
        diagnostics.push(Diagnostic::new(Severity::Banner, "embed-explained", &[("detail", &error.describe(locale))]));
    };
    let labels = values.get("toolLabels").and_then(|json| ToolLabels::from_json(json).map_err(&mut report).ok());
    let variants = values.get("toolVariants").and_then(|json| ToolVariants::from_json(json).map_err(&mut report).ok());
    let approvals = values.get("toolApprovals").and_then(|json| {
        let report = |error: serde_json::Error| {
            let variables = [("name", "toolApprovals"), ("detail", &error.to_string())];
            diagnostics.push(Diagnostic::new(Severity::Banner, "embed-option-invalid", &variables));
        };
        json.to_json().deserialize::<ToolApprovals>().map_err(report).ok()
    });
    props!(ChatbotProps {
        locale: locale.tag().clone(),
        translations: assets.translations.clone(),
        theme: match values.string("theme").as_deref() {
            Some("light") => Theme::Light,
            Some("dark") => Theme::Dark,
            _ => Theme::Auto,
        },
        accent: values.string("accent"),
        title: values.text("title", locale),
        placeholder: values.text("placeholder", locale),
        avatar: assets.avatar.clone(),
        welcome: values.text("welcome", locale),
        starter_prompts: values.texts("starterPrompts", locale),
        allowed_image_hosts: values.strings("allowedImageHosts"),
        tool_labels: labels.unwrap_or_default(),
        tool_variants: variants.unwrap_or_default(),
        tool_approvals: approvals.unwrap_or_default(),
        show_usage: values.flag("usage").unwrap_or(false),
        uploads: values.flag("uploads").unwrap_or(false),
        upload_limits: read_upload_limits(values),
        feedback: values.flag("feedback").unwrap_or(false),
        site_origin: (!options.parent_origin.is_empty()).then(|| yew::AttrValue::from(options.parent_origin.clone())),
        extras_url: "./extras",
        highlight: values.flag("highlight").unwrap_or(true),
    })
}

fn read_upload_limits(values: &Layer) -> UploadLimits {
    let default = UploadLimits::default();
    UploadLimits {
        max_files: values.count("uploadMaxFiles").map_or(default.max_files, |count| count as usize),
        max_bytes: values.count("uploadMaxBytes").map_or(default.max_bytes, u64::from),
        accept: values.string("uploadAccept").unwrap_or(default.accept),
    }
}

/// In order of precedence: `toolGroup: "hidden"`, the site's script, the brand's renderer, `toolGroupTitle`.
fn select_group_renderer(props: &mut ChatbotProps, options: &Options, assets: &LoadedAssets) {
    let is_hidden = options.values.string("toolGroup").as_deref() == Some("hidden");
    let hidden = is_hidden.then(|| Callback::from(|_| Html::default()));
    let retitled = options.values.text("toolGroupTitle", &assets.locale).map(|title| {
        Callback::from(move |group| {
            let title = title.clone();
            let content = if_loaded!(tools, |group: ToolCallGroupContext, title: AttrValue| -> Html {
                group.render_default_content_with_title(title)
            });
            content.unwrap_or_default()
        })
    });
    props.render_tool_call_group =
        hidden.or(assets.renderers.group.clone()).or(props.render_tool_call_group.take()).or(retitled);
}

pub fn apply_document_appearance(props: &ChatbotProps, locale: &Locale, is_full_screen: bool) {
    let document = document();
    document.set_title(&props.title.clone().unwrap_or_else(|| locale.text("chat-title")));
    let Some(root) = document.document_element().map(JsCast::unchecked_into::<HtmlElement>) else { return };
    root.set_lang(locale.tag());
    let scheme = match props.theme {
        Theme::Light => "light",
        Theme::Dark => "dark",
        Theme::Auto => "light dark",
    };
    _ = root.style().set_property("color-scheme", scheme);
    _ = root.toggle_attribute_with_force("data-full-screen", is_full_screen);
}

/// The only other CSS here is the site's `stylesheet`, which takes precedence whatever its specificity.
pub fn adopt_page_styles() {
    layer_styles("yew-chatbot");
    let css = concat!("@layer yew-chatbot-page {", include_str!("../../static/styles/page.css"), "}");
    if let Ok(sheet) = CssStyleSheet::new().and_then(|sheet| sheet.replace_sync(css).map(|()| sheet)) {
        // The shell's sheet stays until the chat has rendered.
        let sheets = Reflect::get(&document(), &"adoptedStyleSheets".into());
        _ = sheets.map(|sheets| sheets.unchecked_into::<Array>().push(&sheet));
    }
}
