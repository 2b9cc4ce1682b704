//! Lists of objects: search hits, and flat records as a table.

use super::{
    Block,
    content::Link,
    output::{Output, ToolResultField, find_member, find_string},
};
use crate::presentation::{payload::JsonSlice, tool::shorten};

const MAX_COLUMNS: usize = 12;
/// Every record is parsed before the first is rendered, so a larger list stays JSON.
const MAX_TABLE_BYTES: usize = 1 << 19;

#[derive(Debug, PartialEq)]
pub struct Table {
    pub columns: Vec<String>,
    /// A row may have fewer cells than there are columns.
    pub rows: Vec<Vec<String>>,
}

impl Table {
    /// `None` unless `value` is a list of objects with scalar fields, or an object that holds only such a list.
    pub fn parse(value: &JsonSlice) -> Option<Self> {
        if value.as_str().len() > MAX_TABLE_BYTES {
            return None;
        }
        let records = match &value.parse_members()[..] {
            [(_, list)] if value.is_object() => list.parse_items(),
            _ => value.parse_items(),
        };
        let mut table = Self { columns: Vec::new(), rows: Vec::new() };
        for record in records {
            let mut row = Vec::new();
            for (name, cell) in record.is_object().then(|| record.parse_members())? {
                let index = table.columns.iter().position(|column| *column == name).unwrap_or(table.columns.len());
                if cell.is_list() || cell.is_object() || index == MAX_COLUMNS {
                    return None;
                }
                table.columns.extend((index == table.columns.len()).then_some(name));
                row.resize(row.len().max(index + 1), String::new());
                row[index] = cell.to_text().map_or_else(|| cell.as_str().to_owned(), |text| shorten(&text.decode()));
            }
            table.rows.push(row);
        }
        (!table.columns.is_empty()).then_some(table)
    }
}

/// `None` unless `output` has at least one hit.
pub fn parse_hits(output: &Output) -> Option<Vec<Block>> {
    // Claude Code's text has a line `Links: [...]`, and its summary after that.
    let from_text = || {
        let (_, rest) = output.text.as_ref()?.split_once(r"\nLinks: ", 1000)?;
        let (links, summary) = rest.split_once(r"\n\n", usize::MAX).unwrap_or((rest, "".into()));
        let mut blocks = parse_hit_list(&links.parse_json()?)?;
        blocks.extend((!summary.is_empty()).then_some(Block::Text(summary)));
        Some(blocks)
    };
    let mut lists = output.find_all(ToolResultField::Hits).chain(output.value.clone());
    lists.find_map(|list| parse_hit_list(&list)).or_else(from_text)
}

/// Claude Code nests its hits under `content`, between strings of commentary.
fn parse_hit_list(list: &JsonSlice) -> Option<Vec<Block>> {
    let (mut hits, mut comments) = (Vec::new(), Vec::new());
    for item in list.parse_items() {
        if let Some(text) = item.to_text() {
            comments.push(Block::Text(text));
        } else if let Some(nested) = find_member(&item.parse_members(), "content").filter(|content| content.is_list()) {
            hits.extend(nested.parse_items().iter().map(parse_hit).collect::<Option<Vec<_>>>()?);
        } else {
            hits.push(parse_hit(&item)?);
        }
    }
    (!hits.is_empty()).then(|| [Block::Hits(hits.into())].into_iter().chain(comments).collect())
}

fn parse_hit(hit: &JsonSlice) -> Option<Link> {
    let members = hit.parse_members();
    Some(Link {
        url: find_string(&members, "url link href uri")?.into(),
        title: find_string(&members, "title name"),
        description: find_string(&members, "snippet description summary content text body"),
    })
}
