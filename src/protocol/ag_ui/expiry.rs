//! Reads an interrupt's `expiresAt`.

use crate::model::Timestamp;

/// Parses an ISO 8601 time such as `2030-01-02T03:04:05+09:00`. One with no offset is ambiguous, so only the server can
/// enforce it.
pub fn parse(text: &str) -> Option<Timestamp> {
    Some(text.parse::<jiff::Timestamp>().ok()?.as_millisecond().try_into().unwrap_or(0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_offset_format_gives_the_same_instant() {
        for text in [
            "2028-02-29T23:30:05Z",
            "2028-03-01 08:30:05.000+09:00",
            "2028-02-29T20:00:05-0330",
            "2028-03-01T07:30:05+08",
        ] {
            assert_eq!(parse(text), Some(1_835_479_805_000), "{text}");
        }
    }

    #[test]
    fn invalid_or_offsetless_time_never_expires() {
        for text in ["", "2028-02-29T23:30:05", "1835479805", "二〇二八年二月二十九日", "2028-02-29T23:30:05+九"]
        {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
