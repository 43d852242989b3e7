//! Serves a typed resource over the wire.

use std::collections::BTreeMap;

use async_trait::async_trait;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;
use tf_provider::schema::Schema;
use tf_provider::value::{Value, ValueEmpty};
use tf_provider::{AttributePath, Diagnostics, Resource};

use super::diagnostics::{Problem, Report, path_to_wire};
use super::dynamic::Tree;
use super::proto::{self, DynamicValue};
use super::schema::is_write_only;
use super::stored::conform;
use super::wire::{self, decode, decode_private, encode, encode_private};

/// One text field of a resource's identity.
pub struct IdentityField {
    pub name: &'static str,
    pub description: &'static str,
    /// The attribute that it repeats.
    pub attribute: &'static str,
    /// What an import that omits it means; `None` where it is required.
    pub import_default: Option<&'static str>,
}

/// The `config` of a `list` block.
pub type ListConfig = BTreeMap<String, Value<Tree>>;

/// An object that `terraform query` found.
pub struct Listed<T> {
    pub display_name: String,
    /// Terraform generates a configuration from its arguments.
    pub state: T,
}

/// What a resource needs beyond `tf_provider`'s trait.
///
/// Its `read` says that the object is gone by returning `None` with no error.
#[async_trait]
pub trait Managed:
    'static
    + for<'a> Resource<State<'a> = Self::Model, PrivateState<'a> = Self::Private, ProviderMetaState<'a> = ValueEmpty>
{
    type Model: Serialize + DeserializeOwned + Send;
    type Private: Serialize + DeserializeOwned + Default + Send;

    /// The fields that, joined by `/`, make an import id.
    const IDENTITY: &'static [IdentityField] = &[];

    /// Rewrites the attributes of an older schema version. Absent ones become null afterwards.
    fn migrate(&self, _version: i64, _attributes: &mut Json) {}

    /// Plans the new object of a replacement, which Terraform plans again once the old one is gone.
    async fn plan_replacement(
        &self,
        diagnostics: &mut Diagnostics,
        proposed: Self::Model,
        config: Self::Model,
    ) -> Option<(Self::Model, Self::Private)> {
        self.plan_create(diagnostics, proposed, config, Value::Null).await
    }

    /// The arguments of its `list` block, if `terraform query` can list it.
    fn list_schema(&self) -> Option<Schema> {
        None
    }

    fn validate_list(&self, _config: &ListConfig) -> Result<(), Problem> {
        Ok(())
    }

    /// At most `limit` of the objects that exist.
    async fn list(&self, _: &mut Diagnostics, _config: ListConfig, _limit: usize) -> Option<Vec<Listed<Self::Model>>> {
        None
    }
}

/// A resource's side of each call, free of its types. Replies leave diagnostics to the caller.
#[async_trait]
pub(crate) trait WireResource: Send + Sync {
    fn schema(&self) -> Schema;
    fn identity_fields(&self) -> &'static [IdentityField];
    fn upgrade(&self, request: proto::UpgradeRequest) -> Result<DynamicValue, Problem>;
    async fn validate(&self, diags: &mut Diagnostics, request: proto::ValidateRequest) -> Option<()>;
    async fn read(&self, diags: &mut Diagnostics, request: &proto::ReadRequest) -> Option<proto::ReadResponse>;
    async fn plan(&self, diags: &mut Diagnostics, request: proto::PlanRequest) -> Option<proto::PlanResponse>;
    async fn apply(&self, diags: &mut Diagnostics, request: &proto::ApplyRequest) -> Option<(DynamicValue, Vec<u8>)>;
    async fn import(&self, diags: &mut Diagnostics, request: proto::ImportRequest) -> Option<(DynamicValue, Vec<u8>)>;
    fn list_schema(&self) -> Option<Schema>;
    fn validate_list(&self, config: Option<&DynamicValue>) -> Result<(), Problem>;
    async fn list(&self, diags: &mut Diagnostics, request: &proto::ListRequest) -> Option<Vec<Listed<DynamicValue>>>;
}

pub(crate) struct Served<R>(pub(crate) R);

#[async_trait]
impl<R: Managed> WireResource for Served<R> {
    fn schema(&self) -> Schema {
        self.0.schema(&mut Diagnostics::default()).expect("schemas are constants")
    }

    fn identity_fields(&self) -> &'static [IdentityField] {
        R::IDENTITY
    }

    fn upgrade(&self, request: proto::UpgradeRequest) -> Result<DynamicValue, Problem> {
        let schema = self.schema();
        if request.version > schema.version {
            let detail =
                format!("It has schema version {}; this provider reads up to {}.", request.version, schema.version);
            return Err(Problem::new("The state is from a newer provider", detail));
        }
        let mut attributes = stored_json(&request)?;
        self.0.migrate(request.version, &mut attributes);
        encode(&conform(&schema.block, attributes))
    }

    async fn validate(&self, diags: &mut Diagnostics, request: proto::ValidateRequest) -> Option<()> {
        if !request.capabilities.is_some_and(|capabilities| capabilities.write_only_attributes_allowed) {
            refuse_write_only(request.config.as_ref()).report(diags)?;
        }
        let config = decode(request.config.as_ref()).report(diags)?;
        self.0.validate(diags, config).await
    }

    async fn read(&self, diags: &mut Diagnostics, request: &proto::ReadRequest) -> Option<proto::ReadResponse> {
        let state = decode(request.state.as_ref()).report(diags)?;
        let private = decode_private(&request.private).report(diags)?;
        let (state, private) = match self.0.read(diags, state, private, Value::Null).await {
            Some(found) => encode_both(found).report(diags)?,
            None if diags.errors.is_empty() => (wire::null(), Vec::new()),
            None => return None,
        };
        Some(proto::ReadResponse { state: Some(state), private, ..Default::default() })
    }

    async fn plan(&self, diags: &mut Diagnostics, request: proto::PlanRequest) -> Option<proto::PlanResponse> {
        let proposed = decode(request.proposed.as_ref()).report(diags)?;
        let config = decode(request.config.as_ref()).report(diags)?;
        let (planned, replace, identity) = if !wire::is_null(request.prior.as_ref()) {
            let prior = decode(request.prior.as_ref()).report(diags)?;
            let private = decode_private(&request.private).report(diags)?;
            let (state, private, replace) =
                self.0.plan_update(diags, prior, proposed, config, private, Value::Null).await?;
            ((state, private), replace, request.identity)
        } else if request.private.is_empty() {
            (self.0.plan_create(diags, proposed, config, Value::Null).await?, Vec::new(), None)
        } else {
            // Private state with no prior state: Terraform hands on what the update's plan returned.
            (self.0.plan_replacement(diags, proposed, config).await?, Vec::new(), None)
        };
        let (planned, private) = encode_both(planned).report(diags)?;
        let requires_replace = replace.into_iter().map(path_to_wire).collect();
        Some(proto::PlanResponse { planned: Some(planned), requires_replace, private, identity, ..Default::default() })
    }

    async fn apply(&self, diags: &mut Diagnostics, request: &proto::ApplyRequest) -> Option<(DynamicValue, Vec<u8>)> {
        let private = decode_private(&request.private).report(diags)?;
        if wire::is_null(request.planned.as_ref()) {
            let prior = decode(request.prior.as_ref()).report(diags)?;
            self.0.destroy(diags, prior, private, Value::Null).await?;
            return Some((wire::null(), Vec::new()));
        }
        let planned = decode(request.planned.as_ref()).report(diags)?;
        let config = decode(request.config.as_ref()).report(diags)?;
        let applied = match decode(request.prior.as_ref()).report(diags)? {
            None => self.0.create(diags, planned, config, private, Value::Null).await?,
            Some(prior) => self.0.update(diags, prior, planned, config, private, Value::Null).await?,
        };
        encode_both(applied).report(diags)
    }

    async fn import(&self, diags: &mut Diagnostics, request: proto::ImportRequest) -> Option<(DynamicValue, Vec<u8>)> {
        let id = match request.identity.filter(|_| request.id.is_empty()) {
            Some(identity) => import_id(R::IDENTITY, &identity).report(diags)?,
            None => request.id,
        };
        encode_both(self.0.import(diags, id).await?).report(diags)
    }

    fn list_schema(&self) -> Option<Schema> {
        self.0.list_schema()
    }

    fn validate_list(&self, config: Option<&DynamicValue>) -> Result<(), Problem> {
        self.0.validate_list(&list_config(config)?)
    }

    async fn list(&self, diags: &mut Diagnostics, request: &proto::ListRequest) -> Option<Vec<Listed<DynamicValue>>> {
        let config = list_config(request.config.as_ref()).report(diags)?;
        let found = self.0.list(diags, config, request.limit.try_into().unwrap_or_default()).await?;
        let encoded =
            found.into_iter().map(|Listed { display_name, state }| Ok(Listed { display_name, state: encode(&state)? }));
        encoded.collect::<Result<_, Problem>>().report(diags)
    }
}

/// A `list` block may have no `config`.
fn list_config(config: Option<&DynamicValue>) -> Result<ListConfig, Problem> {
    decode(config).map(Value::unwrap_or_default)
}

pub(crate) fn stored_json(request: &proto::UpgradeRequest) -> Result<Json, Problem> {
    let json = request.stored.as_ref().map_or(&[][..], |stored| &stored.json);
    serde_json::from_slice(json).map_err(|error| Problem::new("Cannot read the state", error))
}

/// The identity of the object in `state`; none for a null state or a resource without identities.
pub(crate) fn identity_of(fields: &[IdentityField], state: Option<&DynamicValue>) -> Option<proto::Identity> {
    if fields.is_empty() {
        return None;
    }
    let attributes: BTreeMap<String, Value<Tree>> = decode(state).ok()?;
    let identity: BTreeMap<_, _> = fields.iter().map(|field| (field.name, attributes.get(field.attribute))).collect();
    Some(proto::Identity { data: encode(&identity).ok() })
}

fn import_id(fields: &[IdentityField], identity: &proto::Identity) -> Result<String, Problem> {
    let given: BTreeMap<String, Option<String>> = decode(identity.data.as_ref())?;
    let part = |field: &IdentityField| given.get(field.name).and_then(Option::as_deref).or(field.import_default);
    Ok(fields.iter().map(|field| part(field).unwrap_or_default()).collect::<Vec<_>>().join("/"))
}

fn refuse_write_only(config: Option<&DynamicValue>) -> Result<(), Problem> {
    let attributes: BTreeMap<String, Value<Tree>> = decode(config)?;
    match attributes.into_iter().find(|(name, value)| is_write_only(name) && value.is_value()) {
        None => Ok(()),
        Some((name, _)) => {
            let detail = format!("{name} is write-only, which needs Terraform 1.11 or OpenTofu 1.11 or later.");
            Err(Problem::new("Write-only arguments are not supported", detail).at(AttributePath::new(name)))
        }
    }
}

fn encode_both((state, private): (impl Serialize, impl Serialize)) -> Result<(DynamicValue, Vec<u8>), Problem> {
    Ok((encode(&state)?, encode_private(&private)?))
}
