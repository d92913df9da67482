//! The problems that files had before the changes.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    path::PathBuf,
    sync::Arc,
};

use asklsp_text::{Text, words};
use parking_lot::Mutex;

use super::{matching, verdict::Job};
use crate::{
    Item, Status,
    context::Context,
    fault::{Fault, Outcome},
    files::module_name,
    history::{Base, Difference},
    servers::Server,
    source::Source,
};

/// Half the cap on open documents, so that the files being checked have room too.
const MAX_OVERLAID: usize = asklsp_client::MAX_OPEN_DOCUMENTS / 2;
const MAX_KEPT_VERDICTS: usize = 20_000;

type Verdicts = HashMap<String, Arc<Vec<Item>>>;

/// A base, a plan's fingerprint, and the names of a server and a file.
type Key = (String, u64, String);

/// Old verdicts that are already held.
#[derive(Default)]
pub(crate) struct Baselines(Mutex<HashMap<Key, Arc<Vec<Item>>>>);

impl Context {
    /// Takes out of `problems` those that were there before. On failure it takes out none.
    pub(super) async fn subtract_old(
        &self,
        job: &Job,
        base: &Arc<Base>,
        changes: &[&Difference],
        problems: &mut Vec<Item>,
    ) -> Outcome<()> {
        // Each troubled file's earlier self, which a new file lacks.
        let mut earlier = BTreeMap::<String, (Source, Arc<Text>)>::new();
        let troubled: BTreeSet<_> = problems.iter().map(|problem| problem.path.as_str()).collect();
        for file in
            troubled.into_iter().filter_map(|name| self.files.named(name)).collect::<Vec<_>>()
        {
            let (name, text) = (file.name.to_string(), self.text(&file)?);
            let old = match Difference::find(changes, &name).map(|change| change.old.clone()) {
                None => Some(Source { file, text: text.clone(), syntax: Arc::default() }),
                Some(None) => matching::moved_from(&file, text.clone(), changes).await,
                Some(old) => old,
            };
            earlier.extend(old.map(|old| (name, (old, text))));
        }
        let key = |name: &str| {
            (base.id.clone(), job.plan.fingerprint, format!("{} {name}", job.plan.row.name))
        };
        let (mut verdicts, mut unknown) = (Verdicts::new(), Vec::new());
        for (old, _) in earlier.values() {
            match self.shared.baselines.0.lock().get(&key(&old.file.name)) {
                Some(known) => _ = verdicts.insert(old.file.name.to_string(), known.clone()),
                None => unknown.push(old),
            }
        }
        if !unknown.is_empty() {
            let found = match self.by_overlay(job, changes, &unknown).await? {
                Some(found) => found,
                None => self.by_export(job, base, changes, &unknown).await?,
            };
            let mut kept = self.shared.baselines.0.lock();
            if kept.len() > MAX_KEPT_VERDICTS {
                kept.clear();
            }
            kept.extend(found.iter().map(|(name, verdict)| (key(name), verdict.clone())));
            verdicts.extend(found);
        }
        let deleted: Vec<_> =
            changes.iter().filter(|it| it.new.is_none()).map(|it| module_name(&it.name)).collect();
        let mut by_file = BTreeMap::<String, Vec<Item>>::new();
        problems.drain(..).for_each(|it| by_file.entry(it.path.clone()).or_default().push(it));
        for (name, mut now) in by_file {
            if let Some((old, text)) = earlier.get(&name)
                && let Some(before) = verdicts.get(&*old.file.name)
            {
                matching::keep_new(&mut now, text, before, &old.text, &deleted);
            }
            problems.append(&mut now);
        }
        Ok(())
    }

    /// Shows the running server the old text. `None` where that would not be the old state.
    async fn by_overlay(
        &self,
        job: &Job,
        changes: &[&Difference],
        files: &[&Source],
    ) -> Outcome<Option<Verdicts>> {
        let is_source = |change: &Difference| {
            change
                .new
                .as_ref()
                .is_some_and(|file| job.plan.row.language_id(file.file_name()).is_some())
        };
        // Even emptied, a new file would still hide a library of the same name.
        let may_shadow = |change: &Difference| {
            let name = module_name(&change.name);
            change.old.is_none()
                && files
                    .iter()
                    .any(|it| words::occurrences(it.text.as_str(), name).next().is_some())
        };
        if job.plan.checker.is_some()
            || changes.len() > MAX_OVERLAID
            || changes.iter().any(|it| !is_source(it) || may_shadow(it))
        {
            return Ok(None);
        }
        let server = self.start(job.plan.clone()).await?;
        let verdicts = self.with_old_text(&server, self.old_texts(changes), files).await?;
        // Whatever changed meanwhile was not given its old text.
        if self
            .differences(None)
            .await?
            .1
            .iter()
            .any(|now| is_source(now) && Difference::find(changes, &now.name).is_none())
        {
            return Err(Fault::Disturbed("files kept changing".into()));
        }
        Ok(verdicts)
    }

    fn old_texts(&self, changes: &[&Difference]) -> Vec<(PathBuf, Arc<Text>)> {
        let old_text = |change: &Difference| {
            change.old.as_ref().map_or_else(|| Arc::new(String::new().into()), |it| it.text.clone())
        };
        changes
            .iter()
            .filter_map(|change| Some((change.new.as_ref()?.path.clone(), old_text(change))))
            .collect()
    }

    async fn with_old_text(
        &self,
        server: &Server,
        texts: Vec<(PathBuf, Arc<Text>)>,
        files: &[&Source],
    ) -> Outcome<Option<Verdicts>> {
        let Some(overlay) = server.overlay(texts).await? else { return Ok(None) };
        let mut verdicts = Verdicts::new();
        for source in files {
            let diagnostics = overlay.diagnostics(source).await?.into_iter();
            let problems = diagnostics.map(|it| self.problem(&source.file, &source.text, it));
            verdicts.insert(source.file.name.to_string(), Arc::new(problems.collect()));
        }
        Ok(Some(verdicts))
    }

    async fn by_export(
        &self,
        job: &Job,
        base: &Arc<Base>,
        changes: &[&Difference],
        files: &[&Source],
    ) -> Outcome<Verdicts> {
        let export = self.export(base).await?;
        let (old, mut report, mut verdicts) = (&export.context, self.answer(), Verdicts::new());
        let exported: Vec<_> =
            files.iter().filter_map(|source| old.files.named(&source.file.name)).collect();
        for old_job in old
            .jobs(&exported, &mut report)
            .await?
            .iter()
            .filter(|it| it.plan.row.name == job.plan.row.name)
        {
            if old_job.plan.checker.is_some() {
                let verdict = old.verdict(old_job, &mut report).await?;
                let mut by_file: HashMap<_, _> =
                    verdict.checked.iter().map(|it| (it.to_string(), Vec::new())).collect();
                verdict
                    .problems
                    .into_iter()
                    .for_each(|it| by_file.entry(it.path.clone()).or_default().push(it));
                verdicts
                    .extend(by_file.into_iter().map(|(name, problems)| (name, Arc::new(problems))));
                continue;
            }
            let mut sources = Vec::new();
            for file in &old_job.files {
                sources.push(Source {
                    text: file.text()?,
                    file: file.clone(),
                    syntax: Arc::default(),
                });
            }
            // An absolute include path or an editable install leads back to the workspace.
            let mut texts = self.old_texts(changes);
            texts.retain(|(path, _)| {
                path.file_name()
                    .is_some_and(|it| job.plan.row.language_id(&it.to_string_lossy()).is_some())
            });
            texts.truncate(MAX_OVERLAID);
            let server = old.start(old_job.plan.clone()).await?;
            let found =
                old.with_old_text(&server, texts, &sources.iter().collect::<Vec<_>>()).await?;
            verdicts.extend(
                found.ok_or_else(|| Fault::Unavailable("The server is busy; ask again.".into()))?,
            );
        }
        if report.status != Status::Complete {
            return Err(Fault::Unavailable(report.notes.join(" ")));
        }
        let (from, to) = (old.files.root.to_string_lossy(), self.files.root.to_string_lossy());
        for problem in verdicts.values_mut().flat_map(Arc::make_mut) {
            problem.message = problem.message.as_ref().map(|message| message.replace(&*from, &to));
        }
        Ok(verdicts)
    }
}
