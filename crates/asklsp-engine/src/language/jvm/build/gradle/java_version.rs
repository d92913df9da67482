//! The version of Java that a script asks for.

use std::sync::LazyLock;

use regex::Regex;

use super::{
    catalog::Catalog,
    script::{Script, Variables},
};
use crate::language::{captured, pattern};

/// `None` if it is that of whichever JDK runs the build. An error says why it is not known.
pub(super) type JavaVersion = Result<Option<u32>, String>;

pub(super) fn of(script: &Script, variables: &Variables, catalog: Option<&Catalog>) -> JavaVersion {
    static SETTING: LazyLock<Regex> = LazyLock::new(|| {
        let names = r"sourceCompatibility|languageVersion|options\.release|jvmToolchain";
        pattern(&format!(r"(?m)(?:^|[^=\s])\s*(?:{names})(?:\.set|\.value)?[ \t=(]+([^\n;}}]+)"))
    });

    let mut values = captured(&SETTING, &script.0);
    values.retain(|value| !value.contains("JavaVersion.current") && !value.contains("Kotlin"));

    // Source sets may differ, and code that is taken for a later Java than its own still compiles.
    let latest = values.iter().filter_map(|value| number_for(value, variables, catalog)).max();
    match values.first() {
        Some(value) if latest.is_none() => {
            Err(format!("only Gradle can work out `{}`", value.trim()))
        }
        _ => Ok(latest),
    }
}

/// `value` spells the number, or names a variable or an entry of the catalog that does.
fn number_for(value: &str, variables: &Variables, catalog: Option<&Catalog>) -> Option<u32> {
    static ALIAS: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"libs\.versions\.([\w.]+?)\.(?:get|map|asProvider)"));
    static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"(\w+)"));

    let listed = captured(&ALIAS, value).into_iter().filter_map(|alias| catalog?.version_of(alias));
    let named = captured(&WORD, value).into_iter().filter_map(|name| variables.get(name));
    listed.chain(named).chain([value]).find_map(number_in)
}

fn number_in(text: &str) -> Option<u32> {
    static NUMBER: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?:^|VERSION_|[^\w.])(?:1[._])?(\d+)"));
    captured(&NUMBER, text).first()?.parse().ok()
}
