//! Searches the stored messages, one conversation at a time, and the source.

use std::rc::Weak;

use futures::{FutureExt, future::join};
use gloo::timers::future::TimeoutFuture;

use super::{ListDriver, report};
use crate::{
    browser::{Task, clock::read_monotonic_ms},
    conversation_list::Query,
    engine::Activity,
    model::{IString, Message, Paged, Shared},
};

/// Titles are filtered on each key. Messages are searched once typing has paused for this long.
const DEBOUNCE_MS: u32 = 150;
/// The search yields to the page, and reports its matches so far, after running for this long.
const SLICE_MS: f64 = 30.0;

impl ListDriver {
    /// `candidates` are keys and titles, newest first.
    pub(super) fn spawn_search(&self, text: IString, candidates: Vec<(IString, IString)>) -> Option<Task> {
        let query = Some(Query::parse(&text)).filter(|query| !query.is_empty())?;
        let (this, source_search) = (self.this.clone(), self.find_source().and_then(|source| source.search));
        let search_source = async move {
            match source_search {
                Some(search) => search.call(text.trim().to_owned()).await.map(|page| page.conversations),
                None => Ok(Vec::new()),
            }
        };
        let work = async move {
            TimeoutFuture::new(DEBOUNCE_MS).await;
            let (result, ()) = join(search_source, search_storage(&this, &query, candidates)).await;
            report(&this, |machine, _| machine.finish_search(result));
        };
        Some(Task::spawn(work.boxed_local()))
    }

    /// An open conversation may have more than storage does.
    fn find_open_messages(&self, key: &str) -> Option<Paged<Shared<Message>>> {
        let state = self.controller.upgrade()?.find_driver(key)?.state.borrow().clone();
        (state.activity != Activity::Loading).then(|| state.messages.clone())
    }
}

async fn search_storage(list: &Weak<ListDriver>, query: &Query, candidates: Vec<(IString, IString)>) {
    let (mut matches, mut slice_start) = (Vec::new(), read_monotonic_ms());
    for (key, title) in candidates.into_iter().filter(|(_, title)| !query.matches_title(title)) {
        let Some((open, index)) = list.upgrade().map(|it| (it.find_open_messages(&key), it.index.clone())) else {
            return;
        };
        let messages = match open {
            Some(messages) => messages,
            // An unreadable conversation explains itself when it is opened.
            None => index.read(key.clone()).await.unwrap_or_default().messages,
        };
        matches.extend(query.find_excerpt(&title, &messages).map(|excerpt| (key, excerpt)));
        if read_monotonic_ms() - slice_start > SLICE_MS {
            if !matches.is_empty() {
                report(list, |machine, _| machine.add_matches(std::mem::take(&mut matches)));
            }
            TimeoutFuture::new(0).await;
            slice_start = read_monotonic_ms();
        }
    }
    report(list, |machine, _| machine.add_matches(matches));
}
