//! Arrow's format strings, and the Rust types that hold their values.

use crate::{sys, Code, Element, Error, Integer, Number, Result, F16};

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
    ($($type:ty = $format:literal),*) => {
        $(impl Primitive for $type {
            const FORMAT: &'static str = $format;
        })*

        impl Primitive for isize {
            const FORMAT: &'static str = if Self::DTYPE == sys::IXV_I64 { "l" } else { "i" };
        }

        impl Primitive for usize {
            const FORMAT: &'static str = if Self::DTYPE == sys::IXV_U64 { "L" } else { "I" };
        }

        fn dtype_of(format: &str) -> Option<i32> {
            match format {
                $($format => Some(<$type>::DTYPE),)*
                "tdD" | "tts" | "ttm" | "tiM" => Some(sys::IXV_I32),
                "tdm" | "ttu" | "ttn" | "tDs" | "tDm" | "tDu" | "tDn" => Some(sys::IXV_I64),
                _ => matches!(format.get(..4)?, "tss:" | "tsm:" | "tsu:" | "tsn:").then_some(sys::IXV_I64),
            }
        }
    };
}

primitives!(
    i8 = "c",
    u8 = "C",
    i16 = "s",
    u16 = "S",
    i32 = "i",
    u32 = "I",
    i64 = "l",
    u64 = "L",
    F16 = "e",
    f32 = "f",
    f64 = "g"
);

/// The bytes of a value that has no Rust type.
fn width_of(format: &str) -> Option<usize> {
    match format.split_once(':').unwrap_or((format, "")) {
        ("tiD", "") => Some(8),
        ("tin", "") => Some(16),
        ("w", bytes) => bytes.parse().ok(),
        ("d", decimal) => decimal.split(',').nth(2).unwrap_or("128").parse().ok().map(|bits: usize| bits / 8),
        _ => None,
    }
}

/// How the values of a format are stored. Slices of a table's buffers rely on it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Layout {
    Null,
    Struct,
    Bits,
    /// Numbers of this dtype. Dates, times and durations are integers.
    Numbers(i32),
    /// This many bytes for each row.
    Bytes(usize),
    /// Offsets of that dtype into bytes.
    Text {
        offsets: i32,
        is_utf8: bool,
    },
    Unknown,
}

impl Layout {
    pub fn of(format: &str) -> Self {
        match format {
            "n" => Self::Null,
            "+s" => Self::Struct,
            "b" => Self::Bits,
            "u" | "z" => Self::Text { offsets: sys::IXV_I32, is_utf8: format == "u" },
            "U" | "Z" => Self::Text { offsets: sys::IXV_I64, is_utf8: format == "U" },
            _ => dtype_of(format)
                .map(Self::Numbers)
                .or(width_of(format).map(Self::Bytes))
                .unwrap_or(Self::Unknown),
        }
    }
}

/// The error for a format that does not hold what the caller gave or asked for.
pub(crate) fn mismatch(format: &str, what: &str) -> Error {
    Error::new(Code::Type, format!("the format {format:?} does not hold {what}"))
}

/// Refuses to take the bytes of `T` for another type's values or offsets. The library refuses the formats
/// that have neither.
pub(crate) fn require_stored_as<T: Primitive>(format: &str) -> Result<()> {
    match Layout::of(format) {
        Layout::Numbers(dtype) | Layout::Text { offsets: dtype, .. } if dtype != T::DTYPE => {}
        Layout::Bits if T::DTYPE != sys::IXV_U8 => {}
        _ => return Ok(()),
    }
    Err(mismatch(format, &format!("a buffer of {}", std::any::type_name::<T>())))
}
