//! Where a syntax error leaves the outline in doubt.

use asklsp_text::words;

use crate::support::grammar;

fn is_in_doubt(file: &str, text: &str, word: &str) -> bool {
    let span = words::occurrences(text, word).next().unwrap();
    grammar(file).parse(text).is_damaged(span)
}

#[test]
fn an_error_among_statements_hides_no_declaration() {
    for (file, text) in [
        ("a.c", "int f(void) {\n  each(item, list) {\n    g(int *);\n  }\n}\nint after(void);\n"),
        ("a.py", "def f():\n    x = = 1\n\ndef after(): ...\n"),
        ("a.ts", "function f() {\n  let x = ;\n}\nfunction after() {}\n"),
        ("a.h", "#if __has_include(<any>)\nint after(void);\n#endif\n"),
    ] {
        assert_eq!(grammar(file).parse(text).damaged, [], "{file}");
    }
}

#[test]
fn a_brace_that_is_not_closed_leaves_what_follows_in_doubt() {
    for (file, text) in [
        ("a.c", "int before(void);\nint f(void) {\n  if (x) {\n}\nint after(void) { return 0; }\n"),
        ("A.java", "class before {}\nclass A {\n  void f() {\n  void after() {}\n}\n"),
    ] {
        assert!(is_in_doubt(file, text, "after"), "{file}");
        assert!(!is_in_doubt(file, text, "before"), "{file}");
    }
}

#[test]
fn a_bracket_that_swallows_the_next_method_leaves_it_in_doubt() {
    let text = "class A:\n    def f(self):\n        g(1,\n\n    def after(self):\n        pass\n";
    let syntax = grammar("a.py").parse(text);

    let is_listed = (0..syntax.symbols.len()).any(|index| syntax.qualified(index) == "A.after");
    assert!(is_listed || is_in_doubt("a.py", text, "after"));
}

#[test]
fn a_misreading_with_no_error_is_in_doubt() {
    assert!(is_in_doubt("a.h", "class exported Buffer { int n; };\n", "Buffer"));
    assert!(is_in_doubt("a.h", "#ifndef A\nEACH(1, \"a\") { inner(); }\n#endif\n", "inner"));
}

#[test]
fn an_annotation_on_varargs_is_no_error() {
    let text =
        "class A {\n  void on(String @Nullable... a) {}\n  void at(int @a.B @C ... b) {}\n}\n";
    assert_eq!(grammar("A.java").parse(text).damaged, []);
}
