//! The panel for what the agent waits on: an approval request or an input request. It never takes the focus, so no key
//! that is meant for the draft reaches it.

mod decision;
mod input_request;

use decision::ApprovalRequest;
pub use decision::format_approval_title;
use input_request::InputRequestForm;
use yew::prelude::*;

use crate::{
    browser::Chat,
    engine::Question,
    model::{InputRequest, Shared},
    presentation::i18n::Locale,
    ui::{
        context::use_locale,
        focus_restore::use_focus_restore,
        keys,
        lazy_content::lazy_html,
        root::Part,
        use_chat::{render_missing_provider, use_chat_context, use_selector},
    },
};

/// What `render_approval` is given.
#[derive(Clone)]
#[non_exhaustive]
pub struct ApprovalContext {
    /// The approval request. Respond with [`Chat::decide`].
    pub question: Question,
    /// The chat that waits for the response.
    pub chat: Chat,
    /// The widget's language.
    pub locale: Locale,
    content: Html,
}

impl ApprovalContext {
    /// The panel as the widget would render it.
    pub fn render_default_content(&self) -> Html {
        self.content.clone()
    }
}

/// The props of [`ApprovalPanel`].
#[derive(Clone, Properties, PartialEq)]
pub struct ApprovalPanelProps {
    /// Wraps or replaces the panel of each approval request.
    #[prop_or_default]
    pub render_approval: Option<Callback<ApprovalContext, Html>>,
}

/// The pending approval request or form, if any. It needs a [`ChatProvider`](crate::ChatProvider).
#[component]
pub fn ApprovalPanel(props: &ApprovalPanelProps) -> Html {
    let Some(chat) = use_chat_context() else { return render_missing_provider("ApprovalPanel") };
    html! { <Part class="ycb-dock-part ycb-approval-part"><Approval {chat} props={props.clone()} /></Part> }
}

#[derive(Properties, PartialEq)]
struct ApprovalProps {
    chat: Chat,
    props: ApprovalPanelProps,
}

/// Stays mounted without a request, so that its cooldown outlasts the gap between two.
#[component]
fn Approval(ApprovalProps { chat, props }: &ApprovalProps) -> Html {
    let (locale, cooldown) = (use_locale(), keys::use_click_cooldown());
    let (question, input_request, epoch) =
        use_selector(Some(chat), |state| (state.question.clone(), state.input_request.clone(), state.epoch));
    use_focus_restore();
    let content = match (question, input_request) {
        (Some(question), _) => {
            let content =
                lazy_html!(approval, |chat: Chat, question: Question, cooldown: UseStateHandle<bool>| html! {
                    <ApprovalRequest {chat} {question} {cooldown} />
                });
            match &props.render_approval {
                Some(render) => render.emit(ApprovalContext { question, chat: chat.clone(), locale, content }),
                None => content,
            }
        }
        (None, Some(request)) => {
            lazy_html!(forms, |chat: Chat, request: Shared<InputRequest>, cooldown: UseStateHandle<bool>| html! {
                <InputRequestForm {chat} {request} {cooldown} />
            })
        }
        (None, None) => Html::default(),
    };
    // Request ids are unique only within a conversation.
    Html::from_iter([html! { <key={epoch}>{ content }</> }])
}
