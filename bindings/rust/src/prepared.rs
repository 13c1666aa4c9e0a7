//! Indices that are tested once and used many times.

use std::fmt;

use crate::error::fit;
use crate::handle::Handle;
use crate::{sys, Device, Integer, Mode, Queue, Result, Source};

/// A copy of an index that was checked once, so that operations need not check it again and can visit
/// their targets in order. A reference to it goes wherever an index goes, on any axis of its extent and any
/// queue of its device.
///
/// It borrows nothing and never changes, so threads can share it, and a clone shares its memory.
///
/// ```
/// let queue = ixview::Queue::cpu()?;
/// let mut data = [0.0; 4];
/// let prepared = queue.prepare(&[3, 1, 3], data.len())?;
/// queue.view_mut(&mut data, &prepared)?.add_assign(1.0)?;
/// assert_eq!((data, prepared.most_repeats()), ([0.0, 1.0, 0.0, 2.0], 2));
/// # Ok::<(), ixview::Error>(())
/// ```
#[derive(Clone)]
pub struct Prepared {
    pub(crate) handle: Handle,
    mode: Mode,
}

impl Queue {
    /// Copies `index` to this queue's device, and prepares it for axes of size `extent`. This waits, and
    /// returns the fault of a bad index, or of an earlier operation.
    #[track_caller]
    pub fn prepare<'a>(&self, index: impl Source<'a, Element: Integer>, extent: usize) -> Result<Prepared> {
        self.prepare_with(index, extent, Mode::CHECKED)
    }

    /// As [`prepare`](Self::prepare), in the given mode, which is then fixed. The promises of
    /// [`Mode::inbounds`] and [`Mode::unique`] are not relied on: preparing finds out.
    #[track_caller]
    pub fn prepare_with<'a>(
        &self,
        index: impl Source<'a, Element: Integer>,
        extent: usize,
        mode: Mode,
    ) -> Result<Prepared> {
        let (index, extent) = (index.into_expr().into_handle()?, fit(extent, "extent")?);
        let mode = mode.without_unique();
        // SAFETY: the index's borrows outlast the call, and the result is a complete copy.
        let handle = self.run(|queue| unsafe {
            Handle::new(|out| sys::ixv_prepare(queue, index.as_raw(), extent, mode.0, out))
        })?;
        Ok(Prepared { handle, mode })
    }

    /// An index of `count` entries from the offsets of a CSR matrix: those at `offsets[k]..offsets[k + 1]`
    /// are `k`, so its extent is one less than the offsets' number. They must start at 0, never fall, and end
    /// at `count`; any others are refused with [`Code::Range`](crate::Code::Range). This waits, as
    /// [`prepare`](Self::prepare) does.
    ///
    /// ```
    /// let queue = ixview::Queue::cpu()?;
    /// let rows = queue.prepare_offsets(&[0, 2, 2, 3], 3)?;
    /// assert_eq!(queue.to_vec(ixview::view(&[10, 20, 30], &rows)?)?, [10, 10, 30]);
    /// # Ok::<(), ixview::Error>(())
    /// ```
    #[track_caller]
    pub fn prepare_offsets<'a>(
        &self,
        offsets: impl Source<'a, Element: Integer>,
        count: usize,
    ) -> Result<Prepared> {
        self.prepare_offsets_with(offsets, count, Mode::CHECKED)
    }

    /// As [`prepare_offsets`](Self::prepare_offsets), in the mode [`Mode::CHECKED`] or [`Mode::SKIP`], which
    /// may be [`one_based`](Mode::one_based). With `SKIP` the offsets may span only a part, and the other
    /// entries are skipped.
    #[track_caller]
    pub fn prepare_offsets_with<'a>(
        &self,
        offsets: impl Source<'a, Element: Integer>,
        count: usize,
        mode: Mode,
    ) -> Result<Prepared> {
        let (offsets, count) = (offsets.into_expr().into_handle()?, fit(count, "count")?);
        // SAFETY: the offsets' borrows outlast the call, and the result does not refer to them.
        let handle = self.run(|queue| unsafe {
            Handle::new(|out| sys::ixv_prepare_offsets(queue, offsets.as_raw(), count, mode.0, out))
        })?;
        Ok(Prepared { handle, mode })
    }
}

impl Prepared {
    fn ask<R>(&self, query: unsafe extern "C" fn(*const sys::ixv_array) -> R) -> R {
        // SAFETY: the array is live, and each query only reads its description.
        unsafe { query(self.handle.as_raw()) }
    }

    /// The size of each axis of the index.
    pub fn shape(&self) -> Vec<usize> {
        self.handle.shape()
    }

    /// Where it is.
    pub fn device(&self) -> Device {
        self.handle.device()
    }

    /// The mode that it was prepared in. A view that is given another refuses it.
    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// The size of the axes that it fits.
    pub fn extent(&self) -> usize {
        self.ask(sys::ixv_prepared_extent) as usize
    }

    /// Whether it skips none, and its positions advance by one step other than 0. It then holds no memory.
    pub fn is_range(&self) -> bool {
        self.ask(sys::ixv_prepared_is_range) != 0
    }

    /// Whether no position is below the one before it. A skipped index counts as the lowest.
    pub fn is_sorted(&self) -> bool {
        self.ask(sys::ixv_prepared_is_sorted) != 0
    }

    /// Whether no position is selected twice.
    pub fn is_unique(&self) -> bool {
        self.ask(sys::ixv_prepared_is_unique) != 0
    }

    /// The most times that one position is selected.
    pub fn most_repeats(&self) -> usize {
        self.ask(sys::ixv_prepared_most_repeats) as usize
    }

    /// The bytes that it holds on its device: at most 16 for each index.
    pub fn bytes(&self) -> usize {
        self.ask(sys::ixv_prepared_bytes) as usize
    }
}

impl fmt::Debug for Prepared {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Prepared")
            .field("shape", &self.handle.sizes())
            .field("extent", &self.extent())
            .field("mode", &self.mode)
            .field("device", &self.device())
            .field("is_range", &self.is_range())
            .field("is_sorted", &self.is_sorted())
            .field("most_repeats", &self.most_repeats())
            .field("bytes", &self.bytes())
            .finish()
    }
}
