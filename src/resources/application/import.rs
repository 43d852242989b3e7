//! `terraform import` and `import` blocks. The template and its inputs come from the configuration, at the next apply.

use engine::{Session, application};
use tf_provider::value::Value;

use super::model::{Arguments, Model};
use super::private::Private;
use crate::arguments::{check_namespace, release_name_fault};
use crate::problem::Problem;

pub(super) async fn import(session: &Session, id: &str) -> Result<(Model, Private), Problem> {
    let malformed = || {
        let detail =
            format!("It must be namespace/release, or namespace/first,second for several releases, not {id:?}.");
        Problem::new("Invalid import id", detail)
    };
    let (namespace, names) = id.split_once('/').ok_or_else(malformed)?;
    let names: Vec<_> = names.split(',').map(str::trim).collect();
    let arguments = Arguments { namespace: Value::Value(namespace.into()), ..Arguments::default() };
    if check_namespace(&arguments.namespace).is_err() || names.iter().any(|name| release_name_fault(name).is_some()) {
        return Err(malformed());
    }
    let application = application::import(session, namespace, &names).await?.map_err(|name| {
        let detail =
            format!("There is no release {name} in the namespace {namespace}. `helm list -A` shows those that exist.");
        Problem::new("Cannot import the application", detail)
    })?;
    let empty = Model::undecided(arguments.with_defaults(), None);
    Ok(empty.with_members(Private::default(), application))
}
