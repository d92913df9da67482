//! The ignore files that bear on a folder.

use std::{path::Path, sync::Arc};

use asklsp_text::Text;
use camino::Utf8Path;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::storage::disk;

/// The nearest file's rules, and then those further up.
#[derive(Clone, Default)]
pub(super) struct IgnoreRules(Option<Arc<(Gitignore, IgnoreRules)>>);

impl IgnoreRules {
    /// Adds a nearer file, whose patterns start at `base`. Like git, this skips what it cannot
    /// read or make sense of. That only widens a search.
    pub fn with_file(self, file: &Path, base: &Utf8Path) -> IgnoreRules {
        let Ok(bytes) = disk::read_small(file) else { return self };

        let mut builder = GitignoreBuilder::new(base);
        for line in Text::decode(bytes).as_str().lines() {
            _ = builder.add_line(None, line);
        }
        match builder.build() {
            Ok(rules) => IgnoreRules(Some(Arc::new((rules, self)))),
            Err(_) => self,
        }
    }

    pub fn ignores_file(&self, path: &Utf8Path) -> bool {
        self.ignores(path, false)
    }

    pub fn ignores_folder(&self, path: &Utf8Path) -> bool {
        self.ignores(path, true)
    }

    fn ignores(&self, path: &Utf8Path, is_folder: bool) -> bool {
        let nearest_first =
            std::iter::successors(self.0.as_deref(), |(_, above)| above.0.as_deref());
        let mut verdicts = nearest_first.map(|(rules, _)| rules.matched(path, is_folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}
