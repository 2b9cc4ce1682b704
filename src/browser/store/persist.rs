use implicit_clone::ImplicitClone;

use super::{environment::Browser, page};
use crate::storage::{Area, Environment, compute_digest};

/// How long a conversation is kept in the browser.
///
/// Its methods keep a small value, such as a generated channel id, for just as long; `Auto` acts as `Reload` there.
/// Where storage is blocked they keep nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ImplicitClone)]
pub enum Persist {
    /// `Session`, unless requests may identify a user while `user` is unset. Then it is `None` with `headers`, an
    /// identity hint or `Credentials::Include`, and `Reload` with same-origin cookies alone.
    #[default]
    Auto,
    /// It survives a reload, and ends when the tab navigates or the page's last chat unmounts.
    Reload,
    /// It survives a reload and ends with the tab.
    Session,
    /// Until it is reset or forgotten.
    Local,
    /// Nothing is stored.
    None,
}

impl Persist {
    /// The value kept under `name`. Only a digest of the name is stored, so it may hold an endpoint or a user.
    pub fn recall(self, name: &[&str]) -> Option<String> {
        Browser.get(self.open_area()?, &compute_digest(name))
    }

    /// Keeps `value` under `name`.
    pub fn remember(self, name: &[&str], value: &str) {
        if self.open_area().is_some_and(|area| Browser.set(area, &compute_digest(name), value).is_err()) {
            self.forget(name);
        }
    }

    /// Deletes the value kept under `name`.
    pub fn forget(self, name: &[&str]) {
        if let Some(area) = self.to_area() {
            Browser.remove(area, &compute_digest(name));
        }
    }

    /// For a frame that a script creates, which cannot detect a reload of its parent: binds `Persist::Reload` to
    /// `page_id`, and deletes what was kept under another id. Call it before a chat starts.
    pub fn set_page_id(page_id: &str) {
        page::set_id(page_id);
    }

    /// Where the entries are kept. It first deletes the `Reload` entries of another page, if `self` uses them.
    pub(crate) fn open_area(self) -> Option<Area> {
        if self.to_area() == Some(Area::Reload) {
            page::detect_id_once();
        }
        self.to_area()
    }

    fn to_area(self) -> Option<Area> {
        match self {
            Self::Auto | Self::Reload => Some(Area::Reload),
            Self::Session => Some(Area::Session),
            Self::Local => Some(Area::Local),
            Self::None => None,
        }
    }
}
