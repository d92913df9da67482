//! An earlier state of the workspace, and how the files differ from it now.

mod export;
mod imported_json;
mod snapshot;
mod symbols;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use asklsp_text::Text;
use gix::ObjectId;
use rayon::prelude::*;
use tokio::sync::Mutex;

use self::snapshot::Snapshot;
pub(crate) use self::symbols::{SymbolChange, symbol_changes};
use crate::{
    blocking,
    config::Config,
    context::Context,
    fault::{Fault, Outcome},
    files::{File, Files},
    git::{Blob, Git, Index},
    source::Source,
};

/// A commit, or outside git the state first seen.
pub(crate) struct Base {
    pub id: String,
    pub title: String,
    store: Store,
}

enum Store {
    Commit(Arc<Git>, BTreeMap<String, Blob>),
    Snapshot(Snapshot),
}

/// A file that bears on code, and is not as it was. At least one side is there.
#[derive(Clone)]
pub(crate) struct Difference {
    pub name: Arc<str>,
    pub old: Option<Source>,
    pub new: Option<Arc<File>>,
}

impl Difference {
    /// Looks in a list that is in order of name.
    pub fn find<'a>(changes: &[&'a Difference], name: &str) -> Option<&'a Difference> {
        Some(changes[changes.binary_search_by(|change| (*change.name).cmp(name)).ok()?])
    }

    pub fn file(&self) -> &Arc<File> {
        let old = self.old.as_ref().map(|old| &old.file);
        self.new.as_ref().or(old).expect("a difference has at least one side")
    }
}

#[derive(Default)]
pub(crate) struct History {
    first_seen: Mutex<Option<Outcome<Arc<Base>>>>,
    last: Mutex<Option<Comparison>>,
    export: Mutex<Option<Arc<Files>>>,
}

/// Kept so that the next one need look only at what changed since.
struct Comparison {
    base: Arc<Base>,
    config: Arc<Config>,
    generation: u64,
    differences: Vec<Difference>,
}

impl Base {
    fn names(&self) -> Vec<&str> {
        match &self.store {
            Store::Commit(_, blobs) => blobs.keys().map(String::as_str).collect(),
            Store::Snapshot(snapshot) => snapshot.names().collect(),
        }
    }

    /// A regular file's old bytes.
    fn read(&self, name: &str) -> Result<Option<Vec<u8>>, String> {
        match &self.store {
            Store::Commit(git, blobs) => {
                blobs.get(name).filter(|blob| !blob.is_link).map(|&blob| git.read(blob)).transpose()
            }
            Store::Snapshot(snapshot) => snapshot.read(name),
        }
    }

    fn vouches_for(&self, file: &File, index: Option<&Index>) -> bool {
        match &self.store {
            Store::Commit(_, blobs) => (blobs.get(&*file.name).zip(index))
                .is_some_and(|(&blob, index)| index.vouches_for(&file.name, file.stamp, blob)),
            Store::Snapshot(snapshot) => snapshot.vouches_for(file),
        }
    }

    fn compare(
        &self,
        name: &str,
        files: &Files,
        index: Option<&Index>,
    ) -> Outcome<Option<Difference>> {
        let on_disk = files.named(name);
        let is_unchanged = match &on_disk {
            Some(file) => self.vouches_for(file, index),
            None => index.is_some_and(|index| index.skips(name)),
        };
        if is_unchanged {
            return Ok(None);
        }
        let old = self.read(name).map_err(Fault::Unavailable)?.map(Text::decode);
        let new = on_disk.filter(|file| !file.external || old.is_some());
        let same = match (&old, &new) {
            (Some(_), Some(new)) if new.is_too_large() => false,
            // Git may store other line endings than it checks out.
            (Some(old), Some(new)) => old.as_str().lines().eq(new.text()?.as_str().lines()),
            (old, new) => old.is_none() && new.is_none(),
        };
        let past = |text| {
            Source::new(File::past(files.root.join(name), name.into()).into(), Arc::new(text))
        };
        Ok((!same).then(|| Difference { name: name.into(), old: old.map(past), new }))
    }
}

impl Context {
    /// The commit that `revision` names, by default HEAD; `None` outside git.
    pub fn commit(&self, revision: Option<&str>) -> Outcome<Option<(Arc<Git>, Option<ObjectId>)>> {
        match (self.files.git().map_err(Fault::Unavailable)?, revision) {
            (None, None) => Ok(None),
            (None, Some(_)) => Err(Fault::Invalid("a revision needs a git repository".into())),
            (Some(git), None) => Ok(Some((git.clone(), git.head().map_err(Fault::Unavailable)?))),
            (Some(git), Some(name)) => {
                Ok(Some((git.clone(), Some(git.commit(name).map_err(Fault::Invalid)?))))
            }
        }
    }

    /// A home folder holds credentials among its code, so no copy of it is ever made.
    fn refuse_to_copy_home(&self) -> Outcome<()> {
        let homes = crate::home::user_folders(&self.caller.env);
        if homes.iter().any(|home| home.starts_with(&self.files.root)) {
            return Err(Fault::Unavailable(
                "No baseline is kept of a home folder, or of a folder above it. Ask from the \
                 project's own folder, or name the paths to check."
                    .into(),
            ));
        }
        Ok(())
    }

    /// Outside git, the state to compare with. The first call ever takes it.
    pub async fn first_seen(&self) -> Outcome<Arc<Base>> {
        self.refuse_to_copy_home()?;
        let mut known = self.shared.history.first_seen.lock().await;
        if let Some(base) = &*known {
            return base.clone();
        }
        let (files, config) = (self.files.clone(), self.config.clone());
        let path = self.shared.home.cache_of(&files.root).join("snapshot");
        let taken = blocking(move || Snapshot::open_or_take(&path, &files, &config)).await;
        let base = taken.map_err(|error| {
            Fault::Unavailable(format!("There is no earlier state to compare with: {error}."))
        });
        let base = base.map(|snapshot| {
            let (id, title) =
                (snapshot.taken.clone(), format!("the state first seen, at {}", snapshot.taken));
            Arc::new(Base { id, title, store: Store::Snapshot(snapshot) })
        });
        known.insert(base).clone()
    }

    pub async fn differences(
        &self,
        revision: Option<&str>,
    ) -> Outcome<(Arc<Base>, Vec<Difference>)> {
        let mut last = self.shared.history.last.lock().await;
        let base = match self.commit(revision)? {
            None => self.first_seen().await?,
            Some((git, commit)) => {
                let id = commit.map(|id| id.to_string()).unwrap_or_default();
                let title = revision.unwrap_or("HEAD").to_owned();
                match last
                    .as_ref()
                    .filter(|last| (&last.base.id, &last.base.title) == (&id, &title))
                {
                    Some(last) => last.base.clone(),
                    None => {
                        let reader = git.clone();
                        let blobs =
                            blocking(move || commit.map(|id| reader.files(id)).transpose()).await;
                        let blobs = blobs.map_err(Fault::Unavailable)?.unwrap_or_default();
                        Arc::new(Base { id, title, store: Store::Commit(git, blobs) })
                    }
                }
            }
        };
        let earlier = last
            .take()
            .filter(|it| Arc::ptr_eq(&it.base, &base) && Arc::ptr_eq(&it.config, &self.config));
        let (changes, generation) =
            self.files.changes_since(earlier.as_ref().map_or(0, |it| it.generation));
        let (files, config, compared) = (self.files.clone(), self.config.clone(), base.clone());
        let differences = blocking(move || {
            let (all, index) = (files.all(), files.git_index());
            let (mut kept, names): (Vec<_>, BTreeSet<&str>) = match (earlier, &changes) {
                (Some(earlier), Some(changes)) => {
                    (earlier.differences, changes.iter().map(|it| &*it.name).collect())
                }
                _ => (
                    Vec::new(),
                    all.iter().map(|file| &*file.name).chain(compared.names()).collect(),
                ),
            };
            kept.retain(|difference| !names.contains(&*difference.name));
            let relevant = names
                .into_par_iter()
                .filter(|name| config.bears_on_code(name) || files.named(name).is_none());
            let found = relevant
                .filter_map(|name| compared.compare(name, &files, index.as_deref()).transpose());
            kept.extend(found.collect::<Outcome<Vec<_>>>()?);
            kept.sort_by(|a, b| a.name.cmp(&b.name));
            Ok(kept)
        })
        .await?;
        let (config, kept) = (self.config.clone(), differences.clone());
        *last = Some(Comparison { base: base.clone(), config, generation, differences: kept });
        Ok((base, differences))
    }
}
