//! The symbol that a target means.

use asklsp_text::Kind;

use crate::{analysis::overloads, files::Site};

/// The place to ask a server at: a declaration, or a use.
#[derive(Clone)]
pub(crate) struct Subject {
    pub site: Site,
    /// The symbol's overloads and prototypes, and its twins for other platforms.
    pub other_declarations: Vec<Site>,
}

impl From<Site> for Subject {
    fn from(site: Site) -> Subject {
        Subject { site, other_declarations: Vec::new() }
    }
}

impl Subject {
    pub fn is_local(&self) -> bool {
        self.site.is_local()
    }

    /// Its own site first.
    pub fn declarations(&self) -> Vec<Site> {
        std::iter::once(&self.site).chain(&self.other_declarations).cloned().collect()
    }

    /// The best declaration of each overload, or else its one site.
    pub fn overloads(&self) -> Vec<Site> {
        let overloads = overloads::split(self.declarations()).into_iter();
        overloads.filter_map(|declarations| declarations.into_iter().next()).collect()
    }

    /// Those, and every further function or type that has a body of its own.
    pub fn definitions(&self) -> Vec<Site> {
        let mut sites = self.overloads();
        for other in &self.other_declarations {
            let is_code = other.declares(Kind::is_callable) || other.declares(Kind::is_type);
            let is_new = !sites.iter().any(|site| site.is_at(other));
            if is_code && is_new && other.is_implementation() {
                sites.push(other.clone());
            }
        }
        sites
    }
}
