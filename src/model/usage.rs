use implicit_clone::ImplicitClone;
use serde::{Deserialize, Serialize};

use super::IString;

/// What a reply consumed, as far as the backend reports it.
#[derive(Clone, Debug, Default, PartialEq, ImplicitClone, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Usage {
    /// The tokens that the model read, including `cached_input_tokens`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input_tokens: Option<u64>,
    /// The input tokens that came from the provider's cache.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cached_input_tokens: Option<u64>,
    /// The tokens that the model wrote, including `reasoning_tokens`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_tokens: Option<u64>,
    /// The output tokens that were reasoning.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reasoning_tokens: Option<u64>,
    /// The tokens in the context window.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context_used: Option<u64>,
    /// The capacity of the context window, in tokens.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context_size: Option<u64>,
    /// The latest cost that the backend reported, in `currency`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<f64>,
    /// An ISO 4217 code.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub currency: Option<IString>,
}

impl Usage {
    /// Adds the four token counts of `report`. Its other fields replace those of `self`.
    pub(crate) fn merge(&self, report: &Self) -> Self {
        let sum = |total: Option<u64>, count: Option<u64>| total.into_iter().chain(count).reduce(u64::saturating_add);
        Self {
            input_tokens: sum(self.input_tokens, report.input_tokens),
            cached_input_tokens: sum(self.cached_input_tokens, report.cached_input_tokens),
            output_tokens: sum(self.output_tokens, report.output_tokens),
            reasoning_tokens: sum(self.reasoning_tokens, report.reasoning_tokens),
            context_used: report.context_used.or(self.context_used),
            context_size: report.context_size.or(self.context_size),
            cost: report.cost.or(self.cost),
            currency: report.currency.clone().or_else(|| self.currency.clone()),
        }
    }
}
