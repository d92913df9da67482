//! A query's hold on a running server.

use std::{
    path::PathBuf,
    sync::{Arc, atomic::Ordering::Relaxed},
    time::Duration,
};

use asklsp_client::{Client, Document, Error, Location, Method};
use asklsp_text::Text;
use tokio::{
    sync::RwLockWriteGuard,
    time::{Instant, timeout, timeout_at},
};

use super::{
    instance::{self, Instance},
    plan::Plan,
    supervisor::Slot,
};
use crate::{
    config::Row,
    context::Context,
    fault::{Fault, Outcome},
    pipeline,
    source::{Site, Source},
};

/// How long the wish to show old text may hold up other queries before it is given up.
const OVERLAY_PATIENCE: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub(crate) struct Server {
    pub client: Arc<Client>,
    pub row: Arc<Row>,
    slot: Arc<Slot>,
    instance: Arc<Instance>,
    deadline: Instant,
    _lease: Arc<()>,
}

/// A server that has been shown old text, and that nobody else can ask meanwhile.
pub(crate) struct Overlay<'a> {
    server: &'a Server,
    documents: Vec<Document>,
    _gate: RwLockWriteGuard<'a, ()>,
}

fn late(slot: &Slot) -> Fault {
    Fault::Unavailable(format!("Time ran out: {}. It goes on, so ask again.", slot.activity()))
}

impl Context {
    /// Has a server started, without waiting for it.
    pub fn launch(&self, plan: Arc<Plan>) -> Arc<Slot> {
        self.shared.pool.slot(plan, &self.files, &self.config.settings)
    }

    pub async fn start(&self, plan: Arc<Plan>) -> Outcome<Server> {
        let slot = self.launch(plan);
        let (row, _lease, deadline) = (slot.plan.row.clone(), slot.leases.clone(), self.deadline);
        let instance = timeout_at(deadline, slot.instance()).await.map_err(|_| late(&slot))??;
        Ok(Server { client: instance.client.clone(), row, slot, instance, deadline, _lease })
    }
}

impl Server {
    pub fn name(&self) -> &str {
        &self.row.name
    }

    pub fn plan(&self) -> &Arc<Plan> {
        &self.slot.plan
    }

    /// The server's own words, on one line and with paths as we print them.
    fn tidy(&self, message: &str) -> String {
        let root = &self.slot.files.root;
        let message = message
            .replace(&format!("{}/", asklsp_text::uri::from_path(&crate::bridge::utf8(root))), "");
        message
            .replace(&format!("{}/", root.display()), "")
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// What it says is wrong with the project.
    pub fn complaint(&self) -> Option<String> {
        let complaint = self.tidy(&self.client.complaint()?);
        Some(format!(
            "{} has a complaint; once it is mended, run `asklsp restart`: {complaint}",
            self.name()
        ))
    }

    /// What keeps it from seeing everything, each with its remedy.
    pub fn handicaps(&self) -> Vec<String> {
        self.plan().handicaps.iter().cloned().chain(self.complaint()).collect()
    }

    pub fn document(&self, source: &Source) -> Document {
        instance::document(&self.row, &source.file, source.text.clone())
    }

    /// Runs a request of [`Server::client`], once the server has heard of every change.
    pub async fn ask<T>(&self, request: impl Future<Output = Result<T, Error>>) -> Outcome<T> {
        self.bounded(async {
            let _gate = self.instance.gate.read().await;
            self.instance.catch_up(&self.slot).await?;
            request.await
        })
        .await
    }

    async fn bounded<T>(&self, request: impl Future<Output = Result<T, Error>>) -> Outcome<T> {
        let name = self.name();
        if Instant::now() >= self.deadline {
            return Err(late(&self.slot));
        }
        match timeout_at(self.deadline, request).await.map_err(|_| late(&self.slot))? {
            Ok(reply) => {
                self.instance.answers.fetch_add(1, Relaxed);
                Ok(reply)
            }
            Err(error @ (Error::Stopped(_) | Error::Superseded)) => {
                Err(Fault::Disturbed(format!("{name} {error}")))
            }
            Err(error @ Error::Unsupported(_)) => {
                Err(Fault::Unsupported(format!("{name} {error}.")))
            }
            Err(error @ (Error::Refused { .. } | Error::Malformed(_))) => {
                Err(Fault::Refused(format!("{name} {}.", self.tidy(&error.to_string()))))
            }
            Err(error) => Err(Fault::Unavailable(format!(
                "{name} {error}; ask again, or raise its `request_timeout`."
            ))),
        }
    }

    pub async fn locations(&self, method: Method, site: &Site) -> Outcome<Vec<Location>> {
        self.ask(self.client.locations(method, &self.document(&site.source), site.span.start))
            .await
            .map(|found| found.items)
    }

    /// Makes the server read files that it may not know, or may have misread.
    pub async fn load(&self, sources: &[&Source]) -> Outcome<()> {
        let documents: Vec<_> = sources.iter().map(|source| self.document(source)).collect();
        let loads = documents.iter().map(|document| self.ask(self.client.load(document)));
        pipeline(loads.collect()).await.into_iter().collect()
    }

    /// Gives files other text. The next request by anyone puts the true text back first.
    /// `None` if other queries keep the server busy.
    pub async fn overlay(&self, texts: Vec<(PathBuf, Arc<Text>)>) -> Outcome<Option<Overlay<'_>>> {
        let Ok(_gate) = timeout(OVERLAY_PATIENCE, self.instance.gate.write()).await else {
            return Ok(None);
        };
        self.bounded(self.instance.catch_up(&self.slot)).await?;
        self.instance.overlaid.lock().extend(texts.iter().map(|(path, _)| path.clone()));
        let made_up = |(path, text): (PathBuf, _)| instance::made_up(&self.row, &path, text);
        Ok(Some(Overlay {
            server: self,
            documents: texts.into_iter().map(made_up).collect(),
            _gate,
        }))
    }
}

impl Overlay<'_> {
    /// The diagnostics of a file, with its other text if it was given one.
    pub async fn diagnostics(&self, source: &Source) -> Outcome<Vec<asklsp_client::Diagnostic>> {
        let (server, client) = (self.server, &self.server.client);
        let overlaid = self.documents.iter().find(|document| document.path == source.file.path);
        let document = overlaid.cloned().unwrap_or_else(|| server.document(source));
        server
            .bounded(async {
                // Each time, so that they are never the ones closed to make room.
                self.documents.iter().try_for_each(|document| client.open(document))?;
                Ok(client.diagnostics(&document).await?.items)
            })
            .await
    }
}
