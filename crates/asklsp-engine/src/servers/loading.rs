//! Describes a project to a server that cannot load it well by itself.

use std::{io, sync::Arc};

use asklsp_client::{Client, FileChange, Spec};
use camino::Utf8Path;

use super::{
    FileDiagnostics, cargo_fallback, java_project::JavaProject, plan::Plan,
    typescript_projects::TypeScriptProjects,
};
use crate::{api::Gap, config::BuildTool, files::Files, language::rust::own_crates};

/// How one run of a server came by its project.
pub(super) enum Loaded {
    ByItself,
    /// Without their dependencies, for this reason.
    OwnCrates(Gap),
    Java(Box<JavaProject>),
    TypeScript(TypeScriptProjects),
}

impl Loaded {
    /// Changes `spec` as that needs.
    pub async fn prepare(plan: &Arc<Plan>, files: &Files, spec: &mut Spec) -> io::Result<Loaded> {
        Ok(match plan.config().project.build_tool {
            BuildTool::None => Loaded::ByItself,
            BuildTool::Cargo => {
                let lack = cargo_fallback::load_own_crates(plan, spec).await;
                lack.map_or(Loaded::ByItself, Loaded::OwnCrates)
            }
            BuildTool::Java => Loaded::Java(JavaProject::load(plan, files, spec).await?.into()),
            BuildTool::TypeScript => {
                Loaded::TypeScript(TypeScriptProjects::new(files.root.clone()))
            }
        })
    }

    /// Gives the server what it needs before it is shown a file.
    pub fn prepare_for(&self, path: &Utf8Path, client: &Client) {
        if let Loaded::TypeScript(projects) = self {
            projects.show_those_of(path, client);
        }
    }

    /// Whether the server has our description in place of this file's text.
    pub fn stands_in_for(&self, path: &Utf8Path) -> bool {
        matches!(self, Loaded::TypeScript(projects) if projects.has_translated(path))
    }

    /// The codes of the server's errors in a file that are none to its build.
    pub fn false_errors(&self, path: &Utf8Path) -> Vec<&'static str> {
        match self {
            Loaded::TypeScript(projects) => projects.newer_errors(path),
            _ => Vec::new(),
        }
    }

    /// A server that was given its project does not read it anew.
    pub fn is_outdated_by<'a>(
        &self,
        mut changes: impl Iterator<Item = (&'a Utf8Path, FileChange)>,
        plan: &Plan,
        files: &Files,
    ) -> bool {
        match self {
            Loaded::ByItself => false,
            Loaded::OwnCrates(_) => changes.any(|(path, change)| {
                plan.config().project.is_manifest(path.file_name().unwrap_or_default())
                    || change != FileChange::Changed && own_crates::may_be_a_target(path)
            }),
            Loaded::Java(project) => changes.any(|(path, _)| project.is_outdated_by(path, files)),
            // A configuration can extend a file of any name, and a catalog can pin the compiler.
            Loaded::TypeScript(projects) => {
                changes.any(|(path, _)| matches!(path.extension(), Some("json" | "yaml")))
                    && projects.are_outdated()
            }
        }
    }

    /// What keeps the server from seeing everything, each with its remedy.
    pub fn limitations(&self) -> Vec<String> {
        match self {
            Loaded::ByItself | Loaded::TypeScript(_) => Vec::new(),
            Loaded::OwnCrates(gap) => vec![gap.to_string()],
            Loaded::Java(project) => project.limitations(),
        }
    }

    /// Whether the build is known not to compile a file.
    pub fn leaves_out(&self, path: &Utf8Path) -> bool {
        matches!(self, Loaded::Java(project) if project.leaves_out(path))
    }

    /// Whether the server has code that was generated from a file, and so from its text on disk.
    pub fn generates_from(&self, path: &Utf8Path) -> bool {
        matches!(self, Loaded::Java(project) if project.generates_from(path))
    }

    /// Why some of the server's verdicts may be wrong.
    pub fn doubts_about(&self, verdicts: &[FileDiagnostics], are_compared: bool) -> Vec<Gap> {
        match self {
            Loaded::OwnCrates(gap) => vec![gap.clone()],
            Loaded::Java(project) => project.doubts_about(verdicts, are_compared),
            Loaded::TypeScript(projects) if !are_compared => projects.doubts_about(verdicts),
            Loaded::ByItself | Loaded::TypeScript(_) => Vec::new(),
        }
    }
}
