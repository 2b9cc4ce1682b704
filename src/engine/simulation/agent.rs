//! The model and its tools. Side effects are counted here, where they happen, and never read from the engine.

use std::collections::BTreeMap;

use super::{
    rng::Rng,
    script::{Call, Step, Tool, generate_script},
    server::{Outcome, Prompt, Run, SharedRun},
};
use crate::model::Timestamp;

pub struct Agent {
    /// Indexed by turn.
    pub scripts: Vec<Vec<Step>>,
    /// Indexed by turn: how often the user has regenerated the reply or selected a version of it. Each generation may repeat every side effect.
    pub generations: Vec<usize>,
    /// Indexed by turn: how many requests made the model start the reply from its beginning.
    pub start_counts: Vec<usize>,
    /// Every call that the model has issued, by id, which is also the order of issue.
    pub calls: BTreeMap<String, IssuedCall>,
    active_runs: Vec<SharedRun>,
    id_count: usize,
}

pub struct IssuedCall {
    pub tool: Tool,
    pub job: String,
    pub turn: usize,
    pub generation: usize,
    pub execution_count: usize,
}

impl Agent {
    pub fn new(turn_count: usize, tools: &[Tool], rng: &mut Rng) -> Self {
        Self {
            scripts: (0..turn_count).map(|turn| generate_script(turn, tools, rng)).collect(),
            generations: vec![0; turn_count],
            start_counts: vec![0; turn_count],
            calls: BTreeMap::new(),
            active_runs: Vec::new(),
            id_count: 0,
        }
    }

    /// Adds the script of one more turn.
    pub fn add_script(&mut self, tools: &[Tool], rng: &mut Rng) {
        self.scripts.push(generate_script(self.scripts.len(), tools, rng));
        self.generations.push(0);
        self.start_counts.push(0);
    }

    pub fn generate_id(&mut self) -> String {
        self.id_count += 1;
        format!("id{:04}", self.id_count)
    }

    /// Returns the id of the new call.
    pub fn issue_call(&mut self, turn: usize, Call { tool, job }: &Call) -> String {
        let (id, generation) = (self.generate_id(), self.generations[turn]);
        self.calls
            .insert(id.clone(), IssuedCall { tool: *tool, job: job.clone(), turn, generation, execution_count: 0 });
        id
    }

    pub fn execute_call(&mut self, id: &str) {
        self.calls.get_mut(id).expect("the model issued the call").execution_count += 1;
    }

    /// Starts `run`, which executes its tools as time passes, whether or not a client reads it.
    pub fn start_run(&mut self, run: Run) -> SharedRun {
        self.active_runs.push_mut(SharedRun::new(run.into())).clone()
    }

    /// Executes the server tools that are due at `now`, and returns the ids of their calls.
    pub fn advance_runs(&mut self, now: Timestamp) -> Vec<String> {
        let ids: Vec<_> = self.active_runs.iter().flat_map(|run| run.borrow_mut().take_due_executions(now)).collect();
        ids.iter().for_each(|id| self.execute_call(id));
        self.active_runs.retain(|run| run.borrow().is_active(now));
        ids
    }

    /// The steps of the next response of a stateless server. Like a real model, it decides from `prompt` alone, and
    /// issues a call again if the call is missing there or is reported as not run.
    pub fn plan_response(&mut self, prompt: &Prompt) -> Vec<Step> {
        let turn = prompt.turn.expect("a stateless request has a user message");
        let is_handled = |job: &str| {
            let mut calls = prompt.calls.iter().filter(|call| self.calls[&call.id].job == job);
            calls.any(|call| call.outcome != Outcome::NotRun)
        };
        let mut steps = self.list_remaining_steps(turn, is_handled);
        for step in steps.iter_mut().filter(|step| prompt.reply_text.contains(&step.deltas.concat())) {
            step.deltas.clear();
        }
        self.start_counts[turn] += usize::from(prompt.calls.iter().all(|call| self.calls[&call.id].turn != turn));
        steps
    }

    /// The steps of `turn` with their unhandled calls, up to the first step that needs the client.
    pub fn list_remaining_steps(&self, turn: usize, is_handled: impl Fn(&str) -> bool) -> Vec<Step> {
        let mut steps = Vec::new();
        for mut step in self.scripts[turn].iter().cloned() {
            let is_last = step.calls.is_empty();
            step.calls.retain(|call| !is_handled(&call.job));
            if (is_last || !step.calls.is_empty()) && !steps.push_mut(step).is_server_only() {
                break;
            }
        }
        steps
    }
}
