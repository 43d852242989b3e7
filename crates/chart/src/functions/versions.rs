//! `semver`, `semverCompare`, and the methods of a version.

use std::cmp::Ordering;
use std::rc::Rc;

use gotemplate::{Error, Function, Functions, Int, Object, Result, Str, Value};

use crate::HelmVersion;
use crate::semver::{Constraint, Version};

// The limits of Helm 4's library.
const MAX_VERSION_BYTES: usize = 256;
const MAX_CONSTRAINT_BYTES: usize = 512;
const MAX_ALTERNATIVES: usize = 32;

pub(super) fn register(functions: &mut Functions, helm_version: HelmVersion) {
    let is_limited = helm_version.behavior().parses_strictly;
    functions.add("semver", move |text: Str| {
        parse(&text, is_limited).map(|version| Value::object(Semver { version, is_pointer: true }))
    });
    functions.add("semverCompare", move |constraint: Str, version: Str| -> Result<bool> {
        Ok(parse_constraint(&constraint.to_text(), is_limited)?.matches(&parse(&version, is_limited)?))
    });
}

fn parse(text: &Str, is_limited: bool) -> Result<Version> {
    if is_limited && text.len() > MAX_VERSION_BYTES {
        return Err(Error::new(format!("a version is limited to {MAX_VERSION_BYTES} bytes")));
    }
    Version::parse(&text.to_text()).map_err(Error::new)
}

fn parse_constraint(text: &str, is_limited: bool) -> Result<Constraint> {
    if is_limited && (text.len() > MAX_CONSTRAINT_BYTES || text.split("||").count() > MAX_ALTERNATIVES) {
        let limits = format!("{MAX_CONSTRAINT_BYTES} bytes and {MAX_ALTERNATIVES} alternatives");
        return Err(Error::new(format!("a constraint is limited to {limits}")));
    }
    Constraint::parse(text).map_err(Error::new)
}

/// What `deepCopy` makes of a version. It skips private fields, and a version has no others.
pub(super) fn blank_copy(value: &Value) -> Option<Value> {
    let is_pointer = value.as_object::<Semver>()?.is_pointer;
    Some(Value::object(Semver { version: Version::parse("0.0.0").ok()?, is_pointer }))
}

struct Semver {
    version: Version,
    /// `semver` gives a pointer. The methods that derive a version give a plain struct, which cannot be compared.
    is_pointer: bool,
}

impl Semver {
    fn numbers(&self) -> [u64; 3] {
        [self.version.major(), self.version.minor(), self.version.patch()]
    }

    fn derive(&self, numbers: [u64; 3], prerelease: &str, metadata: &str) -> Result<Value> {
        let version = self.version.with(numbers, prerelease, metadata).map_err(Error::new)?;
        Ok(Value::object(Self { version, is_pointer: false }))
    }

    fn increment(&self, position: usize) -> Result<Value> {
        let mut numbers = self.numbers();
        // The patch after a prerelease is its release.
        if position < 2 || self.version.prerelease().is_empty() {
            numbers[position] = numbers[position].wrapping_add(1);
        }
        numbers[position + 1..].fill(0);
        self.derive(numbers, "", "")
    }

    fn compare(&self, other: &Self) -> Result<Ordering> {
        match other.is_pointer {
            true => Ok(self.version.cmp(&other.version)),
            false => Err(Error::new("wrong type for value; expected *semver.Version; got semver.Version")),
        }
    }

    fn pointer_method(name: &str) -> Option<Function> {
        let test =
            |holds: fn(Ordering) -> bool| Function::new(move |a: Rc<Self>, b: Rc<Self>| a.compare(&b).map(holds));
        Some(match name {
            "Original" => Function::new(|this: Rc<Self>| this.version.original().to_owned()),
            "Compare" => Function::new(|a: Rc<Self>, b: Rc<Self>| a.compare(&b).map(|order| Int(order as i64))),
            "Equal" => test(Ordering::is_eq),
            "LessThan" => test(Ordering::is_lt),
            "LessThanEqual" => test(Ordering::is_le),
            "GreaterThan" => test(Ordering::is_gt),
            "GreaterThanEqual" => test(Ordering::is_ge),
            _ => return None,
        })
    }
}

impl Object for Semver {
    fn type_name(&self) -> &'static str {
        if self.is_pointer { "*semver.Version" } else { "semver.Version" }
    }

    fn fields(&self) -> Vec<(&'static str, Value)> {
        let version = &self.version;
        let numbers = ["major", "minor", "patch"].into_iter().zip(self.numbers().map(Value::from));
        let texts = [("pre", version.prerelease()), ("metadata", version.metadata()), ("original", version.original())];
        numbers.chain(texts.map(|(name, text)| (name, text.into()))).collect()
    }

    /// All of them are private.
    fn field(&self, _name: &str) -> Option<Value> {
        None
    }

    fn method(&self, name: &str) -> Option<Function> {
        Some(match name {
            "Major" => Function::new(|this: Rc<Self>| this.version.major()),
            "Minor" => Function::new(|this: Rc<Self>| this.version.minor()),
            "Patch" => Function::new(|this: Rc<Self>| this.version.patch()),
            "Prerelease" => Function::new(|this: Rc<Self>| this.version.prerelease().to_owned()),
            "Metadata" => Function::new(|this: Rc<Self>| this.version.metadata().to_owned()),
            "IncMajor" => Function::new(|this: Rc<Self>| this.increment(0)),
            "IncMinor" => Function::new(|this: Rc<Self>| this.increment(1)),
            "IncPatch" => Function::new(|this: Rc<Self>| this.increment(2)),
            "SetPrerelease" => Function::new(|this: Rc<Self>, text: Str| {
                this.derive(this.numbers(), &text.to_text(), this.version.metadata())
            }),
            "SetMetadata" => Function::new(|this: Rc<Self>, text: Str| {
                this.derive(this.numbers(), this.version.prerelease(), &text.to_text())
            }),
            "Value" => Function::new(|this: Rc<Self>| this.version.to_string()),
            "MarshalText" => Function::new(|this: Rc<Self>| Value::Bytes(this.version.to_string().into())),
            "MarshalJSON" => Function::new(|this: Rc<Self>| Value::Bytes(format!("\"{}\"", this.version).into())),
            _ => return Self::pointer_method(name).filter(|_| self.is_pointer),
        })
    }

    fn string(&self) -> Option<Str> {
        Some(self.version.to_string().into())
    }

    fn marshal(&self) -> Value {
        self.version.to_string().into()
    }
}
