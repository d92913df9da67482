//! The MCP server follows the agent.

use serde_json::{Value, json};
use testkit::{Mcp, Project, assert_mentions, process};

use crate::served_by;

/// Each of its work trees has a function that is named for it.
fn with_a_work_tree() -> Project {
    let project = served_by("ty", "//- a.py\ndef in_main(): ...\n");
    project.git("worktree add -q ../outside/tree");
    project.write("../outside/tree/a.py", "def in_tree(): ...\n");
    project.add(
        "//- ../outside/other/pyproject.toml\n//- ../outside/other/a.py\ndef in_other(): ...\n",
    );
    project
}

fn outline(mcp: &mut Mcp, path: &str) -> String {
    let result = mcp.call(json!({"operation": "documentSymbol", "filePath": path}));
    testkit::text_of(&result).into()
}

fn hook(project: &Project, mut event: Value) {
    event["hook_event_name"] = "PostToolUse".into();
    event["tool_name"] = "Read".into();
    process::run(&mut project.command("hook"), event.to_string().as_bytes()).success();
}

#[test]
fn into_a_work_tree_by_its_hook_but_not_to_a_strangers_folder() {
    let project = with_a_work_tree();
    let mut mcp = Mcp::start(&project, "");
    let mut pinned = Mcp::start(&project, "--root .");
    let tree = project.outside.join("tree");

    hook(&project, json!({"cwd": tree, "agent_id": "helper"}));
    assert_mentions(&outline(&mut mcp, "a.py"), &["in_main"]);

    hook(&project, json!({"cwd": tree}));
    assert_mentions(&outline(&mut mcp, "a.py"), &["in_tree", "Paths now start at"]);
    assert_mentions(&outline(&mut pinned, "a.py"), &["in_main"]);

    hook(&project, json!({"cwd": project.outside.join("other")}));
    assert_mentions(&outline(&mut mcp, "a.py"), &["in_main"]);
}

#[test]
fn to_the_roots_of_its_host_as_they_change() {
    let project = with_a_work_tree();
    let mut mcp = Mcp::with_roots(&project, vec![project.outside.join("other")]);
    assert_mentions(&outline(&mut mcp, "a.py"), &["in_other"]);

    mcp.change_roots(vec![project.outside.join("tree")]);

    testkit::eventually("it follows", || outline(&mut mcp, "a.py").contains("in_tree"));
}

#[test]
fn from_the_home_folder_to_the_project_that_a_call_names() {
    let mut project = with_a_work_tree();
    project.root.clone_from(&project.outside);
    let mut mcp = Mcp::start(&project, "");

    let path = project.outside.join("other/a.py");
    assert_mentions(&outline(&mut mcp, path.to_str().unwrap()), &["in_other"]);

    assert_mentions(&outline(&mut mcp, "a.py"), &["in_other"]);
}

#[test]
fn to_a_repository_that_the_user_has_allowed() {
    let project = with_a_work_tree();
    project.write("../outside/other/b.py", "from a import in_other\n");
    project.git("-C ../outside/other init -q");
    let target = format!("{}/other/a.py:in_other", project.outside.display());
    let mut mcp = Mcp::start(&project, "");
    assert_mentions(&mcp.ask("findReferences", &target), &["outside the workspace"]);

    project.configure("prefer = ['ty']\nallowed_roots = ['~/other']");

    assert_mentions(&mcp.ask("findReferences", &target), &["complete", "other/b.py"]);
}
