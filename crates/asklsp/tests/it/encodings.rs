//! Source and configuration files as people really save them.

use std::fs;

use testkit::{Project, process};

use crate::{served_by, shop};

type Encode = fn(&str) -> Vec<u8>;

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(order).collect()
}

fn gbk(text: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    for character in text.chars() {
        match character {
            '中' => bytes.extend([0xd6, 0xd0]),
            '文' => bytes.extend([0xce, 0xc4]),
            ascii => bytes.push(ascii as u8),
        }
    }
    bytes
}

/// A name, a text that the encoding can hold, and the encoder.
const ENCODINGS: [(&str, &str, Encode); 9] = [
    ("emoji", "😀中文", |text| text.into()),
    ("bom", "😀", |text| format!("\u{feff}{text}").into()),
    ("crlf", "é", |text| text.replace('\n', "\r\n").into()),
    ("unended", "é", |text| text.trim_end().into()),
    ("formfeed", "\u{c}", |text| text.into()),
    ("utf16le", "😀", |text| utf16(text, u16::to_le_bytes)),
    ("utf16be", "😀", |text| utf16(text, u16::to_be_bytes)),
    ("latin1", "déjà vu, très âgé", |text| text.chars().map(|c| c as u8).collect()),
    ("gbk", "中文中文中文中文", gbk),
];

const ODD_NAMES: [&str; 6] = ["with space", "中文", "a#b", "100%41", "[slug]", "quote\"d"];

/// A file that calls the library's `Alpha` on its first and last lines, after `odd`.
fn caller(extension: &str, odd: &str) -> String {
    let include = if extension == "c" { "#include \"lib.h\"\n" } else { "" };
    let first = calling_line(extension, odd, 1);
    let last = calling_line(extension, odd, 2);
    format!("{include}{first}{last}")
}

fn calling_line(extension: &str, odd: &str, n: u32) -> String {
    match extension {
        "py" => format!("s{n} = \"{odd}\"; import lib; lib.‹Alpha›Alpha(1)\n"),
        "ts" => format!("/* {odd} */ import * as l{n} from './lib'; l{n}.‹Alpha›Alpha(1);\n"),
        _ => format!("/* {odd} */ int f{n}(void) {{ return ‹Alpha›Alpha(1); }}\n"),
    }
}

fn library(server: &str) -> (Project, &'static str) {
    let language = testkit::Language::of(server);
    (served_by(server, language.library), language.extension)
}

fn apply_rename(project: &Project, declaration: &str) {
    let question = format!("rename {declaration} Gamma");
    project.ask(&question).complete();

    let patch = project.run(&question).success();
    process::run(project.tool("git").arg("apply"), &patch.bytes).success();
}

on_each_server!(positions_are_right_in_every_encoding: ty "ty", pyright "pyright",
    typescript_native "typescript-native", typescript_language_server "typescript-language-server",
    clangd "clangd");
fn positions_are_right_in_every_encoding(server: &str) {
    let (project, extension) = library(server);
    let declaration = project.mark("Alpha");
    for (name, odd, encode) in ENCODINGS {
        project.write_encoded(&format!("{name}.{extension}"), &caller(extension, odd), encode);
    }
    project.write_encoded(&format!("binary.{extension}"), "", |_| (0..=255).collect());

    project.ask(&format!("refs {declaration}")).at(&project.marked("Alpha")).complete();
    for place in project.marked("Alpha") {
        project.ask(&format!("def {place}")).complete().at(&[&declaration]);
    }
}

#[test]
fn a_rename_is_exact_to_the_byte_in_every_encoding() {
    let (project, extension) = library("pyright");
    let declaration = project.mark("Alpha");
    for (name, odd, encode) in ENCODINGS {
        project.write_encoded(&format!("{name}.py"), &caller(extension, odd), encode);
    }
    project.commit();

    apply_rename(&project, &declaration);
    for (name, odd, encode) in ENCODINGS {
        let wanted = encode(&caller(extension, odd).replace("‹Alpha›Alpha", "Gamma"));
        assert_eq!(fs::read(project.root.join(format!("{name}.py"))).unwrap(), wanted, "{name}");
    }
}

on_each_server!(odd_paths_are_found_asked_about_and_patched: ty "ty", pyright "pyright",
    typescript_native "typescript-native", typescript_language_server "typescript-language-server",
    clangd "clangd");
fn odd_paths_are_found_asked_about_and_patched(server: &str) {
    let (mut project, extension) = library(server);
    let declaration = project.mark("Alpha");
    let root = project.outside.join("my répo #1 [50%]");
    fs::rename(&project.root, &root).unwrap();
    project.root = root;
    for name in ODD_NAMES {
        project.write(&format!("{name}.{extension}"), &caller(extension, ""));
    }

    project.ask(&format!("refs {declaration}")).at(&project.marked("Alpha")).complete();
    for place in project.marked("Alpha") {
        project.ask_with("def", &[&place]).complete().at(&[&declaration]);
    }

    apply_rename(&project, &declaration);
    project.ask("refs Gamma").complete().at(&project.marked("Alpha"));
}

#[test]
fn configuration_is_read_in_every_encoding() {
    let project = shop("ty");
    for (name, odd, encode) in ENCODINGS {
        // TOML forbids control characters, even in a comment.
        let odd = odd.replace('\u{c}', "");
        // A mistake on a known line shows that the file was read up to there.
        let toml = format!("# {odd}\nprefer = ['ty']\n{name} = 1\n");
        let json = format!("{{ // {odd}\n\n\"{name}\": 1,\n}}\n");
        let files = [("../home/config.toml", &toml), (".asklsp.toml", &toml), (".lsp.json", &json)];
        for (path, text) in files {
            project.write_encoded(path, text, encode);
        }

        let mistakes = project.ask("status")["mistakes"].clone();
        assert_eq!(mistakes.as_array().unwrap().len(), files.len(), "{mistakes}");
        assert_eq!(mistakes.to_string().matches(&format!(":3: `{name}`")).count(), files.len());
    }
}
