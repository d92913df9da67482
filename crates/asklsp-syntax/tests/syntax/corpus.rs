//! Checks against any folder of real code:
//! `ASKLSP_CORPUS=DIR cargo test --release -p asklsp-syntax -- --ignored --nocapture`

use std::{
    collections::BTreeMap,
    env, fs,
    path::PathBuf,
    time::{Duration, Instant},
};

use asklsp_syntax::Grammar;

use crate::support::{check_invariants, ruled_out};

#[derive(Default)]
struct Totals {
    files: usize,
    bytes: usize,
    symbols: usize,
    time: Duration,
}

#[test]
#[ignore = "needs ASKLSP_CORPUS"]
fn real_code_keeps_the_invariants_and_the_prefilter_is_sound() {
    let folders = env::var_os("ASKLSP_CORPUS").expect("ASKLSP_CORPUS lists folders, as PATH does");
    let mut totals = BTreeMap::<_, Totals>::new();
    let mut denied = Vec::new();
    for path in files(env::split_paths(&folders).collect()) {
        let Some(grammar) = Grammar::for_path(&path) else { continue };
        let Ok(text) = fs::read_to_string(&path) else { continue };

        let started = Instant::now();
        let syntax = grammar.parse(&text);
        let total = totals.entry(grammar.name()).or_default();
        total.time += started.elapsed();
        total.files += 1;
        total.bytes += text.len();
        total.symbols += syntax.symbols.len();

        let checked = std::panic::catch_unwind(|| check_invariants(&syntax, &text));
        assert!(checked.is_ok(), "in {}", path.display());
        for name in ruled_out(grammar, &syntax, &text) {
            let line = text[..name.start as usize].matches('\n').count() + 1;
            denied.push(format!("{}:{line}: {}", path.display(), &text[name.range()]));
        }
    }

    for (name, Totals { files, bytes, symbols, time }) in totals {
        let megabytes = bytes as f64 / 1e6;
        let speed = megabytes / time.as_secs_f64();
        println!("{name}: {files} files, {megabytes:.1} MB, {symbols} symbols, {speed:.1} MB/s");
    }
    assert!(denied.is_empty(), "the prefilter denies:\n{}", denied.join("\n"));
}

fn files(mut pending: Vec<PathBuf>) -> Vec<PathBuf> {
    let mut files = Vec::new();
    while let Some(path) = pending.pop() {
        let Ok(entries) = fs::read_dir(&path) else {
            files.push(path);
            continue;
        };
        let children = entries.flatten().map(|entry| entry.path());
        pending.extend(children.filter(|child| !child.is_symlink()));
    }
    files
}
