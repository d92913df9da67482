//! Gets each server's final word on a set of files.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use asklsp_client::{Diagnostic, Method};
use asklsp_text::Text;

use super::cargo;
use crate::{
    Answer, Item, Severity,
    context::Context,
    fault::{Fault, Outcome},
    files::File,
    limits::MAX_MESSAGE_CHARS,
    pipeline,
    render::count,
    servers::{Plan, Server},
    source::{Source, clip, place},
};

const MAX_RELATED: usize = 5;

/// One server or checker, and the files for it.
pub(super) struct Job {
    pub plan: Arc<Plan>,
    pub files: Vec<Arc<File>>,
}

#[derive(Default)]
pub(super) struct Verdict {
    pub problems: Vec<Item>,
    pub checked: BTreeSet<Arc<str>>,
    /// Whether some error keeps the compiler from looking for others.
    pub stopped_early: bool,
    /// Why a file may be missing from `checked`, if the answer does not say so already.
    pub unchecked_because: Option<&'static str>,
}

impl Verdict {
    /// Silence about one of these files is not clean.
    pub fn demand<'a>(&self, names: impl Iterator<Item = &'a str>, answer: &mut Answer) {
        let Some(cause) = self.unchecked_because else { return };
        let missing: Vec<_> = names.filter(|name| !self.checked.contains(*name)).collect();
        if let Some(first) = missing.first() {
            let more = (missing.len() > 1).then(|| format!(" and {} more", missing.len() - 1));
            answer.doubt(format!("{first}{} went unchecked: {cause}.", more.unwrap_or_default()));
        }
    }
}

impl Context {
    pub(super) async fn jobs(&self, files: &[Arc<File>], answer: &mut Answer) -> Outcome<Vec<Job>> {
        let (mut jobs, mut plans_by_folder) = (Vec::<Job>::new(), HashMap::new());
        for file in files {
            let key = Arc::as_ptr(&self.candidates(file)).cast::<()>() as usize;
            if let std::collections::hash_map::Entry::Vacant(entry) = plans_by_folder.entry(key) {
                entry.insert(answer.attempt(self.checkers(file).await)?.unwrap_or_default());
            }
            for plan in &plans_by_folder[&key] {
                match jobs.iter_mut().find(|job| Arc::ptr_eq(&job.plan, plan)) {
                    Some(job) => job.files.push(file.clone()),
                    None => jobs.push(Job { plan: plan.clone(), files: vec![file.clone()] }),
                }
            }
        }
        Ok(jobs)
    }

    /// The language's own server, and any linters.
    async fn checkers(&self, file: &File) -> Outcome<Vec<Arc<Plan>>> {
        let first = self.first_plan(file).await?;
        let main = match first.checker {
            Some(_) => first,
            None => self.server(file).await?.plan().clone(),
        };
        if main.row.diagnostics == Some(false) {
            return Err(Fault::Unavailable(format!(
                "The diagnostics of {} are turned off.",
                main.row.name
            )));
        }
        let mut plans = Vec::new();
        let mut before_main = true;
        for candidate in self.candidates(file).iter() {
            before_main &= candidate.row.name != main.row.name;
            if (before_main || candidate.row.diagnostics_only)
                && candidate.row.diagnostics != Some(false)
                && let Ok(plan) = self.plan(candidate).await
                && (plan.row.diagnostics_only
                    || !self.start(plan.clone()).await?.client.supports(Method::Definition))
            {
                plans.push(plan);
            }
        }
        plans.insert(0, main);
        Ok(plans)
    }

    pub(super) async fn verdict(&self, job: &Job, answer: &mut Answer) -> Outcome<Verdict> {
        if job.plan.checker.is_some() {
            return Ok(answer.attempt(cargo::check(self, &job.plan).await)?.unwrap_or_default());
        }
        let row = &job.plan.row;
        if let Some(lack) = row.diagnostics_lack.clone() {
            answer.doubt(lack);
        } else if let Some(checker) = &row.checker {
            answer.doubt(format!(
                "`{}` is not on PATH, and {} alone misses errors.",
                checker.command, row.name
            ));
        }
        let mut verdict = Verdict::default();
        let Some(server) = answer.attempt(self.start(job.plan.clone()).await)? else {
            return Ok(verdict);
        };
        let reports =
            pipeline(job.files.iter().map(|file| self.ask_about(&server, file)).collect()).await;
        let mut failures = Vec::new();
        for (file, (problems, outcome)) in job.files.iter().zip(reports) {
            verdict.problems.extend(problems);
            match outcome {
                Ok(()) => _ = verdict.checked.insert(file.name.clone()),
                Err(Fault::Invalid(why)) => failures.push((file, why)),
                Err(fault) => failures.push((file, fault.into_doubt()?)),
            }
        }
        if let Some((file, why)) = failures.first() {
            answer.doubt(format!(
                "No verdict on {}, such as {}: {why}",
                count(failures.len(), "file"),
                file.name
            ));
        }
        if let Some(complaint) = server.complaint() {
            answer.doubt(complaint);
        }
        let is_blinding =
            |it: &&Item| it.code.as_ref().is_some_and(|code| row.blinding_codes.contains(code));
        let blind: BTreeSet<_> =
            verdict.problems.iter().filter(is_blinding).map(|it| it.path.as_str()).collect();
        if let Some(first) = blind.first() {
            answer.doubt(format!(
                "{} cannot compile {} here, such as {first}, and so cannot see all their errors.",
                row.name,
                count(blind.len(), "file")
            ));
            server.handicaps().into_iter().for_each(|cause| answer.note(cause));
        }
        verdict.checked.retain(|name| !blind.contains(&**name));
        Ok(verdict)
    }

    /// With no final word, what the server last said is given as stale.
    async fn ask_about(&self, server: &Server, file: &Arc<File>) -> (Vec<Item>, Outcome<()>) {
        let source = match self.text(file) {
            Ok(text) => Source { file: file.clone(), text, syntax: Arc::default() },
            Err(fault) => return (Vec::new(), Err(fault)),
        };
        let document = server.document(&source);
        let (diagnostics, outcome) = match server.ask(server.client.diagnostics(&document)).await {
            Ok(diagnostics) => (diagnostics.items, Ok(())),
            Err(fault) => (server.client.last_push(&document), Err(fault)),
        };
        let problem = |it| Item { stale: outcome.is_err(), ..self.problem(file, &source.text, it) };
        (diagnostics.into_iter().map(problem).collect(), outcome)
    }

    pub(super) fn problem(&self, file: &File, text: &Text, diagnostic: Diagnostic) -> Item {
        let related =
            diagnostic.related.into_iter().take(MAX_RELATED).filter_map(|(location, message)| {
                let file = self.files.at(&crate::bridge::path_of(&location.resource))?;
                let text = file.text().ok()?;
                let message = Some(clip(&message, MAX_MESSAGE_CHARS));
                Some(Item { message, ..place(&file, &text, location.extent.span(&text).start) })
            });
        Item {
            severity: Some(Severity::ALL[usize::from(diagnostic.severity - 1)]),
            message: Some(clip(diagnostic.message.trim(), MAX_MESSAGE_CHARS)),
            code: diagnostic.code,
            related: related.collect(),
            ..place(file, text, diagnostic.extent.span(text).start)
        }
    }
}
