//! Running the hooks of one event, by weight, with their deletion policies.

use jiff::Timestamp;

use super::{crds, remove};
use crate::actions::Error;
use crate::actions::run::Run;
use crate::json::text;
use crate::kube::{Reason, Verb};
use crate::objects::{self, Definition, Object};
use crate::records::{Hook, HookRun};
use crate::wait;

const BEFORE_CREATION: &str = "before-hook-creation";
const ON_SUCCESS: &str = "hook-succeeded";
const ON_FAILURE: &str = "hook-failed";
const SUCCEEDED: &str = "Succeeded";
const MOST_CONFLICTS: u32 = 5;

/// Runs the hooks of `event` one after another, and notes in each how it went.
pub(in crate::actions) async fn run(run: &Run<'_>, hooks: &mut [Hook], event: &str) -> Result<(), Error> {
    if run.options.disable_hooks {
        return Ok(());
    }
    let mut due: Vec<_> = hooks.iter_mut().filter(|hook| is_due(hook, event)).collect();
    due.sort_by(|a, b| (a.weight, &a.name).cmp(&(b.weight, &b.name)));
    // Hooks that succeeded stay until the event is over, since later ones may need them.
    let mut spent = Vec::new();
    let mut outcome = Ok(());
    for hook in due {
        tracing::info!("running the {event} hook {}/{}", hook.kind, hook.name);
        hook.last_run = HookRun { started_at: Some(Timestamp::now()), completed_at: None, phase: "Running".into() };
        let mut made = Vec::new();
        outcome = execute(run, hook, &mut made).await.map_err(|cause| Error::Hook {
            event: event.to_owned(),
            hook: format!("{}/{}", hook.kind, hook.name),
            cause: Box::new(cause),
        });
        let (phase, policy) = if outcome.is_ok() { (SUCCEEDED, ON_SUCCESS) } else { ("Failed", ON_FAILURE) };
        (hook.last_run.completed_at, hook.last_run.phase) = (Some(Timestamp::now()), phase.into());
        if has_policy(hook, policy) {
            spent.extend(made);
        }
        if outcome.is_err() {
            break;
        }
    }
    let cleaned = clean_up(run, spent).await;
    outcome.and(cleaned)
}

/// The kinds that the hooks of `event` define.
pub(in crate::actions) fn definitions(run: &Run<'_>, hooks: &[Hook], event: &str) -> Result<Vec<Definition>, Error> {
    let mut definitions = Vec::new();
    for hook in hooks.iter().filter(|hook| is_due(hook, event) && !run.options.disable_hooks) {
        definitions.extend(objects_of(run, hook)?.iter().filter_map(Definition::of));
    }
    Ok(definitions)
}

/// Forgets how the hooks of `event` last ran.
pub(in crate::actions) fn reset(hooks: &mut [Hook], event: &str) {
    hooks.iter_mut().filter(|hook| is_due(hook, event)).for_each(|hook| hook.last_run = HookRun::default());
}

pub(in crate::actions) fn have_succeeded(hooks: &[Hook], event: &str) -> bool {
    hooks.iter().filter(|hook| is_due(hook, event)).all(|hook| hook.last_run.phase == SUCCEEDED)
}

fn is_due(hook: &Hook, event: &str) -> bool {
    hook.events.iter().any(|name| name == event)
}

fn has_policy(hook: &Hook, policy: &str) -> bool {
    // Deleting a definition would delete every object of its kind.
    let applies = hook.delete_policies.iter().any(|name| name == policy)
        || (hook.delete_policies.is_empty() && policy == BEFORE_CREATION);
    applies && hook.kind != "CustomResourceDefinition"
}

fn objects_of(run: &Run<'_>, hook: &Hook) -> Result<Vec<Object>, Error> {
    Ok(objects::parse_file(&hook.path, &hook.manifest, run.target.namespace)?)
}

async fn execute(run: &Run<'_>, hook: &Hook, made: &mut Vec<Object>) -> Result<(), Error> {
    for mut object in objects_of(run, hook)? {
        object.place(run.cluster.is_namespaced(&object.id.api_version, &object.id.kind).await?);
        if !create_at_once(run, hook, &object).await && make_way(run, hook, &object).await? {
            create(run, &mut object).await?;
        }
        made.push(object.clone());
        crds::await_served(run, Definition::of(&object).as_slice()).await?;
        wait::hook(run.cluster, &object, run.patience()).await?;
    }
    Ok(())
}

/// A hook that is deleted after it succeeds is seldom in its own way, so creating it outright saves a request.
/// Returns whether that worked. What runs is left out: a lost answer would make it run twice.
async fn create_at_once(run: &Run<'_>, hook: &Hook, object: &Object) -> bool {
    let is_inert = matches!(object.id.group(), "" | "rbac.authorization.k8s.io") && object.id.kind != "Pod";
    is_inert
        && has_policy(hook, ON_SUCCESS)
        && !object.id.name.is_empty()
        && run.write(Verb::Create, &object.id, &object.body).await.is_ok()
}

/// Deals with an object that has the hook's name. Returns whether the hook is still to be created.
async fn make_way(run: &Run<'_>, hook: &Hook, object: &Object) -> Result<bool, Error> {
    let id = &object.id;
    if has_policy(hook, BEFORE_CREATION) {
        return remove::and_wait(run, id, None).await.map(|()| true);
    }
    let Some(live) = run.cluster.get(id).await? else { return Ok(true) };
    if !objects::is_hook(&live) && !run.options.take_ownership {
        return Err(Error::NotOurs(format!("{id} already exists, and is not a hook")));
    }
    // An earlier run left it. Helm would fail on it for ever; here it runs again or is brought up to date.
    if matches!(id.kind.as_str(), "Job" | "Pod") || live["metadata"]["deletionTimestamp"].is_string() {
        return remove::and_wait(run, id, live["metadata"]["uid"].as_str()).await.map(|()| true);
    }
    if let Some(patch) = objects::three_way_patch(&[], object, &live) {
        run.write(Verb::Patch, id, &patch).await?;
    }
    Ok(false)
}

async fn create(run: &Run<'_>, object: &mut Object) -> Result<(), Error> {
    let mut conflicts = 0;
    loop {
        match run.write(Verb::Create, &object.id, &object.body).await {
            // Under `generateName` the server chose the name.
            Ok(written) => object.id.name = text(&written.metadata["name"]).to_owned(),
            // The name was free a moment ago, so this is our own first try.
            Err(error) if error.is(Reason::AlreadyExists) && !object.id.name.is_empty() => {}
            // A resource quota was being updated.
            Err(error) if error.is(Reason::Conflict) && conflicts < MOST_CONFLICTS => {
                conflicts += 1;
                continue;
            }
            Err(error) => return Err(error.into()),
        }
        return Ok(());
    }
}

async fn clean_up(run: &Run<'_>, spent: Vec<Object>) -> Result<(), Error> {
    for object in spent.into_iter().rev() {
        remove::and_wait(run, &object.id, None).await?;
    }
    Ok(())
}
