//! Programs that must not compile. Stable rustdoc does not test error codes, so first comes their valid twin,
//! which shows that each fails for the stated reason alone.
//!
//! ```
//! #![deny(unused_must_use)]
//! let queue = ixview::Queue::cpu().unwrap();
//! let (mut data, mut idx) = (vec![0.0; 2], vec![0usize]);
//! let view = queue.view_mut(&mut data, &idx).unwrap();
//! view.add_assign(view.as_expr() + 1.0).unwrap();
//! let index = ixview::IntoIndex::into_index(&idx);
//! ixview::view(&[1.0], index).unwrap().shape().unwrap();
//! let _ = queue.groups(&idx, 1).unwrap().sum(&[1.0]);
//! let prepared = queue.prepare(&idx, 2).unwrap();
//! idx[0] = 1;
//! queue.to_vec(ixview::view(&data, &prepared).unwrap()).unwrap();
//! data[0] = 1.0;
//! let mut array = queue.copy(ixview::array(&data) * 2.0).unwrap();
//! std::thread::scope(|scope| drop(scope.spawn(|| queue.array_mut(&mut array).unwrap().fill(1.0))));
//! let _ = unsafe { ixview::Mode::inbounds().unique() };
//! let _ = unsafe { ixview::Expr::from_raw_parts(ixview::Device::Cpu, &1.0, &[], None) };
//! let _ = unsafe { ixview::ViewMut::from_raw_parts(&queue, &mut 1.0, &[], None) };
//! let _ = unsafe { ixview::Queue::from_raw_stream(0, std::ptr::null_mut()) };
//! let _ = unsafe { (queue.follow(std::ptr::null_mut()), queue.precede(std::ptr::null_mut())) };
//! let _ = unsafe { ixview::Array::<f64>::from_dlpack(array.to_dlpack().unwrap()) };
//! ```
//!
//! Memory outlives its views:
//! ```compile_fail,E0505
//! let queue = ixview::Queue::cpu().unwrap();
//! let mut data = vec![0.0; 2];
//! let view = queue.array_mut(&mut data).unwrap().slice(0, 1..).unwrap();
//! drop(data);
//! view.fill(1.0).unwrap();
//! ```
//!
//! An expression borrows each operand:
//! ```compile_fail,E0505
//! let queue = ixview::Queue::cpu().unwrap();
//! let (a, b) = (vec![0.0; 2], vec![0.0; 2]);
//! let sum = ixview::array(&a) + &b;
//! drop(b);
//! queue.to_vec(sum).unwrap();
//! ```
//!
//! A view borrows its index:
//! ```compile_fail,E0502
//! let queue = ixview::Queue::cpu().unwrap();
//! let (mut data, mut idx) = (vec![0.0; 2], vec![0usize]);
//! let view = queue.view_mut(&mut data, &idx).unwrap();
//! idx.push(1);
//! view.fill(1.0).unwrap();
//! ```
//!
//! So do groups:
//! ```compile_fail,E0505
//! let (queue, idx) = (ixview::Queue::cpu().unwrap(), vec![0usize]);
//! let groups = queue.groups(&idx, 1).unwrap();
//! drop(idx);
//! let _ = groups.sum(&[1.0]);
//! ```
//!
//! Also by way of an `Index`:
//! ```compile_fail,E0505
//! let idx = vec![0usize];
//! let index = ixview::IntoIndex::into_index(&idx);
//! drop(idx);
//! let _ = ixview::view(&[1.0], index);
//! ```
//!
//! Nothing else sees memory that a view can write:
//! ```compile_fail,E0502
//! let queue = ixview::Queue::cpu().unwrap();
//! let mut data = vec![0.0; 2];
//! let view = queue.array_mut(&mut data).unwrap();
//! let first = &data[0];
//! view.fill(*first).unwrap();
//! ```
//!
//! A read cannot land in its own source:
//! ```compile_fail,E0502
//! let queue = ixview::Queue::cpu().unwrap();
//! let mut data = vec![0.0; 2];
//! queue.read_into(ixview::array(&data) + 1.0, &mut data).unwrap();
//! ```
//!
//! A view's queue outlives it:
//! ```compile_fail,E0505
//! let queue = ixview::Queue::cpu().unwrap();
//! let mut data = vec![0.0; 2];
//! let view = queue.array_mut(&mut data).unwrap();
//! drop(queue);
//! view.fill(1.0).unwrap();
//! ```
//!
//! An expression over a view keeps the view's borrow:
//! ```compile_fail,E0505
//! let queue = ixview::Queue::cpu().unwrap();
//! let mut data = vec![0.0; 2];
//! let doubled = queue.array_mut(&mut data).unwrap().as_expr() * 2.0;
//! drop(data);
//! queue.to_vec(doubled).unwrap();
//! ```
//!
//! No thread reads an array while another writes it:
//! ```compile_fail,E0502
//! let queue = ixview::Queue::cpu().unwrap();
//! let mut array = queue.zeros::<f64>(&[2]).unwrap();
//! std::thread::scope(|scope| {
//!     scope.spawn(|| queue.array_mut(&mut array).unwrap().fill(1.0));
//!     scope.spawn(|| queue.to_vec(&array));
//! });
//! ```
//!
//! An array has one owner:
//! ```compile_fail,E0599
//! let queue = ixview::Queue::cpu().unwrap();
//! let twin = queue.zeros::<f64>(&[2]).unwrap().clone();
//! ```
//!
//! Views of one borrow may overlap, so neither they nor expressions over them reach another thread:
//! ```compile_fail,E0277
//! fn is_send<T: Send>() {}
//! is_send::<ixview::ViewMut<f64>>();
//! ```
//! ```compile_fail,E0277
//! fn is_sync<T: Sync>() {}
//! is_sync::<ixview::ViewMut<f64>>();
//! ```
//! ```compile_fail,E0277
//! fn is_send<T: Send>() {}
//! is_send::<ixview::Expr<f64>>();
//! ```
//! ```compile_fail,E0277
//! fn is_sync<T: Sync>() {}
//! is_sync::<ixview::Expr<f64>>();
//! ```
//! ```compile_fail,E0277
//! fn is_send<T: Send>() {}
//! is_send::<ixview::Index>();
//! ```
//! ```compile_fail,E0277
//! fn is_sync<T: Sync>() {}
//! is_sync::<ixview::Index>();
//! ```
//!
//! Promises are unsafe:
//! ```compile_fail,E0133
//! let _ = ixview::Mode::inbounds();
//! ```
//! ```compile_fail,E0133
//! let _ = ixview::Mode::CHECKED.unique();
//! ```
//!
//! So are raw pointers and streams:
//! ```compile_fail,E0133
//! let _ = ixview::Expr::from_raw_parts(ixview::Device::Cpu, &1.0, &[], None);
//! ```
//! ```compile_fail,E0133
//! let _ = ixview::ViewMut::from_raw_parts(&ixview::Queue::cpu().unwrap(), &mut 1.0, &[], None);
//! ```
//! ```compile_fail,E0133
//! let _ = ixview::Queue::from_raw_stream(0, std::ptr::null_mut());
//! ```
//! ```compile_fail,E0133
//! let _ = ixview::Queue::cpu().unwrap().follow(std::ptr::null_mut());
//! ```
//! ```compile_fail,E0133
//! let _ = ixview::Queue::cpu().unwrap().precede(std::ptr::null_mut());
//! ```
//!
//! And so is making a second owner:
//! ```compile_fail,E0133
//! let _ = ixview::Queue::cpu().unwrap().zeros::<f64>(&[2]).unwrap().to_dlpack();
//! ```
//! ```compile_fail,E0133
//! let _ = ixview::Array::<f64>::from_dlpack(std::ptr::null_mut());
//! ```
//!
//! No other type can claim to be an element:
//! ```compile_fail,E0277
//! #[derive(Clone, Copy, Debug, Default, PartialEq)]
//! struct Letter(char);
//! impl ixview::Element for Letter {
//!     const DTYPE: i32 = ixview::sys::IXV_U32;
//! }
//! ```
//!
//! Dividing bools would give integers that are typed as bools:
//! ```compile_fail,E0369
//! let _ = ixview::array(&[true]) / true;
//! ```
//!
//! An index is an integer:
//! ```compile_fail,E0277
//! let _ = ixview::view(&[1.0], &[0.0f64]);
//! ```
//!
//! A prepared index is no source:
//! ```compile_fail,E0277
//! let queue = ixview::Queue::cpu().unwrap();
//! let _ = queue.to_vec(&queue.prepare(&[0], 1).unwrap());
//! ```
//!
//! No statement can silently do nothing:
//! ```compile_fail,E0368
//! let queue = ixview::Queue::cpu().unwrap();
//! let mut data = vec![0.0; 2];
//! let mut view = queue.array_mut(&mut data).unwrap();
//! view += 1.0;
//! ```
//! ```compile_fail,E0369
//! let queue = ixview::Queue::cpu().unwrap();
//! let mut data = vec![0.0; 2];
//! let _ = queue.array_mut(&mut data).unwrap() + 1.0;
//! ```
//! ```compile_fail
//! #![deny(unused_must_use)]
//! ixview::array(&[1.0]).maximum(2.0);
//! ```
//!
//! Functors and closures have a valid twin of their own:
//! ```
//! #![deny(unused_must_use)]
//! let queue = ixview::Queue::cpu().unwrap();
//! let functor = unsafe { ixview::Functor::with_state("f", "f", &[1u8]) }.unwrap();
//! let (mut data, other) = (vec![0.0; 2], vec![0.0; 2]);
//! let bound = functor.bind(&other).unwrap().bind_mut(&mut data).unwrap();
//! let _ = (queue.bulk([1], &bound), queue.to_vec(ixview::array(1.0).map::<f64>(&bound)));
//! let _ = unsafe { functor.bind_view(&queue.array_mut(&mut data).unwrap()) };
//! let table = vec![1.0];
//! queue.to_vec(ixview::array(&data).map(|x: f64| x + table[0])).unwrap();
//! let owner = move |x: f64| x + table[0];
//! queue.to_vec(ixview::array(&data).map(&owner)).unwrap();
//! queue.array_mut(&mut data).unwrap().for_each(|x: &mut f64| *x += other[0]).unwrap();
//! let _ = queue.sort(&data, ixview::Order::Ascending).unwrap();
//! ```
//!
//! C source is unsafe:
//! ```compile_fail,E0133
//! let _ = ixview::Functor::new("f", "f");
//! ```
//!
//! State is plain data:
//! ```compile_fail,E0277
//! let _ = unsafe { ixview::Functor::with_state("f", "f", &vec![1u8]) };
//! ```
//!
//! A functor borrows its arrays, and so does an expression that calls it:
//! ```compile_fail,E0505
//! let queue = ixview::Queue::cpu().unwrap();
//! let (functor, data) = (unsafe { ixview::Functor::new("f", "f") }.unwrap(), vec![0.0; 2]);
//! let calls = ixview::array(1.0).map::<f64>(functor.bind(&data).unwrap());
//! drop(data);
//! let _ = queue.to_vec(calls);
//! ```
//!
//! Nothing else sees an array that it can write:
//! ```compile_fail,E0502
//! let queue = ixview::Queue::cpu().unwrap();
//! let (functor, mut data) = (unsafe { ixview::Functor::new("f", "f") }.unwrap(), vec![0.0; 2]);
//! let bound = functor.bind_mut(&mut data).unwrap();
//! let _ = queue.for_each_copy(&data, &bound);
//! ```
//! ```compile_fail,E0277
//! fn is_sync<T: Sync>() {}
//! is_sync::<ixview::BoundFunctor>();
//! ```
//! ```compile_fail,E0133
//! let (queue, mut data) = (ixview::Queue::cpu().unwrap(), vec![0.0; 2]);
//! let functor = unsafe { ixview::Functor::new("f", "f") }.unwrap();
//! let _ = functor.bind_view(&queue.array_mut(&mut data).unwrap());
//! ```
//!
//! An expression keeps its closure's borrows:
//! ```compile_fail,E0505
//! let (queue, table) = (ixview::Queue::cpu().unwrap(), vec![1.0]);
//! let calls = ixview::array(1.0).map(|x: f64| x + table[0]);
//! drop(table);
//! queue.to_vec(calls).unwrap();
//! ```
//!
//! It has no destructor to run after they end:
//! ```compile_fail,E0277
//! let table = vec![1.0];
//! let _ = ixview::array(1.0).map(move |x: f64| x + table[0]);
//! ```
//!
//! A closure cannot borrow what its operation writes:
//! ```compile_fail,E0502
//! let (queue, mut data) = (ixview::Queue::cpu().unwrap(), vec![0.0; 2]);
//! queue.array_mut(&mut data).unwrap().for_each(|x: &mut f64| *x += data[0]).unwrap();
//! ```
//!
//! A sort does not pass for one in place:
//! ```compile_fail
//! #![deny(unused_must_use)]
//! ixview::Queue::cpu().unwrap().sort(&[2, 1], ixview::Order::Ascending).unwrap();
//! ```
//!
//! Masks and tables have a valid twin too:
//! ```
//! let queue = ixview::Queue::cpu().unwrap();
//! let mut data = vec![1];
//! let table = ixview::Table::from_values(&data, None).unwrap();
//! drop(queue.to_device(&table).unwrap());
//! drop(queue.to_host(&table).unwrap());
//! drop(queue.filter_table(&table, &[true]).unwrap());
//! drop(queue.take_table(&table, &[0]).unwrap());
//! drop(ixview::Table::from_columns(1, [("a", &table)]).unwrap().column(0).unwrap());
//! drop(table.dictionary().unwrap());
//! drop(table.values::<i32>().unwrap());
//! drop(table.to_arrow().unwrap());
//! drop(table.to_arrow_stream().unwrap());
//! drop(table.to_arrow_device(&queue).unwrap());
//! drop(ixview::Table::concatenate(&[table]).unwrap());
//! data[0] = 2;
//! let (mut bytes, mut array) = (vec![1u8], queue.copy(&data).unwrap());
//! drop(ixview::Table::from_binary(&[0, 1], &bytes, Some(&bytes)).unwrap());
//! queue.array_mut(&mut data).unwrap().masked(ixview::bits(&bytes, 0..1)).unwrap().fill(1).unwrap();
//! bytes[0] = 0;
//! drop(ixview::Table::from_array(&array, None).unwrap());
//! queue.array_mut(&mut array).unwrap().fill(1).unwrap();
//! assert_eq!(queue.full_column(1, 1).unwrap().as_slice::<i32>().unwrap()[0], 1);
//! let _ = unsafe { ixview::Table::from_arrow(&ixview::ArrowSchema::empty(), ixview::ArrowArray::empty()) };
//! let _ = unsafe { ixview::ArrowArray::from_raw(ixview::ArrowArray::empty().as_mut_ptr()) };
//! let _ = ixview::Table::from_values(&[1u8], None);
//! ```
//!
//! A masked view borrows its mask, and bits their bytes:
//! ```compile_fail,E0502
//! let (queue, mut data, mut bytes) = (ixview::Queue::cpu().unwrap(), vec![1], vec![1u8]);
//! let view = queue.array_mut(&mut data).unwrap().masked(ixview::bits(&bytes, 0..1)).unwrap();
//! bytes[0] = 0;
//! view.fill(1).unwrap();
//! ```
//!
//! A column borrows each buffer, and an array too:
//! ```compile_fail,E0502
//! let mut bytes = vec![1u8];
//! let column = ixview::Table::from_binary(&[0, 1], &bytes, None).unwrap();
//! bytes[0] = 0;
//! drop(column);
//! ```
//! ```compile_fail,E0502
//! let mut bytes = vec![1u8];
//! let column = ixview::Table::from_binary(&[0, 1], &[1], Some(&bytes)).unwrap();
//! bytes[0] = 0;
//! drop(column);
//! ```
//! ```compile_fail,E0502
//! let queue = ixview::Queue::cpu().unwrap();
//! let mut array = queue.copy(&[1]).unwrap();
//! let column = ixview::Table::from_array(&array, None).unwrap();
//! queue.array_mut(&mut array).unwrap().fill(1).unwrap();
//! drop(column);
//! ```
//!
//! Whatever may share a table's memory keeps its borrow:
//! ```compile_fail,E0502
//! let queue = ixview::Queue::cpu().unwrap();
//! let mut data = vec![1];
//! let table = ixview::Table::from_values(&data, None).unwrap();
//! let result = queue.to_device(&table).unwrap();
//! data[0] = 2;
//! drop(result);
//! ```
//! ```compile_fail,E0502
//! let queue = ixview::Queue::cpu().unwrap();
//! let mut data = vec![1];
//! let table = ixview::Table::from_values(&data, None).unwrap();
//! let result = queue.to_host(&table).unwrap();
//! data[0] = 2;
//! drop(result);
//! ```
//! ```compile_fail,E0502
//! let queue = ixview::Queue::cpu().unwrap();
//! let mut data = vec![1];
//! let table = ixview::Table::from_values(&data, None).unwrap();
//! let result = queue.filter_table(&table, &[true]).unwrap();
//! data[0] = 2;
//! drop(result);
//! ```
//! ```compile_fail,E0502
//! let queue = ixview::Queue::cpu().unwrap();
//! let mut data = vec![1];
//! let table = ixview::Table::from_values(&data, None).unwrap();
//! let result = queue.take_table(&table, &[0]).unwrap();
//! data[0] = 2;
//! drop(result);
//! ```
//! ```compile_fail,E0502
//! let queue = ixview::Queue::cpu().unwrap();
//! let mut data = vec![1];
//! let table = ixview::Table::from_values(&data, None).unwrap();
//! let result = ixview::Table::concatenate(&[table]).unwrap();
//! data[0] = 2;
//! drop(result);
//! ```
//! ```compile_fail,E0502
//! let queue = ixview::Queue::cpu().unwrap();
//! let mut data = vec![1];
//! let table = ixview::Table::from_values(&data, None).unwrap();
//! let result = ixview::Table::from_columns(1, [("a", &table)]).unwrap().column(0).unwrap();
//! data[0] = 2;
//! drop(result);
//! ```
//! ```compile_fail,E0502
//! let queue = ixview::Queue::cpu().unwrap();
//! let mut data = vec![1];
//! let table = ixview::Table::from_values(&data, None).unwrap();
//! let result = table.dictionary().unwrap();
//! data[0] = 2;
//! drop(result);
//! ```
//! ```compile_fail,E0502
//! let queue = ixview::Queue::cpu().unwrap();
//! let mut data = vec![1];
//! let table = ixview::Table::from_values(&data, None).unwrap();
//! let result = table.values::<i32>().unwrap();
//! data[0] = 2;
//! drop(result);
//! ```
//! ```compile_fail,E0502
//! let queue = ixview::Queue::cpu().unwrap();
//! let mut data = vec![1];
//! let table = ixview::Table::from_values(&data, None).unwrap();
//! let result = table.to_arrow_stream().unwrap();
//! data[0] = 2;
//! drop(result);
//! ```
//! ```compile_fail,E0502
//! let mut data = vec![1];
//! let table = ixview::Table::from_values(&data, None).unwrap();
//! let result = table.to_arrow().unwrap();
//! data[0] = 2;
//! drop(result);
//! ```
//! ```compile_fail,E0502
//! let queue = ixview::Queue::cpu().unwrap();
//! let mut data = vec![1];
//! let table = ixview::Table::from_values(&data, None).unwrap();
//! let result = table.to_arrow_device(&queue).unwrap();
//! data[0] = 2;
//! drop(result);
//! ```
//!
//! A slice of a table's own memory borrows the table:
//! ```compile_fail,E0505
//! let column = ixview::Queue::cpu().unwrap().full_column(1, 1).unwrap();
//! let slice = column.as_slice::<i32>().unwrap();
//! drop(column);
//! assert_eq!(slice[0], 1);
//! ```
//!
//! Nothing can test that Arrow's structs are valid, or belong together:
//! ```compile_fail,E0133
//! let _ = ixview::Table::from_arrow(&ixview::ArrowSchema::empty(), ixview::ArrowArray::empty());
//! ```
//! ```compile_fail,E0133
//! let _ = ixview::ArrowArray::from_raw(ixview::ArrowArray::empty().as_mut_ptr());
//! ```
//!
//! Arrow's bools are not Rust's:
//! ```compile_fail,E0277
//! let _ = ixview::Table::from_values(&[true], None);
//! ```
//!
//! Fused blocks have a valid twin too. Their borrows end at their last use:
//! ```
//! let queue = ixview::Queue::cpu().unwrap();
//! let (mut data, mut other) = (vec![0usize; 2], vec![0usize; 2]);
//! let mut block = queue.fused().unwrap();
//! let x = queue.array_mut(&mut data).unwrap();
//! block.assign(&x, &other).unwrap();
//! block.add_assign(&x.view(0, &other).unwrap(), 1).unwrap();
//! block.max(&x.select(0, 0).unwrap(), &other).unwrap();
//! block.assign(&x, ixview::stack(1, [&other]).max_axes(&[1])).unwrap();
//! block.assign(&x, x.as_expr().map(|k: usize| other[k])).unwrap();
//! let step = block.build().unwrap();
//! step.run().unwrap();
//! queue.to_vec(&x).unwrap();
//! step.run().unwrap();
//! other[0] = data[0];
//! data[0] = 1;
//! ```
//!
//! A block keeps the exclusive borrow of a destination, and that of its queue:
//! ```compile_fail,E0502
//! let queue = ixview::Queue::cpu().unwrap();
//! let (mut data, mut other) = (vec![0usize; 2], vec![0usize; 2]);
//! let mut block = queue.fused().unwrap();
//! let x = queue.array_mut(&mut data).unwrap();
//! block.assign(&x, 1).unwrap();
//! let step = block.build().unwrap();
//! other[0] = data[0];
//! step.run().unwrap();
//! ```
//! ```compile_fail,E0505
//! let queue = ixview::Queue::cpu().unwrap();
//! let (mut data, mut other) = (vec![0usize; 2], vec![0usize; 2]);
//! let mut block = queue.fused().unwrap();
//! let x = queue.array_mut(&mut data).unwrap();
//! block.assign(&x, 1).unwrap();
//! let step = block.build().unwrap();
//! drop(data);
//! step.run().unwrap();
//! ```
//! ```compile_fail,E0505
//! let queue = ixview::Queue::cpu().unwrap();
//! let step = queue.fused().unwrap().build().unwrap();
//! drop(queue);
//! step.run().unwrap();
//! ```
//!
//! It borrows each source, index and closure, also through a stack and a lazy reduction:
//! ```compile_fail,E0502
//! let queue = ixview::Queue::cpu().unwrap();
//! let (mut data, mut other) = (vec![0usize; 2], vec![0usize; 2]);
//! let mut block = queue.fused().unwrap();
//! let x = queue.array_mut(&mut data).unwrap();
//! block.assign(&x, &other).unwrap();
//! let step = block.build().unwrap();
//! other[0] = 1;
//! step.run().unwrap();
//! ```
//! ```compile_fail,E0502
//! let queue = ixview::Queue::cpu().unwrap();
//! let (mut data, mut other) = (vec![0usize; 2], vec![0usize; 2]);
//! let mut block = queue.fused().unwrap();
//! let x = queue.array_mut(&mut data).unwrap();
//! block.add_assign(&x.view(0, &other).unwrap(), 1).unwrap();
//! let step = block.build().unwrap();
//! other[0] = 1;
//! step.run().unwrap();
//! ```
//! ```compile_fail,E0505
//! let queue = ixview::Queue::cpu().unwrap();
//! let (mut data, mut other) = (vec![0usize; 2], vec![0usize; 2]);
//! let mut block = queue.fused().unwrap();
//! let x = queue.array_mut(&mut data).unwrap();
//! block.max(&x.select(0, 0).unwrap(), &other).unwrap();
//! let step = block.build().unwrap();
//! drop(other);
//! step.run().unwrap();
//! ```
//! ```compile_fail,E0505
//! let queue = ixview::Queue::cpu().unwrap();
//! let (mut data, mut other) = (vec![0usize; 2], vec![0usize; 2]);
//! let mut block = queue.fused().unwrap();
//! let x = queue.array_mut(&mut data).unwrap();
//! block.assign(&x, ixview::stack(1, [&other]).max_axes(&[1])).unwrap();
//! let step = block.build().unwrap();
//! drop(other);
//! step.run().unwrap();
//! ```
//! ```compile_fail,E0505
//! let queue = ixview::Queue::cpu().unwrap();
//! let (mut data, mut other) = (vec![0usize; 2], vec![0usize; 2]);
//! let mut block = queue.fused().unwrap();
//! let x = queue.array_mut(&mut data).unwrap();
//! block.assign(&x, x.as_expr().map(|k: usize| other[k])).unwrap();
//! let step = block.build().unwrap();
//! drop(other);
//! step.run().unwrap();
//! ```
//!
//! A builder that is lent out cannot be given a shorter borrow:
//! ```compile_fail,E0597
//! fn record<'a>(block: &mut ixview::FusedBuilder<'a>, x: &ixview::ViewMut<'a, usize>) {
//!     let other = vec![0usize; 2];
//!     block.assign(x, &other).unwrap();
//! }
//! ```
//!
//! A reduction's destination has the type of its result:
//! ```compile_fail,E0271
//! let queue = ixview::Queue::cpu().unwrap();
//! let (mut data, mut other) = (vec![0usize; 2], vec![0usize; 2]);
//! let mut block = queue.fused().unwrap();
//! let x = queue.array_mut(&mut data).unwrap();
//! block.sum(&x.select(0, 0).unwrap(), &[1.0f64]).unwrap();
//! ```
//!
//! A block shares memory with its views, so it stays on their thread:
//! ```compile_fail,E0277
//! fn is_send<T: Send>() {}
//! is_send::<ixview::Fused>();
//! ```
//! ```compile_fail,E0277
//! fn is_sync<T: Sync>() {}
//! is_sync::<ixview::Fused>();
//! ```
//! ```compile_fail,E0277
//! fn is_send<T: Send>() {}
//! is_send::<ixview::FusedBuilder>();
//! ```
//! ```compile_fail,E0277
//! fn is_sync<T: Sync>() {}
//! is_sync::<ixview::FusedBuilder>();
//! ```
