//! Code that only some builds of a project have.

use std::collections::BTreeMap;

use asklsp_syntax::Syntax;
use asklsp_text::Span;
use camino::{Utf8Path, Utf8PathBuf};

/// The environment variables that set a build apart from the usual one, which has none.
pub(crate) type BuildEnv = BTreeMap<&'static str, String>;

/// How a whole file says which builds have it. Each function takes its name and its text.
pub(crate) struct FileConditions {
    pub is_in: fn(&str, &str, &BuildEnv) -> bool,
    /// The build that has the file and is nearest to the usual one, if any has it.
    pub nearest_build: fn(&str, &str) -> Option<BuildEnv>,
}

/// Finds the parts of a text that a build could leave out.
pub(crate) type ConditionalCode = fn(&str, &Syntax) -> Vec<Span>;

/// Finds a stub for the code around an error, if other libraries would not see the difference.
pub(crate) type StubAt = fn(&str, &Syntax, u32) -> Option<Stub>;

/// What can stand in for code that does not compile.
pub(crate) struct Stub {
    pub span: Span,
    pub text: &'static str,
}

/// Code that a build has only when asked to, such as what is behind a Cargo feature.
pub(crate) struct OptionalCode {
    /// The build that has all of it.
    pub build: fn() -> BuildEnv,
    /// A word that the condition of such code has.
    pub marker: &'static str,
    pub regions: ConditionalCode,
    /// The files that may declare a file as their module, and so put a condition on all of it.
    pub parents: fn(&Utf8Path) -> Vec<Utf8PathBuf>,
}
