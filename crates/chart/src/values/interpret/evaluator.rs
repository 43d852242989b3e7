//! Runs each expression once, on demand, and follows what it reads.

use std::cell::{OnceCell, RefCell};
use std::rc::{Rc, Weak};

use gotemplate::{Executor, Map, Type, Value};
use sha2::{Digest, Sha256};

use super::expression::{Computed, Expression, Name, Role};
use super::failure::{self, Reason};
use super::functions::FUNCTIONS;
use super::node::{Content, Entries, Node};
use super::output::{self, OutputReader};
use super::taint::Taint;
use super::{Outcome, view};
use crate::functions::Entropy;
use crate::render::{Stage, Trace, VALUES, drop_no_value};
use crate::values::tree::Tree;
use crate::values::{Cause, Context, Error, Secrecy};

/// `.Values` keeps its methods, but under the name of a plain map, which is all that `dig` accepts.
static ROOT_TYPE: Type = Type { name: Type::MAP.name, element: VALUES.element, methods: VALUES.methods };

pub(super) struct Evaluator {
    root: Rc<Node>,
    labels: Vec<String>,
    executor: Executor,
    /// What expressions see as `.`, apart from `.Values`.
    scope: Map,
    trace: Rc<Trace>,
    entropy: Rc<Entropy>,
    seed: [u8; 32],
    has_cluster: bool,
    outputs: OutputReader,
    /// The expressions in progress, innermost last.
    runs: RefCell<Vec<Run>>,
    used: RefCell<Used>,
    /// The first failure. Views cannot return one, so they give nothing from then on and it is reported at the end.
    failure: OnceCell<Error>,
}

#[derive(Default)]
struct Used {
    seed: bool,
    lookup: bool,
}

/// An expression in progress.
struct Run {
    expression: Rc<Expression>,
    /// That of the values that it has read, except through `copy`.
    taint: Taint,
    looked_up: bool,
    last_container: Option<Rc<Node>>,
    copy: Option<Copied>,
}

/// A map or list of the values that was handed to `preserveType` unchanged.
struct Copied {
    envelope: String,
    tree: Tree,
    taint: Taint,
}

impl Evaluator {
    pub(super) fn new(
        root: Rc<Node>,
        values: &serde_json::Value,
        labels: &[String],
        context: &Context,
    ) -> Result<Rc<Self>, Error> {
        let entropy = Entropy::system().at(context.now);
        let entropy = Rc::new(if context.repeatable { entropy.repeatable() } else { entropy });
        let Stage { executor, scope, trace, .. } =
            Stage::new(context.chart, values, context.options, &FUNCTIONS, Rc::clone(&entropy))
                .map_err(|error| Cause::Chart(error.to_string()))?;
        hide_subchart_values(&scope);
        Ok(Rc::new_cyclic(|this: &Weak<Self>| Self {
            root,
            labels: labels.to_vec(),
            executor: executor.with_state(Rc::new(Weak::clone(this))),
            scope,
            trace,
            entropy,
            seed: context.seed.map_or_else(rand::random, |seed| Sha256::digest(seed).into()),
            has_cluster: context.options.lookup.is_some(),
            outputs: OutputReader::default(),
            runs: RefCell::default(),
            used: RefCell::default(),
            failure: OnceCell::new(),
        }))
    }

    /// The evaluator that a function is running under.
    pub(super) fn of(executor: &Executor) -> gotemplate::Result<Rc<Self>> {
        executor.state::<Weak<Self>>()?.upgrade().ok_or_else(|| "the values are no longer being interpreted".into())
    }

    pub(super) fn run(self: Rc<Self>) -> Result<Outcome, Error> {
        // Keys go first: one may land on a key that exists, and readers should see what the two become.
        self.visit(&self.root, Role::Key);
        self.visit(&self.root, Role::Value);
        match (self.failure.get(), self.root.to_tree()) {
            (None, Some(tree)) => {
                let Used { seed: used_seed, lookup: used_lookup } = self.used.take();
                Ok(Outcome { tree, used_seed, used_lookup })
            }
            (Some(failure), _) => Err(failure.clone()),
            (None, None) => unreachable!("the root is a map"),
        }
    }

    fn visit(self: &Rc<Self>, node: &Node, role: Role) {
        match (&node.content, role) {
            (Content::Map(entries), Role::Key) => self.name_entries(entries),
            (Content::Computed(expression), Role::Value) => drop(self.read(expression)),
            _ => {}
        }
        node.children().iter().for_each(|child| self.visit(child, role));
    }

    /// Evaluates the keys of a map. A key is not in its map while it is being evaluated.
    pub(super) fn name_entries(self: &Rc<Self>, entries: &Entries) {
        let next = || entries.unnamed.borrow_mut().pop_front();
        while let Some((key, node)) = next() {
            let Some(Computed { value, taint, .. }) = self.read(&key) else { return };
            entries.key_taint.update(|known| known.and(*taint));
            if let Some(serde_json::Value::String(name)) = value {
                entries.add(name.clone(), node);
            }
        }
    }

    /// The result of an expression, on behalf of the one in progress. `None` after any failure.
    pub(super) fn read<'e>(self: &Rc<Self>, expression: &'e Rc<Expression>) -> Option<&'e Computed> {
        if expression.result.get().is_none() && self.failure.get().is_none() {
            match if expression.running.get() { Err(self.cycle(expression)) } else { self.evaluate(expression) } {
                Ok(result) => drop(expression.result.set(result)),
                Err(reason) => drop(self.failure.get_or_init(|| failure::describe(expression, reason, &self.labels))),
            }
        }
        let result = expression.result.get().filter(|_| self.failure.get().is_none())?;
        self.note_taint(result.taint);
        Some(result)
    }

    fn cycle(&self, expression: &Rc<Expression>) -> Reason {
        let runs = self.runs.borrow();
        let members = runs.iter().map(|run| &run.expression).skip_while(|other| !Rc::ptr_eq(other, expression));
        Reason::Cycle(members.chain([expression]).map(|member| member.path.clone()).collect())
    }

    fn evaluate(self: &Rc<Self>, expression: &Rc<Expression>) -> Result<Computed, Reason> {
        let (output, run) = self.execute(expression);
        let from_cluster = run.looked_up && self.has_cluster;
        let own = run.taint.and(secret_if(from_cluster));
        let copied = run.copy.as_ref().map(|copy| copy.taint).unwrap_or_default();
        let taint = own.and(copied);
        let output = output.map_err(|error| {
            // A lookup that fails has brought nothing from the cluster, and its cause is worth seeing.
            let held = if error.function() == Some("lookup") { run.taint.and(copied) } else { taint };
            Reason::Template { error, held_secret: held.is_secret() }
        })?;
        let output = String::from_utf8_lossy(&output);
        let mut value = self.outputs.read(&output, expression.path.steps().len())?;
        if expression.role == Role::Key {
            if taint.is_secret() && expression.path.steps().len() == 1 {
                return Err(Reason::SecretTopKey);
            }
            value = value.map(output::as_key).transpose()?;
        }
        let copy = run.copy.filter(|copy| copy.envelope == output.trim()).map(|mut copy| {
            own.mark(&mut copy.tree);
            Box::new(copy.tree)
        });
        Ok(Computed { value, taint, copy })
    }

    /// Runs the template, and gives its output and the record of what it read.
    fn execute(self: &Rc<Self>, expression: &Rc<Expression>) -> (gotemplate::Result<Vec<u8>>, Run) {
        self.note_trace();
        let (taint, last_container, copy) = (expression.taint, None, None);
        self.runs.borrow_mut().push(Run {
            expression: Rc::clone(expression),
            taint,
            looked_up: false,
            last_container,
            copy,
        });
        expression.running.set(true);

        let dot = self.scope.shallow_copy().with_type(self.scope.go_type());
        dot.insert("Values", self.values());
        let text = expression.text.as_str().into();
        let (output, usage) =
            self.entropy.scoped(self.seed_of(expression), || self.executor.execute_text(&text, dot.into()));

        self.note_taint(Taint { volatile: usage.clock, ..secret_if(usage.random) });
        self.note_trace();
        self.used.borrow_mut().seed |= usage.random;
        expression.running.set(false);
        (output.map(drop_no_value), self.runs.borrow_mut().pop().expect("it was pushed above"))
    }

    /// Each place has randomness of its own, so that editing one value never changes another.
    fn seed_of(&self, expression: &Expression) -> [u8; 32] {
        let role = [u8::from(expression.role == Role::Key)];
        Sha256::new()
            .chain_update(self.seed)
            .chain_update(role)
            .chain_update(expression.path.to_string())
            .finalize()
            .into()
    }

    /// A new view of all the values.
    pub(super) fn values(self: &Rc<Self>) -> Map {
        let root = view::read(self, &self.root);
        root.as_ref().and_then(Value::as_map).cloned().unwrap_or_default().with_type(&ROOT_TYPE)
    }

    /// Runs `encode`, which reads a whole value into an envelope. If that is a part of the values as it stands, the
    /// part's own marks are kept, so that a copy of a map with one secret in it is not all secret.
    pub(super) fn preserve(&self, encode: impl FnOnce() -> gotemplate::Result<String>) -> gotemplate::Result<String> {
        let before = self.with_run(|run| (run.taint, run.last_container.clone()));
        let envelope = encode()?;
        let Some((before, Some(node))) = before else { return Ok(envelope) };
        self.with_run(|run| {
            let tree = (run.taint != before && run.copy.is_none()).then(|| node.to_tree()).flatten();
            if let Some(tree) = tree.filter(|tree| output::envelope(&tree.to_value()) == envelope) {
                run.copy = Some(Copied { envelope: envelope.clone(), tree, taint: run.taint });
                run.taint = before;
            }
        });
        Ok(envelope)
    }

    pub(super) fn current_unit(&self) -> Option<Name> {
        self.with_run(|run| run.expression.unit.clone())?
    }

    pub(super) fn note_taint(&self, taint: Taint) {
        if taint != Taint::default() {
            self.with_run(|run| run.taint = run.taint.and(taint));
        }
    }

    pub(super) fn note_container(&self, node: &Rc<Node>) {
        self.with_run(|run| run.last_container = Some(Rc::clone(node)).filter(|node| !Rc::ptr_eq(node, &self.root)));
    }

    /// Credits the expression in progress with what was read of the cluster and the release since the last call.
    fn note_trace(&self) {
        let read = self.trace.take();
        self.used.borrow_mut().lookup |= read.lookup;
        self.with_run(|run| {
            run.looked_up |= read.lookup;
            run.taint.volatile |= read.revision;
        });
    }

    fn with_run<T>(&self, change: impl FnOnce(&mut Run) -> T) -> Option<T> {
        self.runs.borrow_mut().last_mut().map(change)
    }
}

fn secret_if(secret: bool) -> Taint {
    Taint { secrecy: if secret { Secrecy::Sensitive } else { Secrecy::Plain }, volatile: false }
}

/// `.Subcharts.NAME.Values` would give values that are neither interpreted nor followed. `.Values.NAME` has them.
fn hide_subchart_values(scope: &Map) {
    scope.remove("Values");
    let subcharts = scope.get("Subcharts");
    for (_, subchart) in subcharts.as_ref().and_then(Value::as_map).map(Map::entries).unwrap_or_default() {
        subchart.as_map().into_iter().for_each(hide_subchart_values);
    }
}
