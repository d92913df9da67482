//! The command line: where flags go, and how a bad one is reported.

use asklsp_engine::Operation;
use serde_json::Value;
use testkit::assert_mentions;

use crate::project;

const ONE_FUNCTION: &str = "//- shop.py\ndef total():\n    pass\n";

#[test]
fn every_operation_is_a_command_with_the_common_options() {
    let project = project(ONE_FUNCTION);

    for operation in Operation::ALL {
        let help = project.run(&format!("{} --help", operation.command())).success().stdout;
        assert_mentions(&help, &[operation.about(), "Common options:", "--json", "Exit codes:"]);
    }
}

#[test]
fn flags_go_before_or_after_the_arguments() {
    let project = project(ONE_FUNCTION);

    for line in [
        "--json --kind function outline shop.py",
        "outline --json --kind function shop.py",
        "--json outline shop.py --kind function",
    ] {
        let answer: Value = serde_json::from_str(&project.run(line).success().stdout).unwrap();
        assert_eq!(answer["results"][0]["name"], "total", "{line}");
    }
}

#[test]
fn a_bad_command_line_is_reported_in_json_if_that_was_asked_for() {
    let project = project(ONE_FUNCTION);

    let output = project.run("refs total --limit many --json");
    let answer: Value = serde_json::from_str(&output.stdout).unwrap();

    assert_eq!(output.code, 2);
    assert_eq!(output.stderr, "");
    assert_eq!(answer["operation"], "findReferences");
    assert_eq!(answer["status"], "error");
    assert_mentions(answer["notes"][0].as_str().unwrap(), &["--limit", "many"]);
}

#[test]
fn the_hook_exits_with_0_even_on_a_bad_command_line() {
    let output = project(ONE_FUNCTION).run("hook --no-such-flag").success();

    assert_eq!(output.stdout, "");
    assert_mentions(&output.stderr, &["--no-such-flag"]);
}
