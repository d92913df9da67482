//! Uses of a symbol that do not simply name it in a file of its own language.

use testkit::{Project, names, places};

use crate::{project, served_by, virtual_environment};

const CARGO: &str = "//- Cargo.toml\n[package]\nname = 'a'\nedition = '2021'\n";

#[track_caller]
fn leaves_unresolved(project: &Project, query: &str) {
    assert_eq!(places(&project.ask(query).is("partial")["unresolved"]), project.marked("loose"));
}

#[test]
fn a_call_in_a_component_is_unresolved_and_one_in_a_script_is_found() {
    let web = project(
        "//- o.ts\nexport function only() {}\n\
         //- App.vue\n<script>import { only } from './o'; ‹loose›only()</script>\n",
    );
    leaves_unresolved(&web, "callers o.ts:only");

    let script = project(
        "//- shop.py\ndef total(): ...\n//- tool\n#!/usr/bin/env python3\nimport shop\nshop.total()\n",
    );
    assert_eq!(script.ask("callers total").complete().results()[0]["path"], "tool");
}

#[test]
fn a_stub_and_the_code_beside_it_are_one_symbol() {
    for fixture in [
        "//- lib.js\nexport function ‹ref›total() {}\n//- lib.d.ts\nexport function ‹ref›total(): void;\n\
         //- c.ts\nimport { ‹ref›total } from './lib';\n‹ref›total();\n",
        "//- lib.py\ndef ‹ref›total(): ...\n//- lib.pyi\ndef ‹ref›total() -> None: ...\n\
         //- c.py\nfrom lib import ‹ref›total\n‹ref›total()\n",
    ] {
        let project = project(fixture);
        project.ask("refs total").complete().at(&project.marked("ref"));
    }
}

#[test]
fn an_installed_copy_of_the_package_makes_answers_partial() {
    let project = served_by(
        "pyright",
        "//- .gitignore\n.venv\n//- code/pkg/__init__.py\n//- code/pkg/core.py\ndef total(): ...\n\
         //- use.py\nfrom pkg import core\ncore.‹loose›total()\n",
    );
    let packages = virtual_environment(&project, ".venv");
    project.write(&format!("{packages}/pkg/__init__.py"), "");
    project.write(&format!("{packages}/pkg/core.py"), "def total(): ...\n");
    leaves_unresolved(&project, "refs code/pkg/core.py:total");

    project.edit("code/pkg/core.py", "total()", "total(n)");
    project.ask("check").exits(2).notes(&["installed copy"]);
}

#[test]
fn an_import_that_the_checker_cannot_follow_is_a_gap_unless_it_is_of_a_test_s_fixture() {
    let after_an_edit = |folder: &str| {
        let project = served_by(
            "ty",
            &format!(
                "//- shop.py\ndef make() -> int:\n    return 1\n\
                 //- {folder}/apps/demo/__init__.py\nfrom shop import make\napp = make()\n\
                 //- {folder}/test_a.py\nfrom demo import app\n"
            ),
        );
        project.edit("shop.py", "-> int", "-> float");
        project.ask("check")
    };

    after_an_edit("tools").exits(2).notes(&["tools/test_a.py:1:6", "cannot follow it"]);
    after_an_edit("tests").complete();
}

#[test]
fn a_call_through_a_trait_reaches_its_implementation() {
    let project = project(&format!(
        "{CARGO}//- src/lib.rs\npub trait Shape {{ fn area(&self); }}\npub struct Square;\n\
         impl Shape for Square {{ fn area(&self) {{}} }}\npub fn draw(it: &dyn Shape) {{ it.area() }}\n"
    ));
    let answer = project.ask("callers Square.area").complete().notes(&["Shape.area"]);
    assert_eq!(names(&answer["results"]), ["draw"]);
}

#[test]
fn a_function_that_is_only_passed_around_is_not_certainly_uncalled() {
    let project = project("//- a.py\ndef handle(): ...\nroutes = [handle]\n");
    project.ask("callers handle").exits(2).notes(&["a.py:2:11"]);
}

#[test]
fn an_inherited_member_is_a_target() {
    let project = project(
        "//- base.py\nclass Base:\n    def ‹def›route(self): ...\n\
         //- app.py\nfrom base import Base\nclass Middle(Base): ...\nclass App(Middle): ...\n",
    );
    project.ask("def App.route").complete().at(&project.marked("def"));
}

#[test]
fn a_member_that_is_only_assigned_is_a_target() {
    let project = project(
        "//- a.py\nclass A:\n    def __init__(self, name): self.‹ref›name = name\nA('').‹ref›name\n",
    );
    for target in ["A.name", "a.py:A.name"] {
        project.ask(&format!("refs {target}")).complete().at(&project.marked("ref"));
    }
}

#[test]
fn a_builtin_is_shown_from_our_own_cache_without_trust() {
    let project = served_by("ty", "//- a.py\nlen('')\n");
    let answer = project.ask("show len").complete();
    assert!(answer["symbol"]["path"].as_str().unwrap().starts_with(project.home.to_str().unwrap()));
}

#[test]
fn private_members_and_names_with_a_dollar_are_whole_names() {
    let project = project(
        "//- a.ts\nexport const ‹ref›tick$ = 1, tick = 2;\n\
         export class A {\n  #step() { return ‹use,ref›tick$ + tick }\n  run() { this.#step() }\n}\n",
    );
    assert_eq!(names(&project.ask("callees A.run").complete()["results"]), ["#step"]);
    project.ask(&format!("refs {}", project.mark("use"))).complete().at(&project.marked("ref"));
}

#[test]
fn a_use_in_a_c_macro_is_confirmed_where_the_macro_is_expanded() {
    let project = project(
        "//- mem.h\nint ‹ref›grow(int n);\n#define GROW(n) ‹ref›grow(n)\n\
         //- mem.c\n#include \"mem.h\"\nint ‹ref›grow(int n) { return n; }\n\
         //- use.c\n#include \"mem.h\"\nint f(void) { return ‹ref›GROW(1); }\n",
    );
    project.ask("refs grow").complete().at(&project.marked("ref"));
}

#[test]
fn a_rename_reaches_the_list_of_exports_and_refuses_a_clash() {
    let project = served_by("ty", "//- a.py\n__all__ = ['one']\ndef one(): ...\ndef two(): ...\n");
    let patch = project.ask("rename one first").complete();
    testkit::assert_mentions(patch.content(), &["+__all__ = ['first']", "+def first()"]);
    project.ask("rename one two").refused(&["a.py:3:5"]);
}
