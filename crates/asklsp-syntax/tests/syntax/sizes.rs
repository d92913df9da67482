//! Shapes of input that overflow the stack of a recursive analysis, or stall a quadratic one.

use crate::support::{check_invariants, grammar};

#[test]
fn deep_nesting_is_analysed_to_the_bottom() {
    let text = format!("x = {}1{};", "f(".repeat(20_000), ")".repeat(20_000));
    assert_eq!(grammar("a.js").parse(&text).calls.len(), 20_000);

    let text = format!("{}{}", "mod a { ".repeat(10_000), "}".repeat(10_000));
    let syntax = grammar("a.rs").parse(&text);
    check_invariants(&syntax, &text);
    assert_eq!(syntax.qualified(9_999).len(), 19_999);
}

#[test]
fn a_long_chain_has_a_call_for_each_link() {
    let text = format!("a{}\n", ".f()".repeat(20_000));
    assert_eq!(grammar("a.py").parse(&text).calls.len(), 20_000);
}

#[test]
fn one_line_can_declare_thousands_of_names() {
    let names: Vec<_> = (0..20_000).map(|n| format!("v{n} = {n}")).collect();
    for (file, keyword) in [("a.js", "var"), ("a.c", "int")] {
        let text = format!("{keyword} {};", names.join(", "));
        let syntax = grammar(file).parse(&text);
        check_invariants(&syntax, &text);
        assert_eq!(syntax.symbols.len(), 20_000);
    }
}
