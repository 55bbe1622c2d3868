//! What views are drawn on, and the way between a pointer on it and the world.

use glam::{DVec2, DVec3, Vec2};

use crate::{Hit, PixelRect, Ray, Scene, TextureId, ViewError, Viewport, scene::Sight};

/// What views are drawn on: a window or an offscreen picture. Layouts and picking start from it.
///
/// A *pointer* is a position in physical pixels from the **top-left** corner, as winit gives it; the centre of the
/// first pixel is (0.5, 0.5).
///
/// ```
/// # use manyview_scene::*;
/// # let mut scene = Scene::new();
/// # let (mesh, material) = (scene.add_mesh(Mesh::cube())?, scene.add_material(Material::default())?);
/// let cube = scene.add(Node::mesh(mesh, material))?;
/// let camera = scene.add(Node::camera(Camera::default()).at([0.0, 0.0, 5.0]))?;
/// let views = [Viewport::full_screen("main", camera)];
///
/// let (view, hit) = Canvas::window([800, 600], 1.0).pick(&mut scene, &views, [400.0, 300.0])?.unwrap();
/// assert_eq!((view.id.as_str(), hit.node, hit.distance), ("main", cube, 4.5));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Canvas {
    size_px: [u32; 2],
    scale_factor: f32,
    target: Option<TextureId>,
}

impl Canvas {
    /// A window of this physical size, with `scale_factor` physical pixels to a logical one. A factor that is not
    /// finite and above 0 counts as 1.
    pub fn window(size_px: [u32; 2], scale_factor: f32) -> Self {
        let is_factor = scale_factor.is_finite() && scale_factor > 0.0;
        Self { size_px, scale_factor: if is_factor { scale_factor } else { 1.0 }, target: None }
    }

    /// A render call's own target when that is no window. Its logical pixels are physical ones.
    pub fn offscreen(size_px: [u32; 2]) -> Self {
        Self::window(size_px, 1.0)
    }

    /// A view's [`render_target`](Viewport::render_target), whose logical pixels are physical ones.
    /// `None` if the texture was removed or is no target.
    pub fn target(scene: &Scene, target: TextureId) -> Option<Self> {
        let texture = scene.texture(target).filter(|texture| texture.is_target())?;
        Some(Self { target: Some(target), ..Self::offscreen(texture.size) })
    }

    /// The size in physical pixels.
    pub fn size_px(self) -> [u32; 2] {
        self.size_px
    }

    /// The physical pixels to a logical one.
    pub fn scale_factor(self) -> f32 {
        self.scale_factor
    }

    /// The pointer at a position in logical pixels, such as egui's points.
    pub fn physical(self, logical: impl Into<Vec2>) -> Vec2 {
        logical.into() * self.scale_factor
    }

    /// The topmost view under the pointer. Views on other targets and those with an opacity of 0 do not count.
    pub fn view_at(self, views: &[Viewport], pointer: impl Into<Vec2>) -> Option<&Viewport> {
        let pointer = pointer.into();
        views.iter().rfind(|view| self.shows(view, pointer))
    }

    /// The ray that a view sees along at the pointer, which may be outside the view, as during a drag.
    pub fn ray(self, scene: &Scene, view: &Viewport, pointer: impl Into<Vec2>) -> Result<Ray, ViewError> {
        Ok(self.sight(scene, view, pointer.into())?.ray)
    }

    /// Where a view shows a point of the world, as a pointer; that may be outside the view.
    /// `None` if the point is not between the near and far planes.
    pub fn project(self, scene: &Scene, view: &Viewport, point: impl Into<DVec3>) -> Result<Option<Vec2>, ViewError> {
        let lens = view.lens(scene, self.size_px, self.scale_factor)?;
        let clip = lens.clip_from_relative() * (point.into() - lens.eye).extend(1.0);
        let (corner, size) = self.frame(view.pixel_rect(self.size_px));
        let pointer = corner + (DVec2::new(clip.x, -clip.y) / clip.w + 1.0) / 2.0 * size;
        Ok((0.0..=clip.w).contains(&clip.z).then_some(pointer.as_vec2()))
    }

    /// What shows at the pointer when `views` are drawn, and the view that shows it.
    ///
    /// A miss falls through only a view that does not clear colour. A view under the pointer that a renderer would
    /// refuse gives the same error here.
    pub fn pick<'v>(
        self,
        scene: &mut Scene,
        views: &'v [Viewport],
        pointer: impl Into<Vec2>,
    ) -> Result<Option<(&'v Viewport, Hit)>, ViewError> {
        let (scene, pointer) = (scene.settle(), pointer.into());
        let hides_all = |view: &Viewport| view.clear_color.is_some() && view.clear_depth.is_some();
        let first = views.iter().rposition(|view| hides_all(view) && self.shows(view, pointer)).unwrap_or(0);
        // The one pixel is drawn as a renderer would: view after view, over a colour and a depth.
        let (mut shown, mut depth) = (None, 1.0);
        for view in views[first..].iter().filter(|view| self.shows(view, pointer)) {
            view.validate(&scene)?;
            depth = view.clear_depth.map_or(depth, f64::from);
            let hit = scene.pick(view, &self.sight(&scene, view, pointer)?, &mut depth);
            shown = hit.map(|hit| (view, hit)).or(shown.filter(|_| view.clear_color.is_none()));
        }
        Ok(shown)
    }

    fn sight(self, scene: &Scene, view: &Viewport, pointer: Vec2) -> Result<Sight, ViewError> {
        let (corner, size) = self.frame(view.pixel_rect(self.size_px));
        let ndc = (pointer.as_dvec2() - corner) / size.max(DVec2::ONE) * 2.0 - 1.0;
        Ok(Sight::new(view.lens(scene, self.size_px, self.scale_factor)?, DVec2::new(ndc.x, -ndc.y)))
    }

    fn shows(self, view: &Viewport, pointer: Vec2) -> bool {
        (view.render_target == self.target && view.opacity > 0.0)
            && self.covers(PixelRect::of_size(self.size_px), 0.0, pointer)
            && self.covers(view.pixel_rect(self.size_px), view.corner_radius, pointer)
    }

    /// Whether the pointer is in a rectangle with rounded corners.
    pub(crate) fn covers(self, rect: PixelRect, corner_radius: f32, pointer: Vec2) -> bool {
        let (corner, size) = self.frame(rect);
        let at = pointer.as_dvec2() - corner;
        let radius = f64::from(corner_radius).max(0.0).min(size.min_element() / 2.0);
        let past_the_straight_edges = (radius - at.min(size - at)).max(DVec2::ZERO);
        at.cmpge(DVec2::ZERO).all() && at.cmplt(size).all() && past_the_straight_edges.length() <= radius
    }

    /// A rectangle's top-left corner as a pointer, and its size.
    fn frame(self, rect: PixelRect) -> (DVec2, DVec2) {
        let top = f64::from(self.size_px[1]) - f64::from(rect.y) - f64::from(rect.height);
        (DVec2::new(rect.x.into(), top), rect.size().map(f64::from).into())
    }
}
