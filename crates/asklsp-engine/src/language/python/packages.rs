//! Names in installed packages.

use crate::language::packages::{Exports, Lookup, MARK, are_identifiers, member_path};

pub(super) const EXPORTS: Exports = Exports {
    unfinished_import: |module| format!("from {module} import {MARK}\n"),
    import: |module, name, number| format!("from {module} import {MARK}{name} as _{number}\n"),
    unoffered: &[],
    extension: Some("py"),
};

/// Any number of its parts may be the module.
pub(super) fn lookup(name: &str, _: &str) -> Option<Lookup> {
    let parts: Vec<_> = name.split('.').collect();
    if !are_identifiers(&parts) {
        return None;
    }

    let (last, before) = parts.split_last()?;
    let packages: String = before.iter().map(|part| format!("{part}.")).collect();
    let mut code = format!("import {packages}{MARK}{last}\n");
    for length in (1..parts.len()).rev() {
        let (module, members) = parts.split_at(length);
        code += &format!("import {} as _{length}\n", module.join("."));
        code += &format!("_{length}{}\n", member_path(members, ""));
        if members.len() > 1 {
            code += &format!("_{length}{}\n", member_path(members, "()"));
        }
    }
    Some(Lookup { package: parts[0].into(), is_always_at_hand: true, code, extension: Some("py") })
}
