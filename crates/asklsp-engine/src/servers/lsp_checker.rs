//! A language server as a source of diagnostics.

use std::{collections::BTreeSet, rc::Rc, sync::Arc, time::Duration};

use async_trait::async_trait;
use indexmap::IndexMap;
use tokio::time::timeout;

use super::{
    Checker, FileDiagnostics, Project, Report, Server,
    instance::document,
    lsp_server::{Launcher, LspServer},
    pipeline,
    plan::Plan,
};
use crate::{
    api::{Error, Found, Gap, GapKind, Gaps, Result, count},
    files::File,
};

/// How long the wish to lay an overlay may hold up other queries before it is given up.
const OVERLAY_PATIENCE: Duration = Duration::from_secs(1);

pub(super) struct LspChecker {
    pub launcher: Rc<Launcher>,
    pub plan: Arc<Plan>,
}

#[async_trait(?Send)]
impl Checker for LspChecker {
    fn project(&self) -> &Project {
        &self.plan.project
    }

    fn fingerprint(&self) -> u64 {
        self.plan.fingerprint
    }

    fn is_compiler(&self) -> bool {
        false
    }

    async fn check(&self, files: &[Arc<File>]) -> Result<Found<Report>> {
        let server = self.launcher.start(self.plan.clone()).await?;
        let verdicts = pipeline(files.iter().map(|file| present_verdict(&server, file))).await;

        let mut gaps = Gaps::new();
        gaps.extend(
            self.what_it_cannot_see().map(|gap| gap.paths(files.iter().map(|file| &file.name))),
        );
        let mut report = collect(files, verdicts)?.take(&mut gaps);
        gaps.extend(server.project_error());
        gaps.extend(take_out_uncompiled(&mut report, &server));
        Ok(gaps.with(report))
    }

    /// The next request by anyone puts the true text back first.
    #[tracing::instrument(name = "check under an overlay", level = "debug", skip_all)]
    async fn check_under(
        &self,
        overlay: &[Arc<File>],
        files: &[Arc<File>],
    ) -> Result<Option<Found<Report>>> {
        let server = self.launcher.start(self.plan.clone()).await?;
        let Ok(_gate) = timeout(OVERLAY_PATIENCE, server.instance.gate.write()).await else {
            return Ok(None);
        };
        server.within_deadline(server.sync()).await?;

        server.instance.overlaid.lock().extend(overlay.iter().map(|file| file.path.clone()));
        let mut kept_open = Vec::new();
        for file in overlay {
            let document = document(self.plan.config(), file, file.text()?);
            kept_open.push(
                server.within_deadline(async { server.client().keep_open(&document) }).await?,
            );
        }

        let verdicts = pipeline(files.iter().map(|file| overlaid_verdict(&server, file))).await;
        collect(files, verdicts).map(Some)
    }
}

impl LspChecker {
    fn what_it_cannot_see(&self) -> Option<Gap> {
        let server = self.plan.config();
        if let Some(limitation) = &server.checks.limitation {
            let waits_for_trust = server.safety.without_trust.is_some();
            let kind = if waits_for_trust { GapKind::Untrusted } else { GapKind::Unsupported };
            return Some(Gap::new(kind, limitation).remedy("Run the build to be sure."));
        }

        let compiler = &server.checks.checker.as_ref()?.command;
        let message =
            format!("`{compiler}` is not on PATH, and {} alone misses errors.", server.name);
        Some(Gap::new(GapKind::NoServer, message).remedy(format!("Put `{compiler}` on PATH.")))
    }
}

/// What a server said of one file.
enum Verdict {
    Final(Found<Vec<asklsp_client::Diagnostic>>),
    /// It gave no final word, and had last said this.
    Failed(Error, Vec<asklsp_client::Diagnostic>),
}

async fn present_verdict(server: &LspServer, file: &File) -> Verdict {
    let document = match file.text() {
        Ok(text) => document(server.plan().config(), file, text),
        Err(error) => return Verdict::Failed(error, Vec::new()),
    };
    match server.ask(server.client().diagnostics(&document)).await {
        Ok(listing) => Verdict::Final(server.items(listing, Some(file))),
        Err(error) => Verdict::Failed(error, server.client().last_push(&document)),
    }
}

/// The caller holds the gate, so this must not ask in the usual way.
async fn overlaid_verdict(server: &LspServer, file: &File) -> Verdict {
    let listing = async {
        let document = document(server.plan().config(), file, file.text()?);
        server.within_deadline(server.client().diagnostics(&document)).await
    };
    match listing.await {
        Ok(listing) => Verdict::Final(server.items(listing, Some(file))),
        Err(error) => Verdict::Failed(error, Vec::new()),
    }
}

fn collect(files: &[Arc<File>], verdicts: Vec<Verdict>) -> Result<Found<Report>> {
    let mut gaps = Gaps::new();
    let mut report = Report::default();
    let mut failures = IndexMap::<String, (Gap, Vec<&File>)>::new();

    for (file, verdict) in files.iter().zip(verdicts) {
        let is_stale = matches!(verdict, Verdict::Failed(..));
        let diagnostics = match verdict {
            Verdict::Final(found) => {
                if !found.has_gaps() {
                    report.checked.insert(file.name.clone());
                }
                found.take(&mut gaps)
            }
            Verdict::Failed(error, last_said) => {
                let cause = error.into_gap()?;
                failures.entry(cause.to_string()).or_insert((cause, Vec::new())).1.push(file);
                last_said
            }
        };
        report.diagnostics.push(FileDiagnostics { file: file.clone(), diagnostics, is_stale });
    }

    for (cause, failed) in failures.into_values() {
        let which =
            format!("No verdict on {}, such as {}:", count(failed.len(), "file"), failed[0].name);
        gaps.add(cause.context(which).paths(failed.iter().map(|file| &file.name)));
    }
    Ok(gaps.with(report))
}

/// After some errors, such as a missing header, a server sees no more of a file.
fn take_out_uncompiled(report: &mut Report, server: &LspServer) -> Option<Gap> {
    let fatal_codes = &server.plan().config().checks.fatal_codes;
    let mut uncompiled = BTreeSet::new();
    for FileDiagnostics { file, diagnostics, .. } in &report.diagnostics {
        if diagnostics.iter().flat_map(|found| &found.code).any(|code| fatal_codes.contains(code)) {
            report.checked.remove(&file.name);
            uncompiled.insert(&file.name);
        }
    }

    let message = format!(
        "{} cannot compile {} here, such as {}, and so cannot see all their errors.",
        server.name(),
        count(uncompiled.len(), "file"),
        uncompiled.first()?
    );
    let mut remedies = server.plan().limitations.clone();
    if remedies.is_empty() {
        remedies.push("Check such a file by its path, and mend its first error.".into());
    }
    Some(Gap::new(GapKind::Setup, message).paths(uncompiled).remedy(remedies.join(" ")))
}
