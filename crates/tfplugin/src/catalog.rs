//! Everything that the provider offers, by name.

use std::collections::BTreeMap;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tf_provider::schema::{FunctionSchema, Schema};
use tf_provider::value::{Value, ValueEmpty};
use tf_provider::{DataSource, Function};

use super::data_source::WireDataSource;
use super::diagnostics::Problem;
use super::dynamic::Tree;
use super::function::WireFunction;
use super::resource::{Managed, Served, WireResource};

/// The `provider` block.
pub trait Configurable: Send + Sync + 'static {
    fn schema(&self) -> Schema;
    /// During a plan, parts of `config` may be unknown.
    fn configure(&self, config: BTreeMap<String, Value<Tree>>) -> Result<(), Problem>;
}

pub struct Catalog {
    pub(crate) provider: Box<dyn Configurable>,
    pub(crate) resources: BTreeMap<&'static str, Box<dyn WireResource>>,
    pub(crate) data_sources: BTreeMap<&'static str, Box<dyn WireDataSource>>,
    /// They hold nothing that must be renewed or closed, so opening one is a read.
    pub(crate) ephemeral_resources: BTreeMap<&'static str, Box<dyn WireDataSource>>,
    pub(crate) functions: BTreeMap<&'static str, Box<dyn WireFunction>>,
}

impl Catalog {
    pub fn new(provider: impl Configurable) -> Self {
        let provider = Box::new(provider);
        Self {
            provider,
            resources: BTreeMap::new(),
            data_sources: BTreeMap::new(),
            ephemeral_resources: BTreeMap::new(),
            functions: BTreeMap::new(),
        }
    }

    pub fn resource(mut self, name: &'static str, resource: impl Managed) -> Self {
        self.resources.insert(name, Box::new(Served(resource)));
        self
    }

    pub fn data_source<D, Model>(mut self, name: &'static str, data_source: D) -> Self
    where
        D: 'static + for<'a> DataSource<State<'a> = Model, ProviderMetaState<'a> = ValueEmpty>,
        Model: Serialize + DeserializeOwned + Send,
    {
        self.data_sources.insert(name, Box::new(Served(data_source)));
        self
    }

    pub fn ephemeral_resource<D, Model>(mut self, name: &'static str, resource: D) -> Self
    where
        D: 'static + for<'a> DataSource<State<'a> = Model, ProviderMetaState<'a> = ValueEmpty>,
        Model: Serialize + DeserializeOwned + Send,
    {
        self.ephemeral_resources.insert(name, Box::new(Served(resource)));
        self
    }

    /// Adds a function of one parameter.
    pub fn function<F, Argument, Output>(mut self, name: &'static str, function: F) -> Self
    where
        F: 'static + for<'a> Function<Input<'a> = (Argument,), Output<'a> = Output>,
        Argument: DeserializeOwned + Send,
        Output: Serialize + Send,
    {
        self.functions.insert(name, Box::new(Served(function)));
        self
    }

    pub fn provider_schema(&self) -> Schema {
        self.provider.schema()
    }

    pub fn resource_schemas(&self) -> impl Iterator<Item = (&'static str, Schema)> {
        self.resources.iter().map(|(name, resource)| (*name, resource.schema()))
    }

    pub fn data_source_schemas(&self) -> impl Iterator<Item = (&'static str, Schema)> {
        self.data_sources.iter().map(|(name, data_source)| (*name, data_source.schema()))
    }

    pub fn ephemeral_schemas(&self) -> impl Iterator<Item = (&'static str, Schema)> {
        self.ephemeral_resources.iter().map(|(name, resource)| (*name, resource.schema()))
    }

    pub fn list_schemas(&self) -> impl Iterator<Item = (&'static str, Schema)> {
        self.resources.iter().filter_map(|(name, resource)| Some((*name, resource.list_schema()?)))
    }

    pub fn function_schemas(&self) -> impl Iterator<Item = (&'static str, FunctionSchema)> {
        self.functions.iter().map(|(name, function)| (*name, function.schema()))
    }
}
