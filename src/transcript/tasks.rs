//! The agent's checklist, derived from the plans and the `TaskCreate` and `TaskUpdate` calls of a whole conversation.

pub use crate::model::TaskStatus;
use crate::model::{IString, Json, JsonObject, Message, Paged, PlanEntry, Segment, Shared, ToolCall, ToolCallStatus};

const CREATE: &str = "TaskCreate";
const UPDATE: &str = "TaskUpdate";

/// Whether the checklist stands for this call, which then has no row.
pub fn is_task_call(call: &ToolCall) -> bool {
    call.toolset_name.is_empty() && matches!(call.name.as_str(), CREATE | UPDATE)
}

/// Whether `segment` is a plan or a completed task call.
fn affects_checklist(segment: &Segment) -> bool {
    match segment {
        Segment::Plan(_) => true,
        Segment::ToolCall(call) => is_task_call(call) && call.status == ToolCallStatus::Completed,
        _ => false,
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Task {
    id: IString,
    pub subject: IString,
    /// What to call it while it is in progress.
    pub active_form: Option<IString>,
    pub description: Option<IString>,
    pub status: TaskStatus,
}

/// Follows one conversation. Keep it between renders.
#[derive(Default)]
pub struct Checklist {
    messages: Paged<Shared<Message>>,
    /// The plans and the completed task calls in order, each with the positions of its message and its segment.
    segments: Vec<((usize, usize), Segment)>,
    /// How many of those `tasks` reflects; none once one of them has changed.
    applied: Option<usize>,
    created: usize,
    tasks: Shared<Vec<Task>>,
}

impl Checklist {
    /// The tasks in order of creation. The list keeps its identity until a task call changes.
    pub fn update(&mut self, messages: &Paged<Shared<Message>>) -> Shared<Vec<Task>> {
        let earlier = std::mem::replace(&mut self.messages, messages.clone());
        for message in messages.changes(&earlier) {
            let [now, before] =
                [messages, &earlier].map(|list| list.get(message).map(|it| it.segments.clone()).unwrap_or_default());
            for segment in now.changes(&before) {
                self.record((message, segment), now.get(segment));
            }
        }
        let start = self.applied.replace(self.segments.len()).unwrap_or_else(|| {
            (self.tasks, self.created) = Default::default();
            0
        });
        for (_, segment) in &self.segments[start..] {
            match segment {
                Segment::Plan(plan) => self.tasks = plan.entries.iter().map(Task::from).collect::<Vec<_>>().into(),
                Segment::ToolCall(call) => apply(call, self.tasks.make_mut(), &mut self.created),
                _ => {}
            }
        }
        self.tasks.clone()
    }

    /// Notes what is now at `position`.
    fn record(&mut self, position: (usize, usize), segment: Option<&Segment>) {
        let segment = segment.filter(|segment| affects_checklist(segment));
        let found = self.segments.binary_search_by_key(&position, |(position, _)| *position);
        match (found, segment) {
            (Ok(index), Some(segment)) => self.segments[index].1 = segment.clone(),
            (Ok(index), None) => _ = self.segments.remove(index),
            (Err(index), Some(segment)) => self.segments.insert(index, (position, segment.clone())),
            (Err(_), None) => return,
        }
        let (Ok(index) | Err(index)) = found;
        self.applied.take_if(|applied| index < *applied);
    }
}

fn apply(call: &ToolCall, tasks: &mut Vec<Task>, created: &mut usize) {
    let input = call.input.as_ref().map(Json::object).unwrap_or_default();
    // The open protocols have no sidecar, but a tool there may return the same fields. Prose is never parsed.
    let output = call.structured_result.as_ref().or(call.result.as_ref()).map(Json::object).unwrap_or_default();
    let id = [&output.object("task"), &output, &input].into_iter().find_map(task_id);
    if call.name == CREATE {
        *created += 1;
        // With no id anywhere, tasks count from 1, as they do on servers that give ids.
        let id = id.unwrap_or_else(|| created.to_string().into());
        let mut task = Task { id, ..Task::default() };
        task.describe(&input);
        task.describe(&output.object("task"));
        tasks.push(task);
    } else if let Some(index) = tasks.iter().rposition(|task| Some(&task.id) == id.as_ref()) {
        tasks[index].describe(&input);
        match output.object("statusChange").text("to").or_else(|| input.text("status")).as_deref() {
            Some("deleted") => _ = tasks.remove(index),
            Some("in_progress" | "in-progress") => tasks[index].status = TaskStatus::InProgress,
            Some("completed") => tasks[index].status = TaskStatus::Completed,
            Some(_) => tasks[index].status = TaskStatus::Pending,
            None => {}
        }
    }
}

/// Models write an id as a string in one call and as a number in the next.
fn task_id(fields: &JsonObject) -> Option<IString> {
    fields.json("taskId").or_else(|| fields.json("id")).map(|id| id.to_string().into())
}

impl From<&PlanEntry> for Task {
    fn from(entry: &PlanEntry) -> Self {
        Self { subject: entry.content.clone(), status: entry.status, ..Self::default() }
    }
}

impl Task {
    fn describe(&mut self, fields: &JsonObject) {
        if let Some(subject) = fields.string("subject") {
            self.subject = subject;
        }
        self.active_form = fields.string("activeForm").or(self.active_form.take());
        self.description = fields.string("description").or(self.description.take());
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::model::Role;

    fn done(name: &'static str, input: Value, sidecar: Option<Value>) -> ToolCall {
        let structured_result = sidecar.map(Json::from);
        ToolCall { status: ToolCallStatus::Completed, structured_result, ..ToolCall::new("id", name, input) }
    }

    fn create(subject: &str) -> ToolCall {
        done(CREATE, json!({ "subject": subject }), None)
    }

    fn reply(calls: impl IntoIterator<Item = ToolCall>) -> Shared<Message> {
        Message::new(Role::Assistant, calls.into_iter().map(Segment::from)).into()
    }

    fn format_tasks(tasks: &[Task]) -> Vec<String> {
        tasks.iter().map(|task| format!("{} {}", task.subject, task.status.as_str())).collect()
    }

    #[test]
    fn the_sidecar_names_a_task_and_a_later_reply_updates_it() {
        let created = done(CREATE, json!({"subject": "Plan"}), Some(json!({"task": {"id": "t9"}})));
        let change = json!({"taskId": "t9", "statusChange": {"from": "pending", "to": "in_progress"}});
        let messages = Paged::from_iter([reply([created]), reply([done(UPDATE, json!({}), Some(change))])]);
        assert_eq!(format_tasks(&Checklist::default().update(&messages)), ["Plan in-progress"]);
    }

    #[test]
    fn without_a_sidecar_tasks_count_from_one() {
        let update = |id: Value, status| done(UPDATE, json!({"taskId": id, "status": status}), None);
        let updates = [update(json!(2), "completed"), update(json!("1"), "deleted"), update(json!(3), "blocked")];
        let calls = ["A", "B", "C"].map(create).into_iter().chain(updates).chain([update(json!(7), "completed")]);
        let tasks = Checklist::default().update(&Paged::from_iter([reply(calls)]));
        assert_eq!(format_tasks(&tasks), ["B completed", "C pending"]);
    }

    #[test]
    fn plan_replaces_earlier_tasks() {
        let entries = vec![PlanEntry { content: "Test".into(), status: TaskStatus::InProgress }];
        let plan = Message::new(Role::Assistant, [Segment::Plan(crate::model::Plan { entries }.into())]);
        let messages = Paged::from_iter([reply([create("A")]), plan.into()]);
        assert_eq!(format_tasks(&Checklist::default().update(&messages)), ["Test in-progress"]);
    }

    #[test]
    fn only_completed_built_in_calls_count() {
        let failed = ToolCall { status: ToolCallStatus::Error, ..create("Failed") };
        let foreign = ToolCall { toolset_name: "jira".into(), ..create("Foreign") };
        assert!(Checklist::default().update(&Paged::from_iter([reply([failed, foreign])])).is_empty());
    }

    #[test]
    fn call_that_finishes_late_keeps_its_order() {
        let slow = ToolCall { status: ToolCallStatus::Pending, ..create("A") };
        let (mut checklist, mut messages) = (Checklist::default(), Paged::from_iter([reply([slow, create("B")])]));
        checklist.update(&messages);
        messages.push(reply([create("C")]));
        assert_eq!(format_tasks(&checklist.update(&messages)), ["B pending", "C pending"]);
        *messages.get_mut(0).unwrap().make_mut().segments.get_mut(0).unwrap() = create("A").into();
        assert_eq!(format_tasks(&checklist.update(&messages)), ["A pending", "B pending", "C pending"]);
    }

    #[test]
    fn text_leaves_the_list_identical_and_a_reset_empties_it() {
        let (mut checklist, mut messages) = (Checklist::default(), Paged::from_iter([reply([create("A")])]));
        let before = checklist.update(&messages);
        messages.last_mut().unwrap().make_mut().segments.push(Segment::text("Working"));
        assert_eq!((checklist.update(&messages), before.len()), (before, 1));
        assert!(checklist.update(&Paged::default()).is_empty());
    }
}
