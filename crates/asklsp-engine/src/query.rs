//! A question, and who asks it.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use asklsp_text::Kind;
use serde::{Deserialize, Serialize};

use crate::{
    Operation, Severity, Takes,
    fault::Fault,
    limits::{MAX_ARGUMENT_BYTES, MAX_ARGUMENTS, MAX_DEPTH, MAX_TIMEOUT_SECONDS},
};

/// A question about a workspace.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Query {
    /// What is asked.
    pub operation: Operation,
    /// What it is asked about, as [`Operation::takes`] says. A target is `name`,
    /// `Type.method`, `path:name`, `path:line`, `path:line:name` or `path:line:column`.
    pub arguments: Vec<String>,
    /// How many levels of callers or callees to give.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub depth: Option<usize>,
    /// Keeps only results in these files, folders or globs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub within: Vec<String>,
    /// Leaves out results in tests.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub no_tests: bool,
    /// Keeps only symbols of this kind.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kind: Option<Kind>,
    /// The mildest problem to report; by default, warnings.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub severity: Option<Severity>,
    /// The most results to give.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limit: Option<usize>,
    /// How many results to skip.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub offset: Option<usize>,
    /// Seconds after which what is known is given as partial.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeout: Option<f64>,
    /// The folder for paths that start with a dot, or that the workspace's root lacks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cwd: Option<PathBuf>,
    /// Set by an adapter that could not make sense of its input. The query is then refused
    /// with this message, and audited like any other.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub malformed: Option<String>,
    /// Whether it runs in the background, and so must not keep a server busy for long.
    #[serde(skip)]
    pub(crate) unasked: bool,
}

impl Query {
    /// A query with the default options.
    pub fn new<S: Into<String>>(
        operation: Operation,
        arguments: impl IntoIterator<Item = S>,
    ) -> Query {
        Query {
            operation,
            arguments: arguments.into_iter().map(Into::into).collect(),
            depth: None,
            within: Vec::new(),
            no_tests: false,
            kind: None,
            severity: None,
            limit: None,
            offset: None,
            timeout: None,
            cwd: None,
            malformed: None,
            unasked: false,
        }
    }

    pub(crate) fn argument(&self, index: usize) -> &str {
        self.arguments.get(index).map_or("", String::as_str)
    }

    pub(crate) fn validate(&self) -> Result<(), Fault> {
        const TARGET: &str = "one target: name, Type.method, path:name, path:line, \
                              path:line:name or path:line:column";
        let (counts, wanted) = match self.operation.takes() {
            Takes::Target => (1..=1, TARGET.into()),
            Takes::TargetAndName => (2..=2, format!("{TARGET}; and the new name")),
            Takes::Path => (1..=1, "one file or folder".into()),
            Takes::Paths => (0..=MAX_ARGUMENTS, format!("at most {MAX_ARGUMENTS} paths")),
            Takes::Pattern => (0..=1, "part of one name, or nothing".into()),
            Takes::Revision => (0..=1, "one git revision, or nothing".into()),
        };
        let mut texts = self.arguments.iter().chain(&self.within);
        let blank = self.arguments.iter().take(*counts.start()).any(|text| text.trim().is_empty());
        Err(Fault::Invalid(if let Some(message) = &self.malformed {
            message.clone()
        } else if blank || !counts.contains(&self.arguments.len()) {
            format!("`{}` takes {wanted}", self.operation.command())
        } else if texts.any(|text| text.len() > MAX_ARGUMENT_BYTES) {
            format!("an argument is over the limit of {MAX_ARGUMENT_BYTES} bytes")
        } else if self.depth.is_some_and(|depth| !(1..=MAX_DEPTH).contains(&depth)) {
            format!("the depth must be from 1 to {MAX_DEPTH}")
        } else if self.timeout.is_some_and(|limit| !(limit > 0.0 && limit <= MAX_TIMEOUT_SECONDS)) {
            format!("the timeout must be above 0 and at most {MAX_TIMEOUT_SECONDS} seconds")
        } else {
            return Ok(());
        }))
    }
}

/// Takes a line that says what a slow query is waiting for.
pub type Progress = Arc<dyn Fn(String) + Send + Sync>;

/// Who asks.
#[derive(Clone, Serialize, Deserialize)]
pub struct Caller {
    /// The name for the audit log.
    pub name: String,
    /// The environment in which servers are looked for and started.
    pub env: Arc<BTreeMap<String, String>>,
    /// Called about twice a second while a query waits.
    #[serde(skip)]
    pub progress: Option<Progress>,
}

impl Caller {
    /// A caller with this process's environment.
    pub fn named(name: impl Into<String>) -> Caller {
        let env = std::env::vars_os().filter_map(|(key, value)| {
            // Windows spells it `Path`, and ignores case.
            let key = if cfg!(windows) { key.to_ascii_uppercase() } else { key };
            Some((key.into_string().ok()?, value.into_string().ok()?))
        });
        Caller { name: name.into(), env: Arc::new(env.collect()), progress: None }
    }
}
