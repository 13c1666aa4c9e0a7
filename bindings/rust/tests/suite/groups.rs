//! Reductions of groups, and indices from offsets, against plain loops.

use std::cmp::Reverse;

use ixview::{array, view, Code, IntoIndex, Mode, Queue, Result};

use crate::ordered::{bits, uneven};
use crate::support::{assert_refused, fault_of, leave_fault, map, random};

const ROWS: usize = 3000;

/// Group 1 is a hub, and groups 0 and 8 are empty.
fn skewed() -> Vec<usize> {
    map(&random(1, ROWS, 14), |k| k.saturating_sub(6).max(1))
}

on_both!(each_group_is_reduced);
fn each_group_is_reduced(queue: &Queue) -> Result<()> {
    let (index, data) = (skewed(), map(&random(2, 2 * ROWS, 100), |k| -1 - k as i8));
    let members = |place: usize| {
        let rows = (0..ROWS).filter(|&row| index[row] == place / 2);
        rows.map(|row| (data[2 * row + place % 2], row as i64)).collect::<Vec<_>>()
    };
    let members: Vec<_> = (0..18).map(members).collect();
    let sums: Vec<i64> = members.iter().map(|all| all.iter().map(|one| i64::from(one.0)).sum()).collect();
    let first_by = |key: fn(i8) -> Reverse<i8>| -> (Vec<_>, Vec<_>) {
        let first = |all: &Vec<(i8, i64)>| all.iter().copied().min_by_key(|one| key(one.0));
        members.iter().map(|all| first(all).unwrap_or((0, ROWS as i64))).unzip()
    };
    let (least, greatest) = (first_by(|value| Reverse(-value)), first_by(Reverse));

    let (source, prepared) = (array(&data).reshape(&[ROWS, 2])?, queue.prepare(&index, 9)?);
    for form in [index.into_index(), prepared.into_index()] {
        let groups = queue.groups(form, 9)?;
        let found = groups.sum(&source)?;
        assert_eq!((found.shape(), &queue.to_vec(&found)?), (vec![9, 2], &sums));
        assert_eq!(queue.to_vec(&groups.min(&source)?)?, least.0);
        assert_eq!(queue.to_vec(&groups.max(&source)?)?, greatest.0);
        for ((values, rows), expected) in
            [(groups.argmin(&source)?, &least), (groups.argmax(&source)?, &greatest)]
        {
            assert_eq!(&(queue.to_vec(&values)?, queue.to_vec(&rows)?), expected);
        }
    }
    Ok(())
}

on_both!(sums_can_be_ordered_or_reproducible);
fn sums_can_be_ordered_or_reproducible(queue: &Queue) -> Result<()> {
    let (index, values, mut expected) = (skewed(), uneven(2, ROWS), [0.0; 9]);
    (0..ROWS).for_each(|k| expected[index[k]] += values[k]);
    let groups = queue.groups(&index, 9)?;
    assert_eq!(bits(&queue.to_vec(&groups.ordered().sum(&values)?)?), bits(&expected));
    let sums = || queue.to_vec(&groups.reproducible().sum(&values)?);
    assert_eq!(bits(&sums()?), bits(&sums()?));
    assert!(sums()?.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-3));
    Ok(())
}

on_both!(modes_and_faults_are_a_views);
fn modes_and_faults_are_a_views(queue: &Queue) -> Result<()> {
    let (index, values, mode) = ([2, 0, 2], [2.0, 3.0, 5.0], Mode::SKIP.one_based());
    let prepared = queue.prepare_with(&index, 2, mode)?;
    for groups in [queue.groups_with(&index, 2, mode)?, queue.groups(&prepared, 2)?] {
        assert_eq!(queue.to_vec(&groups.product(&values)?)?, [1.0, 10.0]);
        assert_eq!(queue.to_vec(&groups.argmax(&values)?.1)?, [4, 3]);
    }
    let error = fault_of(queue, queue.groups(&index, 2)?.sum(&values));
    assert_eq!(error.fault().map(|fault| (fault.index, fault.count)), Some((Some(2), 2)));
    leave_fault(queue, 9)?;
    assert_eq!(fault_of(queue, queue.groups(&index, 3)?.sum(&values)).fault().unwrap().dropped, 0);
    Ok(())
}

on_both!(offsets_give_each_entry_its_row);
fn offsets_give_each_entry_its_row(queue: &Queue) -> Result<()> {
    let rows = queue.prepare_offsets(&[0usize, 2, 2, 3], 3)?;
    assert_eq!((rows.shape(), rows.extent(), rows.is_sorted()), (vec![3], 3, true));
    assert_eq!(queue.to_vec(view(&[10, 20, 30], &rows)?)?, [10, 10, 30]);
    let part = queue.prepare_offsets_with(&[2, 3, 4], 4, Mode::SKIP.one_based())?;
    assert_eq!(queue.to_vec(&queue.groups(&part, 2)?.sum(&[1.0, 2.0, 4.0, 8.0])?)?, [2.0, 4.0]);
    for wrong in [&[1, 3][..], &[0, 2, 1, 3], &[0, 2]] {
        assert_refused(queue.prepare_offsets(wrong, 3), Code::Range, "offset");
    }
    assert_refused(queue.prepare_offsets_with(&[0], 0, Mode::WRAP), Code::Argument, "flags");
    Ok(())
}

#[test]
fn wrong_arguments_are_refused() -> Result<()> {
    let queue = Queue::cpu()?;
    let (groups, prepared) = (queue.groups(&[0, 0], 1)?, queue.prepare(&[0], 2)?);
    assert_refused(groups.sum(&[1.0]), Code::Shape, "a row for each of 2");
    assert_refused(groups.argmin(1.0), Code::Shape, "a row for each of 2");
    assert_refused(queue.groups(0, 1), Code::Shape, "one axis");
    assert_refused(queue.groups(&prepared, 3), Code::Shape, "3");
    assert_refused(queue.groups_with(&prepared, 2, Mode::CLIP), Code::Argument, "prepared in the mode");
    Ok(())
}
