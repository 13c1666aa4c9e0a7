//! How a view reads its index.

use std::fmt;

use crate::sys;

/// What an index out of range does, and how indices are numbered. The default is [`Mode::CHECKED`].
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[must_use]
pub struct Mode(pub(crate) u32);

impl Mode {
    /// A fault. That element is skipped, and all others are done.
    pub const CHECKED: Self = Self(sys::IXV_CHECKED);
    /// A fault, found before the operation starts: nothing is written.
    pub const STRICT: Self = Self(sys::IXV_STRICT);
    /// That element is skipped, with no fault: for padding such as -1.
    pub const SKIP: Self = Self(sys::IXV_SKIP);
    /// The index becomes the nearest valid one.
    pub const CLIP: Self = Self(sys::IXV_CLIP);
    /// The index is taken modulo the extent.
    pub const WRAP: Self = Self(sys::IXV_WRAP);

    /// Indices are not tested, unless `IXVIEW_CHECK_BOUNDS=1`.
    ///
    /// # Safety
    /// Whenever a view made with this mode is used, every one of its indices must be in range. Remember that
    /// an operation that was to write them may have been dropped after a fault. Until that fault is read, its
    /// queue drops whatever uses such a view, and a new array is then zero.
    pub const unsafe fn inbounds() -> Self {
        Self(sys::IXV_INBOUNDS)
    }

    /// Promises that there are no repeats, which may save a GPU its atomics.
    ///
    /// # Safety
    /// No view made with this mode may select an element twice when it is used: the writes would race.
    pub const unsafe fn unique(self) -> Self {
        Self(self.0 | sys::IXV_UNIQUE)
    }

    /// 1 is the first element.
    pub const fn one_based(self) -> Self {
        Self(self.0 | sys::IXV_ONE_BASED)
    }

    /// -1 is the last element.
    pub const fn negative(self) -> Self {
        Self(self.0 | sys::IXV_NEGATIVE)
    }

    /// The part that a prepared index fixes.
    pub(crate) const fn without_unique(self) -> Self {
        Self(self.0 & !sys::IXV_UNIQUE)
    }
}

/// As it is written, such as `WRAP.one_based()`.
impl fmt::Debug for Mode {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self.0 & sys::IXV_MODE_MASK {
            sys::IXV_STRICT => "STRICT",
            sys::IXV_INBOUNDS => "inbounds()",
            sys::IXV_SKIP => "SKIP",
            sys::IXV_CLIP => "CLIP",
            sys::IXV_WRAP => "WRAP",
            _ => "CHECKED",
        })?;
        [
            (sys::IXV_ONE_BASED, ".one_based()"),
            (sys::IXV_NEGATIVE, ".negative()"),
            (sys::IXV_UNIQUE, ".unique()"),
        ]
        .into_iter()
        .filter(|(flag, _)| self.0 & flag != 0)
        .try_for_each(|(_, call)| formatter.write_str(call))
    }
}
