//! Searches and distinct elements, against the standard library's.

use std::collections::BTreeMap;

use ixview::{array, view, Code, Mode, Queue, Result, Side};

use crate::support::{assert_refused, fault_of, map, random};

on_both!(a_search_gives_the_partition_point);
fn a_search_gives_the_partition_point(queue: &Queue) -> Result<()> {
    let (mut keys, values) = (random(1, 3000, 500), random(2, 2000, 520));
    keys.sort_unstable();
    let left = queue.search_sorted(&keys, array(&values).reshape(&[40, 50])?, Side::Left)?;
    assert_eq!(left.shape(), [40, 50]);
    assert!(queue.to_vec(&left)? == map(&values, |value| keys.partition_point(|&key| key < value) as i64));
    let right = queue.search_sorted(&keys, &values, Side::Right)?;
    assert!(queue.to_vec(&right)? == map(&values, |value| keys.partition_point(|&key| key <= value) as i64));
    assert_eq!(queue.item(&queue.search_sorted(&[1.0, 2.0, f64::NAN], f64::NAN, Side::Left)?)?, 2);
    assert_refused(queue.search_sorted(1, 1, Side::Left), Code::Shape, "one axis");
    Ok(())
}

on_both!(distinct_elements_are_sorted_and_counted);
fn distinct_elements_are_sorted_and_counted(queue: &Queue) -> Result<()> {
    let (data, mut seen) = (random(1, 3000, 2000), BTreeMap::new());
    data.iter().zip(0..).for_each(|(&value, k)| seen.entry(value).or_insert((k, 0)).1 += 1);
    let values: Vec<_> = seen.keys().copied().collect();
    assert!(queue.to_vec(&queue.unique(&data)?)? == values);

    let found = queue.unique_all(array(&data).reshape(&[60, 50])?)?;
    assert!(queue.to_vec(&found.values)? == values);
    assert!(queue.to_vec(&found.first)? == map(&values, |value| seen[&value].0));
    assert!(queue.to_vec(&found.counts)? == map(&values, |value| seen[&value].1));
    assert_eq!(found.inverse.shape(), [60, 50]);
    assert!(queue.to_vec(view(&found.values, &found.inverse)?)? == data);
    Ok(())
}

on_both!(a_bad_index_is_a_fault_unless_it_is_skipped);
fn a_bad_index_is_a_fault_unless_it_is_skipped(queue: &Queue) -> Result<()> {
    let (data, index) = ([8, 3], [0, 5, 1]);
    let found = queue.unique_all(array(&data).view_with(0, &index, Mode::SKIP)?)?;
    assert_eq!((queue.to_vec(&found.values)?, queue.to_vec(&found.inverse)?), (vec![3, 8], vec![1, -1, 0]));
    assert_eq!(fault_of(queue, queue.unique_all(view(&data, &index)?)).fault().unwrap().index, Some(5));
    Ok(())
}
