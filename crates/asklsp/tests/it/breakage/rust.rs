//! `check` in Rust.

use std::fs;

use testkit::{Project, places};

use crate::served_by;

/// A trusted project, in whose manifests `PACKAGE name` stands for that table.
fn cargo_project(fixture: &str) -> Project {
    let lines = fixture.lines().map(|line| match line.strip_prefix("PACKAGE ") {
        Some(name) => format!("[package]\nname = '{name}'\nedition = '2021'\n"),
        None => format!("{line}\n"),
    });
    let files: String = lines.collect();

    let project = served_by("rust-analyzer", &format!("//- .gitignore\nCargo.lock\n{files}"));
    project.trust();
    project
}

/// Three crates, each of which rests on the one before.
const CHAIN: &str = "\
//- Cargo.toml
[workspace]
members = ['base', 'shop', 'app']
//- base/Cargo.toml
PACKAGE base
//- base/src/lib.rs
pub fn one() -> u8 { 1 }
fn unused() {}
//- shop/Cargo.toml
PACKAGE shop
[dependencies]
base.path = '../base'
//- shop/src/lib.rs
pub mod fees { pub fn fee() -> u8 { base::one() } }
use fees::fee;
pub fn total() -> u8 { fee() }
//- app/Cargo.toml
PACKAGE app
[dependencies]
shop.path = '../shop'
//- app/src/main.rs
fn main() { shop::fees::‹use›fee(); }
fn also_unused() {}
";

#[test]
fn code_behind_a_cargo_feature_is_compiled() {
    let project = served_by(
        "rust-analyzer",
        "//- .gitignore\nCargo.lock\n\
         //- Cargo.toml\n[package]\nname = 'shop'\nedition = '2021'\n[features]\nextra = []\n\
         //- src/lib.rs\npub fn fee() {}\n#[cfg(feature = \"extra\")]\npub fn more() { fee() }\n",
    );
    project.trust();

    project.edit("src/lib.rs", "pub fn fee()", "pub fn fee(_: u8)");

    project.ask("check").complete().has_errors(&["src/lib.rs:3"]);
}

#[test]
fn rust_for_another_platform_is_a_gap_only_where_the_change_bears_on_it() {
    let project = served_by(
        "rust-analyzer",
        "//- .gitignore\nCargo.lock\n//- Cargo.toml\n[package]\nname = 'shop'\nedition = '2021'\n\
         //- src/lib.rs\npub fn fee(_: u8) {}\n#[cfg(target_os = \"haiku\")]\nmod haiku;\n\
         #[cfg(target_os = \"haiku\")]\npub fn a() {\n    ‹use›fee(1);\n}\n\
         #[cfg(test)]\nfn b() { fee(2) }\n\
         //- src/haiku.rs\nfn c() { crate::‹use›fee(3) }\n",
    );
    project.trust();

    project.edit("src/lib.rs", "fee(2)", "fee(4)");
    project.ask("check").clean();

    project.edit("src/lib.rs", "fee(1)", "fee(5)");
    project.ask("check").has_gap("unchecked", &["src/lib.rs"]);

    project.edit("src/lib.rs", "fee(5)", "fee(1)");
    project.edit("src/lib.rs", "_: u8", "_: u16");
    let mut unresolved = places(&project.ask("check")["unresolved"]);
    unresolved.sort();
    assert_eq!(unresolved, project.marked("use"));
}

#[test]
fn a_cargo_workspace_that_no_change_reaches_is_not_built() {
    let project = served_by(
        "rust-analyzer",
        "//- .gitignore\nCargo.lock\n//- Cargo.toml\n[package]\nname = 'shop'\nedition = '2021'\n\
         //- src/lib.rs\npub fn fee() {}\n\
         //- demo/Cargo.toml\n[workspace]\n[package]\nname = 'demo'\nedition = 'cannot be built'\n\
         //- demo/src/lib.rs\npub fn fee() {}\n",
    );
    project.trust();

    project.edit("src/lib.rs", "fee()", "fee(_: u8)");
    project.edit("Cargo.toml", "[package]", "[package]\nversion = '0.2.0'");

    project.ask("check").clean();
}

#[test]
fn a_bench_that_needs_another_toolchain_holds_nothing_up() {
    let project = served_by(
        "rust-analyzer",
        "//- .gitignore\nCargo.lock\n//- Cargo.toml\n[package]\nname = 'shop'\nedition = '2021'\n\
         //- src/lib.rs\npub fn fee() {}\n#[cfg(target_os = \"haiku\")]\nmod haiku;\n//- src/haiku.rs\n\
         //- benches/a.rs\n#![feature(test)]\nextern crate test;\n",
    );
    project.trust();

    project.edit("src/lib.rs", "{}", "{ let _ = 1; }");

    project.ask("check").clean();
}

#[test]
fn crates_that_rest_on_a_failing_one_are_checked_all_the_same() {
    let project = cargo_project(CHAIN);

    project.edit("shop/src/lib.rs", "fn fee()", "fn fee(_: u8)");
    project.ask("check").complete().at(&["app/src/main.rs:1:13", "shop/src/lib.rs:3:24"]);

    project.edit("shop/src/lib.rs", "fn fee(_: u8)", "fn price()");
    project.ask("check").complete().at(&["app/src/main.rs:1:25", "shop/src/lib.rs:2:5"]);
}

#[test]
fn behind_a_failing_signature_a_changed_name_is_a_gap() {
    let project = cargo_project(CHAIN);

    project.edit("shop/src/lib.rs", "fn fee()", "fn fee(_: Unknown)");

    let answer = project.ask("check").has_gap("unchecked", &["app/src/main.rs"]);
    assert_eq!(places(&answer["unresolved"]), project.marked("use"));
}

#[test]
fn a_crate_that_no_change_reaches_is_compiled_once() {
    let project = cargo_project(CHAIN);

    project.edit("app/src/main.rs", "fee(); }", "fee(1); } const _: () = ();");
    project.ask("check").complete().at(&["app/src/main.rs:1:13"]);

    // A crate leaves one such file for its library and one for its tests, in each profile.
    let lists_of = |name: &str| count_files(&project.home, &format!("{name}-"), ".d");
    assert_eq!([lists_of("base"), lists_of("shop"), lists_of("app")], [2, 2, 4]);
}

fn count_files(folder: &std::path::Path, start: &str, end: &str) -> usize {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    let counts = entries.map(|entry| {
        let name = entry.file_name().into_string().unwrap();
        if entry.file_type().unwrap().is_dir() {
            count_files(&entry.path(), start, end)
        } else {
            usize::from(name.starts_with(start) && name.ends_with(end))
        }
    });
    counts.sum()
}

#[test]
fn no_state_is_given_the_output_of_another() {
    let project = cargo_project(
        "//- Cargo.toml\nPACKAGE shop\n[workspace]\n[dependencies]\nm.path = 'm'\n\
         //- src/lib.rs\nm::make!();\npub fn total() { fee() }\n\
         //- m/Cargo.toml\nPACKAGE m\n[lib]\nproc-macro = true\n\
         //- m/src/lib.rs\nuse proc_macro::TokenStream;\n#[proc_macro]\n\
         pub fn make(_: TokenStream) -> TokenStream { \"fn fee() {}\".parse().unwrap() }\n",
    );
    project.edit("m/src/lib.rs", "fn fee()", "fn fee(_: u8)");

    for _ in 0..2 {
        project.ask("check").complete().has_errors(&["src/lib.rs:2"]);
    }
}

#[test]
fn what_a_build_reads_beside_code_is_a_change_too() {
    let project = cargo_project(
        "//- Cargo.toml\nPACKAGE shop\n//- .cargo/config.toml\nenv.A = 'a'\n\
         //- schema/a.schema\nB\n//- src/table.in\n1\n\
         //- build.rs\nfn main() {\n\
         let path = std::fs::read_dir(\"schema\").unwrap().next().unwrap().unwrap().path();\n\
         println!(\"cargo:rustc-env={}=b\", std::fs::read_to_string(path).unwrap().trim());\n}\n\
         //- src/lib.rs\npub const A: &str = env!(\"A\");\npub const B: &str = env!(\"B\");\n\
         pub const C: u8 = include!(\"table.in\");\n",
    );

    for (path, text, error) in [
        (".cargo/config.toml", "env.Z = 'a'\n", "src/lib.rs:1"),
        ("schema/a.schema", "Z\n", "src/lib.rs:2"),
        ("src/table.in", "true\n", "src/table.in:1"),
    ] {
        project.write(path, text);
        project.ask("check").complete().has_errors(&[error]);
        project.git("checkout -q .");
    }
}

#[test]
fn a_target_that_requires_a_feature_is_compiled_and_cannot_be_deleted() {
    let project = cargo_project(
        "//- Cargo.toml\nPACKAGE shop\n[features]\ncli = []\n\
         [[bin]]\nname = 'a'\npath = 'a.rs'\nrequired-features = ['cli']\n\
         //- src/lib.rs\n#[derive(Clone)]\npub struct A;\npub fn a() -> A { A }\n\
         //- a.rs\nfn main() { _ = shop::a().clone(); }\n",
    );

    project.edit("src/lib.rs", "#[derive(Clone)]", "");
    project.ask("check").complete().has_errors(&["a.rs:1"]);

    project.git("checkout -q .");
    project.remove("a.rs");
    project.ask("check").is("partial");
}

#[test]
fn an_older_folder_that_is_moved_into_place_is_compiled() {
    let project = cargo_project(
        "//- Cargo.toml\nPACKAGE shop\n//- old/mod.rs\n\
         //- src/a/mod.rs\npub fn fee() {}\n//- src/lib.rs\nmod a;\npub use a::fee;\n",
    );
    project.ask("check src").clean();

    fs::remove_dir_all(project.root.join("src/a")).unwrap();
    project.rename("old", "src/a");

    project.ask("check").has_errors(&["src/lib.rs:2"]);
}

#[test]
fn an_old_error_stays_old_with_a_dependency_beside_the_checkout() {
    let project = cargo_project(
        "//- Cargo.toml\nPACKAGE shop\n[dependencies]\nfees.path = '../outside'\n\
         //- ../outside/Cargo.toml\nPACKAGE fees\n//- ../outside/src/lib.rs\npub fn fee() {}\n\
         //- src/lib.rs\npub fn old() -> u8 { true }\npub fn total() { fees::fee() }\n",
    );

    project.edit("src/lib.rs", "fee()", "fee(1)");

    project.ask("check").complete().has_errors(&["src/lib.rs:2"]);
}

#[test]
fn an_edit_in_a_body_compiles_no_dependent() {
    let project = cargo_project(CHAIN);
    let lists_of = |name: &str| count_files(&project.home, &format!("{name}-"), ".d");

    project.edit("base/src/lib.rs", "{ 1 }", "{ 2 }");
    project.ask("check").clean();
    project.edit("base/src/lib.rs", "{ 2 }", "{ true }");
    project.ask("check").complete().at(&["base/src/lib.rs:1:22"]);
    assert_eq!([lists_of("shop"), lists_of("app")], [0, 0]);

    // The old warning in `app` is still old.
    project.edit("base/src/lib.rs", "u8 { true }", "bool { true }");
    project.ask("check").complete().at(&["shop/src/lib.rs:1:37"]);
}

#[test]
fn a_body_that_a_dependent_can_tell_reaches_it() {
    const HOLDS_AN_RC: &str = "let _a = std::rc::Rc::new(1); async {}.await;";
    let implement = "macro_rules! mark { () => { impl Copy for A {} } }";

    for (library, user, old, new) in [
        ("pub const fn n() -> usize { 1 }", "let _: [u8; base::n()] = [0];", "1", "2"),
        ("pub fn a() -> impl Sized { 1 }", "sent(base::a());", "1", "std::rc::Rc::new(1)"),
        ("pub async fn a() { 1; }", "sent(base::a());", "1;", HOLDS_AN_RC),
        ("fn _a() { impl Copy for A {} }", "copied(base::A);", "impl Copy for A {}", ""),
        (&format!("{implement}\nfn _a() {{ mark!(); }}"), "copied(base::A);", "mark!();", ""),
    ] {
        let project = cargo_project(&format!(
            "//- Cargo.toml\nPACKAGE app\n[workspace]\n[dependencies]\nbase.path = 'base'\n\
             //- src/lib.rs\npub fn go() {{ {user} }}\n\
             pub fn sent(_: impl Send) {{}}\npub fn copied(_: impl Copy) {{}}\n\
             //- base/Cargo.toml\nPACKAGE base\n\
             //- base/src/lib.rs\n#[derive(Clone)]\npub struct A;\n{library}\n"
        ));
        project.edit("base/src/lib.rs", old, new);

        project.ask("check").complete().has_errors(&["src/lib.rs:1"]);
    }
}

#[test]
fn a_body_is_checked_in_each_package_that_takes_its_file() {
    let project = cargo_project(
        "//- Cargo.toml\n[workspace]\nmembers = ['a', 'b']\n\
         //- a/Cargo.toml\nPACKAGE a\n//- a/src/lib.rs\npub mod both;\npub fn own() {}\n\
         //- a/src/both.rs\npub fn go() {}\n\
         //- b/Cargo.toml\nPACKAGE b\n\
         //- b/src/lib.rs\n#[path = \"../../a/src/both.rs\"]\npub mod both;\n",
    );

    project.edit("a/src/both.rs", "{}", "{ crate::own() }");

    assert_eq!(project.ask("check").complete()["results"][0]["severity"], "error");
}

#[test]
fn a_feature_whose_dependency_needs_another_toolchain_is_left_out() {
    let project = cargo_project(
        "//- Cargo.toml\nPACKAGE shop\n[features]\nfast = ['dep:edge']\n\
         [dependencies]\nedge = { path = '../edge', optional = true }\n\
         //- ../edge/Cargo.toml\nPACKAGE edge\n//- ../edge/src/lib.rs\n#![feature(test)]\n\
         //- src/lib.rs\npub fn fee() {}\n#[cfg(feature = \"fast\")]\npub fn fast() {}\n",
    );

    project.edit("src/lib.rs", "fee()", "fee(_: u8)");
    project.ask("check").clean();

    project.edit("src/lib.rs", "fast()", "fast(_: u8)");
    project.ask("check").has_gap("unchecked", &["src/lib.rs"]);
}
