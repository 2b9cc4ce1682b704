//! Keeps the thread at its end while the user is there, and leaves it alone otherwise.
//!
//! Growth is noticed by a `ResizeObserver`, which runs just after the browser's own layout. A scroll made there costs a
//! second frame, in which the browser reports it. So a small update is followed at once instead: that moves the coming
//! frame's layout ahead of it, and adds none.
//!
//! The scroller is an ordinary top-down one: what grows below a user does not move them, with or without scroll
//! anchoring. Content that shrinks below the user would clamp the scroll position, so a spacer extends the scrollable
//! area to the bottom of the viewport while the user has scrolled up.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use gloo::events::{EventListener, EventListenerOptions};
use js_sys::Date;
use wasm_bindgen::{JsCast, closure::Closure};
use web_sys::{Element, Event, HtmlElement, ResizeObserver};
use yew::{Callback, KeyboardEvent, TargetCast, UseForceUpdateHandle, WheelEvent};

use crate::model::Shared;

/// Scroll positions are fractional, and sizes are rounded.
const ROUNDING: f64 = 1.5;
/// A user who scrolls down to within this many pixels has caught up; the end moves while they scroll.
const NEAR_END: f64 = 48.0;
/// A render that takes longer than this leaves its layout to the frame, so that the two do not block the page together.
const SMALL_UPDATE_MS: f64 = 8.0;
/// For this long after a scroll of ours, the browser may still put it in place of the user's.
const SCROLL_OVERRIDE_WINDOW_MS: f64 = 250.0;
/// Controls that expand or replace content at their own position.
const OPENERS: &str = "summary, [aria-expanded], [data-part=show-all], [data-part=message-edit], [data-part^=branch-]";
/// Controls that handle the Home and End keys themselves.
const END_KEY_CONTROLS: &str = "input, textarea, select, audio, video, [contenteditable]";

/// Empty until the thread is in the page.
pub type SharedAutoScroll = Shared<RefCell<Option<AutoScroll>>>;

/// Follows until it is dropped.
pub struct AutoScroll {
    view: Rc<View>,
    observer: ResizeObserver,
    _on_resize: Closure<dyn Fn()>,
    _listeners: [EventListener; 5],
}

impl AutoScroll {
    /// `on_change` is called whenever following stops (`false`) or starts again, `on_scroll` after a scroll by the
    /// user, and `on_expose` when a change of size may have brought earlier content into view.
    pub fn new(
        scroller: Element,
        on_change: Callback<bool>,
        on_scroll: Callback<()>,
        on_expose: Callback<()>,
    ) -> Option<Self> {
        let content = scroller.first_element_child()?;
        let view = Rc::new(View {
            content: content.clone(),
            spacer: scroller.last_element_child()?.unchecked_into(),
            has_spacer: Cell::default(),
            scroller,
            pending_updates: RefCell::default(),
            max_top: Cell::default(),
            on_change,
            on_scroll,
            is_following: Cell::new(true),
            top: Cell::default(),
            height: Cell::default(),
            followed_at: Cell::default(),
            wheeled_at: Cell::default(),
        });
        let on_resize = Closure::<dyn Fn()>::new({
            let view = view.clone();
            move || {
                let (max_top, height) = (view.max_top.get(), view.height.get());
                view.handle_resize(view.measure());
                if view.max_top.get() < max_top || view.height.get() != height {
                    on_expose.emit(());
                }
            }
        });
        let observer = ResizeObserver::new(on_resize.as_ref().unchecked_ref()).ok()?;
        observer.observe(&view.scroller);
        observer.observe(&content);
        let listen = |name: &'static str, handle: fn(&View, &Event)| {
            let target = view.clone();
            EventListener::new(&view.scroller, name, move |event| handle(&target, event))
        };
        let listeners = [
            listen("scroll", |view, _| {
                // Our own scrolling comes back as an event too.
                if view.scroll_top() != view.top.get() {
                    view.handle_scroll(view.measure());
                    view.on_scroll.emit(());
                }
            }),
            listen("wheel", View::handle_wheel),
            // Ahead of Yew's listener, whose render would otherwise be followed.
            EventListener::new_with_options(
                &view.scroller.get_root_node(),
                "click",
                EventListenerOptions::run_in_capture_phase(),
                {
                    let view = view.clone();
                    move |event| view.handle_click(event)
                },
            ),
            listen("beforematch", View::handle_match),
            EventListener::new_with_options(
                &view.scroller,
                "keydown",
                EventListenerOptions::enable_prevent_default(),
                {
                    let view = view.clone();
                    move |event| view.handle_keydown(event)
                },
            ),
        ];
        Some(Self { view, observer, _on_resize: on_resize, _listeners: listeners })
    }

    /// Goes to the end, and stays there.
    pub fn follow(&self) {
        self.view.resume_following();
    }

    pub fn is_following(&self) -> bool {
        self.view.is_following.get()
    }

    /// Triggers `update` once, when following resumes.
    pub fn notify_on_resume(&self, update: UseForceUpdateHandle) {
        self.view.pending_updates.borrow_mut().push(update);
    }

    /// Call as a render starts; the closure, called after it, follows what that added.
    pub fn begin_update(&self) -> impl FnOnce() + use<> {
        let (view, started_at) = (self.view.clone(), Date::now());
        move || {
            if Date::now() - started_at < SMALL_UPDATE_MS {
                view.keep_at_end();
            }
        }
    }

    /// Scrolls to the end now, without waiting for the frame, if the thread follows it.
    pub fn keep_at_end(&self) {
        self.view.keep_at_end();
    }

    /// Call after content above the viewport has changed its height and moved the visible content by `shift` pixels,
    /// which is 0 where the browser has anchored the scroll. Neither correction counts as the user's scrolling.
    pub fn compensate(&self, shift: f64) {
        let view = &self.view;
        if view.is_following.get() {
            return;
        }
        if shift.abs() >= 1.0 {
            view.scroller.scroll_by_with_x_and_y(0.0, shift);
        }
        let Position { top, height, distance_to_end } = view.measure();
        view.top.set(top);
        view.max_top.set(top + distance_to_end);
        if view.has_spacer.get() {
            view.set_spacer_height(Some(top + f64::from(height)));
        }
    }
}

impl Drop for AutoScroll {
    fn drop(&mut self) {
        self.observer.disconnect();
    }
}

struct View {
    scroller: Element,
    content: Element,
    spacer: HtmlElement,
    /// Whether `spacer` has a height, which it has from the user's scroll until following resumes.
    has_spacer: Cell<bool>,
    /// The components to render again when following resumes.
    pending_updates: RefCell<Vec<UseForceUpdateHandle>>,
    /// The maximum scroll position at the last resize, which is the end that the user has seen.
    max_top: Cell<f64>,
    on_change: Callback<bool>,
    on_scroll: Callback<()>,
    is_following: Cell<bool>,
    /// The scroll position and the scroller's height, as last seen.
    top: Cell<f64>,
    height: Cell<i32>,
    /// When we last scrolled to the end, and when the wheel last stopped us.
    followed_at: Cell<f64>,
    wheeled_at: Cell<f64>,
}

/// The scroller at one moment, read once for all who need it.
#[derive(Clone, Copy)]
struct Position {
    top: f64,
    height: i32,
    distance_to_end: f64,
}

impl View {
    fn keep_at_end(&self) {
        if self.is_following.get() {
            // The user may have moved since the last frame.
            let position = self.measure();
            self.handle_scroll(position);
            self.handle_resize(position);
        }
    }

    fn handle_resize(&self, position: Position) {
        let has_height_changed = self.height.replace(position.height) != position.height;
        self.max_top.set(position.top + position.distance_to_end);
        if position.distance_to_end <= ROUNDING {
            self.top.set(position.top);
            // A user whose wheel was overridden is at the end, but not by choice. Nor is one below whom content shrank.
            if !self.is_following.get()
                && Date::now() - self.wheeled_at.get() >= SCROLL_OVERRIDE_WINDOW_MS
                && (!self.has_spacer.get() || has_height_changed || self.is_content_removed(position))
            {
                self.set_following(true);
            }
        } else if self.is_following.get() {
            self.go_to_end(position);
        }
    }

    fn handle_scroll(&self, Position { top, height, distance_to_end }: Position) {
        let moved = top - self.top.replace(top);
        // A scroller that grows pulls its position up by itself.
        if moved == 0.0 || height != self.height.get() {
            return;
        }
        if moved < 0.0 && distance_to_end > ROUNDING {
            self.set_following(false);
        } else if moved > 0.0 && distance_to_end.min(self.max_top.get() - top) <= NEAR_END {
            self.set_following(true);
        }
        if !self.is_following.get() {
            self.set_spacer_height(Some(top + f64::from(height)));
        }
    }

    /// Whether the content has shrunk so far that it fits into the viewport or ends above it.
    fn is_content_removed(&self, position: Position) -> bool {
        f64::from(self.content.client_height()) <= position.top.max(position.height.into())
    }

    fn set_spacer_height(&self, height: Option<f64>) {
        if self.has_spacer.replace(height.is_some()) || height.is_some() {
            _ = self.spacer.style().set_property("height", &format!("{}px", height.unwrap_or_default() as u32));
        }
    }

    /// The browser would animate towards the current end, which a fast stream has moved by the time it arrives. Its
    /// animation towards the start would end at the first call of `compensate`.
    fn handle_keydown(&self, event: &Event) {
        let Some(event) = event.dyn_ref::<KeyboardEvent>() else { return };
        let is_end_key = event.key() == "End" || event.key() == "ArrowDown" && event.meta_key();
        let is_home_key = event.key() == "Home" || event.key() == "ArrowUp" && event.meta_key();
        if !(is_end_key || is_home_key) || event.alt_key() || event.shift_key() || event.default_prevented() {
            return;
        }
        let target = event.target_unchecked_into::<Element>();
        let is_nested_scroller = target != self.scroller
            && target.scroll_height() > target.client_height() + 1
            && target.matches("[tabindex='0']") == Ok(true);
        if !is_nested_scroller && target.closest(END_KEY_CONTROLS) == Ok(None) {
            event.prevent_default();
            if is_end_key { self.resume_following() } else { self.scroller.set_scroll_top(0) }
        }
    }

    fn resume_following(&self) {
        if !self.is_following.get() {
            self.set_following(true);
            self.go_to_end(self.measure());
        }
    }

    /// A finger or a key goes on scrolling, but one notch of a wheel that is overridden would leave no trace.
    fn handle_wheel(&self, event: &Event) {
        let Some(wheel) = event.dyn_ref::<WheelEvent>().filter(|wheel| wheel.delta_y().abs() > wheel.delta_x().abs())
        else {
            return;
        };
        if wheel.delta_y() < 0.0 && Date::now() - self.followed_at.get() < SCROLL_OVERRIDE_WINDOW_MS {
            self.wheeled_at.set(Date::now());
            self.set_following(false);
        } else if wheel.delta_y() > 0.0 && self.has_spacer.get() && self.measure().distance_to_end <= ROUNDING {
            // At the end of the spacer, the wheel causes no scroll event.
            self.resume_following();
        }
    }

    /// What the user opens must stay under the pointer. If the end is still in view afterwards, following resumes.
    fn handle_click(&self, event: &Event) {
        let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
        let target = target.filter(|target| self.scroller.contains(Some(target)));
        if target.is_some_and(|target| matches!(target.closest(OPENERS), Ok(Some(_)))) {
            self.set_following(false);
        }
    }

    /// Find-in-page reveals its match and scrolls to it within one frame, whose resize would scroll back to the end.
    fn handle_match(&self, _: &Event) {
        self.set_following(false);
        self.set_spacer_height(Some(self.scroll_top() + f64::from(self.height.get())));
    }

    fn set_following(&self, is_following: bool) {
        if self.is_following.replace(is_following) != is_following {
            self.on_change.emit(is_following);
            if is_following {
                self.set_spacer_height(None);
                self.pending_updates.take().iter().for_each(UseForceUpdateHandle::force_update);
            }
        }
    }

    fn go_to_end(&self, from: Position) {
        // A little past it, since the sizes were rounded.
        self.scroller.set_scroll_top((from.top + from.distance_to_end + 2.0 * ROUNDING) as _);
        self.followed_at.set(Date::now());
        self.top.set(self.scroll_top());
    }

    fn scroll_top(&self) -> f64 {
        self.scroller.scroll_top().into()
    }

    fn measure(&self) -> Position {
        let (top, height) = (self.scroll_top(), self.scroller.client_height());
        Position { top, height, distance_to_end: f64::from(self.scroller.scroll_height() - height) - top }
    }
}
