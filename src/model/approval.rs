use implicit_clone::ImplicitClone;
use serde::{Deserialize, Serialize};

use super::{IString, Json, is_default};

/// The responses that a backend accepts to an approval request, beyond approving and rejecting.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct ApprovalOptions {
    /// The backend accepts edited arguments.
    #[serde(skip_serializing_if = "is_default")]
    pub can_edit: bool,
    /// The JSON Schema of the arguments, if the backend gave one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input_schema: Option<Json>,
    /// The backend's own choices, which replace the default buttons.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub permissions: Vec<PermissionOption>,
    /// The `id` of the permission that the user selected. `None` after any other kind of decision.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selected_id: Option<IString>,
}

/// One choice that a backend offers in an approval request.
#[derive(Clone, Debug, PartialEq, ImplicitClone, Serialize, Deserialize)]
pub struct PermissionOption {
    /// What is sent to the backend.
    pub id: IString,
    /// Its label.
    pub name: IString,
    /// What selecting it means.
    pub kind: PermissionKind,
}

/// What selecting a [`PermissionOption`] means. The backend remembers an "always", not the widget.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ImplicitClone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PermissionKind {
    /// Runs this call.
    AllowOnce,
    /// Runs this call and later ones like it.
    AllowAlways,
    /// Rejects this call.
    RejectOnce,
    /// Rejects this call and later ones like it.
    RejectAlways,
}
