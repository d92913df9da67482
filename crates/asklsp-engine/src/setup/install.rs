//! Installs pinned servers into our own folder, with each ecosystem's own installer.

use std::{
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
    process::Stdio,
    sync::Arc,
};

use crate::{
    Caller, Home, Workspace, blocking,
    config::{Env, Row},
    home,
    servers::environment,
};

/// Written last, so that an install which was cut short is never used.
const FINISHED: &str = "installed";

pub(crate) fn installed_folder(home: &Home, name: &str) -> Option<PathBuf> {
    Some(home.servers().join(name)).filter(|folder| folder.join(FINISHED).exists())
}

impl Workspace {
    /// Installs the servers or languages that are named; with none, what the workspace
    /// lacks. The installers' output goes to stderr. Gives a line for each, or what failed.
    pub async fn install(&self, names: &[String], caller: &Caller) -> Vec<Result<String, String>> {
        let (context, languages) = self.survey(caller).await;
        let (mut rows, mut outcomes) = (Vec::<Arc<Row>>::new(), Vec::new());
        // Only our own rows: a checkout does not get to say what is installed.
        let known = crate::config::built_in();
        let built_in = |name: &str| known.iter().find(|row| row.name == name).cloned();
        let best_for = |file| {
            let candidates = context.candidates(file);
            let navigators = candidates.iter().filter(|it| !it.row.diagnostics_only);
            navigators
                .filter_map(|it| built_in(&it.row.name))
                .min_by_key(|row| !row.install.is_automatic())
        };
        for name in names {
            let speaks =
                |row: &Arc<Row>| row.languages.iter().any(|it| it.eq_ignore_ascii_case(name));
            let here = || languages.iter().filter_map(|(file, _)| best_for(file)).find(speaks);
            match built_in(name)
                .or_else(here)
                .or_else(|| known.iter().find(|row| speaks(row)).cloned())
            {
                Some(row) => rows.push(row),
                None => outcomes
                    .push(Err(format!("`{name}` is no language or server that asklsp knows"))),
            }
        }
        for (file, _) in languages.iter().filter(|_| names.is_empty()) {
            if context.first_plan(file).await.is_err() {
                rows.extend(best_for(file));
            }
        }
        let env = Arc::new(environment::without_checkout(&caller.env, &self.0.checkout));
        let env = if context.config.trusted { caller.env.clone() } else { env };
        for row in rows {
            let (home, env) = (self.0.home.clone(), env.clone());
            if !row.install.is_automatic() {
                let advice = format!("{} cannot be installed for you; {}", row.name, row.remedy());
                outcomes.push(if names.is_empty() { Ok(advice) } else { Err(advice) });
                continue;
            }
            let name = row.name.clone();
            let outcome = blocking(move || install(&row, &home, &env)).await;
            outcomes.push(outcome.map_err(|why| format!("{name} was not installed: {why}")));
        }
        outcomes
    }
}

fn install(row: &Row, home: &Home, env: &Env) -> Result<String, String> {
    let (recipe, folder) = (&row.install, home.servers().join(&row.name));
    let packages: Vec<_> = [&recipe.npm, &recipe.pip, &recipe.rustup]
        .into_iter()
        .flatten()
        .chain(&recipe.go)
        .cloned()
        .collect();
    let (pins, io) =
        (packages.join(" "), |error: std::io::Error| format!("{}: {error}", folder.display()));
    let _lock = home::lock(&home.servers().join(format!("{}.lock", row.name))).map_err(io)?;
    if recipe.rustup.is_empty()
        && fs::read_to_string(folder.join(FINISHED)).is_ok_and(|it| it == pins)
    {
        return Ok(format!("{} is installed already ({pins})", row.name));
    }
    _ = fs::remove_file(folder.join(FINISHED));
    _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).map_err(io)?;
    eprintln!("Installing {pins}");
    let installer = Installer { env, folder: &folder };
    let here = folder.as_os_str();
    let installed = if !recipe.npm.is_empty() {
        let options = ["install", "--no-audit", "--no-fund", "--prefix"].map(OsStr::new);
        installer.run(&["npm"], &[&options[..], &[here]].concat(), &packages)
    } else if !recipe.pip.is_empty() {
        installer.python(&packages)
    } else if recipe.go.is_some() {
        installer.run(&["go"], &["install".as_ref()], &packages)
    } else {
        installer.run(&["rustup"], &["component", "add"].map(OsStr::new), &packages)
    };
    if let Err(why) = installed {
        _ = fs::remove_dir_all(&folder);
        return Err(why);
    }
    home::replace(&folder.join(FINISHED), pins.as_bytes()).map_err(io)?;
    Ok(format!("{} is installed ({pins})", row.name))
}

struct Installer<'a> {
    env: &'a Env,
    folder: &'a Path,
}

impl Installer<'_> {
    fn find(&self, names: &[&str]) -> Option<PathBuf> {
        let path = environment::search_path(self.env, &[], None);
        names.iter().find_map(|name| environment::programs(name, &path, self.folder).next())
    }

    fn python(&self, packages: &[String]) -> Result<(), String> {
        let here = self.folder.as_os_str();
        if self.find(&["uv"]).is_some() {
            self.run(&["uv"], &["venv".as_ref(), "--allow-existing".as_ref(), here], &[])?;
            return self.run(
                &["uv"],
                &["pip".as_ref(), "install".as_ref(), "--python".as_ref(), here],
                packages,
            );
        }
        self.run(&["python3", "python", "uv"], &["-m".as_ref(), "venv".as_ref(), here], &[])?;
        let python = if cfg!(windows) { "./Scripts/python.exe" } else { "./bin/python" };
        self.run(
            &[python],
            &["-m", "pip", "install", "--disable-pip-version-check"].map(OsStr::new),
            packages,
        )
    }

    fn run(&self, names: &[&str], args: &[&OsStr], packages: &[String]) -> Result<(), String> {
        let program =
            self.find(names).ok_or_else(|| format!("it needs {} on PATH", names.join(" or ")))?;
        let mut command = std::process::Command::new(&program);
        command
            .args(args)
            .args(packages)
            .env_clear()
            .envs(self.env)
            .env("GOBIN", self.folder.join("bin"));
        let status = command
            .current_dir(self.folder)
            .stdin(Stdio::null())
            .stdout(std::io::stderr())
            .status();
        match status.map_err(|error| format!("cannot run {}: {error}", program.display()))? {
            status if status.success() => Ok(()),
            status => Err(format!("{} failed ({status})", names[0])),
        }
    }
}
