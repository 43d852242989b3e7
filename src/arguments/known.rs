//! Reading arguments that may be unknown until apply.

use std::fmt::Display;
use std::str::FromStr;
use std::time::Duration;

use tf_provider::value::Value;
use tfplugin::Number;

use crate::problem::Problem;

/// Why an argument gives no value.
pub(crate) enum Unresolved {
    /// Terraform will know it at apply.
    Unknown,
    Invalid(Problem),
}

/// What arguments give once all of them are known.
pub(crate) type Known<T> = Result<T, Unresolved>;

impl From<Problem> for Unresolved {
    fn from(problem: Problem) -> Self {
        Self::Invalid(problem)
    }
}

impl From<tfplugin::Problem> for Unresolved {
    fn from(problem: tfplugin::Problem) -> Self {
        Self::Invalid(problem.into())
    }
}

/// At apply, and when a data source is read, Terraform knows every argument.
impl From<Unresolved> for Problem {
    fn from(unresolved: Unresolved) -> Self {
        match unresolved {
            Unresolved::Invalid(problem) => problem,
            Unresolved::Unknown => Self::new("An argument is still unknown", "Terraform should have known it by now."),
        }
    }
}

/// For validation and plans, where an unknown is no error.
pub(crate) trait UntilKnown<T> {
    fn until_known(self) -> Result<Option<T>, Problem>;
}

impl<T> UntilKnown<T> for Known<T> {
    fn until_known(self) -> Result<Option<T>, Problem> {
        match self {
            Ok(value) => Ok(Some(value)),
            Err(Unresolved::Unknown) => Ok(None),
            Err(Unresolved::Invalid(problem)) => Err(problem),
        }
    }
}

/// The argument, or `None` where it is null.
pub(crate) fn known<T>(argument: &Value<T>) -> Known<Option<&T>> {
    match argument {
        Value::Value(value) => Ok(Some(value)),
        Value::Null => Ok(None),
        Value::Unknown => Err(Unresolved::Unknown),
    }
}

/// The items of a list that are not null. A null list has none.
pub(crate) fn known_items<T: Clone>(list: &Value<Vec<Value<T>>>) -> Known<Vec<T>> {
    known(list)?.into_iter().flatten().filter_map(|item| known(item).map(Option::<&T>::cloned).transpose()).collect()
}

/// The items that are not null, each with its index in the list.
pub(crate) fn indexed<T>(list: &Value<Vec<Value<T>>>) -> Vec<Known<(usize, &T)>> {
    let Ok(items) = known(list) else { return vec![Err(Unresolved::Unknown)] };
    let item = |(index, item)| known(item).map(|item| Some((index, item?))).transpose();
    items.into_iter().flatten().enumerate().filter_map(item).collect()
}

/// Parses each text of the list argument `name`.
pub(crate) fn parse_each<T: FromStr<Err: Display>>(
    name: &'static str,
    list: &Value<Vec<Value<String>>>,
) -> Known<Vec<T>> {
    let parse = |item: Known<(usize, &String)>| {
        let (index, text) = item?;
        Ok(text.parse().map_err(|error| Problem::invalid_item(name, index, format!("{name}[{index}]: {error}")))?)
    };
    indexed(list).into_iter().map(parse).collect()
}

pub(crate) fn is_on(switch: &Value<bool>) -> Known<bool> {
    Ok(known(switch)? == Some(&true))
}

pub(crate) fn count(name: &'static str, number: &Value<Number>) -> Known<Option<u32>> {
    Ok(known(number)?.map(|number| number.count(name)).transpose()?)
}

pub(crate) fn seconds(name: &'static str, number: &Value<Number>) -> Known<Option<Duration>> {
    Ok(count(name, number)?.map(|seconds| Duration::from_secs(seconds.into())))
}

pub(crate) fn known_or<T>(planned: Value<T>, actual: Value<T>) -> Value<T> {
    if planned.is_unknown() { actual } else { planned }
}

/// Unknown for `None`.
pub(crate) fn known_if<T>(value: Option<T>) -> Value<T> {
    value.map_or(Value::Unknown, Value::Value)
}

pub(crate) fn default_to<T>(argument: &mut Value<T>, default: T) {
    if argument.is_null() {
        *argument = Value::Value(default);
    }
}
