//! The result of analysing a file, and look-ups in it.

use asklsp_text::{Kind, Span};
use serde::{Deserialize, Serialize};

/// What is known about one file without a language server. It holds no tree and no text.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Syntax {
    /// Declarations, sorted by `span.start`, parents before children.
    pub symbols: Vec<Symbol>,
    /// Comments, JSX text and the content of strings, sorted and disjoint. Interpolations are
    /// code, and so are the names in a Rust format string.
    pub prose: Vec<Span>,
    /// Whole import, include and re-export statements, sorted and disjoint.
    pub imports: Vec<Span>,
    /// Imports and re-exports that rename.
    pub aliases: Vec<Alias>,
    /// The names that are declared as another name for a type, as by a `typedef`.
    pub type_aliases: Vec<Alias>,
    /// The name of the package or namespace that the whole file is in.
    pub package: Option<Span>,
    /// The last name of each trait in a Rust `derive`.
    pub derives: Vec<Span>,
    /// The supertypes of the classes that have no name, and so are no symbols.
    pub anonymous_bases: Vec<AnonymousBase>,
    /// The local name in `import name from ".."` and `const name = require("..")`.
    pub default_imports: Vec<Span>,
    /// The name in `export default name` or `module.exports = name`.
    pub default_export: Option<Span>,
    /// Where the last name of each callee starts, sorted.
    pub calls: Vec<u32>,
    /// Where the last name of each assignment's target starts, sorted.
    pub writes: Vec<u32>,
    /// Where each member is named that a literal or a keyword argument gives a value, sorted.
    pub initialisers: Vec<u32>,
    /// The functions that are written as expressions.
    pub closures: Vec<Span>,
    /// Where each name that is both a key and a value starts, as in `{ a }`, sorted.
    pub shorthands: Vec<u32>,
    /// The names of a Vue template's tags and attributes, sorted. In them `a-b` stands for `aB`.
    pub markup_names: Vec<Span>,
    /// Whether parsing, or recovering from a syntax error, ran out of time, so that some or all
    /// of the file is not covered.
    pub truncated: bool,
    /// Where a syntax error or a macro may have hidden or bent a declaration, sorted and disjoint.
    pub damaged: Vec<Span>,
    /// The arguments of macros that stand in place of a declaration, sorted and disjoint.
    pub macro_arguments: Vec<Span>,
    /// The tokens that only a macro gives a meaning, sorted and disjoint.
    pub macro_input: Vec<Span>,
    /// Whether a macro may open a namespace that the outline lacks.
    pub may_lack_scopes: bool,
    /// Indices into `symbols`, in the order of their names in the text, without impls.
    by_name: Vec<u32>,
    /// For each symbol, the nearest earlier one that ends later. It need not be the parent:
    /// `typedef struct a { .. } b` surrounds `a`, but `a` is no member of `b`.
    surrounding: Vec<Option<u32>>,
}

/// A second name for something.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Alias {
    /// The last name of what it stands for.
    pub original: Span,
    /// The name that it is given.
    pub local: Span,
}

/// A supertype that an anonymous class names.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct AnonymousBase {
    /// The supertype's last name.
    pub name: Span,
    /// The whole class.
    pub class: Span,
}

/// How a symbol comes by its name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Form {
    /// In the usual way.
    Declared,
    /// Ahead of the type's definition, as in C's `struct a;`.
    Forward,
    /// By assignment to a member, as in `a.name = () => {}`, which may be declared elsewhere too.
    Assigned,
    /// In an expression that hands it on at once, as a key's value or an argument.
    Inline,
    /// As the label of a block, such as a test's. No code can refer to it.
    Title,
}

/// One declaration.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Symbol {
    /// The unqualified name.
    pub name: Box<str>,
    /// What it declares.
    pub kind: Kind,
    /// How it comes by its name.
    pub form: Form,
    /// Where the name stands.
    pub name_span: Span,
    /// The whole declaration, with decorators, attributes and `export`. Names that are declared
    /// together, as in `int a, b;`, share it.
    pub span: Span,
    /// The start of the comments directly above, else `span.start`.
    pub doc_start: u32,
    /// The header without decorators and body; for a variable, up to the end of the first line.
    pub signature: Span,
    /// The body, or a variable's value. Prototypes, overloads and abstract methods have none.
    pub body: Option<Span>,
    /// The index of the symbol whose body holds this one.
    pub parent: Option<u32>,
    /// The type that it belongs to when it is not nested in it, such as a Go receiver.
    pub owner: Option<Box<str>>,
    /// The last name of each direct supertype.
    pub bases: Box<[Span]>,
    /// Whether it is declared inside a function.
    pub is_local: bool,
    /// Whether it is local, but other code reaches it as a member of what a function returns.
    pub escapes: bool,
    /// Whether it is a variable with a function somewhere in its value.
    pub holds_function: bool,
    /// Whether it is `static` at file scope in C or C++.
    pub is_static: bool,
    /// Whether it is a test, or inside a test or a group of tests.
    pub is_test: bool,
    /// Whether a change inside its body can change the type that others see.
    pub infers_type: bool,
}

impl Symbol {
    /// A symbol of which no more is known than this.
    pub fn new(name: &str, kind: Kind, name_span: Span, span: Span) -> Symbol {
        Symbol {
            name: name.into(),
            kind,
            form: Form::Declared,
            name_span,
            span,
            doc_start: span.start,
            signature: span,
            body: None,
            parent: None,
            owner: None,
            bases: Box::default(),
            is_local: false,
            escapes: false,
            holds_function: false,
            is_static: false,
            is_test: false,
            infers_type: false,
        }
    }

    /// Whether its body holds declarations, rather than statements or a value.
    pub fn holds_members(&self) -> bool {
        self.kind.is_type() || matches!(self.kind, Kind::Impl | Kind::Module)
    }
}

impl Syntax {
    /// The same with other symbols, which must be in order.
    pub fn with_symbols(self, symbols: Vec<Symbol>) -> Self {
        let by_name = order_by_name(&symbols);
        let surrounding = find_surrounding(&symbols);
        Syntax { symbols, by_name, surrounding, ..self }
    }

    /// Whether the outline is in doubt anywhere in `span`.
    pub fn is_damaged(&self, span: Span) -> bool {
        let ended = self.damaged.partition_point(|damaged| damaged.end <= span.start);
        self.damaged.get(ended).is_some_and(|damaged| damaged.overlaps(span))
    }

    /// Whether the code at `offset` means what the grammar says: no macro or error has a say.
    pub fn is_plain_code(&self, offset: u32) -> bool {
        let doubts = [&self.macro_input, &self.macro_arguments, &self.damaged];
        !self.truncated && !doubts.iter().any(|spans| any_contains(spans, offset))
    }

    /// Whether `offset` is in the arguments of a macro that may declare something.
    pub fn is_macro_argument(&self, offset: u32) -> bool {
        any_contains(&self.macro_arguments, offset)
    }

    /// Whether `offset` is in a comment or the content of a string.
    pub fn is_prose(&self, offset: u32) -> bool {
        any_contains(&self.prose, offset)
    }

    /// The comment, or the run of a string's content, that `offset` is in.
    pub fn prose_at(&self, offset: u32) -> Option<Span> {
        containing(&self.prose, offset)
    }

    /// Whether `offset` is in an import statement.
    pub fn is_import(&self, offset: u32) -> bool {
        any_contains(&self.imports, offset)
    }

    /// Whether the name that starts at `offset` is called.
    pub fn is_call(&self, offset: u32) -> bool {
        self.calls.binary_search(&offset).is_ok()
    }

    /// Whether the name that starts at `offset` is assigned to.
    pub fn is_write(&self, offset: u32) -> bool {
        self.writes.binary_search(&offset).is_ok()
    }

    /// The index of the symbol whose name holds `offset`. It is never a [`Kind::Impl`].
    pub fn declared_at(&self, offset: u32) -> Option<usize> {
        let started = self.by_name.partition_point(|&index| self.name_span(index).start <= offset);
        let index = *self.by_name[..started].last()?;
        self.name_span(index).contains(offset).then_some(index as usize)
    }

    /// The index of the innermost symbol whose span holds `offset`.
    pub fn enclosing(&self, offset: u32) -> Option<usize> {
        // Of the symbols that share a span, the one named at `offset` fits best.
        if let Some(index) = self.declared_at(offset) {
            return Some(index);
        }

        let started = self.symbols.partition_point(|symbol| symbol.span.start <= offset);
        let mut index = started.checked_sub(1)?;
        while !self.symbols[index].span.contains(offset) {
            let outer = self.surrounding.get(index).copied().flatten()?;
            index = outer as usize;
        }
        Some(self.among_joint_names(index, offset))
    }

    /// Of the names that are declared together, the last of which is at `last`, the one that the
    /// code at `offset` belongs to.
    fn among_joint_names(&self, last: usize, offset: u32) -> usize {
        const MAX_COMPARED: usize = 16;
        let own = &self.symbols[last];
        let earlier = (0..last).rev().take(MAX_COMPARED);
        let joint = earlier.take_while(|&index| self.symbols[index].span == own.span);

        let mut found = last;
        for index in joint {
            let symbol = &self.symbols[index];
            let has_the_body = symbol.body.is_some_and(|body| body.contains(offset))
                && (symbol.kind.is_callable() || symbol.holds_members() || symbol.body != own.body);
            // In `int a = f(), b`, the call comes before the name `b`.
            let is_next_name_later = offset < self.symbols[index + 1].name_span.start;
            if has_the_body || is_next_name_later {
                found = index;
            }
        }
        found
    }

    /// The symbol's name after those of its parents and owner, as in `Square.area`.
    pub fn qualified(&self, index: usize) -> String {
        self.path(index).join(".")
    }

    /// Like [`qualified`](Self::qualified), without the symbol's own name.
    pub fn container(&self, index: usize) -> Option<String> {
        let mut path = self.path(index);
        path.pop();
        (!path.is_empty()).then(|| path.join("."))
    }

    fn name_span(&self, index: u32) -> Span {
        self.symbols[index as usize].name_span
    }

    /// The parts of the symbol's qualified name, outermost first.
    fn path(&self, index: usize) -> Vec<&str> {
        let mut path = Vec::new();
        let mut next = Some(index);
        while let Some(index) = next {
            let symbol = &self.symbols[index];
            path.push(&*symbol.name);
            path.extend(symbol.owner.as_deref());
            next = symbol.parent.map(|parent| parent as usize);
        }
        path.reverse();
        path
    }
}

fn order_by_name(symbols: &[Symbol]) -> Vec<u32> {
    let all = 0..symbols.len() as u32;
    let mut order: Vec<_> =
        all.filter(|&index| symbols[index as usize].kind != Kind::Impl).collect();
    order.sort_by_key(|&index| symbols[index as usize].name_span.start);
    order
}

/// For each symbol, the nearest earlier one that ends later.
fn find_surrounding(symbols: &[Symbol]) -> Vec<Option<u32>> {
    let mut surrounding = Vec::with_capacity(symbols.len());
    let mut open: Vec<u32> = Vec::new();
    for (index, symbol) in symbols.iter().enumerate() {
        while let Some(&outer) = open.last()
            && symbols[outer as usize].span.end <= symbol.span.end
        {
            open.pop();
        }
        surrounding.push(open.last().copied());
        open.push(index as u32);
    }
    surrounding
}

/// Whether one of the sorted, disjoint `spans` holds `offset`.
pub(crate) fn any_contains(spans: &[Span], offset: u32) -> bool {
    containing(spans, offset).is_some()
}

fn containing(spans: &[Span], offset: u32) -> Option<Span> {
    let ended = spans.partition_point(|span| span.end <= offset);
    spans.get(ended).copied().filter(|span| span.contains(offset))
}
