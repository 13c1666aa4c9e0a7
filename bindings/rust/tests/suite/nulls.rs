//! Nulls in expressions and results.

use std::panic::{catch_unwind, AssertUnwindSafe};

use ixview::{array, Code, Order, Queue, Result, Scan, Table};

use crate::support::{assert_refused, fault_of, map, pack, random, zip};

fn seeded(seed: u64, count: usize) -> Vec<Option<i64>> {
    map(&random(seed, count, 12), |x| (x > 2).then_some(x as i64 - 7))
}

/// What lies under a null would show in any result that used it.
fn column(queue: &Queue, items: &[Option<i64>]) -> Result<Table<'static>> {
    let (values, validity) = (map(items, |x| x.unwrap_or(-999)), pack(&map(items, |x| x.is_some())));
    queue.to_column(Table::from_values(&values, Some(&validity))?.values::<i64>()?)
}

on_both!(expressions_follow_three_valued_logic);
fn expressions_follow_three_valued_logic(queue: &Queue) -> Result<()> {
    let (a, b) = (seeded(1, 300), seeded(2, 300));
    let (x, y) = (column(queue, &a)?.values::<i64>()?, column(queue, &b)?.values::<i64>()?);
    let positive = |x: Option<i64>| x.map(|x| x > 0);
    let settle = |by: bool| {
        zip(&a, &b, |a, b| match (positive(a), positive(b)) {
            (a, b) if a == Some(by) || b == Some(by) => Some(by),
            (a, b) => a.and(b),
        })
    };
    assert_eq!(queue.to_options(&x * &y)?, zip(&a, &b, |a, b| Some(a? * b?)));
    assert_eq!(queue.to_options(x.greater(0) | y.greater(0))?, settle(true));
    assert_eq!(queue.to_options(x.greater(0) & y.greater(0))?, settle(false));
    assert_eq!(
        queue.to_options(x.greater(0).if_else(&x, &y))?,
        zip(&a, &b, |a, b| if a? > 0 { a } else { b })
    );
    assert_eq!(queue.to_vec(x.is_null())?, map(&a, |a| a.is_none()));
    assert_eq!(queue.to_options(x.fill_null(&y))?, zip(&a, &b, Option::or));
    assert_eq!(queue.to_options(x.nullable(y.greater(0)))?, zip(&a, &b, |a, b| a.filter(|_| b > Some(0))));
    assert_eq!(
        queue.to_options(&queue.is_in(&x, &[-999, 2, -4])?)?,
        map(&a, |a| a.map(|a| a == 2 || a == -4))
    );
    assert_eq!((x.is_nullable()?, x.fill_null(0).is_nullable()?), (true, false));
    Ok(())
}

on_both!(a_null_does_not_hide_what_the_other_operand_settles);
fn a_null_does_not_hide_what_the_other_operand_settles(queue: &Queue) -> Result<()> {
    let table = column(queue, &[Some(1), None])?;
    let (n, m) = (table.values::<i64>()?, array(&[5i64, 5]));
    assert_eq!(queue.filter_table(&table, n.greater(0) | m.greater(0))?.rows(), 2);
    assert_eq!(queue.to_vec(m.greater(0).if_else(&m, &n))?, [5, 5]);
    Ok(())
}

on_both!(a_null_is_never_a_plain_number);
fn a_null_is_never_a_plain_number(queue: &Queue) -> Result<()> {
    let n = column(queue, &[Some(1), None])?.values::<i64>()?;
    let mut out = queue.full(&[2], 9i64)?;
    for error in [
        fault_of(queue, queue.to_vec(&n)),
        fault_of(queue, queue.get(&n, &[1])),
        fault_of(queue, queue.array_mut(&mut out)?.assign(&n)),
        fault_of(queue, queue.array_mut(&mut out)?.compact(&n, &[true, true])),
    ] {
        assert_eq!(error.code(), Code::Null, "{error}");
        assert!(error.message().contains("fill_null"), "{error}");
    }
    assert_eq!(queue.get(&n, &[0])?, 1);
    assert_refused(queue.item_option(&n), Code::Shape, "[2]");
    Ok(())
}

on_both!(a_nullable_result_is_not_memory);
fn a_nullable_result_is_not_memory(queue: &Queue) -> Result<()> {
    let mut copy = queue.copy(column(queue, &[Some(1), None])?.values::<i64>()? + 1)?;
    assert_eq!((copy.is_nullable(), copy.device(), copy.shape()), (true, queue.device(), vec![2]));
    assert_eq!(queue.to_options(&copy)?, [Some(2), None]);
    assert_refused(queue.array_mut(&mut copy), Code::Argument, "fill_null");
    assert_refused(Table::from_array(&copy, None), Code::Argument, "to_column");
    // SAFETY: it is refused.
    assert_refused(unsafe { copy.to_dlpack() }, Code::Argument, "fill_null");
    assert!(catch_unwind(AssertUnwindSafe(|| copy.as_mut_ptr())).is_err());
    assert!(!queue.copy(array(&copy).fill_null(0))?.as_ptr().is_null());
    Ok(())
}

#[test]
fn a_result_does_not_read_its_source_again() -> Result<()> {
    let (queue, mut valid) = (Queue::cpu()?, [true, false]);
    let n = array(&[4i64, 2]).nullable(&valid);
    let results = [
        queue.copy(&n)?,
        queue.running_sum(&n, 0, Scan::Inclusive)?,
        queue.sort(&n, Order::Ascending)?,
        queue.filter(&n, &[true, true])?,
        queue.sum_axes(&n, &[])?,
        queue.groups(&[0, 1], 2)?.max(&n)?,
        queue.search_sorted(&[0i64; 4], &n, Default::default())?,
    ];
    let column = queue.to_column(&n)?;
    valid.swap(0, 1);
    for result in &results {
        assert_eq!(queue.to_options(result)?, [Some(4), None]);
    }
    assert_eq!(queue.to_options(column.values::<i64>()?)?, [Some(4), None]);
    Ok(())
}

on_both!(reductions_sorts_and_scans_pass_over_nulls);
fn reductions_sorts_and_scans_pass_over_nulls(queue: &Queue) -> Result<()> {
    for items in [seeded(3, 300), vec![None; 3], vec![Some(2), None, Some(-1)]] {
        let (x, present) = (column(queue, &items)?.values::<i64>()?, items.iter().flatten().copied());
        assert_eq!(queue.item_option(&queue.sum(&x)?)?, present.clone().reduce(|a, b| a + b));
        assert_eq!(queue.item_option(&queue.min(&x)?)?, present.min());

        let mut order = Vec::from_iter(0..items.len() as i64);
        order.sort_by_key(|&k| (items[k as usize].is_none(), items[k as usize]));
        assert_eq!(queue.to_vec(&queue.argsort(&x, Order::Ascending)?)?, order);
        assert_eq!(queue.to_options(&queue.sort(&x, Order::Ascending)?)?, map(&order, |k| items[k as usize]));

        let totals = (0..items.len()).map(|k| items[k].map(|_| items[..=k].iter().flatten().sum()));
        assert_eq!(queue.to_options(&queue.running_sum(&x, 0, Scan::Inclusive)?)?, Vec::from_iter(totals));
    }
    Ok(())
}

on_both!(a_group_of_nulls_is_null);
fn a_group_of_nulls_is_null(queue: &Queue) -> Result<()> {
    let (items, index) = (seeded(4, 60), random(5, 60, 40));
    let (x, groups) = (column(queue, &items)?.values::<i64>()?, queue.groups(&index, 40)?);
    let expect = |combine: fn(i64, i64) -> i64| {
        let members = |group| (0..60).filter(|&k| index[k] == group).filter_map(|k| items[k]).reduce(combine);
        Vec::from_iter((0..40).map(members))
    };
    assert_eq!(queue.to_options(&groups.sum(&x)?)?, expect(|a, b| a + b));
    assert_eq!(queue.to_options(&groups.product(&x)?)?, expect(|a, b| a * b));
    assert_eq!(queue.to_options(&groups.max(&x)?)?, expect(i64::max));
    assert_eq!(queue.to_options(&groups.argmin(&x)?.0)?, expect(i64::min));
    Ok(())
}
