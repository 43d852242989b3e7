//! Serves a typed data source over the wire.

use async_trait::async_trait;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tf_provider::schema::Schema;
use tf_provider::value::{Value, ValueEmpty};
use tf_provider::{DataSource, Diagnostics};

use super::diagnostics::Report;
use super::proto::DynamicValue;
use super::resource::Served;
use super::wire::{decode, encode};

/// A data source's side of each call, free of its types.
#[async_trait]
pub(crate) trait WireDataSource: Send + Sync {
    fn schema(&self) -> Schema;
    async fn validate(&self, diags: &mut Diagnostics, config: Option<DynamicValue>) -> Option<()>;
    async fn read(&self, diags: &mut Diagnostics, config: Option<DynamicValue>) -> Option<DynamicValue>;
}

#[async_trait]
impl<D, Model> WireDataSource for Served<D>
where
    D: for<'a> DataSource<State<'a> = Model, ProviderMetaState<'a> = ValueEmpty>,
    Model: Serialize + DeserializeOwned + Send,
{
    fn schema(&self) -> Schema {
        self.0.schema(&mut Diagnostics::default()).expect("schemas are constants")
    }

    async fn validate(&self, diags: &mut Diagnostics, config: Option<DynamicValue>) -> Option<()> {
        let config = decode(config.as_ref()).report(diags)?;
        self.0.validate(diags, config).await
    }

    async fn read(&self, diags: &mut Diagnostics, config: Option<DynamicValue>) -> Option<DynamicValue> {
        let config = decode(config.as_ref()).report(diags)?;
        encode(&self.0.read(diags, config, Value::Null).await?).report(diags)
    }
}
