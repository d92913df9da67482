//! The flags that every command shares, read once.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use asklsp_engine::{Home, Operation, Query, Style, enclosing_root};
use clap::ArgMatches;

use crate::client::{Mode, WorkspaceClient};

/// Less than this would not hold a header and a summary.
const MIN_CHARS: usize = 500;

pub struct Options {
    pub json: bool,
    pub quiet: bool,
    pub timeout: Option<f64>,
    pub style: Style,
    pub matches: ArgMatches,
}

impl Options {
    pub fn new(matches: ArgMatches) -> Options {
        let max_chars = matches
            .get_one("max-chars")
            .map_or(Style::default().max_chars, |&it| MIN_CHARS.max(it));
        Options {
            json: matches.get_flag("json"),
            quiet: matches.get_flag("quiet"),
            timeout: matches.get_one("timeout").copied(),
            style: Style { max_chars, colour: false },
            matches,
        }
    }

    pub fn flag(&self, name: &str) -> bool {
        self.matches.get_flag(name)
    }

    pub fn texts(&self, name: &str) -> Vec<String> {
        self.matches.get_many::<String>(name).into_iter().flatten().cloned().collect()
    }

    pub fn client(&self) -> Result<WorkspaceClient> {
        self.client_from(None)
    }

    /// The workspace is `--root`, else the one that encloses `folder` or the current one.
    pub fn client_from(&self, folder: Option<&Path>) -> Result<WorkspaceClient> {
        let root = match self.matches.get_one::<PathBuf>("root") {
            Some(root) => {
                dunce::canonicalize(root).with_context(|| format!("--root {}", root.display()))?
            }
            None => enclosing_root(folder.unwrap_or(".".as_ref())).context("the current folder")?,
        };
        ensure!(root.is_dir(), "--root {} is not a folder", root.display());
        let home =
            Home::from_env().context("set ASKLSP_HOME to a folder for asklsp's own files")?;
        Ok(WorkspaceClient::new(
            root,
            home,
            if self.flag("no-daemon") { Mode::InProcess } else { Mode::PreferDaemon },
        ))
    }

    pub fn query(&self, operation: Operation, arguments: Vec<String>, root: &Path) -> Query {
        let (mut query, matches) = (Query::new(operation, arguments), &self.matches);
        query.depth = matches.get_one("depth").copied();
        query.within = self.texts("path");
        query.no_tests = self.flag("no-tests");
        query.kind = matches.get_one("kind").copied();
        query.severity = matches.get_one("severity").copied();
        query.limit = matches.get_one("limit").copied();
        query.offset = matches.get_one("offset").copied();
        query.timeout = self.timeout;
        query.cwd = dunce::canonicalize(".")
            .ok()
            .filter(|cwd| cwd.starts_with(root) && cwd != root && cwd.to_str().is_some());
        query
    }
}
