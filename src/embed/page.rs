//! The page's loop: resolves the options, renders the chat, and handles commands one at a time.

use std::{cell::Cell, mem, rc::Rc};

use futures::StreamExt;
use gloo::events::EventListener;
use wasm_bindgen_futures::spawn_local;
use yew::{
    AppHandle, AttrValue, Callback, Renderer,
    platform::pinned::{mpsc, oneshot},
};

use super::{
    Brand, appearance,
    assets::Assets,
    backend, boot,
    bridge::Bridge,
    channel::{ChannelKey, GeneratedChannel},
    command::{ChatCommand, Command, CommandSender, Update},
    conversation_source, events,
    forget::{ForgetTracker, recall_generation},
    host_functions, methods,
    options::{Diagnostic, Options, Severity, Sources, read_config_file},
    view::{ChatSetup, View, ViewProps},
    warm_up,
    window::{self, WebBrowser},
};
use crate::{
    Activity, Chat, ChatOptions, ConversationSource, Json, Locale, Persist, Shared, SharedTransport, WorkerFetch,
};

const PAGE_VERSION: &str = env!("CARGO_PKG_VERSION");

pub async fn run(brand: Brand) {
    let (commands, mut inbox) = mpsc::unbounded();
    let parent = window::find_parent();
    let loader = parent.as_ref().zip(window::read_loader_origin());
    let bridge = loader.as_ref().and_then(|(parent, origin)| Bridge::connect(parent, origin, commands.clone()));
    let sources = Sources {
        file: read_config_file(boot::fetch_config().await.as_ref()),
        query: window::read_query(),
        parent: parent.as_ref().map(|parent| match loader {
            Some((_, origin)) if bridge.is_some() => origin,
            _ => window::detect_origin(parent),
        }),
        loader: None,
        has_headers_function: false,
    };
    let mut page = Page::new(brand, sources, bridge, commands);
    page.forward_window_event("online", || Command::Retry);
    page.forward_window_event("yew-chatbot:early-message", || Command::EarlyMessage);
    match &page.bridge {
        Some(bridge) => events::forward_escape(Rc::clone(bridge)),
        None => _ = page.commands.send_now(Command::Render),
    }
    while let Some(command) = inbox.next().await {
        page.handle_command(command).await;
    }
}

struct Page {
    brand: Brand,
    sources: Sources,
    bridge: Option<Rc<Bridge>>,
    commands: CommandSender,
    /// The loader's latest update.
    host: Update,
    assets: Assets,
    channel: Option<Rc<GeneratedChannel>>,
    /// Kept between renders, because a source equals only its own clones.
    conversation_source: Option<ConversationSource>,
    transport: SharedTransport,
    forget_tracker: ForgetTracker,
    locale: Locale,
    app: Option<AppHandle<View>>,
    rendered_chat: Option<Chat>,
    /// The rendered chat if the host may command it, else the reason why it may not.
    chat: Result<Chat, String>,
    /// Commands that wait for `config.json` or for the conversation to load.
    deferred_commands: Vec<ChatCommand>,
    /// The loader has not yet sent all of its queued commands, which may switch the conversation.
    is_awaiting_flush: bool,
    can_retry: bool,
    has_emitted_ready: bool,
    /// The diagnostics that the console and the host have received.
    reported_diagnostics: Vec<AttrValue>,
}

impl Page {
    fn new(brand: Brand, sources: Sources, bridge: Option<Rc<Bridge>>, commands: CommandSender) -> Self {
        Self {
            brand,
            sources,
            is_awaiting_flush: bridge.is_some(),
            bridge,
            assets: Assets::new(commands.clone()),
            commands,
            host: Update::default(),
            channel: None,
            conversation_source: None,
            transport: SharedTransport::new(WorkerFetch::new("./extras")),
            forget_tracker: ForgetTracker::default(),
            locale: Locale::default(),
            app: None,
            rendered_chat: None,
            chat: Err(String::new()),
            deferred_commands: Vec::new(),
            can_retry: false,
            has_emitted_ready: false,
            reported_diagnostics: Vec::new(),
        }
    }

    fn create_callback<T>(&self, create_command: fn() -> Command) -> Callback<T> {
        let commands = self.commands.clone();
        Callback::from(move |_| _ = commands.send_now(create_command()))
    }

    fn forward_window_event(&self, event_type: &'static str, create_command: fn() -> Command) {
        let callback = self.create_callback(create_command);
        EventListener::new(&window::window(), event_type, move |_| callback.emit(())).forget();
    }

    async fn handle_command(&mut self, command: Command) {
        match command {
            Command::Update(update) => self.apply_update(*update).await,
            Command::Render => self.render().await,
            Command::Retry if self.can_retry => self.retry().await,
            Command::Retry | Command::ChatLoaded | Command::EarlyMessage => {}
            Command::Flush => self.is_awaiting_flush = false,
            // On a phone the keyboard would cover the messages.
            Command::Focus if self.host.is_full_screen => {}
            Command::Focus => window::focus_composer(),
            Command::Chat(command) => self.deferred_commands.push(command),
        }
        for command in mem::take(&mut self.deferred_commands) {
            self.run_or_defer(command);
        }
        self.send_early_messages();
    }

    /// Sends the shell's messages, once the host's earlier commands have chosen the conversation.
    fn send_early_messages(&self) {
        let has_pending_commands = self.is_awaiting_flush || (self.chat.is_ok() && !self.deferred_commands.is_empty());
        if let Some(chat) = self.rendered_chat.as_ref().filter(|_| !has_pending_commands) {
            for message in boot::take_early_messages(self.host.epoch as f64) {
                chat.send(message.as_string().unwrap_or_default());
            }
        }
    }

    fn run_or_defer(&mut self, command: ChatCommand) {
        let Some(bridge) = &self.bridge else { return };
        let is_request = matches!(command, ChatCommand::Request(_));
        match (&self.chat, command) {
            // A request reads or replaces the conversation, so it waits for it, and later commands keep their order.
            (Ok(chat), command)
                if !self.deferred_commands.is_empty() || (is_request && chat.state().activity == Activity::Loading) =>
            {
                self.deferred_commands.push(command);
            }
            (Ok(chat), command) => methods::run_command(command, chat, bridge, &self.locale),
            (Err(reason), ChatCommand::Request(request)) => bridge.respond(request.id, Err(reason.clone())),
            (Err(_), command) if self.can_retry => self.deferred_commands.push(command),
            (Err(_), _) => {}
        }
    }

    async fn apply_update(&mut self, mut update: Update) {
        // A host that clears its storage after `forget()` loses the generation, which invalidates old channels.
        if update.generation.is_empty() {
            update.generation = recall_generation(&self.sources, &update.user);
        }
        self.sources.loader = update.options.clone();
        self.sources.has_headers_function = update.has_headers_function;
        let previous = mem::replace(&mut self.host, update);
        let is_opening = self.host.is_started && !previous.is_started && previous.options.is_some();
        if self.host.epoch != previous.epoch {
            self.discard_deferred_commands();
        }
        if self.host.source_methods != previous.source_methods {
            let source = self.bridge.as_ref().zip(self.host.source_methods.as_deref());
            self.conversation_source =
                source.and_then(|(bridge, names)| conversation_source::build_source(bridge, names));
        }
        // The failure may date from a hover, long before the user opens the chat.
        if is_opening && self.can_retry {
            self.reload_failures().await;
        }
        let deletions = self.forget_tracker.start_deletions(&previous, &self.host, &self.sources, &self.brand);
        self.render().await;
        if let Some(bridge) = &self.bridge {
            deletions.into_iter().for_each(|deletion| deletion.acknowledge(bridge, &self.sources, &self.locale));
        }
    }

    /// One user's commands must not reach the next user's conversation.
    fn discard_deferred_commands(&mut self) {
        for command in mem::take(&mut self.deferred_commands) {
            if let (ChatCommand::Request(request), Some(bridge)) = (command, &self.bridge) {
                bridge.respond(request.id, Err(self.locale.text("embed-conversation-changed").to_string()));
            }
        }
    }

    async fn retry(&mut self) {
        self.reload_failures().await;
        self.render().await;
    }

    async fn reload_failures(&mut self) {
        self.assets.discard_failures();
        if self.sources.file.is_err() {
            self.sources.file = read_config_file(boot::download("config.json").await.as_ref());
        }
    }

    /// Returns once the chat runs with the current options, so that the next command reaches the right conversation.
    async fn render(&mut self) {
        let mut options = Options::resolve(&self.sources, &WebBrowser);
        self.diagnose_loader(&mut options);
        let trusted_bridge = self.bridge.clone().filter(|_| options.is_trusted);
        let assets = self.assets.load(&mut options).await;
        let props = appearance::build_props(&mut options, &assets, &self.brand);
        self.locale = assets.locale;
        appearance::apply_document_appearance(&props, &self.locale, self.host.is_full_screen);
        events::prepare_for_crash(&self.locale, trusted_bridge.as_deref());
        self.bind_to_page(&options);

        let chat_options =
            backend::load_chat_options(&mut options, &self.locale, self.conversation_source.is_some()).await;
        let is_usable = chat_options.is_some();
        if let Some(bridge) = self.bridge.as_ref().filter(|_| is_usable) {
            events::emit_launcher_appearance(bridge, &props, &self.locale);
        }
        let (started, chat) = oneshot::channel();
        let is_started = self.bridge.is_none() || self.host.is_started;
        let setup = chat_options.filter(|_| is_started).map(|chat_options| {
            Shared::new(ChatSetup {
                options: self.complete_chat_options(chat_options, &options, trusted_bridge.as_ref()),
                props,
                bridge: trusted_bridge.clone(),
                started: Cell::new(Some(started)),
                on_loaded: self.create_callback(|| Command::ChatLoaded),
            })
        });
        let diagnostics = self.report_diagnostics(&options, trusted_bridge.as_deref());
        let reason = match options.diagnostics.iter().find(|diagnostic| diagnostic.severity == Severity::Fatal) {
            Some(diagnostic) => diagnostic.describe(&self.locale),
            None => self.locale.format("embed-no-bridge", &[("origin", (*options.parent_origin).into())]).to_string(),
        };
        self.can_retry = options.diagnostics.iter().any(|diagnostic| diagnostic.is_retryable);
        let on_retry = self.can_retry.then(|| self.create_callback(|| Command::Retry));
        let has_chat = setup.is_some();
        self.update_view(ViewProps { locale: self.locale.clone(), diagnostics, is_usable, on_retry, setup });

        self.rendered_chat = if has_chat { chat.await.ok() } else { None };
        let chat = self.rendered_chat.clone().filter(|_| options.is_trusted);
        if let Some(bridge) = &self.bridge {
            bridge.chat.replace(chat.clone());
        }
        self.chat = chat.ok_or(reason);
        if let Some(bridge) = trusted_bridge.filter(|_| is_usable && !self.has_emitted_ready) {
            self.has_emitted_ready = true;
            bridge.emit("ready", None);
        }
    }

    fn diagnose_loader(&self, options: &mut Options) {
        let severity = if options.is_trusted { Severity::Banner } else { Severity::Console };
        let version = self.host.version.as_deref();
        if self.bridge.is_some() && version != Some(PAGE_VERSION) {
            let variables = [("loader", version.unwrap_or("?")), ("page", PAGE_VERSION)];
            options.diagnostics.push(Diagnostic::new(severity, "embed-version-mismatch", &variables));
        }
        if self.host.source_methods.is_some() && self.conversation_source.is_none() {
            options.diagnostics.push(Diagnostic::new(severity, "embed-source-invalid", &[]));
        }
    }

    /// Adds the generated channel, the host's functions and the brand's changes to `chat`.
    fn complete_chat_options(
        &mut self,
        mut chat: ChatOptions,
        options: &Options,
        trusted_bridge: Option<&Rc<Bridge>>,
    ) -> ChatOptions {
        let channel = chat.channel.is_none().then(|| self.open_generated_channel(&mut chat, options));
        if let Some(bridge) = trusted_bridge {
            host_functions::connect(&mut chat, bridge, &self.host, options);
            chat.conversation_source = self.conversation_source.clone();
            chat.on_event = Some(events::create_forwarder(bridge, &self.locale));
        }
        chat.transport = Some(self.transport.clone());
        (self.brand.chat)(&mut chat);
        if let Some(channel) = channel {
            chat.on_event = Some(chat.on_event.unwrap_or_default().reform(move |event| {
                channel.handle_event(&event);
                event
            }));
        }
        chat
    }

    /// Binds `Persist::Reload` to the host page, or without a loader to this one.
    fn bind_to_page(&self, options: &Options) {
        let is_page_bound = options.persist == Persist::Reload;
        match &self.bridge {
            Some(bridge) => {
                if is_page_bound && !self.host.page_id.is_empty() {
                    Persist::set_page_id(&self.host.page_id);
                }
                bridge.epoch.set(self.host.epoch);
                if options.is_trusted {
                    let survives_navigation = matches!(options.persist, Persist::Session | Persist::Local);
                    bridge.emit("survivesNavigation", Some(Json::of(&survives_navigation)));
                }
            }
            // A generated channel must not survive the back-forward cache either.
            None if is_page_bound => window::reload_when_restored(),
            None => {}
        }
    }

    fn open_generated_channel(&mut self, chat: &mut ChatOptions, options: &Options) -> Rc<GeneratedChannel> {
        let identity_hint = options.values.string("identityHint").filter(|_| chat.persist == Persist::None);
        let user = chat.user.clone().or(identity_hint);
        let key = ChannelKey::new(&options.storage_scope, user.as_deref(), &self.host.instance_id);
        // If the server can restore a conversation from its channel, blocked storage needs no warning.
        let bridge = self.bridge.clone().filter(|_| options.is_trusted && chat.config.has_server_history());
        let has_host_storage = bridge.is_some() && !self.host.is_channel_lost;
        let channel = GeneratedChannel::open(key, chat.persist, &self.host, bridge, self.channel.take());
        chat.channel = Some(channel.id.clone());
        if channel.is_blocked && has_host_storage {
            chat.persist = Persist::None;
        }
        self.channel.insert(channel).clone()
    }

    /// Reports each new diagnostic to the console and the host, and returns those that the page shows.
    fn report_diagnostics(&mut self, options: &Options, bridge: Option<&Bridge>) -> Vec<AttrValue> {
        let mut visible_messages = Vec::new();
        for diagnostic in &options.diagnostics {
            let message = AttrValue::from(diagnostic.describe(&self.locale));
            let is_visible = diagnostic.severity != Severity::Console;
            if !self.reported_diagnostics.contains(&message) {
                self.reported_diagnostics.push(message.clone());
                gloo::console::warn!("yew-chatbot:", message.as_str());
                if let Some(bridge) = bridge.filter(|_| is_visible) {
                    bridge.emit("error", Some(events::build_error_detail(&message)));
                }
            }
            visible_messages.extend(is_visible.then_some(message));
        }
        visible_messages
    }

    fn update_view(&mut self, props: ViewProps) {
        match &mut self.app {
            Some(app) => app.update(props),
            None => {
                appearance::adopt_page_styles();
                self.app = Some(Renderer::<View>::with_root_and_props(boot::create_container(), props).render());
                spawn_local(warm_up::render_sample_reply(self.locale.tag().clone()));
            }
        }
    }
}
