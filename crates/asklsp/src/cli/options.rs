//! The flags that every command shares. The doc comments on the fields are the help.

use std::{
    num::ParseFloatError,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use asklsp_engine::{
    Caller, Home, Kind, Role, Severity, Style, enclosing_root, limits::MIN_TEXT_CHARS,
};
use clap::Args;

use crate::client::{Mode, WorkspaceClient};

#[derive(Args)]
#[command(next_help_heading = "Common options")]
pub struct Options {
    /// Print the whole answer as JSON
    #[arg(long, global = true)]
    pub json: bool,

    /// Print only the summary
    #[arg(long, short, global = true)]
    pub quiet: bool,

    /// The workspace [default: the enclosing git work tree]
    #[arg(long, global = true, value_name = "DIR")]
    root: Option<PathBuf>,

    /// Take this folder into the workspace too
    #[arg(long = "add-root", global = true, value_name = "DIR")]
    further_roots: Vec<PathBuf>,

    /// Give what is known by then [default: 50]
    #[arg(long, global = true, value_name = "SECONDS", value_parser = parse_seconds)]
    pub timeout: Option<f64>,

    /// Give at most N results
    #[arg(long, global = true, value_name = "N")]
    pub limit: Option<usize>,

    /// Skip the first N results
    #[arg(long, global = true, value_name = "N")]
    pub offset: Option<usize>,

    /// Follow callers or callees N levels
    #[arg(long, global = true, value_name = "N")]
    pub depth: Option<usize>,

    /// Keep only results in this file, folder or glob
    #[arg(long = "path", global = true, value_name = "GLOB")]
    pub paths: Vec<String>,

    /// Leave out results in tests
    #[arg(long, global = true)]
    pub no_tests: bool,

    /// Keep only symbols of this kind, such as class or method
    #[arg(long, global = true)]
    pub kind: Option<Kind>,

    /// The mildest problem to report [default: warning]
    #[arg(long, global = true, value_name = "LEVEL")]
    pub severity: Option<Severity>,

    /// For `check`: try this unified diff without applying it; `-` reads standard input
    #[arg(long, global = true, value_name = "FILE")]
    pub patch: Option<PathBuf>,

    /// For `refs`: keep only each declaration, import, call, write or read
    #[arg(long, global = true)]
    pub role: Option<Role>,

    /// Show N lines on each side of a reference or a call
    #[arg(long, short = 'C', global = true, value_name = "N")]
    pub context: Option<usize>,

    /// For `refs`: list the matches in comments, strings and other files
    #[arg(long, global = true)]
    pub mentions: bool,

    /// Print calls or types as a Mermaid diagram
    #[arg(long, global = true)]
    pub mermaid: bool,

    /// The length of the text [default: 8000]
    #[arg(long, global = true, value_name = "N")]
    max_chars: Option<usize>,

    /// Run servers in this process
    #[arg(long, global = true)]
    no_daemon: bool,
}

impl Options {
    pub fn style(&self) -> Style {
        let max_chars = self.max_chars.unwrap_or(Style::default().max_chars);
        Style { max_chars: max_chars.max(MIN_TEXT_CHARS), colour: false }
    }

    pub fn caller(&self, name: impl Into<String>) -> Result<Caller> {
        let mut caller = Caller::named(name);
        for root in &self.further_roots {
            let real = asklsp_text::path::canonicalize(root);
            caller.roots.push(real.with_context(|| format!("--add-root {}", root.display()))?);
        }
        Ok(caller)
    }

    /// Whether the user has said which folder the workspace is.
    pub fn has_root(&self) -> bool {
        self.root.is_some()
    }

    /// The workspace is `--root`, else the one that encloses the current folder.
    pub fn client(&self) -> Result<WorkspaceClient> {
        self.client_from(Path::new("."))
    }

    /// The workspace is `--root`, else the one that encloses `folder`.
    pub fn client_from(&self, folder: &Path) -> Result<WorkspaceClient> {
        let root = match &self.root {
            Some(root) => asklsp_text::path::canonicalize(root)
                .with_context(|| format!("--root {}", root.display()))?,
            None => enclosing_root(folder).context("the current folder")?,
        };
        ensure!(root.is_dir(), "--root {} is not a folder", root.display());

        let home =
            Home::from_env().context("set ASKLSP_HOME to a folder for asklsp's own files")?;
        let mode = if self.no_daemon { Mode::InProcess } else { Mode::PreferDaemon };

        Ok(WorkspaceClient::new(root, home, mode))
    }
}

/// JSON has no infinity or NaN, so they become 0, which the engine refuses and audits.
fn parse_seconds(text: &str) -> Result<f64, ParseFloatError> {
    let seconds: f64 = text.parse()?;
    Ok(if seconds.is_finite() { seconds } else { 0.0 })
}
