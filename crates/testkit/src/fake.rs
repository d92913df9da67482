//! The handle on `scripts/fake_server.py`, which lists the faults that it can play.

use std::{fs, path::PathBuf};

use serde_json::{Value, json};

use crate::{Project, eventually};

/// A server for `.fake` files, which misbehaves as its script says.
pub struct Fake {
    log: PathBuf,
    /// Its arguments, after `python3`.
    pub args: Vec<String>,
}

impl Fake {
    /// Prepares a server, without telling asklsp of it.
    pub fn new(project: &Project, mut script: Value) -> Fake {
        let log = project.outside.join("fake.jsonl");
        script["log"] = json!(log);
        let args = vec![crate::script("fake_server.py"), script.to_string()];
        Fake { log, args }
    }

    /// Prepares a server, and makes it the user's only setting. `fields` are further TOML.
    pub fn configure(project: &Project, script: Value, fields: &str) -> Fake {
        let fake = Fake::new(project, script);
        project.configure(&format!("{}{fields}", fake.entry()));
        fake
    }

    /// Its table in a TOML configuration.
    pub fn entry(&self) -> String {
        let args = json!(self.args);
        format!(
            "[servers.fake]\ncommand = 'python3'\nargs = {args}\nextensions = {{ '.fake' = 'fake' }}\n"
        )
    }

    /// Every message that it has received, and a `started` one for each of its processes.
    pub fn messages(&self) -> Vec<Value> {
        let log = fs::read_to_string(&self.log).unwrap_or_default();
        log.lines().flat_map(serde_json::from_str).collect()
    }

    /// The messages of one method.
    pub fn received(&self, method: &str) -> Vec<Value> {
        self.messages().into_iter().filter(|message| message["method"] == method).collect()
    }

    /// Waits for the first message of a method.
    #[track_caller]
    pub fn awaits(&self, method: &str) -> Value {
        eventually(&format!("the server got {method}"), || !self.received(method).is_empty());
        self.received(method).remove(0)
    }

    /// Ends the loading that the script's `loading` began.
    pub fn finish_loading(&self) {
        fs::write(self.log.with_extension("loaded"), "").unwrap();
    }
}
