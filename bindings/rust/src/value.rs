//! Single values, on their way into a column or out of a row.

use std::{ptr, slice, str};

use crate::layout::Layout;
use crate::{sys, Code, Error, Offset, Primitive, Result, Table, F16};

/// What one row holds. A date, time or duration is its integer, and a dictionary's index is the value that
/// it selects.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// A null of any type.
    Null,
    /// A bool.
    Bool(bool),
    /// A signed integer of any width.
    Int(i64),
    /// An unsigned integer of any width.
    UInt(u64),
    /// A half-precision float.
    F16(F16),
    /// A single-precision float.
    F32(f32),
    /// A double-precision float.
    F64(f64),
    /// A string.
    String(String),
    /// A binary value, or the bytes of a decimal or of an interval of several parts.
    Bytes(Vec<u8>),
    /// The name and value of each column.
    Struct(Vec<(String, Value)>),
}

impl Value {
    /// The value of a struct's first column with that name.
    pub fn field(&self, name: &str) -> Option<&Self> {
        let Self::Struct(fields) = self else { return None };
        fields.iter().find(|(own, _)| own == name).map(|(_, value)| value)
    }

    /// That of what `ixv_table_read_row` gave for `row`, where a dictionary has just the row's value.
    pub(crate) fn of(table: &Table<'_>, row: usize) -> Result<Self> {
        if table.null_count() == Some(1) {
            return Ok(Self::Null);
        }
        if let Some(dictionary) = table.dictionary()? {
            return Self::of(&dictionary, row);
        }
        Ok(match table.layout() {
            Layout::Struct => {
                let field = |column: Table<'_>| Ok((column.name(), Self::of(&column, row)?));
                Self::Struct(table.columns()?.into_iter().map(field).collect::<Result<_>>()?)
            }
            Layout::Bits => Self::Bool(table.as_bits()?.get(0) == Some(true)),
            Layout::Numbers(sys::IXV_I8) => Self::Int(table.as_slice::<i8>()?[0].into()),
            Layout::Numbers(sys::IXV_I16) => Self::Int(table.as_slice::<i16>()?[0].into()),
            Layout::Numbers(sys::IXV_I32) => Self::Int(table.as_slice::<i32>()?[0].into()),
            Layout::Numbers(sys::IXV_I64) => Self::Int(table.as_slice()?[0]),
            Layout::Numbers(sys::IXV_U8) => Self::UInt(table.as_slice::<u8>()?[0].into()),
            Layout::Numbers(sys::IXV_U16) => Self::UInt(table.as_slice::<u16>()?[0].into()),
            Layout::Numbers(sys::IXV_U32) => Self::UInt(table.as_slice::<u32>()?[0].into()),
            Layout::Numbers(sys::IXV_U64) => Self::UInt(table.as_slice()?[0]),
            Layout::Numbers(sys::IXV_F16) => Self::F16(table.as_slice()?[0]),
            Layout::Numbers(sys::IXV_F32) => Self::F32(table.as_slice()?[0]),
            Layout::Numbers(sys::IXV_F64) => Self::F64(table.as_slice()?[0]),
            Layout::Bytes(_) => Self::Bytes(table.as_bytes()?.to_vec()),
            Layout::Text { offsets: sys::IXV_I32, is_utf8 } => Self::of_text::<i32>(table, is_utf8, row)?,
            Layout::Text { is_utf8, .. } => Self::of_text::<i64>(table, is_utf8, row)?,
            _ => return Err(table.lacks("a value that this crate knows")),
        })
    }

    fn of_text<O: Offset>(table: &Table<'_>, is_utf8: bool, row: usize) -> Result<Self> {
        let bytes = table.texts::<O>()?.next().unwrap_or_default();
        Ok(if is_utf8 { Self::String(decode(bytes, row)?.into()) } else { Self::Bytes(bytes.into()) })
    }
}

pub(crate) fn decode(bytes: &[u8], row: usize) -> Result<&str> {
    str::from_utf8(bytes)
        .map_err(|error| Error::new(Code::Argument, format!("the string of row {row} is not UTF-8: {error}")))
}

pub(crate) mod sealed {
    pub trait Sealed {
        /// The format of a column of this type.
        const NATURAL: &'static str;

        /// `None` for a null.
        fn bytes(&self) -> Option<&[u8]>;
    }
}

/// What a column can be filled with: a [`Primitive`], a `bool`, a `&str`, a `&[u8]`, or an `Option` of one,
/// whose `None` is a null.
pub trait Scalar: sealed::Sealed {}

impl<S: sealed::Sealed> Scalar for S {}

impl<T: Primitive> sealed::Sealed for T {
    const NATURAL: &'static str = T::FORMAT;

    fn bytes(&self) -> Option<&[u8]> {
        // SAFETY: a number has no padding.
        Some(unsafe { slice::from_raw_parts(ptr::from_ref(self).cast(), size_of::<T>()) })
    }
}

impl sealed::Sealed for bool {
    const NATURAL: &'static str = "b";

    fn bytes(&self) -> Option<&[u8]> {
        Some(if *self { &[1] } else { &[0] })
    }
}

impl sealed::Sealed for &str {
    const NATURAL: &'static str = "u";

    fn bytes(&self) -> Option<&[u8]> {
        Some(self.as_bytes())
    }
}

impl sealed::Sealed for &[u8] {
    const NATURAL: &'static str = "z";

    fn bytes(&self) -> Option<&[u8]> {
        Some(self)
    }
}

impl<S: Scalar> sealed::Sealed for Option<S> {
    const NATURAL: &'static str = S::NATURAL;

    fn bytes(&self) -> Option<&[u8]> {
        self.as_ref()?.bytes()
    }
}
