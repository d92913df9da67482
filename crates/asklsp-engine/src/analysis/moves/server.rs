//! Adds the edits that a server proposes for a move.

use std::{collections::BTreeSet, sync::Arc};

use super::Request;
use crate::{
    analysis::{
        Scope,
        edits::{Edits, Proposal, proposals},
    },
    api::{Found, Gap, GapKind, Gaps, Result},
    files::File,
};

/// A file that has edits already keeps just those, since two ways to mend it would not add up.
pub(super) async fn add_edits(
    scope: &Scope<'_>,
    request: &Request,
    mentioning: &BTreeSet<String>,
    edits: &mut Edits,
) -> Result<Found<()>> {
    let mut gaps = Gaps::new();
    let mended: BTreeSet<_> = edits.files.keys().cloned().collect();

    for file in one_of_each_language(scope, edits) {
        let has_rules = file.language().import_rules.is_some();
        let proposed = match ask(scope, request, &file).await {
            Ok(proposed) => proposed.excuse(scope.notes, |_| has_rules).take(&mut gaps),
            Err(error) => {
                // The rules have done the work, and the proof tells if there is no server.
                let cause = error.into_gap()?;
                tracing::debug!("the server has no edits for the move: {cause}");
                if !has_rules {
                    gaps.extend(unmended(scope, &file, mentioning, edits).await?);
                }
                continue;
            }
        };

        for edit in proposed.into_iter().filter(|edit| !mended.contains(&edit.source.file.name)) {
            if edit.source.text.slice(edit.span) != edit.text {
                gaps.extend(edits.replace(&edit.source, edit.span, edit.text));
            }
        }
    }
    Ok(gaps.with(()))
}

fn one_of_each_language(scope: &Scope<'_>, edits: &Edits) -> Vec<Arc<File>> {
    let mut families = BTreeSet::new();
    let moved = edits.moves.values().map(|moved| &moved.file);
    let code = moved
        .filter(|file| file.grammar.is_some() || scope.config.routes.is_code(file.routing_name()));
    code.filter(|file| families.insert(file.family(scope.config))).cloned().collect()
}

async fn ask(scope: &Scope<'_>, request: &Request, file: &File) -> Result<Found<Vec<Proposal>>> {
    let server = scope.servers.server_for(file).await?;
    let root = &scope.files.root;
    let proposed = server.will_move(&root.join(&request.from), &root.join(&request.to)).await?;
    proposals(scope, &*server, proposed.edits).await
}

/// With neither rules nor a server's word, the files in doubt are those that spell the name, and
/// those that move and have imports or a namespace.
async fn unmended(
    scope: &Scope<'_>,
    like: &File,
    mentioning: &BTreeSet<String>,
    edits: &Edits,
) -> Result<Option<Gap>> {
    let family = like.family(scope.config);
    let named = mentioning.iter().filter_map(|name| scope.files.named(name));
    let mut in_doubt: Vec<_> = named.filter(|file| !edits.moves.contains_key(&file.name)).collect();

    for file in edits
        .moves
        .values()
        .map(|moved| &moved.file)
        .filter(|file| file.can_use(family, scope.config))
    {
        let syntax = scope.files.source(file).await?.syntax;
        if file.grammar.is_none() || !syntax.imports.is_empty() || syntax.package.is_some() {
            in_doubt.push(file.clone());
        }
    }
    in_doubt.retain(|file| file.can_use(family, scope.config));

    let message =
        format!("Nothing here can mend the imports of {}.", family.unwrap_or("this language"));
    let gap = Gap::new(GapKind::Unsupported, message).remedy("Look at the imports in these files.");
    Ok((!in_doubt.is_empty()).then(|| gap.paths(in_doubt.iter().map(|file| &file.name))))
}
