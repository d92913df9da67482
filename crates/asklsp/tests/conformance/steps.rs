//! What each server is asked, and how its answers are judged.

use std::collections::BTreeSet;

use testkit::{Answer, Project, places, process};

use crate::{
    fixture::{Edit, Fixture},
    suite::Server,
};

pub const NAMES: [&str; 4] = [DEFINITION, REFERENCES, EDITS, ERRORS];

const DEFINITION: &str = "definition";
const REFERENCES: &str = "references";
const EDITS: &str = "edits";
const ERRORS: &str = "errors";

pub type Outcome = Result<(), Miss>;

pub struct Miss {
    /// Whether the answer was wrong, and yet said `complete`.
    pub is_misleading: bool,
    pub details: String,
}

/// The outcome of each step that the fixture has what it takes for.
pub fn run(server: &str, config: &Server, fixture: &Fixture) -> Vec<(&'static str, Outcome)> {
    let project = set_up(server, config.safe, fixture);
    let mut outcomes = Vec::new();

    if fixture.declares_a_symbol() {
        outcomes.push((DEFINITION, definition(&project)));
        outcomes.push((REFERENCES, references(&project)));

        project.add(&fixture.later_files);
        project.commit();
        outcomes.push((EDITS, both(definition(&project), references(&project))));
    }
    if let Some(edit) = &fixture.header.breaking_edit {
        outcomes.push((ERRORS, errors(&project, edit, config.auxiliary)));
    }

    let ran: Vec<_> = project.servers().iter().map(|running| running["name"].clone()).collect();
    assert!(ran.iter().any(|name| name == server), "{server} did not run: {}", doctor(&project));
    outcomes
}

fn set_up(server: &str, is_safe: bool, fixture: &Fixture) -> Project {
    let project = Project::new(env!("CARGO_BIN_EXE_asklsp"), &fixture.files);
    project.configure(&format!("prefer = ['{server}']"));

    if let Some(command) = &fixture.header.prepare {
        process::run(project.tool("sh").args(["-ec", command]), b"").success();
        project.commit();
    }
    if !is_safe || fixture.header.needs_trust {
        project.trust();
    }
    project
}

fn doctor(project: &Project) -> String {
    project.text("doctor")
}

fn definition(project: &Project) -> Outcome {
    let answer = ask(project, &format!("def {}", project.mark("use")));
    judge(&answer, places(&answer["results"]), project.marked("def"))
}

fn references(project: &Project) -> Outcome {
    let answer = ask(project, &format!("refs {}", project.mark("def")));
    judge(&answer, places(&answer["results"]), project.marked("ref"))
}

/// Breaks a file that depends on the edited one, and then mends it by undoing the edit.
fn errors(project: &Project, edit: &Edit, is_auxiliary: bool) -> Outcome {
    let broken = project.marked("broken");
    let broken_lines = broken.iter().map(|place| place.rsplit_once(':').unwrap().0.to_owned());
    let paths: BTreeSet<_> = broken.iter().filter_map(|place| place.split(':').next()).collect();
    let dependents = &Vec::from_iter(paths).join(" ")[..];
    let original = project.read(&edit.path);

    project.edit(&edit.path, &edit.old, &edit.new);
    // Data and documents are checked only by name.
    let answer = ask(project, &format!("check {}", if is_auxiliary { dependents } else { "" }));
    let while_broken = judge(&answer, error_lines(&answer), broken_lines.collect());

    std::fs::write(project.root.join(&edit.path), original).unwrap();
    let answer = ask(project, &format!("check {dependents}"));
    both(while_broken, judge(&answer, error_lines(&answer), Vec::new()))
}

/// No server may write in the workspace, whatever else it does.
fn ask(project: &Project, words: &str) -> Answer {
    let before = project.tree();
    let answer = project.ask(words);
    assert_eq!(project.tree(), before, "`{words}` wrote in the workspace");
    answer
}

fn error_lines(answer: &Answer) -> Vec<String> {
    let errors = answer.results().iter().filter(|item| item["severity"] == "error");
    errors.map(|item| format!("{}:{}", item["path"].as_str().unwrap(), item["line"])).collect()
}

fn judge(answer: &Answer, found: Vec<String>, wanted: Vec<String>) -> Outcome {
    let found = BTreeSet::from_iter(found);
    let wanted = BTreeSet::from_iter(wanted);
    let is_complete = answer["status"] == "complete";
    if is_complete && found == wanted {
        return Ok(());
    }
    let details = format!("wanted {wanted:?}, found {found:?}, gaps {}; {answer}", answer["gaps"]);
    Err(Miss { is_misleading: is_complete, details })
}

/// The worse of two outcomes.
fn both(first: Outcome, second: Outcome) -> Outcome {
    let misses = [first, second].into_iter().filter_map(Result::err);
    misses.max_by_key(|miss| miss.is_misleading).map_or(Ok(()), Err)
}
