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
        let (text, encoding, _) =
            declared(&bytes).unwrap_or_else(|| guessed(&bytes)).decode(&bytes);
        (text.into_owned(), Charset { encoding, bom: Encoding::for_bom(&bytes).is_some() })
    }

    /// `None` if the encoding has no spelling for one of the characters.
    pub fn encode(self, text: &str) -> Option<Vec<u8>> {
        let text = if self.bom { format!("\u{feff}{text}") } else { text.to_owned() };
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
fn declared(bytes: &[u8]) -> Option<&'static Encoding> {
    bytes.split(|&b| b == b'\n').take(2).find_map(|line| {
        let rest = line[memchr::memmem::find(line, b"coding")? + 6..].strip_prefix(b":")?;
        Encoding::for_label(rest.trim_ascii_start().split(u8::is_ascii_whitespace).next()?)
    })
}

fn guessed(bytes: &[u8]) -> &'static Encoding {
    let mut detector = chardetng::EncodingDetector::new();
    detector.feed(bytes, true);
    detector.guess(None, true)
}
