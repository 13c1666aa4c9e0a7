//! Each operator and function means what Rust's own does.

use ixview::{array, Element, Expr, Queue, Result};

use crate::support::{map, zip};

/// Evaluates `cases` several to a kernel, since each new kernel costs a GPU a compile.
fn evaluate<T: Element>(queue: &Queue, cases: &[Expr<T>]) -> Result<Vec<Vec<T>>> {
    let mut results = Vec::new();
    for group in cases.chunks(4) {
        let numbers: Vec<usize> = (0..group.len()).collect();
        let row = array(&numbers).reshape(&[group.len(), 1])?;
        let mut table = array(T::default());
        for (number, case) in group.iter().enumerate() {
            table = row.equal(number).if_else(case, table);
        }
        let length = table.shape()?[1];
        results.extend(queue.to_vec(table)?.chunks(length).map(<[T]>::to_vec));
    }
    Ok(results)
}

/// Checks each `expression => expected`, with `==` or else the given comparison.
macro_rules! check {
    ($queue:ident; $($cases:tt)*) => { check!($queue, |a, b| a == b; $($cases)*) };
    ($queue:ident, $same:expr; $($expression:expr => $expected:expr,)*) => {
        let results = evaluate($queue, &[$($expression),*])?;
        for (actual, (text, expected)) in results.iter().zip([$((stringify!($expression), $expected)),*]) {
            let same = actual.len() == expected.len() && !zip(actual, &expected, $same).contains(&false);
            assert!(same, "{text} is {actual:?}, not {expected:?}");
        }
    };
}

/// Checks functions that have the name of `f64`'s.
macro_rules! check_like_f64 {
    ($queue:ident, $values:expr; $($name:ident),*) => {
        let values = $values;
        check!($queue, close; $(array(&values).$name() => map(&values, f64::$name),)*);
    };
}

fn close(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-14 * b.abs()
}

extern "C" {
    fn erf(x: f64) -> f64;
    fn erfc(x: f64) -> f64;
}

on_both!(integer_operators_wrap_and_truncate);
fn integer_operators_wrap_and_truncate(queue: &Queue) -> Result<()> {
    let (a, b) = ([-7, 7, -7, i32::MAX, i32::MIN, 0], [2, -2, -2, 3, -1, 5]);
    let x = &array(&a);
    let floor = |a, b| (f64::from(a) / f64::from(b)).floor() as i64 as i32;
    check! { queue;
        x + &b => zip(&a, &b, i32::wrapping_add),
        x - &b => zip(&a, &b, i32::wrapping_sub),
        x * &b => zip(&a, &b, i32::wrapping_mul),
        x / &b => zip(&a, &b, i32::wrapping_div),
        x % &b => zip(&a, &b, i32::wrapping_rem),
        x.div_floor(&b) => zip(&a, &b, floor),
        x.rem_floor(&b) => zip(&a, &b, |a, b| a.wrapping_sub(b.wrapping_mul(floor(a, b)))),
        x.pow(3) => map(&a, |a| a.wrapping_pow(3)),
        x & &b => zip(&a, &b, |a, b| a & b),
        x | &b => zip(&a, &b, |a, b| a | b),
        x ^ &b => zip(&a, &b, |a, b| a ^ b),
        x << 3 => map(&a, |a| a << 3),
        x >> 1 => map(&a, |a| a >> 1),
        -x => map(&a, i32::wrapping_neg),
        !x => map(&a, |a| !a),
        x.abs() => map(&a, i32::wrapping_abs),
        x.sign() => map(&a, i32::signum),
        x.minimum(&b) => zip(&a, &b, i32::min),
        x.maximum(&b) => zip(&a, &b, i32::max),
        100 / array(&b) => map(&b, |b| 100 / b),
    }
    Ok(())
}

on_both!(float_operators_give_the_same_bits);
fn float_operators_give_the_same_bits(queue: &Queue) -> Result<()> {
    let (a, b) = ([-7.0, 0.1, 2.5, 1e7f32], [2.0, 0.3, -0.75, 3.0f32]);
    let (x, y) = (&queue.copy(&a)?, &queue.copy(&b)?);
    check! { queue;
        x * y + x => zip(&a, &b, |a, b| a * b + a),
        x / y => zip(&a, &b, |a, b| a / b),
        x % y => zip(&a, &b, |a, b| a % b),
        1.0 - x => map(&a, |a| 1.0 - a),
        -x * 0.1 => map(&a, |a| -a * 0.1),
        array(x).div_trunc(y) => zip(&a, &b, |a, b| (a / b).trunc()),
        array(x).copysign(y) => zip(&a, &b, f32::copysign),
    }
    Ok(())
}

on_both!(comparisons_and_logic_give_bools);
fn comparisons_and_logic_give_bools(queue: &Queue) -> Result<()> {
    let (a, b) = ([1.0, 2.0, 0.0, f64::NAN, f64::INFINITY, 0.0], [2.0, 2.0, -1.0, 0.0, 1.0, 0.0]);
    let x = array(&a);
    check! { queue;
        x.equal(&b) => zip(&a, &b, |a, b| a == b),
        x.not_equal(&b) => zip(&a, &b, |a, b| a != b),
        x.less(&b) => zip(&a, &b, |a, b| a < b),
        x.less_equal(&b) => zip(&a, &b, |a, b| a <= b),
        x.greater(&b) => zip(&a, &b, |a, b| a > b),
        x.greater_equal(&b) => zip(&a, &b, |a, b| a >= b),
        x.logical_and(&b) => zip(&a, &b, |a, b| a != 0.0 && b != 0.0),
        x.logical_or(&b) => zip(&a, &b, |a, b| a != 0.0 || b != 0.0),
        x.logical_xor(&b) => zip(&a, &b, |a, b| (a != 0.0) != (b != 0.0)),
        x.logical_not() => map(&a, |a| a == 0.0),
        x.is_nan() => map(&a, f64::is_nan),
        x.is_infinite() => map(&a, f64::is_infinite),
        x.is_finite() => map(&a, f64::is_finite),
        !x.is_nan() & x.less(2.0) => map(&a, |a| a < 2.0),
    }
    Ok(())
}

on_both!(roundings_and_roots_match_the_standard_library);
fn roundings_and_roots_match_the_standard_library(queue: &Queue) -> Result<()> {
    check_like_f64!(queue, [-2.5, -0.7, 0.5, 1.5, 2.7]; floor, ceil, trunc, round_ties_even);
    check_like_f64!(queue, [0.1, 2.0, 30.5]; sqrt, cbrt, exp, exp2, exp_m1, ln, log2, log10, ln_1p);
    Ok(())
}

on_both!(angles_match_the_standard_library);
fn angles_match_the_standard_library(queue: &Queue) -> Result<()> {
    check_like_f64!(queue, [-0.9, 0.2, 0.6]; sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, asinh, atanh);
    Ok(())
}

on_both!(other_functions_match_the_standard_library);
fn other_functions_match_the_standard_library(queue: &Queue) -> Result<()> {
    let (a, b) = ([1.25, 2.0, 3.5], [-2.0, 0.5, 4.0]);
    let x = array(&a);
    // SAFETY: these take any number.
    let (erfs, erfcs) = unsafe { (map(&a, |a| erf(a)), map(&a, |a| erfc(a))) };
    check! { queue, close;
        x.acosh() => map(&a, f64::acosh),
        x.pow(&b) => zip(&a, &b, f64::powf),
        x.atan2(&b) => zip(&a, &b, f64::atan2),
        x.hypot(&b) => zip(&a, &b, f64::hypot),
        x.erf() => erfs,
        x.erfc() => erfcs,
    }
    Ok(())
}

on_both!(casts_match_as);
fn casts_match_as(queue: &Queue) -> Result<()> {
    let (floats, integers) = ([-2.9, 0.5, 300.7], [-1i64, 256, 1 << 40 | 7]);
    assert_eq!(queue.to_vec(array(&floats).cast::<i16>())?, map(&floats, |x| x as i16));
    assert_eq!(queue.to_vec(array(&integers).cast::<u8>())?, map(&integers, |n| n as u8));
    assert_eq!(queue.to_vec(array(&integers).cast::<f32>())?, map(&integers, |n| n as f32));
    Ok(())
}

on_both!(an_expression_reads_memory_each_time_it_runs);
fn an_expression_reads_memory_each_time_it_runs(queue: &Queue) -> Result<()> {
    let mut data = queue.copy(&[1, 2])?;
    let x = queue.array_mut(&mut data)?;
    let square = x.as_expr() * &x;
    x.assign(&square)?;
    assert_eq!(queue.to_vec(&square)?, [1, 16]);
    Ok(())
}
