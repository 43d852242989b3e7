//! Reading TOML into the types that Go gives its values.

use gotemplate::{Element, List, Map, Type, Value};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::LOCAL_ZONES;
use crate::functions::time::{RFC3339, Time, Zone};

const TABLES: &Type = &Type::plain("[]map[string]interface {}", Element::Other);

/// The document, or the complaint about it.
pub(super) fn read(text: &[u8]) -> Result<Map, String> {
    let text = str::from_utf8(text).map_err(|_| "toml: the text is not UTF-8")?;
    let complain = |offset: usize, cause: &str| {
        format!(
            "toml: line {}: {cause}",
            memchr::memchr_iter(b'\n', &text.as_bytes()[..offset.min(text.len())]).count() + 1
        )
    };
    let document =
        DeTable::parse(text).map_err(|error| complain(error.span().unwrap_or_default().start, error.message()))?;
    table(document.get_ref(), text).map_err(|offset| complain(offset, "the value is out of range"))
}

/// The error is the offset of a value that Go cannot hold.
fn table(entries: &DeTable, text: &str) -> Result<Map, usize> {
    entries.iter().map(|(key, item)| Ok((key.get_ref().as_ref(), value(item, text)?))).collect()
}

fn value(item: &Spanned<DeValue>, text: &str) -> Result<Value, usize> {
    let converted = match item.get_ref() {
        DeValue::String(text) => Some(text.as_ref().into()),
        DeValue::Boolean(flag) => Some((*flag).into()),
        DeValue::Integer(number) => i64::from_str_radix(number.as_str(), number.radix()).ok().map(Value::from),
        DeValue::Float(number) => {
            let is_held = |float: &f64| !float.is_infinite() || number.as_str().ends_with("inf");
            number.as_str().parse().ok().filter(is_held).map(Value::from)
        }
        DeValue::Datetime(moment) => {
            let mut moment = *moment;
            moment.time.iter_mut().for_each(|time| time.second = time.second.or(Some(0)));
            time(&moment.to_string()).map(Value::from)
        }
        DeValue::Table(entries) => Some(table(entries, text)?.into()),
        DeValue::Array(items) => {
            let values = items.iter().map(|item| value(item, text)).collect::<Result<Vec<_>, _>>()?;
            // Only the tables of `[[headers]]` make a list of another type.
            let has_header = |item: &Spanned<DeValue>| item.get_ref().is_table() && !text[item.span()].starts_with('{');
            Some(if items.iter().any(has_header) { List::typed(TABLES, values).into() } else { values.into() })
        }
    };
    converted.ok_or(item.span().start)
}

fn time(text: &str) -> Option<Time> {
    let local = LOCAL_ZONES.into_iter().map(|(name, layout)| (Zone::like_local(name), layout));
    let mut forms = [(Zone::Local, RFC3339)].into_iter().chain(local);
    forms.find_map(|(zone, layout)| Time::parse(layout.as_bytes(), text.as_bytes(), zone))
}
