//! A ray tracer's view of a picture, and the glTF specification's formulas.

use std::{
    f32::consts::PI,
    sync::{LazyLock, Mutex, MutexGuard, PoisonError},
};

use manyview::{glam::Vec3, *};

use crate::support::*;

pub(crate) const SIDE: u32 = 64;

/// One renderer for many tests, so that each pipeline is compiled once.
pub(crate) fn renderer() -> MutexGuard<'static, Headless> {
    static SHARED: LazyLock<Mutex<Headless>> = LazyLock::new(|| Mutex::new(headless([SIDE; 2])));
    SHARED.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn whole(camera: NodeId) -> Viewport {
    Viewport::full_screen("whole", camera)
}

/// A frame of the shared renderer, with its statistics.
pub(crate) fn measured(scene: &mut Scene, views: &[Viewport]) -> (Image, FrameStats) {
    let mut renderer = renderer();
    (frame(&mut renderer, scene, views), renderer.renderer().stats().clone())
}

pub(crate) fn picture(scene: &mut Scene, camera: NodeId) -> Image {
    measured(scene, &[whole(camera)]).0
}

/// Sixteen views that tile the picture.
pub(crate) fn sixteen_views(camera: NodeId) -> Vec<Viewport> {
    let rect = |index: usize| [(index % 4) as f32 / 4.0, (index / 4) as f32 / 4.0, 0.25, 0.25];
    (0..16).map(|index| Viewport::normalized(index, camera, rect(index))).collect()
}

pub(crate) fn add_camera(scene: &mut Scene, eye: impl Into<Vec3>, target: impl Into<Vec3>) -> NodeId {
    scene.add(Node::camera(Camera::default()).at(eye).looking_at(target)).unwrap()
}

/// Adds a square floor around the origin.
pub(crate) fn add_floor(scene: &mut Scene, side: f32, material: Material) -> NodeId {
    let floor = shape(scene, Mesh::plane(), material).scaled([side, 1.0, side]);
    scene.add(floor).unwrap()
}

/// A line of sight.
#[derive(Clone, Copy)]
pub(crate) struct Sight {
    pub(crate) pixel: [u32; 2],
    pub(crate) origin: Vec3,
    pub(crate) direction: Vec3,
}

impl Sight {
    /// Where it meets the plane y = 0.
    pub(crate) fn on_floor(self) -> Option<Vec3> {
        (self.direction.y < 0.0).then(|| self.origin - self.direction * (self.origin.y / self.direction.y))
    }
}

/// The line through each pixel of a [`picture`].
pub(crate) fn sights(scene: &Scene, camera: NodeId) -> impl Iterator<Item = Sight> + use<> {
    let world_from_clip = whole(camera).lens(scene, [SIDE; 2], 1.0).unwrap().clip_from_world().inverse();
    (0..SIDE * SIDE).map(move |index| {
        let pixel = [index % SIDE, index / SIDE];
        let [x, y] = pixel.map(|at| f64::from(2 * at + 1) / f64::from(SIDE) - 1.0);
        let [near, far] = [0.0, 0.5].map(|depth| world_from_clip.project_point3([x, y, depth].into()));
        Sight { pixel, origin: near.as_vec3(), direction: (far - near).normalize().as_vec3() }
    })
}

pub(crate) fn rgb(color: Color) -> Vec3 {
    Vec3::new(color.r, color.g, color.b)
}

/// How opaque light reads back.
pub(crate) fn shown(light: Vec3) -> [u8; 4] {
    bytes(light.to_array().into())
}

/// Checks the pixels for which `expected` gives a colour, which must be many.
#[track_caller]
pub(crate) fn assert_traced(
    image: &Image,
    sights: impl Iterator<Item = Sight>,
    tolerance: u8,
    mut expected: impl FnMut(Sight) -> Option<[u8; 4]>,
) {
    let checked: Vec<_> =
        sights.filter_map(|s| Some((s.pixel, at(image, s.pixel[0], s.pixel[1]), expected(s)?))).collect();
    assert!(checked.len() >= 200, "only {} pixels were checked", checked.len());
    let is_off = |found: &[u8; 4], expected: &[u8; 4]| (0..4).any(|c| found[c].abs_diff(expected[c]) > tolerance);
    let wrong: Vec<_> = checked.iter().filter(|(_, found, expected)| is_off(found, expected)).collect();
    assert!(wrong.is_empty(), "{} wrong (pixel, found, expected): {:?}", wrong.len(), &wrong[..wrong.len().min(4)]);
}

/// The BRDF of the specification's appendix B, times the cosine.
pub(crate) fn reflectance(material: &Material, n: Vec3, v: Vec3, l: Vec3) -> Vec3 {
    let (h, a2, base) = ((l + v).normalize(), material.roughness.powi(4), rgb(material.base_color));
    let distribution = a2 / (PI * (n.dot(h).powi(2) * (a2 - 1.0) + 1.0).powi(2));
    let masking = |a: Vec3, b: Vec3| n.dot(a).abs() * (a2 + (1.0 - a2) * n.dot(b).powi(2)).sqrt();
    let specular = Vec3::splat(distribution * 0.5 / (masking(l, v) + masking(v, l)));
    let schlick = (1.0 - v.dot(h).abs()).powi(5);
    let dielectric = (base / PI).lerp(specular, 0.04 + 0.96 * schlick);
    let metal = specular * (base + (1.0 - base) * schlick);
    dielectric.lerp(metal, material.metallic) * n.dot(l).max(0.0)
}

/// The way to a light node from a point, and the light that arrives, by `KHR_lights_punctual`.
pub(crate) fn arriving(node: &Node, point: Vec3) -> (Vec3, Vec3) {
    let light = node.light.as_deref().unwrap();
    let (axis, full) = (node.transform.rotation * Vec3::NEG_Z, rgb(light.color) * light.intensity);
    let (to_light, distance) = (node.transform.position - point).normalize_and_length();
    let falloff = (1.0 - (distance / light.range()).powi(4)).clamp(0.0, 1.0) / distance.powi(2);
    match light.kind {
        LightKind::Sun => (-axis, full),
        LightKind::Spot { inner, outer, .. } => {
            let cone = (axis.dot(-to_light) - outer.cos()) / (inner.cos() - outer.cos());
            (to_light, full * falloff * cone.clamp(0.0, 1.0).powi(2))
        }
        _ => (to_light, full * falloff),
    }
}

/// What a point shows under the scene's ambient light and its light nodes, which are roots.
pub(crate) fn shaded(scene: &Scene, material: &Material, point: Vec3, normal: Vec3, to_eye: Vec3) -> Vec3 {
    let lights = scene.nodes().filter(|(_, node)| node.light.is_some() && node.visible);
    let each = lights.map(|(_, node)| arriving(node, point));
    let direct: Vec3 = each.map(|(to_light, light)| light * reflectance(material, normal, to_eye, to_light)).sum();
    direct + rgb(scene.ambient()) * rgb(material.base_color) + rgb(material.emissive)
}
