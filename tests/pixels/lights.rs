//! Lights, the environment and shadows, against formulas and traced rays.

pub(crate) mod reference;

mod direct;
mod environment;
mod shadow_reuse;
mod shadows;
