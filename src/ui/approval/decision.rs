//! An approval request: what the call will do, and the buttons that respond.

use web_sys::{Element, HtmlInputElement};
use yew::prelude::*;

use crate::{
    browser::{Chat, focus::focus},
    engine::{Choice, Question},
    model::{IString, Json, PermissionKind, Shared, ToolCall},
    presentation::{
        form::Form,
        i18n::Locale,
        tool::{Action, ToolVariant, shorten},
    },
    ui::{
        button::{button, icon_button},
        context::use_locale,
        form::SchemaForm,
        icon::{ARROW_UP, PENCIL, icon},
        keys,
        tools::{CallName, CallPreview, ToolSettings, revealed, use_tool_settings},
    },
};

const SHIELD: &str = "M12 3l7.5 3v5.5c0 4.4-3 7.8-7.5 9.5-4.5-1.7-7.5-5.1-7.5-9.5V6zM12 8v4.5M12 15.6v.1";

#[derive(Clone)]
enum Response {
    Choice(Choice),
    /// Approves later calls that have the same arguments too.
    AlwaysCommand,
    Edited(Json),
    /// The id of one of the backend's own options.
    Permission(IString),
}

#[derive(Properties, PartialEq)]
pub struct ApprovalRequestProps {
    pub chat: Chat,
    pub question: Question,
    /// Set after a response, while the buttons ignore the rest of a double tap.
    pub cooldown: UseStateHandle<bool>,
}

#[component]
pub fn ApprovalRequest(props: &ApprovalRequestProps) -> Html {
    let ApprovalRequestProps { chat, question, cooldown, .. } = props;
    let Question { id, call, position, count: total, .. } = question;
    let (locale, tools) = (use_locale(), use_tool_settings());
    let (panel, reason_input) = (use_node_ref(), use_node_ref());
    // The id of the request whose arguments are being edited, and their form.
    let editor = use_state(|| None::<(u64, Shared<Form>)>);
    let form = editor.as_ref().filter(|(edited_id, _)| edited_id == id).map(|(_, form)| form.clone());
    use_effect_with((form.is_some(), panel.clone()), |(is_editing, panel)| {
        let panel = panel.cast::<Element>().filter(|_| *is_editing);
        panel.and_then(|panel| panel.query_selector(":is(input, textarea, select)").ok()?).inspect(|it| focus(it));
    });

    let respond = {
        let (chat, question, panel, cooldown) = (chat.clone(), question.clone(), panel.clone(), cooldown.clone());
        Callback::from(move |response| {
            if !*cooldown {
                // Off the button, where a second Enter would respond to the next request.
                panel.get().iter().for_each(focus);
                cooldown.set(true);
                send_response(&chat, &question, response);
            }
        })
    };
    let set_editing = {
        let (editor, question, panel) = (editor.setter(), question.clone(), panel.clone());
        Callback::from(move |is_editing: bool| {
            panel.get().iter().for_each(focus);
            let input = question.call.input.clone().unwrap_or_default();
            editor.set(
                is_editing.then(|| (question.id, Form::for_editing(question.input_schema.as_ref(), &input).into())),
            );
        })
    };
    let is_editing = form.is_some();
    let body = match form {
        Some(form) => {
            let original = form.encode_values(&form.initial_values()).ok();
            let on_submit = respond.reform(move |input: Json| {
                let is_changed = original.as_ref().is_none_or(|original| original.as_str() != input.as_str());
                if is_changed { Response::Edited(input) } else { Response::Choice(Choice::Approve) }
            });
            html! {
                <SchemaForm {form} part="input-request" label={locale.text("approval-edit")} {on_submit}
                    submit_label={locale.text("approval-edit-submit")} is_submit_disabled={**cooldown}>
                    { button("ycb-button", "edit-cancel", locale.text("cancel"), set_editing.reform(|_| false)) }
                </SchemaForm>
            }
        }
        None => {
            let buttons = Buttons {
                props,
                allows_always: tools.approvals.allows_always_approve(&call.name),
                respond: &respond,
                locale: &locale,
            };
            html! {
                <>
                    <CallPreview {call} schema={&question.input_schema} />
                    <div class="ycb-buttons ycb-approval-answers">
                        if question.permissions().is_empty() {
                            { buttons.render_defaults(&tools, &reason_input) }
                        } else {
                            { buttons.render_permissions() }
                        }
                    </div>
                </>
            }
        }
    };

    let (heading, title) = (locale.text("approval-heading"), format_approval_title(call, &tools, &locale));
    let count = locale.format("approval-count", &[("position", position.into()), ("total", total.into())]);
    // The key gives each request an empty field and a preview that starts at its top.
    let details = html! {
        <key={*id}>
            if title != shorten(&call.name) {
                <div class="ycb-approval-title" data-part="approval-title" dir="auto" tabindex={keys::tab_stop_if_long(&title)}>
                    { revealed(&title) }
                </div>
            }
            if call.may_have_run {
                <div class="ycb-problem">{ locale.text("approval-may-have-run") }</div>
            }
            <CallName {call} />
            { body }
        </>
    };
    html! {
        <div ref={panel} class="ycb-approval" data-part="approval" data-tool={&call.name} role="group"
            aria-label={&heading} tabindex="-1">
            <div class="ycb-approval-kind">
                { icon(SHIELD) }<span>{ heading }</span>
                if *total > 1 {
                    <span class="ycb-approval-count">{ count }</span>
                }
                if question.can_edit && !is_editing {
                    <button type="button" class="ycb-text-button" data-part="approval-edit" aria-label={locale.text("approval-edit")}
                        onclick={set_editing.reform(|_| true)}>{ icon(PENCIL) }{ locale.text("edit") }</button>
                }
            </div>
            { Html::from_iter([details]) }
        </div>
    }
}

/// The call's `reason` in full, else its label.
pub fn format_approval_title(call: &ToolCall, tools: &ToolSettings, locale: &Locale) -> IString {
    let reason = call.reason.clone().filter(|reason| !reason.trim().is_empty());
    reason.unwrap_or_else(|| tools.labels.label(call, &Action::of(call, &tools.variants), locale))
}

fn send_response(chat: &Chat, question: &Question, response: Response) {
    match response {
        Response::Choice(choice) => chat.decide(question, choice),
        Response::AlwaysCommand => chat.approve_command(question),
        Response::Edited(input) => chat.approve_edited(question, input),
        Response::Permission(id) => chat.select_permission(question, &id),
    }
}

struct Buttons<'a> {
    props: &'a ApprovalRequestProps,
    allows_always: bool,
    respond: &'a Callback<Response>,
    locale: &'a Locale,
}

impl Buttons<'_> {
    fn render_defaults(&self, tools: &ToolSettings, reason_input: &NodeRef) -> Html {
        let (Self { locale, .. }, question) = (self, &self.props.question);
        let call = &question.call;
        let is_command =
            question.is_shell_command() || Action::of(call, &tools.variants).variant() == ToolVariant::Bash;
        let (always, always_label, hint) = if is_command {
            (Response::AlwaysCommand, "approve-command", locale.text("approve-command-hint"))
        } else {
            let hint = locale.format("approve-always-hint", &[("name", call.name.as_str().into())]);
            (Response::Choice(Choice::ApproveAlways), "approve-always", hint)
        };
        let read_reason = {
            let input = reason_input.clone();
            move || input.cast::<HtmlInputElement>().map(|input| input.value().trim().to_owned()).unwrap_or_default()
        };
        let reject = {
            let read_reason = read_reason.clone();
            self.respond.reform(move |()| Response::Choice(Choice::Reject(read_reason().into())))
        };
        let onkeydown = {
            let reject = reject.clone();
            move |event: KeyboardEvent| {
                if keys::is_submit(&event) {
                    // Even with no reason, or Enter would submit a form of the host's around the widget.
                    event.prevent_default();
                    if !read_reason().is_empty() {
                        reject.emit(());
                    }
                }
            }
        };
        let (approve, prompt) = (self.bind_response(Response::Choice(Choice::Approve)), locale.text("reject-reason"));
        html! {
            <>
                { self.render_button("approve", locale.text("approve"), None, approve) }
                if self.allows_always {
                    { self.render_button("approve-always", locale.text(always_label), Some(hint), self.bind_response(always)) }
                }
                { self.render_button("reject", locale.text("reject"), None, reject.clone()) }
                <div class="ycb-refusal">
                    <input ref={reason_input} class="ycb-refusal-input" data-part="reject-reason" type="text"
                        autocomplete="off" dir="auto" aria-label={&prompt} placeholder={prompt} {onkeydown} />
                    { icon_button("", "reject-with-reason", ARROW_UP, locale.text("reject-with-reason"), keys::first_click(reject)) }
                </div>
            </>
        }
    }

    fn render_permissions(&self) -> Html {
        let buttons = self.props.question.permissions().iter().filter_map(|option| {
            let part = match option.kind {
                PermissionKind::AllowOnce => "approve",
                PermissionKind::AllowAlways => self.allows_always.then_some("approve-always")?,
                PermissionKind::RejectOnce => "reject",
                PermissionKind::RejectAlways => "reject-always",
            };
            let label = if option.name.trim().is_empty() { self.locale.text(part) } else { option.name.clone() };
            Some(self.render_button(part, label, None, self.bind_response(Response::Permission(option.id.clone()))))
        });
        buttons.collect()
    }

    fn bind_response(&self, response: Response) -> Callback<()> {
        self.respond.reform(move |()| response.clone())
    }

    fn render_button(&self, part: &'static str, label: IString, hint: Option<IString>, action: Callback<()>) -> Html {
        html! {
            <button type="button" class={classes!("ycb-button", (part == "approve").then_some("ycb-primary"))}
                data-part={part} title={hint} disabled={*self.props.cooldown} onclick={keys::first_click(action)}>{ label }</button>
        }
    }
}
