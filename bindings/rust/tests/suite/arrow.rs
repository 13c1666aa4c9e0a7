//! Arrow's C structs, against ones that are declared here as another crate would.

use std::ffi::{c_char, c_void, CStr};
use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use ixview::{ArrowArray, ArrowDeviceArray, ArrowSchema, Code, Device, Queue, Result, Table, Value};

use crate::support::{assert_refused, fault_of};

#[repr(C)]
struct Schema {
    texts: [*const c_char; 3],
    flags: i64,
    n_children: i64,
    children: *mut *mut Schema,
    dictionary: *mut Schema,
    release: Option<unsafe extern "C" fn(*mut Schema)>,
    released: *const AtomicUsize,
}

#[repr(C)]
struct Column {
    /// The length, null count, offset, and numbers of buffers and children.
    counts: [i64; 5],
    buffers: *const *const u8,
    children: *mut *mut Column,
    dictionary: *mut Column,
    release: Option<unsafe extern "C" fn(*mut Column)>,
    released: *const AtomicUsize,
}

#[repr(C)]
struct Placed {
    column: Column,
    device_id: i64,
    device_type: i32,
    event: *mut c_void,
    reserved: [i64; 3],
}

/// Makes structs, and counts their releases.
#[derive(Default)]
struct Producer {
    schemas: AtomicUsize,
    arrays: AtomicUsize,
}

impl Producer {
    fn schema(&self, format: &'static CStr, dictionary: Option<Schema>) -> Schema {
        unsafe extern "C" fn release(schema: *mut Schema) {
            // SAFETY: it was made below, and each test keeps its producer for longer.
            let schema = unsafe { &mut *schema };
            // SAFETY: likewise.
            unsafe { (*schema.released).fetch_add(1, Relaxed) };
            if !schema.dictionary.is_null() {
                // SAFETY: it is the box from below.
                drop(unsafe { Box::from_raw(schema.dictionary) });
            }
            schema.release = None;
        }
        Schema {
            texts: [format.as_ptr(), c"colour".as_ptr(), ptr::null()],
            flags: 2,
            n_children: 0,
            children: ptr::null_mut(),
            dictionary: dictionary.map_or(ptr::null_mut(), |schema| Box::into_raw(Box::new(schema))),
            release: Some(release),
            released: &self.schemas,
        }
    }

    fn column(&self, counts: [i64; 5], buffers: [*const u8; 3], dictionary: Option<Column>) -> Column {
        unsafe fn free(column: &Column) {
            // SAFETY: these are the boxes from below.
            unsafe {
                drop(Box::from_raw(column.buffers.cast::<[*const u8; 3]>().cast_mut()));
                if !column.dictionary.is_null() {
                    free(&Box::from_raw(column.dictionary));
                }
            }
        }
        unsafe extern "C" fn release(column: *mut Column) {
            // SAFETY: it was made below, and each test keeps its producer for longer.
            unsafe {
                free(&*column);
                (*(*column).released).fetch_add(1, Relaxed);
                (*column).release = None;
            }
        }
        Column {
            counts,
            buffers: Box::into_raw(Box::new(buffers)).cast(),
            children: ptr::null_mut(),
            dictionary: dictionary.map_or(ptr::null_mut(), |column| Box::into_raw(Box::new(column))),
            release: Some(release),
            released: &self.arrays,
        }
    }

    /// Green, null and red, from row 1 of indices into a dictionary, with an unknown null count.
    fn colours(&self, format: &'static CStr) -> (ArrowSchema, ArrowArray<'_>) {
        static INDICES: [u8; 4] = [0, 1, 0, 0];
        static OFFSETS: [i32; 3] = [0, 3, 8];
        let words = [ptr::null(), OFFSETS.as_ptr().cast(), b"redgreen".as_ptr()];
        let indices = [b"\x0b".as_ptr(), INDICES.as_ptr(), ptr::null()];
        let mut column =
            self.column([3, -1, 1, 2, 0], indices, Some(self.column([2, 0, 0, 3, 0], words, None)));
        let mut schema = self.schema(format, Some(self.schema(c"u", None)));
        // SAFETY: both are valid, and their buffers are static.
        let moved = unsafe {
            (
                ArrowSchema::from_raw(ptr::from_mut(&mut schema).cast()),
                ArrowArray::from_raw(ptr::from_mut(&mut column).cast()),
            )
        };
        assert!(schema.release.is_none() && column.release.is_none());
        moved
    }

    fn import(&self, format: &'static CStr) -> Result<Table<'_>> {
        let (schema, array) = self.colours(format);
        // SAFETY: the schema is the array's, or is refused.
        unsafe { Table::from_arrow(&schema, array) }
    }

    fn released(&self) -> (usize, usize) {
        (self.schemas.load(Relaxed), self.arrays.load(Relaxed))
    }
}

fn values(queue: &Queue, table: &Table<'_>) -> Result<Vec<Value>> {
    (0..table.rows()).map(|row| queue.read_row(table, row)).collect()
}

fn text(word: &str) -> Value {
    Value::String(word.into())
}

#[test]
fn the_structs_have_the_sizes_of_arrows() {
    let ours = [size_of::<ArrowSchema>(), size_of::<ArrowArray>(), size_of::<ArrowDeviceArray>()];
    assert_eq!(ours, [size_of::<Schema>(), size_of::<Column>(), size_of::<Placed>()]);
}

on_both!(an_import_is_filtered_and_released_once);
fn an_import_is_filtered_and_released_once(queue: &Queue) -> Result<()> {
    let producer = Producer::default();
    let column = producer.import(c"c")?;
    assert_eq!(
        (column.name(), column.null_count(), column.as_slice::<i8>()?),
        ("colour".into(), None, &[1, 0, 0][..])
    );
    assert_eq!(values(queue, &column)?, [text("green"), Value::Null, text("red")]);
    fault_of(queue, queue.take_table(&column, &[3]));
    let filtered = queue.filter_table(&column, &[false, true, true])?;
    assert_eq!(producer.released(), (1, 0));
    drop(column);
    queue.sync()?;
    assert_eq!(producer.released(), (1, 1));
    assert_eq!(values(queue, &filtered)?, [Value::Null, text("red")]);
    assert_eq!(filtered.dictionary()?.map(|words| words.rows()), Some(2));
    drop(filtered);
    queue.sync()?;
    assert_eq!(producer.released(), (1, 1));
    Ok(())
}

#[test]
fn an_export_keeps_an_import_alive() -> Result<()> {
    let producer = Producer::default();
    let exported = producer.import(c"c")?.dictionary()?.unwrap().to_arrow()?;
    assert_eq!(producer.released(), (1, 0));
    drop(exported);
    assert_eq!(producer.released(), (1, 1));
    Ok(())
}

#[test]
fn a_refused_or_unused_array_is_released_once() {
    let producer = Producer::default();
    assert_refused(producer.import(c"+?"), Code::Type, "\"colour\"");
    assert_eq!(producer.released(), (1, 1));
    let (schema, array) = producer.colours(c"c");
    // SAFETY: a released struct is refused.
    unsafe {
        assert_refused(Table::from_arrow(&schema, ArrowArray::empty()), Code::Argument, "`array` has been");
        assert_refused(Table::from_arrow(&ArrowSchema::empty(), array), Code::Argument, "`schema` has been");
    }
    drop((schema, producer.colours(c"c")));
    assert_eq!(producer.released(), (3, 3));
}

#[test]
fn a_consumer_moves_an_export_out() -> Result<()> {
    let numbers = vec![1i16, 2, 3];
    let table = Table::from_columns(2, [("n", &Table::from_parts("s", 1..3, None, &numbers, None)?)])?;
    let (mut schema, mut array) = table.to_arrow()?;
    drop(table);
    // SAFETY: both are live structs with one child, and the array is moved as Arrow says.
    unsafe {
        let [format, name, _] = (**(*schema.as_mut_ptr().cast::<Schema>()).children).texts;
        assert_eq!((CStr::from_ptr(format), CStr::from_ptr(name)), (c"s", c"n"));
        let mut moved = array.as_mut_ptr().cast::<Column>().read();
        (*array.as_mut_ptr().cast::<Column>()).release = None;
        let child = &**moved.children;
        assert_eq!((child.counts, *child.buffers.add(1)), ([2, 0, 1, 2, 0], numbers.as_ptr().cast()));
        moved.release.unwrap()(&mut moved);
    }
    assert_eq!((schema.is_released(), array.is_released()), (false, true));
    Ok(())
}

on_both!(a_device_array_goes_out_and_comes_back);
fn a_device_array_goes_out_and_comes_back(queue: &Queue) -> Result<()> {
    let (schema, mut array) = queue.full_column(2, "here")?.to_arrow_device(queue)?;
    // SAFETY: it is a live struct of that layout.
    let placed = unsafe { &*array.as_mut_ptr().cast::<Placed>() };
    let expected = if queue.device() == Device::Cpu { (1, -1, true) } else { (2, 0, false) };
    assert_eq!(
        ((placed.device_type, placed.device_id, placed.event.is_null()), placed.reserved),
        (expected, [0; 3])
    );
    // SAFETY: the two were exported together.
    let column = unsafe { Table::from_arrow_device(queue, &schema, array) }?;
    assert_eq!((column.device(), values(queue, &column)?), (queue.device(), vec![text("here"); 2]));
    Ok(())
}

#[test]
fn a_stream_has_one_chunk_that_shares_the_table() -> Result<()> {
    type Get = unsafe extern "C" fn(*mut c_void, *mut c_void) -> i32;
    let values = [4, 5, 6];
    let mut stream = Table::from_values(&values, None)?.to_arrow_stream()?;
    let (mut schema, mut chunk, mut end) = (ArrowSchema::empty(), ArrowArray::empty(), ArrowArray::empty());
    // SAFETY: a stream starts with these two functions, which fill in empty structs.
    let column = unsafe {
        let [get_schema, get_next] = stream.as_mut_ptr().cast::<[Get; 2]>().read();
        assert_eq!(get_schema(stream.as_mut_ptr(), schema.as_mut_ptr()), 0);
        assert_eq!(get_next(stream.as_mut_ptr(), chunk.as_mut_ptr()), 0);
        assert_eq!(get_next(stream.as_mut_ptr(), end.as_mut_ptr()), 0);
        assert_eq!((stream.is_released(), end.is_released()), (false, true));
        drop(stream);
        Table::from_arrow(&schema, chunk)?
    };
    assert_eq!(column.as_slice::<i32>()?.as_ptr_range(), values.as_ptr_range());
    Ok(())
}
