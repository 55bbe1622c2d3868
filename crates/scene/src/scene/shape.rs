//! Meeting one item's triangles, lines or points with a ray. The sums are in `f64` and relative to the ray's origin.

use glam::{DMat4, DVec2, DVec3, DVec4, Mat3, Vec2, Vec3, Vec4Swizzles};

use super::{Item, Pose, Settled};
use crate::{AlphaMode, Hit, Lens, Material, Mesh, Ray, Texels, TextureRef, Topology, Wrap, ray::Crossing};

/// A line of sight through a view.
pub(crate) struct Sight {
    pub(crate) ray: Ray,
    pub(super) lens: Lens,
    /// Where it lies in the view, in normalised device coordinates.
    pub(super) ndc: DVec2,
    /// From the world, less the ray's origin, to clip space.
    clip_from_offset: DMat4,
}

impl Sight {
    pub(crate) fn new(lens: Lens, ndc: DVec2) -> Self {
        // The line is where two planes meet. Unlike unprojecting two depths, this holds for an infinite far plane.
        let clip_from_relative = lens.clip_from_relative();
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip_from_relative.row(row));
        let (a, b) = (x - w * ndc.x, y - w * ndc.y);
        let line = a.xyz().cross(b.xyz());
        let start = line.cross(b.xyz() * a.w - a.xyz() * b.w) / line.length_squared();
        let [z0, w0] = [z, w].map(|row| row.dot(start.extend(1.0)));
        let deepening = z.xyz().dot(line) * w0 - z0 * w.xyz().dot(line);
        let direction = line.normalize() * deepening.signum();
        let [z1, w1] = [z, w].map(|row| row.xyz().dot(direction));
        let far = if z1 > w1 { (w0 - z0) / (z1 - w1) } else { f64::INFINITY };
        let ray = Ray { origin: lens.eye + start, direction, near: -z0 / z1, far };
        Self { ray, lens, ndc, clip_from_offset: clip_from_relative * DMat4::from_translation(start) }
    }

    /// The depth at a distance along the ray, from 0 (near) to 1 (far).
    pub(super) fn depth(&self, distance: f64) -> f64 {
        self.clip_from_offset.project_point3(self.ray.direction * distance).z
    }

    fn distance(&self, depth: f64) -> f64 {
        let plane = self.clip_from_offset.row(2) - self.clip_from_offset.row(3) * depth;
        -plane.w / plane.xyz().dot(self.ray.direction)
    }

    /// How many pixels from the line of sight a point in clip space is drawn.
    fn pixels_to(&self, clip: DVec4) -> DVec2 {
        (clip.xy() / clip.w - self.ndc) * DVec2::from(self.lens.size_px.map(f64::from)) / 2.0
    }

    /// How far from `a` to `b` the line between them covers the line of sight, if it does.
    fn on_line(&self, a: DVec4, b: DVec4, half_width: f64) -> Option<f64> {
        let (mut from, mut to) = (0.0f64, 1.0f64);
        for (at_a, at_b) in [(a.z, b.z), (a.w - a.z, b.w - b.z)] {
            match (at_a < 0.0, at_b < 0.0) {
                (true, true) => return None,
                (true, false) => from = from.max(at_a / (at_a - at_b)),
                (false, true) => to = to.min(at_a / (at_a - at_b)),
                (false, false) => {}
            }
        }
        let (a, b) = (a.lerp(b, from), a.lerp(b, to));
        let (start, step) = (self.pixels_to(a), self.pixels_to(b) - self.pixels_to(a));
        let drawn = if step == DVec2::ZERO { 0.0 } else { (-start.dot(step) / step.length_squared()).clamp(0.0, 1.0) };
        // The ends are square, and reach as far past the vertices as the sides do.
        let (along, gap) = (step.normalize_or(DVec2::X), start + step * drawn);
        let covers = from <= to && gap.dot(along).abs().max(gap.perp_dot(along).abs()) < half_width;
        covers.then(|| from + (to - from) * drawn * a.w / (drawn * a.w + (1.0 - drawn) * b.w))
    }
}

/// An item's geometry as it is drawn.
pub(super) struct Shape<'a> {
    scene: Settled<'a>,
    item: &'a Item,
    pub(super) mesh: &'a Mesh,
    pub(super) material: &'a Material,
    pub(super) positions: &'a [Vec3],
    /// From `positions` to the world, less the item's origin.
    pub(super) linear: Mat3,
}

impl<'a> Shape<'a> {
    /// As `lens` sees it; without one, at full detail and not turned as a billboard. `None` if it draws nothing.
    pub(super) fn new(scene: Settled<'a>, item: &'a Item, lens: Option<&Lens>, pose: &'a mut Pose) -> Option<Self> {
        let (mesh, material) = item.drawing?;
        let (mesh, material) = (scene.scene().mesh(mesh)?, scene.scene().material(material)?);
        let mesh = mesh.level(lens.map_or(0, |lens| scene.level(item, mesh, lens)));
        let positions = if item.is_deformed {
            scene.pose(item, mesh, pose);
            &pose.positions
        } else {
            &mesh.positions
        };
        let unturned = if item.is_skinned { Mat3::IDENTITY } else { item.linear };
        let linear = lens.map_or(unturned, |lens| scene.linear(item, lens));
        Some(Self { scene, item, mesh, material, positions, linear })
    }

    /// The nearest hit of a line of sight.
    pub(super) fn seen(&self, sight: &Sight) -> Option<Hit> {
        let (linear, offset) = (self.linear.as_dmat3(), self.scene.origin(self.item) - sight.ray.origin);
        let place = |vertex: usize| linear * self.positions[vertex].as_dvec3() + offset;
        let clip = |point: DVec3| sight.clip_from_offset * point.extend(1.0);
        let half_width = f64::from(self.material.line_width) / 2.0;
        let hit = |point: DVec3| Hit {
            node: self.item.node,
            point: sight.ray.origin + point,
            normal: -sight.ray.direction.as_vec3(),
            distance: sight.distance(clip(point).z / clip(point).w),
        };
        match self.mesh.topology {
            Topology::Triangles => self.met(&sight.ray),
            Topology::Lines => self.nearest(|[a, b]| {
                let share = sight.on_line(clip(place(a)), clip(place(b)), half_width)?;
                Some((hit(place(a).lerp(place(b), share)), [1.0 - share, share]))
            }),
            Topology::Points => self.nearest(|[vertex]| {
                let at = clip(place(vertex));
                let covers = (0.0..=at.w).contains(&at.z) && sight.pixels_to(at).abs().max_element() < half_width;
                covers.then(|| (hit(place(vertex)), [1.0]))
            }),
        }
    }

    /// The nearest hit of a ray on a mesh of triangles.
    pub(super) fn met(&self, ray: &Ray) -> Option<Hit> {
        let frame = Crossing::frame(ray.direction);
        let (linear, offset) = (frame * self.linear.as_dmat3(), frame * (self.scene.origin(self.item) - ray.origin));
        let is_turned = self.item.billboard.is_some();
        let is_mirrored = if is_turned { self.linear.as_dmat3().determinant() < 0.0 } else { self.item.is_mirrored };
        self.nearest(|corners: [usize; 3]| {
            let Crossing { distance, shares, is_front } =
                Crossing::of(corners.map(|vertex| linear * self.positions[vertex].as_dvec3() + offset))?;
            // Worked out in the world, so that a wall along an axis has exactly that axis as its normal.
            let [a, b, c] = corners.map(|vertex| self.linear.as_dmat3() * self.positions[vertex].as_dvec3());
            let normal = ((b - a).cross(c - a).try_normalize()? * if is_front { 1.0 } else { -1.0 }).as_vec3();
            let hit = Hit { node: self.item.node, point: ray.at(distance), normal, distance };
            let is_drawn = self.material.double_sided || is_front != is_mirrored;
            (is_drawn && ray.reaches(distance)).then(|| (hit, shares.to_array()))
        })
    }

    /// The nearest hit that `meet` finds on a primitive; it also gives the share of each corner there.
    fn nearest<const N: usize>(&self, meet: impl Fn([usize; N]) -> Option<(Hit, [f64; N])>) -> Option<Hit> {
        let hits = self.mesh.primitives().filter_map(|vertices| {
            let (hit, shares) = meet(vertices)?;
            self.is_present(vertices.into_iter().zip(shares.map(|share| share as f32))).then_some(hit)
        });
        hits.min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    /// Whether alpha leaves anything of the surface at a mix of vertices. A shader's alpha cannot be known here.
    fn is_present(&self, mix: impl Iterator<Item = (usize, f32)> + Clone) -> bool {
        let Material { base_color, base_color_texture, alpha_mode, shader, .. } = self.material;
        let cutoff = match *alpha_mode {
            _ if shader.is_some() => return true,
            AlphaMode::Mask(cutoff) => cutoff,
            _ if self.material.is_blended() => f32::MIN_POSITIVE,
            _ => return true,
        };
        let of_vertices = mix.clone().map(|(vertex, share)| Some(self.mesh.colors.get(vertex)?.w * share));
        let of_texture = base_color_texture.and_then(|used| {
            let uvs = &self.mesh.uvs[used.uv_set as usize];
            self.texel_alpha(used, mix.filter_map(|(vertex, share)| Some(*uvs.get(vertex)? * share)).sum())
        });
        base_color.a * of_vertices.sum::<Option<f32>>().unwrap_or(1.0) * of_texture.unwrap_or(1.0) >= cutoff
    }

    /// The alpha of the nearest texel, if the scene holds the image.
    fn texel_alpha(&self, used: TextureRef, uv: Vec2) -> Option<f32> {
        let (texture, uv) = (self.scene.texture(used.texture)?, used.transform.transform_point2(uv));
        let [column, row] = [0, 1].map(|axis| {
            let wrapped = match used.sampler.wrap.map_or(Wrap::Repeat, |wrap| wrap[axis]) {
                Wrap::Repeat => uv[axis].rem_euclid(1.0),
                Wrap::Mirror => 1.0 - (uv[axis].rem_euclid(2.0) - 1.0).abs(),
                Wrap::Clamp => uv[axis],
            };
            ((wrapped * texture.size[axis] as f32) as u32).min(texture.size[axis].saturating_sub(1)) as usize
        });
        let alpha = (row * texture.size[0] as usize + column) * 4 + 3;
        match &texture.texels {
            Texels::Rgba8(bytes) => Some(f32::from(bytes[alpha]) / 255.0),
            Texels::Float(values) => Some(values[alpha]),
            Texels::Target(_) | Texels::External => None,
        }
    }
}
