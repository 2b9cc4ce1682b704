//! Lines are compared without their ends, so a change to those is found apart.

/// The lines of `text` with their ends. A final end starts no line. Text with no LF at all may end its lines with CR.
pub fn split(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive(if text.contains('\n') { '\n' } else { '\r' })
}

pub fn strip(line: &str) -> &str {
    let line = line.strip_suffix('\n').unwrap_or(line);
    line.strip_suffix('\r').unwrap_or(line)
}

pub fn lines_of(text: &str) -> Vec<&str> {
    split(text).map(strip).collect()
}

/// The kinds of end that some lines have.
#[derive(Clone, Copy, Default)]
pub struct Kinds(u8);

impl Kinds {
    pub fn add(&mut self, line: &str) {
        self.0 |= match line.as_bytes() {
            [.., b'\r', b'\n'] => 1,
            [.., b'\n'] => 2,
            [.., b'\r'] => 4,
            _ => 0,
        };
    }

    pub fn differ_from(self, other: Self) -> bool {
        self.0 != other.0 && self.0 != 0 && other.0 != 0
    }
}

/// Whether two texts use other kinds of line end, or only one of them has a final one.
pub fn differ(old: &str, new: &str) -> bool {
    let kinds = |text| {
        let mut kinds = Kinds::default();
        split(text).for_each(|line| kinds.add(line));
        kinds
    };
    let has_final = |text: &str| text.bytes().last().map(|last| matches!(last, b'\n' | b'\r'));
    kinds(old).differ_from(kinds(new))
        || matches!((has_final(old), has_final(new)), (Some(old), Some(new)) if old != new)
}
