//! The list of checkouts whose code may be run.

use std::{
    io,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Caller, Home, config::Config, git, home};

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
    fn empty(root: &Path) -> Grant {
        let tree = git::work_tree_of(root);
        let repository = tree.and_then(git::repository_of);
        Grant { path: tree.unwrap_or(root).to_owned(), repository, servers: Vec::new() }
    }

    fn covers(&self, other: &Grant) -> bool {
        self.path == other.path || self.repository.is_some() && self.repository == other.repository
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct TrustList {
    version: u32,
    grants: Vec<Grant>,
}

impl TrustList {
    pub fn path(home: &Home) -> PathBuf {
        home.state().join("trust.json")
    }

    pub fn parse(bytes: &[u8]) -> Result<TrustList, String> {
        if bytes.is_empty() {
            return Ok(TrustList::default());
        }
        let text = asklsp_text::Text::decode(bytes.to_vec());
        match serde_json::from_str::<TrustList>(text.as_str()) {
            Ok(list) if list.version <= FORMAT_VERSION => Ok(list),
            Ok(_) => Err("trust.json is from a later asklsp; upgrade to use it".into()),
            Err(error) => Err(format!("trust.json is damaged, so nothing is trusted: {error}")),
        }
    }

    pub fn grants_for(&self, root: &Path) -> Vec<&Grant> {
        let wanted = Grant::empty(root);
        self.grants.iter().filter(|grant| grant.covers(&wanted)).collect()
    }

    fn read(home: &Home) -> io::Result<TrustList> {
        let path = TrustList::path(home);
        let bytes = if path.exists() { std::fs::read(&path)? } else { Vec::new() };
        let located = |error| io::Error::other(format!("{error} (in {})", home.state().display()));
        TrustList::parse(&bytes).map_err(located)
    }

    fn update<T>(home: &Home, change: impl FnOnce(&mut Vec<Grant>) -> T) -> io::Result<T> {
        let _lock = home::lock(&home.state().join("trust.lock"))?;
        let mut list = TrustList { version: FORMAT_VERSION, ..TrustList::read(home)? };
        let result = change(&mut list.grants);
        home::replace(&TrustList::path(home), &serde_json::to_vec_pretty(&list)?)?;
        Ok(result)
    }
}

/// Trusts the checkout that holds `root`, with the servers that its files describe now.
pub fn grant(home: &Home, root: &Path) -> io::Result<Grant> {
    let servers = Config::load(home, root, &Caller::named("trust").env).project_servers;
    let grant = Grant { servers, ..Grant::empty(root) };
    TrustList::update(home, |grants| {
        grants.retain(|earlier| earlier.path != grant.path);
        grants.push(grant.clone());
    })?;
    Ok(grant)
}

/// Ends the trust in the checkout that holds `root`, and says if there was any.
pub fn revoke(home: &Home, root: &Path) -> io::Result<bool> {
    let revoked = Grant::empty(root);
    TrustList::update(home, |grants| grants.extract_if(.., |it| it.covers(&revoked)).count() > 0)
}

/// Every trusted checkout.
pub fn list(home: &Home) -> io::Result<Vec<Grant>> {
    Ok(TrustList::read(home)?.grants)
}
