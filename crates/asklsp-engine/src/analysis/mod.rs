//! Works out what the code means: symbols, uses, inheritance, calls and problems.
//!
//! Each function here takes a [`Scope`] and returns a `Found`: a value, with the gaps in it. None
//! knows whether a real server is answering, so each is tested in memory, with `testing`.

pub(crate) mod calls;
mod credibility;
pub(crate) mod definitions;
pub(crate) mod dependencies;
pub(crate) mod edits;
pub(crate) mod explore;
pub(crate) mod exports;
mod filter;
pub(crate) mod impact;
pub(crate) mod imports;
pub(crate) mod inheritance;
pub(crate) mod moves;
pub(crate) mod name_match;
mod optional_code;
pub(crate) mod outlines;
pub(crate) mod overloads;
pub(crate) mod patch;
pub(crate) mod places;
pub(crate) mod problems;
pub(crate) mod proof;
pub(crate) mod ranking;
pub(crate) mod rename;
pub(crate) mod resolve;
mod signatures;
pub(crate) mod snippets;
mod stubs;
pub(crate) mod symbols;
#[cfg(test)]
pub(crate) mod testing;
pub(crate) mod trace;
pub(crate) mod unspelled;
pub(crate) mod uses;

use std::rc::Rc;

use camino::Utf8PathBuf;
use tokio::time::Instant;

pub(crate) use self::filter::Filter;
use crate::{
    api::{Notes, Result},
    config::Config,
    files::{Boundary, File, Reader, Site},
    servers::{Semantics, Server},
};

/// What one run of a query can look at. The work is in functions.
pub(crate) struct Scope<'a> {
    pub files: &'a Reader,
    pub servers: &'a dyn Semantics,
    pub config: &'a Config,
    pub boundary: &'a Boundary<'a>,
    pub filter: &'a Filter,
    pub notes: &'a Notes,
    pub deadline: Instant,
}

impl Scope<'_> {
    /// The server to ask about a site.
    pub async fn server_at(&self, site: &Site) -> Result<Rc<dyn Server>> {
        optional_code::server_for(self, site, None).await
    }

    /// `None` for a file with no server. The gap comes when something in it is asked about.
    pub async fn root_of(&self, file: &File) -> Option<Utf8PathBuf> {
        Some(self.servers.project_of(file).await.ok()?.root)
    }
}
