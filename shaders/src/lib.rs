//! The WGSL source of the manyview renderer: two programs, each a plain concatenation of files.
//!
//! Each program calls one function that is not in it, so that a user's source can go in front and keep its line
//! numbers. Variants are made with `override` constants, which drivers fold away.

/// Meshes, clears and the sky. It calls `surface`; see [`DEFAULT_SURFACE`].
pub const SCENE: &str = concat!(
    include_str!("../common/features.wgsl"),
    include_str!("../common/encoding.wgsl"),
    include_str!("../scene/view.wgsl"),
    include_str!("../scene/brdf.wgsl"),
    include_str!("../scene/shadow.wgsl"),
    include_str!("../scene/environment.wgsl"),
    include_str!("../scene/lighting.wgsl"),
    include_str!("../scene/mesh.wgsl"),
    include_str!("../scene/material.wgsl"),
    include_str!("../scene/rich_mesh.wgsl"),
    include_str!("../scene/background.wgsl"),
);

/// The `surface` function of a material without a shader of its own.
pub const DEFAULT_SURFACE: &str = include_str!("../scene/default_surface.wgsl");

/// Effects, resampling and compositing. It calls `effect`; see [`DEFAULT_EFFECT`].
pub const POST: &str = concat!(
    include_str!("../common/features.wgsl"),
    include_str!("../common/encoding.wgsl"),
    include_str!("../post/stage.wgsl"),
    include_str!("../post/color.wgsl"),
    include_str!("../post/copy.wgsl"),
    include_str!("../post/filters.wgsl"),
    include_str!("../post/bloom.wgsl"),
    include_str!("../post/fxaa.wgsl"),
);

/// The `effect` function of every pass that is not a user's.
pub const DEFAULT_EFFECT: &str = include_str!("../post/default_effect.wgsl");
