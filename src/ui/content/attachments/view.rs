//! Renders the attachments in the composer.

use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::{Attachments, Item, Stage, intake::list_files};
use crate::{
    model::IString,
    presentation::{
        file::{Refusal, UploadLimits, size_in_words},
        i18n::Locale,
    },
    ui::{
        button::icon_button,
        content::{actions::AGAIN, files::file_label, line, problem},
        icon::CLOSE,
        keys::first_click,
        lazy_content::lazy_html,
    },
};

const CLIP: &str = "M16.5 8v7.5a4.5 4.5 0 0 1-9 0v-9a3 3 0 0 1 6 0V15a1.5 1.5 0 0 1-3 0V8";

impl Attachments {
    /// Whether files are being dragged over the widget.
    pub fn is_dropping(&self) -> bool {
        self.state.borrow().is_dropping
    }

    /// The files and what is wrong with them, then the button that adds more. `on_leave` is told when a button that
    /// was pressed is about to go.
    pub fn view(&self, locale: &Locale, on_leave: &Callback<()>) -> Html {
        let state = self.state.borrow();
        let contents = (!state.items.is_empty() || !state.rejections.is_empty()).then(|| {
            let attachments = self;
            lazy_html!(content, |attachments: Attachments, locale: Locale, on_leave: Callback<()>| {
                attachments.contents(&locale, &on_leave)
            })
        });
        html! { <>{ contents.unwrap_or_default() }{ self.picker(locale).unwrap_or_default() }</> }
    }

    fn picker(&self, locale: &Locale) -> Option<Html> {
        let accept = self.limits.as_ref()?.accept.clone();
        let (attachments, picker) = (self.clone(), self.picker.clone());
        let onchange = move |event: Event| {
            let input: HtmlInputElement = event.target_unchecked_into();
            attachments.add(list_files(input.files()));
            // Else picking the same file again would be no change.
            input.set_value("");
        };
        let open = move |_| picker.cast::<HtmlInputElement>().iter().for_each(|picker| picker.click());
        Some(html! {
            <>
                <input ref={&self.picker} type="file" data-part="attach" hidden=true multiple=true {accept} {onchange} />
                { icon_button("", "attach-button", CLIP, locale.text("attach"), open.into()) }
            </>
        })
    }

    fn contents(&self, locale: &Locale, on_leave: &Callback<()>) -> Html {
        let state = self.state.borrow();
        let limits = self.limits.clone().unwrap_or_default();
        let rejections: Vec<_> = state
            .rejections
            .iter()
            .map(|(name, rejection)| format_rejection(name, *rejection, &limits, locale))
            .collect();
        let failures = state.items.iter().filter_map(|item| match &item.stage {
            Stage::Failed(error) => Some(locale.failure("attach-failed", item.file.name.as_deref()?, error)),
            _ => None,
        });
        let blocked = (state.is_blocked && state.has_failure()).then(|| locale.text("attach-blocked"));
        let dismiss = self.on_click(on_leave, 0, |attachments, _| attachments.change(|state| state.rejections.clear()));
        html! {
            <div class="ycb-tray">
                <div class="ycb-row" role="group" aria-label={locale.text("attach-list")}>
                    { for state.items.iter().map(|item| self.item(item, locale, on_leave)) }
                </div>
                <div>{ for failures.chain(blocked).map(|text| problem(Some(text))) }</div>
                if !rejections.is_empty() {
                    <div class="ycb-refusals">
                        { problem(Some(rejections.join("\n").into())) }
                        { icon_button("", "attach-dismiss", CLOSE, locale.text("attach-dismiss"), dismiss) }
                    </div>
                }
                <div class="ycb-muted" role="status">{ state.pending_send.as_ref().map(|_| locale.text("attach-waiting")) }</div>
            </div>
        }
    }

    fn item(&self, item: &Item, locale: &Locale, on_leave: &Callback<()>) -> Html {
        let name = item.file.name.clone().unwrap_or_default();
        let about = |id| locale.format(id, &[("name", name.as_str().into())]);
        let size = || line("ycb-muted", item.file.size.map(|size| size_in_words(size).into()).as_ref());
        let (status, detail) = match item.stage {
            Stage::Uploading(percent) => {
                // An empty `value` would be zero; with none the bar says that it does not know.
                let value = percent.map(|percent| percent.to_string());
                ("uploading", html! { <progress max="100" {value} aria-label={about("attach-uploading")} /> })
            }
            Stage::Ready => ("ready", size()),
            Stage::Failed(_) => ("failed", size()),
        };
        html! {
            <div key={item.key} class="ycb-file" data-part="attachment" data-status={status}>
                { file_label(&name, item.preview.as_ref(), detail) }
                if matches!(item.stage, Stage::Failed(_)) && item.content.is_some() {
                    { icon_button("", "attachment-retry", AGAIN, about("attach-retry"), self.on_click(on_leave, item.key, Self::retry)) }
                }
                { icon_button("", "attachment-remove", CLOSE, about("attach-remove"), self.on_click(on_leave, item.key, Self::remove)) }
            </div>
        }
    }

    /// The second click of a double one would land on the next file's button.
    fn on_click(&self, on_leave: &Callback<()>, key: usize, act: fn(&Self, usize)) -> Callback<MouseEvent> {
        let attachments = self.clone();
        first_click(on_leave.reform(move |()| act(&attachments, key)))
    }
}

fn format_rejection(name: &IString, rejection: Refusal, limits: &UploadLimits, locale: &Locale) -> String {
    let id = match rejection {
        Refusal::WrongType => "attach-wrong-type",
        Refusal::TooLarge => "attach-too-large",
        Refusal::Empty => "attach-empty",
        Refusal::TooMany => "attach-too-many",
    };
    let limit = size_in_words(limits.max_bytes);
    locale
        .format(id, &[("name", name.as_str().into()), ("limit", limit.into()), ("count", limits.max_files.into())])
        .to_string()
}
