//! Serves a typed function over the wire.

use async_trait::async_trait;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tf_provider::schema::FunctionSchema;
use tf_provider::{Diagnostics, Function};

use super::diagnostics::Report;
use super::proto::DynamicValue;
use super::resource::Served;
use super::wire::{decode, encode};

/// A function's side of each call, free of its types.
#[async_trait]
pub(crate) trait WireFunction: Send + Sync {
    fn schema(&self) -> FunctionSchema;
    async fn call(&self, diags: &mut Diagnostics, arguments: Vec<DynamicValue>) -> Option<DynamicValue>;
}

#[async_trait]
impl<F, Argument, Output> WireFunction for Served<F>
where
    F: for<'a> Function<Input<'a> = (Argument,), Output<'a> = Output>,
    Argument: DeserializeOwned + Send,
    Output: Serialize + Send,
{
    fn schema(&self) -> FunctionSchema {
        self.0.schema(&mut Diagnostics::default()).expect("schemas are constants")
    }

    async fn call(&self, diags: &mut Diagnostics, arguments: Vec<DynamicValue>) -> Option<DynamicValue> {
        let argument = decode(arguments.first()).report(diags)?;
        encode(&self.0.call(diags, (argument,)).await?).report(diags)
    }
}
