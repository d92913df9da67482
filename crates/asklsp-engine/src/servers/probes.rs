//! Runs short commands such as `--version`, each only once.

use std::{collections::HashMap, time::Duration};

use asklsp_client::process::Launch;
use camino::Utf8PathBuf;
use parking_lot::Mutex;

use super::shims::VERSION_FILES;
use crate::files::Stamp;

const PROBE_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(super) struct Probes(Mutex<HashMap<Command, Result<String, String>>>);

#[derive(PartialEq, Eq, Hash)]
struct Command {
    program: Utf8PathBuf,
    /// An upgrade changes this, and so is probed again.
    stamp: Option<Stamp>,
    args: Vec<String>,
    node_options: Option<String>,
    folder: Utf8PathBuf,
    /// Those of the files that pick a version there.
    pins: [Option<Stamp>; VERSION_FILES.len()],
}

impl Command {
    fn of(launch: &Launch) -> Command {
        Command {
            program: launch.program.clone(),
            stamp: Stamp::at(&launch.program),
            args: launch.args.clone(),
            node_options: launch.env.get("NODE_OPTIONS").cloned(),
            folder: launch.cwd.clone(),
            pins: VERSION_FILES.map(|name| Stamp::at(launch.cwd.join(name))),
        }
    }
}

impl Probes {
    pub fn forget(&self) {
        self.0.lock().clear();
    }

    pub fn forget_failures(&self) {
        self.0.lock().retain(|_, output| output.is_ok());
    }

    pub fn known_output(&self, launch: &Launch) -> Option<Result<String, String>> {
        self.0.lock().get(&Command::of(launch)).cloned()
    }

    pub fn remember(&self, launch: &Launch, output: Result<String, String>) {
        self.0.lock().insert(Command::of(launch), output);
    }

    /// What the command prints, or why it failed.
    pub async fn output(&self, launch: Launch) -> Result<String, String> {
        let command = Command::of(&launch);
        if let Some(known) = self.0.lock().get(&command) {
            return known.clone();
        }

        let _span = tracing::debug_span!("probe", program = %launch.program);
        let output = match tokio::time::timeout(PROBE_TIMEOUT, launch.output()).await {
            Ok(Ok(output)) if output.success => Ok(output.stdout.trim().to_owned()),
            Ok(Ok(output)) => Err(output.stderr),
            Ok(Err(error)) => Err(error.to_string()),
            // The machine may only be busy, so this is not kept.
            Err(_) => return Err("it did not answer".into()),
        };
        self.0.lock().insert(command, output.clone());
        output
    }
}
