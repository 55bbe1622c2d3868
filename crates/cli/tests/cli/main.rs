//! Tests of the stage reader and of the `manyview` command.

mod capture;
mod common;
mod reading;
mod refusals;
mod render;
