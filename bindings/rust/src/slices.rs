//! The buffers of a table on the host, as slices.

use std::any::type_name;
use std::ops::Range;
use std::{ptr, slice};

use crate::error::fit;
use crate::layout::Layout;
use crate::{sys, Code, Device, Error, Offset, Primitive, Result, Table};

const VALIDITY: i32 = 0;
const VALUES: i32 = 1;
const BYTES: i32 = 2;

/// A bit for each row of a table, the lowest of a byte first.
#[derive(Clone, Copy, Debug)]
pub struct Bitmap<'a> {
    bytes: &'a [u8],
    offset: usize,
    rows: usize,
}

impl<'a> Bitmap<'a> {
    /// The bytes that hold the bits. The first and the last may hold others too.
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// The bit of the first byte that belongs to row 0.
    pub fn offset(&self) -> usize {
        self.offset
    }

    /// A row's bit, if there is such a row.
    pub fn get(&self, row: usize) -> Option<bool> {
        (row < self.rows).then(|| self.bit(row))
    }

    /// Each row's bit.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = bool> + 'a {
        let bitmap = *self;
        (0..self.rows).map(move |row| bitmap.bit(row))
    }

    fn bit(&self, row: usize) -> bool {
        let position = self.offset + row;
        self.bytes[position / 8] & (1 << (position % 8)) != 0
    }
}

/// These copy nothing, and refuse a table on a GPU or in several chunks. What a null row holds means nothing.
impl Table<'_> {
    /// The bits that are 0 for nulls, or `None` if it has no such buffer. Then no row is null, except in the
    /// null type.
    pub fn validity(&self) -> Result<Option<Bitmap<'_>>> {
        // SAFETY: a validity buffer has a bit for each row.
        (!self.address(VALIDITY)?.is_null()).then(|| unsafe { self.bitmap(VALIDITY) }).transpose()
    }

    /// The values of a column of bools.
    pub fn as_bits(&self) -> Result<Bitmap<'_>> {
        if self.layout() != Layout::Bits {
            return Err(self.lacks("bool"));
        }
        // SAFETY: the values are a bit for each row.
        unsafe { self.bitmap(VALUES) }
    }

    /// The values of a column of numbers, the integers of dates, times and durations, or the indices into a
    /// dictionary.
    pub fn as_slice<T: Primitive>(&self) -> Result<&[T]> {
        if self.layout() != Layout::Numbers(T::DTYPE) {
            return Err(self.lacks(type_name::<T>()));
        }
        // SAFETY: the values are a `T` for each row.
        unsafe { self.elements(VALUES, self.first_row(), self.rows()) }
    }

    /// The offsets and bytes of strings or binary values: row `k` is `bytes[offsets[k]..offsets[k + 1]]`.
    pub fn as_offsets_and_bytes<O: Offset>(&self) -> Result<(&[O], &[u8])> {
        if !matches!(self.layout(), Layout::Text { offsets, .. } if offsets == O::DTYPE) {
            return Err(self.lacks(&format!("offsets of {}", type_name::<O>())));
        }
        if self.address(VALUES)?.is_null() || self.rows() == 0 {
            static ZERO: i64 = 0;
            // SAFETY: it is as large and as aligned as an offset of either type.
            return Ok((unsafe { slice::from_raw_parts(ptr::from_ref(&ZERO).cast(), 1) }, &[]));
        }
        // SAFETY: there is an offset for each row and one more, up to which the bytes reach.
        unsafe {
            let offsets = self.elements::<O>(VALUES, self.first_row(), self.rows() + 1)?;
            Ok((offsets, self.elements(BYTES, 0, offsets[self.rows()].into() as usize)?))
        }
    }

    /// The bytes of all the rows of a fixed-width type that Rust lacks: decimals, intervals of several parts
    /// and fixed-size binary values.
    pub fn as_bytes(&self) -> Result<&[u8]> {
        let Layout::Bytes(width) = self.layout() else {
            return Err(self.lacks("plain bytes of a fixed width"));
        };
        // SAFETY: the values are `width` bytes for each row.
        unsafe { self.elements(VALUES, self.first_row() * width, self.rows() * width) }
    }

    /// The bytes of each row of strings or binary values.
    pub(crate) fn texts<O: Offset>(&self) -> Result<impl Iterator<Item = &[u8]>> {
        let (offsets, bytes) = self.as_offsets_and_bytes::<O>()?;
        Ok(offsets.windows(2).map(|ends| &bytes[ends[0].into() as usize..ends[1].into() as usize]))
    }

    /// Where a row of text, a list, a union or runs has its value: a buffer or child, and a range of it.
    pub(crate) fn span(&self, row: usize) -> Result<(usize, Range<usize>)> {
        let (row, mut span) = (fit(row, "row")?, [0; 3]);
        // SAFETY: the table is live, and there is room for three numbers.
        unsafe { Error::check(sys::ixv_table_span(self.as_raw(), row, span.as_mut_ptr())) }?;
        let [part, first, count] = span.map(|number| number as usize);
        Ok((part, first..first + count))
    }

    /// The bytes of one row of strings or binary values, with offsets or views.
    pub(crate) fn text(&self, row: usize) -> Result<&[u8]> {
        assert!(matches!(self.layout(), Layout::Text { .. } | Layout::Views { .. }));
        let (buffer, bytes) = self.span(row)?;
        // SAFETY: the library has tested that these bytes lie in that buffer.
        unsafe { self.elements(buffer as i32, bytes.start, bytes.len()) }
    }

    fn first_row(&self) -> usize {
        self.ask(sys::ixv_table_offset) as usize
    }

    fn address(&self, buffer: i32) -> Result<*const u8> {
        match self.device() {
            Device::Cpu if self.chunk_count() > 1 => {
                let message = format!(
                    "the table has {} chunks. Ask each of `chunks()`, or join them with `Table::concatenate`.",
                    self.chunk_count()
                );
                Err(Error::new(Code::Argument, message))
            }
            // SAFETY: the table is live.
            Device::Cpu => Ok(unsafe { sys::ixv_table_buffer(self.as_raw(), buffer) }.cast()),
            device => {
                let message = format!("the table is on {device:?}. Bring it here with `Queue::to_host`.");
                Err(Error::new(Code::Device, message))
            }
        }
    }

    /// # Safety
    /// The buffer has `first + count` aligned elements of type `T`, unless `count` is 0.
    unsafe fn elements<T: Primitive>(&self, buffer: i32, first: usize, count: usize) -> Result<&[T]> {
        let data = self.address(buffer)?.cast::<T>();
        // SAFETY: the caller's promise. The memory stays as it is while the table is borrowed.
        Ok(if count == 0 { &[] } else { unsafe { slice::from_raw_parts(data.add(first), count) } })
    }

    /// # Safety
    /// The buffer has a bit for each row.
    unsafe fn bitmap(&self, buffer: i32) -> Result<Bitmap<'_>> {
        let (first, rows) = (self.first_row(), self.rows());
        let offset = if rows == 0 { 0 } else { first % 8 };
        // SAFETY: these are the bytes that hold those bits.
        let bytes = unsafe { self.elements(buffer, first / 8, (offset + rows).div_ceil(8)) }?;
        Ok(Bitmap { bytes, offset, rows })
    }
}
