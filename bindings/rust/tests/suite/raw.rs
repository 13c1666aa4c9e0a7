//! Pointers from elsewhere, the `sys` module, and the library's settings.

use std::ptr;

use ixview::{sys, Code, Error, Expr, Queue, Result, ViewMut};

use crate::support::assert_refused;

on_both!(raw_pointers_take_any_strides);
fn raw_pointers_take_any_strides(queue: &Queue) -> Result<()> {
    let mut data = queue.copy(&[0, 1, 2, 3, 4, 5])?;
    let first = data.as_mut_ptr();
    // SAFETY: each layout stays within the six elements, which outlive the work.
    unsafe {
        let backward = ViewMut::from_raw_parts(queue, first.wrapping_add(5), &[3], Some(&[-2]))?;
        backward.add_assign(&[10, 20, 30])?;
        let columns = Expr::from_raw_parts(queue.device(), first, &[3, 2], Some(&[1, 3]))?;
        assert_eq!(queue.to_vec(columns)?, [0, 23, 31, 4, 2, 15]);

        let coinciding = ViewMut::from_raw_parts(queue, first, &[4], Some(&[0]))?;
        assert_refused(coinciding.fill(1), Code::Argument, "coincide");
        assert_refused(ViewMut::from_raw_parts(queue, first, &[2, 3], Some(&[1])), Code::Shape, "[2, 3]");
    }
    Ok(())
}

on_both!(the_raw_layer_shares_a_queue_with_the_safe_one);
fn the_raw_layer_shares_a_queue_with_the_safe_one(queue: &Queue) -> Result<()> {
    let mut data = queue.zeros::<f64>(&[3])?;
    let (idx, one) = ([2i64, 7], 1.0f64);
    // SAFETY: the pointers have the stated types and lengths, and the flag is on the queue's device.
    let flag = unsafe {
        Error::check(sys::ixv_add_scalar_at(
            queue.as_raw(),
            sys::IXV_F64,
            data.as_mut_ptr().cast(),
            3,
            sys::IXV_I64,
            idx.as_ptr().cast(),
            2,
            ptr::from_ref(&one).cast(),
            sys::IXV_HOST_INDEX,
        ))?;
        Expr::from_raw_parts(queue.device(), queue.fault_flag()?, &[], None)?
    };
    let observer = Queue::new(queue.device())?;
    assert_ne!(observer.get(&flag, &[])?, 0);

    // This call's own poll finds the fault, which had closed the gate on it.
    let error = queue.array_mut(&mut data)?.fill(9.0).unwrap_err();
    assert_eq!(error.fault().map(|fault| (fault.index, fault.dropped)), Some((Some(7), 1)));
    assert_eq!(queue.to_vec(&data)?, [0.0, 0.0, 1.0]);
    assert_eq!(observer.get(&flag, &[])?, 0);
    Ok(())
}

on_both!(the_default_stream_can_be_followed_and_preceded);
fn the_default_stream_can_be_followed_and_preceded(queue: &Queue) -> Result<()> {
    // SAFETY: null suits every queue.
    unsafe { queue.follow(ptr::null_mut()) }?;
    let data = queue.full(&[2], 7)?;
    // SAFETY: likewise.
    unsafe { queue.precede(ptr::null_mut()) }?;
    assert_eq!(Queue::new(queue.device())?.to_vec(&data)?, [7, 7]);
    Ok(())
}

#[test]
fn the_library_has_the_crates_version() {
    assert_eq!(ixview::version(), env!("CARGO_PKG_VERSION"));
}

#[test]
fn the_thread_count_is_set_and_restored() -> Result<()> {
    let default = ixview::threads();
    ixview::set_threads(default + 1)?;
    assert_eq!(ixview::threads(), default + 1);
    ixview::set_threads(0)?;
    assert_eq!(ixview::threads(), default);
    Ok(())
}
