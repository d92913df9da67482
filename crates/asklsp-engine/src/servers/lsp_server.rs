//! A query's hold on a running language server.

use std::{
    cell::RefCell,
    rc::Rc,
    sync::{Arc, atomic::Ordering::Relaxed},
};

use asklsp_client::{
    Client, Document, Listing, Location, Method, Resource, ServerSymbol, WorkspaceEdit,
};
use async_trait::async_trait;
use camino::Utf8Path;
use tokio::time::{Instant, timeout_at};

use super::{
    Pool, Project, Request, Server,
    instance::Instance,
    loading::Loaded,
    overlay::Overlay,
    pipeline,
    plan::Plan,
    supervisor::{Lease, Supervisor},
    watchdog,
};
use crate::{
    api::{Error, Found, Gap, GapKind, Gaps, Result, count, one_line},
    config::{Config, ServerConfig},
    files::{File, Files, Site, Source},
};

type Reply<T> = Result<T, asklsp_client::Error>;

/// Gets one query its running servers.
pub(super) struct Launcher {
    pub pool: Arc<Pool>,
    /// The tree that they serve.
    pub files: Arc<Files>,
    pub config: Arc<Config>,
    pub deadline: Instant,
    pub last_to_answer: RefCell<Option<Arc<ServerConfig>>>,
    pub overlay: Option<Overlay>,
}

pub(super) struct LspServer {
    launcher: Rc<Launcher>,
    supervisor: Arc<Supervisor>,
    pub instance: Arc<Instance>,
    _lease: Lease,
}

impl Launcher {
    /// One whose servers are given an overlay before they are asked anything.
    pub fn under(&self, overlay: Overlay) -> Rc<Launcher> {
        Rc::new(Launcher {
            pool: self.pool.clone(),
            files: self.files.clone(),
            config: self.config.clone(),
            deadline: self.deadline,
            last_to_answer: RefCell::default(),
            overlay: Some(overlay),
        })
    }

    /// Has a server started, without waiting for it.
    pub fn launch(&self, plan: Arc<Plan>) -> Arc<Supervisor> {
        self.pool.supervisor(plan, &self.files, &self.config.settings)
    }

    pub async fn start(self: &Rc<Launcher>, plan: Arc<Plan>) -> Result<LspServer> {
        let supervisor = self.launch(plan);
        let _lease = supervisor.lease();

        let _span = supervisor.is_starting().then(|| tracing::debug_span!("start the server"));
        let started = timeout_at(self.deadline, supervisor.instance()).await;
        let instance = started.map_err(|_| out_of_time(&supervisor))??;
        Ok(LspServer { launcher: self.clone(), supervisor, instance, _lease })
    }
}

fn out_of_time(supervisor: &Supervisor) -> Gap {
    let gap = Gap::new(GapKind::Timeout, format!("Time ran out: {}.", supervisor.activity()));
    gap.remedy("It goes on, so ask again.")
}

impl LspServer {
    pub fn client(&self) -> &Client {
        &self.instance.client
    }

    pub fn plan(&self) -> &Arc<Plan> {
        &self.supervisor.plan
    }

    fn document(&self, source: &Source) -> Document {
        self.recall_class_of(&source.file);
        self.instance.document(self.plan(), &source.file, source.text.clone())
    }

    /// Runs a request of [`LspServer::client`], once the server has heard of every change.
    pub async fn ask<T>(&self, request: impl Future<Output = Reply<T>>) -> Result<T> {
        if let Some(overlay) = self.launcher.overlay.as_ref().filter(|laid| !laid.is_empty()) {
            overlay.lay_on(self, &self.launcher.config).await?;
            return self.within_deadline(request).await;
        }

        self.within_deadline(async {
            let _gate = self.instance.gate.read().await;
            self.sync().await?;
            request.await
        })
        .await
    }

    pub async fn sync(&self) -> Reply<()> {
        self.instance.sync(&self.supervisor, &self.launcher.config).await
    }

    pub async fn within_deadline<T>(&self, request: impl Future<Output = Reply<T>>) -> Result<T> {
        let deadline = self.launcher.deadline;
        if Instant::now() >= deadline {
            return Err(out_of_time(&self.supervisor).into());
        }

        let Ok(reply) = timeout_at(deadline, self.unless_it_hangs(request)).await else {
            watchdog::after_a_deadline(self.instance.clone());
            return Err(out_of_time(&self.supervisor).into());
        };
        let reply = reply.map_err(|error| self.explain(&error))?;
        self.instance.stalled_since.lock().take();
        self.instance.answers.fetch_add(1, Relaxed);
        self.launcher.last_to_answer.replace(Some(self.project().config.clone()));
        Ok(reply)
    }

    /// A server that has hung is replaced, and the query is run again.
    async fn unless_it_hangs<T>(&self, request: impl Future<Output = Reply<T>>) -> Reply<T> {
        let reply = request.await;
        if let Err(asklsp_client::Error::TimedOut(_, limit)) = reply
            && watchdog::after_a_timeout(&self.instance, limit).await
        {
            return Err(asklsp_client::Error::Stopped(self.client().stopped().await));
        }
        reply
    }

    fn explain(&self, error: &asklsp_client::Error) -> Error {
        use asklsp_client::Error::{
            Malformed, Refused, Stopped, Superseded, TimedOut, Unsettled, Unsupported,
        };

        let message = format!("{} {}.", self.name(), self.tidy(&error.to_string()));
        match error {
            Stopped(_) => {
                Error::Retry(Gap::new(GapKind::ServerError, message).remedy("Ask again."))
            }
            Superseded => Error::Retry(Gap::new(GapKind::Changed, message).remedy("Ask again.")),
            Unsupported(_) => Error::Refused(
                Gap::new(GapKind::Unsupported, message).remedy("Try `refs`, or another server."),
            ),
            Refused { .. } | Malformed(_) => {
                let remedy = self.remedy_for_refusal(&message);
                Error::Refused(Gap::new(GapKind::ServerError, message).remedy(remedy))
            }
            Unsettled => Gap::new(GapKind::Timeout, message).remedy("Ask again.").into(),
            TimedOut(..) => Gap::new(GapKind::Timeout, message)
                .remedy("Ask again, or raise its `request_timeout`.")
                .into(),
        }
    }

    fn remedy_for_refusal(&self, message: &str) -> String {
        let refusals = &self.project().config.supervision.refusals;
        let known = refusals.iter().find(|(text, _)| message.contains(*text));
        // A server seldom knows that it was held back, as gopls is from cgo.
        let limitation = self.plan().limitations.last();

        match (limitation, known) {
            (Some(limitation), Some((_, remedy))) => format!("{limitation} {remedy}"),
            (Some(remedy), None) | (None, Some((_, remedy))) => remedy.clone(),
            (None, None) => "`asklsp log --json` shows its reply.".into(),
        }
    }

    /// The server's own words, on one line and with paths as we print them.
    fn tidy(&self, message: &str) -> String {
        let root = &self.supervisor.files.root;
        let message = message.replace(&format!("{}/", asklsp_text::uri::from_path(root)), "");
        one_line(&message.replace(&format!("{root}/"), ""))
    }

    /// What it says is wrong with the project.
    pub fn project_error(&self) -> Option<Gap> {
        // It then complains of what follows from that.
        if matches!(self.instance.loaded, Loaded::OwnCrates(_)) {
            return None;
        }
        let complaint = self.tidy(&self.client().complaint()?);
        let gap = Gap::new(GapKind::Setup, format!("{} has a complaint: {complaint}", self.name()));
        Some(gap.remedy("Mend that, and ask again."))
    }

    /// The items of a reply, with a gap for those that could not be read.
    pub fn items<T>(&self, listing: Listing<T>, about: Option<&File>) -> Found<Vec<T>> {
        let mut gaps = Gaps::new();
        if listing.malformed > 0 {
            let items = count(listing.malformed, "malformed item");
            let gap =
                Gap::new(GapKind::ServerError, format!("{} replied with {items}.", self.name()));
            let remedy = "`asklsp log --json` shows its reply.";
            gaps.add(gap.paths(about.map(|file| &file.name)).remedy(remedy));
        }
        gaps.with(listing.items)
    }

    async fn request_locations(&self, request: Request, site: &Site) -> Reply<Listing<Location>> {
        let client = self.client();
        let document = self.document(&site.source);
        let offset = site.span.start;

        let method = match request {
            Request::Definition => Method::Definition,
            Request::Declaration => Method::Declaration,
            Request::TypeDefinition => Method::TypeDefinition,
            Request::Implementations => Method::Implementation,
            Request::References => Method::References,
            Request::Supertypes => return client.supertypes(&document, offset).await,
            Request::Subtypes => return client.subtypes(&document, offset).await,
            Request::IncomingCalls => return client.incoming_calls(&document, offset).await,
        };
        client.locations(method, &document, offset).await
    }
}

#[async_trait(?Send)]
impl Server for LspServer {
    fn project(&self) -> &Project {
        &self.plan().project
    }

    fn can_navigate(&self) -> bool {
        self.client().supports(Method::Definition)
    }

    fn limitations(&self) -> Vec<String> {
        let project_error = self.project_error().map(|gap| gap.to_string());
        let of_the_plan = self.plan().limitations.iter().cloned();
        of_the_plan.chain(self.instance.loaded.limitations()).chain(project_error).collect()
    }

    fn is_open(&self, file: &File) -> bool {
        self.client().is_open(&file.path)
    }

    async fn open(&self, sources: &[&Source]) -> Result<()> {
        let own = sources.iter().filter(|source| self.project().can_be_shown(&source.file));
        let documents: Vec<_> = own.map(|source| self.document(source)).collect();
        let loads = documents.iter().map(|document| self.ask(self.client().load(document)));
        pipeline(loads).await.into_iter().collect()
    }

    async fn locations(&self, request: Request, site: &Site) -> Result<Found<Vec<Location>>> {
        let mut listing = self.ask(self.request_locations(request, site)).await?;
        if request.looks_for_users() {
            // The JDK alone has thousands, and none is the project's.
            listing.items.retain(|location| location.resource.class_file().is_none());
        }
        for location in &mut listing.items {
            self.locate_source(location).await?;
        }
        Ok(self.items(listing, Some(site.file())))
    }

    async fn outgoing_calls(&self, function: &Site) -> Result<Found<Vec<(u32, Location)>>> {
        let document = self.document(&function.source);
        let mut listing =
            self.ask(self.client().outgoing_calls(&document, function.span.start)).await?;
        for (_, callee) in &mut listing.items {
            self.locate_source(callee).await?;
        }
        Ok(self.items(listing, Some(function.file())))
    }

    async fn hover(&self, site: &Site) -> Result<String> {
        self.ask(self.client().hover(&self.document(&site.source), site.span.start)).await
    }

    async fn completions(&self, site: &Site) -> Result<Found<Vec<String>>> {
        let document = self.document(&site.source);
        let listing = self.ask(self.client().completions(&document, site.span.start)).await?;
        Ok(self.items(listing, None))
    }

    async fn document_symbols(&self, source: &Source) -> Result<Found<Vec<ServerSymbol>>> {
        let listing = self.ask(self.client().document_symbols(&self.document(source))).await?;
        Ok(self.items(listing, Some(&source.file)))
    }

    async fn workspace_symbols(&self, name: &str) -> Result<Found<Vec<ServerSymbol>>> {
        let listing = self.ask(self.client().workspace_symbols(name)).await?;
        Ok(self.items(listing, None))
    }

    async fn rename(&self, site: &Site, new_name: &str) -> Result<WorkspaceEdit> {
        let document = self.document(&site.source);
        self.ask(self.client().rename(&document, site.span.start, new_name)).await
    }

    async fn will_move(&self, from: &Utf8Path, to: &Utf8Path) -> Result<WorkspaceEdit> {
        self.instance.loaded.prepare_for(from, self.client());
        let mut edit = self.ask(self.client().will_move(from, to)).await?;

        // Its positions are in another text. The paths in settings are mended without a server.
        edit.edits.retain(|edit| {
            !matches!(&edit.location.resource, Resource::File(path) if self.instance.loaded.stands_in_for(path))
        });
        Ok(edit)
    }
}
