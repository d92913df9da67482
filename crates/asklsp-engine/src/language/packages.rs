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
