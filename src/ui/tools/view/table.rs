//! A list of flat records as a table.

use std::cell::Cell;

use yew::prelude::*;

use crate::{
    model::Shared,
    presentation::tool::{result::Table, shorten},
    ui::{context::use_locale, incremental_render::use_next_step, tools::excerpt::render_show_all},
};

/// The number of rows before `show-all`.
const INITIAL_ROW_COUNT: usize = 50;

#[derive(Properties, PartialEq)]
pub struct TableViewProps {
    pub table: Shared<Table>,
}

#[component]
pub fn TableView(TableViewProps { table }: &TableViewProps) -> Html {
    let (locale, scroller, shows_all) = (use_locale(), use_node_ref(), use_state(|| false));
    // After `show-all`, each render adds a section.
    let section_count = use_memo((), |()| Cell::new(1));
    let starts = (0..table.rows.len()).step_by(INITIAL_ROW_COUNT).take(section_count.get());
    let has_more = starts.len() * INITIAL_ROW_COUNT < table.rows.len();
    section_count.update(|count| if *shows_all && has_more { count + 1 } else { count });
    use_next_step(*shows_all && has_more);
    html! {
        <div class="ycb-listing" data-part="tool-table">
            <div ref={&scroller} class="ycb-excerpt ycb-records" tabindex="0" role="group" aria-label={locale.text("tool-result")}>
                <table>
                    <thead><tr>for column in &table.columns { <th scope="col">{ shorten(column) }</th> }</tr></thead>
                    for start in starts {
                        <TableSection key={start} {table} {start} />
                    }
                </table>
            </div>
            if has_more && !*shows_all {
                { render_show_all("tool-shown-in-part", &scroller, shows_all.setter(), &locale) }
            }
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct TableSectionProps {
    table: Shared<Table>,
    start: usize,
}

#[component]
fn TableSection(TableSectionProps { table, start }: &TableSectionProps) -> Html {
    html! {
        <tbody>
            for row in table.rows.iter().skip(*start).take(INITIAL_ROW_COUNT) {
                <tr>for index in 0..table.columns.len() { <td>{ row.get(index).cloned() }</td> }</tr>
            }
        </tbody>
    }
}
