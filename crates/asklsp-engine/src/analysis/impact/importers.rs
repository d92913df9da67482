//! The tests that can reach a file at all, whatever they use of it.

use std::sync::Arc;

use super::Walk;
use crate::{
    analysis::{calls::Node, imports::ImportGraph},
    api::{Item, Result},
    files::{File, Hit, module_item},
};

impl Walk<'_> {
    /// Selects each file of tests that can see this one, and gives those that are new.
    pub(super) async fn tests_importing(&mut self, file: &Arc<File>) -> Result<Vec<Node>> {
        let scope = self.scope;
        if self.followed_files.contains(&file.name) {
            return Ok(Vec::new());
        }

        let family = file.family(scope.config);
        let graph = ImportGraph::of(scope, file).await?.take(&mut self.gaps);
        let mut dependents = graph.dependents(std::slice::from_ref(file));
        dependents.retain(|other| !self.followed_files.contains(&other.name));
        if dependents.iter().any(|file| self.selection.is_setup_file(scope, file)) {
            dependents = scope.files.below("");
        }
        dependents.retain(|other| {
            other.family(scope.config) == family && self.followed_files.insert(other.name.clone())
        });
        dependents.retain(|other| !other.external && scope.filter.keeps_file(other));

        let dependents = scope.files.texts(dependents).await?.take(&mut self.gaps);
        let has_a_program = dependents.iter().any(is_a_program);

        let mut tests = self.selection.add_test_files(scope, dependents).await;
        tests.retain(|test| test.file.name != file.name);
        let mut nodes: Vec<_> = tests.iter().map(file_node).collect();
        if has_a_program {
            nodes.extend(self.tests_running_programs(file).await?);
        }
        Ok(nodes)
    }

    /// A test can start a program as a process, with no import of it.
    pub(super) async fn tests_running_programs(&mut self, like: &File) -> Result<Vec<Node>> {
        let markers = like.language().runner.map_or(&[][..], |runner| runner.process_markers);
        let family = like.family(self.scope.config);
        if !self.families_with_programs.insert(family.map(str::to_owned)) {
            return Ok(Vec::new());
        }

        // It may do so through a helper.
        let mut files = self.scope.files.below("");
        files.retain(|file| file.is_test() && file.family(self.scope.config) == family);
        let mut tests = self.scope.files.texts(files).await?.take(&mut self.gaps);
        tests.retain(|test| markers.iter().any(|marker| test.text.as_str().contains(marker)));
        Ok(tests.iter().map(file_node).collect())
    }
}

fn is_a_program(Hit { file, text, .. }: &Hit) -> bool {
    !file.is_test() && file.language().is_program(file.name.as_str(), text.as_str())
}

fn file_node(test: &Hit) -> Node {
    Node { item: Item { test: true, ..module_item(&test.file, &test.text) }, declaration: None }
}
