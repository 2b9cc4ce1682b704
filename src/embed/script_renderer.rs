//! Renders tool calls with the exports of the site's JavaScript module: `renderToolCallGroup` and `toolRenderers`.

use std::{cell::RefCell, rc::Rc};

use js_sys::{Array, Date, Function, JSON, Object, Reflect};
use wasm_bindgen::prelude::*;
use web_sys::{HtmlElement, Node};
use yew::prelude::*;

use super::window::document;
use crate::{Chat, Json, ObjectBuilder, Outgoing, ToolCallGroupContext, ToolCallItemData, ToolRenderers};

#[derive(Clone, Default)]
pub struct ScriptRenderers {
    pub group: Option<Callback<ToolCallGroupContext, Html>>,
    tools: Vec<(String, Callback<ToolCallItemData, Html>)>,
}

impl ScriptRenderers {
    /// Returns `None` if `module` has neither export, or one that has the wrong type.
    pub fn from_module(module: &JsValue) -> Option<Self> {
        let [group, tools] = ["renderToolCallGroup", "toolRenderers"].map(|name| get_property(module, name));
        let mut renderers = Self::default();
        if !group.is_undefined() {
            let function: Function = group.clone().dyn_into().ok()?;
            renderers.group = Some((move |group| html! { <ScriptGroup function={function.clone()} {group} /> }).into());
        }
        if tools.is_object() {
            for name in Object::keys(tools.unchecked_ref::<Object>()).iter().filter_map(|name| name.as_string()) {
                let function: Function = get_property(&tools, &name).dyn_into().ok()?;
                let render = move |item| html! { <ScriptTool function={function.clone()} {item} /> };
                renderers.tools.push((name, render.into()));
            }
        }
        (tools.is_object() || (tools.is_undefined() && renderers.group.is_some())).then_some(renderers)
    }

    /// Returns `base` with the module's `toolRenderers` added, which take precedence.
    pub fn extend_tool_renderers(&self, base: ToolRenderers) -> ToolRenderers {
        self.tools
            .iter()
            .cloned()
            .fold(base, |renderers, (name, render)| renderers.with(name, move |item| render.emit(item)))
    }
}

#[derive(Properties, PartialEq)]
struct ScriptGroupProps {
    function: Function,
    group: ToolCallGroupContext,
}

#[component]
fn ScriptGroup(ScriptGroupProps { function, group }: &ScriptGroupProps) -> Html {
    let state = use_mut_ref(|| (Slot::new(), Actions::new(), Vec::<ScriptItem>::new()));
    let (slot, actions, items) = &mut *state.borrow_mut();
    items.truncate(group.items.len());
    for (index, item) in group.items.iter().enumerate() {
        match items.get_mut(index) {
            Some(script_item) => script_item.update(item),
            None => items.push(ScriptItem::new(item)),
        }
    }
    slot.title.take();
    let argument = actions.bind(group.chat.clone());
    let properties = [
        ("id", group.id.as_str().into()),
        ("summary", group.summary.as_str().into()),
        ("locale", group.locale.tag().as_str().into()),
        ("time", group.time.map(|time| Date::new(&(time as f64).into())).into()),
        ("items", items.iter().map(|item| &item.value).collect::<Array>().into()),
        ("renderDefaultContent", slot.function.as_ref().clone()),
    ];
    set_properties(&argument, &properties);

    let result = function.call2(&JsValue::NULL, &argument, &argument);
    let title = slot.title.take().filter(|_| result.is_ok());
    let default_content =
        title.map_or_else(|| group.render_default_content(), |title| group.render_default_content_with_title(title));
    let item_contents = items.iter().map(|item| (&item.slot, item.data.render_default_content()));
    render_result(result, (slot, default_content), item_contents.collect())
}

#[derive(Properties, PartialEq)]
struct ScriptToolProps {
    function: Function,
    item: ToolCallItemData,
}

#[component]
fn ScriptTool(ScriptToolProps { function, item }: &ScriptToolProps) -> Html {
    let state = use_mut_ref(|| (ScriptItem::new(item), Actions::new()));
    let (script_item, actions) = &mut *state.borrow_mut();
    script_item.update(item);
    let result = function.call2(&JsValue::NULL, &script_item.value, &actions.bind(item.chat.clone()));
    render_result(result, (&script_item.slot, item.render_default_row()), Vec::new())
}

/// Renders what a renderer returned, and the content of each slot that it has used. `default` is also the fallback.
fn render_result(result: Result<JsValue, JsValue>, default: (&Slot, Html), slots: Vec<(&Slot, Html)>) -> Html {
    let node = match result {
        Ok(value) if value.is_null() || value == false => return Html::default(),
        Ok(value) if Object::is(&value, &default.0.element) => return default.1,
        Ok(value) => match value.dyn_into::<Node>() {
            Ok(node) => wrap_fragment(node),
            Err(value) => return value.as_string().map_or(default.1, Html::from),
        },
        Err(error) => {
            gloo::console::error!("yew-chatbot: a renderer threw", error);
            return default.1;
        }
    };
    let portals = [default].into_iter().chain(slots).map(|(slot, content)| {
        let is_used = node.contains(Some(&slot.element));
        if is_used { create_portal(content, slot.element.clone().into()) } else { Html::default() }
    });
    let portals: Html = portals.collect();
    html! { <>{ Html::VRef(node) }{ portals }</> }
}

/// A `renderDefaultContent` function and the element that it returns. The element is the same on every call, so the
/// rows in it stay expanded under a new wrapper.
struct Slot {
    element: HtmlElement,
    /// The `title` of the last call.
    title: Rc<RefCell<Option<String>>>,
    function: Closure<dyn Fn(JsValue) -> HtmlElement>,
}

impl Slot {
    fn new() -> Self {
        let (element, title) = (create_container(), Rc::<RefCell<Option<String>>>::default());
        let (returned_element, requested_title) = (element.clone(), Rc::clone(&title));
        let function = Closure::new(move |overrides: JsValue| {
            requested_title.replace(get_property(&overrides, "title").as_string());
            returned_element.clone()
        });
        Self { element, title, function }
    }
}

/// A tool call as a JavaScript object, which is converted again only when the call changes.
struct ScriptItem {
    data: ToolCallItemData,
    value: JsValue,
    slot: Slot,
}

impl ScriptItem {
    fn new(data: &ToolCallItemData) -> Self {
        let slot = Slot::new();
        Self { data: data.clone(), value: convert_item(data, &slot), slot }
    }

    fn update(&mut self, data: &ToolCallItemData) {
        if self.data != *data {
            (self.data, self.value) = (data.clone(), convert_item(data, &self.slot));
        }
    }
}

fn convert_item(item: &ToolCallItemData, slot: &Slot) -> JsValue {
    let diff = item
        .diff
        .as_ref()
        .map(|diff| ObjectBuilder::new().with("added", &diff.added()).with("removed", &diff.removed()).build());
    let json = ObjectBuilder::new()
        .with("id", item.id.as_str())
        .with("name", item.call.name.as_str())
        .with("label", item.label.as_str())
        .with("status", item.status.as_str())
        .with("statusText", item.status_text.as_str())
        .with("variant", item.variant.as_str())
        .with_json("diff", diff)
        .with_json("initial", Some(item.initial.json().clone()))
        .with_json("result", item.result.as_ref().map(|result| result.json().clone()))
        .with_json("structuredResult", item.call.structured_result.clone())
        .build();
    let value = JSON::parse(json.as_str()).unwrap_or_default();
    set_properties(&value, &[("renderDefaultContent", slot.function.as_ref().clone())]);
    value
}

/// The functions `send` and `emit`. They work for as long as the call is rendered.
struct Actions {
    chat: Rc<RefCell<Option<Chat>>>,
    send: Closure<dyn Fn(JsValue, JsValue)>,
    emit: Closure<dyn Fn(JsValue, JsValue)>,
}

impl Actions {
    fn new() -> Self {
        let chat = Rc::<RefCell<Option<Chat>>>::default();
        let create_action = |action: fn(&Chat, String, &JsValue)| {
            let chat = Rc::clone(&chat);
            Closure::new(move |text: JsValue, value: JsValue| {
                let chat = chat.borrow().clone();
                if let Some((chat, text)) = chat.zip(text.as_string()) {
                    action(&chat, text, &value);
                }
            })
        };
        let send = create_action(|chat, text, options| {
            let payload = convert_to_json(&get_property(options, "payload"));
            chat.send_message(Outgoing { text, payload, ..Outgoing::default() });
        });
        let emit = create_action(|chat, name, payload| chat.emit(name, convert_to_json(payload).unwrap_or_default()));
        Self { chat, send, emit }
    }

    /// Returns a new object `{ send, emit }` that acts on `chat`.
    fn bind(&self, chat: Option<Chat>) -> JsValue {
        self.chat.replace(chat);
        let object = Object::new().into();
        set_properties(&object, &[("send", self.send.as_ref().clone()), ("emit", self.emit.as_ref().clone())]);
        object
    }
}

fn convert_to_json(value: &JsValue) -> Option<Json> {
    JSON::stringify(value).ok()?.as_string()?.parse().ok()
}

fn get_property(object: &JsValue, name: &str) -> JsValue {
    Reflect::get(object, &name.into()).unwrap_or_default()
}

fn set_properties(object: &JsValue, properties: &[(&str, JsValue)]) {
    for (name, value) in properties {
        _ = Reflect::set(object, &(*name).into(), value);
    }
}

/// A fragment empties itself when it is inserted, which would leave no node to remove later.
fn wrap_fragment(node: Node) -> Node {
    if node.node_type() != Node::DOCUMENT_FRAGMENT_NODE {
        return node;
    }
    let container = create_container();
    _ = container.append_child(&node);
    container.into()
}

fn create_container() -> HtmlElement {
    let element: HtmlElement = document().create_element("div").expect("`div` is a valid name").unchecked_into();
    _ = element.style().set_property("display", "contents");
    element
}
