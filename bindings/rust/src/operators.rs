//! Rust's operators, which build lazy expressions. A [`ViewMut`](crate::ViewMut) has none: `+=` could not
//! return a fault.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Rem, Shl, Shr, Sub};

use crate::{sys, Array, Bf16, Bits, Complex, Expr, Integer, Number, Source, F16};

/// Calls `$each!(arguments, left)` for every type that can start an expression.
macro_rules! for_operands {
    ($each:ident!($($argument:tt)*), $element:ty) => {
        $each!($($argument)*, Expr<'a, $element>);
        $each!($($argument)*, &Expr<'a, $element>);
        $each!($($argument)*, &'a Array<$element>);
    };
}

macro_rules! unary {
    ($trait:ident::$method:ident, $bound:ident, $op:expr, $operand:ty) => {
        impl<'a, T: $bound> $trait for $operand {
            type Output = Expr<'a, T>;

            fn $method(self) -> Expr<'a, T> {
                Source::<'a>::into_expr(self).unary($op)
            }
        }
    };
}

macro_rules! binary {
    ($trait:ident::$method:ident, $bound:ident, $op:expr, $left:ty) => {
        impl<'a, T: $bound, S: Source<'a, Element = T>> $trait<S> for $left {
            type Output = Expr<'a, T>;

            fn $method(self, other: S) -> Expr<'a, T> {
                Source::<'a>::into_expr(self).binary($op, other)
            }
        }
    };
}

/// The orphan rule forbids one implementation for every scalar on the left.
macro_rules! scalar_first {
    ($trait:ident::$method:ident, $scalar:ty, $right:ty) => {
        impl<'a> $trait<$right> for $scalar {
            type Output = Expr<'a, $scalar>;

            fn $method(self, other: $right) -> Expr<'a, $scalar> {
                $trait::$method(crate::array(self), other)
            }
        }
    };
}

macro_rules! operator {
    ($trait:ident::$method:ident, Number, $op:expr) => {
        operator!($trait::$method, Number, $op; F16, Bf16, f32, f64, Complex<f32>, Complex<f64>);
    };
    ($trait:ident::$method:ident, Bits, $op:expr) => {
        operator!($trait::$method, Bits, $op; bool);
    };
    ($trait:ident::$method:ident, $bound:ident, $op:expr $(; $($other:ty),*)?) => {
        for_operands!(binary!($trait::$method, $bound, $op), T);
        operator!(@scalars $trait::$method, i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);
        $(operator!(@scalars $trait::$method, $($other),*);)?
    };
    (@scalars $trait:ident::$method:ident, $($scalar:ty),*) => {
        $(for_operands!(scalar_first!($trait::$method, $scalar), $scalar);)*
    };
}

operator!(Add::add, Number, sys::IXV_ADD);
operator!(Sub::sub, Number, sys::IXV_SUBTRACT);
operator!(Mul::mul, Number, sys::IXV_MULTIPLY);
operator!(Div::div, Number, T::DIVIDE);
operator!(Rem::rem, Number, sys::IXV_TRUNC_REMAINDER);
operator!(BitAnd::bitand, Bits, sys::IXV_AND);
operator!(BitOr::bitor, Bits, sys::IXV_OR);
operator!(BitXor::bitxor, Bits, sys::IXV_XOR);
operator!(Shl::shl, Integer, sys::IXV_SHIFT_LEFT);
operator!(Shr::shr, Integer, sys::IXV_SHIFT_RIGHT);
for_operands!(unary!(Neg::neg, Number, sys::IXV_NEGATE), T);
for_operands!(unary!(Not::not, Bits, sys::IXV_NOT), T);
