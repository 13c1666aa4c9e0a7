//! Fused blocks, against the plain loop over their statements.

use std::cell::Cell;
use std::panic::{catch_unwind, AssertUnwindSafe};

use ixview::{array, range, view, Code, Mode, Operand, Queue, Result};

use crate::support::{assert_refused, fault_of, functor_with, gpu, map, random, EDGES};

on_both!(a_flux_leaves_one_cell_and_enters_another);
fn a_flux_leaves_one_cell_and_enters_another(queue: &Queue) -> Result<()> {
    const CELLS: usize = 50;
    let u = map(&random(1, CELLS, 1000), |value| value as i64);
    for faces in EDGES.into_iter().chain([300_000]) {
        let (left, right) = (random(2, faces, CELLS), random(3, faces, CELLS));
        let (mut residual, mut expected) = (queue.zeros::<i64>(&[CELLS])?, vec![0; CELLS]);
        let r = queue.array_mut(&mut residual)?;
        let flux = view(&u, &left)? * 3 - view(&u, &right)?;

        let mut block = queue.fused()?;
        block.sub_assign(&r.view(0, &left)?, &flux)?;
        block.add_assign(&r.view(0, &right)?, &flux)?;
        let step = block.build()?;
        assert!(faces == 0 || step.kernels() == 1, "{}", step.describe()?);
        assert_eq!(queue.to_vec(&r)?, expected, "building runs nothing");

        for _ in 0..2 {
            step.run()?;
            for (&a, &b) in left.iter().zip(&right) {
                expected[a] -= u[a] * 3 - u[b];
                expected[b] += u[a] * 3 - u[b];
            }
            assert_eq!(queue.to_vec(&r)?, expected, "{faces} faces");
        }
    }
    Ok(())
}

on_both!(a_statement_sees_the_one_before_and_the_callers_writes);
fn a_statement_sees_the_one_before_and_the_callers_writes(queue: &Queue) -> Result<()> {
    let (mut xs, vs) = (map(&random(4, 1000, 8), |k| k as f64), map(&random(5, 1000, 9), |k| k as f64 / 8.0));
    let (mut position, velocity) = (queue.copy(&xs)?, queue.copy(&vs)?);
    let (mut time, mut counts, mut expected) = (queue.copy(0.0)?, queue.zeros::<u32>(&[16])?, [0; 16]);
    let (x, dt) = (queue.array_mut(&mut position)?, queue.array_mut(&mut time)?);
    let bins = queue.array_mut(&mut counts)?;

    let mut block = queue.fused()?;
    block.add_assign(&x, &velocity * &dt)?;
    block.add_assign(&bins.view(0, x.as_expr().cast::<i32>())?, 1)?;
    let step = block.build()?;
    assert_eq!(step.kernels(), 1);

    for time in [0.5, 2.0, 4.0] {
        dt.fill(time)?;
        step.run()?;
        for (x, v) in xs.iter_mut().zip(&vs) {
            *x += v * time;
            expected[*x as usize] += 1;
        }
        assert_eq!((queue.to_vec(&x)?, queue.to_vec(&bins)?), (xs.clone(), expected.to_vec()));
    }
    Ok(())
}

on_both!(iterations_that_depend_on_each_other_are_split);
fn iterations_that_depend_on_each_other_are_split(queue: &Queue) -> Result<()> {
    let (mut a, mut b) = (queue.copy(&[1, 2, 3, 4])?, queue.zeros::<i32>(&[4])?);
    let (x, y) = (queue.array_mut(&mut a)?, queue.array_mut(&mut b)?);
    let mut block = queue.fused()?;
    block.mul_assign(&x, 10)?;
    let line = line!() + 1;
    block.assign(&y, x.step_by(0, -1)?)?;
    block.add_assign(&x.slice(0, 1..)?, x.slice(0, ..3)?)?;
    let step = block.build()?;
    step.run()?;

    let text = step.describe()?;
    assert!(text.contains(&format!("statement 2: assign at {}:{line}\n", file!())), "{text}");
    assert!(text.contains("statement 2 may read what statement 1 writes"), "{text}");
    assert_eq!(format!("{step:?}"), "Fused { statements: 3, kernels: 3 }");
    assert_eq!((queue.to_vec(&a)?, queue.to_vec(&b)?), (vec![10, 30, 50, 70], vec![40, 30, 20, 10]));
    Ok(())
}

on_both!(updates_mean_what_they_do_on_a_view);
fn updates_mean_what_they_do_on_a_view(queue: &Queue) -> Result<()> {
    let start = map(&random(6, 100, 2000), |k| k as i32 - 1000);
    let mut data = queue.copy(&start)?;
    let x = queue.array_mut(&mut data)?;
    let mut block = queue.fused()?;
    block.div_assign(&x, 3)?;
    block.shl_assign(&x, 2)?;
    block.bitxor_assign(&x, &start)?;
    block.rem_assign(&x, 101)?;
    block.maximum_assign(&x, -50)?;
    block.assign(&x.masked(x.as_expr().greater(60))?, 0)?;
    block.build()?.run()?;
    let expected =
        map(&start, |k| Some(((((k / 3) << 2) ^ k) % 101).max(-50)).filter(|&k| k <= 60).unwrap_or(0));
    assert_eq!(queue.to_vec(&data)?, expected);
    Ok(())
}

on_both!(ordered_updates_are_the_loops_bit_for_bit);
fn ordered_updates_are_the_loops_bit_for_bit(queue: &Queue) -> Result<()> {
    const FACES: usize = 100_000;
    let (left, right) = (random(7, FACES, 9), random(8, FACES, 9));
    let flux = map(&random(9, FACES, 1 << 20), |k| (k as f32).sqrt() * 10f32.powi(k as i32 % 7));
    let mut expected = [0f32; 9];
    for face in 0..FACES {
        expected[left[face]] -= flux[face];
        expected[right[face]] += flux[face];
    }
    let mut residual = queue.zeros::<f32>(&[9])?;
    let r = queue.array_mut(&mut residual)?.ordered();
    let mut block = queue.fused()?;
    block.sub_assign(&r.view(0, &left)?, &flux)?;
    block.add_assign(&r.view(0, &queue.prepare(&right, 9)?)?, &flux)?;
    block.build()?.run()?;
    assert_eq!(map(&queue.to_vec(&residual)?, f32::to_bits), map(&expected, f32::to_bits));
    Ok(())
}

on_both!(a_reduction_is_there_for_the_next_statement);
fn a_reduction_is_there_for_the_next_statement(queue: &Queue) -> Result<()> {
    let mut expected = map(&random(10, 3000, 100), |k| k as i64);
    let (mut data, mut total, mut found) = (queue.copy(&expected)?, queue.copy(0i64)?, queue.copy(false)?);
    let (mut peaks, mut row_sums) = (queue.zeros::<i64>(&[3])?, queue.zeros::<i64>(&[1000])?);
    let x = queue.array_mut(&mut data)?.reshape(&[1000, 3])?;
    let (total, found) = (queue.array_mut(&mut total)?, queue.array_mut(&mut found)?);
    let (peaks, row_sums) = (queue.array_mut(&mut peaks)?, queue.array_mut(&mut row_sums)?);

    let mut block = queue.fused()?;
    block.add_assign(&x, 7)?;
    block.sum(&total, &x)?;
    block.sub_assign(&x, total.as_expr() / 3000)?;
    block.max_axes(&peaks, &x, &[0])?;
    block.sum_axes(&row_sums, &x, &[1])?;
    block.any(&found, x.as_expr().less(0))?;
    let step = block.build()?;

    for _ in 0..2 {
        step.run()?;
        let sum: i64 = expected.iter().map(|x| x + 7).sum();
        expected = map(&expected, |x| x + 7 - sum / 3000);
        let columns = map(&[0, 1, 2], |k| *expected.iter().skip(k).step_by(3).max().unwrap());
        let rows: Vec<i64> = expected.chunks(3).map(|row| row.iter().sum()).collect();
        assert_eq!((queue.item(&total)?, queue.item(&found)?), (sum, expected.iter().any(|&x| x < 0)));
        assert_eq!((queue.to_vec(&peaks)?, queue.to_vec(&row_sums)?), (columns, rows));
        assert_eq!(queue.to_vec(&x)?, expected);
    }
    Ok(())
}

on_both!(a_fault_skips_its_iteration_and_names_its_statement);
fn a_fault_skips_its_iteration_and_names_its_statement(queue: &Queue) -> Result<()> {
    let (mut residual, mut index) = (queue.zeros::<i32>(&[3])?, queue.copy(&[1, 9, 0, 7])?);
    let (r, right) = (queue.array_mut(&mut residual)?, queue.array_mut(&mut index)?);
    let flux = array(&[1, 20, 300, 4000]);
    let mut block = queue.fused()?;
    block.sub_assign(&r.view(0, &[0, 1, 2, 0])?, &flux)?;
    let line = line!() + 1;
    block.add_assign(&r.view(0, &right)?, &flux)?;
    block.mul_assign(&r, 2)?;
    let step = block.build()?;

    let error = fault_of(queue, step.run());
    let fault = error.fault().unwrap();
    assert_eq!(
        (error.code(), fault.statement, fault.operand),
        (Code::Bounds, Some(2), Some(Operand::Destination))
    );
    assert_eq!((fault.index, fault.position, fault.count, fault.dropped), (Some(9), Some(1), 2, 1));
    assert_eq!((&*fault.operation, &fault.label), ("update(add)", &format!("{}:{line}", file!())));
    assert_eq!(queue.to_vec(&r)?, [299, 1, -300]);

    let alone = fault_of(queue, r.view(0, &[3])?.fill(0));
    assert_eq!(alone.fault().unwrap().statement, None);

    right.assign(&[1, 2, 0, 1])?;
    r.fill(0)?;
    step.run()?;
    assert_eq!(queue.to_vec(&r)?, [300 - 4001, 4001 - 20, 20 - 300].map(|k| 2 * k));
    Ok(())
}

on_both!(a_skipped_index_affects_only_its_statement);
fn a_skipped_index_affects_only_its_statement(queue: &Queue) -> Result<()> {
    let mut residual = queue.zeros::<i32>(&[2])?;
    let r = queue.array_mut(&mut residual)?;
    let mut block = queue.fused()?;
    block.sub_assign(&r.view(0, &[0, 1])?, &[1, 20])?;
    block.add_assign(&r.view_with(0, &[1, -1], Mode::SKIP)?, &[1, 20])?;
    block.build()?.run()?;
    assert_eq!(queue.to_vec(&residual)?, [-1, -19]);
    Ok(())
}

on_both!(a_refused_statement_leaves_the_block_as_it_was);
fn a_refused_statement_leaves_the_block_as_it_was(queue: &Queue) -> Result<()> {
    let other = Queue::new(queue.device())?;
    let (mut data, mut theirs) = (queue.zeros::<f64>(&[3])?, queue.zeros::<f64>(&[3])?);
    let x = queue.array_mut(&mut data)?;
    let mut block = queue.fused()?;
    block.add_assign(&x, 1.0)?;
    assert_refused(block.assign(&x, &[1.0, 2.0]), Code::Shape, "(2)");
    assert_refused(block.assign(&x, x.as_expr() + &[1.0, 2.0]), Code::Shape, "(2)");
    assert_refused(block.sum(&x, &x), Code::Shape, "(3)");
    assert_refused(block.sum(&x.select(0, 0)?.ordered(), &x), Code::Argument, "cannot be ordered");
    assert_refused(block.sum(&x.select(0, 0)?.reproducible(), &x), Code::Argument, "or reproducible");
    assert_refused(block.assign(&other.array_mut(&mut theirs)?, 1.0), Code::Argument, "another queue");
    assert_eq!(format!("{block:?}"), "FusedBuilder { statements: 1 }");
    block.build()?.run()?;
    assert_eq!(queue.to_vec(&data)?, [1.0; 3]);

    let empty = queue.fused()?.build()?;
    assert_eq!((empty.kernels(), empty.run()), (0, Ok(())));
    Ok(())
}

#[test]
fn a_gpu_block_refuses_a_destination_on_the_host() -> Result<()> {
    let Some(queue) = gpu() else { return Ok(()) };
    assert_refused(queue.fused()?.assign(&queue.array_mut(&mut [0.0])?, 1.0), Code::Device, "is on Cpu");
    Ok(())
}

on_both!(a_run_outlives_its_block_and_operands);
fn a_run_outlives_its_block_and_operands(queue: &Queue) -> Result<()> {
    const COUNT: usize = 1 << 20;
    let mut data = queue.zeros::<i32>(&[COUNT])?;
    let (owned, mut host) = (queue.full(&[COUNT], 2)?, vec![3; COUNT]);
    let x = queue.array_mut(&mut data)?;
    let mut block = queue.fused()?;
    block.assign(&x, &owned)?;
    block.mul_assign(&x, &host)?;
    block.build()?.run()?;
    drop(owned);
    host.fill(-1);
    let _reuses_the_memory = queue.full(&[COUNT], -1)?;
    assert!(queue.to_vec(&data)? == vec![6; COUNT]);
    Ok(())
}

on_both!(each_run_has_a_functors_present_state);
fn each_run_has_a_functors_present_state(queue: &Queue) -> Result<()> {
    let scale = functor_with("int64_t f(int64_t k, const int64_t *factor) { return k * *factor; }", &1i64);
    let mut data = queue.zeros::<i64>(&[3])?;
    let x = queue.array_mut(&mut data)?;
    let mut block = queue.fused()?;
    block.add_assign(&x, range(1..4).map::<i64>(&scale))?;
    block.add_assign(&x, 1)?;
    let step = block.build()?;
    step.run()?;
    scale.set_state(&10)?;
    step.run()?;
    assert_eq!(queue.to_vec(&data)?, [13, 24, 35]);
    Ok(())
}

#[test]
fn a_closures_panic_resumes_from_the_run() -> Result<()> {
    let (queue, mut data, panics) = (Queue::cpu()?, [1, 2], Cell::new(true));
    let x = queue.array_mut(&mut data)?;
    let mut block = queue.fused()?;
    block.add_assign(&x, 1)?;
    block.assign(&x, x.as_expr().map(|k: i32| if panics.get() { panic!("on purpose") } else { k * k }))?;
    let step = block.build()?;
    let panic = catch_unwind(AssertUnwindSafe(|| step.run())).unwrap_err();
    assert_eq!(panic.downcast_ref(), Some(&"on purpose"));
    panics.set(false);
    step.run()?;
    assert_eq!(data, [4, 9]);
    Ok(())
}

#[test]
fn a_closure_runs_only_blocks_whose_views_it_made() -> Result<()> {
    let (queue, inner, mut data) = (Queue::cpu()?, Queue::cpu()?, [1]);
    let x = inner.array_mut(&mut data)?;
    let mut outcomes = Vec::new();
    queue.for_each_copy(&x, |_: i32| {
        let run = |with_outer_view: bool| {
            let mut local = [0];
            let mut block = inner.fused()?;
            block.assign(&inner.array_mut(&mut local)?, &x)?;
            if with_outer_view {
                block.assign(&x, 5)?;
            }
            block.build()?.run().map(|()| local)
        };
        outcomes.extend([run(false), run(true)]);
    })?;
    assert_refused(outcomes.pop().unwrap(), Code::Argument, "made outside it");
    assert_eq!((outcomes, data), (vec![Ok([1])], [1]));
    Ok(())
}
