//! The settings that cannot be translated for TypeScript 7, and the code on which that shows.

use std::sync::LazyLock;

use camino::Utf8Path;
use regex::Regex;

use super::Tsconfig;
use crate::language::pattern;

/// Each switches a check off, and went in TypeScript 5.5.
const LENIENT_OPTIONS: [&str; 4] = [
    "keyofStringsOnly",
    "noStrictGenericChecks",
    "suppressExcessPropertyErrors",
    "suppressImplicitAnyIndexErrors",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Leftover {
    /// A CommonJS module has no default export.
    NoSyntheticDefaults,
    /// What `import * as` gives can be called.
    NoInterop,
    /// Only arrays and strings can be looped over and spread.
    NoIteration,
    /// A bare name is a file in a folder above, and never a package.
    ClassicResolution,
    /// JavaScript is checked with the older rules for constructors and JSDoc.
    CheckedJavaScript,
    Lenient(&'static str),
}

impl Tsconfig {
    pub fn leftovers(&self) -> Vec<Leftover> {
        // One that only lists other projects compiles nothing.
        let is_a_solution =
            self.json.get("files").is_some_and(|files| *files == serde_json::json!([]))
                && !self.json.contains_key("include");
        if !self.is_older_than(7) || is_a_solution {
            return Vec::new();
        }

        let is_on = |name: &str| self.flag(name) == Some(true);
        let lacks_iteration = self.targets_es5() && !is_on("downlevelIteration");
        let conditions = [
            (!self.has_synthetic_defaults(), Leftover::NoSyntheticDefaults),
            (!self.has_interop(), Leftover::NoInterop),
            (lacks_iteration, Leftover::NoIteration),
            (self.resolution().as_deref() == Some("classic"), Leftover::ClassicResolution),
            (is_on("checkJs"), Leftover::CheckedJavaScript),
        ];
        let lenient = LENIENT_OPTIONS.map(|name| (is_on(name), Leftover::Lenient(name)));

        let all = conditions.into_iter().chain(lenient);
        all.filter(|(holds, _)| *holds).map(|(_, leftover)| leftover).collect()
    }

    /// Whether its own compiler should serve it where that can be had, though it is slower.
    pub fn needs_its_own_compiler(&self) -> bool {
        // Beside synthetic defaults it matters only for code that a bundler would refuse.
        let is_slight = |leftover: &Leftover| *leftover == Leftover::NoInterop;
        // Since then the language and its libraries have gained much.
        self.is_older_than(5) || !self.leftovers().iter().all(is_slight)
    }

    fn has_interop(&self) -> bool {
        let is_implied =
            self.module().is_some_and(|module| module.starts_with("node") || module == "preserve");
        self.flag("esModuleInterop").unwrap_or(is_implied || !self.has_old_defaults())
    }

    fn has_synthetic_defaults(&self) -> bool {
        self.flag("allowSyntheticDefaultImports").unwrap_or(
            self.has_interop()
                || self.resolution().as_deref() == Some("bundler")
                || self.module().as_deref() == Some("system")
                || self.path.ends_with("jsconfig.json"),
        )
    }
}

impl Leftover {
    pub fn describe(self) -> String {
        match self {
            Leftover::NoSyntheticDefaults | Leftover::NoInterop => {
                "`esModuleInterop` is off".into()
            }
            Leftover::NoIteration => "the target is ES5, with no `downlevelIteration`".into(),
            Leftover::ClassicResolution => "`moduleResolution` is `classic`".into(),
            Leftover::CheckedJavaScript => "`checkJs` has the older rules".into(),
            Leftover::Lenient(name) => format!("`{name}` is on"),
        }
    }

    /// Whether the two compilers may differ on a file, in which TypeScript 7 found these `errors`.
    pub fn may_show_in(self, path: &Utf8Path, text: &str, errors: &[&str]) -> bool {
        static DEFAULT_OF_A_PACKAGE: LazyLock<Regex> =
            LazyLock::new(|| pattern(r#"import\s+[\w$]+\s*(?:,[^;"']*)?from\s*["'][^."']"#));
        static BARE_IMPORT: LazyLock<Regex> = LazyLock::new(|| pattern(r#"from\s*["'][^."']"#));
        static ITERATION: LazyLock<Regex> = LazyLock::new(|| pattern(r"\sof\s|\.\.\.|\]\s*="));
        static ITERABLE: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r"Set[<(]|Map[<(]|Itera|Generator|function\s*\*|\.(?:entries|keys|values)\(\)|matchAll",
            )
        });
        const NOT_CALLABLE: [&str; 2] = ["2349", "2351"];

        let is_javascript = path.extension().is_some_and(|extension| extension.contains("js"));
        match self {
            Leftover::CheckedJavaScript => is_javascript && !errors.is_empty(),
            Leftover::Lenient(_) => !errors.is_empty(),
            Leftover::NoInterop => {
                text.contains("* as") && errors.iter().any(|code| NOT_CALLABLE.contains(code))
            }
            _ if is_javascript => false,
            Leftover::NoSyntheticDefaults => DEFAULT_OF_A_PACKAGE.is_match(text),
            Leftover::NoIteration => ITERATION.is_match(text) && ITERABLE.is_match(text),
            Leftover::ClassicResolution => BARE_IMPORT.is_match(text),
        }
    }
}
