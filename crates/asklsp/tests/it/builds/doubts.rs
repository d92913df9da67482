//! Servers that start, and then say nothing of use, or something wrong.

use serde_json::{Value, json};
use testkit::{Fake, assert_mentions};

use crate::{WORDS, faked, project};

fn place(path: &str, line: u32, column: u32) -> Value {
    let position = json!({"line": line, "character": column});
    json!({"uri": format!("{{root}}/{path}"), "range": {"start": position, "end": position}})
}

#[test]
fn doctor_asks_a_real_question() {
    let says_nothing =
        json!({"replies": {"textDocument/definition": null, "textDocument/documentSymbol": []}});

    for (script, verdict) in [(json!({}), "fake works"), (says_nothing, "finds no symbol")] {
        let project = project("//- a.fake\ndef one\ndef two\nuse one\nuse two\n");
        Fake::configure(&project, script, "");
        assert_mentions(&project.text("doctor"), &[verdict]);
    }
}

#[test]
fn a_definition_that_is_not_on_the_name_is_a_gap() {
    let (project, _) =
        faked(json!({"replies": {"textDocument/definition": place("a.fake", 1, 4)}}));
    project.write("a.fake", "def word\ndef other\n");

    let answer = project.ask(&format!("def {}", project.mark("use")));
    answer.has_gap("unresolved", &["b.fake"]).notes(&["a.fake:2:5, where that name is not"]);
}

#[test]
fn a_reference_that_goes_by_name_alone_counts_only_once_its_definition_confirms_it() {
    let with_a_namesake = [place("a.fake", 0, 4), place("b.fake", 0, 4), place("c.fake", 0, 4)];
    let script = json!({"replies": {
        "textDocument/references": with_a_namesake,
        "textDocument/definition": null,
    }});
    let project = project(&format!("{WORDS}//- c.fake\nuse word\n"));
    let words = format!("refs {}", project.mark("def"));

    Fake::configure(&project, script, "matches_by_name = true");
    let answer = project.ask(&words).is("partial").at(&project.marked("def"));
    assert_eq!(testkit::places(&answer["unresolved"]), ["b.fake:1:5", "c.fake:1:5"]);

    project.remove("c.fake");
    Fake::configure(&project, json!({}), "matches_by_name = true");
    project.ask(&words).complete().at(&project.marked("ref"));
}
