//! The hook's silence means clean.

use testkit::{Project, process};

use crate::served_by;

fn hook(project: &Project) -> String {
    let event = br#"{"session_id": "s", "hook_event_name": "PostToolUse", "tool_name": "Edit"}"#;
    process::run(&mut project.command("hook --timeout 200"), event).success().stdout
}

#[test]
fn the_hook_says_once_that_it_could_not_tell_and_again_when_it_can() {
    let mut project = served_by("ty", "//- a.rb\nx = 1\n");
    project.restrict_path(&["git"]);

    project.write("a.rb", "x = 2\n");
    let report = hook(&project);
    assert!(report.contains("could not tell") && report.contains("gem install"), "{report}");
    project.write("a.rb", "x = 3\n");
    assert_eq!(hook(&project), "");

    project.write("a.rb", "x = 1\n");
    assert!(hook(&project).contains("can tell again"));
    assert_eq!(hook(&project), "");
}

#[test]
fn an_edit_that_is_committed_at_once_is_told() {
    let project = served_by("ty", "//- a.py\ndef fee(): ...\n//- b.py\nfrom a import fee\nfee()\n");
    assert_eq!(hook(&project), "");

    project.edit("a.py", "fee()", "fee(n)");
    project.commit();
    assert!(hook(&project).contains("b.py"));

    project.write("c.py", "x = 1\n");
    project.commit();
    assert_eq!(hook(&project), "");
}

#[test]
fn the_same_mistake_in_another_function_is_told() {
    let project = served_by("ty", "//- a.py\ndef f():\n    pass\ndef g():\n    pass\n");
    project.write("a.py", "def f():\n    nope()\ndef g():\n    pass\n");
    assert!(hook(&project).contains("nope"));

    project.write("a.py", "def f():\n    pass\ndef g():\n    nope()\n");

    assert!(hook(&project).contains("nope"));
}
