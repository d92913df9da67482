//! What goes wrong around the daemon while its clients ask.

use std::{
    fs,
    io::{self, Read},
    path::PathBuf,
    process::Child,
};

use testkit::{
    Project,
    process::{self, Signal, signal},
};

use crate::virtual_environment;

pub const KINDS: u64 = 6;

pub struct Faults {
    /// It keeps the namespace in which asklsp's own folders are on small disks.
    holder: Child,
    packages: String,
    dealt: u64,
}

impl Faults {
    /// From now on, the project's commands run in that namespace.
    pub fn prepare(project: &mut Project) -> Faults {
        project.configure("prefer = ['ty']\nservers.ty.request_timeout = 4000");
        project.add("//- .gitignore\n.venv\n//- user.py\nfrom kit import version0\n");
        let packages = virtual_environment(project, ".venv");
        for branch in ["other", "main"] {
            project.git(&format!("checkout -qB {branch}"));
            project.write("branch.py", &format!("def on_{branch}(): ...\n"));
            project.commit();
        }

        let mount = r#"for name in state cache; do
            mkdir "$ASKLSP_HOME/$name" && mount -t tmpfs -o size=40m none "$ASKLSP_HOME/$name"
        done && echo && exec cat"#;
        let mut holder = process::spawn(project.tool("unshare").args(["-Urm", "sh", "-c", mount]));
        holder.stdout.take().unwrap().read_exact(&mut [0]).unwrap();

        let launcher = format!(
            r#"exec nsenter -U -m --preserve-credentials -t {} env -C "$PWD" '{}' "$@""#,
            holder.id(),
            project.program.display()
        );
        project.program = project.script(project.outside.join("launcher"), &launcher);
        Faults { holder, packages, dealt: 0 }
    }

    /// A full disk stays so until the next fault.
    pub fn deal_next(&mut self, project: &Project) {
        for name in ["state", "cache"] {
            _ = fs::remove_file(self.own_folder(project, name).join("filler"));
        }

        match self.dealt % KINDS {
            0 => signal_the_server(project, Signal::KILL),
            1 => self.fill_the_disks(project),
            2 => self.install(project),
            3 => signal_the_server(project, Signal::STOP),
            4 => self.change_branch(project),
            _ => self.delete_the_cache(project),
        }
        self.dealt += 1;
    }

    pub fn dealt(&self) -> u64 {
        self.dealt
    }

    /// As the namespace sees it.
    fn own_folder(&self, project: &Project, name: &str) -> PathBuf {
        format!("/proc/{}/root{}/{name}", self.holder.id(), project.home.display()).into()
    }

    fn fill_the_disks(&self, project: &Project) {
        for name in ["state", "cache"] {
            let mut filler =
                fs::File::create(self.own_folder(project, name).join("filler")).unwrap();
            let error = io::copy(&mut io::repeat(0), &mut filler).unwrap_err();
            assert_eq!(error.kind(), io::ErrorKind::StorageFull);
        }
        signal_the_server(project, Signal::KILL);
    }

    /// The daemon may be making a folder again meanwhile.
    fn delete_the_cache(&self, project: &Project) {
        for entry in fs::read_dir(self.own_folder(project, "cache")).unwrap().flatten() {
            _ = fs::remove_dir_all(entry.path()).or_else(|_| fs::remove_file(entry.path()));
        }
    }

    fn install(&self, project: &Project) {
        let name = format!("version{}", self.dealt);
        project.write("user.py", &format!("from kit import {name}\n"));
        project.ask("check user.py").complete().has_errors(&["user.py:1"]);

        project.write(&format!("{}/kit/__init__.py", self.packages), &format!("{name} = 1\n"));
        project.ask("check user.py").clean();
    }

    fn change_branch(&self, project: &Project) {
        let branch = if (self.dealt / KINDS).is_multiple_of(2) { "other" } else { "main" };
        project.git(&format!("checkout -q {branch}"));
        project.ask(&format!("refs on_{branch}")).complete().at(&["branch.py:1:5"]);
    }

    /// The project's daemon must have been stopped.
    pub fn end(mut self) {
        drop(self.holder.stdin.take());
        self.holder.wait().unwrap();
    }
}

fn signal_the_server(project: &Project, with: Signal) {
    if let Some(pid) = project.servers().first().and_then(|server| server["pid"].as_u64()) {
        signal(pid as u32, with);
    }
}
