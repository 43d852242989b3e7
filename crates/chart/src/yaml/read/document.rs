//! A parsed document as one flat list, in which an alias is only an index. Its full size is therefore known, and
//! held to the limits, before any tree is built.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use super::dialect;
use super::events::{Event, Events, Fault, Kind, Stage, Style};
use super::shortcut;
use crate::yaml::error::{Cause, Error, Position};
use crate::yaml::{MAX_BYTES, MAX_DEPTH, MAX_NODES};

/// Each repair parses the text again. This many bytes in all may be spent on that.
const REPAIR_BUDGET: usize = 16 << 20;

/// Items in the order of the text, the root first. A map's keys and values alternate.
#[derive(Default)]
pub(super) struct Document {
    pub(super) items: Vec<Item>,
    /// The text of all scalars, end to end.
    pub(super) text: String,
}

pub(super) struct Item {
    pub(super) shape: Shape,
    pub(super) position: Position,
    /// The index after this item and everything inside it.
    pub(super) end: usize,
}

pub(super) enum Shape {
    Scalar { text: Range<usize>, tag: Tag },
    List,
    Map,
    Alias { target: usize },
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tag {
    /// Unquoted and untagged, so the text decides.
    Implicit,
    Text,
    Null,
    Bool,
    Int,
    Float,
    Timestamp,
    Binary,
    Merge,
}

impl Tag {
    fn of(tag: Option<&[u8]>, style: Style) -> Self {
        let Some(tag) = tag else { return if style == Style::Plain { Self::Implicit } else { Self::Text } };
        // A lone `!` makes text of everything but the merge key, just as `!!merge` does.
        if tag == b"!" {
            return Self::Merge;
        }
        match tag.strip_prefix(b"tag:yaml.org,2002:").unwrap_or_default() {
            b"null" => Self::Null,
            b"bool" => Self::Bool,
            b"int" => Self::Int,
            b"float" => Self::Float,
            b"timestamp" => Self::Timestamp,
            b"binary" => Self::Binary,
            b"merge" => Self::Merge,
            _ => Self::Text,
        }
    }
}

impl Document {
    /// Parses the first `limit` documents of a text.
    pub(super) fn parse(text: &[u8], limit: usize) -> Result<Vec<Self>, Error> {
        if text.len() > MAX_BYTES {
            return Err(Position::START.error(Cause::TooLarge));
        }
        let mut text = dialect::prepare(text);
        if let Some(document) = Recorder::new(&text, matches!(text, Cow::Owned(_))).record_by_shortcut() {
            return Ok(vec![document]);
        }
        let mut spent = 0;
        loop {
            let fault = match Recorder::new(&text, matches!(text, Cow::Owned(_))).record(limit) {
                Ok(documents) => return Ok(documents),
                Err(Stop::Refused(error)) => return Err(error),
                Err(Stop::Fault(fault)) => fault,
            };
            spent += fault.offset + 1;
            match dialect::repair(&text, &fault) {
                Some(repaired) if spent <= REPAIR_BUDGET => text = Cow::Owned(repaired),
                _ => return Err(dialect::explain(&text, &fault)),
            }
        }
    }

    /// The indexes of the items directly inside a list or map.
    pub(super) fn children(&self, parent: usize) -> impl Iterator<Item = usize> {
        let end = self.items[parent].end;
        let inside = move |index: usize| (index < end).then_some(index);
        std::iter::successors(inside(parent + 1), move |&child| inside(self.items[child].end))
    }

    /// The item itself, or what it is an alias of.
    pub(super) fn follow(&self, index: usize) -> usize {
        match self.items[index].shape {
            Shape::Alias { target } => target,
            _ => index,
        }
    }
}

enum Stop {
    Fault(Fault),
    Refused(Error),
}

/// How much a value amounts to once its aliases are expanded.
#[derive(Clone, Copy, Default)]
struct Extent {
    nodes: usize,
    bytes: usize,
    depth: usize,
}

/// A list or map whose end has not been seen yet.
struct Open {
    index: usize,
    flow: bool,
    anchored: bool,
    total_before: Extent,
    deepest_child: usize,
}

#[derive(Default)]
struct Recorder<'a> {
    source: &'a [u8],
    has_stand_ins: bool,
    document: Document,
    open: Vec<Open>,
    anchors: HashMap<Vec<u8>, usize>,
    /// The extent of each anchored item that is complete.
    extents: HashMap<usize, Extent>,
    total: Extent,
    aliased_nodes: usize,
}

impl<'a> Recorder<'a> {
    fn new(source: &'a [u8], has_stand_ins: bool) -> Self {
        Self { source, has_stand_ins, ..Self::default() }
    }

    fn record_by_shortcut(mut self) -> Option<Document> {
        shortcut::read(self.source, &mut |event| self.add(event).ok())?;
        #[cfg(fuzzing)]
        assert_eq!(shortcut::comparison::by_shortcut(self.source), shortcut::comparison::by_libyaml(self.source));
        Some(self.document)
    }

    fn record(mut self, limit: usize) -> Result<Vec<Document>, Stop> {
        let mut events = Events::new(self.source);
        let mut documents = Vec::new();
        while documents.len() < limit {
            let event = events.next().map_err(Stop::Fault)?;
            match event.kind {
                Kind::StreamEnd => break,
                Kind::DocumentEnd => {
                    documents.push(std::mem::take(&mut self.document));
                    if documents.len() == 1 && self.source.get(event.span.end..).is_some_and(dialect::holds_no_values) {
                        break;
                    }
                    self.anchors.clear();
                    self.extents.clear();
                }
                _ => self.add(&event).map_err(Stop::Refused)?,
            }
        }
        Ok(documents)
    }

    fn add(&mut self, event: &Event) -> Result<(), Error> {
        if let Some(anchor) = event.anchor {
            self.anchors.insert(anchor.to_vec(), self.document.items.len());
        }
        match event.kind {
            Kind::Scalar { text, tag, style } => self.scalar(event, text, tag, style)?,
            Kind::Alias(name) => self.alias(name, event.position)?,
            Kind::ListStart { flow } => self.begin(event, Shape::List, flow),
            Kind::MapStart { flow } => self.begin(event, Shape::Map, flow),
            Kind::CollectionEnd => self.end(),
            Kind::DocumentStart { minor_version: Some(2..) } => {
                let (problem, advice) = ("found incompatible YAML document", "Helm reads only YAML 1.1");
                return Err(dialect::refusal(Stage::Parser, event.position, problem, advice));
            }
            _ => {}
        }
        if self.open.len() > MAX_DEPTH {
            return Err(event.position.error(Cause::TooDeep));
        }
        if self.total.nodes > MAX_NODES || self.total.bytes > MAX_BYTES {
            return Err(event.position.error(Cause::TooLarge));
        }
        Ok(())
    }

    fn push(&mut self, shape: Shape, position: Position) -> usize {
        let index = self.document.items.len();
        self.document.items.push(Item { shape, position, end: index + 1 });
        self.total.nodes += 1;
        index
    }

    fn scalar(&mut self, event: &Event, text: &[u8], tag: Option<&[u8]>, style: Style) -> Result<(), Error> {
        self.refuse_what_only_libyaml_reads(event, text, style)?;
        // Both readers have checked the encoding, and this is faster than the lossy conversion.
        let mut text = Cow::Borrowed(str::from_utf8(text).unwrap_or_default());
        if self.has_stand_ins {
            text = dialect::restore(&text).into();
        }
        let start = self.document.text.len();
        self.document.text.push_str(&text);
        self.total.bytes += text.len();
        let index =
            self.push(Shape::Scalar { text: start..start + text.len(), tag: Tag::of(tag, style) }, event.position);
        if event.anchor.is_some() {
            self.extents.insert(index, Extent { nodes: 1, bytes: text.len(), depth: 0 });
        }
        Ok(())
    }

    fn refuse_what_only_libyaml_reads(&self, event: &Event, text: &[u8], style: Style) -> Result<(), Error> {
        match (style, self.open.last()) {
            (Style::Plain, Some(open)) if open.flow && text.contains(&b'?') => {
                let problem = match self.document.items[open.index].shape {
                    Shape::List => "did not find expected ',' or ']'",
                    _ => "did not find expected ',' or '}'",
                };
                let advice = "text that holds `?` must be quoted inside `[…]` and `{…}`";
                Err(dialect::refusal(Stage::Parser, event.position, problem, advice))
            }
            (Style::DoubleQuoted, _) if self.source.get(event.span.clone()).is_some_and(dialect::has_escaped_slash) => {
                let advice = "Helm does not know the escape `\\/`; write `/`";
                Err(dialect::refusal(Stage::Scanner, event.position, "found unknown escape character", advice))
            }
            _ => Ok(()),
        }
    }

    fn alias(&mut self, name: &[u8], position: Position) -> Result<(), Error> {
        let shown = || String::from_utf8_lossy(name);
        let Some(&target) = self.anchors.get(name) else {
            let wording = format!("yaml: unknown anchor '{}' referenced", shown());
            return Err(position.error(Cause::UnknownAnchor).worded_by_helm(wording));
        };
        let Some(&extent) = self.extents.get(&target) else {
            let wording = format!("yaml: anchor '{}' value contains itself", shown());
            return Err(position.error(Cause::RecursiveAnchor).worded_by_helm(wording));
        };
        self.push(Shape::Alias { target }, position);
        self.total.nodes += extent.nodes;
        self.total.bytes += extent.bytes;
        self.aliased_nodes += extent.nodes;
        self.note_child(extent.depth);
        if self.open.len() + extent.depth > MAX_DEPTH {
            return Err(position.error(Cause::TooDeep));
        }
        if is_excessive(self.aliased_nodes, self.total.nodes) {
            return Err(position.error(Cause::ExcessiveAliasing));
        }
        Ok(())
    }

    fn begin(&mut self, event: &Event, shape: Shape, flow: bool) {
        let total_before = self.total;
        let index = self.push(shape, event.position);
        self.open.push(Open { index, flow, anchored: event.anchor.is_some(), total_before, deepest_child: 0 });
    }

    fn end(&mut self) {
        let Some(open) = self.open.pop() else { return };
        self.document.items[open.index].end = self.document.items.len();
        let depth = open.deepest_child + 1;
        self.note_child(depth);
        if open.anchored {
            let (nodes, bytes) =
                (self.total.nodes - open.total_before.nodes, self.total.bytes - open.total_before.bytes);
            self.extents.insert(open.index, Extent { nodes, bytes, depth });
        }
    }

    fn note_child(&mut self, depth: usize) {
        if let Some(parent) = self.open.last_mut() {
            parent.deepest_child = parent.deepest_child.max(depth);
        }
    }
}

/// Helm's rule: aliases may make up 99% of a document, a share that falls to 10% between 400,000 and 4,000,000 values.
fn is_excessive(aliased: usize, total: usize) -> bool {
    let progress = (total.saturating_sub(400_000) as f64 / 3_600_000.0).min(1.0);
    total > 1000 && aliased as f64 > total as f64 * (0.99 - 0.89 * progress)
}
