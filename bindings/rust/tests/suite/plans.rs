//! The text of plans, and expressions with many nodes.

use std::panic::{catch_unwind, AssertUnwindSafe};

use ixview::{array, view, Code, Expr, Queue, Result};

use crate::support::{assert_refused, map};

on_both!(a_scatter_runs_and_shows_its_strategy_and_steps);
fn a_scatter_runs_and_shows_its_strategy_and_steps(queue: &Queue) -> Result<()> {
    let (mut data, index) = (queue.zeros::<f64>(&[3])?, queue.copy(&[2, 0, 2])?);
    let plans = queue.explain(|| queue.view_mut(&mut data, &index)?.add_assign(1.5))?;
    for words in ["strategy", "index r0 of 3, else fault", "add= r"] {
        assert!(plans.contains(words), "{words:?} is not in {plans}");
    }
    assert_eq!(queue.to_vec(&data)?, [1.5, 0.0, 3.0]);
    assert_eq!(queue.explain(|| Ok(()))?, "");
    Ok(())
}

on_both!(nesting_is_refused_and_an_error_or_a_panic_ends_the_recording);
fn nesting_is_refused_and_an_error_or_a_panic_ends_the_recording(queue: &Queue) -> Result<()> {
    assert_refused(queue.explain(|| queue.explain(|| Ok(())).map(drop)), Code::Argument, "cannot be nested");
    assert!(catch_unwind(AssertUnwindSafe(|| queue.explain(|| panic!("stop")))).is_err());
    assert_eq!(queue.explain(|| Ok(()))?, "");
    Ok(())
}

fn check_source(queue: &Queue, source: Expr<i64>, expected: &[i64]) -> Result<()> {
    let (mut out, mut total) = (queue.zeros::<i64>(&[3])?, queue.zeros::<i64>(&[2])?);
    queue.array_mut(&mut out)?.assign(source.clone())?;
    queue.view_mut(&mut total, &[1, 0, 1])?.add_assign(source.clone())?;
    let outer = expected[0].wrapping_add(expected[2]);
    assert_eq!(queue.to_vec(&out)?, expected);
    assert_eq!(queue.to_vec(&total)?, [expected[1], outer]);
    assert_eq!(queue.to_vec(&queue.copy(source.clone())?)?, expected);
    assert_eq!(queue.to_vec(&queue.sum(source)?)?, [outer.wrapping_add(expected[1])]);
    Ok(())
}

on_both!(a_large_graph_is_a_source);
fn a_large_graph_is_a_source(queue: &Queue) -> Result<()> {
    let (x, i) = (queue.copy(&[3i64, 5, 7, 9])?, queue.copy(&[2i64, 0, 1])?);
    let (term, values) = (view(&x, &i)?, [7i64, 3, 5]);

    let mut gathers = view(&x, array(&i) + 1)?;
    for _ in 1..300 {
        gathers = gathers + view(&x, array(&i) + 1)?;
    }
    check_source(queue, gathers, &[300 * 9, 300 * 5, 300 * 7])?;

    let squarings = (0..50).fold(term.clone(), |y, _| y.clone() * y);
    check_source(queue, squarings, &map(&values, |value| (0..50).fold(value, |y, _| y.wrapping_mul(y))))?;

    let chain = (0..4000).fold(term.clone(), |y, _| y + term.clone());
    check_source(queue, chain, &map(&values, |value| 4001 * value))
}
