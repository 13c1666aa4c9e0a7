//! What only the data can show.

use ixview::{array, view, Code, Mode, Operand, Order, Queue, Result};

use crate::support::{fault_of, leave_fault};

fn label(line: u32) -> String {
    format!("{}:{line}", file!())
}

on_both!(a_bad_index_is_caught_and_recovered_from);
fn a_bad_index_is_caught_and_recovered_from(queue: &Queue) -> Result<()> {
    let mut data = queue.zeros::<f64>(&[10])?;
    let bad = queue.view_mut(&mut data, &[0usize, 1, 1, 12, 10])?;
    let (queued, line) = (bad.add_assign(1.0), line!());
    let error = fault_of(queue, queued);
    let fault = error.fault().unwrap();
    assert_eq!(error.code(), Code::Bounds);
    assert_eq!((fault.index, fault.position, fault.value), (Some(12), Some(3), None));
    assert_eq!((fault.axis, fault.extent, fault.count, fault.dropped), (Some(0), Some(10), 2, 0));
    assert_eq!((fault.operation.as_str(), &fault.label), ("update(add)", &label(line)));
    assert!(error.to_string().contains("index 12") && error.message().contains(&fault.label), "{error}");

    queue.poll()?;
    queue.view_mut(&mut data, &[9usize])?.add_assign(5.0)?;
    assert_eq!(queue.to_vec(&data)?, [1.0, 2.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 5.0]);
    Ok(())
}

on_both!(every_kind_of_call_is_labelled_with_its_line);
fn every_kind_of_call_is_labelled_with_its_line(queue: &Queue) -> Result<()> {
    let mut data = queue.zeros::<i32>(&[1])?;
    let bad = queue.view_mut(&mut data, &[1])?;
    let label_of = |queued| fault_of(queue, queued).fault().unwrap().label.clone();
    assert_eq!(label_of(bad.fill(1)), label(line!()));
    assert_eq!(label_of(bad.assign(1)), label(line!()));
    assert_eq!(label_of(queue.copy(&bad).map(drop)), label(line!()));
    assert_eq!(label_of(queue.to_vec(&bad).map(drop)), label(line!()));
    assert_eq!(label_of(queue.get(&bad, &[0]).map(drop)), label(line!()));
    assert_eq!(label_of(queue.read_into(&bad, &mut [0])), label(line!()));
    Ok(())
}

on_both!(a_strict_view_writes_nothing);
fn a_strict_view_writes_nothing(queue: &Queue) -> Result<()> {
    let mut data = queue.copy(&[1, 2, 3])?;
    let queued = queue.view_mut_with(&mut data, &[0, -1], Mode::STRICT)?.fill(9);
    assert_eq!(fault_of(queue, queued).fault().unwrap().index, Some(-1));
    assert_eq!(queue.to_vec(&data)?, [1, 2, 3]);
    Ok(())
}

on_both!(no_write_runs_between_a_fault_and_its_report);
fn no_write_runs_between_a_fault_and_its_report(queue: &Queue) -> Result<()> {
    let mut data = queue.zeros::<i32>(&[2])?;
    let x = queue.array_mut(&mut data)?;
    let queued = x.fill(1).and_then(|()| x.view(0, &[2])?.fill(2)).and_then(|()| x.fill(3));
    let error = fault_of(queue, queued);
    assert_eq!(error.fault().unwrap().index, Some(2));
    assert_eq!(queue.to_vec(&data)?, [1, 1]);
    Ok(())
}

on_both!(a_fault_names_its_operand);
fn a_fault_names_its_operand(queue: &Queue) -> Result<()> {
    let (mut out, x) = (queue.zeros::<i32>(&[2])?, queue.copy(&[5, 6])?);
    let mut operand = |to: i32, first: i32, second: i32| -> Result<_> {
        let (to, first, second) = ([to], [first], [second]);
        let queued = queue.view_mut(&mut out, &to)?.add_assign(view(&x, &first)? * view(&x, &second)?);
        Ok(fault_of(queue, queued).fault().unwrap().operand)
    };
    assert_eq!(operand(2, 0, 0)?, Some(Operand::Destination));
    assert_eq!(operand(0, 2, 0)?, Some(Operand::Source(1)));
    assert_eq!(operand(0, 0, 2)?, Some(Operand::Source(2)));
    assert_eq!(fault_of(queue, queue.prepare(&[2], 2)).fault().unwrap().operand, None);
    Ok(())
}

on_both!(what_a_destination_skips_cannot_fault);
fn what_a_destination_skips_cannot_fault(queue: &Queue) -> Result<()> {
    let mut out = queue.zeros::<i32>(&[2])?;
    queue.view_mut_with(&mut out, &[1, -1], Mode::SKIP)?.add_assign(view(&[5, 6], &[0, 9])? / &[1, 0])?;
    assert_eq!(queue.to_vec(&out)?, [0, 5]);
    Ok(())
}

on_both!(no_result_is_dropped_after_a_fault);
fn no_result_is_dropped_after_a_fault(queue: &Queue) -> Result<()> {
    let x = queue.copy(&[3, 1, 2])?;
    let counts = |work: &dyn Fn() -> Result<()>| -> Result<_> {
        leave_fault(queue, 9)?;
        let error = fault_of(queue, work());
        let fault = error.fault().unwrap();
        assert_eq!((fault.index, fault.count), (Some(9), 1));
        Ok((fault.dropped, fault.later_count))
    };
    assert_eq!(counts(&|| queue.full(&[2], 7).map(drop))?, (0, 0));
    assert_eq!(counts(&|| queue.sum(&x).map(drop))?, (0, 0));
    assert_eq!(counts(&|| queue.sort(&x, Order::Ascending).map(drop))?, (0, 0));
    assert_eq!(counts(&|| queue.copy(view(&x, &[3, 0, 4])?).map(drop))?, (0, 2));
    // SAFETY: the index is in range.
    let promised = array(&x).view_with(0, &[0], unsafe { Mode::inbounds() })?;
    assert_eq!(counts(&|| queue.copy(&promised).map(drop))?, (1, 0));
    Ok(())
}

on_both!(paired_indices_are_checked_against_their_own_axes);
fn paired_indices_are_checked_against_their_own_axes(queue: &Queue) -> Result<()> {
    let matrix = queue.zeros::<i32>(&[5, 2])?;
    let points = array(&matrix).view_paired([(0, &[4, 0]), (1, &[1, 2])])?;
    let error = queue.to_vec(points).unwrap_err();
    let fault = error.fault().unwrap();
    assert_eq!((fault.index, fault.position, fault.axis, fault.extent), (Some(2), Some(1), Some(1), Some(2)));
    Ok(())
}

on_both!(impossible_arithmetic_is_a_fault);
fn impossible_arithmetic_is_a_fault(queue: &Queue) -> Result<()> {
    let fields = |result: Result<Vec<i32>>| {
        let error = result.unwrap_err();
        let fault = error.fault().unwrap();
        (error.code(), fault.position.unwrap(), fault.index, fault.value, fault.axis)
    };
    assert_eq!(fields(queue.to_vec(array(&[8, 8]) / &[2, 0])), (Code::Division, 1, None, None, None));
    assert_eq!(fields(queue.to_vec(array(2).pow(&[-3, 1]))), (Code::Power, 0, Some(-3), None, None));
    assert_eq!(fields(queue.to_vec(array(&[1.0, 1e30]).cast())), (Code::Cast, 1, None, Some(1e30), None));
    Ok(())
}

on_both!(a_faulting_read_leaves_the_host_as_it_was);
fn a_faulting_read_leaves_the_host_as_it_was(queue: &Queue) -> Result<()> {
    let mut host = [7, 7];
    assert_eq!(queue.read_into(view(&[5, 6], &[0, 3])?, &mut host).unwrap_err().code(), Code::Bounds);
    assert_eq!(host, [7, 7]);
    Ok(())
}

#[test]
fn the_cpu_reports_at_the_faulting_call_even_to_threads_that_share_a_queue() -> Result<()> {
    let queue = &Queue::cpu()?;
    std::thread::scope(|scope| {
        for index in 0..4 {
            scope.spawn(move || {
                let mut data = [0; 2];
                for _ in 0..500 {
                    let error = queue.view_mut(&mut data, &[index]).unwrap().add_assign(1).err();
                    let reported = error.map(|error| error.fault().unwrap().index.unwrap());
                    assert_eq!(reported, (index >= 2).then_some(i128::from(index)));
                }
                assert_eq!(data.iter().sum::<i32>(), if index < 2 { 500 } else { 0 });
            });
        }
    });
    queue.sync()
}
