//! Slash commands and configuration options.

use crate::model::{AgentCommand, ConfigChoice, ConfigOption, Event, IString, JsonObject, JsonRef, ObjectBuilder};

/// An older form of a setting, which Gemini CLI still uses. The option's id is its `category`.
struct LegacyOption {
    category: &'static str,
    state_key: &'static str,
    current_key: &'static str,
    choices_key: &'static str,
    choice_id_key: &'static str,
    method: &'static str,
    parameter: &'static str,
}

const LEGACY_OPTIONS: [LegacyOption; 2] = [
    LegacyOption {
        category: "model",
        state_key: "models",
        current_key: "currentModelId",
        choices_key: "availableModels",
        choice_id_key: "modelId",
        method: "session/set_model",
        parameter: "modelId",
    },
    LegacyOption {
        category: "mode",
        state_key: "modes",
        current_key: "currentModeId",
        choices_key: "availableModes",
        choice_id_key: "id",
        method: "session/set_mode",
        parameter: "modeId",
    },
];

/// The settings of a session.
#[derive(Default)]
pub struct Settings {
    options: Vec<ConfigOption>,
    is_legacy: bool,
}

impl Settings {
    /// Reads the result of `session/new` or `session/load`.
    pub fn parse(result: &JsonObject<'_>) -> Self {
        let options = LEGACY_OPTIONS.iter().filter_map(|legacy| legacy.parse(result)).collect();
        let mut settings = Self { options, is_legacy: true };
        settings.replace_options(result);
        settings
    }

    /// Takes the `configOptions` in `fields`. Returns whether there were any.
    pub fn replace_options(&mut self, fields: &JsonObject<'_>) -> bool {
        let Some(options) = fields.get("configOptions") else { return false };
        *self = Self { options: options.list().into_iter().filter_map(parse_option).collect(), is_legacy: false };
        true
    }

    pub fn set_value(&mut self, id: &str, value: IString) {
        if let Some(option) = self.options.iter_mut().find(|option| option.id == id) {
            option.value = value;
        }
    }

    /// The method and the parameters that set the option `id` to `value`.
    pub fn build_request(&self, id: &str, value: &str, params: ObjectBuilder) -> (&'static str, ObjectBuilder) {
        match LEGACY_OPTIONS.iter().find(|legacy| self.is_legacy && legacy.category == id) {
            Some(legacy) => (legacy.method, params.with(legacy.parameter, value)),
            None => ("session/set_config_option", params.with("configId", id).with("value", value)),
        }
    }

    pub fn to_event(&self) -> Event {
        Event::ConfigOptions(self.options.clone())
    }
}

impl LegacyOption {
    /// The option has no name: the UI has one for its category.
    fn parse(&self, result: &JsonObject<'_>) -> Option<ConfigOption> {
        let state = result.object(self.state_key);
        let choices = state.list(self.choices_key).into_iter();
        Some(ConfigOption {
            id: self.category.into(),
            category: Some(self.category.into()),
            value: state.string(self.current_key)?,
            choices: choices.filter_map(|choice| parse_choice(choice, self.choice_id_key, None)).collect(),
            ..ConfigOption::default()
        })
    }
}

/// `None` for any type but `select`.
fn parse_option(option: JsonRef<'_>) -> Option<ConfigOption> {
    let fields = option.object();
    let mut choices = Vec::new();
    for item in fields.get("options")?.list() {
        let group = item.object();
        match group.get("options") {
            Some(items) => {
                choices.extend(items.list().into_iter().map(|it| parse_choice(it, "value", group.string("name"))))
            }
            None => choices.push(parse_choice(item, "value", None)),
        }
    }
    Some(ConfigOption {
        id: fields.string("id")?,
        name: fields.string("name").unwrap_or_default(),
        description: fields.string("description"),
        category: fields.string("category"),
        value: fields.text("currentValue")?.into_owned().into(),
        choices: choices.into_iter().flatten().collect(),
    })
}

fn parse_choice(choice: JsonRef<'_>, value_key: &str, group: Option<IString>) -> Option<ConfigChoice> {
    let fields = choice.object();
    let value: IString = fields.text(value_key)?.into_owned().into();
    let name = fields.string("name").unwrap_or_else(|| value.clone());
    Some(ConfigChoice { value, name, description: fields.string("description"), group })
}

pub fn parse_commands(update: &JsonObject<'_>) -> Event {
    let commands = update.list("availableCommands").into_iter().map(JsonRef::object).filter_map(|command| {
        Some(AgentCommand {
            name: command.string("name")?,
            description: command.string("description").unwrap_or_default(),
            hint: command.object("input").string("hint"),
        })
    });
    Event::Commands(commands.collect())
}
