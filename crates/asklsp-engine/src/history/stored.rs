//! The history that git has of a workspace, or outside git our own snapshot.

use std::{
    cell::Cell,
    sync::Arc,
    time::{Duration, Instant},
};

use async_trait::async_trait;
use camino::{Utf8Path, Utf8PathBuf};
use tokio::sync::Mutex;

use super::{
    Changes, Export, History, base::Base, differences::Comparison, export::export,
    preview::preview, revisions::Revisions, snapshot::Snapshot,
};
use crate::{
    api::{Env, Error, Found, Gap, GapKind, Gaps, Result},
    config::Config,
    files::{Checkouts, File, Files, blocking},
    storage::home,
};

const REST_AFTER_FAILURE: Duration = Duration::from_secs(3);

/// What a workspace keeps of its history between queries.
#[derive(Default)]
pub(crate) struct HistoryCache {
    snapshot: Mutex<Option<(Instant, Result<Arc<Snapshot>>)>>,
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
        gaps.extend(comparison.base.gaps(self.files, self.config));

        let has_commits = comparison.base.commits().next().is_some();
        if self.took_snapshot.get() && has_commits {
            gaps.extend(self.seen_first(&comparison.base));
        }
        Ok(gaps.with(Changes {
            base_id: comparison.base.id.clone(),
            base_title: comparison.base.title.clone(),
            is_first_sight: self.took_snapshot.get() && !has_commits,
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
            Gap::new(GapKind::NoBaseline, message)
                .remedy("Mend that, or run `asklsp cache --clear`.")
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
            Gap::new(GapKind::Unchecked, message)
                .remedy("Mend that, or run `asklsp cache --clear`.")
        })?;

        let files = self.files_in(folder, &self.cache.previewed_files).await;
        Ok(Export { files, _lock: Some(lock) })
    }
}

impl StoredHistory<'_> {
    /// No file differs, though the code behind such a link may be another.
    fn retargeted_links(&self, base: &Base) -> Result<Option<Gap>> {
        let mut names = Vec::new();
        for commit in base.commits() {
            names.extend(commit.retargeted_links(&self.files.root)?);
        }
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
        let files = kept.get_or_insert_with(|| Arc::new(self.files.of_folder(folder)));
        files.refresh(self.config.settings.watch, &[]).await;
        files.clone()
    }

    /// Outside git, takes the snapshot if there is none yet. Every query does this, so that the
    /// first edit has something to be compared with.
    pub async fn remember_first_state(&self) {
        // A failure is for `check` to report.
        _ = self.snapshot(&self.files.checkouts()).await;
    }

    async fn base(&self, revision: Option<&str>, last: Option<&Comparison>) -> Result<Arc<Base>> {
        let checkouts = self.files.checkouts();
        let snapshot = self.snapshot(&checkouts).await;
        let title = match &snapshot {
            Ok(snapshot) if !checkouts.all().any(|checkout| checkout.is_in_git()) => {
                format!("the state first seen, at {}", snapshot.time())
            }
            _ => revision.unwrap_or("HEAD").to_owned(),
        };

        let last = last.map(|last| &last.base);
        let revisions =
            Revisions { checkouts: &checkouts, revision, snapshot, last: last.map(Arc::as_ref) };
        let base = Base::new(title, revisions.stores()?);
        let same = last.filter(|last| last.id == base.id && last.title == base.title);
        Ok(same.cloned().unwrap_or_else(|| base.into()))
    }

    /// A failure is kept for a while, since finding it out can take long.
    async fn snapshot(&self, checkouts: &Checkouts) -> Result<Arc<Snapshot>> {
        if checkouts.all().all(|checkout| checkout.is_in_git()) {
            return Err(Error::Invalid("all of the workspace is in git".into()));
        }

        let mut known = self.cache.snapshot.lock().await;
        if let Some((time, snapshot)) = &*known
            && (snapshot.is_ok() || time.elapsed() < REST_AFTER_FAILURE)
        {
            return snapshot.clone();
        }
        let snapshot = self.open_or_take_snapshot().await;
        known.insert((Instant::now(), snapshot)).1.clone()
    }

    #[tracing::instrument(name = "snapshot", level = "debug", skip_all)]
    async fn open_or_take_snapshot(&self) -> Result<Arc<Snapshot>> {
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
        Ok(snapshot.into())
    }

    /// Beside repositories, the loose files that this query is the first to see.
    fn seen_first(&self, base: &Base) -> Option<Gap> {
        let mut names = base.names();
        names.retain(|name| !base.records_data_at(name) && self.config.routes.is_code(name));

        let message = format!("{} is outside git, and had no earlier state.", names.first()?);
        Some(Gap::new(GapKind::NoBaseline, message).paths(&names).remedy("Check it by its path."))
    }

    /// A home folder holds credentials among its code, so no copy of it is ever made.
    fn refuse_to_copy_home(&self) -> Result<()> {
        let homes = home::user_home_and_above(self.env);
        if !self.files.roots.iter().any(|root| homes.iter().any(|folder| folder == root)) {
            return Ok(());
        }
        let message = "No baseline is kept of a home folder, or of a folder above it.";
        let remedy = "Ask from the project's own folder, or name the paths to check.";
        Err(Gap::new(GapKind::NoBaseline, message).remedy(remedy).into())
    }
}
