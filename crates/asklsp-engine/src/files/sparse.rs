//! The files that git tracks, and that a sparse checkout leaves off the disk.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8Path;

use super::{GitIndex, WorkspacePath};
use crate::{
    api::{Gap, GapKind},
    config::Config,
};

/// By the outermost file or folder that is absent.
#[derive(Default)]
pub(super) struct LeftOut(BTreeMap<WorkspacePath, Contents>);

#[derive(Default)]
struct Contents {
    /// From the last dot of each file's name.
    extensions: BTreeSet<String>,
    /// A sparse index does not list what is in a folder.
    is_unknown: bool,
}

impl LeftOut {
    pub fn of(index: &GitIndex, root: &Utf8Path) -> LeftOut {
        let mut left_out = BTreeMap::<WorkspacePath, Contents>::new();
        for name in index.skipped_names() {
            let path = Utf8Path::new(name.trim_end_matches('/'));
            let known = path.ancestors().find(|above| left_out.contains_key(above.as_str()));
            let absent = path.ancestors().take_while(|above| !root.join(above).exists());
            let Some(outermost) = known.or_else(|| absent.last()) else { continue };

            let contents = left_out.entry(outermost.as_str().into()).or_default();
            contents.is_unknown |= name.ends_with('/');
            contents.extensions.extend(path.extension().map(|extension| format!(".{extension}")));
        }
        LeftOut(left_out)
    }

    /// For the code that is absent from a folder.
    pub fn gap(&self, folder: &str, config: &Config) -> Option<Gap> {
        let absent = self.0.iter().filter(|(name, contents)| {
            let mut samples = contents.extensions.iter().map(|extension| format!("a{extension}"));
            name.starts_with(folder)
                && (contents.is_unknown || samples.any(|sample| config.routes.is_code(&sample)))
        });
        let names: Vec<_> = absent.map(|(name, _)| name).collect();

        let message = format!("The sparse checkout leaves out code, such as {}.", names.first()?);
        let gap = Gap::new(GapKind::Unreadable, message).paths(names);
        Some(gap.remedy("Search it with `git grep --cached`, or `git sparse-checkout add` it."))
    }
}
