//! The scope of "Always approve".

use serde::{Deserialize, Serialize};

use super::{IString, ObjectBuilder, ToolCall};

/// Arguments that hold a command line or a program.
const COMMAND_ARGUMENTS: [&str; 7] = ["command", "commands", "cmd", "commandline", "argv", "script", "code"];
/// Words in the name of a tool that runs commands.
const SHELL_WORDS: [&str; 10] =
    ["bash", "cmd", "command", "eval", "exec", "execute", "powershell", "sh", "shell", "terminal"];
/// Arguments that do not change what a command does.
const IGNORED_ARGUMENTS: [&str; 5] = ["description", "explanation", "justification", "timeout", "timeoutms"];

/// The calls that one "Always approve" covers. Two toolsets may each have a tool of one name, and approving one must
/// not approve the other.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolId {
    pub toolset_name: IString,
    pub name: IString,
    /// Restricts the scope to the calls with these arguments, as JSON with sorted keys.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arguments: Option<IString>,
}

impl ToolId {
    /// The scope of `call`: its tool, or only its command if it runs one.
    pub fn of(call: &ToolCall) -> Self {
        if runs_command(call) { Self::of_command(call) } else { Self::of_tool(call) }
    }

    /// The calls of the same tool with the same arguments as `call`.
    pub fn of_command(call: &ToolCall) -> Self {
        Self { arguments: Some(normalize_arguments(call)), ..Self::of_tool(call) }
    }

    fn of_tool(call: &ToolCall) -> Self {
        Self { toolset_name: call.toolset_name.clone(), name: call.name.clone(), arguments: None }
    }

    pub fn covers(&self, call: &ToolCall) -> bool {
        self.name == call.name
            && *self == if self.arguments.is_some() { Self::of_command(call) } else { Self::of(call) }
    }
}

fn runs_command(call: &ToolCall) -> bool {
    let input = call.input.as_ref().map(|input| input.object()).unwrap_or_default();
    split_words(&call.name).iter().any(|word| SHELL_WORDS.contains(&word.as_str()))
        || input.fields().iter().any(|(name, _)| COMMAND_ARGUMENTS.contains(&split_words(name).concat().as_str()))
}

fn normalize_arguments(call: &ToolCall) -> IString {
    let input = call.input.clone().unwrap_or_default();
    if !input.view().is_object() {
        return input.as_str().to_owned().into();
    }
    let mut fields = input.object().fields().to_vec();
    fields.retain(|(name, _)| !IGNORED_ARGUMENTS.contains(&split_words(name).concat().as_str()));
    fields.sort_by(|left, right| left.0.cmp(&right.0));
    let sorted = fields.iter().fold(ObjectBuilder::new(), |sorted, (name, value)| sorted.with(name, &value.to_json()));
    sorted.build().as_str().to_owned().into()
}

/// The lowercase words of a `snake_case`, `kebab-case` or `camelCase` identifier.
fn split_words(identifier: &str) -> Vec<String> {
    let (mut spaced, mut previous) = (String::new(), ' ');
    for character in identifier.chars() {
        if character.is_ascii_uppercase() && previous.is_ascii_lowercase() {
            spaced.push(' ');
        }
        spaced.push(character.to_ascii_lowercase());
        previous = character;
    }
    spaced.split([' ', '_', '-', '.', ':', '/']).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn is_covered(name: &'static str, approved: Value, later: Value) -> bool {
        ToolId::of(&ToolCall::new("1", name, approved)).covers(&ToolCall::new("2", name, later))
    }

    #[test]
    fn shell_scope_covers_only_the_same_command_in_the_same_directory() {
        let status = || json!({"command": "git status", "description": "Show changes"});
        assert!(is_covered("Bash", status(), json!({"description": "Check", "command": "git status", "timeout": 5})));
        assert!(!is_covered("Bash", status(), json!({"command": "rm -r docs", "description": "Show changes"})));
        assert!(!is_covered("Bash", status(), json!({"command": "git status", "cwd": "/"})));
    }

    #[test]
    fn shell_tool_is_recognized_by_its_name_or_by_its_argument() {
        assert!(!is_covered("runInTerminal", json!({"line": "ls"}), json!({"line": "rm a"})));
        assert!(!is_covered("sandbox", json!({"CommandLine": "ls"}), json!({"CommandLine": "rm a"})));
        assert!(!is_covered("sandbox", json!({"path": "a"}), json!({"cmd": "rm a"})));
        assert!(is_covered("publish", json!({"path": "a"}), json!({"path": "b"})));
    }
}
