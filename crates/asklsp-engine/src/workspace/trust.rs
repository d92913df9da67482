//! Grants, ends and lists the trust in checkouts.

use std::{io, path::Path};

pub use crate::storage::trust::{Grant, ProjectServer};
use crate::{
    api::Caller,
    config::Config,
    storage::{disk, home::Home, trust::TrustList},
};

/// Trusts the checkout that holds `root`, with the servers that its files describe now.
pub fn grant(home: &Home, root: &Path) -> io::Result<Grant> {
    let root = disk::utf8(root)?;
    let config = Config::load(home, &root, &Caller::named("trust").env);
    let grant = Grant::new(&root, config.project_servers);

    TrustList::update(home, |grants| {
        grants.retain(|earlier| earlier.path != grant.path);
        grants.push(grant.clone());
    })?;
    Ok(grant)
}

/// Ends the trust in the checkout that holds `root`, and says if there was any.
pub fn revoke(home: &Home, root: &Path) -> io::Result<bool> {
    let revoked = Grant::new(&disk::utf8(root)?, Vec::new());
    TrustList::update(home, |grants| {
        grants.extract_if(.., |grant| grant.has_the_place_of(&revoked)).count() > 0
    })
}

/// Every trusted checkout.
pub fn list(home: &Home) -> io::Result<Vec<Grant>> {
    Ok(TrustList::read(home)?.grants)
}
