//! Narrows results by path, and leaves out tests.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::{
    context::Context,
    fault::{Fault, Outcome},
    files::is_test_path,
    source::Site,
};

#[derive(Default, Clone)]
pub(crate) struct Filter {
    within: Option<GlobSet>,
    no_tests: bool,
}

impl Filter {
    pub fn of(context: &Context) -> Outcome<Filter> {
        let mut globs = GlobSetBuilder::new();
        for given in &context.query.within {
            let pattern = match context.locate(given) {
                Ok(path) => globset::escape(&context.files.name_of(&path)),
                Err(fault) if !given.contains(['*', '?', '[', '{']) => return Err(fault),
                Err(_) if given.contains('/') => given.trim_start_matches("./").into(),
                Err(_) => format!("**/{given}"),
            };
            let below = format!("{pattern}/**");
            for pattern in [&pattern, below.trim_start_matches('/')] {
                globs.add(
                    GlobBuilder::new(pattern).literal_separator(true).build().map_err(invalid)?,
                );
            }
        }
        let within = Some(globs.build().map_err(invalid)?).filter(|globs| !globs.is_empty());
        Ok(Filter { within, no_tests: context.query.no_tests })
    }

    pub fn keeps_file(&self, name: &str) -> bool {
        self.within.as_ref().is_none_or(|globs| globs.is_match(name))
            && !(self.no_tests && is_test_path(name))
    }

    pub fn keeps(&self, site: &Site) -> bool {
        self.keeps_file(&site.file().name)
            && !(self.no_tests && site.source.is_test(site.span.start))
    }
}

fn invalid(error: globset::Error) -> Fault {
    Fault::Invalid(format!("the path filter is not a valid glob: {error}"))
}
