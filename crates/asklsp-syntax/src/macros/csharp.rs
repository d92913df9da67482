//! C#'s conditional compilation. Its grammar reads only the first branch of an `#if`.

use asklsp_text::Span;

use super::Hidden;

/// Hides the directives, so that every branch is read, one after another.
pub(crate) fn find(text: &str) -> Hidden {
    let mut hidden = Hidden { may_break_code: true, ..Hidden::default() };
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let directive = line.trim_start().strip_prefix('#').unwrap_or_default().trim_start();
        if ["if", "elif", "else", "endif"].iter().any(|name| directive.starts_with(name)) {
            let before_comment = line.split("//").next().unwrap_or_default().trim_end();
            hidden.spans.push(Span::from(start..start + before_comment.len()));
        }
        start += line.len();
    }
    hidden
}
