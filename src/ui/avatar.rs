//! The agent's avatar.

use yew::prelude::*;

use super::icon::icon;

const SPARK: &str =
    "M12 3.5c.7 4.8 3.7 7.8 8.5 8.5-4.8.7-7.8 3.7-8.5 8.5-.7-4.8-3.7-7.8-8.5-8.5 4.8-.7 7.8-3.7 8.5-8.5z";

/// The image at `url`, else an icon in the accent colour. The title beside it is its name.
pub fn render_avatar(url: Option<&AttrValue>) -> Html {
    match url.filter(|url| !url.is_empty()) {
        Some(src) => html! { <img class="ycb-avatar" data-part="avatar" {src} alt="" /> },
        None => html! { <span class="ycb-avatar" data-part="avatar">{ icon(SPARK) }</span> },
    }
}
