//! A symbol of an ignored project has all its uses where no search looks.

use asklsp_text::words;

use super::Uses;
use crate::{
    analysis::Scope,
    api::{Gap, GapKind},
};

/// If nothing in the workspace uses the symbol, a gap for the ignored files that may.
pub(super) fn possible_users(scope: &Scope<'_>, uses: &Uses) -> Option<Gap> {
    let own = uses.symbol.file();
    let is_ignored = own.external && scope.files.named(own.name.as_str()).is_some();
    if !is_ignored || !uses.references.is_empty() {
        return None;
    }

    let name = uses.symbol.name();
    let all = scope.files.all();
    let users = all.iter().filter(|file| {
        let declarations = usize::from(file.name == own.name);
        let has_name = |text: &str| words::occurrences(text, name).nth(declarations).is_some();

        file.external
            && file.can_use(own.family(scope.config), scope.config)
            && file.text().map_or(true, |text| has_name(text.as_str()))
    });
    let users: Vec<_> = users.map(|file| &file.name).collect();

    let message = format!("Ignored files name `{name}`, such as {}.", users.first()?);
    let gap = Gap::new(GapKind::Unresolved, message).paths(users);
    Some(gap.remedy("Ask from their folder, or give it with --add-root."))
}
