//! From a change, up through all that uses it, to the tests that reach it.
//!
//! It errs towards a test too many. A match that may be a use is followed as one, and where the
//! uses of something cannot be known, every test that imports its file is taken.

mod changes;
mod data_files;
mod selection;
mod users;

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use asklsp_text::{Kind, Unit};
use tokio::time::Instant;

pub(crate) use self::changes::changed_code;
use self::{selection::Selection, users::users_of};
use super::{
    Scope,
    calls::{Node, Placed, nest, stops_short},
    imports::ImportGraph,
    inheritance::{Depth, subtypes},
    unspelled::implicit_call,
};
use crate::{
    api::{
        Found, Gap, GapKind, Gaps, Item, Result, Tests,
        limits::{MAX_DEPTH, MAX_TRACED_TEST_FILES, MAX_TREE_NODES},
    },
    files::{File, Site, SiteKey, Source, WorkspacePath},
    language::unspelled::ImplicitCall,
};

/// A changed symbol or file. It comes with its users if no server can find them, as when it was
/// removed or is not code.
pub(crate) struct Root {
    pub node: Node,
    pub users: Option<Vec<Node>>,
}

pub(crate) struct Impact {
    pub tree: Vec<Item>,
    pub tests: Tests,
}

/// With a `depth`, the tree ends there, and only the tests above that are found.
pub(crate) async fn impact_of(
    scope: &Scope<'_>,
    roots: Vec<Root>,
    depth: Option<usize>,
) -> Result<Found<Impact>> {
    let mut walk = Walk::new(scope);
    let mut nodes = Vec::new();
    let mut known_users = HashMap::new();
    for (index, Root { node, users }) in roots.into_iter().enumerate() {
        known_users.extend(users.map(|users| (index, users)));
        nodes.push(Placed { node, parent: None, level: 0 });
    }

    for index in 0.. {
        let Some(Placed { node, level, .. }) = nodes.get(index) else { break };
        let may_go_on = depth.is_none_or(|depth| *level < depth);
        let children = match known_users.remove(&index) {
            Some(users) => users,
            None => walk.visit(node, *level, may_go_on).await?,
        };

        let tests = children.iter().filter(|child| child.item.test);
        walk.test_files.extend(tests.map(|test| test.item.path.clone()));

        let level = level + 1;
        nodes.extend(children.into_iter().map(|node| Placed { node, parent: Some(index), level }));
    }

    let Walk { mut gaps, selection, cut_off, .. } = walk;
    gaps.extend(stops_short(&cut_off, scope));
    let tests = selection.finish(scope)?.take(&mut gaps);
    Ok(gaps.with(Impact { tree: nest(nodes), tests }))
}

struct Walk<'a> {
    scope: &'a Scope<'a>,
    gaps: Gaps,
    selection: Selection,
    visited: HashSet<SiteKey>,
    /// How many symbols' uses were looked up.
    look_ups: usize,
    /// The files whose importers were taken.
    followed_files: HashSet<WorkspacePath>,
    /// The files of the tests in the tree so far.
    test_files: HashSet<String>,
    /// The symbols past the limits, in languages whose imports do not show who can run them.
    cut_off: Vec<Site>,
}

impl<'a> Walk<'a> {
    fn new(scope: &'a Scope<'a>) -> Walk<'a> {
        Walk {
            scope,
            gaps: Gaps::new(),
            selection: Selection::default(),
            visited: HashSet::new(),
            look_ups: 0,
            followed_files: HashSet::new(),
            test_files: HashSet::new(),
            cut_off: Vec::new(),
        }
    }

    /// Selects the node if it is a test, and gives what else reaches it.
    async fn visit(&mut self, node: &Node, level: usize, may_go_on: bool) -> Result<Vec<Node>> {
        let Some(site) = &node.declaration else {
            return self.visit_file(&node.item, may_go_on).await;
        };
        if node.item.external || !self.visited.insert(site.key()) {
            return Ok(Vec::new());
        }

        if self.selection.add_if_test(self.scope, site) {
            return if may_go_on { self.heirs_of_its_class(site).await } else { Ok(Vec::new()) };
        }
        if !may_go_on {
            return Ok(Vec::new());
        }

        if level > 0 && self.is_better_told_by_imports(site.file()) {
            return self.tests_importing(site.file()).await;
        }

        self.look_ups += 1;
        let is_past_limits = self.look_ups > MAX_TREE_NODES
            || level >= MAX_DEPTH
            || Instant::now() >= self.scope.deadline;
        if !is_past_limits {
            let users = self.gaps.recover_found(users_of(self.scope, site).await)?;
            let mut users = users.unwrap_or_default();
            if implicit_call(site) == Some(ImplicitCall::Entry) {
                users.extend(self.tests_running_programs(site.file()).await?);
            }
            return Ok(users);
        }
        if !imports_show_all_users(site.file()) {
            self.cut_off.push(site.clone());
            return Ok(Vec::new());
        }
        self.tests_importing(site.file()).await
    }

    /// With so many tests to run anyway, it is not worth the wait to rule out a few more.
    fn is_better_told_by_imports(&self, file: &File) -> bool {
        imports_show_all_users(file) && self.test_files.len() > MAX_TRACED_TEST_FILES
    }

    /// Code outside any function runs for whoever imports its file.
    async fn visit_file(&mut self, module: &Item, may_go_on: bool) -> Result<Vec<Node>> {
        let Some(file) = self.scope.files.named(&module.path).filter(|_| may_go_on) else {
            return Ok(Vec::new());
        };
        if self.selection.has_file(&file) && self.followed_files.contains(&file.name) {
            return Ok(Vec::new());
        }

        let source = self.scope.files.source(&file).await?;
        let is_test_file = self.selection.add_if_test_file(self.scope, &source);
        let offset = source.text.offset(module.line - 1, module.column - 1, Unit::Scalar);
        let is_its_own_affair = is_test_file && module.test && !file.language().runs_code_on_import;
        if is_its_own_affair || users::is_in_doc_test(&source.name_at(offset)) {
            return Ok(Vec::new());
        }

        if !imports_show_all_users(&file) && !file.is_test() {
            let message = format!("Code outside any function of {} is reached.", file.name);
            let gap = Gap::new(GapKind::Unresolved, message).path(&file.name);
            self.gaps.add(gap.remedy("Run every test that is built with that file."));
        }
        self.tests_importing(&file).await
    }

    /// A test can start a program as a process, with no import of it.
    async fn tests_running_programs(&mut self, program: &File) -> Result<Vec<Node>> {
        let markers = program.language().runner.map_or(&[][..], |runner| runner.process_markers);
        let family = program.family(self.scope.config);
        let mut files = self.scope.files.below("");
        files.retain(|file| file.is_test() && file.family(self.scope.config) == family);

        // It may do so through a helper.
        let reading = self.scope.files.select_sources(files.into(), move |file, _| {
            let text = file.text()?;
            Ok(markers.iter().any(|marker| text.as_str().contains(marker)).then_some(text))
        });
        Ok(reading.await?.take(&mut self.gaps).iter().map(file_node).collect())
    }

    /// Selects each file of tests that can see this one, and gives those that are new.
    async fn tests_importing(&mut self, file: &Arc<File>) -> Result<Vec<Node>> {
        let scope = self.scope;
        if self.followed_files.contains(&file.name) {
            return Ok(Vec::new());
        }

        let family = file.family(scope.config);
        let graph = ImportGraph::of(scope, file).await?.take(&mut self.gaps);
        let mut dependents = graph.dependents(std::slice::from_ref(file));
        if dependents.iter().any(|file| self.selection.is_setup_file(scope, file)) {
            dependents = scope.files.below("");
        }
        dependents.retain(|other| {
            other.family(scope.config) == family && self.followed_files.insert(other.name.clone())
        });
        dependents.retain(|other| !other.external && scope.filter.keeps_file(other));

        let reading =
            scope.files.select_sources(dependents.into(), |file, _| file.text().map(Some));
        let sources = reading.await?.take(&mut self.gaps);

        let mut nodes = Vec::new();
        for source in &sources {
            if self.selection.add_if_test_file(scope, source) && source.file.name != file.name {
                nodes.push(file_node(source));
            }
        }
        if let Some(program) = sources.iter().find(|source| is_a_program(source)) {
            nodes.extend(self.tests_running_programs(&program.file).await?);
        }
        Ok(nodes)
    }

    /// A subclass runs the tests that it inherits.
    async fn heirs_of_its_class(&mut self, test: &Site) -> Result<Vec<Node>> {
        let class = if test.declares(Kind::is_type) { Some(test.clone()) } else { test.parent() };
        let Some(class) = class.filter(|class| class.declares(Kind::is_type)) else {
            return Ok(Vec::new());
        };
        if !self.selection.is_first_of_class(&class) {
            return Ok(Vec::new());
        }

        let heirs = self.gaps.recover_found(subtypes(self.scope, &class, Depth::Direct).await)?;
        let named = heirs.into_iter().flatten().filter(|heir| !heir.is_anonymous());
        Ok(named.map(|heir| Node::of_site(heir.site)).collect())
    }
}

fn is_a_program(source: &Source) -> bool {
    let file = &source.file;
    !file.is_test() && file.language().is_program(file.name.as_str(), source.text.as_str())
}

fn file_node(source: &Source) -> Node {
    let whole = source.site(Default::default()).declaration_item();
    Node { item: Item { test: true, ..whole }, declaration: None }
}

/// Where a linker joins files, one can run another's code with no import of it.
fn imports_show_all_users(file: &File) -> bool {
    file.language().import_rules.is_some() && file.language().runner.is_some()
}
