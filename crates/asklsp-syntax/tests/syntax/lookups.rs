use std::path::Path;

use asklsp_syntax::{Grammar, Syntax};
use asklsp_text::words;

use crate::support::{check_invariants, grammar};

fn offset(text: &str, needle: &str) -> u32 {
    text.find(needle).unwrap() as u32
}

fn name_and_family(file: &str) -> Option<(&'static str, &'static str)> {
    let grammar = Grammar::for_path(Path::new(file))?;
    Some((grammar.name(), grammar.family()))
}

/// The qualified name of the symbol that encloses `needle`.
fn enclosing(syntax: &Syntax, text: &str, needle: &str) -> Option<String> {
    let index = syntax.enclosing(offset(text, needle))?;
    Some(syntax.qualified(index))
}

/// Whether `name` may be declared at each place where it stands.
fn may_declare(file: &str, text: &str) -> Vec<bool> {
    words::occurrences(text, "name").map(|name| grammar(file).may_declare(text, name)).collect()
}

#[test]
fn a_grammar_is_chosen_by_extension_or_file_name() {
    assert_eq!(name_and_family("include/a.h"), Some(("cpp", "c")));
    assert_eq!(name_and_family("a.d.mts"), Some(("typescript", "typescript")));
    assert_eq!(name_and_family("a.jsx"), Some(("javascript", "typescript")));
    assert_eq!(name_and_family("SConstruct"), Some(("python", "python")));
    assert_eq!(name_and_family("notes.txt"), None);
    assert_eq!(name_and_family("rs"), None);
}

#[test]
fn the_enclosing_symbol_is_the_innermost() {
    let text = "impl Square { fn area() { here } /* gap */ fn side() {} } // outside";
    let syntax = grammar("a.rs").parse(text);

    assert_eq!(enclosing(&syntax, text, "here").as_deref(), Some("Square.area"));
    assert_eq!(enclosing(&syntax, text, "gap").as_deref(), Some("Square"));
    assert_eq!(enclosing(&syntax, text, "outside"), None);
    assert_eq!(syntax.declared_at(offset(text, "Square")), None);
    assert_eq!(syntax.declared_at(offset(text, "rea")), Some(1));
    assert_eq!(syntax.container(1).as_deref(), Some("Square"));
    assert_eq!(syntax.container(0), None);
}

#[test]
fn a_symbol_can_enclose_one_that_is_not_its_member() {
    let text = "class A { constructor(private side: number) { here } }";
    let syntax = grammar("a.ts").parse(text);

    assert_eq!(enclosing(&syntax, text, "number").as_deref(), Some("A.side"));
    assert_eq!(enclosing(&syntax, text, "here").as_deref(), Some("A.constructor"));
}

#[test]
fn marks_are_looked_up_by_offset() {
    let text = "import os\ntotal = run('arg')\n";
    let syntax = grammar("a.py").parse(text);
    assert!(syntax.is_import(offset(text, "os")) && !syntax.is_import(offset(text, "total")));
    assert!(syntax.is_prose(offset(text, "arg")) && !syntax.is_prose(offset(text, "'")));
    assert!(syntax.is_call(offset(text, "run")) && !syntax.is_call(offset(text, "total")));
    assert!(syntax.is_write(offset(text, "total")) && !syntax.is_write(offset(text, "run")));
}

#[test]
fn the_prefilter_rules_out_common_uses() {
    for (file, text) in [
        ("a.py", "from a import (\n    b,\n    name,\n)\nx.name = f(a, name)\nname(1)\ny = name\n"),
        ("a.rs", "use a::{b, name};\nfn f(x: name) {\n    name(1);\n    x.name = name::new();\n}"),
        ("a.ts", "import { name } from 'a';\nx.name(new name(), f(name));"),
        ("a.go", "x := a.name(b, name)\nreturn name{}"),
        ("a.c", "x = name(a->name);\nname->b = 1;"),
    ] {
        assert!(!may_declare(file, text).contains(&true), "{file}: {:?}", may_declare(file, text));
    }
}

#[test]
fn the_prefilter_lets_oddly_written_declarations_through() {
    for (file, text) in [
        ("a.py", "(a,\n name\n) = 1, 2\nx = 'f('; name = 1\nif x: name = 1\ndef \\\n name(): ..."),
        ("a.rs", "// See a.\nenum E { A,\n name(u8) }\nstruct // x;\n name(u8);\nimpl a::name {}"),
        (
            "a.ts",
            "const { a: name, ...name } = x;\nexports.name = () => {};\nclass A { name() {} }",
        ),
        ("a.go", "const (a, b = iota, iota; c, name)\nfunc (s *S) name() {}"),
        ("a.c", "int (name)(void), *name;\n#define name .5\nenum { name };"),
    ] {
        assert!(!may_declare(file, text).contains(&false), "{file}: {:?}", may_declare(file, text));
    }
}

#[test]
fn any_prefix_of_any_text_can_be_analysed_in_any_language() {
    let text = "\u{feff}<?php class É { f(a = \"é{b}\\\r\n/* def g(): '''\0 #define x `${ fn h() {";
    for grammar in Grammar::all() {
        for (end, _) in text.char_indices() {
            check_invariants(&grammar.parse(&text[..end]), &text[..end]);
        }
    }
}

#[test]
fn a_byte_order_mark_does_not_shift_offsets() {
    let syntax = grammar("a.py").parse("\u{feff}def f(): ...");
    assert_eq!(syntax.symbols[0].name_span.start, 7);
}
