//! The files that the options name: a stylesheet, renderers, languages and the avatar. Each is loaded once, and none
//! delays the chat for longer than `ASSET_TIMEOUT_MS`.

use futures::{
    FutureExt,
    future::{Either, LocalBoxFuture, Shared, select},
};
use gloo::timers::future::TimeoutFuture;
use js_sys::{Promise, Reflect};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::HtmlLinkElement;
use yew::AttrValue;

use super::{
    boot,
    command::{Command, CommandSender},
    options::{Browser, Diagnostic, Options, Severity},
    script_renderer::ScriptRenderers,
    window::{self, WebBrowser, document},
};
use crate::{
    Locale, Translations,
    lazy::{ChunkError, Lazy, lazy},
};

const ASSET_TIMEOUT_MS: u32 = 3000;

#[derive(Clone, Copy, PartialEq)]
enum AssetKind {
    Stylesheet,
    Renderers,
    Language,
    Avatar,
}

impl AssetKind {
    fn option_name(self) -> &'static str {
        match self {
            Self::Stylesheet => "stylesheet",
            Self::Renderers => "renderers",
            Self::Language => "languages",
            Self::Avatar => "avatar",
        }
    }
}

#[derive(Clone)]
enum Content {
    /// The browser applies or shows the file itself.
    None,
    Renderers(ScriptRenderers),
    Fluent(AttrValue),
}

type ReadExports = fn(&JsValue) -> Option<ScriptRenderers>;
type LoadResult = Result<Content, Diagnostic>;

struct Asset {
    kind: AssetKind,
    url: AttrValue,
    result: Shared<LocalBoxFuture<'static, LoadResult>>,
    timeout: Shared<LocalBoxFuture<'static, ()>>,
    link: Option<HtmlLinkElement>,
}

impl Asset {
    /// Sends [`Command::Render`] if the result arrives after the page has stopped waiting for it.
    fn start(kind: AssetKind, url: AttrValue, attempt: u32, commands: CommandSender) -> Self {
        let link = (kind == AssetKind::Stylesheet).then(|| insert_stylesheet(&url)).flatten();
        let result = load(kind, url.clone(), link.as_ref().map(watch_stylesheet), attempt).boxed_local().shared();
        let timeout = TimeoutFuture::new(ASSET_TIMEOUT_MS).boxed_local().shared();
        let race = select(result.clone(), timeout.clone());
        spawn_local(async move {
            let (result, is_late) = match race.await {
                Either::Left((result, _)) => (result, false),
                Either::Right(((), result)) => (result.await, true),
            };
            if if kind == AssetKind::Avatar { result.is_err() } else { is_late } {
                _ = commands.send_now(Command::Render);
            }
        });
        Self { kind, url, result, timeout, link }
    }

    /// The chat does not wait for the avatar.
    async fn wait_for_result(&self) -> LoadResult {
        if self.kind == AssetKind::Avatar {
            return self.result.peek().cloned().unwrap_or(Ok(Content::None));
        }
        match select(self.result.clone(), self.timeout.clone()).await {
            Either::Left((result, _)) => result,
            Either::Right(_) => {
                let variables = [("name", self.kind.option_name()), ("url", &self.url)];
                Err(Diagnostic::new(Severity::Banner, "embed-file-timeout", &variables).retryable())
            }
        }
    }
}

impl Drop for Asset {
    fn drop(&mut self) {
        self.link.take().inspect(|link| link.remove());
    }
}

/// What the assets contribute to one render.
pub struct LoadedAssets {
    pub locale: Locale,
    pub translations: Translations,
    pub renderers: ScriptRenderers,
    /// `None` if it has failed to load.
    pub avatar: Option<AttrValue>,
}

pub struct Assets {
    assets: Vec<Asset>,
    retry_count: u32,
    commands: CommandSender,
}

impl Assets {
    pub fn new(commands: CommandSender) -> Self {
        Self { assets: Vec::new(), retry_count: 0, commands }
    }

    /// Loads the files that `options` names, and adds each failure to its diagnostics.
    pub async fn load(&mut self, options: &mut Options) -> LoadedAssets {
        let locale = options.values.string("locale");
        let requested_tags = locale.map_or_else(window::read_languages, |tag| vec![tag.to_string()]);
        let requested_tags: Vec<&str> = requested_tags.iter().map(String::as_str).collect();
        let language_files = options.values.pairs("languages");
        let available =
            language_files.iter().fold(Translations::new(), |all, (tag, _)| all.with_language(tag.clone(), ""));
        if let Err(error) = Locale::load_catalogue(&requested_tags, &available).await {
            options.diagnostics.push(diagnose_chunk(Severity::Banner, error));
        }
        let language_files = select_language_files(language_files, &Locale::negotiate(&requested_tags, &available));
        let mut required: Vec<_> = [AssetKind::Stylesheet, AssetKind::Renderers, AssetKind::Avatar]
            .into_iter()
            .filter_map(|kind| Some((kind, options.values.string(kind.option_name()).filter(|_| options.is_usable())?)))
            .collect();
        required.extend(language_files.iter().map(|(_, url)| (AssetKind::Language, url.clone().into())));

        self.assets.retain(|asset| required.contains(&(asset.kind, asset.url.clone())));
        for (kind, url) in required {
            if !self.assets.iter().any(|asset| asset.kind == kind && asset.url == url) {
                self.assets.push(Asset::start(kind, url, self.retry_count, self.commands.clone()));
            }
        }

        let (mut translations, mut renderers, mut avatar) = (Translations::new(), ScriptRenderers::default(), None);
        for asset in &self.assets {
            match asset.wait_for_result().await {
                Ok(Content::None) if asset.kind == AssetKind::Avatar => avatar = Some(asset.url.clone()),
                Ok(Content::None) => {}
                Ok(Content::Renderers(exports)) => renderers = exports,
                Ok(Content::Fluent(source)) => {
                    for (tag, _) in language_files.iter().filter(|(_, url)| **url == *asset.url) {
                        translations = translations.with_language(tag.clone(), source.clone());
                    }
                }
                Err(diagnostic) => options.diagnostics.push(diagnostic),
            }
        }
        let translations = options.values.apply_messages(translations);
        for detail in translations.problems() {
            options.diagnostics.push(Diagnostic::new(Severity::Banner, "embed-words-unusable", &[("detail", &detail)]));
        }
        LoadedAssets { locale: Locale::negotiate(&requested_tags, &translations), translations, renderers, avatar }
    }

    /// Makes the next `load` request each asset again that has not loaded.
    pub fn discard_failures(&mut self) {
        self.retry_count += 1;
        self.assets.retain(|asset| asset.result.peek().is_some_and(Result::is_ok));
    }
}

/// The entries of `files`, by language tag, in the language of `locale`. No other is fetched.
fn select_language_files(mut files: Vec<(String, String)>, locale: &Locale) -> Vec<(String, String)> {
    let parse_language = |tag: &str| tag.split(['-', '_']).next().unwrap_or_default().to_ascii_lowercase();
    files.retain(|(tag, _)| parse_language(tag) == parse_language(locale.tag()));
    files
}

async fn load(kind: AssetKind, url: AttrValue, stylesheet: Option<JsFuture>, attempt: u32) -> LoadResult {
    let failure = || diagnose_failure(kind, &url, "");
    match kind {
        AssetKind::Stylesheet => stylesheet.ok_or_else(failure)?.await.map(|_| Content::None).map_err(|_| failure()),
        AssetKind::Avatar => boot::load_image(&url).await.map(|_| Content::None).map_err(|_| failure()),
        AssetKind::Language => fetch_language(&url).await,
        AssetKind::Renderers => import_renderers(&url, attempt).await,
    }
}

pub fn diagnose_chunk(severity: Severity, ChunkError(name): ChunkError) -> Diagnostic {
    Diagnostic::new(severity, "embed-chunk-failed", &[("name", name)]).retryable()
}

fn diagnose_failure(kind: AssetKind, url: &str, detail: &str) -> Diagnostic {
    let variables = [("name", kind.option_name()), ("url", url), ("detail", detail)];
    Diagnostic::new(Severity::Banner, "embed-file-failed", &variables).retryable()
}

async fn fetch_language(url: &str) -> LoadResult {
    let failure = |detail: &str| diagnose_failure(AssetKind::Language, url, detail);
    let download = boot::download(url).await.ok_or_else(|| failure(""))?;
    let text = String::from_utf8(download.bytes);
    match text.as_deref().map(|text| text.trim_start_matches('\u{feff}')) {
        _ if download.status != 200 => Err(failure(&format!("(HTTP {})", download.status))),
        // A single-page app's response to any unknown path.
        Ok(text) if text.trim_start().starts_with('<') => Err(failure("(HTML)")),
        // Fluent does not take a lone CR as a line end.
        Ok(text) => Ok(Content::Fluent(text.replace("\r\n", "\n").replace('\r', "\n").into())),
        Err(_) => Err(Diagnostic::new(Severity::Banner, "embed-file-encoding", &[("file", url)])),
    }
}

fn insert_stylesheet(url: &str) -> Option<HtmlLinkElement> {
    let link: HtmlLinkElement = document().create_element("link").ok()?.unchecked_into();
    link.set_rel("stylesheet");
    link.set_href(url);
    document().head()?.append_child(&link).ok()?;
    Some(link)
}

fn watch_stylesheet(link: &HtmlLinkElement) -> JsFuture {
    JsFuture::from(Promise::new(&mut |resolve, reject| {
        link.set_onload(Some(resolve.unchecked_ref()));
        link.set_onerror(Some(reject.unchecked_ref()));
    }))
}

async fn import_renderers(url: &str, attempt: u32) -> LoadResult {
    let diagnose = |message_id| Diagnostic::new(Severity::Banner, message_id, &[("url", url)]);
    let parsed_url = WebBrowser.parse_url(url).filter(|parsed_url| parsed_url.origin == window::window().origin());
    let href = parsed_url.ok_or_else(|| diagnose("embed-renderers-origin"))?.href;
    // The module map caches a failure by URL, fragment included.
    let specifier = if attempt == 0 { href } else { format!("{href}#{attempt}") };
    let module = boot::import_module(&specifier).await.map_err(|error| {
        let message = Reflect::get(&error, &"message".into()).ok().and_then(|message| message.as_string());
        diagnose_failure(AssetKind::Renderers, url, &message.unwrap_or_default())
    })?;
    static READ_EXPORTS: Lazy<ReadExports> = lazy!(renderers, ReadExports, ScriptRenderers::from_module);
    let read_exports = READ_EXPORTS.load().await.map_err(|error| diagnose_chunk(Severity::Banner, error))?;
    read_exports(&module).map(Content::Renderers).ok_or_else(|| diagnose("embed-renderers-export"))
}
