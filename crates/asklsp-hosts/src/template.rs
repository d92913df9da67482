//! The value of an entry, as JSON in which `"{program}"` stands for the binary and `"{hook}"`
//! for the hook's command line.

use serde_json::Value;

use crate::entry::Ours;
use crate::program;

#[derive(Debug, PartialEq)]
pub(crate) struct Template {
    /// The first is what we write. The others are as good.
    pub current: &'static [&'static str],
    /// What `init` replaces, such as what an earlier release wrote.
    pub outdated: &'static [&'static str],
}

impl Template {
    pub fn render(&self, command: &str) -> Value {
        fill(self.current[0], command)
    }

    /// What replaces a value of ours. It keeps a form that is current, which another host may need.
    pub fn update(&self, old: &Value, command: &str) -> Value {
        let old_command = self.recognise(old).and_then(|ours| ours.command).unwrap_or_default();
        let form = self.current.iter().find(|form| fill(form, &old_command) == *old);
        fill(form.unwrap_or(&self.current[0]), command)
    }

    /// `None` if the value is the user's own.
    pub fn recognise(&self, value: &Value) -> Option<Ours> {
        let words = strings_in(value).into_iter().map(|text| {
            // A string is either a command line or a single word.
            program::command_of_hook(text).unwrap_or_else(|| text.to_owned())
        });

        for command in words.filter(|word| program::is_command(word)) {
            let fits = |form: &&str| fill(form, &command) == *value;
            let is_current = self.current.iter().any(fits);
            if is_current || self.outdated.iter().any(fits) {
                return Some(Ours { command: Some(command), is_current });
            }
        }
        None
    }
}

/// Puts a command into any text whose strings are written as in JSON.
pub(crate) fn fill_text(form: &str, command: &str) -> String {
    let (placeholder, value) = match form.contains(r#""{hook}""#) {
        true => (r#""{hook}""#, program::hook_line(command)),
        false => (r#""{program}""#, command.to_owned()),
    };
    form.replace(placeholder, &Value::from(value).to_string())
}

pub(crate) fn literal(json: &str) -> Value {
    serde_json::from_str(json).expect("the table of hosts holds valid JSON")
}

fn fill(form: &str, command: &str) -> Value {
    literal(&fill_text(form, command))
}

fn strings_in(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(elements) => elements.iter().flat_map(strings_in).collect(),
        Value::Object(fields) => fields.values().flat_map(strings_in).collect(),
        _ => Vec::new(),
    }
}
