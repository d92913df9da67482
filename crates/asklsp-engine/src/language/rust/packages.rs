//! The crates that Cargo fetches.

use std::sync::LazyLock;

use regex::Regex;

use crate::language::{
    packages::{PackageList, StoredPackage},
    pattern,
};

const SHORT_COMMIT_DIGITS: usize = 7;

pub(super) const LIST: PackageList = PackageList {
    file_name: "Cargo.lock",
    read: locked_packages,
    store_variables: &[("CARGO_HOME", "")],
    default_store: "~/.cargo",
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
