//! Interprets terminal output as styled lines: colors, carriage returns, cursor movement and erasure.
//!
//! Every other sequence is dropped, so output cannot set a title, create a link, conceal text or clear the scrollback.

use std::{collections::VecDeque, iter};

use vte::{Params, Parser, Perform};

use crate::presentation::payload::EscapedText;

/// The cursor can move up this far. Lines above that are final.
const SCREEN_ROWS: usize = 100;
/// A longer line is wrapped, which bounds the cost of one line.
const MAX_COLUMNS: usize = 4096;
/// The cursor cannot be moved past the end of a line to a column beyond this one.
const MAX_PADDED_COLUMN: usize = 240;
const TAB_WIDTH: usize = 8;

/// The ANSI colors in their standard order. Any other is reduced to the nearest, which keeps the theme's contrast.
const COLORS: [&str; 8] = ["gray", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Style {
    foreground: Option<u8>,
    background: Option<u8>,
    is_bold: bool,
    is_dim: bool,
    is_italic: bool,
    is_underlined: bool,
    is_inverse: bool,
}

impl Style {
    /// The suffixes of its `ycb-ansi-*` classes. A filled span has one color: its text takes the terminal's background.
    pub fn class_suffixes(self) -> impl Iterator<Item = &'static str> {
        let background = self.background.filter(|&color| color != 0);
        let color = if self.is_inverse { self.foreground } else { background.or(self.foreground) };
        let flags = [
            (self.is_inverse || background.is_some(), "filled"),
            (self.is_bold, "bold"),
            (self.is_dim && color.is_none(), "gray"),
            (self.is_italic, "italic"),
            (self.is_underlined, "underline"),
        ];
        let flags = flags.into_iter().filter_map(|(is_set, suffix)| is_set.then_some(suffix));
        color.map(|index| COLORS[usize::from(index)]).into_iter().chain(flags)
    }

    fn apply_sgr(&mut self, params: &Params) {
        let mut params = params.iter();
        while let Some([code, subparams @ ..]) = params.next() {
            let basic_color = Some((code % 10) as u8);
            match code {
                0 => *self = Self::default(),
                1 => self.is_bold = true,
                2 => self.is_dim = true,
                22 => (self.is_bold, self.is_dim) = (false, false),
                3 | 23 => self.is_italic = *code == 3,
                4 | 24 => self.is_underlined = *code == 4 && subparams != [0],
                7 | 27 => self.is_inverse = *code == 7,
                30..=37 | 90..=97 => self.foreground = basic_color,
                40..=47 | 100..=107 => self.background = basic_color,
                39 => self.foreground = None,
                49 => self.background = None,
                38 | 48 | 58 => {
                    let color = match subparams {
                        [] => read_extended_color(&mut params.by_ref().flatten().copied()),
                        [2, _color_space, red, green, blue] => Some(quantize_color([*red, *green, *blue])),
                        _ => read_extended_color(&mut subparams.iter().copied()),
                    };
                    match code {
                        38 => self.foreground = color,
                        48 => self.background = color,
                        _ => {}
                    }
                }
                _ => {}
            }
        }
    }
}

/// Reads `5;index` or `2;red;green;blue`.
fn read_extended_color(params: &mut dyn Iterator<Item = u16>) -> Option<u8> {
    Some(match (params.next()?, params.next()?) {
        (5, index @ ..16) => (index % 8) as u8,
        (5, index @ 16..232) => quantize_color([36, 6, 1].map(|step| (index - 16) / step % 6 * 51)),
        (5, index) => quantize_color([(index.min(255) - 232) * 10 + 8; 3]),
        (_, red) => quantize_color([red, params.next()?, params.next()?]),
    })
}

/// The index in `COLORS` of the nearest hue. Its bits are the channels above the midpoint of the darkest and brightest.
fn quantize_color(rgb: [u16; 3]) -> u8 {
    let [red, green, blue] = rgb.map(|channel| channel.min(255));
    let (darkest, brightest) = (red.min(green).min(blue), red.max(green).max(blue));
    if brightest - darkest < 40 {
        return if brightest > 180 { 7 } else { 0 };
    }
    let to_bit = |channel: u16| u8::from(channel > darkest.midpoint(brightest));
    to_bit(red) | to_bit(green) << 1 | to_bit(blue) << 2
}

/// Runs of text with one style each.
pub type StyledLine = Vec<(Style, String)>;

/// The lines that `text` leaves on a terminal. Each costs only the input up to `SCREEN_ROWS` lines after it.
pub fn interpret_output(text: &EscapedText) -> impl Iterator<Item = StyledLine> + use<> {
    let (mut chunks, mut parser, mut screen) = (text.decode_chunks(), Parser::new(), Screen::default());
    iter::from_fn(move || {
        while screen.rows.len() <= SCREEN_ROWS || screen.row == 0 {
            let Some(chunk) = chunks.next() else { break };
            parser.advance(&mut screen, chunk.as_bytes());
        }
        // A final line feed starts no line.
        let cells = screen.rows.pop_front().filter(|cells| !(cells.is_empty() && screen.rows.is_empty()))?;
        screen.row = screen.row.saturating_sub(1);
        let runs = cells.chunk_by(|cell, next| cell.1 == next.1);
        Some(runs.map(|run| (run[0].1, run.iter().map(|cell| cell.0).collect())).collect())
    })
}

#[derive(Default)]
struct Screen {
    rows: VecDeque<Vec<(char, Style)>>,
    row: usize,
    column: usize,
    style: Style,
}

impl Screen {
    fn current_row(&mut self) -> &mut Vec<(char, Style)> {
        if self.rows.len() <= self.row {
            self.rows.resize_with(self.row + 1, Vec::new);
        }
        &mut self.rows[self.row]
    }

    fn feed_line(&mut self) {
        (self.row, self.column) = (self.row + 1, 0);
        self.current_row();
    }

    fn move_to_column(&mut self, column: usize) {
        self.column = column.min(self.current_row().len().max(MAX_PADDED_COLUMN));
    }

    /// `mode` is the parameter of `CSI K`.
    fn erase_in_line(&mut self, mode: usize) {
        let column = self.column;
        let cells = self.current_row();
        match mode {
            0 => cells.truncate(column),
            1 => cells.iter_mut().take(column + 1).for_each(|cell| *cell = (' ', Style::default())),
            _ => cells.clear(),
        }
    }
}

impl Perform for Screen {
    fn print(&mut self, character: char) {
        if self.column >= MAX_COLUMNS {
            self.feed_line();
        }
        let (column, style) = (self.column, self.style);
        let cells = self.current_row();
        if cells.len() <= column {
            cells.resize(column + 1, (' ', Style::default()));
        }
        cells[column] = (character, style);
        self.column += 1;
    }

    fn execute(&mut self, byte: u8) {
        match byte {
            b'\n' | 0x0b | 0x0c => self.feed_line(),
            b'\r' => self.column = 0,
            0x08 => self.column = self.column.saturating_sub(1),
            b'\t' => self.column = (self.column + 1).next_multiple_of(TAB_WIDTH),
            _ => {}
        }
    }

    fn csi_dispatch(&mut self, params: &Params, intermediates: &[u8], is_ignored: bool, action: char) {
        if is_ignored || !intermediates.is_empty() {
            return;
        }
        let mode = params.iter().flatten().next().map_or(0, |&param| usize::from(param));
        let (count, last_row) = (mode.max(1), self.rows.len().saturating_sub(1));
        match action {
            'm' => self.style.apply_sgr(params),
            'A' | 'F' => self.row = self.row.saturating_sub(count).max(self.rows.len().saturating_sub(SCREEN_ROWS)),
            'B' | 'E' => self.row = (self.row + count).min(last_row),
            'C' => self.move_to_column(self.column + count),
            'D' => self.column = self.column.saturating_sub(count),
            'G' => self.move_to_column(count - 1),
            'K' => self.erase_in_line(mode),
            'J' if mode == 0 => {
                self.erase_in_line(0);
                self.rows.truncate(self.row + 1);
            }
            _ => {}
        }
        if matches!(action, 'E' | 'F') {
            self.column = 0;
        }
    }
}

/// The start and the end of an output. Their cost does not depend on its length.
pub struct OutputWindow {
    /// Empty unless `is_truncated`.
    pub head: Vec<StyledLine>,
    pub tail: Vec<StyledLine>,
    /// There is more output between `head` and `tail`.
    pub is_truncated: bool,
}

impl OutputWindow {
    const HEAD_BYTES: usize = 800;
    const TAIL_BYTES: usize = 6000;

    pub fn new(text: &EscapedText) -> Self {
        if text.as_escaped().len() <= 2 * Self::TAIL_BYTES {
            return Self { head: Vec::new(), tail: interpret_output(text).collect(), is_truncated: false };
        }
        // Both are cut at a line end, if they contain one.
        let (head, tail) = (text.head(Self::HEAD_BYTES), text.tail(Self::TAIL_BYTES));
        let head = head.rsplit_once(r"\n", Self::HEAD_BYTES).map_or(head, |(lines, _)| lines);
        let tail = tail.split_once(r"\n", Self::TAIL_BYTES / 2).map_or(tail, |(_, lines)| lines);
        Self { head: interpret_output(&head).collect(), tail: interpret_output(&tail).collect(), is_truncated: true }
    }
}
