//! The props that `Chatbot`, `ChatProvider` and `MessageView` share, and the contexts that pass them to the parts.

use yew::prelude::*;

use super::{
    content::{TemplateContext, TemplateRenderer},
    context::{Environment, RootElement, Settings, provide_context},
    message::{MessageContext, MessageRenderer},
    root::{Appearance, use_negotiated_locale},
    tools::ToolSettings,
};
use crate::{model::Shared, presentation::i18n::Translations};

/// The values of the shared props.
pub struct RenderOptions {
    pub locale: Option<AttrValue>,
    pub translations: Translations,
    pub appearance: Appearance,
    pub settings: Settings,
    pub render_template: Option<Callback<TemplateContext, Option<Html>>>,
    pub render_message: Option<Callback<MessageContext, Html>>,
    pub tools: ToolSettings,
}

/// Wraps `children` in the providers of `options`. A context keeps its identity while its values are equal.
#[hook]
pub fn use_providers(options: RenderOptions, children: Html) -> Html {
    let RenderOptions { locale, translations, appearance, settings, render_template, render_message, tools } = options;
    let locale = use_negotiated_locale(locale, translations);
    let tools = use_memo(ToolSettings { chat: settings.chat.clone(), ..tools }, |tools| Shared::new(tools.clone()));
    let settings = use_memo(settings, |settings| Shared::new(settings.clone()));
    let children = provide_context(RootElement(None), children);
    let children = provide_context(appearance, children);
    let children = provide_context(TemplateRenderer(render_template), children);
    let children = provide_context(MessageRenderer(render_message), children);
    let children = provide_context((*tools).clone(), children);
    provide_context(Environment { locale, settings: (*settings).clone() }, children)
}

/// Declares a props struct with the given fields followed by the shared props, and its conversion to [`RenderOptions`].
macro_rules! with_render_props {
    ($(#[$attribute:meta])* pub struct $name:ident { $($fields:tt)* }) => {
        $(#[$attribute])*
        #[derive(Clone, Properties, PartialEq)]
        pub struct $name {
            $($fields)*
            /// A language tag; the browser's languages by default.
            #[prop_or_default]
            pub locale: Option<AttrValue>,
            /// Overrides of the widget's strings, and added languages.
            #[prop_or_default]
            pub translations: $crate::Translations,
            /// Light, dark, or the user's preference (the default).
            #[prop_or_default]
            pub theme: $crate::Theme,
            /// Any CSS colour. Text on it is black or white, whichever is more legible.
            #[prop_or_default]
            pub accent: Option<AttrValue>,
            /// Added to the root element, or to that of each part.
            #[prop_or_default]
            pub class: Classes,
            /// Host names whose images, video and sound load without a click.
            #[prop_or_default]
            pub allowed_image_hosts: $crate::model::IArray<AttrValue>,
            /// The origin that a link such as `/pricing` opens on; the page's own by default.
            #[prop_or_default]
            pub site_origin: Option<AttrValue>,
            /// Where your site serves a copy of `dist/extras`. Without it, code has no colours and formulas stay TeX.
            #[prop_or_default]
            pub extras_url: Option<AttrValue>,
            /// Whether code is coloured, given an `extras_url`.
            #[prop_or(true)]
            pub highlight: bool,
            /// Shows the tokens and cost of each reply, where the backend reports them.
            #[prop_or_default]
            pub show_usage: bool,
            /// Renders a message template, such as a chart; `None` keeps the built-in rendering.
            #[prop_or_default]
            pub render_template: Option<Callback<$crate::TemplateContext, Option<Html>>>,
            /// Wraps or replaces each message.
            #[prop_or_default]
            pub render_message: Option<Callback<$crate::MessageContext, Html>>,
            /// Hides, retitles or replaces each group of tool calls. It outranks `tool_renderers`.
            #[prop_or_default]
            pub render_tool_call_group: Option<Callback<$crate::ToolCallGroupContext, Html>>,
            /// Custom views in place of the rows of some tools. They outrank `tool_summaries`.
            #[prop_or_default]
            pub tool_renderers: $crate::ToolRenderers,
            /// A line of text after the labels of some tools.
            #[prop_or_default]
            pub tool_summaries: $crate::ToolSummaries,
            /// Labels for custom tools, by language.
            #[prop_or_default]
            pub tool_labels: $crate::ToolLabels,
            /// Gives custom tools the icon, label and diff of a built-in.
            #[prop_or_default]
            pub tool_variants: $crate::ToolVariants,
            /// Which buttons each tool's approval requests have.
            #[prop_or_default]
            pub tool_approvals: $crate::ToolApprovals,
        }

        impl From<&$name> for $crate::ui::render_props::RenderOptions {
            fn from(props: &$name) -> Self {
                Self {
                    locale: props.locale.clone(),
                    translations: props.translations.clone(),
                    appearance: $crate::ui::root::Appearance {
                        theme: props.theme,
                        accent: props.accent.clone(),
                        class: props.class.clone(),
                    },
                    settings: $crate::ui::context::Settings {
                        allowed_image_hosts: props.allowed_image_hosts.clone(),
                        site_origin: props.site_origin.clone(),
                        extras_url: props.extras_url.clone(),
                        highlight: props.highlight,
                        show_usage: props.show_usage,
                        ..Default::default()
                    },
                    render_template: props.render_template.clone(),
                    render_message: props.render_message.clone(),
                    tools: $crate::ui::tools::ToolSettings {
                        chat: None,
                        render_group: props.render_tool_call_group.clone(),
                        renderers: props.tool_renderers.clone(),
                        summaries: props.tool_summaries.clone(),
                        labels: props.tool_labels.clone(),
                        variants: props.tool_variants.clone(),
                        approvals: props.tool_approvals.clone(),
                    },
                }
            }
        }
    };
}

pub(super) use with_render_props;
