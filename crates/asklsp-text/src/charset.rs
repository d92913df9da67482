//! Bytes to text and back.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// How a file's bytes spell its text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Charset {
    encoding: &'static Encoding,
    bom: bool,
}

impl Charset {
    pub const PLAIN: Charset = Charset { encoding: UTF_8, bom: false };

    pub fn decode(bytes: Vec<u8>) -> (String, Charset) {
        let bytes = match String::from_utf8(bytes) {
            Ok(text) if !text.starts_with('\u{feff}') => return (text, Charset::PLAIN),
            Ok(text) => text.into_bytes(),
            Err(error) => error.into_bytes(),
        };

        // A BOM overrides this, and a byte that it cannot decode becomes U+FFFD.
        let likely = declared_encoding(&bytes).unwrap_or_else(|| guess_encoding(&bytes));
        let (text, encoding, _had_errors) = likely.decode(&bytes);

        let bom = Encoding::for_bom(&bytes).is_some();
        (text.into_owned(), Charset { encoding, bom })
    }

    /// `None` if the encoding has no spelling for one of the characters.
    pub fn encode(self, text: &str) -> Option<Vec<u8>> {
        let text = if self.bom { format!("\u{feff}{text}") } else { text.to_owned() };

        // `encoding_rs` reads UTF-16, but does not write it.
        if self.encoding == UTF_16LE {
            return Some(text.encode_utf16().flat_map(u16::to_le_bytes).collect());
        }
        if self.encoding == UTF_16BE {
            return Some(text.encode_utf16().flat_map(u16::to_be_bytes).collect());
        }

        let (bytes, _, lossy) = self.encoding.encode(&text);
        (!lossy).then(|| bytes.into_owned())
    }
}

/// The `coding: NAME` line that Python, Ruby and Emacs read.
fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let mut first_lines = bytes.split(|&byte| byte == b'\n').take(2);
    first_lines.find_map(encoding_named_in)
}

fn encoding_named_in(line: &[u8]) -> Option<&'static Encoding> {
    const KEY: &[u8] = b"coding";

    let key_end = memchr::memmem::find(line, KEY)? + KEY.len();
    let value = line[key_end..].strip_prefix(b":")?.trim_ascii_start();
    let label = value.split(u8::is_ascii_whitespace).next()?;
    Encoding::for_label(label)
}

fn guess_encoding(bytes: &[u8]) -> &'static Encoding {
    let mut detector = chardetng::EncodingDetector::new();
    detector.feed(bytes, true);
    detector.guess(None, true)
}
