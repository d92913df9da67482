//! One run of a server, and how far it has been told of changes on disk.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    sync::{Arc, atomic::AtomicU32},
};

use asklsp_client::{Client, Document, Error, FileChange, OpenDocument};
use asklsp_text::Text;
use camino::{Utf8Path, Utf8PathBuf};
use parking_lot::Mutex;
use tokio::time::Instant;

use super::{loading::Loaded, plan::Plan, supervisor::Supervisor};
use crate::{
    config::{Config, IndexScope, ServerConfig},
    files::{Change, File, Files},
    language::c::preamble,
    storage::patterns,
};

/// A server that must be given the text of each changed file is restarted rather than given more.
const MAX_OPENED_CHANGES: usize = 200;

pub(super) struct Instance {
    pub client: Client,
    /// Each request holds this for reading. Whoever lays other text over the files holds it
    /// for writing.
    pub gate: Arc<tokio::sync::RwLock<()>>,
    /// Documents that were given other text, and must be put right before the next request.
    pub overlaid: Mutex<Vec<Utf8PathBuf>>,
    pub answers: AtomicU32,
    /// When a request first ran out of time, if none has been answered since.
    pub stalled_since: Mutex<Option<Instant>>,
    pub loaded: Loaded,
    /// The copies of classes' sources that this run has written.
    pub copied_classes: Mutex<HashSet<Utf8PathBuf>>,
    synced: tokio::sync::Mutex<Synced>,
}

struct Synced {
    /// The generation of the files that the server has heard of.
    generation: u64,
    /// Files that it would misread from the disk, since it goes by their time of modification.
    /// They stay open until a write gives them a new time.
    kept_open: HashMap<Utf8PathBuf, OpenDocument>,
}

/// What became of each file over several changes.
type NetChanges = BTreeMap<Utf8PathBuf, NetChange>;

#[derive(Clone, Copy)]
struct NetChange {
    kind: FileChange,
    has_old_mtime: bool,
}

fn document(plan: &Plan, file: &File, mut text: Arc<Text>) -> Document {
    if let Some(offset) = preamble::place_of_comment(text.as_str(), &plan.build) {
        let (before, after) = text.as_str().split_at(offset);
        text = Arc::new([before, preamble::COMMENT, after].concat().into());
    }

    let project = &plan.config().project;
    // A header outside the workspace need have no extension.
    let usual_language = project.extensions.values().next().map(String::as_str);
    let language =
        project.language_id(file.routing_name()).or(usual_language).unwrap_or("plaintext");
    Document {
        path: file.path.clone(),
        language: language.into(),
        text,
        superseded: file.superseded.clone(),
    }
}

impl Instance {
    pub fn new(client: Client, generation: u64, loaded: Loaded) -> Instance {
        Instance {
            client,
            loaded,
            gate: Default::default(),
            overlaid: Mutex::default(),
            answers: AtomicU32::new(0),
            stalled_since: Mutex::default(),
            copied_classes: Mutex::default(),
            synced: Synced { generation, kept_open: HashMap::new() }.into(),
        }
    }

    /// A text of a file, which the server is now ready to be shown.
    pub fn document(&self, plan: &Plan, file: &File, text: Arc<Text>) -> Document {
        self.loaded.prepare_for(&file.path, &self.client);
        document(plan, file, text)
    }

    /// Tells the server of every change that it has not heard of. If this is cut short,
    /// the next call tells it all again.
    pub async fn sync(&self, supervisor: &Supervisor, config: &Config) -> Result<(), Error> {
        let Supervisor { plan, files, .. } = supervisor;
        let mut synced = self.synced.lock().await;
        let (journal, generation) = files.changes_since(synced.generation);
        let overlaid = self.overlaid.lock().clone();
        if generation == synced.generation && overlaid.is_empty() {
            return Ok(());
        }

        let changes =
            journal.map(net_changes).filter(|changes| self.keeps_its_project(changes, plan, files));
        let Some(changes) = changes.filter(|changes| can_follow(changes, plan, &synced)) else {
            supervisor.retire();
            return Err(Error::Stopped("too much changed under it".into()));
        };
        let _span = tracing::debug_span!("tell of changes", files = changes.len());
        self.close_deleted(&changes, plan.config());
        self.notify(&changes, files, plan.config());

        if preamble::is_left_out_in(&plan.build) {
            // It keeps nothing of a file, so to send one now would only have it parsed twice.
            self.client.close_all();
        } else {
            self.resend(&changes, &overlaid, supervisor, config, &mut synced).await?;
        }

        self.overlaid.lock().clear();
        synced.generation = generation;
        Ok(())
    }

    fn keeps_its_project(&self, changes: &NetChanges, plan: &Plan, files: &Files) -> bool {
        let changes = changes.iter().map(|(path, change)| (path.as_path(), change.kind));
        !self.loaded.is_outdated_by(changes, plan, files)
    }

    /// Gives the server the present text of what has changed, or was overlaid.
    async fn resend(
        &self,
        changes: &NetChanges,
        overlaid: &[Utf8PathBuf],
        supervisor: &Supervisor,
        config: &Config,
        synced: &mut Synced,
    ) -> Result<(), Error> {
        let Supervisor { plan, files, .. } = supervisor;
        let undo = NetChange { kind: FileChange::Changed, has_old_mtime: false };
        let mut outdated = BTreeSet::new();
        for (path, change) in changes.iter().chain(overlaid.iter().map(|path| (path, &undo))) {
            if self.client.is_open(path) || must_open(path, *change, plan) {
                outdated.insert(path.clone());
            }
        }
        if plan.config().loading.reopens_files && !outdated.is_empty() {
            self.client.close_all();
        }
        self.close_all_after_a_header(&outdated, files, config);

        let documents = self.send_present_text(&outdated, files, plan);
        for (path, change) in changes {
            synced.kept_open.remove(path);
            let document = documents.get(path).filter(|_| is_misread(*change, plan.config()));
            // A file that has changed again is in the next journal.
            if let Some(Ok(open)) = document.map(|document| self.client.keep_open(document)) {
                synced.kept_open.insert(path.clone(), open);
            }
        }
        if self.learns_only_by_parsing(plan.config()) {
            self.wait_until_read(&outdated, &documents, plan).await?;
        }
        for document in documents.values() {
            self.client.settle(document).await?;
        }
        Ok(())
    }

    fn learns_only_by_parsing(&self, server: &ServerConfig) -> bool {
        server.loading.index_scope == IndexScope::OpenFiles || self.client.only_pushes()
    }

    /// A server may ignore the notice about a file that is open.
    fn close_deleted(&self, changes: &NetChanges, server: &ServerConfig) {
        for (path, change) in changes {
            if change.kind == FileChange::Deleted && !self.learns_only_by_parsing(server) {
                self.client.close(path);
            }
        }
    }

    fn notify(&self, changes: &NetChanges, files: &Files, server: &ServerConfig) {
        let mut events: Vec<_> = new_folders(changes, files)
            .into_iter()
            .map(|folder| (folder, FileChange::Created))
            .collect();
        events.extend(changes.iter().map(|(path, change)| (path.clone(), change.kind)));
        events.extend(through_links(&events, files));
        self.client.files_changed(&events, |path| {
            // The code of such a server can include a file of any kind.
            server.loading.index_scope == IndexScope::OpenFiles
                || server.project.takes(file_name(path))
                || server.project.is_manifest(file_name(path))
        });
    }

    /// What the server made of any other file may rest on the old header.
    fn close_all_after_a_header(
        &self,
        outdated: &BTreeSet<Utf8PathBuf>,
        files: &Files,
        config: &Config,
    ) {
        let open = self.client.open_paths();
        let has_header = outdated.iter().any(|path| {
            let file = File::in_memory(path.clone(), files.name_of(path), String::new().into());
            file.is_pasted_into(open.iter().filter_map(|path| files.at(path)), config)
        });
        if has_header {
            self.client.close_all();
        }
    }

    /// A file that is gone or cannot be read is closed. Whoever needs its text gets the error.
    fn send_present_text(
        &self,
        paths: &BTreeSet<Utf8PathBuf>,
        files: &Files,
        plan: &Plan,
    ) -> HashMap<Utf8PathBuf, Document> {
        let mut sent = HashMap::new();
        for path in paths {
            let file = files.at(path).filter(|file| file.path == *path);
            let present = file.and_then(|file| Some(self.document(plan, &file, file.text().ok()?)));
            match present.filter(|present| self.client.open(present).is_ok()) {
                Some(present) => _ = sent.insert(path.clone(), present),
                None => self.client.close(path),
            }
        }
        sent
    }

    /// Such a server learns of a file only by parsing it, which it may put off until after it has
    /// judged another. It forgets what a deleted file declared only if it is given that file empty.
    async fn wait_until_read(
        &self,
        paths: &BTreeSet<Utf8PathBuf>,
        documents: &HashMap<Utf8PathBuf, Document>,
        plan: &Plan,
    ) -> Result<(), Error> {
        for path in paths {
            if let Some(present) = documents.get(path) {
                match self.client.load(present).await {
                    Ok(()) | Err(Error::Superseded) => continue,
                    Err(error) => return Err(error),
                }
            }
            let gone = File::in_memory(path.clone(), path.as_str().into(), String::new().into());
            self.client.load(&document(plan, &gone, Arc::new(String::new().into()))).await?;
            self.client.close(path);
        }
        Ok(())
    }
}

/// The same events at the other paths that their files have, through symlinks in the workspace.
fn through_links(
    events: &[(Utf8PathBuf, FileChange)],
    files: &Files,
) -> Vec<(Utf8PathBuf, FileChange)> {
    // Finding the links looks at the disk.
    if events.is_empty() {
        return Vec::new();
    }

    let mut more = Vec::new();
    for (link, target) in &files.inner_links() {
        for (path, kind) in events {
            let rest = path.strip_prefix(target).ok();
            more.extend(rest.map(|rest| (link.iter().chain(rest).collect(), *kind)));
        }
    }
    more
}

/// The folders that hold only files which were just created. ty keeps the listing of a folder, and
/// does not see a new one in it unless it is told.
fn new_folders(changes: &NetChanges, files: &Files) -> BTreeSet<Utf8PathBuf> {
    let is_created = |path: &Utf8Path| {
        changes.get(path).is_some_and(|change| change.kind == FileChange::Created)
    };

    let mut seen = BTreeSet::new();
    let mut folders = BTreeSet::new();
    for path in changes.keys().filter(|path| is_created(path)) {
        for folder in path
            .ancestors()
            .skip(1)
            .take_while(|folder| *folder != files.root && seen.insert(*folder))
        {
            if !files
                .below(files.name_of(folder).as_str())
                .iter()
                .all(|file| is_created(&file.path))
            {
                break;
            }
            folders.insert(folder.to_owned());
        }
    }
    folders
}

fn net_changes(journal: Vec<Change>) -> NetChanges {
    let mut changes = NetChanges::new();
    for Change { path, kind, has_old_mtime, .. } in journal {
        let net = changes.entry(path).or_insert(NetChange { kind, has_old_mtime });
        // A file that was made and then edited is still new to the server.
        if (net.kind, kind) != (FileChange::Created, FileChange::Changed) {
            net.kind = kind;
        }
        net.has_old_mtime = has_old_mtime;
    }
    changes
}

/// Whether the running server can be brought up to date, rather than restarted.
fn can_follow(changes: &NetChanges, plan: &Plan, synced: &Synced) -> bool {
    let server = plan.config();
    let created = changes.iter().filter(|(_, change)| change.kind == FileChange::Created);
    if any_is_named(changes.keys(), &server.supervision.restart_on)
        || any_is_named(created.map(|(path, _)| path), &server.supervision.restart_on_new)
    {
        return false;
    }
    // If this fails, so does the restart, which then reports it.
    if any_is_named(changes.keys(), &server.launch.copies) && plan.prepare().is_err() {
        return false;
    }

    let to_open = changes.iter().filter(|(path, change)| must_open(path, **change, plan));
    let staying_open = synced.kept_open.keys().filter(|path| !changes.contains_key(*path));
    to_open.count() + staying_open.count() <= MAX_OPENED_CHANGES
}

fn any_is_named<'a>(paths: impl Iterator<Item = &'a Utf8PathBuf>, patterns: &[String]) -> bool {
    let mut names = paths.map(|path| file_name(path));
    names.any(|name| patterns.iter().any(|pattern| patterns::name_matches(pattern, name)))
}

/// Whether a notice of the change is not enough.
fn must_open(path: &Utf8Path, change: NetChange, plan: &Plan) -> bool {
    let server = plan.config();
    let can_see = path.starts_with(&plan.project.root)
        || server.loading.index_scope == IndexScope::OpenFiles
        || is_misread(change, server);
    server.project.takes(file_name(path))
        && can_see
        && (!server.loading.rereads_files || is_misread(change, server))
}

/// Whether the server could take the file on disk for an older one that it has read.
fn is_misread(change: NetChange, server: &ServerConfig) -> bool {
    server.loading.trusts_mtime && change.has_old_mtime
}

fn file_name(path: &Utf8Path) -> &str {
    path.file_name().unwrap_or_default()
}
