//! Sprig's deep merges. They change the first map, and share with it whatever they take from the others.

use gotemplate::{Element, Error, Functions, Map, Rest, Result, Value, Walk};

use super::AddAll;

#[derive(Clone, Copy, PartialEq)]
enum Winner {
    /// The destination keeps every value that is not empty. `false`, 0 and "" are empty.
    Destination,
    /// The source replaces everything but a map with a map, even by nil.
    Source,
}

pub(super) fn register(functions: &mut Functions) {
    functions
        .add_all(&["merge", "mustMerge"], |into: Map, sources: Rest<Map>| {
            merge_all(into, &sources, Winner::Destination)
        })
        .add_all(&["mergeOverwrite", "mustMergeOverwrite"], |into: Map, sources: Rest<Map>| {
            merge_all(into, &sources, Winner::Source)
        });
}

fn merge_all(mut destination: Map, sources: &[Map], winner: Winner) -> Result<Map> {
    for source in sources.iter().filter(|source| !source.is_nil()) {
        if destination.is_nil() {
            destination = Map::new();
        }
        merge(&destination, source, winner, &mut Walk::new())?;
    }
    Ok(destination)
}

fn merge(destination: &Map, source: &Map, winner: Winner, walk: &mut Walk) -> Result<()> {
    if destination.is_nil() || destination.is_same(source) {
        return Ok(());
    }
    for (key, incoming) in source.entries() {
        let replaces = match (destination.get(&key), &incoming) {
            (Some(Value::Map(existing)), Value::Map(nested)) => {
                walk.nested(|walk| merge(&existing, nested, winner, walk))?;
                existing.is_empty()
            }
            _ if winner == Winner::Source => true,
            (_, Value::Nil) => false,
            (existing, _) => !existing.is_some_and(|existing| existing.is_true()),
        };
        if replaces {
            check_assignable(destination, source)?;
            destination.insert(key, incoming);
        }
    }
    Ok(())
}

fn check_assignable(destination: &Map, source: &Map) -> Result<()> {
    let (to, from) = (destination.go_type(), source.go_type());
    if to.element == Element::Any || to.element == from.element {
        return Ok(());
    }
    Err(Error::new(format!("cannot merge a {} into a {}", from.name, to.name)))
}
