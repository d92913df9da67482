//! Gives jdtls every Java file of a checkout, with what it is compiled against.
//!
//! Its own importers would write in the checkout, and run the build whether or not it is trusted.

use std::{collections::BTreeSet, fs, io, sync::Arc};

use asklsp_client::{Diagnostic, Spec, Transport};
use camino::{Utf8Path, Utf8PathBuf};
use indexmap::IndexMap;
use xxhash_rust::xxh3::xxh3_64;

use super::{
    FileDiagnostics,
    java_build::{self, Description},
    plan::Plan,
};
use crate::{
    api::{Gap, GapKind, one_line},
    files::{Files, blocking},
    language::jvm::build::{
        self, Build, Compilation, MODULE_INFO, Missing, Repository, eclipse,
        inputs::describes_a_build,
    },
    storage::{disk, patterns},
};

/// A repository of examples may hold hundreds of builds. The smaller ones are only read.
const MAX_BUILDS_RUN: usize = 4;
const MAX_NAMED: usize = 3;
const RUN_OR_TRUST: &str = "Run the build once, or `asklsp trust`.";

pub(super) struct JavaProject {
    compilations: Vec<Compilation>,
    /// That of each build that was run, with its folder.
    descriptions: Vec<(Utf8PathBuf, Description)>,
    /// Why a build could not describe itself, or the user's settings could not be read.
    pub failures: Vec<String>,
    /// Set if some code needs Lombok, and there is none to load.
    missing_lombok: Option<Missing>,
    is_trusted: bool,
}

impl JavaProject {
    /// Writes the projects, and has `spec` load them.
    pub async fn load(plan: &Arc<Plan>, files: &Files, spec: &mut Spec) -> io::Result<JavaProject> {
        let paths = paths_in(&plan.project.root, files);
        let mut builds = Build::all_among(&paths);
        let size =
            |build: &Build| paths.iter().filter(|path| path.starts_with(&build.folder)).count();
        builds.sort_by_cached_key(|build| std::cmp::Reverse(size(build)));

        let mut project = JavaProject {
            compilations: Vec::new(),
            descriptions: Vec::new(),
            failures: Vec::new(),
            missing_lombok: None,
            is_trusted: plan.is_trusted,
        };
        for build in builds.iter().take(if plan.is_trusted { MAX_BUILDS_RUN } else { 0 }) {
            project.ask(build, plan, files).await;
        }

        let plan = plan.clone();
        let mut loading = spec.clone();
        let (project, loading) = blocking(move || {
            let repository = Repository::of_user(&plan.launch.env);
            project.failures.extend(repository.settings_error.clone());
            project.read_the_rest(&builds, &paths, &plan, &repository);
            project.load_lombok(&repository, &mut loading);
            plan.awaited.watch(project.missing().flat_map(|missing| &missing.places));

            loading.root = project.write(&plan.data)?;
            io::Result::Ok((project, loading))
        })
        .await?;
        *spec = loading;
        Ok(project)
    }

    async fn ask(&mut self, build: &Build, plan: &Plan, files: &Files) {
        let failure = match java_build::describe(build, plan, files).await {
            Ok(mut description) => {
                self.compilations.append(&mut description.compilations);
                let failure = description.failure.take();
                self.descriptions.push((build.folder.clone(), description));
                failure
            }
            Err(error) => Some(error.to_string()),
        };
        self.failures.extend(failure.map(|why| {
            let why = one_line(&why);
            format!(
                "{:?} could not describe all of its build, so its files were read instead: {why}.",
                build.tool
            )
        }));
    }

    /// Adds whatever no build has described.
    fn read_the_rest(
        &mut self,
        builds: &[Build],
        paths: &[Utf8PathBuf],
        plan: &Plan,
        repository: &Repository,
    ) {
        let mut all = std::mem::take(&mut self.compilations);
        for mut compilation in builds.iter().flat_map(|build| build.read(paths, repository)) {
            compilation.source_folders.retain(|folder| stays_in_the_checkout(folder, plan));
            all.push(compilation);
        }

        all = build::without_repeats(all);
        all.retain(|compilation| compilation.source_folders.iter().any(|folder| folder.exists()));
        build::add_the_rest(&plan.project.root, paths, &mut all);
        self.compilations = all;
    }

    fn load_lombok(&mut self, repository: &Repository, spec: &mut Spec) {
        let Transport::Stdio(launch) = &mut spec.transport else { return };
        let is_loaded = launch.args.iter().any(|argument| argument.contains("-javaagent"));
        if is_loaded || !self.compilations.iter().any(Compilation::uses_lombok) {
            return;
        }

        match repository.usable_lombok() {
            Ok(jar) => launch.args.push(format!("--jvm-arg=-javaagent:{jar}")),
            Err(missing) => self.missing_lombok = Some(missing),
        }
    }

    fn missing(&self) -> impl Iterator<Item = &Missing> {
        let of_builds = self.compilations.iter().flat_map(|compilation| &compilation.missing);
        of_builds.chain(&self.missing_lombok)
    }

    /// Gives the folder of the projects. jdtls keeps its index for as long as they are the same.
    fn write(&self, data: &Utf8Path) -> io::Result<Utf8PathBuf> {
        let folder = data.join("projects");
        let files = eclipse::project_files(&self.compilations);
        let digest = xxh3_64(&serde_json::to_vec(&files)?).to_string();
        let digest_file = folder.join("digest");

        if !fs::read_to_string(&digest_file).is_ok_and(|known| known == digest) {
            disk::remove(&folder)?;
            disk::remove(data.join("workspace"))?;
            for (name, text) in &files {
                disk::replace(folder.join(name), text.as_bytes())?;
            }
            disk::replace(digest_file, digest.as_bytes())?;
        }
        Ok(folder)
    }

    /// Whether a file's change calls for the projects to be made anew.
    pub fn is_outdated_by(&self, path: &Utf8Path, files: &Files) -> bool {
        let name = files.name_of(path);
        let is_a_source = files.named(name.as_str()).is_some_and(|file| !file.external);
        if !is_a_source && build::is_output(&name) {
            return false;
        }

        let is_in_no_project = is_a_source
            && build::is_java(path)
            && !path.ends_with(MODULE_INFO)
            && self.compilation_of(path).is_none();
        is_in_no_project || describes_a_build(&name) || self.generates_from(path)
    }

    /// Whether the build, when it ran, made anything of a file.
    pub fn generates_from(&self, path: &Utf8Path) -> bool {
        self.descriptions.iter().any(|(top, description)| description.rests_on(top, path))
    }

    fn compilation_of(&self, file: &Utf8Path) -> Option<&Compilation> {
        let holding =
            self.compilations.iter().filter_map(|each| Some((each, each.folder_of(file)?)));
        holding.max_by_key(|(_, folder)| folder.as_str().len()).map(|(compilation, _)| compilation)
    }

    pub fn leaves_out(&self, file: &Utf8Path) -> bool {
        file.file_name() != Some(MODULE_INFO)
            && self.compilation_of(file).is_some_and(|compilation| compilation.leaves_out(file))
    }

    /// What is missing, each with its remedy.
    pub fn limitations(&self) -> Vec<String> {
        let libraries = self.lack_of_libraries(self.compilations.iter());
        let gaps = libraries.into_iter().chain(self.lack_of_lombok());
        self.failures.iter().cloned().chain(gaps.map(|gap| gap.to_string())).collect()
    }

    /// Gaps for the files whose errors may come only from what is missing. A file with no such
    /// error did not need it.
    pub fn doubts_about(&self, report: &[FileDiagnostics], are_compared: bool) -> Vec<Gap> {
        let mut by_cause = IndexMap::<String, Gap>::new();
        for FileDiagnostics { file, diagnostics, .. } in report {
            // Two verdicts on one file lack the same libraries.
            let errors = diagnostics.iter().filter(|found| found.severity == 1 && !are_compared);
            let errors: Vec<_> = errors.collect();
            let doubt = self.doubt_about(&file.path, &errors);
            if let Some(doubt) = doubt.or_else(|| self.doubt_about_version(&file.path)) {
                by_cause
                    .entry(doubt.to_string())
                    .or_insert(doubt)
                    .paths
                    .push(file.name.to_string());
            }
        }
        by_cause.into_values().collect()
    }

    fn doubt_about(&self, file: &Utf8Path, errors: &[&Diagnostic]) -> Option<Gap> {
        let any_says = |words: &str| errors.iter().any(|error| error.message.contains(words));
        if file.ends_with(MODULE_INFO) {
            let gap = Gap::new(
                GapKind::Unsupported,
                "Only the syntax of a module declaration is checked.",
            );
            return Some(gap.remedy("Run the build to be sure."));
        }
        errors.first()?;

        let has_unknown_name = any_says("cannot be resolved") || any_says("missing type");
        let libraries = self.lack_of_libraries(self.compilation_of(file).into_iter());
        let known_cause = libraries.filter(|_| has_unknown_name).or_else(|| self.lack_of_lombok());

        let lacks_a_class =
            any_says("The import ") && has_unknown_name || any_says("indirectly referenced");
        known_cause.or_else(|| lacks_a_class.then(|| self.lack_of_unknown_cause()))
    }

    /// jdtls then takes the latest Java, and so passes code that is too new for the build.
    fn doubt_about_version(&self, file: &Utf8Path) -> Option<Gap> {
        let why = self.compilation_of(file)?.doubt_about_version()?;
        let message = format!("The build's version of Java is not known, since {why}.");
        Some(if self.is_trusted {
            Gap::new(GapKind::Unchecked, message).remedy(self.remedy_with_trust())
        } else {
            Gap::new(GapKind::Untrusted, message).remedy("Run `asklsp trust`.")
        })
    }

    fn remedy_with_trust(&self) -> &str {
        self.failures.first().map_or("Mend the build.", String::as_str)
    }

    fn lack_of_unknown_cause(&self) -> Gap {
        let message =
            "jdtls cannot find a class that a file needs, and so cannot see all its errors.";
        let remedy = match self.failures.first() {
            Some(failure) => failure,
            None if self.is_trusted => "Check such a file by its path, and mend its first error.",
            None => "If the build generates the class, run the build once, or `asklsp trust`.",
        };
        Gap::new(GapKind::Setup, message).remedy(remedy)
    }

    fn lack_of_libraries<'a>(&self, users: impl Iterator<Item = &'a Compilation>) -> Option<Gap> {
        let missing = users.flat_map(|compilation| &compilation.missing);
        let names: BTreeSet<_> =
            missing.map(|missing| missing.name.trim_end_matches('.')).collect();
        names.first()?;

        let examples: Vec<_> = names.iter().copied().take(MAX_NAMED).collect();
        let more = if names.len() > MAX_NAMED {
            format!(" and {} more", names.len() - MAX_NAMED)
        } else {
            String::new()
        };
        let message = format!("jdtls lacks {}{more}.", examples.join(", "));
        Some(if self.is_trusted {
            Gap::new(GapKind::Unchecked, message).remedy(self.remedy_with_trust())
        } else {
            let remedy = self.failures.first().map_or(RUN_OR_TRUST, String::as_str);
            Gap::new(GapKind::Untrusted, message).remedy(remedy)
        })
    }

    fn lack_of_lombok(&self) -> Option<Gap> {
        let name = &self.missing_lombok.as_ref()?.name;
        let message = format!("jdtls sees what Lombok adds only with {name} or later.");
        let remedy = format!("Run `mvn dependency:get -Dartifact={name}`.");
        Some(Gap::new(GapKind::Unchecked, message).remedy(remedy))
    }
}

/// The files below `root` that are not ignored, and its jars even if they are.
fn paths_in(root: &Utf8Path, files: &Files) -> Vec<Utf8PathBuf> {
    let all = files.all();
    let is_a_library = |name: &Utf8Path| name.extension() == Some("jar") && !build::is_output(name);
    let wanted = all.iter().filter(|file| !file.external || is_a_library(&file.name));

    let mut paths: BTreeSet<_> = wanted.map(|file| file.path.clone()).collect();
    paths.retain(|path| path.starts_with(root));
    paths.extend(patterns::expand(root, "lib/*.jar"));
    paths.into_iter().collect()
}

/// A build's files can name any folder, and a link can lead anywhere. In a copy, one may lead back.
fn stays_in_the_checkout(folder: &Utf8Path, plan: &Plan) -> bool {
    let is_inside =
        |real: Utf8PathBuf| plan.launch.read_only.iter().any(|top| real.starts_with(top));
    folder.starts_with(&plan.project.root)
        && !folder.iter().any(|part| part == "..")
        && disk::real_path(folder).map_or(true, is_inside)
}
