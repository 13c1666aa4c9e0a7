//! Sorts, against the standard library's stable ones.

use std::cmp::Reverse;

use ixview::{array, Code, Complex, Order, Passing, Queue, Result};

use crate::support::{assert_refused, fault_of, functor, functor_with, map, random};

const COUNT: usize = 20_001;

/// Many are equal, so that stability shows.
fn keys() -> Vec<i32> {
    map(&random(1, COUNT, 3000), |key| key as i32 - 1500)
}

fn stable_order<K: Ord>(keys: &[i32], order: Order, rank: impl Fn(i32) -> K) -> Vec<usize> {
    let mut places: Vec<_> = (0..keys.len()).collect();
    match order {
        Order::Ascending => places.sort_by_key(|&k| rank(keys[k])),
        Order::Descending => places.sort_by_key(|&k| Reverse(rank(keys[k]))),
    }
    places
}

on_both!(built_in_sorts_are_stable);
fn built_in_sorts_are_stable(queue: &Queue) -> Result<()> {
    let (keys, rows) = (keys(), random(2, 2 * COUNT, 1000));
    let (data, values) = (queue.copy(&keys)?, array(&rows).reshape(&[COUNT, 2])?);
    for order in [Order::Ascending, Order::Descending] {
        let places = stable_order(&keys, order, |key| key);
        assert!(queue.to_vec(&queue.sort(&data, order)?)? == map(&places, |k| keys[k]));
        assert!(queue.to_vec(&queue.argsort(&data, order)?)? == map(&places, |k| k as i64));
        let (sorted, moved) = queue.sort_by_key(&data, &values, order)?;
        assert!(queue.to_vec(&sorted)? == map(&places, |k| keys[k]));
        assert!(queue.to_vec(&moved)? == map(&places, |k| [rows[2 * k], rows[2 * k + 1]]).concat());
    }
    assert!(queue.to_vec(&data)? == keys);
    Ok(())
}

on_both!(a_comparator_with_large_state_sorts_stably_or_fails);
fn a_comparator_with_large_state_sorts_stably_or_fails(queue: &Queue) -> Result<()> {
    let source = "bool f(int32_t a, int32_t b, const int64_t *ranks) {
        if (a == 9999 || b == 9999) { fail(3); return false; }
        return ranks[(uint32_t)a % 97u] < ranks[(uint32_t)b % 97u];
    }";
    let (mut keys, ranks) = (keys(), map(&random(2, 97, 50), |rank| rank as i64));
    let less = functor_with(source, &ranks[..]);
    assert_eq!(less.state_passing(), Some(Passing::ByReference));
    for order in [Order::Ascending, Order::Descending] {
        let places = stable_order(&keys, order, |key| ranks[key as u32 as usize % 97]);
        assert!(queue.to_vec(&queue.argsort_with(&keys, order, &less)?)? == map(&places, |k| k as i64));
    }
    keys[500] = 9999;
    let error = fault_of(queue, queue.argsort_with(&keys, Order::Ascending, &less));
    let fault = error.fault().unwrap();
    assert_eq!((error.code(), fault.functor_code, fault.position), (Code::Functor, Some(3), None));
    Ok(())
}

#[test]
fn every_sort_takes_a_functor_or_a_closure() -> Result<()> {
    let (queue, keys, values) = (Queue::cpu()?, keys(), random(2, COUNT, 1000));
    macro_rules! check {
        ($less:expr) => {
            for order in [Order::Ascending, Order::Descending] {
                let places = stable_order(&keys, order, |key| key & 15);
                let expected = map(&places, |k| keys[k]);
                assert!(queue.to_vec(&queue.sort_with(&keys, order, $less)?)? == expected);
                assert!(
                    queue.to_vec(&queue.argsort_with(&keys, order, $less)?)? == map(&places, |k| k as i64)
                );
                let (sorted, moved) = queue.sort_by_key_with(&keys, &values, order, $less)?;
                assert!(
                    queue.to_vec(&sorted)? == expected
                        && queue.to_vec(&moved)? == map(&places, |k| values[k])
                );
            }
        };
    }
    check!(functor("bool f(int32_t a, int32_t b) { return (a & 15) < (b & 15); }"));
    check!(|a: i32, b: i32| a & 15 < b & 15);
    Ok(())
}

#[test]
fn nan_is_last_and_zeros_are_equal() -> Result<()> {
    let (queue, keys) = (Queue::cpu()?, [f64::NAN, 0.0, 1.0, -0.0, -1.0]);
    assert_eq!(queue.to_vec(&queue.argsort(&keys, Order::Ascending)?)?, [4, 1, 3, 2, 0]);
    assert_eq!(queue.to_vec(&queue.argsort(&keys, Order::Descending)?)?, [2, 1, 3, 4, 0]);
    Ok(())
}

#[test]
fn a_comparator_that_is_no_order_gives_a_permutation() -> Result<()> {
    let (queue, mut keys) = (Queue::cpu()?, keys());
    let mut coins = random(2, 1009, 2).into_iter().cycle();
    let shuffled = queue.sort_with(&keys, Order::Ascending, |_: i32, _: i32| coins.next() == Some(1))?;
    let mut shuffled = queue.to_vec(&shuffled)?;
    shuffled.sort_unstable();
    keys.sort_unstable();
    assert!(shuffled == keys);
    Ok(())
}

#[test]
fn wrong_arguments_are_refused() -> Result<()> {
    let (queue, order) = (Queue::cpu()?, Order::default());
    assert_refused(queue.sort(1.0, order), Code::Shape, "one axis");
    assert_refused(queue.argsort(&[Complex::new(1.0, 0.0)], order), Code::Type, "comparator");
    assert_refused(queue.sort_by_key(&[1, 2], &[1.0], order), Code::Shape, "a row for each");
    assert_eq!(queue.sort(&Vec::<u8>::new(), order)?.shape(), [0]);
    Ok(())
}
