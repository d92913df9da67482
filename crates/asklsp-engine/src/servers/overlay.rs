//! Shows running servers other text than the disk has, and keeps other queries from seeing it.

use std::{sync::Arc, time::Duration};

use asklsp_client::OpenDocument;
use tokio::{
    sync::{Mutex, OwnedRwLockWriteGuard},
    time::timeout,
};

use super::{
    Server,
    instance::{Instance, document},
    lsp_server::LspServer,
};
use crate::{
    api::{Gap, GapKind, Result},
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

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// Gives the server the overlay, unless it has it. False if it is too busy for that.
    pub async fn try_to_lay_on(&self, server: &LspServer) -> Result<bool> {
        let instance = &server.instance;
        let mut laid = self.laid.lock().await;
        if laid.iter().any(|known| Arc::ptr_eq(&known.instance, instance)) {
            return Ok(true);
        }

        let Ok(_gate) = timeout(self.patience, instance.gate.clone().write_owned()).await else {
            return Ok(false);
        };
        server.within_deadline(server.sync()).await?;

        let config = server.plan().config();
        let mut _documents = Vec::new();
        for file in self.files.iter().filter(|file| config.project.takes(file.file_name())) {
            instance.overlaid.lock().push(file.path.clone());
            let document = document(config, file, file.text()?);
            let opening = async { server.client().keep_open(&document) };
            _documents.push(server.within_deadline(opening).await?);
            if is_header(file) {
                server.client().outdate_verdicts();
            }
        }

        laid.push(Laid { instance: instance.clone(), _documents, _gate });
        Ok(true)
    }

    pub async fn lay_on(&self, server: &LspServer) -> Result<()> {
        if self.try_to_lay_on(server).await? {
            return Ok(());
        }
        let message = format!("{} is busy with another query.", server.name());
        Err(Gap::new(GapKind::Timeout, message).remedy("Ask again.").into())
    }
}

fn is_header(file: &File) -> bool {
    file.language().default_linkage.is_header(file.file_name())
}
