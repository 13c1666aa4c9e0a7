//! What a view takes as its index.

use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;

use crate::handle::Handle;
use crate::{Code, Error, Integer, Mode, Prepared, Result, Source};

/// Anything that can be an index for `'a`: a [`Source`] of integers, or a reference to a [`Prepared`].
pub trait IntoIndex<'a> {
    /// Describes it, without reading it.
    fn into_index(self) -> Index<'a>;
}

/// An index of any kind and integer type, so that unlike ones can share the list of
/// [`view_paired`](crate::Expr::view_paired). Like an [`Expr`](crate::Expr), it stays on its thread.
#[derive(Clone)]
#[must_use = "an index does nothing until a view is made with it"]
pub struct Index<'a> {
    handle: Result<Handle>,
    /// The mode of a prepared index.
    pub(crate) fixed: Option<Mode>,
    memory: PhantomData<&'a Cell<()>>,
}

impl Index<'_> {
    /// The handle, for a view that was given `mode`. The library would ignore one that a prepared index
    /// contradicts.
    pub(crate) fn into_handle(self, mode: Option<Mode>) -> Result<Handle> {
        match (self.fixed, mode.map(Mode::without_unique)) {
            (Some(fixed), Some(given)) if fixed != given => {
                let message = format!(
                    "the index was prepared in the mode {fixed:?}, not {given:?}. \
                     Give the mode to `prepare_with`."
                );
                Err(Error::new(Code::Argument, message))
            }
            _ => self.handle,
        }
    }
}

impl<'a, S: Source<'a, Element: Integer>> IntoIndex<'a> for S {
    fn into_index(self) -> Index<'a> {
        Index { handle: self.into_expr().into_handle(), fixed: None, memory: PhantomData }
    }
}

/// The view shares the prepared index, which never changes, so it need not borrow it.
impl<'a> IntoIndex<'a> for &Prepared {
    fn into_index(self) -> Index<'a> {
        Index { handle: Ok(self.handle.clone()), fixed: Some(self.mode()), memory: PhantomData }
    }
}

impl<'a, 'b: 'a> IntoIndex<'a> for Index<'b> {
    fn into_index(self) -> Index<'a> {
        self
    }
}

impl fmt::Debug for Index<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.handle {
            Ok(handle) => formatter.debug_tuple("Index").field(handle).finish(),
            Err(error) => formatter.debug_tuple("Index").field(error).finish(),
        }
    }
}
