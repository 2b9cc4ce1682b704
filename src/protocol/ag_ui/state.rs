//! The state that the client shares with the agent. A request carries the state that matches its messages, so each
//! reply's note holds that reply's changes, and the conversation's note holds the initial state. Editing, regenerating
//! and switching branches then need no code here.
//!
//! A reply has two layers, because a retry keeps only its finished steps. A layer is a whole state, patches to apply to
//! the layers before it, or both. It is compacted when the patches since the last whole state outgrow the state.

use super::json_patch::Document;
use crate::{
    model::{Event, Json, Message, NoteTarget, ObjectBuilder},
    protocol::{
        Context, Intent, ReplyView,
        events::{fields_of, note},
    },
};

/// In the conversation's note: the state before the first reply that has a layer.
const INITIAL_STATE: &str = "state";
/// In a reply's note: the index of the first segment of its unfinished step.
const STEP_INDEX: &str = "stateStepIndex";
/// How many bytes of state one network chunk emits before its further changes are batched into one event.
const UNBATCHED_SIZE: usize = 256 << 10;

#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Layer {
    /// The changes that a retry keeps.
    #[default]
    FinishedSteps,
    /// The changes that a retry discards.
    UnfinishedStep,
}

impl Layer {
    const ALL: [Self; 2] = [Self::FinishedSteps, Self::UnfinishedStep];

    /// The keys of the layer's state and of its patches in a reply's note.
    fn keys(self) -> [&'static str; 2] {
        match self {
            Self::FinishedSteps => ["finishedState", "finishedPatches"],
            Self::UnfinishedStep => ["unfinishedState", "unfinishedPatches"],
        }
    }

    fn is_stored(self, reply: &Message) -> bool {
        self.keys().iter().any(|key| fields_of(&reply.note).get(key).is_some())
    }

    /// Whether `reply` still has the segments whose changes this layer holds.
    fn is_retained(self, reply: &Message) -> bool {
        let step_index = || fields_of(&reply.note).count(STEP_INDEX);
        self == Self::FinishedSteps || step_index().is_none_or(|index| index < reply.segments.len() as u64)
    }
}

/// The state that a request carries. Until the server has sent one, it is that of `Config::body`.
pub fn select_state(context: &Context<'_>) -> Json {
    restore_state(context).0
}

/// The state after the messages of `context`, and the size of the patches that were applied to restore it.
fn restore_state(context: &Context<'_>) -> (Json, usize) {
    let (mut whole_state, mut patch_lists) = (None, Vec::new());
    'replies: for reply in context.conversation.messages.iter().rev().filter(|message| message.note.is_some()) {
        let stored = fields_of(&reply.note);
        for layer in Layer::ALL.into_iter().rev().filter(|layer| layer.is_retained(reply)) {
            let [state_key, patches_key] = layer.keys();
            patch_lists.extend(stored.get(patches_key));
            whole_state = stored.get(state_key);
            if whole_state.is_some() {
                break 'replies;
            }
        }
    }
    let empty = ObjectBuilder::new().build();
    let whole_state = whole_state
        .or_else(|| fields_of(&context.conversation.note).get(INITIAL_STATE))
        .or_else(|| fields_of(&context.config.body).get("state"));
    let mut document = Document::new(whole_state.unwrap_or(empty.view()));
    // Only patches that applied are stored.
    document.apply_all(&patch_lists.iter().rev().flat_map(|patches| patches.list()).collect::<Vec<_>>());
    (document.to_json(), patch_lists.iter().map(|patches| patches.as_str().len()).sum())
}

#[derive(Default)]
pub struct SharedState {
    value: Json,
    /// The patches that have not been applied to `value` yet.
    pending_patches: Vec<Json>,
    /// The layer that takes changes, and the patches that it holds.
    layer: Layer,
    layer_patches: Vec<Json>,
    /// The size of all stored patches since the last whole state.
    patch_size: usize,
    /// The `STEP_INDEX` of `Layer::UnfinishedStep`, while that takes the changes.
    step_index: Option<usize>,
    /// The conversation has no `INITIAL_STATE` yet, and `Config::body` may hold another one after a reload.
    is_initial_state_missing: bool,
    /// The fields that the reply's note does not have yet.
    note_fields: ObjectBuilder,
    /// `value` differs from what the host has received.
    is_changed: bool,
    /// The bytes of state that the current network chunk has emitted.
    emitted_size: usize,
    /// Why a patch was skipped, until it is reported.
    error: Option<String>,
}

impl SharedState {
    /// The state at the start of the response to `intent`. Nothing is stored until the server accepts the request.
    pub fn new(intent: Intent<'_>, context: &Context<'_>) -> Self {
        let (value, patch_size) = restore_state(context);
        let is_initial_state_missing = fields_of(&context.conversation.note).get(INITIAL_STATE).is_none();
        let mut state = Self { value, patch_size, is_initial_state_missing, ..Self::default() };
        let has_layers = |reply: &Message| Layer::ALL.iter().any(|layer| layer.is_stored(reply));
        match (intent, context.conversation.messages.last()) {
            // A retry writes into the reply that it replaces.
            (Intent::Regenerate { reply }, _) if has_layers(reply) => {
                state.is_changed = true;
                state.clear_from(Layer::FinishedSteps);
            }
            (Intent::Continue, Some(reply)) if has_layers(reply) => {
                state.is_changed = !Layer::UnfinishedStep.is_retained(reply);
                state.compact_into(Layer::FinishedSteps);
            }
            // An edit may have discarded changes.
            (Intent::Send, Some(message)) => state.is_changed = message.branch.is_some() && !is_initial_state_missing,
            _ => {}
        }
        state
    }

    /// Handles a `STATE_SNAPSHOT`.
    pub fn replace(&mut self, value: Json, view: ReplyView<'_>, events: &mut Vec<Event>) {
        self.select_layer(view, events);
        self.pending_patches.clear();
        (self.value, self.is_changed) = (value, true);
        self.compact_into(self.layer);
        self.emit_if_small(events);
    }

    /// Handles a `STATE_DELTA`.
    pub fn patch(&mut self, patch: Json, view: ReplyView<'_>, events: &mut Vec<Event>) {
        self.select_layer(view, events);
        self.pending_patches.push(patch);
        self.emit_if_small(events);
    }

    /// Emits the batched changes. An error names a patch that was skipped.
    pub fn flush(&mut self, events: &mut Vec<Event>) -> Result<(), String> {
        self.emit(events);
        self.emitted_size = 0;
        self.error.take().map_or(Ok(()), Err)
    }

    /// Each event holds a copy of the whole state until the host has received the chunk's events.
    fn emit_if_small(&mut self, events: &mut Vec<Event>) {
        if self.emitted_size + self.value.as_str().len() <= UNBATCHED_SIZE {
            self.emit(events);
        }
    }

    fn emit(&mut self, events: &mut Vec<Event>) {
        self.apply_pending_patches();
        note(NoteTarget::Reply, std::mem::take(&mut self.note_fields), events);
        if std::mem::take(&mut self.is_changed) {
            self.emitted_size += self.value.as_str().len();
            events.push(Event::Data { name: "STATE_SNAPSHOT".into(), value: self.value.clone() });
        }
    }

    /// Selects the layer for the next change, by whether a retry would keep the reply's last segment.
    fn select_layer(&mut self, view: ReplyView<'_>, events: &mut Vec<Event>) {
        let Some(reply) = view.reply() else { return };
        if std::mem::take(&mut self.is_initial_state_missing) {
            note(NoteTarget::Conversation, ObjectBuilder::new().with(INITIAL_STATE, &self.value), events);
        }
        let step_index = Some(view.count_finished_segments());
        let step_index = step_index.filter(|index| (1..reply.segments.len()).contains(index));
        if step_index == self.step_index {
            return;
        }
        self.apply_pending_patches();
        if self.layer == Layer::UnfinishedStep {
            self.compact_into(Layer::FinishedSteps);
        }
        if step_index.is_some() {
            (self.layer, self.step_index, self.layer_patches) = (Layer::UnfinishedStep, step_index, Vec::new());
            self.set_field(STEP_INDEX, Json::of(&step_index));
        }
    }

    fn apply_pending_patches(&mut self) {
        let (value, patches) = (self.value.clone(), std::mem::take(&mut self.pending_patches));
        let (mut document, earlier_count) = (Document::new(value.view()), self.layer_patches.len());
        let results = document.apply_all(&patches.iter().map(Json::view).collect::<Vec<_>>());
        for (patch, result) in patches.iter().zip(results) {
            match result {
                Ok(()) => self.patch_size += self.layer_patches.push_mut(patch.clone()).as_str().len(),
                Err(index) => {
                    self.error = Some(format!("`delta[{index}]` of a STATE_DELTA does not apply to the state"));
                }
            }
        }
        if self.layer_patches.len() == earlier_count {
            return;
        }
        (self.value, self.is_changed) = (document.to_json(), true);
        if self.patch_size > self.value.as_str().len() {
            self.compact_into(self.layer);
        } else {
            self.set_field(self.layer.keys()[1], Json::of(&self.layer_patches));
        }
    }

    /// Stores `value` as the whole state of `layer`, and clears that layer's patches and the layers above it.
    fn compact_into(&mut self, layer: Layer) {
        self.clear_from(layer);
        // In the note, null means absent.
        let is_null = self.value.view().is_null();
        self.set_field(layer.keys()[0], if is_null { ObjectBuilder::new().build() } else { self.value.clone() });
        self.patch_size = 0;
    }

    /// Clears `layer` and the layers above it, and selects `layer`.
    fn clear_from(&mut self, layer: Layer) {
        for key in Layer::ALL.into_iter().filter(|other| *other >= layer).flat_map(Layer::keys) {
            self.set_field(key, Json::default());
        }
        if layer != Layer::UnfinishedStep {
            self.step_index = None;
            self.set_field(STEP_INDEX, Json::default());
        }
        (self.layer, self.layer_patches) = (layer, Vec::new());
    }

    fn set_field(&mut self, key: &str, value: Json) {
        self.note_fields = std::mem::take(&mut self.note_fields).with_json(key, Some(value));
    }
}
