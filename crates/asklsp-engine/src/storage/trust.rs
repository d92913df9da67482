//! The list of checkouts whose code may be run.

use std::{fs, io, path::PathBuf};

use asklsp_text::Text;
use camino::Utf8Path;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{checkout, disk, home::Home};

const FORMAT_VERSION: u32 = 1;

/// A server that a checkout's own files describe.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ProjectServer {
    /// The file that describes it.
    pub file: String,
    /// Its name.
    pub name: String,
    /// All that the file says of it. Any change needs trust again.
    pub fields: Value,
}

/// One trusted checkout.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Grant {
    /// The work tree; outside git, the folder.
    pub path: PathBuf,
    /// Its git repository, whose other work trees share the trust.
    pub repository: Option<PathBuf>,
    /// The servers that its files described when it was trusted.
    pub servers: Vec<ProjectServer>,
}

impl Grant {
    /// For the checkout that holds `root`.
    pub(crate) fn new(root: &Utf8Path, servers: Vec<ProjectServer>) -> Grant {
        let tree = checkout::work_tree_of(root);
        Grant {
            path: tree.unwrap_or(root).into(),
            repository: tree.and_then(checkout::repository_of).map(PathBuf::from),
            servers,
        }
    }

    pub(crate) fn covers(&self, other: &Grant) -> bool {
        let shares_repository = self.repository.is_some() && self.repository == other.repository;
        self.path == other.path || shares_repository
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct TrustList {
    version: u32,
    pub grants: Vec<Grant>,
}

impl TrustList {
    pub fn path(home: &Home) -> PathBuf {
        home.state().join("trust.json")
    }

    pub fn parse(bytes: Vec<u8>) -> Result<TrustList, String> {
        if bytes.is_empty() {
            return Ok(TrustList::default());
        }
        match serde_json::from_str::<TrustList>(Text::decode(bytes).as_str()) {
            Ok(list) if list.version <= FORMAT_VERSION => Ok(list),
            Ok(_) => Err("trust.json is from a later asklsp; upgrade to use it".into()),
            Err(error) => Err(format!("trust.json is damaged, so nothing is trusted: {error}")),
        }
    }

    /// The grants that cover the checkout which holds `root`.
    pub fn into_grants_for(self, root: &Utf8Path) -> Vec<Grant> {
        let wanted = Grant::new(root, Vec::new());
        self.grants.into_iter().filter(|grant| grant.covers(&wanted)).collect()
    }

    pub fn read(home: &Home) -> io::Result<TrustList> {
        let path = TrustList::path(home);
        let bytes = if path.exists() { fs::read(&path)? } else { Vec::new() };
        TrustList::parse(bytes)
            .map_err(|error| io::Error::other(format!("{error} (in {})", home.state().display())))
    }

    /// Changes the stored list, while no other process can.
    pub fn update<T>(home: &Home, change: impl FnOnce(&mut Vec<Grant>) -> T) -> io::Result<T> {
        let _lock = disk::lock(home.state().join("trust.lock"))?;
        let mut list = TrustList { version: FORMAT_VERSION, ..TrustList::read(home)? };

        let result = change(&mut list.grants);

        disk::replace(TrustList::path(home), &serde_json::to_vec_pretty(&list)?)?;
        Ok(result)
    }
}
