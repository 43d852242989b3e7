//! Leaves resources and data sources to a later round while the provider's own settings are unknown.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};

use tf_provider::value::Value;

use super::dynamic::Tree;
use super::proto::{ClientCapabilities, ConfigureRequest, Deferred, deferred};

/// These releases of OpenTofu allow deferral, and then fail on it. Without it their plans work.
const FALSE_OFFERS: [&str; 4] = ["1.11.0", "1.11.1", "1.11.2", "1.11.3"];

#[derive(Default)]
pub(crate) struct Deferral(AtomicBool);

impl Deferral {
    pub(crate) fn configure(&self, request: &ConfigureRequest, config: &BTreeMap<String, Value<Tree>>) {
        let is_allowed = allows(request.capabilities) && !FALSE_OFFERS.contains(&request.terraform_version.as_str());
        self.0.store(is_allowed && config.values().any(|argument| Tree::known(argument).is_none()), Ordering::Relaxed);
    }

    /// What to tell a call with these capabilities.
    pub(crate) fn of(&self, capabilities: Option<ClientCapabilities>) -> Option<Deferred> {
        let is_deferred = self.0.load(Ordering::Relaxed) && allows(capabilities);
        is_deferred.then_some(Deferred { reason: deferred::Reason::ProviderConfigUnknown.into() })
    }
}

fn allows(capabilities: Option<ClientCapabilities>) -> bool {
    capabilities.is_some_and(|capabilities| capabilities.deferral_allowed)
}

/// No released Terraform CLI allows deferral, so these call the service as Terraform Stacks would.
#[cfg(test)]
mod tests {
    use serde_json::json;
    use tokio_util::sync::CancellationToken;
    use tonic::Request;

    use super::*;
    use crate::proto::provider_server::Provider;
    use crate::service::Service;
    use crate::{proto, wire};

    async fn configured(host: Value<Tree>, version: &str, capabilities: Option<ClientCapabilities>) -> Service {
        let stop = CancellationToken::new();
        let service = Service { catalog: crate::sample::catalog(), stop, deferral: Deferral::default() };
        let config = wire::encode(&BTreeMap::from([("kubernetes", BTreeMap::from([("host", host)]))])).ok();
        let request = ConfigureRequest { terraform_version: version.into(), config, capabilities };
        assert_eq!(service.configure_provider(Request::new(request)).await.unwrap().get_ref().diagnostics, []);
        service
    }

    fn offer(deferral_allowed: bool) -> Option<ClientCapabilities> {
        Some(ClientCapabilities { deferral_allowed, write_only_attributes_allowed: true })
    }

    #[tokio::test]
    async fn it_takes_unknown_settings_and_a_true_offer() {
        for (host, version, is_allowed, expected) in [
            (Value::Unknown, "1.15.5", true, true),
            (Value::Unknown, "1.15.5", false, false),
            (Value::Unknown, "1.11.2", true, false),
            (Value::Value(Tree::String("https://a.test".into())), "1.15.5", true, false),
        ] {
            let deferral = configured(host, version, offer(is_allowed)).await.deferral;
            assert_eq!((deferral.of(offer(true)).is_some(), deferral.of(offer(false))), (expected, None));
        }
    }

    #[tokio::test]
    async fn each_call_is_deferred() {
        let capabilities = offer(true);
        let service = configured(Value::Unknown, "1.15.5", capabilities).await;
        let (type_name, deferred) = ("sample".to_owned(), Some(Deferred { reason: 2 }));
        let config = wire::encode(&json!({"name": "web"})).ok();

        let plan = proto::PlanRequest {
            type_name: type_name.clone(),
            proposed: config.clone(),
            config: config.clone(),
            capabilities,
            ..Default::default()
        };
        let plan = service.plan_resource_change(Request::new(plan)).await.unwrap().into_inner();
        assert_eq!((plan.deferred, plan.diagnostics, plan.planned.is_some()), (deferred, vec![], true));

        let read =
            proto::ReadRequest { type_name: type_name.clone(), state: config.clone(), private: vec![1], capabilities };
        let read = service.read_resource(Request::new(read)).await.unwrap().into_inner();
        assert_eq!((read.deferred, read.diagnostics, read.state, read.private), (deferred, vec![], config, vec![1]));

        let import = proto::ImportRequest { type_name, id: "default/web".into(), capabilities, identity: None };
        let import = service.import_resource_state(Request::new(import)).await.unwrap().into_inner();
        assert_eq!((import.deferred, import.diagnostics), (deferred, vec![]));

        let data = proto::DataRequest { type_name: "sample".into(), config: None, capabilities };
        let data = service.read_data_source(Request::new(data)).await.unwrap().into_inner();
        assert_eq!((data.deferred, data.diagnostics), (deferred, vec![]));
        assert_eq!(wire::decode::<Value<Tree>>(data.state.as_ref()).unwrap(), Value::Unknown);
    }
}
