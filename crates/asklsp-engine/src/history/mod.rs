//! An earlier state of the workspace, and how the files differ from it now.

mod base;
mod commit;
pub(crate) mod credentials;
mod differences;
mod export;
mod imported_json;
mod links;
mod preview;
mod revisions;
mod snapshot;
mod stored;
mod symbols;

use std::{fs, sync::Arc};

use async_trait::async_trait;

pub(crate) use self::{
    commit::{head, is_just_before},
    differences::Difference,
    stored::{HistoryCache, StoredHistory},
    symbols::{lines_outside, symbol_changes},
};
use crate::{
    api::{Found, Result},
    files::{File, Files},
};

/// The workspace's past. Git or a snapshot has it, and so does a table in a unit test.
#[async_trait(?Send)]
pub(crate) trait History {
    /// How the files differ from a revision. By default that is HEAD, and outside git the state
    /// first seen.
    async fn changes(&self, revision: Option<&str>) -> Result<Found<Changes>>;

    /// An earlier state, as a tree of its own, for tools that read only the disk.
    async fn export(&self, revision: Option<&str>, base_id: &str) -> Result<Export>;

    /// The same of a state that is yet to come, whose files are `contents`.
    async fn preview(&self, contents: Vec<Arc<File>>) -> Result<Export>;
}

pub(crate) struct Changes {
    /// Tells one earlier state from another.
    pub base_id: String,
    /// What to call that state in an answer.
    pub base_title: String,
    /// Whether there was no earlier state, so that the present one has just become it.
    pub is_first_sight: bool,
    /// In order of name.
    pub differences: Vec<Difference>,
    /// The other new or edited files, which no server reads. Only git has their past.
    pub data: Vec<Difference>,
}

pub(crate) struct Export {
    pub files: Arc<Files>,
    /// Keeps other queries and processes from changing it.
    pub _lock: Option<fs::File>,
}
