//! A message rendered on its own, with no backend.

use yew::{html::IntoPropValue, prelude::*};

use super::MessageItem;
use crate::{
    model::{Message, MessageStatus, Paged, Role, Segment, Shared},
    ui::{
        render_props::{RenderOptions, use_providers, with_render_props},
        root::Root,
    },
};

with_render_props! {
    /// The props of [`MessageView`].
    pub struct MessageViewProps {
        /// The whole message, with its status. It replaces `id`, `role`, `name` and `segments`.
        #[prop_or_default]
        pub message: Option<Shared<Message>>,
        /// Identifies the message. With another id, what the user expanded or collapsed is reset.
        #[prop_or_default]
        pub id: AttrValue,
        /// Who wrote it; the agent by default.
        #[prop_or_default]
        pub role: Role,
        /// The author's name, shown above it.
        #[prop_or_default]
        pub name: Option<AttrValue>,
        /// Its parts: a `Vec<Segment>`, or the `segments` of a [`Message`].
        #[prop_or_default]
        pub segments: Paged<Segment>,
    }
}

/// Renders one message with no backend, its tool-call groups open.
///
/// ```
/// use yew::prelude::*;
/// use yew_chatbot::{Json, MessageView, Role, Segment, ToolCall};
///
/// #[component]
/// fn Example() -> Html {
///     let call = ToolCall::new("t1", "get_weather", Json::default());
///     let segments = vec![Segment::text("Let me look."), call.into()];
///     html! { <MessageView id="m1" role={Role::Assistant} name="Ada" {segments} /> }
/// }
/// ```
#[component]
pub fn MessageView(props: &MessageViewProps) -> Html {
    let mut options = RenderOptions::from(props);
    options.settings.is_standalone = true;
    let message = props.message.clone().unwrap_or_else(|| Shared::new(build_message(props)));
    let key = message.id.to_string();
    let item = Html::from_iter([html! { <MessageItem {key} {message} is_last=true /> }]);
    use_providers(options, html! { <Root class="ycb-message-view">{ item }</Root> })
}

/// The message is streaming while its last text is, or while it has a call that a live reply started and has not ended.
fn build_message(props: &MessageViewProps) -> Message {
    let is_streaming = props.segments.iter().rev().any(|segment| match segment {
        Segment::Text(part) | Segment::Reasoning(part) => part.is_streaming,
        _ => segment.as_call().is_some_and(|call| call.started_at.is_some() && call.status.is_open()),
    });
    Message {
        id: props.id.clone(),
        role: props.role,
        name: props.name.clone(),
        segments: props.segments.clone(),
        status: if is_streaming { MessageStatus::Streaming } else { MessageStatus::Complete },
        ..Message::default()
    }
}

impl IntoPropValue<Option<Shared<Message>>> for Message {
    fn into_prop_value(self) -> Option<Shared<Message>> {
        Some(self.into())
    }
}

impl IntoPropValue<Paged<Segment>> for Vec<Segment> {
    fn into_prop_value(self) -> Paged<Segment> {
        self.into_iter().collect()
    }
}
