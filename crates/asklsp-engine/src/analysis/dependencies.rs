//! Finds a name in the project's dependencies, by showing a server code that imports it. So the
//! answer is from the version that the project has installed.

use std::{
    collections::HashSet,
    rc::Rc,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering::Relaxed},
    },
};

use asklsp_text::{Span, words};

use super::{Scope, places};
use crate::{
    api::{Error, Found, Gap, GapKind, Gaps, Result},
    files::{File, Site, WorkspacePath},
    language::{
        Language,
        packages::{Lookup, MARK},
    },
    servers::{Request, Semantics, Server},
};

/// Each project that is tried may cost a server.
const MAX_HOSTS: usize = 4;

/// Whether the name has to be a package's, or may as well be a slip of the pen.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Expected {
    Package,
    Anything,
}

/// A name of a dependency.
pub(crate) struct Declared {
    /// Those of a module are its files.
    pub sites: Vec<Site>,
    /// A file from which it can be imported.
    pub host: Arc<File>,
}

#[tracing::instrument(name = "look in dependencies", level = "debug", skip(scope, expected))]
pub(crate) async fn declarations_of(
    scope: &Scope<'_>,
    name: &str,
    expected: Expected,
) -> Result<Found<Option<Declared>>> {
    let mut gaps = Gaps::new();
    let mut hosts = Vec::new();
    let mut untried = Vec::new();
    for language in Language::all() {
        let Some(lookup) = language.lookup.and_then(|lookup| lookup(name, "")) else { continue };
        let tries_anyway =
            lookup.is_always_at_hand && (expected == Expected::Package || name != lookup.package);
        let mut own = hosts_in(scope, language, &lookup, tries_anyway).await?.take(&mut gaps);
        untried.extend(own.split_off(own.len().min(MAX_HOSTS)));
        hosts.append(&mut own);
    }
    hosts.sort_by_key(|host| !host.names_the_package);

    for host in hosts {
        let sites = gaps.recover_found(look_from(scope, &host.file, name).await)?;
        if let Some(sites) = sites.filter(|sites| !sites.is_empty()) {
            // What kept another language from an answer takes nothing from this one.
            let declared = Declared { sites, host: host.file };
            return Ok(gaps.with(Some(declared)).excuse(scope.notes, |_| true));
        }
    }

    if !untried.is_empty() {
        let message = format!(
            "`{name}` was looked for in only {MAX_HOSTS} of the projects that name its package."
        );
        let gap =
            Gap::new(GapKind::Limit, message).remedy("Ask about a use of it in one of the others.");
        gaps.add(gap.paths(untried.iter().map(|host| &host.file.name)));
    }
    Ok(gaps.with(None))
}

/// For a name that was not found: how to see what there is, if all but its last part was.
pub(crate) async fn hint_for(scope: &Scope<'_>, name: &str) -> Option<String> {
    let (owner, _) = name.rsplit_once("::").or_else(|| name.rsplit_once('.'))?;
    let found = declarations_of(scope, owner, Expected::Package).await.and_then(Found::whole);
    let is_external = found.ok()??.sites.iter().all(|site| site.file().external);
    is_external.then(|| format!("`outline {owner}` lists what that has."))
}

/// A file from which a package may be seen.
struct Host {
    file: Arc<File>,
    names_the_package: bool,
}

async fn hosts_in(
    scope: &Scope<'_>,
    language: &'static Language,
    lookup: &Lookup,
    tries_anyway: bool,
) -> Result<Found<Vec<Host>>> {
    let mut gaps = Gaps::new();
    let is_own = |file: &File| std::ptr::eq(file.language(), language) && file.grammar.is_some();
    let main_file_in = |folder: &str| {
        let own = scope.files.below(folder).into_iter().filter(|file| is_own(file));
        own.min_by_key(|file| (!file.name.as_str().contains("src/"), file.name.as_str().len()))
    };

    let users = scope.files.search_code(&lookup.package, is_own).await?.take(&mut gaps);
    let mut naming: Vec<_> = users.into_iter().take(1).map(|hit| hit.file).collect();
    for spelling in HashSet::from([lookup.package.clone(), lookup.package.replace('_', "-")]) {
        let is_manifest = |file: &File| scope.config.routes.is_manifest(file.file_name());
        let manifests = scope.files.search_in(&spelling, is_manifest).await?.take(&mut gaps);
        naming.extend(manifests.iter().filter_map(|hit| main_file_in(hit.file.name.folder())));
    }

    let mut hosts: Vec<_> =
        naming.into_iter().map(|file| Host { file, names_the_package: true }).collect();
    if hosts.is_empty() && tries_anyway {
        hosts.extend(main_file_in("").map(|file| Host { file, names_the_package: false }));
    }
    let mut seen = HashSet::new();
    hosts.retain(|host| seen.insert(host.file.name.folder().to_owned()));
    Ok(gaps.with(hosts))
}

async fn look_from(scope: &Scope<'_>, host: &Arc<File>, name: &str) -> Result<Found<Vec<Site>>> {
    let mut gaps = Gaps::new();
    let host_text = scope.files.text(host)?;
    let Some(lookup) = host.language().lookup.and_then(|own| own(name, host_text.as_str())) else {
        return Ok(gaps.with(Vec::new()));
    };
    let Probe { server, marks, .. } = &Probe::show(scope, host, &lookup).await?;
    for site in marks {
        // Most of the code is wrong for any one name, and a server may refuse to look at that.
        let mut sites = match places::request(scope, &**server, Request::Definition, site).await {
            Err(Error::Refused(_)) => continue,
            reply => reply?.take(&mut gaps).sites,
        };
        sites.retain(|found| found.file().path != site.file().path);
        if site.is_prose() {
            // For a module's path, a server may point at any place in its file.
            sites.iter_mut().for_each(|found| found.span = Span::default());
        }
        if !sites.is_empty() {
            return Ok(gaps.with(sites));
        }
    }
    Ok(gaps.with(Vec::new()))
}

/// A lookup's code, which a server sees for as long as this lives.
pub(super) struct Probe {
    pub server: Rc<dyn Server>,
    /// The word after each mark, which is empty if there is none.
    pub marks: Vec<Site>,
    _overlay: Box<dyn Semantics>,
}

impl Probe {
    pub async fn show(scope: &Scope<'_>, host: &Arc<File>, lookup: &Lookup) -> Result<Probe> {
        let (file, offsets) = file_with(scope, host, scope.files.text(host)?.as_str(), lookup);
        let source = scope.files.source(&file).await?;

        let word_at = |offset: u32| {
            let line = source.text.as_str()[offset as usize..].lines().next().unwrap_or_default();
            source.site(words::all(line).next().unwrap_or_default().shifted(offset))
        };
        let marks = offsets.into_iter().map(word_at).collect();

        let overlay = scope.servers.under(std::slice::from_ref(&file));
        Ok(Probe { server: overlay.server_for(&file).await?, marks, _overlay: overlay })
    }
}

/// The file that holds the lookup's code, and the offset of each mark in it.
fn file_with(
    scope: &Scope<'_>,
    host: &File,
    host_text: &str,
    lookup: &Lookup,
) -> (Arc<File>, Vec<u32>) {
    // pyright loses a file that is not on disk if it is closed and at once opened again.
    static NEXT: AtomicU32 = AtomicU32::new(0);

    let (name, mut text) = match lookup.extension {
        Some(extension) => {
            let file_name = format!("asklsp{}.{extension}", NEXT.fetch_add(1, Relaxed));
            (WorkspacePath::from(host.name.folder()).child(&file_name), String::new())
        }
        None => (host.name.clone(), format!("{host_text}\n")),
    };

    let mut marks = Vec::new();
    for part in lookup.code.split(MARK) {
        text += part;
        marks.push(text.len() as u32);
    }
    marks.pop();
    (File::in_memory(scope.files.path_of(&name), name, text.into()).into(), marks)
}
