//! A table template: its cells as text, in pages.

use super::{objects, words};
use crate::{
    model::{IString, JsonObject, JsonRef},
    presentation::csv,
};

/// The longest page, whatever the template asks for: a query can return tens of thousands of rows.
const MAX_PAGE_SIZE: u64 = 100;

pub struct Table {
    pub title: Option<IString>,
    pub columns: Vec<Column>,
    /// Each has one cell for every column.
    pub rows: Vec<Vec<String>>,
    /// The SQL behind the rows and its explanation, as Markdown.
    pub query: Option<IString>,
    page_size: usize,
}

pub struct Column {
    pub header: IString,
    pub format: ColumnFormat,
    key: IString,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ColumnFormat {
    Text,
    /// Every cell is a number or empty. They are aligned but not regrouped, since they may be years or ids.
    Number,
    /// If one amount has a fraction then all show one, so that their digits line up.
    Currency {
        has_fractions: bool,
    },
    Date,
    DateTime,
}

/// A cell in a form that JavaScript reads the same in every browser.
#[derive(Debug, PartialEq)]
pub enum CellValue {
    /// The cell as it is, a decimal number.
    Amount,
    /// Milliseconds since 1970.
    Epoch(u64),
    /// An ISO 8601 date with a time.
    Iso(String),
}

impl ColumnFormat {
    /// `None` for a cell that is not what the format says, and is best shown as it was sent.
    pub fn read(self, cell: &str) -> Option<CellValue> {
        match (self, cell.parse::<u64>()) {
            (Self::Text | Self::Number, _) => None,
            (Self::Currency { .. }, _) => csv::is_number(cell).then_some(CellValue::Amount),
            (_, Ok(seconds)) if cell.len() == 10 => Some(CellValue::Epoch(seconds * 1000)),
            (_, Ok(milliseconds)) => (cell.len() >= 12).then_some(CellValue::Epoch(milliseconds)),
            (_, Err(_)) => {
                let (day, time) = cell.split_once(['T', ' ']).unwrap_or((cell, "00:00"));
                // Databases send a day as its midnight in UTC, which west of Greenwich is still the day before.
                let time = if self == Self::Date && time.starts_with("00:00") { "00:00" } else { time };
                (day.len() == 10).then(|| CellValue::Iso([day, "T", time].concat()))
            }
        }
    }
}

impl Table {
    pub(super) fn read(template: &JsonObject) -> Option<Self> {
        let fields = template.object("table");
        let mut columns: Vec<_> = objects(&fields, "columns").map(|column| Column::read(&column)).collect();
        let data = fields.get("data");
        if columns.iter().all(|column| column.header.is_empty()) || data.is_some_and(|data| !data.is_list()) {
            return None;
        }
        let rows: Vec<_> = fields.list("data").into_iter().filter_map(|row| read_row(row, &columns)).collect();
        for (index, column) in columns.iter_mut().enumerate() {
            let mut cells = rows.iter().map(|row| &row[index]).filter(|cell| !cell.is_empty()).peekable();
            if let ColumnFormat::Currency { has_fractions } = &mut column.format {
                *has_fractions = cells.any(|cell| cell.contains('.'));
            } else if column.format == ColumnFormat::Text
                && cells.peek().is_some()
                && cells.all(|cell| csv::is_number(cell))
            {
                column.format = ColumnFormat::Number;
            }
        }
        let page_size = fields.object("pagination").count("size").filter(|size| *size > 0).unwrap_or(MAX_PAGE_SIZE);
        Some(Self {
            title: words(template, "title"),
            columns,
            rows,
            query: read_query(&fields),
            page_size: page_size.min(MAX_PAGE_SIZE) as usize,
        })
    }

    pub fn page_count(&self) -> usize {
        self.rows.len().div_ceil(self.page_size)
    }

    /// The rows of a page, counting from 0.
    pub fn page(&self, index: usize) -> &[Vec<String>] {
        self.rows.chunks(self.page_size).nth(index).unwrap_or_default()
    }

    pub fn headers(&self) -> Vec<String> {
        self.columns.iter().map(|column| column.header.to_string()).collect()
    }

    /// Every page, with the values as they were sent.
    pub fn to_csv(&self) -> String {
        csv::write(&self.headers(), &self.rows)
    }
}

impl Column {
    fn read(fields: &JsonObject) -> Self {
        let (header, key) = (words(fields, "header"), fields.string("key"));
        let format = match fields.text("format").as_deref() {
            Some("CURRENCY") => ColumnFormat::Currency { has_fractions: false },
            Some("DATE") => ColumnFormat::Date,
            Some("DATE_TIME") => ColumnFormat::DateTime,
            _ => ColumnFormat::Text,
        };
        let header = header.or(key.clone()).unwrap_or_default();
        Self { key: key.unwrap_or(header.clone()), header, format }
    }
}

/// Goes by what the row is, so a missing or mistaken `rowType` does no harm.
fn read_row(row: JsonRef, columns: &[Column]) -> Option<Vec<String>> {
    let (by_position, by_key) = (row.list(), row.object());
    let cells = columns.iter().enumerate().map(|(index, column)| {
        let cell = by_position.get(index).copied().or_else(|| by_key.get(&column.key)).filter(|cell| !cell.is_null());
        cell.map(|cell| cell.text().unwrap_or(cell.as_str().into()).into_owned()).unwrap_or_default()
    });
    (row.is_list() || row.is_object()).then(|| cells.collect())
}

fn read_query(fields: &JsonObject) -> Option<IString> {
    let sql = words(fields, "sql").map(|sql| {
        let fence = "`".repeat(sql.matches('`').count() + 3);
        [&fence, "sql\n", &sql, "\n", &fence, "\n\n"].concat()
    });
    let query = sql.unwrap_or_default() + &words(fields, "sqlExplanation").unwrap_or_default();
    (!query.is_empty()).then(|| query.into())
}
