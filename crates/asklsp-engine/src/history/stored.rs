//! The history that git has of a workspace, or outside git our own snapshot.

use std::{cell::Cell, sync::Arc};

use async_trait::async_trait;
use camino::{Utf8Path, Utf8PathBuf};
use tokio::sync::Mutex;

use super::{
    Changes, Export, History,
    base::{Base, Store},
    commit::{self, Commit},
    differences::Comparison,
    export::export,
    preview::preview,
    snapshot::Snapshot,
};
use crate::{
    api::{Env, Error, Found, Gap, GapKind, Gaps, Result},
    config::Config,
    files::{File, Files, Repository, blocking},
    storage::home,
};

/// What a workspace keeps of its history between queries.
#[derive(Default)]
pub(crate) struct HistoryCache {
    snapshot: Mutex<Option<Result<Arc<Base>>>>,
    last_comparison: Mutex<Option<Comparison>>,
    exported_files: Mutex<Option<Arc<Files>>>,
    previewed_files: Mutex<Option<Arc<Files>>>,
}

pub(crate) struct StoredHistory<'a> {
    pub cache: &'a HistoryCache,
    pub files: &'a Arc<Files>,
    pub config: &'a Arc<Config>,
    /// The workspace's folder in the user's cache.
    pub cache_folder: &'a Utf8Path,
    pub env: &'a Env,
    /// Set if this very query took the snapshot.
    pub took_snapshot: Cell<bool>,
}

#[async_trait(?Send)]
impl History for StoredHistory<'_> {
    #[tracing::instrument(name = "compare with history", level = "debug", skip_all)]
    async fn changes(&self, revision: Option<&str>) -> Result<Found<Changes>> {
        let mut last = self.cache.last_comparison.lock().await;
        let base = self.base(revision, last.as_ref()).await?;

        let files = self.files.clone();
        let config = self.config.clone();
        let earlier = last.take();
        let comparison = blocking(move || Comparison::new(base, &files, config, earlier)).await?;
        let comparison = last.insert(comparison);

        let mut gaps = Gaps::new();
        gaps.extend(self.files.listing_gaps("", self.config));
        gaps.extend(comparison.failures.iter().map(|(_, gap)| gap.clone()));
        gaps.extend(self.retargeted_links(&comparison.base)?);
        Ok(gaps.with(Changes {
            base_id: comparison.base.id.clone(),
            base_title: comparison.base.title.clone(),
            is_first_sight: self.took_snapshot.get(),
            differences: comparison.differences.clone(),
            data: comparison.data.clone(),
        }))
    }

    #[tracing::instrument(name = "export the earlier state", level = "debug", skip_all)]
    async fn export(&self, revision: Option<&str>, base_id: &str) -> Result<Export> {
        self.refuse_to_copy_home()?;
        let base = self.base(revision, self.cache.last_comparison.lock().await.as_ref()).await?;
        if base.id != base_id {
            let gap = Gap::new(GapKind::Changed, "HEAD kept changing.").remedy("Ask again.");
            return Err(Error::Retry(gap));
        }

        let files = self.files.clone();
        let config = self.config.clone();
        let cache = self.cache_folder.to_owned();
        let written = blocking(move || export(&base, &files, &config, &cache)).await;
        let (folder, lock) = written.map_err(|error| {
            let message = format!("The old state cannot be written out: {error}.");
            Gap::new(GapKind::NoBaseline, message).remedy("Run `asklsp cache --clear`.")
        })?;

        let files = self.files_in(folder, &self.cache.exported_files).await;
        Ok(Export { files, _lock: Some(lock) })
    }

    #[tracing::instrument(name = "write the patched state", level = "debug", skip_all)]
    async fn preview(&self, contents: Vec<Arc<File>>) -> Result<Export> {
        self.refuse_to_copy_home()?;

        let files = self.files.clone();
        let config = self.config.clone();
        let cache = self.cache_folder.to_owned();
        let written = blocking(move || preview(&contents, &files, &config, &cache)).await;
        let (folder, lock) = written.map_err(|error| {
            let message = format!("The patched state cannot be written out: {error}.");
            Gap::new(GapKind::Unchecked, message).remedy("Run `asklsp cache --clear`.")
        })?;

        let files = self.files_in(folder, &self.cache.previewed_files).await;
        Ok(Export { files, _lock: Some(lock) })
    }
}

impl StoredHistory<'_> {
    /// No file differs, though the code behind such a link may be another.
    fn retargeted_links(&self, base: &Base) -> Result<Option<Gap>> {
        let Store::Commit(commit) = &base.store else { return Ok(None) };
        let mut names = commit.retargeted_links(&self.files.root)?;
        names.retain(|name| {
            let path = self.files.root.join(name);
            path.is_dir() || self.config.routes.bears_on_code(path.file_name().unwrap_or_default())
        });

        let Some(first) = names.first() else { return Ok(None) };
        let gap = Gap::new(GapKind::Unchecked, format!("The symlink {first} leads elsewhere now."));
        Ok(Some(gap.paths(&names).remedy("Check the code that uses it by its path.")))
    }

    /// The table of a folder's files is `kept`, so that its servers can go on running.
    async fn files_in(&self, folder: Utf8PathBuf, kept: &Mutex<Option<Arc<Files>>>) -> Arc<Files> {
        let mut kept = kept.lock().await;
        let files = kept.get_or_insert_with(|| Arc::new(Files::new(folder, Vec::new())));
        files.refresh(self.config.settings.watch, &[]).await;
        files.clone()
    }

    /// Outside git, takes the snapshot if there is none yet. Every query does this, so that the
    /// first edit has something to be compared with.
    pub async fn remember_first_state(&self) {
        if let Ok(None) = self.files.repository() {
            // A failure is kept, and `check` reports it.
            _ = self.snapshot().await;
        }
    }

    async fn base(&self, revision: Option<&str>, last: Option<&Comparison>) -> Result<Arc<Base>> {
        match (self.files.repository()?, revision) {
            (Some(repository), _) => commit_base(repository, revision, last).await,
            (None, None) => self.snapshot().await,
            (None, Some(_)) => Err(Error::Invalid("a revision needs a git repository".into())),
        }
    }

    async fn snapshot(&self) -> Result<Arc<Base>> {
        let mut known = self.cache.snapshot.lock().await;
        if let Some(base) = &*known {
            return base.clone();
        }
        known.insert(self.open_or_take_snapshot().await).clone()
    }

    #[tracing::instrument(name = "snapshot", level = "debug", skip_all)]
    async fn open_or_take_snapshot(&self) -> Result<Arc<Base>> {
        self.refuse_to_copy_home()?;

        let files = self.files.clone();
        let config = self.config.clone();
        let path = self.cache_folder.join("snapshot");
        let taken = blocking(move || Snapshot::open_or_take(&path, &files, &config)).await;
        let snapshot = taken.map_err(|error| {
            let message = format!("There is no earlier state to compare with: {error}.");
            Gap::new(GapKind::NoBaseline, message).remedy("Use git, or name the paths to check.")
        })?;

        self.took_snapshot.set(snapshot.is_new);
        Ok(Arc::new(Base {
            id: snapshot.time().into(),
            title: format!("the state first seen, at {}", snapshot.time()),
            store: Store::Snapshot(snapshot),
        }))
    }

    /// A home folder holds credentials among its code, so no copy of it is ever made.
    fn refuse_to_copy_home(&self) -> Result<()> {
        if !home::user_home_and_above(self.env).iter().any(|folder| *folder == self.files.root) {
            return Ok(());
        }
        let message = "No baseline is kept of a home folder, or of a folder above it.";
        let remedy = "Ask from the project's own folder, or name the paths to check.";
        Err(Gap::new(GapKind::NoBaseline, message).remedy(remedy).into())
    }
}

async fn commit_base(
    repository: Arc<Repository>,
    revision: Option<&str>,
    last: Option<&Comparison>,
) -> Result<Arc<Base>> {
    let commit_id = match revision {
        Some(revision) => Some(commit::resolve_revision(&repository, revision)?),
        None => commit::head(&repository)?,
    };
    let id = commit_id.map(|id| id.to_string()).unwrap_or_default();
    let title = revision.unwrap_or("HEAD").to_owned();

    if let Some(last) = last.filter(|last| last.base.id == id && last.base.title == title) {
        return Ok(last.base.clone());
    }
    let commit = blocking(move || Commit::read(repository, commit_id)).await?;
    Ok(Arc::new(Base { id, title, store: Store::Commit(commit) }))
}
