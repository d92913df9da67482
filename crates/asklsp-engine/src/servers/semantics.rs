//! What analysis may ask of whatever understands the code. Language servers answer, and so does
//! a script in a unit test.

use std::{collections::BTreeSet, rc::Rc, sync::Arc};

use asklsp_client::{Diagnostic, Location, ServerSymbol, WorkspaceEdit};
use asklsp_text::Span;
use async_trait::async_trait;
use camino::{Utf8Path, Utf8PathBuf};
use futures_util::{StreamExt, stream};

use crate::{
    api::{Found, Result},
    config::{IndexScope, ServerConfig},
    files::{File, Files, Site, Source, WorkspacePath},
    language::{builds::BuildEnv, c::database::CompileCommands},
};

/// Enough requests in flight to hide the round trip, and few enough to cancel at no loss.
const PIPELINE_DEPTH: usize = 16;

/// All the servers of one tree, as one query sees them.
#[async_trait(?Send)]
pub(crate) trait Semantics {
    /// The project that a file's best server would put it in. Nothing is started.
    async fn project_of(&self, file: &File) -> Result<Project>;

    /// Those that the file's best server goes by.
    async fn compile_commands(&self, _file: &File) -> CompileCommands {
        CompileCommands::default()
    }

    /// Has a file's server started, so that it loads while the query reads.
    async fn start_early(&self, file: &File);

    /// The server that navigates a file, started if need be.
    async fn server_for(&self, file: &File) -> Result<Rc<dyn Server>>;

    /// Hands files out to whatever can report their problems. A file that none takes is a gap.
    async fn check_jobs(&self, files: &[Arc<File>]) -> Result<Found<Vec<Job>>>;

    /// The same for another build of the tree, which has servers of its own.
    fn for_build(&self, build: &BuildEnv) -> Box<dyn Semantics>;

    /// The same for another tree, such as an export of an earlier state.
    fn over(&self, files: Arc<Files>) -> Box<dyn Semantics>;

    /// The same servers, with `overlay` standing in for the files at its paths. No compiler takes
    /// part, since it reads only the disk. Until the result is dropped, all else waits for them.
    fn under(&self, overlay: &[Arc<File>]) -> Box<dyn Semantics>;
}

/// One server, and the folder that it serves.
#[derive(Clone)]
pub(crate) struct Project {
    pub config: Arc<ServerConfig>,
    pub root: Utf8PathBuf,
}

impl Project {
    /// Whether its server can be given other text for the file. One that knows only open files
    /// reads them wherever they are included, whatever their kind.
    pub fn can_be_shown(&self, file: &File) -> bool {
        let ServerConfig { project, loading, .. } = &*self.config;
        let may_be_included = loading.index_scope == IndexScope::OpenFiles
            && file.grammar.is_none()
            && !project.is_manifest(file.file_name());
        project.takes(file.routing_name()) || may_be_included
    }
}

/// A question about one name, whose answer is a list of places.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Request {
    Definition,
    Declaration,
    TypeDefinition,
    Implementations,
    /// Declarations are included.
    References,
    Supertypes,
    Subtypes,
    /// The place of each call.
    IncomingCalls,
}

impl Request {
    /// Whether it asks for what depends on a symbol, rather than for what that depends on.
    pub(super) fn looks_for_users(self) -> bool {
        use Request::{Implementations, IncomingCalls, References, Subtypes};
        matches!(self, Implementations | IncomingCalls | References | Subtypes)
    }
}

/// One running server. Each answer is about the present text of every file.
#[async_trait(?Send)]
pub(crate) trait Server {
    fn project(&self) -> &Project;

    fn name(&self) -> &str {
        &self.project().config.name
    }

    fn index_scope(&self) -> IndexScope {
        self.project().config.loading.index_scope
    }

    /// A linter cannot.
    fn can_navigate(&self) -> bool;

    /// What keeps it from seeing everything, each with its remedy.
    fn limitations(&self) -> Vec<String>;

    /// Whether it has been given the file's text, rather than reading the disk itself.
    fn is_open(&self, file: &File) -> bool;

    /// Makes it read files that it may not know, or may have misread. Those of a kind that it does
    /// not take are passed over, since it would read them as its own language.
    async fn open(&self, sources: &[&Source]) -> Result<()>;

    async fn locations(&self, request: Request, site: &Site) -> Result<Found<Vec<Location>>>;

    /// Each call in a function: its offset, and what it calls.
    async fn outgoing_calls(&self, function: &Site) -> Result<Found<Vec<(u32, Location)>>>;

    /// Markdown, which is empty if it has nothing to say.
    async fn hover(&self, site: &Site) -> Result<String>;

    /// The names that could be written at a site.
    async fn completions(&self, site: &Site) -> Result<Found<Vec<String>>>;

    async fn document_symbols(&self, source: &Source) -> Result<Found<Vec<ServerSymbol>>>;

    /// Most servers cap this list.
    async fn workspace_symbols(&self, name: &str) -> Result<Found<Vec<ServerSymbol>>>;

    async fn rename(&self, site: &Site, new_name: &str) -> Result<WorkspaceEdit>;

    /// What must change for a file or a folder to move. The paths are absolute.
    async fn will_move(&self, from: &Utf8Path, to: &Utf8Path) -> Result<WorkspaceEdit>;
}

/// A server or a compiler, as a source of diagnostics.
#[async_trait(?Send)]
pub(crate) trait Checker {
    fn project(&self) -> &Project;

    /// Differs whenever the same text could get another verdict.
    fn fingerprint(&self) -> u64;

    /// A compiler checks its whole project whatever it is asked, and reads only the disk.
    fn is_compiler(&self) -> bool;

    /// The problems of the present text.
    async fn check(&self, files: &[Arc<File>]) -> Result<Found<Report>>;

    /// Tells the checker of a copy that all other files fare as in the workspace, so that it need
    /// not compile them again.
    fn expect_differences_only_in(&mut self, _at_risk: Vec<WorkspacePath>) {}

    /// Tells a compiler that it need build only the packages of the files that it is asked about.
    fn leave_out_dependents(&mut self) {}

    /// The parts of a file that the last check left out, though it read the file.
    async fn inactive_code(&self, source: &Source) -> Result<Vec<Span>>;

    /// The problems that `files` have while `overlay` stands in for the files at its paths.
    /// `None` if that cannot be shown to it now.
    async fn check_under(
        &self,
        overlay: &[Arc<File>],
        files: &[Arc<File>],
    ) -> Result<Option<Found<Report>>>;
}

/// A checker, and the files for it.
pub(crate) struct Job {
    pub checker: Box<dyn Checker>,
    pub files: Vec<Arc<File>>,
    pub build: BuildEnv,
}

#[derive(Default)]
pub(crate) struct Report {
    /// The files of which it has said all that there is to say.
    pub checked: BTreeSet<WorkspacePath>,
    pub diagnostics: Vec<FileDiagnostics>,
    /// Whether some error kept it from looking for others.
    pub stopped_early: bool,
    /// The files that it cannot compile, and that are no part of any build here.
    pub outside_the_build: BTreeSet<WorkspacePath>,
    /// The files whose errors kept it from compiling others.
    pub blocking: BTreeSet<WorkspacePath>,
}

pub(crate) struct FileDiagnostics {
    pub file: Arc<File>,
    pub diagnostics: Vec<Diagnostic>,
    /// Whether they may be about older text.
    pub is_stale: bool,
}

/// Runs several requests at a time, and gives the results in order.
pub(crate) async fn pipeline<F: Future>(requests: impl IntoIterator<Item = F>) -> Vec<F::Output> {
    stream::iter(requests).buffered(PIPELINE_DEPTH).collect().await
}
