//! Positions, encodings and URIs, checked against plain definitions on seeded input.

use asklsp_text::{Text, Unit, uri, words};
use camino::Utf8PathBuf;
use proptest::{prelude::*, test_runner::RngSeed};

fn seeded() -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(7),
        cases: 64,
        failure_persistence: None,
        ..Default::default()
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn positions_match_a_count_from_the_line_start(
        content in "([a é中😀\u{c}]{0,300}(\n|\r\n)){0,4}",
    ) {
        let text = Text::from(content.clone());
        for (offset, _) in content.char_indices() {
            let before = &content[..offset];
            if before.ends_with('\r') {
                continue;
            }

            let line = before.matches('\n').count() as u32;
            let line_start = before.rsplit('\n').next().unwrap();
            let columns = [
                (Unit::Utf8, line_start.len()),
                (Unit::Utf16, line_start.encode_utf16().count()),
                (Unit::Scalar, line_start.chars().count()),
            ];
            for (unit, column) in columns {
                prop_assert_eq!(text.position(offset as u32, unit), (line, column as u32));
                prop_assert_eq!(text.offset(line, column as u32, unit), offset as u32);
            }
        }
    }

    #[test]
    fn any_position_is_a_character_boundary(
        content in "[a中😀\r\n]{0,40}",
        line in 0..9u32,
        column in any::<u32>(),
    ) {
        let text = Text::from(content.clone());
        for unit in [Unit::Utf8, Unit::Utf16, Unit::Scalar] {
            for column in [column, column % 9] {
                prop_assert!(content.is_char_boundary(text.offset(line, column, unit) as usize));
            }
        }
    }

    #[test]
    fn a_path_survives_its_uri(
        parts in prop::collection::vec("[a-z][a-z 项#%?&+\\[\\]()^;=]{0,8}", 1..4),
    ) {
        let path = Utf8PathBuf::try_from(std::env::temp_dir()).unwrap().join(parts.join("/"));
        prop_assert_eq!(uri::to_path(&uri::from_path(&path)), Some(path));
    }

    #[test]
    fn occurrences_are_the_words_that_equal_the_name(content in "[ab_é .$]{0,40}") {
        let expected: Vec<_> =
            words::all(&content).filter(|word| &content[word.range()] == "ab").collect();
        prop_assert_eq!(words::occurrences(&content, "ab").collect::<Vec<_>>(), expected);
    }
}

#[test]
fn saved_files_decode_and_encode_to_the_same_bytes() {
    let saved: [(&[u8], &str); 4] = [
        (b"\xEF\xBB\xBFa\r\n", "a\r\n"),
        (b"\xFF\xFEa\0\n\0", "a\n"),
        (b"# un caf\xE9 noir\n", "# un café noir\n"),
        (b"# coding: gbk\n'\xD6\xD0'", "# coding: gbk\n'中'"),
    ];
    for (bytes, content) in saved {
        let text = Text::decode(bytes.to_vec());
        assert_eq!((text.as_str(), text.is_plain()), (content, false));
        assert_eq!(text.encode(content).as_deref(), Some(bytes));
    }
}

#[test]
fn doubtful_line_breaks_are_replaced_in_place() {
    assert_eq!(Text::from("a\rb\r\nc\u{2028}d".to_owned()).unambiguous(), "a\nb\r\nc\u{2003}d");
}

#[cfg(unix)]
#[test]
fn a_respelled_uri_is_the_same_path() {
    assert_eq!(uri::to_path("file:/a%28b%29/%e4%b8%ad"), uri::to_path("file://localhost/a(b)/中"));
    assert_eq!(uri::to_path("jdt://contents/a"), None);
    assert_eq!(uri::to_path("file:///caf%E9"), None);
}
