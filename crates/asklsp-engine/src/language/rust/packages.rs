//! The crates that Cargo fetches, and the names in them.

use std::sync::LazyLock;

use regex::Regex;

use crate::language::{
    packages::{Exports, Lookup, MARK, PackageList, StoredPackage, are_identifiers},
    pattern,
};

const SHORT_COMMIT_DIGITS: usize = 7;

pub(super) const LIST: PackageList = PackageList {
    file_name: "Cargo.lock",
    read: locked_packages,
    store_variables: &[("CARGO_HOME", "")],
    default_store: "~/.cargo",
};

pub(super) const EXPORTS: Exports = Exports {
    unfinished_import: |module| format!("use {}::{MARK}\n;\n", module.replace('-', "_")),
    import: |module, name, _| format!("use {}::{MARK}{name} as _;\n", module.replace('-', "_")),
    unoffered: &[],
    extension: None,
};

fn locked_packages(lock_file: &str) -> Vec<StoredPackage> {
    static PACKAGE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"name = "(.+)"\s+version = "(.+)"\s+source = "(.+)""#));

    let packages = PACKAGE.captures_iter(lock_file).map(|found| {
        let commit = found[3].rsplit_once('#').and_then(|(_, id)| id.get(..SHORT_COMMIT_DIGITS));
        match commit {
            Some(commit) => format!("git/checkouts/*/{commit}"),
            None => format!("registry/cache/*/{}-{}.crate", &found[1], &found[2]),
        }
    });
    packages.collect()
}

/// An item can be imported, a method named, and a field taken from a value.
pub(super) fn lookup(name: &str, _: &str) -> Option<Lookup> {
    let name = name.trim_end_matches('!').replace('-', "_");
    let parts: Vec<_> = name.split("::").collect();
    let (last, before) = parts.split_last().filter(|_| are_identifiers(&parts))?;

    let owners: String = before.iter().map(|part| format!("{part}::")).collect();
    let mut body = format!("use {owners}{MARK}{last} as _;");
    if before.len() > 1 {
        let owner = before.join("::");
        body += &format!(" {owner}::{MARK}{last}; |value: {owner}| value.{MARK}{last};");
    }

    Some(Lookup {
        package: parts[0].into(),
        is_always_at_hand: ["std", "core", "alloc"].contains(&parts[0]),
        code: format!("fn asklsp() {{ {body} }}\n"),
        extension: None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_package_with_a_source_is_fetched() {
        let lock_file = "[[package]]\r\nname = \"own\"\r\nversion = \"0.1.0\"\r\n\r\n\
            [[package]]\r\nname = \"a\"\r\nversion = \"1.2.3\"\r\nsource = \"registry+x\"\r\n\r\n\
            [[package]]\nname = \"b\"\nversion = \"1.0.0\"\nsource = \"git+x#0123456789\"\n";

        assert_eq!(
            locked_packages(lock_file),
            ["registry/cache/*/a-1.2.3.crate", "git/checkouts/*/0123456"]
        );
    }
}
