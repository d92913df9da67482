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
    assert_eq!(names(&project.ask("find close")["results"]), ["close"]);
    assert!(project.ask("find pee").results().is_empty());
    assert_eq!(names(&project.ask("find peek")["results"]), ["peek"]);
}

#[test]
fn a_place_or_a_signature_picks_one_overload_and_the_bare_name_all() {
    let project = project(
        "//- sink.hpp\nstruct Sink {\n  void put(int n);\n  void put(const char* s);\n};\n\
         //- sink.cpp
#include \"sink.hpp\"
void Sink::put(int number) {}
void Sink::put(const char* text) {}
void ‹int,any›numbers(Sink& s) { s.put(1); }
void ‹text,any›words(Sink& s) { s.put(\"a\"); }
",
    );

    lists(&project, "callers sink.hpp:2", "int");
    lists(&project, "callers sink.cpp:3", "text");
    lists(&project, "callers Sink::put(char*)", "text");
    lists(&project, "callers Sink::put", "any");
}

#[test]
fn a_tree_goes_on_through_an_export_with_no_name() {
    let project = project(
        "//- handler.js\nfunction allowed() {}\nmodule.exports = function () { allowed(); };\n\
         //- other.js\nmodule.exports = () => {};\n\
         //- main.js\nconst handle = require('./handler');\nfunction serve() { handle(); }\n",
    );

    let callers = project.ask("callers allowed --depth 2").complete();

    assert_eq!(names(&callers["results"][0]["children"]), ["serve"]);
}

#[test]
fn a_closing_tag_is_no_second_use() {
    let project = project(
        "//- a.jsx\nfunction Card() {}\nexport function Page() { return <Card>\n</Card>; }\n",
    );

    assert_eq!(project.ask("callers Card").complete()["notes"], serde_json::json!([]));
}

#[test]
fn an_attribute_is_shown_with_its_docstring() {
    let project = project(
        "//- a.py\nclass A:\n    size = 1  # cm\n    \"\"\"How\n    long.\"\"\"\n    n = 2\n    ', '.join([])\n",
    );

    assert!(project.ask("show A.size").content().ends_with("long.\"\"\"\n"));
    assert!(project.ask("show A.n").content().ends_with("n = 2\n"));
}
