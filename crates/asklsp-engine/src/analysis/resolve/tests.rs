use super::{Purpose, Subject, resolve};
use crate::{
    analysis::testing::{Fixture, Outcome, Reply},
    api::{Error, GapKind, Item, Result},
    servers::Request::Definition,
};

const SHOP: &str = "
//- shop.py
def ‹total›total(n): ...

class ‹cart›Cart:
    @cached
    def ‹checkout›checkout(self):
        return ‹call›total(price)
//- stats.py
def ‹other›total(values): ...
";

async fn try_resolve(
    fixture: &Fixture,
    target: &str,
    purpose: Purpose,
) -> Result<Outcome<Subject>> {
    fixture.try_run(async |scope, _| resolve(scope, &target.into(), purpose).await).await
}

async fn resolved(fixture: &Fixture, target: &str) -> Outcome<Subject> {
    try_resolve(fixture, target, Purpose::Ask).await.unwrap()
}

async fn assert_means(fixture: &Fixture, target: &str, tag: &str) {
    assert_eq!(
        [resolved(fixture, target).await.whole().site.key()],
        *fixture.keys(&[tag]),
        "{target}"
    );
}

async fn candidates(fixture: &Fixture, target: &str) -> Vec<String> {
    match try_resolve(fixture, target, Purpose::Ask).await {
        Err(Error::Ambiguous(items)) => items.iter().map(Item::target).collect(),
        _ => panic!("`{target}` is not ambiguous"),
    }
}

async fn refusal(fixture: &Fixture, target: &str) -> String {
    match try_resolve(fixture, target, Purpose::Ask).await {
        Err(Error::Invalid(message)) => message,
        _ => panic!("`{target}` is not refused"),
    }
}

#[tokio::test]
async fn every_form_of_target_finds_its_symbol() {
    let fixture = Fixture::new(SHOP);
    for (target, tag) in [
        ("checkout", "checkout"),
        ("Cart.checkout", "checkout"),
        ("shop::Cart::checkout", "checkout"),
        ("stats.total", "other"),
        ("shop.py:total", "total"),
        ("shop.py:3", "cart"),
        ("shop.py:4", "checkout"),
        ("shop.py:6", "call"),
        ("shop.py:6:total", "call"),
        ("shop.py:6:18", "call"),
    ] {
        assert_means(&fixture, target, tag).await;
    }
}

#[tokio::test]
async fn for_reading_a_line_means_the_symbol_around_it() {
    let fixture = Fixture::new(SHOP);

    let subject = try_resolve(&fixture, "shop.py:6", Purpose::Read).await.unwrap().whole();

    assert_eq!(subject.site.name(), "checkout");
}

#[tokio::test]
async fn a_name_with_two_symbols_is_ambiguous() {
    assert_eq!(candidates(&Fixture::new(SHOP), "total").await, ["shop.py:1:5", "stats.py:1:5"]);
}

#[tokio::test]
async fn a_prototype_and_its_definition_are_one_symbol_but_two_statics_are_not() {
    let fixture = Fixture::new(
        "//- a.h\nint total(void);\n\
         //- a.c\nint ‹body›total(void) { return 0; }\nstatic int own(void) { return 0; }\n\
         //- b.c\nstatic int own(void) { return 1; }\n",
    );

    assert_means(&fixture, "total", "body").await;
    assert_eq!(candidates(&fixture, "own").await, ["a.c:2:12", "b.c:1:12"]);
}

#[tokio::test]
async fn a_stub_is_no_second_symbol() {
    let fixture =
        Fixture::new("//- a.py\ndef ‹code›total(): ...\n//- a.pyi\ndef total() -> int: ...\n");

    assert_means(&fixture, "total", "code").await;
}

#[tokio::test]
async fn a_misspelled_name_is_refused_with_the_near_ones() {
    assert_eq!(
        refusal(&Fixture::new(SHOP), "chekout").await,
        "no symbol is named `chekout`. Near names: checkout."
    );
}

const HEIR: &str = "
//- base.py
class ‹base›Base:
    def ‹member›area(self): ...
//- square.py
class Square(‹extends›Base): ...
";

#[tokio::test]
async fn an_inherited_member_is_found_through_the_server() {
    let fixture = Fixture::new(HEIR);
    fixture.script.on(Definition, "extends", Reply::At(&["base"]));

    assert_means(&fixture, "Square.area", "member").await;
}

#[tokio::test]
async fn a_member_that_was_not_found_for_lack_of_an_answer_is_refused_with_that_cause() {
    let fixture = Fixture::new(HEIR);
    fixture.script.on(Definition, "extends", Reply::Late);

    assert!(refusal(&fixture, "Square.area").await.contains("did not answer in time"));
}

const TWO_USES: &str = "//- a.py\n‹first›dump(1)\n//- b.py\n‹second›dump(2)\n";

#[tokio::test]
async fn uses_that_lead_to_different_archives_are_ambiguous() {
    let fixture = Fixture::new(TWO_USES);
    fixture.script.on(Definition, "first", Reply::Uri("zip:/json"));
    fixture.script.on(Definition, "second", Reply::Uri("zip:/yaml"));

    assert_eq!(candidates(&fixture, "dump").await, ["a.py:1:1", "b.py:1:1"]);
}

#[tokio::test]
async fn a_use_that_could_not_be_compared_with_the_others_is_a_gap() {
    let fixture = Fixture::new(TWO_USES);
    fixture.script.on(Definition, "first", Reply::Uri("zip:/json"));
    fixture.script.on(Definition, "second", Reply::Late);

    resolved(&fixture, "dump").await.with_gaps(&[(GapKind::Timeout, "")]);
}

#[tokio::test]
async fn a_file_that_cannot_be_read_may_declare_a_bare_name_but_not_one_with_a_path() {
    let fixture = Fixture::new(SHOP).with_unreadable("huge.py");

    resolved(&fixture, "checkout").await.with_gaps(&[(GapKind::Unreadable, "huge.py")]);
    assert_means(&fixture, "shop.py:checkout", "checkout").await;
}

#[tokio::test]
async fn a_file_that_was_parsed_only_in_part_may_declare_the_name() {
    let fixture = Fixture::new(SHOP);
    fixture.file("stats.py").run_out_of_time();

    resolved(&fixture, "total").await.with_gaps(&[(GapKind::Unreadable, "stats.py")]);
}

#[tokio::test]
async fn a_file_with_no_grammar_and_no_server_is_no_gap_in_an_unrelated_language() {
    let fixture = Fixture::new("//- a.py\ndef total(): ...\n//- b.nim\nproc total() = discard\n");
    fixture.script.not_installed.borrow_mut().push("nim");
    let outcome = resolved(&fixture, "total").await;
    assert!(outcome.answer.notes[0].contains("may name another symbol"));
    outcome.whole();
}

#[tokio::test]
async fn a_name_that_only_a_missing_server_could_find_is_refused_with_that_cause() {
    let fixture = Fixture::new("//- a.nim\ntype Cart = object\n  total: int\n");
    fixture.script.not_installed.borrow_mut().push("nim");

    assert!(refusal(&fixture, "Cart.total").await.contains("No server is installed"));
}

#[tokio::test]
async fn a_trait_a_signature_or_an_operator_picks_among_namesakes() {
    let fixture = Fixture::new(
        "
//- lib.rs
impl<T> Debug for Tape<T> { fn ‹debug›fmt(&self) {} }
impl<T> Display for Tape<T> { fn ‹display›fmt(&self) {} }
//- Pen.java
class Pen {
  void ‹many›put(String[] lines) {}
  void ‹one›put(String line) {}
  void ‹two›put(Map<String, Long> sizes, int n) {}
  void ‹only›lift(int n) {}
}
//- gate.cpp
struct Gate {
  operator bool() const { return true; }
  int ‹call›operator()(int n) { return n; }
  Gate ‹divide›operator/(int n) { return *this; }
};
",
    );

    for (target, tag) in [
        ("<Tape<T> as Debug>::fmt", "debug"),
        ("<demo::Tape<u8> as std::fmt::Display>::fmt", "display"),
        ("Pen.put(java.lang.String)", "one"),
        ("Pen#put(String[])", "many"),
        ("Pen.put(Map, int)", "two"),
        ("Pen.lift(Pen.java:5)", "only"),
        ("Gate::operator()", "call"),
        ("Gate::operator/", "divide"),
    ] {
        assert_means(&fixture, target, tag).await;
    }
}

#[tokio::test]
async fn parameter_types_pick_an_overload_in_each_language_that_has_them() {
    let fixture = Fixture::new(
        "
//- Pen.cs
namespace Shop;
class Pen {
  void ‹number›Put([In] int n = 1) {}
  void ‹list›Put(List<string> lines) {}
  void ‹text›Put(string line) {}
  public static Pen ‹plus›operator +(Pen a, Pen b) => a;
  public static Pen operator -(Pen a, Pen b) => a;
}
//- src/shop.kt
package com.shop
fun ‹kotlin›draw(size: Long, filled: Boolean = true) {}
fun draw(name: String) {}
//- Ink.swift
struct Ink {
  func ‹swift›mix(with other: Ink, at rate: Int) {}
  func mix(into other: Ink, at rate: Int) {}
}
//- gate.cpp
struct Gate {
  ‹flag›operator bool() const;
  operator int() const;
  void open(unsigned long n);
  void ‹pointer›open(const char *names[]);
};
void Gate::‹long›open(unsigned long) {}
",
    );

    for (target, tag) in [
        ("Shop.Pen.Put(int)", "number"),
        ("Pen.Put(List<string>)", "list"),
        ("Pen.Put(string)", "text"),
        ("Pen.operator +", "plus"),
        ("com.shop.ShopKt.draw(Long, Boolean)", "kotlin"),
        ("Ink.mix(with:at:)", "swift"),
        ("Gate::operator bool", "flag"),
        ("void Gate::open(unsigned long)", "long"),
        ("Gate::open(char const**)", "pointer"),
    ] {
        assert_means(&fixture, target, tag).await;
    }
    assert!(refusal(&fixture, "Pen.Put(double)").await.contains("Put(List<string>) at Pen.cs:4:8"));
    assert_eq!(resolved(&fixture, "Pen.Put").await.whole().overloads().len(), 3);
}

#[tokio::test]
async fn local_functions_of_one_name_are_each_a_symbol() {
    let fixture = Fixture::new(
        "//- a.py\ndef run():\n    def step(): ...\n    def step(): ...\ndef ‹top›step(): ...\n",
    );

    assert_eq!(candidates(&fixture, "step").await, ["a.py:4:5", "a.py:2:9", "a.py:3:9"]);
    assert_eq!(candidates(&fixture, "run.step").await, ["a.py:2:9", "a.py:3:9"]);
    assert_means(&fixture, "a.step", "top").await;
}

#[tokio::test]
async fn two_files_that_define_a_name_have_one_each_whatever_it_is() {
    let definitions = "enum Order { RANDOM };\nstruct Pen { int width; };\ntypedef int Size;\n";
    let fixture = Fixture::new(&format!(
        "//- a.cc\n{definitions}int ‹count›count = 0;\n//- b.cc\n{definitions}extern int count;\n"
    ));

    for name in ["RANDOM", "Pen::width", "Size"] {
        assert_eq!(candidates(&fixture, name).await.len(), 2, "{name}");
    }
    assert_means(&fixture, "count", "count").await;
}

#[tokio::test]
async fn a_name_may_start_with_what_its_file_calls_its_package() {
    let fixture = Fixture::new(
        "//- src/Client.php\n<?php\nnamespace Acme\\Http;\nclass Client { public $‹field›base; }\n\
         //- a.cpp\nnamespace lib { inline namespace v2 { void ‹inline›run() {} } }\n\
         //- lib.rs\nmacro_rules! ‹macro›bail { () => {} }\n",
    );

    assert_means(&fixture, r"\Acme\Http\Client::$base", "field").await;
    assert_means(&fixture, "lib::run", "inline").await;
    assert_means(&fixture, "bail!", "macro").await;
    assert!(refusal(&fixture, r"Other\Client").await.contains("no symbol"));
}

#[tokio::test]
async fn every_part_of_a_spelling_helps_to_pick() {
    let fixture = Fixture::new(
        "
//- a.cpp
struct Box {
  int ‹mutable›at(int n) { return n; }
  int ‹const›at(int n) const { return n; }
  void take(a::Key) {}
  void ‹other›take(b::Key) {}
  void fill(Size n);
  void fill(int, int);
  void mark(unsigned, char* const);
  void mark(char);
};
void Box::‹typedef›fill(unsigned long n) {}
void Box::‹spelled›mark(unsigned int n, char* p) {}
namespace n { inline namespace v1 { struct Pen { void lift(); }; } }
void n::Pen::‹inline›lift() {}
struct ‹struct›stat { int n; };
int stat(void);
//- lib.rs
impl From<u8> for Tape { fn from(n: u8) -> Tape {} }
impl From<u16> for Tape { fn ‹wide›from(n: u16) -> Tape {} }
//- list.ts
class List {
  static add() {}
  ‹instance›add() {}
  ‹iterator›[Symbol.iterator]() {}
}
//- Ink.java
class Ink {
  void mix(int n) {}
  void ‹line›mix(long n) {}
}
//- Pad.cs
class Pad { void ‹clr›Put(int n) {} void Put(string s) {} }
",
    );

    for (target, tag) in [
        ("Box::at(int)", "mutable"),
        ("Box::at(int) const", "const"),
        ("Box::take(b::Key)", "other"),
        ("Box::fill(Size)", "typedef"),
        ("Box::mark(unsigned, char*)", "spelled"),
        ("Pen::lift", "inline"),
        ("struct stat", "struct"),
        ("<Tape as From<u16>>::from", "wide"),
        ("List#add", "instance"),
        ("List[Symbol.iterator]", "iterator"),
        ("Ink.mix(Ink.java:3)", "line"),
        ("Pad.Put(Int32 n)", "clr"),
    ] {
        assert_means(&fixture, target, tag).await;
    }
    assert_eq!(candidates(&fixture, "List.add").await.len(), 2);
}

#[tokio::test]
async fn a_specialisation_has_members_of_its_own_and_a_default_is_a_definition() {
    let fixture = Fixture::new(
        "//- a.hpp
template <class T> struct Size { enum { value = 0 }; typedef typename T::Unit Unit; };
template <> struct Size<char> { enum { ‹char›value = 1 }; typedef Byte::Unit Unit; };
struct Pen { ~Pen(); };
inline Pen::‹default›~Pen() = default;
",
    );

    assert_eq!(candidates(&fixture, "Size::value").await.len(), 2);
    assert_eq!(candidates(&fixture, "Size::Unit").await.len(), 2);
    assert_means(&fixture, "Size<char>::value", "char").await;
    assert_means(&fixture, "Pen::~Pen", "default").await;
}
