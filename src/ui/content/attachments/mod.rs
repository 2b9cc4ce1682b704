//! The files that wait in the composer for the next message. Each is uploaded as soon as it is added.
//!
//! A message goes with all of them or not at all: a send waits for those under way, and is rejected if one has failed.

mod intake;
mod view;

use std::{cell::RefCell, rc::Rc};

use web_sys::{Blob, File, Url};
use yew::prelude::*;

use crate::{
    browser::{Chat, Task, Upload},
    model::{ChatError, FilePart, IString, Shared},
    presentation::file::{MediaKind, Refusal, UploadLimits, media_type_of},
    ui::context::use_settings,
};

/// A handle to the waiting files. Each change renders the composer again.
#[derive(Clone)]
pub struct Attachments {
    state: Rc<RefCell<State>>,
    chat: Chat,
    /// `None` while uploads are off.
    limits: Option<UploadLimits>,
    /// The files belong to the draft, which is stored and takes the widget's drops.
    is_draft: bool,
    picker: NodeRef,
    update: UseForceUpdateHandle,
}

#[derive(Default)]
struct State {
    items: Vec<Item>,
    last_key: usize,
    /// The files of the latest batch that were not taken.
    rejections: Vec<(IString, Refusal)>,
    /// A send that waits for the uploads.
    pending_send: Option<Callback<Attachments>>,
    /// A send was rejected over a failed upload.
    is_blocked: bool,
    is_dropping: bool,
}

struct Item {
    key: usize,
    file: Shared<FilePart>,
    /// None for a file that was added before a reload.
    content: Option<Blob>,
    /// The `blob:` or `data:` URL of an image.
    preview: Option<IString>,
    stage: Stage,
    task: Option<Task>,
}

#[derive(PartialEq)]
enum Stage {
    /// With the percentage sent, where the transport tells.
    Uploading(Option<u8>),
    Ready,
    Failed(ChatError),
}

impl Drop for Item {
    fn drop(&mut self) {
        // Without `content`, the URL belongs to a message, which still renders it.
        if let (Some(preview), Some(_)) = (&self.preview, &self.content) {
            _ = Url::revoke_object_url(preview);
        }
    }
}

/// `field` is the composer's. `epoch` changes on a reset, which voids what was uploaded, and `draft_revision` when
/// stored files come back.
#[hook]
pub fn use_attachments(
    chat: &Chat,
    epoch: u64,
    draft_revision: u64,
    field: &NodeRef,
    is_read_only: bool,
) -> Attachments {
    let attachments = use_attachments_state(chat, field, is_read_only, true);
    use_effect_with((chat.clone(), epoch), {
        let attachments = attachments.clone();
        move |_| {
            move || {
                attachments.state.take();
                attachments.update.force_update();
            }
        }
    });
    use_effect_with((chat.clone(), draft_revision), {
        let attachments = attachments.clone();
        move |_| {
            attachments.restore(attachments.chat.draft_files());
            || ()
        }
    });
    attachments
}

/// The attachments of a message that is being edited in `field`. They start as `initial_files`, and are not stored.
#[hook]
pub fn use_edit_attachments(chat: &Chat, initial_files: Vec<Shared<FilePart>>, field: &NodeRef) -> Attachments {
    let attachments = use_attachments_state(chat, field, false, false);
    use_effect_with((), {
        let attachments = attachments.clone();
        move |()| {
            attachments.restore(initial_files);
            // A running upload holds the handle, so only this cancels it.
            move || drop(attachments.state.take())
        }
    });
    attachments
}

#[hook]
fn use_attachments_state(chat: &Chat, field: &NodeRef, is_read_only: bool, is_draft: bool) -> Attachments {
    let attachments = Attachments {
        state: use_mut_ref(State::default),
        chat: chat.clone(),
        limits: use_settings().uploads.clone().filter(|_| !is_read_only),
        is_draft,
        picker: use_node_ref(),
        update: use_force_update(),
    };
    use_effect_with((chat.clone(), attachments.limits.clone()), {
        let (attachments, field) = (attachments.clone(), field.clone());
        move |(_, limits)| {
            let listeners = field.cast().filter(|_| limits.is_some()).map(|field| intake::listen(&attachments, &field));
            move || drop(listeners)
        }
    });
    attachments
}

impl Attachments {
    pub fn is_empty(&self) -> bool {
        self.state.borrow().items.is_empty()
    }

    /// Removes the files for a message, unless a file is not ready. `send` is then called once all are.
    pub fn take(&self, send: Callback<Self>) -> Option<Vec<FilePart>> {
        self.change(|state| {
            state.is_blocked = state.has_failure();
            if !state.is_ready() {
                state.pending_send = (!state.is_blocked).then_some(send);
                return None;
            }
            state.rejections.clear();
            Some(std::mem::take(&mut state.items).into_iter().map(Item::into_file).collect())
        })
    }

    /// The user has gone back to the draft, which must not leave half written.
    pub fn cancel_send(&self) {
        if self.state.borrow_mut().pending_send.take().is_some() {
            self.update.force_update();
        }
    }

    /// Adds `files`, which need no upload, unless there are newer ones here.
    fn restore(&self, files: Vec<Shared<FilePart>>) {
        if files.is_empty() || !self.is_empty() {
            return;
        }
        self.change(|state| {
            for file in files {
                let is_ready = file.url.is_some() || file.blob_id.is_some();
                let stage = if is_ready { Stage::Ready } else { Stage::Failed(ChatError::FileUnreadable) };
                let preview = file.url.clone().filter(|_| is_image(&file.media_type));
                state.last_key += 1;
                state.items.push(Item { key: state.last_key, file, content: None, preview, stage, task: None });
            }
        });
    }

    fn add(&self, files: Vec<File>) {
        let Some(limits) = &self.limits else { return };
        self.change(|state| {
            (state.rejections, state.pending_send) = (Vec::new(), None);
            for picked in files {
                let (name, size) = (IString::from(picked.name()), picked.size() as u64);
                let media_type = media_type_of(&name, &picked.type_());
                if let Err(rejection) = limits.check(&name, &media_type, size, state.items.len()) {
                    state.rejections.push((name, rejection));
                    continue;
                }
                let content = picked
                    .slice_with_f64_and_f64_and_content_type(0.0, picked.size(), &media_type)
                    .unwrap_or_else(|_| picked.into());
                let preview = is_image(&media_type)
                    .then(|| Url::create_object_url_with_blob(&content).ok())
                    .flatten()
                    .map(IString::from);
                let file = FilePart { name: Some(name), media_type, size: Some(size), ..FilePart::default() };
                state.last_key += 1;
                let mut item = Item {
                    key: state.last_key,
                    file: file.into(),
                    content: Some(content),
                    preview,
                    stage: Stage::Uploading(None),
                    task: None,
                };
                self.start(&mut item);
                state.items.push(item);
            }
        });
    }

    fn retry(&self, key: usize) {
        self.change_item(key, &|item| self.start(item));
    }

    fn remove(&self, key: usize) {
        self.change(|state| {
            state.items.retain(|item| item.key != key);
            state.pending_send = None;
        });
    }

    fn start(&self, item: &mut Item) {
        let Some(content) = item.content.clone() else { return };
        let (attachments, key, file) = (self.clone(), item.key, FilePart::clone(&item.file));
        let on_progress = {
            let attachments = self.clone();
            Callback::from(move |percent| {
                attachments.change_item(key, &|item| item.stage = Stage::Uploading(Some(percent)))
            })
        };
        let upload = Upload { name: file.name.clone().unwrap_or_default(), content, on_progress };
        let task = Task::spawn(Box::pin(async move {
            let result = attachments.chat.attach(file, upload).await;
            attachments.change_item(key, &|item| match result.clone() {
                Ok(file) => (item.file, item.stage) = (file.into(), Stage::Ready),
                Err(error) => item.stage = Stage::Failed(error),
            });
            attachments.release_send();
        }));
        (item.stage, item.task) = (Stage::Uploading(None), Some(task));
    }

    /// Retries the pending send, which may have to wait again.
    fn release_send(&self) {
        let send = self.state.borrow_mut().pending_send.take();
        send.iter().for_each(|send| send.emit(self.clone()));
    }

    fn change_item(&self, key: usize, edit: &dyn Fn(&mut Item)) {
        self.change(|state| state.items.iter_mut().filter(|item| item.key == key).for_each(edit));
    }

    fn change<T>(&self, edit: impl FnOnce(&mut State) -> T) -> T {
        let result = edit(&mut self.state.borrow_mut());
        if self.is_draft {
            let files = self.state.borrow().items.iter().map(|item| item.file.clone()).collect();
            self.chat.keep_draft_files(files);
        }
        self.update.force_update();
        result
    }
}

impl State {
    fn is_ready(&self) -> bool {
        self.items.iter().all(|item| item.stage == Stage::Ready)
    }

    fn has_failure(&self) -> bool {
        self.items.iter().any(|item| matches!(item.stage, Stage::Failed(_)))
    }
}

impl Item {
    /// A server that keeps the file gives no URL for it, so the message goes on showing the preview.
    fn into_file(mut self) -> FilePart {
        let mut file = FilePart::clone(&self.file);
        file.url = file.url.or_else(|| self.preview.take());
        file
    }
}

fn is_image(media_type: &str) -> bool {
    MediaKind::of(media_type) == Some(MediaKind::Image)
}
