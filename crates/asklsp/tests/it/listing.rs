//! What the list of a workspace's files lacks is a gap, and nothing is in it twice.

use std::fs;

use crate::served_by;

const SHOP: &str = "
//- shop.py
def ‹ref›total(): ...
//- tools/report.py
from shop import ‹ref›total
";

#[test]
#[cfg(target_os = "linux")]
fn a_source_whose_name_is_not_text_is_a_gap() {
    use std::{ffi::OsStr, os::unix::ffi::OsStrExt};

    let project = served_by("ty", SHOP);
    fs::write(project.root.join(OsStr::from_bytes(b"caf\xe9.txt")), "total").unwrap();
    project.ask("refs shop.py:total").complete();

    fs::write(project.root.join(OsStr::from_bytes(b"caf\xe9.py")), "total").unwrap();
    project.ask("refs shop.py:total").has_gap("unreadable", &["caf\u{fffd}.py"]);
}

#[test]
fn a_damaged_git_index_is_a_gap_if_an_ignored_source_may_be_tracked() {
    let project = served_by("ty", SHOP);
    project.write(".gitignore", "report.py\n");
    project.ask("refs shop.py:total").complete().at(&project.marked("ref"));

    fs::write(project.root.join(".git/index"), "DIRC, and then nothing that git would write")
        .unwrap();

    project.ask("find total").is("partial").notes(&["index"]);
}

#[test]
fn a_folder_that_joins_a_sparse_checkout_is_listed_once() {
    let project = served_by("ty", SHOP);
    project.git("sparse-checkout set --cone --sparse-index elsewhere");
    assert_eq!(project.ask("refs shop.py:total").is("partial").results().len(), 1);

    project.git("sparse-checkout add tools");

    project.ask("refs shop.py:total").complete().at(&project.marked("ref"));
    project.ask("check").complete().clean();
}
