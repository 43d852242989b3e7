//! Random contents for `charts/twin`, each a few edits away from the one before.

use std::collections::BTreeMap;
use std::fmt;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rand::Rng;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use serde_json::{Value, json};

use crate::verbatim::{annotated, claim, hook, job, listed, task};

pub(super) const GROUP: &str = "twin.example.test";
pub(super) const POLICY: &str = "helm.sh/resource-policy";
pub(super) const KEYS: [&str; 3] = ["a", "b", "c"];

/// An object that the chart may hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Slot {
    Settings,
    /// A PodTemplate has a pod's lists, which merge by name, and starts no pod.
    Template,
    /// A Secret that is written as `stringData`.
    Login,
    /// A Secret that is written as `data`.
    Token,
    Claim,
    Widget,
}

impl Slot {
    pub(super) const ALL: [Self; 6] =
        [Self::Settings, Self::Template, Self::Login, Self::Token, Self::Claim, Self::Widget];

    pub(super) fn kind(self) -> &'static str {
        match self {
            Self::Settings => "ConfigMap",
            Self::Template => "PodTemplate",
            Self::Login | Self::Token => "Secret",
            Self::Claim => "PersistentVolumeClaim",
            Self::Widget => "Widget.twin.example.test",
        }
    }

    pub(super) fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub(super) fn holds_data(self) -> bool {
        !matches!(self, Self::Settings | Self::Template)
    }

    /// The object with these keys, each in the place where its kind keeps such things.
    pub(super) fn body(self, keys: &BTreeMap<&str, String>) -> Value {
        let (place, content) = match self {
            Self::Settings => ("data", json!(keys)),
            Self::Login => ("stringData", json!(keys)),
            Self::Token => ("data", keys.iter().map(|(key, text)| (*key, BASE64_STANDARD.encode(text))).collect()),
            Self::Widget => ("spec", json!(keys)),
            Self::Template => {
                let env: Vec<_> = keys.iter().map(|(name, value)| json!({"name": name, "value": value})).collect();
                ("template", json!({"spec": {"containers": [{"name": "main", "image": "idle", "env": env}]}}))
            }
            Self::Claim => ("spec", claim("")["spec"].take()),
        };
        let (kind, version) = match self.kind().split_once('.') {
            Some((kind, group)) => (kind, format!("{group}/v1")),
            None => (self.kind(), "v1".to_owned()),
        };
        let mut body = json!({"apiVersion": version, "kind": kind, "metadata": {"name": self.name()}});
        // A template with no keys leaves out their map as well.
        if content != json!({}) {
            body[place] = content;
        }
        if self == Self::Claim && !keys.is_empty() {
            body["metadata"]["labels"] = json!(keys);
        }
        body
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Role {
    Object,
    /// The item of a `List`, which bears the resource policy.
    Item,
    /// A hook of these events, made anew each time.
    Hook(&'static str),
    /// A hook that is rendered only while its object is missing.
    Once(&'static str),
    /// A hook that is deleted once it has succeeded.
    Transient(&'static str),
}

#[derive(Clone, PartialEq)]
pub(super) struct Part {
    role: Role,
    pub(super) policy: Option<&'static str>,
    /// An empty text is a placeholder for a controller to fill.
    keys: BTreeMap<&'static str, String>,
}

impl Part {
    fn draw(random: &mut StdRng, slot: Slot) -> Self {
        let mut part = Self { role: draw_role(random, slot), policy: draw_policy(random), keys: BTreeMap::new() };
        (0..random.gen_range(0..4)).for_each(|_| part.set_key(random, slot));
        part
    }

    fn set_key(&mut self, random: &mut StdRng, slot: Slot) {
        let is_placeholder = slot == Slot::Widget && random.gen_bool(0.4);
        let text = if is_placeholder { String::new() } else { format!("v{}", random.gen_range(0..100)) };
        self.keys.insert(KEYS[random.gen_range(0..KEYS.len())], text);
    }

    pub(super) fn is_hook(&self) -> bool {
        !matches!(self.role, Role::Object | Role::Item)
    }

    pub(super) fn is_install_hook(&self) -> bool {
        self.role == Role::Hook(INSTALL)
    }

    /// The object as it is sent to the cluster.
    pub(super) fn object(&self, slot: Slot) -> Value {
        let mut body = slot.body(&self.keys);
        if let Role::Hook(events) | Role::Once(events) | Role::Transient(events) = self.role {
            body = hook(body, events);
        }
        if let Role::Transient(_) = self.role {
            body = annotated(body, "helm.sh/hook-delete-policy", "before-hook-creation,hook-succeeded");
        }
        match self.policy {
            Some(policy) if self.role != Role::Item => annotated(body, POLICY, policy),
            _ => body,
        }
    }

    fn document(&self, slot: Slot) -> Value {
        match (self.role, self.policy) {
            (Role::Item, Some(policy)) => annotated(listed(self.object(slot)), POLICY, policy),
            (Role::Item, None) => listed(self.object(slot)),
            _ => self.object(slot),
        }
    }
}

impl fmt::Debug for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} {:?}", self.role, self.keys)?;
        self.policy.map_or(Ok(()), |policy| write!(f, " {policy}"))
    }
}

fn draw_role(random: &mut StdRng, slot: Slot) -> Role {
    let events = if random.gen_bool(0.7) { PRE } else { POST };
    match random.gen_range(0..20) {
        0 | 1 => Role::Item,
        2 | 3 => Role::Once(events),
        4 | 5 => Role::Hook(INSTALL),
        // Helm polls for two seconds when it deletes a claim.
        6 | 7 if slot != Slot::Claim => Role::Hook(events),
        8 if slot != Slot::Claim => Role::Transient(events),
        _ => Role::Object,
    }
}

fn draw_policy(random: &mut StdRng) -> Option<&'static str> {
    [Some("keep"), Some("retain")].get(random.gen_range(0..9)).copied().flatten()
}

const INSTALL: &str = "pre-install";
const PRE: &str = "pre-install,pre-upgrade";
const POST: &str = "post-install,post-upgrade";

/// Where a revision fails. The number is the hook's weight, which puts it before or after the chart's other hooks.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Failure {
    PreHook(i8),
    Wait,
    PostHook(i8),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Chart {
    /// Makes the values differ from those of every other draw.
    serial: usize,
    pub(super) failure: Option<Failure>,
    pub(super) parts: BTreeMap<Slot, Part>,
}

impl Chart {
    pub(super) fn draw(random: &mut StdRng) -> Self {
        let mut chart = Self::default();
        for slot in Slot::ALL {
            if random.gen_bool(0.6) {
                chart.parts.insert(slot, Part::draw(random, slot));
            }
        }
        chart
    }

    pub(super) fn edited(&self, random: &mut StdRng, serial: usize, failure: Option<Failure>) -> Self {
        let mut parts = self.parts.clone();
        for _ in 0..random.gen_range(1..5) {
            let slot = *Slot::ALL.choose(random).unwrap();
            let Some(part) = parts.get_mut(&slot) else {
                parts.insert(slot, Part::draw(random, slot));
                continue;
            };
            match random.gen_range(0..10) {
                0 | 1 => drop(parts.remove(&slot)),
                2 | 3 => part.role = if part.is_hook() { Role::Object } else { draw_role(random, slot) },
                4 => part.policy = draw_policy(random),
                5 => part.keys.clear(),
                6 => drop(part.keys.pop_first()),
                _ => part.set_key(random, slot),
            }
        }
        Self { serial, failure, parts }
    }

    /// The object in the manifest, which holds no hooks.
    pub(super) fn object(&self, slot: Slot) -> Option<Value> {
        self.parts.get(&slot).filter(|part| !part.is_hook()).map(|part| part.object(slot))
    }

    pub(super) fn values(&self) -> Value {
        let entry = |(&slot, part): (&Slot, &Part)| json!({"body": part.document(slot), "once": matches!(part.role, Role::Once(_))});
        let name = format!("fails-{}", self.serial);
        let failing_hook = |events, weight: i8| {
            annotated(hook(task(&name, "broken"), events), "helm.sh/hook-weight", &weight.to_string())
        };
        let failing = self.failure.map(|failure| match failure {
            Failure::PreHook(weight) => failing_hook(PRE, weight),
            Failure::PostHook(weight) => failing_hook(POST, weight),
            Failure::Wait => job(&name, "broken"),
        });
        let objects: Vec<_> = self.parts.iter().map(entry).chain(failing.map(|body| json!({"body": body}))).collect();
        json!({"serial": self.serial, "objects": objects})
    }
}
