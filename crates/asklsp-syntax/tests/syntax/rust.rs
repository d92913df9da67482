use insta::assert_snapshot;

use crate::support::render;

#[test]
fn items_nest_and_impls_are_named_after_their_type() {
    let text = r#"
//! The crate.
/// A shape.
#[derive(Debug)]
pub struct Square<T> { pub side: T, größe: u8 }
struct Metres(f64);
enum Shape { Dot, Line { length: u8 }, Code = 3 }
pub trait Area: Sized + fmt::Debug + 'static {
    type Unit;
    const SIDES: u8;
    fn area(&self) -> f64;
}
impl<T> shapes::Area for &geo::Square<T> where T: Copy {
    fn area(&self) -> f64 {
        const LOCAL: u8 = 1;
        fn helper() {}
    }
}
impl Area for [u8] {}
impl !Send for Metres {}
static COUNT: u8 = 0; // trailing
type Pair = (u8, u8);
macro_rules! twice { ($e:expr) => { $e; $e }; }
#[cfg(test)]
mod tests { fn helper() {} }
#[tokio::test]
// Between.
async fn runs() {}
#[cfg(not(test))]
mod real;
"#;
    assert_snapshot!(render("a.rs", text), @r"
    struct Square `pub struct Square<T>` doc `/// A shape.` decorators `#[derive(Debug)]`
    field Square.side `pub side: T`
    field Square.größe `größe: u8`
    struct Metres `struct Metres(f64)`
    enum Shape `enum Shape`
    variant Shape.Dot `Dot`
    variant Shape.Line `Line { length: u8 }`
    field Shape.Line.length `length: u8`
    variant Shape.Code `Code = 3`
    trait Area `pub trait Area: Sized + fmt::Debug + 'static` <Sized <Debug
    type Area.Unit `type Unit;`
    constant Area.SIDES `const SIDES: u8;`
    method Area.area `fn area(&self) -> f64` bodiless
    impl Square `impl<T> shapes::Area for &geo::Square<T> where T: Copy` <Area
    method Square.area `fn area(&self) -> f64`
    function Square.area.helper `fn helper()` local
    impl [u8] `impl Area for [u8]` <Area
    impl Metres `impl !Send for Metres`
    variable COUNT `static COUNT: u8 = 0;`
    type Pair `type Pair = (u8, u8);`
    macro twice `macro_rules! twice`
    module tests `mod tests` test decorators `#[cfg(test)]`
    function tests.helper `fn helper()` test
    function runs `async fn runs()` test decorators `#[tokio::test] // Between.`
    module real `mod real` decorators `#[cfg(not(test))]`
    prose: `//! The crate. /// A shape.` `// trailing` `// Between.`
    calls: not
    ");
}

#[test]
fn calls_are_found_in_macros_and_format_arguments_are_code() {
    let text = r##"
pub use a::{b as c, d};
fn f<'a>(s: &'a str) {
    let Point { x, .. } = Point { y, z: parse::<u8>(r#"a "b" {c}"#) };
    self.count += a::B::new().run('"', b'x');
    println!("é {name:>width$} {{no}} {0} {:?}\n", g(h, (1)), vec![i.j()]); /* k() /* l */ m */
}
"##;
    assert_snapshot!(render("a.rs", text), @r#"
    function f `fn f<'a>(s: &'a str)`
    prose: `a "b" {c}` `"` `x` `é {` `:>` `$} {{no}} {0} {:?}\n` `/* k() /* l */ m */`
    imports: `pub use a::{b as c, d};`
    aliases: b->c
    calls: parse new run println g vec j
    writes: count
    shorthands: x y
    "#);
}

#[test]
fn an_unclosed_bracket_spares_later_top_level_declarations() {
    let text = r#"
impl A {
    fn broken(&self) { let x = self. }
    fn after(&self) {}
}
fn unclosed() {
    call(1,
fn last() {}
"#;
    assert_snapshot!(render("a.rs", text), @r"
    impl A `impl A`
    method A.broken `fn broken(&self)`
    function unclosed `unclosed` bodiless
    function last `fn last()`
    calls: after
    ");
}
