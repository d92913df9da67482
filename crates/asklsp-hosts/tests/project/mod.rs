//! A scratch project to set up.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use asklsp_hosts::{Action, Change, Error, Host};
use tempfile::TempDir;

pub struct Project(TempDir);

impl Project {
    pub fn with(files: &[(&str, &str)]) -> Project {
        let project = Project(tempfile::tempdir().unwrap());
        for (path, text) in files {
            let path = project.root().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        project
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn plan(&self, host: &str, action: Action) -> Result<Vec<Change>, Error> {
        Host::named(host).unwrap().plan(self.root(), action)
    }

    /// Applies the plan and gives its verbs.
    pub fn run(&self, host: &str, action: Action) -> Vec<&'static str> {
        let plan = self.plan(host, action).unwrap();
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
