//! Wrong arguments fail at once, and say why.

use ixview::{array, Code, Complex, Device, Queue, Result};

use crate::support::{assert_refused, gpu};

on_both!(a_view_outside_its_parent_is_refused);
fn a_view_outside_its_parent_is_refused(queue: &Queue) -> Result<()> {
    let mut data = queue.zeros::<f64>(&[2, 3])?;
    let x = queue.array_mut(&mut data)?;
    let (two, one) = (2, 1);
    assert_refused(x.slice(1, 1..4), Code::Range, "size 3");
    assert_refused(x.slice(1, two..one), Code::Argument, "-1");
    assert_refused(x.slice(2, ..), Code::Shape, "no axis 2");
    assert_refused(x.step_by(0, 0), Code::Argument, "step");
    assert_refused(x.select(0, 2), Code::Range, "index 2");
    assert_refused(x.permute(&[1, 1]), Code::Shape, "twice");
    assert_refused(x.reshape(&[7]), Code::Shape, "(2, 3)");
    assert_refused(x.reshape(&[1; 9]), Code::Limit, "9");
    assert_refused(x.view_paired([(0, 0); 0]), Code::Argument, "at least one");
    assert_refused(x.as_expr().broadcast(&[4, 3]), Code::Shape, "(4, 3)");
    Ok(())
}

on_both!(a_number_is_never_narrowed);
fn a_number_is_never_narrowed(queue: &Queue) -> Result<()> {
    let x = array(&[1.0]);
    assert_refused(x.select(1 << 32, 0), Code::Overflow, "4294967296");
    assert_refused(x.select(0, usize::MAX), Code::Overflow, "18446744073709551615");
    assert_refused(x.slice(0, ..=usize::MAX), Code::Overflow, "18446744073709551616");
    assert_refused(queue.zeros::<u8>(&[usize::MAX]), Code::Overflow, "size");
    assert_refused(queue.to_vec(x.broadcast(&[1 << 50])?), Code::Memory, "1125899906842624");
    Ok(())
}

on_both!(an_expression_keeps_its_error_for_its_use);
fn an_expression_keeps_its_error_for_its_use(queue: &Queue) -> Result<()> {
    let mut data = queue.copy(&[1.0, 2.0])?;
    let x = queue.array_mut(&mut data)?;
    let mismatched = (x.as_expr() + &[1.0, 2.0, 3.0]).sqrt() * 2.0;
    assert_refused(mismatched.shape(), Code::Shape, "(3");
    assert_refused(x.assign(1.0 + mismatched), Code::Shape, "(3");
    assert_refused(x.add_assign(&[1.0; 5]), Code::Shape, "(5");
    assert_refused(x.assign(array(Complex::new(1.0, 1.0)).cast()), Code::Type, "imaginary");
    assert_refused(x.assign((0..4100).fold(x.as_expr(), |sum, _| sum + 1.0)), Code::Limit, "4096");
    assert_eq!(queue.to_vec(&data)?, [1.0, 2.0]);
    Ok(())
}

on_both!(a_read_of_the_wrong_size_is_refused);
fn a_read_of_the_wrong_size_is_refused(queue: &Queue) -> Result<()> {
    let data = queue.zeros::<f64>(&[2, 3])?;
    assert_refused(queue.read_into(&data, &mut [0.0; 5]), Code::Argument, "(2, 3)");
    assert_refused(queue.get(&data, &[1]), Code::Shape, "[2, 3]");
    assert_refused(queue.get(&data, &[1, 3]), Code::Range, "index 3");
    assert_refused(queue.to_vec_at(&data, &[0, 0, 0]), Code::Shape, "no axis 2");
    Ok(())
}

#[test]
fn a_missing_device_is_an_error() {
    assert_eq!(Queue::cuda(1000).unwrap_err().code(), Code::Device);
    assert_eq!(Device::Cuda(1000).name().unwrap_err().code(), Code::Device);
}

/// Safety rests on this: a GPU would write the slice after its borrow had ended.
#[test]
fn gpu_and_cpu_do_not_write_each_others_memory() -> Result<()> {
    let Some(gpu) = gpu() else { return Ok(()) };
    let (cpu, mut on_host, mut on_device) = (Queue::cpu()?, [0.0], gpu.zeros::<f64>(&[1])?);
    assert_eq!(gpu.array_mut(&mut on_host)?.fill(1.0).unwrap_err().code(), Code::Device);
    assert_eq!(cpu.array_mut(&mut on_device)?.fill(1.0).unwrap_err().code(), Code::Device);
    assert_eq!(cpu.to_vec(&on_device).unwrap_err().code(), Code::Device);
    gpu.sync()
}
