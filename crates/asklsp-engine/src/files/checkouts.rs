//! The parts of a workspace that each have their own repository, or none: the one that holds the
//! root, and below it submodules, further roots, and the repositories of a plain folder.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use camino::{Utf8Path, Utf8PathBuf};

use super::{
    GitIndex, Repository, Stamp, WorkspacePath,
    ignore_rules::{IgnoreRules, outer_rule_files},
    project_root::stands_apart,
    sparse::LeftOut,
};
use crate::{
    api::{Gap, GapKind},
    storage::checkout,
};

pub(crate) struct Checkout {
    pub folder: WorkspacePath,
    /// It is then a part of the checkout around it, for history and for trust.
    pub is_submodule: bool,
    /// `None` outside git.
    pub repository: Result<Option<Arc<Repository>>, Gap>,
    /// The ignore rules that come from outside the folder.
    pub(super) rules: IgnoreRules,
    /// The files that decide those, and which repository it has.
    settings: Vec<Polled>,
    tracked: Option<Arc<Tracked>>,
}

/// What was read from git's index.
struct Tracked {
    file: Polled,
    index: Result<Option<GitIndex>, String>,
    left_out: LeftOut,
    submodules: Vec<String>,
}

/// A file that no watcher covers, with its stamp when it was last read.
struct Polled {
    path: PathBuf,
    stamp: Option<Stamp>,
}

impl Polled {
    fn now(path: impl Into<PathBuf>) -> Polled {
        let path = path.into();
        Polled { stamp: Stamp::at(&path), path }
    }

    fn has_changed(&self) -> bool {
        Stamp::at(&self.path) != self.stamp
    }
}

impl Checkout {
    /// A folder outside git.
    pub(super) fn plain(folder: WorkspacePath) -> Checkout {
        Checkout {
            folder,
            is_submodule: false,
            repository: Ok(None),
            rules: IgnoreRules::default(),
            settings: Vec::new(),
            tracked: None,
        }
    }

    /// The index of what was `known` there is not read again, unless it has changed.
    pub(super) fn open(
        path: &Utf8Path,
        folder: WorkspacePath,
        known: Option<&Checkout>,
    ) -> Checkout {
        let tree = checkout::work_tree_of(path).filter(|tree| !stands_apart(path, tree));
        let mut checkout = Checkout::plain(folder);
        checkout.settings.push(Polled::now(tree.unwrap_or(path).join(".git/config")));
        let Some(tree) = tree else { return checkout };

        let opened = Repository::open(tree, path, checkout.folder.clone());
        if let Ok(repository) = &opened {
            for (file, base) in outer_rule_files(path, tree) {
                checkout.settings.push(Polled::now(&file));
                checkout.rules = checkout.rules.with_file(&file, base);
            }

            let last = known.and_then(|known| known.tracked.clone()).filter(|last| {
                last.file.path == repository.index_path() && !last.file.has_changed()
            });
            checkout.tracked = Some(last.unwrap_or_else(|| Tracked::read(repository, path).into()));
        }
        checkout.repository = opened.map(|repository| Some(repository.into()));
        checkout
    }

    pub fn is_in_git(&self) -> bool {
        !matches!(self.repository, Ok(None))
    }

    pub fn index(&self) -> Option<&GitIndex> {
        self.tracked.as_ref()?.index.as_ref().ok()?.as_ref()
    }

    /// Why it is not known which files git tracks, if it is not.
    pub(super) fn why_no_index(&self) -> Option<&String> {
        let of_the_index = || self.tracked.as_ref()?.index.as_ref().err();
        self.repository.as_ref().err().map(|gap| &gap.message).or_else(of_the_index)
    }

    pub(super) fn left_out(&self) -> Option<&LeftOut> {
        Some(&self.tracked.as_ref()?.left_out)
    }

    pub(super) fn settings_have_changed(&self) -> bool {
        self.settings.iter().any(Polled::has_changed)
    }

    pub(super) fn index_has_changed(&self) -> bool {
        self.tracked.as_ref().is_some_and(|tracked| tracked.file.has_changed())
    }
}

impl Tracked {
    fn read(repository: &Repository, path: &Utf8Path) -> Tracked {
        let file = Polled::now(repository.index_path());
        let index = repository.index();

        let root: Utf8PathBuf =
            path.ancestors().nth(repository.folder.iter().count()).unwrap_or(path).into();
        let left_out = index.iter().flatten().map(|index| LeftOut::of(index, &root)).next();
        let submodules = index.iter().flatten().flat_map(GitIndex::submodule_names).collect();
        Tracked { file, index, left_out: left_out.unwrap_or_default(), submodules }
    }
}

/// By folder. One is always at the root.
#[derive(Clone)]
pub(crate) struct Checkouts(pub(super) BTreeMap<WorkspacePath, Arc<Checkout>>);

impl Checkouts {
    pub(super) fn new() -> Checkouts {
        Checkouts([("".into(), Checkout::plain("".into()).into())].into())
    }

    /// Each comes before those inside it.
    pub fn all(&self) -> impl Iterator<Item = &Arc<Checkout>> {
        self.0.values()
    }

    pub fn outermost(&self) -> &Arc<Checkout> {
        &self.0[""]
    }

    /// The innermost that holds a name.
    pub fn of(&self, name: &str) -> &Arc<Checkout> {
        self.around(name).next().unwrap_or(self.outermost())
    }

    /// The same, where a submodule is a part of its superproject.
    pub fn owner_of(&self, name: &str) -> &Arc<Checkout> {
        self.around(name).find(|checkout| !checkout.is_submodule).unwrap_or(self.outermost())
    }

    /// For each submodule in a folder that is not checked out. One that never was is no part of
    /// this workspace, unless it is the very folder.
    pub(super) fn absent_submodules(&self, folder: &str) -> Vec<Gap> {
        let mut gaps = Vec::new();
        for checkout in self.all() {
            let Ok(Some(repository)) = &checkout.repository else { continue };
            let names = checkout.tracked.iter().flat_map(|tracked| &tracked.submodules);

            for name in names.filter(|name| !self.0.contains_key(name.as_str())) {
                let was_here = || repository.former_submodule(name).is_some();
                if name == folder || Utf8Path::new(name).starts_with(folder) && was_here() {
                    let message = format!("The submodule {name} is not checked out.");
                    let gap = Gap::new(GapKind::Unreadable, message).path(name);
                    gaps.push(gap.remedy("Run `git submodule update --init`."));
                }
            }
        }
        gaps
    }

    fn around<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Arc<Checkout>> {
        let folders = Utf8Path::new(name).ancestors().take_while(|_| self.0.len() > 1);
        folders.filter_map(|folder| self.0.get(folder.as_str()))
    }
}
