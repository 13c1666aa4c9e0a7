//! Masks: compaction, positions and masked views.

use ixview::{array, bits, range, Code, Queue, Result};

use crate::support::{assert_refused, fault_of, functor, kept, map, pack, random, EDGES};

on_both!(a_filter_keeps_what_a_loop_keeps);
fn a_filter_keeps_what_a_loop_keeps(queue: &Queue) -> Result<()> {
    for rows in EDGES {
        let (data, numbers) = (map(&random(1, rows, 1000), |x| x as f64), Vec::from_iter(0..rows as i64));
        let source = queue.copy(&data)?;
        for share in [0, 1, 2] {
            let mask = map(&random(2, rows, 2), |x| x < share);
            let (expected, resident) = (kept(&data, &mask), queue.copy(&mask)?);
            assert_eq!(queue.to_vec(&queue.filter(&source, &resident)?)?, expected);
            assert_eq!(queue.to_vec(&queue.positions(&resident)?)?, kept(&numbers, &mask));
            let bytes = queue.copy(&pack(&[&[true; 11], &mask[..]].concat()))?;
            assert_eq!(queue.to_vec(&queue.filter(&source, bits(&bytes, 11..11 + rows))?)?, expected);
        }
    }
    Ok(())
}

on_both!(a_mask_may_be_a_functor_of_the_row_number);
fn a_mask_may_be_a_functor_of_the_row_number(queue: &Queue) -> Result<()> {
    let third = functor("bool f(int64_t row) { return row % 3 == 0; }");
    let rows = queue.filter(&[10, 11, 12, 13, 14], range(0..5).map::<bool>(&third))?;
    assert_eq!(queue.to_vec(&rows)?, [10, 13]);
    assert_eq!(queue.to_vec(range(-2..1))?, [-2, -1, 0]);
    Ok(())
}

#[test]
fn a_mask_may_be_a_closure_of_the_row_number() -> Result<()> {
    let (queue, names) = (Queue::cpu()?, ["ab", "", "c"]);
    let named = range(0..3).map(|row: i64| !names[row as usize].is_empty());
    assert_eq!(queue.to_vec(&queue.positions(named)?)?, [0, 2]);
    Ok(())
}

on_both!(a_mask_covers_the_leading_axes);
fn a_mask_covers_the_leading_axes(queue: &Queue) -> Result<()> {
    let matrix = array(&[1, -2, -3, 4, 5, -6]).reshape(&[3, 2])?;
    let rows = queue.filter(&matrix, &[true, false, true])?;
    assert_eq!((rows.shape(), queue.to_vec(&rows)?), (vec![2, 2], vec![1, -2, 5, -6]));
    assert_eq!(queue.to_vec(&queue.filter(&matrix, matrix.greater(0))?)?, [1, 4, 5]);
    assert_eq!(queue.to_vec(&queue.positions(matrix.greater(0))?)?, [0, 3, 4]);
    Ok(())
}

on_both!(a_compaction_writes_the_first_rows_and_counts_them);
fn a_compaction_writes_the_first_rows_and_counts_them(queue: &Queue) -> Result<()> {
    let (mut data, mut places) = (queue.copy(&[-1, 2, -3, 4, 5])?, queue.full(&[4], -1i64)?);
    let x = queue.array_mut(&mut data)?;
    let found = queue.array_mut(&mut places)?.compact_positions(x.as_expr().greater(0))?;
    let count = x.compact(&x, x.as_expr().greater(0))?;
    assert_eq!((count.device(), queue.item(&count)?, queue.item(&found)?), (queue.device(), 3, 3));
    assert_eq!((queue.to_vec(&data)?, queue.to_vec(&places)?), (vec![2, 4, 5, 4, 5], vec![1, 3, 4, -1]));
    Ok(())
}

on_both!(too_little_room_is_a_fault_and_no_overrun);
fn too_little_room_is_a_fault_and_no_overrun(queue: &Queue) -> Result<()> {
    let mut out = queue.zeros::<i32>(&[4])?;
    let queued = queue.array_mut(&mut out)?.slice(0, ..2)?.compact(&[1, 2, 3, 4], &[true, false, true, true]);
    let error = fault_of(queue, queued);
    let fault = error.fault().unwrap();
    assert_eq!(
        (error.code(), fault.kept, fault.extent, fault.index),
        (Code::Capacity, Some(3), Some(2), None)
    );
    assert!(fault.label.contains("compaction.rs"), "{error}");
    assert_eq!(queue.to_vec(&out)?, [1, 3, 0, 0]);
    Ok(())
}

on_both!(a_masked_view_keeps_its_shape_and_skips_the_rest);
fn a_masked_view_keeps_its_shape_and_skips_the_rest(queue: &Queue) -> Result<()> {
    let (mut data, divisors) = (queue.copy(&[10, 20, 30, 40])?, queue.copy(&[2, 0, 3, 0])?);
    let x = queue.array_mut(&mut data)?;
    let some = x.masked(array(&divisors).not_equal(0))?;
    some.div_assign(&divisors)?;
    some.add_assign(1)?;
    assert_eq!((some.shape(), queue.to_vec(&some)?), (vec![4], vec![6, 0, 11, 0]));
    assert_eq!(queue.item(&queue.min(&some)?)?, 6);
    x.masked(x.as_expr().greater(30))?.fill(-1)?;
    assert_eq!(queue.to_vec(&data)?, [6, 20, 11, -1]);
    Ok(())
}

on_both!(a_mask_covers_the_axes_that_it_is_given);
fn a_mask_covers_the_axes_that_it_is_given(queue: &Queue) -> Result<()> {
    let mut data = queue.zeros::<i32>(&[2, 2])?;
    let x = queue.array_mut(&mut data)?;
    x.masked_axes(0, &[false, true])?.add_assign(&[1, 2])?;
    x.masked_axes(1, &[false, true])?.add_assign(10)?;
    assert_refused(x.masked_axes(0, &[true]), Code::Range, "mask of shape (1)");
    assert_eq!(queue.to_vec(&data)?, [0, 10, 1, 12]);
    Ok(())
}

on_both!(positions_assign_one_value_for_each_kept_element);
fn positions_assign_one_value_for_each_kept_element(queue: &Queue) -> Result<()> {
    let mut data = queue.copy(&[1, -2, 3, -4])?;
    let negative = queue.positions(array(&data).less(0))?;
    queue.view_mut(&mut data, &negative)?.assign(&[7, 8])?;
    assert_eq!(queue.to_vec(&data)?, [1, 7, 3, 8]);
    Ok(())
}

on_both!(bad_masks_and_ranges_are_refused);
fn bad_masks_and_ranges_are_refused(queue: &Queue) -> Result<()> {
    assert_refused(queue.filter(&[1, 2, 3], &[true, false]), Code::Shape, "mask of shape (2)");
    assert_refused(queue.positions(true), Code::Shape, "mask");
    assert_refused(array(&[1, 2, 3]).masked(&[true, false]), Code::Shape, "mask");
    assert_refused(bits(&[0], 3..9).shape(), Code::Range, "1 bytes");
    let mut out = queue.zeros::<i32>(&[1])?;
    assert_refused(queue.array_mut(&mut out)?.ordered().compact(&[1], &[true]), Code::Argument, "flags");
    let (start, end) = (3, 1);
    assert_refused(range(start..end).shape(), Code::Range, "3..1");
    assert_refused(range(i64::MIN..i64::MAX).shape(), Code::Overflow, "length");
    Ok(())
}
