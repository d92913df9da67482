//! All that one run of one query has at hand.

use std::{collections::HashMap, path::PathBuf, sync::Arc};

use asklsp_client::Location;
use asklsp_text::{Span, Text, words};
use parking_lot::Mutex;
use rayon::prelude::*;
use tokio::time::Instant;

use crate::{
    Answer, Caller, Item, Query, blocking,
    config::Config,
    fault::{Fault, Outcome},
    files::{File, Files, Hit, Matches},
    filter::Filter,
    servers::Choices,
    source::{Site, Source},
    workspace::Shared,
};

/// Less than this is parsed on the spot, which is quicker than waking a thread.
const MAX_INLINE_PARSE_BYTES: u64 = 20_000;

pub(crate) struct Context {
    pub shared: Arc<Shared>,
    /// The workspace's files, or those of an export of it.
    pub files: Arc<Files>,
    pub config: Arc<Config>,
    pub caller: Caller,
    pub query: Query,
    pub filter: Filter,
    pub deadline: Instant,
    pub choices: Choices,
    /// The versions of files that the answer rests on.
    relied_on: Mutex<HashMap<Arc<str>, Arc<File>>>,
    advice: Mutex<Vec<String>>,
    /// Resolving a name and accounting for it both need this.
    last_search: Mutex<Option<(String, Matches)>>,
}

/// Where a server pointed.
#[derive(Default)]
pub(crate) struct Pointed {
    pub sites: Vec<Site>,
    /// Places whose text cannot be had, such as classes in an archive.
    pub opaque: Vec<Item>,
}

impl Context {
    pub fn new(
        shared: Arc<Shared>,
        config: Arc<Config>,
        caller: Caller,
        query: Query,
        deadline: Instant,
    ) -> Context {
        Context {
            files: shared.files.clone(),
            shared,
            config,
            caller,
            query,
            deadline,
            filter: Filter::default(),
            choices: Choices::default(),
            relied_on: Mutex::default(),
            advice: Mutex::default(),
            last_search: Mutex::default(),
        }
    }

    /// The same query, over another tree.
    pub fn over(&self, files: Arc<Files>) -> Context {
        let (shared, config, caller) =
            (self.shared.clone(), self.config.clone(), self.caller.clone());
        Context { files, ..Context::new(shared, config, caller, self.query.clone(), self.deadline) }
    }

    pub fn answer(&self) -> Answer {
        Answer::new(self.query.operation)
    }

    /// Adds a note to the answer, whatever the answer turns out to be.
    pub fn advise(&self, note: String) {
        self.advice.lock().push(note);
    }

    pub fn take_advice(&self) -> Vec<String> {
        std::mem::take(&mut self.advice.lock())
    }

    pub fn rely_on(&self, file: &Arc<File>) {
        self.relied_on.lock().entry(file.name.clone()).or_insert_with(|| file.clone());
    }

    /// The files that changed while the query was using them.
    pub fn outdated_files(&self) -> Vec<Arc<File>> {
        self.relied_on.lock().values().filter(|file| !file.is_current()).cloned().collect()
    }

    pub fn text(&self, file: &Arc<File>) -> Outcome<Arc<Text>> {
        self.rely_on(file);
        file.text()
    }

    pub async fn source(&self, file: Arc<File>) -> Outcome<Source> {
        let hit = Hit { text: self.text(&file)?, file, spans: Vec::new() };
        Ok(self.parse(vec![hit]).await.swap_remove(0).0)
    }

    pub fn is_source(&self, file: &File) -> bool {
        file.grammar.is_some() || self.config.is_code(file.file_name())
    }

    /// The matches of a word in source files.
    pub async fn search_code(&self, name: &str) -> Outcome<Matches> {
        if let Some((_, known)) = self.last_search.lock().as_ref().filter(|(it, _)| it == name) {
            return Ok(known.clone());
        }
        let matches = self.files.search(name, |file| self.is_source(file)).await;
        if let Some((file, fault)) =
            matches.failures.iter().find(|it| matches!(it.1, Fault::Disturbed(_)))
        {
            self.rely_on(file);
            return Err(fault.clone());
        }
        *self.last_search.lock() = Some((name.into(), matches.clone()));
        Ok(matches)
    }

    /// The source files that hold a word.
    pub async fn code_with(&self, name: &str) -> Outcome<Vec<Hit>> {
        Ok(self.search_code(name).await?.hits)
    }

    /// Gives each hit its syntax.
    pub async fn parse(&self, hits: Vec<Hit>) -> Vec<(Source, Vec<Span>)> {
        hits.iter().for_each(|hit| self.rely_on(&hit.file));
        let unparsed = hits.iter().filter(|hit| hit.file.parsed().is_none());
        let little = unparsed.map(|hit| hit.file.stamp.size).sum::<u64>() <= MAX_INLINE_PARSE_BYTES;
        let parse = |hit: Hit| (Source::new(hit.file, hit.text), hit.spans);
        if little {
            hits.into_iter().map(parse).collect()
        } else {
            blocking(move || hits.into_par_iter().map(parse).collect()).await
        }
    }

    /// Every match of the hits.
    pub async fn sites(&self, hits: Vec<Hit>) -> Vec<Site> {
        let parsed = self.parse(hits).await.into_iter();
        parsed
            .flat_map(|(source, spans)| spans.into_iter().map(move |it| source.site(it)))
            .collect()
    }

    /// Turns a server's locations into sites, each on the word `name` if it is there.
    pub async fn pointed(&self, locations: Vec<Location>, name: &str) -> Outcome<Pointed> {
        let (mut pointed, mut hits) = (Pointed::default(), Vec::<Hit>::new());
        let mut hit_of = HashMap::<PathBuf, Option<usize>>::new();
        for Location { resource, extent } in locations {
            let path = crate::bridge::path_of(&resource);
            if !hit_of.contains_key(&path) {
                let file = self.files.at(&path);
                let hit = match file.map(|file| (self.text(&file), file)) {
                    Some((Err(fault @ Fault::Disturbed(_)), _)) => return Err(fault),
                    Some((Ok(text), file)) => Some(Hit { file, text, spans: Vec::new() }),
                    _ => None,
                };
                hit_of.insert(path.clone(), hit.is_some().then_some(hits.len()));
                hits.extend(hit);
            }
            if let Some(hit) = hit_of[&path].map(|index| &mut hits[index]) {
                hit.spans.push(snap(&hit.text, extent.span(&hit.text), name));
            } else if !path.is_absolute() || path.exists() {
                let ((line, column), path) =
                    (extent.approximate_start(), self.files.name_of(&path));
                pointed.opaque.push(Item { path, line, column, external: true, ..Item::default() });
            }
        }
        for (source, mut spans) in self.parse(hits).await {
            spans.sort();
            spans.dedup();
            pointed.sites.extend(spans.into_iter().map(|span| source.whole_site(span)));
        }
        Ok(pointed)
    }
}

/// Servers point at a name, at a whole declaration or call, or at the start of a file.
/// One that counts a BOM is a column out on the first line.
pub(crate) fn snap(text: &Text, span: Span, name: &str) -> Span {
    let reach =
        u32::from(span.start < span.end && text.line_of(span.start) == 0 && !text.is_plain());
    let start = text.as_str().floor_char_boundary(span.start.saturating_sub(reach) as usize);
    let inside = &text.as_str()[start..span.end as usize];
    let whole_file = start == 0 && inside.trim_end().len() == text.as_str().trim_end().len();
    if span == Span::default() || whole_file && text.line_count() > 1 {
        return Span::default();
    }
    let found = words::occurrences(inside, name).next().or_else(|| words::all(inside).next());
    match found.map(|word| Span::from(start + word.start as usize..start + word.end as usize)) {
        Some(word) if text.slice(word) == name => word,
        word => words::at(text.as_str(), word.unwrap_or(span).start).unwrap_or(span),
    }
}
