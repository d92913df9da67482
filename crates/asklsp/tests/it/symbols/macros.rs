//! Declarations that macros disguise or make.

use testkit::names;

use super::{CARGO, defines, lists};
use crate::project;

#[test]
fn the_usual_macros_are_seen_through_with_no_server() {
    let project = project(
        "//- api.hpp
#define API
#define BEGIN_NS namespace lib {
#define END_NS }
BEGIN_NS
template <class T> class API ‹class›Buffer {
 public:
  API int ‹size›size() const { return 1; }
};
END_NS
",
    );

    project.ask("find Buffer").complete().from("syntax").at(&project.marked("class"));
    project.ask("show Buffer::size").complete().from("syntax").at(&project.marked("size"));

    // Only the server knows which namespace the macro opens.
    defines(&project, "lib::Buffer<T>::size", "size");
    project.ask("def other::Buffer::size").is("error");
}

const DISGUISED: &str = "//- api.hpp
#define exported
#define HANDLER(name) void name(int signal)
void stop();
class exported ‹class›Buffer {
 public:
  int ‹size›size() const { stop(); return 1; }
  int ‹last›last() const { return 2; }
};
HANDLER(‹handler›on_signal);
";

#[test]
fn where_a_macro_defeats_the_grammar_the_server_is_asked() {
    let project = project(DISGUISED);

    let outline = project.ask("outline api.hpp").complete().from("clangd");
    let class = outline.results().iter().find(|item| item["name"] == "Buffer").unwrap();
    assert_eq!(class["kind"], "class");
    assert_eq!(names(&class["children"]), ["last", "size"]);

    lists(&project, "find last", "last");
    lists(&project, "find on_signal", "handler");
    lists(&project, "show Buffer::last", "last");
    lists(&project, "callers stop", "size");
    assert!(project.ask("show Buffer").content().ends_with("};\n"));
}

#[test]
fn with_no_server_to_ask_that_is_a_gap() {
    let mut project = project(DISGUISED);
    project.restrict_path(&["git"]);

    project.ask("find last").has_gap("noServer", &["api.hpp"]).notes(&["api.hpp:7"]);
    project.ask("find absent").complete();
}

#[test]
fn what_a_rust_macro_wraps_or_makes_is_found() {
    let project = project(&format!(
        "{CARGO}//- src/lib.rs
macro_rules! wrap {{ ($($item:item)*) => {{ $($item)* }}; }}
macro_rules! make {{ ($name:ident) => {{ pub fn $name() {{}} }}; }}
pub fn stop() {{}}
wrap! {{
    pub struct Tape;
    impl Tape {{ pub fn ‹wrapped›rewind(&self) {{ stop() }} }}
}}
make!(‹made›forward);
"
    ));

    project.ask("show Tape::rewind").complete().from("syntax").at(&project.marked("wrapped"));
    lists(&project, "callers stop", "wrapped");
    lists(&project, "find forw", "made");
    lists(&project, "def forward", "made");
}
