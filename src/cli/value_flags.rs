//! The flags that give values, with the meaning and the order that they have in Helm.

use std::fs::File;
use std::io::{self, Read};

use anyhow::{Context, Result, ensure};
use chart::values::{Body, Environment, EnvironmentFile, Inputs, Interpret, Layer, SetKind, split_assignments};

#[derive(clap::Args)]
#[command(next_help_heading = "Values")]
pub(super) struct ValueFlags {
    /// A YAML file of values, or `-` for standard input. Later files win
    #[arg(short = 'f', long = "values", value_name = "FILE", value_delimiter = ',')]
    files: Vec<String>,
    /// Set JSON values: `a={"b":1},c=[2]`
    #[arg(long, value_name = "NAME=JSON")]
    set_json: Vec<String>,
    /// Set values: `a.b=1,c={x,y}`
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<String>,
    /// Set values as text
    #[arg(long, value_name = "NAME=VALUE")]
    set_string: Vec<String>,
    /// Set values to the text of files
    #[arg(long, value_name = "NAME=FILE")]
    set_file: Vec<String>,
    /// Set one value to text that is left untouched
    #[arg(long, value_name = "NAME=TEXT")]
    set_literal: Vec<String>,
    /// The environment whose entries fill `{{ .Values.NAME }}` [default: default]
    #[arg(short, long, value_name = "NAME")]
    environment: Option<String>,
    /// A file of values by environment, whose `source` entries read this process's variables. Later files win
    #[arg(long, value_name = "FILE")]
    env_values: Vec<String>,
    /// Which strings are Go templates: `off`, `layers` (those in your values) or `all` (the chart's defaults too)
    #[arg(long, value_name = "MODE", default_value = "off")]
    interpret: Interpret,
}

impl ValueFlags {
    /// Reads the files that the flags name.
    pub(super) fn inputs(&self) -> Result<Inputs> {
        let mut layers = Vec::new();
        for file in &self.files {
            layers.push(Layer::plain(label_of(file), Body::Yaml(read(file)?)));
        }
        for (label, line) in labelled("--set-json", &self.set_json) {
            // Helm 4 also takes a whole object.
            layers.push(if line.trim_start().starts_with('{') {
                let object: serde_json::Value = serde_json::from_str(line).with_context(|| label.clone())?;
                Layer::plain(label, Body::Yaml(chart::yaml::write(&object)))
            } else {
                set_flag(&label, line, SetKind::Json)
            });
        }
        let lines = [("--set", &self.set, SetKind::Auto), ("--set-string", &self.set_string, SetKind::String)];
        for (flag, lines, kind) in lines {
            layers.extend(labelled(flag, lines).map(|(label, line)| set_flag(&label, line, kind)));
        }
        for (label, line) in labelled("--set-file", &self.set_file) {
            if !line.contains('=') {
                layers.push(set_flag(&label, line, SetKind::String));
                continue;
            }
            for (path, file) in split_assignments(line).with_context(|| label.clone())? {
                layers.push(verbatim(&label, path.to_string(), read(&file)?));
            }
        }
        for (label, line) in labelled("--set-literal", &self.set_literal) {
            layers.push(match line.split_once('=') {
                // Helm knows no escapes in these names.
                Some((name, value)) => verbatim(&label, name.replace('\\', r"\\"), value.into()),
                None => set_flag(&label, line, SetKind::String),
            });
        }
        Ok(Inputs { layers, environment: self.environment()?, interpret: self.interpret, sensitive_paths: Vec::new() })
    }

    fn environment(&self) -> Result<Option<Environment>> {
        if self.environment.is_none() && self.env_values.is_empty() {
            return Ok(None);
        }
        let file = |file: &String| Ok(EnvironmentFile { label: label_of(file), text: read(file)? });
        let variables =
            std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        Ok(Some(Environment {
            name: self.environment.as_deref().unwrap_or(Environment::DEFAULT).into(),
            files: self.env_values.iter().map(file).collect::<Result<_>>()?,
            variables: variables.collect(),
        }))
    }
}

/// The uses of a flag that are not empty, named `--set[0]` and on.
fn labelled<'a>(flag: &'a str, lines: &'a [String]) -> impl Iterator<Item = (String, &'a String)> {
    let lines = lines.iter().enumerate().filter(|(_, line)| !line.is_empty());
    lines.map(move |(index, line)| (format!("{flag}[{index}]"), line))
}

/// Helm takes some lines without `=` under every flag: `a[0]` sets an empty list.
fn set_flag(label: &str, line: &str, kind: SetKind) -> Layer {
    Layer::plain(label, Body::SetFlag { line: line.into(), kind })
}

fn verbatim(label: &str, name: String, value: String) -> Layer {
    Layer::plain(label, Body::Set { name, value, kind: SetKind::Verbatim })
}

fn label_of(file: &str) -> String {
    if file == "-" { "standard input" } else { file }.to_owned()
}

fn read(file: &str) -> Result<String> {
    let limit = chart::yaml::MAX_BYTES + 1;
    let bounded = |source: &mut dyn Read| io::read_to_string(source.take(limit as u64));
    let text =
        if file == "-" { bounded(&mut io::stdin()) } else { File::open(file).and_then(|mut file| bounded(&mut file)) };
    let text = text.with_context(|| format!("cannot read {}", label_of(file)))?;
    ensure!(text.len() < limit, "{} is larger than the limit of {} MiB", label_of(file), limit >> 20);
    Ok(text)
}
