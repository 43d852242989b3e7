//! `object_drift` and `ignore_fields`.

use engine::drift::{Drift, IgnoredField};
use serde::{Deserialize, Serialize};
use tf_provider::Diagnostics;
use tf_provider::value::Value;
use tfplugin::schema::{Named, Text, list_of, optional};

use super::{Known, known, parse_each};
use crate::problem::Problem;

/// The most lines of drift that a warning repeats; the attribute has them all.
const LINES_SHOWN: usize = 20;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct DriftArguments {
    object_drift: Value<String>,
    ignore_fields: Value<Vec<Value<String>>>,
}

/// What `object_drift` says.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ObjectDrift {
    Warn,
    Correct,
    Off,
}

impl DriftArguments {
    #[rustfmt::skip]
    pub(crate) fn schema(default: &str) -> [Named; 2] {
        [
            optional("object_drift", Text, &format!("What to do about live objects that were edited or deleted: `warn`, `correct` or `off`. Default {default}.")),
            optional("ignore_fields", list_of(Text), "Fields that are not object drift, such as `Deployment/web:spec.replicas`. `*` matches any name."),
        ]
    }

    pub(crate) fn mode(&self, default: ObjectDrift) -> Known<ObjectDrift> {
        match known(&self.object_drift)?.map(String::as_str) {
            None => Ok(default),
            Some("warn") => Ok(ObjectDrift::Warn),
            Some("correct") => Ok(ObjectDrift::Correct),
            Some("off") => Ok(ObjectDrift::Off),
            Some(other) => {
                let detail = format!("object_drift must be \"warn\", \"correct\" or \"off\", not {other:?}.");
                Err(Problem::invalid("object_drift", detail).into())
            }
        }
    }

    pub(crate) fn ignored_fields(&self) -> Known<Vec<IgnoredField>> {
        parse_each("ignore_fields", &self.ignore_fields)
    }

    /// The fields to leave alone, if drift is corrected.
    pub(crate) fn correction(&self, default: ObjectDrift) -> Known<Option<Vec<IgnoredField>>> {
        (self.mode(default)? == ObjectDrift::Correct).then(|| self.ignored_fields()).transpose()
    }
}

impl ObjectDrift {
    /// Warns of what a refresh of a release found.
    pub(crate) fn report(self, diags: &mut Diagnostics, (namespace, name): (&str, &str), drift: &Drift) {
        let name = format!("{namespace}/{name}");
        if !drift.unreadable.is_empty() {
            Problem::new(format!("Cannot check all objects of {name} for drift"), drift.unreadable.join("\n"))
                .warn(diags);
        }
        if !drift.lines.is_empty() && self == Self::Warn {
            let advice = "The next upgrade restores what the chart sets. Set object_drift = \"correct\" to do so at once, or list in \
                 ignore_fields what something else owns.";
            let detail = format!("{}\n\n{advice}", engine::abridged(&drift.lines, LINES_SHOWN).join("\n"));
            Problem::new(format!("Objects of {name} were changed outside Terraform"), detail).warn(diags);
        }
    }
}
