//! Turns declarations into symbols: which are listed, and how they nest.

use std::collections::HashMap;

use asklsp_text::{Kind, Span};

use crate::{
    Form, Grammar, Symbol,
    extent::{Extent, Extents, loose_end},
    kinds::{form, is_value, refine_kind},
    names::{self, Declared},
    order,
    prose::{between_quotes, trim_end},
    query::{Body, Declaration, Role, Tagged},
    syntax::any_contains,
    tree::NodeId,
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
    /// The symbols that are listed only if something is declared in them.
    containers: Vec<u32>,
}

pub(crate) fn symbols(
    tree: &Tagged,
    grammar: &Grammar,
    imports: &[Span],
    hidden: &[Span],
) -> Vec<Symbol> {
    let mut outline = Outline {
        tree,
        grammar,
        has_errors: tree.has_error(),
        extents: Extents::new(tree, hidden),
        imports,
        symbols: Vec::new(),
        bodies: HashMap::new(),
        containers: Vec::new(),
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
        if tree.is(id, Role::Component) {
            outline.declare_component(id);
        }
        if let Some(parent) = scope.parent.filter(|_| tree.is(id, Role::Scope)) {
            let parent = &mut outline.symbols[parent as usize];
            parent.holds_function = is_value(parent.kind);
        }
    }
    order::sorted(order::without_empty(outline.symbols, &outline.containers))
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
        let parent = &self.symbols[parent as usize];
        if parent.holds_members() {
            scope.in_code = false;
        } else if parent.kind.is_callable() || is_block {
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
        let tree = self.tree;
        if tree.is(declaration.node, Role::Loose) {
            return self.declare_loose(declaration, scope);
        }

        // In `a = function b() {}`, the assignment has declared both names.
        let is_declared =
            declaration.body.is_some_and(|body| self.bodies.contains_key(&body.first));
        let is_container = tree.is(declaration.node, Role::Container);
        if is_declared || scope.in_code && is_local_detail(declaration) && !is_container {
            return;
        }

        let first = self.symbols.len();
        self.add_symbols(declaration, scope);
        if is_container {
            self.containers.extend(first as u32..self.symbols.len() as u32);
        }
    }

    /// A record's parameter is its field, though it stands outside the body.
    fn declare_component(&mut self, name: NodeId) {
        let tree = self.tree;
        let span = tree[tree.parent(name).unwrap_or(name)].span;
        let is_record = |symbol: &Symbol| symbol.kind.is_type() && symbol.span.covers(span);
        let Some(record) = self.symbols.iter().rposition(is_record) else { return };

        self.symbols.push(Symbol {
            parent: Some(record as u32),
            is_local: self.symbols[record].is_local,
            ..Symbol::new(tree.text_of(name), Kind::Field, tree[name].span, span)
        });
    }

    /// The tokens of a macro that is defined here, or used among statements, declare nothing.
    fn declare_loose(&mut self, declaration: &Declaration, scope: Scope) {
        if scope.in_code {
            return;
        }
        let braces = loose_end(self.tree, declaration.node).filter(|&end| !self.tree.is_leaf(end));
        let body = braces.map(|braces| Body { first: braces, ends_with: braces });
        self.add_symbols(&Declaration { body, ..declaration.clone() }, scope);
    }

    fn add_symbols(&mut self, declaration: &Declaration, scope: Scope) {
        let tree = self.tree;
        let extent = self.extents.measure(declaration);
        let mut names: Vec<_> =
            declaration.names.iter().flat_map(|&id| names::declared(tree, id)).collect();
        names.dedup_by_key(|name| tree.text_of(name.node));
        names.extend(declaration.title.map(Declared::plain));

        if self.repeats_its_variable(declaration, &names, scope) {
            return;
        }

        let first = self.symbols.len();
        let mut paired = self.paired_values(declaration, names.len()).into_iter();
        for name in &names {
            let Some(mut symbol) = self.symbol(declaration, name, &extent, scope) else {
                paired.next();
                continue;
            };
            if let Some(value) = paired.next() {
                symbol.body = Some(self.body_span(value));
                self.bodies.insert(value.first, (value, self.symbols.len() as u32));
            }
            self.symbols.push(symbol);
        }

        // What is declared in a function with two names belongs to the first.
        let is_shared_value = names.len() > 1 && declaration.kind == Kind::Variable;
        if let Some(body) = declaration.body.filter(|_| !is_shared_value)
            && first < self.symbols.len()
        {
            self.bodies.insert(body.first, (body, first as u32));
        }
    }

    /// Whether it is the inner `Card` of `const Card = memo(function Card() {})`.
    fn repeats_its_variable(
        &self,
        declaration: &Declaration,
        names: &[Declared],
        scope: Scope,
    ) -> bool {
        let Some(parent) = scope.parent.map(|index| &self.symbols[index as usize]) else {
            return false;
        };
        is_value(parent.kind)
            && self.tree.is(declaration.node, Role::Scope)
            && names.iter().all(|name| *self.tree.text_of(name.node) == *parent.name)
    }

    /// The value of each name in `a, b = 1, 2`.
    fn paired_values(&self, declaration: &Declaration, count: usize) -> Vec<Body> {
        let tree = self.tree;
        let list = declaration.body.filter(|body| count > 1 && tree.is(body.first, Role::Values));
        let children = list.into_iter().flat_map(|list| tree.children(list.first));
        let values = children.filter(|&id| tree[id].is_named && !tree[id].is_extra);

        let values: Vec<_> = values.map(|id| Body { first: id, ends_with: id }).collect();
        if values.len() == count { values } else { Vec::new() }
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

        let name_span = match tree[declared.node].span {
            title if has_title => between_quotes(tree.text, title),
            _ => self.name_span(declared.node, extent),
        };
        let (path, name_span) = self.split_off_path(declaration, name_span);
        let name = tree.text.get(name_span.range())?;
        let is_discarded = name == "_" && !declaration.kind.is_callable();
        if is_discarded || !self.is_listed(name, name_span, has_title) {
            return None;
        }

        let roles = extent.roles;
        let parent = scope.parent.map(|index| &self.symbols[index as usize]);
        let owner = self.owner(declaration, declared).or(path);
        let mut kind = declaration.kind;
        if declared.is_callable && is_value(kind) {
            kind = Kind::Function;
        }
        if !has_title {
            kind = refine_kind(kind, name, roles, parent, owner.as_deref())?;
        }

        let at_file_scope = parent.is_none_or(|parent| parent.kind == Kind::Module);
        let in_test = parent.is_some_and(|parent| parent.is_test);
        Some(Symbol {
            name: name.into(),
            kind,
            form: if has_title { Form::Title } else { form(roles) },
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
            holds_function: false,
            is_static: roles.has(Role::Static) && at_file_scope,
            is_test: roles.has(Role::Test) || in_test,
            infers_type: roles.has(Role::Inferred) && !roles.has(Role::Typed),
        })
    }

    fn name_span(&self, node: NodeId, extent: &Extent) -> Span {
        let tree = self.tree;
        let span = tree[node].span;
        if tree.is(node, Role::Prose) {
            return span;
        }

        // Ruby's `attr_reader :name` declares `name`.
        if tree.text_of(node).starts_with(':') {
            return Span { start: span.start + 1, ..span };
        }
        // C#'s grammar leaves the sign out of a destructor's name.
        if span.start > extent.span.start && tree.text[..span.start as usize].ends_with('~') {
            return Span { start: span.start - 1, ..span };
        }
        span
    }

    /// Elixir's `Shop.Box` is one token, and declares `Box`.
    fn split_off_path(&self, declaration: &Declaration, name: Span) -> (Option<Box<str>>, Span) {
        let is_module = matches!(declaration.kind, Kind::Module | Kind::Impl);
        let written = self.tree.text.get(name.range()).filter(|_| is_module);
        match written.and_then(|written| written.rsplit_once('.')) {
            Some((path, last)) => {
                (Some(path.into()), Span { start: name.end - last.len() as u32, ..name })
            }
            None => (None, name),
        }
    }

    fn is_listed(&self, name: &str, span: Span, is_title: bool) -> bool {
        if name.is_empty() || any_contains(self.imports, span.start) {
            return false;
        }
        // Error recovery can take a use for a declaration.
        if self.has_errors && !is_title {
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
    let has_prototypes = matches!(kind, Kind::Function | Kind::Method | Kind::Constructor);
    let is_prototype = has_prototypes && declaration.body.is_none();
    is_value(kind) || is_prototype
}
