//! Runs tree-sitter within a time limit, and keeps a syntax error from spreading.

use std::{
    cell::Cell,
    ops::{ControlFlow, Range},
    time::{Duration, Instant},
};

use tree_sitter::{ParseOptions, ParseState, Parser};

use crate::{
    languages::Language,
    macros::Hidden,
    tree::{NodeId, ROOT, Tree},
};

/// How long the parser may take to finish once its input has been cut short.
const GRACE_PERIOD: Duration = Duration::from_secs(1);
/// How much text the parser is given at a time, and so how far it reads past the deadline.
const CHUNK_BYTES: usize = 4096;

/// Parses as much of `text` as there is time for, without what is `hidden`.
pub(crate) fn parse<'a>(
    language: &Language,
    text: &'a str,
    hidden: &Hidden,
    deadline: Instant,
) -> Tree<'a> {
    let shown = hidden.blanked(text);
    let mut parser = Parser::new();
    parser.set_language(&language.parser.into()).expect("built-in grammars fit the library");

    let mut whole = Tree::new(text);
    parse_piece(&mut parser, &mut whole, &shown, 0..text.len(), deadline);
    let cuts = swallowed_declarations(&whole, language.openers);
    if cuts.is_empty() || whole.truncated {
        return whole;
    }

    let mut pieces = Tree::new(text);
    let mut start = 0;
    for end in cuts.into_iter().chain([text.len()]) {
        parse_piece(&mut parser, &mut pieces, &shown, start..end, deadline);
        if pieces.truncated || Instant::now() >= deadline {
            // The first tree reaches the end of the text, but may lack the swallowed declarations.
            whole.truncated = true;
            return whole;
        }
        start = end;
    }
    pieces
}

/// Parses a range of the text that is `shown` as if it were a whole file, and appends it to the tree.
fn parse_piece(
    parser: &mut Parser,
    tree: &mut Tree,
    shown: &str,
    range: Range<usize>,
    deadline: Instant,
) {
    let text = &shown[range.clone()];
    // Offsets have 32 bits, so the parser is shown no more than they can reach.
    let end = Cell::new(text.floor_char_boundary(u32::MAX as usize));

    let mut on_progress = |state: &ParseState| {
        let now = Instant::now();
        // Cancelling yields no tree at all, so first pretend that the text ends here.
        if now >= deadline {
            let cut = chunk_end(text, state.current_byte_offset());
            end.set(end.get().min(cut));
        }
        if now >= deadline + GRACE_PERIOD {
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    };
    let options = ParseOptions::new().progress_callback(&mut on_progress);
    let piece = parser.parse_with_options(
        &mut |start, _| chunk(text, start, end.get()),
        None,
        Some(options),
    );

    tree.truncated |= piece.is_none() || end.get() < text.len();
    if let Some(piece) = piece {
        tree.append(&piece, range.start);
    }
}

/// The next bytes for the parser, which takes an empty chunk for the end of the text.
fn chunk(text: &str, start: usize, limit: usize) -> &[u8] {
    let end = chunk_end(text, start).min(limit);
    text.as_bytes().get(start..end).unwrap_or_default()
}

fn chunk_end(text: &str, start: usize) -> usize {
    text.floor_char_boundary(start + CHUNK_BYTES)
}

/// Where top-level declarations seem to start in the middle of a broken one. An unclosed bracket
/// takes in the rest of the file, unless the text from each of them on is parsed afresh.
fn swallowed_declarations(tree: &Tree, openers: &[&str]) -> Vec<usize> {
    let mut cuts = Vec::new();
    for item in broken_items(tree) {
        let item_start = tree[item].span.start as usize;
        let mut is_decorated = false;

        // Going by tokens, not lines, keeps a word in a string or a comment from being an opener.
        for id in (item..tree[item].subtree_end).filter(|&id| tree.is_leaf(id)) {
            let start = tree[id].span.start as usize;
            let token = tree.text_of(id);
            if !starts_line(tree.text, start) || !openers.contains(&token) {
                continue;
            }
            // A declaration with a decorator was already cut off at the decorator.
            if !is_decorated && start > item_start {
                cuts.push(start);
            }
            is_decorated = !token.starts_with(char::is_alphabetic);
        }
    }
    cuts
}

/// The top-level nodes that hold a syntax error.
fn broken_items(tree: &Tree) -> Vec<NodeId> {
    let Some(file) = tree.first_child(ROOT).filter(|&file| tree[file].has_error) else {
        return Vec::new();
    };
    if tree[file].is_error() {
        return vec![file];
    }
    tree.children(file).filter(|&id| tree[id].has_error).collect()
}

fn starts_line(text: &str, offset: usize) -> bool {
    offset == 0 || text.as_bytes().get(offset - 1) == Some(&b'\n')
}
