//! Runs tree-sitter within a time limit, and keeps a syntax error from spreading.

use std::{
    cell::Cell,
    ops::{ControlFlow, Range},
    time::{Duration, Instant},
};

use tree_sitter::{ParseOptions, ParseState, Parser};

use crate::{languages::Language, tree::Tree};

/// How long the parser may take to finish once its input has been cut short.
const WIND_DOWN: Duration = Duration::from_secs(1);
/// How much text the parser is given at a time, and so how far it reads past the deadline.
const CHUNK_BYTES: usize = 4096;

/// Parses as much of `text` as there is time for.
pub(crate) fn parse<'a>(language: &Language, text: &'a str, deadline: Instant) -> Tree<'a> {
    let mut parser = Parser::new();
    parser.set_language(&language.parser.into()).expect("built-in grammars fit the library");

    let mut whole = Tree::new(text);
    parse_piece(&mut parser, &mut whole, 0..text.len(), deadline);
    let cuts = swallowed_declarations(&whole, language.openers);
    if cuts.is_empty() || whole.truncated {
        return whole;
    }
    let mut pieces = Tree::new(text);
    let mut start = 0;
    for end in cuts.into_iter().chain([text.len()]) {
        parse_piece(&mut parser, &mut pieces, start..end, deadline);
        if pieces.truncated || Instant::now() >= deadline {
            return whole;
        }
        start = end;
    }
    pieces
}

fn parse_piece(parser: &mut Parser, tree: &mut Tree, range: Range<usize>, deadline: Instant) {
    let text = &tree.text[range.clone()];
    // Cancelling yields no tree at all, so first pretend that the text ends here.
    let end = Cell::new(text.floor_char_boundary(u32::MAX as usize));
    let mut on_progress = |state: &ParseState| {
        let now = Instant::now();
        if now >= deadline {
            let cut = text.floor_char_boundary(state.current_byte_offset() + CHUNK_BYTES);
            end.set(end.get().min(cut));
        }
        if now < deadline + WIND_DOWN { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let mut read = |at: usize, _| {
        let chunk_end = text.floor_char_boundary(at + CHUNK_BYTES).min(end.get());
        text.as_bytes().get(at..chunk_end).unwrap_or_default()
    };
    let options = ParseOptions::new().progress_callback(&mut on_progress);
    let piece = parser.parse_with_options(&mut read, None, Some(options));
    tree.truncated |= piece.is_none() || end.get() < text.len();
    if let Some(piece) = piece {
        tree.append(&piece, range.start);
    }
}

/// Where top-level declarations seem to start in the middle of a broken one. An unclosed bracket
/// takes in the rest of the file, unless the text from each of them on is parsed afresh.
fn swallowed_declarations(tree: &Tree, openers: &[&str]) -> Vec<usize> {
    let Some(file) = tree.first_child(0).filter(|&file| tree[file].has_error) else {
        return Vec::new();
    };
    let broken = if tree[file].is_error() {
        vec![file]
    } else {
        tree.children(file).filter(|&id| tree[id].has_error).collect()
    };
    let mut cuts = Vec::new();
    for item in broken {
        let mut is_decorated = false;
        // Tokens, not lines of text, so that nothing in a string or a comment is taken for one.
        for id in (item..tree[item].subtree_end).filter(|&id| tree.first_child(id).is_none()) {
            let (start, token) = (tree[id].span.start as usize, tree.text_of(id));
            let starts_line = start == 0 || tree.text.as_bytes().get(start - 1) == Some(&b'\n');
            if starts_line && openers.contains(&token) {
                if !is_decorated && start > tree[item].span.start as usize {
                    cuts.push(start);
                }
                is_decorated = !token.starts_with(char::is_alphabetic);
            }
        }
    }
    cuts
}
