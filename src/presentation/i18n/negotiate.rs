//! Matches language tags. `fluent-langneg` would do, but without its CLDR tables it cannot tell that `zh-HK`
//! is nearer to `zh-TW` than to `zh-CN`.

use unic_langid::LanguageIdentifier;

/// The index of the tag in `available` that is in the language of `wanted` and nearest to it: by script, then by
/// region. The first wins a tie.
pub fn nearest(wanted: &str, available: &[&str]) -> Option<usize> {
    let wanted = parse(wanted)?;
    let candidates = available.iter().enumerate().filter_map(|(index, tag)| Some((index, parse(tag)?)));
    let nearest = candidates
        .filter(|(_, tag)| tag.language == wanted.language)
        .min_by_key(|(_, tag)| (script(tag) != script(&wanted), tag.region != wanted.region, tag.region.is_some()));
    nearest.map(|(index, _)| index)
}

/// Reads a tag in any case, with `-` or `_`, and without what may follow it: `ja-JP-u-ca-japanese`, `zh_TW.UTF-8`,
/// or the rest of an `Accept-Language` header.
pub fn parse(tag: &str) -> Option<LanguageIdentifier> {
    let tag = tag.split(['.', '@', ',', ';']).next()?.trim();
    let subtags: Vec<&str> = tag.split(['-', '_']).take_while(|subtag| subtag.len() > 1).collect();
    subtags.join("-").parse().ok()
}

fn script(tag: &LanguageIdentifier) -> Option<&str> {
    match (&tag.script, tag.language.as_str(), tag.region.as_ref().map(|region| region.as_str())) {
        (Some(script), ..) => Some(script.as_str()),
        (None, "zh", Some("TW" | "HK" | "MO")) => Some("Hant"),
        (None, "zh", _) => Some("Hans"),
        _ => None,
    }
}
