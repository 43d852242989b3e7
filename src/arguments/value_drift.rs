//! Records drift of the values in the arguments that set them, so that `ignore_changes` can hold.
//!
//! A provider never sees `ignore_changes`. But Terraform gives a plan the prior value of each ignored argument in place
//! of the configured one. So a refresh puts a mark into the argument, and a plan that finds that mark in the
//! configuration keeps the live values. A mark is one line, which names paths and no values.

use chart::values::Path;
use engine::release::ValueDrift;
use tf_provider::value::Value;

use super::ValuesArguments;

const MARK: &str = "# Changed outside Terraform in revision ";

type List<T> = Value<Vec<Value<T>>>;

impl ValuesArguments {
    /// These arguments, which have no marks, with the `drift` of `revision`. A path that no layer sets is `values`'.
    pub(crate) fn marked(mut self, drift: &[ValueDrift], revision: u32) -> Self {
        let mark = |is_its: &dyn Fn(&str) -> bool| {
            let paths = drift.iter().filter(|drift| is_its(drift.layer.as_deref().unwrap_or("values[")));
            let paths: Vec<_> = paths.map(|drift| &drift.path).collect();
            (!paths.is_empty()).then(|| format!("{MARK}{revision}: {}\n", serde_json::json!(paths)))
        };
        for (prefix, layers) in [("values[", &mut self.values), ("values_sensitive[", &mut self.values_sensitive)] {
            if let Some(mark) = mark(&|layer| layer.starts_with(prefix)) {
                *layers = Value::Value([layers.clone().unwrap_or_default(), vec![Value::Value(mark)]].concat());
            }
        }
        for (label, value) in self.set_values() {
            if let Some(mark) = mark(&|layer| layer == label) {
                *value = Value::Value(mark + value.as_deref_option().unwrap_or_default());
            }
        }
        for (label, items) in self.set_list_items() {
            items.splice(..0, mark(&|layer| layer == label).map(Value::Value));
        }
        self
    }

    /// The arguments as they were written.
    pub(crate) fn unmarked(&self) -> Self {
        self.take_marks().0
    }

    /// The drift that these configured arguments leave alone, because they are the `prior` ones.
    pub(crate) fn ignored_drift(&self, prior: &Self) -> Vec<ValueDrift> {
        let mut drift = self.take_marks().1;
        // A generated configuration holds the mark of its import, which ends with the first edit.
        drift.retain(|drift| drift.layer.as_deref() != Some("values[") || self.values == prior.values);
        drift
    }

    fn take_marks(&self) -> (Self, Vec<ValueDrift>) {
        let (mut written, mut drift) = (self.clone(), Vec::new());
        let mut note = |layer: &str, text: &Value<String>| {
            let (paths, rest) = split(text.as_deref_option()?)?;
            drift.extend(paths.into_iter().map(|path| ValueDrift { layer: Some(layer.into()), path }));
            Some(rest.to_owned())
        };
        for (prefix, list) in [("values[", &mut written.values), ("values_sensitive[", &mut written.values_sensitive)] {
            let Value::Value(layers) = list else { continue };
            if layers.pop_if(|last| note(prefix, last).is_some_and(|rest| rest.is_empty())).is_some()
                && layers.is_empty()
            {
                *list = Value::Null;
            }
        }
        for (label, value) in written.set_values() {
            if let Some(rest) = note(&label, value) {
                *value = Value::Value(rest);
            }
        }
        for (label, items) in written.set_list_items() {
            items.retain(|item| note(&label, item).is_none());
        }
        (written, drift)
    }

    fn set_values(&mut self) -> impl Iterator<Item = (String, &mut Value<String>)> {
        let entries = labelled("set", &mut self.set).chain(labelled("set_sensitive", &mut self.set_sensitive));
        entries.map(|(label, entry)| (label, &mut entry.value))
    }

    fn set_list_items(&mut self) -> impl Iterator<Item = (String, &mut Vec<Value<String>>)> {
        labelled("set_list", &mut self.set_list)
            .filter_map(|(label, entry)| Some((label, entry.value.iter_mut().next()?)))
    }
}

/// Each entry of a list, with the label of its layer.
fn labelled<'a, T>(argument: &'a str, list: &'a mut List<T>) -> impl Iterator<Item = (String, &'a mut T)> {
    let entries = list.iter_mut().flatten().enumerate();
    entries.filter_map(move |(index, entry)| Some((format!("{argument}[{index}]"), entry.iter_mut().next()?)))
}

/// The paths of the mark that `text` starts with, and the rest.
fn split(text: &str) -> Option<(Vec<Path>, &str)> {
    let (line, rest) = text.strip_prefix(MARK)?.split_once('\n')?;
    Some((serde_json::from_str(line.split_once(": ")?.1).ok()?, rest))
}

/// What follows the mark that `text` starts with, if it does.
pub(crate) fn without_mark(text: &str) -> Option<&str> {
    split(text).map(|(_, rest)| rest)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn arguments(written: serde_json::Value) -> ValuesArguments {
        let mut all = json!(ValuesArguments::default());
        all.as_object_mut().unwrap().extend(written.as_object().unwrap().clone());
        serde_json::from_value(all).unwrap()
    }

    #[test]
    fn only_the_marks_that_reach_the_configuration_count() {
        let entry = |value| json!([{"name": "x", "value": value, "type": null}]);
        let written =
            arguments(json!({"set": entry(json!("1")), "set_list": entry(json!(["a"])), "values_sensitive": ["s: 1"]}));
        let drift =
            |layer: Option<&str>, path: &str| ValueDrift { layer: layer.map(Into::into), path: path.parse().unwrap() };
        let found = [
            drift(None, "a.b"),
            drift(Some("values_sensitive[0]"), "s"),
            drift(Some("set[0]"), "x"),
            drift(Some("set_list[0]"), "l"),
        ];
        let prior = written.clone().marked(&found, 2);
        assert!(prior.unmarked() == written);
        let ignored = |config: ValuesArguments| -> Vec<_> {
            config.ignored_drift(&prior).iter().map(|drift| drift.path.to_string()).collect()
        };
        assert_eq!(ignored(written.clone()), [""; 0]);
        assert_eq!(ignored(prior.clone()), ["a.b", "s", "x", "l"]);
        assert_eq!(ignored(ValuesArguments { values: prior.values.clone(), ..written.clone() }), ["a.b"]);
        assert_eq!(ignored(ValuesArguments { set: prior.set.clone(), ..written }), ["x"]);
    }
}
