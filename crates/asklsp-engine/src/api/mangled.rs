//! Names that a compiler makes from those in the source.

use std::sync::LazyLock;

use regex::Regex;

use super::name::pattern;

/// The name of what a compiler made this name from, such as the function around a closure. Such a
/// name could be a real one, so this is only for a target that means nothing as it stands.
pub(crate) fn plainer_spelling(text: &str) -> Option<String> {
    static REWRITES: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
        let rewrites = [
            // Closures in Java, Go and C#.
            (r"lambda\$(\w+?)\$\d+(\(.*)?$", "$1"),
            (r"(\.(func|gowrap|deferwrap)?\d+)+(\(.*)?$", ""),
            (r"([.+]<>c\w*)?[.+]<(\w+)>[a-z]__.*", ".$2"),
            // C#'s accessors and generic types, and nested types there and on the JVM.
            (r"\.[gs]et_(\w+)(\(.*)?$", ".$1"),
            (r"`+\d+", ""),
            (r"(\w)[$+]([A-Z])", "$1.$2"),
            (r"-fm$", ""),
            // clangd's name for a conversion to a template's parameter.
            (r"(operator) type-parameter.*", "$1"),
            // Python's private names, Ruby's setters and JavaScript's accessors.
            (r"\._[A-Z]\w*?(__\w+)$", ".$1"),
            (r"(\w)=$", "$1"),
            (r"\.[gs]et (\w+)", ".$1"),
            // What Node calls the receiver of a plain function.
            (r"^(at )?(async )?(Object|Module)\.", ""),
        ];
        rewrites.into_iter().map(|(regex, plainer)| (pattern(regex), plainer)).collect()
    });

    let mut plainer = text.to_owned();
    for (regex, replacement) in REWRITES.iter() {
        plainer = regex.replace_all(&plainer, *replacement).into_owned();
    }
    (plainer != text && !plainer.is_empty()).then_some(plainer)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_a_compiler_made_leads_back_to_its_source() {
        for (text, plainer) in [
            ("Cart.lambda$pay$0(Cart.java:3)", "Cart.pay"),
            ("main.run.func1.2()", "main.run"),
            ("Cart+<>c__DisplayClass1_0.<Pay>b__0()", "Cart.Pay"),
            ("Cart.<PayAsync>d__3.MoveNext()", "Cart.PayAsync"),
            ("Shop+Cart`1.get_Total()", "Shop.Cart.Total"),
            ("Outer$Inner", "Outer.Inner"),
            ("Object.pay", "pay"),
            ("Clock.Tick-fm", "Clock.Tick"),
            ("Cart._Cart__total", "Cart.__total"),
            ("Proxy::operator type-parameter-0-0 *", "Proxy::operator"),
            ("Cart#items=", "Cart#items"),
            ("Cart.get size", "Cart.size"),
        ] {
            assert_eq!(plainer_spelling(text).as_deref(), Some(plainer));
        }
        assert_eq!(plainer_spelling("Cart.pay"), None);
    }
}
