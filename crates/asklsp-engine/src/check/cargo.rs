//! Runs a checker that speaks Cargo's JSON. Its exit is the one sure sign that all was said.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};

use asklsp_client::{
    Diagnostic, Extent, Location,
    process::{Launch, Output},
};
use asklsp_text::Unit;
use serde::Deserialize;

use super::verdict::Verdict;
use crate::{
    context::Context,
    fault::{Fault, Outcome},
    files::{File, Stamp, nanos},
    servers::{Plan, locate},
};

/// After these rustc stops before it checks types: unresolved imports and missing modules.
const EARLY_ERRORS: [&str; 3] = ["E0432", "E0433", "E0583"];

/// File times come from a coarser clock than ours; in nanoseconds.
const CLOCK_SLACK: i64 = 20_000_000;

#[derive(Deserialize, Default)]
#[serde(default)]
struct Line {
    manifest_path: PathBuf,
    filenames: Vec<PathBuf>,
    fresh: bool,
    message: Option<Message>,
}

#[derive(Deserialize)]
struct Message {
    message: String,
    level: String,
    code: Option<Code>,
    spans: Vec<Region>,
    children: Vec<Message>,
}

#[derive(Deserialize)]
struct Code {
    code: String,
}

#[derive(Deserialize)]
struct Region {
    file_name: PathBuf,
    line_start: u32,
    column_start: u32,
    is_primary: bool,
    label: Option<String>,
    expansion: Option<Box<Expansion>>,
}

#[derive(Deserialize)]
struct Expansion {
    span: Region,
}

pub(super) async fn check(context: &Context, plan: &Arc<Plan>) -> Outcome<Verdict> {
    let (Some(mut launch), Some(checker)) = (plan.checker.clone(), &plan.row.checker) else {
        return Ok(Verdict::default());
    };
    let is_export = !Arc::ptr_eq(&context.files, &context.shared.files);
    launch.args.extend_from_slice(if is_export {
        &checker.baseline_args
    } else {
        &checker.present_args
    });
    plan.prepare().map_err(failed)?;
    let (mark, started) = (plan.data.join("checked"), nanos(SystemTime::now()));
    let last_run = fs::read_to_string(&mark).ok().and_then(|text| text.parse().ok()).unwrap_or(0);
    let (mut output, mut lines) = run(context, &launch).await?;
    // Cargo goes by modification times, and so misses a write that sets one back.
    let is_backdated = |stamp: Stamp| stamp.changed >= last_run && stamp.is_backdated();
    let sources = context.files.all();
    let sources = || sources.iter().filter(|it| plan.row.language_id(it.file_name()).is_some());
    if sources().any(|file| is_backdated(file.stamp)) {
        let reused =
            lines.iter().filter(|line| line.fresh && line.manifest_path.starts_with(&plan.root));
        if reused.flat_map(|line| &line.filenames).filter(|it| fs::remove_file(it).is_ok()).count()
            > 0
        {
            (output, lines) = run(context, &launch).await?;
        }
    }
    _ = fs::write(mark, (started - CLOCK_SLACK).to_string());

    let mut verdict = Verdict {
        unchecked_because: Some("no crate that was compiled includes it"),
        ..Verdict::default()
    };
    let mut compiled = BTreeSet::new();
    for line in lines.into_iter().filter(|line| line.manifest_path.starts_with(&context.files.root))
    {
        compiled.extend(line.filenames.iter().flat_map(|artifact| inputs_of(artifact)));
        let Some(message) = line.message else { continue };
        if message.level.starts_with("error") {
            let is_early = |code: &Code| EARLY_ERRORS.contains(&code.code.as_str());
            verdict.stopped_early |=
                !message.spans.is_empty() && message.code.as_ref().is_none_or(is_early);
        }
        if let Some((path, diagnostic)) = diagnostic(message, &plan.root, &context.files.root)
            && let Some(file) = context.files.at(&path)
        {
            let problem = context.problem(&file, &*context.text(&file)?, diagnostic);
            verdict.problems.push(problem);
        }
    }
    if !output.success
        && verdict.problems.iter().all(|it| it.severity != Some(crate::Severity::Error))
    {
        return Err(failed(output.stderr));
    }
    // A library and its tests are compiled apart, and report the same problem.
    verdict.problems.sort_by(|a, b| (a.place(), &a.message).cmp(&(b.place(), &b.message)));
    verdict.problems.dedup_by(|a, b| (a.place(), &a.message) == (b.place(), &b.message));
    if let Some(build) = launch.env.get("CARGO_TARGET_DIR").filter(|_| !output.success) {
        // A target that fails is no artifact, but leaves its rule all the same.
        let rules =
            ["debug/deps/*.d", "*/debug/deps/*.d"].map(|it| locate::paths(build.as_ref(), it));
        let is_new = |rule: &&PathBuf| {
            Stamp::at(rule).is_some_and(|it| it.modified >= started - CLOCK_SLACK)
        };
        compiled.extend(rules.iter().flatten().filter(is_new).flat_map(|rule| inputs_in(rule)));
    }
    let compiled = compiled.iter().map(|input| plan.root.join(input));
    let compiled = compiled.filter(|path| path.starts_with(&context.files.root));
    verdict.checked =
        compiled.filter_map(|path| Some(context.files.at(&path)?.name.clone())).collect();
    verdict.checked.extend(verdict.problems.iter().map(|problem| problem.path.as_str().into()));
    // What depends on a crate that fails is not compiled at all.
    let is_skipped = |file: &Arc<File>| {
        !file.external && file.path.starts_with(&plan.root) && !verdict.checked.contains(&file.name)
    };
    verdict.stopped_early |= !output.success && sources().any(is_skipped);
    Ok(verdict)
}

fn failed(why: impl std::fmt::Display) -> Fault {
    Fault::Unavailable(format!("`cargo check` failed: {why}"))
}

/// In a task of its own, so that a long build goes on past the deadline.
async fn run(context: &Context, launch: &Launch) -> Outcome<(Output, Vec<Line>)> {
    let (launch, stopping) = (launch.clone(), context.shared.stopping.clone());
    let task = async {
        let turn = context.shared.checker_turn.clone().lock_owned().await;
        let output = async move { (stopping.run_until_cancelled(launch.output()).await, turn).0 };
        tokio::spawn(output).await.ok().flatten()
    };
    let finished = tokio::time::timeout_at(context.deadline, task).await.ok().flatten();
    let late = || {
        Fault::Unavailable(
            "Time ran out while `cargo check` is building; it goes on, so ask again.".into(),
        )
    };
    let output = finished.ok_or_else(late)?.map_err(failed)?;
    let lines = output.stdout.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    Ok((output, lines))
}

/// The files that went into an artifact, from the Makefile rule that rustc leaves beside it.
fn inputs_of(artifact: &Path) -> Vec<PathBuf> {
    let Some(folder) = artifact.parent() else { return Vec::new() };
    match artifact.file_stem().unwrap_or_default().to_string_lossy().strip_prefix("lib") {
        Some(name) => inputs_in(&folder.join(format!("{name}.d"))),
        // A build script is alone in its folder, under another name.
        None => locate::paths(folder, "*.d").iter().take(2).flat_map(|it| inputs_in(it)).collect(),
    }
}

fn inputs_in(rule: &Path) -> Vec<PathBuf> {
    let text = fs::read_to_string(rule).unwrap_or_default();
    text.lines()
        .filter_map(|line| Some(line.strip_suffix(':')?.replace("\\ ", " ").into()))
        .collect()
}

fn diagnostic(message: Message, root: &Path, workspace: &Path) -> Option<(PathBuf, Diagnostic)> {
    let location = |region: &Region| {
        // Inside another crate's macro, the place to show is where it was used.
        let mut outward =
            std::iter::successors(Some(region), |it| Some(&it.expansion.as_ref()?.span));
        let own = outward.find(|it| {
            root.join(&it.file_name).starts_with(workspace) && root.join(&it.file_name).is_file()
        });
        let (region, start) = own.map(|it| (it, (it.line_start, it.column_start)))?;
        Some(Location {
            resource: asklsp_client::Resource::File(crate::bridge::utf8(
                root.join(&region.file_name),
            )),
            extent: Extent::between(start, start, Unit::Scalar),
        })
    };
    let primary = message.spans.iter().find(|region| region.is_primary)?;
    let Location { resource, extent } = location(primary)?;
    let path = crate::bridge::path_of(&resource);
    let labels = message
        .spans
        .iter()
        .filter(|it| !it.is_primary)
        .filter_map(|it| Some((location(it)?, it.label.clone()?)));
    let notes = message
        .children
        .iter()
        .filter_map(|note| Some((location(note.spans.first()?)?, note.message.clone())));
    let related = labels.chain(notes).collect();
    let text = primary
        .label
        .as_ref()
        .map_or(message.message.clone(), |it| format!("{}: {it}", message.message));
    let severity = match message.level.as_str() {
        "warning" => 2,
        "note" | "help" | "failure-note" => 3,
        _ => 1,
    };
    Some((
        path,
        Diagnostic {
            extent,
            severity,
            message: text,
            code: message.code.map(|it| it.code),
            related,
        },
    ))
}
