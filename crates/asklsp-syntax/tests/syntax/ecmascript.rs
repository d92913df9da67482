use insta::assert_snapshot;

use crate::support::render;

#[test]
fn typescript_declarations_take_in_export_and_decorators() {
    let text = r#"
/** A shape. */
@sealed
export abstract class Square<T> extends geo.Shape<T> implements Area, x.Named<T> {
  @observe size: { width: number } = 1;
  #größe = 2;
  onClick = (event): void => {};
  constructor(private readonly side: number, plain: string) {}
  @memo({ key() {} })
  get area(): number { const local = 1; function inner() {} }
  abstract draw(): void;
}
export interface Area extends Base<T> { unit: string; area(options: { exact: boolean }): number }
export function scale(a: number): number;
export function scale(a) {}
export const twice = async (n: number) => n * 2, limit: number = 1;
let { a, b: [c, ...d], e = 1 } = source;
const api = { get() {}, put: () => {}, plain: 1 };
type Point = { x: number };
enum Colour { Red, Green = 2 }
namespace A.B { export const inside = 1; }
declare function ambient(): void;
declare global { var flag: boolean }
for (let i = 0; ; i++) { const hidden = 1; }
describe("Square", () => { it.only(`has an área`, async () => {}); });
"#;
    assert_snapshot!(render("a.ts", text), @r#"
    class Square `export abstract class Square<T> extends geo.Shape<T> implements Area, x.Named<T>` <Shape <Area <Named doc `/** A shape. */` decorators `@sealed`
    field Square.size `size: { width: number } = 1` decorators `@observe`
    field Square.#größe `#größe = 2` infers
    method Square.onClick `onClick = (event): void =>`
    constructor Square.constructor `constructor(private readonly side: number, plain: string)` infers
    field Square.side `private readonly side: number`
    property Square.area `get area(): number` decorators `@memo({ key() {} })`
    method Square.key `key()` local infers
    function Square.area.inner `function inner()` local infers
    method Square.draw `abstract draw(): void` bodiless
    interface Area `export interface Area extends Base<T>` <Base
    field Area.unit `unit: string`
    method Area.area `area(options: { exact: boolean }): number` bodiless
    function scale `export function scale(a: number): number` bodiless
    function scale `export function scale(a)` infers
    function twice `twice = async (n: number) =>` infers
    constant limit `limit: number = 1`
    variable a `let { a, b: [c, ...d], e = 1 } = source;` infers
    variable c `let { a, b: [c, ...d], e = 1 } = source;` infers
    variable d `let { a, b: [c, ...d], e = 1 } = source;` infers
    variable e `let { a, b: [c, ...d], e = 1 } = source;` infers
    constant api `const api = { get() {}, put: () => {}, plain: 1 };` infers
    method api.get `get()` infers
    method api.put `put: () =>` infers
    type Point `type Point = { x: number };`
    field Point.x `x: number`
    enum Colour `enum Colour`
    variant Colour.Red `Red`
    variant Colour.Green `Green = 2`
    module A.B `namespace A.B`
    constant A.B.inside `export const inside = 1;` infers
    function ambient `declare function ambient(): void` bodiless
    module global `declare global`
    variable global.flag `var flag: boolean`
    function Square `describe("Square", () =>` local test
    function Square.has an área `it.only(`has an área`, async () =>` local test
    prose: `/** A shape. */` `Square` `has an área`
    calls: sealed observe memo describe only
    writes: i
    shorthands: a e
    "#);
}

#[test]
fn imports_and_exports_keep_track_of_names() {
    let text = r#"
import main, { a as b, default as c, type D } from "m";
import * as all from "n";
import old = require("o");
export { e as f } from "p";
export default function run() { new ns.Thing<T>(tag`é ${inner("s")} t`, /re/g); a?.b!(); x.y = { z }; }
"#;
    assert_snapshot!(render("a.ts", text), @r#"
    function run `export default function run()` infers
    prose: `m` `n` `o` `p` `é` `s` `t` `re` `g`
    imports: `import main, { a as b, default as c, type D } from "m";` `import * as all from "n";` `import old = require("o");` `export { e as f } from "p";`
    aliases: a->b default->c e->f
    default imports: `main` `c` `old`
    default export: `run`
    calls: Thing tag inner b
    writes: y
    shorthands: z
    "#);
}

#[test]
fn commonjs_counts_as_imports_and_exports() {
    let text = r#"
const fs = require("fs");
const { a: b, c } = require("m"), kept = 1;
const d = require("n").e;
require("o");
class A extends B { field = 1; handler = () => {}; static *items() {} }
A.prototype.old = function () {};
exports.named = () => {};
module.exports = function main() {};
"#;
    assert_snapshot!(render("a.cjs", text), @r#"
    constant kept `kept = 1` infers
    class A `class A extends B` <B
    field A.field `field = 1` infers
    method A.handler `handler = () =>` infers
    method A.items `static *items()` infers
    method A.old `A.prototype.old = function ()` infers
    function named `exports.named = () =>` infers
    function main `module.exports = function main()` infers
    prose: `fs` `m` `n` `o`
    imports: `const fs = require("fs");` `{ a: b, c } = require("m")` `const d = require("n").e;` `require("o");`
    aliases: a->b e->d
    default imports: `fs`
    default export: `main`
    calls: require require require require
    writes: old named exports
    shorthands: c
    "#);
}

#[test]
fn jsx_components_are_calls_and_their_text_is_prose() {
    let text = r#"
const App = () => <ui.Page title="é">Hello Name {name}<div /><Name /></ui.Page>;
export default App;
"#;
    assert_snapshot!(render("a.tsx", text), @r"
    function App `const App = () =>` infers
    prose: `é` `Hello Name`
    default export: `App`
    calls: Page Name
    ");
}

#[test]
fn javascript_files_may_hold_jsx() {
    let text = r#"
export default { mounted() { return <Item>text</Item>; } };
"#;
    assert_snapshot!(render("a.js", text), @r"
    method mounted `mounted()` infers
    prose: `text`
    calls: Item
    ");
}

#[test]
fn an_unclosed_bracket_spares_later_top_level_declarations() {
    let text = r#"
class A {
  broken() { const x = this. }
  after() {}
}
function unclosed() {
  call(1,
function last() {}
"#;
    assert_snapshot!(render("a.ts", text), @r"
    class A `class A`
    method A.broken `broken()` infers
    method A.after `after()` infers
    function unclosed `unclosed` bodiless
    function last `function last()` infers
    ");
}
