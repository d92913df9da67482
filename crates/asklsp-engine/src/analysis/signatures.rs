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
    /// Where it is, if a macro declares it. Its parameters are then unknown, and like no others.
    in_macro: Option<u32>,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Type {
    /// The words outside type arguments: `List` in `List<String>`.
    head: Vec<String>,
    arguments: Vec<String>,
    namespaces: Vec<String>,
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
        let in_macro =
            Some(function.span.start).filter(|&at| function.source.syntax.is_macro_argument(at));
        Signature { parameters: parameters.collect(), qualifiers, in_macro }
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

    /// The same without namespaces, since one declaration may spell them and another not.
    pub fn unqualified(mut self) -> Signature {
        self.parameters.iter_mut().for_each(|parameter| parameter.namespaces.clear());
        self
    }

    pub fn is_const(&self) -> bool {
        self.qualifiers.last().is_some_and(|last| last == "const")
    }

    pub fn arity(&self) -> usize {
        self.parameters.len()
    }
}

/// Whether the method's parameters are those of `base`, where a type parameter stands for any type.
pub(crate) fn may_override(method: &Site, base: &Site) -> bool {
    let headers = [Some(base.clone()), base.parent()];
    let headers = headers.iter().flatten().filter_map(|site| {
        let signature = site.source.text.slice(site.symbol()?.signature);
        signature.split(['(', '{']).next()
    });
    let lists = headers.flat_map(|header| header.split('<').skip(1));
    let open: Vec<_> =
        lists.flat_map(|list| words_of(list.split('>').next().unwrap_or(list))).collect();

    let own = Signature::of(method).parameters;
    let inherited = Signature::of(base).parameters;
    let is_open =
        |parameter: &Type| parameter.head.iter().any(|word| open.contains(&word.as_str()));
    own.len() == inherited.len()
        && own.iter().zip(&inherited).all(|(own, base)| own.head == base.head || is_open(base))
}

/// Whether a list holds types, rather than the values or the place that a stack trace has there.
pub(crate) fn is_list_of_types(list: &str) -> bool {
    let is_value = |item: &&str| {
        let item = item.trim();
        !item.starts_with(|first| words::is_word_char(first) || matches!(first, ':' | '@'))
            || item.starts_with(|first: char| first.is_ascii_digit())
            || item.contains('=')
            || line_in(item).is_some()
            || ["Unknown Source", "Native Method"].contains(&item)
    };
    !split_list(list).0.iter().any(is_value)
}

/// The line of the `Pen.java:12` that a stack trace has between the parentheses.
pub(crate) fn line_in(list: &str) -> Option<u32> {
    list.rsplit_once(':')?.1.parse().ok()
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
        let pointed_to = text.rfind(['*', '[', '&']).map_or("", |mark| &text[..mark]);
        let is_const = words_of(pointed_to).any(|word| word == "const");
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
            let word = &text[word];
            if is_namespace {
                read.namespaces.push(word.into());
            } else if !MODIFIERS.contains(&word) {
                let words = if depth > 0 { &mut read.arguments } else { &mut read.head };
                words.push(word.into());
            }
        }

        // `unsigned int` is `unsigned`, and `long int` is `long`.
        if read.head.len() > 1 {
            read.head.retain(|word| word != "int");
            read.head.sort();
        }
        read
    }

    /// What is wanted may leave out type arguments and marks, as a stack trace does.
    fn distance(&self, wanted: &Type) -> Option<usize> {
        let has_its_arguments = wanted.arguments.is_empty()
            || self.arguments.starts_with(&wanted.arguments)
            || !self.arguments.is_empty() && wanted.arguments.starts_with(&self.arguments);
        let has_other_namespace = !wanted.namespaces.is_empty()
            && !self.namespaces.is_empty()
            && !wanted.namespaces.ends_with(&self.namespaces);

        let is_same_type = is_called(&self.head.concat(), &wanted.head.concat());
        (is_same_type && has_its_arguments).then(|| {
            usize::from(self.head != wanted.head)
                + usize::from(has_other_namespace)
                + self.pointers.abs_diff(wanted.pointers)
                + self.references.abs_diff(wanted.references)
                + usize::from(self.is_const != wanted.is_const)
        })
    }
}

/// Whether a stack trace could call the `declared` type so. .NET has `String` for `string`.
fn is_called(declared: &str, name: &str) -> bool {
    const CLR_NAMES: [(&str, &str); 5] = [
        ("int", "Int32"),
        ("long", "Int64"),
        ("short", "Int16"),
        ("float", "Single"),
        ("bool", "Boolean"),
    ];
    declared.eq_ignore_ascii_case(name) || CLR_NAMES.contains(&(declared, name))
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
