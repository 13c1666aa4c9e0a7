//! How a column's values are stored, as the library says.

use crate::{sys, Code, Error, Queue, Result, Table};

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
    /// Strings or binary values that each have a view.
    Views {
        is_utf8: bool,
    },
    /// Lists of any kind.
    List,
    /// Lists of keys and values.
    Map,
    /// A union or runs: each row is one row of a child.
    Choice,
}

impl Layout {
    /// Asks an empty column, so a format that the library refuses is its error.
    pub fn of(format: &str) -> Result<Self> {
        Ok(Queue::cpu()?.null_column(format, 0)?.layout())
    }
}

impl Table<'_> {
    pub(crate) fn layout(&self) -> Layout {
        let width = self.ask(sys::ixv_table_width) as usize;
        match (self.ask(sys::ixv_table_dtype), self.format().as_str()) {
            (sys::IXV_BOOL, _) => Layout::Bits,
            (0, "n") => Layout::Null,
            (0, "+s") => Layout::Struct,
            (0, format @ ("u" | "U" | "z" | "Z")) => Layout::Text {
                offsets: if width == size_of::<i32>() { sys::IXV_I32 } else { sys::IXV_I64 },
                is_utf8: format.eq_ignore_ascii_case("u"),
            },
            (0, format @ ("vu" | "vz")) => Layout::Views { is_utf8: format == "vu" },
            (0, "+m") => Layout::Map,
            (0, format) if format == "+r" || format.starts_with("+u") => Layout::Choice,
            (0, format) if format.starts_with('+') => Layout::List,
            (0, _) => Layout::Bytes(width),
            (dtype, _) => Layout::Numbers(dtype),
        }
    }
}

/// The error for a format that does not hold what the caller gave or asked for.
pub(crate) fn mismatch(format: &str, what: &str) -> Error {
    Error::new(Code::Type, format!("the format {format:?} does not hold {what}"))
}
