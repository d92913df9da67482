//! Lines of text with a running length, in which users' text cannot drive a terminal.

/// How a line's first part is shown in colour.
#[derive(Clone, Copy)]
pub(super) enum Tone {
    Plain,
    Title,
    Path,
    Position,
    Error,
    Warning,
    Faint,
}

#[derive(Default)]
pub(super) struct Page {
    lines: Vec<(Tone, String, String)>,
    chars: usize,
}

/// Replaces control characters, and those that reorder a line, with a visible stand-in.
pub fn printable(text: &str) -> String {
    let is_unsafe = |c: char| {
        c.is_control() && c != '\t'
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.chars().map(|c| if is_unsafe(c) { char::REPLACEMENT_CHARACTER } else { c }).collect()
}

impl Page {
    pub fn push(&mut self, tone: Tone, lead: impl AsRef<str>, rest: impl AsRef<str>) {
        let (lead, rest) = (printable(lead.as_ref()), printable(rest.as_ref()));
        self.chars += lead.chars().count() + rest.chars().count() + 1;
        self.lines.push((tone, lead, rest));
    }

    pub fn plain(&mut self, text: impl AsRef<str>) {
        self.push(Tone::Plain, "", text);
    }

    pub fn chars(&self) -> usize {
        self.chars
    }

    pub fn append(&mut self, other: Page) {
        self.chars += other.chars;
        self.lines.extend(other.lines);
    }

    /// Drops whole lines from the end until it fits, and says how many.
    pub fn shorten(&mut self, limit: usize) -> usize {
        let before = self.lines.len();
        while let Some((_, lead, rest)) = self.lines.pop_if(|_| self.chars > limit) {
            self.chars -= lead.chars().count() + rest.chars().count() + 1;
        }
        before - self.lines.len()
    }

    pub fn finish(self, colour: bool) -> String {
        let mut text = String::with_capacity(self.chars);
        for (tone, lead, rest) in self.lines {
            let code = ["", "1", "35", "32", "1;31", "33", "2"][tone as usize];
            if colour && !code.is_empty() {
                text.extend(["\x1b[", code, "m", &lead, "\x1b[0m"]);
            } else {
                text.push_str(&lead);
            }
            text.extend([&rest, "\n"]);
        }
        text
    }
}
