//! A tool of the page: its definition, and the handler that runs it.

use std::{rc::Rc, time::Duration};

use futures::{FutureExt, future::LocalBoxFuture};
use implicit_clone::ImplicitClone;
use web_sys::AbortSignal;

use crate::model::{Shared, ToolCall, ToolDefinition, ToolOutput};

/// What a tool's handler answers. An error fails the call and ends the reply; for the model to recover from a problem,
/// describe it in the output instead.
pub type ToolResult = Result<ToolOutput, Box<dyn std::error::Error>>;

type Handler = dyn Fn(Shared<ToolCall>, AbortSignal) -> LocalBoxFuture<'static, ToolResult>;

/// A tool that the page runs when the model calls it.
///
/// ```
/// use serde_json::json;
/// use yew_chatbot::{Tool, ToolDefinition};
///
/// let schema = json!({"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]});
/// let weather = Tool::new(ToolDefinition::new("get_weather", "Current weather for a city.", schema), |call, _| async move {
///     let city = call.argument("city").ok_or("no city was given")?;
///     Ok(format!("Cloudy, 14 °C in {city}.").into())
/// });
/// ```
#[derive(Clone, ImplicitClone)]
pub struct Tool {
    pub(super) definition: ToolDefinition,
    pub(super) handler: Rc<Handler>,
}

impl Tool {
    /// The signal fires on Stop, on a timeout and when the chat goes away. The chat then stops waiting for `handler`.
    pub fn new<F>(definition: ToolDefinition, handler: impl Fn(Shared<ToolCall>, AbortSignal) -> F + 'static) -> Self
    where
        F: Future<Output = ToolResult> + 'static,
    {
        Self { definition, handler: Rc::new(move |call, signal| handler(call, signal).boxed_local()) }
    }

    /// A tool whose input is a Rust type, which also gives the schema. Arguments that do not fit it go back to the
    /// model as an error.
    ///
    /// ```
    /// #[derive(serde::Deserialize, schemars::JsonSchema)]
    /// struct Weather {
    ///     /// The city's English name.
    ///     city: String,
    /// }
    ///
    /// let weather = yew_chatbot::Tool::typed("get_weather", "Current weather for a city.", |input: Weather, _| async move {
    ///     Ok(format!("Cloudy, 14 °C in {}.", input.city).into())
    /// });
    /// ```
    #[cfg(feature = "schemars")]
    pub fn typed<I, F>(
        name: impl Into<yew::AttrValue>,
        description: impl Into<yew::AttrValue>,
        handler: impl Fn(I, AbortSignal) -> F + 'static,
    ) -> Self
    where
        I: serde::de::DeserializeOwned + schemars::JsonSchema,
        F: Future<Output = ToolResult> + 'static,
    {
        Self::typed_with_call(name, description, move |input, _, signal| handler(input, signal))
    }

    /// Like [`typed`](Self::typed), and `handler` also receives the call. Its `id` can serve as an idempotency key.
    ///
    /// ```
    /// #[derive(serde::Deserialize, schemars::JsonSchema)]
    /// struct Refund {
    ///     order_id: String,
    /// }
    ///
    /// let refund = yew_chatbot::Tool::typed_with_call("refund", "Refunds an order.", |input: Refund, call, _| async move {
    ///     Ok(format!("Refunded {} under the reference {}.", input.order_id, call.id).into())
    /// });
    /// ```
    #[cfg(feature = "schemars")]
    pub fn typed_with_call<I, F>(
        name: impl Into<yew::AttrValue>,
        description: impl Into<yew::AttrValue>,
        handler: impl Fn(I, Shared<ToolCall>, AbortSignal) -> F + 'static,
    ) -> Self
    where
        I: serde::de::DeserializeOwned + schemars::JsonSchema,
        F: Future<Output = ToolResult> + 'static,
    {
        // Some providers refuse `$schema` and `$ref`.
        let settings = schemars::generate::SchemaSettings::default().with(|settings| {
            settings.meta_schema = None;
            settings.inline_subschemas = true;
        });
        let schema = settings.into_generator().into_root_schema_for::<I>().to_value();
        let input_parser = Some(crate::model::InputParser(|input| input.deserialize::<I>().map(drop)));
        Self::new(
            ToolDefinition { input_parser, ..ToolDefinition::new(name, description, schema) },
            move |call, signal| {
                let input = call.input.clone().unwrap_or_default().deserialize();
                let running = input.map(|input| handler(input, call, signal));
                async move { running?.await }
            },
        )
    }

    /// Asks the person before each run.
    pub fn needs_approval(mut self) -> Self {
        self.definition.needs_approval = true;
        self
    }

    /// Lets it run beside neighbouring calls whose tools also allow that.
    pub fn parallel(mut self) -> Self {
        self.definition.parallel = true;
        self
    }

    /// How long the handler may take; five minutes by default.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.definition.timeout = timeout;
        self
    }
}

impl PartialEq for Tool {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.handler, &other.handler) && self.definition == other.definition
    }
}
