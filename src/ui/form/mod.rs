//! Renders a [`Form`], and holds what the user has entered in it.

mod control;
mod field;
mod pattern;

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use field::FormField;
use pattern::matches_pattern;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

use super::context::use_locale;
use crate::{
    model::{Json, Shared},
    presentation::{
        form::{FieldValue, Form},
        i18n::Locale,
    },
};

/// The state of one form. Every change renders the component that called [`use_form`].
#[derive(Clone)]
pub struct FormHandle {
    form: Shared<Form>,
    state: Rc<FormState>,
    update: UseForceUpdateHandle,
    on_change: Callback<Vec<FieldValue>>,
}

impl PartialEq for FormHandle {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.state, &other.state) && self.on_change == other.on_change
    }
}

struct FormState {
    /// Prefixes element ids.
    id: usize,
    values: RefCell<Vec<FieldValue>>,
    /// Errors show only after the first attempt to submit, and from then on follow each change.
    shows_errors: Cell<bool>,
}

/// Another `form` starts from its initial values.
#[hook]
pub fn use_form(form: &Shared<Form>) -> FormHandle {
    thread_local!(static NEXT_ID: Cell<usize> = const { Cell::new(0) });
    let state = use_memo(form.clone(), |form| FormState {
        id: NEXT_ID.replace(NEXT_ID.get() + 1),
        values: form.initial_values().into(),
        shows_errors: Cell::new(false),
    });
    FormHandle { form: form.clone(), state, update: use_force_update(), on_change: Callback::noop() }
}

impl FormHandle {
    pub fn values(&self) -> Vec<FieldValue> {
        self.state.values.borrow().clone()
    }

    pub fn render_fields(&self, is_disabled: bool, locale: &Locale) -> Html {
        let values = self.state.values.borrow();
        let errors =
            self.state.shows_errors.get().then(|| self.form.validate_values(&values, matches_pattern).err()).flatten();
        let has_required_field = self.form.fields.iter().any(|field| !field.may_be_blank());
        let fields = self.form.fields.iter().zip(values.iter()).enumerate().map(|(index, (field, value))| {
            let error = errors.iter().flatten().find(|(error_index, _)| *error_index == index);
            html! {
                <FormField key={format!("{}-{index}", self.state.id)} handle={self.clone()} {index} value={value.clone()}
                    error={error.map(|(_, error)| error.format_message(locale))}
                    shows_optional={has_required_field && field.may_be_blank()} {is_disabled} />
            }
        });
        fields.collect()
    }

    /// Returns the value of the `<form>` `element`, or shows the errors and focuses the first.
    fn validate(&self, element: &Element) -> Option<Json> {
        let find_in_field = |index: usize, selector: &str| {
            element.query_selector(&format!("[data-field='{index}'] {selector}")).ok().flatten()
        };
        for (index, value) in self.state.values.borrow_mut().iter_mut().enumerate() {
            // An input reports an empty value for an incomplete date or number.
            value.is_malformed = find_in_field(index, "input:invalid").is_some();
        }
        let errors = match self.form.validate_values(&self.values(), matches_pattern) {
            Ok(json) => return Some(json),
            Err(errors) => errors,
        };
        self.state.shows_errors.set(true);
        self.update.force_update();
        // This also scrolls the field into view.
        _ = find_in_field(errors.first()?.0, ":is(input, textarea, select)")?.unchecked_into::<HtmlElement>().focus();
        None
    }

    fn edit_value(&self, index: usize, edit: impl FnMut(&mut FieldValue)) {
        self.state.values.borrow_mut().get_mut(index).into_iter().for_each(edit);
        self.on_change.emit(self.values());
        self.update.force_update();
    }
}

#[derive(Properties, PartialEq)]
pub struct SchemaFormProps {
    pub form: Shared<Form>,
    /// The accessible name.
    pub label: AttrValue,
    /// The value of `data-part`.
    #[prop_or_default]
    pub part: Option<&'static str>,
    pub submit_label: AttrValue,
    pub is_submit_disabled: bool,
    /// Called only with a value that satisfies the schema.
    pub on_submit: Callback<Json>,
    /// Called with the value of every field after each edit.
    #[prop_or_default]
    pub on_change: Callback<Vec<FieldValue>>,
    /// Further buttons.
    pub children: Html,
}

#[component]
pub fn SchemaForm(props: &SchemaFormProps) -> Html {
    let (locale, handle) = (use_locale(), use_form(&props.form));
    let handle = FormHandle { on_change: props.on_change.clone(), ..handle };
    let fields = handle.render_fields(false, &locale);
    let on_submit = props.on_submit.clone();
    let onsubmit = move |event: SubmitEvent| {
        event.prevent_default();
        // The widget may be inside a form of the host's.
        event.stop_propagation();
        handle.validate(&event.target_unchecked_into()).into_iter().for_each(|json| on_submit.emit(json));
    };
    html! {
        <form class="ycb-form" data-part={props.part} aria-label={&props.label} novalidate=true {onsubmit}>
            <div class="ycb-form-fields">{ fields }</div>
            <div class="ycb-buttons ycb-approval-answers">
                <button type="submit" class="ycb-button ycb-primary" data-part="input-submit"
                    disabled={props.is_submit_disabled}>{ &props.submit_label }</button>
                { props.children.clone() }
            </div>
        </form>
    }
}
