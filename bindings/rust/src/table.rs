//! Tables, and what they say about themselves.

use std::any::type_name;
use std::fmt;
use std::marker::PhantomData;
use std::ptr;

use crate::error::{copy_text, fit};
use crate::handle::Handle;
use crate::{sys, Code, Device, Element, Error, Expr, Result};

/// One counted reference. It has no lifetime, so a table may be dropped after its borrow has ended.
struct Reference(*mut sys::ixv_table);

// SAFETY: a table and its memory never change, and its reference count is atomic.
unsafe impl Send for Reference {}
// SAFETY: likewise.
unsafe impl Sync for Reference {}

impl Clone for Reference {
    fn clone(&self) -> Self {
        // SAFETY: the table is live.
        unsafe { sys::ixv_retain(self.0.cast()) };
        Self(self.0)
    }
}

impl Drop for Reference {
    fn drop(&mut self) {
        // SAFETY: this reference is ours, and queued work holds its own.
        unsafe { sys::ixv_release(self.0.cast()) }
    }
}

/// An immutable Arrow array on one device: a column, or a struct whose columns are tables too.
///
/// It may borrow memory for `'a`. Whatever is made from it may share that memory, and so keeps the lifetime.
/// Threads can share it, and a clone copies nothing.
///
/// ```
/// use ixview::{Queue, Table};
///
/// let queue = Queue::cpu()?;
/// let prices = Table::from_values(&[4.0, 9.0, 7.0], Some(&[0b101]))?;
/// let table = Table::from_columns(3, [("price", &prices)])?;
/// let dear = queue.filter_table(&table, prices.values::<f64>()?.greater(5.0))?;
/// assert_eq!(dear.column_named("price")?.as_slice::<f64>()?, [7.0]);
/// # Ok::<(), ixview::Error>(())
/// ```
#[derive(Clone)]
#[must_use = "a table never changes: this is a new one"]
pub struct Table<'a> {
    reference: Reference,
    memory: PhantomData<&'a [u8]>,
}

impl<'a> Table<'a> {
    /// # Safety
    /// `call` returns an error object, or else null after writing a new reference to its argument. That
    /// table is valid, and its memory is initialised and stays as it is for `'a`.
    pub(crate) unsafe fn new(
        call: impl FnOnce(*mut *mut sys::ixv_table) -> *mut sys::ixv_error,
    ) -> Result<Self> {
        let mut table = ptr::null_mut();
        // SAFETY: the caller's promise.
        unsafe { Error::check(call(&mut table)) }?;
        Ok(Self { reference: Reference(table), memory: PhantomData })
    }

    /// The table for the functions of [`sys`]. It is valid as long as `self`.
    pub fn as_raw(&self) -> *mut sys::ixv_table {
        self.reference.0
    }

    pub(crate) fn ask<R>(&self, query: unsafe extern "C" fn(*const sys::ixv_table) -> R) -> R {
        // SAFETY: the table is live, and each query only reads its description.
        unsafe { query(self.as_raw()) }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.ask(sys::ixv_table_row_count) as usize
    }

    /// The number of a struct's columns, or 0 for another type.
    pub fn column_count(&self) -> usize {
        self.ask(sys::ixv_table_column_count) as usize
    }

    /// The field's name, which may be empty.
    pub fn name(&self) -> String {
        // SAFETY: the text lives as long as the table.
        unsafe { copy_text(self.ask(sys::ixv_table_name)) }
    }

    /// Arrow's format string. That of a column with a dictionary describes its indices.
    pub fn format(&self) -> String {
        // SAFETY: the text lives as long as the table.
        unsafe { copy_text(self.ask(sys::ixv_table_format)) }
    }

    /// How many rows are null, if that is known. It is of the result of a filter or a take.
    pub fn null_count(&self) -> Option<usize> {
        self.ask(sys::ixv_table_null_count).try_into().ok()
    }

    /// Where its memory is.
    pub fn device(&self) -> Device {
        Device::from_raw(self.ask(sys::ixv_table_device_type), self.ask(sys::ixv_table_device_id))
    }

    /// A struct's column, which is null wherever the struct is. If that may be anywhere, it is a copy.
    pub fn column(&self, position: usize) -> Result<Self> {
        let position = fit(position, "column")?;
        // SAFETY: the table is live, and the result is a part of it.
        unsafe { Self::new(|out| sys::ixv_table_column(self.as_raw(), position, out)) }
    }

    /// All of a struct's columns.
    pub fn columns(&self) -> Result<Vec<Self>> {
        (0..self.column_count()).map(|position| self.column(position)).collect()
    }

    /// The first of a struct's columns with that name.
    pub fn column_named(&self, name: &str) -> Result<Self> {
        let children = if self.column_count() == 0 { Vec::new() } else { self.chunk(0)?.children()? };
        let names: Vec<_> = children.iter().map(Self::name).collect();
        self.column(names.iter().position(|own| own == name).ok_or_else(|| {
            Error::new(Code::Argument, format!("the table has no column {name:?}, only {names:?}"))
        })?)
    }

    /// A child of a table in one chunk, as it is stored: what it holds under a null of its parent is arbitrary.
    pub fn child(&self, position: usize) -> Result<Self> {
        let position = fit(position, "child")?;
        // SAFETY: the table is live, and the result is a part of it.
        unsafe { Self::new(|out| sys::ixv_table_child(self.as_raw(), position, out)) }
    }

    /// Each [`child`](Self::child): a struct's columns, a union's types, the elements of a list or map, or the
    /// ends and values of runs.
    pub fn children(&self) -> Result<Vec<Self>> {
        (0..self.ask(sys::ixv_table_child_count) as usize).map(|position| self.child(position)).collect()
    }

    /// The number of its chunks, which is at least 1. Only a table on the host has several.
    pub fn chunk_count(&self) -> usize {
        self.ask(sys::ixv_table_chunk_count) as usize
    }

    /// One of its chunks.
    pub fn chunk(&self, position: usize) -> Result<Self> {
        let position = fit(position, "chunk")?;
        // SAFETY: the table is live, and the result is a part of it.
        unsafe { Self::new(|out| sys::ixv_table_chunk(self.as_raw(), position, out)) }
    }

    /// All of its chunks.
    pub fn chunks(&self) -> Result<Vec<Self>> {
        (0..self.chunk_count()).map(|position| self.chunk(position)).collect()
    }

    /// The values that this column's indices select, if it has a dictionary. Those of several chunks are merged.
    pub fn dictionary(&self) -> Result<Option<Self>> {
        // SAFETY: the table is live, and the result is a part of it.
        let dictionary = || unsafe { Self::new(|out| sys::ixv_table_dictionary(self.as_raw(), out)) };
        (self.ask(sys::ixv_table_has_dictionary) != 0).then(dictionary).transpose()
    }

    /// A column of bools or numbers as an expression, with its nulls. Dates, times and durations are integers
    /// with a unit. Only chunks are copied, into one.
    pub fn values<T: Element>(&self) -> Result<Expr<'a, T>> {
        // SAFETY: the table is live.
        let handle = unsafe { Handle::new(|out| sys::ixv_table_values(self.as_raw(), out)) }?;
        if handle.dtype() != T::DTYPE {
            return Err(self.lacks(type_name::<T>()));
        }
        // SAFETY: the array keeps the memory that the table owns, and the rest is borrowed for `'a`.
        Ok(unsafe { Expr::new(Ok(handle)) })
    }

    /// The error for asking a column for what its type does not have.
    pub(crate) fn lacks(&self, what: &str) -> Error {
        let (name, format) = (self.name(), self.format());
        Error::new(
            Code::Type,
            format!("the column {name:?} has the format {format:?}, which does not hold {what}"),
        )
    }
}

impl fmt::Debug for Table<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Table")
            .field("format", &self.format())
            .field("rows", &self.rows())
            .field("columns", &self.column_count())
            .field("chunks", &self.chunk_count())
            .field("device", &self.device())
            .finish()
    }
}
