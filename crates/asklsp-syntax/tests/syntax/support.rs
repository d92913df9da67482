//! Renders a [`Syntax`] for snapshots, and checks what must hold of any.

use std::{fmt::Write, path::Path};

use asklsp_syntax::{Form, Grammar, Symbol, Syntax};
use asklsp_text::{Kind, Span};

pub fn grammar(file: &str) -> &'static Grammar {
    Grammar::for_path(Path::new(file)).unwrap()
}

/// The outline and marks of `text`, which must be the same with CRLF line ends.
pub fn render(file: &str, text: &str) -> String {
    let unix = check_and_render(grammar(file), text);
    let windows = check_and_render(grammar(file), &text.replace('\n', "\r\n"));
    assert_eq!(unix, windows);
    unix
}

/// Only the kinds and the names, and what is in doubt.
pub fn names(file: &str, text: &str) -> String {
    render(file, text);
    let syntax = grammar(file).parse(text);

    let mut out = String::new();
    for (index, symbol) in syntax.symbols.iter().enumerate() {
        writeln!(out, "{} {}", symbol.kind, syntax.qualified(index)).unwrap();
    }
    for (label, spans) in [("damaged", &syntax.damaged), ("macro", &syntax.macro_arguments)] {
        for span in quoted(text, spans) {
            writeln!(out, "{label}: {span}").unwrap();
        }
    }
    out
}

fn check_and_render(grammar: &Grammar, text: &str) -> String {
    let syntax = grammar.parse(text);
    check_invariants(&syntax, text);
    assert_eq!(ruled_out(grammar, &syntax, text), []);
    outline(&syntax, text) + &marks(&syntax, text)
}

/// The names that `may_declare` wrongly denies.
pub fn ruled_out(grammar: &Grammar, syntax: &Syntax, text: &str) -> Vec<Span> {
    let declared = syntax
        .symbols
        .iter()
        .filter(|symbol| symbol.form != Form::Title && symbol.kind != Kind::Impl);
    let names = declared.map(|symbol| symbol.name_span);
    names.filter(|&name| !grammar.may_declare(text, name)).collect()
}

pub fn check_invariants(syntax: &Syntax, text: &str) {
    for spans in [&syntax.prose, &syntax.imports, &syntax.damaged, &syntax.macro_arguments] {
        assert!(spans.windows(2).all(|pair| pair[0].end <= pair[1].start));
        assert!(spans.iter().all(|span| text.get(span.range()).is_some()));
    }
    for offsets in [&syntax.calls, &syntax.writes, &syntax.shorthands] {
        assert!(offsets.is_sorted_by(|a, b| a < b));
    }

    assert!(syntax.symbols.is_sorted_by_key(|symbol| symbol.span.start));
    for (index, symbol) in syntax.symbols.iter().enumerate() {
        assert_eq!(text[symbol.name_span.range()], *symbol.name);
        assert!(symbol.doc_start <= symbol.span.start, "{symbol:?}");
        for part in [symbol.name_span, symbol.signature].into_iter().chain(symbol.body) {
            assert!(symbol.span.covers(part) && text.get(part.range()).is_some(), "{symbol:?}");
        }
        if let Some(parent) = symbol.parent.map(|parent| parent as usize) {
            assert!(
                parent < index && syntax.symbols[parent].span.covers(symbol.span),
                "{symbol:?}"
            );
        }

        let declared = syntax.declared_at(symbol.name_span.start);
        assert_eq!(declared == Some(index), symbol.kind != Kind::Impl, "{symbol:?}");
        assert!(syntax.enclosing(symbol.span.end - 1).is_some(), "{symbol:?}");
    }
}

fn outline(syntax: &Syntax, text: &str) -> String {
    let mut out = String::new();
    for (index, symbol) in syntax.symbols.iter().enumerate() {
        let name = syntax.qualified(index);
        let signature = one_line(text, symbol.signature);
        let details = details(symbol, text);
        writeln!(out, "{} {name} `{signature}`{details}", symbol.kind).unwrap();
    }
    out
}

fn details(symbol: &Symbol, text: &str) -> String {
    let flags = [
        (symbol.kind.is_callable() && symbol.body.is_none(), " bodiless"),
        (symbol.form == Form::Forward, " forward"),
        (symbol.form == Form::Assigned, " assigned"),
        (symbol.is_local, " local"),
        (symbol.escapes, " escapes"),
        (symbol.is_static, " static"),
        (symbol.is_test, " test"),
        (symbol.infers_type, " infers"),
    ];
    let mut out = String::new();
    for (is_set, label) in flags {
        if is_set {
            out.push_str(label);
        }
    }
    for base in &symbol.bases {
        write!(out, " <{}", &text[base.range()]).unwrap();
    }

    let doc = Span { start: symbol.doc_start, end: symbol.span.start };
    let decorators = Span { start: symbol.span.start, end: symbol.signature.start };
    for (label, span) in [("doc", doc), ("decorators", decorators)] {
        if span.start < span.end {
            write!(out, " {label} `{}`", one_line(text, span)).unwrap();
        }
    }
    out
}

fn marks(syntax: &Syntax, text: &str) -> String {
    let rows = [
        ("prose", quoted(text, &syntax.prose)),
        ("imports", quoted(text, &syntax.imports)),
        ("aliases", aliases(syntax, text)),
        ("default imports", quoted(text, &syntax.default_imports)),
        ("default export", quoted(text, syntax.default_export.as_slice())),
        ("calls", names_at(text, &syntax.calls)),
        ("writes", names_at(text, &syntax.writes)),
        ("shorthands", names_at(text, &syntax.shorthands)),
    ];

    let mut out = String::new();
    for (label, items) in rows {
        if !items.is_empty() {
            writeln!(out, "{label}: {}", items.join(" ")).unwrap();
        }
    }
    out
}

fn quoted(text: &str, spans: &[Span]) -> Vec<String> {
    let lines = spans.iter().map(|&span| one_line(text, span));
    lines.filter(|line| !line.is_empty()).map(|line| format!("`{line}`")).collect()
}

fn aliases(syntax: &Syntax, text: &str) -> Vec<String> {
    let mut aliases = Vec::new();
    for alias in &syntax.aliases {
        let original = &text[alias.original.range()];
        let local = &text[alias.local.range()];
        aliases.push(format!("{original}->{local}"));
    }
    aliases
}

fn names_at(text: &str, starts: &[u32]) -> Vec<String> {
    let mut names = Vec::new();
    for &start in starts {
        let rest = &text[start as usize..];
        let word = asklsp_text::words::all(rest).next().unwrap();
        names.push(rest[..word.end as usize].to_owned());
    }
    names
}

fn one_line(text: &str, span: Span) -> String {
    text[span.range()].split_whitespace().collect::<Vec<_>>().join(" ")
}
