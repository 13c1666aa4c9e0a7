//! Dates, times and durations.

use std::time::{Duration, UNIX_EPOCH};

use ixview::{array, Code, Order, Queue, Result, Table};

use crate::support::assert_refused;

on_both!(units_meet_in_the_finer_one);
fn units_meet_in_the_finer_one(queue: &Queue) -> Result<()> {
    let seconds = Table::from_parts("tss:UTC", 0..2, None, &[1i64, 2], None)?.values::<i64>()?;
    let milliseconds = array(&[1000i64, 2]).as_time("tsm:UTC");
    assert_eq!(queue.to_vec(seconds.equal(&milliseconds))?, [true, false]);
    let gap = &seconds - &milliseconds;
    assert_eq!((gap.time_format()?.as_deref(), queue.to_vec(&gap)?), (Some("tDm"), vec![0, 1998]));
    assert_eq!(gap.cast::<i64>().time_format()?, None);
    assert_eq!(queue.to_column(&gap)?.format(), "tDm");
    assert_eq!(Table::from_array(&queue.sort(&gap, Order::Ascending)?, None)?.format(), "tDm");

    let groups = queue.groups(&[0, 0], 1)?;
    let (total, latest) = (groups.sum(&gap)?, groups.max(&seconds)?);
    assert_eq!((total.time_format().as_deref(), queue.to_vec(&total)?), (Some("tDm"), vec![1998]));
    assert_eq!((latest.time_format().as_deref(), queue.to_vec(&latest)?), (Some("tss:UTC"), vec![2]));
    assert_refused(groups.sum(&seconds), Code::Type, "no meaning");
    Ok(())
}

#[test]
fn the_standard_types_are_exact_scalars() -> Result<()> {
    let queue = Queue::cpu()?;
    let times = array(&[-2i64, 1]).as_time("tss:UTC");
    let later = &times + Duration::from_micros(1500);
    assert_eq!(later.time_format()?.as_deref(), Some("tsu:UTC"));
    assert_eq!(queue.to_vec(later)?, [-1_998_500, 1_001_500]);
    assert_eq!(queue.to_vec(times.equal(UNIX_EPOCH - Duration::from_secs(2)))?, [true, false]);
    assert_eq!(queue.to_vec(times.less(UNIX_EPOCH + Duration::new(1, 1)))?, [true, true]);
    assert_eq!(queue.item(Duration::from_secs(1 << 60))?, 1 << 60);
    assert_refused(queue.item(Duration::new(1 << 60, 1)), Code::Overflow, "does not fit");
    Ok(())
}

#[test]
fn what_has_no_meaning_is_refused() {
    let dates = array(&[1i32, 2]).as_time("tdD");
    assert_refused((&dates + &dates).shape(), Code::Type, "no meaning");
    assert_refused((&dates - &dates).shape(), Code::Type, "not of i32");
    assert_refused(array(&[1i64]).as_time("tss:").less(UNIX_EPOCH).shape(), Code::Type, "no meaning");
    assert_refused(array(&[1i64]).as_time("tdD").shape(), Code::Type, "i32");
}
