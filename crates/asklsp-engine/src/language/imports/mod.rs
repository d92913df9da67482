//! How the files of a language import one another.
//!
//! A language first reads what each file has [`Written`], which depends on that file alone and so
//! can be kept. Its [`Resolver`] then finds the files that this means in a [`Tree`].
//! For a [`Move`], it also tells how the imports must be respelled.

mod code;
mod context;
mod mending;
mod moving;
pub(crate) mod paths;
mod tree;

use std::sync::Arc;

use asklsp_text::Span;
use camino::Utf8Path;
use regex::Regex;
use serde::{Deserialize, Serialize};

pub(crate) use self::{
    code::Code,
    context::{Context, is_document},
    mending::Mending,
    moving::{Companions, Move},
    tree::Tree,
};

/// One language's rules for imports.
pub(crate) trait ImportRules: Sync {
    /// The family of languages whose imports these are.
    fn family(&self) -> &'static str;

    /// The extensions of files that hold such imports, though they are of no known language.
    fn other_extensions(&self) -> &'static [&'static str] {
        &[]
    }

    /// Whether an imported file becomes part of the text of the file that imports it.
    fn pastes_text(&self) -> bool {
        false
    }

    fn read(&self, code: &Code) -> Written;

    fn resolver<'a>(&self, tree: &'a Arc<dyn Tree>) -> Box<dyn Resolver + 'a>;

    /// What must move or be created along with a file or a folder, or why it cannot move.
    fn companions(&self, _tree: &dyn Tree, _from: &str, _to: &str) -> Result<Companions, String> {
        Ok(Companions::default())
    }

    /// Finds the edits after which each import means what it did.
    fn mend(&self, moved: &Move, mending: &mut Mending);

    /// For a language whose server is shown a patch only in memory: the edit after which the import
    /// at `span` gives the absolute `path`.
    fn by_absolute_path(&self, _span: Span, _path: &Utf8Path) -> Option<(Span, String)> {
        None
    }

    /// Matches the code by which a file finds the folder that it is in.
    fn own_folder(&self) -> Option<&'static Regex> {
        None
    }
}

/// The rules of each family that has any.
pub(crate) fn all_rules() -> Vec<&'static dyn ImportRules> {
    let mut all: Vec<_> = super::ALL.iter().filter_map(|language| language.import_rules).collect();
    all.sort_by_key(|rules| rules.family());
    all.dedup_by_key(|rules| rules.family());
    all
}

/// Tells what imports mean in one tree.
pub(crate) trait Resolver: Sync {
    fn resolve(&self, from: &str, import: &WrittenImport) -> Resolution;

    /// The files that see others with no import.
    fn visibility(&self) -> Vec<Visibility> {
        Vec::new()
    }
}

/// What one file says of its place among the others.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Written {
    pub imports: Vec<WrittenImport>,
    /// The package that it declares itself part of.
    pub package: Option<String>,
    /// Whether it declares names that other files see with no import.
    pub declares_globals: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct WrittenImport {
    /// The module's path, without quotes.
    pub span: Span,
    pub module: String,
    pub form: ImportForm,
    /// The dotted names that the file reaches in the module, which may be modules themselves.
    pub members: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum ImportForm {
    /// The language's usual import.
    Static,
    /// A call that loads the module by a literal name.
    Dynamic,
    /// A call that loads a module whose name is computed. `module` is the part known to start it.
    Computed,
    /// A file's path from the importer's folder.
    Path,
    /// A full name in code, which needs no import. It may be no module at all.
    Qualified,
}

impl WrittenImport {
    pub fn new(span: Span, module: &str, form: ImportForm) -> WrittenImport {
        WrittenImport { span, module: module.to_owned(), form, members: Vec::new() }
    }
}

/// Where an import leads. It is empty for a dependency.
#[derive(Debug, Default, Clone)]
pub(crate) struct Resolution {
    /// The files that it names, the likeliest first.
    pub files: Vec<String>,
    /// The files that are loaded on the way to those.
    pub on_the_way: Vec<String>,
    /// Whether it rests on a search path or an alias that the workspace does not spell out.
    pub is_guess: bool,
    /// Whether it names a whole package, which a file may leave or join.
    pub is_package: bool,
}

impl Resolution {
    pub fn of(files: impl IntoIterator<Item = impl Into<String>>) -> Resolution {
        Resolution { files: files.into_iter().map(Into::into).collect(), ..Resolution::default() }
    }

    pub fn package(files: impl IntoIterator<Item = impl Into<String>>) -> Resolution {
        Resolution { is_package: true, ..Resolution::of(files) }
    }

    pub fn guess(files: impl IntoIterator<Item = impl Into<String>>) -> Resolution {
        Resolution { is_guess: true, ..Resolution::of(files) }
    }
}

/// Each of the `viewers` sees each of the files that are `seen`.
pub(crate) struct Visibility {
    pub seen: Vec<String>,
    pub viewers: Vec<String>,
}

impl Visibility {
    pub fn new(seen: &[impl AsRef<str>], viewers: &[impl AsRef<str>]) -> Visibility {
        Visibility {
            seen: seen.iter().map(|name| name.as_ref().to_owned()).collect(),
            viewers: viewers.iter().map(|name| name.as_ref().to_owned()).collect(),
        }
    }
}

/// The family of languages that includes files with this extension, as C does `.inc`.
pub(crate) fn family_that_pastes(path: &Utf8Path) -> Option<&'static str> {
    let extension = path.extension()?;
    let mut pasting = all_rules().into_iter().filter(|rules| rules.pastes_text());
    Some(pasting.find(|rules| rules.other_extensions().contains(&extension))?.family())
}
