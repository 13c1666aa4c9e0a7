//! Checked array views on GPUs and CPUs.
//!
//! ```
//! let mut data = vec![0.0; 4];
//! let idx: Vec<usize> = vec![1, 3, 3];
//!
//! let queue = ixview::Queue::cpu()?;
//! queue.view_mut(&mut data, &idx)?.add_assign(1.0)?;
//! queue.sync()?;
//! assert_eq!(data, [0.0, 1.0, 0.0, 2.0]);
//!
//! let error = queue.view_mut(&mut data, &[0, 9])?.add_assign(1.0).unwrap_err();
//! assert_eq!(error.fault().and_then(|fault| fault.index), Some(9));
//! # Ok::<(), ixview::Error>(())
//! ```
//!
//! A [`Queue`] runs operations on one device. A [`ViewMut`] is what they write, and an [`Expr`] is what they
//! read: memory, a view of it, or a lazy expression that is computed in the same kernel. An [`Array`] owns
//! memory on a queue's device, and a [`Prepared`] an index that is used many times. A [`Functor`] is your
//! own function in C, for any queue; on the CPU a closure can stand in for it. A [`Table`] holds Arrow
//! columns, whose rows a queue filters and takes. A [`Fused`] block runs several statements as one kernel.
//! [`Groups`] reduce the rows that have the same index. [`sys`] is the raw C interface.

mod apply;
mod array;
mod arrow;
mod callable;
mod closure;
mod columns;
mod compact;
mod device;
mod dlpack;
mod each;
mod element;
mod error;
mod expr;
mod extremes;
mod functions;
mod functor;
mod fused;
mod groups;
mod handle;
mod index;
mod layout;
mod mode;
mod nulls;
mod operators;
mod predicates;
mod prepared;
mod primitive;
mod queue;
mod read;
mod reduce;
mod rows;
mod running;
mod scan;
mod search;
mod slices;
mod sort;
#[cfg(doctest)]
mod soundness;
mod source;
pub mod sys;
mod table;
mod time;
mod updates;
mod value;
mod view_mut;
mod views;

pub use apply::{apply, Operands};
pub use array::Array;
pub use arrow::{ArrowArray, ArrowArrayStream, ArrowDeviceArray, ArrowSchema};
pub use callable::{BulkFn, ChangeFn, MapFn, PairFn, VisitFn};
pub use device::{cuda_device_count, cuda_device_of, set_nvrtc, set_threads, threads, version, Device};
pub use element::{Bf16, Bits, Complex, Element, Float, Inexact, Integer, Number, F16};
pub use error::{Code, Error, Fault, Operand, Result};
pub use expr::{array, bits, range, stack, view, Expr};
pub use functor::{BoundFunctor, Functor, Memory, Passing, State};
pub use fused::{Fused, FusedBuilder};
pub use groups::Groups;
pub use index::{Index, IntoIndex};
pub use mode::Mode;
pub use predicates::{Comparison, IntoColumn};
pub use prepared::Prepared;
pub use primitive::{Offset, Primitive};
pub use queue::{sync_ended, Queue};
pub use scan::Scan;
pub use search::{Side, Unique};
pub use slices::Bitmap;
pub use sort::Order;
pub use source::{Destination, Source};
pub use table::Table;
pub use value::{Scalar, Value};
pub use view_mut::ViewMut;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/rust.md")]
#[doc = include_str!("../../../docs/rust-reference.md")]
struct Manual;
