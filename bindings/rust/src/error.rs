//! Errors, copied out of the library's error objects.

use std::ffi::{c_char, CStr, CString};
use std::fmt;
use std::ops::Range;

use crate::sys;

/// The result of a call that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// What kind of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Code {
    /// An argument makes no sense, such as a step of 0 or a broadcast destination.
    Argument,
    /// The element type does not suit the operation.
    Type,
    /// The shapes do not match, or there is no such axis.
    Shape,
    /// A slice or position given on the host is out of bounds.
    Range,
    /// A number does not fit the type that must hold it.
    Overflow,
    /// Too many axes, nodes or elements.
    Limit,
    /// No such device or no driver for it, or an array is on another device.
    Device,
    /// Out of host or device memory.
    Memory,
    /// A CUDA call failed.
    Driver,
    /// NVRTC or the C compiler is missing or failed.
    Compile,
    /// The call is impossible while a CUDA graph is being captured.
    Capture,
    /// The check that was given to `ixv_set_interrupt_check` stopped the call.
    Interrupted,
    /// A fault: an index is out of range.
    Bounds,
    /// A fault: an integer was divided by zero.
    Division,
    /// A fault: NaN or an out-of-range float was cast to an integer.
    Cast,
    /// A fault: an integer was raised to a negative power.
    Power,
    /// A fault: a functor called `fail`, or wrote to an array that it may only read.
    Functor,
    /// A fault: a compaction kept more rows than its destination has.
    Capacity,
    /// A fault: a null was stored or read where only plain values can be.
    Null,
    /// The code of a library that is newer than this crate.
    Unknown(i32),
}

impl Code {
    fn from_raw(code: i32) -> Self {
        match code {
            sys::IXV_ERROR_ARGUMENT => Self::Argument,
            sys::IXV_ERROR_TYPE => Self::Type,
            sys::IXV_ERROR_SHAPE => Self::Shape,
            sys::IXV_ERROR_RANGE => Self::Range,
            sys::IXV_ERROR_OVERFLOW => Self::Overflow,
            sys::IXV_ERROR_LIMIT => Self::Limit,
            sys::IXV_ERROR_DEVICE => Self::Device,
            sys::IXV_ERROR_MEMORY => Self::Memory,
            sys::IXV_ERROR_DRIVER => Self::Driver,
            sys::IXV_ERROR_COMPILE => Self::Compile,
            sys::IXV_ERROR_CAPTURE => Self::Capture,
            sys::IXV_ERROR_INTERRUPTED => Self::Interrupted,
            sys::IXV_FAULT_BOUNDS => Self::Bounds,
            sys::IXV_FAULT_DIVISION => Self::Division,
            sys::IXV_FAULT_CAST => Self::Cast,
            sys::IXV_FAULT_POWER => Self::Power,
            sys::IXV_FAULT_FUNCTOR => Self::Functor,
            sys::IXV_FAULT_CAPACITY => Self::Capacity,
            sys::IXV_FAULT_NULL => Self::Null,
            other => Self::Unknown(other),
        }
    }
}

/// The part of an operation that held a bad index. An index of an index belongs to the same operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// The view that was written.
    Destination,
    /// The n-th indexed array in the source, from the left. The first is `Source(1)`, as in the message.
    Source(usize),
}

impl Operand {
    fn from_raw(number: i32) -> Option<Self> {
        match number.try_into().ok()? {
            0 => Some(Self::Destination),
            number => Some(Self::Source(number)),
        }
    }
}

/// The first bad element of an operation, in row-major order over its destination. Positions and axes count
/// from 0.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fault {
    /// The operation, such as `assign` or `update(add)`.
    pub operation: String,
    /// The `file:line` that queued it, or that added it to a block.
    pub label: String,
    /// Which statement of a [`Fused`](crate::Fused) block it is. The first is 1, as in the message.
    pub statement: Option<usize>,
    /// The bad index as it was written, or the negative exponent.
    pub index: Option<i128>,
    /// Whose index was bad. `None` if it was no operand's, as in a functor or [`prepare`](crate::Queue::prepare).
    pub operand: Option<Operand>,
    /// The float that could not be cast.
    pub value: Option<f64>,
    /// The code that a functor gave to `fail`, or 0 if it wrote to an array that it may only read.
    pub functor_code: Option<i32>,
    /// Which of its arrays, in the order of binding, a functor gave a bad index to or may not write.
    pub functor_array: Option<usize>,
    /// The bad index's row-major position in its index array. For other faults, a functor's bad index among
    /// them, the element's in the destination. `None` if a functor failed while it combined or compared two.
    pub position: Option<u64>,
    /// The axis that a bad index was for.
    pub axis: Option<usize>,
    /// The size of that axis, or the rows of a compaction's destination.
    pub extent: Option<u64>,
    /// How many rows a compaction's mask kept, if they did not fit.
    pub kept: Option<u64>,
    /// How many of the destination's elements were bad, and so skipped. A block counts the iterations that
    /// it skipped whole.
    pub count: u64,
    /// How many later operations were dropped.
    pub dropped: u64,
    /// How many more elements were bad in later operations that still ran.
    pub later_count: u64,
}

impl Fault {
    /// # Safety
    /// `error` is a live error object.
    unsafe fn from_raw(error: *const sys::ixv_error, code: Code) -> Self {
        // SAFETY: the accessors only read the error, and its texts live as long as it does.
        unsafe {
            let bits = sys::ixv_error_index(error);
            let unsigned = sys::ixv_error_index_dtype(error) == sys::IXV_U64;
            let index = if unsigned { i128::from(bits as u64) } else { i128::from(bits) };
            Self {
                operation: copy_text(sys::ixv_error_operation(error)),
                label: copy_text(sys::ixv_error_label(error)),
                statement: sys::ixv_error_statement(error).try_into().ok().filter(|&number| number != 0),
                index: matches!(code, Code::Bounds | Code::Power).then_some(index),
                operand: Operand::from_raw(sys::ixv_error_operand(error)),
                value: (code == Code::Cast).then_some(sys::ixv_error_value(error)),
                functor_code: (code == Code::Functor).then_some(sys::ixv_error_functor_code(error)),
                functor_array: sys::ixv_error_functor_array(error).try_into().ok(),
                position: sys::ixv_error_position(error).try_into().ok(),
                axis: (code == Code::Bounds).then_some(sys::ixv_error_axis(error) as usize),
                extent: matches!(code, Code::Bounds | Code::Capacity)
                    .then_some(sys::ixv_error_extent(error) as u64),
                kept: (code == Code::Capacity).then_some(bits as u64),
                count: sys::ixv_error_count(error) as u64,
                dropped: sys::ixv_error_dropped(error) as u64,
                later_count: sys::ixv_error_later_count(error) as u64,
            }
        }
    }
}

/// A refused call, or a fault that a kernel found in the data. The queue works as before after either.
#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    code: Code,
    message: Box<str>,
    fault: Option<Box<Fault>>,
}

impl Error {
    pub(crate) fn new(code: Code, message: String) -> Self {
        Self { code, message: message.into(), fault: None }
    }

    /// Turns what a function of [`sys`] returned into a `Result`, and releases it.
    ///
    /// # Safety
    /// `error` is null, or an error object whose reference the caller gives up.
    pub unsafe fn check(error: *mut sys::ixv_error) -> Result<()> {
        if error.is_null() {
            return Ok(());
        }
        // SAFETY: the error is live until its release, by when everything has been copied.
        unsafe {
            let raw_code = sys::ixv_error_code(error);
            let code = Code::from_raw(raw_code);
            let message = copy_text(sys::ixv_error_message(error)).into();
            let fault = (raw_code >= sys::IXV_FAULT_BOUNDS).then(|| Box::new(Fault::from_raw(error, code)));
            sys::ixv_release(error.cast());
            Err(Self { code, message, fault })
        }
    }

    /// What kind of thing went wrong.
    pub fn code(&self) -> Code {
        self.code
    }

    /// The cause and the values, for people. The wording may change.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The fault's record, or `None` if the call was refused and queued nothing.
    pub fn fault(&self) -> Option<&Fault> {
        self.fault.as_deref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// # Safety
/// `text` is a C string.
pub(crate) unsafe fn copy_text(text: *const c_char) -> String {
    // SAFETY: the caller's promise.
    unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
}

/// Text as the C interface takes it.
pub(crate) fn c_text(text: &str, what: &str) -> Result<CString> {
    CString::new(text).map_err(|_| Error::new(Code::Argument, format!("the {what} {text:?} contains a NUL")))
}

/// The start and the length of a range, refusing one that runs backwards.
pub(crate) fn fit_range<T: Copy + fmt::Display + TryInto<i64>>(range: &Range<T>) -> Result<(i64, i64)> {
    let (start, end): (i64, i64) = (fit(range.start, "start")?, fit(range.end, "end")?);
    if end < start {
        return Err(Error::new(Code::Range, format!("the range {start}..{end} ends before it starts")));
    }
    Ok((start, fit(end.abs_diff(start), "length")?))
}

/// Converts a number to the type that the C interface has for it, refusing one that would change.
pub(crate) fn fit<From, To>(value: From, what: &str) -> Result<To>
where
    From: TryInto<To> + Copy + fmt::Display,
{
    value.try_into().map_err(|_| {
        let target = std::any::type_name::<To>();
        Error::new(Code::Overflow, format!("the {what} {value} does not fit in {target}"))
    })
}

/// As [`fit`], for a list. Also gives the list's length.
pub(crate) fn fit_all<From, To>(values: &[From], what: &str) -> Result<(i32, Vec<To>)>
where
    From: TryInto<To> + Copy + fmt::Display,
{
    let converted = values.iter().map(|&value| fit(value, what)).collect::<Result<_>>()?;
    Ok((fit(values.len(), "number of axes")?, converted))
}
