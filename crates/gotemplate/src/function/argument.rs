//! The Rust types that stand for Go's parameter types.

use std::any::{Any, type_name};
use std::mem;
use std::ops::Deref;
use std::rc::Rc;
use std::slice::IterMut;

use crate::{Element, Error, ErrorKind, List, Map, Object, Result, Str, Type, Value};

/// The Go type of a parameter. The executor refuses an argument that Go would refuse for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parameter {
    /// `interface {}`
    Any,
    /// `bool`
    Bool,
    /// `int`
    Int,
    /// `int64`
    Int64,
    /// `uint32`, which only a literal can supply. It arrives as [`Value::Uint64`].
    Uint32,
    /// `float64`
    Float,
    /// `string`
    Str,
    /// `[]interface {}`
    List,
    /// `map[string]interface {}`
    Map,
    /// A host type, which [`Argument::from_value`] checks.
    Object,
}

impl Parameter {
    pub(crate) fn type_name(self) -> &'static str {
        match self {
            Self::Any => "interface {}",
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Int64 => "int64",
            Self::Uint32 => "uint32",
            Self::Float => "float64",
            Self::Str => "string",
            Self::List => Type::LIST.name,
            Self::Map => Type::MAP.name,
            Self::Object => "an object",
        }
    }

    /// The type's nil, if it has one.
    pub(crate) fn nil(self) -> Option<Value> {
        match self {
            Self::Any => Some(Value::Nil),
            Self::List => Some(List::nil(Type::LIST).into()),
            Self::Map => Some(Map::nil(Type::MAP).into()),
            _ => None,
        }
    }

    /// Go's assignment: the value as this type, or the value back if it does not fit.
    #[inline]
    pub(crate) fn assign(self, value: Value) -> Result<Value, Value> {
        match (self, value) {
            (Self::Any, value)
            | (Self::Bool, value @ Value::Bool(_))
            | (Self::Int, value @ Value::Int(_))
            | (Self::Int64, value @ Value::Int64(_))
            | (Self::Float, value @ Value::Float(_))
            | (Self::Str, value @ Value::Str(_))
            | (Self::Object, value @ Value::Object(_)) => Ok(value),
            (Self::List, Value::List(list)) if list.go_type().element == Element::Any => {
                Ok(list.with_type(Type::LIST).into())
            }
            (Self::Map, Value::Map(map)) if map.go_type().element == Element::Any => {
                Ok(map.with_type(Type::MAP).into())
            }
            (_, value) => Err(value),
        }
    }
}

/// A Rust type that a function may take as a parameter.
pub trait Argument: Sized {
    /// The Go type that it stands for.
    const PARAMETER: Parameter;

    /// Whether it takes all remaining arguments.
    const VARIADIC: bool = false;

    /// Converts an argument that fits [`Self::PARAMETER`].
    fn from_value(value: Value) -> Result<Self>;

    /// Takes its share of the arguments.
    #[inline]
    fn take(arguments: &mut IterMut<'_, Value>) -> Result<Self> {
        Self::from_value(arguments.next().map(mem::take).unwrap_or_default())
    }
}

/// Go's `int`, as a parameter or a result. A bare `i64` is Go's `int64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Int(pub i64);

/// A typed variadic parameter, such as `...string`. For `...interface{}`, take `&[Value]`, which allocates nothing.
#[derive(Debug)]
pub struct Rest<T>(pub Vec<T>);

impl<T> Deref for Rest<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T: Argument> Argument for Rest<T> {
    const PARAMETER: Parameter = T::PARAMETER;
    const VARIADIC: bool = true;

    fn from_value(value: Value) -> Result<Self> {
        Ok(Self(vec![T::from_value(value)?]))
    }

    fn take(arguments: &mut IterMut<'_, Value>) -> Result<Self> {
        arguments.map(|argument| T::from_value(mem::take(argument))).collect::<Result<_>>().map(Self)
    }
}

impl Argument for Value {
    const PARAMETER: Parameter = Parameter::Any;

    #[inline]
    fn from_value(value: Value) -> Result<Self> {
        Ok(value)
    }
}

macro_rules! arguments {
    ($($rust:ty: $parameter:ident, $pattern:pat => $converted:expr;)*) => {$(
        impl Argument for $rust {
            const PARAMETER: Parameter = Parameter::$parameter;

            #[inline]
            fn from_value(value: Value) -> Result<Self> {
                match value {
                    $pattern => Ok($converted),
                    other => Err(wrong_type(Self::PARAMETER.type_name(), other.type_name())),
                }
            }
        }
    )*};
}

arguments! {
    bool: Bool, Value::Bool(flag) => flag;
    Int: Int, Value::Int(number) => Int(number);
    i64: Int64, Value::Int64(number) => number;
    u32: Uint32, Value::Uint64(number) => number as u32;
    f64: Float, Value::Float(number) => number;
    Str: Str, Value::Str(text) => text;
    List: List, Value::List(list) => list;
    Map: Map, Value::Map(map) => map;
}

impl<T: Object> Argument for Rc<T> {
    const PARAMETER: Parameter = Parameter::Object;

    fn from_value(value: Value) -> Result<Self> {
        let found = value.type_name();
        let object = if let Value::Object(object) = value { (object as Rc<dyn Any>).downcast().ok() } else { None };
        object.ok_or_else(|| wrong_type(type_name::<T>().rsplit("::").next().unwrap_or_default(), found))
    }
}

#[cold]
pub(crate) fn wrong_type(expected: &str, found: &str) -> Error {
    Error::of_kind(ErrorKind::Evaluation, format!("wrong type for value; expected {expected}; got {found}"))
}
