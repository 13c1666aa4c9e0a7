//! Safe programs at the edges, where a mistake would be undefined behaviour. Those that must not compile are
//! in src/soundness.rs.

use std::process::Command;

use ixview::{array, Code, Mode, Queue, Result, ViewMut};

use crate::support::{map, random};

/// Enough elements for the CPU's thread pool.
const LARGE: usize = 300_000;

on_both!(no_mode_reaches_into_an_empty_parent);
fn no_mode_reaches_into_an_empty_parent(queue: &Queue) -> Result<()> {
    // An empty slice's pointer dangles, so touching its "first element" would crash.
    let (host, mut owned) = (Vec::<f64>::new(), queue.zeros::<f64>(&[0])?);
    for mode in [Mode::CHECKED, Mode::STRICT, Mode::SKIP, Mode::CLIP, Mode::WRAP] {
        let read = array(&host).view_with(0, &[0, -1], mode).and_then(|view| queue.to_vec(view));
        let written = queue.view_mut_with(&mut owned, &[0, -1], mode).and_then(|view| view.add_assign(1.0));
        let written = written.and_then(|()| queue.sync());
        if mode == Mode::SKIP {
            assert_eq!((read, written), (Ok(vec![0.0; 2]), Ok(())));
        } else {
            assert!(read.is_err() && written.is_err(), "{mode:?}: {read:?}, {written:?}");
        }
    }
    queue.read_into(&host, &mut [])?;
    assert_eq!(queue.to_vec(&owned)?, []);
    Ok(())
}

on_both!(extreme_indices_stay_inside_the_parent);
fn extreme_indices_stay_inside_the_parent(queue: &Queue) -> Result<()> {
    let index = [i64::MIN, i64::MIN + 1, -(1 << 32), 1 << 32, i64::MAX];
    let mut data = queue.zeros::<i64>(&[5])?;
    let inner = queue.array_mut(&mut data)?.slice(0, 1..4)?;
    for mode in [Mode::SKIP, Mode::SKIP.negative(), Mode::CLIP.one_based(), Mode::WRAP.one_based()] {
        inner.view_with(0, &index, mode)?.add_assign(1)?;
    }
    let mut expected = [0, 3, 0, 2, 0];
    for i in index {
        expected[1 + (i128::from(i) - 1).rem_euclid(3) as usize] += 1;
    }
    assert_eq!(queue.to_vec(&data)?, expected);
    Ok(())
}

on_both!(an_index_that_overwrites_itself_is_read_first);
fn an_index_that_overwrites_itself_is_read_first(queue: &Queue) -> Result<()> {
    let index = random(3, LARGE, LARGE);
    let mut expected = index.clone();
    for &i in &index {
        expected[i] = usize::MAX;
    }
    let mut data = queue.copy(&index)?;
    let x = queue.array_mut(&mut data)?;
    x.view_with(0, &x, Mode::STRICT)?.fill(usize::MAX)?;
    assert!(queue.to_vec(&data)? == expected);
    Ok(())
}

on_both!(repeats_do_not_race_behind_other_views);
fn repeats_do_not_race_behind_other_views(queue: &Queue) -> Result<()> {
    let index = random(4, LARGE, 3);
    let expected = map(&[0, 1, 2], |bin| index.iter().filter(|&&i| i == bin).count());
    let mut data = queue.zeros::<usize>(&[3])?;
    queue.view_mut(&mut data, &index)?.reshape(&[LARGE / 100, 100])?.permute(&[1, 0])?.add_assign(1)?;
    assert_eq!(queue.to_vec(&data)?, expected);
    Ok(())
}

on_both!(a_skipped_bool_is_false_in_reused_memory);
fn a_skipped_bool_is_false_in_reused_memory(queue: &Queue) -> Result<()> {
    drop(queue.to_vec(array(0xabu8).broadcast(&[4096])?)?);
    let flags = queue.to_vec(array(&[true]).view_with(0, &[-1; 4096], Mode::SKIP)?)?;
    // SAFETY: a bool is one byte. Reading it as a byte shows an invalid one.
    assert_eq!(unsafe { std::slice::from_raw_parts(flags.as_ptr().cast::<u8>(), flags.len()) }, [0; 4096]);
    Ok(())
}

#[test]
fn sizes_that_overflow_are_refused() -> Result<()> {
    let (queue, x) = (Queue::cpu()?, array(&[1u8, 2]));
    assert_eq!(queue.zeros::<f64>(&[1 << 32, 1 << 32]).unwrap_err().code(), Code::Limit);
    assert_eq!(x.reshape(&[usize::MAX, usize::MAX, 2]).unwrap_err().code(), Code::Overflow);
    assert_eq!(x.slice(0, 1..=usize::MAX).unwrap_err().code(), Code::Overflow);
    assert_eq!(x.slice(0, 1..isize::MAX as usize).unwrap_err().code(), Code::Limit);
    assert_eq!(x.slice(0, 1..1 << 40).unwrap_err().code(), Code::Range);
    assert_eq!(queue.to_vec(x.step_by(0, isize::MIN)?)?, [2]);
    assert_eq!(queue.to_vec(x.step_by(0, isize::MAX)?)?, [1]);
    Ok(())
}

/// One more view, with arguments that are often absurd.
fn any_view<'a>(parent: &ViewMut<'a, i64>, choices: &[usize]) -> Result<ViewMut<'a, i64>> {
    const SIZES: [usize; 10] = [0, 1, 1, 2, 2, 3, 4, 6, 1 << 32, isize::MAX as usize];
    const MODES: [Mode; 5] = [Mode::CHECKED, Mode::STRICT, Mode::SKIP, Mode::CLIP, Mode::WRAP];
    static INDEX: [i64; 8] = [0, 1, 1, -1, 2, 24, i64::MIN, i64::MAX];
    let (axis, a, b) = (choices[1] % 2, SIZES[choices[2] % 10], SIZES[choices[3] % 10]);
    let mode = MODES[choices[2] % 5];
    let mode = [mode, mode.one_based(), mode.negative()][choices[3] % 3];
    let index = &INDEX[choices[4] % 3..][..choices[4] % 7];
    match choices[0] % 9 {
        0 => parent.slice(axis, a..b),
        1 => parent.step_by(axis, if choices[4] % 2 == 0 { a as isize } else { !(a as isize) }),
        2 => parent.select(axis, a),
        3 => parent.permute(&[1 - axis, axis]),
        4 => parent.reshape(&[a, parent.shape().iter().fold(1, |n: usize, &k| n.wrapping_mul(k)) / a.max(1)]),
        5 => parent.reshape(&[a, 0, b]),
        6 => parent.view_paired_with([(0, index), (1, index)], mode),
        7 => parent.view_with(axis, parent.select(0, 0)?, mode),
        _ => parent.view_with(axis, index, mode),
    }
}

#[test]
fn random_views_stay_inside_their_slice() -> Result<()> {
    const FENCE: i64 = -7;
    let (queue, mut clean_reads) = (Queue::cpu()?, 0);
    for seed in 0..20_000 {
        let mut memory = [FENCE; 3 * 24];
        memory[24..48].fill(1);
        let mut view = queue.array_mut(&mut memory[24..48])?.reshape(&[4, 6])?;
        for choices in random(seed, 5 * 5, 1 << 20).chunks(5) {
            view = any_view(&view, choices).unwrap_or(view);
        }
        // An empty view may have absurd sizes, and still tests its indices, which would take for ever.
        if view.shape().iter().any(|&size| size > 1000) {
            continue;
        }
        if let Ok(values) = queue.to_vec(&view) {
            assert!(values.iter().all(|&value| value == 0 || value == 1), "seed {seed}: {values:?}");
            clean_reads += usize::from(!values.is_empty());
        }
        // Either may fault.
        let _ = (view.add_assign(&view), view.fill(5));
        assert!(memory[..24] == [FENCE; 24] && memory[48..] == [FENCE; 24], "seed {seed}: {memory:?}");
    }
    assert!(clean_reads > 2000, "only {clean_reads} views had elements to read");
    Ok(())
}

/// An operation needs more stack than this thread has. Unless the library probes its large frames, they step
/// over the guard page into other memory. Rust reports only a fault in that page as an overflow.
#[test]
fn a_small_stack_overflows_into_its_guard_page() {
    const CHILD: &str = "IXVIEW_TEST_SMALL_STACK";
    if std::env::var_os(CHILD).is_some() {
        let work = || Queue::cpu()?.array_mut(&mut [0.0])?.add_assign(1.0);
        let thread = std::thread::Builder::new().stack_size(16 << 10).spawn(work);
        return thread.unwrap().join().unwrap().unwrap();
    }
    let child = Command::new("sh")
        .args(["-c", r#"ulimit -c 0; exec "$0" a_small_stack_overflows_into_its_guard_page"#])
        .arg(std::env::current_exe().unwrap())
        .env(CHILD, "1")
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&child.stderr).contains("overflowed its stack"), "{child:?}");
}
