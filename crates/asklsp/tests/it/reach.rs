//! Breakage that `check` could miss, because it is far from the change or hidden behind it.

use testkit::{Project, eventually};

use crate::{project, served_by};

/// A project with many files that no change reaches.
fn large(extension: &str, filler: &str, fixture: &str) -> Project {
    let project = project(fixture);
    for number in 0..45 {
        project.write(&format!("filler{number}.{extension}"), filler);
    }
    project.commit();
    project
}

const TSCONFIG: &str =
    "//- tsconfig.json\n{\"compilerOptions\": {\"strict\": true, \"module\": \"preserve\"}}\n";

#[test]
fn a_default_export_breaks_an_importer_that_calls_it_something_else() {
    let fixture = "//- m.ts\nexport default function foo(n: number) {}\n//- u.ts\nimport bar from './m';\nbar(1);\n";
    let project = large("ts", "export {};\n", &format!("{TSCONFIG}{fixture}"));
    project.edit("m.ts", "number", "string");
    project.ask("check").complete().has_errors(&["u.ts:2"]);
}

#[test]
fn imported_json_breaks_its_importer() {
    let fixture = "//- d.json\n{\"one\": 1}\n//- u.ts\nimport d from './d.json';\nd.one;\n";
    let project = large("ts", "export {};\n", &format!("{TSCONFIG}{fixture}"));
    project.edit("d.json", "one", "two");
    project.ask("check").complete().has_errors(&["u.ts:2"]);
}

#[test]
fn a_method_breaks_what_passes_its_type_for_an_interface() {
    let project = large(
        "go",
        "package a\n",
        "//- go.mod\nmodule a\n\ngo 1.21\n//- shape.go\npackage a\n\ntype Shape interface{ Area() int }\n\
         //- sq.go\npackage a\n\ntype Sq struct{}\n\nfunc (Sq) Area() int { return 1 }\n\
         //- use.go\npackage a\n\nvar S Shape = Sq{}\n",
    );
    project.edit("sq.go", "int", "uint");
    project.ask("check").complete().has_errors(&["use.go:3"]);
}

#[test]
fn a_type_breaks_a_file_that_gets_it_only_from_a_function() {
    let project = large(
        "py",
        "",
        "//- box.py\nclass Box:\n    def __len__(self) -> int: return 1\n\
         //- make.py\nfrom box import Box\ndef make() -> Box: return Box()\n\
         //- use.py\nfrom make import make\nlen(make())\n",
    );
    project.edit("box.py", "__len__", "size");
    let answer = project.ask("check").complete().has_errors(&["use.py:2"]);
    assert_eq!(answer["checked"]["files"].as_array().unwrap().len(), 3);
}

#[test]
fn a_target_that_cargo_skipped_is_not_clean() {
    let project = project(
        "//- Cargo.toml\n[package]\nname = 'a'\nedition = '2021'\n\
         //- src/lib.rs\npub fn old() -> u8 { \"\" }\n//- src/main.rs\nfn main() {}\n",
    );
    project.trust();
    project.write("src/main.rs", "fn main() { nope() }\n");
    project.ask("check src/main.rs").exits(2);
    project.ask("check").exits(2).notes(&["src/main.rs"]);
}

#[test]
fn a_c_file_whose_header_is_missing_is_not_clean() {
    let project = project("//- a.c\n#include <absent.h>\nint f(void) { return 1; }\n");
    project.edit("a.c", "1", "2");
    project.ask("check").exits(2).notes(&["cannot compile", "compile_commands.json"]);
}

#[test]
fn an_edit_in_a_submodule_reaches_the_code_around_it() {
    let project = served_by("ty", "//- app.py\nfrom sub.lib import g\ng()\n");
    project.write("sub/lib.py", "def g(): ...\n");
    for words in ["init -q", "add .", "commit -qm one"] {
        project.git(&format!("-C sub {words}"));
    }
    project.commit();
    project.ask("check app.py").clean();

    project.edit("sub/lib.py", "g()", "g(n)");
    project.ask("check app.py").has_errors(&["app.py:2"]);
}

#[test]
fn a_server_follows_the_clients_python_path() {
    let project = served_by("ty", "//- a.py\nimport extra\n");
    std::fs::write(project.outside.join("extra.py"), "").unwrap();
    let mut with_path = project.command("check a.py");
    testkit::process::run(with_path.env("PYTHONPATH", &project.outside), b"").success();
    project.ask("check a.py").has_errors(&["a.py:1"]);
}

#[test]
fn a_repository_with_no_commit_tells_its_problems_unasked() {
    let project = served_by("ty", "");
    project.git("checkout -q --orphan fresh");
    for number in 0..150 {
        project.write(&format!("old{number}.py"), "x: int = ''\n");
    }

    let event = br#"{"session_id": "s", "hook_event_name": "PostToolUse", "tool_name": "Edit"}"#;
    eventually("the hook tells of every file", || {
        let output = testkit::process::run(&mut project.command("hook"), event).success();
        output.stdout.contains("150 new problems")
    });
}
