//! The inputs of a field.

use js_sys::Date;
use web_sys::{HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

use super::field::FieldView;
use crate::presentation::form::{ChoiceOption, Control, FieldValue, TextFormat};

impl FieldView<'_> {
    /// The control of a field that has one label.
    pub fn render_input(&self) -> Html {
        let (id, name, value) = (&self.id, &self.field.name, self.value.text.clone());
        let described_by = self.list_description_ids();
        let is_invalid = self.error.is_some().then_some("true");
        let is_required = (!self.field.may_be_blank()).then_some("true");
        let input_type = match &self.field.control {
            Control::Choice { options, .. } => return self.render_select(options),
            control @ (Control::Json | Control::Text(TextFormat::Multiline)) => {
                let is_json = matches!(control, Control::Json);
                return html! {
                    <textarea {id} {name} class={classes!("ycb-field", is_json.then_some("ycb-form-json"))} rows="3"
                        dir="auto" spellcheck={is_json.then_some("false")} aria-describedby={described_by}
                        aria-invalid={is_invalid} aria-required={is_required} disabled={self.is_disabled} {value}
                        oninput={self.handle_text_input(|text| text)} />
                };
            }
            // Not controlled, because a partly typed date does not survive the conversion.
            Control::Text(TextFormat::DateTime) => {
                return html! {
                    <input {id} {name} type="datetime-local" class="ycb-field" aria-describedby={described_by}
                        aria-invalid={is_invalid} aria-required={is_required} disabled={self.is_disabled}
                        ~defaultValue={convert_to_local_time(&self.field.initial_value.text)}
                        oninput={self.handle_text_input(convert_to_utc)} />
                };
            }
            Control::Text(TextFormat::Date) => "date",
            Control::Text(TextFormat::Email) => "email",
            Control::Text(TextFormat::Url) => "url",
            Control::Text(TextFormat::Password) => "password",
            Control::Number { .. } => "number",
            Control::Text(TextFormat::Plain) | Control::Checkbox => "text",
        };
        html! {
            <input {id} {name} type={input_type} class="ycb-field" step={(input_type == "number").then_some("any")}
                dir={(input_type == "text").then_some("auto")} autocomplete="off" aria-describedby={described_by}
                aria-invalid={is_invalid} aria-required={is_required} disabled={self.is_disabled} {value}
                oninput={self.handle_text_input(|text| text)} />
        }
    }

    pub fn render_checkbox(&self) -> Html {
        html! {
            <input type="checkbox" name={&self.field.name} checked={!self.value.selected.is_empty()}
                aria-describedby={self.list_description_ids()} disabled={self.is_disabled} oninput={self.handle_toggle(0)} />
        }
    }

    pub fn render_options(&self, options: &[ChoiceOption], is_multiple: bool) -> Html {
        let is_compact = options.iter().all(|option| option.description.is_none());
        let labels = options.iter().enumerate().map(|(index, option)| {
            html! {
                <label class="ycb-choice">
                    <input type={if is_multiple { "checkbox" } else { "radio" }} name={&self.field.name}
                        value={format_option_value(option)} checked={self.value.selected.contains(&index)}
                        oninput={self.handle_toggle(index)} />
                    <span dir="auto">
                        { option.format_label(self.locale) }
                        if let Some(description) = &option.description {
                            <span class="ycb-form-hint">{ description }</span>
                        }
                    </span>
                </label>
            }
        });
        html! { <div class={classes!("ycb-choices", is_compact.then_some("ycb-compact"))}>{ labels.collect::<Html>() }</div> }
    }

    pub fn render_other_input(&self) -> Html {
        let label = self.locale.text("question-other");
        html! {
            <input type="text" class="ycb-field" data-part="input-other" dir="auto" autocomplete="off" aria-label={&label}
                placeholder={label} value={self.value.text.clone()} oninput={self.handle_text_input(|text| text)} />
        }
    }

    fn render_select(&self, options: &[ChoiceOption]) -> Html {
        let (handle, field_index) = (self.handle.clone(), self.index);
        let onchange = move |event: Event| {
            // The first `<option>` is the placeholder.
            let index = usize::try_from(event.target_unchecked_into::<HtmlSelectElement>().selected_index() - 1);
            handle.edit_value(field_index, |value| {
                *value = FieldValue { selected: index.into_iter().collect(), ..FieldValue::default() };
            });
        };
        html! {
            <select id={&self.id} name={&self.field.name} class="ycb-field" aria-describedby={self.list_description_ids()}
                aria-invalid={self.error.is_some().then_some("true")} disabled={self.is_disabled} {onchange}>
                <option value="" selected={self.value.selected.is_empty()}>{ self.locale.text("form-choose") }</option>
                for (index, option) in options.iter().enumerate() {
                    <option value={format_option_value(option)} selected={self.value.selected.contains(&index)}>
                        { option.format_label(self.locale) }
                    </option>
                }
            </select>
        }
    }

    fn handle_toggle(&self, option_index: usize) -> Callback<InputEvent> {
        let (handle, index) = (self.handle.clone(), self.index);
        Callback::from(move |_| {
            handle.edit_value(index, |value| handle.form.fields[index].toggle_option(value, option_index))
        })
    }

    fn handle_text_input(&self, convert: fn(String) -> String) -> Callback<InputEvent> {
        let (handle, index) = (self.handle.clone(), self.index);
        Callback::from(move |event: InputEvent| {
            // A `<textarea>` has the same property.
            let text = convert(event.target_unchecked_into::<HtmlInputElement>().value());
            handle.edit_value(index, |value| handle.form.fields[index].set_text(value, text.clone()));
        })
    }
}

fn format_option_value(option: &ChoiceOption) -> String {
    option.value.view().text().as_deref().unwrap_or(option.value.as_str()).to_owned()
}

/// Converts the value of a `datetime-local` input to RFC 3339. Empty if it is invalid.
fn convert_to_utc(local: String) -> String {
    format_iso(Date::parse(&local))
}

/// The inverse of [`convert_to_utc`], to the minute.
fn convert_to_local_time(timestamp: &str) -> String {
    let date = Date::new(&timestamp.into());
    format_iso(date.get_time() - date.get_timezone_offset() * 60_000.0).chars().take("2000-01-01T00:00".len()).collect()
}

fn format_iso(unix_ms: f64) -> String {
    let date = Date::new(&unix_ms.into());
    if date.get_time().is_nan() { String::new() } else { date.to_iso_string().into() }
}
