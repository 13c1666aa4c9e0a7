//! Every test that a GPU must run, in one binary. Expected values come from plain Rust.

#[macro_use]
mod support;

mod arrow;
mod cases;
mod closures;
mod columns;
mod compaction;
mod dlpack;
mod driver;
mod ended;
mod expressions;
mod extremes;
mod faults;
mod functors;
mod fused;
mod groups;
mod memory;
mod nested;
mod nulls;
mod ordered;
mod plans;
mod predicates;
mod prepared;
mod raw;
mod reductions;
mod refusals;
mod scans;
mod searches;
mod short_rows;
mod sorts;
mod soundness;
mod tables;
mod times;
mod types;
mod updates;
mod views;
