//! Content blocks, as MCP defines them. The Anthropic API and the AI SDK spell their media blocks differently.

use super::output::{find_member, find_string};
use crate::{
    model::IString,
    presentation::{
        file::MediaKind,
        payload::{EscapedText, JsonSlice, Members},
    },
};

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    Text(EscapedText),
    Media(Media),
    /// A resource link, or an embedded resource with its `body`.
    Resource {
        link: Link,
        body: Option<Box<Content>>,
    },
    /// A block of an unknown type.
    Other(JsonSlice),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Media {
    /// `None` for data that can only be downloaded.
    pub kind: Option<MediaKind>,
    pub url: IString,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Link {
    pub url: IString,
    pub title: Option<String>,
    pub description: Option<String>,
}

impl Content {
    /// The blocks of `value`, whose members are `members`. `None` unless it is a list of blocks or an envelope of one.
    pub fn parse_blocks(value: &JsonSlice, members: &Members) -> Option<Vec<Self>> {
        let is_envelope_key = |key: &str| {
            matches!(
                key,
                "content"
                    | "structuredContent"
                    | "structured_content"
                    | "isError"
                    | "_meta"
                    | "type"
                    | "value"
                    | "resultType"
            )
        };
        let items = if value.is_list() {
            members.iter().map(|(_, item)| item.clone()).collect()
        } else if members.iter().all(|(key, _)| is_envelope_key(key)) {
            ["content", "value"]
                .iter()
                .find_map(|name| find_member(members, name))
                .filter(|it| it.is_list())?
                .parse_items()
        } else {
            return None;
        };
        // A long list of records is rejected at its first item.
        let first = items.first().map(Self::parse_block);
        let is_marked = ["structuredContent", "isError"].iter().any(|name| find_member(members, name).is_some());
        let is_content = is_marked || first.as_ref().is_some_and(|block| !matches!(block, Self::Other(_)));
        is_content.then(|| first.into_iter().chain(items.iter().skip(1).map(Self::parse_block)).collect())
    }

    fn parse_block(block: &JsonSlice) -> Self {
        let members = block.parse_members();
        let parse_nested = |name| find_member(&members, name).map(JsonSlice::parse_members);
        let content = match find_string(&members, "type").as_deref().unwrap_or_default() {
            "text" => parse_text(&members),
            "resource_link" => parse_link(&members).map(|link| Self::Resource { link, body: None }),
            "resource" => parse_nested("resource").and_then(|resource| {
                let body = parse_text(&resource).or_else(|| Media::parse(&resource, None).map(Self::Media));
                Some(Self::Resource { link: parse_link(&resource)?, body: body.map(Box::new) })
            }),
            "image" | "image-data" | "image-url" => {
                Media::parse(parse_nested("source").as_ref().unwrap_or(&members), Some(MediaKind::Image))
                    .map(Self::Media)
            }
            "audio" | "media" | "file-data" => Media::parse(&members, None).map(Self::Media),
            _ => None,
        };
        content.unwrap_or_else(|| Self::Other(block.clone()))
    }
}

impl Media {
    /// Base64 data with its media type, else a `url` of the kind `url_kind`.
    pub fn parse(members: &Members, url_kind: Option<MediaKind>) -> Option<Self> {
        let Some(data) = find_string(members, "data blob base64") else {
            return Some(Self { kind: Some(url_kind?), url: find_string(members, "url")?.into() });
        };
        let declared_type = find_string(members, "mimeType mediaType media_type type").unwrap_or_default();
        let media_type = declared_type.split([';', ',']).next().unwrap_or_default();
        let kind = MediaKind::of(media_type);
        // Any other type, such as `text/html`, must never be interpreted.
        let media_type = if kind.is_some() { media_type } else { "application/octet-stream" };
        Some(Self { kind, url: ["data:", media_type, ";base64,", &data].concat().into() })
    }
}

fn parse_text(members: &Members) -> Option<Content> {
    find_member(members, "text")?.to_text().map(Content::Text)
}

fn parse_link(members: &Members) -> Option<Link> {
    let url = find_string(members, "uri")?.into();
    Some(Link { url, title: find_string(members, "title name"), description: find_string(members, "description") })
}
