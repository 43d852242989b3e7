//! The `environment` block.

use std::collections::BTreeMap;

use chart::values::{Environment, EnvironmentFile};
use serde::{Deserialize, Serialize};
use tf_provider::schema::Block;
use tf_provider::value::Value;
use tfplugin::schema::{Text, block, list_of, map_of, optional};

use super::known::indexed;
use super::{Known, known, known_items};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct EnvironmentBlock {
    name: Value<String>,
    values: Value<Vec<Value<String>>>,
    variables: Value<BTreeMap<String, Value<String>>>,
    only: Value<Vec<Value<String>>>,
}

impl EnvironmentBlock {
    #[rustfmt::skip]
    pub(super) fn block() -> Block {
        let attributes = [
            optional("name", Text, "The environment whose entries are used. Default `default`."),
            optional("values", list_of(Text), "YAML files that give each value by environment. Later files win."),
            optional("variables", map_of(Text), "What an entry's `source` may name."),
            optional("only", list_of(Text), "The environments in which the release exists. Unset, it means all."),
        ];
        block("Values per environment, which fill `{{ .Values.NAME }}` in the layers.", attributes, [])
    }

    pub(super) fn environment(&self) -> Known<Environment> {
        let mut variables = BTreeMap::new();
        for (name, value) in known(&self.variables)?.into_iter().flatten() {
            variables.extend(known(value)?.map(|value| (name.clone(), value.clone())));
        }
        Ok(Environment { name: self.name()?.into(), files: self.files().collect::<Known<_>>()?, variables })
    }

    pub(super) fn files(&self) -> impl Iterator<Item = Known<EnvironmentFile>> {
        indexed(&self.values).into_iter().map(|file| {
            file.map(|(index, text)| EnvironmentFile {
                label: format!("environment.values[{index}]"),
                text: text.clone(),
            })
        })
    }

    /// Whether `only` lets the release exist here.
    pub(super) fn is_wanted(&self) -> Known<bool> {
        Ok(self.only.is_null() || known_items(&self.only)?.contains(&self.name()?.into()))
    }

    fn name(&self) -> Known<&str> {
        Ok(known(&self.name)?.map_or(Environment::DEFAULT, String::as_str))
    }
}
