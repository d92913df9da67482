//! One test for each server that has a fixture.

use std::{collections::BTreeMap, env, fs, path::Path};

use libtest_mimic::{Arguments, Failed, Trial};
use serde::Deserialize;

use crate::{fixture::Fixture, steps};

/// `scripts/test --all-languages` sets this, once it has installed the rarer servers.
const ALL_LANGUAGES: &str = "ASKLSP_ALL_LANGUAGES";

#[derive(Deserialize)]
struct ServerFile {
    servers: BTreeMap<String, Server>,
}

#[derive(Clone, Deserialize)]
pub struct Server {
    tested: Option<Tested>,
    #[serde(default)]
    pub safe: bool,
    #[serde(default)]
    pub auxiliary: bool,
}

#[derive(Clone, Deserialize)]
#[serde(untagged)]
enum Tested {
    All(bool),
    Steps(Vec<String>),
}

impl Server {
    fn claims(&self) -> Vec<String> {
        match &self.tested {
            Some(Tested::All(true)) => steps::NAMES.map(String::from).into(),
            Some(Tested::Steps(steps)) => steps.clone(),
            Some(Tested::All(false)) | None => Vec::new(),
        }
    }
}

pub fn run() {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut servers = BTreeMap::new();
    for text in texts_in(&package.join("../asklsp-engine/servers"), "toml") {
        servers.extend(toml::from_str::<ServerFile>(&text).unwrap().servers);
    }

    let mut trials = Vec::new();
    for text in texts_in(&package.join("tests/conformance/fixtures"), "txt") {
        let fixture = Fixture::parse(&text);
        for name in &fixture.header.servers {
            let server = servers.remove(name).expect("a fixture names a server, and no other does");
            trials.push(trial(name.clone(), server, fixture.clone()));
        }
    }

    servers.retain(|_, server| !server.claims().is_empty());
    let unfounded: Vec<_> = servers.into_keys().collect();
    trials.push(Trial::test("each_tested_server_has_a_fixture", move || {
        if unfounded.is_empty() { Ok(()) } else { Err(format!("none for {unfounded:?}").into()) }
    }));
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn trial(name: String, server: Server, fixture: Fixture) -> Trial {
    let is_left_out = fixture.header.is_rare && env::var_os(ALL_LANGUAGES).is_none();
    let test = Trial::test(name.clone(), move || {
        let outcomes = steps::run(&name, &server, &fixture);
        compare(&outcomes, &server.claims())
    });
    test.with_ignored_flag(is_left_out)
}

fn compare(outcomes: &[(&str, steps::Outcome)], claims: &[String]) -> Result<(), Failed> {
    let mut passed = Vec::new();
    let mut report = String::new();
    let mut has_misled = false;
    for (step, outcome) in outcomes {
        match outcome {
            Ok(()) => passed.push(*step),
            Err(miss) => {
                has_misled |= miss.is_misleading;
                let verdict = if miss.is_misleading { "WRONG" } else { "not sure" };
                report += &format!("\n{step}: {verdict}: {}", miss.details);
            }
        }
    }

    if passed == claims && !has_misled {
        return Ok(());
    }
    Err(format!("it passed {passed:?}, and `tested` is {claims:?}{report}").into())
}

fn texts_in(folder: &Path, extension: &str) -> Vec<String> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|own| own == extension));
    paths.sort();
    paths.iter().map(|path| fs::read_to_string(path).unwrap()).collect()
}
