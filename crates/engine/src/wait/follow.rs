//! Turns watches into verdicts, with as few requests as the user's rights allow.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use futures::stream::{self, BoxStream, SelectAll, StreamExt};
use serde_json::Value;

use super::verdict::{Goal, Verdict};
use super::workloads;
use crate::json::text;
use crate::kube::{Cluster, Error, Event, Query, Reason};
use crate::manifest::{ObjectId, pod_selector};

/// With more objects of one kind in one namespace than this, one watch of the whole kind is cheaper.
const SINGLE_WATCHES: usize = 8;
/// How often objects are read for a user who may get them but not list them.
const POLL_EVERY: Duration = Duration::from_secs(1);

/// The latest news of one object.
pub(super) struct Report<'a> {
    pub(super) id: &'a ObjectId,
    pub(super) verdict: Verdict,
    /// The object as last seen, or null.
    pub(super) live: Value,
}

impl<'a> Report<'a> {
    pub(super) fn unseen(id: &'a ObjectId) -> Self {
        Self { id, verdict: Verdict::Pending("the cluster has not answered yet".into()), live: Value::Null }
    }
}

type Reports<'a> = BoxStream<'a, Result<Vec<Report<'a>>, Error>>;

/// Reports on each object at once, and again whenever it changes.
pub(super) fn all<'a>(cluster: &'a Cluster, ids: Vec<&'a ObjectId>, goal: Goal<'a>) -> SelectAll<Reports<'a>> {
    let mut kinds: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for id in ids {
        kinds.entry((&id.api_version, &id.kind, &id.namespace)).or_default().push(id);
    }
    let mut streams = SelectAll::new();
    for ((api_version, kind, namespace), ids) in kinds {
        // A cluster's definitions run to many megabytes.
        if ids.len() > SINGLE_WATCHES && kind != "CustomResourceDefinition" {
            streams.push(Follower::start(cluster, Query::new(api_version, kind, namespace), &ids, goal));
        } else {
            streams.extend(ids.iter().map(|&id| Follower::start(cluster, Query::object(id), &[id], goal)));
        }
    }
    streams
}

/// One watch, and the objects that it is for.
struct Follower<'a> {
    cluster: &'a Cluster,
    goal: Goal<'a>,
    by_name: HashMap<&'a str, &'a ObjectId>,
    /// `None` once the user has turned out not to be allowed to list.
    watch: Option<BoxStream<'static, Result<Event, Error>>>,
}

impl<'a> Follower<'a> {
    fn start(cluster: &'a Cluster, query: Query, ids: &[&'a ObjectId], goal: Goal<'a>) -> Reports<'a> {
        let by_name = ids.iter().map(|&id| (id.name.as_str(), id)).collect();
        let follower = Self { cluster, goal, by_name, watch: Some(cluster.watch(query)) };
        let reports = stream::try_unfold(follower, |mut follower| async move {
            if follower.by_name.is_empty() {
                return Ok(None);
            }
            let event = follower.next_event().await?;
            Ok(Some((follower.judge(event).await?, follower)))
        });
        reports.boxed()
    }

    async fn next_event(&mut self) -> Result<Event, Error> {
        match &mut self.watch {
            Some(watch) => match watch.next().await {
                Some(Err(error)) if error.is_absent() || error.is(Reason::Forbidden) => self.watch = None,
                Some(event) => return event,
                None => self.watch = None,
            },
            None => tokio::time::sleep(POLL_EVERY).await,
        }
        let mut found = Vec::new();
        for id in self.by_name.values() {
            found.extend(self.cluster.get(id).await?);
        }
        Ok(Event::Listed(found))
    }

    async fn judge(&mut self, event: Event) -> Result<Vec<Report<'a>>, Error> {
        let goal = self.goal;
        let absent = |id: &'a ObjectId, last: Option<Value>| Report {
            id,
            verdict: goal.judge_absent(id, last.as_ref()),
            live: last.unwrap_or_default(),
        };
        let mut reports = Vec::new();
        let present = match event {
            Event::Listed(objects) => {
                let mut missing = self.by_name.clone();
                for live in &objects {
                    missing.remove(name(live));
                }
                reports.extend(missing.into_values().map(|id| absent(id, None)));
                objects
            }
            Event::Changed(live) => vec![live],
            Event::Deleted(last) => {
                reports.extend(self.by_name.get(name(&last)).map(|&id| absent(id, Some(last))));
                Vec::new()
            }
        };
        for live in present {
            if let Some(&id) = self.by_name.get(name(&live)) {
                reports.push(Report { id, verdict: verdict(self.cluster, goal, id, &live).await?, live });
            }
        }
        for report in &reports {
            if report.verdict == Verdict::Met && !goal.can_relapse(&report.id.kind) {
                self.by_name.remove(report.id.name.as_str());
            }
        }
        Ok(reports)
    }
}

async fn verdict(cluster: &Cluster, goal: Goal<'_>, id: &ObjectId, live: &Value) -> Result<Verdict, Error> {
    if matches!(goal, Goal::Ready(rules) if rules.needs_replica_sets(id, live)) {
        let query = Query::new("apps/v1", "ReplicaSet", &id.namespace).labels(pod_selector(live));
        match cluster.list(&query).await {
            Ok(sets) => return Ok(workloads::deployment(live, Some(&sets))),
            // The Deployment's own status settles it a little later, when the old pods are gone.
            Err(error) if error.is(Reason::Forbidden) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(goal.judge(id, live))
}

pub(super) fn name(live: &Value) -> &str {
    text(&live["metadata"]["name"])
}
