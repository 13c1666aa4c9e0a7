//! The element types, and the traits that say which operations keep a type.

use std::fmt::Debug;

use crate::sys;

mod sealed {
    pub trait Sealed {}
}

/// A type that an array can hold: `bool`, the integers of up to 64 bits, [`F16`], [`Bf16`], `f32`, `f64`
/// and [`Complex`]. It is sealed, because the library reads and writes these types' bytes.
pub trait Element: sealed::Sealed + Copy + Debug + Default + PartialEq + Send + Sync + 'static {
    /// The type's constant in [`sys`].
    const DTYPE: i32;
    /// What a functor or closure gets for an element: `f32` for [`F16`] and [`Bf16`], and otherwise the type
    /// itself.
    type Computed: Element;
    /// The type of a sum or product: `i64` for `bool` and signed integers, `u64` for unsigned ones, and
    /// otherwise the type itself.
    type Total: Number;
}

/// Any element but `bool`.
pub trait Number: Element {
    /// The type of a complex number's parts, and otherwise the type itself.
    type Real: Number;
    /// The operation in [`sys`] that `/` stands for.
    #[doc(hidden)]
    const DIVIDE: i32;
}

/// An integer or `bool`.
pub trait Bits: Element {}

/// An integer. Each can be an index.
pub trait Integer: Number + Bits {}

/// A float or a complex number.
pub trait Inexact: Number {}

/// A real float.
pub trait Float: Inexact {}

macro_rules! halves {
    ($($(#[$doc:meta])* $name:ident),*) => {$(
        $(#[$doc])*
        ///
        /// It only stores bits, and `==` compares them. [`Expr::cast`](crate::Expr::cast) converts to and
        /// from other types.
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        #[repr(transparent)]
        pub struct $name(u16);

        impl $name {
            /// The number with this encoding.
            pub const fn from_bits(bits: u16) -> Self {
                Self(bits)
            }

            /// The number's encoding.
            pub const fn to_bits(self) -> u16 {
                self.0
            }
        }
    )*};
}

halves! {
    /// An IEEE 754 half-precision float.
    F16,
    /// A bfloat16: the upper half of an `f32`.
    Bf16
}

/// A complex number of `f32` or `f64` parts, laid out as in C.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Complex<T> {
    /// The real part.
    pub re: T,
    /// The imaginary part.
    pub im: T,
}

impl<T> Complex<T> {
    /// The number `re + im i`.
    pub const fn new(re: T, im: T) -> Self {
        Self { re, im }
    }
}

macro_rules! element {
    ($type:ty, $computed:ty, $total:ty, $dtype:expr $(, $marker:ident)*) => {
        impl sealed::Sealed for $type {}
        impl Element for $type {
            const DTYPE: i32 = $dtype;
            type Computed = $computed;
            type Total = $total;
        }
        $(impl $marker for $type {})*
    };
}

macro_rules! number {
    ($type:ty, $real:ty, $computed:ty, $total:ty, $dtype:expr, $divide:ident $(, $marker:ident)*) => {
        element!($type, $computed, $total, $dtype $(, $marker)*);
        impl Number for $type {
            type Real = $real;
            const DIVIDE: i32 = sys::$divide;
        }
    };
}

macro_rules! integers {
    ($total:ty: $($type:ty = $dtype:expr),*) => {
        $(number!($type, $type, $type, $total, $dtype, IXV_TRUNC_DIVIDE, Bits, Integer);)*
    };
}

macro_rules! floats {
    ($computed:ty: $($type:ty = $dtype:expr),*) => {
        $(number!($type, $type, $computed, $type, $dtype, IXV_DIVIDE, Inexact, Float);)*
    };
}

const fn by_pointer_width(narrow: i32, wide: i32) -> i32 {
    match usize::BITS {
        32 => narrow,
        64 => wide,
        _ => panic!("ixview needs pointers of 32 or 64 bits"),
    }
}

element!(bool, bool, i64, sys::IXV_BOOL, Bits);
integers!(i64: i8 = sys::IXV_I8, i16 = sys::IXV_I16, i32 = sys::IXV_I32, i64 = sys::IXV_I64);
integers!(u64: u8 = sys::IXV_U8, u16 = sys::IXV_U16, u32 = sys::IXV_U32, u64 = sys::IXV_U64);
integers!(i64: isize = by_pointer_width(sys::IXV_I32, sys::IXV_I64));
integers!(u64: usize = by_pointer_width(sys::IXV_U32, sys::IXV_U64));
floats!(f32: F16 = sys::IXV_F16, Bf16 = sys::IXV_BF16, f32 = sys::IXV_F32);
floats!(f64: f64 = sys::IXV_F64);
number!(Complex<f32>, f32, Self, Self, sys::IXV_COMPLEX64, IXV_DIVIDE, Inexact);
number!(Complex<f64>, f64, Self, Self, sys::IXV_COMPLEX128, IXV_DIVIDE, Inexact);
