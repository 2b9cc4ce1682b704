//! CSV that a spreadsheet shows as it was written: no cell runs as a formula, and no character is misread.

/// Without it Excel reads the file in the system's legacy encoding, which garbles Chinese and Japanese.
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Spreadsheets in East Asian locales take the full-width signs for the ASCII ones.
const FORMULA_SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

pub fn write(headers: &[String], rows: &[Vec<String>]) -> String {
    let mut csv = BYTE_ORDER_MARK.to_owned();
    for row in [headers].into_iter().chain(rows.iter().map(Vec::as_slice)) {
        csv += &row.iter().map(|cell| field(cell)).collect::<Vec<_>>().join(",");
        csv += "\r\n";
    }
    csv
}

/// Whether `text` is a plain decimal number.
pub fn is_number(text: &str) -> bool {
    let mut parts = text.strip_prefix('-').unwrap_or(text).splitn(2, '.');
    parts.all(|digits| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()))
}

fn field(cell: &str) -> String {
    let is_formula =
        cell.starts_with(['\t', '\r']) || (cell.trim_start().starts_with(FORMULA_SIGNS) && !is_number(cell));
    let guard = if is_formula { "'" } else { "" };
    // Some locales split on semicolons or tabs.
    let quote = if cell.contains([',', ';', '\t', '"', '\r', '\n']) { "\"" } else { "" };
    [quote, guard, &cell.replace('"', "\"\""), quote].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_become_text_and_numbers_stay_numbers() {
        let cells = ["=SUM(A1)", " +886 2", "@home", "＝1+1", "-2+3", "\tx", "-12.5", "a=b"];
        let expected = ["'=SUM(A1)", "' +886 2", "'@home", "'＝1+1", "'-2+3", "\"'\tx\"", "-12.5", "a=b"];
        assert_eq!(cells.map(field), expected);
    }

    #[test]
    fn separators_quotes_and_line_breaks_stay_in_their_cell() {
        let rows = [vec!["台北, 東京".into(), "say \"hi\"\nthen;go".into()]];
        let csv = write(&["城市".into(), "=Note".into()], &rows);
        assert_eq!(csv, "\u{feff}城市,'=Note\r\n\"台北, 東京\",\"say \"\"hi\"\"\nthen;go\"\r\n");
    }
}
