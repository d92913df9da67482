//! Runs a compiler that prints Cargo's JSON. Its exit is the one sure sign that all was said.

mod some_packages;

use std::{
    cell::RefCell,
    collections::{BTreeMap, HashMap},
    env::consts::EXE_SUFFIX,
    fmt::Display,
    ops::Range,
    rc::Rc,
    sync::Arc,
};

use asklsp_client::{
    Diagnostic,
    process::{Launch, Output},
};
use asklsp_text::{Span, words};
use async_trait::async_trait;
use camino::{Utf8Path, Utf8PathBuf};
use tokio::time::timeout_at;

use super::{
    Checker, FileDiagnostics, Project, Report, cargo_copy::CargoCopy, cargo_stamps::Stamps,
    lsp_server::Launcher, plan::Plan, variables::Variables,
};
use crate::{
    api::{Error, Found, Gap, GapKind, Gaps, Result, count},
    files::{File, Source, Stamp, WorkspacePath, now},
    language::rust::{
        cargo::{self, Build},
        conditions::{self, Options},
    },
    storage::{disk, home},
};

pub(super) struct CargoChecker {
    launcher: Rc<Launcher>,
    plan: Arc<Plan>,
    launch: Launch,
    /// The launcher's files are those of this folder, or of a copy of it.
    workspace: Utf8PathBuf,
    at_risk: Option<Vec<WorkspacePath>>,
    leaves_out_dependents: bool,
    /// For each file, what was set in each run that compiled it.
    compiled: RefCell<HashMap<WorkspacePath, Vec<Rc<Options>>>>,
}

/// One run of the compiler.
struct Run {
    output: Output,
    build: Build,
    /// The times that a file can have if this run wrote it, and no other did.
    during: Range<i64>,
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

    async fn check(&self, files: &[Arc<File>]) -> Result<Found<Report>> {
        self.plan.prepare().map_err(failed)?;
        if self.leaves_out_dependents
            && let Some(found) = self.check_packages_of(files).await?
        {
            return Ok(found);
        }
        self.check_each_configuration(&[]).await
    }

    fn expect_differences_only_in(&mut self, at_risk: Vec<WorkspacePath>) {
        self.at_risk = Some(at_risk);
    }

    fn leave_out_dependents(&mut self) {
        self.leaves_out_dependents = true;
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
    pub fn new(
        launcher: Rc<Launcher>,
        plan: Arc<Plan>,
        launch: Launch,
        workspace: Utf8PathBuf,
    ) -> CargoChecker {
        CargoChecker {
            launcher,
            plan,
            launch,
            workspace,
            at_risk: None,
            leaves_out_dependents: false,
            compiled: RefCell::default(),
        }
    }

    async fn check_each_configuration(&self, exclusions: &[String]) -> Result<Found<Report>> {
        let mut gaps = Gaps::new();
        let (mut report, usual) = self.check_with(&[], exclusions).await?.take(&mut gaps);
        self.compiled.take();
        self.remember(&report, &usual);

        let checker = self.plan.config().checks.checker.as_ref();
        for configuration in checker.into_iter().flat_map(|checker| &checker.configurations) {
            let files = self.files_with_condition(&configuration.when);
            if files.is_empty() {
                continue;
            }

            let flags = configuration.args.join(" ");
            match self.check_with(&configuration.args, exclusions).await {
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

    async fn check_with(
        &self,
        more_args: &[String],
        exclusions: &[String],
    ) -> Result<Found<(Report, Build)>> {
        let Run { output, mut build, during } =
            self.run_on_present_text(more_args, exclusions).await?;

        let diagnostics = self.by_file(&mut build);
        let mut all = diagnostics.iter().flat_map(|in_file| &in_file.diagnostics);
        // A feature may be for another toolchain. Its code then counts as in no build.
        let is_for_nightly = !more_args.is_empty() && build.dependency_needs_nightly;
        if is_for_nightly {
            build.errors_of_dependencies.clear();
        } else if !output.success && all.all(|diagnostic| diagnostic.severity != 1) {
            return Err(failed(output.stderr));
        }

        let mut report =
            Report { diagnostics, stopped_early: build.stopped_early, ..Report::default() };
        report.checked.extend(report.diagnostics.iter().map(|in_file| in_file.file.name.clone()));
        let compiled = self.compiled_files(&build, &output, during);
        report.checked.extend(compiled.iter().map(|file| file.name.clone()));

        // A build script that panics fails with no message of the compiler's.
        if build.holds_others_up || !output.success && output.stderr.contains("build command") {
            let mut own = self.sources().into_iter().filter(|file| self.is_in_project(file));
            if own.any(|file| !report.checked.contains(&file.name)) {
                let names =
                    build.blocking_files.iter().map(|path| self.launcher.files.name_of(path));
                report.blocking = names.collect();
                report.stopped_early = true;
            }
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

    /// The project's files that have the word in a condition, or a target that requires one. A file
    /// that cannot be read may.
    fn files_with_condition(&self, word: &str) -> Vec<Arc<File>> {
        let has_it = |text: &str| {
            let mut matches = words::occurrences(text, word);
            text.contains("cfg")
                && matches.any(|at| text[at.end as usize..].trim_start().starts_with('='))
        };
        let requirement = format!("required-{word}s");

        let mut files = self.launcher.files.all().to_vec();
        files.retain(|file| {
            let is_manifest = file.file_name() == "Cargo.toml";
            let is_source = self.plan.config().project.takes(file.file_name());
            let may_have_it = || match file.text() {
                Ok(text) if is_manifest => text.as_str().contains(&requirement),
                Ok(text) => has_it(text.as_str()),
                Err(_) => true,
            };
            (is_manifest || is_source) && self.is_in_project(file) && may_have_it()
        });
        files
    }

    /// What Cargo wrongly took to be up to date is removed and built again.
    async fn run_on_present_text(
        &self,
        more_args: &[String],
        exclusions: &[String],
    ) -> Result<Run> {
        let path = self.plan.data.join(format!("stamps-{}", home::key(more_args.join(" "))));
        let mut stamps = Stamps::read(&path);
        let more_args = &[more_args, exclusions].concat();
        let run = self.run(more_args).await?;

        let mut all_sources = Vec::new();
        let mut is_stale = false;
        for output in run.build.outputs() {
            let sources = self.files_listed_in(&output.dependency_files);
            if output.is_reused && sources.iter().any(|file| stamps.has_changed_unseen(file)) {
                output.files.iter().try_for_each(disk::remove).map_err(failed)?;
                is_stale = true;
            }
            all_sources.extend(sources);
        }

        stamps.save_with(&all_sources, &path).map_err(failed)?;
        if is_stale { self.run(more_args).await } else { Ok(run) }
    }

    /// The compiler has a task of its own, so that a long build goes on past the deadline.
    #[tracing::instrument(name = "cargo check", level = "debug", skip_all)]
    async fn run(&self, more_args: &[String]) -> Result<Run> {
        let pool = &self.launcher.pool;
        let copy = self.copy();
        let mut launch = self.launch_in(copy.as_ref());
        launch.args.extend_from_slice(more_args);

        let root = copy.as_ref().map(CargoCopy::root);
        let stop = pool.compiler_stop_signal();
        let in_turn = async {
            let turn = pool.compiler_turn.clone().lock_owned().await;
            tokio::spawn(async move {
                let _turn = turn;
                if let Some(Err(error)) = copy.map(|copy| copy.lay_out()) {
                    return Some(Err(error));
                }
                let started = now();
                let output = stop.run_until_cancelled(launch.output()).await?;
                Some(output.map(|output| (output, started..now())))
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
        let (mut output, during) = output.map_err(failed)?;

        let workspace = &self.launcher.files.root;
        if let Some(root) = root {
            output.stdout = output.stdout.replace(&in_json(&root), &in_json(workspace));
        }
        let folders = cargo::Folders { cargo_root: &self.plan.project.root, workspace };
        Ok(Run { build: Build::read(&output.stdout, folders), output, during })
    }

    /// `None` for the workspace itself.
    fn copy(&self) -> Option<CargoCopy> {
        let files = &self.launcher.files;
        (files.root != self.workspace).then(|| {
            CargoCopy::new(files, &self.workspace, &self.plan.data, self.at_risk.as_deref())
        })
    }

    fn launch_in(&self, copy: Option<&CargoCopy>) -> Launch {
        let mut launch = self.launch.clone();
        let Some(config) = &self.plan.config().checks.checker else { return launch };
        let Some(copy) = copy else {
            launch.args.extend_from_slice(&config.present_args);
            return launch;
        };

        let mut variables = Variables::default();
        variables.set("profile", copy.profile_file());
        launch.args.extend(variables.fill_all(&config.baseline_args));
        launch.cwd = copy.root().join(&*self.launcher.files.name_of(&self.plan.project.root));
        launch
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

    fn compiled_files(&self, build: &Build, output: &Output, during: Range<i64>) -> Vec<Arc<File>> {
        let mut dependency_files: Vec<_> =
            build.outputs().flat_map(|output| output.dependency_files).collect();
        if let Some(target) = self.launch.env.get("CARGO_TARGET_DIR").filter(|_| !output.success) {
            let all = cargo::all_dependency_files(target.as_ref()).into_iter();
            let new = all.filter(|path| {
                Stamp::at(path).is_some_and(|stamp| during.contains(&stamp.modified))
            });
            dependency_files.extend(new);
        }
        self.files_listed_in(&dependency_files)
    }

    fn files_listed_in(&self, dependency_files: &[Utf8PathBuf]) -> Vec<Arc<File>> {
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

/// A path as it stands inside a string of Cargo's messages.
fn in_json(path: &Utf8Path) -> String {
    let quoted = serde_json::Value::from(path.as_str()).to_string();
    quoted[1..quoted.len() - 1].into()
}

fn is_same(a: &Diagnostic, b: &Diagnostic) -> bool {
    a.extent == b.extent && a.message == b.message
}

fn unread_messages(build: &Build, output: &Output) -> Gaps {
    const REMEDY: &str = "Run `cargo check` to see all.";

    let mut gaps = Gaps::new();
    let elsewhere = [&build.unplaced_errors[..], &build.errors_of_dependencies].concat();
    if let Some(first) = elsewhere.first() {
        let errors = count(elsewhere.len(), "error");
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
