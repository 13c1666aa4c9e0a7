//! Elementwise functions, under the names that Rust's own numbers use where the meaning is the same.

use crate::{sys, Element, Expr, Float, Inexact, Number, Source};

macro_rules! unary {
    ($($(#[$doc:meta])* $name:ident -> $result:ty = $op:ident;)*) => {$(
        $(#[$doc])*
        pub fn $name(&self) -> Expr<'a, $result> {
            self.unary(sys::$op)
        }
    )*};
}

macro_rules! binary {
    ($($(#[$doc:meta])* $name:ident -> $result:ty = $op:ident;)*) => {$(
        $(#[$doc])*
        pub fn $name(&self, other: impl Source<'a, Element = T>) -> Expr<'a, $result> {
            self.binary(sys::$op, other)
        }
    )*};
}

impl<'a, T: Element> Expr<'a, T> {
    binary! {
        /// `self == other`
        equal -> bool = IXV_EQUAL;
        /// `self != other`
        not_equal -> bool = IXV_NOT_EQUAL;
        /// `self < other`
        less -> bool = IXV_LESS;
        /// `self <= other`
        less_equal -> bool = IXV_LESS_EQUAL;
        /// `self > other`
        greater -> bool = IXV_GREATER;
        /// `self >= other`
        greater_equal -> bool = IXV_GREATER_EQUAL;
        /// The smaller of the two, or NaN if either is.
        minimum -> T = IXV_MINIMUM;
        /// The larger of the two, or NaN if either is.
        maximum -> T = IXV_MAXIMUM;
        /// Whether neither is zero.
        logical_and -> bool = IXV_LOGICAL_AND;
        /// Whether either is not zero.
        logical_or -> bool = IXV_LOGICAL_OR;
        /// Whether exactly one is zero.
        logical_xor -> bool = IXV_LOGICAL_XOR;
    }
    unary! {
        /// Whether it is zero.
        logical_not -> bool = IXV_LOGICAL_NOT;
    }
}

impl<'a, T: Number> Expr<'a, T> {
    binary! {
        /// The quotient, rounded down: -7 by 2 is -4.
        div_floor -> T = IXV_FLOOR_DIVIDE;
        /// The remainder of [`div_floor`](Self::div_floor), which has the divisor's sign.
        rem_floor -> T = IXV_FLOOR_REMAINDER;
        /// The quotient, rounded toward zero. For integers that is `/`.
        div_trunc -> T = IXV_TRUNC_DIVIDE;
        /// `self` to the power `other`. An integer to a negative power is a fault.
        pow -> T = IXV_POWER;
    }
    unary! {
        /// The absolute value.
        abs -> T::Real = IXV_ABS;
        /// -1, 0 or 1. Unlike `f64::signum`, it is zero for zero.
        sign -> T = IXV_SIGN;
        /// The real part.
        re -> T::Real = IXV_REAL;
        /// The imaginary part.
        im -> T::Real = IXV_IMAG;
        /// The complex conjugate.
        conj -> T = IXV_CONJUGATE;
    }
}

impl<'a, T: Inexact> Expr<'a, T> {
    unary! {
        /// The square root.
        sqrt -> T = IXV_SQRT;
        /// `e^self`
        exp -> T = IXV_EXP;
        /// The natural logarithm.
        ln -> T = IXV_LOG;
        /// The sine.
        sin -> T = IXV_SIN;
        /// The cosine.
        cos -> T = IXV_COS;
        /// The tangent.
        tan -> T = IXV_TAN;
        /// The hyperbolic sine.
        sinh -> T = IXV_SINH;
        /// The hyperbolic cosine.
        cosh -> T = IXV_COSH;
        /// The hyperbolic tangent.
        tanh -> T = IXV_TANH;
        /// Whether it is NaN.
        is_nan -> bool = IXV_IS_NAN;
        /// Whether it is infinite.
        is_infinite -> bool = IXV_IS_INF;
        /// Whether it is neither infinite nor NaN.
        is_finite -> bool = IXV_IS_FINITE;
    }
}

impl<'a, T: Float> Expr<'a, T> {
    binary! {
        /// The angle of the point `(other, self)`.
        atan2 -> T = IXV_ATAN2;
        /// The distance from the origin to the point `(self, other)`.
        hypot -> T = IXV_HYPOT;
        /// The magnitude of `self` with the sign of `other`.
        copysign -> T = IXV_COPYSIGN;
    }
    unary! {
        /// Rounds down.
        floor -> T = IXV_FLOOR;
        /// Rounds up.
        ceil -> T = IXV_CEIL;
        /// Rounds toward zero.
        trunc -> T = IXV_TRUNC;
        /// Rounds to the nearest integer, and a tie to the even one.
        round_ties_even -> T = IXV_ROUND;
        /// The cube root.
        cbrt -> T = IXV_CBRT;
        /// `2^self`
        exp2 -> T = IXV_EXP2;
        /// `e^self - 1`, accurate near zero.
        exp_m1 -> T = IXV_EXPM1;
        /// The logarithm to base 2.
        log2 -> T = IXV_LOG2;
        /// The logarithm to base 10.
        log10 -> T = IXV_LOG10;
        /// `ln(1 + self)`, accurate near zero.
        ln_1p -> T = IXV_LOG1P;
        /// The inverse sine.
        asin -> T = IXV_ASIN;
        /// The inverse cosine.
        acos -> T = IXV_ACOS;
        /// The inverse tangent.
        atan -> T = IXV_ATAN;
        /// The inverse hyperbolic sine.
        asinh -> T = IXV_ASINH;
        /// The inverse hyperbolic cosine.
        acosh -> T = IXV_ACOSH;
        /// The inverse hyperbolic tangent.
        atanh -> T = IXV_ATANH;
        /// The error function.
        erf -> T = IXV_ERF;
        /// `1 - erf(self)`, accurate for large values.
        erfc -> T = IXV_ERFC;
    }
}
