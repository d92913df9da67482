//! The entry point: pick a grammar, then analyse text with it.

use std::{
    fmt,
    path::Path,
    sync::OnceLock,
    time::{Duration, Instant},
};

use asklsp_text::Span;

use crate::{
    Syntax, analysis,
    doc_tags::DocTags,
    languages::{LANGUAGES, Language},
    macros::{self, Hidden},
    parser,
    prefilter::Prefilter,
    query::Query,
};

/// After this long the rest of a file is left unparsed.
const PARSE_LIMIT: Duration = Duration::from_secs(5);
/// Each level of macros around declarations costs another parse.
const MAX_MACRO_NESTING: usize = 3;

/// A language that can be analysed.
pub struct Grammar {
    language: &'static Language,
    query: OnceLock<Query>,
    prefilter: OnceLock<Prefilter>,
    doc_tags: OnceLock<DocTags>,
}

impl Grammar {
    /// Every grammar in this build.
    pub fn all() -> impl Iterator<Item = &'static Grammar> {
        static ALL: OnceLock<Vec<Grammar>> = OnceLock::new();
        ALL.get_or_init(|| LANGUAGES.iter().map(Grammar::new).collect()).iter()
    }

    /// The grammar for a file, by its extension or its name.
    pub fn for_path(path: &Path) -> Option<&'static Grammar> {
        let name = path.file_name()?.to_string_lossy();
        let extension = path.extension().and_then(|extension| extension.to_str());
        Grammar::all().find(|grammar| grammar.language.covers(&name, extension))
    }

    /// The language's name in lower case, such as `rust` or `csharp`.
    pub fn name(&self) -> &'static str {
        self.language.name
    }

    /// A name shared by the languages whose files can refer to one another.
    pub fn family(&self) -> &'static str {
        self.language.family
    }

    /// Analyses `text`. With syntax errors it gives what can be had.
    pub fn parse(&self, text: &str) -> Syntax {
        self.parse_within(text, PARSE_LIMIT)
    }

    /// False only if the word at `name` certainly is not a symbol's name, a test's title aside.
    /// It reads the text around the word and does not parse.
    pub fn may_declare(&self, text: &str, name: Span) -> bool {
        let prefilter = self.prefilter.get_or_init(|| Prefilter::new(self.language.uses));
        prefilter.may_declare(text, name)
    }

    /// Whether a macro can declare a word that [`may_declare`](Self::may_declare) rules out.
    pub fn has_macros(&self) -> bool {
        self.language.has_macros
    }

    /// Whether its files hold a template beside their code, and stand for one component.
    pub fn is_of_components(&self) -> bool {
        self.language.is_of_components
    }

    fn new(language: &'static Language) -> Grammar {
        Grammar {
            language,
            query: OnceLock::new(),
            prefilter: OnceLock::new(),
            doc_tags: OnceLock::new(),
        }
    }

    fn parse_within(&self, text: &str, limit: Duration) -> Syntax {
        // The query is compiled first, so that this does not count against the limit.
        let query = self.query.get_or_init(|| self.compile_query());

        let deadline = Instant::now() + limit;
        let parse =
            |hidden: &Hidden| query.run(parser::parse(self.language, text, hidden, deadline));
        let is_code = |part: &str| {
            let tree = parser::parse(self.language, part, &Hidden::default(), deadline);
            !tree.has_error() && !tree.truncated
        };

        let mut hidden = self.language.find_macros.map(|find| find(text)).unwrap_or_default();
        let mut tagged = parse(&hidden);
        if hidden.may_break_code && !hidden.spans.is_empty() && tagged.has_error() {
            hidden = Hidden::default();
            tagged = parse(&hidden);
        }
        for _ in 0..MAX_MACRO_NESTING {
            if !macros::unwrap_items(&tagged, &mut hidden, is_code) {
                break;
            }
            tagged = parse(&hidden);
        }
        analysis::analyse(&tagged, self, hidden)
    }

    pub(crate) fn doc_tags(&self) -> &DocTags {
        self.doc_tags.get_or_init(|| DocTags::new(self.language.doc_tags))
    }

    fn compile_query(&self) -> Query {
        let source = self.language.queries.concat();
        Query::new(&self.language.parser.into(), &source)
            .unwrap_or_else(|error| panic!("the built-in {} query: {error}", self.name()))
    }
}

impl fmt::Debug for Grammar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Grammar").field(&self.name()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check_query(language: &Language) -> Result<(), String> {
        let parser = language.parser.into();
        let source = language.queries.concat();
        Query::new(&parser, &source)?;
        tree_sitter::Query::new(&parser, &source).map_err(|error| error.to_string())?;
        Ok(())
    }

    /// Tree-sitter's own compiler rejects patterns that no tree can match, which ours cannot see.
    #[test]
    fn every_query_is_possible_in_its_grammar() {
        let mut errors = Vec::new();
        for language in LANGUAGES {
            if let Err(error) = check_query(language) {
                errors.push(format!("{}: {error}", language.name));
            }
        }
        assert!(errors.is_empty(), "{}", errors.join("\n"));
    }

    #[test]
    fn running_out_of_time_keeps_the_start_of_the_file() {
        let python = Grammar::for_path(Path::new("a.py")).unwrap();
        let syntax = python.parse_within(&"def é(): pass\n".repeat(10_000), Duration::ZERO);
        assert!(syntax.truncated);
        assert!((1..10_000).contains(&syntax.symbols.len()));
    }

    #[test]
    fn running_out_of_time_to_recover_from_a_syntax_error_is_reported() {
        let rust = Grammar::for_path(Path::new("a.rs")).unwrap();
        // It fits in one chunk, so the first parse reaches its end whatever the limit.
        let text = "fn broken() {\n    call(\n\nfn after() {}\n\nfn last() {}\n";

        let recovered = rust.parse(text);
        assert!(!recovered.truncated);
        assert!(
            recovered.symbols.iter().any(|symbol| &*symbol.name == "after" && !symbol.is_local)
        );

        let hurried = rust.parse_within(text, Duration::ZERO);
        assert!(!hurried.symbols.iter().any(|symbol| &*symbol.name == "after" && !symbol.is_local));
        assert!(hurried.truncated);
    }
}
