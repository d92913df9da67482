//! Many clients, changing files, and one fault after another.
//!
//! `ASKLSP_SOAK_QUERIES` makes the run longer; `--nocapture` shows its figures.

#![cfg(target_os = "linux")]

mod faults;

use std::{
    fs,
    sync::{
        Mutex,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    thread,
};

use fastrand::Rng;
use testkit::{
    Mcp, Project, assert_mentions,
    process::{descriptors, eventually},
    setting,
};

use self::faults::Faults;
use crate::shop;

const CLIENTS: u64 = 16;
const QUERIES_PER_FAULT: u64 = 100;
const PHASES: u64 = 5;

/// Each client edits only its own file, and so knows the right answer about it.
fn rewrite(project: &Project, client: u64, calls: usize, broken: bool) -> Vec<String> {
    let path = format!("own{client}.py");
    let name = format!("work{client}");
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
            let broken = random.bool();
            let line = format!("own{client}.py:{}", calls + 2);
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

/// What all the clients share.
struct Run {
    queries: AtomicU64,
    faults: Mutex<Faults>,
}

/// What the daemon holds at the end of a phase.
#[derive(Debug)]
struct Sample {
    megabytes: f64,
    descriptors: usize,
}

fn run_client(project: &Project, run: &Run, phase: u64, client: u64) {
    let seed = setting("ASKLSP_SEED", 1);
    let queries = setting("ASKLSP_SOAK_QUERIES", 1000).div_ceil(PHASES * CLIENTS);
    let mut random = Rng::with_seed((seed * PHASES + phase) * CLIENTS + client);
    let mut mcp = Mcp::start(project, "");

    for _ in 0..queries {
        let number = run.queries.fetch_add(1, Relaxed);
        if number % QUERIES_PER_FAULT == QUERIES_PER_FAULT / 2 {
            run.faults.lock().unwrap().deal_next(project);
        }
        ask_something(project, client, &mut mcp, &mut random);
    }
}

#[test]
fn sixteen_clients_get_right_answers_from_a_daemon_that_does_not_grow() {
    let mut owned = shop("ty");
    for client in 0..CLIENTS {
        rewrite(&owned, client, 1, false);
    }
    let run = Run { queries: AtomicU64::new(0), faults: Mutex::new(Faults::prepare(&mut owned)) };
    let project = &owned;
    project.ask("refs shop.py:total").complete();
    let daemon = project.daemon_pid().unwrap();

    let mut samples = Vec::new();
    for phase in 0..PHASES {
        thread::scope(|scope| {
            for client in 0..CLIENTS {
                let run = &run;
                scope.spawn(move || run_client(project, run, phase, client));
            }
        });

        // With no client connected, the samples can be compared.
        project.ask("refs shop.py:total").complete();
        let status = project.ask("status");
        assert_eq!(status["daemon"]["pid"], daemon);
        let megabytes = status["daemon"]["rssBytes"].as_f64().unwrap() / 1e6;
        let open = descriptors(daemon);
        let faults = run.faults.lock().unwrap().dealt();
        println!(
            "{:?} queries, {faults} faults: {megabytes:.1} MB, {open} descriptors",
            run.queries
        );
        samples.push(Sample { megabytes, descriptors: open });
    }

    // The first phase warms the allocator and the caches.
    let warm = &samples[1];
    let last = samples.last().unwrap();
    assert!(last.megabytes <= warm.megabytes * 1.25, "the daemon grew: {samples:?}");
    // Clients that have just left, and a server that was just replaced, take a moment to close.
    eventually("its descriptors are as few as before", || {
        descriptors(daemon) <= warm.descriptors + 4
    });

    let faults = run.faults.into_inner().unwrap();
    assert!(faults.dealt() >= faults::KINDS);
    drop(owned);
    faults.end();
}
