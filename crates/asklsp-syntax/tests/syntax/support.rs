//! Renders a [`Syntax`] for snapshots, and checks what must hold of any.

use std::{fmt::Write, path::Path};

use asklsp_syntax::{Grammar, Symbol, Syntax};
use asklsp_text::{Kind, Span};

pub fn grammar(file: &str) -> &'static Grammar {
    Grammar::for_path(Path::new(file)).unwrap()
}

/// The outline and marks of `text`, which must be the same with CRLF line ends.
pub fn render(file: &str, text: &str) -> String {
    let [unix, windows] = [text.to_owned(), text.replace('\n', "\r\n")].map(|text| {
        let syntax = grammar(file).parse(&text);
        check_invariants(&syntax, &text);
        assert_eq!(ruled_out(grammar(file), &syntax, &text), []);
        outline(&syntax, &text) + &marks(&syntax, &text)
    });
    assert_eq!(unix, windows);
    unix
}

/// The names that `may_declare` wrongly denies.
pub fn ruled_out(grammar: &Grammar, syntax: &Syntax, text: &str) -> Vec<Span> {
    let names = syntax.symbols.iter().filter(|symbol| !symbol.is_local).map(|it| it.name_span);
    names.filter(|&name| !grammar.may_declare(text, name)).collect()
}

pub fn check_invariants(syntax: &Syntax, text: &str) {
    for spans in [&syntax.prose, &syntax.imports] {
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
        let (name, signature) = (syntax.qualified(index), one_line(text, symbol.signature));
        writeln!(out, "{} {name} `{signature}`{}", symbol.kind, details(symbol, text)).unwrap();
    }
    out
}

fn details(symbol: &Symbol, text: &str) -> String {
    let flags = [
        (symbol.kind.is_callable() && symbol.body.is_none(), " bodiless"),
        (symbol.is_local, " local"),
        (symbol.is_static, " static"),
        (symbol.is_test, " test"),
        (symbol.infers_type, " infers"),
    ];
    let mut out: String = flags.iter().filter(|flag| flag.0).map(|flag| flag.1).collect();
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
    let quoted = |spans: &[Span]| {
        let texts = spans.iter().map(|&span| one_line(text, span)).filter(|it| !it.is_empty());
        texts.map(|it| format!("`{it}`")).collect()
    };
    let names = |starts: &[u32]| {
        let name = |&start: &u32| {
            let word = asklsp_text::words::all(&text[start as usize..]).next().unwrap();
            text[start as usize..(start + word.end) as usize].to_owned()
        };
        starts.iter().map(name).collect()
    };
    let aliases = syntax
        .aliases
        .iter()
        .map(|alias| format!("{}->{}", &text[alias.original.range()], &text[alias.local.range()]));
    let rows: [(&str, Vec<String>); 8] = [
        ("prose", quoted(&syntax.prose)),
        ("imports", quoted(&syntax.imports)),
        ("aliases", aliases.collect()),
        ("default imports", quoted(&syntax.default_imports)),
        ("default export", quoted(syntax.default_export.as_slice())),
        ("calls", names(&syntax.calls)),
        ("writes", names(&syntax.writes)),
        ("shorthands", names(&syntax.shorthands)),
    ];
    let rows = rows.iter().filter(|(_, items)| !items.is_empty());
    rows.map(|(label, items)| format!("{label}: {}\n", items.join(" "))).collect()
}

fn one_line(text: &str, span: Span) -> String {
    text[span.range()].split_whitespace().collect::<Vec<_>>().join(" ")
}
