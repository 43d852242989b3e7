//! From an application's arguments to the releases that it should have.

use chart::values::{Body, Inputs, Layer, Secrecy};
use engine::Session;
use engine::release::{ChosenChart, Desired, Retention};
use engine::render::Spec;
use sources::Request;
use tf_provider::value::Value;

use super::model::{Arguments, Map};
use crate::arguments::{Known, ObjectArguments, Unresolved, check_release_name, helm_version, indexed, is_on, known};
use crate::problem::Problem;
use crate::resources::application_template::{Given, InputValue, Release, Template};

/// One release as it should be.
pub(super) struct Part {
    pub(super) request: Request,
    spec: Spec,
}

impl Part {
    pub(super) fn name(&self) -> &str {
        &self.spec.name
    }

    pub(super) fn namespace(&self) -> &str {
        &self.spec.namespace
    }

    pub(super) fn desired(&self, chosen: &ChosenChart) -> Desired {
        let ChosenChart { chart, unavailable, .. } = chosen.clone();
        Desired {
            spec: self.spec.clone(),
            chart,
            unavailable,
            retention: Retention::default(),
            redeploy: false,
            lint: false,
        }
    }
}

impl Arguments {
    /// The template's YAML, and the argument that gives it.
    pub(super) fn template_text(&self) -> Known<(&'static str, &str)> {
        match (known(&self.template)?, known(&self.template_revision)?) {
            (Some(text), None) => Ok(("template", text)),
            (None, Some(revision)) => Ok(("template_revision", known(&revision.template)?.map_or("", String::as_str))),
            _ => Err(Problem::invalid("template", "Give exactly one of template and template_revision.").into()),
        }
    }

    pub(super) fn template(&self) -> Known<Template> {
        let (argument, text) = self.template_text()?;
        Ok(Template::parse(text).map_err(|error| Problem::invalid(argument, error))?)
    }

    /// Both maps of inputs. A null input is not given.
    pub(super) fn given(&self) -> Known<Given> {
        let mut given = Given::new();
        for (inputs, secrecy) in [(&self.inputs, Secrecy::Plain), (&self.inputs_sensitive, Secrecy::Sensitive)] {
            for (name, text) in known(inputs)?.into_iter().flatten().filter(|(_, text)| !text.is_null()) {
                if given.insert(name.clone(), InputValue { text: text.clone().as_option(), secrecy }).is_some() {
                    let detail = format!("The input {name:?} is in both inputs and inputs_sensitive. Give it once.");
                    return Err(Problem::new("Invalid inputs", detail).into());
                }
            }
        }
        Ok(given)
    }

    /// The template's releases, for inputs that have passed its check.
    pub(super) fn filled(&self, template: &Template) -> Known<Vec<Release>> {
        let (given, (argument, _)) = (self.given()?, self.template_text()?);
        if given.values().any(|answer| answer.text.is_none()) {
            return Err(Unresolved::Unknown);
        }
        let releases = template.releases(&given).map_err(|error| Problem::invalid(argument, error))?;
        for release in &releases {
            check_release_name(argument, &Value::Value(release.name.clone()))?;
        }
        let names: Vec<_> = releases.iter().map(|release| release.name.as_str()).collect();
        for (argument, by_name) in
            [("values", &self.values), ("extra_manifests", &self.extra_manifests), ("patches", &self.patches)]
        {
            if let Some((name, _)) =
                known(by_name)?.into_iter().flatten().find(|(name, _)| !names.contains(&name.as_str()))
            {
                let detail = format!("The template has no chart named {name:?}, only {}.", names.join(", "));
                return Err(Problem::invalid(argument, detail).into());
            }
        }
        Ok(releases)
    }

    /// The releases, in the order of installation.
    pub(super) fn parts(&self, session: &Session) -> Known<Vec<Part>> {
        self.filled(&self.template()?)?.into_iter().map(|release| self.part(session, release)).collect()
    }

    /// The layers that `values` adds to the release `name`.
    pub(super) fn extra_layers(&self, name: &str) -> Known<Vec<Layer>> {
        let Some(layers) = known(&self.values)?.and_then(|values| values.get(name)) else { return Ok(Vec::new()) };
        let layer = |(index, text): (usize, &String)| {
            Layer::plain(format!("values[{name:?}][{index}]"), Body::Yaml(text.clone()))
        };
        indexed(layers).into_iter().map(|item| item.map(layer)).collect()
    }

    fn part(&self, session: &Session, Release { name, chart, version, mut layers }: Release) -> Known<Part> {
        layers.extend(self.extra_layers(&name)?);
        let of_chart = |by_name: &Map<_>| {
            Ok::<_, Unresolved>(known(by_name)?.and_then(|it| it.get(&name)).cloned().unwrap_or_default())
        };
        let objects =
            ObjectArguments { extra_manifests: of_chart(&self.extra_manifests)?, patches: of_chart(&self.patches)? };
        let spec = Spec {
            transforms: objects.transforms(&format!("[{name:?}]"))?,
            helm_version: helm_version(&self.helm_version, session)?,
            name,
            namespace: self.namespace()?.into(),
            inputs: Inputs { layers, ..Inputs::default() },
            references: Vec::new(),
            subchart_notes: true,
            skip_schema_validation: is_on(&self.skip_schema_validation)?,
        };
        Ok(Part { request: Request { version: version.unwrap_or_default(), ..self.source(chart)? }, spec })
    }

    fn source(&self, chart: String) -> Known<Request> {
        if let Some((alias, name)) = chart.split_once('/')
            && let Some(url) = known(&self.repositories)?.and_then(|repositories| repositories.get(alias))
            && let Some(url) = known(url)?
        {
            return Ok(Request { repository: url.clone(), chart: name.into(), ..Request::default() });
        }
        Ok(Request { chart, ..Request::default() })
    }
}
