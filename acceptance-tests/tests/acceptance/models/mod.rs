//! Model-based tests: seeded random histories, each judged after every step.
//!
//! | Variable | Meaning |
//! |---|---|
//! | `MODEL_HISTORIES` | How many histories to run. Unset: a quick sample |
//! | `MODEL_SEED` | The seed of the first, from which the others count up. Unset: 0 |

mod lockstep;
mod moves;
mod twin;

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Result, anyhow};
use rand::SeedableRng;
use rand::rngs::StdRng;
use serde_json::{Value, json};
use testbed::Workspace;

use self::lockstep::{Outcome, Root};

/// How many histories share each run of Terraform.
const BATCH: usize = 50;
const THREADS: usize = 6;

/// One history. Each of its rounds is some steps, one apply, and a judgement.
trait Model: Send + Sized {
    const ROUNDS: usize;

    /// Writes the charts that all histories use.
    fn set_up(t: &Workspace);

    fn new(context: &mut Context) -> Self;

    /// Draws and takes the steps before an apply, and gives what to apply.
    fn prepare(&mut self, context: &mut Context) -> Result<Root>;

    fn judge(&mut self, context: &mut Context, outcome: Outcome) -> Result<()>;
}

/// What a history draws from, and what it has done.
struct Context<'a> {
    t: &'a Workspace,
    seed: u64,
    random: StdRng,
    round: usize,
    log: Vec<String>,
    /// The name of each step, and of each rare event, for the totals.
    events: Vec<String>,
    /// The model can judge no more of this history.
    is_cut_short: bool,
}

impl Context<'_> {
    /// Starts the name of each of this history's Terraform resources.
    fn prefix(&self) -> String {
        format!("h{}_", self.seed)
    }

    fn create_namespace(&self, role: &str) -> String {
        let name = format!("{}-{}-{role}", self.t.namespace(), self.seed);
        self.t.api().create("/api/v1/namespaces", &json!({"metadata": {"name": name}}));
        name
    }

    fn list(&self, kind: &str, namespace: &str) -> Vec<Value> {
        let mut list = self.t.api().get(&self.t.api().collection(kind, namespace)).expect("a list");
        serde_json::from_value(list["items"].take()).expect("a list has items")
    }

    fn note(&mut self, step: &impl Debug) {
        let text = format!("{step:?}");
        self.count(text.split([' ', '(']).next().unwrap_or_default());
        self.log.push(format!("{}. {text}", self.round + 1));
    }

    fn count(&mut self, event: &str) {
        self.events.push(event.to_owned());
    }
}

struct History<'a, M> {
    context: Context<'a>,
    model: Option<M>,
    root: Option<Root>,
    outcome: Option<Outcome>,
    failure: Option<anyhow::Error>,
}

/// Runs the histories, prints what they did in all, and fails with the seed and steps of each that failed.
fn check<M: Model>(sample: u64) {
    let number = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().expect("a number"));
    let first = number("MODEL_SEED").unwrap_or(0);
    let seeds: Vec<u64> = (first..first + number("MODEL_HISTORIES").unwrap_or(sample)).collect();
    let mut totals = BTreeMap::<String, usize>::new();
    let mut failed = Vec::new();
    for batch in seeds.chunks(BATCH) {
        let t = Workspace::new();
        M::set_up(&t);
        for History { context, failure, .. } in run::<M>(&t, batch) {
            context.events.into_iter().for_each(|event| *totals.entry(event).or_default() += 1);
            if let Some(failure) = failure {
                println!("\nSeed {} fails: {failure:#}\n  {}", context.seed, context.log.join("\n  "));
                failed.push(context.seed);
            } else if context.is_cut_short {
                println!("Seed {} is cut short:{}", context.seed, context.log.last().unwrap());
            }
        }
        println!("Seeds {first} to {} are done, and {} failed", batch[batch.len() - 1], failed.len());
    }
    println!("{totals:#?}");
    assert!(failed.is_empty(), "the seeds {failed:?} fail. Repeat one with MODEL_HISTORIES=1 MODEL_SEED={}", failed[0]);
}

fn run<'a, M: Model>(t: &'a Workspace, seeds: &[u64]) -> Vec<History<'a, M>> {
    let start = |&seed| {
        let random = StdRng::seed_from_u64(seed);
        let context = Context { t, seed, random, round: 0, log: Vec::new(), events: Vec::new(), is_cut_short: false };
        History { context, model: None, root: None, outcome: None, failure: None }
    };
    let mut histories: Vec<History<M>> = seeds.iter().map(start).collect();
    for round in 0..M::ROUNDS {
        advance(&mut histories, |history| {
            history.context.round = round;
            let model = history.model.get_or_insert_with(|| M::new(&mut history.context));
            history.root = Some(model.prepare(&mut history.context)?);
            Ok(())
        });
        let roots = histories.iter_mut().filter_map(|history| Some((history.context.prefix(), history.root.take()?)));
        let mut outcomes = lockstep::apply(t, roots.collect());
        histories.iter_mut().for_each(|history| history.outcome = outcomes.remove(&history.context.prefix()));
        advance(&mut histories, |history| {
            let outcome = history.outcome.take().expect("each root has an outcome");
            history.context.log.push(format!("   {outcome}"));
            history.model.as_mut().expect("the history has begun").judge(&mut history.context, outcome)
        });
    }
    histories
}

/// Takes a step in each history that is still going.
fn advance<M: Model>(histories: &mut [History<M>], step: impl Fn(&mut History<M>) -> Result<()> + Sync) {
    let mut going: Vec<_> =
        histories.iter_mut().filter(|it| it.failure.is_none() && !it.context.is_cut_short).collect();
    let share = going.len().div_ceil(THREADS).max(1);
    std::thread::scope(|scope| {
        for histories in going.chunks_mut(share) {
            scope.spawn(|| {
                for history in histories {
                    let result = catch_unwind(AssertUnwindSafe(|| step(history)));
                    history.failure = result.unwrap_or_else(|_| Err(anyhow!("the test panicked"))).err();
                }
            });
        }
    });
}

/// The revision and status of the last of a release's records among these Secrets.
fn last_record(secrets: &[Value], release: &str) -> Option<(usize, String)> {
    let labels = secrets.iter().map(|secret| &secret["metadata"]["labels"]);
    let records = labels.filter(|labels| labels["owner"] == "helm" && labels["name"] == release);
    records.filter_map(|it| Some((it["version"].as_str()?.parse().ok()?, it["status"].as_str()?.to_owned()))).max()
}
