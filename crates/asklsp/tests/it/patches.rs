//! `check --patch` tells what a patch would break, and neither writes nor runs it.

use testkit::{Answer, Project, process};

use crate::served_by;

fn check(project: &Project, patch: &str) -> Answer {
    Answer::of(process::run(&mut project.command("check --json --patch -"), patch.as_bytes()))
}

const SHOP: &str = "
//- shop.py
def total(n: int): ...
//- cart.py
from shop import total
old: int = ''
total(1)
";
const BREAKING: &str =
    "--- a/shop.py\n+++ b/shop.py\n@@ -1 +1 @@\n-def total(n: int): ...\n+def total(n: str): ...\n";

#[test]
fn only_the_new_problems_are_told_and_nothing_is_written() {
    let project = served_by("ty", SHOP);
    let before = project.tree();

    check(&project, BREAKING).complete().has_errors(&["cart.py:3"]);
    check(&project, &BREAKING.replace('\n', "\r\n")).complete().has_errors(&["cart.py:3"]);
    check(&project, &BREAKING.replace("n: str", "m: int")).clean();

    assert_eq!(project.tree(), before);
    project.ask("check cart.py").has_errors(&["cart.py:2"]);
}

#[test]
fn a_patch_may_create_delete_and_move_files() {
    let project = served_by("ty", SHOP);
    let creating =
        "--- /dev/null\n+++ b/new.py\n@@ -0,0 +1,2 @@\n+from shop import total\n+total()\n";
    let moving = |from: &str| {
        format!("diff --git a/{from} b/far.py\nrename from {from}\nrename to far.py\n")
    };

    check(&project, creating).complete().has_errors(&["new.py:2"]);
    check(&project, &moving("shop.py")).complete().has_errors(&["cart.py:1"]);
    check(&project, &moving("cart.py")).clean();
}

#[test]
fn a_patch_that_cannot_be_tried_is_refused() {
    let project = served_by("ty", SHOP);
    let creating = |path: &str| format!("--- /dev/null\n+++ {path}\n@@ -0,0 +1 @@\n+x = 1\n");

    check(&project, &BREAKING.replace("-def total", "-def sum"))
        .refused(&["does not apply to shop.py"]);
    check(&project, &creating("b/../out.py")).refused(&["outside the workspace"]);
    check(&project, &creating("b/.git/config")).refused(&["git's own"]);
    check(&project, &creating("b/shop.py")).refused(&["there already"]);
    check(&project, "hello").refused(&["the patch"]);
}

#[test]
fn what_a_build_would_run_never_reaches_the_compiler() {
    let project = served_by(
        "rust-analyzer",
        "
//- .gitignore
Cargo.lock
//- Cargo.toml
[package]
name = 'shop'
edition = '2021'
[build-dependencies]
renamed = { package = 'helper', path = 'helper' }
[workspace]
//- build.rs
fn main() { renamed::help() }
//- src/lib.rs
pub fn fee() {}
//- helper/Cargo.toml
[package]
name = 'helper'
edition = '2021'
//- helper/src/lib.rs
pub fn help() {}
",
    );
    project.trust();
    let mark = project.outside.join("ran");
    let write = format!("std::fs::write({mark:?}, \"\").unwrap()");
    let replacing = |path: &str, old: &str, new: &str| {
        format!("--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n-{old}\n+{new}\n")
    };

    for (path, old, new) in [
        ("build.rs", "fn main() { renamed::help() }", format!("fn main() {{ {write} }}")),
        ("helper/src/lib.rs", "pub fn help() {}", format!("pub fn help() {{ {write} }}")),
    ] {
        check(&project, &replacing(path, old, &new)).has_gap("untrusted", &[path]);
        assert!(!mark.exists(), "{path}");
    }

    // Only the compiler finds a use of a moved value.
    let moved = "pub fn fee(s: String) { drop(s); drop(s) }";
    let answer = check(&project, &replacing("src/lib.rs", "pub fn fee() {}", moved));
    answer.has_errors(&["src/lib.rs:1"]);
}
