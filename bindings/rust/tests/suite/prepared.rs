//! Prepared indices. The values are whole, so that their sums are the same in any order.

use ixview::{array, view, Code, IntoIndex, Mode, Queue, Result};

use crate::support::{assert_refused, map, random};

on_both!(it_says_what_it_found_and_selects_what_a_loop_does);
fn it_says_what_it_found_and_selects_what_a_loop_does(queue: &Queue) -> Result<()> {
    let scattered = random(1, 5000, 50);
    let mut sorted = scattered.clone();
    sorted.sort_unstable();
    let cases =
        [(scattered, false), (sorted, false), (vec![7, 2, 9], false), (vec![9, 6, 3], true), (vec![], true)];
    for (index, is_range) in cases {
        let prepared = queue.prepare(&index, 50)?;
        let most = (0..50).map(|target| index.iter().filter(|&&i| i == target).count()).max().unwrap();
        assert_eq!((prepared.shape(), prepared.extent()), (vec![index.len()], 50));
        assert_eq!((prepared.device(), prepared.mode()), (queue.device(), Mode::CHECKED));
        assert_eq!((prepared.most_repeats(), prepared.is_unique()), (most, most <= 1));
        assert_eq!(prepared.is_sorted(), index.windows(2).all(|pair| pair[0] <= pair[1]));
        assert_eq!((prepared.is_range(), prepared.bytes() == 0), (is_range, is_range));
        assert!(prepared.bytes() <= 16 * index.len());

        let mut expected: Vec<f64> = (0..50).map(f64::from).collect();
        let values = map(&random(2, index.len(), 9), |value| value as f64);
        let mut data = queue.copy(&expected)?;
        assert_eq!(queue.to_vec(view(&data, &prepared)?)?, map(&index, |i| expected[i]));
        queue.view_mut(&mut data, &prepared)?.add_assign(&values)?;
        index.iter().zip(&values).for_each(|(&i, value)| expected[i] += value);
        assert_eq!(queue.to_vec(&data)?, expected);
    }
    Ok(())
}

on_both!(it_goes_wherever_an_index_goes);
fn it_goes_wherever_an_index_goes(queue: &Queue) -> Result<()> {
    let (rows, columns) = (queue.prepare(&[2, 0, 2], 3)?, queue.prepare(&[1u8, 1, 0], 2)?);
    let mut matrix = queue.zeros::<i32>(&[3, 2])?;
    let m = queue.array_mut(&mut matrix)?;
    m.view(0, &rows)?.add_assign(&[1, 2])?;
    assert_eq!(queue.to_vec(&m)?, [1, 2, 0, 0, 2, 4]);
    m.view_paired([(0, &rows), (1, &columns)])?.add_assign(view(&[10, 20], &columns)? * 2)?;
    assert_eq!(queue.to_vec(&m)?, [1, 42, 0, 0, 22, 44]);
    m.view_paired([(0, rows.into_index()), (1, [0u8, 0, 0].into_index())])?.fill(7)?;
    assert_eq!(queue.to_vec(m.view(1, &columns)?)?, [42, 42, 7, 0, 0, 0, 44, 44, 7]);

    let square = queue.prepare(array(&[0, 1, 1, 0]).reshape(&[2, 2])? * 2, 3)?;
    let gathered = view(&[5, 6, 7], &square)?;
    assert_eq!((gathered.shape()?, queue.to_vec(&gathered)?), (vec![2, 2], vec![5, 7, 7, 5]));
    Ok(())
}

on_both!(it_outlives_its_index_and_queue_and_a_view_outlives_it);
fn it_outlives_its_index_and_queue_and_a_view_outlives_it(queue: &Queue) -> Result<()> {
    let mut index = queue.copy(&[2usize, 0, 2])?;
    let prepared = Queue::new(queue.device())?.prepare(&index, 3)?;
    queue.array_mut(&mut index)?.fill(99)?;
    drop(index);
    let mut data = queue.zeros::<i32>(&[3])?;
    let target = queue.view_mut(&mut data, &prepared)?;
    drop(prepared);
    target.add_assign(1)?;
    assert_eq!(queue.to_vec(&data)?, [1, 0, 2]);
    Ok(())
}

on_both!(threads_share_it);
fn threads_share_it(queue: &Queue) -> Result<()> {
    let prepared = queue.prepare(&[2, 0, 2], 3)?;
    let count = |prepared: &ixview::Prepared| {
        let own = Queue::new(queue.device())?;
        let mut data = own.zeros::<i32>(&[3])?;
        (0..100).try_for_each(|_| own.view_mut(&mut data, prepared)?.add_assign(1))?;
        own.to_vec(&data)
    };
    let sent = prepared.clone();
    std::thread::scope(|scope| {
        for thread in [scope.spawn(|| count(&prepared)), scope.spawn(move || count(&sent))] {
            assert_eq!(thread.join().unwrap()?, [100, 0, 200]);
        }
        Ok(())
    })
}

on_both!(one_from_the_cpu_serves_any_queue);
fn one_from_the_cpu_serves_any_queue(queue: &Queue) -> Result<()> {
    let mut data = queue.zeros::<i32>(&[3])?;
    queue.view_mut(&mut data, &Queue::cpu()?.prepare(&[2, 0, 2], 3)?)?.add_assign(1)?;
    assert_eq!(queue.to_vec(&data)?, [1, 0, 2]);
    Ok(())
}

#[test]
fn one_from_a_gpu_is_refused_on_the_cpu() -> Result<()> {
    let Some(gpu) = crate::support::gpu() else { return Ok(()) };
    let prepared = gpu.prepare(&[2, 0, 2], 3)?;
    let error = Queue::cpu()?.view_mut(&mut [0; 3], &prepared).and_then(|view| view.fill(1)).unwrap_err();
    assert_eq!(error.code(), Code::Device);
    Ok(())
}

on_both!(a_bad_index_is_reported_at_once);
fn a_bad_index_is_reported_at_once(queue: &Queue) -> Result<()> {
    // SAFETY: no view is made with it.
    for mode in [Mode::CHECKED, Mode::STRICT, unsafe { Mode::inbounds() }] {
        let (error, line) = (queue.prepare_with(&[0, 4, -1], 4, mode).unwrap_err(), line!());
        let fault = error.fault().unwrap();
        assert_eq!((error.code(), fault.index, fault.position), (Code::Bounds, Some(4), Some(1)));
        assert_eq!((fault.extent, fault.count, fault.operation.as_str()), (Some(4), 2, "prepare"));
        assert_eq!(fault.label, format!("{}:{line}", file!()));
    }
    Ok(())
}

on_both!(its_mode_is_fixed);
fn its_mode_is_fixed(queue: &Queue) -> Result<()> {
    let modes = [
        (Mode::SKIP, [0, 2, 0]),
        (Mode::CLIP, [1, 2, 1]),
        (Mode::WRAP, [1, 2, 1]),
        (Mode::SKIP.one_based(), [2, 0, 1]),
        (Mode::SKIP.negative(), [0, 2, 1]),
    ];
    for (mode, counts) in modes {
        let prepared = queue.prepare_with(&[-1, 1, 3, 1], 3, mode)?;
        let mut data = queue.zeros::<i32>(&[3])?;
        queue.view_mut(&mut data, &prepared)?.add_assign(1)?;
        queue.view_mut_with(&mut data, &prepared, mode)?.add_assign(1)?;
        assert_eq!(queue.to_vec(&data)?, counts.map(|count| 2 * count), "{mode:?}");
        for other in [Mode::CHECKED, Mode::STRICT, mode.one_based().negative()] {
            let words = format!("prepared in the mode {mode:?}, not {other:?}");
            assert_refused(queue.view_mut_with(&mut data, &prepared, other), Code::Argument, &words);
            assert_refused(array(&data).view_with(0, &prepared, other), Code::Argument, &words);
            assert_refused(array(&data).view_paired_with([(0, &prepared)], other), Code::Argument, &words);
        }
    }
    Ok(())
}

on_both!(another_extent_is_refused);
fn another_extent_is_refused(queue: &Queue) -> Result<()> {
    for index in [[2, 0, 2], [0, 1, 2]] {
        let prepared = queue.prepare(&index, 3)?;
        assert_refused(queue.view_mut(&mut queue.zeros::<i32>(&[2])?, &prepared), Code::Shape, "extent of 3");
        assert_refused(view(&[0; 4], &prepared), Code::Shape, "extent of 3");
    }
    assert_refused(queue.prepare(&[0], usize::MAX), Code::Overflow, "extent");
    Ok(())
}

#[test]
fn debug_says_what_it_is() -> Result<()> {
    let prepared = Queue::cpu()?.prepare_with(&[5, 6], 4, Mode::WRAP.one_based())?;
    assert_eq!(
        format!("{prepared:?}"),
        "Prepared { shape: [2], extent: 4, mode: WRAP.one_based(), device: Cpu, is_range: true, \
         is_sorted: true, most_repeats: 1, bytes: 0 }"
    );
    Ok(())
}

on_both!(paired_indices_keep_their_own_modes);
fn paired_indices_keep_their_own_modes(queue: &Queue) -> Result<()> {
    let (rows, columns) =
        (queue.prepare_with(&[1, -1], 2, Mode::SKIP)?, queue.prepare_with(&[5, 0], 3, Mode::WRAP)?);
    let matrix = array(&[1, 2, 3, 4, 5, 6]).reshape(&[2, 3])?;
    assert_eq!(queue.to_vec(matrix.view_paired([(0, &rows), (1, &columns)])?)?, [6, 0]);
    Ok(())
}
