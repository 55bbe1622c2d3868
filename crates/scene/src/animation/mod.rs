//! Keyframe animation: clips, which are shared, and animators, which play them on nodes.

mod animator;
mod clip;
mod playback;
#[cfg(test)]
mod tests;

pub use animator::Animator;
pub use clip::{Channel, Clip, Interpolation, Property};
pub use playback::Playback;
