//! The modules that Go downloads.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::language::{
    packages::{PackageList, StoredPackage},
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
