//! Reads the text of a query file into patterns.

use std::num::NonZeroU16;

use regex::bytes::{Regex, RegexBuilder};
use tree_sitter::Language;

use super::{
    capture::Capture,
    pattern::{Pattern, Predicate, Shape, Step},
};

type Result<T> = std::result::Result<T, String>;

pub(super) fn read(language: &Language, source: &str) -> Result<Vec<Pattern>> {
    let mut reader = Reader { language, rest: source, predicates: Vec::new() };
    let mut patterns = Vec::new();
    while !reader.peek().is_empty() {
        let first_line = reader.rest.lines().next().unwrap_or_default();
        let pattern = reader.pattern().map_err(|error| format!("{error}, in `{first_line}`"))?;
        patterns.push(pattern);
    }
    Ok(patterns)
}

struct Reader<'a> {
    language: &'a Language,
    rest: &'a str,
    /// Those of the current pattern, each with the capture that it tests.
    predicates: Vec<(&'a str, Predicate)>,
}

impl<'a> Reader<'a> {
    fn pattern(&mut self) -> Result<Pattern> {
        let is_group = ["((", "([", "(\""].iter().any(|start| self.rest.starts_with(start));
        let mut steps = if is_group && self.eat("(") {
            let mut group = Step::default();
            self.children(&mut group)?;
            group.children
        } else {
            vec![self.step()?]
        };
        if steps.iter().skip(1).any(|step| !step.is_anchored) {
            return Err("siblings need a `.` between them".into());
        }

        for (label, predicate) in self.predicates.drain(..) {
            if attach(&mut steps, label, &predicate) == 0 {
                return Err(format!("no capture @{label}"));
            }
        }
        Ok(Pattern { steps })
    }

    fn step(&mut self) -> Result<Step> {
        let mut step = Step::default();
        if self.peek().starts_with(char::is_alphabetic) {
            step.field = Some(self.field()?);
            self.expect(":")?;
        }

        if self.eat("(") {
            step.shape = match self.word() {
                "_" => Shape::AnyNamed,
                name => Shape::Named(self.kind(name, true)?),
            };
            self.children(&mut step)?;
        } else if self.eat("[") {
            let mut choices = Vec::new();
            while !self.eat("]") {
                choices.push(self.step()?);
            }
            step.shape = Shape::OneOf(choices);
        } else if !self.eat("_") {
            let token = self.string()?;
            step.shape = Shape::Token(self.kind(&token, false)?);
        }

        self.quantifier(&mut step);
        self.captures(&mut step)?;
        Ok(step)
    }

    fn quantifier(&mut self, step: &mut Step) {
        if self.eat("*") {
            step.is_optional = true;
            step.repeats = true;
        } else {
            step.is_optional = self.eat("?");
            step.repeats = self.eat("+");
        }
    }

    fn captures(&mut self, step: &mut Step) -> Result<()> {
        while self.eat("@") {
            let label = self.word();
            // A capture such as `@_name` exists only for a predicate to refer to.
            if !label.starts_with('_') {
                let capture = Capture::named(label).ok_or_else(|| format!("unknown @{label}"))?;
                step.captures.push(capture);
            }
            step.labels.push(label.into());
        }
        Ok(())
    }

    /// Reads up to and including the closing parenthesis.
    fn children(&mut self, parent: &mut Step) -> Result<()> {
        let mut is_anchored = false;
        while !self.eat(")") {
            if self.eat(".") {
                is_anchored = true;
            } else if self.eat("!") {
                parent.absent_fields.push(self.field()?);
            } else if self.eat("(#") {
                self.predicate()?;
            } else {
                parent.children.push(Step { is_anchored, ..self.step()? });
                is_anchored = false;
            }
        }

        if let Some(last) = parent.children.last_mut() {
            last.is_last = is_anchored;
        }
        Ok(())
    }

    fn predicate(&mut self) -> Result<()> {
        let name = self.word();
        self.expect("?")?;
        self.expect("@")?;
        let label = self.word();

        let mut arguments = Vec::new();
        while !self.eat(")") {
            arguments.push(self.string()?);
        }

        let predicate = match (name, arguments.as_slice()) {
            ("eq", [_]) | ("any-of", _) => Predicate::AnyOf(arguments),
            ("match", [pattern]) => Predicate::Match(regex(pattern)?),
            ("not-match", [pattern]) => Predicate::NotMatch(regex(pattern)?),
            ("child-of", [kind]) => Predicate::ChildOf(self.kind(kind, true)?),
            _ => return Err(format!("unknown #{name}?")),
        };
        self.predicates.push((label, predicate));
        Ok(())
    }

    fn kind(&self, name: &str, is_named: bool) -> Result<u16> {
        let kind = self.language.id_for_node_kind(name, is_named);
        // A hidden kind never appears in a tree, so no pattern could match it.
        if kind == 0 || !self.language.node_kind_is_visible(kind) {
            return Err(format!("unknown node `{name}`"));
        }
        Ok(kind)
    }

    fn field(&mut self) -> Result<NonZeroU16> {
        let name = self.word();
        self.language.field_id_for_name(name).ok_or_else(|| format!("unknown field `{name}`"))
    }

    fn word(&mut self) -> &'a str {
        let text = self.peek();
        let end = text.find(|c| !is_word_char(c)).unwrap_or(text.len());
        let (word, rest) = text.split_at(end);
        self.rest = rest;
        word
    }

    fn string(&mut self) -> Result<String> {
        self.expect("\"")?;
        let mut chars = self.rest.chars();
        let mut string = String::new();
        loop {
            match chars.next().ok_or("unclosed string")? {
                '"' => break,
                '\\' => string.extend(chars.next()),
                c => string.push(c),
            }
        }
        self.rest = chars.as_str();
        Ok(string)
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(format!("expected `{token}`")) }
    }

    /// Consumes `token` if it comes next.
    fn eat(&mut self, token: &str) -> bool {
        let Some(rest) = self.peek().strip_prefix(token) else { return false };
        self.rest = rest;
        true
    }

    /// Skips blanks and comments.
    fn peek(&mut self) -> &'a str {
        self.rest = self.rest.trim_start();
        while self.rest.starts_with(';') {
            self.rest = self.rest.split_once('\n').map_or("", |(_, rest)| rest.trim_start());
        }
        self.rest
    }
}

fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || "_-.".contains(c)
}

fn regex(pattern: &str) -> Result<Regex> {
    RegexBuilder::new(pattern).unicode(false).build().map_err(|error| error.to_string())
}

/// Gives `predicate` to each step that captures `label`, so that a child that fails it is passed
/// over for a later one. Returns how many such steps there are.
fn attach(steps: &mut [Step], label: &str, predicate: &Predicate) -> usize {
    let mut count = 0;
    for step in steps {
        if step.labels.iter().any(|own| own == label) {
            step.predicates.push(predicate.clone());
            count += 1;
        }
        count += attach(&mut step.children, label, predicate);
        if let Shape::OneOf(choices) = &mut step.shape {
            count += attach(choices, label, predicate);
        }
    }
    count
}
