//! Making tables of slices, of arrays and of other tables.

use std::ops::Range;
use std::ptr;

use crate::error::{c_text, fit, fit_range};
use crate::handle::Handle;
use crate::layout::{mismatch, Layout};
use crate::{sys, Array, Code, Element, Error, Offset, Primitive, Result, Table};

/// `ixv_table_from_chunks` or `ixv_table_concatenate`.
type Join =
    unsafe extern "C" fn(i32, *const *mut sys::ixv_table, *mut *mut sys::ixv_table) -> *mut sys::ixv_error;

fn describe<T: Element>(slice: &[T]) -> Result<Handle> {
    Handle::wrap_slice(slice.as_ptr().cast_mut(), slice.len(), sys::IXV_READ_ONLY)
}

/// A column borrows its buffers, and copies nothing. `validity` has a bit for each row, the lowest of a byte
/// first, which is 0 for a null. With `None`, no row is null.
impl<'a> Table<'a> {
    /// A column of numbers.
    pub fn from_values<T: Primitive>(values: &'a [T], validity: Option<&'a [u8]>) -> Result<Self> {
        Self::from_parts(T::FORMAT, 0..values.len(), validity, values, None)
    }

    /// A column of `rows` bools, which are packed as `validity` is.
    pub fn from_bits(bits: &'a [u8], rows: usize, validity: Option<&'a [u8]>) -> Result<Self> {
        Self::from_parts("b", 0..rows, validity, bits, None)
    }

    /// A column of bools. Unlike the other constructors it copies them, to pack them.
    pub fn from_bools(values: &[bool], validity: Option<&'a [u8]>) -> Result<Self> {
        let validity = validity.map(describe).transpose()?;
        // SAFETY: the validity is borrowed for `'a`, and the library copies bools that are on the host.
        unsafe { Self::wrap("b", 0..values.len(), [validity.as_ref(), Some(&describe(values)?), None]) }
    }

    /// A column whose row `k` is `bytes[offsets[k]..offsets[k + 1]]`. The offsets are tested, and so is the
    /// UTF-8 of each row that is not null.
    pub fn from_strings<O: Offset>(
        offsets: &'a [O],
        bytes: &'a [u8],
        validity: Option<&'a [u8]>,
    ) -> Result<Self> {
        let format = if O::DTYPE == sys::IXV_I32 { "u" } else { "U" };
        Self::from_parts(format, 0..offsets.len().saturating_sub(1), validity, offsets, Some(bytes))
    }

    /// As [`from_strings`](Self::from_strings), of any bytes.
    pub fn from_binary<O: Offset>(
        offsets: &'a [O],
        bytes: &'a [u8],
        validity: Option<&'a [u8]>,
    ) -> Result<Self> {
        let format = if O::DTYPE == sys::IXV_I32 { "z" } else { "Z" };
        Self::from_parts(format, 0..offsets.len().saturating_sub(1), validity, offsets, Some(bytes))
    }

    /// Some rows of Arrow's buffers for a format such as `tsu:UTC`. `values` has the format's numbers, its
    /// bits as `u8`, or its offsets into `bytes`. Decimals, intervals of several parts and fixed-size binary
    /// values have no Rust type, and are the bytes of any `T`.
    pub fn from_parts<T: Primitive>(
        format: &str,
        rows: Range<usize>,
        validity: Option<&'a [u8]>,
        values: &'a [T],
        bytes: Option<&'a [u8]>,
    ) -> Result<Self> {
        let layout = Layout::of(format)?;
        let fits = match layout {
            Layout::Numbers(dtype) | Layout::Text { offsets: dtype, .. } => dtype == T::DTYPE,
            Layout::Bits => T::DTYPE == sys::IXV_U8,
            _ => true,
        };
        if !fits {
            return Err(mismatch(format, &format!("a buffer of {}", std::any::type_name::<T>())));
        }
        let (validity, bytes) = (validity.map(describe).transpose()?, bytes.map(describe).transpose()?);
        // SAFETY: the slices are borrowed for `'a`, and are on the host.
        let column = unsafe {
            Self::wrap(format, rows, [validity.as_ref(), Some(&describe(values)?), bytes.as_ref()])
        }?;
        if let Layout::Text { offsets, is_utf8: true } = layout {
            match offsets {
                sys::IXV_I32 => column.require_utf8::<i32>()?,
                _ => column.require_utf8::<i64>()?,
            }
        }
        Ok(column)
    }

    /// A column of the numbers of an array with one axis and no gaps, on the array's device. It keeps
    /// their unit. [`Queue::to_column`](crate::Queue::to_column) takes any source, also a nullable one.
    pub fn from_array<T: Primitive>(values: &'a Array<T>, validity: Option<&'a Array<u8>>) -> Result<Self> {
        let shape = values.shape();
        let [rows] = shape[..] else {
            return Err(Error::new(Code::Shape, format!("a column has one axis, not the shape {shape:?}")));
        };
        let (format, validity) = (values.time_format(), validity.map(Array::memory).transpose()?);
        // SAFETY: the arrays are borrowed for `'a`, and there are no offsets.
        unsafe {
            Self::wrap(
                format.as_deref().unwrap_or(T::FORMAT),
                0..rows,
                [validity, Some(values.memory()?), None],
            )
        }
    }

    /// A struct of named columns, which have `rows` rows each and are on one device.
    pub fn from_columns<'c, 'b: 'a + 'c>(
        rows: usize,
        columns: impl IntoIterator<Item = (impl AsRef<str>, &'c Table<'b>)>,
    ) -> Result<Self> {
        let (names, columns): (Vec<_>, Vec<_>) = columns
            .into_iter()
            .map(|(name, column)| (c_text(name.as_ref(), "name"), column.as_raw()))
            .unzip();
        let names = names.into_iter().collect::<Result<Vec<_>>>()?;
        let pointers: Vec<_> = names.iter().map(|name| name.as_ptr()).collect();
        let (rows, count) = (fit(rows, "number of rows")?, fit(columns.len(), "number of columns")?);
        // SAFETY: both lists have `count` live entries, the names are copied, and the columns last for `'a`.
        unsafe {
            Self::new(|out| {
                sys::ixv_table_from_columns(rows, count, pointers.as_ptr(), columns.as_ptr(), out)
            })
        }
    }

    /// The rows of tables on the host, which have the same types and names, as the chunks of one, with no copy.
    pub fn from_chunks(tables: &[Self]) -> Result<Self> {
        Self::join(sys::ixv_table_from_chunks, tables)
    }

    /// As [`from_chunks`](Self::from_chunks), but copies the rows into one chunk.
    pub fn concatenate(tables: &[Self]) -> Result<Self> {
        Self::join(sys::ixv_table_concatenate, tables)
    }

    fn join(join: Join, tables: &[Self]) -> Result<Self> {
        let pointers: Vec<_> = tables.iter().map(Self::as_raw).collect();
        let count = fit(tables.len(), "number of tables")?;
        // SAFETY: the list has `count` live entries, and what the result shares with them lasts for `'a`.
        unsafe { Self::new(|out| join(count, pointers.as_ptr(), out)) }
    }

    /// # Safety
    /// The validity, values and bytes stay as they are for `'a`. Offsets are on the host, to be tested.
    unsafe fn wrap(format: &str, rows: Range<usize>, buffers: [Option<&Handle>; 3]) -> Result<Self> {
        let (format, (offset, rows)) = (c_text(format, "format")?, fit_range(&rows)?);
        let [validity, values, bytes] = buffers.map(|buffer| buffer.map_or(ptr::null_mut(), Handle::as_raw));
        // SAFETY: the caller's promise. The library tests each buffer's size and alignment.
        unsafe {
            Self::new(|out| sys::ixv_table_wrap(format.as_ptr(), offset, rows, validity, values, bytes, out))
        }
    }

    fn require_utf8<O: Offset>(&self) -> Result<()> {
        let validity = self.validity()?;
        self.texts::<O>()?
            .enumerate()
            .filter(|&(row, _)| validity.map_or(true, |validity| validity.get(row) == Some(true)))
            .try_for_each(|(row, text)| crate::value::decode(text, row).map(drop))
    }
}
