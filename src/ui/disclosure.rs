//! The one `<details>` behind groups, rows and reasoning. A closed one has no body in the DOM.

use web_sys::Element;
use yew::prelude::*;

/// A `<details>` whose owner knows whether it is open.
pub struct Details {
    pub class: &'static str,
    /// Its `data-part`.
    pub part: Option<&'static str>,
    /// A call's `data-status`, `data-variant` and `data-tool`.
    pub call: Option<[AttrValue; 3]>,
    /// The content of the `<summary>`, a flex row that ends with a chevron. It must hold no controls.
    pub summary: Html,
    /// None while it is closed.
    pub body: Option<Html>,
    /// The reader opened (`true`) or closed it.
    pub on_toggle: Callback<bool>,
}

impl Details {
    pub fn draw(self) -> Html {
        let Self { class, part, call, summary, body, on_toggle } = self;
        let is_open = body.is_some();
        // Taking over the click puts the body in the frame in which it opens; `toggle` comes a task later.
        let onclick = on_toggle.reform(move |event: MouseEvent| {
            event.prevent_default();
            !is_open
        });
        // Find-in-page and scripts open it with no click.
        let ontoggle = move |event: Event| {
            if event.target_unchecked_into::<Element>().has_attribute("open") != is_open {
                on_toggle.emit(!is_open);
            }
        };
        let [status, variant, tool] = call.map(|call| call.map(Some)).unwrap_or_default();
        html! {
            <details {class} data-part={part} data-status={status} data-variant={variant} data-tool={tool}
                open={is_open} {ontoggle}>
                <summary class="ycb-summary" {onclick}>{ summary }</summary>
                { body.unwrap_or_default() }
            </details>
        }
    }
}

#[derive(Properties, PartialEq)]
pub struct DisclosureProps {
    #[prop_or_default]
    pub class: &'static str,
    #[prop_or_default]
    pub part: Option<&'static str>,
    pub summary: Html,
    /// Asked only while open.
    pub body: Callback<(), Html>,
    /// Followed, as it changes, until the reader opens or closes it; their choice then holds for good.
    #[prop_or_default]
    pub default_open: bool,
}

/// [`Details`] that remember the reader's choice themselves.
#[component]
pub fn Disclosure(DisclosureProps { class, part, summary, body, default_open }: &DisclosureProps) -> Html {
    let choice = use_state(|| None);
    let body = choice.unwrap_or(*default_open).then(|| body.emit(()));
    let on_toggle = Callback::from(move |is_open| choice.set(Some(is_open)));
    Details { class, part: *part, call: None, summary: summary.clone(), body, on_toggle }.draw()
}
