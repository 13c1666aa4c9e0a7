//! Stacks and lazy reductions, which make and combine short rows inside an expression.

use ixview::{array, stack, view, Code, Queue, Result, F16};

use crate::support::{assert_refused, map, random};

on_both!(a_stack_joins_its_parts_along_any_axis);
fn a_stack_joins_its_parts_along_any_axis(queue: &Queue) -> Result<()> {
    let data = queue.copy(&[1, 2, 3])?;
    let parts = [array(&data), array(7), view(&data, &[2, 2, 0])? * 10];
    assert_eq!(queue.to_vec(stack(0, &parts))?, [1, 2, 3, 7, 7, 7, 30, 30, 10]);
    assert_eq!(queue.to_vec(stack(1, &parts))?, [1, 7, 30, 2, 7, 30, 3, 7, 10]);
    assert_eq!(queue.to_vec(view(stack(0, [0.5, 1.5]), &[1, 0, 1])?)?, [1.5, 0.5, 1.5]);
    Ok(())
}

on_both!(lazy_reductions_match_plain_loops);
fn lazy_reductions_match_plain_loops(queue: &Queue) -> Result<()> {
    let values = map(&random(1, 300, 4), |k| 80 * k as u8);
    let (rows, matrix) = (values.chunks(3).collect::<Vec<_>>(), array(&values).reshape(&[100, 3])?);
    let wide = |row: &[u8]| map(row, u64::from).into_iter();
    assert_eq!(queue.to_vec(matrix.sum_axes(&[1]))?, map(&rows, |row| wide(row).sum::<u64>()));
    assert_eq!(queue.to_vec(matrix.product_axes(&[1]))?, map(&rows, |row| wide(row).product::<u64>()));
    assert_eq!(queue.to_vec(matrix.min_axes(&[1]))?, map(&rows, |row| *row.iter().min().unwrap()));
    assert_eq!(queue.to_vec(matrix.max_axes(&[1]))?, map(&rows, |row| *row.iter().max().unwrap()));
    assert_eq!(queue.to_vec(matrix.any_axes(&[1]))?, map(&rows, |row| row != [0; 3]));
    assert_eq!(queue.to_vec(matrix.all_axes(&[1]))?, map(&rows, |row| !row.contains(&0)));

    assert_eq!(queue.item(array(&[true, false, true]).sum_axes(&[0]))?, 2i64);
    assert_eq!(queue.item(array(&[0.5f32, 2.0]).cast::<F16>().sum_axes(&[0]).cast::<f32>())?, 2.5);
    Ok(())
}

on_both!(pair_forces_are_one_kernel);
fn pair_forces_are_one_kernel(queue: &Queue) -> Result<()> {
    let (points, i, j) = (map(&random(2, 60, 9), |k| k as f64), random(3, 500, 20), random(4, 500, 20));
    let mut expected = vec![0.0; 60];
    for (&i, &j) in i.iter().zip(&j) {
        let gap = [0, 1, 2].map(|axis| points[3 * i + axis] - points[3 * j + axis]);
        let square: f64 = gap.iter().map(|x| x * x).sum();
        for axis in 0..3 {
            expected[3 * i + axis] += gap[axis] * square;
            expected[3 * j + axis] -= gap[axis] * square;
        }
    }

    let mut forces = queue.zeros::<f64>(&[20, 3])?;
    let (f, x) = (queue.array_mut(&mut forces)?, array(&points).reshape(&[20, 3])?);
    let gap = view(&x, &i)? - view(&x, &j)?;
    let force = &gap * (&gap * &gap).sum_axes(&[1]).reshape(&[500, 1])?;
    let mut block = queue.fused()?;
    block.add_assign(&f.view(0, &i)?, &force)?;
    block.sub_assign(&f.view(0, &j)?, &force)?;
    let step = block.build()?;
    step.run()?;
    assert_eq!((step.kernels(), queue.to_vec(&forces)?), (1, expected));
    Ok(())
}

#[test]
fn what_is_no_short_row_is_refused() {
    assert_refused(stack(0, [0; 0]).shape(), Code::Argument, "0");
    assert_refused(stack(0, [0; 33]).shape(), Code::Limit, "33");
    assert_refused(stack(2, [&[1, 2]]).shape(), Code::Shape, "2");
    assert_refused(stack(0, [&[1, 2][..], &[1, 2, 3]]).shape(), Code::Shape, "(3)");
    assert_refused(array(&[0; 33]).sum_axes(&[0]).shape(), Code::Limit, "33");
    assert_refused(array(&[0; 3]).sum_axes(&[1]).shape(), Code::Shape, "1");
}
