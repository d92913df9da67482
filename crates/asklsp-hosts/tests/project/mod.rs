//! A scratch project to set up.

#![allow(dead_code, reason = "each test file uses a part")]

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use asklsp_hosts::{Action, Change, Error, Host, Places, Plan, Program, Scope};
use tempfile::TempDir;

pub use self::Step::{Add, Remove};

#[derive(Clone, Copy)]
pub enum Step {
    Add,
    Remove,
}

/// Its folder is the user's home too.
pub struct Project {
    folder: TempDir,
    pub scope: Scope,
    pub program: Program,
    pub env: BTreeMap<String, String>,
}

impl Project {
    pub fn with(files: &[(&str, &str)]) -> Project {
        let project = Project {
            folder: tempfile::tempdir().unwrap(),
            scope: Scope::Project,
            program: Program { path: std::env::temp_dir().join("asklsp"), is_on_path: true },
            env: BTreeMap::new(),
        };
        for (path, text) in files {
            let path = project.root().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        project
    }

    pub fn root(&self) -> &Path {
        self.folder.path()
    }

    pub fn places(&self) -> Places {
        Places { project: self.root().into(), home: self.root().into(), env: self.env.clone() }
    }

    pub fn plan(&self, host: &str, step: Step) -> Result<Plan, Error> {
        let action = match step {
            Add => Action::Add(&self.program),
            Remove => Action::Remove,
        };
        self.places().plan(&[Host::named(host).unwrap()], self.scope, action)
    }

    /// Applies the plan and gives its verbs.
    pub fn run(&self, host: &str, step: Step) -> Vec<&'static str> {
        let plan = self.plan(host, step).unwrap().changes;
        for change in &plan {
            change.apply().unwrap();
        }
        plan.iter().map(Change::verb).collect()
    }

    /// Every file's text, by relative path.
    pub fn files(&self) -> BTreeMap<String, String> {
        let mut files = BTreeMap::new();
        let mut pending = vec![self.root().to_owned()];
        while let Some(path) = pending.pop() {
            if path.is_dir() {
                pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
            } else {
                let name = path.strip_prefix(self.root()).unwrap().to_str().unwrap();
                files.insert(name.replace('\\', "/"), fs::read_to_string(path).unwrap());
            }
        }
        files
    }
}
