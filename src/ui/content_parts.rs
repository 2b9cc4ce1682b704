//! The parts that render content without a chat.

use yew::{html::IntoPropValue, prelude::*};

use super::{
    context::{Environment, RootElement, Settings, provide_context},
    markdown::MarkdownContent,
    root::{Appearance, Part, Theme, use_negotiated_locale},
    tools::HunkList,
};
use crate::{
    model::{Shared, Text},
    presentation::{i18n::Translations, tool::ToolDiff},
};

/// The props of [`Markdown`].
#[derive(Properties, PartialEq)]
pub struct MarkdownProps {
    /// The source: a string, or the `content` of a [`TextPart`](crate::TextPart).
    pub text: Text,
    /// Whether more text may follow, in which case incomplete syntax at the end is not shown.
    #[prop_or_default]
    pub is_streaming: bool,
    /// A language tag; by default that of the enclosing provider, else the browser's.
    #[prop_or_default]
    pub locale: Option<AttrValue>,
    /// By default that of the enclosing provider, else the user's preference.
    #[prop_or_default]
    pub theme: Option<Theme>,
}

/// Renders untrusted Markdown as a reply's text is rendered. It needs no provider.
///
/// ```
/// let note = yew::html! { <yew_chatbot::Markdown text="**Shipped** on Monday" /> };
/// ```
#[component]
pub fn Markdown(MarkdownProps { text, is_streaming, locale, theme }: &MarkdownProps) -> Html {
    use_content_part(locale.clone(), *theme, html! { <MarkdownContent {text} {is_streaming} /> })
}

/// The props of [`DiffView`].
#[derive(Properties, PartialEq)]
pub struct DiffViewProps {
    /// The `diff` of a [`ToolCallItemData`](crate::ToolCallItemData), or [`ToolDiff::between`] two texts.
    pub diff: ToolDiff,
    /// A language tag; by default that of the enclosing provider, else the browser's.
    #[prop_or_default]
    pub locale: Option<AttrValue>,
    /// By default that of the enclosing provider, else the user's preference.
    #[prop_or_default]
    pub theme: Option<Theme>,
}

/// Renders a diff as an edit's row does. It needs no provider.
///
/// ```
/// use yew_chatbot::{DiffView, ToolDiff};
///
/// let change = yew::html! { <DiffView diff={ToolDiff::between("port = 80\n", "port = 443\n")} /> };
/// ```
#[component]
pub fn DiffView(DiffViewProps { diff, locale, theme }: &DiffViewProps) -> Html {
    use_content_part(locale.clone(), *theme, html! { <HunkList hunks={diff.hunks().to_vec()} /> })
}

/// Wraps `content` in a [`Part`], under the enclosing provider's contexts with `tag` and `theme` applied.
#[hook]
fn use_content_part(tag: Option<AttrValue>, theme: Option<Theme>, content: Html) -> Html {
    let (inherited, appearance) = (use_context::<Environment>(), use_context::<Appearance>().unwrap_or_default());
    let own_locale = use_negotiated_locale(tag.clone(), Translations::default());
    let default_settings = use_memo((), |()| Shared::new(Settings { is_standalone: true, ..Settings::default() }));
    let part = html! { <Part class="ycb-content-part">{ content }</Part> };
    let environment = match inherited {
        Some(_) if tag.is_none() && theme.is_none() => return part,
        Some(inherited) if tag.is_none() => inherited,
        Some(inherited) => Environment { locale: own_locale, ..inherited },
        None => Environment { locale: own_locale, settings: (*default_settings).clone() },
    };
    let appearance = Appearance { theme: theme.unwrap_or(appearance.theme), ..appearance };
    provide_context(environment, provide_context(appearance, provide_context(RootElement(None), part)))
}

macro_rules! text_from {
    ($($source:ty),*) => {$(
        impl IntoPropValue<Text> for $source {
            fn into_prop_value(self) -> Text {
                Text::from(&*self)
            }
        }
    )*};
}

text_from!(&str, String, AttrValue);
