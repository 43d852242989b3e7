//! Runs templates.

mod budget;
mod call;
mod control;
mod expression;
mod frame;
mod missing;

use std::any::{Any, type_name};
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use crate::error::quote_briefly;
use crate::limits::{MAX_CALL_DEPTH, exceeded};
use crate::template::Runnable;
use crate::{Error, ErrorKind, Functions, Result, Str, Template, TemplateSet, Value};
use budget::Budget;
use frame::{Frame, Scratch};

/// How much source text the cache of parsed texts may hold before it starts afresh.
const MAX_CACHED_TEXT_BYTES: usize = 8 << 20;

/// Most named templates print less than this, and so never grow their buffer.
const USUAL_OUTPUT_BYTES: usize = 256;

/// One render. Functions receive it to reach the host's state and to run other templates.
///
/// The [`limits`](crate::limits) apply to all that it runs, taken together. Make it on a thread that has
/// [`STACK_BYTES`](crate::limits::STACK_BYTES) of stack.
pub struct Executor {
    templates: Arc<TemplateSet>,
    functions: &'static Functions,
    states: Vec<Rc<dyn Any>>,
    recursion_limit: usize,
    budget: Budget,
    /// The address of each body that `execute` has in progress.
    running: RefCell<Vec<usize>>,
    /// The data of the outermost template, in which a missing value's path is looked for.
    root: RefCell<Value>,
    /// The texts in progress that define templates, innermost last.
    overlays: RefCell<Vec<Rc<Template>>>,
    parsed_texts: RefCell<ParsedTexts>,
    spare_scratch: RefCell<Vec<Scratch>>,
}

#[derive(Default)]
struct ParsedTexts {
    by_text: foldhash::HashMap<Str, Rc<Template>>,
    bytes: usize,
}

impl Executor {
    /// Starts a render with Go's `missingkey=zero`. `functions` serves [`Executor::execute_text`].
    pub fn new(templates: Arc<TemplateSet>, functions: &'static Functions) -> Self {
        Self {
            templates,
            functions,
            states: Vec::new(),
            recursion_limit: MAX_CALL_DEPTH,
            budget: Budget::new(),
            running: RefCell::default(),
            root: RefCell::default(),
            overlays: RefCell::default(),
            parsed_texts: RefCell::default(),
            spare_scratch: RefCell::default(),
        }
    }

    /// Attaches host state, one value of each type, for functions to find.
    pub fn with_state<T: Any>(mut self, state: Rc<T>) -> Self {
        self.states.insert(0, state);
        self
    }

    /// Limits how many calls of one template through [`Executor::execute`] may be in progress at once.
    pub fn with_recursion_limit(self, calls: usize) -> Self {
        Self { recursion_limit: calls, ..self }
    }

    /// The attached state of type `T`; an error if there is none.
    pub fn state<T: Any>(&self) -> Result<&T> {
        let state = self.states.iter().find_map(|state| state.downcast_ref());
        state.ok_or_else(|| Error::new(format!("this render has no {}", type_name::<T>())))
    }

    /// Runs the template of this name.
    pub fn execute(&self, name: impl AsRef<[u8]>, dot: Value) -> Result<Vec<u8>> {
        let name = name.as_ref();
        self.with_template(name, |template| {
            self.enter_named(name, template)?;
            let output = self.capture(template, dot);
            self.running.borrow_mut().pop();
            output
        })
    }

    /// Parses and runs `text`. Its `define`s hide the set's until it ends. Each text is parsed once.
    pub fn execute_text(&self, text: &Str, dot: Value) -> Result<Vec<u8>> {
        if !memchr::memchr_iter(b'{', text).any(|at| text.get(at + 1) == Some(&b'{')) {
            return Ok(text.to_vec());
        }
        let template = self.parse_text(text)?;
        if !template.has_definitions() {
            return self.capture(template.unnamed_body(), dot);
        }
        self.overlays.borrow_mut().push(Rc::clone(&template));
        let output = self.capture(template.unnamed_body(), dot);
        self.overlays.borrow_mut().pop();
        output
    }

    fn parse_text(&self, text: &Str) -> Result<Rc<Template>> {
        let mut cache = self.parsed_texts.borrow_mut();
        if let Some(template) = cache.by_text.get(text) {
            return Ok(Rc::clone(template));
        }
        self.budget.spend(text.len() / 4)?;
        let template = Rc::new(Template::parse_as(None, text.as_bytes().into(), self.functions)?);
        if cache.bytes > MAX_CACHED_TEXT_BYTES {
            *cache = ParsedTexts::default();
        }
        cache.bytes += text.len();
        cache.by_text.insert(text.clone(), Rc::clone(&template));
        Ok(template)
    }

    fn enter_named(&self, name: &[u8], template: Runnable<'_>) -> Result<()> {
        let address = std::ptr::from_ref(template.body).addr();
        let mut running = self.running.borrow_mut();
        let limit = self.recursion_limit;
        if running.len() >= limit && running.iter().filter(|&&other| other == address).count() >= limit {
            let name = quote_briefly(name);
            return Err(exceeded(format!("template {name} includes itself more than the limit of {limit} deep")));
        }
        running.push(address);
        Ok(())
    }

    /// Finds a template by name and hands it to `run`.
    fn with_template<T>(&self, name: &[u8], run: impl FnOnce(Runnable<'_>) -> Result<T>) -> Result<T> {
        let in_set = self.templates.find(name);
        let overlay = self.overlay_defining(name, in_set.is_none());
        match overlay.as_ref().and_then(|overlay| overlay.definition(name)).or(in_set) {
            Some(template) => run(template),
            None => Err(Error::of_kind(ErrorKind::Evaluation, format!("template {} not defined", quote_briefly(name)))),
        }
    }

    /// The innermost text in progress that defines `name`. A blank definition counts only as a last resort.
    fn overlay_defining(&self, name: &[u8], accept_blank: bool) -> Option<Rc<Template>> {
        let overlays = self.overlays.borrow();
        let defines =
            |overlay: &Template, blank| overlay.definition(name).is_some_and(|found| found.body.blank == blank);
        let filled = overlays.iter().rfind(|overlay| defines(overlay, false));
        filled.or_else(|| overlays.iter().find(|overlay| accept_blank && defines(overlay, true))).cloned()
    }

    /// Runs a template into a buffer of its own.
    fn capture(&self, template: Runnable<'_>, dot: Value) -> Result<Vec<u8>> {
        let outermost = self.budget.is_idle();
        if outermost {
            self.root.replace(dot.clone());
        }
        let mut output = Vec::with_capacity(USUAL_OUTPUT_BYTES);
        let outcome = self.run(template, (!dot.is_nil()).then_some(dot), &mut output);
        if outermost {
            self.root.take();
        } else {
            // From here the text is a value, and counts as one.
            self.budget.release_output(output.len());
        }
        outcome.map(|()| output)
    }

    fn run(&self, template: Runnable<'_>, dot: Option<Value>, output: &mut Vec<u8>) -> Result<()> {
        self.budget.enter_call(template.body.slots)?;
        let scratch = self.spare_scratch.borrow_mut().pop().unwrap_or_default();
        let (outcome, scratch) = Frame::run(self, template, dot, output, scratch);
        self.spare_scratch.borrow_mut().push(scratch);
        self.budget.leave_call();
        outcome
    }
}
