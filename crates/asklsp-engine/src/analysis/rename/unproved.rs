//! The places that a rename may break with no word from any server.

use super::Rename;
use crate::{
    analysis::uses::Uses,
    api::{Gap, GapKind, Gaps, Item},
    files::Site,
    language::strings::Brackets,
};

const MAX_CALLS_AROUND: usize = 3;

pub(super) fn report(rename: &Rename<'_>, uses: &Uses, gaps: &mut Gaps) {
    gaps.add_unresolved(may_stand_for_it(rename), keys_in_tests(rename, uses));
    gaps.add_unresolved(may_mean_an_overload(rename), calls_in_templates(rename, uses));
}

/// A test's matcher takes an object of any type, and so does a mock of a module.
fn keys_in_tests(rename: &Rename<'_>, uses: &Uses) -> Vec<Item> {
    let strings = &rename.symbol.file().language().strings;
    let takers = if rename.symbol.is_top_level() { strings.module_mocks } else { strings.matchers };
    if !rename.symbol.is_declaration() {
        return Vec::new();
    }

    let is_handed_to_one = |key: &Site| {
        let innermost = Brackets::open_at_end(key.text_before(), "()");
        let calls =
            std::iter::successors(innermost, |call| Brackets::open_at_end(call.before, "()"));
        calls.take(MAX_CALLS_AROUND).any(|call| takers.contains(&call.head()))
    };
    let keys = uses.self_declared.iter().filter(|site| site.is_key() || site.is_type_member());
    keys.filter(|key| is_handed_to_one(key)).map(Site::reference_item).collect()
}

fn may_stand_for_it(rename: &Rename<'_>) -> Gap {
    let name = rename.old_name();
    let message =
        format!("A test has a `{name}` in an object with no type, which may stand for it.");
    Gap::new(GapKind::Unresolved, message).remedy("If it does, rename it too.")
}

/// Which overload such a call means is settled anew wherever the template is used.
fn calls_in_templates(rename: &Rename<'_>, uses: &Uses) -> Vec<Item> {
    let owner = |site: &Site| site.is_type_member().then(|| site.holder_name().map(str::to_owned));
    let is_overload = |site: &Site| site.is_function() && owner(site) == owner(&rename.symbol);
    if !rename.symbol.is_function() || !uses.namesakes.iter().any(is_overload) {
        return Vec::new();
    }

    let calls = uses.references.iter().filter(|site| !site.is_declaration());
    calls.filter(|call| call.is_in_a_template()).map(Site::reference_item).collect()
}

fn may_mean_an_overload(rename: &Rename<'_>) -> Gap {
    let name = rename.old_name();
    let message = format!("A call in a template may also mean another overload of `{name}`.");
    Gap::new(GapKind::Unresolved, message).remedy("If it does, rename that one too.")
}
