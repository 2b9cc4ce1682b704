//! What the latest reply consumed, and how full the context window is.

use yew::prelude::*;

use crate::{
    browser::intl::Formatter,
    model::{ObjectBuilder, Usage},
    ui::context::use_locale,
};

/// The meter changes colour above this fraction of the context window.
const HIGH_FRACTION: f64 = 0.8;

#[derive(Properties, PartialEq)]
pub struct UsageMeterProps {
    pub usage: Usage,
}

#[component]
pub fn UsageMeter(UsageMeterProps { usage }: &UsageMeterProps) -> Html {
    let locale = use_locale();
    let format_number =
        |options: &str, number: f64| Formatter::new("NumberFormat", locale.tag(), options)?.format(&number.into());
    let format_count = |count: u64| format_number("{}", count as f64).unwrap_or_else(|| count.to_string());
    let context = usage.context_used.zip(usage.context_size.filter(|size| *size > 0)).map(|(used, size)| {
        let fraction = (used as f64 / size as f64).min(1.0);
        let percent = (fraction * 100.0).ceil() as u32;
        let detail = locale.format(
            "usage-context-tokens",
            &[("used", format_count(used).into()), ("size", format_count(size).into())],
        );
        html! {
            <span class="ycb-usage-context" title={&detail}>
                <meter value={fraction.to_string()} aria-label={detail}
                    data-high={(fraction > HIGH_FRACTION).then_some("")} />
                { locale.format("usage-context", &[("percent", percent.into())]) }
            </span>
        }
    });
    let tokens = [("usage-input", usage.input_tokens), ("usage-output", usage.output_tokens)]
        .map(|(id, count)| Some(locale.format(id, &[("count", format_count(count?).into())]).to_string()));
    let cost = usage.cost.filter(|cost| *cost > 0.0).map(|cost| {
        let digit_count = if cost < 1.0 { 4 } else { 2 };
        let options = ObjectBuilder::new().with("style", "currency").with("currency", &usage.currency);
        // `Intl` rejects a missing or malformed currency.
        format_number(options.with("maximumFractionDigits", &digit_count).build().as_str(), cost)
            .unwrap_or_else(|| cost.to_string())
    });
    html! {
        <div class="ycb-usage" data-part="usage" role="group" aria-label={locale.text("usage")}>
            for text in tokens.into_iter().chain([cost]).flatten() {
                <span>{ text }</span>
            }
            { context.unwrap_or_default() }
        </div>
    }
}
