//! How an event, or a span that has closed, reads as one line.
//!
//! ```text
//! DEBUG call > connect: no daemon is listening
//! DEBUG call > connect [21.4ms]
//! DEBUG call [180.2ms] refs total
//! ```

use std::{fmt::Debug, time::Duration};

use tracing::{
    Level,
    field::{Field, Visit},
};

/// A field can hold a whole file, or a server's whole reply.
const MAX_LINE_BYTES: usize = 2000;

/// The fields of a span or an event, as text with a space before each.
#[derive(Default)]
pub struct Fields(String);

impl Fields {
    pub fn append(&mut self, more: &Fields) {
        self.0 += &more.0;
    }
}

impl Visit for Fields {
    fn record_debug(&mut self, field: &Field, value: &dyn Debug) {
        self.0 += &match field.name() {
            "message" => format!(" {value:?}"),
            name => format!(" {name}={value:?}"),
        };
    }
}

/// The names of a span and of those around it, the outermost first.
pub fn span_path(parent_path: Option<&str>, name: &str) -> String {
    match parent_path {
        Some(parent_path) => format!("{parent_path} > {name}"),
        None => name.to_owned(),
    }
}

pub fn for_event(level: Level, span_path: Option<&str>, fields: &Fields) -> String {
    truncate(match span_path {
        Some(path) => format!("{level:<5} {path}:{}", fields.0),
        None => format!("{level:<5}{}", fields.0),
    })
}

pub fn for_span(level: Level, path: &str, elapsed: Duration, fields: &Fields) -> String {
    let milliseconds = elapsed.as_secs_f64() * 1000.0;
    truncate(format!("{level:<5} {path} [{milliseconds:.1}ms]{}", fields.0))
}

fn truncate(line: String) -> String {
    if line.len() <= MAX_LINE_BYTES {
        return line;
    }

    let end = line.floor_char_boundary(MAX_LINE_BYTES);
    format!("{}...", &line[..end])
}
