//! Reductions, against iterators.

use ixview::{array, view, Code, Complex, Mode, Queue, Result, F16};

use crate::support::{assert_refused, fault_of, functor, map, random};

on_both!(each_reduction_is_a_loops);
fn each_reduction_is_a_loops(queue: &Queue) -> Result<()> {
    let values = map(&random(1, 70_001, 1 << 30), |x| (x as i32 - (1 << 28)) | 1);
    let (data, wide) = (queue.copy(&values)?, map(&values, i64::from));
    assert_eq!(queue.item(&queue.sum(&data)?)?, wide.iter().sum::<i64>());
    assert_eq!(queue.item(&queue.product(&data)?)?, wide.iter().fold(1, |a: i64, &b| a.wrapping_mul(b)));
    assert_eq!(queue.item(&queue.min(&data)?).ok(), values.iter().copied().min());
    assert_eq!(queue.item(&queue.max(&data)?).ok(), values.iter().copied().max());
    for limit in [i32::MIN, 0, i32::MAX] {
        let above = array(&data).greater(limit);
        assert_eq!(queue.item(&queue.any(&above)?)?, values.iter().any(|&x| x > limit));
        assert_eq!(queue.item(&queue.all(&above)?)?, values.iter().all(|&x| x > limit));
    }
    Ok(())
}

on_both!(a_result_stays_on_the_device_and_leaves_out_what_is_skipped);
fn a_result_stays_on_the_device_and_leaves_out_what_is_skipped(queue: &Queue) -> Result<()> {
    let data = queue.copy(&[1.0, 2.0, 4.0])?;
    let total = queue.sum(array(&data).view_with(0, &[2, -1, 2, 0], Mode::SKIP)?)?;
    assert_eq!((total.device(), total.shape(), queue.item(&total)?), (queue.device(), vec![], 9.0));
    Ok(())
}

on_both!(chosen_axes_are_reduced);
fn chosen_axes_are_reduced(queue: &Queue) -> Result<()> {
    let values = map(&random(1, 5 * 7 * 33, 256), |x| x as u8);
    let (mut sums, mut bits) = (vec![0u64; 7], vec![0x80u8; 5 * 33]);
    for (k, &value) in values.iter().enumerate() {
        sums[k / 33 % 7] += u64::from(value);
        bits[k / (7 * 33) * 33 + k % 33] ^= value;
    }
    let cube = array(&values).reshape(&[5, 7, 33])?;
    assert_eq!(queue.to_vec(&queue.sum_axes(&cube, &[2, 0])?)?, sums);
    let xor = functor("uint8_t f(uint8_t a, uint8_t b) { return (uint8_t)(a ^ b); }");
    let result = queue.reduce_axes(&cube, &[1], 0x80, &xor)?;
    assert_eq!((result.shape(), queue.to_vec(&result)?), (vec![5, 33], bits));
    Ok(())
}

on_both!(a_functor_combines_the_initial_value_once_or_fails);
fn a_functor_combines_the_initial_value_once_or_fails(queue: &Queue) -> Result<()> {
    let add = functor("int32_t f(int32_t a, int32_t b) { if (a < 0 || b < 0) fail(5); return a + b; }");
    let mut values = map(&random(1, 70_001, 100), |x| x as i32);
    assert_eq!(queue.item(&queue.reduce(&values, 1000, &add)?)?, 1000 + values.iter().sum::<i32>());
    values[777] = -1;
    let error = fault_of(queue, queue.reduce(&values, 1000, &add));
    let fault = error.fault().unwrap();
    assert_eq!((error.code(), fault.functor_code, fault.position), (Code::Functor, Some(5), None));
    Ok(())
}

#[test]
fn every_type_has_its_total() -> Result<()> {
    let queue = Queue::cpu()?;
    macro_rules! check {
        ($($type:ty => $total:ty),*) => {$(
            let values: [$type; 2] = [100 as $type; 2];
            assert_eq!(queue.item(&queue.sum(&values)?)?, 200 as $total);
            assert_eq!(queue.item(&queue.product(&values)?)?, 10_000 as $total);
        )*};
    }
    check!(i8 => i64, i16 => i64, i32 => i64, i64 => i64, isize => i64, f32 => f32, f64 => f64);
    check!(u8 => u64, u16 => u64, u32 => u64, u64 => u64, usize => u64);
    assert_eq!(queue.item(&queue.sum(&[true, false, true])?)?, 2i64);
    assert_eq!(queue.item(&queue.sum(&[F16::from_bits(0x3c00); 2])?)?, F16::from_bits(0x4000));
    assert_eq!(queue.item(&queue.product(&[Complex::new(0.0f32, 2.0); 2])?)?, Complex::new(-4.0, 0.0));
    Ok(())
}

#[test]
fn every_reduction_takes_axes() -> Result<()> {
    let (queue, matrix) = (Queue::cpu()?, array(&[0i32, 2, 3, 4, 0, 0]).reshape(&[3, 2])?);
    assert_eq!(queue.to_vec(&queue.product_axes(&matrix, &[1])?)?, [0, 12, 0]);
    assert_eq!(queue.to_vec(&queue.min_axes(&matrix, &[1])?)?, [0, 3, 0]);
    assert_eq!(queue.to_vec(&queue.max_axes(&matrix, &[0])?)?, [3, 4]);
    assert_eq!(queue.to_vec(&queue.any_axes(&matrix, &[1])?)?, [true, true, false]);
    assert_eq!(queue.to_vec(&queue.all_axes(&matrix, &[1])?)?, [false, true, false]);
    assert_eq!(queue.to_vec(&queue.sum_axes(&matrix, &[])?)?, [0, 2, 3, 4, 0, 0]);
    Ok(())
}

#[test]
fn nothing_has_a_sum_but_no_minimum_and_wrong_arguments_are_refused() -> Result<()> {
    let (queue, nothing) = (Queue::cpu()?, Vec::<f64>::new());
    assert_eq!((queue.item(&queue.sum(&nothing)?)?, queue.item(&queue.all(&nothing)?)?), (0.0, true));
    assert_eq!(queue.item(&queue.reduce(&nothing, 7.0, f64::max)?)?, 7.0);
    assert_refused(queue.min(&nothing), Code::Shape, "no elements");
    assert_refused(queue.max(&[Complex::new(1.0, 0.0)]), Code::Type, "not defined");
    assert_refused(queue.sum_axes(&[1], &[1]), Code::Shape, "no axis 1");
    assert_refused(queue.sum_axes(&[1], &[usize::MAX]), Code::Overflow, "axis");
    let error = queue.sum(view(&[1], &[1])?).unwrap_err();
    assert!(error.fault().unwrap().label.starts_with(file!()), "{error}");
    Ok(())
}
