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

    std::fs::remove_dir_all(project.root.join("shared")).unwrap();
    project.ask("check svc/main.py").complete().has_errors(&["svc/main.py:1"]);
    project.ask("check").complete().has_errors(&["svc/main.py:1"]);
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
fn many_dependents_are_all_checked_though_most_stay_closed() {
    for (server, extension, declaration, import) in [
        ("ty", "py", "def fee(a: str): ...", "from shop import fee"),
        (
            "typescript-native",
            "ts",
            "export function fee(a: string) {}",
            "import {fee} from './shop'",
        ),
    ] {
        let users: Vec<_> = (10..60).map(|number| format!("user{number}.{extension}")).collect();
        let shop = format!("shop.{extension}");
        let mut fixture = format!("//- tsconfig.json\n{{}}\n//- {shop}\n{declaration}\n");
        fixture.extend(users.iter().map(|user| format!("//- {user}\n{import}\nfee('')\n")));
        let project = served_by(server, &fixture);
        let calls: Vec<_> = users.iter().map(|user| format!("{user}:2")).collect();
        let calls: Vec<_> = calls.iter().map(String::as_str).collect();

        project.edit(&shop, "fee(", "fee(b: object, ");
        project.ask("check --limit 100").complete().has_errors(&calls);

        project.edit(&users[49], "fee('')", "fee({}, '')");
        project.ask("check . --limit 100").complete().has_errors(&calls[..49]);
    }
}

#[test]
fn a_file_that_only_an_outer_project_includes_is_checked_in_that_one() {
    let mut fixture = String::from(
        r#"
//- tsconfig.json
{"compilerOptions": {"paths": {"shop": ["./app/src/shop"]}}}
//- app/tsconfig.json
{"include": ["src"]}
//- app/src/shop.ts
export function fee(a: string) {}
//- app/test/shop.ts
import { fee } from "shop";
fee("");
"#,
    );
    let user = "import { fee } from './shop';\nfee('');\n";
    fixture.extend((0..20).map(|number| format!("//- app/src/user{number}.ts\n{user}")));
    let project = served_by("typescript-native", &fixture);

    project.edit("app/src/shop.ts", "a: string", "a: unknown");

    project.ask("check").clean();
}

#[test]
fn an_error_about_the_whole_project_is_new_only_at_a_new_import() {
    let project = served_by(
        "typescript-native",
        r#"
//- app/tsconfig.json
{"compilerOptions": {"rootDir": ".", "outDir": "out"}}
//- app/a.ts
import { one } from "../one";
//- app/b.ts
import { one } from "../one";
export {};
//- one.ts
export const one = 1;
//- two.ts
export const two = 2;
"#,
    );

    project.write("app/a.ts", "export {};\n");
    project.edit("app/b.ts", "export {}", "export const b = one");
    project.ask("check").clean();

    project.write("app/a.ts", "import { two } from '../two';\n");
    project.ask("check").complete().has_errors(&["app/a.ts:1"]);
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
fn a_crate_that_rests_on_a_failing_one_is_a_gap_if_it_names_the_change() {
    let project = served_by(
        "rust-analyzer",
        "//- .gitignore\nCargo.lock\n//- Cargo.toml\n[package]\nname = 'shop'\nedition = '2021'\n\
         //- src/lib.rs\npub fn fee() {}\npub fn total() { fee() }\nfn a() {}\n\
         //- tests/a.rs\n#[test]\nfn a() { shop::‹use›fee() }\n",
    );
    project.trust();

    project.edit("src/lib.rs", "{ fee() }", "{ fee(1) }");
    project.edit("src/lib.rs", "fn a()", "fn a(_: u8)");
    project.ask("check").complete().has_errors(&["src/lib.rs:2"]);

    project.edit("src/lib.rs", "fn fee()", "fn fee(_: bool)");
    let answer = project.ask("check").has_gap("unchecked", &["tests/a.rs"]);
    assert_eq!(places(&answer["unresolved"]), project.marked("use"));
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
fn go_files_are_checked_in_the_builds_that_have_them() {
    let project = served_by(
        "gopls",
        "//- go.mod\nmodule shop\n\ngo 1.22\n\
         //- shop.go\npackage shop\n\nfunc Fee() int { return rate() }\n\
         //- slow.go\n//go:build slow\n\npackage shop\n\nvar _ = Fee()\n\
         //- rate.go\n//go:build !plan9\n\npackage shop\n\nfunc rate() int { return 1 }\n\
         //- rate_plan9.go\npackage shop\n\nfunc rate() int { return 2 }\n",
    );
    project.ask("check slow.go").clean();

    project.edit("shop.go", "Fee()", "Fee(int)");
    project.ask("check").complete().has_errors(&["slow.go:5"]);

    project.edit("shop.go", "Fee(int)", "Fee()");
    project.edit("rate_plan9.go", "rate()", "rate(int)");
    project.ask("check").complete().has_errors(&["shop.go:3"]);

    std::fs::remove_file(project.root.join("rate_plan9.go")).unwrap();
    project.ask("check").complete().has_errors(&["shop.go:3"]);
}

#[test]
fn a_go_test_that_its_runner_would_refuse_is_an_error() {
    let project = served_by(
        "gopls",
        "//- go.mod\nmodule shop\n\ngo 1.22\n\
         //- tests/help.go\npackage shop\n\nfunc TestData() {}\n\
         //- tests/a_test.go\npackage shop\n\nimport \"testing\"\n\nfunc TestA(t *testing.T) {}\n",
    );
    project.ask("check .").clean();

    project.edit("tests/a_test.go", "testing.T", "testing.T, name string");

    project.ask("check").complete().has_errors(&["tests/a_test.go:5"]);
}

#[test]
fn c_that_the_preprocessor_leaves_out_is_a_gap_only_where_the_change_bears_on_it() {
    let project = served_by(
        "clangd",
        "//- a.c\nint fee(char a) { return a; }\n#ifdef OTHER\nint b(void) { return ‹use›fee(1); }\n\
         #else\nint b(void) { return fee(2); }\n#endif\n",
    );

    project.edit("a.c", "fee(2)", "fee(3)");
    project.ask("check").clean();

    project.edit("a.c", "char a", "int a");
    let answer = project.ask("check").has_gap("unchecked", &["a.c"]);
    assert_eq!(places(&answer["unresolved"]), project.marked("use"));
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
fn a_header_that_is_gone_is_a_whole_verdict() {
    let project = served_by("clangd", "//- a.h\nint a(void);\n//- a.c\n#include \"a.h\"\n");

    std::fs::remove_file(project.root.join("a.h")).unwrap();

    project.ask("check").complete().has_errors(&["a.c:1"]);
}

#[test]
fn a_call_of_a_function_that_has_lost_its_definition_is_a_warning() {
    let project = served_by(
        "clangd",
        "//- a.h\nint fee(void);\n//- a.c\n#include \"a.h\"\nint fee(void) { return 1; }\n\
         //- m.c\n#include \"a.h\"\nint main(void) { return ‹call›fee(); }\n",
    );

    project.remove("a.c");
    project.ask("check").complete().at(&project.marked("call"));

    project.write("b.c", "int fee(void) { return 2; }\n");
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
fn a_go_module_that_takes_a_published_version_is_no_dependent() {
    let user = "package main\n\nimport \"example.com/shop\"\n\nfunc main() { shop.Fee() }\n";
    let manifest = "module user\n\ngo 1.22\n\nrequire example.com/shop v1.0.0\n";
    let project = served_by(
        "gopls",
        &format!(
            "//- go.mod\nmodule example.com/shop\n\ngo 1.22\n\
             //- shop.go\npackage shop\n\nfunc Fee() {{}}\n\
             //- far/go.mod\n{manifest}//- far/main.go\n{user}\
             //- near/go.mod\n{manifest}replace example.com/shop => ../\n//- near/main.go\n{user}"
        ),
    );

    project.edit("shop.go", "Fee()", "Fee(int)");

    project.ask("check").complete().has_errors(&["near/main.go:5"]);
}

#[test]
fn an_old_error_stays_old_though_its_message_lists_the_folders_of_an_export() {
    let project = served_by("ty", "//- pyproject.toml\n//- a.py\nimport missing\n");

    project.write("pyproject.toml", "[project]\nname = 'a'\nversion = '1'\n");

    project.ask("check").clean();
}

#[test]
fn an_unused_name_is_an_error_where_the_build_says_so() {
    let project = served_by(
        "typescript-native",
        "//- tsconfig.json\n{\"compilerOptions\": {\"noUnusedLocals\": true}}\n\
         //- a.ts\nconst a = 1;\nexport const b = a;\n",
    );

    project.edit("a.ts", "b = a", "b = 2");

    project.ask("check").complete().has_errors(&["a.ts:1"]);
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
    project.ask("check").has_gap("noBaseline", &["web/page.ts"]).has_errors(&["web/page.ts:2"]);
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
