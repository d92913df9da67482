//! Shows TypeScript 7 each `tsconfig.json` in its own terms, as a document that is open.
//!
//! The server loads a project when its configuration is opened, so each is shown only once a file
//! of it is needed.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use asklsp_client::Client;
use camino::{Utf8Path, Utf8PathBuf};
use parking_lot::Mutex;

use super::FileDiagnostics;
use crate::{
    api::{Gap, GapKind},
    language::typescript::tsconfig::{Leftover, Tsconfig},
    storage::patterns::up_to,
};

pub(super) struct TypeScriptProjects {
    /// No configuration is looked for above this.
    top: Utf8PathBuf,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    /// Each folder that has been looked in, with its configuration and those that it refers to.
    folders: HashMap<Utf8PathBuf, Arc<[Tsconfig]>>,
    /// What the server was shown of each. `None` if it reads the file itself.
    shown: HashMap<Utf8PathBuf, Option<String>>,
}

impl TypeScriptProjects {
    pub fn new(top: Utf8PathBuf) -> TypeScriptProjects {
        TypeScriptProjects { top, known: Mutex::default() }
    }

    /// Shows every configuration that the server may read for a file, the outermost first.
    pub fn show_those_of(&self, file: &Utf8Path, client: &Client) {
        let known = &mut *self.known.lock();
        let above = up_to(file, &self.top).skip(1);
        let new: Vec<_> = above.take_while(|folder| !known.folders.contains_key(*folder)).collect();

        for folder in new.into_iter().rev() {
            let tsconfigs = self.read_in(folder);
            for tsconfig in tsconfigs.iter() {
                known.shown.entry(tsconfig.path.clone()).or_insert_with(|| {
                    let text = tsconfig.translated()?;
                    tracing::debug!("{} is translated for TypeScript 7", tsconfig.path);
                    client.open_for_good(&tsconfig.path, "json", &text);
                    Some(text)
                });
            }
            known.folders.insert(folder.to_owned(), tsconfigs);
        }
    }

    fn read_in(&self, folder: &Utf8Path) -> Arc<[Tsconfig]> {
        // A dependency's own configuration has no say in how it is imported.
        let path = Tsconfig::path_in(folder).filter(|_| !is_installed(folder, &self.top));
        path.map(|path| Tsconfig::with_references(&path, &self.top)).unwrap_or_default().into()
    }

    /// Whether the server has other text for this file than the disk.
    pub fn has_translated(&self, path: &Utf8Path) -> bool {
        self.known.lock().shown.get(path).is_some_and(Option::is_some)
    }

    /// Reads the configurations again, and says if any would now be shown otherwise.
    pub fn are_outdated(&self) -> bool {
        let known = &mut *self.known.lock();
        for (folder, tsconfigs) in &mut known.folders {
            *tsconfigs = self.read_in(folder);
        }

        let all = known.folders.values().flat_map(|tsconfigs| tsconfigs.iter());
        let now: HashMap<_, _> =
            all.filter_map(|each| Some((&each.path, each.translated()?))).collect();
        let before = known.shown.iter().filter_map(|(path, text)| Some((path, text.clone()?)));
        now != before.collect()
    }

    /// The nearest above a file, and those that it refers to. One of them compiles it.
    fn around(&self, file: &Utf8Path) -> Arc<[Tsconfig]> {
        let known = self.known.lock();
        let mut above = up_to(file, &self.top).filter_map(|folder| known.folders.get(folder));
        above.find(|tsconfigs| !tsconfigs.is_empty()).cloned().unwrap_or_default()
    }

    /// The codes of the server's errors that the file's own compiler does not have.
    pub fn newer_errors(&self, file: &Utf8Path) -> Vec<&'static str> {
        let around = self.around(file);
        let mut codes = around.first().map(Tsconfig::newer_errors).unwrap_or_default();
        codes.retain(|code| around.iter().all(|each| each.newer_errors().contains(code)));
        codes
    }

    /// A gap for the files on which the project's own compiler may have another verdict.
    pub fn doubts_about(&self, verdicts: &[FileDiagnostics]) -> Vec<Gap> {
        let mut by_cause = BTreeMap::<Leftover, Vec<_>>::new();
        for verdict in verdicts {
            let file = &verdict.file;
            let around = self.around(&file.path);
            let mut leftovers = around.iter().flat_map(Tsconfig::leftovers).peekable();
            // A file that cannot be read has no verdict.
            let Some(text) = leftovers.peek().and_then(|_| file.text().ok()) else { continue };

            let errors = error_codes(verdict);
            let shows = |each: &Leftover| each.may_show_in(&file.path, text.as_str(), &errors);
            if let Some(cause) = leftovers.find(shows) {
                by_cause.entry(cause).or_default().push(&file.name);
            }
        }

        let gaps = by_cause.into_iter().map(|(cause, files)| {
            let message = format!(
                "TypeScript 7 may judge {} unlike the project's own compiler, for which {}.",
                files[0],
                cause.describe()
            );
            Gap::new(GapKind::Setup, message).paths(files).remedy(
                "Install the project's packages, and run `asklsp trust` and \
                 `asklsp install typescript-language-server`; or run the project's `tsc`.",
            )
        });
        gaps.collect()
    }
}

fn is_installed(folder: &Utf8Path, top: &Utf8Path) -> bool {
    up_to(folder, top).any(|above| above != top && above.ends_with("node_modules"))
}

fn error_codes(verdict: &FileDiagnostics) -> Vec<&str> {
    const ERROR: u8 = 1;
    let errors = verdict.diagnostics.iter().filter(|each| each.severity == ERROR);
    errors.filter_map(|error| error.code.as_deref()).collect()
}
