//! Mounts the messages near the viewport of a long thread, and replaces the others by placeholders.
//!
//! A placeholder has the height and the text of its message, so scrolling, find-in-page, selection and screen readers
//! reach the whole conversation. A message stays mounted while it has the focus or an end of the selection, and for
//! good once the user has operated one of its controls.

use std::{
    cell::{Cell, RefCell},
    ops::Range,
    rc::Rc,
};

use gloo::{events::EventListener, timers::callback::Timeout};
use wasm_bindgen::JsCast;
use web_sys::{Element, Event, HtmlElement, KeyboardEvent, Node};
use yew::{TargetCast, UseForceUpdateHandle};

use super::{
    auto_scroll::{AutoScroll, SharedAutoScroll},
    selection::read_selection,
    slot::{find_slot_element, find_slot_index},
    slots::Slots,
    viewport::{Viewport, discard_skipped_layout, measure_extent},
};
use crate::{
    model::PAGE,
    ui::{focus_restore::find_focused_descendant, incremental_render::FRAME_MS},
};

/// In a thread of up to this many messages, all end up mounted.
const MAX_FULLY_MOUNTED: usize = 4 * PAGE;
/// Messages within this many viewport heights are mounted.
const MOUNT_MARGIN: f64 = 1.0;
/// Messages beyond this many are unmounted. The browser lays out a placeholder that is nearer than 1.5.
const UNMOUNT_MARGIN: f64 = 2.0;
/// This many messages around the visible ones are mounted at any distance, so that a screen reader's cursor arrives
/// at a mounted one.
const NEIGHBOR_COUNT: usize = 2;
/// The same around the focused message, for Tab. Keys that repeat can be several ahead of the rendering.
const FOCUS_NEIGHBOR_COUNT: usize = 8;
/// How many messages one render mounts.
const BATCH_SIZE: usize = 2;
/// By this long after an unmount, the browser has either painted the message's page or begun to skip it.
const DISCARD_DELAY_MS: u32 = 250;
/// A click on one of these may change state that only the message's components hold.
const CONTROLS: &str = "button, summary, input, select, label";
/// Elements that have state without such a click.
const STATEFUL_ELEMENTS: &str = "details[open], textarea, audio, video";

pub struct Virtualizer {
    scroller: Element,
    slots: Rc<RefCell<Slots>>,
    auto_scroll: SharedAutoScroll,
    update: UseForceUpdateHandle,
    /// `slots` has changed, and the DOM does not reflect that yet.
    is_render_pending: Cell<bool>,
    /// The visible slot that the current render must not move, and its position.
    anchor: RefCell<Option<(Element, f64)>>,
    first_index: Cell<usize>,
    next_step: RefCell<Option<Timeout>>,
    /// The index and element of the placeholder that shows a match of find-in-page. Mounting it would remove the
    /// browser's highlight, so that waits for the user's next input.
    revealed: RefCell<Option<(usize, Element)>>,
    listeners: RefCell<Vec<EventListener>>,
}

impl Virtualizer {
    /// `update` renders the list of `slots` in `scroller`.
    pub fn new(
        scroller: Element,
        slots: Rc<RefCell<Slots>>,
        auto_scroll: SharedAutoScroll,
        update: UseForceUpdateHandle,
    ) -> Rc<Self> {
        let virtualizer = Rc::new(Self {
            scroller,
            slots,
            auto_scroll,
            update,
            is_render_pending: Cell::default(),
            anchor: RefCell::default(),
            first_index: Cell::default(),
            next_step: RefCell::default(),
            revealed: RefCell::default(),
            listeners: RefCell::default(),
        });
        let listen = |name: &'static str, handle: fn(&Rc<Self>, &Event)| {
            let weak = Rc::downgrade(&virtualizer);
            EventListener::new(&virtualizer.scroller, name, move |event| {
                weak.upgrade().iter().for_each(|virtualizer| handle(virtualizer, event));
            })
        };
        virtualizer.listeners.replace(vec![
            listen("beforematch", |virtualizer, event| virtualizer.handle_match(event)),
            listen("click", Self::handle_click),
            listen("wheel", Self::handle_input),
            listen("touchmove", Self::handle_input),
            listen("keydown", Self::handle_keydown),
            listen("focusin", |virtualizer, _| virtualizer.schedule_step()),
        ]);
        virtualizer
    }

    /// Call while the list renders from `first_index` on.
    pub fn begin_render(self: &Rc<Self>, first_index: usize) {
        let has_prepended = self.first_index.replace(first_index) != first_index;
        if (self.is_render_pending.get() || has_prepended) && self.anchor.borrow().is_none() {
            self.anchor.replace(self.find_anchor());
            // During a slow render, Yew lets the browser paint before it runs effects. A microtask precedes that.
            let virtualizer = self.clone();
            wasm_bindgen_futures::spawn_local(async move { virtualizer.restore_anchor() });
        }
    }

    /// Call from an effect of each render.
    pub fn finish_render(self: &Rc<Self>) {
        self.restore_anchor();
        self.anchor.take();
        self.is_render_pending.set(false);
        self.mount_visible();
    }

    /// Call after the user has scrolled.
    pub fn handle_scroll(self: &Rc<Self>) {
        if let Some((element, top)) = &mut *self.anchor.borrow_mut() {
            *top = measure_extent(element).start;
        }
        self.mount_visible();
    }

    fn restore_anchor(&self) {
        if let Some((element, top)) = self.anchor.borrow().as_ref().filter(|(element, _)| element.is_connected()) {
            let shift = measure_extent(element).start - top;
            self.auto_scroll.borrow().iter().for_each(|auto_scroll| auto_scroll.compensate(shift));
        }
    }

    /// Mounts the visible messages before the next paint, and schedules the remaining work.
    fn mount_visible(self: &Rc<Self>) {
        if self.is_render_pending.get() || self.is_fully_mounted() {
            return;
        }
        let selected = self.reveal_selection();
        let Some(visible) = self.find_visible_slots() else { return };
        self.slots.borrow_mut().set_visible(visible.clone());
        // The messages next to the anchor come first, since they push the others out of view.
        let has_changed = if self.is_following() {
            self.mount_batch(&mut visible.rev(), &selected)
        } else {
            self.mount_batch(&mut visible.into_iter(), &selected)
        };
        if has_changed {
            self.next_step.take();
            self.request_render();
        } else {
            self.schedule_step();
        }
    }

    /// Updates the mounted messages in a later task. A `ResizeObserver` callback must not do so itself.
    pub fn schedule_step(self: &Rc<Self>) {
        let weak = Rc::downgrade(self);
        self.next_step.borrow_mut().get_or_insert_with(|| {
            Timeout::new(FRAME_MS, move || {
                if let Some(virtualizer) = weak.upgrade() {
                    virtualizer.next_step.take();
                    virtualizer.run_step();
                }
            })
        });
    }

    /// Mounts a batch of nearby messages, and unmounts the distant ones.
    fn run_step(&self) -> Option<()> {
        if self.is_render_pending.get() || self.is_fully_mounted() {
            return None;
        }
        let selected = self.reveal_selection();
        let viewport = self.measure_viewport(UNMOUNT_MARGIN)?;
        let visible = viewport.find_slots(0.0)?;
        let slot_count = self.slots.borrow().len();
        let [near, retained] = [MOUNT_MARGIN, UNMOUNT_MARGIN].map(|margin| match viewport.find_slots(margin) {
            Some(range) if slot_count > MAX_FULLY_MOUNTED => range,
            _ => 0..slot_count,
        });
        let required = [
            visible.clone(),
            add_neighbors(visible.clone(), NEIGHBOR_COUNT),
            self.find_focus_neighbors(),
            self.slots.borrow().find_last_turn(),
        ];

        let is_retained = |index: &usize| {
            retained.contains(index) || selected.contains(index) || required.iter().any(|range| range.contains(index))
        };
        let distant: Vec<_> = self.slots.borrow().list_unmountable().filter(|index| !is_retained(index)).collect();
        let has_unmounted = self.unmount(&distant);
        let nearby = (near.start..visible.start).rev().chain(visible.end..near.end);
        if self.mount_batch(&mut required.into_iter().flatten().chain(nearby), &selected) || has_unmounted {
            self.request_render();
        }
        Some(())
    }

    /// Mounts the first placeholders among `indexes`, and returns whether there were any.
    fn mount_batch(&self, indexes: &mut dyn Iterator<Item = usize>, selected: &[usize]) -> bool {
        let (mut slots, revealed) = (self.slots.borrow_mut(), self.revealed_index());
        let replaceable = indexes.filter(|index| Some(*index) != revealed && !selected.contains(index));
        replaceable.filter(|&index| slots.mount(index)).take(BATCH_SIZE).count() > 0
    }

    /// Unmounts those of `indexes` that have no state, and returns whether there were any.
    fn unmount(&self, indexes: &[usize]) -> bool {
        let stateless =
            indexes.iter().map(|&index| (index, find_slot_element(&self.scroller, index))).filter(|(_, element)| {
                element.as_ref().is_none_or(|element| element.query_selector(STATEFUL_ELEMENTS) == Ok(None))
            });
        // All heights are read before any is written, which would invalidate the layout.
        let measured: Vec<_> =
            stateless.map(|(index, element)| (index, element.map(|it| (measure_extent(&it), it)))).collect();
        for (index, measurement) in &measured {
            if let Some((extent, element)) = measurement {
                // Through the CSSOM, since a strict CSP rejects a `style` attribute.
                let height = format!("{}px", (extent.end - extent.start).round() as u32);
                _ = element.unchecked_ref::<HtmlElement>().style().set_property("contain-intrinsic-height", &height);
                let element = element.clone();
                Timeout::new(DISCARD_DELAY_MS, move || discard_skipped_layout(&element)).forget();
            }
            self.slots.borrow_mut().unmount(*index);
        }
        !measured.is_empty()
    }

    fn request_render(&self) {
        self.is_render_pending.set(true);
        self.update.force_update();
    }

    /// Prefers a slot that shows its content. `None` while the thread follows its end.
    fn find_anchor(&self) -> Option<(Element, f64)> {
        if self.is_following() {
            return None;
        }
        let visible = self.find_visible_slots()?;
        let revealed = self.revealed_index().filter(|index| visible.contains(index));
        let elements: Vec<_> =
            revealed.into_iter().chain(visible).filter_map(|index| find_slot_element(&self.scroller, index)).collect();
        let shows_content = |element: &&Element| element.query_selector(":scope > [hidden]") == Ok(None);
        let element = elements.iter().find(shows_content).or(elements.first())?;
        Some((element.clone(), measure_extent(element).start))
    }

    fn find_visible_slots(&self) -> Option<Range<usize>> {
        self.measure_viewport(0.0)?.find_slots(0.0)
    }

    fn measure_viewport(&self, margin: f64) -> Option<Viewport> {
        // Measuring lays the thread out, which may clamp the scroll position. Unobserved, that would count as the
        // user's scrolling once the content has grown again.
        self.auto_scroll.borrow().iter().for_each(AutoScroll::keep_at_end);
        Viewport::measure(&self.scroller, margin)
    }

    /// The indexes of the slots whose replacement would alter the selection. A placeholder among them is revealed.
    fn reveal_selection(&self) -> Vec<usize> {
        let Some(selection) = read_selection(&self.scroller) else { return Vec::new() };
        let find_index = |node: Option<Node>| {
            let index = find_slot_index(&self.scroller, &node?)?;
            if self.slots.borrow().is_placeholder(index) {
                // A caret matters only in a mounted message, from which Shift+click may extend it.
                if selection.is_collapsed() {
                    return None;
                }
                find_slot_element(&self.scroller, index)?.first_element_child()?.remove_attribute("hidden").ok()?;
            }
            Some(index)
        };
        [selection.anchor_node(), selection.focus_node()].into_iter().filter_map(find_index).collect()
    }

    fn handle_match(&self, event: &Event) {
        self.mount_revealed(&[]);
        let target = event.target_unchecked_into::<Element>();
        self.revealed.replace(find_slot_index(&self.scroller, &target).map(|index| (index, target)));
    }

    fn handle_click(self: &Rc<Self>, event: &Event) {
        // A handler may have removed the target, so its ancestors come from the event's path.
        let mut path = event.composed_path().into_iter().filter_map(|target| target.dyn_into::<Element>().ok());
        if path.any(|element| element.matches(CONTROLS) == Ok(true))
            && let Some(index) = path.find_map(|element| find_slot_index(&self.scroller, &element))
        {
            self.slots.borrow_mut().pin(index);
        }
        self.handle_input(event);
        self.schedule_step();
    }

    /// The timer of the next step would fall behind a Tab that repeats.
    fn handle_keydown(self: &Rc<Self>, event: &Event) {
        self.handle_input(event);
        if event.dyn_ref::<KeyboardEvent>().is_some_and(|event| event.key() == "Tab") {
            let (mut neighbors, selected) = (self.find_focus_neighbors(), self.reveal_selection());
            while self.mount_batch(&mut neighbors, &selected) {
                self.request_render();
            }
        }
    }

    fn find_focus_neighbors(&self) -> Range<usize> {
        let index = find_focused_descendant(&self.scroller).and_then(|it| find_slot_index(&self.scroller, &it));
        index.map_or_default(|index| add_neighbors(index..index + 1, FOCUS_NEIGHBOR_COUNT))
    }

    fn handle_input(self: &Rc<Self>, _: &Event) {
        if self.revealed_index().is_some() {
            self.mount_revealed(&self.reveal_selection());
        }
    }

    /// Mounts the message of the revealed placeholder, unless its index is among `selected`.
    fn mount_revealed(&self, selected: &[usize]) {
        if let Some(index) = self.revealed_index().filter(|index| !selected.contains(index)) {
            self.revealed.take();
            self.slots.borrow_mut().mount(index);
            self.request_render();
        }
    }

    fn revealed_index(&self) -> Option<usize> {
        self.revealed.borrow().as_ref().filter(|(_, element)| element.is_connected()).map(|&(index, _)| index)
    }

    fn is_following(&self) -> bool {
        self.auto_scroll.borrow().as_ref().is_none_or(AutoScroll::is_following)
    }

    fn is_fully_mounted(&self) -> bool {
        let slots = self.slots.borrow();
        slots.len() <= MAX_FULLY_MOUNTED && !(0..slots.len()).any(|index| slots.is_placeholder(index))
    }
}

fn add_neighbors(indexes: Range<usize>, count: usize) -> Range<usize> {
    indexes.start.saturating_sub(count)..indexes.end + count
}
