//! Has a server read the function bodies in a file's headers.
//!
//! clangd compiles the directives at the top of a file apart, as its preamble, and skips the bodies
//! of the functions in there. So it would miss an error in a template that the file instantiates.
//! A comment inside the first directive ends the preamble, and changes nothing else.

use std::sync::LazyLock;

use regex::Regex;

use crate::language::{
    builds::{BuildEnv, FileConditions},
    pattern,
};

pub(crate) const COMMENT: &str = "/**/";

/// Navigation needs the preamble, so checks have a server of their own, as another build does.
const BUILD: &str = "ASKLSP_NO_PREAMBLE";

pub(super) const CONDITIONS: FileConditions = FileConditions {
    is_in: |_, _, _| true,
    nearest_build: |_, _| Some([(BUILD, "1".into())].into()),
};

pub(crate) fn is_left_out_in(build: &BuildEnv) -> bool {
    build.contains_key(BUILD)
}

/// Where the comment goes, if this is the build for checks and the text has a preamble.
pub(crate) fn place_of_comment(text: &str, build: &BuildEnv) -> Option<usize> {
    static FIRST_DIRECTIVE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\A(?:\s|//[^\n]*\n|/\*(?:[^*]|\*+[^*/])*\*+/)*#"));

    if !is_left_out_in(build) {
        return None;
    }
    FIRST_DIRECTIVE.find(text).map(|start| start.end())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_directive_that_comes_before_all_code_starts_a_preamble() {
        let build = (CONDITIONS.nearest_build)("", "").unwrap();
        let rest = |text| place_of_comment(text, &build).map(|at| &text[at..]);

        assert_eq!(rest("// #a\r\n/* #b **/\n  # pragma once"), Some(" pragma once"));
        assert_eq!(rest("/* a */ int a; /* b */\n#include <b>"), None);
        assert_eq!(place_of_comment("#include <b>", &BuildEnv::new()), None);
    }
}
