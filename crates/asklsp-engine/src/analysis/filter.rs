//! Narrows results by path, and leaves out tests.

use globset::{Glob, GlobBuilder, GlobSet};

use crate::{
    api::{Error, Query, Result},
    files::{Boundary, File, Site},
};

#[derive(Default, Clone)]
pub(crate) struct Filter {
    within: Option<GlobSet>,
    no_tests: bool,
}

impl Filter {
    pub fn new(query: &Query, boundary: &Boundary<'_>) -> Result<Filter> {
        let mut globs = Vec::new();
        for given in &query.within {
            let pattern = pattern_for(given, boundary)?;
            let own = [glob(&pattern)?, glob(format!("{pattern}/**").trim_start_matches('/'))?];
            expect_a_match(given, &own, boundary)?;
            globs.extend(own);
        }

        let within =
            (!globs.is_empty()).then(|| GlobSet::new(globs)).transpose().map_err(invalid)?;
        Ok(Filter { within, no_tests: query.no_tests })
    }

    pub fn keeps_file(&self, file: &File) -> bool {
        let is_within = self.within.as_ref().is_none_or(|globs| globs.is_match(file.name.as_str()));
        is_within && !(self.no_tests && file.is_test())
    }

    pub fn keeps(&self, site: &Site) -> bool {
        self.keeps_file(site.file()) && !self.leaves_out_as_a_test(site)
    }

    pub fn leaves_out_as_a_test(&self, site: &Site) -> bool {
        self.no_tests && site.source.is_test(site.span.start)
    }
}

/// A path that exists is itself, whatever it looks like. A glob with no slash fits at any depth.
fn pattern_for(given: &str, boundary: &Boundary<'_>) -> Result<String> {
    let is_glob = given.contains(['*', '?', '[', '{']);
    match boundary.locate(given) {
        Ok(path) => Ok(globset::escape(boundary.files.name_of(&path).as_str())),
        Err(error) if !is_glob => Err(error),
        Err(_) if given.contains('/') => {
            let origin = globset::escape(boundary.files.name_of(boundary.origin).as_str());
            let pattern = format!("{origin}/{}", given.trim_start_matches("./"));
            Ok(pattern.trim_start_matches('/').into())
        }
        Err(_) => Ok(format!("**/{given}")),
    }
}

/// Else a slip in it would give "no results", as complete.
fn expect_a_match(given: &str, globs: &[Glob], boundary: &Boundary<'_>) -> Result<()> {
    let globs = GlobSet::new(globs).map_err(invalid)?;
    let all = boundary.files.all();
    if all.iter().any(|file| !file.external && globs.is_match(file.name.as_str())) {
        return Ok(());
    }
    Err(Error::Invalid(format!(
        "the path filter {given} matches no file that is not ignored; paths start at {}",
        boundary.origin
    )))
}

fn glob(pattern: &str) -> Result<Glob> {
    GlobBuilder::new(pattern).literal_separator(true).build().map_err(invalid)
}

fn invalid(error: globset::Error) -> Error {
    Error::Invalid(format!("the path filter is not a valid glob: {error}"))
}
