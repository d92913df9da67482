//! The methods that Lombok derives from a field.

/// The names that they may have, for a field in a file with this text. Each kind of method has the
/// same place in the list whatever the field is called.
pub(super) fn accessor_names(field: &str, file_text: &str) -> Vec<String> {
    let mut letters = field.chars();
    let Some(first) = letters.next().filter(|_| file_text.contains("lombok.")) else {
        return Vec::new();
    };
    let capitalized = format!("{}{}", first.to_uppercase(), letters.as_str());

    // A boolean named `isOpen` has `setOpen`.
    let state = field.strip_prefix("is").filter(|rest| rest.starts_with(char::is_uppercase));
    let mut names: Vec<_> =
        ["get", "is", "set", "with"].iter().map(|verb| format!("{verb}{capitalized}")).collect();
    names.extend(["set", "with"].map(|verb| format!("{verb}{}", state.unwrap_or(&capitalized))));
    names
}
