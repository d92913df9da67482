//! Turns declarations into symbols: which are listed, what kind they are, and how they nest.

use std::{cmp::Reverse, collections::HashMap};

use asklsp_text::{Kind, Span};

use crate::{
    Grammar, Symbol,
    extent::{Extent, Extents},
    names::{self, Declared},
    prose::{between_quotes, trim_end},
    query::{Body, Declaration, Role, Roles, Tagged},
    syntax::any_contains,
    tree::{NodeId, ROOT},
};

/// What surrounds a node.
#[derive(Clone, Copy, Default)]
struct Scope {
    parent: Option<u32>,
    is_local: bool,
    /// Whether it holds statements, among which variables are not listed. The body of a local
    /// class does not.
    in_code: bool,
    /// The first node after it.
    end: NodeId,
}

struct Outline<'a> {
    tree: &'a Tagged<'a>,
    grammar: &'a Grammar,
    has_errors: bool,
    extents: Extents<'a>,
    imports: &'a [Span],
    symbols: Vec<Symbol>,
    /// The bodies that are still ahead, each with its symbol.
    bodies: HashMap<NodeId, (Body, u32)>,
}

pub(crate) fn symbols(tree: &Tagged, grammar: &Grammar, imports: &[Span]) -> Vec<Symbol> {
    let mut outline = Outline {
        tree,
        grammar,
        has_errors: tree.children(ROOT).any(|piece| tree[piece].has_error),
        extents: Extents::new(tree),
        imports,
        symbols: Vec::new(),
        bodies: HashMap::new(),
    };

    let mut declarations = tree.declarations.iter().peekable();
    let mut scopes: Vec<Scope> = Vec::new();
    for id in tree.ids() {
        while scopes.last().is_some_and(|scope| scope.end <= id) {
            scopes.pop();
        }

        // The scope opens first, since a body can itself declare, as in `const a = class b {}`.
        let mut scope = scopes.last().copied().unwrap_or_default();
        if let Some(inner) = outline.scope_opened_by(id, scope) {
            scopes.push(inner);
            scope = inner;
        }
        if let Some(declaration) = declarations.next_if(|declaration| declaration.node == id) {
            outline.declare(declaration, scope);
        }
    }
    in_order(outline.symbols)
}

impl Outline<'_> {
    /// The scope that starts at `id`, if that is a symbol's body or a block of code.
    fn scope_opened_by(&mut self, id: NodeId, outer: Scope) -> Option<Scope> {
        let tree = self.tree;
        let is_block = tree.is(id, Role::Scope);
        let Some((body, parent)) = self.take_body(id) else {
            let end = tree[id].subtree_end;
            return is_block.then_some(Scope { is_local: true, in_code: true, end, ..outer });
        };

        let end = tree[body.ends_with].subtree_end;
        let mut scope = Scope { parent: Some(parent), end, ..outer };
        let parent_kind = self.symbols[parent as usize].kind;
        if holds_members(parent_kind) {
            scope.in_code = false;
        } else if parent_kind.is_callable() || is_block {
            scope.is_local = true;
            scope.in_code = true;
        }
        Some(scope)
    }

    fn take_body(&mut self, id: NodeId) -> Option<(Body, u32)> {
        // This runs for every node, and `remove` hashes even when the map is empty.
        if self.bodies.is_empty() {
            return None;
        }
        self.bodies.remove(&id)
    }

    /// Adds a symbol for each name of the declaration.
    fn declare(&mut self, declaration: &Declaration, scope: Scope) {
        if scope.in_code && is_local_detail(declaration) {
            return;
        }

        let tree = self.tree;
        let extent = self.extents.measure(declaration);
        let names = declaration.names.iter().flat_map(|&id| names::declared(tree, id));
        let title = declaration.title.map(Declared::plain);
        let first = self.symbols.len();
        for name in names.chain(title) {
            let symbol = self.symbol(declaration, &name, &extent, scope);
            self.symbols.extend(symbol);
        }

        // What is declared in the body belongs to the first of the names.
        if let Some(body) = declaration.body
            && first < self.symbols.len()
        {
            self.bodies.insert(body.first, (body, first as u32));
        }
    }

    fn symbol(
        &self,
        declaration: &Declaration,
        declared: &Declared,
        extent: &Extent,
        scope: Scope,
    ) -> Option<Symbol> {
        let tree = self.tree;
        let has_title = declaration.title.is_some();
        let is_local = scope.is_local || has_title;

        let mut name_span = tree[declared.node].span;
        if has_title {
            name_span = between_quotes(tree.text, name_span);
        }
        let name = tree.text.get(name_span.range())?;
        if !self.is_listed(name, name_span, is_local) {
            return None;
        }

        let roles = extent.roles;
        let parent = scope.parent.map(|index| &self.symbols[index as usize]);
        let owner = self.owner(declaration, declared);
        let mut kind = declaration.kind;
        if declared.is_callable && is_value(kind) {
            kind = Kind::Function;
        }
        let kind = refine_kind(kind, name, roles, parent, owner.as_deref())?;

        let at_file_scope = parent.is_none_or(|parent| parent.kind == Kind::Module);
        let in_test = parent.is_some_and(|parent| parent.is_test);
        Some(Symbol {
            name: name.into(),
            kind,
            name_span,
            span: extent.span,
            doc_start: extent.doc_start,
            signature: self.signature(kind, extent, name_span),
            body: declaration.body.map(|body| self.body_span(body)),
            parent: scope.parent,
            owner,
            bases: declaration.bases.iter().flat_map(|&id| names::last(tree, id)).collect(),
            is_local,
            escapes: roles.has(Role::Returned) && parent.is_none_or(|parent| !parent.is_local),
            is_static: roles.has(Role::Static) && at_file_scope,
            is_test: roles.has(Role::Test) || in_test,
            infers_type: roles.has(Role::Inferred) && !roles.has(Role::Typed),
        })
    }

    fn is_listed(&self, name: &str, span: Span, is_local: bool) -> bool {
        if name.is_empty() || name == "_" || any_contains(self.imports, span.start) {
            return false;
        }
        // Error recovery can take a use for a declaration.
        if self.has_errors && !is_local {
            return self.grammar.may_declare(self.tree.text, span);
        }
        true
    }

    fn signature(&self, kind: Kind, extent: &Extent, name: Span) -> Span {
        let shows_value = is_value(kind) || matches!(kind, Kind::Type | Kind::Variant);
        if !shows_value {
            return extent.header;
        }
        let undecorated = Span { start: extent.header.start, end: extent.span.end };
        self.extents.first_line(undecorated, name)
    }

    fn body_span(&self, body: Body) -> Span {
        let start = self.tree[body.first].span.start;
        let end = self.tree[body.ends_with].span.end;
        trim_end(self.tree.text, Span { start, end })
    }

    fn owner(&self, declaration: &Declaration, declared: &Declared) -> Option<Box<str>> {
        let tree = self.tree;
        let nodes = declaration.owner.iter().chain(&declared.qualifiers);
        let parts: Vec<_> = nodes
            .flat_map(|&id| names::last(tree, id))
            .filter_map(|name| tree.text.get(name.range()))
            .collect();
        (!parts.is_empty()).then(|| parts.join(".").into())
    }
}

/// Whether it is a variable or a prototype, which are not listed among statements.
fn is_local_detail(declaration: &Declaration) -> bool {
    let kind = declaration.kind;
    let is_prototype = kind.is_callable() && kind != Kind::Macro && declaration.body.is_none();
    is_value(kind) || is_prototype
}

/// The kind that a declaration has where it stands, or none if it is not to be listed there.
fn refine_kind(
    kind: Kind,
    name: &str,
    roles: Roles,
    parent: Option<&Symbol>,
    owner: Option<&str>,
) -> Option<Kind> {
    let type_name = enclosing_type(parent, owner);
    match kind {
        Kind::Function | Kind::Method => Some(function_kind(kind, name, roles, type_name)),
        Kind::Variable => Some(variable_kind(name, roles, type_name)),
        Kind::Field => field_kind(roles, parent, type_name),
        _ => Some(kind),
    }
}

/// The last name of the type that a symbol with this parent and owner is a member of.
fn enclosing_type<'a>(parent: Option<&'a Symbol>, owner: Option<&'a str>) -> Option<&'a str> {
    if let Some(owner) = owner {
        return owner.rsplit('.').next();
    }
    let parent = parent?;
    let is_type = parent.kind.is_type() || parent.kind == Kind::Impl;
    is_type.then_some(&parent.name)
}

fn function_kind(kind: Kind, name: &str, roles: Roles, type_name: Option<&str>) -> Kind {
    if roles.has(Role::Property) {
        return Kind::Property;
    }
    if kind == Kind::Method || type_name.is_none() {
        return kind;
    }
    let is_constructor = roles.has(Role::Constructor) && type_name == Some(name);
    if is_constructor { Kind::Constructor } else { Kind::Method }
}

fn variable_kind(name: &str, roles: Roles, type_name: Option<&str>) -> Kind {
    let is_named_as_constant = roles.has(Role::ConstantInCapitals) && is_in_capitals(name);
    if roles.has(Role::Constant) || is_named_as_constant {
        Kind::Constant
    } else if type_name.is_some() {
        Kind::Field
    } else {
        Kind::Variable
    }
}

fn field_kind(roles: Roles, parent: Option<&Symbol>, type_name: Option<&str>) -> Option<Kind> {
    let in_member = parent.is_some_and(|parent| matches!(parent.kind, Kind::Field | Kind::Variant));
    // The fields of a type without a name are not listed.
    if type_name.is_none() && !in_member {
        return None;
    }
    Some(if roles.has(Role::Constant) { Kind::Constant } else { Kind::Field })
}

fn is_in_capitals(name: &str) -> bool {
    name.contains(char::is_uppercase) && !name.contains(char::is_lowercase)
}

fn is_value(kind: Kind) -> bool {
    matches!(kind, Kind::Variable | Kind::Constant | Kind::Field)
}

fn holds_members(kind: Kind) -> bool {
    kind.is_type() || matches!(kind, Kind::Impl | Kind::Module)
}

/// Sorts by span. That differs from the order of the nodes when a decorator holds a declaration.
fn in_order(symbols: Vec<Symbol>) -> Vec<Symbol> {
    if symbols.is_sorted_by_key(sort_key) {
        return symbols;
    }

    let mut numbered: Vec<_> = symbols.into_iter().enumerate().collect();
    numbered.sort_by_key(|(_, symbol)| sort_key(symbol));

    // Parents are indices, so they must follow the move.
    let mut moved_to = vec![0; numbered.len()];
    for (new, (old, _)) in numbered.iter().enumerate() {
        moved_to[*old] = new as u32;
    }
    numbered
        .into_iter()
        .map(|(_, symbol)| {
            let parent = symbol.parent.map(|old| moved_to[old as usize]);
            Symbol { parent, ..symbol }
        })
        .collect()
}

fn sort_key(symbol: &Symbol) -> (u32, Reverse<u32>) {
    (symbol.span.start, Reverse(symbol.span.end))
}
