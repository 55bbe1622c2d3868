//! Draws a manyview scene through many viewports with wgpu.
//!
//! There are three ways in: [`Headless`] for pictures without a display, [`WindowSurface`] for a window, and
//! [`Renderer`] itself for a host that has its own device, encoder and target. [`CameraBatch`] turns many cameras into
//! arrays.

mod camera_batch;
mod device;
mod error;
mod gpu;
mod headless;
mod image;
mod passes;
mod plan;
mod readback;
mod renderer;
mod stats;
mod store;
mod target;
mod window;

pub use camera_batch::{BatchImages, CameraBatch, PendingBatch};
pub use error::{RenderError, ShaderError};
pub use gpu::{AdapterChoice, Gpu};
pub use headless::Headless;
pub use image::Image;
pub use renderer::Renderer;
pub use stats::{FrameStats, ViewStats};
pub use target::{DepthDirection, Outputs, Target, ViewPass};
pub use window::{SurfaceFrame, WindowSurface};
