//! `terraform query`: the releases of a cluster, each with the arguments that would leave it as it is.

use engine::Session;
use engine::release::{self, Discovered};
use tf_provider::Diagnostics;
use tf_provider::schema::Schema;
use tf_provider::value::Value;
use tfplugin::schema::{Text, block, optional};
use tfplugin::{ListConfig, Listed, Tree};

use super::model::{Arguments, Model, Results};
use super::read;
use crate::arguments::{Known, Setting, Unresolved, check_namespace, warn_all};
use crate::problem::Problem;

pub(super) fn schema() -> Schema {
    let namespace = optional("namespace", Text, "The namespace to look in. Unset, it means all.");
    let description = "Lists the Helm releases of a cluster for `terraform query`, which needs Terraform 1.14. With \
                       `-generate-config-out`, each gets an `import` block and a configuration without its secrets.";
    Schema { version: 0, block: block(description, [namespace], []) }
}

/// Empty for all.
pub(super) fn namespace(config: &ListConfig) -> Known<String> {
    let given =
        config.get("namespace").map(|namespace| Tree::known(namespace).ok_or(Unresolved::Unknown)).transpose()?;
    let Some(serde_json::Value::String(namespace)) = given else { return Ok(String::new()) };
    check_namespace(&Value::Value(namespace.clone()))?;
    Ok(namespace)
}

pub(super) async fn list(
    session: &Session,
    diags: &mut Diagnostics,
    config: &ListConfig,
    limit: usize,
) -> Result<Vec<Listed<Model>>, Problem> {
    let mut warnings = Vec::new();
    let found = release::discover(session, &namespace(config)?, limit, &mut warnings).await?;
    warn_all(diags, warnings);
    Ok(found.into_iter().map(describe).collect())
}

fn describe(Discovered { live, values, whole_numbers }: Discovered) -> Listed<Model> {
    let summary = &live.summary;
    let mut arguments = Arguments {
        name: summary.name.clone().into(),
        namespace: summary.namespace.clone().into(),
        ..Arguments::default()
    };
    if summary.chart != release::NO_CHART {
        arguments.chart.chart = summary.chart.clone().into();
        arguments.chart.version = summary.version.clone().into();
    }
    arguments.values.values = values.map(|layer| vec![Value::Value(layer)]).into();
    let setting =
        |(path, number): &(chart::values::Path, i64)| Value::Value(Setting::new(path.to_string(), number.to_string()));
    if !whole_numbers.is_empty() {
        arguments.values.set = Value::Value(whole_numbers.iter().map(setting).collect());
    }
    Listed {
        display_name: format!("{}/{} ({} {})", summary.namespace, summary.name, summary.chart, summary.version),
        // The real values stay out, since the results may be printed.
        state: Model {
            arguments,
            results: Results { merged_values: Value::Null, values_hash: Value::Null, ..read::results(&live, None) },
        },
    }
}
