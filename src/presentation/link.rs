//! Which addresses from a model or a tool may be opened or shown, going by their scheme.

/// Whether `url` is an absolute `http`, `https`, `mailto` or `tel` address.
pub fn is_safe_link(url: &str) -> bool {
    starts_with_any(url, &["https://", "http://", "mailto:", "tel:"])
}

/// Whether `url` cannot be opened but names a resource, as a relative path or a `file:` URL does. A fragment, a script
/// and inline data do not.
pub fn is_informative_destination(url: &str) -> bool {
    !url.is_empty() && !is_safe_link(url) && !starts_with_any(url, &["#", "javascript:", "vbscript:", "data:"])
}

/// Whether `url` is a root-relative path to a web page or a PDF. Coding agents link source files by their absolute paths,
/// which no site serves.
pub fn is_page_path(url: &str) -> bool {
    // A browser reads `/\host`, and `/` and `/host` with a tab between them, as `//host`.
    let is_root_relative = url.starts_with('/')
        && !url.starts_with("//")
        && !url.contains(|character: char| character == '\\' || character.is_control());
    let name = url.split(['?', '#']).next().and_then(|path| path.rsplit('/').next()).unwrap_or_default();
    let is_page_extension = |extension| matches!(extension, "html" | "htm" | "php" | "aspx" | "pdf");
    is_root_relative && name.rsplit_once('.').is_none_or(|(_, extension)| is_page_extension(extension))
}

/// Whether `url` holds or names media that the page already has, so that showing it sends no request.
pub fn is_local_media(url: &str) -> bool {
    starts_with_any(url, &["data:image/", "data:audio/", "data:video/", "blob:"])
}

/// The host and port that a browser would contact: never the user name in `https://bank.example@evil.example`.
pub fn site_of(url: &str) -> Option<String> {
    let (scheme, rest) = url.trim().split_once("://")?;
    let authority = rest.split(['/', '\\', '?', '#']).next()?;
    let host = authority.rsplit('@').next()?.to_ascii_lowercase();
    let default_port = if scheme.eq_ignore_ascii_case("https") { ":443" } else { ":80" };
    let is_scheme = scheme.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte));
    (is_scheme && !host.is_empty()).then(|| host.strip_suffix(default_port).unwrap_or(&host).to_owned())
}

fn starts_with_any(url: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| url.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn page_path_stays_on_the_site_and_is_no_source_file() {
        for url in ["/", "/pricing", "/v1.2/plans?currency=a.b#top", "/terms.pdf"] {
            assert!(is_page_path(url), "{url}");
        }
        for url in ["//host", "/\\host", "/\t/host", "pricing", "/repo/a.rs", "/repo/a.rs:12", "/repo/.env"] {
            assert!(!is_page_path(url), "{url}");
        }
    }

    #[test]
    fn only_four_schemes_make_links() {
        for url in ["https://example.com", "HTTP://example.com", "mailto:a@example.com", "tel:+81312345678"] {
            assert!(is_safe_link(url), "{url}");
        }
        for url in
            ["JavaScript:alert(1)", " javascript:x//https://", "data:text/html,x", "/terms", "//a.example", "台北台北"]
        {
            assert!(!is_safe_link(url), "{url}");
        }
    }
}
