//! Files that are pasted into the composer, or dropped anywhere on the widget.

use gloo::events::{EventListener, EventListenerOptions};
use wasm_bindgen::JsCast;
use web_sys::{ClipboardEvent, DataTransfer, DragEvent, Element, Event, File, FileList, Node};

use super::Attachments;

/// Takes files until the listeners are dropped.
pub fn listen(attachments: &Attachments, field: &Element) -> Vec<EventListener> {
    let widget = field.closest("[data-part=chatbot]").ok().flatten().unwrap_or_else(|| field.clone());
    let on = |target: &Element, name: &'static str, handle: fn(&Attachments, &Event)| {
        let (attachments, options) = (attachments.clone(), EventListenerOptions::enable_prevent_default());
        EventListener::new_with_options(target, name, options, move |event| handle(&attachments, event))
    };
    let mut listeners = vec![on(field, "paste", paste)];
    if attachments.is_draft {
        listeners.extend([
            on(&widget, "dragover", drag_over),
            on(&widget, "dragleave", drag_leave),
            on(&widget, "drop", drop_files),
        ]);
    }
    listeners
}

pub fn list_files(list: Option<FileList>) -> Vec<File> {
    list.map(|list| (0..list.length()).filter_map(|index| list.get(index)).collect()).unwrap_or_default()
}

fn paste(attachments: &Attachments, event: &Event) {
    let Some(data) = event.unchecked_ref::<ClipboardEvent>().clipboard_data() else { return };
    // Office suites add a picture of the text that was copied, and the text is what the user means.
    if has_type(&data, "Files") && !(has_type(&data, "text/plain") && has_type(&data, "text/html")) {
        event.prevent_default();
        attachments.add(list_files(data.files()));
    }
}

fn drag_over(attachments: &Attachments, event: &Event) {
    if claim_file_drag(event).is_some() {
        set_dropping(attachments, true);
    }
}

fn drag_leave(attachments: &Attachments, event: &Event) {
    let widget = event.current_target().map(JsCast::unchecked_into::<Node>);
    let entered = event.unchecked_ref::<DragEvent>().related_target().and_then(|target| target.dyn_into().ok());
    if !widget.is_some_and(|widget| widget.contains(entered.as_ref())) {
        set_dropping(attachments, false);
    }
}

fn drop_files(attachments: &Attachments, event: &Event) {
    set_dropping(attachments, false);
    if let Some(data) = claim_file_drag(event) {
        attachments.add(list_files(data.files()));
    }
}

/// Claims a drag of files, which the browser would otherwise open in place of the page. Dragged text is left alone.
fn claim_file_drag(event: &Event) -> Option<DataTransfer> {
    let data = event.unchecked_ref::<DragEvent>().data_transfer().filter(|data| has_type(data, "Files"))?;
    event.prevent_default();
    Some(data)
}

fn has_type(data: &DataTransfer, kind: &str) -> bool {
    data.types().includes(&kind.into(), 0)
}

fn set_dropping(attachments: &Attachments, is_dropping: bool) {
    if attachments.state.borrow().is_dropping != is_dropping {
        attachments.change(|state| state.is_dropping = is_dropping);
    }
}
