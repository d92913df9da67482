//! `rename`: the server's edits, and the references that it overlooked, as a patch.

use std::{collections::BTreeMap, sync::Arc};

use asklsp_syntax::Symbol;
use asklsp_text::{Span, words};
use base64::{Engine, prelude::BASE64_STANDARD};

use super::patch;
use crate::{
    Answer, Mentions,
    accounting::{Account, Need},
    config::Knows,
    context::Context,
    fault::{Fault, Outcome, if_supported},
    servers::Server,
    source::Source,
};

/// Replacements by file and by where they start.
type Edits = BTreeMap<Arc<str>, (Source, BTreeMap<u32, (Span, String)>)>;

pub(super) async fn run(context: &Context, answer: &mut Answer) -> Outcome<()> {
    let new_name = context.query.argument(1);
    let bare = new_name.trim_start_matches("r#").replace('$', "_");
    if !bare.chars().all(words::is_word_char) || bare.starts_with(|c: char| c.is_ascii_digit()) {
        return Err(Fault::Invalid(format!("`{new_name}` is not an identifier")));
    }
    if !context.query.within.is_empty() || context.query.no_tests {
        return Err(Fault::Invalid("a rename cannot be narrowed: it would break the rest".into()));
    }
    let account = context.account(&context.subject().await?, Need::ALL).await?;
    let old_name = account.site.name();
    if account.site.file().external || old_name == new_name {
        let place = account.symbol().target();
        let why = if old_name == new_name {
            "has that name already"
        } else {
            "is not the workspace's own"
        };
        return Err(Fault::Invalid(format!("`{old_name}` at {place} {why}")));
    }
    answer.symbol = Some(account.symbol());
    answer.new_name = Some(new_name.into());
    account.report(answer);
    answer.mentions = Some(Mentions { other_symbols: BTreeMap::new(), ..account.mentions.clone() });
    if let Some(file) = account.other_code.keys().next() {
        answer.note(format!("Code in another language has this name too, such as {file}; a binding there would break."));
    }
    let Some(server) = &account.server else {
        answer.note("No patch was made, since the text alone cannot tell which matches to change.");
        return Ok(());
    };
    let (syntax, own) = (&account.site.source.syntax, account.site.symbol());
    let is_rival = |it: &Symbol| {
        *it.name == *new_name
            && own.is_some_and(|own| (own.parent, &own.owner) == (it.parent, &it.owner))
    };
    if let Some(rival) = syntax.symbols.iter().position(is_rival) {
        let place = account.site.source.symbol_item(rival).target();
        return Err(Fault::Invalid(format!(
            "`{new_name}` is already declared beside it, at {place}"
        )));
    }
    let proposed = proposed_edits(context, server, &account, new_name, answer).await?;
    let server_has_said = proposed.is_some() && server.row.knows == Knows::Everything;
    let mut edits = proposed.unwrap_or_default();
    for site in account.references.iter().filter(|site| site.name() == old_name) {
        let entry = edits.entry(site.file().name.clone());
        let (_, in_file) = entry.or_insert_with(|| (site.source.clone(), BTreeMap::new()));
        match in_file.range_mut(..site.span.end).next_back().map(|(_, edit)| edit) {
            // TypeScript would keep the old name alive, as `new as old`.
            Some((span, text)) if *span == site.span && site.is_import() => *text = new_name.into(),
            Some((span, _)) if span.overlaps(site.span) || span.start == site.span.start => {}
            _ if server_has_said && !account.confirmed.contains(&site.key()) => {}
            _ if site.is_shorthand() && !site.is_import() => {
                if !in_file.contains_key(&site.span.end) {
                    answer.doubt(
                        "An unresolved shorthand, such as `{ name }`, must be spelled out by hand.",
                    );
                    answer.unresolved.push(site.reference());
                }
            }
            _ => _ = in_file.insert(site.span.start, (site.span, new_name.into())),
        }
    }
    let mut bytes = Vec::new();
    for (source, in_file) in edits.values().filter(|(_, in_file)| !in_file.is_empty()) {
        let (name, old) = (&source.file.name, source.file.bytes()?);
        match apply(source, in_file)
            .filter(|_| source.text.encode(source.text.as_str()).as_ref() == Some(&old))
        {
            Some(new) => {
                patch::write(&mut bytes, name, &old, &new);
                answer
                    .results
                    .extend(in_file.values().map(|(span, _)| source.site(*span).reference()));
            }
            None => answer
                .doubt(format!("{name} is left alone: its encoding cannot hold the edit exactly.")),
        }
    }
    answer.content_base64 = str::from_utf8(&bytes).is_err().then(|| BASE64_STANDARD.encode(&bytes));
    answer.content = Some(String::from_utf8_lossy(&bytes).into_owned());
    Ok(())
}

/// `None` if the server has no rename to offer. Its refusal, as of a clash, stands.
async fn proposed_edits(
    context: &Context,
    server: &Server,
    account: &Account,
    new_name: &str,
    answer: &mut Answer,
) -> Outcome<Option<Edits>> {
    let (site, document) = (&account.site, server.document(&account.site.source));
    let proposed =
        match server.ask(server.client.rename(&document, site.span.start, new_name)).await {
            Err(Fault::Refused(why)) => return Err(Fault::Invalid(why)),
            proposed => if_supported(proposed)?.unwrap_or_default(),
        };
    if proposed.is_empty() {
        return Ok(None);
    }
    let mut edits = Edits::new();
    for edit in proposed {
        let Some(file) = context.files.at(&crate::bridge::path_of(&edit.location.resource)) else {
            continue;
        };
        if file.external {
            answer.note(format!(
                "{} is left alone, being ignored or outside the workspace.",
                file.name
            ));
        } else if server.row.knows != Knows::OpenFiles
            || server.client.is_open(&crate::bridge::utf8(&file.path))
        {
            if !edits.contains_key(&file.name) {
                edits.insert(
                    file.name.clone(),
                    (context.source(file.clone()).await?, BTreeMap::new()),
                );
            }
            edits.entry(file.name.clone()).and_modify(|(source, in_file)| {
                let mut span = edit.location.extent.span(&source.text);
                if edit.text == new_name && !source.text.is_plain() {
                    span = crate::context::snap(&source.text, span, site.name());
                }
                in_file.insert(span.start, (span, edit.text));
            });
        }
    }
    Ok(Some(edits))
}

fn apply(source: &Source, edits: &BTreeMap<u32, (Span, String)>) -> Option<Vec<u8>> {
    let (old, mut new, mut done) = (source.text.as_str(), String::new(), 0);
    for (span, text) in edits.values() {
        new.extend([old.get(done..span.start as usize)?, text]);
        done = span.end as usize;
    }
    source.text.encode(&(new + &old[done..]))
}
