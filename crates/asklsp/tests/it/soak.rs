//! Many clients, changing files and a server that keeps being killed.
//!
//! `ASKLSP_SOAK_QUERIES` makes the run longer; `--nocapture` shows its figures.

use std::{
    fs,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
    thread,
};

use fastrand::Rng;
use testkit::{
    Mcp, Project, assert_mentions,
    process::{Signal, descriptors, signal},
    setting,
};

use crate::shop;

const CLIENTS: u64 = 16;
const QUERIES_PER_KILL: u64 = 200;
const PHASES: u64 = 5;

/// Each client edits only its own file, and so knows the right answer about it.
fn rewrite(project: &Project, client: u64, calls: usize, broken: bool) -> Vec<String> {
    let (path, name) = (format!("own{client}.py"), format!("work{client}"));
    let last = if broken { "wrong: int = ''\n" } else { "" };
    let text = format!("def {name}(): ...\n{}{last}", format!("{name}()\n").repeat(calls));
    fs::write(project.root.join(&path), text).unwrap();
    let uses = (0..calls).map(|call| format!("{path}:{}:1", call + 2));
    uses.chain([format!("{path}:1:5")]).collect()
}

fn ask_something(project: &Project, client: u64, mcp: &mut Mcp, random: &mut Rng) {
    let calls = random.usize(..6);
    match random.u8(..7) {
        0 => {
            let wanted = rewrite(project, client, calls, false);
            project.ask(&format!("refs work{client}")).complete().at(&wanted);
        }
        1 => {
            let (broken, line) = (random.bool(), format!("own{client}.py:{}", calls + 2));
            rewrite(project, client, calls, broken);
            let errors = Vec::from_iter(broken.then_some(&*line));
            project.ask(&format!("check own{client}.py")).complete().has_errors(&errors);
        }
        2 => _ = project.ask("refs shop.py:total").complete().at(&project.marked("ref")),
        3 => _ = project.ask("callers checkout").complete().at(&project.marked("test")),
        4 => _ = project.ask("find checkout --limit 1").complete().at(&project.marked("checkout")),
        5 => assert_mentions(&mcp.ask("hover", "shop.py:total"), &["complete", "Adds the tax."]),
        _ => {
            let text = mcp.ask("goToDefinition", &project.mark("use"));
            assert_mentions(&text, &["complete", "shop.py"]);
        }
    }
}

#[test]
fn sixteen_clients_get_right_answers_from_a_daemon_that_does_not_grow() {
    let project = shop("ty");
    (0..CLIENTS).for_each(|client| _ = rewrite(&project, client, 1, false));
    project.commit();
    project.ask("refs shop.py:total").complete();
    let daemon = project.daemon_pid().unwrap();
    let (total, seed) = (setting("ASKLSP_SOAK_QUERIES", 1000), setting("ASKLSP_SEED", 1));
    let (asked, kills) = (AtomicU64::new(0), AtomicU64::new(0));
    let mut samples = Vec::new();
    for phase in 0..PHASES {
        let client = |client: u64| {
            let mut random = Rng::with_seed((seed * PHASES + phase) * CLIENTS + client);
            let mut mcp = Mcp::start(&project, "");
            for _ in 0..total.div_ceil(PHASES * CLIENTS) {
                if asked.fetch_add(1, Relaxed) % QUERIES_PER_KILL == QUERIES_PER_KILL / 2
                    && let Some(pid) = project.servers()[0]["pid"].as_u64()
                {
                    signal(pid as u32, Signal::KILL);
                    kills.fetch_add(1, Relaxed);
                }
                ask_something(&project, client, &mut mcp, &mut random);
            }
        };
        thread::scope(|scope| (0..CLIENTS).for_each(|id| _ = scope.spawn(move || client(id))));
        // With no client connected, the samples can be compared.
        project.ask("refs shop.py:total").complete();
        let status = project.ask("status");
        assert_eq!(status["daemon"]["pid"], daemon);
        let megabytes = status["daemon"]["rssBytes"].as_f64().unwrap() / 1e6;
        let open = if cfg!(target_os = "linux") { descriptors(daemon) } else { 0 };
        println!("{asked:?} queries, {kills:?} kills: {megabytes:.1} MB, {open} descriptors");
        samples.push((megabytes, open));
    }
    // The first phase warms the allocator and the caches.
    let (warm, last) = (samples[1], samples[samples.len() - 1]);
    assert!(last.0 <= warm.0 * 1.25 && last.1 <= warm.1 + 4, "the daemon grew: {samples:?}");
    assert!(kills.into_inner() > 0);
}
