//! Updates, which run at once on a [`ViewMut`] and are recorded by a [`FusedBuilder`].

use crate::{sys, Bits, Element, Error, Expr, FusedBuilder, Integer, Number, Result, Source, ViewMut};

impl<T: Element> ViewMut<'_, T> {
    #[track_caller]
    fn update(&self, op: i32, source: Expr<'_, T>) -> Result<()> {
        let source = source.into_handle()?;
        // SAFETY: the destination's and the source's borrows outlast the call.
        self.write(|queue, destination| unsafe {
            Error::check(sys::ixv_update(queue, destination, op, source.as_raw(), self.flags))
        })
    }
}

macro_rules! updates {
    ($bound:ident: $($(#[$doc:meta])* $name:ident = $op:expr;)*) => {
        impl<T: $bound> ViewMut<'_, T> {$(
            $(#[$doc])*
            #[track_caller]
            pub fn $name<'s>(&self, source: impl Source<'s, Element = T>) -> Result<()> {
                self.update($op, source.into_expr())
            }
        )*}

        impl<'a> FusedBuilder<'a> {$(
            #[doc = concat!("Adds [`ViewMut::", stringify!($name), "`].")]
            #[track_caller]
            pub fn $name<T: $bound>(
                &mut self,
                destination: &ViewMut<'a, T>,
                source: impl Source<'a, Element = T>,
            ) -> Result<()> {
                // SAFETY: the block and both arrays are live.
                self.add(destination, source, |block, to, from| unsafe {
                    Error::check(sys::ixv_fused_update(block, to, $op, from, destination.flags))
                })
            }
        )*}
    };
}

updates! { Element:
    /// Keeps the smaller of each element and the source, or NaN if either is.
    minimum_assign = sys::IXV_MINIMUM;
    /// Keeps the larger of each element and the source, or NaN if either is.
    maximum_assign = sys::IXV_MAXIMUM;
}

updates! { Number:
    /// `self += source`. Integers wrap, here and in the other updates.
    add_assign = sys::IXV_ADD;
    /// `self -= source`
    sub_assign = sys::IXV_SUBTRACT;
    /// `self *= source`
    mul_assign = sys::IXV_MULTIPLY;
    /// `self /= source`. Integers truncate, and a zero divisor is a fault.
    div_assign = T::DIVIDE;
    /// `self %= source`, which keeps the sign of `self`.
    rem_assign = sys::IXV_TRUNC_REMAINDER;
    /// The update form of [`Expr::div_floor`].
    div_floor_assign = sys::IXV_FLOOR_DIVIDE;
    /// The update form of [`Expr::rem_floor`].
    rem_floor_assign = sys::IXV_FLOOR_REMAINDER;
    /// The update form of [`Expr::div_trunc`].
    div_trunc_assign = sys::IXV_TRUNC_DIVIDE;
    /// The update form of [`Expr::pow`].
    pow_assign = sys::IXV_POWER;
}

updates! { Bits:
    /// `self &= source`
    bitand_assign = sys::IXV_AND;
    /// `self |= source`
    bitor_assign = sys::IXV_OR;
    /// `self ^= source`
    bitxor_assign = sys::IXV_XOR;
}

updates! { Integer:
    /// `self <<= source`. A count that is negative or too large shifts every bit out.
    shl_assign = sys::IXV_SHIFT_LEFT;
    /// `self >>= source`, likewise. It keeps the sign.
    shr_assign = sys::IXV_SHIFT_RIGHT;
}
