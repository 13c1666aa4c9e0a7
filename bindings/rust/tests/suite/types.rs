//! Every element type and every index type.

use ixview::{array, sys, view, Bf16, Complex, Expr, Integer, Number, Queue, Result, F16};

use crate::support::{map, zip};

/// `whole` writes a small whole number as a `T`. The cast shows that the library reads it as one.
fn check_element<T: Number>(queue: &Queue, whole: impl Fn(u8) -> T) -> Result<()> {
    // SAFETY: the call takes any number.
    assert_eq!(unsafe { sys::ixv_dtype_size(T::DTYPE) } as usize, size_of::<T>());
    let mut data = queue.copy(&[1, 2, 3].map(&whole))?;
    queue.view_mut(&mut data, &[2, 0, 2])?.add_assign(whole(2))?;
    assert_eq!(queue.to_vec(&data)?, [3, 2, 7].map(&whole));
    assert_eq!(queue.to_vec(array(&data).cast::<Complex<f64>>().re())?, [3.0, 2.0, 7.0]);
    Ok(())
}

/// `last` is the type's own most extreme value, which a fault must report as it was written.
fn check_index<I: Integer>(queue: &Queue, good: [I; 2], last: I, written: i128) -> Result<()> {
    let data = [10, 20, 30];
    assert_eq!(queue.to_vec(view(&data, &good)?)?, [30, 10]);
    let error = queue.to_vec(view(&data, &[good[0], last])?).unwrap_err();
    assert_eq!(error.fault().unwrap().index, Some(written));
    Ok(())
}

/// Both are exact for small whole numbers above 0.
fn f16(n: u8) -> F16 {
    F16::from_bits(((f32::from(n).to_bits() >> 13) - ((127 - 15) << 10)) as u16)
}

fn bf16(n: u8) -> Bf16 {
    Bf16::from_bits((f32::from(n).to_bits() >> 16) as u16)
}

macro_rules! check_indices {
    ($queue:ident, $extreme:ident: $($type:ty),*) => {
        $(check_index::<$type>($queue, [2, 0], <$type>::$extreme, <$type>::$extreme as i128)?;)*
    };
}

on_both!(signed_integers_are_elements);
fn signed_integers_are_elements(queue: &Queue) -> Result<()> {
    check_element(queue, |n| n as i8)?;
    check_element(queue, i16::from)?;
    check_element(queue, i32::from)?;
    check_element(queue, i64::from)?;
    check_element(queue, isize::from)?;
    Ok(())
}

on_both!(unsigned_integers_are_elements);
fn unsigned_integers_are_elements(queue: &Queue) -> Result<()> {
    check_element(queue, |n| n)?;
    check_element(queue, u16::from)?;
    check_element(queue, u32::from)?;
    check_element(queue, u64::from)?;
    check_element(queue, usize::from)?;
    Ok(())
}

on_both!(floats_and_complex_numbers_are_elements);
fn floats_and_complex_numbers_are_elements(queue: &Queue) -> Result<()> {
    check_element(queue, f16)?;
    check_element(queue, bf16)?;
    check_element(queue, f32::from)?;
    check_element(queue, f64::from)?;
    check_element(queue, |n| Complex::new(f32::from(n), -f32::from(n)))?;
    check_element(queue, |n| Complex::new(f64::from(n), -f64::from(n)))?;
    Ok(())
}

on_both!(every_integer_is_an_index);
fn every_integer_is_an_index(queue: &Queue) -> Result<()> {
    check_indices!(queue, MIN: i8, i16, i32, i64, isize);
    check_indices!(queue, MAX: u8, u16, u32, u64, usize);
    Ok(())
}

on_both!(halves_keep_their_type_and_convert_by_a_cast);
fn halves_keep_their_type_and_convert_by_a_cast(queue: &Queue) -> Result<()> {
    let half = array(&[9.0f32, 16.0]).cast::<F16>();
    assert_eq!(queue.to_vec((half.sqrt() * f16(6) / f16(2)).abs())?, [f16(9), f16(12)]);
    assert_eq!(queue.to_vec(bf16(1) + half.cast::<Bf16>().sqrt())?, [bf16(4), bf16(5)]);
    Ok(())
}

on_both!(complex_numbers_have_parts);
fn complex_numbers_have_parts(queue: &Queue) -> Result<()> {
    let (a, b) = ([Complex::new(3.0f32, -4.0)], [Complex::new(1.0, 2.0)]);
    let product =
        |a: Complex<f32>, b: Complex<f32>| Complex::new(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
    assert_eq!(queue.to_vec(array(&a) * &b)?, zip(&a, &b, product));
    assert_eq!(queue.to_vec(array(&a).conj().im())?, [4.0]);
    assert!((queue.get(array(&a).abs(), &[0])? - 5.0).abs() < 1e-5);
    let quotient = queue.get(array(&a) * &b / &b, &[0])?;
    assert!((quotient.re - a[0].re).hypot(quotient.im - a[0].im) < 1e-5);
    Ok(())
}

// Any other byte in a Rust `bool` is undefined behaviour.
on_both!(a_bool_is_stored_as_0_or_1);
fn a_bool_is_stored_as_0_or_1(queue: &Queue) -> Result<()> {
    let bytes: Vec<u8> = (0..=255).collect();
    let mut flags = queue.copy(array(&bytes).cast::<bool>())?;
    let stored = |flags: &ixview::Array<bool>| {
        // SAFETY: the array has 256 initialised bytes, and the read waits.
        let raw = unsafe { Expr::from_raw_parts(queue.device(), flags.as_ptr().cast::<u8>(), &[256], None) };
        queue.to_vec(raw?)
    };
    assert_eq!(stored(&flags)?, map(&bytes, |n| u8::from(n != 0)));
    queue.array_mut(&mut flags)?.assign(!array(&bytes).greater(100))?;
    assert_eq!(stored(&flags)?, map(&bytes, |n| u8::from(n <= 100)));
    queue.view_mut(&mut flags, array(&bytes) / 2)?.maximum_assign(true)?;
    assert_eq!(stored(&flags)?, map(&bytes, |n| u8::from(n < 128)));
    queue.array_mut(&mut flags)?.fill(true)?;
    assert_eq!(stored(&flags)?, [1; 256]);
    Ok(())
}

/// The crate's types promise a result type before the library is asked, and building an expression panics
/// if they disagree. No device is involved.
#[test]
fn every_result_has_the_type_that_its_signature_says() {
    macro_rules! check {
        ([$($result:expr),*]) => {$(assert_eq!($result.shape(), Ok(vec![]), "{}", stringify!($result));)*};
        ($($type:ty),* => $x:ident: $results:tt) => {$({
            let $x = &array(<$type>::default());
            check!($results);
        })*};
    }
    check!(bool, u8, F16, Complex<f32> => x: [x.equal(x), x.logical_and(x), x.equal(x).if_else(x, x)]);
    check!(bool => x: [x & x, x | x, x ^ x, !x, x.minimum(x), x.less(x)]);
    check!(i8, u8, i16, u16, i32, u32, i64, u64 => x: [x << x, x >> x, !x, x & x]);
    check!(i8, u8, i16, u16, i32, u32, i64, u64, F16, Bf16, f32, f64 => x:
        [x + x, x / x, x % x, -x, x.pow(x), x.div_floor(x), x.abs(), x.sign(), x.re(), x.im(), x.conj()]);
    check!(F16, Bf16, f32, f64 => x: [x.sqrt(), x.erf(), x.floor(), x.hypot(x), x.is_nan()]);
    check!(Complex<f32>, Complex<f64> => x:
        [x / x, x.pow(x), x.abs(), x.im(), x.sqrt(), x.exp(), x.ln(), x.tan(), x.tanh(), x.is_finite()]);
}
