//! Rust, Go, C++ and Java.

use testkit::places;

use super::{call_sites, renames, works};
use crate::served_by;

#[test]
fn rust() {
    let project = served_by(
        "rust-analyzer",
        r#"
//- .gitignore
Cargo.lock
//- Cargo.toml
[package]
name = "shop"
edition = "2021"
[features]
extra = []
//- src/lib.rs
pub mod fee;
#[cfg(feature = "extra")]
mod more;

pub trait Priced {
    fn ‹price›price(&self) -> u32;
}

/// See [`Cart::‹len›len`].
///
/// ```
/// let cart = shop::Cart::default();
/// assert_eq!(cart.‹len›len(), vec![0; 0].len());
/// ```
#[derive(Default, Clone, Copy)]
pub struct Cart {
    ‹items›items: usize,
}

impl Cart {
    pub fn ‹len›len(&self) -> usize {
        let Cart { ‹items›items } = *self;
        items
    }
}

impl Priced for Cart {
    fn ‹price›price(&self) -> u32 {
        fee::‹flat›flat() + ‹mode›mode()
    }
}

impl std::ops::Add for Cart {
    type Output = Cart;
    fn ‹foreign›add(self, _: Cart) -> Cart {
        self
    }
}

#[cfg(feature = "extra")]
fn ‹mode›mode() -> u32 {
    1
}
#[cfg(not(feature = "extra"))]
fn ‹mode›mode() -> u32 {
    0
}
#[cfg(feature = "extra")]
pub fn extra() -> u32 {
    ‹mode›mode()
}

pub fn both(cart: Cart) -> u32 {
    (cart ‹plus›+ cart).‹price›price()
}
//- src/more.rs
use crate::fee::‹flat›flat;

pub fn twice() -> u32 {
    2 * ‹flat›flat()
}
//- src/fee.rs
pub fn ‹flat›flat() -> u32 {
    2
}
"#,
    );
    project.trust();
    let target = project.outside.join("target");
    let check =
        format!("cargo check -q --offline --all-features --target-dir {}", target.display());

    for tag in ["price", "items", "mode", "flat"] {
        renames(&project, tag, "fresh", &check);
    }
    let documented = project.ask("rename Cart.len size").complete().at(&project.marked("len"));
    works(&project, documented.content(), &check.replace("check", "test --doc"));
    let moved = project.ask("rename src/lib.rs:1:fee cost").complete();
    works(&project, moved.content(), &format!("{check} && test -e src/cost.rs"));

    let operator = project.mark("foreign");
    let added = project.ask(&format!("callers {operator}")).is("partial");
    assert_eq!(call_sites(added.results()), project.marked("plus"));
    project.ask(&format!("rename {operator} plus")).refused(&["which it overrides"]);
}

#[test]
fn the_compiler_tells_which_names_in_a_macro_are_the_symbol() {
    let project = served_by(
        "rust-analyzer",
        "
//- .gitignore
Cargo.lock
//- Cargo.toml
[package]
name = 'shop'
edition = '2021'
//- src/lib.rs
pub trait Load {
    fn ‹weight›weight(&self) -> u8;
}
macro_rules! forward {
    () => {
        fn ‹weight›weight(&self) -> u8 { (**self).‹weight›weight() }
    };
}
impl<T: Load> Load for Box<T> {
    forward!();
}
//- tests/api.rs
macro_rules! weigh {
    ($load:expr) => { $load.‹weight›weight() };
}
pub fn total(load: impl shop::Load) -> u8 { weigh!(load) }
",
    );
    project.trust();
    let target = project.outside.join("target");

    let answer = project.ask("rename src/lib.rs:2:weight mass").complete();

    let check = format!("cargo check -q --offline --all-targets --target-dir {}", target.display());
    works(&project, answer.at(&project.marked("weight")).content(), &check);
}

#[test]
fn go() {
    let project = served_by(
        "gopls",
        r#"
//- lib/go.mod
module example.test/lib

go 1.22
//- lib/port/port.go
package port

type Store interface{ ‹load›Load() int }

func Use(s Store) int { return s.‹load›Load() + ‹twin›page() }
//- lib/port/page_unix.go
//go:build !windows

package port

func ‹twin›page() int { return 1 }
//- lib/port/page_windows.go
package port

func ‹twin›page() int { return 2 }
//- lib/disk/disk.go
package disk

type ‹store›Disk struct{}

func (Disk) ‹load,disk›Load() int { return 1 }

func (Disk) ‹printed›String() string { return "disk" }
//- app/go.mod
module example.test/app

go 1.22

require example.test/lib v0.0.0

replace example.test/lib => ../lib
//- app/main.go
package main

import (
	"example.test/lib/disk"
	"example.test/lib/port"
)

type ‹store›memory struct{}

func (memory) ‹load›Load() int { return 2 }

type truck struct{}

func (truck) Load(tons int) {}

func main() { println(port.Use(disk.Disk{}), port.Use(memory{})) }
"#,
    );
    let vet = "cd app && go vet . && GOOS=windows go vet .";

    let from_below = project.ask(&format!("rename {} Get", project.mark("disk"))).complete();
    works(&project, from_below.at(&project.marked("load")).content(), vet);
    renames(&project, "twin", "size", vet);
    project.ask("impls Store").complete().at(&project.marked("store"));

    project.ask(&format!("rename {} Text", project.mark("printed"))).is("partial");
    project.ask(&format!("callers {}", project.mark("printed"))).is("partial");
    project.ask("callers main").is("partial").notes(&["The program starts at"]);
}

#[test]
fn go_methods_that_only_an_assertion_or_a_template_names() {
    let project = served_by(
        "gopls",
        r#"
//- go.mod
module example.test/shop

go 1.22
//- page.tmpl
{{.‹shown›Label}}
//- main.go
package main

type Disk struct{}

func (Disk) ‹flush›Flush() {}

func (Disk) Label() string { return "disk" }

func main() {
	any(Disk{}).(interface{ ‹flush›Flush() }).‹flush›Flush()
}
"#,
    );

    renames(&project, "flush", "Sync", "go run .");
    let labelled = project.ask("rename Disk.Label Title").is("partial");
    assert_eq!(places(&labelled["unresolved"]), project.marked("shown"));
}

#[test]
fn cpp() {
    let project = served_by(
        "clangd",
        r#"
//- compile_flags.txt
-xc++
-std=c++17
//- pipe.h
#pragma once
struct ‹Pipe›Pipe {
  ‹Pipe›Pipe();
  explicit ‹Pipe,sized›Pipe(int ‹bore›bore);
  virtual ~‹Pipe›Pipe();
  virtual int ‹flow›flow() const;
};
struct Wide : ‹Pipe,base›Pipe {
  int ‹flow›flow() const override { return 2; }
};
int ‹pump›pump();
//- pipe.cpp
#include "pipe.h"
‹Pipe›Pipe::‹Pipe›Pipe() {}
‹Pipe›Pipe::‹Pipe›Pipe(int ‹bore›bore) { (void)‹bore›bore; }
‹Pipe›Pipe::~‹Pipe›Pipe() {}
int ‹Pipe›Pipe::‹flow›flow() const { return 1; }
int ‹pump›pump() { return 0; }
//- main.cpp
#include "pipe.h"
template <class T> T *make_unique(int size) { return new T(size); }
void drop(‹Pipe›Pipe *pipe) { ‹delete›delete pipe; }
int main() {
  drop(make_unique<‹Pipe,made›Pipe>(2));
#ifdef OTHER
  ‹pump,inactive›pump();
#endif
  return Wide().‹flow›flow() - 2;
}
"#,
    );
    let build = "c++ -DOTHER -fsyntax-only main.cpp pipe.cpp";

    for tag in ["Pipe", "flow", "bore", "pump"] {
        let answer = project.ask(&format!("rename {} Fresh", project.marked(tag).pop().unwrap()));
        works(&project, answer.complete().at(&project.marked(tag)).content(), build);
    }
    assert_eq!(places(&project.ask("refs pump")["unresolved"]), project.marked("inactive"));

    let made = call_sites(project.ask(&format!("callers {}", project.mark("sized"))).results());
    assert!(made.contains(&project.mark("made")), "{made:?}");
    let inherited = call_sites(project.ask("callers pipe.h:3").results());
    assert!(inherited.contains(&project.mark("base")), "{inherited:?}");
    project.write("local.cpp", "#include \"pipe.h\"\nvoid local() { Pipe pipe(1); }\n");
    let callees = project.ask("callees local").complete();
    assert_eq!(testkit::names(&callees["results"]), ["Pipe"]);
    let dropped = project.ask("callers ~Pipe").is("partial");
    assert_eq!(places(&dropped["unresolved"]), project.marked("delete"));
}

#[test]
fn what_an_attribute_or_a_template_calls_is_not_dead() {
    let project = served_by(
        "clangd",
        "
//- a.c
static void ‹release›release(int *held) { *held = 0; }
void work(void) { int held __attribute__((cleanup(‹release›release))) = 1; }
//- b.cpp
struct Latch { void lock() {} };
",
    );

    renames(&project, "release", "let_go", "cc -fsyntax-only a.c");
    project.ask("callers release").is("partial").notes(&["other than a call"]);
    project.ask("rename Latch.lock take").is("partial").notes(&["its library looks for"]);
}

#[test]
fn java() {
    let project = served_by(
        "jdtls",
        r#"
//- src/shop/Priced.java
package shop;

public interface Priced {
    int ‹price›price();
}
//- src/shop/Cart.java
package shop;

public class Cart implements Priced {
    public Cart() {}

    public int ‹price›price() {
        return 1;
    }
}
//- src/shop/Main.java
package shop;

public class Main {
    public static void main(String[] arguments) throws Exception {
        Priced priced = new Cart();
        Class.forName("shop.Cart");
        Cart.class.getMethod("‹price›price");
        System.exit(priced.‹price›price() - 1);
    }
}
"#,
    );
    let classes = project.outside.join("classes");
    let run = format!(
        "PATH=$JAVA_HOME/bin:$PATH; rm -rf {0}; javac -d {0} src/shop/*.java && java -cp {0} shop.Main",
        classes.display()
    );

    renames(&project, "price", "cost", &run);
    let moved = project.ask("rename src/shop/Cart.java:3 Basket").complete();
    works(&project, moved.content(), &format!("{run} && test -e src/shop/Basket.java"));
}

#[test]
fn a_call_in_a_template_that_overloads_share_keeps_a_rename_partial() {
    let project = served_by(
        "clangd",
        "//- a.cc\nint sum() { return 0; }\n\
         template <class A, class... B> int ‹symbol›sum(A a, B... b) { return a + ‹call›sum(b...); }\n\
         int main() { return sum(1, 2); }\n",
    );

    let answer = project.ask(&format!("rename {} add", project.mark("symbol")));

    let answer = answer.has_gap("unresolved", &["a.cc"]);
    assert!(testkit::places(&answer["unresolved"]).contains(&project.mark("call")));
}
