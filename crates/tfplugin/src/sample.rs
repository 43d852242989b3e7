//! A provider for tests. It can plan a create, and fails any call that would need a server.

use std::collections::BTreeMap;

use async_trait::async_trait;
use tf_provider::schema::Schema;
use tf_provider::value::{Value, ValueEmpty};
use tf_provider::{AttributePath, DataSource, Diagnostics, Resource};

use crate::{Catalog, Configurable, Managed, Problem, Report, Tree};

struct Sample;

type Model = BTreeMap<String, String>;

pub(crate) fn catalog() -> Catalog {
    Catalog::new(Sample).resource("sample", Sample).data_source("sample", Sample)
}

fn refuse<T>(diags: &mut Diagnostics) -> Option<T> {
    Err(Problem::new("No server", "The call was not deferred.")).report(diags)
}

impl Configurable for Sample {
    fn schema(&self) -> Schema {
        Schema { version: 0, block: Default::default() }
    }

    fn configure(&self, _: BTreeMap<String, Value<Tree>>) -> Result<(), Problem> {
        Ok(())
    }
}

impl Managed for Sample {
    type Model = Model;
    type Private = ValueEmpty;
}

#[async_trait]
#[rustfmt::skip]
impl Resource for Sample {
    type State<'a> = Model;
    type PrivateState<'a> = ValueEmpty;
    type ProviderMetaState<'a> = ValueEmpty;

    fn schema(&self, _: &mut Diagnostics) -> Option<Schema> {
        Some(Configurable::schema(self))
    }

    async fn plan_create<'a>(&self, _: &mut Diagnostics, proposed: Model, _: Model, _: ValueEmpty) -> Option<(Model, ValueEmpty)> {
        Some((proposed, Value::Null))
    }

    async fn read<'a>(&self, diags: &mut Diagnostics, _: Model, _: ValueEmpty, _: ValueEmpty) -> Option<(Model, ValueEmpty)> {
        refuse(diags)
    }

    async fn plan_update<'a>(&self, diags: &mut Diagnostics, _: Model, _: Model, _: Model, _: ValueEmpty, _: ValueEmpty) -> Option<(Model, ValueEmpty, Vec<AttributePath>)> {
        refuse(diags)
    }

    async fn plan_destroy<'a>(&self, diags: &mut Diagnostics, _: Model, _: ValueEmpty, _: ValueEmpty) -> Option<ValueEmpty> {
        refuse(diags)
    }

    async fn create<'a>(&self, diags: &mut Diagnostics, _: Model, _: Model, _: ValueEmpty, _: ValueEmpty) -> Option<(Model, ValueEmpty)> {
        refuse(diags)
    }

    async fn update<'a>(&self, diags: &mut Diagnostics, _: Model, _: Model, _: Model, _: ValueEmpty, _: ValueEmpty) -> Option<(Model, ValueEmpty)> {
        refuse(diags)
    }

    async fn destroy<'a>(&self, diags: &mut Diagnostics, _: Model, _: ValueEmpty, _: ValueEmpty) -> Option<()> {
        refuse(diags)
    }
}

#[async_trait]
impl DataSource for Sample {
    type State<'a> = Model;
    type ProviderMetaState<'a> = ValueEmpty;

    fn schema(&self, _: &mut Diagnostics) -> Option<Schema> {
        Some(Configurable::schema(self))
    }

    async fn read<'a>(&self, diags: &mut Diagnostics, _: Model, _: ValueEmpty) -> Option<Model> {
        refuse(diags)
    }
}
