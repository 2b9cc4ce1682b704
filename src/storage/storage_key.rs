//! The names under which a conversation is stored and locked.

use super::{Area, Environment, Owner, encryption::Cipher, stash};
use crate::model::StorageError;

/// Maps a conversation's digest to the random name of its session.
const SESSION_PREFIX: &str = "session:";
/// Maps that name to `{owner} {generation} {key}`. A session of release 0.1.0 has none, and stays unencrypted.
const SECRET_PREFIX: &str = "key:";

/// What distinguishes one stored conversation from another.
#[derive(Clone, Copy)]
pub struct ConversationKey<'a> {
    pub endpoint: &'a str,
    pub channel: &'a str,
    pub user: &'a str,
    /// Given by the host: for the iframe page, its parent's origin.
    pub scope: &'a str,
    /// The server holds the conversation, so even tabs that share no storage could answer the same approval request.
    pub is_on_server: bool,
}

impl ConversationKey<'_> {
    pub fn digest(self) -> String {
        compute_digest(&[self.endpoint, self.channel, self.user, self.scope])
    }
}

pub struct StorageKey {
    pub area: Area,
    /// The conversation's name in the store.
    pub name: String,
    pub lock_name: String,
    /// The name was generated just now, so the store has no records under it.
    pub is_new: bool,
    pub is_on_server: bool,
    session: Option<Session>,
}

struct Session {
    /// The entry whose value is the conversation's name.
    entry_key: String,
    /// The value of the `SECRET_PREFIX` entry.
    secret: Option<String>,
}

impl StorageKey {
    /// Starts a session if `area` needs one and has none. Fails if there is nowhere to keep it.
    pub fn resolve(
        env: &dyn Environment,
        conversation: ConversationKey<'_>,
        area: Area,
        owner: &Owner,
    ) -> Result<Self, StorageError> {
        discard_revoked_sessions(env);
        if area != Area::Local {
            migrate_unencrypted_session(env, &format_session_key(conversation), area, owner);
        }
        if let Some(key) = Self::find(env, conversation, area) {
            return Ok(key);
        }
        let secret = [&*owner.0, &owner.read_generation(env), &env.generate_id()].join(" ");
        write_session(env, area, &format_session_key(conversation), &env.generate_id(), &secret)?;
        Self::find(env, conversation, area).map(|key| Self { is_new: true, ..key }).ok_or(StorageError::Unavailable)
    }

    /// Returns `None` if `area` needs a session and has none.
    pub fn find(env: &dyn Environment, conversation: ConversationKey<'_>, area: Area) -> Option<Self> {
        let (name, session) = if area == Area::Local {
            (conversation.digest(), None)
        } else {
            // The browser deletes this entry with the tab, after which nothing leads to the records.
            let entry_key = format_session_key(conversation);
            let name = env.get(area, &entry_key)?;
            let secret = env.get(area, &format_secret_key(&name));
            (name, Some(Session { entry_key, secret }))
        };
        let is_on_server = conversation.is_on_server;
        let lock_name = if is_on_server { conversation.digest() } else { name.clone() };
        Some(Self { area, name, lock_name, is_new: false, is_on_server, session })
    }

    pub(super) fn create_cipher(&self) -> Option<Cipher> {
        Cipher::new(self.session.as_ref()?.secret.as_ref()?.rsplit(' ').next()?)
    }

    /// Whether the session's entries have left `sessionStorage`, so that no later page could find the records.
    pub(super) fn is_session_lost(&self, env: &dyn Environment) -> bool {
        self.session.as_ref().is_some_and(|Session { entry_key, secret }| {
            env.get(self.area, entry_key).as_ref() != Some(&self.name)
                || env.get(self.area, &format_secret_key(&self.name)) != *secret
        })
    }

    pub(super) fn discard_session(&self, env: &dyn Environment) {
        if let Some(session) = &self.session {
            discard_session(env, self.area, &session.entry_key, &self.name);
        }
    }

    /// What another tab passes to `join_session` to share this session.
    pub(super) fn describe_session(&self) -> Option<String> {
        Some([&*self.name, self.session.as_ref()?.secret.as_ref()?].join(" "))
    }

    /// Makes the next `find` return the session that `description` names. Returns false if nothing changed.
    pub(super) fn join_session(&self, env: &dyn Environment, description: &str) -> bool {
        let Some((session, (name, secret))) = self.session.as_ref().zip(description.split_once(' ')) else {
            return false;
        };
        name != self.name && write_session(env, self.area, &session.entry_key, name, secret).is_ok()
    }
}

/// The names of the records of this tab's sessions.
pub fn list_session_names(env: &dyn Environment) -> Vec<String> {
    let list_names = |area| {
        let digests = env.list_suffixes(area, SESSION_PREFIX).into_iter();
        digests.filter_map(move |digest| env.get(area, &[SESSION_PREFIX, &digest].concat()))
    };
    Area::TAB.into_iter().flat_map(list_names).collect()
}

/// Removes this tab's sessions and index entries whose owner has been forgotten since they were written.
pub fn discard_revoked_sessions(env: &dyn Environment) {
    super::index::discard_revoked_entries(env);
    for area in Area::TAB {
        for digest in env.list_suffixes(area, SESSION_PREFIX) {
            let entry_key = [SESSION_PREFIX, &digest].concat();
            let name = env.get(area, &entry_key).unwrap_or_default();
            let secret = env.get(area, &format_secret_key(&name)).unwrap_or_default();
            if let [owner, generation, _] = secret.split(' ').collect::<Vec<_>>()[..]
                && Owner(owner.into()).read_generation(env) != generation
            {
                discard_session(env, area, &entry_key, &name);
            }
        }
    }
}

/// Removes this tab's sessions of `conversation`, and returns the names of their records.
pub fn take_session_names(env: &dyn Environment, conversation: ConversationKey<'_>) -> Vec<String> {
    let entry_key = format_session_key(conversation);
    let take_name = |area| env.get(area, &entry_key).inspect(|name| discard_session(env, area, &entry_key, name));
    Area::TAB.into_iter().filter_map(take_name).collect()
}

/// Moves a session of release 0.1.0 into `area`, or removes it if `owner` has been forgotten.
fn migrate_unencrypted_session(env: &dyn Environment, entry_key: &str, area: Area, owner: &Owner) {
    for source in Area::TAB {
        let is_unencrypted = |name: &String| env.get(source, &format_secret_key(name)).is_none();
        let Some(name) = env.get(source, entry_key).filter(is_unencrypted) else { continue };
        if owner.was_forgotten(env) {
            discard_session(env, source, entry_key, &name);
        } else if source == Area::Session && area == Area::Reload {
            for key in env.list_suffixes(source, "").iter().filter(|key| *key == entry_key || key.ends_with(&name)) {
                let value = env.get(source, key).unwrap_or_default();
                env.remove(source, key);
                _ = env.set(area, key, &value);
            }
        }
    }
}

fn write_session(
    env: &dyn Environment,
    area: Area,
    entry_key: &str,
    name: &str,
    secret: &str,
) -> Result<(), StorageError> {
    env.set(area, &format_secret_key(name), secret)?;
    env.set(area, entry_key, name).inspect_err(|_| env.remove(area, &format_secret_key(name)))
}

fn discard_session(env: &dyn Environment, area: Area, entry_key: &str, name: &str) {
    if env.get(area, entry_key).as_deref() == Some(name) {
        env.remove(area, entry_key);
    }
    env.remove(area, &format_secret_key(name));
    stash::discard(env, &Area::ALL, name);
}

fn format_session_key(conversation: ConversationKey<'_>) -> String {
    [SESSION_PREFIX, &conversation.digest()].concat()
}

fn format_secret_key(name: &str) -> String {
    [SECRET_PREFIX, name].concat()
}

/// 128-bit FNV-1a, so that neither a user nor a token in an endpoint is stored. It is part of the stored format.
pub fn compute_digest(parts: &[&str]) -> String {
    const OFFSET: u128 = 0x6c62_272e_07bb_0142_62b8_2175_6295_c58d;
    const PRIME: u128 = (1 << 88) + 0x13b;
    // No text contains the byte 0xff, so parts cannot run into each other.
    let bytes = parts.iter().flat_map(|part| part.bytes().chain([0xff]));
    let hash = bytes.fold(OFFSET, |hash, byte| (hash ^ u128::from(byte)).wrapping_mul(PRIME));
    format!("{:016x}{:016x}", (hash >> 64) as u64, hash as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digest_is_stable_and_separates_its_parts() {
        assert_eq!(compute_digest(&["/bot", "c1", "ann", ""]), "b78a5d1a5650936cafa3e4976b69584e");
        assert_ne!(compute_digest(&["c1", "ann"]), compute_digest(&["c1a", "nn"]));
    }
}
