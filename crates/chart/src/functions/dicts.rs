//! Dictionaries. `set` and `unset` change a map for every holder. Keys come sorted, where Go's order is random.

use gotemplate::{Error, Functions, List, Map, Rest, Result, Str, Type, Value, limits};

use super::cast;

pub(super) fn register(functions: &mut Functions) {
    functions
        .add("dict", dict)
        .add("get", |map: Map, key: Str| map.get(&key).unwrap_or_else(|| "".into()))
        .add("set", set)
        .add("unset", |map: Map, key: Str| {
            map.remove(&key);
            map
        })
        .add("hasKey", |map: Map, key: Str| map.contains_key(&key))
        .add("pluck", |key: Str, maps: Rest<Map>| maps.iter().filter_map(|map| map.get(&key)).collect::<List>())
        .add("keys", |maps: Rest<Map>| {
            limits::check_items(maps.iter().map(Map::len).sum())
                .map(|()| List::strings(maps.iter().flat_map(Map::keys)))
        })
        .add("values", |map: Map| map.entries().into_iter().map(|(_, value)| value).collect::<List>())
        .add("pick", |map: Map, keys: Rest<Str>| {
            keys.iter().filter_map(|key| Some((key.clone(), map.get(key)?))).collect::<Map>()
        })
        .add("omit", |map: Map, keys: Rest<Str>| {
            let copy = map.shallow_copy();
            keys.iter().for_each(|key| copy.remove(key));
            copy
        })
        .add("dig", dig);
}

fn dict(pairs: &[Value]) -> Result<Map> {
    let mut entries = Vec::with_capacity(pairs.len().div_ceil(2));
    for pair in pairs.chunks(2) {
        entries.push((cast::to_string(&pair[0])?, pair.get(1).cloned().unwrap_or_else(|| "".into())));
    }
    Ok(entries.into_iter().collect())
}

fn set(map: Map, key: Str, value: Value) -> Result<Map> {
    if map.is_nil() {
        return Err(Error::new("assignment to entry in nil map"));
    }
    map.insert(key, value);
    Ok(map)
}

fn dig(arguments: &[Value]) -> Result<Value> {
    let [keys @ .., fallback, root] = arguments else { return Err(too_few_to_dig()) };
    if keys.is_empty() {
        return Err(too_few_to_dig());
    }
    if let Some(key) = keys.iter().find(|key| key.as_str().is_none()) {
        return Err(mismatch(key, "string"));
    }
    let mut current = root.clone();
    for key in keys.iter().filter_map(Value::as_str) {
        // Only the plain map type will do, so not `.Values` itself.
        let map = current.as_map().filter(|map| map.go_type().name == Type::MAP.name);
        match map.ok_or_else(|| mismatch(&current, Type::MAP.name))?.get(key) {
            Some(next) => current = next,
            None => return Ok(fallback.clone()),
        }
    }
    Ok(current)
}

fn too_few_to_dig() -> Error {
    Error::new("dig needs at least three arguments: keys, a default and a map")
}

fn mismatch(value: &Value, expected: &str) -> Error {
    Error::new(format!("interface conversion: interface {{}} is {}, not {expected}", value.type_name()))
}
