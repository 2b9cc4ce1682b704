//! Writes the dates and amounts of a table in the reader's language, with the browser's `Intl`.

use js_sys::Date;

use super::intl::Formatter;
use crate::presentation::template::{CellValue, ColumnFormat};

pub struct CellFormat {
    column: ColumnFormat,
    format: Formatter,
}

impl CellFormat {
    /// `None` for a column that is shown as it was sent.
    pub fn new(column: ColumnFormat, language: &str) -> Option<Self> {
        let (formatter, options) = match column {
            ColumnFormat::Text | ColumnFormat::Number => return None,
            // The protocol names no currency, so no symbol is made up.
            ColumnFormat::Currency { has_fractions: true } => {
                ("NumberFormat", r#"{"minimumFractionDigits":2,"maximumFractionDigits":8}"#)
            }
            ColumnFormat::Currency { has_fractions: false } => ("NumberFormat", "{}"),
            ColumnFormat::Date => ("DateTimeFormat", r#"{"dateStyle":"medium"}"#),
            ColumnFormat::DateTime => ("DateTimeFormat", r#"{"dateStyle":"medium","timeStyle":"short"}"#),
        };
        Some(Self { column, format: Formatter::new(formatter, language, options)? })
    }

    /// `None` if the cell does not hold what its column says.
    pub fn write(&self, cell: &str) -> Option<String> {
        let value = match self.column.read(cell)? {
            // As a string, an amount keeps the digits that a double would lose.
            CellValue::Amount => cell.into(),
            CellValue::Epoch(milliseconds) => (milliseconds as f64).into(),
            CellValue::Iso(time) => Date::parse(&time).into(),
        };
        self.format.format(&value)
    }
}
