//! Macros that would mislead the parser, and so are hidden from it.

mod c_head;
mod c_idioms;
mod c_parts;
mod c_scan;
mod c_tokens;
#[cfg(feature = "csharp")]
mod csharp;
mod java;
mod rust;

use std::borrow::Cow;

use asklsp_text::Span;

#[cfg(feature = "csharp")]
pub(crate) use self::csharp::find as find_in_csharp;
pub(crate) use self::{c_scan::find as find_in_c, java::find as find_in_java, rust::unwrap_items};

/// What the parser is not shown, and what it would have told of that.
#[derive(Default)]
pub(crate) struct Hidden {
    pub spans: Vec<Span>,
    /// Where each name that is called starts.
    pub calls: Vec<u32>,
    /// Where each name that is written to starts.
    pub writes: Vec<u32>,
    pub prose: Vec<Span>,
    pub markup_names: Vec<Span>,
    /// The arguments of the macros that stand in place of a declaration.
    pub arguments: Vec<Span>,
    /// Whether some macro stands by itself, and so may open a namespace.
    pub may_open_scope: bool,
    /// Whether valid code may not parse without what is hidden. It is then parsed as it stands.
    pub may_break_code: bool,
}

impl Hidden {
    /// The text with blanks in place of what is hidden, so that every offset stays.
    pub fn blanked<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if self.spans.is_empty() {
            return text.into();
        }

        let mut bytes = text.as_bytes().to_vec();
        for span in &self.spans {
            bytes[span.range()].fill(b' ');
        }
        String::from_utf8(bytes).expect("spans hold whole characters").into()
    }
}
