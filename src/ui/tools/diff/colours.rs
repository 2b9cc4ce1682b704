//! Syntax colours for a diff, which is drawn plain until they arrive and stays so if they never do.

use yew::prelude::*;

use crate::{
    browser::{Task, extras},
    model::Shared,
    presentation::diff::{DiffLineKind, Hunk},
    ui::markdown::highlight::use_highlighter,
};

/// Hunks past this many lines in all stay plain: colours would multiply their elements.
const MAX_HIGHLIGHTED_LINES: usize = 1500;

/// A colour for each byte of each line of one hunk; no lines if it has no colours.
pub type Colours = Shared<Vec<Vec<u8>>>;

/// The colours of each of `hunks`.
#[hook]
pub fn use_colours(hunks: &[Shared<Hunk>]) -> Option<Shared<Vec<Colours>>> {
    let job = use_highlighter().map(|folder| (folder, hunks.to_vec()));
    let done = use_state(|| None);
    let colours = done.iter().find(|(done, _)| Some(done) == job.as_ref()).map(|(_, colours)| Shared::clone(colours));
    use_effect_with(job, move |job| {
        let task = job.clone().map(|job| {
            Task::spawn(Box::pin(async move {
                let (mut colours, mut lines) = (Vec::new(), 0);
                for hunk in &job.1 {
                    lines += hunk.lines().len();
                    let own = if lines <= MAX_HIGHLIGHTED_LINES { colour(&job.0, hunk).await } else { None };
                    colours.push(Shared::new(own.unwrap_or_default()));
                }
                if colours.iter().any(|own| !own.is_empty()) {
                    done.set(Some((job, Shared::new(colours))));
                }
            }))
        });
        move || drop(task)
    });
    colours
}

/// Each side is coloured whole, since a string or a comment may span lines.
async fn colour(folder: &str, hunk: &Hunk) -> Option<Vec<Vec<u8>>> {
    // The highlighter knows languages by their extensions too.
    let (_, language) = hunk.path.as_ref()?.rsplit_once('.')?;
    let old = if hunk.removed == 0 {
        Vec::new()
    } else {
        extras::highlight(folder, &hunk.side(DiffLineKind::Add), language).await?
    };
    let new = extras::highlight(folder, &hunk.side(DiffLineKind::Remove), language).await?;
    let (mut old, mut new) = (old.as_slice(), new.as_slice());
    let lines = hunk.lines().map(|line| {
        let take = |side: &mut &[u8]| side.split_off(..line.text.len() + 1).unwrap_or_default().to_vec();
        match line.kind {
            DiffLineKind::Remove => take(&mut old),
            DiffLineKind::Add => take(&mut new),
            DiffLineKind::Context => {
                take(&mut old);
                take(&mut new)
            }
        }
    });
    Some(lines.collect())
}
