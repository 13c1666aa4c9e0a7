//! Columns of slices, of arrays and of scalars.

use ixview::{Code, Primitive, Queue, Result, Table, Value, F16};

use crate::support::assert_refused;

#[test]
fn a_column_shares_its_slices() -> Result<()> {
    let (values, validity, offsets, bytes) = (vec![1.5, 2.5], vec![0b10], vec![1i64, 3, 3], b"xab".to_vec());
    let numbers = Table::from_values(&values, Some(&validity))?;
    assert_eq!(numbers.as_slice::<f64>()?.as_ptr_range(), values.as_ptr_range());
    let bitmap = numbers.validity()?.unwrap();
    assert_eq!((bitmap.bytes().as_ptr(), bitmap.offset(), bitmap.get(2)), (validity.as_ptr(), 0, None));
    let words = Table::from_strings(&offsets, &bytes, None)?;
    let (found_offsets, found_bytes) = words.as_offsets_and_bytes::<i64>()?;
    assert_eq!(
        (found_offsets.as_ptr_range(), found_bytes.as_ptr()),
        (offsets.as_ptr_range(), bytes.as_ptr())
    );
    assert_eq!((words.format(), words.rows(), words.null_count()), ("U".into(), 2, Some(0)));
    Ok(())
}

#[test]
fn bools_are_packed_into_a_copy() -> Result<()> {
    let mut bools = Vec::from_iter((0..11).map(|row| row % 3 == 0));
    let column = Table::from_bools(&bools, Some(&[0xff, 0b011]))?;
    let expected = std::mem::take(&mut bools);
    assert_eq!(Vec::from_iter(column.as_bits()?.iter()), expected);
    assert_eq!(Queue::cpu()?.read_row(&column, 10)?, Value::Null);
    assert_eq!(Table::from_bools(&bools, None)?.rows(), 0);
    Ok(())
}

on_both!(an_array_is_a_column_on_its_device);
fn an_array_is_a_column_on_its_device(queue: &Queue) -> Result<()> {
    let (values, validity) = (queue.copy(&[1i64, 2, 3])?, queue.copy(&[0b110u8])?);
    let column = Table::from_array(&values, Some(&validity))?;
    assert_eq!((column.device(), queue.read_row(&column, 0)?), (queue.device(), Value::Null));
    assert_eq!(queue.read_row(&column, 2)?, Value::Int(3));
    assert_refused(Table::from_array(&queue.zeros::<i64>(&[2, 2])?, None), Code::Shape, "[2, 2]");
    Ok(())
}

on_both!(each_number_keeps_its_type);
fn each_number_keeps_its_type(queue: &Queue) -> Result<()> {
    fn check<T: Primitive>(queue: &Queue, format: &str, number: T, value: Value) -> Result<()> {
        let numbers = [T::default(), number];
        let column = queue.take_table(&Table::from_parts(format, 0..2, None, &numbers, None)?, &[1, 0, 1])?;
        assert_eq!(queue.to_host(&column)?.as_slice::<T>()?, [number, T::default(), number]);
        assert_eq!((column.format(), column.values::<T>()?.shape()?), (format.into(), vec![3]));
        assert_eq!(queue.read_row(&column, 2)?, value);
        Ok(())
    }
    check(queue, "c", -1i8, Value::Int(-1))?;
    check(queue, "s", -2i16, Value::Int(-2))?;
    check(queue, "C", u8::MAX, Value::UInt(255))?;
    check(queue, "S", u16::MAX, Value::UInt(65535))?;
    check(queue, "I", u32::MAX, Value::UInt(u32::MAX.into()))?;
    check(queue, "L", u64::MAX, Value::UInt(u64::MAX))?;
    check(queue, usize::FORMAT, 5usize, Value::UInt(5))?;
    check(queue, "e", F16::from_bits(0x3c00), Value::F16(F16::from_bits(0x3c00)))?;
    check(queue, "f", 0.5f32, Value::F32(0.5))?;
    check(queue, "g", 0.25, Value::F64(0.25))?;
    for format in ["i", "tdD", "tts", "ttm", "tiM"] {
        check(queue, format, i32::MIN, Value::Int(i32::MIN.into()))?;
    }
    for format in "l tdm ttu ttn tss: tsm: tsu:UTC tsn:Europe/Paris tDs tDm tDu tDn".split(' ') {
        check(queue, format, i64::MIN, Value::Int(i64::MIN))?;
    }
    Ok(())
}

on_both!(types_that_rust_lacks_are_bytes);
fn types_that_rust_lacks_are_bytes(queue: &Queue) -> Result<()> {
    let bytes = Vec::from_iter(0..96u8);
    for (format, width) in
        [("d:9,2", 16), ("d:9,-2,256", 32), ("d:5,0,32", 4), ("w:3", 3), ("tiD", 8), ("tin", 16)]
    {
        let column = Table::from_parts(format, 1..3, None, &bytes, None)?;
        assert_eq!(column.as_bytes()?, &bytes[width..3 * width]);
        let (taken, last) = (queue.take_table(&column, &[1])?, &bytes[2 * width..3 * width]);
        assert_eq!(queue.to_host(&taken)?.as_bytes()?, last);
        assert_eq!(queue.read_row(&taken, 0)?, Value::Bytes(last.into()));
    }
    Ok(())
}

on_both!(a_scalar_fills_a_column);
fn a_scalar_fills_a_column(queue: &Queue) -> Result<()> {
    for (column, format, value) in [
        (queue.full_column(70, 2.5)?, "g", Value::F64(2.5)),
        (queue.full_column(70, true)?, "b", Value::Bool(true)),
        (queue.full_column(70, Some("né"))?, "u", Value::String("né".into())),
        (queue.full_column(70, "")?, "u", Value::String(String::new())),
        (queue.full_column(70, &[0u8, 255][..])?, "z", Value::Bytes(vec![0, 255])),
        (queue.full_column(70, None::<&str>)?, "u", Value::Null),
        (queue.full_column_as("U", 70, "wide")?, "U", Value::String("wide".into())),
        (queue.full_column_as("tsu:UTC", 70, 9i64)?, "tsu:UTC", Value::Int(9)),
        (queue.full_column_as("d:9,2", 70, &[7u8; 16][..])?, "d:9,2", Value::Bytes(vec![7; 16])),
        (queue.null_column("i", 70)?, "i", Value::Null),
        (queue.null_column("n", 70)?, "n", Value::Null),
    ] {
        let nulls = if value == Value::Null { 70 } else { 0 };
        assert_eq!((column.format(), column.rows(), column.null_count()), (format.into(), 70, Some(nulls)));
        assert_eq!((column.device(), queue.read_row(&column, 69)?), (queue.device(), value));
    }
    let none = queue.to_host(&queue.full_column(0, "x")?)?;
    assert_eq!(none.as_offsets_and_bytes::<i32>()?, (&[0][..], &[][..]));

    assert_refused(queue.full_column_as("g", 1, 1i64), Code::Type, "i64");
    assert_refused(queue.full_column_as("u", 1, &[255u8][..]), Code::Type, "u8");
    assert_refused(queue.full_column_as("w:3", 1, &[1u8][..]), Code::Argument, "3 bytes");
    assert_refused(queue.full_column_as("+l", 1, 1), Code::Type, "nested");
    assert_refused(queue.full_column(usize::MAX, 1), Code::Overflow, "rows");
    Ok(())
}

#[test]
fn buffers_that_do_not_fit_are_refused() -> Result<()> {
    assert_refused(Table::from_values(&[0; 9], Some(&[0])), Code::Shape, "`validity` has 1 bytes");
    assert_refused(Table::from_bits(&[0], 9, None), Code::Shape, "`values` has 1 bytes");
    assert_refused(Table::from_binary(&[0, 4], b"abc", None), Code::Range, "4 at row 1");
    assert_refused(Table::from_binary(&[2, 1], b"abc", None), Code::Range, "1 at row 1");
    assert_refused(Table::from_binary(&[-1, 1], b"abc", None), Code::Range, "-1 at row 0");
    assert_refused(Table::from_binary::<i32>(&[], b"", None), Code::Shape, "`values` has 0 bytes");
    assert_refused(
        Table::from_strings(&[0, 0, 1], "é".as_bytes(), None),
        Code::Argument,
        "row 1 is not UTF-8",
    );
    assert_eq!(Table::from_strings(&[0, 0, 1], "é".as_bytes(), Some(&[1]))?.rows(), 2);
    assert_refused(Table::from_parts("g", 0..1, None, &[1i64], None), Code::Type, "i64");
    assert_refused(Table::from_parts("u", 0..1, None, &[0i64, 0], Some(b"")), Code::Type, "i64");
    assert_refused(Table::from_parts("i", 1..3, None, &[0, 0], None), Code::Shape, "need 12");
    assert_refused(Table::from_parts("+l", 0..1, None, &[0], None), Code::Type, "nested");
    Ok(())
}

#[test]
fn a_column_is_only_what_its_type_says() -> Result<()> {
    let column = Table::from_values(&[1, 2], None)?;
    assert_refused(Table::from_columns(3, [("a", &column)]), Code::Shape, "\"a\" has 2 rows");
    assert_refused(Table::from_columns(2, [("a\0", &column)]), Code::Argument, "NUL");
    let table = Table::from_columns(2, [("a", &column)])?;
    assert_refused(table.column(1), Code::Range, "1 columns");
    assert_refused(table.column_named("b"), Code::Argument, "no column \"b\", only [\"a\"]");
    assert_refused(table.values::<i32>(), Code::Type, "+s");
    let column = table.column_named("a")?;
    assert_refused(column.values::<bool>(), Code::Type, "\"a\" has the format \"i\"");
    assert_refused(column.as_slice::<i64>(), Code::Type, "i64");
    assert_refused(column.as_bits(), Code::Type, "bool");
    assert_refused(column.as_bytes(), Code::Type, "bytes");
    assert_refused(column.as_offsets_and_bytes::<i32>(), Code::Type, "offsets");
    Ok(())
}
