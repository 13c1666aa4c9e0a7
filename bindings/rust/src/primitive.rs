//! The Rust types that hold a column's numbers and offsets.

use crate::{sys, Element, Integer, Number, F16};

/// A number that Arrow has a type for: the integers, [`F16`], `f32` and `f64`. Any bits are a valid one.
pub trait Primitive: Number {
    /// That type's format string.
    const FORMAT: &'static str;
}

/// The type of the offsets of strings and binary values: `i32`, or `i64` for Arrow's large types.
pub trait Offset: Primitive + Integer + Into<i64> {}

impl Offset for i32 {}
impl Offset for i64 {}

macro_rules! primitives {
    ($($type:ty = $format:expr;)*) => {
        $(impl Primitive for $type {
            const FORMAT: &'static str = $format;
        })*
    };
}

primitives! {
    i8 = "c";
    u8 = "C";
    i16 = "s";
    u16 = "S";
    i32 = "i";
    u32 = "I";
    i64 = "l";
    u64 = "L";
    isize = if Self::DTYPE == sys::IXV_I64 { "l" } else { "i" };
    usize = if Self::DTYPE == sys::IXV_U64 { "L" } else { "I" };
    F16 = "e";
    f32 = "f";
    f64 = "g";
}
