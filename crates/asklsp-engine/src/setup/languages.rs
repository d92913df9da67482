//! The table of built-in servers that the docs show.

use std::fmt::Write;

use asklsp_syntax::Grammar;

use crate::config::built_in;

/// Every built-in server, as a Markdown table.
pub fn languages_table() -> String {
    let mut rows = built_in();
    rows.sort_by_key(|row| (!row.tested, row.language().to_lowercase()));
    let mut table = String::from(
        "| Language | Server | Files | Tested | Grammar | Without trust | Install |\n\
         |---|---|---|---|---|---|---|\n",
    );
    for row in rows {
        let files: Vec<_> =
            row.extensions.keys().chain(row.filenames.keys()).map(|it| format!("`{it}`")).collect();
        let has_grammar =
            row.extensions.keys().any(|it| Grammar::for_path(format!("a{it}").as_ref()).is_some());
        let [tested, grammar, safe] = [row.tested, has_grammar, row.safe == Some(true)]
            .map(|yes| if yes { "yes" } else { "" });
        let install = match &row.install.hint {
            Some(hint) if !row.install.is_automatic() => hint.replace('|', "\\|"),
            _ => "`asklsp install`".into(),
        };
        let (languages, name, docs, files) =
            (row.languages.join(", "), &row.name, &row.docs, files.join(" "));
        _ = writeln!(
            table,
            "| {languages} | [{name}]({docs}) | {files} | {tested} | {grammar} | {safe} | {install} |"
        );
    }
    table
}
