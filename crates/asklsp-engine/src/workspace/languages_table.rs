//! The table of built-in servers that the docs show.

use asklsp_syntax::Grammar;

use crate::config::{ServerConfig, Tested, built_in_servers};

const ALL_STEPS: &str = "definition, references, edits, errors";

/// Every built-in server, as a Markdown table.
pub fn languages_table() -> String {
    let mut servers = built_in_servers();
    servers
        .sort_by_key(|server| (steps_passed(server).is_empty(), server.language().to_lowercase()));

    let mut table = String::from(
        "| Language | Server | Files | Shown to do | Grammar | Without trust | Install |\n\
         |---|---|---|---|---|---|---|\n",
    );
    for server in servers {
        table += &format!("| {} |\n", cells(&server).join(" | "));
    }
    table
}

fn cells(server: &ServerConfig) -> [String; 7] {
    let own = &server.project.extensions;
    let extensions =
        if own.is_empty() { &server.project.also_serves.extensions } else { own }.keys();
    let files: Vec<_> = extensions
        .clone()
        .chain(server.project.filenames.keys())
        .map(|name| format!("`{name}`"))
        .collect();
    let mut samples = extensions.map(|extension| format!("sample{extension}"));
    let has_grammar = samples.any(|sample| Grammar::for_path(sample.as_ref()).is_some());

    let install = match &server.install.hint {
        Some(hint) if !server.install.is_automatic() => hint.replace('|', "\\|"),
        _ => "`asklsp install`".into(),
    };
    [
        server.about.languages.join(", "),
        format!("[{}]({})", server.name, server.about.docs),
        files.join(" "),
        steps_passed(server),
        yes_or_blank(has_grammar),
        yes_or_blank(server.safety.safe == Some(true)),
        install,
    ]
}

fn steps_passed(server: &ServerConfig) -> String {
    match &server.about.tested {
        Tested::AllOrNothing(true) => ALL_STEPS.into(),
        Tested::AllOrNothing(false) => String::new(),
        Tested::Steps(steps) => steps.join(", "),
    }
}

fn yes_or_blank(holds: bool) -> String {
    if holds { "yes".into() } else { String::new() }
}
