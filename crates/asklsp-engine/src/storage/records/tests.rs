use std::fs;

use proptest::{prelude::*, sample::Index, test_runner::RngSeed};
use tempfile::TempDir;

use super::*;

const COUNT: usize = 40;

fn key(number: usize) -> Key {
    Key::of("test").add(number.to_string()).finish()
}

fn value(number: usize) -> String {
    format!("{number} ").repeat(number * 100)
}

fn open(cache: &TempDir) -> Records {
    Records::in_folder(Utf8Path::from_path(cache.path()).unwrap().join("index"))
}

fn fill(records: &Records) {
    (0..COUNT).for_each(|number| records.put(key(number), &value(number)));
    records.flush();
}

/// How many are there. None of them may be wrong.
fn count_right(records: &Records) -> usize {
    let found = (0..COUNT).filter_map(|number| Some((number, records.get(key(number))?)));
    found.inspect(|(number, text): &(_, String)| assert_eq!(*text, value(*number))).count()
}

#[test]
fn what_one_workspace_wrote_another_reads() {
    let cache = TempDir::new().unwrap();
    let reader = open(&cache);
    assert_eq!(count_right(&reader), 0);

    fill(&open(&cache));

    assert_eq!(count_right(&reader), COUNT);
}

#[test]
fn inputs_are_told_apart_however_they_are_split() {
    let key_of = |first, second| Key::of("test").add(first).add(second).finish();
    assert_ne!(key_of("ab", "c"), key_of("a", "bc"));
}

#[test]
fn a_cache_that_is_deleted_while_it_is_open_is_made_again() {
    let cache = TempDir::new().unwrap();
    let records = open(&cache);
    assert_eq!(count_right(&records), 0);
    fs::remove_dir_all(cache.path()).unwrap();

    assert_eq!(count_right(&records), 0);
    fill(&records);

    assert_eq!(count_right(&records), COUNT);
    assert_eq!(count_right(&open(&cache)), COUNT);
}

#[test]
fn with_nowhere_to_write_a_bounded_amount_stays_in_memory() {
    let cache = TempDir::new().unwrap();
    fs::write(cache.path().join("file"), "").unwrap();
    let folder = Utf8Path::from_path(cache.path()).unwrap().join("file/index");
    let records = Records::in_folder(folder);

    fill(&records);
    assert_eq!(count_right(&records), COUNT);

    records.put(key(COUNT), &"a".repeat(MAX_UNWRITTEN_BYTES));
    records.put(key(COUNT + 1), &"b");
    assert_eq!(records.get::<String>(key(COUNT + 1)), None);
}

#[test]
fn past_the_limit_the_oldest_records_go() {
    let cache = TempDir::new().unwrap();
    let records = open(&cache);
    for number in 0..COUNT {
        records.put(key(number), &value(number));
        records.flush();
    }

    let database = Database::open(records.folder.as_ref().unwrap(), QUERY_PATIENCE).unwrap();
    database.shrink_to(200_000).unwrap();

    assert_eq!(records.get::<String>(key(1)), None);
    assert_eq!(records.get(key(COUNT - 1)), Some(value(COUNT - 1)));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(7),
        ..Default::default()
    })]

    #[test]
    fn a_damaged_database_gives_nothing_wrong_and_is_mended(
        start: Index,
        length in 1_usize..20_000,
        byte: u8,
        is_at_the_start: bool,
        is_cut: bool,
    ) {
        let cache = TempDir::new().unwrap();
        fill(&open(&cache));
        let path = cache.path().join("index/records.sqlite");
        let mut bytes = fs::read(&path).unwrap();
        let start = start.index(if is_at_the_start { 100 } else { bytes.len() });
        if is_cut {
            bytes.truncate(start);
        } else {
            bytes[start..].iter_mut().take(length).for_each(|each| *each = byte);
        }
        fs::write(&path, bytes).unwrap();

        // Some damage shows only when its pages are written again, or read after that.
        let records = open(&cache);
        for _ in 0..3 {
            if count_right(&records) < COUNT || records.has_unwritten() {
                fill(&records);
            }
        }

        prop_assert_eq!(count_right(&open(&cache)), COUNT);
    }
}
