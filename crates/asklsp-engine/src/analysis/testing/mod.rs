//! A workspace in memory, whose servers follow a script.
//!
//! In a fixture, `//- path` starts a file and `‹tag›` names the position that follows it.

mod history;
mod servers;

use std::{collections::BTreeMap, rc::Rc, sync::Arc, time::Duration};

use asklsp_text::Unit;
use camino::Utf8Path;
use tokio::time::Instant;

use self::history::ScriptedHistory;
pub(crate) use self::servers::{Reply, Script, extent};
use super::{
    Filter, Scope,
    problems::{OldProblems, Past},
};
use crate::{
    api::{
        Answer, Error, Findings, Found, GapKind, Gaps, Notes, Operation, Result,
        limits::MAX_FILE_BYTES,
    },
    config::Config,
    files::{Boundary, File, Files, Reader, Site, SiteKey},
};

const ROOT: &str = if cfg!(windows) { r"C:\workspace" } else { "/workspace" };
const EXPORT_ROOT: &str = if cfg!(windows) { r"C:\export" } else { "/export" };
const TIMEOUT: Duration = Duration::from_secs(50);

pub(crate) struct Fixture {
    pub script: Rc<Script>,
    contents: Vec<Arc<File>>,
    earlier: Vec<Arc<File>>,
    old_problems: OldProblems,
    _on_disk: Vec<tempfile::NamedTempFile>,
}

/// A value, and the answer that its gaps would make.
pub(crate) struct Outcome<T> {
    pub value: T,
    pub answer: Answer,
}

type Marks = BTreeMap<String, Vec<SiteKey>>;

fn parse(fixture: &str, root: &str) -> (Vec<Arc<File>>, Marks) {
    let mut files = Vec::new();
    let mut marks = Marks::new();
    for (name, marked) in testkit::fixture::files(fixture) {
        let (text, in_file) = testkit::fixture::strip_marks(marked);
        let mut file = File::in_memory(Utf8Path::new(root).join(name), name.into(), text.into());
        file.external = name.split('/').any(|folder| matches!(folder, "site-packages" | "dist"));

        let text = file.text().unwrap();
        for mark in in_file {
            let offset = text.offset(mark.line as u32 - 1, mark.column as u32 - 1, Unit::Scalar);
            marks.entry(mark.tag).or_default().push(SiteKey { file: name.into(), offset });
        }
        files.push(Arc::new(file));
    }
    (files, marks)
}

impl Fixture {
    /// Files under `site-packages` or `dist` are ignored ones.
    pub fn new(fixture: &str) -> Fixture {
        let (contents, marks) = parse(fixture, ROOT);
        Fixture {
            script: Rc::new(Script::new(marks)),
            earlier: contents.clone(),
            contents,
            old_problems: OldProblems::default(),
            _on_disk: Vec::new(),
        }
    }

    /// A workspace that was `before` at its last commit.
    pub fn changed(before: &str, after: &str) -> Fixture {
        Fixture { earlier: parse(before, ROOT).0, ..Fixture::new(after) }
    }

    /// Adds a file that is too large to be read. It was the same at the last commit.
    pub fn with_unreadable(mut self, name: &str) -> Fixture {
        let sparse = tempfile::NamedTempFile::new().unwrap();
        sparse.as_file().set_len(MAX_FILE_BYTES + 1).unwrap();
        let path = Utf8Path::from_path(sparse.path()).unwrap().to_owned();

        let mut file = File::on_disk(
            path,
            name.into(),
            &sparse.as_file().metadata().unwrap(),
            false,
            Arc::default(),
        );
        file.grammar = asklsp_syntax::Grammar::for_path(name.as_ref());
        let file = Arc::new(file);
        self.contents.push(file.clone());
        self.earlier.push(file);
        self._on_disk.push(sparse);
        self
    }

    pub fn file(&self, name: &str) -> &Arc<File> {
        self.contents.iter().find(|file| file.name.as_str() == name).unwrap()
    }

    /// The name at the one position with this tag.
    pub async fn site(&self, scope: &Scope<'_>, tag: &str) -> Site {
        let [key] = self.script.marked(tag) else { panic!("`{tag}` does not mark one position") };
        let source = scope.files.source(self.file(key.file.as_str())).await.unwrap();
        source.name_at(key.offset)
    }

    /// The positions with these tags, in order.
    pub fn keys(&self, tags: &[&str]) -> Vec<SiteKey> {
        let mut keys: Vec<_> =
            tags.iter().flat_map(|tag| self.script.marked(tag)).cloned().collect();
        keys.sort();
        keys
    }

    /// Runs one step of analysis, as a query would.
    pub async fn try_run<T>(
        &self,
        step: impl AsyncFnOnce(&Scope<'_>, Past<'_>) -> Result<Found<T>>,
    ) -> Result<Outcome<T>> {
        let config = Arc::new(Config::built_in());
        let files = Arc::new(Files::in_memory(ROOT.into(), self.contents.clone()));
        let reader = Reader::new(files.clone(), config.clone());
        let boundary = Boundary {
            files: &files,
            config: &config,
            origin: &files.root,
            cwd: None,
            state: ROOT.into(),
            config_file: "".into(),
        };
        let notes = Notes::default();
        let scope = Scope {
            files: &reader,
            servers: &self.script.servers(files.clone(), config.clone()),
            config: &config,
            boundary: &boundary,
            filter: &Filter::default(),
            notes: &notes,
            deadline: Instant::now() + TIMEOUT,
        };
        let history = ScriptedHistory {
            earlier: &self.earlier,
            present: &self.contents,
            script: &self.script,
        };

        let mut gaps = Gaps::new();
        let value =
            step(&scope, Past { history: &history, problems: &self.old_problems, since: None })
                .await?
                .take(&mut gaps);
        reader.finish().take(&mut gaps);

        let mut answer = Answer::new(Operation::References, gaps.with(Findings::default()));
        answer.notes.extend(notes.take());
        Ok(Outcome { value, answer })
    }

    pub async fn run<T>(
        &self,
        step: impl AsyncFnOnce(&Scope<'_>, Past<'_>) -> Result<Found<T>>,
    ) -> Outcome<T> {
        self.try_run(step).await.unwrap_or_else(|error: Error| panic!("{error:?}"))
    }
}

impl<T> Outcome<T> {
    /// The kind of each gap, with its paths.
    pub fn gaps(&self) -> Vec<(GapKind, String)> {
        self.answer.gaps.iter().map(|gap| (gap.kind, gap.paths.join(" "))).collect()
    }

    /// The value, which must have no gap.
    #[track_caller]
    pub fn whole(self) -> T {
        assert_eq!(self.answer.gaps, []);
        self.value
    }

    /// The value, which must have just these gaps, each with a remedy.
    #[track_caller]
    pub fn with_gaps(self, wanted: &[(GapKind, &str)]) -> T {
        let wanted: Vec<_> =
            wanted.iter().map(|(kind, paths)| (*kind, paths.to_string())).collect();
        assert_eq!(self.gaps(), wanted, "{:#?}", self.answer.notes);
        assert!(self.answer.gaps.iter().all(|gap| gap.remedy.is_some()), "{:#?}", self.answer.gaps);
        self.value
    }
}
