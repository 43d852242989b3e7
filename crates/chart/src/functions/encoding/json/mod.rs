//! JSON as Go's `encoding/json` reads and writes it.

mod read;
mod write;

use gotemplate::{Functions, List, Map, Result, Str, Type, Value};

use super::{ERROR_KEY, forgive, mismatch, or_empty};
use crate::functions::AddAll;
use read::{Document, read};
use write::{Style, write};

pub(super) fn register(functions: &mut Functions) {
    functions
        .add("toJson", |value: Value| or_empty(write(&value, Style::Compact)))
        .add("mustToJson", |value: Value| write(&value, Style::Compact))
        .add("toPrettyJson", |value: Value| or_empty(write(&value, Style::Indented)))
        .add("mustToPrettyJson", |value: Value| write(&value, Style::Indented))
        .add_all(&["toRawJson", "mustToRawJson"], |value: Value| write(&value, Style::Raw))
        .add("fromJson", from_json)
        .add("fromJsonArray", from_json_array)
        .add("mustFromJson", |text: Str| {
            read(&text).and_then(|Document { value, fault }| fault.map_or(Ok(value), Err))
        });
}

fn from_json(text: Str) -> Result<Map> {
    let (map, fault) = match read(&text) {
        Ok(Document { value: Value::Map(map), fault }) => (map, fault),
        Ok(Document { value: Value::Nil, fault: None }) => (Map::nil(Type::MAP), None),
        Ok(Document { value, .. }) => (Map::new(), Some(mismatch(&value, Type::MAP).into())),
        Err(error) => (Map::new(), Some(error)),
    };
    if let Some(error) = fault {
        map.insert(ERROR_KEY, forgive(error)?);
    }
    Ok(map)
}

fn from_json_array(text: Str) -> Result<List> {
    let message = match read(&text) {
        Ok(Document { value: Value::List(list), fault: None }) => return Ok(list),
        Ok(Document { value: Value::Nil, fault: None }) => return Ok(List::nil(Type::LIST)),
        Ok(Document { value: Value::List(_), fault: Some(error) }) | Err(error) => forgive(error)?,
        Ok(Document { value, .. }) => mismatch(&value, Type::LIST),
    };
    Ok(vec![message.into()].into())
}
