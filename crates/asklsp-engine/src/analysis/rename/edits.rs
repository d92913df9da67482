//! The edits of a rename: the server's own, and the references that it overlooked.

use std::collections::HashSet;

use asklsp_client::WorkspaceEdit;
use asklsp_text::{Kind, words};

use super::Rename;
use crate::{
    analysis::{
        Scope,
        definitions::definitions,
        edits::{Edits, Proposal, proposals},
        uses::{Uses, accessor_names, hyphenated},
    },
    api::{Error, Found, Gaps, Result, if_supported},
    config::IndexScope,
    files::{Site, SiteKey, snap_to_name},
    servers::{Server, pipeline},
};

pub(super) struct Plan {
    pub edits: Edits,
    /// Why the server would not make this rename itself.
    pub objection: Option<String>,
}

/// `None` with no server.
#[tracing::instrument(name = "rename edits", level = "debug", skip_all)]
pub(super) async fn plan(
    scope: &Scope<'_>,
    rename: &Rename<'_>,
    uses: &Uses,
    asked_early: Option<Result<WorkspaceEdit>>,
) -> Result<Found<Option<Plan>>> {
    let mut gaps = Gaps::new();
    let mut edits = Edits::default();
    let Some(server) = &uses.server else { return Ok(gaps.with(None)) };

    let site = if uses.symbol.name() == rename.old_name() { &uses.symbol } else { &rename.symbol };
    // A server reads a file in another encoding rightly only once the search has opened it.
    let are_all_plain = uses.references.iter().all(|site| site.source.text.is_plain());
    let reply = match asked_early.filter(|_| are_all_plain) {
        Some(reply) => reply,
        None => ask_server(&**server, rename, site).await,
    };

    // A server objects to some renames only because it does not know the whole family.
    let (proposed, objection) = match reply {
        Ok(proposed) => (proposed, None),
        Err(Error::Refused(gap)) => (WorkspaceEdit::default(), Some(gap.message)),
        Err(error) => return Err(error),
    };
    for (from, to) in &proposed.moves {
        let [from, to] = [from, to].map(|path| scope.files.name_of(path));
        edits.move_path(scope, from.as_str(), to.as_str());
    }
    let proposals = proposals(scope, &**server, proposed.edits).await?.take(&mut gaps);
    for proposal in proposals.into_iter().flat_map(Proposal::into_parts) {
        add_proposal(&mut edits, proposal, rename, &mut gaps);
    }

    let overlooked = overlooked(scope, rename, uses, &edits).await?.take(&mut gaps);
    for site in overlooked {
        edits.undo(site.file(), site.span);
        gaps.extend(edits.replace(&site.source, site.span, new_spelling(&site, rename, uses)));
    }
    rename_derived_names(&mut edits, rename, uses, &mut gaps);
    keep_names_of_styles(&mut edits, rename, uses, &mut gaps);
    add_built_stubs(scope, &mut edits, rename, uses, &mut gaps);
    move_its_files(scope, &mut edits, rename);

    refuse_to_overwrite(scope, &edits)?;
    Ok(gaps.with(Some(Plan { edits, objection })))
}

/// A server that has read every file need not wait until the search for uses has opened some.
pub(super) async fn ask_early(
    scope: &Scope<'_>,
    rename: &Rename<'_>,
) -> Option<Result<WorkspaceEdit>> {
    // That search reports a server that is missing.
    let server = scope.server_at(&rename.symbol).await.ok()?;
    if server.index_scope() != IndexScope::Everything || !rename.symbol.is_declaration() {
        return None;
    }
    Some(ask_server(&*server, rename, &rename.symbol).await)
}

/// Empty if the server has no rename to offer. Asked at an alias, it would rename the original.
async fn ask_server(
    server: &dyn Server,
    rename: &Rename<'_>,
    site: &Site,
) -> Result<WorkspaceEdit> {
    if rename.is_alias {
        return Ok(WorkspaceEdit::default());
    }
    Ok(if_supported(server.rename(site, rename.new_name).await)?.unwrap_or_default())
}

fn add_proposal(edits: &mut Edits, proposal: Proposal, rename: &Rename<'_>, gaps: &mut Gaps) {
    let Proposal { source, mut span, text } = proposal;
    if text == rename.new_name && !source.text.is_plain() {
        span = snap_to_name(&source.text, span, rename.old_name());
    }

    // clangd guesses at some places from an index that is out of date.
    let replaced = source.text.slice(span);
    let is_astray =
        text == rename.new_name && !replaced.is_empty() && !replaced.contains(rename.old_name());
    // jdtls renames a field's getter and setter too, but not all of their calls.
    let symbol = &rename.symbol;
    let is_of_an_accessor = symbol.file().language().accessor_names.is_some()
        && symbol.declares(|kind| matches!(kind, Kind::Field | Kind::Constant))
        && source.name_at(span.start).name() != rename.old_name();

    if !is_astray && !is_of_an_accessor {
        gaps.extend(edits.replace(&source, span, text));
    }
}

/// The references that the server left alone, or kept under the old name by an alias.
async fn overlooked(
    scope: &Scope<'_>,
    rename: &Rename<'_>,
    uses: &Uses,
    edits: &Edits,
) -> Result<Found<Vec<Site>>> {
    let mut gaps = Gaps::new();
    let symbol = &rename.symbol;
    // It has seen all of a local's scope, and lists the key of `{ name }` among its references.
    let is_local_or_destructured = !symbol.is_declaration() || symbol.is_shorthand();
    let server_knows_best =
        is_local_or_destructured && !symbol.is_type_member() && !edits.is_empty();

    let mut sites = uses.references.clone();
    sites.retain(|site| site.name() == rename.old_name());
    sites.retain(|site| {
        if edits.touches(site.file(), site.span) {
            return keeps_the_old_name(site, edits);
        }
        !server_knows_best || uses.unlisted.contains(&site.key())
    });
    if rename.is_alias {
        let has_own_alias = |site: &Site| site.source.alias_named(site.name()).is_some();
        sites.retain(|site| site.is_in_file_of(symbol) || !has_own_alias(site));
    }

    if symbol.is_type_member() {
        let variables = destructured(scope, &sites, uses).await?.take(&mut gaps);
        sites.retain(|site| !variables.contains(&site.key()));
    }
    Ok(gaps.with(sites))
}

/// TypeScript would stop at an import or an export, with `new as old`.
fn keeps_the_old_name(site: &Site, edits: &Edits) -> bool {
    let replacement = edits.files[&site.file().name].replacements.get(&site.span.start);
    let is_exact = replacement.filter(|replacement| replacement.span == site.span);
    is_exact.is_some_and(|replacement| site.is_import() || replacement.text.contains(" as "))
}

/// The uses of variables that `{ name }` made of a member. They keep their name.
async fn destructured(
    scope: &Scope<'_>,
    sites: &[Site],
    uses: &Uses,
) -> Result<Found<HashSet<SiteKey>>> {
    let mut gaps = Gaps::new();
    let shorthands: Vec<_> = uses.references.iter().filter(|site| site.is_shorthand()).collect();
    let bare = sites.iter().filter(|site| {
        let is_key = site.is_member() || site.is_declaration() || site.is_prose();
        !is_key && shorthands.iter().any(|shorthand| shorthand.is_in_file_of(site))
    });
    let bare: Vec<_> = bare.filter(|site| !site.is_shorthand()).collect();

    let mut variables = HashSet::new();
    let replies = pipeline(bare.iter().map(|site| definitions(scope, site))).await;
    for (site, reply) in bare.into_iter().zip(replies) {
        let found = gaps.recover_found(reply)?.map(|found| found.places.sites).unwrap_or_default();
        if found.iter().any(|found| found.is_shorthand() && found.is_in_file_of(site)) {
            variables.insert(site.key());
        }
    }
    Ok(gaps.with(variables))
}

/// Of `{ name }`, which is both a key and a value, only one is the symbol.
fn new_spelling(site: &Site, rename: &Rename<'_>, uses: &Uses) -> String {
    let (old, new) = (rename.old_name(), rename.new_name);
    let is_shorthand = site.is_shorthand() || uses.quoted_shorthands.contains(&site.key());
    if !is_shorthand || site.is_import() {
        new.into()
    } else if rename.symbol.is_type_member() || rename.symbol.is_optional() {
        format!("{new}: {old}")
    } else {
        format!("{old}: {new}")
    }
}

/// The methods that are derived from a field follow its name, and so does a template's spelling.
fn rename_derived_names(edits: &mut Edits, rename: &Rename<'_>, uses: &Uses, gaps: &mut Gaps) {
    let old_names = accessor_names(&rename.symbol, rename.old_name());
    let new_names = accessor_names(&rename.symbol, rename.new_name);

    for site in uses.references.iter().filter(|site| site.name() != rename.old_name()) {
        let is_hyphenated = site.source.markup_name_at(site.span).is_some()
            && site.name() == hyphenated(rename.old_name());
        let new_name = match old_names.iter().position(|name| name == site.name()) {
            Some(index) => new_names[index].clone(),
            None if is_hyphenated => hyphenated(rename.new_name),
            None => continue,
        };
        edits.undo(site.file(), site.span);
        gaps.extend(edits.replace(&site.source, site.span, new_name));
    }
}

/// In Svelte's `class:open`, the word is a variable and a CSS class too. No compiler minds if the
/// class is renamed.
fn keep_names_of_styles(edits: &mut Edits, rename: &Rename<'_>, uses: &Uses, gaps: &mut Gaps) {
    for site in uses.references.iter().filter(|site| site.file().is_component()) {
        let is_a_directive = ["class:", "style:"].iter().any(|start| {
            let before = site.text_before().strip_suffix(start);
            before.is_some_and(|before| before.ends_with(char::is_whitespace))
        });
        // In an object, `{ class:open }` is a key and a value.
        let is_in_an_object = site.text_after().trim_start().starts_with([',', '}']);
        if is_a_directive && !is_in_an_object && edits.touches(site.file(), site.span) {
            let spelled_out = format!("{}={{{}}}", rename.old_name(), rename.new_name);
            edits.undo(site.file(), site.span);
            gaps.extend(edits.replace(&site.source, site.span, spelled_out));
        }
    }
}

/// The next build does the same. Until then, other packages see the symbol through these.
fn add_built_stubs(
    scope: &Scope<'_>,
    edits: &mut Edits,
    rename: &Rename<'_>,
    uses: &Uses,
    gaps: &mut Gaps,
) {
    for Site { source, .. } in &uses.built {
        scope
            .notes
            .add(format!("Build again after this, since {} has the old name.", source.file.name));

        let matches = words::occurrences(source.text.as_str(), rename.old_name());
        for site in matches.map(|span| source.site(span)) {
            let is_other =
                site.is_declaration() && site.qualified_name() != rename.symbol.qualified_name();
            if !is_other && !site.is_prose() {
                gaps.extend(edits.replace(source, site.span, rename.new_name));
            }
        }
    }
}

/// A type's own file, and any that has its full name, as a list of its implementations does.
fn move_its_files(scope: &Scope<'_>, edits: &mut Edits, rename: &Rename<'_>) {
    let Site { source, .. } = &rename.symbol;
    let old_name = rename.old_name();
    let is_its_type = rename.symbol.declares(|kind| kind.is_type() || kind == Kind::Constructor);
    if !source.file.language().names_files_after_types
        || !is_its_type
        || source.file.module_name() != old_name
    {
        return;
    }

    let full_name =
        format!("{}.{old_name}", source.text.slice(source.syntax.package.unwrap_or_default()));
    let all = scope.files.all();
    let named_after_it = all.iter().filter(|file| file.file_name() == full_name);
    for file in named_after_it.chain([&source.file]) {
        let Some((before, after)) = file.name.as_str().rsplit_once(old_name) else { continue };
        edits.move_path(scope, file.name.as_str(), &[before, rename.new_name, after].concat());
    }
}

fn refuse_to_overwrite(scope: &Scope<'_>, edits: &Edits) -> Result<()> {
    let is_taken = |name: &str| scope.files.named(name).is_some();
    match edits.moves.values().find(|moved| is_taken(moved.to.as_str())) {
        Some(moved) => Err(Error::Invalid(format!(
            "{} would have to move to {}, which is there already",
            moved.file.name, moved.to
        ))),
        None => Ok(()),
    }
}
