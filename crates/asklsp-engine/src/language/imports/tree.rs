//! The workspace, as a language's rules see it.

use std::sync::Arc;

use asklsp_text::Text;
use camino::Utf8Path;

use super::{Code, Written, paths};

/// Files go by their paths from the root, with forward slashes. The root itself is `""`.
///
/// A file that cannot be read looks absent. The tree remembers why, and that becomes a gap.
pub(crate) trait Tree: Send + Sync {
    fn root(&self) -> &Utf8Path;

    fn has_file(&self, name: &str) -> bool;

    fn is_ignored(&self, name: &str) -> bool;

    /// The files whose names start so, in order, ignored ones included.
    fn starting_with(&self, prefix: &str) -> Box<dyn Iterator<Item = &str> + '_>;

    /// The files that are not ignored, and whose imports these rules read.
    fn sources(&self) -> Vec<&str>;

    /// Whether this is, or is in, a symlink or a folder whose files are not listed.
    fn is_unlisted(&self, name: &str) -> bool;

    /// Those symlinks and folders.
    fn unlisted(&self) -> Vec<&str>;

    fn text(&self, name: &str) -> Option<Arc<Text>>;

    fn code(&self, name: &str) -> Option<Code>;

    fn written(&self, name: &str) -> Option<Arc<Written>>;

    /// Tells of a manifest that could not be understood.
    fn report_malformed(&self, name: &str, cause: &str);

    fn below(&self, folder: &str) -> Box<dyn Iterator<Item = &str> + '_> {
        self.starting_with(&paths::child(folder, ""))
    }

    fn has_folder(&self, name: &str) -> bool {
        self.below(name).next().is_some()
    }

    /// The files that are directly in a folder.
    fn files_in(&self, folder: &str) -> Vec<&str> {
        self.below(folder).filter(|name| paths::folder(name) == folder).collect()
    }

    /// The files of this name in any folder, without the ignored ones.
    fn files_named(&self, file_name: &str) -> Vec<&str> {
        let named = self.below("").filter(|name| paths::ends_with(name, file_name));
        named.filter(|name| !self.is_ignored(name)).collect()
    }

    /// The name of the file at a path, which may lead through symlinks.
    fn file_at(&self, name: &str) -> Option<String> {
        if self.has_file(name) {
            return Some(name.to_owned());
        }
        self.through_links(name).filter(|real| self.has_file(real))
    }

    /// Where a path that goes through a symlink leads, if that is in the workspace.
    fn through_links(&self, name: &str) -> Option<String>;
}
