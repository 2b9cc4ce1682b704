//! The label, description and error around one control.

use yew::prelude::*;

use super::FormHandle;
use crate::{
    presentation::{
        form::{Control, Field, FieldValue},
        i18n::Locale,
    },
    ui::context::use_locale,
};

/// A single choice with more options than this is a `<select>`.
const MAX_RADIO_BUTTONS: usize = 8;

#[derive(Properties, PartialEq)]
pub struct FormFieldProps {
    pub handle: FormHandle,
    pub index: usize,
    pub value: FieldValue,
    pub error: Option<AttrValue>,
    pub shows_optional: bool,
    pub is_disabled: bool,
}

/// A component, so that a key renders only its own field.
#[component]
pub fn FormField(props: &FormFieldProps) -> Html {
    let FormFieldProps { ref handle, index, ref value, ref error, shows_optional, is_disabled } = *props;
    let (field, locale) = (&handle.form.fields[index], &use_locale());
    let id = format!("ycb-form-{}-{index}", handle.state.id).into();
    FieldView { handle, index, field, value, id, error: error.clone(), shows_optional, is_disabled, locale }.render()
}

pub struct FieldView<'a> {
    pub handle: &'a FormHandle,
    pub index: usize,
    pub field: &'a Field,
    pub value: &'a FieldValue,
    /// The element id of the control.
    pub id: AttrValue,
    pub error: Option<AttrValue>,
    pub shows_optional: bool,
    pub is_disabled: bool,
    pub locale: &'a Locale,
}

impl FieldView<'_> {
    fn render(&self) -> Html {
        let Self { field, id, locale, .. } = self;
        let description = field.description.as_ref().map(|text| {
            html! { <div id={self.format_id("description")} class="ycb-form-hint" dir="auto">{ text }</div> }
        });
        let error = self.error.as_ref().map(|text| {
            html! { <div id={self.format_id("error")} class="ycb-problem" data-part="input-error" role="alert">{ text }</div> }
        });
        let [description, error] = [description, error].map(Option::unwrap_or_default);
        let index = self.index.to_string();
        match &field.control {
            Control::Choice { options, is_multiple, allows_other }
                if *is_multiple || *allows_other || options.len() <= MAX_RADIO_BUTTONS =>
            {
                html! {
                    <fieldset class="ycb-form-field" data-field={index} disabled={self.is_disabled}
                        aria-describedby={self.list_description_ids()}>
                        <legend>{ self.render_title(is_multiple.then(|| locale.text("question-several"))) }</legend>
                        { description }
                        { self.render_options(options, *is_multiple) }
                        if *allows_other && !(self.is_disabled && self.value.text.is_empty()) {
                            { self.render_other_input() }
                        }
                        { error }
                    </fieldset>
                }
            }
            Control::Checkbox => html! {
                <div class="ycb-form-field" data-field={index}>
                    <label class="ycb-form-check">{ self.render_checkbox() }{ self.render_title(None) }</label>
                    { description }
                    { error }
                </div>
            },
            control => html! {
                <div class="ycb-form-field" data-field={index}>
                    <label for={id}>{ self.render_title(matches!(control, Control::Json).then_some("JSON".into())) }</label>
                    { description }
                    { self.render_input() }
                    { error }
                </div>
            },
        }
    }

    /// The value of `aria-describedby`.
    pub fn list_description_ids(&self) -> Option<String> {
        let parts = [("error", self.error.is_some()), ("description", self.field.description.is_some())];
        let ids: Vec<_> = parts.iter().filter(|(_, exists)| *exists).map(|(part, _)| self.format_id(part)).collect();
        (!ids.is_empty()).then(|| ids.join(" "))
    }

    fn format_id(&self, part: &str) -> String {
        format!("{}-{part}", self.id)
    }

    fn render_title(&self, hint: Option<AttrValue>) -> Html {
        let is_unnamed = !self.handle.form.is_object && self.field.title.is_none();
        let title = if is_unnamed { self.locale.text("form-answer") } else { self.field.label().clone() };
        let is_optional = self.shows_optional && !matches!(self.field.control, Control::Checkbox);
        let hint = hint.or_else(|| is_optional.then(|| self.locale.text("form-optional")));
        html! {
            <>
                <span class="ycb-form-title" dir="auto">{ title }</span>
                if let Some(hint) = hint {
                    { " " }<span class="ycb-form-hint">{ hint }</span>
                }
            </>
        }
    }
}
