//! The `Protocol` of a model's own API, where each request is one inference on the whole conversation.

use super::{History, payload_fields, post, validate_text_file};
use crate::{
    model::{ChatError, FilePart, IString, Json, JsonObject, Message, ObjectBuilder},
    protocol::{Capabilities, Context, Decoder, Intent, Outbound, Protocol, ToolExecutor},
};

/// What differs between such APIs.
pub trait ModelApi {
    const PATH: &str;
    const TOOL_EXECUTOR: ToolExecutor;

    /// Adds the conversation and the tools to the `fields` of a request.
    fn add_fields(fields: ObjectBuilder, context: &Context<'_>) -> ObjectBuilder;

    /// `fresh_id` is unique in the conversation.
    fn create_decoder(fresh_id: IString) -> Box<dyn Decoder>;

    fn read_history_item(history: &mut History, item: &JsonObject<'_>) -> Result<(), String>;
}

impl<T: ModelApi> Protocol for T {
    fn capabilities(&self) -> Capabilities {
        Capabilities { tools: T::TOOL_EXECUTOR, has_system_prompt: true, ..Capabilities::STATELESS }
    }

    fn request(&self, intent: Intent<'_>, context: &Context<'_>) -> Option<Outbound> {
        if !matches!(intent, Intent::Send | Intent::Continue | Intent::Regenerate { .. }) {
            return None;
        }
        let config = context.config;
        let fields = ObjectBuilder::new()
            .with_all(payload_fields(context).as_ref())
            // A proxy may choose the model itself.
            .with("model", &Some(&config.model).filter(|model| !model.is_empty()));
        Some(post(config.url(T::PATH), context, T::add_fields(fields, context).with("stream", &true)).into())
    }

    fn decoder(&self, _: Intent<'_>, context: &Context<'_>) -> Box<dyn Decoder> {
        T::create_decoder(context.fresh_id.clone())
    }

    fn validate_file(&self, file: &FilePart) -> Result<(), ChatError> {
        validate_text_file(file)
    }

    fn read_history(&self, items: &Json) -> Option<Result<Vec<Message>, String>> {
        Some(History::read(items, T::read_history_item))
    }
}
