//! Applies a unified diff in memory, or says why it cannot be.

use std::{collections::BTreeMap, sync::Arc};

use diffy::patch_set::{FileMode, FileOperation, FilePatch, ParseOptions, PatchSet};

use crate::{
    analysis::{Scope, moves::name_in_workspace},
    api::{Error, Result},
    files::File,
    history::Difference,
    storage::checkout,
};

/// The text of each file that a patch has touched so far. `None` if it has deleted that.
type Texts = BTreeMap<String, Option<String>>;

/// In order of name. The old side of each is the present file.
pub(super) fn differences(scope: &Scope<'_>, patch: &str) -> Result<Vec<Difference>> {
    let patch = plain(patch.trim_end_matches([' ', '\t']));
    let is_from_git = patch.lines().any(|line| line.starts_with("diff --git "));
    let format = if is_from_git { ParseOptions::gitdiff() } else { ParseOptions::unidiff() };

    let mut texts = Texts::new();
    for of_file in PatchSet::parse(&patch, format) {
        let of_file = of_file.map_err(|error| refusal(format!("is no unified diff: {error}")))?;
        apply(scope, &of_file, &mut texts)?;
    }
    if texts.is_empty() {
        return Err(refusal("changes no file".into()));
    }

    let differences = texts.into_iter().map(|(name, text)| {
        let path = scope.files.root.join(&name);
        let new = text.map(|text| File::in_memory(path, name.as_str().into(), text.into()));
        Difference {
            old: scope.files.named(&name),
            new: new.map(Arc::new),
            name: name.as_str().into(),
        }
    });
    Ok(differences.filter(|each| each.old.is_some() || each.new.is_some()).collect())
}

/// Neither line endings nor a byte order mark bear on a verdict, so they do not keep a patch out.
fn plain(text: &str) -> String {
    let mut text = text.replace("\r\n", "\n").replace('\u{feff}', "");
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    text
}

fn refusal(why: String) -> Error {
    Error::Invalid(format!("the patch {why}"))
}

fn apply(scope: &Scope<'_>, of_file: &FilePatch<'_, str>, texts: &mut Texts) -> Result<()> {
    let name = |path: &str| name_of(scope, path, true);
    let exact = |path: &str| name_of(scope, path, false);
    let (from, to) = match of_file.operation() {
        FileOperation::Create(path) => (None, Some(name(path)?)),
        FileOperation::Delete(path) => (Some(name(path)?), None),
        // `diff -u` is given a backup and the file.
        FileOperation::Modify { modified, .. } => (Some(name(modified)?), Some(name(modified)?)),
        FileOperation::Rename { from, to } | FileOperation::Copy { from, to } => {
            (Some(exact(from)?), Some(exact(to)?))
        }
    };
    let shown = to.clone().or(from.clone()).unwrap_or_default();
    if matches!(of_file.new_mode(), Some(FileMode::Symlink | FileMode::Gitlink)) {
        return Err(refusal(format!("makes {shown} a link, which cannot be tried")));
    }

    let old_text = match &from {
        Some(from) => text_of(scope, from, texts)?
            .ok_or_else(|| refusal(format!("changes {from}, which is not there")))?,
        None => String::new(),
    };
    if from != to && to.is_some() && text_of(scope, &shown, texts)?.is_some() {
        return Err(refusal(format!("creates {shown}, which is there already")));
    }

    // No checker reads a binary file.
    let new_text = match of_file.patch().as_text() {
        Some(hunks) => diffy::apply(&old_text, hunks)
            .map_err(|error| refusal(format!("does not apply to {shown}: {error}")))?,
        None => old_text,
    };

    if !matches!(of_file.operation(), FileOperation::Copy { .. }) {
        texts.extend(from.map(|from| (from, None)));
    }
    texts.extend(to.map(|to| (to, Some(new_text))));
    Ok(())
}

fn text_of(scope: &Scope<'_>, name: &str, texts: &Texts) -> Result<Option<String>> {
    if let Some(patched) = texts.get(name) {
        return Ok(patched.clone());
    }
    let Some(file) = scope.files.named(name) else { return Ok(None) };
    Ok(Some(scope.files.text(&file)?.as_str().replace("\r\n", "\n")))
}

/// git's paths start at the top of the work tree, and most of them after an `a/` or a `b/`.
fn name_of(scope: &Scope<'_>, path: &str, may_have_prefix: bool) -> Result<String> {
    let root = &scope.files.root;
    let unprefixed = path.strip_prefix("a/").or(path.strip_prefix("b/"));
    let path = unprefixed.filter(|_| may_have_prefix).unwrap_or(path);

    let from_top = checkout::work_tree_of(root).map(|top| top.join(path));
    let absolute =
        from_top.filter(|path| path.starts_with(root)).unwrap_or_else(|| root.join(path));
    let name = name_in_workspace(scope, path, &absolute)?;

    let unfollowed = scope.files.unfollowed_entries();
    if name.is_empty()
        || unfollowed.iter().any(|entry| root.join(&name).starts_with(root.join(&**entry)))
    {
        return Err(refusal(format!(
            "changes {path}, which is not one of the workspace's own files"
        )));
    }
    Ok(name)
}
