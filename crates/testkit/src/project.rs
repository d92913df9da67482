//! A scratch workspace, with a home of its own.

use std::{
    collections::BTreeMap,
    env,
    ffi::OsString,
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::Command,
    sync::Mutex,
};

use serde_json::Value;
use tempfile::TempDir;

use crate::{
    Answer, Output,
    fixture::{self, Mark},
    process,
};

/// What `cargo test` or the user's shell sets, and that would change what a server or `init` does.
const FOREIGN_PREFIXES: [&str; 11] = [
    "CARGO",
    "CLAUDE_",
    "CODEX_",
    "COPILOT_",
    "GEMINI_",
    "GIT_",
    "GROK_",
    "RUSTC",
    "RUSTUP_TOOLCHAIN",
    "VIRTUAL_ENV",
    "XDG_",
];

/// A git work tree to ask about. Its daemons are stopped when it is dropped.
pub struct Project {
    /// The workspace.
    pub root: PathBuf,
    /// `ASKLSP_HOME`.
    pub home: PathBuf,
    /// A folder beside the workspace, which is also `HOME`.
    pub outside: PathBuf,
    /// The binary under test.
    pub program: PathBuf,
    /// The whole environment of each command.
    pub env: BTreeMap<String, OsString>,
    marks: Mutex<BTreeMap<String, Vec<Mark>>>,
    _scratch: TempDir,
}

impl Project {
    /// Writes a fixture and commits it. `ASKLSP_BIN` takes the place of `program`.
    pub fn new(program: &str, fixture: &str) -> Project {
        let scratch = tempfile::Builder::new().prefix("asklsp-").tempdir().unwrap();
        let outside = create_folder(scratch.path(), "outside");
        let project = Project {
            root: create_folder(scratch.path(), "work"),
            home: create_folder(scratch.path(), "home"),
            program: env::var_os("ASKLSP_BIN").map_or(program.into(), PathBuf::from),
            env: environment(&outside),
            outside,
            marks: Mutex::default(),
            _scratch: scratch,
        };

        project.configure("");
        project.add(fixture);
        project.git("init -q -b main");
        project.commit();
        project
    }

    /// Replaces the user's settings. Queries get a deadline that a busy machine meets.
    pub fn configure(&self, toml: &str) {
        write_file(&self.home.join("config.toml"), format!("timeout = 200\n{toml}"));
    }

    /// Writes each file of a fixture.
    pub fn add(&self, fixture: &str) {
        for (path, text) in fixture::files(fixture) {
            self.write(path, text);
        }
    }

    /// Writes a file, less its markers.
    pub fn write(&self, path: &str, marked: &str) {
        self.write_encoded(path, marked, |text| text.into());
    }

    /// Writes a file, less its markers, as the bytes that `encode` gives.
    pub fn write_encoded(&self, path: &str, marked: &str, encode: impl Fn(&str) -> Vec<u8>) {
        let (text, marks) = fixture::strip_marks(marked);
        write_file(&self.root.join(path), encode(&text));
        self.marks.lock().unwrap().insert(path.into(), marks);
    }

    /// Writes a shell script, at a path that is absolute or from the root.
    pub fn script(&self, path: impl AsRef<Path>, body: &str) -> PathBuf {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();

        // Another process writes it. If this one did, a child that some other thread started
        // meanwhile would inherit the open file, and the script would be too busy to run.
        let text = format!("#!/bin/sh\n{body}\n");
        process::run(Command::new("tee").arg(&path), text.as_bytes()).success();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        path
    }

    /// Reads a file.
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    /// Replaces text in a file. The markers stay where they were.
    #[track_caller]
    pub fn edit(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{path} has no {old:?}");
        write_file(&self.root.join(path), text.replace(old, new));
    }

    /// Deletes a file.
    pub fn remove(&self, path: &str) {
        fs::remove_file(self.root.join(path)).unwrap();
        self.marks.lock().unwrap().remove(path);
    }

    /// Moves a file or a folder.
    pub fn rename(&self, from: &str, to: &str) {
        let to = self.root.join(to);
        fs::create_dir_all(to.parent().unwrap()).unwrap();
        fs::rename(self.root.join(from), to).unwrap();
    }

    /// Every place with this marker, as `path:line:column`, sorted.
    #[track_caller]
    pub fn marked(&self, tag: &str) -> Vec<String> {
        let mut places = Vec::new();
        for (path, marks) in self.marks.lock().unwrap().iter() {
            for mark in marks.iter().filter(|mark| mark.tag == tag) {
                places.push(format!("{path}:{}:{}", mark.line, mark.column));
            }
        }
        assert!(!places.is_empty(), "there is no marker {tag}");
        places.sort();
        places
    }

    /// The first place with this marker.
    #[track_caller]
    pub fn mark(&self, tag: &str) -> String {
        self.marked(tag).remove(0)
    }

    /// Any program, at the root and in this project's environment.
    pub fn tool(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(&self.root).env_clear().envs(&self.env).env("ASKLSP_HOME", &self.home);
        command
    }

    /// Runs git.
    #[track_caller]
    pub fn git(&self, words: &str) -> String {
        process::run(self.tool("git").args(words.split(' ')), b"").success().stdout
    }

    /// Commits everything.
    pub fn commit(&self) {
        self.git("add -A");
        self.git("commit -q --allow-empty -m state");
    }

    /// asklsp, with arguments that spaces separate.
    pub fn command(&self, words: &str) -> Command {
        let mut command = self.tool(&self.program);
        command.args(words.split_whitespace());
        command
    }

    /// Runs asklsp.
    pub fn run(&self, words: &str) -> Output {
        process::run(&mut self.command(words), b"")
    }

    /// The text that asklsp prints.
    pub fn text(&self, words: &str) -> String {
        self.run(words).stdout
    }

    /// The answer to a command.
    #[track_caller]
    pub fn ask(&self, words: &str) -> Answer {
        self.ask_with(words, &[])
    }

    /// The answer to a command, with further arguments that may hold spaces.
    #[track_caller]
    pub fn ask_with(&self, words: &str, more: &[&str]) -> Answer {
        let mut command = self.command(words);
        command.arg("--json").args(more);
        Answer::of(process::run(&mut command, b""))
    }

    /// Trusts the checkout.
    pub fn trust(&self) {
        self.run("trust").success();
    }

    /// The servers that `status` lists.
    pub fn servers(&self) -> Vec<Value> {
        self.ask("status")["servers"].as_array().unwrap().clone()
    }

    /// The process of the first server.
    #[track_caller]
    pub fn server_pid(&self) -> u32 {
        self.servers()[0]["pid"].as_u64().expect("no server runs") as u32
    }

    /// The daemon's process, if there is one.
    pub fn daemon_pid(&self) -> Option<u32> {
        self.ask("status")["daemon"]["pid"].as_u64().map(|pid| pid as u32)
    }

    /// The audit log's records.
    pub fn log(&self) -> Vec<Value> {
        self.text("log --json").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// Puts a folder first on PATH.
    pub fn prepend_path(&mut self, folder: &Path) {
        let rest = env::split_paths(&self.env["PATH"]);
        let path = env::join_paths([folder.to_owned()].into_iter().chain(rest)).unwrap();
        self.env.insert("PATH".into(), path);
    }

    /// Leaves only these programs on PATH, and gives the folder that holds them.
    pub fn restrict_path(&mut self, programs: &[&str]) -> PathBuf {
        let folder = self.outside.join("bin");
        fs::create_dir_all(&folder).unwrap();
        for name in programs {
            std::os::unix::fs::symlink(process::which(name), folder.join(name)).unwrap();
        }
        self.env.insert("PATH".into(), folder.clone().into());
        folder
    }

    /// Every path below the root, `.git` included, with its size and time of last write.
    pub fn tree(&self) -> Vec<String> {
        let mut found = Vec::new();
        let mut folders = vec![self.root.clone()];
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(folder).unwrap().flatten() {
                let path = entry.path();
                let metadata = entry.metadata().unwrap();
                let modified = metadata.modified().unwrap();
                found.push(format!("{path:?} {} {modified:?}", metadata.len()));
                if metadata.is_dir() {
                    folders.push(path);
                }
            }
        }
        found.sort();
        found
    }
}

impl Drop for Project {
    fn drop(&mut self) {
        _ = self.command("stop --all").current_dir(&self.outside).output();
    }
}

fn create_folder(parent: &Path, name: &str) -> PathBuf {
    let folder = parent.join(name);
    fs::create_dir(&folder).unwrap();
    folder.canonicalize().unwrap()
}

fn write_file(path: &Path, bytes: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

/// This process's environment, cut off from the user's own settings.
fn environment(user: &Path) -> BTreeMap<String, OsString> {
    let mut variables: BTreeMap<_, _> = env::vars_os()
        .filter_map(|(key, value)| Some((key.into_string().ok()?, value)))
        .filter(|(key, _)| !FOREIGN_PREFIXES.iter().any(|prefix| key.starts_with(prefix)))
        .collect();

    // The toolchain must still be found once `HOME` has moved.
    let rustup = env::home_dir().unwrap_or_default().join(".rustup");
    variables.entry("RUSTUP_HOME".into()).or_insert(rustup.into());
    variables.insert("HOME".into(), user.into());

    write_file(&user.join(".gitconfig"), "[user]\nname = Test\nemail = test@example.com\n");
    variables
}
