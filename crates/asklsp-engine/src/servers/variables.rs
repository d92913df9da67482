//! Fills `{name}` and `${NAME}` into a server's fields.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use serde_json::Value;

use crate::{api::Env, storage::patterns};

/// `None` is a variable that is known, but unset.
#[derive(Default, Hash)]
pub(super) struct Variables(BTreeMap<String, Option<String>>);

impl Variables {
    pub fn set(&mut self, name: &str, value: impl ToString) {
        self.set_if_known(name, Some(value));
    }

    pub fn set_if_known(&mut self, name: &str, value: Option<impl ToString>) {
        self.0.insert(name.into(), value.map(|value| value.to_string()));
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name)?.as_deref()
    }

    /// `None` if the text names an unset variable. Other braces are left as they are,
    /// and so is whatever a value holds.
    pub fn fill(&self, text: &str) -> Option<String> {
        let mut parts = text.split('{');
        let mut filled = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            match part.split_once('}').filter(|(name, _)| self.0.contains_key(*name)) {
                Some((name, rest)) => {
                    if filled.ends_with('$') {
                        filled.pop();
                    }
                    filled.extend([self.get(name)?, rest]);
                }
                None => filled.extend(["{", part]),
            }
        }
        Some(filled)
    }

    pub fn fill_all(&self, texts: &[String]) -> Vec<String> {
        texts.iter().filter_map(|text| self.fill(text)).collect()
    }

    pub fn fill_env(&self, env: &Env) -> Env {
        env.iter().filter_map(|(key, value)| Some((key.clone(), self.fill(value)?))).collect()
    }

    /// Leaves out each string that names an unset variable.
    pub fn fill_json(&self, value: &Value) -> Option<Value> {
        Some(match value {
            Value::String(text) => self.fill(text)?.into(),
            Value::Array(items) => items.iter().filter_map(|item| self.fill_json(item)).collect(),
            Value::Object(fields) => fields
                .iter()
                .filter_map(|(key, value)| Some((key, self.fill_json(value)?)))
                .collect(),
            other => other.clone(),
        })
    }

    /// The paths that exist of a pattern: from the variable that it starts with, else from each
    /// of `bases`.
    pub fn expand(&self, pattern: &str, bases: &[&Utf8Path]) -> Vec<Utf8PathBuf> {
        let Some((name, rest)) = pattern.strip_prefix('{').and_then(|rest| rest.split_once('}'))
        else {
            return bases.iter().flat_map(|base| patterns::expand(base, pattern)).collect();
        };
        match self.get(name) {
            Some(base) => patterns::expand(base.into(), rest.trim_start_matches('/')),
            None => Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_text_whatever_it_holds() {
        let mut variables = Variables::default();
        variables.set("root", "/a {data} b");
        variables.set_if_known("data", None::<&str>);

        assert_eq!(variables.fill("${root}/x {y}").as_deref(), Some("/a {data} b/x {y}"));
        assert_eq!(variables.fill("--log={data}"), None);
    }
}
