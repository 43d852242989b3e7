//! Reading a template's YAML, and refusing whatever does not belong in it.

use std::collections::HashMap;

use chart::values::{Filling, Placeholders};
use chart::yaml::{Content, Entry, Node};
use serde_json::Value;

use super::error::{Cause, FormatError};
use super::inputs::{Input, Kind};
use super::{ChartEntry, Located, Template};

type Result<T> = std::result::Result<T, FormatError>;

impl Template {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let (documents, placeholders) = Placeholders::read(text, "inputs.", &|_| true).map_err(|error| {
            let line = error.line;
            Cause::Yaml(error).on_line(line)
        })?;
        let root = match documents.as_slice() {
            [] => &Node { line: 1, content: Content::Map(Vec::new()) },
            [root] => root,
            [_, second, ..] => return Err(Cause::SeveralDocuments.on_line(second.line)),
        };
        let fields = Fields::of(root, "the template", &["name", "charts", "inputs"])?;
        let reader = Reader(&placeholders);
        let name = reader.literal(fields.required_text("name")?);
        let inputs = reader.inputs(fields.list("inputs")?)?;
        let charts = reader.charts(&fields)?;
        reader.check_placeholders(&fields, &inputs)?;
        Ok(Self { name, inputs, charts, placeholders })
    }
}

pub(super) fn check_unique(what: &'static str, names: impl Iterator<Item = (String, usize)>) -> Result<()> {
    let mut seen = HashMap::new();
    for (name, line) in names {
        if let Some(first) = seen.insert(name.clone(), line) {
            return Err(Cause::Repeated { what, name, first }.on_line(line));
        }
    }
    Ok(())
}

struct Reader<'a>(&'a Placeholders);

impl Reader<'_> {
    /// A scalar with its placeholders spelled out again.
    fn literal(&self, scalar: Located) -> String {
        let spelled =
            |name: &str| Ok(Filling { value: format!("{{{{ inputs.{name} }}}}").into(), ..Filling::default() });
        self.0.fill_text(&scalar.text, &spelled).map_or(scalar.text, |(text, _)| text)
    }

    fn inputs(&self, nodes: &[Node]) -> Result<Vec<Input>> {
        let inputs = nodes.iter().map(|node| self.input(node)).collect::<Result<Vec<_>>>()?;
        let line = |node: &Node| node.get("name").unwrap_or(node).line;
        check_unique("input", inputs.iter().zip(nodes).map(|(input, node)| (input.name.clone(), line(node))))?;
        Ok(inputs)
    }

    fn input(&self, node: &Node) -> Result<Input> {
        let fields = Fields::of(node, "an input", &["name", "type", "label", "options", "default", "immutable"])?;
        let (name, kind) = (fields.required_text("name")?, fields.required_text("type")?);
        if !name.text.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-' | '.')) {
            return Err(shape("an input's name", "letters, digits, '_', '-' and '.'", name.line));
        }
        let options = fields.list("options")?.iter().map(|option| Ok(self.literal(scalar(option, "an option")?)));
        let kind_line = kind.line;
        let kind = self.literal(kind);
        let mut input = Input {
            name: name.text,
            kind: Kind::named(&kind).ok_or_else(|| Cause::UnknownType(kind).on_line(kind_line))?,
            label: fields.text("label")?.map(|label| self.literal(label)),
            options: options.collect::<Result<_>>()?,
            default: None,
            immutable: fields.flag("immutable")?,
        };
        if let Some(entry) = fields.get("options").filter(|_| input.kind != Kind::Select) {
            return Err(Cause::OptionsWithoutSelect.on_line(entry.line));
        }
        input.default = fields.get("default").map(|entry| self.default(&input, entry)).transpose()?;
        Ok(input)
    }

    fn default(&self, input: &Input, entry: &Entry) -> Result<String> {
        let text = match boolean(&entry.value) {
            Some(flag) if input.kind == Kind::Checkbox => flag.to_string(),
            _ => self.literal(scalar(&entry.value, "a default")?),
        };
        input.misfit(&text).map_or(Ok(text), |misfit| Err(Cause::BadDefault(misfit).on_line(entry.line)))
    }

    fn charts(&self, template: &Fields) -> Result<Vec<ChartEntry>> {
        let line = template.required("charts")?.line;
        let charts = template.list("charts")?.iter().map(chart).collect::<Result<Vec<_>>>()?;
        if charts.is_empty() {
            return Err(shape("\"charts\"", "a list of at least one chart", line));
        }
        check_unique("chart", charts.iter().map(|entry| (self.literal(entry.name.clone()), entry.name.line)))?;
        Ok(charts)
    }

    fn check_placeholders(&self, template: &Fields, inputs: &[Input]) -> Result<()> {
        for entry in template.entries {
            for (name, line) in self.0.used_in(&entry.value) {
                if entry.key != "charts" {
                    return Err(Cause::Misplaced(name.to_owned()).on_line(line));
                }
                if !inputs.iter().any(|input| input.name == name) {
                    return Err(Cause::Undeclared(name.to_owned()).on_line(line));
                }
            }
        }
        Ok(())
    }
}

fn chart(node: &Node) -> Result<ChartEntry> {
    let fields = Fields::of(node, "a chart", &["name", "chart", "version", "values"])?;
    let layers = match fields.get("values") {
        Some(Entry { value: only @ Node { content: Content::Map(_), .. }, .. }) => std::slice::from_ref(only),
        _ => fields.list("values")?,
    };
    let layers = layers.iter().filter(|layer| !is_null(layer)).map(|layer| match layer.content {
        Content::Map(_) => Ok(layer.clone()),
        _ => Err(shape("a layer of values", "a map", layer.line)),
    });
    Ok(ChartEntry {
        name: fields.required_text("name")?,
        chart: fields.required_text("chart")?,
        version: fields.text("version")?,
        layers: layers.collect::<Result<_>>()?,
    })
}

/// A map whose keys are all known. A key with a null value counts as absent.
struct Fields<'a> {
    owner: &'static str,
    line: usize,
    entries: &'a [Entry],
}

impl<'a> Fields<'a> {
    fn of(node: &'a Node, owner: &'static str, known: &'static [&'static str]) -> Result<Self> {
        let Content::Map(entries) = &node.content else { return Err(shape(owner, "a map", node.line)) };
        for (index, entry) in entries.iter().enumerate() {
            let key = corrected(&entry.key);
            if !known.contains(&key) {
                return Err(Cause::UnknownKey { owner, key: entry.key.clone(), known }.on_line(entry.line));
            }
            if entries[..index].iter().any(|earlier| corrected(&earlier.key) == key) {
                return Err(Cause::BothSpellings(key.to_owned()).on_line(entry.line));
            }
        }
        Ok(Self { owner, line: node.line, entries })
    }

    fn get(&self, key: &str) -> Option<&'a Entry> {
        self.entries.iter().find(|entry| corrected(&entry.key) == key && !is_null(&entry.value))
    }

    fn required(&self, key: &'static str) -> Result<&'a Entry> {
        let entry = self.get(key).filter(|entry| entry.value.text() != Some(""));
        entry.ok_or_else(|| Cause::MissingKey { owner: self.owner, key }.on_line(self.line))
    }

    fn required_text(&self, key: &'static str) -> Result<Located> {
        scalar(&self.required(key)?.value, &format!("{key:?}"))
    }

    fn text(&self, key: &str) -> Result<Option<Located>> {
        self.get(key).map(|entry| scalar(&entry.value, &format!("{key:?}"))).transpose()
    }

    fn flag(&self, key: &str) -> Result<bool> {
        self.get(key).map_or(Ok(false), |entry| {
            boolean(&entry.value).ok_or_else(|| shape(&format!("{key:?}"), "true or false", entry.line))
        })
    }

    fn list(&self, key: &str) -> Result<&'a [Node]> {
        self.get(key).map_or(Ok(&[]), |entry| match &entry.value.content {
            Content::List(items) => Ok(items),
            _ => Err(shape(&format!("{key:?}"), "a list", entry.line)),
        })
    }
}

/// Templates in use have these misspellings.
fn corrected(key: &str) -> &str {
    match key {
        "lable" => "label",
        "defualt" => "default",
        _ => key,
    }
}

fn is_null(node: &Node) -> bool {
    matches!(node.content, Content::Scalar { value: Value::Null, .. })
}

fn boolean(node: &Node) -> Option<bool> {
    if let Content::Scalar { value, .. } = &node.content { value.as_bool() } else { None }
}

/// A scalar as it was written, so that `1.10` and `007` stay what they look like.
fn scalar(node: &Node, what: &str) -> Result<Located> {
    let text = node.text().ok_or_else(|| shape(what, "text", node.line))?;
    Ok(Located { text: text.to_owned(), line: node.line })
}

fn shape(what: &str, expected: &'static str, line: usize) -> FormatError {
    Cause::Shape { what: what.to_owned(), expected }.on_line(line)
}
