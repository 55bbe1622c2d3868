//! The rules of `docs/viewports.md`, one by one.

mod color;
mod depth;
mod frames;
mod layers;
mod order;
mod rectangles;
mod refusals;
mod transforms;
