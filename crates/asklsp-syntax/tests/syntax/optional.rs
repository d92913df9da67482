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

#[cfg(feature = "dart")]
#[test]
fn dart_has_named_constructors_and_mixins() {
    let text = r#"
import 'package:a/b.dart' as b show C;
/// Doc.
@immutable
abstract class Box<T> extends b.Base<T> with M implements I, J {
  static const limit = 1, other = 2;
  final int size;
  Box(this.size) : super();
  const Box.empty();
  factory Box.of(int n) => Box(n);
  int get area => size * 2;
  set area(int v) { count = v; a.b += 1; i++; }
  void open();
  @override
  String label() { var x = f(1); return 'é $size ${a.g(k: 1)}z'; }
}
mixin M on I {}
enum E { on, off }
extension Twice on int { int twice() => new Box(2).size; }
typedef Id = String;
final top = 1;
int plain = 2;
extension type Date._(int days) implements I { operator +(o) => 1; bool get withTime => true; }
void main() { test('opens', () { a?.run(); a..go(); }); void local() {} }
"#;
    assert_snapshot!(render("a.dart", text), @r#"
    class Box `abstract class Box<T> extends b.Base<T> with M implements I, J` <Base <M <I <J doc `/// Doc.` decorators `@immutable`
    constant Box.limit `static const limit = 1, other = 2;` infers
    constant Box.other `static const limit = 1, other = 2;` infers
    field Box.size `final int size;`
    constructor Box.Box `Box(this.size) : super()` bodiless
    constructor Box.empty `const Box.empty()` bodiless
    constructor Box.of `factory Box.of(int n)`
    property Box.area `int get area`
    property Box.area `set area(int v)`
    method Box.open `void open()` bodiless
    method Box.label `String label()` decorators `@override`
    trait M `mixin M on I` <I
    enum E `enum E`
    variant E.on `on`
    variant E.off `off`
    class Twice `extension Twice on int`
    method Twice.twice `int twice()`
    type Id `typedef Id = String;`
    variable top `final top = 1;` infers
    variable plain `int plain = 2;`
    class Date `extension type Date._(int days) implements I` <I
    method Date.+ `operator +(o)`
    property Date.withTime `bool get withTime`
    function main `void main()`
    function main.opens `test('opens',` local test
    function main.local `void local()` local
    prose: `package:a/b.dart` `/// Doc.` `é` `z` `opens`
    imports: `import 'package:a/b.dart' as b show C;`
    calls: Box f g Box test run go
    writes: count b i
    "#);
}

#[cfg(feature = "elixir")]
#[test]
fn in_elixir_a_definition_is_no_call() {
    let text = r#"
defmodule Shop.Box do
  @moduledoc "Doc."
  alias Shop.Cart, as: C
  @limit 4
  defstruct size: 1
  @type t :: integer
  @spec open(t) :: t
  # Doc.
  def open(box) when is_map(box), do: Cart.add(box, "é#{inner(box)}z")
  defp empty? do
    x = ~s(hi) |> run
    Enum.map(x, fn y -> &go/1 end)
  end
  test "opens" do :ok end
end
defimpl Size, for: Box do end
"#;
    assert_snapshot!(render("a.ex", text), @r#"
    module Shop.Box `defmodule Shop.Box`
    constant Shop.Box.limit `@limit 4`
    type Shop.Box.t `@type t :: integer`
    function Shop.Box.open `def open(box) when is_map(box),` decorators `@spec open(t) :: t # Doc.`
    function Shop.Box.empty? `defp empty?`
    function Shop.Box.opens `test "opens"` local test
    impl Box `defimpl Size, for: Box` <Size
    prose: `Doc.` `# Doc.` `é` `z` `hi` `opens`
    imports: `alias Shop.Cart, as: C`
    calls: is_map add inner run map test
    "#);
}

#[cfg(feature = "hcl")]
#[test]
fn hcl_blocks_go_by_their_labels() {
    let text = r#"
# Doc.
resource "aws_vpc" "main" {
  cidr = "é${var.size}z"
  tags = { Name = lower(local.name) }
  lifecycle { x = 1 }
}
variable "size" { default = <<T
hi
T
}
locals { name = aws_vpc.main.id }
top = 1
"#;
    assert_snapshot!(render("a.tf", text), @r#"
    struct aws_vpc.main `resource "aws_vpc" "main"` doc `# Doc.`
    variable size `variable "size" { default = <<T`
    variable name `name = aws_vpc.main.id`
    variable top `top = 1`
    prose: `# Doc.` `é` `z` `hi`
    calls: lower
    "#);
}

#[cfg(feature = "scala")]
#[test]
fn the_parameters_of_a_scala_case_class_are_fields() {
    let text = r#"
package shop.boxes
import a.{B => C, D}
import a.E as F
/** Doc. */
@deprecated case class Box[T](size: Int) extends shapes.Base[T](1) with I {
  val limit = 4
  var (a, b) = pair
  def open(n: Int): Unit = { val x = f[Int](n); a = 1; b += 1; a.g(s"é$size ${h(1)}z", "p", 'c'); xs map g; new K(k = 1); xs.map(y => y) }
  def close(): Unit
  type Id = String
}
class P(val n: Int, m: Int)
trait I { val n: Int }
object Box:
  given ord: Ord[Box] = make
enum E:
  case On, Off
  case Big(n: Int)
extension (n: Int) def twice = n
"#;
    assert_snapshot!(render("a.scala", text), @r#"
    class Box `case class Box[T](size: Int) extends shapes.Base[T](1) with I` <Base <I doc `/** Doc. */` decorators `@deprecated`
    field Box.size `size: Int`
    field Box.limit `val limit = 4` infers
    field Box.a `var (a, b) = pair` infers
    field Box.b `var (a, b) = pair` infers
    method Box.open `def open(n: Int): Unit`
    method Box.close `def close(): Unit` bodiless
    type Box.Id `type Id = String`
    class P `class P(val n: Int, m: Int)`
    field P.n `val n: Int`
    trait I `trait I`
    field I.n `val n: Int`
    class Box `object Box`
    field Box.ord `given ord: Ord[Box] = make`
    enum E `enum E`
    variant E.On `On`
    variant E.Off `Off`
    variant E.Big `Big(n: Int)`
    function twice `def twice` infers
    prose: `/** Doc. */` `é` `z` `p` `c`
    imports: `import a.{B => C, D}` `import a.E as F`
    aliases: B->C E->F
    calls: f g h map K map
    writes: a b k
    "#);
}

#[cfg(feature = "zig")]
#[test]
fn zig_types_are_constants() {
    let text = r#"
const std = @import("std");
/// Doc.
pub const Box = struct {
    size: u32 = 1,
    const limit = 4;
    pub fn open(self: *Box) void { self.size += 1; var x = f("é\n", 'c', .{ .k = 1 }); x = std.mem.len(x); }
};
const E = enum { on, off };
const U = union(enum) { a: u8 };
const Err = error{ Bad };
var count: u32 = 0;
extern fn ext() void;
fn List(comptime T: type) type { return struct { items: T, fn add() void {} }; }
test "opens" { try run(); const s =
    \\multi
; }
"#;
    assert_snapshot!(render("a.zig", text), @r#"
    struct Box `pub const Box` infers doc `/// Doc.`
    field Box.size `size: u32 = 1`
    constant Box.limit `const limit = 4;` infers
    method Box.open `pub fn open(self: *Box) void`
    enum E `const E` infers
    variant E.on `on`
    variant E.off `off`
    struct U `const U` infers
    field U.a `a: u8`
    enum Err `const Err` infers
    variant Err.Bad `Bad`
    variable count `var count: u32 = 0;`
    function ext `extern fn ext() void` bodiless
    function List `fn List(comptime T: type) type`
    function List.add `fn add() void` local escapes
    function opens `test "opens"` local test
    prose: `std` `/// Doc.` `é\n` `c` `opens` `\\multi`
    imports: `const std = @import("std");`
    calls: f len run
    writes: size x
    "#);
}
