//! Random descriptors: mostly sensible, and now and then with a hostile float or a stale or foreign handle.

use std::sync::Arc;

use fastrand::Rng;
use manyview::{
    glam::{Affine2, Affine3A, Mat4, Quat, Vec2, Vec3, Vec4},
    *,
};

const HOSTILE: [f32; 12] =
    [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, f32::MIN, 1e-42, 1e-9, 3e9, -3e9, -0.0, 0.0, -1.0];
const EFFECTS: [&str; 3] = [
    "fn effect(p: vec2i) -> vec4f { return color_at(p * vec2i(param(0).xy)) / depth_at(-p); }",
    "fn effect(p: vec2i) -> vec4f { return color_at(p) * param(i32(param(0).x)); }",
    "fn effect(",
];
const SURFACE: &str = "fn surface(at: SurfacePoint, given: Surface) -> Surface {
    var own = given;
    own.color *= sample_texture(0, at.uv) + param(0);
    return own;
}";

/// The handles to choose from. Those of removed things stay for a while.
pub(super) struct Dice {
    pub(super) rng: Rng,
    pub(super) nodes: Vec<NodeId>,
    pub(super) cameras: Vec<NodeId>,
    pub(super) meshes: Vec<MeshId>,
    pub(super) materials: Vec<MaterialId>,
    pub(super) textures: Vec<TextureId>,
    pub(super) layers: [Layers; 3],
}

impl Dice {
    pub(super) fn one_in(&mut self, count: u32) -> bool {
        self.rng.u32(..count) == 0
    }

    pub(super) fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())].clone()
    }

    pub(super) fn handle<T: Copy>(&mut self, list: fn(&Self) -> &Vec<T>) -> T {
        let place = self.rng.usize(..list(self).len());
        list(self)[place]
    }

    pub(super) fn node_id(&mut self) -> NodeId {
        self.handle(|dice| &dice.nodes)
    }

    pub(super) fn texture_id(&mut self) -> TextureId {
        self.handle(|dice| &dice.textures)
    }

    pub(super) fn maybe<T>(&mut self, one_in: u32, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.one_in(one_in).then(|| make(self))
    }

    pub(super) fn float(&mut self, low: f32, high: f32) -> f32 {
        if self.one_in(70) { self.pick(&HOSTILE) } else { low + (high - low) * self.rng.f32() }
    }

    pub(super) fn floats<const N: usize>(&mut self, low: f32, high: f32) -> [f32; N] {
        std::array::from_fn(|_| self.float(low, high))
    }

    pub(super) fn point(&mut self) -> Vec3 {
        self.floats(-2.0, 2.0).into()
    }

    pub(super) fn color(&mut self) -> Color {
        Color::from(self.floats::<3>(0.0, 1.0)).with_alpha(self.pick(&[1.0, 1.0, 1.0, 0.5, 0.0]))
    }

    pub(super) fn size(&mut self) -> [u32; 2] {
        [(); 2].map(|()| self.maybe(8, |dice| dice.pick(&[0, 0, 1, 2])).unwrap_or_else(|| self.rng.u32(3..40)))
    }

    pub(super) fn layers(&mut self) -> Layers {
        let [a, b, c] = self.layers;
        self.pick(&[a, a, b, c, a | b, a | b | c, Layers::NONE])
    }

    /// Its one channel may name a node that the animator lacks, and have too many numbers or too few.
    pub(super) fn clip(&mut self) -> Result<Clip, SceneError> {
        use {Interpolation::*, Property::*};
        let (property, numbers) = self.pick(&[(Position, 3), (Rotation, 4), (Scale, 3), (MorphWeights, 2)]);
        let (interpolation, values) = self.pick(&[(Step, 1), (Linear, 1), (CubicSpline, 3)]);
        let times = Vec::from_iter((0..self.rng.u8(..4)).map(|key| f32::from(key) + self.float(0.0, 1.0)));
        let count = times.len() * values * numbers + usize::from(self.one_in(20));
        let values = (0..count).map(|_| self.float(-2.0, 2.0)).collect();
        Clip::new("random", [Channel::new(self.rng.usize(..3), property, interpolation, times, values)])
    }

    pub(super) fn transform(&mut self) -> Transform {
        let mut transform = Transform::at(self.point()).facing(self.point(), self.point());
        transform.rotation =
            self.maybe(40, |dice| Quat::from_array(dice.floats(-1.0, 1.0))).unwrap_or(transform.rotation);
        transform.scale = self.maybe(2, |dice| dice.floats(-1.0, 4.0).into()).unwrap_or(Vec3::ONE);
        transform
    }

    pub(super) fn camera(&mut self) -> Node {
        let intrinsics = |dice: &mut Self| {
            let [fx, fy, cx, cy] = dice.floats(5.0, 30.0);
            Intrinsics { fx, fy, cx, cy, size: dice.size() }
        };
        let camera = match self.rng.u8(..10) {
            0 => Camera::screen(self.pick(&[ScreenOrigin::TopLeft, ScreenOrigin::Center]), ScreenUnits::Logical),
            1 => Camera::calibrated(intrinsics(self)),
            2 => Projection::Custom(Mat4::from_cols_array(&self.floats(-1.0, 1.0))).into(),
            3 | 4 => Camera::orthographic(self.float(1.0, 9.0)),
            _ => Camera::perspective(self.float(0.5, 2.0)).clipping(self.float(0.01, 1.0), self.float(5.0, 99.0)),
        };
        Node::camera(camera).at(self.point() * 3.0).looking_at(self.point() / 2.0)
    }

    pub(super) fn light(&mut self) -> Light {
        let (color, [intensity, range]) = (self.color(), self.floats(1.0, 20.0));
        let spot = Light::spot(color, intensity, range, self.float(0.0, 0.5), self.float(0.5, 1.5));
        let mut light = self.pick(&[Light::sun(color, intensity), Light::point(color, intensity, range), spot]);
        light.shadows = self.maybe(2, |dice| {
            let mut shadows = Shadows::default().cast_by(dice.layers());
            shadows.map_size = Some(dice.pick(&[64, 64, 128, 100]));
            shadows.cascade_distance = dice.maybe(2, |dice| dice.float(1.0, 30.0));
            shadows
        });
        light
    }

    pub(super) fn node(&mut self) -> Node {
        let mut node = Node::mesh(self.handle(|dice| &dice.meshes), self.handle(|dice| &dice.materials));
        node.transform = self.transform();
        node.parent = self.maybe(4, Self::node_id);
        (node.visible, node.is_world) = (!self.one_in(12), self.one_in(12));
        node.layers = self.maybe(3, Self::layers);
        node.draw_order = self.maybe(6, |dice| dice.rng.i16(..));
        node.casts_shadows = self.maybe(6, |dice| dice.rng.bool());
        node.object_id = self.maybe(2, |dice| dice.rng.u32(..));
        node.billboard = self.maybe(8, |dice| dice.pick(&[Billboard::Facing, Billboard::Upright, Billboard::Pixels]));
        node.portal = self.maybe(6, |dice| dice.maybe(2, Self::node_id).map_or(Portal::Mirror, Portal::To));
        node.light = self.maybe(8, Self::light).map(Box::new);
        node.morph_weights = (0..self.rng.u8(..3)).map(|_| self.float(-1.0, 2.0)).collect();
        node.skin = self.maybe(6, |dice| {
            let joints = 0..dice.rng.u8(..4);
            joints
                .map(|_| Joint { node: dice.node_id(), inverse_bind: Affine3A::from_translation(dice.point()) })
                .collect()
        });
        node
    }

    pub(super) fn mesh(&mut self) -> Mesh {
        let corners: [_; 6] = std::array::from_fn(|_| self.point());
        let mut mesh = match self.rng.u8(..12) {
            0 => Mesh::default(),
            1 => Mesh::lines(corners),
            2 => Mesh::points(corners),
            3 => Mesh::triangles(corners, (0..6).map(|_| self.rng.u32(..7))),
            4 => Mesh::cube().with_lod(self.float(1.0, 30.0), self.pick(&[Mesh::quad(), Mesh::default()])),
            5..8 => Mesh::quad(),
            _ => Mesh::cube(),
        };
        let count = mesh.positions.len() + usize::from(self.one_in(30));
        if self.one_in(4) {
            mesh.joints = (0..count).map(|_| [0, 1, 2, self.pick(&[3, 3, 3, 999])]).collect();
            mesh.weights = vec![Vec4::from(self.floats(0.0, 1.0)); count];
            let mut target = MorphTarget::default();
            target.positions = vec![self.point(); count];
            mesh.morph_targets.push(target);
        }
        mesh
    }

    pub(super) fn texture(&mut self) -> Texture {
        let size = self.size();
        let values = 0..4 * size[0] * size[1] + u32::from(self.one_in(30));
        match self.rng.u8(..20) {
            0 => Texture::target([self.pick(&[20_000, 40_000]), 1], TargetFormat::Srgb8),
            1 => Texture::external(),
            2..6 => Texture::rgba8(size, values.map(|_| self.rng.u8(..)).collect::<Arc<_>>()),
            6..9 => Texture::float(size, values.map(|_| self.float(0.0, 4.0)).collect::<Arc<_>>()),
            _ => Texture::target(size, self.pick(&[TargetFormat::Srgb8, TargetFormat::Float16])),
        }
    }

    fn texture_ref(&mut self) -> TextureRef {
        let mut used = TextureRef::from(self.texture_id());
        (used.uv_set, used.transform) = (self.rng.u32(..2), Affine2::from_scale(Vec2::from(self.floats(-2.0, 2.0))));
        used.sampler.magnify = self.pick(&[Filter::Linear, Filter::Nearest]);
        used.sampler.mipmaps = self.pick(&[None, Some(Filter::Linear), Some(Filter::Nearest)]);
        used.sampler.anisotropy = self.maybe(4, |dice| dice.rng.u16(..18));
        used
    }

    /// Few of the features come together, as each mix of them is another pipeline to compile.
    pub(super) fn material(&mut self) -> Material {
        let mut material = Material::lit(self.color()).finish(self.float(0.0, 1.0), self.float(0.0, 1.0));
        (material.unlit, material.line_width) = (true, self.float(0.0, 5.0));
        match self.rng.u8(..16) {
            0..3 => material.unlit = false,
            3..6 => material.base_color_texture = Some(self.texture_ref()),
            6 => material = material.textured(self.texture_ref()).alpha(AlphaMode::Mask(self.float(0.0, 1.0))),
            7 => material = material.two_sided().without_depth_test(),
            8 => {
                (material.unlit, material.emissive) = (false, self.color().scaled(self.float(0.0, 9.0)));
                [material.normal_texture, material.emissive_texture] = [Some(self.texture_ref()); 2];
            }
            9 => {
                let mut shader = SurfaceShader::new(if self.one_in(20) { "fn surface" } else { SURFACE });
                (shader.params, shader.textures) = (vec![self.floats(0.0, 1.0)], vec![self.texture_ref()]);
                material.shader = Some(shader);
            }
            _ => {}
        }
        material
    }

    fn effect(&mut self) -> Effect {
        let [a, b] = self.floats(0.0, 1.0);
        match self.rng.u8(..8) {
            0 => Effect::ToneMap { curve: self.pick(&[ToneCurve::Neutral, ToneCurve::AgX]), exposure: a },
            1 => Effect::grade(a, b, self.color()),
            2 => Effect::Bloom { threshold: a, intensity: b },
            3 => Effect::Blur { radius: 3.0 * a },
            4 => Effect::Vignette { strength: a },
            5 => Effect::Fxaa,
            6 => Effect::Outline { layers: self.layers(), color: self.color(), width: 3.0 * a },
            _ => Effect::Custom { wgsl: self.pick(&EFFECTS).into(), params: [self.floats(-9.0, 9.0); 4] },
        }
    }

    pub(super) fn view(&mut self, id: usize) -> Viewport {
        let camera = self.maybe(60, Self::node_id).unwrap_or_else(|| self.handle(|dice| &dice.cameras));
        let ([x, y], [width, height]) = (self.floats(-0.3, 0.6), self.floats(0.0, 1.2));
        let mut view = Viewport::normalized(if self.one_in(60) { 0 } else { id }, camera, [x, y, width, height]);
        if self.one_in(3) {
            view = Viewport::new(id, camera, [x, y, width, height].map(|share| 40.0 * share));
        }
        view.clear_color = self.maybe(2, Self::color);
        view.clear_depth = self.maybe(4, |dice| dice.maybe(3, |dice| dice.float(0.0, 1.0))).unwrap_or(Some(1.0));
        (view.min_depth, view.max_depth) =
            self.maybe(6, |dice| (dice.float(0.0, 0.5), dice.float(0.5, 1.0))).unwrap_or((0.0, 1.0));
        view.layer_mask = self.maybe(4, Self::layers);
        view.render_target = self.maybe(6, Self::texture_id);
        view.post_processing = (0..self.pick(&[0, 0, 0, 1, 1, 2])).map(|_| self.effect()).collect();
        view.samples = self.maybe(50, |dice| dice.pick(&[0, 2, 3, 64, u32::MAX])).unwrap_or(self.pick(&[1, 1, 1, 4]));
        view.resolution_scale = self.maybe(5, |dice| dice.float(0.1, 2.5)).unwrap_or(1.0);
        view.opacity = self.maybe(8, |dice| dice.float(0.0, 1.0)).unwrap_or(1.0);
        view.corner_radius = self.maybe(8, |dice| dice.float(0.0, 30.0)).unwrap_or(0.0);
        view.fog = self.maybe(16, |dice| Fog::new(dice.color(), dice.float(0.0, 3.0), dice.float(3.0, 9.0)));
        (view.sky, view.world) = (self.one_in(6), self.maybe(40, Self::node_id));
        view.portal_depth = self.maybe(60, |dice| dice.rng.u32(15..18)).unwrap_or(self.rng.u32(..3));
        view
    }
}
