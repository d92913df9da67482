//! A host's file keeps every byte that is not ours, however it was saved.

mod project;

use insta::assert_snapshot;
use project::{Add, Project, Remove};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const GEMINI: (&str, &str) = ("gemini", ".gemini/settings.json");
const VSCODE: (&str, &str) = ("vscode", ".vscode/mcp.json");
const CODEX: (&str, &str) = ("codex", ".codex/config.toml");

/// Checks that adding only inserts, happens once and is undone exactly. Gives the added-to text.
fn round_trip((host, path): (&str, &str), text: &str) -> String {
    let project = Project::with(&[(path, text)]);
    project.run(host, Add);
    let added = project.files().remove(path).unwrap();

    // The old text must be a subsequence of the new.
    let mut rest = added.chars();
    assert!(text.chars().all(|old| rest.any(|new| new == old)), "{added}");
    assert!(added.contains("asklsp") && project.run(host, Add).is_empty(), "{added}");

    project.run(host, Remove);
    assert_eq!(project.files()[path], text, "by way of {added}");
    added
}

fn removed((host, path): (&str, &str), text: &str) -> String {
    let project = Project::with(&[(path, text)]);
    project.run(host, Remove);
    project.files().remove(path).unwrap()
}

/// What is left of VS Code's file, which has our entry in place of `OURS`.
fn removed_from_json(text: &str) -> String {
    let ours = r#""asklsp": {"args": ["mcp"], "command": "asklsp", "type": "stdio"}"#;
    removed(VSCODE, &text.replace("OURS", ours))
}

/// What is left of Codex's file, which has our entry in place of `OURS`.
fn removed_from_toml(text: &str) -> String {
    let ours = "[mcp_servers.asklsp]\nargs = [ 'mcp' ]\ncommand = 'asklsp'";
    removed(CODEX, &text.replace("OURS", ours))
}

#[test]
fn a_new_entry_is_laid_out_like_its_neighbours() {
    let text = "// top\n{\n    \"servers\": {\n        \"a\": {}, // why\n\n    },\n}\n";
    assert_snapshot!(round_trip(VSCODE, text), @r#"
    // top
    {
        "servers": {
            "a": {}, // why
            "asklsp": {
                "type": "stdio",
                "command": "asklsp",
                "args": [
                    "mcp"
                ]
            },

        },
    }
    "#);
    assert_snapshot!(round_trip(VSCODE, r#"{"servers": {"a": {}}}"#), @r#"{"servers": {"a": {}, "asklsp": {"type":"stdio","command":"asklsp","args":["mcp"]}}}"#);
    assert!(round_trip(VSCODE, "{\n\t\"inputs\": []\n}").contains("\n\t\t\"asklsp\": {\n\t\t\t\""));
}

#[test]
fn files_survive_as_windows_and_careless_editors_save_them() {
    let cases = [
        (GEMINI, "{\n  \"ui\": {\"theme\": \"é\"} // dark  \n}\n"),
        (GEMINI, "{\n  // nothing yet\n}\n"),
        (GEMINI, "{\n  \"hooks\": {\n    \"AfterTool\": [{\n      \"hooks\": []\n    }]\n  }\n}\n"),
        (GEMINI, "{\n\"mcpServers\": {\"a\": 1},\n\"mcpServers\": {\"b\": 2}}\n"),
        (GEMINI, "{\n  \"cut\": \"\\ud83d \\\\ud83d\"\n}\n"),
        (CODEX, "# only a comment\n"),
        (CODEX, "model = 'é'  # why\n\n[mcp_servers.a]\ncommand = 'a'\n\n[tui]\nx = 1\n\n\n"),
        (CODEX, "mcp_servers.a.command = 'a'\n"),
        (CODEX, "[mcp_servers]\n"),
        (CODEX, "mcp_servers = { a = { command = 'a' } }\n"),
        (CODEX, "mcp_servers = {}\n"),
    ];
    for (file, text) in cases {
        round_trip(file, text);
        round_trip(file, text.trim_end());
        let added = round_trip(file, &format!("\u{feff}{}", text.replace('\n', "\r\n")));
        assert!(added.starts_with('\u{feff}') && !added.replace("\r\n", "").contains('\n'));
    }
}

#[test]
fn a_file_with_no_value_gets_one() {
    let (host, path) = VSCODE;
    for text in ["", "\n", "// to do"] {
        let project = Project::with(&[(path, text)]);
        project.run(host, Add);
        assert!(project.files()[path].starts_with(text));
        assert!(project.run(host, Add).is_empty());

        project.run(host, Remove);
        assert_eq!(project.files().contains_key(path), text.contains("to do"));
    }
}

#[test]
fn what_the_user_added_later_survives_removal() {
    assert_eq!(
        removed_from_json("{\"servers\": {\n  OURS,\n  \"b\": 1\n}}"),
        "{\"servers\": {\n  \"b\": 1\n}}"
    );
    assert_eq!(removed_from_json("{\"servers\": {\n  OURS // c\n}}"), "{\"servers\": { // c\n}}");
    assert_eq!(
        removed_from_json("{\"servers\": { // c\nOURS, \"b\": 1}}"),
        "{\"servers\": { // c\n \"b\": 1}}"
    );
    assert_eq!(removed_from_json("{\"servers\": {OURS},\n\"b\": 1}"), "{\n\"b\": 1}");

    assert_eq!(removed_from_toml("OURS\n\n# c\n[b]\n"), "# c\n[b]\n");
    assert_eq!(removed_from_toml("a = 1\n# c\nOURS\n[b]\n"), "a = 1\n# c\n[b]\n");
}

/// Objects like a host's settings, with `~` wherever whitespace or a comment may go.
const SKELETONS: [&str; 4] = [
    r#"~{~"a"~:~1~}~"#,
    r#"~{~"mcpServers"~:~{~"a"~:~{~}~,~}~,~}~"#,
    r#"~{~"hooks"~:~{~"AfterTool"~:~[~{~}~]~}~,~"mcpServers"~:~{~"a":"}"~}~}~"#,
    r#"~{~"hooks"~:~{~"Other"~:~[~]~,~}~}~"#,
];
const TRIVIA: [&str; 9] = ["", "", " ", "\n", "\n\n  ", "\r\n\t", " // é, } \n", "/*,*/", "/*\n*/"];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_layout_of_json_is_restored(
        skeleton in prop::sample::select(&SKELETONS[..]),
        trivia in prop::collection::vec(prop::sample::select(&TRIVIA[..]), 24),
    ) {
        let text: String = skeleton.split('~').zip(trivia).flat_map(|(a, b)| [a, b]).collect();
        round_trip(GEMINI, &text);
    }
}
