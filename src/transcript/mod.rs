//! The reducer, which is the only code that changes a conversation, and the views that are derived from messages.

mod branches;
mod call_state;
mod decisions;
mod editor;
mod exchange;
mod ids;
mod input_requests;
mod messages;
pub mod outline;
mod positions;
mod reducer;
mod replay;
mod reply;
mod rewind;
pub mod tasks;
mod view;

pub use call_state::Transition;
pub use ids::CallKey;
pub use input_requests::RejectionCause;
pub use positions::Positions;
pub use reducer::Transcript;
#[cfg(any(feature = "asgard", feature = "ag-ui"))]
pub use reply::all_calls;
pub use rewind::Progress;
pub use view::ReplyView;
