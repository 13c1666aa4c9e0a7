//! Reading to the host. Each read waits, and returns the queue's fault as [`Queue::sync`] does.

use crate::error::{fit, fit_all};
use crate::handle::Handle;
use crate::{sys, Code, Element, Error, Queue, Result, Source};

pub(crate) fn require_one_element(source: &Handle, positions: &[usize]) -> Result<()> {
    let shape = source.sizes();
    if positions.len() == shape.len() {
        return Ok(());
    }
    let message = format!("the positions {positions:?} do not name one element of shape {shape:?}");
    Err(Error::new(Code::Shape, message))
}

impl Queue {
    /// Evaluates `source`, waits, and returns its elements in row-major order. A null is the fault
    /// [`Code::Null`], in this and the other reads: see [`to_options`](Self::to_options).
    #[track_caller]
    pub fn to_vec<'a, S: Source<'a>>(&self, source: S) -> Result<Vec<S::Element>> {
        self.to_vec_at(source, &[])
    }

    /// As [`to_vec`](Self::to_vec), for the part of `source` at `positions` along its leading axes.
    #[track_caller]
    pub fn to_vec_at<'a, S: Source<'a>>(&self, source: S, positions: &[usize]) -> Result<Vec<S::Element>> {
        let source = source.into_expr().into_handle()?;
        let sizes = source.sizes().iter().skip(positions.len());
        let count = fit(sizes.fold(1, |count: i64, &size| count.saturating_mul(size)), "length")?;
        let mut elements = Vec::new();
        elements.try_reserve_exact(count).map_err(|_| {
            Error::new(Code::Memory, format!("out of host memory: cannot allocate {count} elements"))
        })?;
        // SAFETY: there is room for `count` elements, and a read that succeeds has written them all.
        unsafe {
            self.read_at(&source, positions, elements.as_mut_ptr(), count)?;
            elements.set_len(count);
        }
        Ok(elements)
    }

    /// Waits, and returns the element of `source` at `positions`, one for each axis.
    #[track_caller]
    pub fn get<'a, S: Source<'a>>(&self, source: S, positions: &[usize]) -> Result<S::Element> {
        let source = source.into_expr().into_handle()?;
        require_one_element(&source, positions)?;
        let mut element = S::Element::default();
        // SAFETY: there is room for one element.
        unsafe { self.read_at(&source, positions, &mut element, 1) }?;
        Ok(element)
    }

    /// Waits, and returns the one element of a source with no axes, such as a reduction's result.
    #[track_caller]
    pub fn item<'a, S: Source<'a>>(&self, source: S) -> Result<S::Element> {
        self.get(source, &[])
    }

    /// As [`to_vec`](Self::to_vec), into a slice of exactly that length.
    #[track_caller]
    pub fn read_into<'a, S: Source<'a>>(&self, source: S, host: &mut [S::Element]) -> Result<()> {
        let source = source.into_expr().into_handle()?;
        // SAFETY: the pointer and the length are the slice's.
        unsafe { self.read_at(&source, &[], host.as_mut_ptr(), host.len()) }
    }

    /// # Safety
    /// `source` is readable and has elements of type `T`, and `host` has room for `count` of them.
    #[track_caller]
    unsafe fn read_at<T: Element>(
        &self,
        source: &Handle,
        positions: &[usize],
        host: *mut T,
        count: usize,
    ) -> Result<()> {
        let (depth, positions) = fit_all(positions, "position")?;
        let size = fit(count * size_of::<T>(), "size")?;
        // SAFETY: the library writes exactly `size` bytes, or refuses.
        self.run(|queue| unsafe {
            Error::check(sys::ixv_read_at(
                queue,
                source.as_raw(),
                depth,
                positions.as_ptr(),
                host.cast(),
                size,
            ))
        })
    }
}
