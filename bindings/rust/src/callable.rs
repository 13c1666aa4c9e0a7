//! What an operation can call: a [`Functor`] or [`BoundFunctor`], a reference to one, or a closure.

use std::marker::PhantomData;

use crate::functor::Routine;
use crate::{BoundFunctor, Functor, Result};

/// Something that an operation calls in the way `Use`, until that operation returns.
pub trait Lend<Use> {
    /// The result may point to `self`, which must stay where it is, unused, while the library can call it.
    fn lend(&mut self) -> Result<Routine>;
}

/// Something that an expression can call for `'a`.
pub trait Keep<'a, Operands, R> {
    fn keep(self) -> Result<Routine>;
}

pub struct Changing<T>(PhantomData<T>);
pub struct Visiting<T>(PhantomData<T>);
pub struct Counting<const N: usize>;
pub struct Pairing<T, R>(PhantomData<(T, R)>);

macro_rules! uses {
    ($($(#[$attribute:meta])* $name:ident[$($parameter:tt)*][$($argument:tt)*]: $sealed:path;)*) => {$(
        $(#[$attribute])*
        ///
        /// A [`Functor`] or [`BoundFunctor`], or a reference to one, runs on any queue. A closure runs on a
        /// CPU queue, on the calling thread, and needs its parameters' types written out. If it panics, the
        /// operation stops and the call that ran it resumes the panic.
        pub trait $name<$($parameter)*>: $sealed {}

        impl<$($parameter)*, F: $sealed> $name<$($argument)*> for F {}
    )*};
}

uses! {
    /// `void f(T *x)`, or `FnMut(&mut T)`.
    ChangeFn[T][T]: Lend<Changing<T>>;
    /// `void f(T x)`, or `FnMut(T)`.
    VisitFn[T][T]: Lend<Visiting<T>>;
    /// `void f(int64_t i, int64_t j, ...)`, or `FnMut([i64; N])`.
    BulkFn[const N: usize][N]: Lend<Counting<N>>;
    /// `R f(T a, T b)`, or `FnMut(T, T) -> R`.
    PairFn[T, R][T, R]: Lend<Pairing<T, R>>;
    /// `R f(A a, B b, ...)`, or `Fn(A, B, ...) -> R + Copy + 'a`, where `Operands` is `(A, B, ...)`. An
    /// expression may be dropped after its borrows end, so it can keep no closure with a destructor. Give it
    /// a reference to one that is not `Copy`.
    MapFn['a, Operands, R]['a, Operands, R]: Keep<'a, Operands, R>;
}

macro_rules! compiled {
    ($([$($life:lifetime)?] [$($state:ident)?] $type:ty;)*) => {$(
        compiled!(@lend [$($life,)? $($state: ?Sized,)? T] Changing<T>, $type);
        compiled!(@lend [$($life,)? $($state: ?Sized,)? T] Visiting<T>, $type);
        compiled!(@lend [$($life,)? $($state: ?Sized,)? const N: usize] Counting<N>, $type);
        compiled!(@lend [$($life,)? $($state: ?Sized,)? T, R] Pairing<T, R>, $type);

        impl<'a, $($life: 'a,)? $($state: ?Sized,)? Operands, R> Keep<'a, Operands, R> for $type {
            fn keep(self) -> Result<Routine> {
                Ok(self.routine.clone())
            }
        }
    )*};
    (@lend [$($parameter:tt)*] $use:ty, $type:ty) => {
        impl<$($parameter)*> Lend<$use> for $type {
            fn lend(&mut self) -> Result<Routine> {
                Ok(self.routine.clone())
            }
        }
    };
}

compiled! {
    [] [S] Functor<S>;
    [] [S] &Functor<S>;
    ['b] [] BoundFunctor<'b>;
    ['b] [] &BoundFunctor<'b>;
}
