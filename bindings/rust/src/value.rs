//! Single values, on their way into a column or out of a row.

use std::{ptr, slice, str};

use crate::layout::Layout;
use crate::{sys, Code, Error, Primitive, Result, Table, F16};

/// What one row holds. A date, time or duration is its integer. A dictionary's index, a union and a run are
/// the value that they select.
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
    /// The elements of a list of any kind.
    List(Vec<Value>),
    /// The keys and values of a map, in their order.
    Map(Vec<(Value, Value)>),
}

impl Value {
    /// The value of a struct's first column with that name.
    pub fn field(&self, name: &str) -> Option<&Self> {
        let Self::Struct(fields) = self else { return None };
        fields.iter().find(|(own, _)| own == name).map(|(_, value)| value)
    }

    /// That of a row of one chunk on the host. Messages call it row `asked`, of which it is a part.
    pub(crate) fn of(table: &Table<'_>, row: usize, asked: usize) -> Result<Self> {
        if table.validity()?.is_some_and(|validity| validity.get(row) == Some(false)) {
            return Ok(Self::Null);
        }
        let stored = Self::stored(table, row, asked)?;
        let Some(dictionary) = table.dictionary()? else { return Ok(stored) };
        let position = match stored {
            Self::Int(position) => usize::try_from(position).ok(),
            Self::UInt(position) => usize::try_from(position).ok(),
            _ => None,
        };
        let size = dictionary.rows();
        let position = position.filter(|&position| position < size).ok_or_else(|| {
            let message =
                format!("row {asked} has the index {stored:?}, but its dictionary has {size} values");
            Error::new(Code::Range, message)
        })?;
        Self::of(&dictionary, position, asked)
    }

    /// Of a row that has no null in the validity, and with no regard to a dictionary.
    fn stored(table: &Table<'_>, row: usize, asked: usize) -> Result<Self> {
        Ok(match table.layout() {
            Layout::Null => Self::Null,
            Layout::Bits => Self::Bool(table.as_bits()?.get(row) == Some(true)),
            Layout::Numbers(sys::IXV_I8) => Self::Int(table.as_slice::<i8>()?[row].into()),
            Layout::Numbers(sys::IXV_I16) => Self::Int(table.as_slice::<i16>()?[row].into()),
            Layout::Numbers(sys::IXV_I32) => Self::Int(table.as_slice::<i32>()?[row].into()),
            Layout::Numbers(sys::IXV_I64) => Self::Int(table.as_slice()?[row]),
            Layout::Numbers(sys::IXV_U8) => Self::UInt(table.as_slice::<u8>()?[row].into()),
            Layout::Numbers(sys::IXV_U16) => Self::UInt(table.as_slice::<u16>()?[row].into()),
            Layout::Numbers(sys::IXV_U32) => Self::UInt(table.as_slice::<u32>()?[row].into()),
            Layout::Numbers(sys::IXV_U64) => Self::UInt(table.as_slice()?[row]),
            Layout::Numbers(sys::IXV_F16) => Self::F16(table.as_slice()?[row]),
            Layout::Numbers(sys::IXV_F32) => Self::F32(table.as_slice()?[row]),
            Layout::Numbers(sys::IXV_F64) => Self::F64(table.as_slice()?[row]),
            Layout::Numbers(_) => return Err(table.lacks("a value that this crate knows")),
            Layout::Bytes(width) => Self::Bytes(table.as_bytes()?[row * width..][..width].to_vec()),
            Layout::Text { is_utf8: true, .. } | Layout::Views { is_utf8: true } => {
                Self::String(decode(table.text(row)?, asked)?.into())
            }
            Layout::Text { .. } | Layout::Views { .. } => Self::Bytes(table.text(row)?.into()),
            Layout::Struct => {
                let field = |child: Table<'_>| Ok((child.name(), Self::of(&child, row, asked)?));
                Self::Struct(table.children()?.into_iter().map(field).collect::<Result<_>>()?)
            }
            Layout::List => {
                let (elements, (_, rows)) = (table.child(0)?, table.span(row)?);
                Self::List(rows.map(|row| Self::of(&elements, row, asked)).collect::<Result<_>>()?)
            }
            Layout::Map => {
                let (entries, (_, rows)) = (table.child(0)?, table.span(row)?);
                let (keys, values) = (entries.column(0)?, entries.column(1)?);
                let entry = |row| Ok((Self::of(&keys, row, asked)?, Self::of(&values, row, asked)?));
                Self::Map(rows.map(entry).collect::<Result<_>>()?)
            }
            Layout::Choice => {
                let (child, rows) = table.span(row)?;
                Self::of(&table.child(child)?, rows.start, asked)?
            }
        })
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
