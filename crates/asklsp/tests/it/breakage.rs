//! `check` is as sure as the build: in every configuration, by every path, and with no false alarm.

use std::os::unix::fs::symlink;

use testkit::{Project, places, process};

use crate::served_by;

#[test]
fn an_edit_is_seen_through_a_symlinked_folder() {
    let project = served_by(
        "ty",
        "//- shared/util.py\ndef clean(s: str): ...\n\
         //- svc/main.py\nfrom common.util import clean\nclean('a')\n",
    );
    symlink("../shared", project.root.join("svc/common")).unwrap();
    project.commit();
    project.ask("check svc/main.py").clean();

    project.edit("shared/util.py", "s: str", "s: int");

    project.ask("check").complete().has_errors(&["svc/main.py:2"]);
}

#[test]
fn a_module_named_setup_is_no_root_and_a_script_is_known_by_its_first_line() {
    let project = served_by(
        "ty",
        "//- app/__init__.py\n//- app/setup.py\n//- app/shop.py\ndef total(n: int): ...\n\
         //- app/cart.py\nfrom app.shop import total\ntotal(3)\n\
         //- tool\n#!/usr/bin/env python3\nfrom app.shop import total\ntotal(3)\n",
    );

    project.edit("app/shop.py", "n: int", "n: int, tax: int");

    project.ask("check").complete().has_errors(&["app/cart.py:2", "tool:3"]);
}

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
fn a_header_is_read_as_c_and_flags_that_only_gcc_knows_are_no_problem() {
    let project = served_by(
        "clangd",
        "//- ring.h\n#include <stdlib.h>\nstatic inline int *cell(void) { return malloc(4); }\n\
         //- ring.c\n#include \"ring.h\"\nint get(void) { return *cell(); }\n",
    );
    project.ask("check ring.h").clean();

    project
        .write("compile_flags.txt", "-xc\n-fconserve-stack\n-Werror\n-Wno-stringop-truncation\n");
    project.trust();
    project.ask("check ring.c").clean();
}

#[test]
fn a_call_in_a_template_is_never_passed_over() {
    let project = served_by(
        "clangd",
        "//- a.h\ntemplate <class T> int f(T a) { return a; }\n\
         template <class T> int g(T a) { return ‹call›f(a); }\n\
         //- m.cc\n#include \"a.h\"\nint main() { return g(1); }\n",
    );

    project.edit("a.h", "int f(T a)", "int f(T a, int b)");

    let answer = project.ask("check").has_gap("unchecked", &["a.h"]);
    assert_eq!(places(&answer["unresolved"]), project.marked("call"));
}

#[test]
fn a_package_that_is_seen_through_old_output_is_a_gap_until_it_is_built() {
    let project = served_by(
        "typescript-native",
        r#"
//- .gitignore
node_modules
dist
//- fmt/package.json
{"name": "fmt", "type": "module", "exports": {".": {"types": "./dist/index.d.ts"}}}
//- fmt/tsconfig.json
{"compilerOptions": {"module": "esnext", "types": [], "declaration": true, "outDir": "dist",
  "rootDir": "src"}, "include": ["src"]}
//- fmt/src/index.ts
export function pretty(n: number): void {}
//- web/package.json
{"name": "web"}
//- web/tsconfig.json
{"compilerOptions": {"module": "esnext", "moduleResolution": "bundler", "types": [], "noEmit": true}}
//- web/page.ts
import { pretty } from "fmt";
pretty(1);
"#,
    );
    let build = || process::run(project.tool("tsc").args(["-p", "fmt"]), b"").success();
    std::fs::create_dir(project.root.join("node_modules")).unwrap();
    symlink("../fmt", project.root.join("node_modules/fmt")).unwrap();
    build();

    project.edit("fmt/src/index.ts", "n: number", "n: string");
    project.ask("check").has_gap("setup", &["web/page.ts"]);

    // The earlier state has no output of its own, so the error could pass for an old one.
    build();
    project.ask("check").has_errors(&["web/page.ts:2"]);
}

#[test]
fn a_server_that_only_pushes_is_never_one_edit_behind() {
    let project = served_by(
        "intelephense",
        "//- lib.php\n<?php\nfunction greet() {}\n//- index.php\n<?php\ngreet();\n",
    );

    for _ in 0..2 {
        project.edit("lib.php", "greet", "hail");
        project.ask("check").complete().has_errors(&["index.php:2"]);
        project.edit("lib.php", "hail", "greet");
        project.ask("check index.php").clean();
    }
}

#[test]
fn with_no_earlier_state_all_that_is_wrong_is_told() {
    let project = served_by("ty", "//- a.py\nx: int = ''\n");
    std::fs::remove_dir_all(project.root.join(".git")).unwrap();

    project.ask("check").has_gap("noBaseline", &["a.py"]).has_errors(&["a.py:1"]);
    project.ask("check").clean();
}

fn hook(project: &Project) -> String {
    let event = br#"{"session_id": "s", "hook_event_name": "PostToolUse", "tool_name": "Edit"}"#;
    process::run(&mut project.command("hook --timeout 200"), event).success().stdout
}

#[test]
fn the_hook_says_once_that_it_could_not_tell_and_again_when_it_can() {
    let mut project = served_by("ty", "//- a.rb\nx = 1\n");
    project.restrict_path(&["git"]);

    project.write("a.rb", "x = 2\n");
    let report = hook(&project);
    assert!(report.contains("could not tell") && report.contains("gem install"), "{report}");
    project.write("a.rb", "x = 3\n");
    assert_eq!(hook(&project), "");

    project.write("a.rb", "x = 1\n");
    assert!(hook(&project).contains("can tell again"));
    assert_eq!(hook(&project), "");
}
