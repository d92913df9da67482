use std::{borrow::Cow, sync::OnceLock};

use crate::{Span, charset::Charset};

/// What a column counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    /// UTF-8 bytes.
    Utf8,
    /// UTF-16 code units, the default of LSP.
    Utf16,
    /// Unicode scalar values, which is what users see.
    Scalar,
}

impl Unit {
    fn width(self, text: &str) -> usize {
        match self {
            Unit::Utf8 => text.len(),
            Unit::Scalar => text.chars().count(),
            Unit::Utf16 => text.chars().map(char::len_utf16).sum(),
        }
    }
}

/// A file's decoded content, without its BOM. Lines end at `\n`, `\r\n` or `\r`.
/// Lines and columns here count from 0, and those past the end are clamped.
#[derive(Debug)]
pub struct Text {
    content: String,
    charset: Charset,
    index: OnceLock<Index>,
}

#[derive(Debug)]
struct Index {
    line_starts: Vec<u32>,
    /// The width of the text before every [`STRIDE`] bytes; empty for ASCII. It keeps a
    /// conversion cheap on a line of any length.
    checkpoints: Vec<Checkpoint>,
}

const STRIDE: usize = 256;

#[derive(Debug, Clone, Copy, Default)]
struct Checkpoint {
    utf8: usize,
    utf16: usize,
    scalar: usize,
}

impl Checkpoint {
    fn get(self, unit: Unit) -> usize {
        match unit {
            Unit::Utf8 => self.utf8,
            Unit::Utf16 => self.utf16,
            Unit::Scalar => self.scalar,
        }
    }
}

impl Index {
    fn new(content: &str) -> Index {
        let bytes = content.as_bytes();
        let breaks = memchr::memchr2_iter(b'\n', b'\r', bytes)
            .filter(|&at| bytes[at] == b'\n' || bytes.get(at + 1) != Some(&b'\n'));
        let line_starts = std::iter::once(0).chain(breaks.map(|at| at as u32 + 1)).collect();
        let mut checkpoints = Vec::new();
        if !content.is_ascii() {
            let mut at = Checkpoint::default();
            while at.utf8 < content.len() {
                checkpoints.push(at);
                let chunk = &content[at.utf8..content.ceil_char_boundary(at.utf8 + STRIDE)];
                at.utf8 += chunk.len();
                at.utf16 += Unit::Utf16.width(chunk);
                at.scalar += Unit::Scalar.width(chunk);
            }
        }
        Index { line_starts, checkpoints }
    }

    fn last_checkpoint(&self, unit: Unit, limit: usize) -> Option<Checkpoint> {
        let after = self.checkpoints.partition_point(|point| point.get(unit) <= limit);
        Some(self.checkpoints[after.checked_sub(1)?])
    }
}

impl From<String> for Text {
    fn from(content: String) -> Self {
        Text { content, charset: Charset::PLAIN, index: OnceLock::new() }
    }
}

impl Text {
    /// Decodes a file as it was saved.
    pub fn decode(bytes: Vec<u8>) -> Text {
        let (content, charset) = Charset::decode(bytes);
        Text { content, charset, index: OnceLock::new() }
    }

    /// Spells `content` the way this file was saved, or `None` if its encoding cannot.
    pub fn encode(&self, content: &str) -> Option<Vec<u8>> {
        self.charset.encode(content)
    }

    /// The whole content.
    pub fn as_str(&self) -> &str {
        &self.content
    }

    /// The content of `span`, or nothing if the span is not of this text.
    pub fn slice(&self, span: Span) -> &str {
        self.content.get(span.range()).unwrap_or_default()
    }

    /// Whether any program that reads the file from disk counts positions as we do.
    pub fn is_plain(&self) -> bool {
        self.charset == Charset::PLAIN && matches!(self.unambiguous(), Cow::Borrowed(_))
    }

    /// The content with every offset unchanged, less the characters that only some
    /// programs take for a line break.
    pub fn unambiguous(&self) -> Cow<'_, str> {
        let bytes = self.content.as_bytes();
        let mut content = Cow::Borrowed(self.as_str());
        for at in memchr::memchr2_iter(b'\r', 0xE2, bytes) {
            let stand_in = match &bytes[at..] {
                [b'\r', b'\n', ..] => continue,
                [b'\r', ..] => "\n",
                [0xE2, 0x80, 0xA8 | 0xA9, ..] => "\u{2003}",
                _ => continue,
            };
            content.to_mut().replace_range(at..at + stand_in.len(), stand_in);
        }
        content
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::new(&self.content))
    }

    /// The number of lines. A final line break starts no new one.
    pub fn line_count(&self) -> u32 {
        let starts = &self.index().line_starts;
        let open_ended = starts.len() > 1 && starts.last() == Some(&(self.content.len() as u32));
        starts.len() as u32 - u32::from(open_ended)
    }

    /// The line that holds `offset`.
    pub fn line_of(&self, offset: u32) -> u32 {
        self.index().line_starts.partition_point(|&start| start <= offset) as u32 - 1
    }

    /// A line, without its line break.
    pub fn line_span(&self, line: u32) -> Span {
        let starts = &self.index().line_starts;
        let start_of = |line: usize| starts.get(line).map_or(self.content.len(), |&at| at as usize);
        let (start, next) = (start_of(line as usize), start_of(line as usize + 1));
        Span::from(start..start + self.content[start..next].trim_end_matches(['\n', '\r']).len())
    }

    fn width_before(&self, offset: u32, unit: Unit) -> usize {
        let offset = self.content.floor_char_boundary(offset as usize);
        match self.index().last_checkpoint(Unit::Utf8, offset) {
            Some(point) => point.get(unit) + unit.width(&self.content[point.utf8..offset]),
            None => offset,
        }
    }

    /// The line and column of `offset`.
    pub fn position(&self, offset: u32, unit: Unit) -> (u32, u32) {
        let line = self.line_of(offset);
        let start = self.index().line_starts[line as usize];
        (line, (self.width_before(offset, unit) - self.width_before(start, unit)) as u32)
    }

    /// The offset of a line and column. A column inside a character means its start.
    pub fn offset(&self, line: u32, column: u32, unit: Unit) -> u32 {
        let span = self.line_span(line);
        let wanted = self.width_before(span.start, unit) + column as usize;
        let Some(point) = self.index().last_checkpoint(unit, wanted) else {
            return wanted.min(span.end as usize) as u32;
        };
        let (mut offset, mut width) = (point.utf8, point.get(unit));
        for c in self.content[offset..].chars() {
            width += unit.width(c.encode_utf8(&mut [0; 4]));
            if width > wanted {
                break;
            }
            offset += c.len_utf8();
        }
        offset.min(span.end as usize) as u32
    }
}
