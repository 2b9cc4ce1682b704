//! The host's options for the approval requests of each tool.

use std::{collections::BTreeMap, rc::Rc};

use implicit_clone::ImplicitClone;
use serde::Deserialize;

/// Which buttons the approval panel has, by tool name. It deserializes from the `toolApprovals` option.
///
/// ```
/// use yew_chatbot::ToolApprovals;
///
/// let approvals = ToolApprovals::new().with_always_approve("refund", false);
/// assert_eq!(approvals, serde_json::from_str(r#"{"refund": {"alwaysApprove": false}}"#)?);
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, ImplicitClone, Deserialize)]
#[serde(transparent)]
pub struct ToolApprovals(Rc<BTreeMap<String, ApprovalOptions>>);

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct ApprovalOptions {
    always_approve: Option<bool>,
}

impl ToolApprovals {
    /// Every tool has every button.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets whether approval requests for `tool` have the button that approves its later calls too.
    #[must_use]
    pub fn with_always_approve(mut self, tool: impl Into<String>, is_allowed: bool) -> Self {
        Rc::make_mut(&mut self.0).entry(tool.into()).or_default().always_approve = Some(is_allowed);
        self
    }

    pub(crate) fn allows_always_approve(&self, tool: &str) -> bool {
        self.0.get(tool).and_then(|options| options.always_approve).unwrap_or(true)
    }
}
