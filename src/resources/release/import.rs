//! `terraform import` and `import` blocks. The refresh that follows fills in the results.

use engine::{Session, release};
use tf_provider::value::Value;

use super::model::{Arguments, Model};
use super::private::{Origin, Private};
use crate::arguments::{check_namespace, check_release_name};
use crate::problem::Problem;

pub(super) async fn import(session: &Session, id: &str) -> Result<(Model, Private), Problem> {
    let malformed =
        || Problem::new("Invalid import id", format!("It must be namespace/name, such as default/web, not {id:?}."));
    let (namespace, name) = id.split_once('/').ok_or_else(malformed)?;
    let mut arguments =
        Arguments { name: name.to_owned().into(), namespace: namespace.to_owned().into(), ..Arguments::default() };
    check_namespace(&arguments.namespace).and(check_release_name("name", &arguments.name)).map_err(|_| malformed())?;

    let installed = release::installed(session, namespace, name).await?.ok_or_else(|| {
        let detail =
            format!("There is no release {name} in the namespace {namespace}. `helm list -A` shows those that exist.");
        Problem::new("Cannot import the release", detail)
    })?;
    if installed.name != release::NO_CHART {
        arguments.chart.chart = Value::Value(installed.name);
    }
    let model = Model { arguments: arguments.for_state(), ..Model::default() };
    Ok((model, Private { origin: Origin::Imported, ..Private::default() }))
}
