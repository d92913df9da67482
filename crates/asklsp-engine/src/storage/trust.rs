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
    /// Tells the checkout from a later one at its path. Version 0.1 stored none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) identity: Option<String>,
}

impl Grant {
    /// For the checkout that holds `root`.
    pub(crate) fn new(root: &Utf8Path, servers: Vec<ProjectServer>) -> Grant {
        let path = checkout::checkout_of(root);
        let repository = checkout::repository_of(path);
        let git = repository.clone().unwrap_or_else(|| path.join(".git"));

        // In a container, a folder is born again at the first write in it, and this file is not.
        let identity = [&git.join("description"), &git, path].into_iter().find_map(disk::identity);
        Grant { path: path.into(), repository: repository.map(PathBuf::from), servers, identity }
    }

    /// Whether the two are for one place, whatever is there now.
    pub(crate) fn has_the_place_of(&self, other: &Grant) -> bool {
        let shares_repository = self.repository.is_some() && self.repository == other.repository;
        self.path == other.path || shares_repository
    }

    /// `present` is for the checkout as it is now.
    fn covers(&self, present: &Grant) -> bool {
        let is_the_same = match &self.identity {
            // That of a folder stays after `git init`.
            Some(_) => {
                [&present.identity, &disk::identity(&present.path)].contains(&&self.identity)
            }
            // Version 0.1 gave a home folder's work tree the trust in any project below it.
            None => Utf8Path::from_path(&self.path).is_some_and(|path| {
                self.repository.is_none() || !checkout::holds_the_home_folder(path)
            }),
        };
        self.has_the_place_of(present) && is_the_same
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
            Err(error) => Err(format!(
                "trust.json is damaged ({error}), so nothing is trusted until it is mended or deleted"
            )),
        }
    }

    /// The grants that cover a checkout. Each is bound to it, if it was not yet.
    pub fn into_grants_for(self, present: &Grant, home: &Home) -> Vec<Grant> {
        let grants: Vec<_> = self.grants.into_iter().filter(|each| each.covers(present)).collect();

        if grants.iter().any(|grant| grant.identity != present.identity) {
            // If the list cannot be written, the next use tries again.
            _ = TrustList::update(home, |stored| {
                for grant in stored.iter_mut().filter(|grant| grant.covers(present)) {
                    grant.identity.clone_from(&present.identity);
                }
            });
        }
        grants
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
