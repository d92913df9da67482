//! Gives a copy of the workspace what is not copied, such as its dependencies. Whatever leads back
//! to the workspace's own code must lead to the copy of that.

use std::{fs, path::Path};

use camino::Utf8Path;

use super::export::write_if_changed;
use crate::{
    config::Config,
    files::Files,
    language,
    storage::{disk, patterns},
};

pub(super) fn link_to_unfollowed(files: &Files, config: &Config, folder: &Utf8Path) {
    link_to_packages_above(&files.root, folder);
    if !files.is_whole() {
        link_to_loose_manifests(&files.root, config, folder);
    }

    for name in files.unfollowed_entries() {
        let last_part = name.file_name().unwrap_or_default();
        let path = files.root.join(&*name);
        if language::is_package_folder(last_part) {
            link_packages(&files.root, name.as_str(), folder);
        } else if path.is_symlink() {
            link(folder, name.as_str(), &counterpart(files, &path, folder));
        } else if !language::is_generated_folder(last_part) {
            // A tool would write through a link to its own output, such as `__pycache__`.
            redirect_editable_installs(&files.root, &path, folder);
            link(folder, name.as_str(), path.as_std_path());
        }
    }
}

/// Where the copy of a symlink is to lead.
fn counterpart(files: &Files, link: &Utf8Path, folder: &Utf8Path) -> std::path::PathBuf {
    let target = disk::real_path(link).map(|target| files.name_of(&target));
    let own = target.ok().filter(|name| !files.below(name.as_str()).is_empty());
    own.map_or_else(|| link.into(), |name| folder.join(&*name).into())
}

/// The folder above several roots may have a file that joins them, such as `go.work`.
fn link_to_loose_manifests(top: &Utf8Path, config: &Config, folder: &Utf8Path) {
    for entry in top.read_dir_utf8().into_iter().flatten().flatten() {
        if config.routes.is_manifest(entry.file_name()) {
            link(folder, entry.file_name(), entry.path().as_std_path());
        }
    }
}

/// A work tree inside another checkout finds that one's packages by looking upwards.
fn link_to_packages_above(root: &Utf8Path, folder: &Utf8Path) {
    let Some(cache) = folder.parent() else { return };
    for name in language::inherited_package_folders() {
        let mut above = root.ancestors().skip(1).map(|above| above.join(name));
        if let Some(packages) = above.find(|packages| packages.is_dir()) {
            link(cache, name, packages.as_std_path());
        }
    }
}

/// A package may be a link into the workspace.
fn link_packages(root: &Utf8Path, packages: &str, folder: &Utf8Path) {
    for entry in root.join(packages).read_dir_utf8().into_iter().flatten().flatten() {
        let name = format!("{packages}/{}", entry.file_name());
        let is_scope = entry.file_name().starts_with('@') && !entry.path().is_symlink();
        if is_scope {
            link_packages(root, &name, folder);
            continue;
        }

        let real = disk::real_path(entry.path()).unwrap_or_else(|_| entry.into_path());
        let target = match real.strip_prefix(root) {
            Ok(own) if !own.iter().any(language::is_package_folder) => folder.join(own),
            _ => real,
        };
        link(folder, &name, target.as_std_path());
    }
}

/// Or a file in an `environment` may name the workspace by its absolute path. That file is then
/// written anew, among links to all that is around it.
fn redirect_editable_installs(root: &Utf8Path, environment: &Utf8Path, folder: &Utf8Path) {
    let pointers =
        language::editable_installs().flat_map(|each| patterns::expand(environment, each));
    let mut rewritten = Vec::new();
    for path in pointers {
        let Ok(text) = fs::read_to_string(&path) else { continue };
        let copy = folder.join(&*disk::printed_path(&path, root));
        if !text.contains(root.as_str()) {
            continue;
        }

        let links = copy.ancestors().take_while(|above| *above != folder);
        if let Some(outermost) = links.filter(|above| above.is_symlink()).last() {
            _ = fs::remove_file(outermost);
        }
        let text = text.replace(root.as_str(), folder.as_str());
        if !is_below_a_link(&copy, folder) && write_if_changed(&copy, text.as_bytes()).is_ok() {
            rewritten.push(path);
        }
    }

    for around in rewritten.iter().flat_map(|path| patterns::up_to(path, environment)) {
        for entry in around.read_dir_utf8().into_iter().flatten().flatten() {
            link(folder, &disk::printed_path(entry.path(), root), entry.path().as_std_path());
        }
    }
}

/// A link that cannot be made costs the copy a dependency. At worst that hides the problems which
/// say that this very dependency is missing. Whatever is at its place already stays.
pub(super) fn link(folder: &Utf8Path, name: &str, target: &Path) {
    let path = folder.join(name);
    if path.is_symlink() || is_below_a_link(&path, folder) {
        return;
    }
    _ = fs::create_dir_all(path.parent().unwrap_or(folder))
        .and_then(|()| disk::symlink(target, &path));
}

/// Whatever is done to such a path is done to the workspace.
pub(super) fn is_below_a_link(path: &Utf8Path, folder: &Utf8Path) -> bool {
    path.ancestors().skip(1).take_while(|above| *above != folder).any(Utf8Path::is_symlink)
}
