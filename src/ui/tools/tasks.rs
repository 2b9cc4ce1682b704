//! The agent's checklist.

use yew::prelude::*;

use super::icons;
use crate::{
    browser::Chat,
    model::Shared,
    presentation::{i18n::Locale, tool::shorten},
    transcript::tasks::{Checklist, Task, TaskStatus},
    ui::{
        context::use_locale, disclosure::Disclosure, focus_restore::use_focus_restore, icon::icon,
        lazy_content::lazy_html, use_chat::use_selector,
    },
};

#[derive(Properties, PartialEq)]
pub struct TaskListProps {
    pub chat: Chat,
}

/// For the space between the thread and the composer. Nothing while there are no tasks.
#[component]
pub fn TaskList(TaskListProps { chat }: &TaskListProps) -> Html {
    let (locale, checklist) = (use_locale(), use_mut_ref(Checklist::default));
    let tasks = use_selector(Some(chat), move |state| checklist.borrow_mut().update(&state.messages));
    use_focus_restore();
    if tasks.is_empty() {
        return Html::default();
    }
    lazy_html!(tools, |tasks: Shared<Vec<Task>>, locale: Locale| render_tasks(&tasks, locale))
}

fn render_tasks(tasks: &Shared<Vec<Task>>, locale: Locale) -> Html {
    let done = tasks.iter().filter(|task| task.status == TaskStatus::Completed).count();
    let progress = locale.format("tasks-progress", &[("done", done.into()), ("total", tasks.len().into())]);
    let current = tasks.iter().find(|task| task.status == TaskStatus::InProgress);
    let summary = html! {
        <>
            { icon(icons::CHECKLIST) }
            <span class="ycb-group-title">{ locale.text("tasks") }</span>
            <span class="ycb-call-detail">{ current.map(wording) }</span>
            <progress class="ycb-tasks-bar" value={done.to_string()} max={tasks.len().to_string()} aria-hidden="true" />
            <span class="ycb-call-time" data-part="tasks-progress">{ progress }</span>
        </>
    };
    let tasks = tasks.clone();
    let body = move |()| {
        let items = tasks.iter().enumerate().map(|(index, it)| task(index, it, &locale));
        html! {
            <div class="ycb-task-list" role="list" tabindex="0" aria-label={locale.text("tasks")}>{ items.collect::<Html>() }</div>
        }
    };
    html! { <Disclosure class="ycb-group ycb-tasks" part="tasks" {summary} {body} default_open=true /> }
}

fn task(index: usize, task: &Task, locale: &Locale) -> Html {
    let line = html! {
        <>
            {
                match task.status {
                    TaskStatus::Pending => icon(icons::TO_DO),
                    TaskStatus::InProgress => html! { <span class="ycb-spinner" aria-hidden="true" /> },
                    TaskStatus::Completed => icon(icons::DONE),
                }
            }
            <span class="ycb-task-subject">{ wording(task) }</span>
            <span class="ycb-status">{ locale.text(&["task-", task.status.as_str()].concat()) }</span>
        </>
    };
    html! {
        <div key={index} class="ycb-task" role="listitem" data-part="task" data-status={task.status.as_str()}>
            if let Some(description) = task.description.clone() {
                <Disclosure summary={line}
                    body={move |()| html! { <div class="ycb-task-description">{ &description }</div> }} />
            } else {
                <div class="ycb-plain-call">{ line }</div>
            }
        </div>
    }
}

fn wording(task: &Task) -> String {
    shorten(task.active_form.as_ref().filter(|_| task.status == TaskStatus::InProgress).unwrap_or(&task.subject))
}
