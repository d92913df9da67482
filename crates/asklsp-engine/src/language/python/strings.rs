//! The strings that name Python code.

use crate::language::strings::{
    Brackets, Literal, Meaning, Notebook, Snippet, Strings, last_name, lines_of, member_of,
};

/// Their first argument names a type: the one that they make, or one that they refer to.
const TAKE_A_TYPE: &[&str] = &[
    "cast",
    "ForwardRef",
    "TypeVar",
    "ParamSpec",
    "TypeVarTuple",
    "NewType",
    "NamedTuple",
    "namedtuple",
    "TypedDict",
    "TypeAliasType",
    "ForeignKey",
    "OneToOneField",
    "ManyToManyField",
    "relationship",
];
/// Their second argument names a member of their first. `object` is that of `mock.patch`.
const TAKE_A_MEMBER: &[&str] =
    &["getattr", "hasattr", "setattr", "delattr", "object", "spy", "__setattr__"];
/// The generic types whose names do not start with a capital.
const BUILT_IN_GENERICS: &[&str] = &["list", "dict", "set", "frozenset", "tuple", "type"];

pub(super) fn rules() -> Strings {
    Strings {
        meaning: Some(meaning),
        look_ups: &["getattr(", "hasattr("],
        look_up_word: Some("getattr"),
        own_look_ups: &["globals()[", "globals().get(", "getattr(sys.modules[__name__], "],
        is_looked_into: Some(is_looked_into),
        keyed_bases: &["TypedDict"],
        has_dotted_paths: true,
        doc_test: Some(doc_test),
        notebook: Some(Notebook { extension: "ipynb", code_extension: "py", code: notebook_code }),
        ..Strings::default()
    }
}

fn meaning(literal: &Literal<'_>) -> Option<Meaning> {
    if literal.after.starts_with(".format(") {
        return Some(Meaning::Member);
    }

    let before = literal.before.trim_end();
    if before.ends_with("->") || before.ends_with("TypeAlias =") || before.ends_with("bound=") {
        return Some(Meaning::Code);
    }
    let Some(brackets) = Brackets::open_at_end(literal.before, "()[]{}") else {
        return is_annotation(before).then_some(Meaning::Code);
    };

    let head = brackets.head();
    let index = brackets.argument_index();
    let is_generic = head.starts_with(char::is_uppercase) && head.contains(char::is_lowercase)
        || BUILT_IN_GENERICS.contains(&head);
    match brackets.opener {
        _ if brackets.before.trim_end().ends_with("__slots__ =") => Some(Meaning::Member),
        _ if brackets.before.trim_end().ends_with("__match_args__ =") => Some(Meaning::Member),
        '[' if head == "__dict__" => {
            Some(member_of(last_name(brackets.before.trim_end_matches(".__dict__"))))
        }
        '[' if head == "Literal" || head == "Annotated" && index > 0 => None,
        '[' => is_generic.then_some(Meaning::Code),
        '(' if TAKE_A_TYPE.contains(&head) && index == 0 => Some(Meaning::Code),
        '(' if TAKE_A_MEMBER.contains(&head) && index == 1 => {
            Some(brackets.member_of_first_argument())
        }
        '(' if matches!(head, "attrgetter" | "methodcaller") => Some(Meaning::Member),
        '(' if matches!(head, "usefixtures" | "getfixturevalue") => Some(Meaning::Injected),
        '(' if head == "parametrize" && index == 0 => Some(Meaning::Parameters),
        '(' if before.ends_with(':') && !brackets.inside.contains("lambda") => Some(Meaning::Code),
        _ => is_first_argument_of_parametrize(&brackets).then_some(Meaning::Parameters),
    }
}

fn is_looked_into(before: &str, after: &str) -> bool {
    let name = after.strip_prefix(',').map(str::trim_start);
    let is_computed =
        name.is_some_and(|name| !name.starts_with(['"', '\'']) && !name.starts_with("f\""));
    before.ends_with("getattr(") && is_computed
}

/// As in `name: "Type"`, at the start of a line.
fn is_annotation(before: &str) -> bool {
    let line = before.rsplit('\n').next().unwrap_or_default().trim_start();
    let target = line.strip_suffix(':').unwrap_or(" ");
    !target.contains(' ') && !matches!(target, "else" | "try" | "finally" | "except")
}

/// The names may be in a list.
fn is_first_argument_of_parametrize(list: &Brackets<'_>) -> bool {
    list.before.trim_end().ends_with("parametrize(")
}

/// The examples of one docstring, which share their variables.
fn doc_test(text: &str, offset: usize, _package: &str) -> Option<Snippet> {
    let quotes = ["\"\"\"", "'''"];
    let start = quotes.iter().filter_map(|quote| text[..offset].rfind(quote)).max()?;
    let end = offset + quotes.iter().filter_map(|quote| text[offset..].find(quote)).min()?;

    let mut snippet = Snippet::default();
    let mut follows_a_prompt = false;
    for (range, line) in lines_of(&text[start..end]) {
        let line = line.trim_start();
        let continued = line.strip_prefix("... ").filter(|_| follows_a_prompt);
        let code = line.strip_prefix(">>> ").or(continued);
        follows_a_prompt = code.is_some();
        snippet
            .lines
            .extend(code.map(|code| (start + range.start..start + range.end, code.into())));
    }

    snippet.lines.iter().any(|(range, _)| range.contains(&offset)).then_some(snippet)
}

/// Jupyter writes each line of a cell's source as a string on a line of its own, after the cell's
/// type.
fn notebook_code(text: &str) -> Snippet {
    let mut snippet = Snippet::default();
    let mut is_code_cell = false;
    let mut is_in_source = false;

    for (range, line) in lines_of(text) {
        let line = line.trim().trim_end_matches(',');
        if line.starts_with("\"cell_type\"") {
            is_code_cell = line.ends_with("\"code\"");
        } else if line.starts_with("\"source\"") || line == "]" {
            is_in_source = line.ends_with('[');
        } else if is_code_cell
            && is_in_source
            && let Ok(code) = serde_json::from_str::<String>(line)
        {
            let code = code.trim_end();
            // A magic such as `%time` is followed by code.
            let after_magic = code.strip_prefix('%').and_then(|magic| magic.split_once(' '));
            snippet.lines.push((range, after_magic.map_or(code, |(_, code)| code).into()));
        }
    }
    snippet
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::strings::meaning_in;

    #[test]
    fn a_string_names_code_only_where_python_reads_it_so() {
        for (code, wanted) in [
            (r#"def f() -> "Leaf": ..."#, "Code"),
            (r#"def f(a: "Leaf"): ..."#, "Code"),
            (r#"    leaf: "list[Leaf]""#, "Code"),
            (r#"Maybe = Optional["Leaf"]"#, "Code"),
            (r#"T = TypeVar('T', bound="Leaf")"#, "Code"),
            (r#"getattr(self.tree, "grow")"#, "member of tree"),
            (r#"mock.patch.object(Tree, "grow")"#, "member of Tree"),
            (r#"hasattr(make(), "grow")"#, "Member"),
            (r#"@pytest.mark.parametrize(("size","#, "Parameters"),
            (r#"Literal["Leaf"]"#, "text"),
            (r#"Annotated[int, "Leaf"]"#, "text"),
            (r#"names["Leaf"]"#, "text"),
            (r#"LEAVES["Leaf"]"#, "text"),
            (r#"{1: "Leaf"}"#, "text"),
            (r#"getattr(tree, name, "grow")"#, "text"),
            (r#"print("Leaf")"#, "text"),
        ] {
            assert_eq!(meaning_in(code, meaning), wanted, "{code}");
        }
    }

    #[test]
    fn a_doc_test_is_the_prompted_lines_of_its_docstring() {
        let text = "'''Adds.\n>>> for n in a:\n...     add(n)\n3\n... and so on\n'''";

        let snippet = doc_test(text, text.find("add(").unwrap(), "").unwrap();

        let code: Vec<_> = snippet.lines.iter().map(|(_, code)| code).collect();
        assert_eq!(code, ["for n in a:", "    add(n)"]);
        assert_eq!(doc_test(text, text.find("Adds").unwrap(), ""), None);
    }
}
