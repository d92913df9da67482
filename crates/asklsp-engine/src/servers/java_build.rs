//! Has Maven or Gradle describe a build, and generate its sources.
//!
//! Both write beside the files that they read, so they run in a copy. A copy is kept with what was
//! said of it, and serves for as long as the files that this rests on are the same.

use std::{collections::BTreeSet, fs, io, sync::Arc, time::Duration};

use asklsp_client::process::{Launch, Output};
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::{environment::SearchPath, plan::Plan};
use crate::{
    files::{Files, blocking},
    history::credentials::may_hold_credentials,
    language::jvm::build::{
        self, Build, Compilation, Effort, Missing, Tool, gradle,
        inputs::{self, Inputs},
        maven,
    },
    storage::{disk, home},
};

const TIME_LIMIT: Duration = Duration::from_secs(900);
/// One each for the workspace, its earlier state and a patch, and one to come back to.
const COPIES_KEPT: usize = 4;
const COPY: &str = "copy";
const LEASE: &str = "lease";
const DESCRIPTION: &str = "description.json";

#[derive(Serialize, Deserialize)]
pub(super) struct Description {
    pub compilations: Vec<Compilation>,
    inputs: Inputs,
    /// What went wrong on the way. Some compilations may then be absent.
    pub failure: Option<String>,
    /// The files that were inputs, by their paths from the top of the build.
    input_names: BTreeSet<Utf8PathBuf>,
    /// That of those, as they were in the copy.
    digest: u64,
    copy: Utf8PathBuf,
    /// Keeps the copy from being removed, since a server reads what was generated there.
    #[serde(skip)]
    lease: Option<fs::File>,
}

/// The files of one build, by their paths from its top.
#[derive(Clone)]
struct Sources {
    top: Utf8PathBuf,
    names: Arc<[Utf8PathBuf]>,
    /// The variables that can change what the build does.
    env: String,
}

/// The paths that it gives are the checkout's, but for those of what was generated.
pub(super) async fn describe(build: &Build, plan: &Plan, files: &Files) -> io::Result<Description> {
    let sources = Sources::of(build, plan, files);
    let store =
        plan.build_folder.join("java").join(home::key(files.name_of(&build.folder).as_str()));

    let (lock, kept) = {
        let (store, sources) = (store.clone(), sources.clone());
        blocking(move || (disk::lock(store.with_extension("lock")), find_kept(&store, &sources)))
            .await
    };
    let _lock = lock?;

    let mut description = match kept {
        Some(description) => description,
        None => describe_afresh(build.tool, plan, &sources, store).await?,
    };
    description.lead_back_to(&sources);

    let lease = disk::open_private(description.copy.with_file_name(LEASE).as_std_path())?;
    lease.lock_shared()?;
    description.lease = Some(lease);
    Ok(description)
}

fn find_kept(store: &Utf8Path, sources: &Sources) -> Option<Description> {
    newest_first(store).into_iter().find_map(|folder| {
        let bytes = fs::read(folder.join(DESCRIPTION)).ok()?;
        let kept: Description = serde_json::from_slice(&bytes).ok()?;

        let jars = kept.compilations.iter().flat_map(|compilation| &compilation.class_path);
        let mut libraries = jars.filter(|jar| !jar.starts_with(&kept.copy));
        let still_holds = libraries.all(|jar| jar.exists())
            && sources.digest(&kept.inputs, &sources.top) == kept.digest;

        // Writing it again makes its folder the newest.
        (still_holds && disk::replace(folder.join(DESCRIPTION), &bytes).is_ok()).then_some(kept)
    })
}

fn newest_first(store: &Utf8Path) -> Vec<Utf8PathBuf> {
    let entries = store.read_dir_utf8().into_iter().flatten().flatten();
    let mut folders: Vec<_> = entries.map(|entry| entry.into_path()).collect();
    folders.sort_by_cached_key(|folder| folder.metadata().and_then(|own| own.modified()).ok());
    folders.reverse();
    folders
}

async fn describe_afresh(
    tool: Tool,
    plan: &Plan,
    sources: &Sources,
    store: Utf8PathBuf,
) -> io::Result<Description> {
    let original = sources.clone();
    let copy = blocking(move || original.copy_into(&store)).await?;

    let mut outcome = run(tool, plan, &copy, Effort::Describing).await?;
    let has_processors = inputs::any_generates_sources(&outcome.compilations);
    // A processor can call code that the build has just compiled.
    let must_compile = has_processors && !plan.is_of_a_patch;
    if must_compile || outcome.has_skipped_a_generator {
        let effort = if must_compile { Effort::Compiling } else { Effort::Generating };
        outcome = run(tool, plan, &copy, effort).await?;
    }
    if has_processors && !must_compile {
        let name = "what annotation processors would make of the patch".into();
        let missing = Missing { name, places: Vec::new() };
        outcome.compilations.iter_mut().for_each(|each| each.missing.push(missing.clone()));
    }
    if !must_compile && sources.names.iter().any(|name| inputs::is_in_another_language(name)) {
        keep_classes_of_other_languages(&mut outcome.compilations)?;
    }

    let sources = sources.clone();
    blocking(move || record(outcome, &sources, copy, must_compile)).await
}

/// One that has failed is not kept, so that it is tried again when the server next starts.
fn record(
    Outcome { compilations, failure, .. }: Outcome,
    sources: &Sources,
    copy: Utf8PathBuf,
    ran_processors: bool,
) -> io::Result<Description> {
    let folders = compilations.iter().flat_map(|compilation| &compilation.source_folders);
    let written =
        folders.filter(|folder| folder.strip_prefix(&copy).is_ok_and(|name| !sources.has(name)));
    let mut generated = Vec::new();
    for folder in written {
        generated.extend(build::files_in(folder, "java")?);
    }

    let copied: Vec<_> = sources.names.iter().map(|name| copy.join(name)).collect();
    let inputs = Inputs::new(&copied, &generated, ran_processors);
    let digest = sources.digest(&inputs, &copy);
    let input_names =
        sources.names.iter().filter(|name| inputs.include(&copy, name)).cloned().collect();

    let description =
        Description { compilations, inputs, failure, input_names, digest, copy, lease: None };
    let lacks_nothing = description.compilations.iter().all(|each| each.missing.is_empty());
    if description.failure.is_none() && lacks_nothing {
        disk::replace(
            description.copy.with_file_name(DESCRIPTION),
            &serde_json::to_vec(&description)?,
        )?;
    }
    Ok(description)
}

/// No Java was compiled, so a class among its outputs is from Kotlin or the like. An output stands
/// for its sources, so such classes need a folder of another name.
fn keep_classes_of_other_languages(compilations: &mut [Compilation]) -> io::Result<()> {
    let outputs: Vec<_> = compilations.iter().flat_map(|each| each.outputs.clone()).collect();
    for output in &outputs {
        if build::files_in(output, "class")?.is_empty() {
            continue;
        }
        let moved = output.with_added_extension("other");
        fs::rename(output, &moved)?;

        let users = compilations.iter_mut().filter(|each| each.class_path.contains(output));
        users.for_each(|user| user.class_path.push(moved.clone()));
    }
    Ok(())
}

#[derive(Default)]
struct Outcome {
    compilations: Vec<Compilation>,
    has_skipped_a_generator: bool,
    failure: Option<String>,
}

/// The build's wrapper has the version that it was written for, but may be unable to download it.
async fn run(tool: Tool, plan: &Plan, copy: &Utf8Path, effort: Effort) -> io::Result<Outcome> {
    let commands = match tool {
        Tool::Maven => ["./mvnw", "mvn"],
        Tool::Gradle => ["./gradlew", "gradle"],
    };
    let search_path = SearchPath::of(&plan.launch.env);
    let programs = commands.iter().filter_map(|command| search_path.find(command, copy).next());

    let failure = Some(format!("`{}` is not on PATH", commands[1]));
    let mut outcome = Outcome { failure, ..Outcome::default() };
    for program in programs {
        let args = arguments(tool, copy, effort)?;
        let launch = Launch { program, args, cwd: copy.into(), ..plan.launch.clone() };
        let output = tokio::time::timeout(TIME_LIMIT, launch.output()).await?;

        outcome = match output {
            Ok(output) => read_output(tool, output),
            Err(error) => Outcome { failure: Some(error.to_string()), ..Outcome::default() },
        };
        if !outcome.compilations.is_empty() {
            break;
        }
    }
    Ok(outcome)
}

fn arguments(tool: Tool, copy: &Utf8Path, effort: Effort) -> io::Result<Vec<String>> {
    let script = copy.with_file_name("describe.gradle");
    let arguments = match tool {
        Tool::Maven => [&maven::log::ARGUMENTS, maven::log::arguments_for(effort)].concat(),
        Tool::Gradle => {
            fs::write(&script, gradle::log::INIT_SCRIPT)?;
            let init = ["--init-script", script.as_str()];
            [&init, &gradle::log::ARGUMENTS[..], gradle::log::arguments_for(effort)].concat()
        }
    };
    Ok(arguments.into_iter().map(String::from).collect())
}

fn read_output(tool: Tool, output: Output) -> Outcome {
    let (compilations, logged) = match tool {
        Tool::Maven => {
            (maven::log::compilations(&output.stdout), maven::log::failure(&output.stdout))
        }
        Tool::Gradle => match gradle::log::compilations(&output.stdout) {
            Ok(compilations) => (compilations, gradle::log::failure(&output.stdout)),
            Err(why) => (Vec::new(), Some(why)),
        },
    };

    let failure = logged
        .or((!output.success).then_some(output.stderr))
        .or(compilations.is_empty().then(|| "it described no compilation".into()));
    let has_skipped_a_generator = maven::log::has_skipped_a_generator(&output.stdout);
    Outcome { compilations, has_skipped_a_generator, failure }
}

impl Description {
    /// Whether a file had a part in it, or would have now. `top` is that of the build.
    pub fn rests_on(&self, top: &Utf8Path, file: &Utf8Path) -> bool {
        let Ok(name) = file.strip_prefix(top) else { return false };
        self.input_names.contains(name) || self.inputs.include(top, name)
    }

    /// A source folder that the checkout lacks stays in the copy, if it has anything there.
    fn lead_back_to(&mut self, sources: &Sources) {
        let folders = self.compilations.iter_mut().flat_map(|each| &mut each.source_folders);
        for folder in folders {
            let real = disk::real_path(&*folder).unwrap_or_else(|_| folder.clone());
            let Ok(name) = real.strip_prefix(&self.copy) else { continue };
            if sources.has(name) || !real.exists() && name.iter().any(|part| part == "src") {
                *folder = sources.top.join(name);
            }
        }
    }
}

impl Sources {
    fn of(build: &Build, plan: &Plan, files: &Files) -> Sources {
        let all = files.all();
        let wanted = all.iter().filter(|file| {
            let is_of_no_use =
                file.external && (file.is_too_large() || build::is_output(&file.name));
            !is_of_no_use && !may_hold_credentials(file.name.as_str())
        });
        let names = wanted.filter_map(|file| file.path.strip_prefix(&build.folder).ok());
        let variables = plan.config().supervision.reads_env.iter();
        let env =
            variables.map(|name| format!("{name}={:?} ", plan.launch.env.get(name))).collect();
        Sources { top: build.folder.clone(), names: names.map(Utf8Path::to_owned).collect(), env }
    }

    fn has(&self, folder: &Utf8Path) -> bool {
        self.names.iter().any(|name| name.starts_with(folder))
    }

    /// Of the inputs, as they are below `top`. One that cannot be read counts as empty.
    fn digest(&self, inputs: &Inputs, top: &Utf8Path) -> u64 {
        let mut hasher = Xxh3::new();
        hasher.update(self.env.as_bytes());
        for name in self.names.iter().filter(|name| inputs.include(top, name)) {
            hasher.update(name.as_str().as_bytes());
            hasher.update(&fs::read(top.join(name)).unwrap_or_default());
        }
        hasher.digest()
    }

    /// Makes room in the store, and gives the top of the new copy.
    fn copy_into(&self, store: &Utf8Path) -> io::Result<Utf8PathBuf> {
        for folder in newest_first(store).iter().skip(COPIES_KEPT - 1) {
            if disk::open_private(folder.join(LEASE).as_std_path())?.try_lock().is_ok() {
                disk::remove(folder)?;
            }
        }
        fs::create_dir_all(store)?;
        let folder = tempfile::Builder::new().prefix("run").tempdir_in(store)?.keep();
        let copy = disk::real_path(folder)?.join(COPY);

        for name in self.names.iter() {
            let path = copy.join(name);
            fs::create_dir_all(path.parent().unwrap_or(&copy))?;
            match fs::copy(self.top.join(name), path) {
                // The server hears of that change once it runs.
                Err(error) if disk::is_absent(&error) => {}
                copied => _ = copied?,
            }
        }
        Ok(copy)
    }
}
