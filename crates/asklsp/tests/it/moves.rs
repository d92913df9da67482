//! `move`, judged by the compiler.

use testkit::{Project, process};

use crate::{project, served_by};

/// Applies a move, which must be complete, and then runs a command that must succeed.
#[track_caller]
fn apply(project: &Project, paths: &str, command: &str) {
    let answer = project.ask(&format!("move {paths}")).complete();
    assert_eq!(project.git("status --porcelain"), "");

    process::run(project.tool("git").arg("apply"), answer.content().as_bytes()).success();
    process::run(project.tool("sh").args(["-c", command]), b"").success();
    project.commit();
}

const PYTHON: &str = r#"
//- .gitignore
__pycache__
//- shop/__init__.py
//- shop/util.py
one = 1
//- shop/fee.py
from . import util


def flat() -> int:
    return util.one
//- main.py
from unittest import mock

import shop.fee
from shop import fee, util

with mock.patch("shop.fee.flat", lambda: 2):
    assert shop.fee.flat() + fee.flat() + util.one == 5
"#;

on_each_server!(python_still_runs: ty "ty", pyright "pyright");
fn python_still_runs(server: &str) {
    let project = served_by(server, PYTHON);

    apply(&project, "shop/fee.py shop/money/cost.py", "python3 main.py");
    // The server that tried the first patch is still running, and must see this new folder.
    apply(&project, "shop/util.py shop/base/", "python3 main.py");
    apply(&project, "shop store", "python3 main.py");
}

const TYPESCRIPT: &str = r#"
//- tsconfig.json
{"compilerOptions": {"strict": true, "module": "esnext", "moduleResolution": "bundler",
  "types": [], "noEmit": true, "paths": {"@/*": ["./src/*"]}}}
//- src/util.ts
export const one = 1;
//- src/fee.ts
import { one } from "./util";
export const fee = one;
//- src/cart/index.ts
import { fee } from "@/fee";
export const due = fee + (await import("../fee.js")).fee;
//- src/main.ts
export { due } from "./cart";
"#;

on_each_server!(typescript_still_compiles: typescript_native "typescript-native",
    typescript_language_server "typescript-language-server");
fn typescript_still_compiles(server: &str) {
    let project = served_by(server, TYPESCRIPT);

    apply(&project, "src/fee.ts src/money/", "tsc -p .");
    apply(&project, "src/cart src/buy/basket", "tsc -p .");
    assert!(project.read("src/buy/basket/index.ts").contains(r#""@/money/fee""#));
}

#[test]
fn a_bom_windows_line_ends_and_odd_paths_are_kept() {
    let project = served_by("typescript-native", TYPESCRIPT);
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes();
    project.write_encoded("src/é x.ts", "export * from \"./fee\";\n", windows);
    project.commit();

    apply(&project, "src/fee.ts src/prix-é/", "tsc -p .");

    assert_eq!(project.read("src/é x.ts"), "\u{feff}export * from \"./prix-é/fee\";\r\n");
}

const GO: &str = r#"
//- go.mod
module example.com/shop

go 1.22
//- main.go
package main

import "example.com/shop/cart"

func main() { println(cart.Flat() + cart.Total()) }
//- cart/cart.go
package cart

func Total() int { return Flat() }
//- cart/fee.go
package cart

func Flat() int { return 1 }
"#;

#[test]
fn go_still_builds() {
    let project = project(GO);

    apply(&project, "cart/fee.go money/", "go vet ./...");
    apply(&project, "cart buy/cart", "go vet ./...");
}

#[test]
fn what_only_the_compiler_sees_is_a_gap_with_its_line() {
    let project = project(GO);

    let answer = project.ask("move cart buy/internal/cart").has_gap("breaks", &["main.go"]);

    assert_eq!(answer["unresolved"][0]["line"], 3);
}

const RUST: &str = r#"
//- .gitignore
target
Cargo.lock
//- Cargo.toml
[package]
name = "shop"
version = "0.1.0"
edition = "2021"
//- src/lib.rs
pub mod cart;
//- src/cart.rs
/// Fees.
pub mod fee;

pub struct Cart;

pub fn total() -> u8 {
    fee::flat(Cart) + fee::RATE
}
//- src/cart/fee.rs
use super::Cart;

pub(super) const RATE: u8 = 1;

/// ```
/// shop::cart::fee::flat(shop::cart::Cart);
/// ```
pub fn flat(_: Cart) -> u8 {
    2
}
//- tests/it.rs
use shop::cart::{fee::flat, Cart};

#[test]
fn it() {
    assert_eq!(flat(Cart), 2);
}
"#;

#[test]
fn rust_still_passes_its_tests() {
    let project = project(RUST);
    project.trust();

    apply(&project, "src/cart/fee.rs src/money/cost.rs", "cargo test -q --offline");
    apply(&project, "src/cart.rs src/basket.rs", "cargo test -q --offline");
}

const C: &str = r#"
//- Makefile
check:
	cc -fsyntax-only src/main.c
//- src/util.h
enum { ONE = 1 };
//- src/fee.h
#include "util.h"
static inline int flat(void) { return ONE; }
//- src/main.c
#include "fee.h"
int main(void) { return flat(); }
"#;

#[test]
fn c_still_compiles() {
    let project = project(C);

    apply(&project, "src/fee.h src/money/", "make");
    apply(&project, "src/main.c app/", "make");
}

#[test]
fn what_is_ignored_or_behind_a_symlink_is_refused() {
    let project = project(PYTHON);
    project.write("__pycache__/old.py", "");
    std::os::unix::fs::symlink(&project.outside, project.root.join("link")).unwrap();

    project.ask("move __pycache__/old.py new.py").refused(&["ignored"]);
    project.ask("move main.py link/").refused(&["symlink"]);
    project.ask("move missing.py new.py").refused(&["there is no missing.py"]);
}
