//! The controls that an agent offers beside its messages.

use implicit_clone::ImplicitClone;
use serde::{Deserialize, Serialize};

use super::IString;

/// A slash command that the agent understands.
#[derive(Clone, Debug, Default, PartialEq, ImplicitClone, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct AgentCommand {
    /// Without the slash.
    pub name: IString,
    /// What it does.
    pub description: IString,
    /// Describes its argument, if it takes one.
    pub hint: Option<IString>,
}

/// A setting of the agent, such as its model or mode.
#[derive(Clone, Debug, Default, PartialEq, ImplicitClone, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ConfigOption {
    /// Identifies the setting.
    pub id: IString,
    /// Its label.
    pub name: IString,
    /// What it does.
    pub description: Option<IString>,
    /// Such as `model` or `mode`.
    pub category: Option<IString>,
    /// The `value` of the selected choice.
    pub value: IString,
    /// The possible values.
    pub choices: Vec<ConfigChoice>,
}

/// One possible value of a [`ConfigOption`].
#[derive(Clone, Debug, Default, PartialEq, ImplicitClone, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ConfigChoice {
    /// What is sent to the agent.
    pub value: IString,
    /// Its label.
    pub name: IString,
    /// What it means.
    pub description: Option<IString>,
    /// The label of the group that it is listed in.
    pub group: Option<IString>,
}
