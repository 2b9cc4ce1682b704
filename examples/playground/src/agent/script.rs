//! The shape of the files in `scripts/`.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use yew::AttrValue;

/// What a scenario is called, and what the agent does in it, whatever it is told.
#[derive(PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Script {
    pub title: AttrValue,
    pub summary: AttrValue,
    #[serde(default)]
    pub protocol: Protocol,
    /// With a greeting the agent waits for the visitor. Without one, the scenario plays as it opens.
    pub greeting: Option<String>,
    /// The message that the steps answer.
    #[serde(default)]
    pub prompt: AttrValue,
    #[serde(default)]
    pub steps: Vec<Step>,
    /// Takes the place of the remaining steps once a call is refused.
    #[serde(default)]
    pub if_refused: Vec<Step>,
    /// What `channel-home://` links download.
    #[serde(default)]
    pub files: BTreeMap<String, String>,
}

impl Script {
    pub fn is_scripted(&self) -> bool {
        !self.steps.is_empty()
    }
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Protocol {
    #[default]
    Asgard,
    AiSdk,
}

#[derive(PartialEq, Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub enum Step {
    Say {
        say: String,
        template: Option<Value>,
    },
    Think {
        think: String,
    },
    Call(Box<Call>),
    Together {
        together: Vec<Call>,
    },
    /// Sent as it is; its `type` names the event.
    Frame {
        frame: Value,
    },
}

#[derive(PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Call {
    pub tool: String,
    pub input: Value,
    #[serde(default)]
    pub reason: String,
    /// How long it takes.
    pub millis: Option<u32>,
    /// The agent waits for the page: for a consent on Asgard, and for the tool's result on the AI SDK.
    #[serde(default)]
    pub asks: bool,
    #[serde(default)]
    pub fails: bool,
    #[serde(default)]
    pub result: Value,
    pub sidecar: Option<Value>,
    #[serde(default)]
    pub subagent: Vec<Step>,
}
