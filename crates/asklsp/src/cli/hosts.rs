//! What `init` and `doctor` need to know of this machine: the user's folders, and a binary that
//! hosts can start.

use std::{
    env::{self, consts::EXE_SUFFIX},
    fs, io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use asklsp_engine::{Caller, Home};
use asklsp_hosts::{Places, Program};
use tempfile::NamedTempFile;

const NAME: &str = "asklsp";

pub fn places(project: &Path) -> Result<Places> {
    Ok(Places {
        project: project.to_owned(),
        home: env::home_dir().context("there is no home folder; set HOME")?,
        env: Caller::named("cli").env.as_ref().clone(),
    })
}

/// This binary, or the place for a copy of it if it may not stay where it is.
pub fn program(home: &Home) -> Result<Program> {
    let own = own_path()?;
    if own.file_stem().is_none_or(|stem| stem != NAME) || is_in_a_cache(&own) {
        let path = home.programs().join(format!("{NAME}{EXE_SUFFIX}"));
        return Ok(Program { path, is_on_path: false });
    }

    // npm's launcher and pyenv's shim are other files, which would slow down each hook.
    let is_on_path = which::which(NAME).is_ok_and(|found| {
        !is_in_an_environment(&found)
            && asklsp_text::path::canonicalize(found).is_ok_and(|real| real == own)
    });
    Ok(Program { path: own, is_on_path })
}

/// Makes the copy that [`program`] may have planned.
pub fn provide(program: &Program) -> Result<()> {
    let own = own_path()?;
    // Windows would refuse to replace a copy that is running.
    if program.path == own || fs::read(&program.path).ok() == Some(fs::read(&own)?) {
        return Ok(());
    }
    copy(&own, &program.path).with_context(|| format!("copying to {}", program.path.display()))
}

fn own_path() -> Result<PathBuf> {
    env::current_exe()
        .and_then(asklsp_text::path::canonicalize)
        .context("the path of asklsp itself")
}

/// As under `npx`, `pnpm dlx` or `uvx`.
fn is_in_a_cache(binary: &Path) -> bool {
    // In `cache/env/bin/asklsp`, this starts at `cache`. A lasting `env` may have the tag too.
    binary.ancestors().skip(3).any(|folder| {
        folder.ends_with("_npx") || folder.ends_with("dlx") || folder.join("CACHEDIR.TAG").exists()
    })
}

/// A Python or conda environment is on `PATH` only in a shell that has activated it.
fn is_in_an_environment(binary: &Path) -> bool {
    let top = binary.parent().and_then(Path::parent);
    top.is_some_and(|top| top.join("pyvenv.cfg").exists() || top.join("conda-meta").exists())
}

/// An earlier copy may be running, so it is replaced and not written to.
fn copy(from: &Path, to: &Path) -> io::Result<()> {
    let folder = to.parent().unwrap_or(to);
    fs::create_dir_all(folder)?;

    let new = NamedTempFile::new_in(folder)?.into_temp_path();
    fs::copy(from, &new)?;
    Ok(new.persist(to)?)
}
