//! Runs a compiler that prints Cargo's JSON. Its exit is the one sure sign that all was said.

use std::{
    cell::RefCell,
    collections::{BTreeMap, HashMap},
    env::consts::EXE_SUFFIX,
    fmt::Display,
    fs,
    rc::Rc,
    sync::Arc,
};

use asklsp_client::{
    Diagnostic,
    process::{Launch, Output},
};
use asklsp_text::{Span, words};
use async_trait::async_trait;
use camino::Utf8PathBuf;
use tokio::time::timeout_at;

use super::{Checker, FileDiagnostics, Project, Report, lsp_server::Launcher, plan::Plan};
use crate::{
    api::{Error, Found, Gap, GapKind, Gaps, Result, count},
    files::{File, Source, Stamp, WorkspacePath, file_clock},
    language::rust::{
        cargo::{self, Build},
        conditions::{self, Options},
    },
    storage::{disk, home},
};

pub(super) struct CargoChecker {
    pub launcher: Rc<Launcher>,
    pub plan: Arc<Plan>,
    pub launch: Launch,
    /// For each file, what was set in each run that compiled it.
    pub compiled: RefCell<HashMap<WorkspacePath, Vec<Rc<Options>>>>,
}

/// One run of the compiler.
struct Run {
    output: Output,
    build: Build,
}

#[async_trait(?Send)]
impl Checker for CargoChecker {
    fn project(&self) -> &Project {
        &self.plan.project
    }

    fn fingerprint(&self) -> u64 {
        self.plan.fingerprint
    }

    fn is_compiler(&self) -> bool {
        true
    }

    async fn check(&self, _files: &[Arc<File>]) -> Result<Found<Report>> {
        let mut gaps = Gaps::new();
        self.plan.prepare().map_err(failed)?;
        let (mut report, usual) = self.check_with(&[]).await?.take(&mut gaps);
        self.compiled.take();
        self.remember(&report, &usual);

        let checker = self.plan.config().checks.checker.as_ref();
        for configuration in checker.into_iter().flat_map(|checker| &checker.configurations) {
            let files = self.files_with_condition(&configuration.when);
            if files.is_empty() {
                continue;
            }

            let flags = configuration.args.join(" ");
            match self.check_with(&configuration.args).await {
                Ok(further) => {
                    let (mut further, build) = further.take(&mut gaps);
                    // Features may exclude one another, and then no types were checked.
                    if build.stopped_early && !usual.stopped_early {
                        further.checked.clear();
                    }
                    self.remember(&further, &build);
                    add_further(&mut report, further, &flags);
                }
                Err(error) => {
                    let gap = error.into_gap()?.context(format!("With `{flags}`:"));
                    gaps.add(gap.paths(files.iter().map(|file| &file.name)));
                }
            }
        }
        Ok(gaps.with(report))
    }

    async fn inactive_code(&self, source: &Source) -> Result<Vec<Span>> {
        let of_the_target = self.options_of_the_target().await?;

        let mut builds = Vec::new();
        for options in self.compiled.borrow().get(&source.file.name).into_iter().flatten() {
            let mut options = Options::clone(options);
            options.add(of_the_target.lines());
            builds.push(options.clone());
            options.add(["test"]);
            builds.push(options);
        }
        Ok(conditions::inactive_code(source.text.as_str(), &source.syntax, &builds))
    }

    async fn check_under(&self, _: &[Arc<File>], _: &[Arc<File>]) -> Result<Option<Found<Report>>> {
        Ok(None)
    }
}

impl CargoChecker {
    async fn check_with(&self, more_args: &[String]) -> Result<Found<(Report, Build)>> {
        let started = file_clock();
        let Run { output, mut build } = self.run_on_present_text(started, more_args).await?;

        let diagnostics = self.by_file(&mut build);
        let mut all = diagnostics.iter().flat_map(|in_file| &in_file.diagnostics);
        if !output.success && all.all(|diagnostic| diagnostic.severity != 1) {
            return Err(failed(output.stderr));
        }

        let mut report =
            Report { diagnostics, stopped_early: build.stopped_early, ..Report::default() };
        report.checked.extend(report.diagnostics.iter().map(|in_file| in_file.file.name.clone()));
        let compiled = self.compiled_files(&build, &output, started);
        report.checked.extend(compiled.iter().map(|file| file.name.clone()));

        // A build script that panics fails with no message of the compiler's.
        if build.holds_others_up || !output.success && output.stderr.contains("build command") {
            let mut own = self.sources().into_iter().filter(|file| self.is_in_project(file));
            report.stopped_early |= own.any(|file| !report.checked.contains(&file.name));
        }
        Ok(unread_messages(&build, &output).with((report, build)))
    }

    fn remember(&self, report: &Report, build: &Build) {
        let packages = build.packages();
        let mut compiled = self.compiled.borrow_mut();
        for name in &report.checked {
            let path = self.launcher.files.root.join(name.as_str());
            let package = path.ancestors().find_map(|folder| packages.get(folder));

            // Cargo does not list the features of a package that fails.
            let unknown = || Rc::new(Options { has_all_features: true, ..Options::default() });
            compiled.entry(name.clone()).or_default().push(package.map_or_else(unknown, Rc::clone));
        }
    }

    /// As `rustc --print cfg` gives them.
    async fn options_of_the_target(&self) -> Result<String> {
        let env = &self.launch.env;
        let mut args = vec!["--print=cfg".to_owned()];
        args.extend(env.get("CARGO_BUILD_TARGET").map(|target| format!("--target={target}")));
        args.extend(
            env.get("RUSTFLAGS").iter().flat_map(|flags| flags.split_whitespace()).map(Into::into),
        );

        let program = self.launch.program.with_file_name(format!("rustc{EXE_SUFFIX}"));
        let launch = Launch { program, args, ..self.launch.clone() };
        self.launcher.pool.probes.output(launch).await.map_err(failed)
    }

    /// The project's files that have the word in a condition. One that cannot be read may.
    fn files_with_condition(&self, word: &str) -> Vec<Arc<File>> {
        let has_it = |text: &str| {
            let mut matches = words::occurrences(text, word);
            text.contains("cfg")
                && matches.any(|at| text[at.end as usize..].trim_start().starts_with('='))
        };
        let mut files = self.sources();
        files.retain(|file| {
            self.is_in_project(file) && file.text().ok().is_none_or(|text| has_it(text.as_str()))
        });
        files
    }

    /// Cargo goes by times of modification, and so misses a write that sets one back. After
    /// such a write, what it took to be up to date is removed and built again.
    async fn run_on_present_text(&self, started: i64, more_args: &[String]) -> Result<Run> {
        let mark = self.plan.data.join(format!("checked-{}", home::key(more_args.join(" "))));
        let last_run =
            fs::read_to_string(&mark).ok().and_then(|time| time.parse().ok()).unwrap_or(0);
        let mut run = self.run(more_args).await?;

        let mut stamps = self.sources().into_iter().map(|file| file.stamp);
        if stamps.any(|stamp| stamp.changed >= last_run && stamp.is_backdated()) {
            let reused = run.build.reused_files(&self.plan.project.root);
            if !reused.is_empty() {
                reused.into_iter().try_for_each(disk::remove).map_err(failed)?;
                run = self.run(more_args).await?;
            }
        }

        fs::write(mark, started.to_string()).map_err(failed)?;
        Ok(run)
    }

    /// The compiler has a task of its own, so that a long build goes on past the deadline.
    #[tracing::instrument(name = "cargo check", level = "debug", skip_all)]
    async fn run(&self, more_args: &[String]) -> Result<Run> {
        let pool = &self.launcher.pool;
        let mut launch = self.launch.clone();
        launch.args.extend_from_slice(more_args);
        let stop = pool.compiler_stop_signal();
        let in_turn = async {
            let turn = pool.compiler_turn.clone().lock_owned().await;
            tokio::spawn(async move {
                let _turn = turn;
                stop.run_until_cancelled(launch.output()).await
            })
            .await
        };

        let Ok(finished) = timeout_at(self.launcher.deadline, in_turn).await else {
            let gap = Gap::new(GapKind::Timeout, "Time ran out while `cargo check` is building.");
            return Err(gap.remedy("It goes on, so ask again.").into());
        };
        let Some(output) = finished.map_err(failed)? else {
            let gap = Gap::new(GapKind::ServerError, "`cargo check` was stopped.");
            return Err(Error::Retry(gap.remedy("Ask again.")));
        };
        let output = output.map_err(failed)?;

        let workspace = &self.launcher.files.root;
        let folders = cargo::Folders { cargo_root: &self.plan.project.root, workspace };
        Ok(Run { build: Build::read(&output.stdout, folders), output })
    }

    fn sources(&self) -> Vec<Arc<File>> {
        let all = self.launcher.files.all();
        all.iter()
            .filter(|file| self.plan.config().project.takes(file.file_name()))
            .cloned()
            .collect()
    }

    fn is_in_project(&self, file: &File) -> bool {
        !file.external && file.path.starts_with(&self.plan.project.root)
    }

    /// Takes the diagnostics out of the build. One whose file has gone since has no place.
    fn by_file(&self, build: &mut Build) -> Vec<FileDiagnostics> {
        let mut by_name = BTreeMap::new();
        for (path, diagnostic) in std::mem::take(&mut build.diagnostics) {
            let Some(file) = self.launcher.files.at(&path) else {
                build.unplaced_errors.push(diagnostic.message);
                continue;
            };
            let in_file = by_name.entry(file.name.clone()).or_insert_with(|| FileDiagnostics {
                file,
                diagnostics: Vec::new(),
                is_stale: false,
            });

            // A library and its tests are compiled apart, and report the same problem.
            if !in_file.diagnostics.iter().any(|known| is_same(known, &diagnostic)) {
                in_file.diagnostics.push(diagnostic);
            }
        }
        by_name.into_values().collect()
    }

    fn compiled_files(&self, build: &Build, output: &Output, started: i64) -> Vec<Arc<File>> {
        let mut dependency_files = build.dependency_files();
        if let Some(target) = self.launch.env.get("CARGO_TARGET_DIR").filter(|_| !output.success) {
            let all = cargo::all_dependency_files(target.as_ref()).into_iter();
            let new =
                all.filter(|path| Stamp::at(path).is_some_and(|stamp| stamp.modified >= started));
            dependency_files.extend(new);
        }

        let files = &self.launcher.files;
        let sources = dependency_files.iter().flat_map(|path| cargo::sources_in(path));
        let paths = sources.map(|source| -> Utf8PathBuf { self.plan.project.root.join(source) });
        paths
            .filter(|path| path.starts_with(&files.root))
            .filter_map(|path| files.at(&path))
            .collect()
    }
}

/// Adds what only another configuration found.
fn add_further(report: &mut Report, further: Report, flags: &str) {
    report.checked.extend(further.checked);

    for FileDiagnostics { file, mut diagnostics, is_stale } in further.diagnostics {
        let known = report.diagnostics.iter().filter(|known| known.file.name == file.name);
        let known: Vec<_> = known.flat_map(|known| &known.diagnostics).collect();
        diagnostics.retain(|found| !known.iter().any(|other| is_same(found, other)));

        for diagnostic in &mut diagnostics {
            diagnostic.message += &format!(" (with {flags})");
        }
        report.diagnostics.push(FileDiagnostics { file, diagnostics, is_stale });
    }
    report.diagnostics.sort_by(|a, b| a.file.name.cmp(&b.file.name));
    report.diagnostics.dedup_by(|later, first| {
        let is_same_file = later.file.name == first.file.name;
        if is_same_file {
            first.diagnostics.append(&mut later.diagnostics);
        }
        is_same_file
    });
}

fn is_same(a: &Diagnostic, b: &Diagnostic) -> bool {
    a.extent == b.extent && a.message == b.message
}

fn unread_messages(build: &Build, output: &Output) -> Gaps {
    const REMEDY: &str = "Run `cargo check` to see all.";

    let mut gaps = Gaps::new();
    if let Some(first) = build.unplaced_errors.first() {
        let errors = count(build.unplaced_errors.len(), "error");
        let message =
            format!("`cargo check` has {errors} outside the workspace's files, such as: {first}.");
        gaps.add(Gap::new(GapKind::Unchecked, message).remedy(REMEDY));
    }
    if build.malformed > 0 {
        let message =
            format!("`cargo check` printed {}.", count(build.malformed, "malformed message"));
        gaps.add(Gap::new(GapKind::ServerError, message).remedy(REMEDY));
    }
    if output.truncated {
        gaps.add(
            Gap::new(GapKind::Limit, "`cargo check` printed too much to read.").remedy(REMEDY),
        );
    }
    gaps
}

fn failed(why: impl Display) -> Error {
    let gap = Gap::new(GapKind::Unchecked, format!("`cargo check` failed: {why}."));
    gap.remedy("Mend that, and ask again.").into()
}
