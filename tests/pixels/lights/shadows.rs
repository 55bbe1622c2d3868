//! Where shadows fall.

use manyview::{glam::Vec3, *};

use super::reference::*;
use crate::support::*;

/// Unit cubes on a floor, under one light with shadows.
pub(super) struct Yard {
    pub(super) scene: Scene,
    pub(super) camera: NodeId,
    pub(super) light: NodeId,
    pub(super) floor: NodeId,
    pub(super) cubes: Vec<NodeId>,
}

pub(super) fn sun(shadows: Shadows, way: [f32; 3]) -> Node {
    Node::light(Light::sun(Color::WHITE, 2.0).with_shadows(shadows)).facing(way)
}

pub(super) fn spot(outer: f32) -> Node {
    let light = Light::spot(Color::WHITE, 60.0, 30.0, outer - 0.1, outer).with_shadows(Shadows::default());
    Node::light(light).at([-3.0, 4.0, -1.0]).looking_at(Vec3::ZERO)
}

pub(super) fn point(position: [f32; 3]) -> Node {
    Node::light(Light::point(Color::WHITE, 20.0, f32::INFINITY).with_shadows(Shadows::default())).at(position)
}

pub(super) const SLANT: [f32; 3] = [1.0, -1.0, 0.4];
const AMBIENT: f32 = 0.02;

/// Whether a ray meets a cube within a distance.
fn meets(origin: Vec3, direction: Vec3, distance: f32, center: Vec3, half_side: f32) -> bool {
    let [a, b] = [-half_side, half_side].map(|side| (center + side - origin) / direction);
    a.min(b).max_element().max(0.0) <= a.max(b).min_element().min(distance)
}

impl Yard {
    pub(super) fn new(light: Node, floor_side: f32, places: &[[f32; 2]]) -> Self {
        let mut scene = Scene::new();
        scene.set_ambient([AMBIENT; 3]).unwrap();
        let floor = add_floor(&mut scene, floor_side, Material::default());
        let cube = shape(&mut scene, Mesh::cube(), Material::default());
        let cubes = places.iter().map(|&[x, z]| scene.add(cube.clone().at([x, 0.5, z])).unwrap()).collect();
        let (camera, light) = (add_camera(&mut scene, [1.0, 5.0, 2.0], [0.5, 0.0, 0.0]), scene.add(light).unwrap());
        Self { scene, camera, light, floor, cubes }
    }

    pub(super) fn picture(&mut self) -> Image {
        picture(&mut self.scene, self.camera)
    }

    /// Checks the floor against traced rays, apart from those that pass within `margin` of a cube's surface.
    #[track_caller]
    pub(super) fn assert_shadows(&mut self, margin: f32) {
        let (image, scene, mut dark) = (self.picture(), &self.scene, 0);
        let light = scene.node(self.light).unwrap();
        let centers: Vec<_> = self.cubes.iter().map(|&cube| scene.node(cube).unwrap().transform.position).collect();
        assert_traced(&image, sights(scene, self.camera), 1, |sight| {
            let point = sight.on_floor()?;
            let is_blocked =
                |way, reach, grown: f32| centers.iter().any(|&at| meets(point, way, reach, at, 0.5 + grown));
            let is_sun = light.light.as_ref()?.kind == LightKind::Sun;
            let reach = if is_sun { f32::INFINITY } else { light.transform.position.distance(point) };
            if is_blocked(-sight.direction, f32::INFINITY, 0.01) {
                return None;
            }
            match [-margin, margin].map(|grown| is_blocked(arriving(light, point).0, reach, grown)) {
                [true, _] => {
                    dark += 1;
                    Some(shown(Vec3::splat(AMBIENT)))
                }
                [_, false] => Some(shown(shaded(scene, &Material::default(), point, Vec3::Y, -sight.direction))),
                _ => None,
            }
        });
        assert!(dark >= 20, "only {dark} pixels are in shadow");
    }

    pub(super) fn edit_shadows(&mut self, shadows: Option<Shadows>) {
        self.scene.edit(self.light, |node| node.light.as_mut().unwrap().shadows = shadows).unwrap();
    }

    /// Whether the floor is dark where a sun along [`SLANT`] puts the shadow of a cube at the origin.
    pub(super) fn is_shaded(&mut self) -> bool {
        let image = self.picture();
        self.is_shaded_in(&image)
    }

    pub(super) fn is_shaded_in(&self, image: &Image) -> bool {
        let distance = |sight: &Sight| sight.on_floor().unwrap().distance(Vec3::new(1.0, 0.0, 0.4));
        let [x, y] = sights(&self.scene, self.camera).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap().pixel;
        at(image, x, y)[0] <= shown(Vec3::splat(AMBIENT))[0] + 1
    }
}

#[test]
fn shadows_fall_where_rays_are_blocked() {
    let (shared, cascaded) = (Shadows::default(), Shadows::default().cascaded(20.0));
    for light in [sun(shared, SLANT), sun(cascaded, SLANT), sun(shared, [1.0, -0.08, 0.3]), spot(0.8), spot(1.5)] {
        Yard::new(light, 20.0, &[[0.0, 0.0], [2.0, -1.5]]).assert_shadows(0.07);
    }
}

#[test]
fn a_point_light_casts_all_around_without_seams() {
    for height in [0.7, 1.5, 2.5] {
        let places = [[1.7, 0.0], [-0.9, 0.0], [0.5, 1.3], [0.5, -1.2], [1.7, -1.2], [-0.7, -1.2]];
        Yard::new(point([0.5, height, 0.0]), 20.0, &places).assert_shadows(0.05);
    }
}

#[test]
fn a_shadow_starts_at_its_casters_foot() {
    for light in [sun(Shadows::default(), SLANT), spot(0.8), point([-2.0, 2.0, 0.0])] {
        let mut yard = Yard::new(light, 20.0, &[[0.0, 0.0]]);
        yard.camera = add_camera(&mut yard.scene, [0.8, 0.3, 0.6], [0.5, 0.0, 0.5]);
        yard.assert_shadows(0.04);
    }
}

#[test]
fn a_vast_floor_costs_a_sun_no_sharpness() {
    for (side, mesh) in
        [(200.0, Mesh::plane()), (10_000.0, Mesh::plane()), (2000.0, Mesh::cube()), (900.0, Mesh::disc())]
    {
        let mut yard = Yard::new(sun(Shadows::default(), SLANT), side, &[[0.0, 0.0], [2.0, -1.5]]);
        let (top, mesh) =
            (mesh.positions.iter().fold(0.0, |top, at| at.y.max(top)), yard.scene.add_mesh(mesh).unwrap());
        yard.scene.edit(yard.floor, |node| (node.mesh, node.transform.position.y) = (Some(mesh), -top)).unwrap();
        yard.assert_shadows(0.05);
    }
}

#[test]
fn a_vast_roof_shades_what_casts_nothing_itself() {
    let mut yard = Yard::new(sun(Shadows::default(), SLANT), 20.0, &[[300.0, 0.0]]);
    yard.scene.edit(yard.floor, |node| node.casts_shadows = Some(false)).unwrap();
    assert!(!yard.is_shaded());
    let roof = add_floor(&mut yard.scene, 1000.0, Material::default());
    yard.scene.set_position(roof, [0.0, 10.0, 0.0]).unwrap();
    assert!(yard.is_shaded());
}

/// Checks that a mesh looks the same with shadows as without.
#[track_caller]
fn assert_unshaded(light: Node, mesh: Mesh) {
    let mut yard = Yard::new(light, 1.0, &[[1.0, 0.3]]);
    // The cube is out of sight, and only gives the sun's map something to hold.
    let (mesh, unseen) = (yard.scene.add_mesh(mesh).unwrap(), yard.scene.layer("unseen").unwrap());
    yard.scene.edit(yard.cubes[0], |node| (node.layers, node.transform.position.y) = (Some(unseen), -2.0)).unwrap();
    yard.scene.edit(yard.floor, |node| node.mesh = Some(mesh)).unwrap();
    let camera = add_camera(&mut yard.scene, [-0.4, 0.8, 1.0], Vec3::ZERO);
    let view = [whole(camera).layers(Layers::DEFAULT)];
    let found = measured(&mut yard.scene, &view).0;
    yard.edit_shadows(None);
    let bare = measured(&mut yard.scene, &view).0;
    assert_traced(&found, sights(&yard.scene, camera), 3, |sight| Some(at(&bare, sight.pixel[0], sight.pixel[1])));
}

#[test]
fn a_convex_thing_does_not_shade_itself() {
    let lights = [0.02, 0.2, 1.0, 30.0].map(|fall| sun(Shadows::default(), [1.0, -fall, -0.3]));
    let others = [sun(Shadows::default().cascaded(30.0), SLANT), spot(0.8), point([-2.0, 0.7, 1.0])];
    for light in lights.into_iter().chain(others) {
        for mesh in [Mesh::sphere(), Mesh::cylinder(), Mesh::cube(), Mesh::plane()] {
            assert_unshaded(light.clone(), mesh);
        }
    }
}

#[test]
fn a_coarse_level_of_detail_is_not_in_the_shadow_of_the_fine_one() {
    let mut shrunk = Mesh::sphere();
    shrunk.positions.iter_mut().for_each(|at| *at *= 0.7);
    let corners = [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z, Vec3::Y, Vec3::NEG_Y].map(|axis| axis / 2.0);
    let octahedron = Mesh::triangles(corners, (0..4).flat_map(|i| [i, 4, (i + 1) % 4, i, (i + 1) % 4, 5]));
    // Vertex colours take it through the other vertex shader.
    let tinted = octahedron.clone().with_colors([[1.0, 0.5, 0.5, 1.0]; 6]);
    for light in [sun(Shadows::default(), SLANT), point([-2.0, 0.7, 1.0])] {
        for coarse in [&shrunk, &octahedron, &tinted] {
            assert_unshaded(light.clone(), Mesh::sphere().with_lod(1000.0, coarse.clone()));
        }
    }
}

#[test]
fn coarse_ground_under_a_fine_mound_takes_only_the_shadows_of_others() {
    let mut yard = Yard::new(sun(Shadows::default(), [0.3, -1.0, 0.0]), 20.0, &[[0.0, 0.0]]);
    yard.scene.set_position(yard.cubes[0], [0.0, 2.5, 0.0]).unwrap();
    let mut mound = Mesh::plane();
    mound.positions.iter_mut().for_each(|at| at.y = 0.1);
    let mesh = yard.scene.add_mesh(mound.with_lod(1e6, Mesh::plane())).unwrap();
    yard.scene.edit(yard.floor, |node| node.mesh = Some(mesh)).unwrap();
    yard.assert_shadows(0.08);
}

#[test]
fn casting_has_its_own_switch_and_defaults() {
    let mut yard = Yard::new(sun(Shadows::default(), SLANT), 20.0, &[[0.0, 0.0]]);
    let (cube, scene) = (yard.cubes[0], &mut yard.scene);
    let solid = scene.node(cube).unwrap().clone();
    let of = |scene: &mut Scene, material| shape(scene, Mesh::cube(), material).placed(solid.transform);
    let mut wide = Material::default();
    wide.line_width = 150.0;
    let cases = [
        (solid.clone(), true),
        (of(scene, Material::unlit(RED)), false),
        (of(scene, Material::lit(RED.with_alpha(0.5))), false),
        (solid.clone().as_billboard(Billboard::Facing), false),
    ];
    for (node, casts) in cases {
        for switch in [None, Some(true), Some(false)] {
            yard.scene.edit(cube, |edited| *edited = node.clone()).unwrap();
            yard.scene.edit(cube, |edited| edited.casts_shadows = switch).unwrap();
            assert_eq!(yard.is_shaded(), switch.unwrap_or(casts), "{node:?} with {switch:?}");
        }
    }
    let line = shape(&mut yard.scene, Mesh::lines([[-9.0, 10.0, -4.6], [-9.0, 10.0, -2.6]]), wide);
    let line = yard.scene.add(line).unwrap();
    assert!(!yard.is_shaded());
    yard.scene.edit(line, |node| node.casts_shadows = Some(true)).unwrap();
    assert!(yard.is_shaded());
}

#[test]
fn the_lights_mask_decides_what_casts_whatever_a_view_draws() {
    let mut yard = Yard::new(sun(Shadows::default(), SLANT), 20.0, &[[0.0, 0.0]]);
    let roofs = yard.scene.layer("roofs").unwrap();
    yard.scene.edit(yard.cubes[0], |node| node.layers = Some(roofs)).unwrap();
    let (image, stats) = measured(&mut yard.scene, &[whole(yard.camera).layers(Layers::DEFAULT)]);
    assert!(stats.views[0].drawn == 1 && yard.is_shaded_in(&image));
    yard.edit_shadows(Some(Shadows::default().cast_by(Layers::DEFAULT)));
    assert!(!yard.is_shaded());
    yard.edit_shadows(Some(Shadows::default().cast_by(roofs)));
    assert!(yard.is_shaded());
}

#[test]
fn several_lights_each_have_their_own_shadows() {
    let lights = [sun(Shadows::default(), SLANT), spot(0.8), point([0.5, 2.0, 1.5])];
    let second_sun = sun(Shadows::default(), [-1.0, -1.0, 0.0]);
    for [a, b, c] in [lights.clone(), [lights[2].clone(), lights[0].clone(), second_sun]] {
        let tinted = [(a, RED), (b, GREEN), (c, BLUE)].map(|(mut node, color)| {
            let light = node.light.as_mut().unwrap();
            // So small that no device has to halve the maps to fit them all.
            (light.color, light.shadows.as_mut().unwrap().map_size) = (color, Some(512));
            node
        });
        let alone = tinted.clone().map(|light| Yard::new(light, 20.0, &[[0.0, 0.0]]).picture());
        let [first, others @ ..] = tinted;
        let mut yard = Yard::new(first, 20.0, &[[0.0, 0.0]]);
        others.into_iter().for_each(|light| _ = yard.scene.add(light).unwrap());
        assert_traced(&yard.picture(), sights(&yard.scene, yard.camera), 2, |Sight { pixel: [x, y], .. }| {
            Some([0, 1, 2, 3].map(|channel| at(&alone[channel % 3], x, y)[channel]))
        });
    }
}

#[test]
fn cascades_stay_sharp_in_a_wide_world_and_each_view_is_as_alone() {
    let places = [[0.0, 0.0], [3000.0, 0.0], [0.0, -3000.0]];
    let mut yard = Yard::new(sun(Shadows::default().cascaded(40.0), SLANT), 8000.0, &places);
    yard.assert_shadows(0.08);
    let far = add_camera(&mut yard.scene, [3002.0, 2.0, 3.0], [3000.0, 0.0, 0.0]);
    let views = [(yard.camera, 0.0), (far, 32.0)]
        .map(|(camera, x)| Viewport::new(x as usize, camera, [x, 0.0, 32.0, 64.0]).clear(BLUE));
    for shadows in [Shadows::default(), Shadows::default().cascaded(40.0)] {
        yard.edit_shadows(Some(shadows));
        let alone = views.clone().map(|view| measured(&mut yard.scene, &[view]).0);
        assert_pixels(&measured(&mut yard.scene, &views).0, |x, y| at(&alone[x as usize / 32], x, y));
    }
    yard.camera = add_camera(&mut yard.scene, [3001.0, 5.0, 2.0], [3000.5, 0.0, 0.0]);
    yard.assert_shadows(0.08);
}

/// Ways for a world to be too large for one map, around cubes at the origin.
fn wide_worlds(shadows: Shadows) -> [Yard; 3] {
    let yard =
        |side, far: &[[f32; 2]]| Yard::new(sun(shadows, SLANT), side, &[&[[0.0, 0.0], [2.0, -1.5]], far].concat());
    let (mut tiled, mut with_sea) = (yard(100.0, &[]), yard(2000.0, &[]));
    for tile in (0..49).filter(|&tile| tile != 24) {
        let floor = add_floor(&mut tiled.scene, 100.0, Material::default());
        tiled.scene.set_position(floor, [tile % 7 - 3, 0, tile / 7 - 3].map(|step| step as f32 * 100.0)).unwrap();
    }
    let sea = add_floor(&mut with_sea.scene, 3000.0, Material::default());
    with_sea.scene.set_position(sea, [0.0, -5.0, 0.0]).unwrap();
    [tiled, with_sea, yard(8000.0, &[[3000.0, 0.0], [0.0, -3000.0]])]
}

#[test]
fn a_world_too_large_for_one_map_has_sharp_shadows_by_default() {
    for mut yard in wide_worlds(Shadows::default()) {
        yard.camera = add_camera(&mut yard.scene, [1.6, 1.4, 1.2], [0.9, 0.0, 0.3]);
        yard.assert_shadows(0.15);
        let isometric = Node::camera(Camera::orthographic(5.0)).at([60.0, 80.0, 60.0]).looking_at(Vec3::ZERO);
        yard.camera = yard.scene.add(isometric).unwrap();
        yard.assert_shadows(0.15);
    }
}

#[test]
fn a_cascade_holds_the_casters_beside_and_behind_its_camera() {
    let [mut yard, ..] = wide_worlds(Shadows::default());
    yard.scene.set_position(yard.cubes[0], [-6.0, 6.0, -2.4]).unwrap();
    for eye in [[-2.0, 2.5, -0.5], [0.5, 3.0, 1.5], [1.0, 2.5, -2.0]] {
        yard.camera = add_camera(&mut yard.scene, eye, Vec3::ZERO);
        yard.assert_shadows(0.2);
    }
}

#[test]
fn beyond_its_cascades_a_view_has_the_shared_map() {
    let [mut yard, ..] = wide_worlds(Shadows::default());
    let mut fixed = Shadows::default();
    fixed.map_size = Some(2048);
    yard.scene.edit(yard.cubes[0], |node| node.transform.scale = Vec3::splat(60.0)).unwrap();
    yard.camera = add_camera(&mut yard.scene, [0.0, 150.0, 100.0], Vec3::ZERO);
    let refined = yard.picture();
    yard.edit_shadows(Some(fixed));
    assert_same(&yard.picture(), &refined);
    yard.edit_shadows(None);
    assert_ne!(yard.picture().pixels, refined.pixels);
}

#[test]
fn cascades_come_unasked_only_where_they_help() {
    let mut fixed = Shadows::default();
    fixed.map_size = Some(1024);
    let still_maps =
        |yard: &mut Yard| [(); 2].map(|()| measured(&mut yard.scene, &[whole(yard.camera)]).1.shadow_maps)[1];
    let [mut wide, ..] = wide_worlds(Shadows::default());
    assert!((1..=4).contains(&still_maps(&mut wide)));
    assert_eq!(still_maps(&mut wide_worlds(fixed)[0]), 0, "a sun with a size keeps to it");

    let map = Node::camera(Camera::orthographic(200.0)).at([0.0, 80.0, 0.0]).facing(Vec3::NEG_Y);
    let close = std::mem::replace(&mut wide.camera, wide.scene.add(map).unwrap());
    assert_eq!(still_maps(&mut wide), 0, "its pixels are wider than the texels");
    wide.camera = close;
    wide.cubes.iter().for_each(|&cube| wide.scene.remove(cube).unwrap());
    assert_eq!(still_maps(&mut wide), 0, "no caster is small");
}

#[test]
fn a_caster_shades_its_own_world_only() {
    let mut yard = Yard::new(sun(Shadows::default(), SLANT), 20.0, &[[0.0, 0.0], [-2.0, 0.0]]);
    let worlds = [0, 1].map(|index| {
        let world = yard.scene.add(Node::world()).unwrap();
        yard.scene.set_parent(yard.cubes[index], Some(world)).unwrap();
        world
    });
    let mut views = sixteen_views(yard.camera);
    let alone = [0, 1].map(|index| {
        let mut view = whole(yard.camera);
        view.world = Some(worlds[index]);
        let image = measured(&mut yard.scene, &[view]).0;
        assert_eq!(yard.is_shaded_in(&image), index == 0);
        views.iter_mut().for_each(|view| view.world = Some(worlds[index]));
        measured(&mut yard.scene, &views).0
    });
    views.iter_mut().step_by(2).for_each(|view| view.world = Some(worlds[0]));
    assert_pixels(&measured(&mut yard.scene, &views).0, |x, y| at(&alone[x as usize / 16 % 2], x, y));
}
