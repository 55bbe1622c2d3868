//! A wgpu renderer that draws one scene through many viewports: split screens, minimaps, editor panes, mirrors and
//! walls of sensor cameras. A view looks exactly as it would alone, and costs only what it draws.
//!
//! ```
//! use manyview::*;
//!
//! let mut scene = Scene::new();
//! scene.add_default_lights();
//! let cube = scene.add_mesh(Mesh::cube())?;
//! let red = scene.add_material(Material::lit(Color::css("tomato")?))?;
//! scene.add(Node::mesh(cube, red))?;
//! let player = scene.add(Node::camera(Camera::default()).at([2.0, 1.5, 3.0]).looking_at([0.0; 3]))?;
//! let map = scene.add(Node::camera(Camera::orthographic(4.0)).at([0.0, 9.0, 0.0]).looking_at([0.0; 3]))?;
//!
//! let views = [
//!     Viewport::full_screen("player", player).clear(Color::css("skyblue")?),
//!     Viewport::new("map", map, [8.0, 8.0, 64.0, 64.0]).clear(Color::BLACK),
//! ];
//! let mut headless = Headless::new([320, 180])?;
//! assert_eq!(headless.render(&mut scene, &views)?.render_passes, 1);
//! assert_eq!(headless.read()?.pixel(0, 0), Some([135, 206, 235, 255]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Build a [`Scene`], describe each view with a [`Viewport`], and draw with [`Headless`], with a [`WindowSurface`], or
//! with a [`Renderer`] on a device of your own. [`Canvas`] has layouts and picking, and [`CameraBatch`] turns many
//! cameras into arrays.
//!
//! | Feature | Default | Adds |
//! | --- | --- | --- |
//! | `png` | yes | `Image::save_png` and `Image::to_png` |
//! | `gltf` | no | the `gltf` module, which loads models and images |

pub use glam;
#[cfg(feature = "gltf")]
pub use manyview_gltf as gltf;
pub use manyview_render_wgpu::*;
pub use manyview_scene::*;
pub use wgpu;
