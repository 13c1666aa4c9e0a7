//! Masks from columns of any type.

use std::cmp::Ordering;
use std::time::{Duration, UNIX_EPOCH};

use ixview::{Code, Comparison, IntoColumn, Queue, Result, Table, Value};

use crate::support::{assert_refused, map, random, zip};

fn words(seed: u64) -> Vec<Option<&'static str>> {
    let choices = [None, Some(""), Some("a"), Some("ab"), Some("é"), Some("a word of many bytes")];
    map(&random(seed, 70, choices.len()), |k| choices[k])
}

on_both!(text_is_compared_with_a_column_or_a_scalar);
fn text_is_compared_with_a_column_or_a_scalar(queue: &Queue) -> Result<()> {
    let (a, b) = (words(1), words(2));
    let (left, right) = (queue.to_device(&a.clone().into_column()?)?, b.clone().into_column()?);
    for (comparison, holds) in [
        (Comparison::Equal, Ordering::is_eq as fn(Ordering) -> bool),
        (Comparison::NotEqual, Ordering::is_ne),
        (Comparison::Less, Ordering::is_lt),
        (Comparison::LessEqual, Ordering::is_le),
        (Comparison::Greater, Ordering::is_gt),
        (Comparison::GreaterEqual, Ordering::is_ge),
    ] {
        let mask = queue.compare_columns(&left, comparison, &right)?;
        assert_eq!(queue.to_options(mask)?, zip(&a, &b, |a, b| Some(holds(a?.cmp(b?)))));
        let mask = queue.compare_columns("ab", comparison, &left)?;
        assert_eq!(queue.to_options(mask)?, map(&a, |a| Some(holds("ab".cmp(a?)))));
    }
    let mask = queue.column_is_in(&left, [Some("é"), None, Some("")])?;
    assert_eq!(queue.to_options(mask)?, map(&a, |a| a.map(|a| a == "é" || a.is_empty())));
    assert_eq!(
        queue.to_options(queue.column_is_in(&left, Vec::<&str>::new())?)?,
        map(&a, |a| a.and(Some(false)))
    );
    assert_eq!(queue.to_vec(queue.column_is_null(&left)?)?, map(&a, |a| a.is_none()));
    assert_refused(queue.compare_columns(&left, Comparison::Equal, 1), Code::Type, "\"u\"");
    Ok(())
}

on_both!(units_and_scales_are_reconciled);
fn units_and_scales_are_reconciled(queue: &Queue) -> Result<()> {
    let equal =
        |a: &Table<'_>, b: &Table<'_>| queue.to_vec(queue.compare_columns(a, Comparison::Equal, b)?);
    let dates = Table::from_parts("tdD", 0..2, None, &[1, 2], None)?;
    assert_eq!(equal(&dates, &queue.full_column_as("tdm", 1, 86_400_000i64)?)?, [true, false]);
    let cents = Table::from_parts("d:9,2,32", 0..2, None, &[150, 15], None)?;
    assert_eq!(equal(&cents, &queue.full_column_as("d:9,1", 1, &15i128.to_le_bytes()[..])?)?, [true, false]);
    let times = Table::from_parts("tsm:UTC", 0..2, None, &[1i64, 1000], None)?;
    assert_eq!(equal(&times, &(UNIX_EPOCH + Duration::from_secs(1)).into_column()?)?, [false, true]);
    assert_refused(queue.compare_columns(&times, Comparison::Less, Duration::ZERO), Code::Type, "no meaning");

    let numbers = Table::from_values(&[1i64, 1], Some(&[0b01]))?;
    assert_eq!(
        queue.to_options(queue.compare_columns(&numbers, Comparison::Equal, 1u8)?)?,
        [Some(true), None]
    );
    Ok(())
}

on_both!(views_are_filled_compared_and_read);
fn views_are_filled_compared_and_read(queue: &Queue) -> Result<()> {
    for word in ["short", "too long to lie in its view"] {
        let views = queue.full_column_as("vu", 3, word)?;
        assert_eq!(queue.to_vec(queue.compare_columns(&views, Comparison::Equal, word)?)?, [true; 3]);
        assert_eq!(queue.read_row(&views, 2)?, Value::String(word.into()));
        assert_refused(views.as_bytes(), Code::Type, "\"vu\"");
        assert_eq!(
            queue.read_row(&queue.full_column_as("vz", 1, word.as_bytes())?, 0)?,
            Value::Bytes(word.into())
        );
    }
    assert_refused(queue.full_column_as("vu", 1, &b"\xff"[..]), Code::Type, "\"vu\"");
    Ok(())
}
