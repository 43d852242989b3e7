//! `postrender` and `timeouts`. Terraform takes `set` as blocks only in a schema with no object
//! attribute, so these two are `dynamic`, and their shape is checked here.

use std::time::Duration;

use engine::render::{PostRenderer, Transform};
use serde_json::{Map, Value as Json};
use tf_provider::value::Value;
use tfplugin::schema::{Any, Named, defaulted};
use tfplugin::{Dynamic, Tree};

use super::{Known, Unresolved, known};
use crate::problem::Problem;

// Both are computed so that a plan may keep a prior null whose type differs from the configured null's.

pub(crate) fn postrender_schema() -> Named {
    let description =
        "`{ binary_path = \"…\", args = […] }`: a program that reads the manifest and prints a changed one.";
    defaulted("postrender", Any, description)
}

pub(crate) fn timeouts_schema(operations: &[Operation]) -> Named {
    let names: Vec<_> = operations.iter().map(|operation| format!("`{}`", operation.name())).collect();
    let description =
        format!("An object with the longest time for a whole operation ({}), such as `\"20m\"`.", names.join(", "));
    defaulted("timeouts", Any, &description)
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Operation {
    Create,
    Read,
    Update,
    Delete,
}

impl Operation {
    pub(crate) const ALL: [Self; 4] = [Self::Create, Self::Read, Self::Update, Self::Delete];

    fn name(self) -> &'static str {
        match self {
            Self::Create => "create",
            Self::Read => "read",
            Self::Update => "update",
            Self::Delete => "delete",
        }
    }
}

/// What `postrender` does to a manifest.
pub(crate) fn transforms(argument: &Value<Dynamic>) -> Known<Vec<Transform>> {
    Ok(postrender(argument)?.into_iter().map(Transform::PostRenderer).collect())
}

pub(crate) fn postrender(argument: &Value<Dynamic>) -> Known<Option<PostRenderer>> {
    let invalid = |detail| Unresolved::from(Problem::invalid("postrender", detail));
    let Some(fields) = fields("postrender", argument, &["binary_path", "args"])? else { return Ok(None) };
    let Some(Json::String(program)) = fields.get("binary_path") else {
        return Err(invalid("postrender.binary_path is required, and must be a string."));
    };
    let argument = |item: &Json| match item {
        Json::String(text) => Ok(text.clone()),
        Json::Number(_) | Json::Bool(_) => Ok(item.to_string()),
        _ => Err(invalid("Each item of postrender.args must be a string.")),
    };
    let args = match fields.get("args") {
        None | Some(Json::Null) => Vec::new(),
        Some(Json::Array(items)) => items.iter().map(argument).collect::<Known<_>>()?,
        Some(_) => return Err(invalid("postrender.args must be a list of strings.")),
    };
    // hashicorp/helm's upgrade of a 2.x state stores an empty path for "none".
    Ok((!program.is_empty()).then(|| PostRenderer { program: program.clone(), args }))
}

/// The limit on `operation`, in a `timeouts` whose fields may be those of `allowed`.
pub(crate) fn timeout(
    argument: &Value<Dynamic>,
    operation: Operation,
    allowed: &[Operation],
) -> Known<Option<Duration>> {
    let allowed: Vec<_> = allowed.iter().map(|operation| operation.name()).collect();
    let given = fields("timeouts", argument, &allowed)?.and_then(|mut fields| fields.remove(operation.name()));
    let Some(given) = given.filter(|given| !given.is_null()) else { return Ok(None) };
    let duration = given.as_str().and_then(|text| text.parse::<jiff::SignedDuration>().ok()?.try_into().ok());
    duration.map(Some).ok_or_else(|| {
        let name = operation.name();
        Problem::invalid("timeouts", format!("timeouts.{name} must be a duration such as \"90s\" or \"1h30m\".")).into()
    })
}

fn fields(name: &'static str, argument: &Value<Dynamic>, allowed: &[&str]) -> Known<Option<Map<String, Json>>> {
    let Some(dynamic) = known(argument)? else { return Ok(None) };
    let invalid = |fault: String| Problem::invalid(name, format!("{fault}. Its fields are {}.", allowed.join(", ")));
    match Tree::known(&dynamic.1).ok_or(Unresolved::Unknown)? {
        Json::Null => Ok(None),
        Json::Object(fields) => match fields.keys().find(|key| !allowed.contains(&key.as_str())) {
            Some(stray) => Err(invalid(format!("{name} has no field {stray:?}")).into()),
            None => Ok(Some(fields)),
        },
        _ => Err(invalid(format!("{name} must be an object, written {name} = {{ … }}")).into()),
    }
}
