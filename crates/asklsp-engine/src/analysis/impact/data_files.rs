//! The code that may read a changed file which is not code, such as a template or a test's input.

use std::{collections::HashMap, sync::Arc};

use super::{Root, changes::is_comment_or_docstring, users::nodes_for};
use crate::{
    analysis::{Scope, calls::Node},
    api::{Found, Gaps, Item, Result, count},
    files::{File, Site},
    language::imports::is_document,
};

pub(super) async fn changed_data(
    scope: &Scope<'_>,
    files: &[Arc<File>],
) -> Result<Found<Vec<Root>>> {
    let mut gaps = Gaps::new();
    let mut mentions = Mentions::default();
    let mut roots = Vec::new();
    let mut unnamed = Vec::new();

    for file in files {
        let sites = mentions.of_file(scope, file).await?.take(&mut gaps);
        if !sites.is_empty() {
            let users = nodes_for(scope, sites).await?.take(&mut gaps);
            roots.push(Root { node: node_of(scope, file), users: Some(users) });
        } else if !is_document(file.name.as_str()) {
            unnamed.push(&file.name);
        }
    }

    if let Some(first) = unnamed.first() {
        let files = count(unnamed.len(), "changed file");
        scope.notes.add(format!(
            "No code names {files}, such as {first}. A setting or a manifest can bear on any test."
        ));
    }
    Ok(gaps.with(roots))
}

fn node_of(scope: &Scope<'_>, file: &File) -> Node {
    let item = Item {
        path: file.name.to_string(),
        line: 1,
        column: 1,
        name: Some(file.file_name().into()),
        removed: scope.files.named(file.name.as_str()).is_none(),
        ..Item::default()
    };
    Node { item, declaration: None }
}

/// By the name of a file or a folder. Many changed files may share one.
#[derive(Default)]
pub(super) struct Mentions(HashMap<String, Vec<Site>>);

impl Mentions {
    /// Code that does not name the file may go through all of its folder.
    pub async fn of_file(&mut self, scope: &Scope<'_>, file: &File) -> Result<Found<Vec<Site>>> {
        let mut gaps = Gaps::new();
        let is_for_people = is_document(file.name.as_str()) && !file.is_test();
        let names = file.name.as_str().rsplit('/').take(if is_for_people { 1 } else { usize::MAX });

        for name in names {
            if !self.0.contains_key(name) {
                self.0.insert(name.into(), in_paths(scope, name).await?.take(&mut gaps));
            }
            if !self.0[name].is_empty() {
                return Ok(gaps.with(self.0[name].clone()));
            }
        }
        Ok(gaps.with(Vec::new()))
    }
}

/// Where the name is a whole part of a path, in a string, an import or a directive.
async fn in_paths(scope: &Scope<'_>, name: &str) -> Result<Found<Vec<Site>>> {
    let mut gaps = Gaps::new();
    let hits = scope.files.search_code(name, |file| !file.external).await?;

    let mut sites = scope.files.sites(hits.take(&mut gaps)).await;
    sites.retain(|site| scope.filter.keeps(site) && (is_embedded(site) || is_in_a_path(site)));
    Ok(gaps.with(sites))
}

fn is_embedded(site: &Site) -> bool {
    let line = site.text_before().rsplit('\n').next().unwrap_or_default();
    let directive = site.file().language().strings.embedding_directive;
    directive.is_some_and(|directive| line.trim_start().starts_with(directive))
}

fn is_in_a_path(site: &Site) -> bool {
    const BOUNDS: [char; 5] = ['/', '\\', '"', '\'', '`'];
    let prose = site.source.syntax.prose.iter().find(|prose| prose.covers(site.span));
    let is_in_string = prose.is_some_and(|&prose| !is_comment_or_docstring(&site.source, prose));

    (is_in_string || site.is_import())
        && site.text_before().ends_with(BOUNDS)
        && site.text_after().starts_with(BOUNDS)
}
