//! The synchronous services of a browser tab, which the simulation replaces.

use crate::model::{IString, StorageError, Timestamp};

/// A part of Web Storage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Area {
    /// `localStorage`.
    Local,
    /// `sessionStorage`.
    Session,
    /// The part of `sessionStorage` that is cleared by any navigation but a reload.
    Reload,
}

impl Area {
    pub const ALL: [Self; 3] = [Self::Local, Self::Session, Self::Reload];
    /// The areas that end with the tab.
    pub const TAB: [Self; 2] = [Self::Session, Self::Reload];
}

pub trait Environment {
    fn get(&self, area: Area, key: &str) -> Option<String>;

    /// Keeps the previous value if `area` is full or blocked.
    fn set(&self, area: Area, key: &str, value: &str) -> Result<(), StorageError>;

    fn remove(&self, area: Area, key: &str);

    /// The keys in `area` that begin with `prefix`, without it.
    fn list_suffixes(&self, area: Area, prefix: &str) -> Vec<String>;

    fn is_available(&self, area: Area) -> bool;

    /// 128 unguessable bits, in hexadecimal.
    fn generate_id(&self) -> String;

    fn read_unix_ms(&self) -> Timestamp;

    fn is_page_hidden(&self) -> bool;
}

/// Begins the `revision` of a head that was written after its `owner:` entry. Records of release 0.1.0 have neither.
pub(super) const REGISTERED_REVISION_PREFIX: &str = "indexed-";

pub(super) fn generate_revision(env: &dyn Environment) -> IString {
    [REGISTERED_REVISION_PREFIX, &env.generate_id()].concat().into()
}
