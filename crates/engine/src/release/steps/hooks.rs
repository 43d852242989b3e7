//! Running the hooks of one event, by weight, with their deletion policies.

use futures::future::{join, join_all};
use jiff::Timestamp;
use rand::seq::SliceRandom;
use serde_json::Value;

use super::order::{Access, hook_batches};
use super::{crds, remove};
use crate::json::text;
use crate::kube::{Reason, Verb};
use crate::manifest::{self, Definition, Holder, Object, ObjectId, Versions};
use crate::release::AttemptError;
use crate::release::run::{Run, together};
use crate::storage::{Hook, HookRun};
use crate::wait;

const BEFORE_CREATION: &str = "before-hook-creation";
const ON_SUCCESS: &str = "hook-succeeded";
const ON_FAILURE: &str = "hook-failed";
const SUCCEEDED: &str = "Succeeded";
const MOST_CONFLICTS: u32 = 5;
/// How the API server completes a `generateName`: its first 58 characters, and five of these.
const NAME_PREFIX_LENGTH: usize = 58;
const NAME_SUFFIX_LENGTH: usize = 5;
const NAME_ALPHABET: &[u8] = b"bcdfghjklmnpqrstvwxz2456789";

/// Runs the hooks of `event` in their order, and notes in each how it went. `is_resumed` says that
/// an install which failed may have run them before.
pub(in crate::release) async fn run(
    run: &Run<'_>,
    hooks: &mut [Hook],
    event: &str,
    is_resumed: bool,
) -> Result<(), AttemptError> {
    if run.options.disable_hooks {
        return Ok(());
    }
    let mut due: Vec<_> = hooks.iter_mut().filter(|hook| is_due(hook, event)).collect();
    due.sort_by(|a, b| (a.weight, &a.name).cmp(&(b.weight, &b.name)));
    let sole_object = |hook: &Hook| <[Object; 1]>::try_from(objects_of(run, hook).ok()?).ok().map(|[it]| it.id);
    let keys: Vec<_> = due.iter().map(|hook| (hook.weight, sole_object(hook))).collect();
    let batches = hook_batches(&keys);
    // Hooks that succeeded stay until the event is over, since later ones may need them.
    let mut spent = Vec::new();
    let mut outcome = Ok(());
    let mut is_absent = false;
    let mut is_refused = false;
    for (index, batch) in batches.iter().enumerate() {
        // An interrupt leaves them recorded so.
        let begun = HookRun { started_at: Some(Timestamp::now()), completed_at: None, phase: "Running".into() };
        batch.iter().for_each(|&position| due[position].last_run = begun.clone());
        let circumstances = Circumstances { event, is_resumed, is_absent };
        let running: Vec<_> = batch.iter().map(|&position| run_one(run, due[position], circumstances)).collect();
        // Granting access makes no object, so the next hook's name can be looked at meanwhile.
        let next = match (keys[batch[0]].1.as_ref().and_then(Access::of), batches.get(index + 1)) {
            (Some(_), Some(next)) => keys[next[0]].1.as_ref().filter(|id| Access::of(id).is_none()),
            _ => None,
        };
        let (ends, is_next_absent) = join(join_all(running), is_known_absent(run, next)).await;
        is_absent = is_next_absent;
        for (&position, end) in batch.iter().zip(ends) {
            due[position].last_run = end.last_run;
            is_refused |= end.made.is_empty() && end.outcome.is_err();
            if has_policy(due[position], if end.outcome.is_ok() { ON_SUCCESS } else { ON_FAILURE }) {
                spent.extend(end.made);
            }
            outcome = outcome.and(end.outcome);
        }
        if outcome.is_err() {
            break;
        }
    }
    if is_refused {
        // Helm follows the policies after a hook that ran and failed, but not after one that it could not create.
        return outcome;
    }
    let cleaned = clean_up(run, spent).await;
    outcome.and(cleaned)
}

#[derive(Clone, Copy)]
struct Circumstances<'a> {
    event: &'a str,
    is_resumed: bool,
    /// Whether the hook's name was just seen to be free.
    is_absent: bool,
}

/// How one hook ended.
struct End {
    last_run: HookRun,
    outcome: Result<(), AttemptError>,
    made: Vec<Object>,
}

async fn run_one(run: &Run<'_>, hook: &Hook, circumstances: Circumstances<'_>) -> End {
    tracing::info!("running the {} hook {}/{}", circumstances.event, hook.kind, hook.name);
    let mut made = Vec::new();
    let outcome = execute(run, hook, circumstances, &mut made).await.map_err(|cause| AttemptError::Hook {
        event: circumstances.event.to_owned(),
        hook: format!("{}/{}", hook.kind, hook.name),
        cause: Box::new(cause),
    });
    let phase = if outcome.is_ok() { SUCCEEDED } else { "Failed" };
    let last_run =
        HookRun { started_at: hook.last_run.started_at, completed_at: Some(Timestamp::now()), phase: phase.into() };
    End { last_run, outcome, made }
}

async fn is_known_absent(run: &Run<'_>, id: Option<&ObjectId>) -> bool {
    let Some(id) = id.filter(|id| !id.name.is_empty()) else { return false };
    matches!(run.cluster.get_metadata(id).await, Ok(None))
}

/// The kinds that the hooks of `event` define.
pub(in crate::release) fn definitions(
    run: &Run<'_>,
    hooks: &[Hook],
    event: &str,
) -> Result<Vec<Definition>, AttemptError> {
    let mut definitions = Vec::new();
    for hook in hooks.iter().filter(|hook| is_due(hook, event) && !run.options.disable_hooks) {
        definitions.extend(objects_of(run, hook)?.iter().filter_map(Definition::of));
    }
    Ok(definitions)
}

/// Forgets how the hooks of `event` last ran.
pub(in crate::release) fn reset(hooks: &mut [Hook], event: &str) {
    hooks.iter_mut().filter(|hook| is_due(hook, event)).for_each(|hook| hook.last_run = HookRun::default());
}

pub(in crate::release) fn have_succeeded(hooks: &[Hook], event: &str) -> bool {
    hooks.iter().filter(|hook| is_due(hook, event)).all(|hook| hook.last_run.phase == SUCCEEDED)
}

/// Whether an object of the hook's name is deleted before it is created.
pub(in crate::release) fn replaces(hook: &Hook) -> bool {
    has_policy(hook, BEFORE_CREATION)
}

/// Whether the hook's object is still there after it has succeeded.
pub(in crate::release) fn stays(hook: &Hook) -> bool {
    !has_policy(hook, ON_SUCCESS) && !is_due(hook, "test")
}

pub(in crate::release) fn is_due(hook: &Hook, event: &str) -> bool {
    hook.events.iter().any(|name| name == event)
}

fn has_policy(hook: &Hook, policy: &str) -> bool {
    // Deleting a definition would delete every object of its kind.
    let applies = hook.delete_policies.iter().any(|name| name == policy)
        || (hook.delete_policies.is_empty() && policy == BEFORE_CREATION);
    applies && hook.kind != "CustomResourceDefinition"
}

fn objects_of(run: &Run<'_>, hook: &Hook) -> Result<Vec<Object>, AttemptError> {
    Ok(manifest::parse_file(&hook.path, &hook.manifest, run.release.namespace)?)
}

async fn execute(
    run: &Run<'_>,
    hook: &Hook,
    circumstances: Circumstances<'_>,
    made: &mut Vec<Object>,
) -> Result<(), AttemptError> {
    let Circumstances { is_resumed, is_absent, .. } = circumstances;
    for mut object in objects_of(run, hook)? {
        object.place(run.cluster.is_namespaced(&object.id.api_version, &object.id.kind).await?);
        if generate_name(&mut object)
            || is_absent
            || (!create_at_once(run, hook, &object).await && make_way(run, hook, &object, is_resumed).await?)
        {
            create(run, &object).await?;
        }
        made.push(object.clone());
        crds::await_served(run, Definition::of(&object).as_slice()).await?;
        wait::hook(run.cluster, &object, run.timeout()).await?;
    }
    Ok(())
}

/// Completes a `generateName` here, so that a create whose answer is lost can be sent again. Returns whether it did.
fn generate_name(object: &mut Object) -> bool {
    let prefix = text(&object.body["metadata"]["generateName"]);
    if prefix.is_empty() || !object.id.name.is_empty() {
        return false;
    }
    let suffix = (0..NAME_SUFFIX_LENGTH).filter_map(|_| NAME_ALPHABET.choose(&mut rand::thread_rng()));
    object.id.name = prefix.chars().take(NAME_PREFIX_LENGTH).chain(suffix.map(|&byte| char::from(byte))).collect();
    object.body["metadata"]["name"] = object.id.name.as_str().into();
    true
}

/// A hook that is deleted after it succeeds is seldom in its own way, so creating it outright saves a request.
/// Returns whether that worked. What runs is left out: a lost answer would make it run twice.
async fn create_at_once(run: &Run<'_>, hook: &Hook, object: &Object) -> bool {
    let is_inert = matches!(object.id.group(), "" | "rbac.authorization.k8s.io") && object.id.kind != "Pod";
    // A server-side apply would overwrite what is in the way.
    let is_safe = is_inert && run.create_verb == Verb::Create;
    is_safe && has_policy(hook, ON_SUCCESS) && run.write(Verb::Create, &object.id, &object.body).await.is_ok()
}

/// Deals with an object that has the hook's name. Returns whether the hook is still to be created.
async fn make_way(run: &Run<'_>, hook: &Hook, object: &Object, is_resumed: bool) -> Result<bool, AttemptError> {
    let id = &object.id;
    let runs = matches!(id.kind.as_str(), "Job" | "Pod");
    // Helm would go on from a failed install with an upgrade, which leaves the hooks of an install alone.
    let is_spared = is_resumed && !runs && !is_due(hook, "pre-upgrade") && !is_due(hook, "post-upgrade");
    if replaces(hook) && !is_spared {
        return remove::and_wait(run, id, None).await.map(|()| true);
    }
    let Some(live) = run.cluster.get(id).await? else { return Ok(true) };
    let delete = async || remove::and_wait(run, id, live["metadata"]["uid"].as_str()).await.map(|()| true);
    let is_expendable = replaces(hook) && !(id.is_secret() || id.is_storage() || id.is_custom());
    let is_ours = manifest::is_hook(&live) || run.release.holder_of(&live) == Holder::Us;
    if !is_ours && !is_expendable && !run.options.take_ownership {
        return Err(AttemptError::NotOurs(format!("{id} already exists, and is not a hook")));
    }
    // An earlier run left it. Helm would fail on it for ever; here it runs again or is brought up to date.
    if runs || live["metadata"]["deletionTimestamp"].is_string() {
        return delete().await;
    }
    let mut wanted = object.clone();
    if hook.is_volatile && (id.is_secret() || id.kind == "ConfigMap") {
        leave_out_keys(&mut wanted.body, &live);
        run.warn(format!("the hook {id} holds random text, so it keeps the keys that it has; delete it to draw anew"));
    }
    let Some(patch) = Versions::default().patch(&wanted, &live) else { return Ok(false) };
    match run.write(Verb::Patch, id, &patch).await {
        Err(error) if error.is(Reason::Invalid) && is_expendable => delete().await,
        written => Ok(written.map(|_| false)?),
    }
}

/// Takes the keys that the `live` Secret or ConfigMap has out of `wanted`.
fn leave_out_keys(wanted: &mut Value, live: &Value) {
    for field in ["data", "stringData"] {
        if let Some(Value::Object(entries)) = wanted.get_mut(field) {
            entries.retain(|key, _| live["data"][key].is_null());
        }
    }
}

async fn create(run: &Run<'_>, object: &Object) -> Result<(), AttemptError> {
    let mut conflicts = 0;
    loop {
        match run.write(run.create_verb, &object.id, &object.body).await {
            // A resource quota was being updated.
            Err(error) if error.is(Reason::Conflict) && conflicts < MOST_CONFLICTS => conflicts += 1,
            // The name was free a moment ago, so this is our own first try.
            Err(error) if error.is(Reason::AlreadyExists) => return Ok(()),
            written => return Ok(written.map(drop)?),
        }
    }
}

async fn clean_up(run: &Run<'_>, spent: Vec<Object>) -> Result<(), AttemptError> {
    // What has finished or never runs needs nothing else in order to go. A custom resource's finalizer may.
    let needs_nothing = |object: &Object| matches!(object.id.group(), "" | "batch" | "rbac.authorization.k8s.io");
    for batch in spent.chunk_by(|a, b| needs_nothing(a) && needs_nothing(b)).rev() {
        let deleting: Vec<_> = batch.iter().map(|object| remove::and_wait(run, &object.id, None)).collect();
        together(deleting).await?;
    }
    Ok(())
}
