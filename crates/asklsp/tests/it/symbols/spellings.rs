//! The names by which a symbol can be asked for.

use super::{CARGO, TSCONFIG, defines, lists};
use crate::project;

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
fn a_go_name_may_start_with_its_package_or_its_import_path() {
    let project = project(
        "//- go.mod\nmodule example.com/shop/v2\ngo 1.22\n\
         //- cart/cart.go\npackage cart\ntype Cart struct{}\nfunc (c *Cart) ‹pay›Pay() {}\n\
         //- cmd/run.go\npackage main\nfunc ‹run›run() {}\nfunc main() {}\n",
    );

    defines(&project, "example.com/shop/v2/cart.(*Cart).Pay(0x1)", "pay");
    defines(&project, "main.run", "run");
    defines(&project, "main.run.func1()", "run");
    project.ask("def example.com/other/cart.Cart.Pay").is("error");
}

#[test]
fn a_member_is_reached_through_an_alias() {
    let project = project(&format!(
        "{CARGO}{TSCONFIG}//- src/lib.rs
pub trait Feed {{ fn ‹provided›pull(&self) {{}} }}
pub struct Tape<T>(T);
impl<T> Tape<T> {{ pub fn ‹rust›rewind(&self) {{}} }}
impl<T> Feed for Tape<T> {{}}
pub type Reel = Tape<u8>;
//- queue.c
struct queue {{ int ‹c›depth; }};
typedef struct queue queue_t;
//- pen.hpp
template <class T> struct Pen {{ void lift(); }};
using Quill = Pen<int>;
template <class T> void Pen<T>::‹cpp›lift() {{}}
//- go.mod
module demo
//- clock.go
package demo
type Clock struct{{}}
func (c Clock) ‹go›Tick() {{}}
type Watch = Clock
type Dial Clock
//- cart.py
class Cart:
    def ‹python›pay(self): ...
Basket = Cart
//- job.ts
interface Job {{ ‹typescript›run(): void }}
type Task = Job & {{ id: number }};
"
    ));

    for (target, tag) in [
        ("Reel::rewind", "rust"),
        ("Tape::pull", "provided"),
        ("queue_t.depth", "c"),
        ("Quill::lift", "cpp"),
        ("Watch.Tick", "go"),
        ("Basket.pay", "python"),
        ("Task.run", "typescript"),
    ] {
        lists(&project, &format!("show {target}"), tag);
    }
    // A new type has none of the methods of the one that it is made from.
    project.ask("show Dial.Tick").is("error");
}

#[test]
fn a_name_with_a_tests_title_in_it_reads_back() {
    let project = project(
        "//- a.test.js
describe('GET /users: .list()', () => {
  it('‹title›gives 1.5 pages', () => { function ‹helper›page() {} });
});
",
    );

    defines(&project, "GET /users: .list().gives 1.5 pages.page", "helper");
    defines(&project, "GET /users: .list().gives 1.5 pages", "title");
}

#[test]
fn of_several_inherited_members_the_language_picks_the_nearest() {
    let project = project(
        "//- go.mod\nmodule demo\n//- a.go
package demo
import \"sync\"
type Clock struct{}
func (Clock) Tick() {}
type Watch struct{}
func (Watch) ‹go›Tick() {}
type Alarm struct{ Clock; sync.Mutex }
type Desk struct{ Alarm; Watch }
//- a.py
class Top:
    def run(self): ...
class Left(Top): ...
class Right(Top):
    def ‹python›run(self): ...
class Both(Left, Right): ...
//- pkg/__init__.py
from a import Right as Child
",
    );

    lists(&project, "def Desk.Tick", "go");
    lists(&project, "def Both.run", "python");
    lists(&project, "def Child.run", "python");
    assert_eq!(project.ask("def pkg.Child").complete()["results"][0]["name"], "Right");
    assert_eq!(project.ask("def Alarm.Lock").complete()["results"][0]["container"], "Mutex");
}
