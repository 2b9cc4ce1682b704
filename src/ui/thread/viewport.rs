//! Measures which slots are in or near the visible part of the thread.

use std::{iter, ops::Range};

use js_sys::{Object, Reflect};
use wasm_bindgen::prelude::*;
use web_sys::{Element, HtmlElement};

use super::slot::find_slot_index;

#[wasm_bindgen]
extern "C" {
    type MeasurableElement;
    #[wasm_bindgen(method, js_name = getBoundingClientRect)]
    fn bounding_rect(this: &MeasurableElement) -> Rect;
    #[wasm_bindgen(method, js_name = checkVisibility)]
    fn check_visibility(this: &MeasurableElement, options: &Object) -> bool;

    type Rect;
    #[wasm_bindgen(method, getter)]
    fn top(this: &Rect) -> f64;
    #[wasm_bindgen(method, getter)]
    fn bottom(this: &Rect) -> f64;
}

/// The vertical extent of `element`, in pixels from the top of the window.
pub fn measure_extent(element: &Element) -> Range<f64> {
    let rect = element.unchecked_ref::<MeasurableElement>().bounding_rect();
    rect.top()..rect.bottom()
}

/// Call after removing the content of `slot`. Chromium does not update the layout of a page that it skips, and that
/// layout retains the removed nodes. Another `display` discards it, and does not change the size of a skipped page.
pub fn discard_skipped_layout(slot: &Element) {
    let options = Object::new();
    _ = Reflect::set(&options, &"contentVisibilityAuto".into(), &JsValue::TRUE);
    let is_rendered = |element: &Element| element.unchecked_ref::<MeasurableElement>().check_visibility(&options);
    if !is_rendered(slot)
        && let Some(page) = iter::successors(slot.parent_element(), |page| page.parent_element()).find(is_rendered)
        && page.matches(".ycb-page") == Ok(true)
    {
        let style = page.unchecked_ref::<HtmlElement>().style();
        _ = style.set_property("display", "grid");
        measure_extent(&page);
        _ = style.remove_property("display");
    }
}

pub struct Viewport {
    extent: Range<f64>,
    /// The index and extent of each slot that was measured, in order.
    slots: Vec<(usize, Range<f64>)>,
}

impl Viewport {
    /// Measures the slots within `margin` viewport heights. `None` while `scroller` is not displayed.
    pub fn measure(scroller: &Element, margin: f64) -> Option<Self> {
        let extent = Some(measure_extent(scroller)).filter(|extent| !extent.is_empty())?;
        let mut viewport = Self { extent, slots: Vec::new() };
        viewport.collect_slots(scroller, &scroller.first_element_child()?, margin);
        Some(viewport)
    }

    /// The indexes of the slots within `margin` viewport heights, which must not exceed the measured margin.
    pub fn find_slots(&self, margin: f64) -> Option<Range<usize>> {
        let mut indexes = self.slots.iter().filter(|(_, extent)| self.is_near(extent, margin)).map(|&(index, _)| index);
        let first = indexes.next()?;
        Some(first..indexes.next_back().unwrap_or(first) + 1)
    }

    fn is_near(&self, extent: &Range<f64>, margin: f64) -> bool {
        let distance = margin * (self.extent.end - self.extent.start);
        extent.end > self.extent.start - distance && extent.start < self.extent.end + distance
    }

    /// Descends only into nearby pages, since measuring a slot lays out a page that the browser skips.
    fn collect_slots(&mut self, scroller: &Element, parent: &Element, margin: f64) {
        for child in iter::successors(parent.first_element_child(), Element::next_element_sibling) {
            let extent = measure_extent(&child);
            if self.is_near(&extent, margin) {
                match find_slot_index(scroller, &child) {
                    Some(index) => self.slots.push((index, extent)),
                    None => self.collect_slots(scroller, &child, margin),
                }
            }
        }
    }
}
