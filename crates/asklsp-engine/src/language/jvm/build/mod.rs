//! What a Java build compiles, and against what.
//!
//! Maven and Gradle can say that themselves, but asking runs the checkout's code. So their files
//! can also be read here, and the libraries that those name looked up in the user's own stores.

mod dependencies;
pub(crate) mod eclipse;
pub(crate) mod gradle;
pub(crate) mod inputs;
mod loose;
pub(crate) mod maven;
mod modules;
mod repository;
#[cfg(test)]
mod tests;

use std::{collections::HashSet, io};

use asklsp_text::Text;
use camino::{Utf8Path, Utf8PathBuf};
use globset::GlobBuilder;
use serde::{Deserialize, Serialize};

use self::maven::Poms;
pub(crate) use self::{loose::add_the_rest, repository::Repository};
use crate::{api::limits::MAX_FILES, storage::disk};

/// It makes a module of the sources around it. They are compiled here as if they were none.
pub(crate) const MODULE_INFO: &str = "module-info.java";

/// One run of the compiler, such as that for a module's tests. All paths are absolute.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Compilation {
    pub source_folders: Vec<Utf8PathBuf>,
    /// Globs, from a source folder, of the files that it leaves out.
    pub excludes: Vec<String>,
    /// The folders and jars by which it is named in the class paths of others.
    pub outputs: Vec<Utf8PathBuf>,
    pub class_path: Vec<Utf8PathBuf>,
    /// The version of the language, as the build spells it.
    pub source: Option<String>,
    /// The same, and that of the JDK's classes too.
    pub release: Option<String>,
    /// Why the version is not known, if the build has one that could not be read.
    pub unread_version: Option<String>,
    pub encoding: Option<String>,
    /// The annotation processors that are named apart from the class path.
    pub processors: Vec<String>,
    /// The dependencies that could not be had.
    pub missing: Vec<Missing>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Missing {
    pub name: String,
    /// Where it would be once it is downloaded.
    #[serde(default)]
    pub places: Vec<Utf8PathBuf>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Tool {
    Maven,
    Gradle,
}

/// How much of a build is run. Each takes longer than the one before, and few builds need it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Effort {
    Describing,
    /// What plugins generate for tests, too.
    Generating,
    /// What annotation processors generate, too.
    Compiling,
}

/// A folder at the top of a build.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Build {
    pub tool: Tool,
    pub folder: Utf8PathBuf,
}

impl Compilation {
    /// The longest of its source folders that holds a file.
    pub fn folder_of(&self, file: &Utf8Path) -> Option<&Utf8PathBuf> {
        let holding = self.source_folders.iter().filter(|folder| file.starts_with(folder));
        holding.max_by_key(|folder| folder.as_str().len())
    }

    pub fn leaves_out(&self, file: &Utf8Path) -> bool {
        let inner = self.folder_of(file).and_then(|folder| file.strip_prefix(folder).ok());
        let mut globs = self
            .excludes
            .iter()
            .flat_map(|glob| GlobBuilder::new(glob).literal_separator(true).build());
        inner.is_some_and(|inner| globs.any(|glob| glob.compile_matcher().is_match(inner)))
    }

    /// Why it cannot be held to the build's version of Java, if so.
    pub fn doubt_about_version(&self) -> Option<String> {
        let spelled = self.release.as_ref().or(self.source.as_ref());
        let malformed = spelled.filter(|spelled| eclipse::java_version(spelled).is_none());
        malformed
            .map(|spelled| format!("it is given as `{spelled}`"))
            .or(self.unread_version.clone())
    }

    pub fn uses_lombok(&self) -> bool {
        self.class_path.iter().any(|path| repository::lombok_version(path).is_some())
    }
}

impl Missing {
    /// The dependencies in a build file, or the sources in a folder, that could not be read.
    fn unread(path: &Utf8Path, why: &str) -> Missing {
        Missing { name: format!("what is in {path} ({why})"), places: vec![path.into()] }
    }

    fn list_each_once(all: &mut Vec<Missing>) {
        all.sort_by(|a, b| a.name.cmp(&b.name));
        all.dedup_by(|a, b| a.name == b.name);
    }
}

impl Build {
    /// The outermost folders with a build file, less those with no Java. Where a folder has files
    /// for both tools, Maven's is taken, since more can be read from it.
    pub fn all_among(files: &[Utf8PathBuf]) -> Vec<Build> {
        let mut tops = Vec::new();
        for file in files.iter().filter(|file| !is_resource(file)) {
            let tool = match file.file_name().unwrap_or_default() {
                maven::POM => Tool::Maven,
                name if gradle::SCRIPTS.contains(&name) => Tool::Gradle,
                _ => continue,
            };
            tops.extend(file.parent().map(|folder| Build { tool, folder: folder.into() }));
        }
        tops.sort_by_key(|build| (build.folder.clone(), build.tool != Tool::Maven));
        tops.dedup_by(|inner, outer| inner.folder.starts_with(&outer.folder));

        tops.retain(|build| {
            files.iter().any(|file| is_java(file) && file.starts_with(&build.folder))
        });
        tops
    }

    /// What its files say, with nothing run.
    pub fn read(&self, files: &[Utf8PathBuf], repository: &Repository) -> Vec<Compilation> {
        let own: Vec<_> = files
            .iter()
            .filter(|file| file.starts_with(&self.folder) && !is_resource(file))
            .map(Utf8PathBuf::as_path)
            .collect();

        let mut poms = Poms::new(repository);
        let modules = match self.tool {
            Tool::Maven => maven::modules(&own, &mut poms),
            Tool::Gradle => gradle::modules(&self.folder, &own, &poms),
        };
        modules::compilations(&modules, self.tool, repository, &poms)
    }
}

/// Gives each source folder to the first compilation that has it. A later one that is left with
/// none is dropped, and its outputs go to the one that took its folder.
pub(crate) fn without_repeats(compilations: Vec<Compilation>) -> Vec<Compilation> {
    let mut kept: Vec<Compilation> = Vec::new();
    let mut taken = HashSet::new();
    for mut compilation in compilations {
        let first_folder = compilation.source_folders.first().cloned();
        let owner = kept.iter_mut().find(|earlier| {
            first_folder.as_ref().is_some_and(|folder| earlier.source_folders.contains(folder))
        });
        if let Some(owner) = owner {
            owner.outputs.append(&mut compilation.outputs);
            continue;
        }

        compilation.source_folders.retain(|folder| taken.insert(folder.clone()));
        kept.push(compilation);
    }
    kept
}

pub(crate) fn is_java(file: &Utf8Path) -> bool {
    file.extension() == Some("java")
}

/// Whether an ignored file is one that a build wrote, rather than a setting or a library.
pub(crate) fn is_output(name: &Utf8Path) -> bool {
    name.iter().any(|part| [".gradle", "bin", "build", "out", "target"].contains(&part))
}

/// Whether a file is data that a build copies, whatever it looks like.
pub(crate) fn is_resource(file: &Utf8Path) -> bool {
    let parts: Vec<_> = file.iter().collect();
    parts.windows(3).any(|run| matches!(run, ["src", _, "resources"]))
}

/// The files with this extension at any depth of a folder, ignored or not.
pub(crate) fn files_in(folder: &Utf8Path, extension: &str) -> io::Result<Vec<Utf8PathBuf>> {
    if !folder.try_exists()? {
        return Ok(Vec::new());
    }

    let mut files = Vec::new();
    let entries = ignore::WalkBuilder::new(folder).standard_filters(false).build();
    for (number, entry) in entries.enumerate() {
        if number == MAX_FILES {
            return Err(io::Error::other(format!("{folder} has over {MAX_FILES} files")));
        }
        let path = entry.map_err(io::Error::other)?.into_path();
        if path.extension().is_some_and(|own| own == extension) {
            files.push(Utf8PathBuf::try_from(path).map_err(|error| error.into_io_error())?);
        }
    }
    Ok(files)
}

fn read_text(path: &Utf8Path) -> io::Result<String> {
    Ok(Text::decode(disk::read_small(path)?).as_str().into())
}

/// `path` from `folder`, with no `..` in it, since source folders are compared by their spelling.
fn joined(folder: &Utf8Path, path: &str) -> Utf8PathBuf {
    let whole = folder.join(path);
    disk::real_path(&whole).unwrap_or(whole)
}
