//! Fills `{name}` and `${NAME}` into a row's fields.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde_json::Value;

use super::locate;

/// `None` is a variable that is known, but unset.
#[derive(Default)]
pub(super) struct Variables(BTreeMap<String, Option<String>>);

impl Variables {
    pub fn set(&mut self, name: &str, value: Option<impl AsRef<Path>>) {
        self.0.insert(name.into(), value.map(|it| it.as_ref().to_string_lossy().into_owned()));
    }

    pub fn is_set(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(Option::is_some)
    }

    pub fn values(&self) -> impl Iterator<Item = &Option<String>> {
        self.0.values()
    }

    /// `None` if the text names an unset variable. Other braces are left as they are,
    /// and so is whatever a value holds.
    pub fn fill(&self, text: &str) -> Option<String> {
        let mut parts = text.split('{');
        let mut filled = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            match part.split_once('}').and_then(|(name, rest)| Some((self.0.get(name)?, rest))) {
                Some((value, rest)) => {
                    filled.truncate(filled.strip_suffix('$').unwrap_or(&filled).len());
                    filled.extend([value.as_deref()?, rest]);
                }
                None => filled.extend(["{", part]),
            }
        }
        Some(filled)
    }

    pub fn fill_all(&self, texts: &[String]) -> Vec<String> {
        texts.iter().filter_map(|text| self.fill(text)).collect()
    }

    pub fn fill_values(&self, map: &BTreeMap<String, String>) -> Vec<(String, String)> {
        map.iter().filter_map(|(key, value)| Some((key.clone(), self.fill(value)?))).collect()
    }

    /// Leaves out each string that names an unset variable.
    pub fn fill_json(&self, value: &Value) -> Option<Value> {
        Some(match value {
            Value::String(text) => self.fill(text)?.into(),
            Value::Array(items) => items.iter().filter_map(|item| self.fill_json(item)).collect(),
            Value::Object(map) => {
                map.iter().filter_map(|(key, it)| Some((key, self.fill_json(it)?))).collect()
            }
            other => other.clone(),
        })
    }

    /// What exists of a pattern: from the variable that it starts with, else from each of `bases`.
    pub fn paths(&self, pattern: &str, bases: &[&Path]) -> Vec<PathBuf> {
        match pattern.strip_prefix('{').and_then(|rest| rest.split_once('}')) {
            Some((name, rest)) => {
                let base = self.0.get(name).and_then(Option::as_deref).map(Path::new);
                base.map(|it| locate::paths(it, rest.trim_start_matches('/'))).unwrap_or_default()
            }
            None => bases.iter().flat_map(|base| locate::paths(base, pattern)).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_text_whatever_it_holds() {
        let mut variables = Variables::default();
        variables.set("root", Some("/a {data} b"));
        variables.set("data", None::<&str>);
        assert_eq!(variables.fill("${root}/x {y}").as_deref(), Some("/a {data} b/x {y}"));
        assert_eq!(variables.fill("--log={data}"), None);
    }
}
