//! The lines that the preprocessor leaves out.

use serde::Deserialize;
use serde_json::json;

use crate::{Client, Document, Error, Method};

/// A token is its line and column, each counted from the last one's, its length, its type and its
/// modifiers.
const NUMBERS_IN_A_TOKEN: usize = 5;

#[derive(Deserialize)]
struct Tokens {
    data: Vec<u32>,
}

impl Client {
    /// The lines, counted from 0, that have a semantic token of a comment. clangd gives that type
    /// to inactive code, and to nothing else.
    pub async fn inactive_lines(&self, document: &Document) -> Result<Vec<u32>, Error> {
        let method = Method::SemanticTokens;
        let reply = self.ask_about(method, document, json!({})).await?;
        let tokens: Tokens =
            serde_json::from_str(reply.get()).map_err(|_| Error::Malformed(method.name()))?;

        let types = &self.capabilities.0["semanticTokensProvider"]["legend"]["tokenTypes"];
        let mut line = 0_u32;
        let mut lines = Vec::new();
        for token in tokens.data.chunks_exact(NUMBERS_IN_A_TOKEN) {
            line = line.saturating_add(token[0]);
            if types[token[3] as usize] == "comment" {
                lines.push(line);
            }
        }
        Ok(lines)
    }
}
