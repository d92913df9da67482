//! Where a language keeps the packages that a project depends on.

/// A pattern for the folder of one package, from the top of the store.
pub(crate) type StoredPackage = String;

/// A file that lists packages which are kept outside the project, in a store of the user's.
pub(crate) struct PackageList {
    pub file_name: &'static str,
    pub read: fn(&str) -> Vec<StoredPackage>,
    /// The variables that move the store, each with the path from its value to the store.
    pub store_variables: &'static [(&'static str, &'static str)],
    pub default_store: &'static str,
}

/// In a lookup's code, this stands before each word that may lead to what is looked for.
pub(crate) const MARK: char = '\u{1}';

/// Code that uses a dependency's name, so that a server can say where that is declared.
pub(crate) struct Lookup {
    /// A word that code or a manifest has if it depends on the package.
    pub package: String,
    /// Whether it may be there though nothing in the project names it, as a standard library is.
    pub is_always_at_hand: bool,
    /// The likeliest mark comes first.
    pub code: String,
    /// That of a file to put it in. With none, it is added to a file that is there.
    pub extension: Option<&'static str>,
}

impl Lookup {
    /// For a package that has been found.
    pub fn of_code(code: String, extension: Option<&'static str>) -> Lookup {
        Lookup { package: String::new(), is_always_at_hand: true, code, extension }
    }
}

/// The code by which a server is asked what a module exports.
pub(crate) struct Exports {
    /// Takes the module. Its mark is where a name would come, at the end of a line.
    pub unfinished_import: fn(&str) -> String,
    /// Takes the module, a name to mark, and a number that no other import has.
    pub import: fn(&str, &str, usize) -> String,
    /// What a module may have, though no server offers it.
    pub unoffered: &'static [&'static str],
    pub extension: Option<&'static str>,
}

/// Whether each part could be a name in code, so that no query's text becomes more than names.
pub(super) fn are_identifiers(parts: &[&str]) -> bool {
    parts.iter().all(|part| {
        part.starts_with(|first: char| !first.is_ascii_digit())
            && part.chars().all(|letter| letter.is_alphanumeric() || "_$".contains(letter))
    })
}

pub(super) fn is_import_path(path: &str) -> bool {
    path.starts_with(|first: char| first.is_alphanumeric() || first == '@')
        && path.chars().all(|letter| letter.is_alphanumeric() || "@/._-~:".contains(letter))
        && !path.contains("..")
}

/// Each way to read `a/b.c.d` as an import path and members, the shortest path first.
pub(super) fn readings(name: &str) -> Vec<(&str, Vec<&str>)> {
    let last_segment = name.rfind('/').unwrap_or(0);
    let dots = name.match_indices('.').map(|(at, _)| at).filter(|&at| at > last_segment);

    let readings = dots.chain([name.len()]).map(|end| {
        let (path, rest) = name.split_at(end);
        (path, rest.split('.').skip(1).collect::<Vec<_>>())
    });
    readings.filter(|(path, members)| is_import_path(path) && are_identifiers(members)).collect()
}

/// `.a.b`, with a mark before `b`, and `between` after what holds it.
pub(super) fn member_path(members: &[&str], between: &str) -> String {
    let Some((last, owners)) = members.split_last() else { return String::new() };
    let owners: String = owners.iter().map(|owner| format!(".{owner}")).collect();
    format!("{owners}{between}.{MARK}{last}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dot_after_the_last_slash_may_end_the_path() {
        assert_eq!(
            readings("gopkg.in/yaml.v3.Node"),
            [
                ("gopkg.in/yaml", vec!["v3", "Node"]),
                ("gopkg.in/yaml.v3", vec!["Node"]),
                ("gopkg.in/yaml.v3.Node", vec![]),
            ]
        );
        assert_eq!(readings("a\"; run(); \".b"), []);
    }
}
