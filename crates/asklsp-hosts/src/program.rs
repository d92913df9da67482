//! How a host's files name the asklsp binary.

use std::fs;
use std::path::{Path, PathBuf};

use crate::entry::NAME;
use crate::error::Error;

/// Hosts or their shells expand these, even in quotes.
const EXPANDED: &[char] = if cfg!(windows) { &['$', '{', '`', '%'] } else { &['$', '{'] };

/// The binary that hosts are to start.
#[derive(Clone, Debug)]
pub struct Program {
    /// Its absolute path.
    pub path: PathBuf,
    /// Whether hosts will find this very file as `asklsp`. That name works on other machines too.
    pub is_on_path: bool,
}

impl Program {
    /// What to write in a new entry, or in one that has `old`.
    pub(crate) fn command(&self, old: Option<&str>) -> Result<String, Error> {
        let working_path = old.filter(|old| *old != NAME && Path::new(old).exists());
        match working_path {
            Some(old) if self.is_at(old) => Ok(old.to_owned()),
            // That path may be there because the host has another PATH than this shell.
            Some(_) => self.absolute_command(),
            None if self.is_on_path => Ok(NAME.to_owned()),
            None => self.absolute_command(),
        }
    }

    fn is_at(&self, path: &str) -> bool {
        fs::canonicalize(path)
            .is_ok_and(|real| fs::canonicalize(&self.path).is_ok_and(|own| own == real))
    }

    fn absolute_command(&self) -> Result<String, Error> {
        let path = self.path.to_str().filter(|path| !path.contains(EXPANDED));
        let path = path.ok_or_else(|| Error::UnfitProgram { path: self.path.clone() })?;
        Ok(if cfg!(windows) { path.replace('\\', "/") } else { path.to_owned() })
    }
}

/// Whether [`Program::command`] could have given this.
pub(crate) fn is_command(word: &str) -> bool {
    word == NAME || (Path::new(word).is_absolute() && is_named_as_ours(word))
}

pub(crate) fn is_named_as_ours(path: &str) -> bool {
    Path::new(path).file_stem().is_some_and(|stem| stem == NAME)
}

/// The line that a host's shell runs for the hook.
pub(crate) fn hook_line(command: &str) -> String {
    let word = if cfg!(windows) {
        quote_for_windows(command)
    } else {
        shlex::try_quote(command).map_or_else(|_| command.to_owned(), Into::into)
    };
    format!("{word} hook")
}

/// The command of a line that [`hook_line`] could have given.
pub(crate) fn command_of_hook(line: &str) -> Option<String> {
    let [command, argument] = shlex::split(line)?.try_into().ok()?;
    (argument == "hook").then_some(command)
}

/// The shell may be bash, cmd or PowerShell, and the last takes a line that starts with a quote
/// for a string. All three accept quotes around single folders.
fn quote_for_windows(path: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || "._-:".contains(letter);
    let quote = |part: &str| match part.chars().all(is_plain) {
        true => part.to_owned(),
        false => format!("\"{part}\""),
    };
    path.split('/').map(quote).collect::<Vec<_>>().join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_path_is_quoted_folder_by_folder() {
        let path = "C:/Program Files (x86)/O'Neil/asklsp.exe";
        let quoted = quote_for_windows(path);

        assert_eq!(quoted, r#"C:/"Program Files (x86)"/"O'Neil"/asklsp.exe"#);
        assert_eq!(command_of_hook(&format!("{quoted} hook")).as_deref(), Some(path));
    }
}
