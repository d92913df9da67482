//! `check` is as sure as the build: in every configuration, by every path, and with no false alarm.

mod c;
mod hook;
mod rust;

use std::os::unix::fs::symlink;

use testkit::{places, process};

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

#[test]
fn go_for_an_older_toolchain_is_a_gap_only_if_it_names_the_change() {
    let project = served_by(
        "gopls",
        "//- go.mod\nmodule shop\ngo 1.21\n//- a.go\npackage shop\nfunc fee() {}\n\
         //- old.go\n//go:build !go1.21\n\npackage shop\nfunc old() { ‹use›fee() }\n",
    );

    project.edit("go.mod", "go 1.21", "\ngo 1.21");
    project.ask("check").clean();

    project.edit("a.go", "fee()", "fee(int)");
    assert_eq!(places(&project.ask("check").is("partial")["unresolved"]), project.marked("use"));
}

#[test]
fn the_last_file_that_a_pattern_embeds_cannot_be_deleted() {
    let project = served_by(
        "gopls",
        "//- go.mod\nmodule shop\ngo 1.21\n//- static/a.css\np {}\n\
         //- a.go\npackage shop\nimport \"embed\"\n//go:embed static/*\nvar Files embed.FS\n",
    );

    project.remove("static/a.css");

    project.ask("check").has_errors(&["a.go:3"]);
}

#[test]
fn a_symlink_that_leads_elsewhere_now_is_a_gap() {
    let project = served_by("ty", "//- a.py\nx = 1\n//- b.py\n//- user.py\nfrom link import x\n");
    symlink("a.py", project.root.join("link.py")).unwrap();
    project.commit();
    project.ask("check").clean();

    project.remove("link.py");
    symlink("b.py", project.root.join("link.py")).unwrap();

    project.ask("check").has_gap("unchecked", &["link.py"]);
}
