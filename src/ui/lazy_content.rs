//! Renders content whose code is in a chunk: see [`crate::lazy`].

use std::rc::Rc;

use futures::{FutureExt, future::LocalBoxFuture};
use gloo::{events::EventListener, timers::callback::Timeout};
use yew::prelude::*;

use super::{button::button, context::use_locale, focus_restore::use_focus_restore};
use crate::{
    browser::{Task, appearance::window},
    lazy::Lazy,
};

/// A download that is faster shows no placeholder.
const PLACEHOLDER_DELAY_MS: u32 = 400;
/// Dispatched on the window, so that one click retries every part that has failed.
const RETRY_EVENT: &str = "yew-chatbot:retry-chunks";
/// Dispatched on the window when a part has loaded its chunk.
const LOADED_EVENT: &str = "yew-chatbot:chunk-loaded";

/// Evaluates `$body`, an `Html`, with the chunk `$chunk`. Each parameter is a clone of the variable of the same name.
macro_rules! lazy_html {
    ($chunk:ident, |$($name:ident: $type:ty),*| $body:expr) => {{
        type Render = fn($($type),*) -> yew::Html;
        static RENDER: $crate::lazy::Lazy<Render> = $crate::lazy::lazy!($chunk, Render, |$($name),*| $body);
        $(let $name = <$type>::clone(&$name);)*
        $crate::ui::lazy_content::render_lazily(&RENDER, move || Some(RENDER.get()?($(<$type>::clone(&$name)),*)))
    }};
}
pub(crate) use lazy_html;

/// A [`Lazy`] of any type.
pub trait Loadable {
    /// Resolves to whether the chunk has loaded.
    fn try_load(&'static self) -> LocalBoxFuture<'static, bool>;
}

impl<T: Copy> Loadable for Lazy<T> {
    fn try_load(&'static self) -> LocalBoxFuture<'static, bool> {
        self.load().map(|result| result.is_ok()).boxed_local()
    }
}

/// `render` returns `None` until `chunk` has loaded.
pub fn render_lazily(chunk: &'static dyn Loadable, render: impl Fn() -> Option<Html> + 'static) -> Html {
    if cfg!(split) { mount_lazy_content(chunk, Rc::new(render)) } else { render().unwrap_or_default() }
}

/// The value of `lazy`, or else a placeholder that loads it while it is mounted and then renders the caller again.
#[hook]
pub fn use_lazy<T: Copy + 'static>(lazy: &'static Lazy<T>) -> Result<T, Html> {
    let update = use_force_update();
    lazy.get().ok_or_else(|| render_loader(lazy, Callback::from(move |()| update.force_update())))
}

/// Renders the caller again whenever a part has loaded its chunk.
#[hook]
pub fn use_chunk_updates() {
    let update = use_force_update();
    use_effect_with((), move |()| {
        let listener = window().map(|window| EventListener::new(&window, LOADED_EVENT, move |_| update.force_update()));
        move || drop(listener)
    });
}

fn dispatch_event(name: &str) {
    if let Some((window, event)) = window().zip(Event::new(name).ok()) {
        _ = window.dispatch_event(&event);
    }
}

fn render_loader(chunk: &'static dyn Loadable, on_loaded: Callback<()>) -> Html {
    html! { <Loader {chunk} {on_loaded} /> }
}

fn mount_lazy_content(chunk: &'static dyn Loadable, render: Rc<dyn Fn() -> Option<Html>>) -> Html {
    html! { <LazyContent {chunk} {render} /> }
}

#[derive(Properties)]
struct LazyContentProps {
    chunk: &'static dyn Loadable,
    render: Rc<dyn Fn() -> Option<Html>>,
}

impl PartialEq for LazyContentProps {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.render, &other.render)
    }
}

/// Stays mounted after the load, so that the content keeps its state when the parent renders again.
struct LazyContent;

impl Component for LazyContent {
    type Message = ();
    type Properties = LazyContentProps;

    fn create(_: &Context<Self>) -> Self {
        Self
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let LazyContentProps { chunk, render } = context.props();
        render().unwrap_or_else(|| render_loader(*chunk, context.link().callback(|()| ())))
    }
}

#[derive(Properties)]
struct LoaderProps {
    chunk: &'static dyn Loadable,
    on_loaded: Callback<()>,
}

impl PartialEq for LoaderProps {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::addr_eq(self.chunk, other.chunk)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum LoadState {
    Started,
    Slow,
    Failed,
}

/// Downloads `chunk`. After a failure it tries again on a click, and when the connection returns.
#[component]
fn Loader(LoaderProps { chunk, on_loaded }: &LoaderProps) -> Html {
    let (locale, state, attempt) = (use_locale(), use_state(|| LoadState::Started), use_state(|| 0));
    use_focus_restore();
    let retry = use_callback(attempt.clone(), |(), attempt| attempt.set(**attempt + 1));
    let retry_all = Callback::from(|_| dispatch_event(RETRY_EVENT));
    use_effect_with((*attempt, std::ptr::from_ref(*chunk).addr()), {
        let (load, on_loaded, retry, state) = (chunk.try_load(), on_loaded.clone(), retry.clone(), state.setter());
        move |(attempt, _)| {
            let placeholder_timer = Timeout::new(if *attempt == 0 { PLACEHOLDER_DELAY_MS } else { 0 }, {
                let state = state.clone();
                move || state.set(LoadState::Slow)
            });
            let task = Task::spawn(Box::pin(async move {
                let is_loaded = load.await;
                drop(placeholder_timer);
                if !is_loaded {
                    return state.set(LoadState::Failed);
                }
                on_loaded.emit(());
                dispatch_event(LOADED_EVENT);
            }));
            let listeners = ["online", RETRY_EVENT].map(|name| {
                let retry = retry.clone();
                window().map(|window| EventListener::new(&window, name, move |_| retry.emit(())))
            });
            move || drop((task, listeners))
        }
    });
    match *state {
        LoadState::Started => Html::default(),
        LoadState::Slow => {
            html! { <span class="ycb-chunk" data-part="chunk-loading">{ locale.text("chunk-loading") }</span> }
        }
        LoadState::Failed => html! {
            <span class="ycb-chunk" data-part="chunk-error" role="alert">
                { locale.text("chunk-failed") }{ " " }
                { button("ycb-text-button", "chunk-retry", locale.text("retry"), retry_all) }
            </span>
        },
    }
}
