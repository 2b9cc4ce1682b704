#[cfg(feature = "asgard")]
mod asgard;
mod branches;
mod client_tools;
#[cfg(feature = "asgard")]
mod consent;
#[cfg(feature = "asgard")]
mod conversation;
mod custom;
mod input_requests;
#[cfg(all(feature = "ai-sdk", feature = "ag-ui"))]
mod recovery;
#[cfg(feature = "asgard")]
mod replays;
#[cfg(feature = "asgard")]
mod resuming;
#[cfg(feature = "asgard")]
mod resync;
#[cfg(all(feature = "asgard", feature = "ai-sdk"))]
mod size_limit;
