//! The strings that name Go code.

use crate::language::strings::{Brackets, Literal, Meaning, Strings};

pub(super) fn rules() -> Strings {
    Strings {
        meaning: Some(meaning),
        is_in_template: Some(is_in_template),
        embedding_directive: Some("//go:embed "),
        ..Strings::default()
    }
}

/// As in `{{ .Name }}`.
fn is_in_template(before: &str) -> bool {
    let line = before.rsplit('\n').next().unwrap_or_default();
    line.ends_with('.') && line.rfind("{{") > line.rfind("}}")
}

fn meaning(literal: &Literal<'_>) -> Option<Meaning> {
    let callee = Brackets::open_at_end(literal.before, "()[]{}").map(|brackets| brackets.head());
    let is_reflection = matches!(callee, Some("MethodByName" | "FieldByName"));
    let is_template = literal.content.contains("{{") && literal.content.contains("}}");
    (is_reflection || is_template).then_some(Meaning::Member)
}
