//! Positions of minima and maxima, against the standard library's.

use std::cmp::Reverse;

use ixview::{array, Code, Queue, Result};

use crate::support::{assert_refused, random};

/// Pairs are compared by their positions where their keys tie.
fn first_least<K: Ord>(keys: impl Iterator<Item = K>) -> i64 {
    keys.zip(0..).min().unwrap().1
}

on_both!(the_first_of_a_tie_is_found);
fn the_first_of_a_tie_is_found(queue: &Queue) -> Result<()> {
    let data = random(1, 6000, 100);
    let cube = array(&data).reshape(&[20, 3, 100])?;
    assert_eq!(queue.item(&queue.argmin(&cube)?)?, first_least(data.iter()));
    assert_eq!(queue.item(&queue.argmax(&cube)?)?, first_least(data.iter().map(Reverse)));
    let rows: Vec<_> = data.chunks(100).map(|row| first_least(row.iter().map(Reverse))).collect();
    assert_eq!(queue.to_vec(&queue.argmax_axes(&cube, &[2])?)?, rows);
    let plane = |middle| first_least(data.chunks(100).skip(middle).step_by(3).flatten());
    assert_eq!(queue.to_vec(&queue.argmin_axes(&cube, &[2, 0])?)?, [0, 1, 2].map(plane));
    Ok(())
}

on_both!(nan_wins_and_skipped_elements_do_not);
fn nan_wins_and_skipped_elements_do_not(queue: &Queue) -> Result<()> {
    let data = [0.0, -0.0, f64::NAN, f64::NAN];
    for (mask, expected) in [([true; 4], 2), ([true, true, false, false], 0), ([false; 4], 4)] {
        assert_eq!(queue.item(&queue.argmin(array(&data).masked(&mask)?)?)?, expected);
    }
    assert_refused(queue.argmax(&data[..0]), Code::Shape, "no elements");
    assert_refused(queue.argmax_axes(&data, &[1]), Code::Shape, "axis");
    Ok(())
}
