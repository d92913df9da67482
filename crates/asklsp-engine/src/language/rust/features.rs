//! The code behind Cargo features.

use asklsp_syntax::Syntax;
use asklsp_text::Span;
use camino::{Utf8Path, Utf8PathBuf};

use super::conditions::conditional_code;
use crate::language::builds::{BuildEnv, OptionalCode};

/// It is `all` in the build that has every feature.
pub(crate) const VARIABLE: &str = "ASKLSP_CARGO_FEATURES";

pub(super) const OPTIONAL_CODE: OptionalCode = OptionalCode {
    build: || BuildEnv::from([(VARIABLE, "all".into())]),
    marker: "feature",
    regions,
    parents,
};

fn regions(text: &str, syntax: &Syntax) -> Vec<Span> {
    let mut regions = conditional_code(text, syntax);
    regions.retain(|region| {
        let attribute = text[region.range()].split(']').next().unwrap_or_default();
        attribute.contains(OPTIONAL_CODE.marker)
    });
    regions
}

fn parents(path: &Utf8Path) -> Vec<Utf8PathBuf> {
    let folder = match path.file_name() {
        Some("lib.rs" | "main.rs") => None,
        Some("mod.rs") => path.ancestors().nth(2),
        _ => path.parent(),
    };
    let Some(folder) = folder else { return Vec::new() };

    let mut parents = ["lib.rs", "main.rs", "mod.rs"].map(|name| folder.join(name)).to_vec();
    parents.extend(folder.file_name().map(|name| folder.with_file_name(format!("{name}.rs"))));
    parents
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::parsed;

    #[test]
    fn only_a_condition_on_a_feature_makes_code_optional() {
        let text =
            "#[cfg(windows)]\nfn feature() {}\n#[cfg(all(unix, feature = \"a\"))]\nfn b() {}";

        let found = regions(text, &parsed("a.rs", text));

        let [only] = found[..] else { panic!("{found:?}") };
        assert!(text[only.range()].ends_with("fn b() {}"));
    }

    #[test]
    fn a_module_is_declared_one_level_up_and_a_crate_nowhere() {
        for path in ["src/a/b.rs", "src/a/b/mod.rs"] {
            assert!(parents(path.into()).contains(&"src/a.rs".into()));
            assert!(parents(path.into()).contains(&"src/a/mod.rs".into()));
        }
        assert!(parents("src/lib.rs".into()).is_empty());
    }
}
