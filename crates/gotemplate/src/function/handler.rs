//! Turns Rust signatures into Go ones, so that arguments are converted in one place.

use crate::{Argument, Executor, Parameter, Result, Value};

/// What a function may return: anything that converts to a [`Value`], or a [`Result`] of that.
pub trait Outcome {
    /// The function's result.
    fn into_result(self) -> Result<Value>;
}

impl<T: Into<Value>> Outcome for T {
    #[inline]
    fn into_result(self) -> Result<Value> {
        Ok(self.into())
    }
}

impl<T: Into<Value>> Outcome for Result<T> {
    #[inline]
    fn into_result(self) -> Result<Value> {
        self.map(Into::into)
    }
}

/// A Rust function that templates can call. Its parameters are, in order: optionally `&Executor`, up to eight
/// [`Argument`]s, and optionally `&[Value]` for `...interface{}`. It returns an [`Outcome`].
pub trait Handler<Signature>: Send + Sync + 'static {
    #[doc(hidden)]
    const PARAMETERS: &'static [Parameter];
    #[doc(hidden)]
    const VARIADIC: bool;
    #[doc(hidden)]
    fn call(&self, executor: &Executor, arguments: &mut [Value]) -> Result<Value>;
}

/// Implements one shape of signature. The array in `Signature` only tells the shapes apart.
macro_rules! handler {
    ($shape:literal, [$($executor:ident)?], [$($argument:ident)*], [$($rest:ident)?]) => {
        impl<F, R, $($argument),*> Handler<([(); $shape], R, $($argument),*)> for F
        where
            F: Fn($(&$executor,)? $($argument,)* $(&[$rest])?) -> R + Send + Sync + 'static,
            R: Outcome,
            $($argument: Argument,)*
        {
            const PARAMETERS: &'static [Parameter] = &[$($argument::PARAMETER,)* $(<$rest>::PARAMETER)?];
            const VARIADIC: bool = false $(|| $argument::VARIADIC)* $(|| !<$rest>::VARIADIC)?;

            #[inline]
            #[allow(unused_variables, unused_mut, reason = "some shapes take no executor or no arguments")]
            fn call(&self, executor: &Executor, arguments: &mut [Value]) -> Result<Value> {
                let mut arguments = arguments.iter_mut();
                self(
                    $(executor as &$executor,)?
                    $($argument::take(&mut arguments)?,)*
                    $(arguments.into_slice() as &[$rest])?
                )
                .into_result()
            }
        }
    };
}

macro_rules! handlers {
    ($([$($argument:ident)*])*) => {$(
        handler!(0, [], [$($argument)*], []);
        handler!(1, [], [$($argument)*], [Value]);
        handler!(2, [Executor], [$($argument)*], []);
        handler!(3, [Executor], [$($argument)*], [Value]);
    )*};
}

handlers!([] [A] [A B] [A B C] [A B C D] [A B C D E] [A B C D E G] [A B C D E G H] [A B C D E G H I]);
