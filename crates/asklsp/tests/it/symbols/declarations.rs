//! What is a symbol.

use testkit::names;

use super::{TSCONFIG, defines, lists};
use crate::project;

#[test]
fn methods_of_a_returned_object_and_wrapped_exports_are_listed() {
    let project = project(
        "//- a.js
const timer = create(() => ({ ‹restart›restart: () => {} }));
function open() { const hidden = { peek() {} }; return { close() {} }; }
exports.‹save›onSave = guard('doc', () => {});
exports.Store = class { get() {} };
",
    );

    lists(&project, "find restart", "restart");
    lists(&project, "find onSave", "save");
    let outline = project.ask("outline a.js").complete();
    assert_eq!(names(&outline["results"]), ["Store", "onSave", "open", "timer"]);
    assert_eq!(names(&project.ask("find close")["results"]), ["close"]);
    assert!(project.ask("find pee").results().is_empty());
    assert_eq!(names(&project.ask("find peek")["results"]), ["peek"]);
}

#[test]
fn an_attribute_is_shown_with_its_docstring() {
    let project = project(
        "//- a.py\nclass A:\n    size = 1  # cm\n    \"\"\"How\n    long.\"\"\"\n    n = 2\n    ', '.join([])\n",
    );

    assert!(project.ask("show A.size").content().ends_with("long.\"\"\"\n"));
    project.write(
        "b.py",
        "class B:\n    def __init__(self):\n        self.size = 1\n        'In cm.'\n",
    );
    assert!(project.ask("show B.size").content().ends_with("'In cm.'\n"));
    project.ask("find B.size").complete().at(&["b.py:3:14"]);
    assert!(project.ask("show A.n").content().ends_with("n = 2\n"));
}

#[test]
fn functions_that_are_assigned_to_keys_and_members_are_symbols() {
    let project = project(
        r#"//- a.js
const res = {};
res.‹status›status = function () {};
const api = { users: { ‹list›list() {}, "‹one›get one": () => {} } };
api.users.list();
//- b.lua
local M = { keys = { ["‹up›up"] = function() end } }
function M:‹pop›pop() end
return M
"#,
    );

    for (name, tag) in [("status", "status"), ("list", "list"), ("up", "up"), ("pop", "pop")] {
        lists(&project, &format!("find {name}"), tag);
    }
    for (target, tag) in [
        ("res.status", "status"),
        ("api.users.list", "list"),
        ("api.users.get one", "one"),
        ("api.users[\"get one\"]", "one"),
        ("M.keys.up", "up"),
        ("M:pop", "pop"),
        ("b.lua:M:pop", "pop"),
    ] {
        defines(&project, target, tag);
    }
}

#[test]
fn a_function_that_is_assigned_to_a_declared_member_is_that_member() {
    let project = project(&format!(
        "{TSCONFIG}//- a.ts
export class Job {{
  ‹field,ref›done?: () => void;
  start() {{ this.‹ref›done = () => {{}}; }}
  end() {{ this.‹ref›done?.(); }}
}}
"
    ));

    lists(&project, "def done", "field");
    lists(&project, "def a.ts:3:done", "field");
    lists(&project, "refs a.ts:3:done", "ref");
}

#[test]
fn what_a_doc_comment_declares_is_a_symbol() {
    let project = project(
        "//- a.js\n/** @typedef {{size: number}} ‹type›Options */\n\
         /** @param {Options} options */\nfunction run(options) {}\n\
         //- b.php\n<?php\n/** @method bool ‹method›hasError() */\nclass Log {}\n",
    );

    lists(&project, "find Options", "type");
    lists(&project, "def Options", "type");
    lists(&project, "def Log::hasError", "method");
}
