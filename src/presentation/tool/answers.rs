//! Reads the user's answers from a call of `ask_user` or `AskUserQuestion`.

use super::effects::is_question_tool;
use crate::model::{DECLINED_ANSWER, IString, Json, JsonRef, ToolCall, ToolCallStatus};

#[derive(Debug, PartialEq)]
pub struct Answer {
    pub question: IString,
    /// `None` if the user declined.
    pub text: Option<IString>,
}

/// The questions of `call` that the user has responded to, in the order in which they were asked.
pub fn list_answers(call: &ToolCall) -> Vec<Answer> {
    let Some(input) = call.input.as_ref().filter(|_| is_question_tool(call)).map(Json::object) else {
        return Vec::new();
    };
    let output = call.result.as_ref().map(Json::to_string).unwrap_or_default();
    let is_declined = output == DECLINED_ANSWER;
    // A server's own question tool receives the answers as edited arguments, before it completes.
    if !is_declined && call.status != ToolCallStatus::Completed && call.original_input.is_none() {
        return Vec::new();
    }
    let parsed_output = JsonRef::parse(&output).ok();
    let build_answer = |question: IString, text: Option<String>| {
        let text = if is_declined { None } else { Some(text.filter(|text| !text.is_empty())?.into()) };
        Some(Answer { question, text })
    };
    if let Some(question) = input.string("question") {
        let text = match parsed_output.filter(|json| input.flag("multiple") && json.is_list()) {
            Some(options) => options.list().into_iter().filter_map(JsonRef::text).collect::<Vec<_>>().join(", "),
            None => output.clone(),
        };
        return Vec::from_iter(build_answer(question, Some(text)));
    }
    let answers = parsed_output.and_then(|json| json.object().get("answers")).or(input.get("answers"));
    let answers = answers.map(JsonRef::object).unwrap_or_default();
    let questions = input.list("questions").into_iter().filter_map(|question| question.object().string("question"));
    questions.filter_map(|question| build_answer(question.clone(), answers.text(&question).map(Into::into))).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn format_answers(name: &'static str, input: Value, status: ToolCallStatus, result: &str) -> String {
        let call = ToolCall { status, result: Some(Json::of(result)), ..ToolCall::new("id", name, input) };
        let answers =
            list_answers(&call).into_iter().map(|it| format!("{} {}", it.question, it.text.as_deref().unwrap_or("-")));
        answers.collect::<Vec<_>>().join("; ")
    }

    #[test]
    fn answers_are_read_from_the_result_or_the_edited_arguments() {
        use ToolCallStatus::*;
        let single = json!({"question": "Tea?"});
        let multiple = json!({"question": "Teas?", "multiple": true});
        let questions = json!({"questions": [{"question": "A?"}, {"question": "B?"}]});
        let edited = json!({"questions": [{"question": "A?"}], "answers": {"A?": "1"}});
        let cases = [
            ("ask_user", &single, Completed, "[1]", "Tea? [1]"),
            ("ask_user", &multiple, Completed, r#"["a","b"]"#, "Teas? a, b"),
            ("ask_user", &multiple, Completed, "none", "Teas? none"),
            ("ask_user", &single, Completed, DECLINED_ANSWER, "Tea? -"),
            ("ask_user", &single, Error, "Invalid arguments", ""),
            ("search", &single, Completed, "Sencha", ""),
            ("AskUserQuestion", &questions, Completed, r#"{"answers":{"B?":"2","A?":"1"}}"#, "A? 1; B? 2"),
            ("AskUserQuestion", &edited, Completed, "Received", "A? 1"),
            ("AskUserQuestion", &edited, AwaitingApproval, "", ""),
        ];
        for (name, input, status, result, expected) in cases {
            assert_eq!(format_answers(name, input.clone(), status, result), expected);
        }
    }
}
