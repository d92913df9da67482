//! The ways in which a language lets a string, or a comment, name code.

use std::ops::Range;

use asklsp_text::words;

/// No list of arguments that matters here is longer.
const MAX_BYTES_SCANNED: usize = 4000;

/// Finds the doc test that an offset of a text is in. It is given the name of the package.
type FindDocTest = fn(&str, usize, &str) -> Option<Snippet>;

#[derive(Default)]
pub(crate) struct Strings {
    /// What a string's place in the code makes of the names in it.
    pub meaning: Option<fn(&Literal<'_>) -> Option<Meaning>>,
    /// What finds a member of an object or a module by a name that is only known at run time.
    pub look_ups: &'static [&'static str],
    /// A word without which a file cannot look into a module or a table.
    pub look_up_word: Option<&'static str>,
    /// The same as `look_ups`, for a name of the file's own. The name comes next.
    pub own_look_ups: &'static [&'static str],
    /// Given the text before and after a name, whether code looks into its value so.
    pub is_looked_into: Option<fn(&str, &str) -> bool>,
    /// The bases of classes whose fields are the keys of a map.
    pub keyed_bases: &'static [&'static str],
    /// The functions with which a test compares a value to an object of any type.
    pub matchers: &'static [&'static str],
    /// Those with which it puts such an object in the place of a module.
    pub module_mocks: &'static [&'static str],
    /// Whether programs load code by such paths as `shop.cart.Cart`, from strings and settings.
    pub has_dotted_paths: bool,
    pub doc_test: Option<FindDocTest>,
    /// Given the code before a path, whether that makes the file a doc comment.
    pub includes_as_doc: Option<fn(&str) -> bool>,
    pub notebook: Option<Notebook>,
    /// Given the text before a name in a file that is not code, whether a template reads it there.
    pub is_in_template: Option<fn(&str) -> bool>,
    /// The start of a comment that names files to build into the program.
    pub embedding_directive: Option<&'static str>,
    /// What comes before a function's name in an attribute that calls it.
    pub naming_attributes: &'static [&'static str],
}

pub(crate) struct Notebook {
    pub extension: &'static str,
    /// That of a file which its code could be in.
    pub code_extension: &'static str,
    pub code: fn(&str) -> Snippet,
}

/// A string, in its file.
pub(crate) struct Literal<'a> {
    /// The text before its opening quote.
    pub before: &'a str,
    pub content: &'a str,
    /// The text after its closing quote.
    pub after: &'a str,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Meaning {
    /// It is code, as a quoted type is, and its names mean what they would there.
    Code,
    /// It names a member of whatever is named at this place in the text.
    MemberOf(Range<usize>),
    /// It names a member of something that has no name.
    Member,
    /// It names something that a framework passes to a parameter.
    Injected,
    /// It names parameters of the function that it decorates.
    Parameters,
}

/// Code that is kept in a comment, a string or a notebook, taken out so that a server can read it.
#[derive(Default, Debug, PartialEq)]
pub(crate) struct Snippet {
    pub opening: String,
    /// Where each line is in the text, and its code.
    pub lines: Vec<(Range<usize>, String)>,
    pub closing: &'static str,
}

/// The brackets around some place: a call's, an index's or those of type arguments.
pub(crate) struct Brackets<'a> {
    pub opener: char,
    /// The text before them.
    pub before: &'a str,
    /// What is in them, up to that place.
    pub inside: &'a str,
}

impl<'a> Brackets<'a> {
    /// The innermost that are open at the end of `text`. Each pair of `kinds` is one kind.
    pub fn open_at_end(text: &'a str, kinds: &str) -> Option<Brackets<'a>> {
        let mut depth = 0;
        for (at, character) in text.char_indices().rev().take(MAX_BYTES_SCANNED) {
            let is_arrow = character == '>' && text[..at].ends_with(['=', '-']);
            match kinds.find(character).filter(|_| !is_arrow).map(|index| index % 2) {
                Some(0) if depth == 0 => {
                    let (before, inside) = (&text[..at], &text[at + 1..]);
                    return Some(Brackets { opener: character, before, inside });
                }
                Some(0) => depth -= 1,
                Some(_) => depth += 1,
                None => {}
            }
        }
        None
    }

    /// The name right before them.
    pub fn head(&self) -> &'a str {
        &self.before[last_name(self.before)]
    }

    /// How many arguments come before the place, if none of those has a comma of its own.
    pub fn argument_index(&self) -> usize {
        self.inside.matches(',').count()
    }

    /// What names a member of the first argument means.
    pub fn member_of_first_argument(&self) -> Meaning {
        let argument = self.inside.split([',', '<']).next().unwrap_or_default().trim_end();
        let name = last_name(argument);
        let start = self.before.len() + 1;
        member_of(start + name.start..start + name.end)
    }
}

/// The word that ends the text. It may be empty.
pub(crate) fn last_name(text: &str) -> Range<usize> {
    text.trim_end_matches(words::is_word_char).len()..text.len()
}

pub(super) fn member_of(receiver: Range<usize>) -> Meaning {
    if receiver.is_empty() { Meaning::Member } else { Meaning::MemberOf(receiver) }
}

/// Each line of the text with its range, without its line break.
pub(super) fn lines_of(text: &str) -> impl DoubleEndedIterator<Item = (Range<usize>, &str)> {
    text.lines().map(move |line| {
        let start = line.as_ptr().addr() - text.as_ptr().addr();
        (start..start + line.len(), line)
    })
}

/// The meaning of the last string of some code, with a receiver's name in place of its range.
#[cfg(test)]
pub(super) fn meaning_in(code: &str, meaning: fn(&Literal<'_>) -> Option<Meaning>) -> String {
    let (rest, after) = code.rsplit_once('"').unwrap();
    let (before, content) = rest.rsplit_once('"').unwrap();
    match meaning(&Literal { before, content, after }) {
        Some(Meaning::MemberOf(receiver)) => format!("member of {}", &code[receiver]),
        Some(other) => format!("{other:?}"),
        None => "text".into(),
    }
}
