//! OpenAI-compatible chat completions. A response is one step of the model: the page runs every call and asks again.

mod calls;
mod decoder;
mod history;
mod json_body;
mod prompt;
mod reasoning;
mod request;
mod sources;
mod think_tags;

use super::{
    Context, Decoder, ToolExecutor,
    stateless::{History, ModelApi},
};
use crate::model::{IString, JsonObject, ObjectBuilder};

pub const STREAM_PATH: &str = "/chat/completions";

pub struct OpenAi;

impl ModelApi for OpenAi {
    const PATH: &str = STREAM_PATH;
    const TOOL_EXECUTOR: ToolExecutor = ToolExecutor::Client;

    fn add_fields(fields: ObjectBuilder, context: &Context<'_>) -> ObjectBuilder {
        fields.with_list("messages", request::messages(context)).with_json("tools", request::tools(context.tools))
    }

    fn create_decoder(fresh_id: IString) -> Box<dyn Decoder> {
        Box::new(decoder::OpenAiDecoder::new(fresh_id))
    }

    fn read_history_item(history: &mut History, item: &JsonObject<'_>) -> Result<(), String> {
        history::read_message(history, item)
    }
}
