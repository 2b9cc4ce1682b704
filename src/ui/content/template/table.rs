//! A table template: one page of rows, a pager, and the way to a CSV file.

use yew::prelude::*;

use super::fold;
use crate::{
    browser::{cell_format::CellFormat, save::save},
    model::Shared,
    presentation::{
        file::file_name,
        template::{Column, ColumnFormat, Table},
    },
    ui::{
        button::icon_button,
        content::{DOWNLOAD, reply_text::markdown},
        context::use_locale,
        icon::icon,
    },
};

const PREVIOUS: &str = "M14.5 6.5L9 12l5.5 5.5";
const NEXT: &str = "M9.5 6.5L15 12l-5.5 5.5";

#[derive(Properties, PartialEq)]
pub struct TableViewProps {
    pub table: Shared<Table>,
}

#[component]
pub fn TableView(TableViewProps { table }: &TableViewProps) -> Html {
    let locale = use_locale();
    // `None` until mounted: a server has no `Intl`, and shows the cells as they were sent.
    let chosen_page = use_state(|| None);
    use_effect_with((), {
        let chosen_page = chosen_page.setter();
        move |()| chosen_page.set(Some(0))
    });
    let pages = table.page_count();
    let page = chosen_page.unwrap_or(0).min(pages.saturating_sub(1));
    let format_of = |column: &Column| chosen_page.and_then(|_| CellFormat::new(column.format, locale.tag()));
    let formats: Vec<_> = table.columns.iter().map(format_of).collect();
    let rows = table.page(page).iter().map(|row| {
        let cells = row.iter().zip(&table.columns).zip(&formats).map(|((cell, column), format)| {
            let text = format.as_ref().and_then(|format| format.write(cell)).unwrap_or_else(|| cell.clone());
            html! { <td class={class_of(column)}>{ text }</td> }
        });
        html! { <tr>{ for cells }</tr> }
    });
    let headers =
        table.columns.iter().map(|column| html! { <th scope="col" class={class_of(column)}>{ &column.header }</th> });

    let title = table.title.clone().unwrap_or_else(|| locale.text("table-untitled"));
    let export = {
        let (table, name) = (table.clone(), file_name(&title, "csv"));
        move |_| _ = save(&name, "text/csv;charset=utf-8", table.to_csv().as_bytes())
    };
    // Never `disabled`, which on reaching the last page would drop the keyboard's focus.
    let turn = |path, words, to: Option<usize>| {
        let (label, chosen_page) = (locale.text(words), chosen_page.setter());
        let onclick = to.map(|to| Callback::from(move |_| chosen_page.set(Some(to))));
        html! {
            <button type="button" class="ycb-icon-button" aria-label={&label} title={label}
                aria-disabled={to.is_none().then_some("true")} {onclick}>{ icon(path) }</button>
        }
    };
    html! {
        <div class="ycb-card ycb-table" data-part="card">
            <div class="ycb-table-bar">
                <span class="ycb-card-title">{ &title }</span>
                { icon_button("", "export-csv", DOWNLOAD, locale.text("table-export"), export.into()) }
            </div>
            <div class="ycb-table-rows" role="group" aria-label={title} tabindex="0">
                <table><thead><tr>{ for headers }</tr></thead><tbody>{ for rows }</tbody></table>
            </div>
            if pages != 1 {
                <div class="ycb-table-bar ycb-muted">
                    <span role="status">
                        { locale.format(if pages == 0 { "table-empty" } else { "table-page" }, &[("page", (page + 1).into()), ("pages", pages.into())]) }
                    </span>
                    if pages > 1 {
                        { turn(PREVIOUS, "table-previous", page.checked_sub(1)) }
                        { turn(NEXT, "table-next", (page + 1 < pages).then_some(page + 1)) }
                    }
                </div>
            }
            if let Some(query) = table.query.clone() {
                { fold(locale.text("table-query"), markdown(&query.as_str().into(), false)) }
            }
        </div>
    }
}

fn class_of(column: &Column) -> Classes {
    match column.format {
        ColumnFormat::Number | ColumnFormat::Currency { .. } => "ycb-number".into(),
        _ => Classes::new(),
    }
}
