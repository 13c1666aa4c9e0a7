//! The faults of queues that have been dropped. They belong to the process, so each test has one of its own.

use std::process::Command;
use std::{env, thread};

use ixview::{sync_ended, Queue, Result};

use crate::support::leave_fault;

/// Runs the current test again in a process that must end with status 0, and gives its standard error. In
/// that process it gives `None`.
fn in_own_process() -> Option<String> {
    const CHILD: &str = "IXVIEW_TEST_OWN_PROCESS";
    if env::var_os(CHILD).is_some() {
        return None;
    }
    let test = thread::current().name().unwrap().to_owned();
    let mut command = Command::new(env::current_exe().unwrap());
    let child = command.args(["--exact", &test]).env(CHILD, "1").output().unwrap();
    assert!(child.status.success(), "{child:?}");
    Some(String::from_utf8(child.stderr).unwrap())
}

on_both!(each_is_handed_over_once_or_printed_at_exit);
fn each_is_handed_over_once_or_printed_at_exit(queue: &Queue) -> Result<()> {
    if let Some(printed) = in_own_process() {
        assert!(printed.contains("index 8 ") && printed.matches("out of bounds").count() == 1, "{printed}");
        return Ok(());
    }
    sync_ended()?;
    let device = queue.device();
    let in_thread = |index| thread::spawn(move || leave_fault(&Queue::new(device)?, index)).join().unwrap();
    let next_index = || sync_ended().unwrap_err().fault().unwrap().index.unwrap();

    in_thread(5)?;
    in_thread(6)?;
    queue.sync()?;
    leave_fault(queue, 7)?;
    let mut indices = [next_index(), next_index()];
    indices.sort_unstable();
    assert_eq!((indices, sync_ended()), ([5, 6], Ok(())));
    assert_eq!(queue.sync().unwrap_err().fault().unwrap().index, Some(7));
    in_thread(8)
}

on_both!(one_from_before_the_first_call_is_kept);
fn one_from_before_the_first_call_is_kept(queue: &Queue) -> Result<()> {
    if in_own_process().is_none() {
        leave_fault(&Queue::new(queue.device())?, 5)?;
        assert_eq!(sync_ended().unwrap_err().fault().unwrap().index, Some(5));
    }
    Ok(())
}
