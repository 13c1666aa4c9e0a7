//! The statements that every binding runs. The file's head gives its format.

use std::fmt::Debug;
use std::str::FromStr;

use ixview::{array, Bits, Code, Error, Expr, Mode, Number, Queue, Result, ViewMut};

/// Compiled in, so that the test binary runs on a machine without the checkout.
const CASES: &str = include_str!("../../../../tests/bindings.cases");

/// Runs the verb on a view, with a source.
type Verbs<T> = fn(&str, &ViewMut<T>, Expr<T>) -> Result<()>;

fn number_verbs<T: Number>(verb: &str, view: &ViewMut<T>, source: Expr<T>) -> Result<()> {
    match verb {
        "assign" => view.assign(source),
        "add" => view.add_assign(source),
        "subtract" => view.sub_assign(source),
        "multiply" => view.mul_assign(source),
        "divide" => view.div_assign(source),
        "floor_divide" => view.div_floor_assign(source),
        "trunc_divide" => view.div_trunc_assign(source),
        "minimum" => view.minimum_assign(source),
        "maximum" => view.maximum_assign(source),
        _ => panic!("unknown verb {verb:?}"),
    }
}

fn integer_verbs<T: Number + Bits>(verb: &str, view: &ViewMut<T>, source: Expr<T>) -> Result<()> {
    match verb {
        "xor" => view.bitxor_assign(source),
        _ => number_verbs(verb, view, source),
    }
}

fn parse_mode(name: &str) -> Mode {
    match name {
        "checked" => Mode::CHECKED,
        "strict" => Mode::STRICT,
        "skip" => Mode::SKIP,
        "clip" => Mode::CLIP,
        "wrap" => Mode::WRAP,
        // SAFETY: a case in this mode has only valid indices.
        "inbounds" => unsafe { Mode::inbounds() },
        _ => panic!("unknown mode {name:?}"),
    }
}

fn parse<T: FromStr<Err: Debug>>(field: &str) -> Vec<T> {
    field.split_whitespace().map(|word| word.parse().expect(field)).collect()
}

/// An error as the file's last field writes it.
fn describe(error: Error) -> String {
    match (error.code(), error.fault()) {
        (Code::Bounds, Some(fault)) => {
            let (index, extent) = (fault.index.unwrap(), fault.extent.unwrap());
            format!("bounds {index} {} {extent} {}", fault.position.unwrap(), fault.count)
        }
        (Code::Division, Some(fault)) => format!("division {} {}", fault.position.unwrap(), fault.count),
        _ => error.to_string(),
    }
}

fn run_case<T: Number + FromStr<Err: Debug>>(
    queue: &Queue,
    fields: [&str; 9],
    verbs: Verbs<T>,
) -> Result<()> {
    let [name, verb, _, mode, data, index, values, expected, fault] = fields;
    let (mode, index, values) = (parse_mode(mode), parse::<i64>(index), parse::<T>(values));
    let mut data = queue.copy(&parse::<T>(data))?;
    let (queued, result) = if verb == "gather" {
        let mut out = queue.copy(&values)?;
        (queue.array_mut(&mut out)?.assign(array(&data).view_with(0, &index, mode)?), out)
    } else {
        let source = if let [scalar] = values[..] { array(scalar) } else { array(&values) };
        (verbs(verb, &queue.view_mut_with(&mut data, &index, mode)?, source), data)
    };
    let error = queued.and_then(|()| queue.sync()).err();
    assert_eq!(error.map(describe).unwrap_or_default(), fault, "{name}");
    // As text, a NaN equals a NaN.
    assert_eq!(format!("{:?}", queue.to_vec(&result)?), format!("{:?}", parse::<T>(expected)), "{name}");
    Ok(())
}

on_both!(the_shared_cases_hold);
fn the_shared_cases_hold(queue: &Queue) -> Result<()> {
    let lines: Vec<_> = CASES.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    assert!(!lines.is_empty());
    for line in lines {
        let fields: [&str; 9] = line.split('|').map(str::trim).collect::<Vec<_>>().try_into().expect(line);
        let outcome = match fields[2] {
            "f64" => run_case::<f64>(queue, fields, number_verbs),
            "f32" => run_case::<f32>(queue, fields, number_verbs),
            "i64" => run_case::<i64>(queue, fields, integer_verbs),
            "i32" => run_case::<i32>(queue, fields, integer_verbs),
            "u8" => run_case::<u8>(queue, fields, integer_verbs),
            other => panic!("unknown type {other:?}"),
        };
        outcome.expect(line);
    }
    Ok(())
}
