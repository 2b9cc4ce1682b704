//! The one way to draw an icon, and those that several parts share.

use yew::prelude::*;

/// A decorative line icon. `path` is SVG path data on a 24 × 24 grid.
pub fn icon(path: &'static str) -> Html {
    html! { <svg class="ycb-icon" viewBox="0 0 24 24" aria-hidden="true"><path d={path} /></svg> }
}

pub const WARNING: &str = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM12 7.5V13M12 16.4v.1";
pub const CLOSE: &str = "M6.5 6.5l11 11M17.5 6.5l-11 11";
pub const ARROW_UP: &str = "M12 19V5M6 11l6-6 6 6";
pub const PENCIL: &str = "M4.5 19.5l1-4.2L16.3 4.5a2 2 0 0 1 2.8 0l.4.4a2 2 0 0 1 0 2.8L8.7 18.5zM14.5 6.5l3 3";
