//! The languages behind Cargo features.

#![allow(unused_imports, reason = "every feature may be off")]

use insta::assert_snapshot;

use crate::support::render;

#[cfg(feature = "csharp")]
#[test]
fn csharp_has_properties_and_file_scoped_namespaces() {
    let text = r#"
using A = B.C;
namespace N.M.O;
/// Doc.
[Serializable] public class Box<T> : B.Base<T>, I {
    const int X = 1, Y = 2;
    public int Größe { get; set; } = 1;
    event Handler Changed;
    Box() : base() {}
    [Fact] void Runs() { a?.b<int>(new F(), $"é{x:N2}", @"v", 'c'); x++; a.b = 1; void Local() {} }
}
interface I { void F(); }
record R(int A) : Base(A);
enum E { On = 1 }
"#;
    assert_snapshot!(render("a.cs", text), @r"
    module N.M.O `namespace N.M.O`
    class N.M.O.Box `public class Box<T> : B.Base<T>, I` <Base <I doc `/// Doc.` decorators `[Serializable]`
    constant N.M.O.Box.X `const int X = 1, Y = 2;`
    constant N.M.O.Box.Y `const int X = 1, Y = 2;`
    property N.M.O.Box.Größe `public int Größe`
    field N.M.O.Box.Changed `event Handler Changed;`
    constructor N.M.O.Box.Box `Box() : base()`
    method N.M.O.Box.Runs `void Runs()` test decorators `[Fact]`
    function N.M.O.Box.Runs.Local `void Local()` local test
    interface N.M.O.I `interface I`
    method N.M.O.I.F `void F()` bodiless
    class N.M.O.R `record R(int A) : Base(A)` <Base
    field N.M.O.R.A `int A`
    enum N.M.O.E `enum E`
    variant N.M.O.E.On `On = 1`
    prose: `/// Doc.` `é` `:N2` `v` `c`
    imports: `using A = B.C;`
    aliases: C->A
    calls: Serializable base Fact b F
    writes: x b
    ");
}

#[cfg(feature = "ruby")]
#[test]
fn ruby_mixins_are_bases() {
    let text = r#"
require "set"
module A::B
  LIMIT = 1
  # Doc.
  class Box < Shapes::Base
    include Comparable
    def initialize(a) = 1
    def self.build; new; end
    def größe=(v)
      @size = "é#{inner(v)}z"
      a.b += 1
    end
  end
end
describe "Box" do
  it("opens") { run }
end
"#;
    assert_snapshot!(render("a.rb", text), @r#"
    module A.B `module A::B`
    constant A.B.LIMIT `LIMIT = 1` infers
    class A.B.Box `class Box < Shapes::Base` <Base <Comparable doc `# Doc.`
    constructor A.B.Box.initialize `def initialize(a)` infers
    method A.B.Box.build `def self.build` infers
    method A.B.Box.größe= `def größe=(v)` infers
    function Box `describe "Box"` local test
    function Box.opens `it("opens")` local test
    prose: `set` `# Doc.` `é` `z` `Box` `opens`
    imports: `require "set"`
    calls: require include inner b describe it
    writes: LIMIT @size b
    "#);
}

#[cfg(feature = "php")]
#[test]
fn php_markup_is_prose() {
    let text = r#"<p>hi</p><?php
namespace A\B;
use C\D as E;
require_once 'a.php';
/** Doc. */
#[Entity] class Box extends \B\Base implements I {
    use Sized;
    const LIMIT = 1;
    public int $größe = 1, $b;
    function __construct(private int $c) {}
    abstract function testOpens(): void;
}
enum Mode: int { case On = 1; }
function f() { $a->b("é $y {$z->w()}"); A::c(new \B\C()); $a->e = 1; }
"#;
    assert_snapshot!(render("a.php", text), @r"
    module A.B `namespace A\B`
    class Box `class Box extends \B\Base implements I` <Base <I <Sized doc `/** Doc. */` decorators `#[Entity]`
    constant Box.LIMIT `const LIMIT = 1;` infers
    field Box.größe `public int $größe = 1, $b;`
    field Box.b `public int $größe = 1, $b;`
    constructor Box.__construct `function __construct(private int $c)` infers
    field Box.c `private int $c`
    method Box.testOpens `abstract function testOpens(): void` bodiless test
    enum Mode `enum Mode: int`
    variant Mode.On `case On = 1;`
    function f `function f()` infers
    prose: `<p>hi</p>` `a.php` `/** Doc. */` `é`
    imports: `use C\D as E;` `require_once 'a.php';`
    aliases: D->E
    calls: Entity b w c C
    writes: e
    ");
}

#[cfg(feature = "kotlin")]
#[test]
fn kotlin_extensions_have_owners() {
    let text = r#"
import a.b.C as D
/** Doc. */
@Entity class Box<T>(val a: Int) : b.Base<T>(1), I by x {
    val größe: Int = 1
    val area get() = 1
    constructor() : this(1) {}
    @Test fun runs(): Int {
        val local = a.b<Int>("é $y z ${inner()}", 'c')
        a.c = 1
        d++
    }
    companion object {
        const val LIMIT = 1
    }
}
interface I {
    fun f()
}
enum class Mode { ON, OFF }
fun Box<Int>.twice() = 1
typealias T = Int
"#;
    assert_snapshot!(render("a.kt", text), @r"
    class Box `class Box<T>(val a: Int) : b.Base<T>(1), I by x` <Base <I doc `/** Doc. */` decorators `@Entity`
    field Box.a `val a: Int`
    field Box.größe `val größe: Int = 1`
    property Box.area `val area` infers
    constructor Box.constructor `constructor() : this(1)`
    method Box.runs `fun runs(): Int` test decorators `@Test`
    constant Box.LIMIT `const val LIMIT = 1` infers
    interface I `interface I`
    method I.f `fun f()` bodiless
    enum Mode `enum class Mode`
    variant Mode.ON `ON`
    variant Mode.OFF `OFF`
    method Box.twice `fun Box<Int>.twice()` infers
    type T `typealias T = Int`
    prose: `/** Doc. */` `é $` `z` `c`
    imports: `import a.b.C as D`
    aliases: C->D
    calls: Entity Base this Test b inner
    writes: c d
    ");
}

#[cfg(feature = "swift")]
#[test]
fn swift_extensions_are_impls() {
    let text = r#"
import Foundation
/// Doc.
@objc class Box<T>: Shapes.Base, I {
    let größe: Int = 1
    var b = 2, c = 3
    var area: Int { 1 }
    init(a: Int) {}
    @Test func runs() -> Int { let local = a.b("é \(inner()) z"); a.c = list[0]; return Foo<Int>(1) }
}
protocol P: Q { func f() }
enum Mode { case on, off(Int) }
struct S {}
extension Box: P { func f() {} }
typealias T = Int
"#;
    assert_snapshot!(render("a.swift", text), @r"
    class Box `class Box<T>: Shapes.Base, I` <Base <I doc `/// Doc.` decorators `@objc`
    field Box.größe `let größe: Int = 1`
    field Box.b `var b = 2, c = 3` infers
    field Box.c `var b = 2, c = 3` infers
    property Box.area `var area: Int`
    constructor Box.init `init(a: Int)`
    method Box.runs `func runs() -> Int` test decorators `@Test`
    interface P `protocol P: Q` <Q
    method P.f `func f()` bodiless
    enum Mode `enum Mode`
    variant Mode.on `case on, off(Int)`
    variant Mode.off `case on, off(Int)`
    struct S `struct S`
    impl Box `extension Box: P` <P
    method Box.f `func f()`
    type T `typealias T = Int`
    prose: `/// Doc.` `é` `z`
    imports: `import Foundation`
    calls: b inner Foo
    writes: c
    ");
}

#[cfg(feature = "lua")]
#[test]
fn lua_table_functions_have_owners() {
    let text = r#"
local json = require("json")
local M, n = {}, 1
-- Doc.
function M.a.f(x) local y = a.b("é", [[long]]); a:c(); x.y = 1 end
function M:g() return 1 end
local function h() return 1 end
M.i = function() return 1 end
local t = { j = function() return 1 end }
"#;
    assert_snapshot!(render("a.lua", text), @r#"
    variable M `local M, n = {}, 1` infers
    variable n `local M, n = {}, 1` infers
    method M.a.f `function M.a.f(x)` infers doc `-- Doc.`
    method M.g `function M:g()` infers
    function h `local function h()` infers
    method M.i `M.i = function()` infers
    variable t `local t = { j = function() return 1 end }` infers
    function t.j `j = function()` infers
    prose: `json` `-- Doc.` `é` `long`
    imports: `local json = require("json")`
    calls: require b c
    writes: json M n y y i t
    "#);
}

#[cfg(feature = "bash")]
#[test]
fn bash_expansions_are_code() {
    let text = r#"
source lib.sh
LIMIT=1
export name="é $b $(inner d) e"
# Doc.
greet() { local a='raw'; LANG=C run x; }
cat <<END
before $b after
END
"#;
    assert_snapshot!(render("a.sh", text), @r#"
    constant LIMIT `LIMIT=1` infers
    variable name `export name="é $b $(inner d) e"` infers
    function greet `greet()` doc `# Doc.`
    prose: `é` `e` `# Doc.` `raw` `before` `after`
    imports: `source lib.sh`
    calls: source inner run cat
    writes: LIMIT name a LANG
    "#);
}
