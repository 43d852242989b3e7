//! The provider block, a resource and a data source, each behind a [`Shape`].

use std::collections::BTreeMap;

use async_trait::async_trait;
use serde_json::json;
use tf_provider::schema::Schema;
use tf_provider::value::Value;
use tf_provider::{AttributePath, Diagnostics};

use super::{Node, Role, Shape};
use crate::data_source::WireDataSource;
use crate::proto::{self, DynamicValue};
use crate::resource::{Listed, WireResource};
use crate::schema::{Any, computed};
use crate::{Catalog, Configurable, IdentityField, Problem, Report, Tree, wire};

/// An attribute that each reshaped resource gains. It is `dynamic` because that shows `ignore_changes = all`: Terraform
/// then makes the configuration from the prior state, and leaves a null with a type here.
const SERVED_BY: &str = "served_by";
const PROGRAM: &str = "terraform-provider-helm";

struct Shaped<T: ?Sized> {
    shape: Shape,
    model: Box<T>,
}

impl Catalog {
    pub fn reshape_provider(self, shape: Shape) -> Self {
        Self { provider: Box::new(Shaped { shape, model: self.provider }), ..self }
    }

    pub fn reshape_resource(mut self, name: &'static str, shape: Shape) -> Self {
        let model = self.resources.remove(name).expect("the catalog has the resource");
        self.resources.insert(name, Box::new(Shaped { shape, model }));
        self
    }

    pub fn reshape_data_source(mut self, name: &'static str, shape: Shape) -> Self {
        let model = self.data_sources.remove(name).expect("the catalog has the data source");
        self.data_sources.insert(name, Box::new(Shaped { shape, model }));
        self
    }
}

impl<T: ?Sized> Shaped<T> {
    fn inward(&self, served: Option<&DynamicValue>, role: Role) -> Result<Option<DynamicValue>, Problem> {
        Ok(Some(self.to_model(Node::decode(served)?, role).encode()))
    }

    fn to_model(&self, mut served: Node, role: Role) -> Node {
        served.remove(SERVED_BY);
        self.shape.inward(served, role)
    }
}

impl Configurable for Shaped<dyn Configurable> {
    fn schema(&self) -> Schema {
        self.shape.schema(self.model.schema())
    }

    fn configure(&self, config: BTreeMap<String, Value<Tree>>) -> Result<(), Problem> {
        let config = self.inward(Some(&wire::encode(&config)?), Role::Config)?;
        self.model.configure(wire::decode(config.as_ref())?)
    }
}

#[async_trait]
impl WireDataSource for Shaped<dyn WireDataSource> {
    fn schema(&self) -> Schema {
        self.shape.schema(self.model.schema())
    }

    async fn validate(&self, diags: &mut Diagnostics, config: Option<DynamicValue>) -> Option<()> {
        let config = Node::decode(config.as_ref()).report(diags)?;
        for name in self.shape.retired_in(&config) {
            let detail = format!("hashicorp/helm accepts {name} and never reads it. So does this provider.");
            Problem::new(format!("{name} has no effect"), detail).at(AttributePath::new(name)).warn(diags);
        }
        self.model.validate(diags, Some(self.to_model(config, Role::Config).encode())).await
    }

    async fn read(&self, diags: &mut Diagnostics, config: Option<DynamicValue>) -> Option<DynamicValue> {
        let config = Node::decode(config.as_ref()).report(diags)?;
        let state = self.model.read(diags, Some(self.to_model(config.clone(), Role::Config).encode())).await?;
        let mut state = self.shape.outward(Node::decode(Some(&state)).report(diags)?);
        self.shape.restore(&config, &mut state);
        Some(state.encode())
    }
}

impl Shaped<dyn WireResource> {
    fn outward(&self, object: Option<&DynamicValue>) -> Result<Node, Problem> {
        let mut served = self.shape.outward(Node::decode(object)?);
        let kind = Node::Opaque(json!("string").to_string().into_bytes().into());
        served.set(SERVED_BY, Node::List(vec![kind, Node::Text(PROGRAM.into())]));
        Ok(served)
    }

    /// The model's plan for `config`, which is in the model's form like `prior`, and whether it changes nothing.
    async fn plan_model(
        &self,
        diags: &mut Diagnostics,
        request: &proto::PlanRequest,
        prior: &Node,
        config: Node,
    ) -> Option<(proto::PlanResponse, bool)> {
        let request = proto::PlanRequest {
            prior: Some(prior.clone().encode()),
            proposed: self.inward(request.proposed.as_ref(), Role::Planned).report(diags)?,
            config: Some(config.encode()),
            ..request.clone()
        };
        let reply = self.model.plan(diags, request).await?;
        let is_unchanged = Node::decode(reply.planned.as_ref()).report(diags)? == *prior;
        Some((reply, is_unchanged))
    }
}

/// A plan of exactly the prior state. That may hold an argument in another form than the configuration does, such as
/// null for `false`, which Terraform lets pass only under this flag. A plan with changes never has it.
fn unchanged(request: proto::PlanRequest) -> proto::PlanResponse {
    let proto::PlanRequest { prior: planned, private, identity, .. } = request;
    proto::PlanResponse { planned, private, identity, legacy_type_system: true, ..Default::default() }
}

#[async_trait]
impl WireResource for Shaped<dyn WireResource> {
    fn schema(&self) -> Schema {
        let mut schema = self.shape.schema(self.model.schema());
        let (name, attribute) = computed(SERVED_BY, Any, "The program that stands in for hashicorp/helm.");
        schema.block.attributes.insert(name.into(), attribute);
        schema
    }

    fn identity_fields(&self) -> &'static [IdentityField] {
        if self.shape.hides_identity { &[] } else { self.model.identity_fields() }
    }

    fn upgrade(&self, request: proto::UpgradeRequest) -> Result<DynamicValue, Problem> {
        Ok(self.outward(Some(&self.model.upgrade(request)?))?.encode())
    }

    async fn validate(&self, diags: &mut Diagnostics, request: proto::ValidateRequest) -> Option<()> {
        let config = self.inward(request.config.as_ref(), Role::Config).report(diags)?;
        self.model.validate(diags, proto::ValidateRequest { config, ..request }).await
    }

    async fn read(&self, diags: &mut Diagnostics, request: &proto::ReadRequest) -> Option<proto::ReadResponse> {
        let state = self.inward(request.state.as_ref(), Role::State).report(diags)?;
        let reply = self.model.read(diags, &proto::ReadRequest { state, ..request.clone() }).await?;
        Some(proto::ReadResponse { state: Some(self.outward(reply.state.as_ref()).report(diags)?.encode()), ..reply })
    }

    async fn plan(&self, diags: &mut Diagnostics, request: proto::PlanRequest) -> Option<proto::PlanResponse> {
        let served = Node::decode(request.config.as_ref()).report(diags)?;
        if served[SERVED_BY] != Node::Null {
            return Some(unchanged(request));
        }
        let config = self.to_model(served.clone(), Role::Config);
        let prior = self.to_model(Node::decode(request.prior.as_ref()).report(diags)?, Role::State);
        let settled = self.shape.with_prior_forms(&config, &prior);
        if prior != Node::Null && settled != config {
            let mut trial = Diagnostics::default();
            if let Some((_, true)) = self.plan_model(&mut trial, &request, &prior, settled).await {
                diags.add_diagnostics(trial);
                return Some(unchanged(request));
            }
        }
        let (reply, is_unchanged) = self.plan_model(diags, &request, &prior, config).await?;
        if is_unchanged {
            return Some(unchanged(request));
        }
        let mut planned = self.outward(reply.planned.as_ref()).report(diags)?;
        self.shape.restore(&served, &mut planned);
        Some(proto::PlanResponse { planned: Some(planned.encode()), ..reply })
    }

    async fn apply(&self, diags: &mut Diagnostics, request: &proto::ApplyRequest) -> Option<(DynamicValue, Vec<u8>)> {
        let planned = Node::decode(request.planned.as_ref()).report(diags)?;
        let request = proto::ApplyRequest {
            prior: self.inward(request.prior.as_ref(), Role::State).report(diags)?,
            planned: Some(self.to_model(planned.clone(), Role::Planned).encode()),
            config: self.inward(request.config.as_ref(), Role::Config).report(diags)?,
            ..request.clone()
        };
        let (state, private) = self.model.apply(diags, &request).await?;
        let mut state = self.outward(Some(&state)).report(diags)?;
        self.shape.restore(&planned, &mut state);
        Some((state.encode(), private))
    }

    async fn import(&self, diags: &mut Diagnostics, request: proto::ImportRequest) -> Option<(DynamicValue, Vec<u8>)> {
        let (state, private) = self.model.import(diags, request).await?;
        Some((self.outward(Some(&state)).report(diags)?.encode(), private))
    }

    /// Terraform lists only what has an identity.
    fn list_schema(&self) -> Option<Schema> {
        if self.shape.hides_identity { None } else { self.model.list_schema() }
    }

    fn validate_list(&self, config: Option<&DynamicValue>) -> Result<(), Problem> {
        self.model.validate_list(config)
    }

    async fn list(&self, diags: &mut Diagnostics, request: &proto::ListRequest) -> Option<Vec<Listed<DynamicValue>>> {
        let mut found = self.model.list(diags, request).await?;
        for listed in &mut found {
            listed.state = self.outward(Some(&listed.state)).report(diags)?.encode();
        }
        Some(found)
    }
}
