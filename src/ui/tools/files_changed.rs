//! The line that ends a reply which changed files, and opens to the diffs by file.

use yew::prelude::*;

use super::{
    diff::{HunkList, stat},
    excerpt::{Excerpt, Piece, Pieces},
    icons, use_tool_settings,
};
use crate::{
    model::{Paged, Segment, Shared},
    presentation::{
        diff::FileChange,
        i18n::Locale,
        tool::{ChangedFile, PathIndex, changed_files, shorten, split_path},
    },
    ui::{context::use_locale, disclosure::Disclosure, icon::icon},
};

/// Up to this many files open with the line. More would be a wall, and costly to draw.
const MOST_FILES_OPEN: usize = 5;

#[derive(Properties, PartialEq)]
pub struct FilesChangedProps {
    pub segments: Paged<Segment>,
}

/// Nothing unless a call changed a file. Draw it only once the reply has ended.
#[component]
pub fn FilesChanged(FilesChangedProps { segments }: &FilesChangedProps) -> Html {
    let (locale, settings) = (use_locale(), use_tool_settings());
    let files = Shared::new(changed_files(segments, &settings.variants));
    if files.is_empty() {
        return Html::default();
    }
    let hunks: Vec<_> = files.iter().flat_map(|file| file.hunks.iter().cloned()).collect();
    let summary = html! {
        <>
            { icon(icons::CHANGES) }
            <span class="ycb-group-words">
                <span class="ycb-group-title">{ locale.count("files-changed", files.len()) }</span>
                { " " }{ stat(&hunks, None, &locale) }
            </span>
        </>
    };
    let pieces = Callback::from(move |()| {
        let (files, locale) = (files.clone(), locale.clone());
        let mut path_index = PathIndex::default();
        files.iter().for_each(|file| path_index.insert(&file.path));
        Box::new(
            (0..files.len())
                .map(move |index| file(&files[index], &path_index, files.len() <= MOST_FILES_OPEN, &locale)),
        ) as Pieces
    });
    let body = move |()| html! { <div class="ycb-rows"><Excerpt pieces={&pieces} /></div> };
    html! { <Disclosure class="ycb-group" part="files-changed" {summary} {body} /> }
}

fn file(file: &ChangedFile, path_index: &PathIndex, default_open: bool, locale: &Locale) -> Piece {
    let ChangedFile { path, hunks } = file;
    let (folder, name) = split_path(path, path_index.count_distinct_components(path));
    let (folder, name) = (shorten(folder), shorten(name));
    let change = match file.net_change() {
        FileChange::Created => Some("file-created"),
        FileChange::Deleted => Some("file-deleted"),
        FileChange::Moved(_) => Some("file-moved"),
        FileChange::Modified | FileChange::Overwritten => None,
    };
    let summary = html! {
        <>
            <span class="ycb-call-label" translate="no">{ name }</span>
            <span class="ycb-call-detail" translate="no">{ folder }</span>
            if let Some(change) = change {
                <span class="ycb-status">{ locale.text(change) }</span>
            }
            { stat(hunks, None, locale) }
        </>
    };
    let hunks = hunks.clone();
    let body =
        move |()| html! { <div class="ycb-call-body"><HunkList hunks={hunks.clone()} names_files=false /></div> };
    Piece::new(
        html! { <Disclosure class="ycb-call" part="changed-file" {summary} {body} {default_open} /> },
        path.len(),
        10,
    )
}
