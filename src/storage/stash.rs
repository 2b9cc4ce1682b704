//! The Web Storage entries in which a page leaves its write-ahead log for the next one.

use super::{
    Area, Environment, StorageKey, encryption::Cipher, environment::generate_revision, write_ahead_log::WriteAheadLog,
};
use crate::model::{Conversation, Json};

/// The most bytes that logs and copies may take of an area, which holds about five times this and is the host's too.
pub const MAX_STASH_SIZE: usize = 1 << 20;
/// No browser's `sessionStorage` accepts more.
pub const MAX_OVERFLOW_SIZE: usize = 5 << 20;

const LOG_PREFIX: &str = "unsaved:";
/// A session's whole conversation, which restores it if its records are swept.
const COPY_PREFIX: &str = "copy:";
/// A log over `MAX_STASH_SIZE`, in `sessionStorage` from `pagehide` until the next load.
const OVERFLOW_PREFIX: &str = "overflow:";

pub struct Stash {
    area: Area,
    name: String,
    /// A session's key, with which its log also goes to `localStorage` for the tabs that share the session.
    cipher: Option<Cipher>,
}

impl Stash {
    pub fn new(key: &StorageKey) -> Self {
        Self { area: key.area, name: key.name.clone(), cipher: key.create_cipher() }
    }

    pub fn is_encrypted(&self) -> bool {
        self.cipher.is_some()
    }

    pub fn read(&self, env: &dyn Environment) -> WriteAheadLog {
        let key = self.format_key(LOG_PREFIX);
        let shared = self.cipher.as_ref().and_then(|cipher| cipher.decrypt(&env.get(Area::Local, &key)?));
        let texts = [env.get(self.tab_area(), &self.format_key(OVERFLOW_PREFIX)), env.get(self.area, &key), shared];
        WriteAheadLog { entries: texts.into_iter().flat_map(|text| parse_log(text).entries).collect() }
    }

    pub fn read_copy(&self, env: &dyn Environment) -> WriteAheadLog {
        parse_log(env.get(self.area, &self.format_key(COPY_PREFIX)))
    }

    /// Replaces the stash with as much of `log` as there is room for, and returns whether that was all of it.
    pub fn write(&self, env: &dyn Environment, log: &WriteAheadLog, latest: &Conversation) -> bool {
        for prefix in [OVERFLOW_PREFIX, COPY_PREFIX] {
            env.remove(self.tab_area(), &self.format_key(prefix));
        }
        let key = self.format_key(LOG_PREFIX);
        env.remove(self.area, &key);
        if log.is_empty() {
            return true;
        }
        // If the host has filled the area, a marker may still fit.
        [measure_capacity(env, self.area), 0].into_iter().find_map(|capacity| {
            let shrunk = log.shrink(capacity, latest, || generate_revision(env));
            env.set(self.area, &key, Json::of(&shrunk).as_str()).ok().map(|()| shrunk == *log)
        }) == Some(true)
    }

    /// Keeps a `log` that `write` could not for a reload of this tab, if the browser has room.
    pub fn write_overflow(&self, env: &dyn Environment, log: &WriteAheadLog) {
        // The `Remove` in the stash would undo it.
        if log.size() <= MAX_OVERFLOW_SIZE && !log.has_removal() {
            _ = env.set(self.tab_area(), &self.format_key(OVERFLOW_PREFIX), Json::of(log).as_str());
        }
    }

    /// `copy` follows nothing, so it applies only to empty records. Returns whether there was room.
    pub fn write_copy(&self, env: &dyn Environment, copy: &WriteAheadLog) -> bool {
        copy.is_empty()
            || (copy.size() <= measure_capacity(env, self.area)
                && env.set(self.area, &self.format_key(COPY_PREFIX), Json::of(copy).as_str()).is_ok())
    }

    /// Publishes a session's stash to the tabs that share the session, since this tab's `sessionStorage` may end.
    pub fn share(&self, env: &dyn Environment) {
        self.unshare(env);
        let key = self.format_key(LOG_PREFIX);
        if let Some((cipher, text)) = self.cipher.as_ref().zip(env.get(self.area, &key))
            && text.len() <= measure_capacity(env, Area::Local)
        {
            _ = env.set(Area::Local, &key, &cipher.encrypt(env, &text));
        }
    }

    pub fn unshare(&self, env: &dyn Environment) {
        if self.is_encrypted() {
            env.remove(Area::Local, &self.format_key(LOG_PREFIX));
        }
    }

    fn tab_area(&self) -> Area {
        if self.area == Area::Local { Area::Session } else { self.area }
    }

    fn format_key(&self, prefix: &str) -> String {
        [prefix, &self.name].concat()
    }
}

/// Removes what `areas` hold of the conversation `name`.
pub fn discard(env: &dyn Environment, areas: &[Area], name: &str) {
    for &area in areas {
        for prefix in [LOG_PREFIX, COPY_PREFIX, OVERFLOW_PREFIX] {
            env.remove(area, &[prefix, name].concat());
        }
    }
}

fn parse_log(text: Option<String>) -> WriteAheadLog {
    text.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()
}

/// How many more bytes `area` may take.
fn measure_capacity(env: &dyn Environment, area: Area) -> usize {
    let measure_entries = |prefix: &str| -> usize {
        let names = env.list_suffixes(area, prefix);
        names.iter().filter_map(|name| env.get(area, &[prefix, name].concat())).map(|value| value.len()).sum()
    };
    MAX_STASH_SIZE.saturating_sub(measure_entries(LOG_PREFIX) + measure_entries(COPY_PREFIX))
}
