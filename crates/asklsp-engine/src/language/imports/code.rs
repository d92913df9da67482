//! A file's text, prepared so that a pattern matches only its code.

use std::sync::Arc;

use asklsp_syntax::Syntax;
use asklsp_text::{Span, Text};
use regex::Match;

use super::{ImportForm, WrittenImport};

pub(crate) struct Code {
    pub text: Arc<Text>,
    pub syntax: Arc<Syntax>,
    /// The text with spaces for comments and the content of strings. Offsets are unchanged.
    pub masked: String,
}

impl Code {
    pub fn new(text: Arc<Text>, syntax: Arc<Syntax>) -> Code {
        let plain = text.unambiguous();
        let mut masked = String::with_capacity(plain.len());
        for prose in &syntax.prose {
            masked.push_str(&plain[masked.len()..prose.start as usize]);
            let bytes = plain[prose.range()].bytes();
            masked.extend(bytes.map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
        }
        masked.push_str(&plain[masked.len()..]);

        Code { text, syntax, masked }
    }

    pub fn as_str(&self) -> &str {
        self.text.as_str()
    }

    pub fn slice(&self, span: Span) -> &str {
        self.text.slice(span)
    }

    /// The import whose path is what stands at a match.
    pub fn import_at(&self, path: Match<'_>, form: ImportForm) -> WrittenImport {
        WrittenImport::new(path.range().into(), &self.as_str()[path.range()], form)
    }
}
