//! Entries that an earlier release wrote, that name another binary, or that two hosts share.

mod project;

use asklsp_hosts::{Error, Host, Program, Scope};
use project::{Add, Project, Remove};

/// The files that 0.1 wrote for a host. Each follows a line `== host: path`.
fn written_by_0_1(host: &str) -> Project {
    let sections = include_str!("written-by-0.1.txt").split("== ");
    let own = sections.filter_map(|section| section.strip_prefix(host)?.strip_prefix(": "));
    let mut files: Vec<_> = own.map(|section| section.split_once('\n').unwrap()).collect();
    if host == "opencode" {
        files.push((".opencode/plugins/asklsp.js", include_str!("../src/opencode-0.1.txt")));
    }

    assert!(!files.is_empty());
    Project::with(&files)
}

#[test]
fn what_0_1_wrote_is_upgraded_or_removed() {
    for host in ["claude", "codex", "cursor", "gemini", "opencode", "vscode"] {
        let fresh = Project::with(&[]);
        fresh.run(host, Add);

        let upgraded = written_by_0_1(host);
        upgraded.run(host, Add);
        assert_eq!(upgraded.files(), fresh.files());

        let removed = written_by_0_1(host);
        removed.run(host, Remove);
        assert_eq!(removed.files(), Default::default(), "{host}");
    }
}

#[test]
fn a_path_is_written_as_text_and_replaced_once_the_binary_moves() {
    let tools = Project::with(&[("it's #1 é/asklsp", ""), ("new/asklsp", "")]);
    let at = |path| Program { path: tools.root().join(path), is_on_path: false };
    let mentions =
        |project: &Project, text| project.files().values().any(|file| file.contains(text));

    for host in Host::all().iter().map(Host::name) {
        let mut project = Project::with(&[]);
        project.program = at("it's #1 é/asklsp");
        project.run(host, Add);
        assert!(mentions(&project, "#1 é") && project.run(host, Add).is_empty(), "{host}");

        // The host may not have this shell's PATH, so a path that works is kept.
        project.program.is_on_path = true;
        assert!(project.run(host, Add).is_empty(), "{host}");

        project.program = at("new/asklsp");
        project.run(host, Add);
        assert!(mentions(&project, "new/asklsp") && !mentions(&project, "#1 é"), "{host}");

        project.run(host, Remove);
        assert_eq!(project.files(), Default::default(), "{host}");
    }
}

#[test]
fn a_new_path_leaves_the_entry_in_its_place_and_its_form() {
    let gone = std::env::temp_dir().join("gone/asklsp");
    let servers = |command: serde_json::Value| {
        let entry = format!(r#"{{"command":{command},"args":["mcp"],"deferTools":"never"}}"#);
        format!("{{\"mcpServers\": {{ // ours\n\"asklsp\": {entry}, \"z\": {{}}}}}}")
    };
    let project = Project::with(&[(".mcp.json", &servers(gone.to_str().into()))]);

    project.run("claude", Add);
    assert_eq!(project.files()[".mcp.json"], servers("asklsp".into()));
}

#[test]
fn a_host_that_is_set_up_only_in_shared_files_is_in_use() {
    let project = Project::with(&[]);
    project.run("claude", Add);
    project.run("copilot", Add);

    let in_use = project.places().hosts_in_use(&[Scope::Project]);
    assert_eq!(Vec::from_iter(in_use.into_iter().map(Host::name)), ["claude", "copilot"]);
}

#[test]
fn a_path_that_hosts_would_expand_is_refused() {
    let mut project = Project::with(&[]);
    project.program = Program { path: project.root().join("$HOME/asklsp"), is_on_path: false };
    assert!(matches!(project.plan("gemini", Add), Err(Error::UnfitProgram { .. })));
}

#[test]
fn a_shared_entry_stays_until_its_last_host_goes() {
    let names = || Host::all().iter().map(Host::name);
    for (leaving, staying) in names().flat_map(|a| names().map(move |b| (a, b))) {
        for order in [[leaving, staying], [staying, leaving]] {
            let project = Project::with(&[]);
            for host in order {
                project.run(host, Add);
            }

            project.run(leaving, Remove);
            let lacking = project.plan(staying, Add).unwrap().changes;
            assert_eq!(lacking.is_empty(), leaving != staying, "{leaving} of {order:?}");

            project.run(staying, Remove);
            assert_eq!(project.files(), Default::default(), "{leaving} of {order:?}");
        }
    }
}
