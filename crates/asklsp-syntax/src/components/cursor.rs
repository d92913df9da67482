//! How the scanner moves through the text.

use asklsp_text::Span;

use super::Scanner;

impl<'a> Scanner<'a> {
    pub(super) fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub(super) fn advance(&mut self) {
        self.at += self.rest().chars().next().map_or(0, char::len_utf8);
    }

    pub(super) fn skip(&mut self, expected: &str) -> bool {
        let is_there = self.rest().starts_with(expected);
        self.at += if is_there { expected.len() } else { 0 };
        is_there
    }

    pub(super) fn skip_while(&mut self, goes_on: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.find(|letter| !goes_on(letter)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    /// Gives what was skipped, which is all the rest if `end` never comes.
    pub(super) fn skip_to(&mut self, end: &str) -> Span {
        let start = self.at;
        self.at += self.rest().find(end).unwrap_or(self.rest().len());
        Span::from(start..self.at)
    }

    pub(super) fn skip_past(&mut self, end: &str) {
        self.skip_to(end);
        self.skip(end);
    }

    pub(super) fn prose_up_to(&mut self, end: &str) {
        let prose = self.skip_to(end);
        self.found.prose.push(prose);
    }
}
