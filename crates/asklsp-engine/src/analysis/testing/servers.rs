//! Servers that say what a test tells them to, however wrong that is.

use std::{
    cell::{Cell, RefCell},
    collections::{HashMap, HashSet},
    rc::Rc,
    sync::Arc,
};

use asklsp_client::{Diagnostic, Edit, Extent, Location, Resource, ServerSymbol, WorkspaceEdit};
use asklsp_text::{Span, Text, Unit, words};
use async_trait::async_trait;
use camino::Utf8Path;

use super::Marks;
use crate::{
    api::{Error, Found, Gap, GapKind, Gaps, Result},
    config::Config,
    files::{File, Files, Site, SiteKey, Source, WorkspacePath},
    language::builds::BuildEnv,
    servers::{Checker, FileDiagnostics, Job, Project, Report, Request, Semantics, Server},
};

/// What a server does when it is asked about a position. Places are given by their tags.
#[derive(Clone)]
pub(crate) enum Reply {
    At(&'static [&'static str]),
    /// It gives these only once it has the file of each open.
    AtOnceOpen(&'static [&'static str]),
    /// It gives these, and an item that cannot be read.
    AtAndMalformed(&'static [&'static str]),
    /// It gives the first word of the same spelling in the same file.
    AtNamesake,
    Uri(&'static str),
    /// It is too late for the request's own timeout.
    Late,
    /// It never answers.
    Hangs,
    Refuses,
    Crashes,
}

/// Unless told otherwise, a server finds no definitions or references, and has no other request.
///
/// As a checker it knows two errors: the word `BAD`, and `need(name)` where no file has `def name`.
#[derive(Default)]
pub(crate) struct Script {
    marks: Marks,
    replies: RefCell<HashMap<(Request, SiteKey), Reply>>,
    open: RefCell<HashSet<WorkspacePath>>,
    /// The extensions that no server is installed for.
    pub not_installed: RefCell<Vec<&'static str>>,
    /// The edits of a rename: each a tag, a length, and the new text.
    pub edits: RefCell<Vec<(&'static str, u32, &'static str)>>,
    /// The files that the checker passes over without a word.
    pub passes_over: RefCell<Vec<&'static str>>,
    /// Whether the workspace's own checker is too busy for an overlay.
    pub is_busy: Cell<bool>,
    /// Whether imports in an export lead back to the workspace, as with an editable install.
    pub export_sees_workspace: Cell<bool>,
    pub export_fails: Cell<bool>,
    pub exports: Cell<usize>,
}

impl Script {
    pub(super) fn new(marks: Marks) -> Script {
        Script { marks, ..Script::default() }
    }

    pub(super) fn marked(&self, tag: &str) -> &[SiteKey] {
        self.marks.get(tag).unwrap_or_else(|| panic!("there is no tag `{tag}`"))
    }

    /// Sets the reply at every position with this tag.
    pub fn on(&self, request: Request, tag: &str, reply: Reply) {
        for key in self.marked(tag) {
            self.replies.borrow_mut().insert((request, key.clone()), reply.clone());
        }
    }

    pub(super) fn servers(
        self: &Rc<Script>,
        files: Arc<Files>,
        config: Arc<Config>,
    ) -> ScriptedServers {
        ScriptedServers { script: self.clone(), workspace: files.clone(), files, config }
    }
}

#[derive(Clone)]
pub(super) struct ScriptedServers {
    script: Rc<Script>,
    workspace: Arc<Files>,
    /// The workspace, or an export.
    files: Arc<Files>,
    config: Arc<Config>,
}

/// It has the name and the habits of the first built-in server for its language.
struct ScriptedServer {
    all: ScriptedServers,
    project: Project,
}

#[async_trait(?Send)]
impl Semantics for ScriptedServers {
    async fn project_of(&self, file: &File) -> Result<Project> {
        let is_missing =
            self.script.not_installed.borrow().contains(&file.name.extension().unwrap_or_default());
        match self.config.routes.servers_for(file.routing_name()).first().filter(|_| !is_missing) {
            Some(config) => Ok(Project { config: config.clone(), root: self.files.root.clone() }),
            None => Err(gap(GapKind::NoServer, "No server is installed.").path(&file.name).into()),
        }
    }

    async fn start_early(&self, _file: &File) {}

    async fn server_for(&self, file: &File) -> Result<Rc<dyn Server>> {
        Ok(Rc::new(ScriptedServer { all: self.clone(), project: self.project_of(file).await? }))
    }

    async fn check_jobs(&self, files: &[Arc<File>]) -> Result<Found<Vec<Job>>> {
        let mut gaps = Gaps::new();
        let mut jobs = Vec::new();
        if let Some(first) = files.first()
            && let Some(project) = gaps.recover(self.project_of(first).await)?
        {
            let checker = Box::new(ScriptedServer { all: self.clone(), project });
            jobs.push(Job { checker, files: files.to_vec(), build: BuildEnv::new() });
        }
        Ok(gaps.with(jobs))
    }

    fn for_build(&self, _: &BuildEnv) -> Box<dyn Semantics> {
        Box::new(self.clone())
    }

    fn over(&self, files: Arc<Files>) -> Box<dyn Semantics> {
        Box::new(ScriptedServers { files, ..self.clone() })
    }

    fn under(&self, overlay: &[Arc<File>]) -> Box<dyn Semantics> {
        let mut contents = self.files.all().to_vec();
        contents.retain(|file| overlay.iter().all(|other| other.name != file.name));
        contents.extend_from_slice(overlay);
        self.over(Arc::new(Files::in_memory(&self.files.root, contents)))
    }
}

fn gap(kind: GapKind, message: &str) -> Gap {
    Gap::new(kind, message).remedy("Change the script.")
}

fn unsupported<T>() -> Result<T> {
    Err(Error::Refused(gap(GapKind::Unsupported, "It lacks the request.")))
}

pub(crate) fn extent(text: &Text, span: Span) -> Extent {
    let [start, end] = [span.start, span.end].map(|offset| {
        let (line, column) = text.position(offset, Unit::Scalar);
        (line + 1, column + 1)
    });
    Extent::between(start, end, Unit::Scalar)
}

impl ScriptedServer {
    fn location(&self, key: &SiteKey, length: u32) -> Location {
        let file = self.all.files.named(key.file.as_str()).unwrap();
        let span = Span { start: key.offset, end: key.offset + length };
        Location {
            resource: Resource::File(file.path.clone()),
            extent: extent(&file.text().unwrap(), span),
        }
    }

    fn marked(&self, tags: &[&str]) -> Vec<SiteKey> {
        tags.iter().flat_map(|tag| self.all.script.marked(tag)).cloned().collect()
    }

    /// The text of every file that the checker can see.
    fn visible_text(&self, overlay: &[Arc<File>]) -> String {
        let ScriptedServers { script, workspace, files, .. } = &self.all;
        let seen = if script.export_sees_workspace.get() { workspace } else { files };

        let mut text = String::new();
        for file in seen.all().iter() {
            let file = overlay.iter().find(|other| other.path == file.path).unwrap_or(file);
            text.extend(file.text().iter().map(|text| text.as_str()));
        }
        text
    }

    fn report(&self, overlay: &[Arc<File>], files: &[Arc<File>]) -> Result<Found<Report>> {
        let visible = self.visible_text(overlay);
        let mut gaps = Gaps::new();
        let mut report = Report::default();
        for file in files
            .iter()
            .filter(|file| !self.all.script.passes_over.borrow().contains(&file.name.as_str()))
        {
            let Some(text) = gaps.recover(file.text())? else { continue };
            report.checked.insert(file.name.clone());
            let diagnostics = errors_in(&text, &visible);
            report.diagnostics.push(FileDiagnostics {
                file: file.clone(),
                diagnostics,
                is_stale: false,
            });
        }
        Ok(gaps.with(report))
    }
}

fn errors_in(text: &Text, visible: &str) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    for span in words::all(text.as_str()) {
        let word = text.slice(span);
        let is_needed = text.as_str()[..span.start as usize].ends_with("need(");
        if word == "BAD" || is_needed && !visible.contains(&format!("def {word}(")) {
            let message = format!("`{word}` is wrong");
            errors.push(Diagnostic {
                extent: extent(text, span),
                severity: 1,
                message,
                code: None,
                related: Vec::new(),
            });
        }
    }
    errors
}

#[async_trait(?Send)]
impl Server for ScriptedServer {
    fn project(&self) -> &Project {
        &self.project
    }

    fn can_navigate(&self) -> bool {
        true
    }

    fn limitations(&self) -> Vec<String> {
        Vec::new()
    }

    fn is_open(&self, file: &File) -> bool {
        self.all.script.open.borrow().contains(&file.name)
    }

    async fn open(&self, sources: &[&Source]) -> Result<()> {
        self.all
            .script
            .open
            .borrow_mut()
            .extend(sources.iter().map(|source| source.file.name.clone()));
        Ok(())
    }

    async fn locations(&self, request: Request, site: &Site) -> Result<Found<Vec<Location>>> {
        self.open(&[&site.source]).await?;
        let reply = self.all.script.replies.borrow().get(&(request, site.key())).cloned();

        let mut gaps = Gaps::new();
        let keys = match reply {
            None if matches!(
                request,
                Request::Definition | Request::Declaration | Request::References
            ) =>
            {
                Vec::new()
            }
            None => return unsupported(),
            Some(Reply::At(tags)) => self.marked(tags),
            Some(Reply::AtOnceOpen(tags)) => {
                let open = self.all.script.open.borrow();
                self.marked(tags).into_iter().filter(|key| open.contains(&key.file)).collect()
            }
            Some(Reply::AtAndMalformed(tags)) => {
                gaps.add(
                    gap(GapKind::ServerError, "An item was malformed.").path(&site.file().name),
                );
                self.marked(tags)
            }
            Some(Reply::AtNamesake) => {
                let first = words::occurrences(site.source.text.as_str(), site.name()).take(1);
                first.map(|span| site.source.site(span).key()).collect()
            }
            Some(Reply::Uri(uri)) => {
                let extent = Extent::between((1, 1), (1, 1), Unit::Scalar);
                return Ok(
                    gaps.with(vec![Location { resource: Resource::Other(uri.into()), extent }])
                );
            }
            Some(Reply::Late) => {
                return Err(gap(GapKind::Timeout, "It did not answer in time.").into());
            }
            Some(Reply::Hangs) => std::future::pending().await,
            Some(Reply::Refuses) => {
                return Err(Error::Refused(gap(GapKind::ServerError, "It refused.")));
            }
            Some(Reply::Crashes) => {
                return Err(Error::Retry(gap(GapKind::ServerError, "It stopped.")));
            }
        };
        Ok(gaps.with(keys.iter().map(|key| self.location(key, 1)).collect()))
    }

    async fn outgoing_calls(&self, _function: &Site) -> Result<Found<Vec<(u32, Location)>>> {
        unsupported()
    }

    async fn hover(&self, site: &Site) -> Result<String> {
        Ok(format!("about {}", site.name()))
    }

    async fn completions(&self, _site: &Site) -> Result<Found<Vec<String>>> {
        unsupported()
    }

    async fn document_symbols(&self, _source: &Source) -> Result<Found<Vec<ServerSymbol>>> {
        unsupported()
    }

    async fn workspace_symbols(&self, _name: &str) -> Result<Found<Vec<ServerSymbol>>> {
        unsupported()
    }

    async fn rename(&self, _site: &Site, _new_name: &str) -> Result<WorkspaceEdit> {
        let mut edits = Vec::new();
        for &(tag, length, text) in self.all.script.edits.borrow().iter() {
            for key in self.marked(&[tag]) {
                edits.push(Edit { location: self.location(&key, length), text: text.into() });
            }
        }
        Ok(WorkspaceEdit { edits, moves: Vec::new() })
    }

    async fn will_move(&self, _from: &Utf8Path, _to: &Utf8Path) -> Result<WorkspaceEdit> {
        unsupported()
    }
}

#[async_trait(?Send)]
impl Checker for ScriptedServer {
    fn project(&self) -> &Project {
        &self.project
    }

    fn fingerprint(&self) -> u64 {
        0
    }

    fn is_compiler(&self) -> bool {
        false
    }

    async fn check(&self, files: &[Arc<File>]) -> Result<Found<Report>> {
        self.report(&[], files)
    }

    async fn inactive_code(&self, _: &Source) -> Result<Vec<asklsp_text::Span>> {
        Ok(Vec::new())
    }

    async fn check_under(
        &self,
        overlay: &[Arc<File>],
        files: &[Arc<File>],
    ) -> Result<Option<Found<Report>>> {
        if self.all.script.is_busy.get() && Arc::ptr_eq(&self.all.files, &self.all.workspace) {
            return Ok(None);
        }
        self.report(overlay, files).map(Some)
    }
}
