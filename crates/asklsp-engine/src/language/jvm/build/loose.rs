//! Compilations for the Java files that no build is known to have.

use std::collections::{BTreeSet, HashSet};

use camino::{Utf8Path, Utf8PathBuf};

use super::{Compilation, MODULE_INFO, Missing, files_in, is_java, is_resource, read_text};
use crate::language::jvm::imports::declared_package;

/// How many of the other folders each one sees. Some repositories have hundreds of small programs.
const MAX_NEIGHBOURS: usize = 16;

/// Each source folder is compiled by itself, since another may declare the same classes. It sees
/// the nearest of the others, the module around it, and the jars in any folder named `lib`.
pub(crate) fn add_the_rest(root: &Utf8Path, files: &[Utf8PathBuf], known: &mut Vec<Compilation>) {
    let known_folders: HashSet<&Utf8Path> =
        known.iter().flat_map(|each| &each.source_folders).map(Utf8PathBuf::as_path).collect();
    let is_loose = |file: &&Utf8PathBuf| {
        is_java(file) && !file.ancestors().any(|folder| known_folders.contains(folder))
    };
    let folders = source_folders(root, files.iter().filter(is_loose));
    let jars: Vec<_> = files.iter().filter(|file| is_library(file)).collect();

    let mut compilations = Vec::new();
    for folder in &folders {
        let mut compilation = like_the_nearest(folder, known);
        let mut neighbours: Vec<_> = folders.iter().filter(|other| *other != folder).collect();
        neighbours.sort_by_key(|other| std::cmp::Reverse(shared_depth(folder, other)));

        let neighbours = neighbours.into_iter().take(MAX_NEIGHBOURS).map(|other| output_of(other));
        compilation.class_path.extend(neighbours.chain(jars.iter().copied().cloned()));
        compilation.source_folders = vec![folder.clone()];
        compilation.outputs = vec![output_of(folder)];
        compilation.excludes = if is_resource(folder) { vec!["**".into()] } else { Vec::new() };
        compilations.push(compilation);
    }

    // Some plugin is likely to add a folder such as `src/main/java-templates` to the one beside it.
    for folder in folders.iter().filter(|folder| !is_resource(folder)) {
        let is_beside = |own: &Utf8PathBuf| own.parent() == folder.parent();
        let beside = known.iter_mut().filter(|each| each.source_folders.iter().any(is_beside));
        let outputs: Vec<_> = beside.flat_map(|each| each.outputs.clone()).collect();

        let sees_them = |each: &&mut Compilation| {
            each.outputs.iter().chain(&each.class_path).any(|path| outputs.contains(path))
        };
        known.iter_mut().filter(sees_them).for_each(|each| each.class_path.push(output_of(folder)));
    }
    known.append(&mut compilations);
}

/// The folders, none above `top`, from which some files' packages start. One file is read in each.
fn source_folders<'a>(
    top: &Utf8Path,
    files: impl Iterator<Item = &'a Utf8PathBuf>,
) -> BTreeSet<Utf8PathBuf> {
    let mut seen = HashSet::new();
    let mut folders = BTreeSet::new();
    for file in files.filter(|file| file.file_name() != Some(MODULE_INFO)) {
        let Some(folder) = file.parent().filter(|folder| seen.insert(*folder)) else { continue };

        // A file that cannot be read is a gap for whoever needs its text.
        let text = read_text(file).unwrap_or_default();
        let package = Utf8PathBuf::from_iter(declared_package(&text).split_terminator('.'));
        let depth = if folder.ends_with(&package) { package.iter().count() } else { 0 };
        let start = folder.ancestors().nth(depth).filter(|start| start.starts_with(top));
        folders.insert(start.unwrap_or(folder).to_owned());
    }
    folders
}

/// The last of several that are as near is taken, since that is the one for tests, which sees most.
fn like_the_nearest(folder: &Utf8Path, known: &[Compilation]) -> Compilation {
    let nearness = |compilation: &&Compilation| {
        compilation.source_folders.iter().map(|own| shared_depth(folder, own)).max()
    };
    let mut compilation = known.iter().max_by_key(nearness).cloned().unwrap_or_default();
    compilation.class_path.splice(..0, compilation.outputs.iter().cloned());

    // It may be for a later Java, as a folder named `java21` is.
    Compilation { source: None, release: None, unread_version: None, ..compilation }
}

fn output_of(folder: &Utf8Path) -> Utf8PathBuf {
    folder.join(":classes")
}

fn shared_depth(one: &Utf8Path, other: &Utf8Path) -> usize {
    one.iter().zip(other).take_while(|(a, b)| a == b).count()
}

fn is_library(file: &Utf8Path) -> bool {
    file.extension() == Some("jar") && file.iter().any(|part| part == "lib" || part == "libs")
}

impl Compilation {
    /// Adds the source folders of what a build has generated into a folder, if it has run.
    pub(super) fn add_generated(&mut self, folder: &Utf8Path) {
        match files_in(folder, "java") {
            Ok(files) => self.source_folders.extend(source_folders(folder, files.iter())),
            Err(error) => self.missing.push(Missing::unread(folder, &error.to_string())),
        }
    }
}
