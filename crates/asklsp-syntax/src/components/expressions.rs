//! The expressions in a template.

use asklsp_text::{Span, words};

use super::{Dialect, Scanner};

/// Deeper than this, the rest of the file is taken for code.
const MAX_DEPTH: usize = 64;

impl Scanner<'_> {
    /// Stops before `end`, outside any braces that open on the way.
    pub(super) fn code_up_to(&mut self, end: &str) {
        if self.depth == MAX_DEPTH {
            self.at = self.text.len();
            return;
        }
        self.depth += 1;

        let start = self.at;
        while let Some(next) = self.rest().chars().next().filter(|_| !self.rest().starts_with(end))
        {
            if next == '{' {
                self.nested_code();
            } else if next == '`' {
                self.template_literal();
            } else if next == '"' || next == '\'' {
                self.string(next, end);
            } else if self.is_at_a_comment() {
                self.comment(end);
            } else if self.is_at_nested_markup(start) {
                self.markup(true);
            } else if words::is_word_char(next) {
                self.name();
            } else {
                self.advance();
            }
        }
        self.depth -= 1;
    }

    fn nested_code(&mut self) {
        self.skip("{");
        self.code_up_to("}");
        self.skip("}");
    }

    fn name(&mut self) {
        let start = self.at;
        self.skip_while(words::is_word_char);

        let after = self.rest().trim_start();
        let operator = after.trim_start_matches(['+', '-', '*', '/', '%', '&', '|', '?']);
        let is_assigned =
            operator.starts_with('=') && !operator.starts_with("==") && !operator.starts_with("=>");
        let is_stepped = ["++", "--"]
            .iter()
            .any(|step| after.starts_with(step) || self.text[..start].ends_with(step));

        if without_type_arguments(after).trim_start_matches("?.").starts_with('(') {
            self.found.calls.push(start as u32);
        } else if is_assigned || is_stepped {
            self.found.writes.push(start as u32);
        }
    }

    /// A quote that is not closed on its line is part of something else, such as a regex.
    fn string(&mut self, quote: char, end: &str) {
        self.advance();
        let mut is_escaped = false;
        let closing = self.rest().find(|letter| {
            let ends = !is_escaped && letter == quote || letter == '\n';
            is_escaped = !is_escaped && letter == '\\';
            ends
        });

        let content = closing.map(|length| &self.rest()[..length]);
        let leaves_an_attribute = |content: &&str| end != "}" && content.contains(end);
        if let Some(content) = content.filter(|content| !leaves_an_attribute(content))
            && self.rest()[content.len()..].starts_with(quote)
        {
            self.found.prose.push(Span::from(self.at..self.at + content.len()));
            self.at += content.len() + 1;
        }
    }

    fn template_literal(&mut self) {
        self.advance();
        while !self.rest().is_empty() && !self.skip("`") {
            if self.rest().starts_with("${") {
                self.advance();
                self.nested_code();
                continue;
            }
            let start = self.at;
            self.skip("\\");
            self.advance();
            self.skip_while(|letter| !['`', '$', '\\'].contains(&letter));
            self.found.prose.push(Span::from(start..self.at));
        }
    }

    fn is_at_a_comment(&self) -> bool {
        let follows_a_space = self.text[..self.at].ends_with(char::is_whitespace);
        self.rest().starts_with("/*") || self.rest().starts_with("//") && follows_a_space
    }

    /// One in an attribute ends with that.
    fn comment(&mut self, end: &str) {
        let closing = if self.rest().starts_with("/*") { "*/" } else { "\n" };
        let start = self.at;
        let comment = &self.text[self.skip_to(closing).range()];

        let length = comment.find(end).filter(|_| end != "}").unwrap_or(comment.len());
        self.at = start + length;
        self.found.prose.push(Span::from(start..self.at));
    }

    /// After a value, a `<` compares or starts a type.
    fn is_at_nested_markup(&self, expression_start: usize) -> bool {
        if self.dialect != Dialect::Astro || !self.is_at_a_tag() {
            return false;
        }
        let before = self.text[expression_start..self.at].trim_end();
        let ends_a_value = |last: char| words::is_word_char(last) || last == ')' || last == ']';
        !before.ends_with(ends_a_value) || before.ends_with("return")
    }
}

fn without_type_arguments(code: &str) -> &str {
    let is_of_a_type = |letter: char| words::is_word_char(letter) || " ,.[]".contains(letter);
    let after = code.strip_prefix('<').map(|inside| inside.trim_start_matches(is_of_a_type));
    after.and_then(|after| after.strip_prefix('>')).unwrap_or(code)
}
