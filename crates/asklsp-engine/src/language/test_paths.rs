//! The places and names that test files have in most languages.

const FOLDERS: [&str; 4] = ["tests", "__tests__", "spec", "testdata"];
const STEMS: [&str; 2] = ["test", "tests"];
const STEM_SUFFIXES: [&str; 7] = ["_test", "_tests", ".test", ".spec", "_spec", "Test", "Tests"];

pub(super) fn is_test_path(path: &str, further_stems: &[&str]) -> bool {
    let (folders, file_name) = path.rsplit_once('/').unwrap_or(("", path));
    let stem = file_name.rsplit_once('.').map_or(file_name, |(stem, _)| stem);

    is_test_folder(folders)
        || STEMS.contains(&stem)
        || further_stems.contains(&stem)
        || stem.starts_with("test_")
        || STEM_SUFFIXES.iter().any(|suffix| stem.ends_with(suffix))
}

fn is_test_folder(path: &str) -> bool {
    // Further down, `test` is often product code, as in `django/test`.
    let mut parent = "src";
    for folder in path.split('/') {
        if FOLDERS.contains(&folder) || (parent, folder) == ("src", "test") {
            return true;
        }
        parent = folder;
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_named_test_counts_only_at_the_top_or_in_src() {
        assert!(is_test_path("test/a.js", &[]));
        assert!(is_test_path("app/src/test/java/A.java", &[]));
        assert!(!is_test_path("django/test/client.py", &[]));
    }
}
