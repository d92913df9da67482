//! Shows running servers other text than the disk has, and keeps other queries from seeing it.

use std::{sync::Arc, time::Duration};

use asklsp_client::{Client, Document, OpenDocument};
use tokio::{
    sync::{Mutex, OwnedRwLockWriteGuard},
    time::timeout,
};

use super::{Server, instance::Instance, lsp_server::LspServer};
use crate::{
    api::{Gap, GapKind, Result},
    config::Config,
    files::File,
};

pub(super) struct Overlay {
    files: Vec<Arc<File>>,
    /// How long the wish to lay it may hold up other queries before it is given up.
    patience: Duration,
    laid: Mutex<Vec<Laid>>,
}

/// One server that has the overlay. Once this is dropped, the next request by anyone puts the
/// true text back first.
struct Laid {
    instance: Arc<Instance>,
    _documents: Vec<OpenDocument>,
    _gate: OwnedRwLockWriteGuard<()>,
}

impl Overlay {
    pub fn new(files: &[Arc<File>], patience: Duration) -> Overlay {
        // A server reads a file as soon as it is opened, so what that includes must come before it.
        let mut files = files.to_vec();
        files.sort_by_key(|file| !is_header(file));
        Overlay { files, patience, laid: Mutex::default() }
    }

    pub fn files(&self) -> &[Arc<File>] {
        &self.files
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// Gives the server the overlay, unless it has it. False if it is too busy for that.
    pub async fn try_to_lay_on(&self, server: &LspServer, config: &Config) -> Result<bool> {
        let instance = &server.instance;
        let mut laid = self.laid.lock().await;
        if self.is_empty() || laid.iter().any(|known| Arc::ptr_eq(&known.instance, instance)) {
            return Ok(true);
        }

        let Ok(_gate) = timeout(self.patience, instance.gate.clone().write_owned()).await else {
            return Ok(false);
        };
        server.within_deadline(server.sync()).await?;

        let _documents = self.open_on(server, config).await?;

        laid.push(Laid { instance: instance.clone(), _documents, _gate });
        Ok(true)
    }

    async fn open_on(&self, server: &LspServer, config: &Config) -> Result<Vec<OpenDocument>> {
        let client = server.client();
        let mut headers = Vec::new();
        let mut others = Vec::new();
        for file in self.files.iter().filter(|file| server.project().can_be_shown(file)) {
            let is_header = !server.plan().config().project.takes(file.routing_name())
                || file.is_pasted_into(self.files.iter().cloned(), config);
            let documents = if is_header { &mut headers } else { &mut others };
            documents.push(server.instance.document(server.plan(), file, file.text()?));
        }

        let paths = headers.iter().chain(&others).map(|document| document.path.clone());
        server.instance.overlaid.lock().extend(paths);
        if server.plan().config().loading.reopens_files {
            client.close_all();
        }
        server
            .within_deadline(async {
                let mut kept_open = open_headers(client, &headers).await?;
                for document in &others {
                    kept_open.push(client.keep_open(document)?);
                }
                // It would else judge a file before it has read what that rests on.
                for document in others.iter().filter(|_| client.only_pushes()) {
                    client.load(document).await?;
                }
                for document in &others {
                    client.settle(document).await?;
                }
                Ok(kept_open)
            })
            .await
    }

    pub async fn lay_on(&self, server: &LspServer, config: &Config) -> Result<()> {
        if self.try_to_lay_on(server, config).await? {
            return Ok(());
        }
        let message = format!("{} is busy with another query.", server.name());
        Err(Gap::new(GapKind::Timeout, message).remedy("Ask again.").into())
    }
}

fn is_header(file: &File) -> bool {
    file.language().default_linkage.is_header(file.file_name())
}

/// A server keeps what it made of a file's headers for as long as that file is open. So all are
/// closed first, and each header is read again once the server has all that it may include.
async fn open_headers(
    client: &Client,
    headers: &[Document],
) -> Result<Vec<OpenDocument>, asklsp_client::Error> {
    if !headers.is_empty() {
        client.close_all();
    }
    let kept_open = headers.iter().map(|header| client.keep_open(header));
    let kept_open = kept_open.collect::<Result<_, _>>()?;

    for header in headers.iter().filter(|_| headers.len() > 1) {
        client.close(&header.path);
        client.load(header).await?;
    }
    Ok(kept_open)
}
