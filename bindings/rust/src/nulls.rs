//! Values that are not known.

use crate::handle::Handle;
use crate::{array, sys, Element, Expr, Queue, Result, Source};

impl Handle {
    pub fn is_nullable(&self) -> bool {
        // SAFETY: the array is live.
        unsafe { sys::ixv_array_is_nullable(self.as_raw()) != 0 }
    }

    pub fn nullable(&self, validity: &Self) -> Result<Self> {
        // SAFETY: the arrays are live.
        unsafe { Self::new(|out| sys::ixv_nullable(self.as_raw(), validity.as_raw(), out)) }
    }
}

/// What is computed from a null is null, and cannot fault. But `&` and `|` of bools are null only if the other
/// operand does not settle them, and [`if_else`](Expr::if_else) only at a null condition or a null that it
/// chooses. Storing a null in memory, or reading one as a plain value, is the fault
/// [`Code::Null`](crate::Code::Null).
///
/// ```
/// let queue = ixview::Queue::cpu()?;
/// let prices = ixview::array(&[4, 9]).nullable(&[true, false]);
/// assert_eq!(queue.to_options(&prices + 1)?, [Some(5), None]);
/// assert_eq!(queue.to_vec(prices.fill_null(-1))?, [4, -1]);
/// # Ok::<(), ixview::Error>(())
/// ```
impl<'a, T: Element> Expr<'a, T> {
    /// The same elements, but null wherever `validity` is false or null. The two are broadcast together.
    pub fn nullable(&self, validity: impl Source<'a, Element = bool>) -> Self {
        let handle = self.handle().and_then(|values| values.nullable(validity.into_expr().handle()?));
        // SAFETY: both operands are borrowed for `'a`.
        unsafe { Self::new(handle) }
    }

    /// Whether it may hold nulls, or the error that this expression keeps. It reads no elements.
    pub fn is_nullable(&self) -> Result<bool> {
        Ok(self.handle()?.is_nullable())
    }

    /// Whether each element is null.
    pub fn is_null(&self) -> Expr<'a, bool> {
        // SAFETY: the operand is live, and the result reads only what it does.
        unsafe { Expr::new(self.handle().and_then(|a| Handle::new(|out| sys::ixv_is_null(a.as_raw(), out)))) }
    }

    /// Each element, or `value` where it is null. The two are broadcast together.
    #[doc(alias("coalesce", "unwrap_or"))]
    pub fn fill_null(&self, value: impl Source<'a, Element = T>) -> Self {
        let handle = self.handle().and_then(|a| {
            let value = value.into_expr().into_handle()?;
            // SAFETY: the operands are live.
            unsafe { Handle::new(|out| sys::ixv_fill_null(a.as_raw(), value.as_raw(), out)) }
        });
        // SAFETY: both operands are borrowed for `'a`.
        unsafe { Self::new(handle) }
    }
}

impl Queue {
    /// As [`to_vec`](Self::to_vec), with `None` for a null.
    #[track_caller]
    pub fn to_options<'a, S: Source<'a>>(&self, source: S) -> Result<Vec<Option<S::Element>>> {
        let source = source.into_expr();
        if !source.is_nullable()? {
            return Ok(self.to_vec(source)?.into_iter().map(Some).collect());
        }
        // It is read twice, but its functions must run only once.
        let copy = self.copy(source)?;
        let nulls = self.to_vec(array(&copy).is_null())?;
        let values = self.to_vec(array(&copy).fill_null(S::Element::default()))?;
        Ok(values.into_iter().zip(nulls).map(|(value, is_null)| (!is_null).then_some(value)).collect())
    }

    /// As [`item`](Self::item), with `None` for a null, such as a reduction of nothing but nulls.
    #[track_caller]
    pub fn item_option<'a, S: Source<'a>>(&self, source: S) -> Result<Option<S::Element>> {
        let source = source.into_expr();
        crate::read::require_one_element(source.handle()?, &[])?;
        Ok(self.to_options(source)?.pop().flatten())
    }
}
