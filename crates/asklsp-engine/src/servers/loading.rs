//! Describes a project to a server that cannot load it well by itself.

use std::{io, sync::Arc};

use asklsp_client::{FileChange, Spec};
use camino::Utf8Path;

use super::{FileDiagnostics, cargo_fallback, java_project::JavaProject, plan::Plan};
use crate::{api::Gap, config::BuildTool, files::Files, language::rust::own_crates};

/// How one run of a server came by its project.
pub(super) enum Loaded {
    ByItself,
    /// Without their dependencies, for this reason.
    OwnCrates(Gap),
    Java(Box<JavaProject>),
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
        })
    }

    /// A server that was given its project does not read it anew.
    pub fn is_outdated_by(
        &self,
        path: &Utf8Path,
        change: FileChange,
        plan: &Plan,
        files: &Files,
    ) -> bool {
        match self {
            Loaded::ByItself => false,
            Loaded::OwnCrates(_) => {
                plan.config().project.is_manifest(path.file_name().unwrap_or_default())
                    || change != FileChange::Changed && own_crates::may_be_a_target(path)
            }
            Loaded::Java(project) => project.is_outdated_by(path, files),
        }
    }

    /// What keeps the server from seeing everything, each with its remedy.
    pub fn limitations(&self) -> Vec<String> {
        match self {
            Loaded::ByItself => Vec::new(),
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
            Loaded::ByItself => Vec::new(),
        }
    }
}
