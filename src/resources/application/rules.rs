//! What can be refused from the arguments, with no chart and no cluster.

use chart::values::Secrecy;
use tf_provider::Diagnostics;
use tf_provider::value::Value;

use super::model::Arguments;
use crate::arguments::{Known, UntilKnown, check_namespace, count, known, parse_helm_version};
use crate::problem::{Problem, Report};
use crate::resources::application_template::{Given, Template};

/// The rules for a configuration by itself. Every faulty input is reported.
pub(super) fn check_alone(diags: &mut Diagnostics, arguments: &Arguments) -> Option<()> {
    for check in [
        check_namespace(&arguments.namespace),
        count("timeout", &arguments.timeout).map(drop),
        count("max_history", &arguments.max_history).map(drop),
        arguments.object_drift().map(drop),
        arguments.drift.ignored_fields().map(drop),
        arguments.recreated_kinds().map(drop),
        parse_helm_version(&arguments.helm_version).map(drop),
        check_layers(arguments),
    ] {
        check.until_known().report(diags);
    }
    let template = arguments.template().until_known().report(diags)?;
    if let Some((template, given)) = template.zip(arguments.given().until_known().report(diags)?) {
        for error in template.check(&given) {
            input_problem(&given, error.name(), &error).fail(diags);
        }
        if diags.errors.is_empty() {
            arguments.filled(&template).until_known().report(diags);
        }
    }
    diags.errors.is_empty().then_some(())
}

/// The rules for going from `prior`, which a new application lacks, to `arguments`.
pub(super) fn check_change(diags: &mut Diagnostics, prior: Option<&Arguments>, arguments: &Arguments) -> Option<()> {
    check_enabled(prior, arguments).until_known().report(diags);
    // An import knows no template.
    if let Some(prior) = prior.filter(|prior| prior.template_text().is_ok()) {
        check_immutable(prior, arguments).until_known().report(diags);
    }
    diags.errors.is_empty().then_some(())
}

fn check_layers(arguments: &Arguments) -> Known<()> {
    for name in known(&arguments.values)?.into_iter().flat_map(|values| values.keys()) {
        for layer in arguments.extra_layers(name).until_known()?.into_iter().flatten() {
            layer.check(false).map_err(|error| Problem::invalid("values", error))?;
        }
    }
    Ok(())
}

fn check_enabled(prior: Option<&Arguments>, arguments: &Arguments) -> Known<()> {
    let Some(revision) =
        known(&arguments.template_revision)?.filter(|revision| revision.enabled == Value::Value(false))
    else {
        return Ok(());
    };
    let current = prior.and_then(|prior| prior.template_revision.as_ref_option());
    if current.is_some_and(|current| current.revision == revision.revision && current.template == revision.template) {
        return Ok(());
    }
    let number = count("template_revision", &revision.revision)?.unwrap_or_default();
    let detail = format!(
        "Revision {number} of the template is disabled, so no application can be deployed from it or switched to it. \
         Choose an enabled revision."
    );
    Err(Problem::invalid("template_revision", detail).into())
}

fn check_immutable(prior: &Arguments, arguments: &Arguments) -> Known<()> {
    let effective =
        |template: &Template, arguments: &Arguments| arguments.given().map(|given| template.effective(&given));
    let template = arguments.template()?;
    let (before, after) = (effective(&prior.template()?, prior)?, effective(&template, arguments)?);
    for input in template.inputs.iter().filter(|input| input.immutable) {
        let text = |answers: &Given| answers.get(&input.name).and_then(|answer| answer.text.clone());
        if text(&before).zip(text(&after)).is_some_and(|(before, after)| before != after) {
            let detail = format!(
                "The input {:?} is immutable: it cannot change after the first deploy, nor through a new default. \
                 Give it the value that it was deployed with, or destroy the application and deploy it anew.",
                input.name
            );
            return Err(input_problem(&arguments.given()?, &input.name, detail).into());
        }
    }
    Ok(())
}

/// Terraform prints the lines that a diagnostic points at, so none points at `inputs_sensitive`.
fn input_problem(given: &Given, name: &str, detail: impl std::fmt::Display) -> Problem {
    match given.get(name) {
        Some(answer) if answer.secrecy == Secrecy::Plain => Problem::invalid("inputs", detail),
        _ => Problem::new("Invalid inputs", detail),
    }
}
