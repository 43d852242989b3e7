//! `data "helm_release"`: a release that is in the cluster, whoever installed it.

use async_trait::async_trait;
use engine::{Session, release};
use serde::{Deserialize, Serialize};
use tf_provider::schema::Schema;
use tf_provider::value::{Value, ValueEmpty};
use tf_provider::{DataSource, Diagnostics};
use tfplugin::schema::{Number, Text, block, computed, defaulted, object, required};

use crate::arguments::{UntilKnown, check_namespace, check_release_name, default_namespace, default_to, known};
use crate::problem::{Problem, Report};
use crate::provider::Provider;
use crate::resources::release::Metadata;

pub(crate) struct LiveRelease(pub(crate) Provider);

#[derive(Serialize, Deserialize)]
pub(crate) struct Model {
    name: Value<String>,
    namespace: Value<String>,
    status: Value<String>,
    metadata: Value<Metadata>,
}

#[rustfmt::skip]
fn schema() -> Schema {
    let metadata = object([
        computed("name", Text, "The release's name."),
        computed("namespace", Text, "Its namespace."),
        computed("revision", Number, "Its last revision."),
        computed("chart", Text, "The name of its chart."),
        computed("version", Text, "That chart's version."),
        computed("app_version", Text, "The version of the application in it."),
        computed("first_deployed", Number, "When it was installed, in Unix seconds."),
        computed("last_deployed", Number, "When the last revision was made, in Unix seconds."),
        computed("notes", Text, "Its notes, with secrets cloaked."),
        computed("values", Text, "Its values as JSON, with secrets cloaked."),
    ]);
    let attributes = [
        required("name", Text, "The release's name."),
        defaulted("namespace", Text, "Its namespace. Default `HELM_NAMESPACE`, else `default`."),
        computed("status", Text, "Helm's status of the last revision, such as `deployed` or `failed`."),
        computed("metadata", metadata, "The last revision, as in the resource."),
    ];
    let description = "Reads a release that is in the cluster, whoever installed it. A missing one is an error.";
    Schema { version: 0, block: block(description, attributes, []) }
}

#[async_trait]
impl DataSource for LiveRelease {
    type State<'a> = Model;
    type ProviderMetaState<'a> = ValueEmpty;

    fn schema(&self, _: &mut Diagnostics) -> Option<Schema> {
        Some(schema())
    }

    async fn validate<'a>(&self, diags: &mut Diagnostics, config: Model) -> Option<()> {
        check_release_name("name", &config.name).until_known().report(diags);
        check_namespace(&config.namespace).until_known().report(diags);
        Some(())
    }

    async fn read<'a>(&self, diags: &mut Diagnostics, config: Model, _: ValueEmpty) -> Option<Model> {
        read(self.0.session().report(diags)?, config).await.report(diags)
    }
}

async fn read(session: &Session, mut model: Model) -> Result<Model, Problem> {
    default_to(&mut model.namespace, default_namespace());
    let text = |argument| known(argument).map(|text: Option<&String>| text.map_or("", String::as_str));
    let (namespace, name) = (text(&model.namespace)?, text(&model.name)?);
    let live = release::observe(session, (namespace, name), None, None).await?.ok_or_else(|| {
        let detail =
            format!("There is no release {name} in the namespace {namespace}. `helm list -A` shows those that exist.");
        Problem::new("Cannot read the release", detail)
    })?;
    Ok(Model {
        status: live.summary.status.to_string().into(),
        metadata: Value::Value(Metadata::of(&live.summary)),
        ..model
    })
}
