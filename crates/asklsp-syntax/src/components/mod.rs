//! Finds the code in Vue, Svelte and Astro components.
//!
//! Their scripts go to TypeScript's parser, and all the rest is hidden from it. A template declares
//! nothing that an outline has, so there it is enough to tell code from text, and to find the calls
//! and the writes. What could be either is taken for code, which at worst leaves a match unresolved.

mod cursor;
mod expressions;

use asklsp_text::{Span, words};

use crate::macros::Hidden;

/// The elements that have no end tag.
const VOID_ELEMENTS: [&str; 8] = ["br", "hr", "img", "input", "link", "meta", "source", "wbr"];

#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    Vue,
    Svelte,
    Astro,
}

pub(crate) fn find_in_vue(text: &str) -> Hidden {
    Scanner::new(text, Dialect::Vue).scan()
}

pub(crate) fn find_in_svelte(text: &str) -> Hidden {
    Scanner::new(text, Dialect::Svelte).scan()
}

pub(crate) fn find_in_astro(text: &str) -> Hidden {
    Scanner::new(text, Dialect::Astro).scan()
}

struct Scanner<'a> {
    text: &'a str,
    dialect: Dialect,
    at: usize,
    depth: usize,
    scripts: Vec<Span>,
    found: Hidden,
}

/// A start tag.
struct Tag<'a> {
    name: &'a str,
    /// All of it.
    text: &'a str,
}

impl<'a> Scanner<'a> {
    fn new(text: &'a str, dialect: Dialect) -> Scanner<'a> {
        Scanner { text, dialect, at: 0, depth: 0, scripts: Vec::new(), found: Hidden::default() }
    }

    fn scan(mut self) -> Hidden {
        if self.dialect == Dialect::Astro && self.text.trim_start().starts_with("---") {
            self.skip_past("---");
            let front_matter = self.skip_to("\n---");
            self.scripts.push(front_matter);
            self.skip_past("---");
        }
        self.markup(false);

        let end = Span::from(self.text.len()..self.text.len());
        let mut start = 0;
        for script in self.scripts.into_iter().chain([end]) {
            // Its line breaks are left in, since one may end the statement before it.
            for line in self.text[start..script.start as usize].split('\n') {
                self.found.spans.push(Span::from(start..start + line.len()));
                start += line.len() + 1;
            }
            start = script.end as usize;
        }
        self.found.spans.retain(|span| span.start < span.end);
        self.found
    }

    /// Reads to the end of the file, or in an expression to the end of one element.
    fn markup(&mut self, is_in_expression: bool) {
        let mut open_elements = 0_usize;
        while !self.rest().is_empty() {
            if self.rest().starts_with("<!--") {
                let comment = self.skip_to("-->");
                self.found.prose.push(comment);
            } else if self.rest().starts_with("</") {
                self.skip("</");
                self.markup_name(|letter| letter != '>');
                self.skip_past(">");
                open_elements = open_elements.saturating_sub(1);
            } else if self.is_at_a_tag() {
                open_elements += usize::from(self.element());
            } else if self.rest().starts_with(self.expression_start()) {
                self.expression_in_braces();
            } else if self.rest().starts_with('}') && is_in_expression {
                return;
            } else {
                self.plain_text();
            }

            if is_in_expression && open_elements == 0 {
                return;
            }
        }
    }

    fn plain_text(&mut self) {
        let start = self.at;
        self.advance();
        self.skip_while(|letter| !['<', '{', '}'].contains(&letter));
        if !self.text[start..self.at].trim().is_empty() {
            self.found.prose.push(Span::from(start..self.at));
        }
    }

    fn is_at_a_tag(&self) -> bool {
        let after = self.rest().strip_prefix('<');
        after.is_some_and(|after| {
            after.starts_with(|first: char| first.is_alphabetic() || first == '>')
        })
    }

    /// Reads a start tag, and any content that is not markup. Says whether an end tag is to come.
    fn element(&mut self) -> bool {
        let Tag { name, text } = self.start_tag();
        if text.ends_with("/>") || VOID_ELEMENTS.contains(&name) {
            return false;
        }

        match name {
            "script" if is_data(text) => self.prose_up_to("</script"),
            "script" => {
                let script = self.skip_to("</script");
                self.scripts.push(script);
            }
            "style" => self.style(),
            // It is in a language such as Pug.
            "template" if text.contains(" lang=") && !text.contains("html") => {
                _ = self.skip_to("</template")
            }
            _ => {}
        }
        true
    }

    fn start_tag(&mut self) -> Tag<'a> {
        let start = self.at;
        self.advance();
        let name = self.markup_name(|letter| !['>', '/'].contains(&letter));

        while !self.rest().is_empty() && !self.skip(">") {
            if self.rest().starts_with('{') && self.dialect != Dialect::Vue {
                self.expression_in_braces();
            } else {
                self.attribute();
            }
        }
        Tag { name, text: &self.text[start..self.at] }
    }

    fn attribute(&mut self) {
        let start = self.at;
        let name = self.markup_name(|letter| !['=', '>', '{'].contains(&letter));
        self.skip_while(char::is_whitespace);
        if !self.skip("=") {
            // Vue has no use for a brace here.
            if name.is_empty() && self.dialect == Dialect::Vue {
                self.skip("{");
            }
            return self.note_binding(name, start);
        }

        self.skip_while(char::is_whitespace);
        if self.rest().starts_with('{') && self.dialect != Dialect::Vue {
            self.expression_in_braces();
        } else if let Some(quote) =
            self.rest().chars().next().filter(|first| "\"'`".contains(*first))
        {
            self.advance();
            self.quoted_value(name, quote);
        }
        self.note_binding(name, start);
    }

    fn markup_name(&mut self, goes_on: impl Fn(char) -> bool) -> &'a str {
        let start = self.at;
        let whole = self.skip_while(|letter| !letter.is_whitespace() && goes_on(letter));

        // Of `v-model:item-count.trim`, only `item-count` names anything in the code.
        let prefix = whole.find([':', '@', '#']).map_or(0, |at| at + 1);
        let name = whole[prefix..].split('.').next().unwrap_or_default();
        if self.dialect == Dialect::Vue && !name.is_empty() && !name.starts_with('[') {
            self.found.markup_names.push(Span::from(start + prefix..start + prefix + name.len()));
        }
        whole
    }

    fn quoted_value(&mut self, attribute: &str, quote: char) {
        let is_code = attribute.starts_with([':', '@', '#', '.'])
            || attribute.starts_with("v-")
            || attribute == "ref";
        let has_types = ["generic", "generics"].contains(&attribute);

        if is_code && self.dialect == Dialect::Vue || has_types || quote == '`' {
            self.code_up_to(&quote.to_string());
        }
        while self.rest().starts_with(|next| next != quote) {
            if self.dialect == Dialect::Svelte && self.rest().starts_with('{') {
                self.expression_in_braces();
                continue;
            }
            let start = self.at;
            self.advance();
            self.skip_while(|letter| letter != quote && letter != '{');
            self.found.prose.push(Span::from(start..self.at));
        }
        self.advance();
    }

    /// A binding writes to the last name that is in it.
    fn note_binding(&mut self, attribute: &str, start: usize) {
        if attribute.starts_with("v-model") || attribute.starts_with("bind:") {
            let last = words::all(&self.text[start..self.at]).last();
            self.found.writes.extend(last.map(|word| word.start + start as u32));
        }
    }

    /// Vue's `v-bind()` is the only code in one.
    fn style(&mut self) {
        let whole = self.skip_to("</style");
        let mut start = whole.start as usize;
        for (index, part) in self.text[whole.range()].split("v-bind(").enumerate() {
            let code_length = if index == 0 { 0 } else { part.find(')').unwrap_or(part.len()) };
            self.found.prose.push(Span::from(start + code_length..start + part.len()));
            start += part.len() + "v-bind(".len();
        }
    }

    fn expression_start(&self) -> &'static str {
        if self.dialect == Dialect::Vue { "{{" } else { "{" }
    }

    fn expression_in_braces(&mut self) {
        let end = if self.dialect == Dialect::Vue { "}}" } else { "}" };
        self.skip(self.expression_start());
        self.code_up_to(end);
        self.skip(end);
    }
}

fn is_data(script_tag: &str) -> bool {
    script_tag.contains("json") && script_tag.contains("type=")
}
