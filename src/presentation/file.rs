//! What kind of thing a file is, which ones may be attached, and what to call one that is saved.

use crate::model::IString;

/// Content that a browser can show in place.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum MediaKind {
    #[default]
    Image,
    Video,
    Audio,
}

impl MediaKind {
    pub fn of(media_type: &str) -> Option<Self> {
        match media_type.split_once('/')?.0 {
            "image" => Some(Self::Image),
            "video" => Some(Self::Video),
            "audio" => Some(Self::Audio),
            _ => None,
        }
    }
}

/// Which files a person may attach to one message.
///
/// ```
/// use yew_chatbot::UploadLimits;
///
/// let receipts = UploadLimits { accept: "image/*,.pdf".into(), max_files: 3, ..UploadLimits::default() };
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct UploadLimits {
    /// How many; 10 by default.
    pub max_files: usize,
    /// The size of each; 20 MiB by default.
    pub max_bytes: u64,
    /// Media types and extensions, written as in an `<input>`'s `accept`. Empty allows any file. By default: common
    /// images, PDF, Office and text documents, audio, MP4 and MPEG.
    pub accept: IString,
}

impl Default for UploadLimits {
    fn default() -> Self {
        let accept = "image/jpeg,image/png,image/gif,image/webp,application/pdf,text/plain,audio/*,video/mp4,video/mpeg,\
            .pdf,.doc,.docx,.xls,.xlsx,.ppt,.pptx,.csv,.txt,.md,.html,.htm,.xml,.json";
        Self { max_files: 10, max_bytes: 20 << 20, accept: accept.into() }
    }
}

/// Why a file is not attached.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Refusal {
    WrongType,
    TooLarge,
    Empty,
    TooMany,
}

impl UploadLimits {
    /// Checks a file that would join `attached` others.
    pub(crate) fn check(&self, name: &str, media_type: &str, size: u64, attached: usize) -> Result<(), Refusal> {
        if !self.accepts(name, media_type) {
            Err(Refusal::WrongType)
        } else if size > self.max_bytes {
            Err(Refusal::TooLarge)
        } else if size == 0 {
            Err(Refusal::Empty)
        } else if attached >= self.max_files {
            Err(Refusal::TooMany)
        } else {
            Ok(())
        }
    }

    fn accepts(&self, name: &str, media_type: &str) -> bool {
        let name = name.to_ascii_lowercase();
        self.accept.to_ascii_lowercase().split(',').map(str::trim).any(|pattern| match pattern.split_once('*') {
            Some((family, _)) => media_type.starts_with(family),
            None if pattern.starts_with('.') => name.ends_with(pattern),
            None => pattern == media_type || self.accept.is_empty(),
        })
    }
}

/// The type to send for a file. Browsers take theirs from the system, which may know none for a text file, or call
/// CSV an Excel workbook.
pub fn media_type_of(name: &str, reported: &str) -> IString {
    match name.rsplit_once('.').unwrap_or_default().1.to_ascii_lowercase().as_str() {
        "csv" => "text/csv".into(),
        "md" => "text/markdown".into(),
        _ if reported.is_empty() => "application/octet-stream".into(),
        _ => reported.to_owned().into(),
    }
}

/// Such as `1.5 MB`, rounded up so that a file over a limit never reads as within it.
pub fn size_in_words(bytes: u64) -> String {
    let tenths = bytes.saturating_mul(10).div_ceil(1 << 20);
    match bytes {
        ..1024 => format!("{bytes} B"),
        1024..1_024_000 => format!("{} KB", bytes.div_ceil(1024)),
        _ if tenths.is_multiple_of(10) => format!("{} MB", tenths / 10),
        _ => format!("{}.{} MB", tenths / 10, tenths % 10),
    }
}

/// A name to save under, made from a title that may hold anything.
pub fn file_name(title: &str, extension: &str) -> String {
    let is_reserved = |letter: char| letter.is_control() || r#"/\:*?"<>|"#.contains(letter);
    let stem: String = title.chars().take(60).map(|letter| if is_reserved(letter) { '_' } else { letter }).collect();
    [stem.trim_matches([' ', '.']), ".", extension].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_limit_gives_its_own_refusal() {
        let limits = UploadLimits::default();
        assert_eq!(limits.check("a.png", "image/png", 20 << 20, 9), Ok(()));
        assert_eq!(limits.check("a.png", "image/png", (20 << 20) + 1, 0), Err(Refusal::TooLarge));
        assert_eq!(limits.check("a.png", "image/png", 1, 10), Err(Refusal::TooMany));
        assert_eq!(limits.check("a.png", "image/png", 0, 0), Err(Refusal::Empty));
        assert_eq!(limits.check("a.pdf.exe", "application/x-msdownload", 1, 0), Err(Refusal::WrongType));
    }

    #[test]
    fn accept_is_read_as_an_input_reads_it() {
        let accepts = |accept: &'static str, name, media_type| {
            UploadLimits { accept: accept.into(), ..UploadLimits::default() }.accepts(name, media_type)
        };
        assert!(accepts("image/*, .PDF", "見積.Pdf", "") && accepts("image/*, .PDF", "x", "image/avif"));
        assert!(accepts("", "x.bin", "a/b") && accepts("*/*", "x.bin", "a/b"));
        assert!(!accepts("image/*,", "x.bin", "a/b"));
    }

    #[test]
    fn a_type_that_the_system_lacks_or_mistakes_is_mended() {
        assert_eq!(media_type_of("Q3.CSV", "application/vnd.ms-excel"), "text/csv");
        assert_eq!(media_type_of("csv", ""), "application/octet-stream");
    }

    #[test]
    fn sizes_take_the_nearest_unit() {
        let sizes = [12, 2000, 20 << 20, (20 << 20) + 1].map(size_in_words);
        assert_eq!(sizes, ["12 B", "2 KB", "20 MB", "20.1 MB"]);
    }

    #[test]
    fn a_title_cannot_name_a_folder() {
        assert_eq!(file_name("../売上: Q3/Q4\n", "csv"), "_売上_ Q3_Q4_.csv");
    }
}
