//! Collects a response's sources. `citations` come first and keep their order, so that `[n]` is the nth source.

use crate::{
    model::{Event, IString, Json, JsonObject, JsonRef, Source},
    transcript::Positions,
};

#[derive(Default)]
pub struct Sources {
    /// The latest `citations`. Perplexity repeats the whole list in every chunk.
    citations: Option<Json>,
    /// The latest `search_results`, which hold the titles of `citations`.
    search_results: Option<Json>,
    has_new_citations: bool,
    emitted_count: usize,
    emitted_urls: Positions,
    annotations: Vec<Source>,
}

impl Sources {
    pub fn read_chunk(&mut self, chunk: &JsonObject<'_>) {
        let is_changed = |list: &JsonRef<'_>, known: &Option<Json>| {
            list.as_str() != "[]" && known.as_ref().is_none_or(|known| known.as_str() != list.as_str())
        };
        if let Some(citations) = chunk.get("citations").filter(|list| is_changed(list, &self.citations)) {
            (self.citations, self.has_new_citations) = (Some(citations.to_json()), true);
        }
        if let Some(results) = chunk.get("search_results").filter(|list| is_changed(list, &self.search_results)) {
            self.search_results = Some(results.to_json());
        }
        let annotations = chunk.list("annotations").into_iter().map(|annotation| annotation.object());
        let annotations = annotations.filter_map(|annotation| match annotation.get("url_citation") {
            Some(citation) => Some(citation.object()),
            None => (annotation.text("type")? == "url_citation").then_some(annotation),
        });
        self.annotations.extend(annotations.map(|citation| parse_source(&citation)));
    }

    /// Emits the `citations` that have not been emitted yet.
    pub fn emit_citations(&mut self, events: &mut Vec<Event>) {
        if !std::mem::take(&mut self.has_new_citations) {
            return;
        }
        let results = self.search_results.as_ref().map(|results| results.view().list()).unwrap_or_default();
        let citations = self.citations.clone().unwrap_or_default();
        let sources = citations.view().list().into_iter().enumerate().skip(self.emitted_count);
        let sources = sources.map(|(index, citation)| {
            let Some(url) = citation.text() else { return parse_source(&citation.object()) };
            let url = Some(IString::from(url.into_owned()));
            let result = results.get(index).map(|result| parse_source(&result.object()));
            result.filter(|result| result.url == url).unwrap_or(Source { title: None, url, note: None })
        });
        for source in sources.collect::<Vec<_>>() {
            self.emit_source(source, events);
        }
    }

    /// Emits the remaining sources. An annotation marks each use of a URL, so only the first use is a source.
    pub fn finish(mut self, events: &mut Vec<Event>) {
        self.emit_citations(events);
        for source in std::mem::take(&mut self.annotations) {
            if source.url.as_ref().is_some_and(|url| !self.emitted_urls.contains(url)) {
                self.emit_source(source, events);
            }
        }
    }

    fn emit_source(&mut self, source: Source, events: &mut Vec<Event>) {
        self.emitted_urls.add(source.url.clone().unwrap_or_default(), self.emitted_count);
        self.emitted_count += 1;
        events.push(Event::Source(source));
    }
}

fn parse_source(fields: &JsonObject<'_>) -> Source {
    Source { title: fields.string("title"), url: fields.string("url"), note: None }
}
