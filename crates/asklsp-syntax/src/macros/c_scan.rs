//! Walks the declarations of a C or C++ file, passing over the bodies of functions.

use asklsp_text::Span;

use super::{
    Hidden,
    c_head::{Block, Head, Surplus},
    c_idioms,
    c_parts::Part,
    c_tokens::{Token, inner_tokens, tokens},
};

const ACCESS_LABELS: &[&str] = &["public", "protected", "private", "signals", "Q_SIGNALS"];

struct Scanner<'a> {
    text: &'a str,
    hidden: Hidden,
    /// The namespaces and classes that are open.
    scopes: Vec<Block<'a>>,
    /// How many braces of code are open.
    code_depth: usize,
    /// That number at each open `#if`. Its branches may each open the same brace.
    depths_at_if: Vec<usize>,
    /// The declaration so far, and how many parentheses are open in it.
    head: Vec<Token<'a>>,
    parentheses: usize,
}

pub(crate) fn find(text: &str) -> Hidden {
    let mut scanner = Scanner {
        text,
        hidden: Hidden::default(),
        scopes: Vec::new(),
        code_depth: 0,
        depths_at_if: Vec::new(),
        head: Vec::new(),
        parentheses: 0,
    };
    for token in tokens(text, Span::from(0..text.len())).filter(|token| !token.is_comment()) {
        scanner.take(token);
    }
    scanner.end_without_declaration();
    scanner.hidden
}

impl<'a> Scanner<'a> {
    fn take(&mut self, token: Token<'a>) {
        if let Some(directive) = token.directive() {
            self.hide_inner_comments(token);
            return self.take_directive(directive);
        }
        if self.code_depth > 0 {
            self.code_depth += usize::from(token.text == "{");
            self.code_depth -= usize::from(token.text == "}");
            return;
        }

        match token.text {
            ";" if self.parentheses == 0 => self.end_at_semicolon(token),
            "{" if self.parentheses == 0 => self.open_block(token),
            "}" if self.parentheses == 0 => self.close_scope(token),
            ":" if self.take_access_label() => self.end_without_declaration(),
            text => {
                self.parentheses += usize::from(text == "(");
                self.parentheses = self.parentheses.saturating_sub(usize::from(text == ")"));
                self.head.push(token);
            }
        }
    }

    fn take_directive(&mut self, directive: &str) {
        if directive.starts_with("if") {
            self.depths_at_if.push(self.code_depth);
        } else if directive.starts_with("el") {
            self.code_depth = self.depths_at_if.last().copied().unwrap_or(self.code_depth);
        } else if directive == "endif" {
            self.depths_at_if.pop();
        }
    }

    /// The grammars take a comment in a `#define` for its end.
    fn hide_inner_comments(&mut self, directive: Token) {
        if !directive.text.contains("/*") {
            return;
        }
        let after_sign = Span { start: directive.span.start + 1, ..directive.span };
        let text = self.text;
        for comment in inner_tokens(text, after_sign).filter(Token::is_comment) {
            self.hidden.spans.push(comment.span);
            self.hidden.prose.push(comment.span);
        }
    }

    /// Removes the word before a colon, if that makes a label such as `public:`.
    fn take_access_label(&mut self) -> bool {
        self.head.pop_if(|last| ACCESS_LABELS.contains(&last.text)).is_some()
    }

    fn end_at_semicolon(&mut self, semicolon: Token) {
        let start = self.head.first().map(|first| first.span.start);
        let head = self.take_head();
        match start {
            // Specifiers go too, as in `static DEFINE_MUTEX(lock);`.
            Some(start) if head.is_all_invocations() => {
                let arguments = head.all().macros.into_iter().filter_map(|part| part.arguments);
                self.hidden.arguments.extend(arguments);
                self.hide(Span { start, end: semicolon.span.end });
            }
            _ => self.hide_surplus(head.surplus(false)),
        }
    }

    fn open_block(&mut self, brace: Token) {
        if self.opens_values(brace) {
            let head = self.take_head();
            self.hide_surplus(head.surplus(false));
            self.code_depth = 1;
            return;
        }

        let is_linkage = self.head.last().is_some_and(Token::is_string);
        let head = self.take_head();
        let block = if is_linkage { Block::Namespace } else { head.block() };
        self.hide_surplus(if is_linkage { head.all() } else { head.surplus(true) });

        match block {
            Block::Code => self.code_depth = 1,
            scope => self.scopes.push(scope),
        }
    }

    /// Whether it is that of `struct Point origin{1, 2}`, whose head is spelled like a class's.
    fn opens_values(&self, brace: Token) -> bool {
        let inside = self.text[brace.span.end as usize..].trim_start();
        let is_literal =
            inside.starts_with(|first: char| first.is_ascii_digit() || "\"'-.{".contains(first));
        is_literal && !self.head.iter().any(|token| matches!(token.text, "(" | "namespace"))
    }

    fn close_scope(&mut self, brace: Token<'a>) {
        self.end_without_declaration();
        if let Some(Block::Class(_)) = self.scopes.pop() {
            self.head.push(brace);
        }
    }

    /// Only macros can stand before the end of a scope, or before a label.
    fn end_without_declaration(&mut self) {
        let head = self.take_head();
        if head.is_all_macros() {
            self.hide_surplus(head.all());
        }
    }

    fn take_head(&mut self) -> Head<'a> {
        let class = match self.scopes.last() {
            Some(Block::Class(name)) => Some(*name),
            _ => None,
        };
        if c_idioms::is_wrapped(&self.head)
            && let [name, open, .., close] = self.head[..]
        {
            self.hide(Span { start: name.span.start, end: open.span.end });
            self.hide(close.span);
            self.head.pop();
            self.head.drain(..2);
        }

        let head = Head::read(&self.head, class);
        for span in c_idioms::find(&self.head) {
            self.hide(span);
        }
        self.head.clear();
        self.parentheses = 0;
        head
    }

    fn hide_surplus(&mut self, surplus: Surplus) {
        for part in surplus.macros {
            if self.has_lines_to_itself(&part) {
                self.hidden.may_open_scope = true;
                self.hidden.arguments.extend(part.arguments);
            }
            self.hide(part.span);
        }
        if let Some(arguments) = surplus.type_arguments {
            self.hide(arguments);
        }
    }

    fn has_lines_to_itself(&self, part: &Part) -> bool {
        let before = self.text[..part.span.start as usize].trim_end_matches([' ', '\t']);
        part.ends_line && (before.is_empty() || before.ends_with('\n'))
    }

    /// Directives inside it stay, since each `#if` needs its `#endif`.
    fn hide(&mut self, span: Span) {
        let mut start = span.start;
        let mut previous: Option<Token> = None;

        for token in tokens(self.text, span) {
            if token.directive().is_some() {
                self.hidden.spans.push(Span { start, end: token.span.start });
                // Its line break stays too.
                start = (token.span.end + 1).min(span.end);
            } else if token.is_comment() || token.is_string() {
                self.hidden.prose.push(token.span);
            } else if let Some(name) = previous.filter(|name| name.is_word() && token.text == "(") {
                self.hidden.calls.push(name.span.start);
            }
            previous = Some(token);
        }
        self.hidden.spans.push(Span { start, end: span.end });
    }
}
