use futures::{
    StreamExt,
    stream::{self, LocalBoxStream},
};
use gloo::timers::future::TimeoutFuture;
use yew::prelude::*;
use yew_chatbot::{
    Backend, BackendCommand, ChatHandle, ChatOptions, Chatbot, Config, Event,
    Json, use_chat,
};

use super::Demo;
use crate::agent::deltas;

/// Commands in, events out. This one slowly
/// reads out the payload that it is sent.
#[derive(PartialEq)]
struct Recital;

impl Backend for Recital {
    fn run(&self, command: BackendCommand) -> LocalBoxStream<'static, Event> {
        let answer = command.payload.unwrap_or_default().to_string();
        let text = deltas(&answer).map(|delta| Event::text("answer", delta));
        let events: Vec<_> = text.chain([Event::Finish]).collect();
        let slowly = async |event| {
            TimeoutFuture::new(120).await;
            event
        };
        stream::iter(events).then(slowly).boxed_local()
    }
}

#[component]
pub fn Conversations(demo: &Demo) -> Html {
    let count = use_state(|| 1);
    let open = use_state(|| 0);
    let shown = use_state_eq(|| None::<ChatHandle>);
    let add =
        use_callback((count.clone(), open.setter()), |_, (count, open)| {
            open.set(**count);
            count.set(**count + 1);
        });
    let ask = {
        let (chat, question) = ((*shown).clone(), demo.words.question.clone());
        move |_| chat.iter().for_each(|chat| chat.send(question.as_str()))
    };
    let on_open = use_callback(open.setter(), |index, open| open.set(index));
    let on_show =
        use_callback(shown.setter(), |chat, shown| shown.set(Some(chat)));
    html! {
        <div class="inbox"><div>
            <aside aria-label={&demo.words.conversations}>
                <button class="button primary" onclick={ask}>{ &demo.words.ask }</button>
                <button class="button" onclick={add}>{ "+ " }{ &demo.words.new_chat }</button>
                for index in 0..*count {
                    <Entry key={index} {index} is_open={index == *open} demo={demo.clone()}
                           on_open={&on_open} on_show={&on_show} />
                }
            </aside>
            if let Some(chat) = &*shown {
                <Chatbot chat={chat.clone()} title={&demo.words.agent} ..demo.looks() />
            }
        </div></div>
    }
}

#[derive(Properties, PartialEq)]
struct EntryProps {
    index: usize,
    is_open: bool,
    demo: Demo,
    on_open: Callback<usize>,
    on_show: Callback<ChatHandle>,
}

/// Each entry of the sidebar owns a conversation,
/// which goes on whether or not it is drawn.
#[component]
fn Entry(props: &EntryProps) -> Html {
    let EntryProps { index, is_open, ref demo, .. } = *props;
    let payload = Some(Json::of(&demo.words.answer));
    let chat =
        use_chat(ChatOptions { payload, ..Config::custom(Recital).into() });

    let on_show = props.on_show.clone();
    use_effect_with(is_open.then(|| chat.clone()), move |chat| {
        chat.iter().cloned().for_each(|chat| on_show.emit(chat));
    });
    let first = chat.messages().iter().next().map(|message| message.text());
    html! {
        <button class="button" onclick={props.on_open.reform(move |_| index)}
                aria-pressed={is_open.to_string()}
                aria-busy={chat.state().is_running().to_string()}>
            { first.unwrap_or_else(|| demo.words.new_chat.to_string()) }
        </button>
    }
}
