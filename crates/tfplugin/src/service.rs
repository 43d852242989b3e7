//! The gRPC service: finds what a call is for, guards it, and assembles the reply.

use std::collections::{BTreeMap, HashMap};

use futures::StreamExt;
use futures::stream::{self, BoxStream};
use tf_provider::schema::Schema;
use tokio_util::sync::CancellationToken;
use tonic::{Request, Response, Status};

use super::catalog::Catalog;
use super::deferral::Deferral;
use super::diagnostics::Report;
use super::guard::{Call, abandonable, guarded};
use super::proto::{self, provider_server};
use super::resource::{Listed, identity_of, stored_json};
use super::{schema_wire, wire};

pub(crate) struct Service {
    pub(crate) catalog: Catalog,
    pub(crate) stop: CancellationToken,
    pub(crate) deferral: Deferral,
}

type Reply<T> = Result<Response<T>, Status>;

#[allow(clippy::result_large_err, reason = "tonic fixes the error type")]
fn reply<T>(message: T) -> Reply<T> {
    Ok(Response::new(message))
}

#[allow(clippy::result_large_err, reason = "tonic fixes the error type")]
fn find<'a, T: ?Sized>(offered: &'a BTreeMap<&'static str, Box<T>>, name: &str) -> Result<&'a T, Status> {
    offered.get(name).map(AsRef::as_ref).ok_or_else(|| Status::not_found(format!("this provider has no {name}")))
}

fn by_name(schemas: impl Iterator<Item = (&'static str, Schema)>) -> HashMap<String, proto::Schema> {
    schemas.map(|(name, schema)| (name.into(), schema_wire::schema(&schema))).collect()
}

impl Service {
    fn functions(&self) -> HashMap<String, proto::Function> {
        self.catalog.function_schemas().map(|(name, schema)| (name.into(), schema_wire::function(&schema))).collect()
    }
}

#[tonic::async_trait]
impl provider_server::Provider for Service {
    type ListResourceStream = BoxStream<'static, Result<proto::ListEvent, Status>>;

    async fn get_provider_schema(&self, _: Request<()>) -> Reply<proto::Schemas> {
        let resources = self.catalog.resource_schemas();
        reply(proto::Schemas {
            provider: Some(schema_wire::schema(&self.catalog.provider_schema())),
            resources: resources.map(|(name, schema)| (name.into(), schema_wire::resource_schema(&schema))).collect(),
            data_sources: by_name(self.catalog.data_source_schemas()),
            ephemeral_resources: by_name(self.catalog.ephemeral_schemas()),
            list_resources: by_name(self.catalog.list_schemas()),
            functions: self.functions(),
            capabilities: Some(proto::schemas::Capabilities { schema_request_optional: true }),
        })
    }

    async fn get_resource_identity_schemas(&self, _: Request<()>) -> Reply<proto::IdentitySchemas> {
        let identities = self.catalog.resources.iter().map(|(name, resource)| (name, resource.identity_fields()));
        let resources = identities
            .filter(|(_, fields)| !fields.is_empty())
            .map(|(name, fields)| (name.to_string(), schema_wire::identity_schema(fields)));
        reply(proto::IdentitySchemas { resources: resources.collect() })
    }

    async fn get_functions(&self, _: Request<()>) -> Reply<proto::Functions> {
        reply(proto::Functions { functions: self.functions() })
    }

    async fn validate_provider_config(&self, _: Request<()>) -> Reply<()> {
        reply(())
    }

    async fn configure_provider(&self, request: Request<proto::ConfigureRequest>) -> Reply<proto::DiagnosticsResponse> {
        let mut call = Call::default();
        let configure = || {
            let config = wire::decode(request.get_ref().config.as_ref())?;
            self.deferral.configure(request.get_ref(), &config);
            self.catalog.provider.configure(config)
        };
        let outcome = guarded(async { configure().report(&mut call.diagnostics) }).await;
        reply(proto::DiagnosticsResponse { diagnostics: call.finish(outcome).1 })
    }

    async fn stop_provider(&self, _: Request<()>) -> Reply<()> {
        self.stop.cancel();
        reply(())
    }

    async fn validate_resource_config(
        &self,
        request: Request<proto::ValidateRequest>,
    ) -> Reply<proto::DiagnosticsResponse> {
        let (request, mut call) = (request.into_inner(), Call::default());
        let resource = find(&self.catalog.resources, &request.type_name)?;
        let outcome = guarded(resource.validate(&mut call.diagnostics, request)).await;
        reply(proto::DiagnosticsResponse { diagnostics: call.finish(outcome).1 })
    }

    async fn upgrade_resource_state(&self, request: Request<proto::UpgradeRequest>) -> Reply<proto::ValueResponse> {
        let (request, mut call) = (request.into_inner(), Call::default());
        let resource = find(&self.catalog.resources, &request.type_name)?;
        let outcome = guarded(async { resource.upgrade(request).report(&mut call.diagnostics) }).await;
        let (value, diagnostics) = call.finish(outcome);
        reply(proto::ValueResponse { value, diagnostics })
    }

    async fn upgrade_resource_identity(
        &self,
        request: Request<proto::UpgradeRequest>,
    ) -> Reply<proto::IdentityResponse> {
        let unchanged = stored_json(request.get_ref()).and_then(|identity| wire::encode(&identity));
        let (data, diagnostics) = Call::default().finish(unchanged.map(Some));
        reply(proto::IdentityResponse { identity: Some(proto::Identity { data }), diagnostics })
    }

    async fn read_resource(&self, request: Request<proto::ReadRequest>) -> Reply<proto::ReadResponse> {
        let (request, mut call) = (request.into_inner(), Call::default());
        let resource = find(&self.catalog.resources, &request.type_name)?;
        let deferred = self.deferral.of(request.capabilities);
        let (read, diagnostics) = if deferred.is_some() {
            (None, Vec::new())
        } else {
            let outcome = abandonable(&self.stop, resource.read(&mut call.diagnostics, &request)).await;
            call.finish(outcome)
        };
        let (state, private) = read.map_or((request.state, request.private), |read| (read.state, read.private));
        let identity = identity_of(resource.identity_fields(), state.as_ref());
        reply(proto::ReadResponse { state, private, identity, diagnostics, deferred })
    }

    async fn plan_resource_change(&self, request: Request<proto::PlanRequest>) -> Reply<proto::PlanResponse> {
        let (request, mut call) = (request.into_inner(), Call::default());
        let resource = find(&self.catalog.resources, &request.type_name)?;
        let deferred = self.deferral.of(request.capabilities);
        let outcome = abandonable(&self.stop, resource.plan(&mut call.diagnostics, request)).await;
        let (plan, diagnostics) = call.finish(outcome);
        reply(proto::PlanResponse { diagnostics, deferred, ..plan.unwrap_or_default() })
    }

    async fn apply_resource_change(&self, request: Request<proto::ApplyRequest>) -> Reply<proto::ApplyResponse> {
        let (request, mut call) = (request.into_inner(), Call::default());
        let resource = find(&self.catalog.resources, &request.type_name)?;
        let outcome = guarded(resource.apply(&mut call.diagnostics, &request)).await;
        let (applied, diagnostics) = call.finish(outcome);
        // A failure keeps the prior state. For a create that is null: Terraform would taint anything else.
        let (state, private) =
            applied.map_or((request.prior, request.private), |(state, private)| (Some(state), private));
        let identity = identity_of(resource.identity_fields(), state.as_ref());
        reply(proto::ApplyResponse { state, private, identity, diagnostics })
    }

    async fn import_resource_state(&self, request: Request<proto::ImportRequest>) -> Reply<proto::ImportResponse> {
        let (request, mut call) = (request.into_inner(), Call::default());
        let type_name = request.type_name.clone();
        let resource = find(&self.catalog.resources, &type_name)?;
        if let deferred @ Some(_) = self.deferral.of(request.capabilities) {
            return reply(proto::ImportResponse { deferred, ..Default::default() });
        }
        let outcome = abandonable(&self.stop, resource.import(&mut call.diagnostics, request)).await;
        let (imported, diagnostics) = call.finish(outcome);
        let imported = imported.map(|(state, private)| {
            let identity = identity_of(resource.identity_fields(), Some(&state));
            proto::import_response::Imported { type_name, state: Some(state), private, identity }
        });
        reply(proto::ImportResponse { resources: imported.into_iter().collect(), diagnostics, deferred: None })
    }

    async fn validate_list_resource_config(
        &self,
        request: Request<proto::ListValidateRequest>,
    ) -> Reply<proto::DiagnosticsResponse> {
        let (request, mut call) = (request.into_inner(), Call::default());
        let resource = find(&self.catalog.resources, &request.type_name)?;
        let outcome =
            guarded(async { resource.validate_list(request.config.as_ref()).report(&mut call.diagnostics) }).await;
        reply(proto::DiagnosticsResponse { diagnostics: call.finish(outcome).1 })
    }

    async fn list_resource(&self, request: Request<proto::ListRequest>) -> Reply<Self::ListResourceStream> {
        let (request, mut call) = (request.into_inner(), Call::default());
        let resource = find(&self.catalog.resources, &request.type_name)?;
        let outcome = abandonable(&self.stop, resource.list(&mut call.diagnostics, &request)).await;
        let (found, diagnostics) = call.finish(outcome);
        let event = |listed: Listed<proto::DynamicValue>| proto::ListEvent {
            identity: identity_of(resource.identity_fields(), Some(&listed.state)),
            display_name: listed.display_name,
            resource_object: request.include_resource_object.then_some(listed.state),
            diagnostics: Vec::new(),
        };
        let mut events: Vec<_> = found.into_iter().flatten().map(event).collect();
        // Terraform stops reading at its limit, and some versions at an event without an identity.
        match events.first_mut() {
            Some(first) => first.diagnostics = diagnostics,
            None if !diagnostics.is_empty() => events.push(proto::ListEvent { diagnostics, ..Default::default() }),
            None => {}
        }
        reply(stream::iter(events).map(Ok).boxed())
    }

    async fn validate_data_resource_config(
        &self,
        request: Request<proto::DataRequest>,
    ) -> Reply<proto::DiagnosticsResponse> {
        let (request, mut call) = (request.into_inner(), Call::default());
        let data_source = find(&self.catalog.data_sources, &request.type_name)?;
        let outcome = guarded(data_source.validate(&mut call.diagnostics, request.config)).await;
        reply(proto::DiagnosticsResponse { diagnostics: call.finish(outcome).1 })
    }

    async fn read_data_source(&self, request: Request<proto::DataRequest>) -> Reply<proto::DataResponse> {
        let (request, mut call) = (request.into_inner(), Call::default());
        let data_source = find(&self.catalog.data_sources, &request.type_name)?;
        if let deferred @ Some(_) = self.deferral.of(request.capabilities) {
            return reply(proto::DataResponse { state: Some(wire::unknown()), diagnostics: Vec::new(), deferred });
        }
        let outcome = abandonable(&self.stop, data_source.read(&mut call.diagnostics, request.config)).await;
        // A render leaves megabytes behind, which the allocator would keep for a second while the next ones add theirs.
        mimalloc::collect(true);
        let (state, diagnostics) = call.finish(outcome);
        reply(proto::DataResponse { state, diagnostics, deferred: None })
    }

    async fn validate_ephemeral_resource_config(
        &self,
        request: Request<proto::OpenRequest>,
    ) -> Reply<proto::DiagnosticsResponse> {
        let (request, mut call) = (request.into_inner(), Call::default());
        let resource = find(&self.catalog.ephemeral_resources, &request.type_name)?;
        let outcome = guarded(resource.validate(&mut call.diagnostics, request.config)).await;
        reply(proto::DiagnosticsResponse { diagnostics: call.finish(outcome).1 })
    }

    async fn open_ephemeral_resource(&self, request: Request<proto::OpenRequest>) -> Reply<proto::OpenResponse> {
        let (request, mut call) = (request.into_inner(), Call::default());
        let resource = find(&self.catalog.ephemeral_resources, &request.type_name)?;
        if let deferred @ Some(_) = self.deferral.of(request.capabilities) {
            return reply(proto::OpenResponse { result: request.config, diagnostics: Vec::new(), deferred });
        }
        let outcome = abandonable(&self.stop, resource.read(&mut call.diagnostics, request.config)).await;
        mimalloc::collect(true);
        let (result, diagnostics) = call.finish(outcome);
        reply(proto::OpenResponse { result, diagnostics, deferred: None })
    }

    async fn close_ephemeral_resource(&self, _: Request<()>) -> Reply<()> {
        reply(())
    }

    async fn call_function(&self, request: Request<proto::CallRequest>) -> Reply<proto::CallResponse> {
        let (request, mut call) = (request.into_inner(), Call::default());
        let function = find(&self.catalog.functions, &request.name)?;
        let outcome = guarded(function.call(&mut call.diagnostics, request.arguments)).await;
        let (result, diagnostics) = call.finish(outcome);
        // The protocol gives a function one error and no warnings. Ours have one argument to blame.
        let failure = diagnostics.into_iter().next().filter(|_| result.is_none()).map(|error| {
            let text = if error.detail.is_empty() { error.summary } else { error.detail };
            proto::call_response::Failure { text, argument: Some(0) }
        });
        reply(proto::CallResponse { result, failure })
    }
}
