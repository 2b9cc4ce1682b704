//! Follows Markdown's code fences a line at a time, for those who need no more than that.

#[derive(Default)]
pub struct Fence {
    /// The run of backticks or tildes that opened it.
    opening: Option<String>,
}

impl Fence {
    /// What would close the fence, if one is open.
    pub fn closing(&self) -> Option<&str> {
        self.opening.as_deref()
    }

    pub fn read_line(&mut self, line: &str) {
        let line = line.trim_start();
        let Some(mark) = line.chars().next().filter(|mark| matches!(mark, '`' | '~')) else { return };
        let info = line.trim_start_matches(mark);
        let run = &line[..line.len() - info.len()];
        match &self.opening {
            Some(opening) if run.starts_with(opening) && info.trim().is_empty() => self.opening = None,
            None if run.len() >= 3 && !info.contains('`') => self.opening = Some(run.to_owned()),
            _ => {}
        }
    }
}
