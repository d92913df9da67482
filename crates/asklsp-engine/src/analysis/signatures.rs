//! The types of a function's parameters, as far as its text tells them.

use asklsp_text::words;

use crate::{api::one_line, files::Site};

/// These say nothing of which overload it is.
const MODIFIERS: &[&str] =
    &["const", "volatile", "final", "struct", "class", "typename", "this", "params", "vararg"];
/// One of these at the end of a parameter is part of its type, and not its name.
const TYPE_WORDS: &[&str] = &["int", "long", "short", "char", "double", "unsigned"];

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Signature {
    parameters: Vec<Type>,
    /// A C++ method's `const`, or the type that a conversion gives.
    qualifiers: Vec<String>,
}

/// A type without its namespaces, since one declaration may spell them and another not.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Type {
    /// The words outside type arguments: `List` in `List<String>`.
    head: Vec<String>,
    arguments: Vec<String>,
    /// How many times it has `*`, `[]` or `...`, and how many times `&`.
    pointers: usize,
    references: usize,
    /// Whether what it points or refers to is `const`.
    is_const: bool,
}

impl Signature {
    pub fn of(function: &Site) -> Signature {
        let (before, parameters, after) = parts_of(function.header_after_name());
        let parameters = parameters.into_iter().map(Type::of_parameter);

        let conversion = words_of(before).filter(|_| function.name() == "operator");
        let constness = words_of(after).take(1).filter(|word| *word == "const");
        let qualifiers = conversion.chain(constness).map(Into::into).collect();
        Signature { parameters: parameters.collect(), qualifiers }
    }

    /// Such as `(const char*, int)`.
    pub fn written(function: &Site) -> String {
        Signature::written_in(function.header_after_name())
    }

    /// The same from the text that follows a function's name.
    pub fn written_in(header: &str) -> String {
        let (_, parameters, after) = parts_of(header);
        let types: Vec<_> = parameters.into_iter().map(|each| one_line(&type_of(each))).collect();
        let is_const = after.trim_start().starts_with("const");
        format!("({}){}", types.join(", "), if is_const { " const" } else { "" })
    }

    /// Whether a method with this signature could override one with `base`. A type of a letter or
    /// two in capitals is taken for a type parameter, which stands for any.
    pub fn may_override(&self, base: &Signature) -> bool {
        let is_open = |word: &String| word.len() <= 2 && !word.contains(char::is_lowercase);
        let mut pairs = self.parameters.iter().zip(&base.parameters);
        self.parameters.len() == base.parameters.len()
            && pairs.all(|(own, base)| own.head == base.head || base.head.iter().any(is_open))
    }
}

/// Whether a list holds types, rather than the values or the place that a stack trace has there.
pub(crate) fn is_list_of_types(list: &str) -> bool {
    let is_value = |item: &&str| {
        let item = item.trim();
        let has_line_number =
            item.rsplit_once(':').is_some_and(|(_, line)| line.parse::<u32>().is_ok());
        !item.starts_with(|first| words::is_word_char(first) || matches!(first, ':' | '@'))
            || item.starts_with(|first: char| first.is_ascii_digit())
            || item.contains('=')
            || has_line_number
            || ["Unknown Source", "Native Method"].contains(&item)
    };
    !split_list(list).0.iter().any(is_value)
}

/// How far a function's parameters are from those `wanted`. `None` if they are other types.
pub(crate) fn misfit(function: &Site, wanted: &str) -> Option<usize> {
    let (_, declared, _) = parts_of(function.header_after_name());

    // Swift names a function by its labels, as in `put(line:at:)`.
    if wanted.ends_with(':') {
        let labels =
            declared.iter().map(|parameter| words_of(parameter).next().unwrap_or_default());
        return labels.eq(wanted.split_terminator(':')).then_some(0);
    }

    let (wanted, _) = split_list(wanted);
    if declared.len() != wanted.len() {
        return None;
    }
    let pairs = declared.into_iter().zip(wanted);
    pairs.map(|(own, wanted)| Type::of_parameter(own).distance(&Type::of_parameter(wanted))).sum()
}

impl Type {
    fn of_parameter(parameter: &str) -> Type {
        let text = &type_of(parameter);
        let pointers = ["*", "[", "..."].iter().map(|mark| text.matches(mark).count()).sum();
        let references = text.matches('&').count();
        let is_const = pointers + references > 0 && words_of(text).any(|word| word == "const");
        let mut read = Type { pointers, references, is_const, ..Type::default() };

        let mut depth = 0;
        let mut previous_end = 0;
        for word in words::all(text).map(|word| word.range()) {
            let between = &text[previous_end..word.start];
            depth += between.matches('<').count() as isize - between.matches('>').count() as isize;
            previous_end = word.end;

            let after = &text[word.end..];
            let is_namespace =
                after.starts_with("::") || after.starts_with('.') && !after.starts_with("..");
            if !is_namespace && !MODIFIERS.contains(&&text[word.clone()]) {
                let words = if depth > 0 { &mut read.arguments } else { &mut read.head };
                words.push(text[word].into());
            }
        }
        read
    }

    /// What is wanted may leave out type arguments and marks, as a stack trace does.
    fn distance(&self, wanted: &Type) -> Option<usize> {
        let has_its_arguments = wanted.arguments.is_empty()
            || self.arguments.starts_with(&wanted.arguments)
            || !self.arguments.is_empty() && wanted.arguments.starts_with(&self.arguments);
        (self.head == wanted.head && has_its_arguments).then(|| {
            self.pointers.abs_diff(wanted.pointers)
                + self.references.abs_diff(wanted.references)
                + usize::from(self.is_const != wanted.is_const)
        })
    }
}

/// What stands between a function's name and its parameters, the parameters, and what follows.
fn parts_of(header: &str) -> (&str, Vec<&str>, &str) {
    let Some((before, rest)) = header.split_once('(') else { return (header, Vec::new(), "") };
    let (parameters, after) = split_list(rest);
    (before, parameters, after)
}

/// A parameter without its annotations, its name and its default.
fn type_of(parameter: &str) -> String {
    let parameter = without_annotations(parameter);
    let parameter = parameter.split('=').next().unwrap_or_default();
    let parameter = parameter.split("/*").next().unwrap_or_default().trim();

    // In Kotlin and Swift, the name comes first.
    if let Some((_, written_type)) = parameter.split_once(": ") {
        return written_type.into();
    }

    // C has `int sizes[]` for `int[] sizes`.
    let brackets_start = parameter.find('[').filter(|_| parameter.ends_with(']'));
    let (parameter, brackets) = parameter.split_at(brackets_start.unwrap_or(parameter.len()));
    without_name(parameter).to_owned() + brackets
}

fn without_name(parameter: &str) -> &str {
    let before = parameter.trim_end_matches(words::is_word_char);
    let name = &parameter[before.len()..];

    let is_qualified = before.ends_with("::") || before.ends_with('.') && !before.ends_with("...");
    let is_part_of_type = is_qualified || TYPE_WORDS.contains(&name) || MODIFIERS.contains(&name);
    let follows_a_type = words_of(before).any(|word| !MODIFIERS.contains(&word));
    if follows_a_type && !is_part_of_type { before.trim_end() } else { parameter }
}

fn without_annotations(mut parameter: &str) -> &str {
    loop {
        parameter = parameter.trim_start();
        let rest = if parameter.starts_with("/*") {
            parameter.split_once("*/").map(|(_, rest)| rest)
        } else if parameter.starts_with('[') {
            parameter.split_once("] ").map(|(_, rest)| rest)
        } else if let Some(annotation) = parameter.strip_prefix('@') {
            let after_name = annotation
                .trim_start_matches(|letter| words::is_word_char(letter) || letter == '.');
            Some(after_name.strip_prefix('(').map_or(after_name, |list| split_list(list).1))
        } else {
            parameter.strip_prefix("final ")
        };
        match rest {
            Some(rest) => parameter = rest,
            None => return parameter,
        }
    }
}

fn words_of(text: &str) -> impl Iterator<Item = &str> {
    words::all(text).map(|word| &text[word.range()])
}

/// The items of a list, up to the parenthesis that closes it, and what follows that.
fn split_list(text: &str) -> (Vec<&str>, &str) {
    let mut items = Vec::new();
    let mut start = 0;
    let mut end = text.len();
    let mut depth = 0_usize;

    for (at, character) in text.char_indices() {
        match character {
            ')' if depth == 0 => {
                end = at;
                break;
            }
            ',' if depth == 0 => {
                items.push(&text[start..at]);
                start = at + 1;
            }
            '>' if text[..at].ends_with('-') => {}
            '(' | '<' | '[' | '{' => depth += 1,
            ')' | '>' | ']' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    items.push(&text[start..end]);
    items.retain(|item| !matches!(item.trim(), "" | "void"));
    (items, text.get(end + 1..).unwrap_or_default())
}
