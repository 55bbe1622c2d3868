//! Loads glTF 2.0 models, and image files, for a manyview scene.
//!
//! A [`Model`] is a decoded file. Adding it to a scene gives a [`Prefab`], whose meshes, materials and textures all its
//! [`Placement`]s share.
//!
//! ```no_run
//! # use manyview_gltf::Model;
//! # use manyview_scene::{Node, Scene};
//! let mut scene = Scene::new();
//! let fox = Model::load("fox.glb")?.add_to(&mut scene)?;
//! let mut placed = fox.place(&mut scene, Node::group().at([2.0, 0.0, 0.0]))?;
//! placed.animator.play(placed.animator.clip("Run").ok_or("no such clip")?)?;
//! placed.animator.advance(&mut scene, 1.0 / 60.0)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod accessor;
mod animation;
mod container;
mod error;
mod files;
mod geometry;
mod hierarchy;
mod images;
mod json;
mod material;
mod matrix;
mod model;
mod options;
mod plan;
mod prefab;
mod tangents;

pub use error::Error;
pub use images::load_texture;
pub use model::Model;
pub use options::Options;
pub use prefab::{Placement, Prefab};
