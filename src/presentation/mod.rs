//! What the screen shows, worked out from the transcript by pure functions.

pub mod contrast;
#[cfg(feature = "templates")]
mod csv;
pub mod diff;
pub mod export;
mod fence;
pub mod file;
pub mod form;
pub mod i18n;
pub mod invisible;
pub mod link;
pub mod markdown;
pub mod payload;
#[cfg(feature = "templates")]
pub mod template;
pub mod tool;
mod unicode;
