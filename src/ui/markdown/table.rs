//! A table. The browser lays out every cell again when a row is added, so a long table that is still streaming is
//! styled as independent rows, with the column widths that it had when it became long.

use wasm_bindgen::JsCast;
use web_sys::HtmlElement;
use yew::prelude::*;

use super::tree::{child, each, first_page, get_direction, later_pages};
use crate::presentation::markdown::Node;

#[derive(Properties, PartialEq)]
pub struct TableProps {
    pub node: Node,
}

#[component]
pub fn Table(TableProps { node }: &TableProps) -> Html {
    let (rows, table) = (&node.children, use_node_ref());
    use_effect_with((table.clone(), rows.page_groups().len() > 1), |(table, is_long)| {
        if let Some(table) = table.cast::<HtmlElement>() {
            let should_fix = *is_long && matches!(table.closest(".ycb-streaming"), Ok(Some(_)));
            _ = table.toggle_attribute_with_force("data-fixed", should_fix && fix_column_widths(&table).is_some());
        }
    });
    let Some((head, body)) = first_page(rows).split_first() else { return Html::default() };
    html! {
        <div class="ycb-table-box" tabindex="0" dir={get_direction(node)}>
            <table ref={table}><thead>{ child(head) }</thead><tbody>{ each(body) }</tbody>{ later_pages(rows) }</table>
        </div>
    }
}

/// Copies the current widths into the custom properties that the stylesheet reads. Returns `None` if `table` is hidden.
fn fix_column_widths(table: &HtmlElement) -> Option<()> {
    let table_width = Some(table.offset_width()).filter(|width| *width > 0)?;
    let first_cell = table.query_selector("th").ok()?;
    let columns: String = std::iter::successors(first_cell, |cell| cell.next_element_sibling())
        .map(|cell| format!("minmax(0, {}fr) ", cell.unchecked_ref::<HtmlElement>().offset_width()))
        .collect();
    table.style().set_property("--ycb-columns", &columns).ok()?;
    table.style().set_property("--ycb-table-width", &format!("{table_width}px")).ok()
}
