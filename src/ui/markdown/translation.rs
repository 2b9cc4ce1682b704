//! Keeps a streaming text intact under browser translation.
//!
//! A translator replaces text nodes with nodes of its own. Yew would then update the detached originals, and panic when
//! it inserts a node before one. After such a mutation, a block that is rendered again gets a new element instead.
//! Blocks that no longer change keep their translation.

use std::cell::{Cell, OnceCell};

use js_sys::{Array, Object, Reflect};
use wasm_bindgen::prelude::*;
use web_sys::{Node, NodeList};
use yew::{prelude::*, virtual_dom::VTag};

#[wasm_bindgen]
extern "C" {
    type MutationObserver;
    #[wasm_bindgen(constructor)]
    fn new(callback: &JsValue) -> MutationObserver;
    #[wasm_bindgen(method)]
    fn observe(this: &MutationObserver, target: &Node, options: &Object);
    #[wasm_bindgen(method, js_name = takeRecords)]
    fn take_records(this: &MutationObserver) -> Array;

    type MutationRecord;
    #[wasm_bindgen(method, getter, js_name = removedNodes)]
    fn removed_nodes(this: &MutationRecord) -> NodeList;
}

thread_local! {
    /// Created by an effect, so it stays empty in server-side rendering.
    static OBSERVER: OnceCell<MutationObserver> = const { OnceCell::new() };
    /// Incremented whenever code other than Yew removes text nodes.
    static GENERATION: Cell<usize> = const { Cell::new(0) };
    /// True from the render of a text container until the next microtask. Mutations in that interval are Yew's.
    static IS_RENDERING: Cell<bool> = const { Cell::new(false) };
}

/// Observes the descendants of the element that the returned reference is attached to.
#[hook]
pub fn use_translation_observer() -> NodeRef {
    let root = use_node_ref();
    use_effect_with(root.clone(), |root| root.get().iter().for_each(observe_subtree));
    root
}

/// Renders `element`, which has text nodes as children, with a key that changes after each translation.
pub fn render_text_container(mut element: VTag) -> Html {
    OBSERVER.with(|observer| observer.get().into_iter().for_each(start_render));
    match GENERATION.get() {
        0 => element.into(),
        generation => {
            element.key = Some(generation.into());
            // Siblings have the same key, so each needs a list of its own.
            Html::from_iter([element])
        }
    }
}

fn observe_subtree(root: &Node) {
    let options = Object::new();
    for name in ["childList", "subtree"] {
        _ = Reflect::set(&options, &name.into(), &JsValue::TRUE);
    }
    let create_observer = || MutationObserver::new(&Closure::<dyn Fn(Array)>::new(handle_records).into_js_value());
    OBSERVER.with(|observer| observer.get_or_init(create_observer).observe(root, &options));
}

fn start_render(observer: &MutationObserver) {
    if IS_RENDERING.get() {
        return;
    }
    handle_records(observer.take_records());
    IS_RENDERING.set(true);
    wasm_bindgen_futures::spawn_local(async {
        OBSERVER.with(|observer| observer.get().map(MutationObserver::take_records));
        IS_RENDERING.set(false);
    });
}

fn handle_records(records: Array) {
    let removes_text = |record: JsValue| {
        let nodes = record.unchecked_into::<MutationRecord>().removed_nodes();
        (0..nodes.length()).filter_map(|index| nodes.get(index)).any(|node| node.node_type() == Node::TEXT_NODE)
    };
    if !IS_RENDERING.get() && records.iter().any(removes_text) {
        GENERATION.set(GENERATION.get() + 1);
    }
}
