//! The modules that Go downloads, and the names in them.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::language::{
    packages::{Lookup, MARK, PackageList, StoredPackage, member_path, readings},
    pattern,
};

pub(super) const LIST: PackageList = PackageList {
    file_name: "go.mod",
    read: required_modules,
    store_variables: &[("GOMODCACHE", ""), ("GOPATH", "pkg/mod")],
    default_store: "~/go/pkg/mod",
};

fn required_modules(manifest: &str) -> Vec<StoredPackage> {
    static MODULE: LazyLock<Regex> = LazyLock::new(|| pattern(r"([\w.~/-]+)[ \t]+(v\d[\w.+-]*)"));
    static CAPITAL: LazyLock<Regex> = LazyLock::new(|| pattern("[A-Z]"));

    // The store spells `A` as `!a`, for file systems that ignore case.
    let escaped = |letter: &Captures<'_>| format!("!{}", letter[0].to_lowercase());
    let modules =
        MODULE.captures_iter(manifest).map(|found| format!("{}@{}", &found[1], &found[2]));
    modules.map(|module| CAPITAL.replace_all(&module, escaped).into_owned()).collect()
}

/// The code is a file of the package whose text is `beside`.
pub(super) fn lookup(name: &str, beside: &str) -> Option<Lookup> {
    let name = name.replace(['(', ')', '*'], "");
    let mut readings = readings(&name);
    // Only what starts with a capital is exported, and a path's last part does not.
    readings.retain(|(path, members)| {
        let is_exported = |part: &str| part.starts_with(char::is_uppercase);
        let mut after_dots = path.rsplit('/').take(1).flat_map(|last| last.split('.').skip(1));
        members.first().is_none_or(|first| is_exported(first)) && !after_dots.any(is_exported)
    });
    let (shortest, _) = readings.first().filter(|_| !name.contains(['@', ':']))?;

    let clause = beside.lines().find(|line| line.starts_with("package ")).unwrap_or_default();
    let mut imports = String::new();
    let mut uses = String::new();
    for (index, (path, members)) in readings.iter().enumerate() {
        let mark = if members.is_empty() { MARK.to_string() } else { String::new() };
        imports += &format!("import m{index} \"{mark}{path}\"\n");
        if let [owner, member] = members[..] {
            uses += &format!("var _ = new(m{index}.{owner}).{MARK}{member}\n");
        }
        if !members.is_empty() {
            uses += &format!("var _ = m{index}{}\n", member_path(members, ""));
        }
    }

    Some(Lookup {
        package: shortest.rsplit('/').next()?.into(),
        is_always_at_hand: true,
        code: format!("{clause}\n{imports}{uses}"),
        extension: Some("go"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_module_is_stored_under_its_path_and_version() {
        let manifest =
            "module a.org/own\ngo 1.21\nrequire (\n\ta.org/Kit/v2 v2.1.0 // indirect\n)\n";

        assert_eq!(required_modules(manifest), ["a.org/!kit/v2@v2.1.0"]);
    }
}
