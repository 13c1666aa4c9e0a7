//! Which elements a view selects.

use std::ops::Bound;

use ixview::{array, view, Expr, Mode, Queue, Result};

use crate::support::{map, random};

fn counting(count: i32) -> Vec<i32> {
    (0..count).collect()
}

/// Compares a view of two axes with a formula for its elements.
#[track_caller]
fn check(
    queue: &Queue,
    view: Expr<i32>,
    shape: [usize; 2],
    at: impl Fn(usize, usize) -> usize,
) -> Result<()> {
    assert_eq!(view.shape()?, shape);
    let expected: Vec<_> = (0..shape[0] * shape[1]).map(|k| at(k / shape[1], k % shape[1]) as i32).collect();
    assert_eq!(queue.to_vec(view)?, expected);
    Ok(())
}

on_both!(slices_match_rust_slices);
fn slices_match_rust_slices(queue: &Queue) -> Result<()> {
    let host = counting(11);
    let data = queue.copy(&host)?;
    let all = array(&data);
    assert_eq!(queue.to_vec(all.slice(0, ..)?)?, host[..]);
    assert_eq!(queue.to_vec(all.slice(0, 3..)?)?, host[3..]);
    assert_eq!(queue.to_vec(all.slice(0, ..=4)?)?, host[..=4]);
    assert_eq!(queue.to_vec(all.slice(0, 11..)?)?, host[11..]);
    let open = (Bound::Excluded(2), Bound::Excluded(7));
    assert_eq!(queue.to_vec(all.slice(0, open)?)?, host[open]);
    for (end, step) in [(1, 2), (9, 1), (9, 2), (10, 3), (11, 3), (11, 20)] {
        let (part, items) = (all.slice(0, 1..end)?, host[1..end].iter().copied());
        let forward: Vec<_> = items.clone().step_by(step).collect();
        let backward: Vec<_> = items.rev().step_by(step).collect();
        assert_eq!(queue.to_vec(part.step_by(0, step as isize)?)?, forward);
        assert_eq!(queue.to_vec(part.step_by(0, -(step as isize))?)?, backward);
    }
    Ok(())
}

on_both!(axes_are_selected_permuted_reshaped_and_broadcast);
fn axes_are_selected_permuted_reshaped_and_broadcast(queue: &Queue) -> Result<()> {
    let data = queue.copy(&counting(24))?;
    let cube = array(&data).reshape(&[2, 3, 4])?;
    check(queue, cube.select(1, 2)?, [2, 4], |i, k| 12 * i + 8 + k)?;
    let turned = cube.permute(&[2, 0, 1])?;
    check(queue, turned.select(1, 1)?, [4, 3], |k, j| 12 + 4 * j + k)?;
    check(queue, turned.reshape(&[8, 3])?, [8, 3], |r, j| 12 * (r % 2) + 4 * j + r / 2)?;
    check(queue, array(&data).slice(0, 5..8)?.broadcast(&[2, 3])?, [2, 3], |_, j| 5 + j)?;
    Ok(())
}

on_both!(several_axes_are_indexed);
fn several_axes_are_indexed(queue: &Queue) -> Result<()> {
    let data = queue.copy(&counting(20))?;
    let matrix = array(&data).reshape(&[4, 5])?;
    let (rows, columns) = ([3usize, 0], [4u8, 4, 1]);
    let at = |i: usize, j: usize| 5 * rows[i] + usize::from(columns[j]);
    check(queue, matrix.view(0, &rows)?.view(1, &columns)?, [2, 3], at)?;
    let square = [7usize, 0, 19, 7];
    check(queue, view(&data, array(&square).reshape(&[2, 2])?)?, [2, 2], |i, j| square[2 * i + j])?;
    Ok(())
}

on_both!(paired_indices_select_points);
fn paired_indices_select_points(queue: &Queue) -> Result<()> {
    let (rows, columns) = (random(1, 100, 4), random(2, 100, 5));
    let mut counts = queue.zeros::<u32>(&[4, 5])?;
    queue.array_mut(&mut counts)?.view_paired([(1, &columns), (0, &rows)])?.add_assign(1)?;
    let mut expected = [0; 20];
    for (row, column) in rows.iter().zip(&columns) {
        expected[5 * row + column] += 1;
    }
    assert_eq!(queue.to_vec(&counts)?, expected);
    Ok(())
}

on_both!(a_view_of_a_view_is_written);
fn a_view_of_a_view_is_written(queue: &Queue) -> Result<()> {
    let (outer, inner) = ([5usize, 1, 3, 0], [2usize, 0]);
    let mut data = queue.zeros::<i32>(&[6])?;
    queue.view_mut(&mut data, &outer)?.step_by(0, -1)?.view(0, &inner)?.assign(&[7, 8])?;
    let mut expected = [0; 6];
    expected[outer[3 - inner[0]]] = 7;
    expected[outer[3 - inner[1]]] = 8;
    assert_eq!(queue.to_vec(&data)?, expected);
    Ok(())
}

on_both!(an_expression_is_an_index);
fn an_expression_is_an_index(queue: &Queue) -> Result<()> {
    let positions = map(&random(3, 1000, 1000), |n| n as f64 / 1000.0);
    let mut cells = queue.zeros::<i64>(&[8])?;
    queue.view_mut(&mut cells, (array(&positions) * 8.0).cast::<usize>())?.add_assign(1)?;
    let mut expected = [0; 8];
    for position in positions {
        expected[(position * 8.0) as usize] += 1;
    }
    assert_eq!(queue.to_vec(&cells)?, expected);
    Ok(())
}

on_both!(modes_move_or_skip_an_index);
fn modes_move_or_skip_an_index(queue: &Queue) -> Result<()> {
    let (host, idx) = ([10, 20, 30], [-1i64, 0, 2, 4]);
    let data = queue.copy(&host)?;
    let gather = |idx: &[i64], mode| queue.to_vec(array(&data).view_with(0, idx, mode)?);
    assert_eq!(gather(&idx, Mode::CLIP)?, map(&idx, |i| host[i.clamp(0, 2) as usize]));
    assert_eq!(gather(&idx, Mode::WRAP)?, map(&idx, |i| host[i.rem_euclid(3) as usize]));
    assert_eq!(gather(&idx, Mode::SKIP)?, [0, 10, 30, 0]);
    assert_eq!(gather(&[-1, 0, -3], Mode::CHECKED.negative())?, [30, 10, 10]);
    assert_eq!(gather(&[3, 1], Mode::STRICT.one_based())?, [30, 10]);
    Ok(())
}

on_both!(kept_promises_change_no_result);
fn kept_promises_change_no_result(queue: &Queue) -> Result<()> {
    let mut data = queue.copy(&[1.0, 2.0, 3.0])?;
    // SAFETY: the one index below is in range and has no repeats.
    let mode = unsafe { Mode::inbounds().unique() };
    queue.view_mut_with(&mut data, &[2, 0], mode)?.add_assign(&[10.0, 20.0])?;
    assert_eq!(queue.to_vec(&data)?, [21.0, 2.0, 13.0]);
    Ok(())
}

on_both!(empty_arrays_do_nothing);
fn empty_arrays_do_nothing(queue: &Queue) -> Result<()> {
    let none: Vec<usize> = Vec::new();
    let mut data = queue.copy(&[1.0])?;
    queue.view_mut(&mut data, &none)?.add_assign(1.0)?;
    assert_eq!(queue.to_vec(&data)?, [1.0]);
    assert_eq!(queue.to_vec(&queue.copy(&none)?)?, none);
    let flat = queue.zeros::<f64>(&[0, 5])?;
    assert_eq!(queue.copy(array(&flat).view(1, &[1, 1])?)?.shape(), [0, 2]);
    Ok(())
}
