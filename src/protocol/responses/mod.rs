//! OpenAI Responses, with `store: false`: each request carries every earlier item. The server runs hosted tools within a
//! response, and the client runs function calls between two responses.

mod calls;
mod citations;
mod decoder;
mod history;
mod items;
mod request;

use super::{
    Context, Decoder, ToolExecutor,
    stateless::{History, ModelApi},
};
use crate::model::{IString, JsonObject, ObjectBuilder};

pub const STREAM_PATH: &str = "/responses";

/// In a note or an opaque segment: the item to send back.
const ITEM: &str = "item";
/// In a call's note: the item in which the server gave the call's output.
const OUTPUT_ITEM: &str = "outputItem";
/// In a call's note: the `mcp_approval_request` item.
const APPROVAL_ITEM: &str = "approvalItem";
/// In a text's note: the text before citation markers were added.
const ORIGINAL_TEXT: &str = "originalText";

pub struct Responses;

impl ModelApi for Responses {
    const PATH: &str = STREAM_PATH;
    const TOOL_EXECUTOR: ToolExecutor = ToolExecutor::Both;

    fn add_fields(fields: ObjectBuilder, context: &Context<'_>) -> ObjectBuilder {
        fields
            .with("instructions", &context.config.system_prompt)
            .with_list("input", request::build_input(context))
            .with_json("tools", request::build_tools(context))
            .with("store", &false)
    }

    fn create_decoder(fresh_id: IString) -> Box<dyn Decoder> {
        Box::new(decoder::ResponsesDecoder::new(fresh_id))
    }

    fn read_history_item(history: &mut History, item: &JsonObject<'_>) -> Result<(), String> {
        history::read_item(history, item)
    }
}
