//! `Content-Length` frames, read so that stray output between them costs nothing.

use std::io;

use tokio_util::{
    bytes::{Buf, BytesMut},
    codec::Decoder,
};

const MAX_FRAME_BYTES: usize = 256 << 20;
/// A longer line is no header, so only its end is kept while its line break is awaited.
const MAX_HEADER_BYTES: usize = 8 << 10;
const LENGTH_HEADER: &[u8] = b"content-length:";

pub(crate) fn encode(body: &[u8]) -> Vec<u8> {
    [format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat()
}

#[derive(Default)]
pub(crate) struct Frames {
    expecting: Expecting,
}

#[derive(Clone, Copy, Default)]
enum Expecting {
    #[default]
    LengthHeader,
    EndOfHeaders {
        length: usize,
    },
    Body {
        length: usize,
    },
}

impl Frames {
    fn read_header_line(&mut self, line: &[u8]) -> io::Result<()> {
        if let Some(length) = announced_length(line) {
            self.expecting = Expecting::EndOfHeaders { length: within_limit(length)? };
        } else if let Expecting::EndOfHeaders { length } = self.expecting
            && line.trim_ascii().is_empty()
        {
            self.expecting = Expecting::Body { length };
        }
        Ok(())
    }
}

impl Decoder for Frames {
    type Item = BytesMut;
    type Error = io::Error;

    fn decode(&mut self, input: &mut BytesMut) -> io::Result<Option<BytesMut>> {
        loop {
            if let Expecting::Body { length } = self.expecting {
                if input.len() < length {
                    return Ok(None);
                }
                self.expecting = Expecting::LengthHeader;
                return Ok(Some(input.split_to(length)));
            }

            let Some(line_end) = memchr::memchr(b'\n', input) else {
                input.advance(input.len().saturating_sub(MAX_HEADER_BYTES));
                return Ok(None);
            };
            let line = input.split_to(line_end + 1);
            self.read_header_line(&line)?;
        }
    }

    /// Leftover bytes are no error of their own: the connection ends either way.
    fn decode_eof(&mut self, input: &mut BytesMut) -> io::Result<Option<BytesMut>> {
        self.decode(input)
    }
}

/// The header may follow a banner that had no line break.
fn announced_length(line: &[u8]) -> Option<u128> {
    let mut windows = line.windows(LENGTH_HEADER.len());
    let header_start = windows.rposition(|window| window.eq_ignore_ascii_case(LENGTH_HEADER))?;

    let digits = line[header_start + LENGTH_HEADER.len()..].trim_ascii();
    str::from_utf8(digits).ok()?.parse().ok()
}

fn within_limit(length: u128) -> io::Result<usize> {
    if length <= MAX_FRAME_BYTES as u128 {
        return Ok(length as usize);
    }

    let limit = MAX_FRAME_BYTES >> 20;
    Err(io::Error::other(format!("it sent a message of {length} bytes; the limit is {limit} MB")))
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn decode_in_chunks(stream: &[u8], size: usize) -> io::Result<Vec<Vec<u8>>> {
        let mut frames = Frames::default();
        let mut input = BytesMut::new();

        let mut bodies = Vec::new();
        for chunk in stream.chunks(size) {
            input.extend_from_slice(chunk);
            while let Some(body) = frames.decode(&mut input)? {
                bodies.push(body.to_vec());
            }
        }
        Ok(bodies)
    }

    fn seeded() -> ProptestConfig {
        ProptestConfig {
            rng_seed: RngSeed::Fixed(7),
            failure_persistence: None,
            ..Default::default()
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn frames_survive_any_chunking_and_noise(
            messages in prop::collection::vec(("[a-z :\r\n]{0,20}", any::<Vec<u8>>()), 0..5),
            size in 1..50usize,
        ) {
            let mut stream = Vec::new();
            for (noise, body) in &messages {
                stream.extend(noise.as_bytes());
                stream.extend(encode(body));
            }

            let bodies: Vec<_> = messages.into_iter().map(|(_, body)| body).collect();
            prop_assert_eq!(decode_in_chunks(&stream, size).unwrap(), bodies);
        }

        #[test]
        fn garbage_decodes_the_same_however_it_arrives(
            stream in "(Content-Length:|[0-9]{1,12}|\r\n|\n|[ {a中-]){0,30}",
            size in 1..9usize,
        ) {
            let whole = decode_in_chunks(stream.as_bytes(), stream.len().max(1)).ok();
            prop_assert_eq!(decode_in_chunks(stream.as_bytes(), size).ok(), whole);
        }
    }

    #[test]
    fn other_headers_and_spellings_are_accepted() {
        let stream = b"content-length:2\nContent-Type: application/json\n\n{}";
        assert_eq!(decode_in_chunks(stream, 3).unwrap(), [b"{}"]);
    }

    #[test]
    fn a_frame_past_the_limit_is_refused_before_it_is_read() {
        let error = decode_in_chunks(b"Content-Length: 99999999999\r\n", 99).unwrap_err();
        assert!(error.to_string().contains("the limit is 256 MB"), "{error}");
    }
}
