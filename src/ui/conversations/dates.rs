//! The date groups of the list, and the date that each row shows.

use std::cell::OnceCell;

use crate::{
    browser::{clock::count_days_ago, intl::Formatter},
    model::{IString, Timestamp},
};

/// Each group's maximum age in days, its Fluent id, and the `Intl.DateTimeFormat` options of its rows.
const GROUPS: [(u32, &str, &str); 5] = [
    (0, "conversations-today", TIME),
    (1, "conversations-yesterday", TIME),
    (7, "conversations-last-week", DAY),
    (30, "conversations-last-month", DAY),
    (u32::MAX, "conversations-older", r#"{"dateStyle":"medium"}"#),
];
const TIME: &str = r#"{"timeStyle":"short"}"#;
const DAY: &str = r#"{"month":"short","day":"numeric"}"#;

pub struct DateLabels {
    language_tag: IString,
    formatters: [OnceCell<Option<Formatter>>; GROUPS.len()],
}

impl DateLabels {
    pub fn new(language_tag: IString) -> Self {
        Self { language_tag, formatters: Default::default() }
    }

    /// Returns the text of `timestamp` within its group. A page's first call loads locale data, which takes longer
    /// than rendering the whole list.
    pub fn format(&self, timestamp: Timestamp) -> IString {
        let index = find_group_index(timestamp);
        let (.., options) = GROUPS[index];
        let formatter =
            self.formatters[index].get_or_init(|| Formatter::new("DateTimeFormat", &self.language_tag, options));
        let text = formatter.as_ref().and_then(|formatter| formatter.format(&(timestamp as f64).into()));
        text.unwrap_or_default().into()
    }
}

/// Returns the Fluent id of the group of `timestamp`.
pub fn find_group_id(timestamp: Timestamp) -> &'static str {
    GROUPS[find_group_index(timestamp)].1
}

fn find_group_index(timestamp: Timestamp) -> usize {
    let age_in_days = count_days_ago(timestamp);
    GROUPS.partition_point(|(max_age, ..)| *max_age < age_in_days)
}
