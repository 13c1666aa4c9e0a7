//! Blocks of statements that run as few kernels.

use std::cell::Cell;
use std::marker::PhantomData;
use std::panic::Location;
use std::{fmt, ptr};

use crate::error::{c_text, copy_text};
use crate::handle::Handle;
use crate::running::{self, Moment};
use crate::{sys, Code, Element, Error, Queue, Result, Source, ViewMut};

/// Our reference to a block of the C library. It has no lifetime, so dropping it needs no borrow.
struct Block(*mut sys::ixv_fused);

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: this reference is ours, and queued work holds what it needs. A release reads no elements.
        unsafe { sys::ixv_release(self.0.cast()) }
    }
}

/// Records the statements of a [`Fused`] block, and runs none of them.
///
/// Each method is that of a [`ViewMut`] or a [`Queue`], with the destination as its first argument. A statement
/// is checked as it is added, and one that is refused leaves the builder as it was. Faults and descriptions
/// name a statement by its number, which counts from 1, and by the line that added it.
#[must_use = "a block does nothing until it is built and run"]
pub struct FusedBuilder<'a> {
    queue: &'a Queue,
    block: Block,
    statements: usize,
    /// When the oldest borrow of a destination began.
    borrowed: Option<Moment>,
    memory: PhantomData<&'a Cell<()>>,
}

/// Statements that run as few kernels, any number of times. [`Queue::fused`] starts one.
///
/// A run gives the result of the statements in order, from memory as it then stands. Neighbours that loop over
/// a leading axis of one size share a kernel, unless an iteration would depend on another, and what they have
/// in common is computed once. A kernel differs from its statements in two ways:
///
/// - An iteration with a fault is skipped in all of them, and later kernels are dropped.
/// - Updates of one array by one operator interleave, where `+` and `-` count as one. If a destination is
///   [`ordered`](ViewMut::ordered), they are bit for bit the loop "for each iteration, for each statement". If
///   one is [`reproducible`](ViewMut::reproducible), they give the same bits on every run.
///
/// The block keeps every borrow of its statements for `'a`. Between runs, read and write its destinations
/// through their [`ViewMut`]s. Like those, it stays on its thread.
///
/// ```
/// let queue = ixview::Queue::cpu()?;
/// let (mut data, left, right) = ([0; 3], [0, 1], [1, 2]);
/// let r = queue.array_mut(&mut data)?;
///
/// let mut block = queue.fused()?;
/// block.sub_assign(&r.view(0, &left)?, &[5, 2])?;
/// block.add_assign(&r.view(0, &right)?, &[5, 2])?;
/// let step = block.build()?;
/// assert_eq!(step.kernels(), 1);
///
/// step.run()?;
/// assert_eq!(queue.to_vec(&r)?, [-5, 3, 2]);
/// step.run()?;
/// assert_eq!(data, [-10, 6, 4]);
/// # Ok::<(), ixview::Error>(())
/// ```
#[must_use = "a block does nothing until it is run"]
pub struct Fused<'a> {
    recorded: FusedBuilder<'a>,
    kernels: usize,
}

impl Queue {
    /// Starts a [`Fused`] block, which will run on this queue.
    pub fn fused(&self) -> Result<FusedBuilder<'_>> {
        let mut raw = ptr::null_mut();
        // SAFETY: the call only writes `raw`.
        unsafe { Error::check(sys::ixv_fused_create(&mut raw)) }?;
        let block = Block(raw);
        Ok(FusedBuilder { queue: self, block, statements: 0, borrowed: None, memory: PhantomData })
    }
}

impl<'a> FusedBuilder<'a> {
    /// Adds [`ViewMut::assign`]. A scalar source fills the destination.
    #[track_caller]
    pub fn assign<T: Element>(
        &mut self,
        destination: &ViewMut<'a, T>,
        source: impl Source<'a, Element = T>,
    ) -> Result<()> {
        // SAFETY: the block and both arrays are live.
        self.add(destination, source, |block, to, from| unsafe {
            Error::check(sys::ixv_fused_assign(block, to, from, destination.flags))
        })
    }

    /// Adds the statement that `record` makes of the block, the destination and the source. Both borrow for
    /// `'a`, and so for as long as the block can run.
    #[track_caller]
    pub(crate) fn add<T: Element>(
        &mut self,
        destination: &ViewMut<'a, T>,
        source: impl Source<'a>,
        record: impl FnOnce(*mut sys::ixv_fused, *mut sys::ixv_array, *mut sys::ixv_array) -> Result<()>,
    ) -> Result<()> {
        self.require_own(destination.queue, &destination.handle)?;
        let (source, caller) = (source.into_expr().into_handle()?, Location::caller());
        let label = c_text(&format!("{}:{}", caller.file(), caller.line()), "label")?;
        // SAFETY: the block is live, and the text is copied.
        unsafe { Error::check(sys::ixv_fused_set_label(self.block.0, label.as_ptr())) }?;
        record(self.block.0, destination.handle.as_raw(), source.as_raw())?;
        self.statements += 1;
        self.borrowed = Some(self.borrowed.unwrap_or(destination.borrowed).min(destination.borrowed));
        Ok(())
    }

    /// A view's queue says on which stream its memory may be written.
    fn require_own(&self, queue: &Queue, destination: &Handle) -> Result<()> {
        if !ptr::eq(queue, self.queue) {
            let message = "the destination is a view of another queue. Make it with the block's queue.";
            return Err(Error::new(Code::Argument, message.into()));
        }
        let (found, wanted) = (destination.device(), queue.device());
        if found != wanted {
            let message = format!("the destination is on {found:?}, but the block's queue is on {wanted:?}");
            return Err(Error::new(Code::Device, message));
        }
        Ok(())
    }

    /// Groups the statements into kernels. Those are compiled at the first run.
    pub fn build(self) -> Result<Fused<'a>> {
        let mut kernels = 0;
        // SAFETY: the block is live, and planning reads no elements.
        unsafe { Error::check(sys::ixv_fused_kernels(self.block.0, &mut kernels)) }?;
        Ok(Fused { recorded: self, kernels: kernels as usize })
    }
}

impl Fused<'_> {
    /// Runs the statements. It ends with [`Queue::poll`], as any operation does, so on a GPU its error may be
    /// an earlier fault, and its own may come later.
    #[track_caller]
    pub fn run(&self) -> Result<()> {
        let FusedBuilder { queue, block, borrowed, .. } = &self.recorded;
        borrowed.map_or(Ok(()), running::require_unshared)?;
        // SAFETY: the statements' borrows outlast the call. Work that runs later holds its device memory
        // itself, and has copied what it reads from the host.
        queue.run(|queue| unsafe { Error::check(sys::ixv_fused_run(queue, block.0)) })
    }

    /// How many kernels the statements became. It is the same on either device.
    pub fn kernels(&self) -> usize {
        self.kernels
    }

    /// Each kernel's statements, loads, stores and strategy, and why it is not a part of the one before. The
    /// text is for people, and its wording may change in any release.
    pub fn describe(&self) -> Result<String> {
        let FusedBuilder { queue, block, .. } = &self.recorded;
        let mut text = ptr::null();
        // SAFETY: the queue and the block are live, and the text lives as long as the block.
        unsafe {
            Error::check(sys::ixv_fused_describe(queue.as_raw(), block.0, &mut text))
                .map(|()| copy_text(text))
        }
    }
}

impl fmt::Debug for FusedBuilder<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("FusedBuilder").field("statements", &self.statements).finish()
    }
}

impl fmt::Debug for Fused<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Fused")
            .field("statements", &self.recorded.statements)
            .field("kernels", &self.kernels)
            .finish()
    }
}
