//! The functions that a configuration calls as `provider::helm::NAME`.

mod env_refs;
mod merge_values;

use tf_provider::schema::{Description, FunctionSchema, Parameter, Type};

pub(crate) use env_refs::EnvRefs;
pub(crate) use merge_values::MergeValues;

/// A parameter that Terraform passes only once it is wholly known, and never as null.
fn parameter(name: &str, param_type: Type, description: &str) -> Parameter {
    Parameter { name: name.into(), param_type, description: Description::markdown(description), ..Parameter::default() }
}

fn signature(parameter: Parameter, return_type: Type, summary: &str, description: &str) -> FunctionSchema {
    FunctionSchema {
        parameters: vec![parameter],
        variadic: None,
        return_type,
        summary: summary.into(),
        description: Description::markdown(description),
        deprecated: None,
    }
}
