//! Turns declarations into symbols: which are listed, what kind they are, and how they nest.

use std::{cmp::Reverse, collections::HashMap};

use asklsp_text::{Kind, Span};

use crate::{
    Grammar, Symbol,
    extent::{Extent, Ruler},
    names::{self, Declared},
    prose::{between_quotes, trim_end},
    query::{Body, Declaration, Role, Roles, Tagged},
    syntax::any_contains,
    tree::NodeId,
};

/// What surrounds a node.
#[derive(Clone, Copy, Default)]
struct Context {
    parent: Option<u32>,
    is_local: bool,
    /// Among statements, where variables are not listed. A local class's body is not.
    in_code: bool,
}

struct Outline<'a> {
    tree: &'a Tagged<'a>,
    grammar: &'a Grammar,
    has_errors: bool,
    ruler: Ruler<'a>,
    imports: &'a [Span],
    symbols: Vec<Symbol>,
    /// The bodies that are still ahead, each with its symbol.
    bodies: HashMap<NodeId, (Body, u32)>,
}

pub(crate) fn symbols(tree: &Tagged, grammar: &Grammar, imports: &[Span]) -> Vec<Symbol> {
    let has_errors = tree.children(0).any(|piece| tree[piece].has_error);
    let ruler = Ruler::new(tree);
    let mut outline = Outline {
        tree,
        grammar,
        has_errors,
        ruler,
        imports,
        symbols: Vec::new(),
        bodies: HashMap::new(),
    };
    let mut declarations = tree.declarations.iter().peekable();
    let mut open: Vec<(NodeId, Context)> = Vec::new();
    for id in tree.ids() {
        while open.pop_if(|(end, _)| *end <= id).is_some() {}
        let mut context = open.last().map_or_else(Context::default, |&(_, context)| context);
        // A body can itself be a declaration, as in `const a = class b {}`.
        let body = if outline.bodies.is_empty() { None } else { outline.bodies.remove(&id) };
        let (last, holder) = body.map_or((id, None), |(body, index)| (body.ends_with, Some(index)));
        let holder_kind = holder.map(|index| outline.symbols[index as usize].kind);
        context.parent = holder.or(context.parent);
        if holder_kind.is_some_and(holds_members) {
            context.in_code = false;
        } else if holder_kind.is_some_and(Kind::is_callable) || tree.is(id, Role::Scope) {
            (context.is_local, context.in_code) = (true, true);
        }
        if holder.is_some() || tree.is(id, Role::Scope) {
            open.push((tree[last].subtree_end, context));
        }
        if let Some(declaration) = declarations.next_if(|declaration| declaration.node == id) {
            outline.declare(declaration, context);
        }
    }
    in_order(outline.symbols)
}

impl Outline<'_> {
    fn declare(&mut self, declaration: &Declaration, context: Context) {
        let tree = self.tree;
        let is_prototype = declaration.kind.is_callable() && declaration.body.is_none();
        let is_local_detail = is_value(declaration.kind) || is_prototype;
        if context.in_code && is_local_detail && declaration.kind != Kind::Macro {
            return;
        }
        let extent = self.ruler.measure(declaration);
        let title = (declaration.title).map(|node| Declared {
            node,
            is_callable: false,
            qualifiers: Vec::new(),
        });
        let names = declaration.names.iter().flat_map(|&id| names::declared(tree, id));
        let first = self.symbols.len();
        for name in names.chain(title) {
            let symbol = self.symbol(declaration, &name, &extent, context);
            self.symbols.extend(symbol);
        }
        if let Some(body) = declaration.body.filter(|_| first < self.symbols.len()) {
            self.bodies.insert(body.first, (body, first as u32));
        }
    }

    fn symbol(
        &self,
        declaration: &Declaration,
        declared: &Declared,
        extent: &Extent,
        context: Context,
    ) -> Option<Symbol> {
        let tree = self.tree;
        let has_title = declaration.title.is_some();
        let name_span = tree[declared.node].span;
        let name_span = if has_title { between_quotes(tree.text, name_span) } else { name_span };
        let name = tree.text.get(name_span.range())?;
        if name.is_empty() || name == "_" || any_contains(self.imports, name_span.start) {
            return None;
        }
        // Error recovery can take a use for a declaration.
        let is_local = context.is_local || has_title;
        if self.has_errors && !is_local && !self.grammar.may_declare(tree.text, name_span) {
            return None;
        }
        let parent = context.parent.map(|index| &self.symbols[index as usize]);
        let owner = self.owner(declaration, declared);
        let kind = if declared.is_callable && is_value(declaration.kind) {
            Kind::Function
        } else {
            declaration.kind
        };
        let kind = refine(kind, name, extent.roles, parent, owner.as_deref())?;
        let is_variable = is_value(kind) || matches!(kind, Kind::Type | Kind::Variant);
        Some(Symbol {
            name: name.into(),
            kind,
            name_span,
            span: extent.span,
            doc_start: extent.doc_start,
            signature: if is_variable {
                let rest = Span { start: extent.header.start, end: extent.span.end };
                self.ruler.first_line(rest, name_span)
            } else {
                extent.header
            },
            body: declaration.body.map(|Body { first, ends_with }| {
                trim_end(
                    tree.text,
                    Span { start: tree[first].span.start, end: tree[ends_with].span.end },
                )
            }),
            parent: context.parent,
            owner,
            bases: declaration.bases.iter().flat_map(|&id| names::last(tree, id)).collect(),
            is_local,
            is_static: extent.roles.has(Role::Static)
                && parent.is_none_or(|parent| parent.kind == Kind::Module),
            is_test: extent.roles.has(Role::Test) || parent.is_some_and(|parent| parent.is_test),
            infers_type: extent.roles.has(Role::Inferred) && !extent.roles.has(Role::Typed),
        })
    }

    fn owner(&self, declaration: &Declaration, declared: &Declared) -> Option<Box<str>> {
        let tree = self.tree;
        let parts: Vec<_> = (declaration.owner.iter().chain(&declared.qualifiers))
            .flat_map(|&id| names::last(tree, id))
            .filter_map(|name| tree.text.get(name.range()))
            .collect();
        (!parts.is_empty()).then(|| parts.join(".").into())
    }
}

/// The kind that a declaration has where it stands, or none if it is not to be listed there.
fn refine(
    kind: Kind,
    name: &str,
    roles: Roles,
    parent: Option<&Symbol>,
    owner: Option<&str>,
) -> Option<Kind> {
    let in_type = parent.filter(|parent| parent.kind.is_type() || parent.kind == Kind::Impl);
    let type_name =
        owner.and_then(|owner| owner.rsplit('.').next()).or(in_type.map(|it| &*it.name));
    let in_field = parent.is_some_and(|parent| matches!(parent.kind, Kind::Field | Kind::Variant));
    let in_capitals = || name.contains(char::is_uppercase) && !name.contains(char::is_lowercase);
    Some(match kind {
        Kind::Function | Kind::Method if roles.has(Role::Property) => Kind::Property,
        Kind::Function if roles.has(Role::Constructor) && type_name == Some(name) => {
            Kind::Constructor
        }
        Kind::Function if type_name.is_some() => Kind::Method,
        // The field of a type without a name.
        Kind::Field if type_name.is_none() && !in_field => return None,
        Kind::Variable | Kind::Field if roles.has(Role::Constant) => Kind::Constant,
        Kind::Variable if roles.has(Role::ConstantInCapitals) && in_capitals() => Kind::Constant,
        Kind::Variable if type_name.is_some() => Kind::Field,
        _ => kind,
    })
}

fn is_value(kind: Kind) -> bool {
    matches!(kind, Kind::Variable | Kind::Constant | Kind::Field)
}

fn holds_members(kind: Kind) -> bool {
    kind.is_type() || matches!(kind, Kind::Impl | Kind::Module)
}

/// Sorts by span. That differs from the order of the nodes when a decorator holds a declaration.
fn in_order(symbols: Vec<Symbol>) -> Vec<Symbol> {
    let key = |symbol: &Symbol| (symbol.span.start, Reverse(symbol.span.end));
    if symbols.is_sorted_by_key(key) {
        return symbols;
    }
    let mut numbered: Vec<_> = symbols.into_iter().enumerate().collect();
    numbered.sort_by_key(|(_, symbol)| key(symbol));
    let mut moved_to = vec![0; numbered.len()];
    for (new, (old, _)) in numbered.iter().enumerate() {
        moved_to[*old] = new as u32;
    }
    (numbered.into_iter())
        .map(|(_, symbol)| Symbol {
            parent: symbol.parent.map(|old| moved_to[old as usize]),
            ..symbol
        })
        .collect()
}
