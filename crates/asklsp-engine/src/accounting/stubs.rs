//! Files such as `shop.pyi` and `shop.d.ts`, which servers read in place of the code itself.

use crate::{config::Row, source::Site};

fn stem<'a>(row: &Row, site: &'a Site) -> Option<&'a str> {
    let name = &*site.file().name;
    row.stubs.iter().find_map(|suffix| name.strip_suffix(suffix))
}

pub(crate) fn is_stub(row: &Row, site: &Site) -> bool {
    stem(row, site).is_some()
}

/// Whether one site declares, in a stub, what the other defines beside it.
pub(crate) fn are_twins(row: &Row, a: &Site, b: &Site) -> bool {
    let describes = |stub: &Site, code: &Site| {
        stem(row, stub)
            .is_some_and(|it| code.file().name.rsplit_once('.').is_some_and(|name| name.0 == it))
    };
    (describes(a, b) || describes(b, a))
        && is_stub(row, a) != is_stub(row, b)
        && a.declared().is_some()
        && a.qualified_name() == b.qualified_name()
}
