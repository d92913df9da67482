//! The edits of a rename: the server's own, and the references that it overlooked.

use std::collections::BTreeMap;

use asklsp_client::{Edit, Resource};
use asklsp_text::Span;

use super::{Scope, uses::Uses};
use crate::{
    api::{Error, Found, Gap, GapKind, Gaps, Result, if_supported},
    config::IndexScope,
    files::{Site, Source, WorkspacePath, snap_to_name},
    servers::Server,
};

pub(crate) type Edits = BTreeMap<WorkspacePath, FileEdits>;

pub(crate) struct FileEdits {
    pub source: Source,
    /// By where they start.
    pub replacements: BTreeMap<u32, Replacement>,
}

#[derive(PartialEq)]
pub(crate) struct Replacement {
    pub span: Span,
    pub text: String,
}

/// Refuses a rename that is sure to do harm, or to do nothing.
pub(crate) fn check_new_name(symbol: &Site, new_name: &str) -> Result<()> {
    let old_name = symbol.name();
    let place = symbol.declaration_item().target();

    let objection = if old_name == new_name {
        format!("`{old_name}` at {place} has that name already")
    } else if symbol.file().external {
        format!("`{old_name}` at {place} is not the workspace's own")
    } else if symbol.is_nameless_export() {
        format!("the export at {place} has no name; each file that imports it gives it one")
    } else if let Some(sibling) = sibling_named(symbol, new_name) {
        format!(
            "`{new_name}` is already declared beside it, at {}",
            sibling.declaration_item().target()
        )
    } else {
        return Ok(());
    };
    Err(Error::Invalid(objection))
}

fn sibling_named(site: &Site, name: &str) -> Option<Site> {
    let own = site.symbol()?;
    let mut symbols = site.source.symbols();
    let (index, _) = symbols.find(|(_, other)| {
        *other.name == *name && other.parent == own.parent && other.owner == own.owner
    })?;
    Some(site.source.symbol_site(index))
}

#[tracing::instrument(level = "debug", skip_all)]
pub(crate) async fn rename_edits(
    scope: &Scope<'_>,
    server: &dyn Server,
    uses: &Uses,
    new_name: &str,
) -> Result<Found<Edits>> {
    let mut gaps = Gaps::new();
    let mut edits = Edits::new();

    let proposed = proposed_edits(server, &uses.symbol, new_name).await?;
    // Such a server has seen each reference that it listed, and left it alone on purpose.
    let is_authoritative = !proposed.is_empty() && server.index_scope() == IndexScope::Everything;
    for edit in proposed {
        add_proposed(scope, server, edit, &uses.symbol, new_name, &mut edits, &mut gaps).await?;
    }

    for site in uses.references.iter().filter(|site| site.name() == uses.symbol.name()) {
        let in_file = file_edits(&mut edits, &site.source);
        if let Some(replacement) = in_file.covering(site.span) {
            // TypeScript would keep the old name alive, as `new as old`.
            if replacement.span == site.span && site.is_import() {
                replacement.text = new_name.into();
            }
        } else if !is_authoritative || uses.unlisted.contains(&site.key()) {
            add_reference(in_file, site, new_name, &mut gaps);
        }
    }

    edits.retain(|_, in_file| !in_file.replacements.is_empty());
    Ok(gaps.with(edits))
}

/// Empty if the server has no rename to offer. Its refusal, as of a clash, stands.
async fn proposed_edits(server: &dyn Server, symbol: &Site, new_name: &str) -> Result<Vec<Edit>> {
    match if_supported(server.rename(symbol, new_name).await) {
        Ok(edits) => Ok(edits.unwrap_or_default()),
        Err(Error::Refused(gap)) => Err(Error::Invalid(gap.message)),
        Err(error) => Err(error),
    }
}

async fn add_proposed(
    scope: &Scope<'_>,
    server: &dyn Server,
    edit: Edit,
    symbol: &Site,
    new_name: &str,
    edits: &mut Edits,
    gaps: &mut Gaps,
) -> Result<()> {
    let (name, file) = match &edit.location.resource {
        Resource::File(path) => (scope.files.name_of(path), scope.files.at(path)),
        Resource::Other(uri) => (uri.as_str().into(), None),
    };

    // Such a server's word on a file that is not open may be out of date. If the file does use
    // the symbol, that use is among the references.
    if server.index_scope() == IndexScope::OpenFiles
        && !file.as_ref().is_some_and(|file| server.is_open(file))
    {
        return Ok(());
    }
    let Some(file) = file.filter(|file| !file.external) else {
        let message = format!("{name} is left alone, being ignored or outside the workspace.");
        gaps.add(
            Gap::new(GapKind::Unedited, message)
                .path(name)
                .remedy("Generate or edit it. If it is a dependency, keep the name."),
        );
        return Ok(());
    };

    let source = match edits.get(&file.name) {
        Some(known) => known.source.clone(),
        None => scope.files.source(&file).await?,
    };
    let mut span = edit.location.extent.span(&source.text);
    if edit.text == new_name && !source.text.is_plain() {
        span = snap_to_name(&source.text, span, symbol.name());
    }
    gaps.extend(file_edits(edits, &source).add(Replacement { span, text: edit.text }));
    Ok(())
}

/// Only the server knows whether `{ name }` is to keep its key or its value.
fn add_reference(in_file: &mut FileEdits, site: &Site, new_name: &str, gaps: &mut Gaps) {
    if !site.is_shorthand() || site.is_import() {
        gaps.extend(in_file.add(Replacement { span: site.span, text: new_name.into() }));
    } else if !in_file.replacements.contains_key(&site.span.end) {
        let gap = Gap::new(
            GapKind::Unedited,
            "An unresolved shorthand, such as `{ name }`, is left alone.",
        );
        gaps.add_unresolved(gap.remedy("It must be spelled out by hand."), [site.reference_item()]);
    }
}

fn file_edits<'a>(edits: &'a mut Edits, source: &Source) -> &'a mut FileEdits {
    let entry = edits.entry(source.file.name.clone());
    entry.or_insert_with(|| FileEdits { source: source.clone(), replacements: BTreeMap::new() })
}

impl FileEdits {
    /// The replacement that touches `span`, or that inserts text right before it.
    fn covering(&mut self, span: Span) -> Option<&mut Replacement> {
        let (_, last) = self.replacements.range_mut(..span.end).next_back()?;
        (last.span.overlaps(span) || last.span.start == span.start).then_some(last)
    }

    /// Gives a gap if it contradicts one that is there.
    #[must_use]
    fn add(&mut self, new: Replacement) -> Option<Gap> {
        let Some(known) = self.replacements.get_mut(&new.span.start) else {
            self.replacements.insert(new.span.start, new);
            return None;
        };

        if *known == new {
            return None;
        }
        // Text may be inserted at the place where a replacement starts.
        if known.span.range().is_empty() {
            known.text += &new.text;
            known.span = new.span;
            return None;
        }
        Some(self.overlap())
    }

    pub(super) fn overlap(&self) -> Gap {
        let name = &self.source.file.name;
        let gap = Gap::new(GapKind::Unedited, format!("The server's edits to {name} overlap."));
        gap.path(name).remedy("Edit that file by hand.")
    }
}
