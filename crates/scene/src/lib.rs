//! Cameras, nodes, layers and viewports: everything in manyview that needs no GPU.
//!
//! The world is right-handed with +Y up, and cameras and lights point down their -Z. A [`Scene`] holds [`Node`]s and
//! the [`Mesh`]es, [`Material`]s and [`Texture`]s that they share; a [`Viewport`] says where a camera's picture goes.

mod animation;
mod bulge;
mod camera;
mod canvas;
mod color;
mod controls;
mod effect;
mod error;
mod frustum;
mod handle;
mod layers;
mod layout;
mod lens;
mod light;
mod material;
mod mesh;
mod node;
mod octree;
mod ray;
mod rect;
mod scene;
mod shapes;
mod texture;
mod transform;
mod viewport;

pub use animation::{Animator, Channel, Clip, Interpolation, Playback, Property};
pub use camera::{Camera, Intrinsics, Projection, ScreenOrigin, ScreenUnits};
pub use canvas::Canvas;
pub use color::Color;
pub use controls::{Fly, Follow, Orbit};
pub use effect::{Effect, Grade, ToneCurve};
pub use error::{SceneError, ViewError};
pub use handle::{Id, MaterialId, MeshId, NodeId, TextureId};
pub use layers::Layers;
pub use layout::{Corner, Pane, Players, Span, Split};
pub use lens::Lens;
pub use light::{Environment, Light, LightKind, Shadows};
pub use material::{AlphaMode, Filter, Material, Sampler, SurfaceShader, TextureRef, Wrap};
pub use mesh::{Lod, Mesh, MorphTarget, Topology};
pub use node::{Billboard, Joint, Node, Portal};
pub use ray::{Hit, Ray};
pub use rect::{PixelRect, Rect, pixel_rect};
pub use scene::{Bounds, Scene};
pub use texture::{TargetFormat, Texels, Texture};
pub use transform::Transform;
pub use viewport::{Fog, ViewId, Viewport};

/// What a renderer reads from a scene. Programs that only use a renderer need none of it.
pub mod derived {
    pub use crate::frustum::{Frustum, Window};
    pub use crate::mesh::Sphere;
    pub use crate::scene::{Counts, Item, PlacedLight, Pose, Query, SceneKey, Settled, Worlds};
}
