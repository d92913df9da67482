//! `outline`.

use super::map;
use crate::{Answer, Item, answer::SYNTAX, context::Context, fault::Outcome, source::Source};

/// Deeper symbols are listed beside their parents, which keeps the JSON readable by any parser.
const MAX_NESTING: usize = 24;

pub(super) async fn run(context: &Context, answer: &mut Answer) -> Outcome<()> {
    let path = context.locate(context.query.argument(0))?;
    if path.is_dir() {
        return map::run(context, &context.files_in(&path)?, answer).await;
    }
    let file = context.regular_file(&path)?;
    let source = context.outlined(context.source(file.clone()).await?).await?;
    answer.source = match file.grammar {
        Some(_) => SYNTAX.into(),
        None => context.server(&file).await?.name().into(),
    };
    if source.syntax.truncated {
        answer.doubt("The file took too long to parse, so symbols are missing.");
    }
    answer.results = tree(context, &source);
    Ok(())
}

/// The symbols come parents first, so a stack of the open ones builds the tree.
fn tree(context: &Context, source: &Source) -> Vec<Item> {
    let (mut roots, mut open) = (Vec::new(), Vec::<(usize, Item)>::new());
    let mut close = |open: &mut Vec<(usize, Item)>| {
        if let Some((_, item)) = open.pop() {
            open.last_mut().map_or(&mut roots, |(_, parent)| &mut parent.children).push(item);
        }
    };
    let symbols = &source.syntax.symbols;
    for (index, symbol) in symbols.iter().enumerate() {
        if context.query.kind.is_some_and(|kind| kind != symbol.kind)
            || context.query.no_tests && symbol.is_test
        {
            continue;
        }
        while open.len() >= MAX_NESTING
            || open.last().is_some_and(|(parent, _)| !symbols[*parent].span.covers(symbol.span))
        {
            close(&mut open);
        }
        open.push((index, source.symbol_item(index)));
    }
    while !open.is_empty() {
        close(&mut open);
    }
    roots
}
