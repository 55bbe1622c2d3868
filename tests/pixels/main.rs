//! Pixel tests through the public interface, on the software adapter.

mod naive;
mod support;

mod contract;
mod effects;
mod hosts;
mod lights;
mod materials;
mod outputs;
mod portals;
mod properties;
mod robustness;
mod stacks;
mod targets;
