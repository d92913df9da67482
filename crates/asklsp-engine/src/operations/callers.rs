//! `callers`: the references that are calls, by the function that they are in.

use std::collections::{BTreeMap, HashSet};

use asklsp_text::Kind;

use super::tree::{self, Branch, Direction};
use crate::{
    Answer, Item, Role,
    accounting::{Account, Need},
    context::Context,
    fault::{Outcome, if_supported},
    files::module_name,
    render::count,
    resolve::Subject,
    source::{Site, clip},
};

const CALLS: Need =
    Need { matters: |site| site.is_call() || site.file().grammar.is_none(), ..Need::ALL };
const USES: Need =
    Need { matters: |site| site.declared().is_none() && !site.is_import(), ..Need::ALL };

pub(super) async fn run(context: &Context, answer: &mut Answer) -> Outcome<()> {
    let (account, first) =
        of(context, &context.subject().await?, Direction::Callers, answer).await?;
    answer.symbol = Some(account.symbol());
    let calls: HashSet<_> =
        first.iter().flat_map(|it| &it.item.call_sites).map(Item::target).collect();
    let uses = account.references.iter().filter(|site| !site.is_call() && is_use(site, &account));
    let others: Vec<_> =
        uses.map(|site| site.reference().target()).filter(|it| !calls.contains(it)).collect();
    if !others.is_empty() {
        let (name, places) = (account.site.name(), clip(&others.join(" "), 300));
        answer.note(format!(
            "`{name}` also has {} other than a call: {places}",
            count(others.len(), "use")
        ));
        if first.is_empty() && account.site.symbol().is_some_and(|it| it.kind.is_callable()) {
            answer.doubt("It may be called through one of those.");
        }
    }
    let levels = context.query.depth.unwrap_or(1) - 1;
    answer.results =
        tree::grow(context, Direction::Callers, Some(&account.site), first, levels, answer).await?;
    Ok(())
}

fn is_use(site: &Site, account: &Account) -> bool {
    !matches!(site.role(), Some(Role::Declaration | Role::Import))
        && !site.is_prose()
        && site.key() != account.site.key()
}

pub(super) async fn of(
    context: &Context,
    subject: &Subject,
    direction: Direction,
    answer: &mut Answer,
) -> Outcome<(Account, Vec<Branch>)> {
    // Reading a property runs it, and a use may turn out to be of one.
    let is_property = |site: &Site| site.symbol().is_some_and(|it| it.kind == Kind::Property);
    let every_use = direction == Direction::Users || subject.site.file().grammar.is_none();
    let only_calls = !every_use
        && !is_property(&subject.site)
        && (subject.site.declared().is_some() || subject.site.is_call());
    let account = context.account(subject, if only_calls { CALLS } else { USES }).await?;
    let (site, has_grammar) = (&account.site, account.site.file().grammar.is_some());
    let counts =
        |it: &Site| it.is_call() || (every_use || is_property(site)) && is_use(it, &account);
    account.report(answer);
    let mut calls: Vec<_> = account.references.iter().filter(|it| counts(it)).cloned().collect();
    if let Some(server) =
        account.server.as_ref().filter(|_| !has_grammar && direction == Direction::Callers)
    {
        let document = server.document(&site.source);
        match if_supported(
            server.ask(server.client.incoming_calls(&document, site.span.start)).await,
        )? {
            Some(locations) => calls = context.pointed(locations.items, site.name()).await?.sites,
            None => answer.note(format!("{} cannot tell calls from other uses.", server.name())),
        }
        calls.retain(|call| !call.file().external && context.filter.keeps(call));
    }
    if let Some(base) = context.overridden(site).await? {
        let (name, base_name) = (site.name(), base.qualified_name().unwrap_or_default());
        if !base.file().external {
            let through = context.account(&base.into(), CALLS).await?;
            through.report(answer);
            answer.note(format!(
                "Calls of {base_name}, which may reach this `{name}`, are included."
            ));
            calls.extend(through.references.into_iter().filter(Site::is_call));
        } else if calls.is_empty() {
            answer.doubt(format!("A dependency may call `{name}`, as its own {base_name}."));
        }
    }
    if let Some(class) = constructed_type(site) {
        let made = context.account(&class.into(), CALLS).await?;
        made.report(answer);
        calls.extend(made.references.into_iter().filter(Site::is_call));
    }
    Ok((account, by_caller(context, calls).await?))
}

/// For a constructor whose callers spell its type's name instead of its own.
fn constructed_type(site: &Site) -> Option<Site> {
    let symbol = site.symbol()?;
    let class = site.source.symbol_site(symbol.parent? as usize);
    let constructs = symbol.kind == Kind::Constructor || &*symbol.name == "__init__";
    (constructs && class.name() != site.name()).then_some(class)
}

pub(super) async fn by_caller(context: &Context, mut calls: Vec<Site>) -> Outcome<Vec<Branch>> {
    calls.sort_by_key(Site::key);
    calls.dedup_by_key(|call| call.key());
    let mut callers = BTreeMap::new();
    for in_file in calls.chunk_by(|a, b| a.file().name == b.file().name) {
        let source = context.outlined_if_possible(in_file[0].source.clone()).await?;
        for call in in_file.iter().map(|call| source.site(call.span)) {
            let mut around =
                call.surroundings().filter(|(_, it)| !matches!(it.kind, Kind::Module | Kind::Impl));
            let index = around.next().map(|(index, _)| index);
            let branch =
                callers.entry((source.file.name.clone(), index)).or_insert_with(|| match index {
                    Some(index) => Branch {
                        item: source.symbol_item(index),
                        next: Some(source.symbol_site(index)),
                    },
                    None => {
                        let name = Some(module_name(&source.file.name).into());
                        let (kind, test) = (Some(Kind::Module), source.is_test(call.span.start));
                        Branch {
                            item: Item { name, kind, test, ..source.item_at(call.span.start) },
                            next: None,
                        }
                    }
                });
            branch.item.call_sites.push(call.reference());
        }
    }
    Ok(callers.into_values().collect())
}
