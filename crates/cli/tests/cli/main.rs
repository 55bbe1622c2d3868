//! Tests of the stage reader and of the `manyview` command.

mod common;
mod reading;
mod refusals;
