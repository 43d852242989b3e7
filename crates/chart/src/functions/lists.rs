//! Lists. They take a slice of any type and, but for `slice`, give a new `[]interface {}`.

use foldhash::HashSet;
use gotemplate::{Element, Error, Functions, Int, Kind, List, Rest, Result, Str, Type, Value, limits};

use super::{AddAll, cast};

/// How many items are looked at in the time of one step of a render.
const ITEMS_PER_STEP: usize = 4;
const CHUNKS: &Type = &Type::plain("[][]interface {}", Element::Other);

pub(super) fn register(functions: &mut Functions) {
    functions
        .add_all(&["list", "tuple"], |values: &[Value]| values.to_vec())
        .add_all(&["append", "push", "mustAppend", "mustPush"], |list: Value, item: Value| {
            joined(into_items(list)?, &[item])
        })
        .add_all(&["prepend", "mustPrepend"], |list: Value, item: Value| joined(vec![item].into(), &items(&list)?))
        .add("concat", concat)
        .add_all(&["first", "mustFirst"], |list: Value| items(&list).map(|list| list.item(0).unwrap_or_default()))
        .add_all(&["last", "mustLast"], |list: Value| items(&list).map(|list| list.last().cloned().unwrap_or_default()))
        .add_all(&["rest", "mustRest"], |list: Value| items(&list).map(|list| remainder(list.split_first())))
        .add_all(&["initial", "mustInitial"], |list: Value| items(&list).map(|list| remainder(list.split_last())))
        .add_all(&["reverse", "mustReverse"], |list: Value| {
            items(&list).map(|list| list.iter().rev().cloned().collect::<List>())
        })
        .add_all(&["compact", "mustCompact"], |list: Value| filter(&list, |item| Ok(item.is_true())))
        .add_all(&["uniq", "mustUniq"], uniq)
        .add_all(&["without", "mustWithout"], |list: Value, unwanted: &[Value]| {
            filter(&list, |item| Ok(!contains(unwanted, item)?))
        })
        .add_all(&["has", "mustHas"], |item: Value, list: Value| match list {
            Value::Nil => Ok(false),
            _ => contains(&items(&list)?, &item),
        })
        .add_all(&["slice", "mustSlice"], slice)
        .add_all(&["chunk", "mustChunk"], chunk)
        .add("sortAlpha", sort_alpha);
}

/// The items of any slice, bytes included.
pub(super) fn items(value: &Value) -> Result<List> {
    match value {
        Value::List(list) => Ok(list.clone()),
        Value::Bytes(bytes) => {
            limits::check_items(bytes.len()).map(|()| bytes.iter().copied().map(Value::Uint8).collect())
        }
        _ => Err(Error::new(format!("expected a list, got {}", value.type_name()))),
    }
}

fn into_items(value: Value) -> Result<List> {
    if let Value::List(list) = value { Ok(list) } else { items(&value) }
}

fn joined(front: List, back: &[Value]) -> Result<List> {
    limits::check_items(front.count() + back.len())?;
    Ok(front.extended(back))
}

fn concat(Rest(lists): Rest<Value>) -> Result<List> {
    let mut lists = lists.into_iter().map(into_items);
    let first = lists.next().transpose()?.unwrap_or_default().extended(&[]);
    let all = lists.try_fold(first, |all, list| joined(all, &list?))?;
    Ok(if all.is_empty() { List::nil(Type::LIST) } else { all })
}

fn remainder(split: Option<(&Value, &[Value])>) -> List {
    split.map_or_else(|| List::nil(Type::LIST), |(_, rest)| rest.to_vec().into())
}

fn filter(list: &Value, mut keep: impl FnMut(&Value) -> Result<bool>) -> Result<List> {
    let list = items(list)?;
    limits::add_work(list.count() / ITEMS_PER_STEP);
    let verdicts = list.iter().map(&mut keep).collect::<Result<Vec<_>>>()?;
    // Nothing changes a shared `[]interface {}`, so it is as good as its copy.
    if !verdicts.contains(&false) && list.go_type().name == Type::LIST.name && !list.is_nil() {
        return Ok(list);
    }
    Ok(list.iter().zip(verdicts).filter(|(_, kept)| *kept).map(|(item, _)| item.clone()).collect())
}

fn contains(list: &[Value], wanted: &Value) -> Result<bool> {
    limits::add_work(list.len() / ITEMS_PER_STEP);
    for item in list {
        if item.deep_equal(wanted)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn uniq(list: Value) -> Result<List> {
    // Equal values print alike, but for the sign of zero, so only those that print alike need comparing.
    let mut texts: HashSet<Str> = HashSet::default();
    let mut others: foldhash::HashMap<Vec<u8>, Vec<Value>> = foldhash::HashMap::default();
    filter(&list, |item| {
        if let Value::Str(text) = item {
            return Ok(texts.insert(text.clone()));
        }
        let printed = item.to_str().unwrap_or_default();
        let alike = others.entry(printed.iter().copied().filter(|byte| *byte != b'-').collect()).or_default();
        let is_new = !contains(alike, item)?;
        alike.extend(is_new.then(|| item.clone()));
        Ok(is_new)
    })
}

fn slice(list: Value, bounds: &[Value]) -> Result<Value> {
    let all = items(&list)?;
    if all.is_empty() {
        return Ok(Value::Nil);
    }
    let start = bounds.first().map_or(0, cast::to_integer);
    let end = bounds.get(1).map_or(all.len() as i64, cast::to_integer);
    if !(0..=end).contains(&start) || end > all.len() as i64 {
        return Err(Error::new(format!("slice bounds out of range [{start}:{end}] with length {}", all.len())));
    }
    let range = start as usize..end as usize;
    Ok(match list {
        Value::Bytes(bytes) => Value::Bytes(bytes[range].into()),
        _ => List::typed(all.go_type(), all[range].to_vec()).into(),
    })
}

fn chunk(Int(size): Int, list: Value) -> Result<List> {
    let list = items(&list)?;
    let chunks = match (size, list.len() as u64) {
        // Sprig's arithmetic happens to succeed for these negative sizes.
        (1.., _) | (..=-2, 1) => list.chunks(size.unsigned_abs() as usize).map(|chunk| chunk.to_vec().into()).collect(),
        (..=-1, length @ 2..) if length - 1 <= size.unsigned_abs() => Vec::new(),
        _ => return Err(Error::new(format!("the size of a chunk must be positive, got {size}"))),
    };
    Ok(List::typed(CHUNKS, chunks))
}

fn sort_alpha(value: Value) -> Result<List> {
    if value.kind() != Kind::Slice {
        return Ok(List::strings([cast::to_string(&value)?]));
    }
    let strings = cast::to_strings(&value)?;
    // As in Sprig, a `[]string` is sorted in place, for every holder.
    if !strings.is_sorted_by_key(Value::as_str) {
        strings.sort_strings();
    }
    Ok(strings)
}

/// How many items to make for a count that means "all" when negative: one past the limit at most, to be refused.
pub(super) fn bounded(count: i64) -> usize {
    usize::try_from(count).unwrap_or(usize::MAX).min(limits::MAX_ITEMS + 1)
}
