//! How well a name fits what was typed.

/// The best comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    Exact,
    ExactButForCase,
    Prefix,
    PrefixButForCase,
    CamelCase,
    Substring,
}

pub(crate) fn fit(typed: &str, name: &str) -> Option<Fit> {
    let mut windows = name.as_bytes().windows(typed.len().max(1));
    let position = windows.position(|window| window.eq_ignore_ascii_case(typed.as_bytes()));
    let is_longer = name.len() > typed.len();

    if position == Some(0) {
        return Some(match (is_longer, name.starts_with(typed)) {
            (false, true) => Fit::Exact,
            (false, false) => Fit::ExactButForCase,
            (true, true) => Fit::Prefix,
            (true, false) => Fit::PrefixButForCase,
        });
    }
    if is_longer && fits_camel_case(typed.as_bytes(), name.as_bytes()) {
        return Some(Fit::CamelCase);
    }
    position.map(|_| Fit::Substring)
}

/// Whether each letter that was typed starts a word of `name`, or continues the one before,
/// as in `gObj404` and `getobj` for `get_object_or_404`.
fn fits_camel_case(typed: &[u8], name: &[u8]) -> bool {
    let name = &name[..name.len().min(u128::BITS as usize - 1)];
    if !name.first().zip(typed.first()).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b)) {
        return false;
    }

    // Each set bit is a position in `name` where the letter before could have matched.
    let mut matched = 1_u128;
    for letter in &typed[1..] {
        let mut next = 0;
        for at in matched.trailing_zeros() as usize + 1..name.len() {
            let continues = matched >> (at - 1) & 1 == 1;
            if name[at].eq_ignore_ascii_case(letter) && (continues || starts_word(name, at)) {
                next |= 1 << at;
            }
        }
        matched = next;
    }
    matched != 0
}

fn starts_word(name: &[u8], at: usize) -> bool {
    let before = name[at - 1];
    !before.is_ascii_alphanumeric()
        || name[at] == b'_'
        || name[at].is_ascii_uppercase()
        || name[at].is_ascii_digit() != before.is_ascii_digit()
}

/// Finds the names that a misspelled one may have been meant for.
#[derive(Clone)]
pub(super) struct Misspelling {
    lowercase: String,
    letters: u32,
    max_edits: usize,
}

impl Misspelling {
    pub fn of(name: &str) -> Misspelling {
        let max_edits = (name.len() / 4).clamp(1, 3);
        Misspelling { lowercase: name.to_lowercase(), letters: letter_set(name), max_edits }
    }

    /// The number of edits to `word`, if they are few.
    pub fn distance(&self, word: &str) -> Option<usize> {
        // Two cheap tests spare most words the third.
        let other_letters = (letter_set(word) ^ self.letters).count_ones() as usize;
        if word.len().abs_diff(self.lowercase.len()) > self.max_edits
            || other_letters > 2 * self.max_edits
        {
            return None;
        }
        let edits = strsim::osa_distance(&word.to_lowercase(), &self.lowercase);
        (edits <= self.max_edits).then_some(edits)
    }
}

/// A bit for each letter, whatever its case.
fn letter_set(word: &str) -> u32 {
    word.bytes().fold(0, |set, byte| set | 1 << (byte & 31))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exact_beats_prefix_beats_camel_case_beats_substring() {
        let names = ["query", "Query", "query_set", "QuerySet", "quickEraseYak", "subquery"];

        let fits = names.map(|name| fit("query", name).unwrap());

        assert!(fits.is_sorted_by(|a, b| a < b), "{fits:?}");
        assert_eq!(fit("query", "other"), None);
    }

    #[test]
    fn camel_case_letters_start_or_continue_words() {
        assert_eq!(fit("gObj404", "get_object_or_404"), Some(Fit::CamelCase));
        assert_eq!(fit("gbj", "get_object"), None);
    }
}
