//! Every declaration is one symbol, under any name that a user would write.

use testkit::{Project, names};

use crate::project;

const CARGO: &str = "//- Cargo.toml\n[package]\nname = 'my-tapes'\nedition = '2021'\n";

#[track_caller]
fn lists(project: &Project, query: &str, tag: &str) {
    project.ask(query).complete().at(&project.marked(tag));
}

#[test]
fn a_typedef_and_the_struct_of_its_name_are_one_type() {
    let project = project(
        "//- queue.h\ntypedef struct ‹ref›queue ‹ref›queue;\nstruct ‹ref›queue { int depth; };\n\
         //- main.c\n#include \"queue.h\"\n‹ref›queue first;\nstruct ‹ref›queue second;\n",
    );

    for target in ["queue", "main.c:2:1", "main.c:3:8"] {
        lists(&project, &format!("refs {target}"), "ref");
    }
}

#[test]
fn a_method_is_one_symbol_however_its_namespace_is_spelled() {
    for using in ["using namespace plant;", "using plant::Valve;"] {
        let project = project(&format!(
            "//- valve.hpp\nnamespace plant {{ struct Valve {{ void open(); }}; }}\n\
             //- valve.cpp\n#include \"valve.hpp\"\n{using}\nvoid Valve::‹body›open() {{}}\n"
        ));

        lists(&project, "show Valve::open", "body");
    }
}

#[test]
fn a_call_of_one_types_impl_is_no_caller_of_anothers() {
    let project = project(&format!(
        "{CARGO}//- src/lib.rs
pub trait Feed {{ fn pull(&self); }}
pub struct Tape;
pub struct Wire;
impl Feed for Tape {{ fn pull(&self) {{}} }}
impl Feed for Wire {{ fn pull(&self) {{}} }}
pub fn ‹caller›from_tape() {{ Tape.pull() }}
pub fn from_wire() {{ Wire.pull() }}
pub fn ‹caller›from_any(feed: &dyn Feed) {{ feed.pull() }}
pub fn ‹caller›from_each<F: Feed>(feed: F) {{ feed.pull() }}
"
    ));

    lists(&project, "callers Tape::pull", "caller");
}

#[test]
fn a_path_may_start_with_its_crates_name() {
    let project = project(&format!(
        "{CARGO}//- src/reel.rs\npub struct ‹ours›Tape;\n\
         //- other/Cargo.toml\n[package]\nname = 'wires'\n//- other/src/lib.rs\npub struct ‹theirs›Tape;\n"
    ));

    lists(&project, "show my_tapes::Tape", "ours");
    lists(&project, "show my_tapes::reel::Tape", "ours");
    lists(&project, "show wires::Tape", "theirs");
}

#[test]
fn an_embedded_go_type_is_a_supertype_whose_methods_are_promoted() {
    let project = project(
        "//- go.mod\nmodule demo\ngo 1.22\n\
         //- clock.go\npackage demo\ntype ‹base›Clock struct{}\ntype Alarm struct{ *Clock }\n\
         //- tick.go\npackage demo\nfunc (c *Clock) ‹method›Tick() {}\n",
    );

    lists(&project, "def Alarm.Tick", "method");
    lists(&project, "supertypes Alarm", "base");
}

#[test]
fn methods_of_a_returned_object_and_wrapped_exports_are_listed() {
    let project = project(
        "//- a.js
const timer = create(() => ({ ‹restart›restart: () => {} }));
function open() { const hidden = { peek() {} }; return { close() {} }; }
exports.‹save›onSave = guard('doc', () => {});
exports.Store = class { get() {} };
",
    );

    lists(&project, "find restart", "restart");
    lists(&project, "find onSave", "save");
    let outline = project.ask("outline a.js").complete();
    assert_eq!(names(&outline["results"]), ["Store", "onSave", "open", "timer"]);
    assert_eq!(names(&outline["results"][1]["children"]), ["close"]);
}
