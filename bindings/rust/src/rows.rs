//! What a queue does with the rows of a table.

use std::any::type_name;
use std::ptr;

use crate::error::{c_text, fit};
use crate::layout::{mismatch, Layout};
use crate::{sys, Index, IntoIndex, Mode, Queue, Result, Scalar, Source, Table, Value};

/// A table is on the queue's device or on the host. All but [`to_device`](Self::to_device) wait once, and
/// return the queue's fault as [`sync`](Self::sync) does: an earlier one, or their own.
impl Queue {
    /// The table on this queue's device: itself if it is there, else a copy.
    #[track_caller]
    pub fn to_device<'a>(&self, table: &Table<'a>) -> Result<Table<'a>> {
        // SAFETY: the table is live, and what the result shares with it lasts for `'a`.
        self.run(|queue| unsafe { Table::new(|out| sys::ixv_table_to_device(queue, table.as_raw(), out)) })
    }

    /// The table on the host: itself if it is there, else a copy.
    #[track_caller]
    pub fn to_host<'a>(&self, table: &Table<'a>) -> Result<Table<'a>> {
        // SAFETY: the table is live, and what the result shares with it lasts for `'a`.
        self.run(|queue| unsafe { Table::new(|out| sys::ixv_table_to_host(queue, table.as_raw(), out)) })
    }

    /// The rows where `mask`, which has an element for each, is true, on this queue's device. A null in the
    /// mask drops the row. The result may share the table's dictionaries and the bytes of its views.
    #[track_caller]
    pub fn filter_table<'a, 'm>(
        &self,
        table: &Table<'a>,
        mask: impl Source<'m, Element = bool>,
    ) -> Result<Table<'a>> {
        let mask = mask.into_expr().into_handle()?;
        // SAFETY: the mask's borrows outlast the call, and what the result shares lasts for `'a`.
        self.run(|queue| unsafe {
            Table::new(|out| sys::ixv_table_filter(queue, table.as_raw(), mask.as_raw(), 0, out))
        })
    }

    /// The rows that an index with one axis selects, on this queue's device. It is checked, unless it was
    /// prepared in another mode. A null index gives a null row. The result may share the table's dictionaries.
    #[track_caller]
    pub fn take_table<'a, 'i>(&self, table: &Table<'a>, index: impl IntoIndex<'i>) -> Result<Table<'a>> {
        self.take_rows(table, index.into_index(), None)
    }

    /// As [`take_table`](Self::take_table), in the given mode. A row that is skipped is null. An index that was prepared
    /// in another mode is refused.
    #[track_caller]
    pub fn take_table_with<'a, 'i>(
        &self,
        table: &Table<'a>,
        index: impl IntoIndex<'i>,
        mode: Mode,
    ) -> Result<Table<'a>> {
        self.take_rows(table, index.into_index(), Some(mode))
    }

    #[track_caller]
    fn take_rows<'a>(&self, table: &Table<'a>, index: Index<'_>, mode: Option<Mode>) -> Result<Table<'a>> {
        let (index, flags) = (index.into_handle(mode)?, mode.unwrap_or_default().0);
        // SAFETY: the index's borrows outlast the call, and what the result shares lasts for `'a`.
        self.run(|queue| unsafe {
            Table::new(|out| sys::ixv_table_take(queue, table.as_raw(), index.as_raw(), flags, out))
        })
    }

    /// One row. That of a struct is a [`Value::Struct`]. It takes one launch however many columns there are,
    /// unless some are lists.
    #[track_caller]
    pub fn read_row(&self, table: &Table<'_>, row: usize) -> Result<Value> {
        let position = fit(row, "row")?;
        // SAFETY: the table is live, and outlives the result.
        let found = self.run(|queue| unsafe {
            Table::new(|out| sys::ixv_table_read_row(queue, table.as_raw(), position, out))
        })?;
        Value::of(&found, 0, row)
    }

    /// Evaluates a source with one axis into a column on this queue's device, with its nulls and its unit.
    #[track_caller]
    pub fn to_column<'a>(&self, source: impl Source<'a>) -> Result<Table<'static>> {
        let copy = self.copy(source)?;
        // SAFETY: the column may share the copy, which borrows nothing and which nothing else can write.
        self.run(|queue| unsafe {
            Table::new(|out| sys::ixv_table_from_array(queue, copy.handle.as_raw(), out))
        })
    }

    /// A column on this queue's device, with `value` in every row.
    #[track_caller]
    pub fn full_column<S: Scalar>(&self, rows: usize, value: S) -> Result<Table<'static>> {
        self.fill(S::NATURAL, rows, value.bytes())
    }

    /// As [`full_column`](Self::full_column), of a format that holds such a value: `tsu:UTC` for an `i64`,
    /// `U` for a `&str`, or `d:9,2` for the 16 bytes of a decimal.
    #[track_caller]
    pub fn full_column_as<S: Scalar>(&self, format: &str, rows: usize, value: S) -> Result<Table<'static>> {
        let fits = match (Layout::of(S::NATURAL)?, Layout::of(format)?) {
            (
                Layout::Text { is_utf8: given, .. },
                Layout::Text { is_utf8, .. } | Layout::Views { is_utf8 },
            ) => given == is_utf8,
            (Layout::Text { is_utf8, .. }, Layout::Bytes(_)) => !is_utf8,
            (given, wanted) => given == wanted,
        };
        if !fits {
            return Err(mismatch(format, type_name::<S>()));
        }
        self.fill(format, rows, value.bytes())
    }

    /// A column of nulls on this queue's device, of any format that has no children. `n` is Arrow's null type.
    #[track_caller]
    pub fn null_column(&self, format: &str, rows: usize) -> Result<Table<'static>> {
        self.fill(format, rows, None)
    }

    #[track_caller]
    fn fill(&self, format: &str, rows: usize, value: Option<&[u8]>) -> Result<Table<'static>> {
        let (format, rows) = (c_text(format, "format")?, fit(rows, "number of rows")?);
        let (data, size) = value.map_or((ptr::null(), 0), |bytes| (bytes.as_ptr(), bytes.len()));
        let size = fit(size, "size")?;
        // SAFETY: the format and the value are copied, so the result borrows nothing.
        self.run(|queue| unsafe {
            Table::new(|out| sys::ixv_table_fill(queue, format.as_ptr(), data.cast(), size, rows, out))
        })
    }
}
