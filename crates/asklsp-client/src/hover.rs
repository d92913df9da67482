//! The type and documentation at a position.

use serde_json::{Value, json, value::RawValue};

use crate::{Client, Document, Error, Method, listing::parse_whole};

impl Client {
    /// The type and documentation at an offset, as Markdown. Empty if there is none.
    pub async fn hover(&self, document: &Document, offset: u32) -> Result<String, Error> {
        let reply = self.ask_at(Method::Hover, document, offset, json!({})).await?;
        parse_hover(&reply)
    }
}

fn parse_hover(reply: &RawValue) -> Result<String, Error> {
    let method = Method::Hover.name();
    let reply = parse_whole(method, reply)?;

    // A hover that comes in a list is understood too.
    let hover = if reply.is_array() { &reply[0] } else { &reply };
    if hover.is_null() {
        return Ok(String::new());
    }

    let markdown = hover.get("contents").and_then(to_markdown).ok_or(Error::Malformed(method))?;
    Ok(markdown.trim().to_owned())
}

/// Reads a `MarkupContent`, a `MarkedString` or a list of those.
fn to_markdown(contents: &Value) -> Option<String> {
    match contents {
        Value::Null => Some(String::new()),
        Value::String(markdown) => Some(markdown.clone()),
        Value::Array(parts) => {
            let parts: Option<Vec<_>> = parts.iter().map(to_markdown).collect();
            Some(parts?.join("\n\n"))
        }
        _ => {
            let value = contents["value"].as_str()?;
            match contents["language"].as_str() {
                Some(language) => Some(format!("```{language}\n{value}\n```")),
                None => Some(value.to_owned()),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::raw;

    #[test]
    fn every_form_of_contents_becomes_markdown() {
        let code = json!({"language": "rust", "value": "fn a()"});
        let cases = [
            (Value::Null, ""),
            (json!({"contents": {"kind": "markdown", "value": " a "}}), "a"),
            (json!({"contents": [code, "docs"]}), "```rust\nfn a()\n```\n\ndocs"),
        ];
        for (reply, markdown) in cases {
            assert_eq!(parse_hover(&raw(reply)).unwrap(), markdown);
        }
    }

    #[test]
    fn an_unusable_hover_is_not_an_empty_one() {
        for reply in [json!(7), json!({}), json!({"contents": ["a", 7]})] {
            assert!(matches!(parse_hover(&raw(reply)), Err(Error::Malformed(_))));
        }
    }
}
