//! Filtering, taking and reading the rows of tables.

use ixview::{array, range, ArrowArrayStream, Code, Device, Mode, Queue, Result, Table, Value};

use crate::support::{assert_refused, fault_of, kept, map, pack, random, EDGES};

type Row = (Option<i64>, Option<bool>, Option<String>);

/// Random rows, and their buffers.
struct Sample {
    rows: Vec<Row>,
    numbers: Vec<i64>,
    flags: Vec<u8>,
    offsets: Vec<i32>,
    text: String,
    validity: [Vec<u8>; 3],
}

impl Sample {
    fn new(count: usize) -> Self {
        let valid = [1, 2, 3].map(|seed| map(&random(seed, count, 5), |x| x > 0));
        let (numbers, flags) =
            (map(&random(4, count, 1000), |x| x as i64), map(&random(5, count, 2), |x| x > 0));
        let words = map(&random(6, count, 20), |length| "é".repeat(length / 2) + &"x".repeat(length % 3));
        let mut offsets = vec![0];
        for word in &words {
            offsets.push(offsets[offsets.len() - 1] + word.len() as i32);
        }
        let row = |k: usize| {
            (
                valid[0][k].then_some(numbers[k]),
                valid[1][k].then_some(flags[k]),
                valid[2][k].then(|| words[k].clone()),
            )
        };
        let (rows, validity) = ((0..count).map(row).collect(), valid.each_ref().map(|bools| pack(bools)));
        Self { rows, numbers, flags: pack(&flags), offsets, text: words.concat(), validity }
    }

    /// Its rows from `first` on.
    fn table(&self, first: usize) -> Result<Table<'_>> {
        let (rows, [a, b, c]) =
            (first..self.rows.len(), self.validity.each_ref().map(|bits| Some(&bits[..])));
        let number = Table::from_parts("l", rows.clone(), a, &self.numbers, None)?;
        let flag = Table::from_parts("b", rows.clone(), b, &self.flags, None)?;
        let word = Table::from_parts("u", rows.clone(), c, &self.offsets, Some(self.text.as_bytes()))?;
        Table::from_columns(rows.len(), [("number", &number), ("flag", &flag), ("word", &word)])
    }
}

fn with_nulls<T>(column: &Table<'_>, values: impl Iterator<Item = T>) -> Result<Vec<Option<T>>> {
    let validity = column.validity()?;
    let is_valid = |row| validity.map_or(true, |bits| bits.get(row).unwrap());
    let items: Vec<_> = values.enumerate().map(|(row, value)| is_valid(row).then_some(value)).collect();
    let nulls = items.iter().filter(|item| item.is_none()).count();
    assert_eq!((items.len(), column.null_count().unwrap_or(nulls)), (column.rows(), nulls));
    Ok(items)
}

/// The rows of a sample's table, from its slices.
fn rows_of(queue: &Queue, table: &Table<'_>) -> Result<Vec<Row>> {
    assert_eq!(table.device(), queue.device());
    let chunks = queue.to_host(table)?.chunks()?;
    Ok(chunks.iter().map(rows_of_chunk).collect::<Result<Vec<_>>>()?.concat())
}

fn rows_of_chunk(table: &Table<'_>) -> Result<Vec<Row>> {
    let [number, flag, word] = &table.columns()?[..] else { panic!("{table:?}") };
    let (offsets, bytes) = word.as_offsets_and_bytes::<i32>()?;
    let text = |ends: &[i32]| String::from_utf8(bytes[ends[0] as usize..ends[1] as usize].into()).unwrap();
    let numbers = with_nulls(number, number.as_slice::<i64>()?.iter().copied())?;
    let (flags, words) =
        (with_nulls(flag, flag.as_bits()?.iter())?, with_nulls(word, offsets.windows(2).map(text))?);
    Ok(numbers.into_iter().zip(flags).zip(words).map(|((a, b), c)| (a, b, c)).collect())
}

on_both!(filter_and_take_match_a_loop_at_any_length_and_offset);
fn filter_and_take_match_a_loop_at_any_length_and_offset(queue: &Queue) -> Result<()> {
    for (count, first) in EDGES.into_iter().zip([0, 3, 13].into_iter().cycle()) {
        let sample = Sample::new(first + count);
        let (rows, host) = (&sample.rows[first..], sample.table(first)?);
        let table = queue.to_device(&host)?;
        assert_eq!(rows_of(queue, &table)?, rows);
        for (share, source) in [(0, &table), (1, &table), (1, &host), (2, &table)] {
            let mask = map(&random(7, count, 2), |x| x < share);
            assert_eq!(rows_of(queue, &queue.filter_table(source, &mask)?)?, kept(rows, &mask));
        }
        let index = random(8, 2 * count, count);
        assert_eq!(rows_of(queue, &queue.take_table(&table, &index)?)?, map(&index, |k| rows[k].clone()));
    }
    Ok(())
}

on_both!(nulls_stay_with_their_rows);
fn nulls_stay_with_their_rows(queue: &Queue) -> Result<()> {
    let nulls = |column: Table<'_>| -> Result<_> {
        let valid: Vec<_> = queue.to_host(&column)?.validity()?.unwrap().iter().collect();
        Ok((column.rows(), column.null_count(), Vec::from_iter((0..valid.len()).filter(|&row| !valid[row]))))
    };
    let validity = pack(&Vec::from_iter((0..40).map(|row| row != 33 && row != 38)));
    let sliced = Table::from_parts("i", 21..40, Some(&validity), &[0; 40], None)?;
    assert_eq!(nulls(queue.filter_table(&sliced, &[true; 19])?)?, (19, Some(2), vec![12, 17]));

    let validity = pack(&Vec::from_iter((0..70).map(|row| row % 10 != 0)));
    let even =
        queue.filter_table(&Table::from_values(&[0; 70], Some(&validity))?, (range(0..70) % 2).equal(0))?;
    assert_eq!(nulls(even)?, (35, Some(7), vec![0, 5, 10, 15, 20, 25, 30]));
    Ok(())
}

on_both!(a_null_mask_drops_its_row_and_a_null_index_gives_one);
fn a_null_mask_drops_its_row_and_a_null_index_gives_one(queue: &Queue) -> Result<()> {
    let sample = Sample::new(4);
    let (table, rows) = (queue.to_device(&sample.table(0)?)?, &sample.rows);
    let mask = queue.to_device(&Table::from_bits(&[0b1011], 4, Some(&[0b1101]))?)?;
    let filtered = queue.filter_table(&table, mask.values::<bool>()?)?;
    assert_eq!(rows_of(queue, &filtered)?, [rows[0].clone(), rows[3].clone()]);

    let index = Table::from_values(&[2, 99, 1], Some(&[0b101]))?;
    let taken = queue.take_table(&table, index.values::<i32>()?)?;
    assert_eq!(rows_of(queue, &taken)?, [rows[2].clone(), (None, None, None), rows[1].clone()]);
    assert_eq!(queue.item(&queue.sum(index.values::<i32>()?)?)?, 3);
    Ok(())
}

on_both!(take_has_the_modes_and_faults_of_a_view);
fn take_has_the_modes_and_faults_of_a_view(queue: &Queue) -> Result<()> {
    let (sample, index) = (Sample::new(5), [1, 7, -1]);
    let table = sample.table(0)?;
    let expect =
        |rows: [Option<usize>; 3]| map(&rows, |k| k.map_or((None, None, None), |k| sample.rows[k].clone()));
    for (mode, rows) in [
        (Mode::SKIP, [Some(1), None, None]),
        (Mode::CLIP, [Some(1), Some(4), Some(0)]),
        (Mode::WRAP, [Some(1), Some(2), Some(4)]),
    ] {
        assert_eq!(rows_of(queue, &queue.take_table_with(&table, &index, mode)?)?, expect(rows));
    }
    let prepared = queue.prepare_with(&index, 5, Mode::SKIP)?;
    assert_eq!(rows_of(queue, &queue.take_table(&table, &prepared)?)?, expect([Some(1), None, None]));
    assert_refused(queue.take_table_with(&table, &prepared, Mode::CLIP), Code::Argument, "SKIP");

    let error = fault_of(queue, queue.take_table(&table, &index));
    let fault = error.fault().unwrap();
    assert_eq!(
        (error.code(), fault.index, fault.position, fault.extent),
        (Code::Bounds, Some(7), Some(1), Some(5))
    );
    assert!(fault.label.contains("tables.rs"), "{error}");
    assert_eq!(fault_of(queue, queue.take_table(&table, &[-1])).fault().unwrap().index, Some(-1));
    Ok(())
}

on_both!(a_row_is_read_as_values);
fn a_row_is_read_as_values(queue: &Queue) -> Result<()> {
    let sample = Sample::new(30);
    let table = queue.to_device(&sample.table(3)?)?;
    for (row, (number, flag, word)) in sample.rows[3..].iter().cloned().enumerate() {
        let fields = [
            ("number", number.map(Value::Int)),
            ("flag", flag.map(Value::Bool)),
            ("word", word.map(Value::String)),
        ];
        let fields = fields.map(|(name, value)| (name.to_string(), value.unwrap_or(Value::Null)));
        let found = queue.read_row(&table, row)?;
        assert_eq!((found.field("word"), found.field("other")), (Some(&fields[2].1), None));
        assert_eq!(found, Value::Struct(fields.into()));
    }
    assert_refused(queue.read_row(&table, 27), Code::Range, "row 27");
    Ok(())
}

on_both!(chunks_are_joined_in_order);
fn chunks_are_joined_in_order(queue: &Queue) -> Result<()> {
    let (a, b) = (Sample::new(13), Sample::new(70));
    let whole = Table::concatenate(&[a.table(2)?, a.table(13)?, b.table(9)?])?;
    assert_eq!(rows_of(queue, &queue.to_device(&whole)?)?, [&a.rows[2..], &b.rows[9..]].concat());
    assert_refused(Table::concatenate(&[a.table(0)?, a.table(0)?.column(0)?]), Code::Type, "format");
    Ok(())
}

on_both!(chunks_stay_chunks);
fn chunks_stay_chunks(queue: &Queue) -> Result<()> {
    let (a, b) = (Sample::new(13), Sample::new(70));
    let rows = [&a.rows[2..], &b.rows[9..]].concat();
    let stream = Table::from_chunks(&[a.table(2)?, b.table(9)?])?.to_arrow_stream()?;
    // SAFETY: the stream is one of ours.
    let table = unsafe { Table::from_arrow_stream(stream) }?;
    assert_eq!(Vec::from_iter(table.chunks()?.iter().map(Table::rows)), [11, 61]);
    let number = table.column_named("number")?;
    assert_eq!(number.chunk(1)?.as_slice::<i64>()?.as_ptr_range(), b.numbers[9..].as_ptr_range());
    assert_eq!(queue.to_options(number.values::<i64>()?)?, Vec::from_iter(rows.iter().map(|row| row.0)));
    assert_refused(number.as_slice::<i64>(), Code::Argument, "2 chunks");
    assert_refused(number.validity(), Code::Argument, "2 chunks");
    assert_refused(table.column(2)?.as_offsets_and_bytes::<i32>(), Code::Argument, "2 chunks");

    let (mask, index) = (map(&random(7, 72, 2), |x| x > 0), random(8, 10, 72));
    assert_eq!(rows_of(queue, &queue.filter_table(&table, &mask)?)?, kept(&rows, &mask));
    assert_eq!(rows_of(queue, &queue.take_table(&table, &index)?)?, map(&index, |k| rows[k].clone()));
    assert_eq!(queue.read_row(&table, 11)?, queue.read_row(&b.table(9)?, 0)?);
    // SAFETY: a released struct is refused.
    assert_refused(
        unsafe { Table::from_arrow_stream(ArrowArrayStream::empty()) },
        Code::Argument,
        "released",
    );
    Ok(())
}

on_both!(a_table_with_no_columns_still_has_rows);
fn a_table_with_no_columns_still_has_rows(queue: &Queue) -> Result<()> {
    let table = Table::from_columns(3, Vec::<(&str, &Table)>::new())?;
    let filtered = queue.filter_table(&table, &[true, false, true])?;
    assert_eq!((filtered.rows(), filtered.column_count()), (2, 0));
    assert_refused(queue.filter_table(&table, &[true]), Code::Shape, "3 rows");
    assert_refused(queue.take_table(&table, array(&[0, 1]).reshape(&[1, 2])?), Code::Shape, "one axis");
    Ok(())
}

#[test]
fn threads_share_a_table() -> Result<()> {
    let sample = Sample::new(100);
    let table = sample.table(0)?;
    let last = || Queue::cpu().and_then(|queue| rows_of(&queue, &queue.take_table(&table, &[99])?));
    for rows in std::thread::scope(|scope| [scope.spawn(last), scope.spawn(last)].map(|thread| thread.join()))
    {
        assert_eq!(rows.unwrap()?, sample.rows[99..]);
    }
    Ok(())
}

#[test]
fn gpu_tables_are_not_read_by_the_host() -> Result<()> {
    let Some(queue) = crate::support::gpu() else { return Ok(()) };
    let column = queue.to_device(&Table::from_values(&[1, 2], Some(&[1]))?)?;
    assert_eq!(column.device(), Device::Cuda(0));
    assert_refused(column.as_slice::<i32>(), Code::Device, "to_host");
    assert_refused(column.validity(), Code::Device, "to_host");
    assert_refused(column.to_arrow(), Code::Device, "ArrowDeviceArray");
    assert_refused(Queue::cpu()?.read_row(&column, 0), Code::Device, "queue");
    Ok(())
}
