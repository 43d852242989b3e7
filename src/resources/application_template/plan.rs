//! Works out a template's revisions from the stored ones and the configuration.

use std::collections::{BTreeMap, BTreeSet};

use tf_provider::value::Value;
use tfplugin::Number;

use super::format::Template;
use super::model::{Model, Revision};
use crate::arguments::{Known, UntilKnown, known, known_items};
use crate::problem::Problem;

const DEFAULT: &str = "default_revision";
const DISABLED: &str = "disabled_revisions";
const DELETED: &str = "deleted_revisions";

/// What the configuration says about revisions.
struct Wishes {
    default: Option<u32>,
    disabled: BTreeSet<u32>,
    deleted: BTreeSet<u32>,
}

/// The checks that need no state.
pub(super) fn validate(config: &Model) -> Known<()> {
    parse(&config.template).until_known()?;
    Wishes::of(config).map(drop)
}

/// The planned state. For a new resource, `prior` is all null.
pub(super) fn plan(prior: &Model, config: Model) -> Result<Model, Problem> {
    Ok(plan_known(prior, &config).until_known()?.unwrap_or_else(|| Model {
        default_revision: if config.default_revision.is_null() { Value::Unknown } else { config.default_revision },
        name: Value::Unknown,
        revision: Value::Unknown,
        revisions: Value::Unknown,
        default: Value::Unknown,
        inputs: Value::Unknown,
        ..config
    }))
}

fn plan_known(prior: &Model, config: &Model) -> Known<Model> {
    let name = parse(&config.template)?.name;
    let wishes = Wishes::of(config)?;
    let (newest, mut revisions) = history(prior, config)?;
    wishes.check_range(newest)?;
    revisions.retain(|number, _| !wishes.deleted.contains(number));
    let default = wishes.pick_default(&revisions)?;
    for (number, revision) in &mut revisions {
        revision.default = Value::Value(*number == default);
        revision.enabled = Value::Value(!wishes.disabled.contains(number));
    }
    let inputs = parse(&revisions[&default].template)?.inputs;
    Ok(Model {
        default_revision: Value::Value(default.into()),
        name: Value::Value(name),
        revision: Value::Value(newest.into()),
        default: Value::Value(revisions[&default].clone()),
        revisions: Value::Value(
            revisions.into_iter().map(|(number, revision)| (number.to_string(), revision)).collect(),
        ),
        inputs: Value::Value(inputs.into_iter().map(Into::into).collect()),
        ..config.clone()
    })
}

fn parse(text: &Value<String>) -> Known<Template> {
    let text = known(text)?.map_or("", String::as_str);
    Ok(Template::parse(text).map_err(|error| Problem::invalid("template", error))?)
}

/// The newest number and the stored revisions, with one more if the text is new.
fn history(prior: &Model, config: &Model) -> Known<(u32, BTreeMap<u32, Revision>)> {
    let stored = known(&prior.revisions)?.into_iter().flatten();
    let mut revisions: BTreeMap<u32, Revision> =
        stored.filter_map(|(number, revision)| Some((number.parse().ok()?, revision.clone()))).collect();
    let mut newest = known(&prior.revision)?.map_or(Ok(0), |number| number.count("revision"))?;
    if config.template != prior.template {
        newest += 1;
        let revision = Revision {
            revision: Value::Value(newest.into()),
            creation_date: Value::Unknown,
            description: config.description.clone(),
            default: Value::Unknown,
            enabled: Value::Unknown,
            template: config.template.clone(),
        };
        revisions.insert(newest, revision);
    }
    Ok((newest, revisions))
}

impl Wishes {
    fn of(config: &Model) -> Known<Self> {
        let numbers = |argument, list: &Value<Vec<Value<Number>>>| -> Known<BTreeSet<u32>> {
            Ok(known_items(list)?.iter().map(|number| number.count(argument)).collect::<Result<_, _>>()?)
        };
        let wishes = Self {
            default: known(&config.default_revision)?.map(|number| number.count(DEFAULT)).transpose()?,
            disabled: numbers(DISABLED, &config.disabled_revisions)?,
            deleted: numbers(DELETED, &config.deleted_revisions)?,
        };
        for (argument, numbers, fate) in
            [(DISABLED, &wishes.disabled, "disabled"), (DELETED, &wishes.deleted, "deleted")]
        {
            if let Some(default) = wishes.default.filter(|default| numbers.contains(default)) {
                let detail =
                    format!("Revision {default} is the default, so it cannot be {fate}. Change {DEFAULT} first.");
                return Err(Problem::invalid(argument, detail).into());
            }
        }
        Ok(wishes)
    }

    fn check_range(&self, newest: u32) -> Result<(), Problem> {
        let mut named = (self.default.iter().map(|number| (DEFAULT, number)))
            .chain(self.disabled.iter().map(|number| (DISABLED, number)))
            .chain(self.deleted.iter().map(|number| (DELETED, number)));
        named.find(|(_, number)| !(1..=newest).contains(number)).map_or(Ok(()), |(argument, number)| {
            let detail = format!("Revision {number} does not exist. Revisions start at 1, and the newest is {newest}.");
            Err(Problem::invalid(argument, detail))
        })
    }

    fn pick_default(&self, revisions: &BTreeMap<u32, Revision>) -> Result<u32, Problem> {
        match self.default {
            Some(number) if revisions.contains_key(&number) => Ok(number),
            Some(number) => {
                Err(Problem::invalid(DEFAULT, format!("Revision {number} was deleted, and cannot come back.")))
            }
            None => revisions.keys().copied().rfind(|number| !self.disabled.contains(number)).ok_or_else(|| {
                let detail = "One revision must be the default, which can be neither disabled nor deleted, and no \
                              enabled revision would be left.";
                Problem::invalid(if revisions.is_empty() { DELETED } else { DISABLED }, detail)
            }),
        }
    }
}
