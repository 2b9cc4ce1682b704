//! Tools whose call is a question to the user: the built-in `ask_user`, and a server's `AskUserQuestion`. Their
//! arguments become the schema of a form, and the form's value becomes their result.

use super::{ApprovalResponse, Approver};
use crate::{
    engine::Choice,
    model::{
        DECLINED_ANSWER, IString, InputRequest, InputResponse, Json, JsonObject, JsonRef, ObjectBuilder, Shared,
        ToolCall, ToolCallStatus, ToolDefinition,
    },
    transcript::{CallKey, Transcript, Transition},
};

pub const ASK_USER: &str = "ask_user";
const ASK_USER_QUESTION: &str = "AskUserQuestion";
const ASK_USER_SCHEMA: &str = r#"{"type":"object","required":["question"],"properties":{
"question":{"type":"string","minLength":1,"description":"The question, in the user's language."},
"options":{"type":"array","items":{"type":"string"},"description":"The choices. Omit them for a free-text answer."},
"multiple":{"type":"boolean","description":"Whether the user may select several options."}}}"#;

struct Question {
    /// The property of the form.
    name: String,
    text: IString,
    /// The subschema of each option.
    options: Vec<Json>,
    is_multiple: bool,
    /// The user may write an answer that is none of the options.
    allows_other: bool,
}

pub fn define_ask_user() -> ToolDefinition {
    let description = "Asks the user a question and returns the answer. Use it when you need information or a choice.";
    ToolDefinition::new(ASK_USER, description, ASK_USER_SCHEMA.parse::<Json>().expect("the schema is JSON"))
}

pub fn is_server_question(call: &ToolCall) -> bool {
    call.name == ASK_USER_QUESTION && !parse_questions(call).is_empty()
}

/// Adds the form for `call` to the reply.
pub fn request_input(call: &ToolCall, transcript: &mut Transcript) {
    let questions = parse_questions(call);
    let properties = questions.iter().fold(ObjectBuilder::new(), |all, it| all.with(&it.name, &it.to_schema()));
    let required: Vec<_> = questions.iter().map(|question| &question.name).collect();
    let schema =
        ObjectBuilder::new().with("type", "object").with("properties", &properties).with("required", &required);
    // Call ids recur across replies, and a late response must not answer another question.
    let id = format!("{}/{}", transcript.reply().map_or("", |reply| &reply.id), call.id);
    let request = InputRequest::new(id, schema.build());
    transcript.add_input_request(InputRequest { call_id: Some(call.id.clone()), is_question_tool: true, ..request });
}

/// Settles `call` with the user's `response`: as its result, or as edited arguments if the server runs it.
pub(super) fn answer_call(call: &Shared<ToolCall>, response: &InputResponse, approver: &mut Approver<'_>) {
    let value = if let InputResponse::Accept(value) = response { Some(value.object()) } else { None };
    if call.status == ToolCallStatus::AwaitingApproval {
        let approval = value.map_or(ApprovalResponse::Choice(Choice::Reject(DECLINED_ANSWER.into())), |value| {
            let input = ObjectBuilder::new().with_all(call.input.as_ref());
            ApprovalResponse::ApproveEdited(input.with("answers", &collect_answers(call, &value)).build())
        });
        approver.transcript.edit_inputs().remove_question_form(call);
        return approver.record_response(call, approval);
    }
    let result = match value {
        None => DECLINED_ANSWER.to_owned(),
        Some(value) if call.name == ASK_USER => value.json("answer").unwrap_or_default().to_string(),
        Some(value) => ObjectBuilder::new().with("answers", &collect_answers(call, &value)).build().to_string(),
    };
    let complete = Transition::Complete { result: Json::of(&result), structured_result: None };
    approver.transcript.edit_reply().transition(&CallKey::of(call), complete);
}

/// Maps the text of each question to its answer, with several options joined by commas, as `AskUserQuestion` does.
fn collect_answers(call: &ToolCall, value: &JsonObject<'_>) -> ObjectBuilder {
    parse_questions(call).iter().fold(ObjectBuilder::new(), |answers, question| {
        let items = value.list(&question.name).into_iter().chain(value.get(&question.name)).filter_map(JsonRef::text);
        answers.with(&question.text, &items.collect::<Vec<_>>().join(", "))
    })
}

fn parse_questions(call: &ToolCall) -> Vec<Question> {
    let input = call.input.as_ref().map(Json::object).unwrap_or_default();
    if call.name == ASK_USER {
        return Vec::from_iter(Question::parse("answer".into(), &input, true));
    }
    let questions = input.list("questions").into_iter().enumerate();
    questions.filter_map(|(index, it)| Question::parse(format!("answer{}", index + 1), &it.object(), false)).collect()
}

impl Question {
    /// An option is a string, or an object with a `label` and a `description`.
    fn parse(name: String, fields: &JsonObject<'_>, is_ask_user: bool) -> Option<Self> {
        let options = fields.list("options").into_iter().filter_map(|option| {
            let label = option.text().or_else(|| option.object().text("label"))?;
            let schema = ObjectBuilder::new().with("const", &label).with("title", &label);
            Some(schema.with("description", &option.object().string("description")).build())
        });
        Some(Self {
            name,
            text: fields.string("question")?,
            options: options.collect(),
            is_multiple: fields.flag(if is_ask_user { "multiple" } else { "multiSelect" }),
            allows_other: !is_ask_user,
        })
    }

    fn to_schema(&self) -> ObjectBuilder {
        let string = ObjectBuilder::new().with("type", "string");
        let free_text = string.clone().with("minLength", &1);
        let choice = if self.allows_other {
            string.with_list("anyOf", self.options.iter().cloned().chain([free_text.clone().build()]).collect())
        } else {
            string.with("oneOf", &self.options)
        };
        let field = match (self.options.is_empty(), self.is_multiple) {
            (true, _) => free_text,
            (false, false) => choice,
            (false, true) => ObjectBuilder::new().with("type", "array").with("minItems", &1).with("items", &choice),
        };
        field.with("title", &self.text)
    }
}
