//! The values that templates work on.

mod convert;
mod deep;
mod entries;
mod list;
mod map;
mod text;
mod types;
mod walk;

use std::any::Any;
use std::fmt;
use std::rc::Rc;

pub use list::{LazyList, List};
pub use map::{LazyMap, Map};
pub(crate) use text::ShortText;
pub use text::Str;
pub use types::{Element, Kind, Object, Type};
pub use walk::Walk;

use crate::{Result, format};

/// A Go value. Cloning is cheap, and a value stays on the thread that made it.
#[derive(Clone, Default)]
// With a whole word for the tag, a value moves as aligned words. Otherwise the processor stalls on most moves.
#[repr(u64)]
pub enum Value {
    /// An untyped nil. Typed ones are [`List::nil`] and [`Map::nil`].
    #[default]
    Nil,
    /// `bool`
    Bool(bool),
    /// `int`, the type of a whole number written in a template.
    Int(i64),
    /// `int64`
    Int64(i64),
    /// `uint8`, which indexing a string gives.
    Uint8(u8),
    /// `uint64`
    Uint64(u64),
    /// `float64`
    Float(f64),
    /// `complex128`, as its real and imaginary parts.
    Complex(f64, f64),
    /// `string`
    Str(Str),
    /// `[]byte`
    Bytes(Str),
    /// Any other slice.
    List(List),
    /// A map with string keys.
    Map(Map),
    /// A struct, a pointer to one, or a named number.
    Object(Rc<dyn Object>),
}

impl Value {
    /// Wraps a host object.
    pub fn object(object: impl Object) -> Self {
        Self::Object(Rc::new(object))
    }

    /// The name that `%T` prints.
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Nil => "<nil>",
            Self::Bytes(_) => "[]uint8",
            Self::List(list) => list.go_type().name,
            Self::Map(map) => map.go_type().name,
            Self::Object(object) => object.type_name(),
            _ => self.kind().name(),
        }
    }

    /// The value's `reflect.Kind`.
    pub fn kind(&self) -> Kind {
        match self {
            Self::Nil => Kind::Invalid,
            Self::Bool(_) => Kind::Bool,
            Self::Int(_) => Kind::Int,
            Self::Int64(_) => Kind::Int64,
            Self::Uint8(_) => Kind::Uint8,
            Self::Uint64(_) => Kind::Uint64,
            Self::Float(_) => Kind::Float64,
            Self::Complex(..) => Kind::Complex128,
            Self::Str(_) => Kind::String,
            Self::Bytes(_) | Self::List(_) => Kind::Slice,
            Self::Map(_) => Kind::Map,
            Self::Object(object) => match object.underlying() {
                Some(underlying) => underlying.kind(),
                None if object.type_name().starts_with('*') => Kind::Pointer,
                None => Kind::Struct,
            },
        }
    }

    /// Whether `if` takes the value as true.
    #[inline]
    pub fn is_true(&self) -> bool {
        match self {
            Self::Nil => false,
            Self::Bool(flag) => *flag,
            Self::Int(number) | Self::Int64(number) => *number != 0,
            Self::Uint8(number) => *number != 0,
            Self::Uint64(number) => *number != 0,
            Self::Float(number) => *number != 0.0,
            Self::Complex(real, imaginary) => *real != 0.0 || *imaginary != 0.0,
            Self::Str(text) | Self::Bytes(text) => !text.is_empty(),
            Self::List(list) => list.count() > 0,
            Self::Map(map) => !map.is_empty(),
            Self::Object(object) => object.underlying().is_none_or(|underlying| underlying.is_true()),
        }
    }

    /// Whether this is the untyped nil.
    pub fn is_nil(&self) -> bool {
        matches!(self, Self::Nil)
    }

    /// The string, if this is one.
    pub fn as_str(&self) -> Option<&Str> {
        if let Self::Str(text) = self { Some(text) } else { None }
    }

    /// The list, if this is one.
    pub fn as_list(&self) -> Option<&List> {
        if let Self::List(list) = self { Some(list) } else { None }
    }

    /// The map, if this is one.
    pub fn as_map(&self) -> Option<&Map> {
        if let Self::Map(map) = self { Some(map) } else { None }
    }

    /// The host object, if this is one of type `T`.
    pub fn as_object<T: Object>(&self) -> Option<&T> {
        let Self::Object(object) = self else { return None };
        (object.as_ref() as &dyn Any).downcast_ref()
    }

    /// The number behind a named type, or else the value itself.
    pub(crate) fn underlying(&self) -> Self {
        let named = if let Self::Object(object) = self { object.underlying() } else { None };
        named.unwrap_or_else(|| self.clone())
    }

    pub(crate) fn as_integer(&self) -> Option<i128> {
        match *self {
            Self::Int(number) | Self::Int64(number) => Some(number.into()),
            Self::Uint8(number) => Some(number.into()),
            Self::Uint64(number) => Some(number.into()),
            _ => None,
        }
    }

    pub(crate) fn is_container(&self) -> bool {
        matches!(self, Self::Map(_) | Self::List(_))
    }

    /// The value as `%v` prints it.
    pub fn to_str(&self) -> Result<Str> {
        if let Self::Str(text) = self {
            return Ok(text.clone());
        }
        let mut text = Vec::new();
        format::write_value(&mut text, self)?;
        Ok(text.into())
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.to_str() {
            Ok(text) => write!(formatter, "{}({text})", self.type_name()),
            Err(error) => write!(formatter, "{}({error})", self.type_name()),
        }
    }
}
