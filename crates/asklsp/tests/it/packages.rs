//! What `scripts/package` makes installs with no network, and answers with no Rust on `PATH`.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::Value;
use testkit::{Project, process};

use crate::shop;

/// The files in a folder whose names end so.
fn files_in(folder: &Path, ending: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.to_str().unwrap().ends_with(ending)).collect()
}

fn run(command: &mut Command) {
    process::run(command, b"").success();
}

/// Asks through `program`, and has it set up a host, which must then start `binary`.
fn works(program: &Path, binary: impl Fn(&Path) -> bool) {
    let mut project = shop("ty");
    project.restrict_path(&["ty", "node"]);
    project.prepend_path(program.parent().unwrap());
    project.program = program.to_owned();

    project.ask("refs shop.py:total").complete().at(&project.marked("ref"));
    assert_eq!(project.run("def nowhere_to_be_found").code, 2);

    project.run("init claude").success();
    let servers: Value = project.read(".mcp.json").parse().unwrap();
    let command = Path::new(servers["mcpServers"]["asklsp"]["command"].as_str().unwrap());
    assert!(binary(command), "{command:?}");
}

#[test]
fn each_package_installs_and_answers() {
    let scratch: Project = shop("ty");
    let folder = &scratch.outside;
    let packages = folder.join("packages");
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../scripts/package");
    run(Command::new(script).arg(&packages).arg("--binary").arg(&scratch.program));

    let environment = folder.join("environment");
    run(Command::new("python3").args(["-m", "venv"]).arg(&environment));
    let mut pip = Command::new(environment.join("bin/pip"));
    run(pip.args(["install", "--no-index"]).args(files_in(&packages, ".whl")));
    let installed = environment.join("bin/asklsp");
    works(&installed, |command| command == installed);

    let mut npm = scratch.tool("npm");
    npm.args(["install", "--offline", "--ignore-scripts", "--global", "--prefix"]);
    run(npm.arg(folder.join("npm")).args(files_in(&packages, ".tgz")));
    works(&folder.join("npm/bin/asklsp"), |command| {
        let package = command.parent().unwrap().file_name().unwrap().to_str().unwrap();
        package.starts_with("asklsp-") && command.starts_with(folder.join("npm"))
    });

    let unpacked = folder.join("unpacked");
    fs::create_dir(&unpacked).unwrap();
    let mut tar = Command::new("tar");
    tar.args(["--strip-components=1", "-xzf"]).args(files_in(&packages, ".tar.gz"));
    run(tar.current_dir(&unpacked));
    works(&unpacked.join("asklsp"), |command| command == Path::new("asklsp"));
    assert!(unpacked.join("asklsp.1").exists());
}
