//! The JSON-RPC envelope of what a server sends.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::{Value, value::RawValue};

const MAX_ERROR_CHARS: usize = 400;

pub(crate) enum Message {
    /// A request, or with no `id` a notification.
    Call { id: Option<Value>, method: String, params: Box<RawValue> },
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
    params: Option<Box<RawValue>>,
    result: Option<Box<RawValue>>,
    error: Option<Value>,
}

pub(crate) type RawFields<'a> = HashMap<String, &'a RawValue>;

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
            let params = self.params.unwrap_or_else(|| RawValue::NULL.to_owned());
            return Some(Message::Call { id: self.id, method, params });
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

    let params = fields.get("params").copied().unwrap_or(RawValue::NULL).to_owned();
    Some(Message::Call { id, method, params })
}

/// Of an object, the fields that parse.
pub(crate) fn readable(value: &RawValue) -> Value {
    parse_value(value).unwrap_or_else(|| {
        let fields = raw_fields(value).into_iter();
        fields.filter_map(|(key, value)| Some((key, parse_value(value)?))).collect()
    })
}

/// The fields of an object, unread. As a tree of values, a long list takes ten times its text.
pub(crate) fn raw_fields(object: &RawValue) -> RawFields<'_> {
    serde_json::from_str(object.get()).unwrap_or_default()
}

pub(crate) fn parse_value(value: &RawValue) -> Option<Value> {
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
