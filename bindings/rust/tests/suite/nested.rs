//! Lists, maps, unions, runs and structs with nulls, which come only through Arrow's structs.

use std::ffi::{c_char, c_void, CStr};
use std::ptr;

use ixview::{ArrowArray, ArrowSchema, Code, IntoColumn, Queue, Result, Table, Value};

use crate::support::{assert_refused, map};

/// An `ArrowSchema` or `ArrowArray`, whose first words are `H`. It owns `Parts`.
#[repr(C)]
struct Foreign<H> {
    head: H,
    children: *const *mut c_void,
    dictionary: *const c_void,
    release: Option<unsafe extern "C" fn(*mut Self)>,
    parts: *mut Parts,
}

#[derive(Default)]
struct Parts {
    schemas: Vec<ArrowSchema>,
    arrays: Vec<ArrowArray<'static>>,
    children: Vec<*mut c_void>,
    _buffers: Vec<*const c_void>,
}

impl<H> Foreign<H> {
    fn new(head: H, mut parts: Parts) -> Self {
        unsafe extern "C" fn release<H>(foreign: *mut Foreign<H>) {
            // SAFETY: it was made below, with this box.
            unsafe {
                drop(Box::from_raw((*foreign).parts));
                (*foreign).release = None;
            }
        }
        parts.children.extend(parts.schemas.iter_mut().map(ArrowSchema::as_mut_ptr));
        parts.children.extend(parts.arrays.iter_mut().map(ArrowArray::as_mut_ptr));
        let (children, parts) = (parts.children.as_ptr(), Box::into_raw(Box::new(parts)));
        Self { head, children, dictionary: ptr::null(), release: Some(release), parts }
    }
}

/// The texts, the flags and the number of children.
#[repr(C)]
struct SchemaHead([*const c_char; 3], [i64; 2]);

/// The length, null count, offset, numbers of buffers and children, and the buffers.
#[repr(C)]
struct ArrayHead([i64; 5], *const *const c_void);

fn buffer<T>(items: &'static [T]) -> *const c_void {
    items.as_ptr().cast()
}

fn import(
    format: &CStr,
    rows: i64,
    buffers: &[*const c_void],
    children: &[&Table<'static>],
) -> Result<Table<'static>> {
    let (schemas, arrays) = children.iter().map(|child| child.to_arrow()).collect::<Result<_>>()?;
    let (count, buffers) = (children.len() as i64, buffers.to_vec());
    let head = SchemaHead([format.as_ptr(), ptr::null(), ptr::null()], [2, count]);
    let mut schema = Foreign::new(head, Parts { schemas, ..Parts::default() });
    let head = ArrayHead([rows, -1, 0, buffers.len() as i64, count], buffers.as_ptr());
    let mut array = Foreign::new(head, Parts { arrays, _buffers: buffers, ..Parts::default() });
    // SAFETY: each test gives the buffers and children of its format, and they are static.
    unsafe {
        let schema = ArrowSchema::from_raw(ptr::from_mut(&mut schema).cast());
        Table::from_arrow(&schema, ArrowArray::from_raw(ptr::from_mut(&mut array).cast()))
    }
}

/// The rows read one by one, and again after they have been taken in reverse.
#[track_caller]
fn assert_rows(queue: &Queue, table: &Table<'_>, expected: &[Value]) -> Result<()> {
    let table = queue.to_device(table)?;
    let reversed = queue.take_table(&table, &Vec::from_iter((0..expected.len()).rev()))?;
    for (row, value) in expected.iter().enumerate() {
        assert_eq!(&queue.read_row(&table, row)?, value);
        assert_eq!(&queue.read_row(&reversed, expected.len() - 1 - row)?, value);
    }
    let nulls = Vec::from_iter(expected.iter().map(|value| *value == Value::Null));
    assert_eq!(queue.to_vec(queue.column_is_null(&table)?)?, nulls);
    assert_refused(table.as_bytes(), Code::Type, "format");
    Ok(())
}

fn list(items: &[Option<i64>]) -> Value {
    Value::List(map(items, |item| item.map_or(Value::Null, Value::Int)))
}

fn text(word: &str) -> Value {
    Value::String(word.into())
}

on_both!(lists_and_maps_are_read_as_values);
fn lists_and_maps_are_read_as_values(queue: &Queue) -> Result<()> {
    let (numbers, words) =
        ([Some(1), None, Some(3), Some(4)].into_column()?, ["a", "b", "c", "d"].into_column()?);
    let lists = import(c"+l", 4, &[buffer(&[0b1101u8]), buffer(&[0, 2, 3, 3, 4])], &[&numbers])?;
    let rows = [list(&[Some(1), None]), Value::Null, list(&[]), list(&[Some(4)])];
    assert_rows(queue, &lists, &rows)?;
    let pairs = import(c"+w:2", 2, &[ptr::null()], &[&lists])?;
    assert_rows(queue, &pairs, &[Value::List(rows[..2].into()), Value::List(rows[2..].into())])?;

    let entries = Table::from_columns(4, [("key", &words), ("value", &numbers)])?;
    let maps = import(c"+m", 2, &[ptr::null(), buffer(&[1, 3, 3])], &[&entries])?;
    let first = vec![(text("b"), Value::Null), (text("c"), Value::Int(3))];
    assert_rows(queue, &maps, &[Value::Map(first), Value::Map(Vec::new())])
}

#[test]
fn list_views_unions_and_runs_are_read_as_values() -> Result<()> {
    let queue = &Queue::cpu()?;
    let (numbers, words) = ([Some(1), None, Some(3)].into_column()?, ["a", "b", "c"].into_column()?);
    let views = import(c"+vl", 2, &[ptr::null(), buffer(&[1, 0]), buffer(&[2, 2])], &[&numbers])?;
    assert_rows(queue, &views, &[list(&[None, Some(3)]), list(&[Some(1), None])])?;
    let ids = buffer(&[7i8, 2, 2]);
    let sparse = import(c"+us:2,7", 3, &[ids], &[&numbers, &words])?;
    assert_rows(queue, &sparse, &[text("a"), Value::Null, Value::Int(3)])?;
    let dense = import(c"+ud:2,7", 3, &[ids, buffer(&[2, 0, 1])], &[&numbers, &words])?;
    assert_rows(queue, &dense, &[text("c"), Value::Int(1), Value::Null])?;
    let runs = import(c"+r", 4, &[], &[&[2, 3, 4].into_column()?, &numbers])?;
    assert_rows(queue, &runs, &[Value::Int(1), Value::Int(1), Value::Null, Value::Int(3)])
}

on_both!(a_field_is_null_under_a_null_struct);
fn a_field_is_null_under_a_null_struct(queue: &Queue) -> Result<()> {
    let field = Table::from_columns(2, [("a", &[1i64, 2].into_column()?)])?.column(0)?;
    let table = queue.to_device(&import(c"+s", 2, &[buffer(&[0b01u8])], &[&field])?)?;
    assert_eq!(queue.item(&queue.sum(table.column_named("a")?.values::<i64>()?)?)?, 1);
    assert_eq!(queue.to_vec(table.child(0)?.values::<i64>()?)?, [1, 2]);
    assert_rows(queue, &table, &[Value::Struct(vec![("a".into(), Value::Int(1))]), Value::Null])
}
