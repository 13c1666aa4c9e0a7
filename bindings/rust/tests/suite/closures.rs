//! Closures in place of functors.

use std::cell::{Cell, RefCell};
use std::fmt::Debug;
use std::panic::{catch_unwind, resume_unwind, AssertUnwindSafe};
use std::rc::Rc;

use ixview::{apply, array, view, Code, Complex, Device, Expr, Mode, Order, Queue, Result, F16};

use crate::support::{assert_refused, gpu, map, random};

/// Several blocks, and enough that a functor would get several threads.
const LARGE: usize = 150_001;

#[test]
fn each_element_is_visited_once_on_the_calling_thread() -> Result<()> {
    let (queue, values, caller) = (Queue::cpu()?, random(1, LARGE, 1000), std::thread::current().id());
    let (mut data, mut calls, mut total) = (values.clone(), 0, 0);
    let all = queue.array_mut(&mut data)?;
    all.for_each(|x: &mut usize| {
        assert_eq!(std::thread::current().id(), caller);
        (*x, calls) = (*x * 2, calls + 1);
    })?;
    all.step_by(0, -1)?.for_each_n(3, |x: &mut usize| *x += 1)?;
    queue.for_each_copy(all.as_expr() + 1, |x: usize| total += x)?;
    let mut expected = map(&values, |x| x * 2);
    expected[LARGE - 3..].iter_mut().for_each(|x| *x += 1);
    assert!(data == expected);
    assert_eq!((calls, total), (LARGE, expected.iter().sum::<usize>() + LARGE));
    Ok(())
}

#[test]
fn repeats_get_every_call_and_a_bad_index_none() -> Result<()> {
    let (queue, mut data) = (Queue::cpu()?, [1, 1, 1]);
    let error = queue.view_mut(&mut data, &[2, 2, 5, 0, 2])?.for_each(|x: &mut i32| *x *= 3).unwrap_err();
    assert_eq!((error.code(), data), (Code::Bounds, [3, 1, 27]));
    Ok(())
}

#[test]
fn bulk_visits_each_point() -> Result<()> {
    let mut points = Vec::new();
    Queue::cpu()?.bulk_from([3, 2500], [1 << 40, -5], |point: [i64; 2]| points.push(point))?;
    points.sort_unstable();
    assert!(points.into_iter().eq((0..3).flat_map(|i| (-5..2495).map(move |j| [i + (1 << 40), j]))));
    Ok(())
}

#[test]
fn an_expression_keeps_its_closure() -> Result<()> {
    fn shifted(values: &[u8], by: f64) -> Expr<'_, f64> {
        array(values).map(move |x: u8| f64::from(x) + by)
    }
    let queue = Queue::cpu()?;
    let kept = shifted(&[1, 2], 0.5).step_by(0, -1)?;
    std::mem::forget(kept.clone());
    assert_eq!(queue.to_vec(&kept * &kept)?, [6.25, 2.25]);

    let table = Rc::new(vec![2usize, 0]);
    let owner = move |k: i32| table[k as usize];
    assert_eq!(queue.to_vec(view(&[5, 6, 7], array(&[0, 1]).map(&owner))?)?, [7, 5]);

    let operands = (&[1u8, 2], 2i16, 3u32, 4i64, 5f32, 6f64, true, Complex::new(7.0, 8.0));
    let listed = |a: u8, b: i16, c: u32, d: i64, e: f32, f: f64, g: bool, h: Complex<f64>| {
        (b, c, d, e, f, g, h.im) == (2, 3, 4, 5.0, 6.0, true, 8.0) && a == 2
    };
    assert_eq!(queue.to_vec(apply(operands, listed))?, [false, true]);
    Ok(())
}

#[test]
fn a_reduction_combines_blocks_in_place() -> Result<()> {
    let (queue, values) = (Queue::cpu()?, random(1, 3 * LARGE, 1000));
    let add = |a: usize, b: usize| a + b;
    assert_eq!(queue.item(&queue.reduce(&values, 5, add)?)?, 5 + values.iter().sum::<usize>());
    let columns = queue.reduce_axes(array(&values).reshape(&[LARGE, 3])?, &[0], 5, add)?;
    assert_eq!(
        queue.to_vec(&columns)?,
        map(&[0, 1, 2], |j| values[j..].iter().step_by(3).fold(5, |a, b| a + b))
    );
    Ok(())
}

#[test]
fn halves_arrive_as_f32() -> Result<()> {
    let (queue, mut data) = (Queue::cpu()?, [0x3c00, 0x4000].map(F16::from_bits));
    queue.array_mut(&mut data)?.for_each(|x: &mut f32| *x *= -2.0)?;
    assert_eq!(queue.to_vec(array(&data).map(|x: f32| x as i32))?, [-2, -4]);
    assert_eq!(queue.item(&queue.reduce(&data, data[1], f32::max)?)?, data[0]);
    let sorted = queue.sort_with(&data, Order::Ascending, |a: f32, b: f32| a < b)?;
    assert_eq!(queue.to_vec(&sorted)?, [data[1], data[0]]);
    Ok(())
}

#[test]
fn any_byte_arrives_as_a_valid_bool() -> Result<()> {
    let (queue, bytes) = (Queue::cpu()?, [0u8, 1, 2, 0xff]);
    // SAFETY: only the library reads the bytes, and it takes any as a bool.
    let flags = unsafe { Expr::from_raw_parts(Device::Cpu, bytes.as_ptr().cast::<bool>(), &[4], None) }?;
    assert_eq!(queue.to_vec(flags.map(|flag: bool| u8::from(flag)))?, [0, 1, 1, 1]);
    Ok(())
}

/// Panics without the hook's noise.
fn stop<R>() -> R {
    resume_unwind(Box::new(42u8))
}

#[track_caller]
fn assert_stops<T: Debug>(queue: &Queue, call: impl FnOnce() -> T) {
    let panic = catch_unwind(AssertUnwindSafe(call)).expect_err("the call must panic");
    assert_eq!(panic.downcast_ref(), Some(&42u8));
    assert_eq!(queue.to_vec(array(&[1]) + 1), Ok(vec![2]));
}

#[test]
fn a_panic_resumes_from_the_call_that_ran_it() -> Result<()> {
    let (queue, keys, mut data) = (&Queue::cpu()?, random(1, LARGE, 1000), [1, 2]);
    let all = queue.array_mut(&mut data)?;
    assert_stops(queue, || all.for_each(|x: &mut i32| *x = if *x == 1 { 9 } else { stop() }));
    assert_stops(queue, || queue.for_each_copy(&keys, |_: usize| stop()));
    assert_stops(queue, || queue.bulk([3], |_: [i64; 1]| stop()));
    assert_stops(queue, || queue.reduce(&keys, 0, |_: usize, _: usize| stop()));
    assert_stops(queue, || {
        queue.sort_by_key_with(&keys, &keys, Order::Ascending, |_: usize, _: usize| stop())
    });
    let lazy = array(&[0, 1]).map(|_: i32| stop::<i32>());
    assert_stops(queue, || all.assign(&lazy));
    assert_stops(queue, || queue.to_vec(&lazy));
    assert_stops(queue, || queue.copy(&lazy));
    assert_stops(queue, || queue.prepare(&lazy, 2));
    assert_eq!(data, [1, 2]);
    Ok(())
}

#[test]
fn no_closure_is_called_after_a_panic_which_wins_over_a_fault() -> Result<()> {
    let (queue, zeros, calls) = (&Queue::cpu()?, vec![0; LARGE], Cell::new(0));
    let counted = |_: i32| -> i32 {
        calls.set(calls.get() + 1);
        stop()
    };
    assert_stops(queue, || queue.sum(array(&zeros).map(counted) + array(&zeros).map(counted)));
    assert_eq!(calls.get(), 1);
    assert_stops(queue, || queue.to_vec(view(&[1], &[5, 0])?.map(counted)));
    Ok(())
}

#[test]
fn a_panic_crosses_nested_operations() -> Result<()> {
    let (outer, inner) = (&Queue::cpu()?, &Queue::cpu()?);
    let fail = || inner.bulk([1], |_: [i64; 1]| stop());
    assert_stops(outer, || outer.bulk([1], |_: [i64; 1]| fail().unwrap()));
    outer.bulk([2], |_: [i64; 1]| assert_stops(inner, fail))
}

#[test]
fn a_closure_cannot_disturb_its_operation() -> Result<()> {
    let (queue, other, mut data) = (Queue::cpu()?, Queue::cpu()?, [0, 1]);
    let (index, mut own) = (other.array_mut(&mut data)?, [0]);
    queue.for_each_copy(array(&[5, 6]).view_with(0, &index, Mode::STRICT)?, |x: i32| {
        assert_refused(queue.sync(), Code::Argument, "calling it");
        assert_refused(queue.sum(&[1]), Code::Argument, "calling it");
        other.bulk([1], |_: [i64; 1]| assert_refused(queue.poll(), Code::Argument, "calling it")).unwrap();
        assert_refused(index.slice(0, 1..).unwrap().fill(99), Code::Argument, "made outside");
        assert_eq!(other.to_vec(&index).unwrap(), [0, 1]);
        other.array_mut(&mut own).unwrap().add_assign(x).unwrap();
    })?;
    index.fill(3)?;
    assert_eq!((data, own), ([3, 3], [11]));
    Ok(())
}

/// An index is computed anew in each pass of an operation, so no pass may rely on the tests of another.
#[test]
fn an_index_that_changes_between_calls_stays_inside_its_parent() -> Result<()> {
    const COUNT: usize = 40_000;
    const FENCE: i64 = -7;
    let (queue, places) = (Queue::cpu()?, random(1, COUNT, 8));
    let (prepared, source) = (queue.prepare(&places, 8)?, [[1; 8], [FENCE; 8]].concat());
    for (mode, honest) in [Mode::CHECKED, Mode::STRICT].into_iter().flat_map(|m| [(m, COUNT), (m, 2 * COUNT)])
    {
        let calls = RefCell::new(0..);
        let index =
            array(&places).map(|k: usize| if calls.borrow_mut().next() < Some(honest) { k } else { 8 + k });
        let (mut memory, mut out) = ([[1; 8], [FENCE; 8]].concat(), [0; 8]);
        let parent = queue.array_mut(&mut memory[..8])?;
        let fickle = parent.view_with(0, &index, mode)?;
        let target = queue.view_mut(&mut out, &prepared)?;
        let operations: [&dyn Fn() -> Result<()>; 6] = [
            &|| fickle.add_assign(1),
            &|| fickle.for_each(|x: &mut i64| *x += 1),
            &|| fickle.minimum_assign(&fickle),
            &|| fickle.minimum_assign(array(&source[..8]).view_with(0, &index, mode)?),
            &|| target.minimum_assign(&fickle),
            &|| parent.view(0, &queue.prepare_with(&index, 8, mode)?)?.fill(1),
        ];
        for operation in operations {
            *calls.borrow_mut() = 0..;
            assert!(operation().err().map_or(true, |error| error.code() == Code::Bounds));
            assert!(!queue.to_vec(&parent)?.contains(&FENCE), "{mode:?}");
        }
        assert!(memory[8..] == [FENCE; 8] && !out.contains(&FENCE), "{mode:?}: {memory:?}, {out:?}");
    }
    Ok(())
}

#[test]
fn a_gpu_refuses_a_closure() -> Result<()> {
    let Some(queue) = gpu() else { return Ok(()) };
    let mut data = queue.copy(&[2, 1])?;
    let (all, words) = (queue.array_mut(&mut data)?, "Use a CPU queue");
    assert_refused(all.for_each(|x: &mut i32| *x += 1), Code::Device, words);
    assert_refused(queue.bulk([1], |_: [i64; 1]| ()), Code::Device, words);
    assert_refused(queue.to_vec(all.as_expr().map(|x: i32| x)), Code::Device, words);
    assert_refused(queue.reduce(&all, 0, i32::max), Code::Device, words);
    assert_refused(queue.sort_with(&all, Order::Ascending, |a: i32, b: i32| a < b), Code::Device, words);
    assert_eq!(queue.to_vec(&data)?, [2, 1]);
    Ok(())
}
