//! Keeps one user's `history` from another. A host often changes `user` a render before it has that user's history.

use yew::AttrValue;

use crate::{
    browser::ChatOptions,
    engine::History,
    model::{Json, Role},
};

/// The last `history` that had a user message, and the user that it came with.
#[derive(Default)]
pub struct HistoryOwner(Option<(History, Option<AttrValue>)>);

impl HistoryOwner {
    /// Removes the `history` of `options` if it came with another user. One without user messages, such as a fixed
    /// greeting, suits every user. One that came without a user belongs to the next.
    pub fn filter_history(&mut self, options: &mut ChatOptions) {
        let Some(history) = &options.history else { return };
        match &self.0 {
            Some((previous, user)) if *user == options.user && previous == history => {}
            Some((previous, user @ Some(_))) if *user != options.user && has_same_content(previous, history) => {
                options.history = None;
            }
            _ if has_user_message(history) => self.0 = Some((history.clone(), options.user.clone())),
            _ => {}
        }
    }
}

/// Messages compare by identity, which a host that clones its `Vec<Message>` on each render does not preserve.
fn has_same_content(left: &History, right: &History) -> bool {
    match (left, right) {
        _ if left == right => true,
        (History::Messages(left), History::Messages(right)) => {
            left.len() == right.len() && Json::of(left) == Json::of(right)
        }
        _ => false,
    }
}

fn has_user_message(history: &History) -> bool {
    match history {
        History::Messages(messages) => messages.iter().any(|message| message.role == Role::User),
        History::Json(json) => {
            json.view().list().iter().any(|message| message.object().text("role").as_deref() == Some("user"))
        }
    }
}

#[cfg(all(test, feature = "ai-sdk"))]
mod tests {
    use super::*;
    use crate::{Config, Message};

    fn keeps_history(owner: &mut HistoryOwner, user: Option<&'static str>, history: impl Into<History>) -> bool {
        let mut options =
            ChatOptions { user: user.map(Into::into), history: Some(history.into()), ..Config::ai_sdk("/chat").into() };
        owner.filter_history(&mut options);
        options.history.is_some()
    }

    #[test]
    fn history_is_withheld_from_every_user_but_its_own() {
        let json = Json::from(serde_json::json!([{"role": "user", "content": "plum"}]));
        let histories: [&dyn Fn() -> History; 2] = [&|| vec![Message::user("plum")].into(), &|| json.clone().into()];
        for build_history in histories {
            let owner = &mut HistoryOwner::default();
            let users = [None, Some("alice"), Some("bob"), None, Some("bob"), Some("alice")];
            assert_eq!(
                users.map(|user| keeps_history(owner, user, build_history())),
                [true, true, false, false, false, true]
            );
            assert!(keeps_history(owner, Some("bob"), vec![Message::user("fig")]));
        }
    }

    #[test]
    fn greeting_is_kept_for_every_user() {
        let owner = &mut HistoryOwner::default();
        for user in ["alice", "bob"] {
            assert!(keeps_history(owner, Some(user), vec![Message::assistant("Welcome")]));
        }
    }
}
