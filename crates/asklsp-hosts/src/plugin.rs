//! A JavaScript file that is ours as a whole.

use crate::entry::{Ours, State};
use crate::program;
use crate::template::fill_text;

#[derive(Debug, PartialEq)]
pub(crate) struct PluginEntry {
    /// The source, with `const PROGRAM = "{program}";` on a line of its own.
    pub current: &'static str,
    /// What earlier releases wrote.
    pub outdated: &'static [&'static str],
}

impl PluginEntry {
    pub fn state(&self, text: &str) -> State {
        // Git may have changed the line endings.
        let is_the_text = |source: &str| source.lines().eq(text.lines());

        if text.is_empty() {
            State::Absent
        } else if let Some(command) = command_in(text)
            && is_the_text(&self.source(&command))
        {
            State::Ours(Ours { command: Some(command), is_current: true })
        } else if self.outdated.iter().copied().any(is_the_text) {
            State::Ours(Ours { command: None, is_current: false })
        } else {
            State::Customised
        }
    }

    pub fn source(&self, command: &str) -> String {
        fill_text(self.current, command)
    }
}

fn command_in(text: &str) -> Option<String> {
    let value = text.lines().find_map(|line| line.strip_prefix("const PROGRAM = "))?;
    let command: String = serde_json::from_str(value.strip_suffix(';')?).ok()?;
    program::is_command(&command).then_some(command)
}
