//! A diff: its counts, and its lines under the name of their file.

mod colours;
mod lines;
mod split;

use std::iter;

use colours::{Colours, use_colours};
use yew::prelude::*;

use super::{
    excerpt::{Excerpt, Piece, Pieces},
    payload::revealed,
};
use crate::{
    model::{IString, Shared},
    presentation::{
        diff::{FileChange, Hunk, Run},
        i18n::Locale,
        tool::shorten,
    },
    ui::{context::use_locale, disclosure::Disclosure},
};

/// The unchanged lines in view on each side of a change.
const CONTEXT: usize = 3;
/// The approval panel is small, and the change itself must be in view.
pub const PREVIEW_CONTEXT: usize = 1;

/// Why a diff does not show a change that was made.
#[derive(Clone, Copy, PartialEq)]
pub enum Caveat {
    NotYetApplied,
    NotApplied,
    Unconfirmed,
    DryRun,
}

impl Caveat {
    fn message_id(self) -> &'static str {
        match self {
            Self::NotYetApplied => "diff-not-yet-applied",
            Self::NotApplied => "diff-not-applied",
            Self::Unconfirmed => "diff-unconfirmed",
            Self::DryRun => "diff-dry-run",
        }
    }
}

/// `+n −m`. Nothing if `hunks` only move files, or do not list their lines.
pub fn stat(hunks: &[Shared<Hunk>], part: Option<&'static str>, locale: &Locale) -> Html {
    let (added, removed) =
        hunks.iter().fold((0, 0), |(added, removed), hunk| (added + hunk.added, removed + hunk.removed));
    if added + removed == 0
        && hunks.iter().all(|hunk| hunk.has_unlisted_lines || matches!(hunk.change, FileChange::Moved(_)))
    {
        return Html::default();
    }
    let label = locale.format("diff-stat", &[("added", added.into()), ("removed", removed.into())]);
    html! {
        <span class="ycb-stat" data-part={part} data-added={added.to_string()} data-removed={removed.to_string()}
            role="img" aria-label={label} translate="no">
            { format!("+{added}") }
            if removed > 0 {
                <span class="ycb-stat-removed">{ format!(" −{removed}") }</span>
            }
        </span>
    }
}

#[derive(Properties, PartialEq)]
pub struct HunkListProps {
    pub hunks: Vec<Shared<Hunk>>,
    #[prop_or_default]
    pub caveat: Option<Caveat>,
    /// For the approval panel: every change is drawn, and there is nothing to click.
    #[prop_or_default]
    pub is_preview: bool,
    /// False where the file is named just above.
    #[prop_or(true)]
    pub names_files: bool,
}

#[component]
pub fn HunkList(HunkListProps { hunks, caveat, is_preview, names_files }: &HunkListProps) -> Html {
    let locale = use_locale();
    let is_splittable = *use_memo(hunks.clone(), |hunks| split::is_splittable(hunks)) && !is_preview;
    let class = classes!(
        "ycb-diff",
        is_splittable.then_some("ycb-splittable"),
        hunks.iter().any(|hunk| hunk.first_numbers.is_some()).then_some("ycb-numbered"),
        caveat.filter(|&caveat| caveat != Caveat::NotYetApplied).map(|_| "ycb-unapplied"),
    );
    let drawing = Drawing {
        is_splittable,
        colours: use_colours(hunks),
        locale: locale.clone(),
        is_preview: *is_preview,
        names_files: *names_files,
    };
    let pieces = use_callback((hunks.clone(), drawing), |(), (hunks, drawing)| drawing.clone().hunks(hunks.clone()));
    html! {
        <div {class} data-part="diff" data-applied={caveat.map(|_| "false")}>
            if let Some(caveat) = caveat {
                <div class="ycb-diff-caveat">{ locale.text(caveat.message_id()) }</div>
            }
            <Excerpt {pieces} scroller={(!is_preview).then(|| locale.text("diff"))} />
        </div>
    }
}

#[derive(Clone, PartialEq)]
struct Drawing {
    colours: Option<Shared<Vec<Colours>>>,
    locale: Locale,
    is_splittable: bool,
    is_preview: bool,
    names_files: bool,
}

impl Drawing {
    fn hunks(self, hunks: Vec<Shared<Hunk>>) -> Pieces {
        Box::new((0..hunks.len()).flat_map(move |index| {
            let (hunk, previous) = (hunks[index].clone(), index.checked_sub(1).map(|index| &hunks[index]));
            let colours = self.colours.as_ref().and_then(|colours| colours.get(index).cloned()).unwrap_or_default();
            let (heading, drawing) = (self.heading(&hunk, previous), self.clone());
            let runs = hunk.runs(if self.is_preview { PREVIEW_CONTEXT } else { CONTEXT });
            iter::once(heading).chain(runs.into_iter().flat_map(move |run| drawing.run(run, &hunk, &colours)))
        }))
    }

    /// The file, where it changes, and whatever the lines cannot show.
    fn heading(&self, hunk: &Hunk, previous: Option<&Shared<Hunk>>) -> Piece {
        let is_new_file = previous.is_none_or(|previous| previous.path != hunk.path);
        let path = hunk.path.as_ref().filter(|_| self.names_files && is_new_file);
        let divider = hunk.heading.clone().or((previous.is_some() && path.is_none()).then_some(IString::Static("⋯")));
        let change = format_change(hunk, &self.locale)
            .filter(|_| is_new_file || previous.is_some_and(|it| it.change != hunk.change));
        let change =
            change.map(|text| html! { <div class="ycb-diff-change" data-part="file-change">{ revealed(&text) }</div> });
        let notes = [
            match (hunk.has_changed_lines(), hunk.line_ends_differ) {
                (true, true) => Some("diff-line-ends-too"),
                (true, false) => None,
                (false, true) => Some("diff-only-line-ends"),
                _ if hunk.has_unlisted_lines => Some("diff-unlisted-lines"),
                _ => (hunk.change == FileChange::Modified).then_some("diff-no-lines"),
            },
            hunk.replaces_all.then_some("diff-replaces-all"),
            hunk.is_coarse.then_some("diff-coarse"),
        ];
        let notes = notes.into_iter().flatten().map(|note| {
            html! { <div class="ycb-diff-note" data-part="diff-note">{ self.locale.text(note) }</div> }
        });
        let line = |class: &'static str, text: &IString| html! { <div {class} translate="no">{ revealed(&shorten(text)) }</div> };
        let lines =
            [path.map(|path| line("ycb-diff-path", path)), change, divider.map(|text| line("ycb-diff-divider", &text))];
        Piece::new(lines.into_iter().flatten().chain(notes).collect(), 0, 2)
    }

    fn run(&self, run: Run, hunk: &Shared<Hunk>, colours: &Colours) -> Pieces {
        let render_lines = if self.is_splittable { split::render_pieces } else { lines::pieces };
        let range = match run {
            Run::Shown(range) => return render_lines(hunk.clone(), colours.clone(), range),
            Run::Folded(range) => range,
        };
        let words = self.locale.count("diff-folded", range.len());
        let html = if self.is_preview {
            // The arguments below it hold these lines.
            html! { <div class="ycb-diff-divider">{ words }</div> }
        } else {
            let (hunk, colours) = (hunk.clone(), colours.clone());
            let pieces = Callback::from(move |()| render_lines(hunk.clone(), colours.clone(), range.clone()));
            let body = move |()| html! { <Excerpt pieces={&pieces} /> };
            html! { <Disclosure class="ycb-diff-fold" part="diff-fold" summary={Html::from(words)} {body} /> }
        };
        Box::new(iter::once(Piece::new(html, 0, 4)))
    }
}

/// What `hunk` does to its file as a whole. `None` for a change of lines alone.
fn format_change(hunk: &Hunk, locale: &Locale) -> Option<IString> {
    Some(match &hunk.change {
        FileChange::Modified => return None,
        FileChange::Created => locale.text("diff-created"),
        FileChange::Deleted => locale.text("diff-deleted"),
        FileChange::Overwritten => locale.text("diff-overwritten"),
        FileChange::Moved(source) => {
            let [source, destination] = [source, hunk.path.as_ref()?].map(|path| shorten(path).into());
            locale.format("diff-moved", &[("source", source), ("destination", destination)])
        }
    })
}
