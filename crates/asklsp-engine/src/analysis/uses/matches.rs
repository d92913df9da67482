//! Searches for a name, and sorts the files that hold it by whether they can use the symbol.

use std::collections::BTreeMap;

use asklsp_text::Span;

use super::strings;
use crate::{
    analysis::Scope,
    api::{Found, Gaps, Result},
    files::{File, Hit, Site},
    language,
};

pub(super) struct Matches {
    /// In the symbol's own family of languages.
    pub own: Vec<Site>,
    /// In code that can use the symbol but that its server cannot read, such as a component.
    pub foreign: Vec<Site>,
    pub other_files: OtherFiles,
    /// In any file that is not code, counted by file.
    pub elsewhere: BTreeMap<String, usize>,
}

/// The matches in files that are not code, but can name some.
#[derive(Default)]
pub(super) struct OtherFiles {
    pub in_notebooks: Vec<Site>,
    /// Those that end a dotted path.
    pub in_settings: Vec<Site>,
    pub in_templates: Vec<Site>,
    /// Those in blocks of code.
    pub in_documents: Vec<Site>,
}

/// The matches of `name`, for a symbol in the language of `like`.
pub(super) async fn matches_of(
    scope: &Scope<'_>,
    name: &str,
    like: &Site,
) -> Result<Found<Matches>> {
    let mut gaps = Gaps::new();
    let family = like.file().family(scope.config);
    let language = like.file().language();
    let is_source = like.file().is_source(scope.config);

    let is_own = |file: &File| {
        file.family(scope.config) == family && file.is_source(scope.config) == is_source
    };
    let can_use = |file: &File| family.is_some() && file.can_use(family, scope.config);
    let is_notebook = |file: &File| {
        let notebook = language.strings.notebook.as_ref();
        notebook.is_some_and(|notebook| file.name.extension() == Some(notebook.extension))
    };
    let matters = |file: &File| is_own(file) || can_use(file) || is_notebook(file);

    let mut own = Vec::new();
    let mut foreign = Vec::new();
    let mut other_hits = Vec::new();
    let mut elsewhere = BTreeMap::new();
    for hit in scope.files.search_everywhere(name, matters).await?.take(&mut gaps) {
        let is_script =
            family.is_some_and(|family| language.runs_script(family, hit.text.as_str()));
        if is_own(&hit.file) {
            own.push(hit);
        } else if can_use(&hit.file) || is_script {
            foreign.push(hit);
        } else if !language::is_lock_file(hit.file.file_name()) {
            elsewhere.insert(hit.file.name.to_string(), hit.spans.len());
            other_hits.push(hit);
        }
    }

    let mut own = scope.files.sites(own).await;
    let mut foreign = scope.files.sites(foreign).await;

    // Elsewhere `default` is a keyword, and `exports` another module's own.
    if name == like.name() && like.is_nameless_export() {
        let is_reference = |site: &Site| site.is_import() || site.is_member() && name == "default";
        own.retain(|site| site.is_at(like) || is_reference(site));
        foreign.retain(is_reference);
        elsewhere.clear();
    }
    let rules = &language.strings;
    let in_notebooks = keep(scope, &other_hits, |hit, _| is_notebook(&hit.file)).await;
    let in_settings = keep(scope, &other_hits, |hit, span| {
        let is_in_a_path = || strings::path_before(hit.text.as_str(), span).is_some();
        rules.has_dotted_paths && is_settings_file(&hit.file) && is_in_a_path()
    });
    let in_templates = keep(scope, &other_hits, |hit, span| {
        let is_in_template = rules.is_in_template.filter(|_| !is_markdown(&hit.file));
        is_in_template.is_some_and(|test| test(&hit.text.as_str()[..span.start as usize]))
    });
    let in_documents = keep(scope, &other_hits, |hit, span| {
        let fences = || hit.text.as_str()[..span.start as usize].matches("```").count();
        rules.includes_as_doc.is_some() && is_markdown(&hit.file) && fences() % 2 == 1
    });

    let other_files = OtherFiles {
        in_notebooks,
        in_settings: in_settings.await,
        in_templates: in_templates.await,
        in_documents: in_documents.await,
    };
    Ok(gaps.with(Matches { own, foreign, other_files, elsewhere }))
}

async fn keep(
    scope: &Scope<'_>,
    hits: &[Hit],
    is_wanted: impl Fn(&Hit, Span) -> bool,
) -> Vec<Site> {
    let narrowed = hits.iter().filter_map(|hit| {
        let spans: Vec<_> =
            hit.spans.iter().copied().filter(|&span| is_wanted(hit, span)).collect();
        (!spans.is_empty()).then(|| Hit { file: hit.file.clone(), text: hit.text.clone(), spans })
    });
    scope.files.sites(narrowed.collect()).await
}

fn is_markdown(file: &File) -> bool {
    file.name.extension() == Some("md")
}

fn is_settings_file(file: &File) -> bool {
    const EXTENSIONS: [&str; 9] =
        ["toml", "ini", "cfg", "conf", "yaml", "yml", "json", "xml", "properties"];
    file.name.extension().is_some_and(|extension| EXTENSIONS.contains(&extension))
        || file.name.folder().ends_with("META-INF/services")
}
