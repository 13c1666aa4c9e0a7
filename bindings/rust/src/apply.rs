//! Functors and closures as nodes of an expression.

use crate::handle::Handle;
use crate::{sys, Element, Expr, MapFn, Result, Source};

/// Gives `$each!` the type, name and number of each member of each tuple of operands.
macro_rules! for_tuples {
    ($each:ident) => {
        $each! {
            (A a 0)
            (A a 0, B b 1)
            (A a 0, B b 1, C c 2)
            (A a 0, B b 1, C c 2, D d 3)
            (A a 0, B b 1, C c 2, D d 3, E e 4)
            (A a 0, B b 1, C c 2, D d 3, E e 4, F f 5)
            (A a 0, B b 1, C c 2, D d 3, E e 4, F f 5, G g 6)
            (A a 0, B b 1, C c 2, D d 3, E e 4, F f 5, G g 6, H h 7)
        }
    };
}
pub(crate) use for_tuples;

mod sealed {
    pub struct Handles(pub(super) Vec<super::Handle>);

    pub trait Describe<'a> {
        fn describe(self) -> crate::Result<Handles>;
    }
}
use sealed::{Describe, Handles};

/// A tuple of 1 to 8 [`Source`]s, of any element types.
pub trait Operands<'a>: Describe<'a> {
    /// The tuple of what a function gets for one element of each: see [`Element::Computed`].
    type Values;
}

macro_rules! operands {
    ($(($($type:ident $name:ident $number:tt),+))*) => {$(
        impl<'a, $($type: Source<'a>),+> Describe<'a> for ($($type,)+) {
            fn describe(self) -> Result<Handles> {
                Ok(Handles(vec![$(self.$number.into_expr().into_handle()?),+]))
            }
        }

        impl<'a, $($type: Source<'a>),+> Operands<'a> for ($($type,)+) {
            type Values = ($(<$type::Element as Element>::Computed,)+);
        }
    )*};
}

for_tuples!(operands);

/// The lazy expression `function(a, b, ...)`, of operands that are broadcast together and keep their types.
/// An operation may call the function more than once for an element.
///
/// ```
/// let queue = ixview::Queue::cpu()?;
/// let powers = ixview::apply((&[2.0, 3.0], &[3, -1]), f64::powi);
/// assert_eq!(queue.to_vec(powers * 3.0)?, [24.0, 1.0]);
/// # Ok::<(), ixview::Error>(())
/// ```
pub fn apply<'a, R: Element, O: Operands<'a>>(
    operands: O,
    function: impl MapFn<'a, O::Values, R>,
) -> Expr<'a, R> {
    let handle = operands.describe().and_then(|Handles(operands)| {
        let routine = function.keep()?;
        let raw: Vec<_> = operands.iter().map(Handle::as_raw).collect();
        // SAFETY: the functor and the operands, of which there are at most 8, are live.
        unsafe {
            Handle::new(|out| sys::ixv_apply(routine.as_raw(), R::DTYPE, raw.len() as i32, raw.as_ptr(), out))
        }
    });
    // SAFETY: the operands, and whatever the function borrows, are borrowed for `'a`.
    unsafe { Expr::new(handle) }
}

impl<'a, T: Element> Expr<'a, T> {
    /// The lazy expression `function(self)`: [`apply`] with one operand.
    pub fn map<R: Element>(&self, function: impl MapFn<'a, (T::Computed,), R>) -> Expr<'a, R> {
        apply((self,), function)
    }
}
