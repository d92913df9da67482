//! Keeps the manual true. With `ASKLSP_BLESS=1` it rewrites the examples' output and the
//! table of languages instead of comparing them.

#![cfg(unix)]

use std::{
    collections::BTreeSet,
    env, fs,
    io::{BufRead, BufReader, Write},
    ops::Range,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use asklsp_engine::Operation;
use serde_json::{Value, json};
use tempfile::TempDir;

const PROGRAM: &str = env!("CARGO_BIN_EXE_asklsp");
const GENERATED: &str = "<!-- generated -->\n";

fn in_repository(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(name)
}

fn read(name: &str) -> String {
    fs::read_to_string(in_repository(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
}

fn pages() -> Vec<String> {
    let entries = fs::read_dir(in_repository("docs")).unwrap();
    let names = entries.map(|entry| format!("docs/{}", entry.unwrap().file_name().display()));
    names.filter(|name| name.ends_with(".md")).chain(["README.md".into()]).collect()
}

/// Fails unless the page is `wanted`, or when blessing makes it so.
fn settle(page: &str, wanted: &str) {
    let present = read(page);
    if present == wanted {
        return;
    }
    if env::var_os("ASKLSP_BLESS").is_some_and(|value| value == "1") {
        // Replaced in one step, since the other tests are reading it.
        let draft = in_repository(&format!("{page}.new"));
        fs::write(&draft, wanted).unwrap();
        return fs::rename(draft, in_repository(page)).unwrap();
    }
    let same = present.lines().zip(wanted.lines()).take_while(|(old, new)| old == new).count();
    let excerpt = |text: &str| text.lines().skip(same).take(8).collect::<Vec<_>>().join("\n");
    panic!(
        "{page}:{} is out of date; ASKLSP_BLESS=1 rewrites it.\nIt has:\n{}\nIt should have:\n{}",
        same + 1,
        excerpt(&present),
        excerpt(wanted)
    );
}

/// A fenced block.
struct Block<'a> {
    language: &'a str,
    /// The file that it shows, if the line before it is a name in backticks and a colon.
    file: Option<&'a str>,
    body: Range<usize>,
}

fn blocks(text: &str) -> Vec<Block<'_>> {
    let (mut blocks, mut open) = (Vec::new(), None::<Block<'_>>);
    let (mut start, mut caption) = (0, "");
    for line in text.split_inclusive('\n') {
        let end = start + line.len();
        match (line.trim_end().strip_prefix("```"), open.take()) {
            (Some(language), None) => {
                let file = caption.strip_prefix('`').and_then(|it| it.strip_suffix("`:"));
                open = Some(Block { language, file, body: end..end });
            }
            (Some(_), Some(block)) => blocks.push(Block { body: block.body.start..start, ..block }),
            (None, block) => open = block,
        }
        if !line.trim().is_empty() {
            caption = line.trim();
        }
        start = end;
    }
    assert!(open.is_none(), "a block is not closed");
    blocks
}

/// The guide's project, committed, with a home of its own.
struct Sample(TempDir);

impl Sample {
    fn new() -> Sample {
        let (sample, guide) = (Sample(tempfile::tempdir().unwrap()), read("docs/guide.md"));
        for block in blocks(&guide) {
            if let Some(file) = block.file {
                sample.write(&format!("shop/{file}"), &guide[block.body]);
            }
        }
        let commit = "git init -q && git add . && \
                      git -c user.name=test -c user.email=test@example.com commit -qm sample";
        assert!(sample.shell(commit).status().unwrap().success());
        sample
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn shell(&self, script: &str) -> Command {
        let (top, path) = (self.0.path(), env::var_os("PATH").unwrap());
        let own = Path::new(PROGRAM).parent().unwrap().to_owned();
        let path = env::join_paths([own].into_iter().chain(env::split_paths(&path))).unwrap();
        let mut command = Command::new("/bin/sh");
        command.args(["-c", script]).current_dir(top.join("shop")).env_clear().env("PATH", path);
        command.env("HOME", top.join("home")).env("ASKLSP_HOME", top.join("asklsp"));
        command
    }

    /// What a command line shows in a terminal, without the colours.
    fn run(&self, line: &str) -> String {
        String::from_utf8(self.shell(&format!("exec 2>&1; {line}")).output().unwrap().stdout)
            .unwrap()
    }
}

impl Drop for Sample {
    fn drop(&mut self) {
        _ = self.shell("asklsp stop --all").output();
    }
}

/// Fails unless the page has each name in backticks, alone or before its arguments.
fn assert_documents<S: AsRef<str>>(page: &str, names: impl IntoIterator<Item = S>) {
    let text = read(page);
    let names: BTreeSet<_> = names.into_iter().map(|name| name.as_ref().to_owned()).collect();
    assert!(!names.is_empty(), "found no names to look for in {page}");
    let is_there =
        |name: &str| ['`', ' '].iter().any(|end| text.contains(&format!("`{name}{end}")));
    let missing: Vec<_> = names.iter().filter(|name| !is_there(name)).collect();
    assert!(missing.is_empty(), "{page} lacks {missing:?}");
}

#[test]
fn every_console_example_prints_what_it_shows() {
    for page in pages() {
        let (text, mut sample) = (read(&page), None);
        let (mut wanted, mut copied) = (String::new(), 0);
        for block in blocks(&text).into_iter().filter(|block| block.language == "console") {
            // The examples of a page follow one another in one project.
            let sample = sample.get_or_insert_with(Sample::new);
            wanted += &text[copied..block.body.start];
            copied = block.body.end;
            for line in text[block.body].lines().filter_map(|line| line.strip_prefix("$ ")) {
                wanted += &format!("$ {line}\n");
                // The page is without the space that stands for an empty line in a patch.
                wanted.extend(sample.run(line).lines().flat_map(|it| [it.trim_end(), "\n"]));
            }
        }
        assert!(!wanted.contains("No Python server is installed"), "ty must be on PATH");
        settle(&page, &(wanted + &text[copied..]));
    }
}

#[test]
fn every_configuration_example_loads_without_a_mistake() {
    let mut loaded = 0;
    for page in pages() {
        let text = read(&page);
        let blocks = blocks(&text);
        for example in blocks.iter().filter(|block| block.language == "toml") {
            let sample = Sample::new();
            for block in &blocks {
                if let Some(file) = block.file.and_then(|file| file.strip_prefix("~/")) {
                    sample.write(&format!("home/{file}"), &text[block.body.clone()]);
                }
            }
            let (body, is_projects) =
                (&text[example.body.clone()], example.file == Some(".asklsp.toml"));
            sample
                .write(if is_projects { "shop/.asklsp.toml" } else { "asklsp/config.toml" }, body);
            let status: Value = serde_json::from_str(&sample.run("asklsp status --json")).unwrap();
            assert_eq!(status["mistakes"], json!([]), "in {page}:\n{body}");
            loaded += 1;
        }
    }
    assert!(loaded > 0);
}

#[test]
fn the_reference_has_every_command_and_flag() {
    let help = |command: &str| {
        let output = Command::new(PROGRAM).arg("help").args(command.split_whitespace()).output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    };
    let overview = help("");
    let listed = overview.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands: Vec<_> = listed.map_while(|line| line.split_whitespace().next()).collect();
    assert!(commands.len() > Operation::ALL.len(), "{overview}");
    assert_documents("docs/reference.md", &commands);

    let all: String = commands.iter().chain(&[""]).map(|command| help(command)).collect();
    let words = all.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
    assert_documents("docs/reference.md", words.filter(|it| it.len() > 2 && it.starts_with("--")));
}

#[test]
fn the_reference_has_every_mcp_operation_and_field() {
    assert_documents("docs/reference.md", Operation::ALL.iter().map(|it| it.name()));

    let sample = Sample::new();
    let mut command = sample.shell("exec asklsp mcp --no-daemon");
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, output) = (server.stdin.take().unwrap(), server.stdout.take().unwrap());
    let client = json!({"name": "manual", "version": "1"});
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
    for message in [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/list"}),
    ] {
        writeln!(input, "{message}").unwrap();
    }
    let parse = |line: std::io::Result<String>| serde_json::from_str::<Value>(&line.unwrap());
    let reply = BufReader::new(output).lines().flat_map(parse).find(|reply| reply["id"] == 2);
    drop(input);
    server.wait().unwrap();
    let fields = &reply.unwrap()["result"]["tools"][0]["inputSchema"]["properties"];
    assert_documents("docs/reference.md", fields.as_object().unwrap().keys());
}

#[test]
fn the_configuration_page_has_every_setting_and_server_field() {
    for (file, header) in [("settings.rs", "struct Settings {"), ("row.rs", "struct Row {")] {
        let source = read(&format!("crates/asklsp-engine/src/config/{file}"));
        let lines = source.lines().skip_while(|line| !line.ends_with(header)).skip(1);
        let lines: Vec<_> = lines.take_while(|line| *line != "}").map(str::trim).collect();
        let fields = lines.iter().zip([""].iter().chain(&lines)).filter_map(|(line, before)| {
            let (name, _) = line.strip_prefix("pub ")?.split_once(':')?;
            (*before != "#[serde(skip)]").then_some(name)
        });
        assert_documents("docs/configuration.md", fields);
    }
}

#[test]
fn the_limits_page_has_every_public_limit_with_its_value() {
    let (source, page) = (read("crates/asklsp-engine/src/limits.rs"), read("docs/limits.md"));
    let constants = source.lines().filter_map(|line| line.strip_prefix("pub const "));
    let constants: Vec<_> = constants.map(|line| line.split_once(':').unwrap()).collect();
    assert_documents("docs/limits.md", constants.iter().map(|(name, _)| name));
    for (name, rest) in constants {
        let literal = rest.split_once('=').unwrap().1.replace(['_', ';'], "");
        let value: f64 = literal.trim().parse().unwrap_or_else(|_| panic!("{name} is no literal"));
        let row = page.lines().find(|line| line.contains(&format!("`{name}`"))).unwrap();
        let cell = row.split('|').nth(2).unwrap().replace(',', "");
        let words: Vec<_> = cell.split_whitespace().collect();
        let unit = if words.get(1) == Some(&"MB") { 1e6 } else { 1.0 };
        assert_eq!(words[0].parse().map(|shown: f64| shown * unit), Ok(value), "{row}");
    }
}

#[test]
#[cfg(all(feature = "bash", feature = "csharp", feature = "kotlin", feature = "lua"))]
#[cfg(all(feature = "php", feature = "ruby", feature = "swift"))]
fn the_table_of_languages_is_current() {
    let text = read("docs/languages.md");
    let (written, _) = text.split_once(GENERATED).expect("the marker line is there");
    settle(
        "docs/languages.md",
        &format!("{written}{GENERATED}\n{}", asklsp_engine::languages_table()),
    );
}
