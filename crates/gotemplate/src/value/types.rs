//! Go's types, as far as a template can tell them apart.

use std::any::Any;

use crate::{Function, Map, Str, Value};

/// Go's `reflect.Kind`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each variant is the Go kind of the same name")]
pub enum Kind {
    Invalid,
    Bool,
    Int,
    Int64,
    Uint8,
    Uint64,
    Float64,
    Complex128,
    String,
    Slice,
    Map,
    Struct,
    Pointer,
}

impl Kind {
    /// The name that Go prints.
    pub fn name(self) -> &'static str {
        match self {
            Self::Invalid => "invalid",
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Int64 => "int64",
            Self::Uint8 => "uint8",
            Self::Uint64 => "uint64",
            Self::Float64 => "float64",
            Self::Complex128 => "complex128",
            Self::String => "string",
            Self::Slice => "slice",
            Self::Map => "map",
            Self::Struct => "struct",
            Self::Pointer => "ptr",
        }
    }
}

/// What a slice or map type holds. It decides what a missing key gives and which parameters take the type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    /// `interface {}`
    Any,
    /// `string`
    String,
    /// `[]byte`
    Bytes,
    /// Any other type.
    Other,
}

impl Element {
    pub(crate) fn zero(self) -> Value {
        match self {
            Self::Any | Self::Other => Value::Nil,
            Self::String => Value::Str(Str::default()),
            Self::Bytes => Value::Bytes(Str::default()),
        }
    }
}

/// A Go slice type, or a map type with string keys. Declare one as a `static` or `const`.
#[derive(Debug)]
pub struct Type {
    /// The name that `%T` prints.
    pub name: &'static str,
    /// What it holds.
    pub element: Element,
    /// Finds a method by name. The method's first parameter is the receiver.
    pub methods: Option<fn(&str) -> Option<Function>>,
}

impl Type {
    /// `[]interface {}`
    pub const LIST: &Self = &Self::plain("[]interface {}", Element::Any);
    /// `[]string`
    pub const STRINGS: &Self = &Self::plain("[]string", Element::String);
    /// `[]int`
    pub const INTS: &Self = &Self::plain("[]int", Element::Other);
    /// `map[string]interface {}`
    pub const MAP: &Self = &Self::plain("map[string]interface {}", Element::Any);
    /// `map[string]string`
    pub const STRING_MAP: &Self = &Self::plain("map[string]string", Element::String);

    /// A type with no methods.
    pub const fn plain(name: &'static str, element: Element) -> Self {
        Self { name, element, methods: None }
    }
}

/// A Go struct, a pointer to one, or a named number, supplied by the host.
pub trait Object: Any {
    /// The name that `%T` prints, such as `time.Time` or `*semver.Version`.
    fn type_name(&self) -> &'static str;

    /// The fields in their order of declaration, for printing and comparing.
    fn fields(&self) -> Vec<(&'static str, Value)> {
        Vec::new()
    }

    /// One field. Override it for speed, or to add the fields of an embedded struct.
    fn field(&self, name: &str) -> Option<Value> {
        self.fields().into_iter().find_map(|(field, value)| (field == name).then_some(value))
    }

    /// Finds a method by name. Its first parameter is the receiver, as `Rc<Self>`.
    fn method(&self, _name: &str) -> Option<Function> {
        None
    }

    /// What the type's `String` method returns, if it has one.
    fn string(&self) -> Option<Str> {
        None
    }

    /// What `{{ . }}` and `.String` give. Override it where `String` needs a pointer, which functions do not get.
    fn printed(&self) -> Option<Str> {
        self.string()
    }

    /// What the type's `GoString` method returns, if it has one. `%#v` prints it.
    fn go_string(&self) -> Option<Str> {
        None
    }

    /// The number or string behind a named type such as `time.Duration`.
    fn underlying(&self) -> Option<Value> {
        None
    }

    /// What `encoding/json` sees. The default is the underlying value, or else a map of the fields.
    fn marshal(&self) -> Value {
        self.underlying().unwrap_or_else(|| self.fields().into_iter().collect::<Map>().into())
    }
}
