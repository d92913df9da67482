use super::dependents::affected;
use crate::{analysis::testing::Fixture, api::Gaps};

/// The files to check after one edit.
async fn after(fixture: &str, old: &str, new: &str) -> String {
    assert!(fixture.contains(old));
    let fixture = Fixture::changed(fixture, &fixture.replacen(old, new, 1));

    let outcome = fixture.run(async |scope, past| {
        let changes = past.history.changes(None).await?.take(&mut Gaps::new());
        let differences: Vec<_> = changes.differences.iter().collect();
        let family = differences[0].file().family(scope.config).unwrap();
        affected(scope, family, &differences).await
    });
    let mut names: Vec<_> =
        outcome.await.whole().files.iter().map(|file| file.name.to_string()).collect();
    names.sort();
    names.join(" ")
}

const PYTHON: &str = "
//- shop.py
class Cart:
    size: int
    def fill(self) -> None:
        self.items = [1]
def total(n: int) -> int:
    return 1
def other() -> None: ...
//- front.py
from shop import Cart as Basket, total
def make() -> Basket: ...
def count() -> int:
    return total(2)
//- far.py
from front import make
make().size
//- counter.py
from front import count
//- star.py
from shop import *
//- starred.py
from star import total
//- dotted.py
import shop
shop.other()
//- stranger.py
def total(): ...
";

#[tokio::test]
async fn an_edit_in_a_body_reaches_no_other_file() {
    assert_eq!(after(PYTHON, "return 1", "return 2").await, "shop.py");
}

#[tokio::test]
async fn a_signature_reaches_its_importers_through_a_star_and_stops_at_a_body() {
    let files = after(PYTHON, "n: int", "n: str").await;
    assert_eq!(files, "front.py shop.py star.py starred.py");
}

#[tokio::test]
async fn a_member_reaches_whoever_can_get_a_value_of_its_type() {
    for (old, new) in [("size: int", "size: str"), ("[1]", "['a']")] {
        assert_eq!(after(PYTHON, old, new).await, "far.py front.py shop.py star.py");
    }
}

#[tokio::test]
async fn a_module_s_member_is_followed_by_its_name() {
    assert_eq!(after(PYTHON, "other()", "other(n)").await, "dotted.py shop.py star.py");
}

#[tokio::test]
async fn a_module_that_is_passed_on_concerns_only_those_that_use_the_member_or_all_of_it() {
    let python = "
//- clock.py
def now() -> int: ...
def zone() -> str: ...
//- holder.py
import clock
//- again.py
from holder import clock as watch
//- uses.py
import again
again.watch.now()
//- uses_another.py
from again import watch
watch.zone()
//- keeps.py
from again import watch
kept = watch
//- far.py
from keeps import kept
//- stranger.py
'Of the watch, now.'
import again
class Guard:
    def __init__(self): self.watch = self.now
";
    let typescript = "
//- clock.ts
export function now(): number { return 1 }
export function zone(): string { return '' }
//- holder.ts
export * as watch from './clock'
//- uses.ts
import { watch } from './holder'
export function a(): void { watch.now() }
//- uses_another.ts
import { watch } from './holder'
export function b(): void { watch.zone() }
//- keeps.ts
import { watch } from './holder'
export type Keys = keyof typeof watch
";

    assert_eq!(after(python, "now()", "now(a)").await, "clock.py far.py keeps.py uses.py");
    assert_eq!(after(typescript, "now()", "now(a: 1)").await, "clock.ts keeps.ts uses.ts");
}

#[tokio::test]
async fn a_new_python_name_reaches_no_other_file_unless_one_spells_it() {
    let fixture = "
//- clock.py
def now() -> int: ...
//- keeps.py
import clock
kept = clock
//- far.py
from keeps import kept
kept.zone()
";

    assert_eq!(after(fixture, "def now", "def hour(): ...\ndef now").await, "clock.py");
    assert_eq!(
        after(fixture, "def now", "def zone(): ...\ndef now").await,
        "clock.py far.py keeps.py"
    );
}

#[tokio::test]
async fn a_comment_between_declarations_reaches_no_other_file_unless_it_is_a_pragma() {
    let python = "//- a.py\nx = 1\n\n# old\n\nprint('''\n# text\n''')\n//- b.py\nimport a\n";
    let typescript = "//- a.ts\nexport const x = 1\n// old\n//- b.ts\nimport './a'\n";

    assert_eq!(after(python, "# old", "# new\n#").await, "a.py");
    assert_eq!(after(python, "# old", "# type: ignore").await, "a.py b.py");
    assert_eq!(after(python, "# text", "# other").await, "a.py b.py");
    assert_eq!(after(typescript, "// old", "/* new */").await, "a.ts");
    assert_eq!(after(typescript, "// old", "// @jsxImportSource preact").await, "a.ts b.ts");
}

#[tokio::test]
async fn a_name_in_a_module_s_doc_string_passes_no_change_on() {
    let fixture = "
//- clock.py
def now() -> int: ...
//- front.py
'''Tells the time now.'''
from clock import now
def other() -> None: ...
//- far.py
from front import other
";

    assert_eq!(after(fixture, "now()", "now(a)").await, "clock.py front.py");
}

#[tokio::test]
async fn a_deleted_module_reaches_all_that_imported_it() {
    let files = after(PYTHON, "//- star.py\nfrom shop import *\n", "").await;
    assert_eq!(files, "starred.py");
}

const TYPESCRIPT: &str = r#"
//- make.ts
export default function make(n: number) {
  return 1;
}
export function typed(): number {
  return 2;
}
//- barrel.ts
export { default as build } from "./make";
//- use.ts
import { build } from "./barrel";
export const built = build(1);
//- far.ts
import { built } from "./use";
//- all.ts
import * as module from "./make";
console.log(module);
//- typed.ts
import { typed } from "./make";
//- globals.d.ts
interface Window { size: number }
"#;

#[tokio::test]
async fn an_inferred_type_carries_a_body_s_change_through_a_default_re_export() {
    let files = after(TYPESCRIPT, "return 1", "return ''").await;
    assert_eq!(files, "all.ts barrel.ts far.ts make.ts use.ts");
    assert_eq!(after(TYPESCRIPT, "return 2", "return 3").await, "make.ts");
}

#[tokio::test]
async fn a_global_declaration_reaches_every_file() {
    let files = after(TYPESCRIPT, "size: number", "size: string").await;
    assert_eq!(files.split(' ').count(), 7);
}

#[tokio::test]
async fn a_method_reaches_the_files_of_its_package_that_have_its_type() {
    let fixture = "
//- go.mod
module example.test/shop
//- cart.go
package shop
type Cart struct{}
//- methods.go
package shop
func (c *Cart) Size() int { return 1 }
//- make.go
package shop
func Make() Cart { return Cart{} }
//- use.go
package shop
var sized interface{ Len() int } = Make()
//- other.go
package shop
func Other() {}
";
    assert_eq!(after(fixture, "Size()", "Len()").await, "cart.go make.go methods.go use.go");
}

#[tokio::test]
async fn a_header_reaches_all_that_include_it() {
    let fixture = r#"
//- a.h
static int one(void) { return 1; }
//- b.h
#include "a.h"
//- b.c
#include "b.h"
//- c.c
int other;
"#;
    assert_eq!(after(fixture, "return 1", "return 2").await, "a.h b.c b.h");
}

#[tokio::test]
async fn with_no_rules_for_imports_every_file_sees_every_name() {
    let fixture = "
//- lib.php
<?php function greet() {}
//- index.php
<?php greet();
//- other.php
<?php function other() {}
";
    assert_eq!(after(fixture, "greet() {}", "hail() {}").await, "index.php lib.php");
}

#[tokio::test]
async fn a_dollar_is_part_of_a_name() {
    for name in ["$a", "a$", "$"] {
        let fixture = format!(
            "//- a.ts\nexport const {name}: number = 1;\n//- b.ts\nexport * from './a';\n\
             //- c.ts\nimport {{ {name} }} from './b';\n"
        );
        assert_eq!(after(&fixture, "number", "unknown").await, "a.ts b.ts c.ts", "{name}");
    }
}

/// Each edit, of `old` to `new`, can break the file `c`.
#[tokio::test]
async fn what_no_header_shows_can_still_be_part_of_a_surface() {
    let python = |text: &str| format!("//- a.py\n{text}\n//- c.py\nfrom a import K\n");
    let method =
        |body: &str| python(&format!("class K:\n    async def f(me) -> X:\n        {body}"));
    let module = |name: &str, text: &str| {
        format!("//- {name}\n{text}\n//- c.ts\nimport {{ K }} from './a';\n")
    };
    let global = |text: &str| format!("//- a.ts\n{text}\n//- c.ts\nexport const n = v;\n");
    let go = |text: &str| {
        format!(
            "//- go.mod\nmodule m\n//- a.go\npackage m\n{text}\n//- c.go\npackage m\nvar _ = K\n"
        )
    };
    let chain = |b: &str, c: &str| {
        format!("//- p/a.py\nz = 0\nv = 1\n//- p/__init__.py\n{b}\n//- c.py\n{c}\n")
    };

    for (fixture, old, new) in [
        (python("class K:\n    a: int\n    b: str"), "a: int\n    b: str", "b: str\n    a: int"),
        (python("from x import K\nfrom y import K"), "x import K\nfrom y", "y import K\nfrom x"),
        (python("if x:\n    pass\nK = 1"), "K = 1", "    K = 1"),
        (
            python("if x:\n    K = 1\n    pass\nelse:\n    pass"),
            "K = 1\n    pass\nelse:",
            "pass\nelse:\n    K = 1",
        ),
        (python("def __getattr__(name) -> int: ..."), "int", "str"),
        (python("K = 1  # type: int"), "int", "object"),
        (method("me.v = 1"), "1", "''"),
        (method("me.v: int"), "int", "str"),
        (method("with open(1) as me.v: f()"), "1", "2"),
        (method("for me.v in [1]: f()"), "1", "''"),
        (method("yield 1"), "yield 1", "f()"),
        (method("return 1"), "return 1", "..."),
        (chain("from .a import z", "import p\np.a.v"), "v = 1", "v = ''"),
        (chain("class K:\n    from .a import v", "from p import K"), "v = 1", "v = ''"),
        ("//- __builtins__.pyi\nv: int\n//- c.py\nv\n".into(), "int", "str"),
        (module("a.ts", "export enum K {\nA,\nB,\n}"), "A,\nB", "B,\nA"),
        (module("a.ts", "export namespace K { export const v = 1; }"), "1", "''"),
        (module("a.js", "/** @param {number} x */\nexport function K(x) {}"), "number", "string"),
        (
            module("a.js", "class T { v = 1 }\n/** @param {T} x */\nexport function K(x) {}"),
            "1",
            "''",
        ),
        (
            module(
                "a.ts",
                "import *  as x from './z';\nexport const K = x;\n//- z.ts\nexport let v = 1;",
            ),
            "1",
            "''",
        ),
        (global("const v = 1;"), "const", "export const"),
        (global("export {};\ndeclare global { const v: 1 }"), "declare global { const v: 1 }", ""),
        (global("/// <reference lib='dom' />\nexport const a = 1;"), "dom", "es5"),
        (python("from x import (J, var)").replace("import K", "import var"), ", var", ""),
        (chain("import p.a\nK = p", "from p import K"), "v = 1", "v = ''"),
        (module("a.js", "/** @type {T} */\nexport let K;"), "*/", "*/ let J;"),
        (module("a.js", "exports.K = 1;\nimport './z';\n//- z.js"), "import './z';", ""),
        (module("a.ts", "export {default as K} from './z';\n//- z.js\nexports.v = 1;"), "1", "''"),
        (
            global("import { a } from 'plug';\nimport { b } from 'b';"),
            "import { a } from 'plug';",
            "",
        ),
        (go("import \"m/v1\"\nvar K api.T"), "v1", "v2"),
        (go("const (\n\tA int = iota\n\tK\n)"), "int", "uint"),
        (go("const (\n\tA = iota\n\tK\n)"), "\tK", "\tB\n\tK"),
    ] {
        let files = after(&fixture, old, new).await;
        assert!(files.contains("c."), "{old} -> {new} in {fixture}");
    }
}

#[tokio::test]
async fn an_import_that_another_file_has_too_brings_in_no_globals() {
    let fixture = "//- a.ts\nimport { x } from 'x';\n//- b.ts\nimport { y } from 'y';\n//- c.ts\nexport {};\n";

    assert_eq!(after(fixture, "'x';", "'x';\nimport { y } from 'y';").await, "a.ts");
}

#[tokio::test]
async fn an_import_that_two_files_gain_at_once_may_bring_in_globals() {
    let old = "import 'x';\n//- b.ts\nimport 'x';\n";
    let fixture = format!("//- a.ts\n{old}//- c.ts\nexport {{}};\n");
    let new = old.replace("'x';", "'x';\nimport { y } from 'y';");

    assert_eq!(after(&fixture, old, &new).await, "a.ts b.ts c.ts");
}

#[tokio::test]
async fn a_component_depends_on_what_it_imports() {
    let fixture = "
//- shop.ts
export function total(n: number): number { return 1; }
//- Cart.vue
<script>import { total } from './shop'</script>
//- Page.svelte
<script>import Cart from './Cart.vue'</script>
//- Other.astro
<p>total</p>
";
    assert_eq!(after(fixture, "n: number", "n: string").await, "Cart.vue Page.svelte shop.ts");
    assert_eq!(after(fixture, "return 1", "return 2").await, "shop.ts");
}

#[tokio::test]
async fn kotlin_depends_on_the_java_that_it_imports() {
    let fixture = "
//- shop/Cart.java
package shop;
public class Cart { public void add(int n) {} }
//- app/Main.kt
package app
import shop.Cart
fun main() = Cart().add(1)
";
    assert_eq!(after(fixture, "int n", "String n").await, "app/Main.kt shop/Cart.java");
}

const JAVA: &str = "
//- shop/Cart.java
package shop;
import java.util.List;
public class Cart {
    public static final int MAX = 9;
    private static class Line {}
    int size;
    public int add(int n) { return n; }
    public List<String> names() { return null; }
    public void close() {}
}
//- shop/Big.java
package shop;
class Big extends Cart implements Adder {}
//- shop/Rule.java
package shop;
public interface Rule { boolean holds(int n); }
//- shop/Size.java
package shop;
public enum Size { S, M }
//- shop/Till.java
package shop;
public class Till {
    private static final int HALF = Cart.MAX / 2;
    public static final int LIMIT = HALF;
    private Rule rule;
    public Cart cart() { return null; }
    public void obey(Rule rule) {}
    public Size largest() { return null; }
    public void ring() {}
}
//- app/Adds.java
class Adds { int one(shop.Till till) { return till.cart().add(1); } }
//- app/Lambda.java
class Lambda { void set(shop.Till till) { till.obey(n -> true); } }
//- app/Limits.java
class Limits { void pick(int n) { switch (n) { case 3: case shop.Till.LIMIT: } } }
//- app/Lists.java
class Lists { void all(shop.Till till) { till.cart().names(); } }
//- app/Local.java
class Local { void make() { class Small extends shop.Cart implements Adder {} } }
//- app/Rings.java
class Rings { void once(shop.Till till, int rule) { till.ring(); } }
//- app/Switches.java
class Switches { int of(shop.Till till) { return switch (till.largest()) { case S, M -> 1; }; } }
";

async fn java_after(fixture: &str, old: &str, new: &str) -> String {
    after(fixture, old, new).await.replace(".java", "").replace("app/", "").replace("shop/", "")
}

#[tokio::test]
async fn a_java_member_concerns_only_those_that_spell_it_and_subclasses() {
    for (old, new, expected) in [
        ("add(int n)", "add(long n)", "Adds Local Big Cart"),
        ("int size", "long size", "Local Big Cart"),
        ("class Line", "class Row", "Cart"),
        ("MAX = 9", "MAX = 6", "Limits Local Big Cart Till"),
        ("import java.util.List;", "", "Lists Local Big Cart"),
    ] {
        assert_eq!(java_after(JAVA, old, new).await, expected, "{old}");
    }
}

#[tokio::test]
async fn what_java_uses_with_no_word_of_it_concerns_all_that_can_get_its_type() {
    let holders_of_a_cart = "Adds Limits Lists Local Big Cart Till";
    for (old, new, expected) in [
        ("close()", "close() throws Exception", holders_of_a_cart),
        ("public class Cart", "public final class Cart", holders_of_a_cart),
        ("holds(int n);", "holds(int n); void more();", "Lambda Rule Till"),
        ("S, M }", "S, M, L }", "Switches Size Till"),
    ] {
        assert_eq!(java_after(JAVA, old, new).await, expected, "{old}");
    }

    let of_abstract = JAVA.replace("public class Cart", "public abstract class Cart");
    assert_eq!(java_after(&of_abstract, "add(int n)", "add(long n)").await, holders_of_a_cart);
}

#[tokio::test]
async fn no_user_of_a_class_that_lombok_adds_to_is_ruled_out() {
    let with_getters = JAVA.replace("public class Till", "@lombok.Getter public class Till");
    assert!(java_after(&with_getters, "holds(int n)", "holds(long n)").await.contains("Rings"));
}

#[tokio::test]
async fn an_assertion_that_a_go_type_has_an_interface_passes_no_change_on() {
    let fixture = "
//- go.mod
module shop
//- cart.go
package shop
type Cart struct{}
var _ = 1
//- checks.go
package shop
var _ any = Cart{}
var (
    _ any = (*Cart)(nil)
)
const (
    _ = iota
    First
)
//- till.go
package shop
var Till = 1
";
    assert_eq!(after(fixture, "var _ = 1", "var _ = 2").await, "cart.go");
    assert_eq!(after(fixture, "struct{}", "struct{ n int }").await, "cart.go checks.go");
    assert!(after(fixture, "_ = iota", "_ = iota + 1").await.contains("till.go"));
}

#[tokio::test]
async fn a_computed_import_carries_no_types() {
    let fixture = "
//- plugins/__init__.py
//- plugins/tax.py
def rate(n: int): ...
//- loader.py
import importlib
computed = importlib.import_module(f'plugins.{input()}')
//- direct.py
import importlib
spelled = importlib.import_module('plugins.tax')
";
    assert_eq!(after(fixture, "n: int", "n: str").await, "direct.py plugins/tax.py");
}

#[tokio::test]
async fn a_header_s_comments_and_blank_lines_reach_no_other_file() {
    let fixture = "
//- a.h
// Adds.
int add(int);
#define TWICE(x) \\
    add(add(x))
static const char *help = R\"(one
// two
)\";
//- a.cpp
#include \"a.h\"
";
    for (old, new) in [("Adds.", "Sums."), ("int add", "\n/* One\n\n more. */\n\nint add")] {
        assert_eq!(after(fixture, old, new).await, "a.h");
    }
    for (old, new) in [
        ("int add", "// int add"),
        ("    add(add", "\n    add(add"),
        ("    add(add", "// Why.\n    add(add"),
        ("// Adds.", "// Adds. \\"),
        ("// two", "// three"),
        ("// two", "\n// two"),
    ] {
        assert_eq!(after(fixture, old, new).await, "a.cpp a.h", "{new}");
    }
}
