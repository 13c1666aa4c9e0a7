//! Functors from C source.

use ixview::{apply, array, view, Code, Functor, Passing, Queue, Result, State};

use crate::support::{assert_refused, fault_of, functor, functor_with, map, random};

#[repr(C)]
struct Line {
    slope: f64,
    offset: i32,
}

// SAFETY: it is two numbers, laid out as in C.
unsafe impl State for Line {}

const LINE: &str = "typedef struct { double slope; int32_t offset; } Line;
void f(double *x, const Line *line) { *x = *x * line->slope + line->offset; }";

on_both!(for_each_sees_the_state_that_it_was_queued_with);
fn for_each_sees_the_state_that_it_was_queued_with(queue: &Queue) -> Result<()> {
    let mut expected = map(&random(1, 5001, 100), |x| x as f64);
    let mut data = queue.copy(&expected)?;
    let all = queue.array_mut(&mut data)?;
    let line = functor_with(LINE, &Line { slope: 0.5, offset: 3 });
    all.for_each(&line)?;
    line.clone().set_state(&Line { slope: -2.0, offset: 1 })?;
    all.for_each_n(4000, line)?;
    expected.iter_mut().for_each(|x| *x = *x * 0.5 + 3.0);
    expected[..4000].iter_mut().for_each(|x| *x = *x * -2.0 + 1.0);
    assert_eq!(queue.to_vec(&data)?, expected);
    Ok(())
}

on_both!(an_element_that_is_selected_twice_gets_both_calls);
fn an_element_that_is_selected_twice_gets_both_calls(queue: &Queue) -> Result<()> {
    let (index, mut expected) = (random(1, 500, 40), [1u32; 40]);
    let mut data = queue.copy(&expected)?;
    queue.view_mut(&mut data, &index)?.for_each(functor("void f(uint32_t *x) { *x = *x * 3u + 1u; }"))?;
    index.iter().for_each(|&i| expected[i] = expected[i].wrapping_mul(3).wrapping_add(1));
    assert_eq!(queue.to_vec(&data)?, expected);
    Ok(())
}

on_both!(a_large_table_travels_by_reference);
fn a_large_table_travels_by_reference(queue: &Queue) -> Result<()> {
    let [first, second] = [1, 2].map(|seed| map(&random(seed, 1 << 18, 1000), |x| x as i32));
    let keys = map(&random(3, 3000, 1 << 18), |key| key as u32);
    let source = "int32_t f(uint32_t key, const int32_t *table) { return table[key]; }";
    let look_up = functor_with(source, &first[..]);
    assert_eq!(look_up.state_passing(), Some(Passing::ByReference));
    let found = array(&keys).map::<i32>(&look_up);
    assert_eq!(queue.to_vec(&found)?, map(&keys, |key| first[key as usize]));
    look_up.set_state(&second)?;
    assert_eq!(queue.to_vec(&found)?, map(&keys, |key| second[key as usize]));
    assert_refused(look_up.set_state(&[1, 2]), Code::Argument, "bytes of state");
    Ok(())
}

on_both!(a_functor_is_a_node_of_an_expression);
fn a_functor_is_a_node_of_an_expression(queue: &Queue) -> Result<()> {
    let (x, index, counts) = ([0.5, 1.5, 2.5], [2, 0], [1u8, 2, 3]);
    let scaled = functor("double f(double x, uint8_t count, bool flip) { return flip ? -x * count : x; }");
    let calls = apply((view(&x, &index)?.reshape(&[2, 1])?, &counts, true), scaled);
    let expected = index.map(|i: i32| counts.map(|count| 1.0 - x[i as usize] * f64::from(count)));
    assert_eq!(queue.to_vec(array(1.0) + calls)?, expected.concat());
    Ok(())
}

on_both!(bulk_reads_and_writes_bound_arrays);
fn bulk_reads_and_writes_bound_arrays(queue: &Queue) -> Result<()> {
    let smooth = functor(
        "void f(int64_t i, int64_t j, ixv_f64_2d in, ixv_f64_2d out) {
            ixv_set(out, i, j, ixv_get(in, i, j - 1) + ixv_get(in, i, j + 1));
        }",
    );
    let values = map(&random(1, 30 * 50, 100), |x| x as f64);
    let mut expected = vec![0.0; 30 * 50];
    for k in (2..30).flat_map(|i| (1..49).map(move |j| i * 50 + j)) {
        expected[k] = values[k - 1] + values[k + 1];
    }
    for smooth in [smooth.with_block_size(64), smooth] {
        let (input, mut output) = (queue.copy(&values)?, queue.zeros::<f64>(&[30 * 50])?);
        let bound = smooth.bind(array(&input).reshape(&[30, 50])?)?;
        queue.bulk_from([28, 48], [2, 1], bound.bind_mut_reshaped(&mut output, &[30, 50])?)?;
        // Queued work keeps the input alive.
        drop(input);
        assert_eq!(queue.to_vec(&output)?, expected);
    }
    Ok(())
}

const MARK: &str = "void f(int32_t x, ixv_i32_1d seen) {
    if (x < 0) { fail(x); return; }
    ixv_set(seen, x, x + 10);
}";

on_both!(a_functors_faults_are_ordinary_ones);
fn a_functors_faults_are_ordinary_ones(queue: &Queue) -> Result<()> {
    let (mark, mut seen) = (functor(MARK), queue.zeros::<i32>(&[4])?);
    let (queued, line) = (queue.for_each_copy(&[1, -7, 3, -8], mark.bind_mut(&mut seen)?), line!());
    let error = fault_of(queue, queued);
    let fault = error.fault().unwrap();
    assert_eq!((error.code(), fault.functor_code, fault.functor_array), (Code::Functor, Some(-7), None));
    assert_eq!((fault.position, fault.count, &fault.label), (Some(1), 2, &format!("{}:{line}", file!())));
    assert_eq!(queue.to_vec(&seen)?, [0, 11, 0, 13]);

    let error = fault_of(queue, queue.for_each_copy(&[0, 0x7000, 1, 3], mark.bind_mut(&mut seen)?));
    let fault = error.fault().unwrap();
    assert_eq!((error.code(), fault.functor_code), (Code::Bounds, None));
    assert_eq!((fault.index, fault.extent, fault.functor_array), (Some(0x7000), Some(4), Some(0)));

    // A shared borrow is never written, although the array itself could be.
    let error = fault_of(queue, queue.for_each_copy(&[2, 0, 1, 3], mark.bind(&seen)?));
    assert_eq!((error.code(), error.fault().unwrap().functor_code), (Code::Functor, Some(0)));
    assert_eq!(queue.to_vec(&seen)?, [10, 11, 0, 13]);
    Ok(())
}

on_both!(a_compile_error_has_the_sources_own_line);
fn a_compile_error_has_the_sources_own_line(queue: &Queue) -> Result<()> {
    let mut data = queue.zeros::<f64>(&[1])?;
    let broken = functor("void f(double *x) {\n\n    *x = nowhere;\n}");
    let error = queue.array_mut(&mut data)?.for_each(broken).unwrap_err();
    assert_eq!(error.code(), Code::Compile);
    let has = |words| error.message().contains(words);
    assert!(has("nowhere") && (has("functor:3") || has("functor(3)")), "{error}");
    Ok(())
}

#[test]
fn slices_and_strided_views_are_bound_on_the_cpu() -> Result<()> {
    let (queue, mark, mut seen) = (Queue::cpu()?, functor(MARK), vec![0; 4]);
    queue.for_each_copy(&[0], mark.bind_mut(&mut seen[1..])?)?;
    // SAFETY: the operation reaches `seen` in no other way.
    let reversed = unsafe { mark.bind_view(&queue.array_mut(&mut seen)?.step_by(0, -1)?) }?;
    queue.for_each_copy(&[1], &reversed)?;
    std::mem::forget(reversed);
    assert_eq!(queue.for_each_copy(&[0], mark.bind(&seen)?).unwrap_err().code(), Code::Functor);
    assert_eq!(seen, [0, 10, 11, 0]);
    Ok(())
}

#[test]
fn the_way_that_state_travels_can_be_chosen() {
    let passed = |state: &[u8], passing| {
        // SAFETY: it is never run.
        unsafe { Functor::with_state_passed("f", "f", state, passing) }.map(|functor| functor.state_passing())
    };
    assert_eq!(functor("f").state_passing(), None);
    assert_eq!(functor_with("f", &1.0).state_passing(), Some(Passing::ByValue));
    assert_eq!(passed(&[0], Passing::ByReference), Ok(Some(Passing::ByReference)));
    assert_eq!(passed(&[0; 776], Passing::ByValue), Ok(Some(Passing::ByValue)));
    assert_refused(passed(&[0; 2000], Passing::ByValue), Code::Limit, "by value");
}

#[test]
fn threads_share_a_functor() {
    let double = functor("void f(int32_t *x) { *x *= 2; }");
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| {
                let mut data = [1, 2];
                Queue::cpu().unwrap().array_mut(&mut data).unwrap().for_each(&double).unwrap();
                assert_eq!(data, [2, 4]);
            });
        }
    });
}

#[test]
fn wrong_arguments_are_refused() -> Result<()> {
    let (queue, f, mut data) = (Queue::cpu()?, functor("void f(double *x, ixv_f64_1d a) {}"), [0.0; 2]);
    // SAFETY: neither is made.
    let (nul, unnamed) = unsafe { (Functor::new("f\0", "f"), Functor::new("f", "g")) };
    assert_refused(nul, Code::Argument, "NUL at byte 1");
    assert_refused(unnamed, Code::Argument, "does not appear");
    assert_refused(f.bind(array(&data) + 1.0), Code::Argument, "memory");
    assert_refused((0..8).try_fold(f.bind(&[1])?, |bound, _| bound.bind(&[1])), Code::Limit, "8");
    assert_refused(f.bind_mut_reshaped(&mut data, &[3]), Code::Shape, "3");
    assert_refused(queue.bulk([1], f.with_block_size(33).bind(&[1])?), Code::Argument, "33");
    assert_refused(queue.bulk([], &f), Code::Shape, "axis");
    assert_refused(queue.bulk_from([2], [i64::MAX], &f), Code::Overflow, "do not fit");
    let all = queue.array_mut(&mut data)?;
    assert_refused(all.for_each_n(3, &f), Code::Range, "2 elements");
    assert_refused(all.for_each(f.bind(&all)?), Code::Argument, "overlaps");
    Ok(())
}
