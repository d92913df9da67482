//! Random changes behind each server's back, against answers known by construction.
//!
//! `ASKLSP_STEPS`, `ASKLSP_ROUNDS` and `ASKLSP_SEED` make the runs longer, or different.

use std::fs::File;

use fastrand::Rng;
use testkit::{Language, Project, places, setting};

use crate::served_by;

const CALLEES: [&str; 2] = ["Alpha", "Omega"];
const MAX_CALLERS: usize = 12;

struct Caller {
    id: usize,
    folder: usize,
    callee: usize,
    blank_lines: usize,
    /// The line and column of its call.
    position: String,
}

struct Model<'a> {
    project: &'a Project,
    language: Language,
    callers: Vec<Caller>,
    random: Rng,
    last_id: usize,
}

impl Model<'_> {
    fn path(&self, caller: &Caller) -> String {
        format!("d{}/f{}.{}", caller.folder, caller.id, self.language.extension)
    }

    fn fresh_id(&mut self) -> usize {
        self.last_id += 1;
        self.last_id
    }

    /// A new folder, or one that is in use.
    fn some_folder(&mut self) -> usize {
        let known = self.random.choice(&self.callers).map(|caller| caller.folder);
        match known {
            Some(folder) if self.random.bool() => folder,
            _ => self.fresh_id(),
        }
    }

    fn save(&mut self, index: usize) {
        let caller = &self.callers[index];
        let path = self.path(caller);
        let text = self.language.caller(caller.id, &format!("{}(1)", CALLEES[caller.callee]));
        let text = "\n".repeat(caller.blank_lines) + &text;

        let before = text.split('‹').next().unwrap();
        let line = before.lines().count();
        let column = before.lines().last().unwrap().len() + 1;
        self.callers[index].position = format!("{line}:{column}");
        self.project.write(&path, &text);
    }

    fn create(&mut self) {
        let id = self.fresh_id();
        let folder = self.some_folder();
        let callee = self.random.usize(..2);
        self.callers.push(Caller { id, folder, callee, blank_lines: 0, position: String::new() });
        self.save(self.callers.len() - 1);
    }

    /// Makes one change, and names it.
    fn step(&mut self) -> &'static str {
        let index = self.random.usize(..self.callers.len());
        let path = self.path(&self.callers[index]);
        let folder = self.callers[index].folder;

        match self.random.usize(..6) {
            0 if self.callers.len() < MAX_CALLERS => {
                self.create();
                "create"
            }
            1 if self.callers.len() > 1 => {
                self.project.remove(&path);
                self.callers.remove(index);
                "delete"
            }
            2 => {
                self.callers[index].folder = self.some_folder();
                self.project.rename(&path, &self.path(&self.callers[index]));
                "move"
            }
            3 => {
                let new = self.fresh_id();
                self.project.rename(&format!("d{folder}"), &format!("d{new}"));
                for caller in self.callers.iter_mut().filter(|caller| caller.folder == folder) {
                    caller.folder = new;
                }
                "folder move"
            }
            4 => {
                let file = File::open(self.project.root.join(&path)).unwrap();
                let modified = file.metadata().unwrap().modified().unwrap();
                self.callers[index].callee ^= 1;
                self.save(index);
                file.set_modified(modified).unwrap();
                "edit with the same size and mtime"
            }
            _ => {
                self.callers[index].callee = self.random.usize(..2);
                self.callers[index].blank_lines = self.random.usize(..5);
                self.save(index);
                "edit"
            }
        }
    }

    fn save_index(&self) {
        let paths: Vec<_> = self.callers.iter().map(|caller| self.path(caller)).collect();
        if let Some((path, text)) = self.language.index(paths.iter().map(String::as_str))
            && self.project.read(path) != text
        {
            self.project.write(path, &text);
        }
    }

    fn references(&self, callee: usize) -> Vec<String> {
        let callers = self.callers.iter().filter(|caller| caller.callee == callee);
        let mut places = self.project.marked(CALLEES[callee]);
        places.extend(callers.map(|caller| format!("{}:{}", self.path(caller), caller.position)));
        places.sort();
        places
    }
}

fn stays_fresh(server: &str, settings: &str) {
    let language = Language::of(server);
    let seed = setting("ASKLSP_SEED", 1);
    let project = served_by(server, language.library);
    project.configure(&format!("prefer = ['{server}']\n{settings}"));

    let random = Rng::with_seed(seed);
    let mut model = Model { project: &project, language, callers: Vec::new(), random, last_id: 0 };
    for _ in 0..4 {
        model.create();
    }

    for step in 0..=setting("ASKLSP_STEPS", 25) {
        let change = if step == 0 { "a cold start" } else { model.step() };
        model.save_index();

        // Only the first question after a change can catch a race, so each gets to be first.
        let first = model.random.usize(..2);
        for callee in [first, first ^ 1] {
            let answer = project.ask(&format!("refs {}", project.mark(CALLEES[callee])));
            let when = format!("seed {seed}, step {step}, after {change}: {}", answer["notes"]);
            assert_eq!(places(&answer["results"]), model.references(callee), "{when}");
            assert_eq!(answer["status"], "complete", "{when}");
            answer.from(server);
        }
    }
    assert_eq!(project.ask("status")["watching"], settings.is_empty());
}

on_each_server!(references_match_the_disk_after_random_changes);
fn references_match_the_disk_after_random_changes(server: &str) {
    stays_fresh(server, "");
}

#[test]
fn references_match_the_disk_without_a_watcher() {
    stays_fresh("ty", "watch = false");
}

/// Writes a Go caller, always with the same old modification time.
fn write_backdated(project: &Project, callee: &str) {
    project.write("one/f.go", &Language::of("gopls").caller(1, &format!("{callee}(1)")));

    // gopls believes only a time that is a few seconds past.
    let long_ago = std::time::UNIX_EPOCH + std::time::Duration::from_secs(1 << 30);
    let file = File::open(project.root.join("one/f.go")).unwrap();
    file.set_modified(long_ago).unwrap();
}

#[track_caller]
fn count_alpha_references(project: &Project) -> usize {
    project.ask(&format!("refs {}", project.mark("Alpha"))).complete().results().len()
}

#[test]
fn a_file_that_was_rewritten_under_its_old_time_and_then_moved_is_read_again() {
    let project = served_by("gopls", Language::of("gopls").library);
    write_backdated(&project, "Alpha");
    assert_eq!(count_alpha_references(&project), 2);

    write_backdated(&project, "Omega");
    assert_eq!(count_alpha_references(&project), 1);

    project.rename("one/f.go", "one/g.go");
    assert_eq!(count_alpha_references(&project), 1);
}

on_each_server!(breaking_and_mending_alternate_strictly);
fn breaking_and_mending_alternate_strictly(server: &str) {
    let language = Language::of(server);
    let project = served_by(server, language.library);
    let path = format!("d/f.{}", language.extension);
    project.write(&path, &language.caller(1, "Alpha(1)"));
    if let Some((index, text)) = language.index([path.as_str()].into_iter()) {
        project.write(index, &text);
    }
    project.commit();
    // Only `cargo check` can call Rust clean.
    project.trust();

    let [library, old, new] = language.signature;
    let edits = [(&*path, "(1)", "(1, 2, 3)"), (library, old, new)];
    let call = project.mark("call");
    let line = call.rsplit_once(':').unwrap().0;
    for round in 0..setting("ASKLSP_ROUNDS", 4) {
        // The error comes from the file itself or from the library, asked about by path or not.
        let (file, good, bad) = edits[round as usize % 2];
        let check = if round % 4 < 2 { "check".into() } else { format!("check {path}") };

        project.edit(file, good, bad);
        project.ask(&check).complete().has_errors(&[line]);

        project.edit(file, bad, good);
        project.ask(&check).clean();
    }
}
