//! The JSON-RPC envelope of what a server sends.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::{Value, value::RawValue};

const MAX_ERROR_CHARS: usize = 400;

pub(crate) enum Message {
    /// A request, or with no `id` a notification.
    Call { id: Option<Value>, method: String, params: Value },
    /// The response to one of our requests.
    Response { id: u64, response: Response },
}

pub(crate) enum Response {
    Result(Box<RawValue>),
    Error { code: i64, message: String },
    Malformed,
}

#[derive(Deserialize)]
struct Envelope {
    id: Option<Value>,
    method: Option<String>,
    #[serde(default)]
    params: Value,
    result: Option<Box<RawValue>>,
    error: Option<Value>,
}

type RawFields<'a> = HashMap<String, &'a RawValue>;

impl Message {
    /// `None` if there is no telling what the message is about. An error if it is not even JSON.
    pub fn parse(body: &[u8]) -> serde_json::Result<Option<Message>> {
        let body = String::from_utf8_lossy(body);
        match serde_json::from_str::<Envelope>(&body) {
            Ok(envelope) => Ok(envelope.into_message()),
            Err(error) => {
                tracing::warn!("received a malformed message: {error}");
                Ok(recover(serde_json::from_str(&body)?))
            }
        }
    }
}

impl Envelope {
    fn into_message(self) -> Option<Message> {
        if let Some(method) = self.method {
            return Some(Message::Call { id: self.id, method, params: self.params });
        }

        let id = self.id?.as_u64()?;
        let response = match self.error {
            Some(error) => Response::Error {
                code: error["code"].as_i64().unwrap_or_default(),
                message: text(&error["message"]).chars().take(MAX_ERROR_CHARS).collect(),
            },
            // Serializers that omit `null` fields send no result at all.
            None => Response::Result(self.result.unwrap_or_else(|| RawValue::NULL.to_owned())),
        };
        Some(Message::Response { id, response })
    }
}

/// Reads what it can of a message that does not parse as a whole, such as one with half
/// a surrogate pair in a string. To drop it would leave one side waiting, or leave older
/// diagnostics standing.
fn recover(fields: RawFields) -> Option<Message> {
    let id = fields.get("id").and_then(|id| parse_value(id));
    let method = fields.get("method").and_then(|method| parse_value(method));

    let Some(Value::String(method)) = method else {
        return Some(Message::Response { id: id?.as_u64()?, response: Response::Malformed });
    };

    let params = fields.get("params").and_then(|params| readable_fields(params));
    Some(Message::Call { id, method, params: params.unwrap_or_default() })
}

/// An object, less the fields that do not parse.
fn readable_fields(object: &RawValue) -> Option<Value> {
    let fields: RawFields = serde_json::from_str(object.get()).ok()?;
    Some(fields.into_iter().filter_map(|(key, value)| Some((key, parse_value(value)?))).collect())
}

fn parse_value(value: &RawValue) -> Option<Value> {
    serde_json::from_str(value.get()).ok()
}

/// The items of an array. Anything else has none.
pub(crate) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The content of a string. Anything else is empty.
pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
