//! The scenarios. Each has a component in this folder and a file in `scripts/`, and is shown beside both.

mod actions;
mod approval;
mod ask_user;
mod attachments;
mod cards;
mod chat;
mod connect;
mod conversation_list;
mod conversations;
mod custom_group;
mod data_cards;
mod demo;
mod group_title;
mod hidden_groups;
mod message_view;
mod order_card;
mod own_store;
mod own_tools;
mod page_tools;
mod refund;
mod sources;
mod statuses;
mod tool_renderers;
mod tool_summaries;
mod two_panes;

pub use demo::Demo;
use yew::prelude::*;

pub struct Scenario {
    pub name: &'static str,
    pub script: &'static str,
    pub file: &'static str,
    pub source: &'static str,
    pub view: fn(Demo) -> Html,
}

impl PartialEq for Scenario {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// `+` adds a file of steps that several scenarios share.
macro_rules! scenarios {
    ($($name:literal $(+ $steps:literal)? => $module:ident::$component:ident,)+) => {
        &[$(Scenario {
            name: $name,
            script: concat!(
                include_str!(concat!("../../scripts/", $name, ".toml")),
                $(include_str!(concat!("../../scripts/", $steps, ".toml")),)?
            ),
            file: concat!(stringify!($module), ".rs"),
            source: include_str!(concat!(stringify!($module), ".rs")),
            view: |demo| html! { <$module::$component ..demo /> },
        }),+]
    };
}

/// In the order of `sections` in `words.toml`.
pub static SECTIONS: [&[Scenario]; 5] = [
    scenarios! {
        "overview" => chat::Chat,
        "connect" => connect::Connect,
    },
    scenarios! {
        "pending" => chat::Chat,
        "completed" + "track-order" => chat::Chat,
        "failed" => chat::Chat,
        "variants" => chat::Chat,
        "results" => chat::Chat,
        "own-tools" => own_tools::OwnTools,
        "approval" + "free-shipping" => approval::Approval,
        "refund" => refund::Refund,
        "ask-user" => ask_user::AskUser,
        "page-tools" => page_tools::PageTools,
    },
    scenarios! {
        "markdown" => chat::Chat,
        "subagents" => chat::Chat,
        "tasks" => chat::Chat,
        "files-changed" => chat::Chat,
        "cards" => cards::Cards,
        "data-cards" => data_cards::DataCards,
        "sources" => sources::Sources,
        "attachments" => attachments::Attachments,
        "actions" => actions::Actions,
        "editing" => chat::Chat,
        "conversation-list" => conversation_list::PastConversations,
    },
    scenarios! {
        "hidden-groups" + "track-order" => hidden_groups::HiddenGroups,
        "group-title" + "track-order" => group_title::GroupTitle,
        "custom-group" + "track-order" => custom_group::CustomGroup,
        "tool-summaries" => tool_summaries::Summaries,
        "tool-renderers" => tool_renderers::Renderers,
        "order-card" => order_card::OrderCard,
    },
    scenarios! {
        "two-panes" + "free-shipping" => two_panes::TwoPanes,
        "message-view" => message_view::OneMessage,
        "statuses" => statuses::Statuses,
        "use-chat" => conversations::Conversations,
        "own-store" => own_store::OwnStore,
    },
];

fn all() -> impl Iterator<Item = &'static Scenario> {
    SECTIONS.into_iter().flatten()
}

/// The scenario of that name, else the first.
pub fn find(name: &str) -> &'static Scenario {
    all().find(|scenario| scenario.name == name).unwrap_or(&SECTIONS[0][0])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{agent::Script, language::Language};

    #[test]
    fn every_file_reads_in_every_language() {
        for language in Language::ALL {
            assert_eq!(language.words().sections.len(), SECTIONS.len());
            for scenario in all() {
                let script: Script = language.read(scenario.script);
                assert_eq!(
                    script.is_scripted(),
                    !script.prompt.is_empty(),
                    "{}",
                    scenario.name
                );
            }
        }
    }
}
