//! Matches in doc tests and notebooks. Servers do not read those, so each is shown to one as code.

use std::collections::HashSet;
use std::sync::{
    Arc,
    atomic::{AtomicU32, Ordering::Relaxed},
};

use asklsp_text::{Span, words};
use indexmap::IndexMap;

use super::Outcome;
use crate::{
    analysis::{Scope, places, resolve::package_name_of, uses::table::MatchTable},
    api::{Found, Gaps, Result},
    files::{File, Site, WorkspacePath, by_file},
    language::strings::Snippet,
    servers::{Request, pipeline},
};

/// A file with snippets added to its end, so that every place before them stays where it is.
struct Extended {
    name: WorkspacePath,
    text: String,
    /// Each match, and where it is in that text.
    matches: Vec<(Site, Span)>,
    /// The bare ones, in doc tests that import the name from their own package.
    imported: HashSet<Span>,
}

/// Takes the matches that are in doc tests out of `in_prose`, and settles those of notebooks too.
pub(super) async fn settle(
    scope: &Scope<'_>,
    in_prose: &mut Vec<Site>,
    table: &MatchTable,
    gaps: &mut Gaps,
) -> Result<Vec<(Site, Outcome)>> {
    let mut extended = Vec::new();
    for in_file in by_file(in_prose) {
        extended.extend(gaps.recover(with_doc_tests(scope, in_file))?.flatten());
    }
    let in_notebooks =
        by_file(&table.other_files.in_notebooks).filter(|sites| scope.filter.keeps(&sites[0]));
    extended.extend(in_notebooks.filter_map(|sites| as_source_file(sites, &table.symbol)));

    let sites = extended.iter().flat_map(|file| &file.matches).map(|(site, _)| site);
    let mut outcomes: IndexMap<_, _> =
        sites.map(|site| (site.key(), (site.clone(), Outcome::Unknown))).collect();
    in_prose.retain(|site| !outcomes.contains_key(&site.key()));

    // An overlay makes a server analyse again, which the plainest matches are not worth.
    for file in &mut extended {
        let is_plain = |(site, span): &mut (Site, Span)| {
            names_its_holder(site, table) || file.imported.contains(span) && is_only_one(table)
        };
        for (site, _) in file.matches.extract_if(.., is_plain) {
            outcomes[&site.key()].1 = Outcome::Use;
        }
    }
    extended.retain(|file| !file.matches.is_empty());

    for (site, outcome) in ask_about(scope, extended, table, gaps).await? {
        let is_its_example = outcome == Outcome::Unknown && documents_it(&site, table);
        outcomes[&site.key()].1 = if is_its_example { Outcome::Use } else { outcome };
    }
    Ok(outcomes.into_values().collect())
}

/// Whether it is a call in the documentation of the symbol itself: no other is declared between them.
fn documents_it(site: &Site, table: &MatchTable) -> bool {
    let is_beside = |declaration: &Site| {
        let [start, end] = [site, declaration].map(|each| each.span.start);
        let between = start.min(end) + 1..start.max(end);
        !site.source.symbols().any(|(_, other)| between.contains(&other.name_span.start))
    };
    let declarations = table.matches.iter().filter(|other| other.is_in_file_of(site));
    let mut own = declarations.filter(|other| other.is_declaration() && table.is_reference(other));
    site.text_after().starts_with('(') && own.any(is_beside)
}

/// Such as `Cart::new` in the documentation of `Cart`'s own file.
fn names_its_holder(site: &Site, table: &MatchTable) -> bool {
    let symbol = &table.symbol;
    let holder = symbol.holder_name().filter(|_| symbol.is_type_member());
    site.is_in_file_of(symbol)
        && holder.is_some_and(|holder| {
            let before = site.text_before().strip_suffix(&format!("{holder}::"));
            before.is_some_and(|before| !before.ends_with(words::is_word_char))
        })
}

/// Whether the symbol is all that could be imported under its name.
fn is_only_one(table: &MatchTable) -> bool {
    let can_be_imported = |site: &&Site| site.is_declaration() && !site.is_type_member();
    let mut importable = table.matches.iter().filter(can_be_imported);
    can_be_imported(&&table.symbol) && importable.all(|site| table.is_reference(site))
}

fn with_doc_tests(scope: &Scope<'_>, in_file: &[Site]) -> Result<Option<Extended>> {
    let source = &in_file[0].source;
    let Some(doc_test) = source.file.language().strings.doc_test else { return Ok(None) };
    let text = source.text.as_str();

    // The package's name is looked up only for a file that turns out to need it.
    let first =
        in_file.iter().position(|site| doc_test(text, site.span.start as usize, "").is_some());
    let Some(first) = first else { return Ok(None) };
    let package = package_name_of(scope, &source.file)?.unwrap_or_else(|| "_".into());

    let mut extended = Extended::new(source.file.name.clone(), text);
    for site in &in_file[first..] {
        if !extended.matches.iter().any(|(known, _)| known.is_at(site))
            && let Some(snippet) = doc_test(text, site.span.start as usize, &package)
        {
            let first_new = extended.matches.len();
            extended.add(&snippet, in_file);
            if imports_from(&snippet, &package, site.name()) {
                let bare =
                    extended.matches[first_new..].iter().filter(|(site, _)| !site.is_member());
                extended.imported.extend(bare.map(|(_, span)| *span));
            }
        }
    }
    Ok(Some(extended))
}

fn imports_from(snippet: &Snippet, package: &str, name: &str) -> bool {
    snippet.lines.iter().any(|(_, code)| {
        let mut words = words::all(code).map(|word| &code[word.range()]);
        words.nth(1) == Some(package) && words.any(|word| word == name)
    })
}

/// It is put beside the notebook, where its imports lead to the same modules.
fn as_source_file(in_file: &[Site], symbol: &Site) -> Option<Extended> {
    let notebook = symbol.file().language().strings.notebook.as_ref()?;
    let source = &in_file[0].source;
    // pyright loses a file that is not on disk if it is closed and at once opened again.
    static NEXT: AtomicU32 = AtomicU32::new(0);
    let number = NEXT.fetch_add(1, Relaxed);
    let name = format!("{}.{number}.{}", source.file.name, notebook.code_extension).as_str().into();

    let mut extended = Extended::new(name, "");
    let snippet = (notebook.code)(source.text.as_str());
    extended.add(&snippet, in_file);

    // One that is not laid out as usual cannot be read, and its matches stay unknown.
    if snippet.lines.is_empty() {
        extended.matches = in_file.iter().map(|site| (site.clone(), Span::default())).collect();
    }
    Some(extended)
}

impl Extended {
    fn new(name: WorkspacePath, text: &str) -> Extended {
        Extended { name, text: text.into(), matches: Vec::new(), imported: HashSet::new() }
    }

    /// A line has as many matches in its code as in its text, in the same order.
    fn add(&mut self, snippet: &Snippet, matches: &[Site]) {
        self.text.extend(["\n", &snippet.opening, "\n"]);
        for (range, code) in &snippet.lines {
            let on_line = matches.iter().filter(|site| range.contains(&(site.span.start as usize)));
            let in_code = words::occurrences(code, matches[0].name());
            let spans = in_code.map(|span| span.shifted(self.text.len() as u32));
            self.matches.extend(on_line.cloned().zip(spans));
            self.text.extend([code, "\n"]);
        }
        self.text.extend([snippet.closing, "\n"]);
    }
}

async fn ask_about(
    scope: &Scope<'_>,
    extended: Vec<Extended>,
    table: &MatchTable,
    gaps: &mut Gaps,
) -> Result<Vec<(Site, Outcome)>> {
    let mut overlay = Vec::new();
    let mut pairs = Vec::new();
    for Extended { name, text, matches, .. } in extended {
        let path = scope.files.root.join(&*name);
        let file = Arc::new(File::in_memory(path, name, text.into()));
        let source = scope.files.source(&file).await?;
        pairs.extend(matches.into_iter().map(|(site, span)| (site, source.site(span))));
        overlay.push(file);
    }

    let servers = scope.servers.under(&overlay);
    let overlaid = Scope { servers: &*servers, ..*scope };
    let replies = pipeline(pairs.iter().map(|(_, in_code)| look_up(&overlaid, in_code, table)));
    let replies = replies.await;

    let mut outcomes = Vec::new();
    for ((site, _), reply) in pairs.into_iter().zip(replies) {
        outcomes.push((site, gaps.recover_found(reply)?.unwrap_or(Outcome::Unknown)));
    }
    Ok(outcomes)
}

async fn look_up(scope: &Scope<'_>, site: &Site, table: &MatchTable) -> Result<Found<Outcome>> {
    let mut gaps = Gaps::new();
    if site.is_module() {
        return Ok(gaps.with(Outcome::Unknown));
    }
    if site.is_prose() {
        return Ok(gaps.with(Outcome::Mention));
    }

    let server = scope.servers.server_for(site.file()).await?;
    let locations = server.locations(Request::Definition, site).await?.take(&mut gaps);
    let leads_somewhere = !locations.is_empty();
    let found = places::places_of(scope, locations, site.name()).await?.take(&mut gaps);

    let could_be_it = site.is_member() || !table.symbol.is_type_member();
    let outcome = if found.sites.iter().any(|found| table.is_reference(found)) {
        if site.is_shorthand() { Outcome::Shorthand } else { Outcome::Use }
    } else if leads_somewhere || !could_be_it {
        Outcome::Mention
    } else {
        Outcome::Unknown
    };
    Ok(gaps.with(outcome))
}
