//! Java's annotations on varargs, as in `String @Nullable ... names`, which the grammar lacks.

use std::sync::LazyLock;

use asklsp_text::Span;
use regex::Regex;

use super::Hidden;

pub(crate) fn find(text: &str) -> Hidden {
    static BEFORE_ELLIPSIS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"((?-u:@\w+(?:\.\w+)*[ \t]*)+)\.\.\.").expect("it is valid"));

    let annotations = BEFORE_ELLIPSIS.captures_iter(text).filter_map(|found| found.get(1));
    Hidden {
        spans: annotations.map(|found| Span::from(found.range())).collect(),
        ..Hidden::default()
    }
}
