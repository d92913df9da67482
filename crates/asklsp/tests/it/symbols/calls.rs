//! Which function a call is in, and which it reaches.

use testkit::names;

use super::{CARGO, TSCONFIG, lists};
use crate::{project, served_by};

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
    assert_eq!(project.ask("refs Card").complete().results().len(), 2);
    assert!(project.ask("rename Card Tile").content().contains("+</Tile>"));
}

#[test]
fn a_tree_goes_on_through_a_default_export_with_no_name() {
    for export in ["function () { allowed(); }", "() => allowed()", "wrap(() => allowed())"] {
        let project = project(&format!(
            "{TSCONFIG}//- handler.ts
function allowed() {{}}
const wrap = (run: () => void) => run;
export default {export};
//- other.ts
export default function () {{ switch (1) {{ default: }} }}
//- main.ts
import handle from './handler';
import other from './other';
function serve() {{ handle(); }}
function idle() {{ other(); }}
"
        ));

        let callers = project.ask("callers allowed --depth 2").complete();

        assert_eq!(names(&callers["results"][0]["children"]), ["serve"], "{export}");
        project.ask("rename handler.ts:default handle").refused(&["has no name"]);
    }
}

#[test]
fn a_tree_goes_on_from_a_callback_to_the_function_that_hands_it_on() {
    let project = project(
        "//- a.js\nfunction check() {}\nfunction all(list) { list.forEach(function each() { check(); }); }\n",
    );

    let callers = project.ask("callers check --depth 2").complete();

    assert_eq!(names(&callers["results"]), ["each"]);
    assert_eq!(names(&callers["results"][0]["children"]), ["all"]);
}

#[test]
fn a_tree_goes_on_from_the_field_that_a_function_is_given_to() {
    let project = project(
        "//- go.mod\nmodule demo\n//- a.go
package demo
type Command struct{ Run func() }
func (c Command) Stop() {}
func check() {}
var root = Command{Run: func() { check() }}
func start() { root.Run() }
func stop() { root.Stop() }
",
    );

    let callers = project.ask("callers check --depth 2").complete();

    assert_eq!(names(&callers["results"][0]["children"]), ["start"]);
}

#[test]
fn a_tree_goes_on_from_a_function_with_two_names() {
    let project = project(
        "//- m.js
function leaf() {}
exports.same = function same() { leaf(); };
exports.outer = function inner() { leaf(); };
exports.first = exports.second = function () { leaf(); };
const Card = memo(function Card() { leaf(); });
const Row = memo(function Plain() { leaf(); });
function page() { Card(); }
function table() { Row(); }
//- main.js
const m = require('./m');
function a() { m.same(); }
function b() { m.outer(); }
function c() { m.second(); }
",
    );

    let callers = project.ask("callers leaf --depth 2").complete();

    let above = callers.results().iter().flat_map(|caller| names(&caller["children"]));
    assert_eq!(above.collect::<Vec<_>>(), ["a", "b", "c", "page", "table"]);
    project.ask("def Card").complete();
}

#[test]
fn a_tree_is_partial_where_a_function_in_it_is_only_handed_around() {
    let project =
        project("//- a.py\ndef leaf(): ...\ndef step(): leaf()\ndef run(): return map(step, [])\n");

    project.ask("callers leaf").complete();
    project.ask("callers leaf --depth 2").has_gap("unresolved", &["a.py"]);
}

#[test]
fn a_call_belongs_to_its_own_name_among_several() {
    let project = project(
        "//- a.ts\nfunction leaf() { return 1; }\nconst ‹ts›first = leaf(), second = 2;\n\
         //- a.c\nint twig(void);\nint ‹c›one = twig(), two = 2;\n\
         //- a.py\ndef bud(): ...\n‹python›x, y = bud(), 2\n",
    );

    lists(&project, "callers leaf", "ts");
    lists(&project, "callers twig", "c");
    lists(&project, "callers bud", "python");
    assert_eq!(names(&project.ask("outline a.py")["results"]), ["bud", "x", "y"]);
}

#[test]
fn a_call_of_a_base_that_syntax_cannot_follow_still_counts() {
    let project = project(&format!(
        "{TSCONFIG}//- a.ts
class Base {{ run() {{}} }}
const mix = <T>(base: T) => base;
const literal: Base = {{ run() {{}} }};
class Mixed extends mix(Base) {{ run() {{}} }}
class Part implements Pick<Base, 'run'> {{ run() {{}} }}
function ‹caller›drive(Base: Base) {{ Base.run(); }}
//- b.cpp
template <class Item> struct Sink {{ virtual void put(Item x) = 0; }};
struct Numbers : Sink<int> {{ void put(int x) {{}} }};
void ‹feed›feed(Sink<int>& sink) {{ sink.put(1); }}
"
    ));

    for method in ["literal.run", "Mixed.run", "Part.run"] {
        lists(&project, &format!("callers {method}"), "caller");
    }
    lists(&project, "callers Numbers::put", "feed");
}

#[test]
fn a_constructor_that_calls_another_is_its_caller() {
    let project = project(&format!(
        "{TSCONFIG}//- a.ts
class ‹class›Disk {{ constructor() {{}} }}
class Spare extends Disk {{ ‹derived›constructor() {{ super(); }} }}
//- b.cpp
struct Pen {{ Pen(int width) {{}} }};
void ‹cpp›braces() {{ Pen pen{{1}}; }}
"
    ));

    lists(&project, "callers Disk.constructor", "derived");
    lists(&project, "callees Spare.constructor", "class");
    lists(&project, "callers Pen::Pen", "cpp");
}

#[test]
fn a_call_that_is_bound_to_a_sibling_or_a_base_is_no_caller() {
    let typescript = format!(
        "{TSCONFIG}//- a.ts
class Feed {{ pull() {{}} }}
class Tape extends Feed {{ pull() {{}} }}
class Wire extends Feed {{ pull() {{ super.pull(); }} }}
function ‹caller›fromTape(tape: Tape) {{ tape.pull(); }}
function fromWire(wire: Wire) {{ wire.pull(); }}
function ‹caller›fromAny(feed: Feed) {{ feed.pull(); }}
"
    );
    let python = "//- a.py
class Feed:
    def pull(self): ...
class Tape(Feed):
    def pull(self): ...
class Wire(Feed):
    def pull(self): super().pull()
def ‹caller›from_tape(tape: Tape): tape.pull()
def from_wire(wire: Wire): wire.pull()
def from_base(self: Feed): Feed.pull(self)
def ‹caller›from_any(feed: Feed): feed.pull()
";
    let cpp = "//- a.cpp
struct Feed { virtual void pull(); };
struct Tape : Feed { void pull(); };
struct Wire : Feed { void pull() override { Feed::pull(); } };
void Tape::pull() {}
void ‹caller›from_tape(Tape& tape) { tape.pull(); }
void from_wire(Wire& wire) { wire.pull(); }
void ‹caller›from_any(Feed& feed) { feed.pull(); }
";
    let java = "//- src/A.java
class Feed { void pull(int n) {} void pull() {} }
class Tape extends Feed { void pull() {} }
class Wire extends Feed { void pull() { super.pull(); } }
class A {
  void ‹caller›fromTape(Tape tape) { tape.pull(); }
  void fromWire(Wire wire) { wire.pull(); }
  void fromOverload(Feed feed) { feed.pull(1); }
  void ‹caller›fromAny(Feed feed) { feed.pull(); }
}
";
    for (server, fixture) in [
        ("typescript-native", &*typescript),
        ("typescript-language-server", &*typescript),
        ("ty", python),
        ("pyright", python),
        ("clangd", cpp),
        ("jdtls", java),
    ] {
        lists(&served_by(server, fixture), "callers Tape.pull", "caller");
    }
}

#[test]
fn a_super_call_reaches_the_next_base_of_a_class_that_has_several() {
    let project = project(
        "//- a.py
class Feed:
    def pull(self): ...
class Tape(Feed):
    def pull(self): ...
class Logged(Feed):
    def ‹caller›pull(self): super().pull()
class LoggedTape(Logged, Tape): ...
",
    );

    lists(&project, "callers Tape.pull", "caller");
}

#[test]
fn a_method_that_is_not_virtual_is_hidden_and_not_overridden() {
    let project = project(
        "//- a.cpp
struct Feed { void pull() {} };
struct Tape : Feed { void pull() {} };
void ‹caller›from_tape(Tape& tape) { tape.pull(); }
void from_any(Feed& feed) { feed.pull(); }
",
    );

    lists(&project, "callers Tape::pull", "caller");
}

#[test]
fn making_an_object_runs_a_constructor_that_is_defined_elsewhere_or_inherited() {
    let project = project(
        "//- disk.hpp
struct ‹base›Disk { Disk(); Disk(const Disk&) = delete; void reset(); };
struct Spare : Disk {};
//- disk.cpp
#include \"disk.hpp\"
void ‹spin›spin() {}
void wipe() {}
Disk::Disk() { spin(); }
void Disk::reset() { wipe(); }
",
    );

    lists(&project, "callees Disk", "spin");
    lists(&project, "callees Spare", "base");
}

#[test]
fn what_a_type_derives_is_among_its_supertypes() {
    let project = project(&format!(
        "{CARGO}//- src/lib.rs
pub trait ‹super›Feed {{}}
#[derive(‹super›Debug, std::clone::‹super›Clone)]
#[cfg_attr(test, derive(‹super›Default))]
pub struct Tape;
impl Feed for Tape {{}}
#[derive(PartialEq)]
pub struct Wire;
"
    ));

    lists(&project, "supertypes Tape", "super");
}
