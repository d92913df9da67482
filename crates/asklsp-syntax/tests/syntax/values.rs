//! Functions that are values, and declarations in comments.

use insta::assert_snapshot;

use crate::support::names;

#[test]
fn javascript_names_a_function_after_what_it_is_bound_to() {
    let text = r#"
res.status = function status(code) { g(); };
request.onabort = function handleAbort() {};
function View() { this.render = () => {}; list.forEach(function each() {}); foo({ on: { click() {} }, data: { a: 1 } }); }
View.prototype = { draw() {}, size: function () {} };
View.defaults = { lookup() {} };
View.plain = { a: 1 };
const api = { users: { list: () => {}, "get-one": function* () {}, "a b"() {}, [KEY]: () => {}, 404: () => {} }, none: {} };
table["key"] = () => {};
let late; late = () => {};
exports.limit = 5;
exports.api = api;
exports.a = exports.b = function () {};
exports.c = exports.d = void 0;
module.exports = wrap(async () => {});
/** @typedef {{a: string}} Options
 * @property {number} b */
/** @callback Done */
export default class extends Base { run() {} }
const K = class Inner {}; const Alias = K;
"#;
    assert_snapshot!(names("a.js", text), @r"
    method res.status
    method request.onabort
    method request.handleAbort
    function View
    function View.render
    function View.each
    field View.on
    method View.on.click
    impl View
    method View.draw
    method View.size
    field View.defaults
    method View.defaults.lookup
    constant api
    field api.users
    method api.users.list
    method api.users.get-one
    method api.users.a b
    method api.users.[KEY]
    method api.users.404
    method table.key
    variable late
    function late
    variable limit
    function a
    function b
    variable exports
    type Options
    type Done
    class default
    method default.run
    class K
    class Inner
    constant Alias
    ");
}

#[test]
fn a_function_may_be_called_by_an_underscore() {
    let text = r#"
@area.register
def _(shape): ...
_ = 1
"#;
    assert_eq!(names("a.py", text), "function _\n");
}

#[cfg(feature = "lua")]
#[test]
fn lua_has_keys_in_brackets_and_nested_tables() {
    let text = r#"
---@class foo.Bar
local M = { a = { b = function() end, ["c d"] = function() end } }
M.cfg = { on = function() end }
M["x"] = function() end
M.w = wrap(function() end)
function M:m() local f = function() end end
---@class Cart
local Cart = {}
"#;
    assert_snapshot!(names("a.lua", text), @r"
    type foo.Bar
    variable M
    field M.a
    function M.a.b
    function M.a.c d
    field M.cfg
    function M.cfg.on
    method M.x
    field M.w
    method M.m
    function M.m.f
    variable Cart
    ");
}

#[cfg(feature = "ruby")]
#[test]
fn ruby_has_accessors_and_aliases() {
    let text = r#"
class A
  attr_reader :x, :y
  def e; end
  alias f e
  define_method(:g) { 1 }
  H = { a: -> { 1 } }
end
P = Struct.new(:a) do
  def m; end
end
B = A
"#;
    assert_snapshot!(names("a.rb", text), @r"
    class A
    property A.x
    property A.y
    method A.e
    method A.f
    method A.g
    constant A.H
    function A.H.a
    class P
    method P.m
    constant B
    ");
}

#[cfg(feature = "php")]
#[test]
fn php_has_closures_and_magic_members() {
    let text = r#"
<?php
namespace A\B;
/** @method static bool has(array $x)
 * @property-read int $n */
class C {}
$f = function () {};
return ['k' => fn() => 1];
"#;
    assert_snapshot!(names("a.php", text), @r"
    module A.B
    method C.has
    property C.n
    class C
    function f
    function k
    ");
}

#[cfg(feature = "swift")]
#[test]
fn swift_has_operators() {
    let text = r#"
struct A { static func == (a: A, b: A) -> Bool { true }
 func put(x: Int) {} }
typealias B = A
"#;
    assert_snapshot!(names("a.swift", text), @r"
    struct A
    method A.==
    method A.put
    type B
    ");
}

#[cfg(feature = "csharp")]
#[test]
fn csharp_has_conversions_and_destructors() {
    let text = r#"
class A { public static implicit operator int(A a) => 1; Action f = () => G(); int x, y; ~A() {} }
"#;
    assert_snapshot!(names("a.cs", text), @r"
    class A
    method A.operator
    field A.f
    field A.x
    field A.y
    method A.~A
    ");
}

#[test]
fn a_name_in_a_string_or_a_comment_is_read_whole() {
    let text =
        "/** @typedef {object} Größe */\nObject.defineProperty(exports, 'lazy', { value: 1 });\n";
    assert_eq!(names("a.js", text), "type Größe\nvariable lazy\n");
}
