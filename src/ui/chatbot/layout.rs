//! The default arrangement of the public parts.

use yew::prelude::*;

use super::ChatbotProps;
use crate::{
    browser::Chat,
    ui::{
        approval::ApprovalPanel,
        composer::Composer,
        conversations::ConversationPanel,
        header::ChatHeader,
        lazy_content::lazy_html,
        root::Root,
        thread::Thread,
        use_chat::{ChatProvider, ChatProviderProps},
    },
};

pub fn render_layout(props: &ChatbotProps, chat: Chat) -> Html {
    let props = props.clone();
    let frame = html! {
        <div class="ycb-frame">
            <ChatHeader title={props.title} avatar={&props.avatar} actions={props.header_actions}
                render_header={props.render_header} />
            <Thread welcome={props.welcome} avatar={props.avatar} starter_prompts={props.starter_prompts}
                above_notices={props.above_composer}>
                <ApprovalPanel render_approval={props.render_approval} />
                <Composer placeholder={props.placeholder} render_composer={props.render_composer} />
            </Thread>
        </div>
    };
    let content = match chat.options().has_conversation_list() {
        true => lazy_html!(conversations, |frame: Html| html! { <ConversationPanel>{ frame }</ConversationPanel> }),
        false => frame,
    };
    let children = html! { <Root class="ycb-chatbot" part="chatbot"><div class="ycb-layout">{ content }</div></Root> };
    let provider = ChatProviderProps {
        chat,
        children,
        uploads: props.uploads,
        upload_limits: props.upload_limits,
        feedback: props.feedback,
        locale: props.locale,
        translations: props.translations,
        theme: props.theme,
        accent: props.accent,
        class: props.class,
        allowed_image_hosts: props.allowed_image_hosts,
        site_origin: props.site_origin,
        extras_url: props.extras_url,
        highlight: props.highlight,
        show_usage: props.show_usage,
        render_template: props.render_template,
        render_message: props.render_message,
        render_tool_call_group: props.render_tool_call_group,
        tool_renderers: props.tool_renderers,
        tool_summaries: props.tool_summaries,
        tool_labels: props.tool_labels,
        tool_variants: props.tool_variants,
        tool_approvals: props.tool_approvals,
    };
    html! { <ChatProvider ..provider /> }
}
