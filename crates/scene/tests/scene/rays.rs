use std::f32::consts::FRAC_PI_4;

use super::*;

/// Where a ray enters a unit cube, by slabs in the cube's own space.
fn entry(scene: &Scene, cube: NodeId, ray: Ray) -> Option<f64> {
    let to_cube = scene.world_transform(cube)?.inverse();
    let (origin, direction) = (to_cube.transform_point3(ray.origin), to_cube.transform_vector3(ray.direction));
    let [low, high] = [-0.5, 0.5].map(|side| (side - origin) / direction);
    let (entry, exit) = (low.min(high).max_element(), low.max(high).min_element());
    (0.0..=exit.min(ray.far)).contains(&entry).then_some(entry)
}

#[test]
fn casting_equals_testing_every_node() {
    for (seed, (center, unit)) in [(0.0, 1.0), (0.0, 1e-3), (1e4, 0.05), (-3e7, 1.0)].into_iter().enumerate() {
        let (mut stage, rng) = (Stage::new(), &mut fastrand::Rng::with_seed(seed as u64));
        let root = stage.add(Node::group().at([center; 3]).scaled([unit; 3]));
        let cubes = [(); 800].map(|()| {
            let scale = point(rng, 3.0);
            stage.cube(|node| node.child_of(root).at(point(rng, 20.0)).rotated(rotation(rng)).scaled(scale))
        });
        let mut hits = 0;
        for step in 0..120 {
            let direction = if step % 4 == 0 { Vec3::AXES[step % 3] } else { point(rng, 1.0) };
            let origin = f64::from(center) + (point(rng, 25.0) * unit).as_dvec3();
            let ray = Ray::new(origin, direction).within(f64::from(40.0 * unit));
            let found = stage.scene.cast(ray, Layers::ALL, None);
            let entries = cubes.iter().filter_map(|&cube| Some((cube, entry(&stage.scene, cube, ray)?)));
            let expected = entries.min_by(|a, b| a.1.total_cmp(&b.1));
            assert_eq!(found.map(|hit| hit.node), expected.map(|(cube, _)| cube), "seed {seed}, step {step}");
            if let Some((hit, (_, distance))) = found.zip(expected) {
                assert_near(hit.point, ray.at(distance), f64::from(unit) * 1e-4);
                assert!(hit.normal.is_normalized() && hit.normal.dot(direction) < 0.0);
                hits += 1;
            }
        }
        assert!(hits > 20, "{hits}");
    }
}

#[test]
fn no_ray_slips_between_triangles() {
    let mut stage = Stage::new();
    stage.mesh(Mesh::sphere(), Material::default());
    for vertex in Mesh::sphere().positions {
        let hit = stage.scene.cast(Ray::new(vertex * 4.0, -vertex), Layers::ALL, None).unwrap();
        assert_near(hit.point, vertex, 1e-6);
    }
}

#[test]
fn casts_keep_to_their_layers_and_survive_bad_rays() {
    let mut stage = Stage::new();
    let ground = stage.scene.layer("ground").unwrap();
    let [upper, lower] =
        [(0.0, Layers::DEFAULT), (-3.0, ground)].map(|(y, on)| stage.cube(|n| n.at([0.0, y, 0.0]).on(on)));
    let mut cast = |ray, layers| stage.scene.cast(ray, layers, None).map(|hit| (hit.node, hit.distance));
    let down = Ray::new([0.0, 5.0, 0.0], [0.0, -2.0, 0.0]);
    assert_eq!([cast(down, Layers::ALL), cast(down, ground)], [Some((upper, 4.5)), Some((lower, 7.5))]);
    for bad in [down.within(4.0), down.within(f64::NAN), Ray::new(Vec3::Y, Vec3::ZERO), Ray::new(Vec3::NAN, Vec3::Y)] {
        assert_eq!(cast(bad, Layers::ALL), None, "{bad:?}");
    }
}

#[test]
fn bounds_hold_exactly_what_is_drawn() {
    let mut stage = Stage::new();
    assert_eq!(stage.scene.bounds(None), None);
    let model = stage.add(Node::group().at([10.0, 0.0, 0.0]));
    let ball = stage.mesh(Mesh::sphere(), Material::default());
    stage.edit(ball, |node| (node.parent, node.transform.rotation) = (Some(model), Quat::from_rotation_y(FRAC_PI_4)));
    let hidden = stage.cube(|node| node.child_of(model).scaled([9.0; 3]));
    stage.edit(hidden, |node| node.visible = false);
    stage.cube(|node| node.child_of(model).at([f32::NAN; 3]));
    let bare = stage.quad(Material::default(), |node| node.child_of(model).scaled([9.0; 3]));
    stage.scene.remove_material(stage.scene.node(bare).unwrap().material.unwrap()).unwrap();
    for x in [-4.0, 0.0, -8.0] {
        stage.cube(|node| node.at([x, 0.0, 0.0]).scaled([2.0; 3]));
    }
    let [of_model, of_all] = [Some(model), None].map(|root| stage.scene.bounds(root).unwrap());
    assert_near(of_model.min, [9.5, -0.5, -0.5], 1e-5);
    assert_near(of_model.max, [10.5, 0.5, 0.5], 1e-5);
    assert_near(of_all.min, [-9.0, -1.0, -1.0], 1e-5);
    assert_near(of_all.max, [10.5, 1.0, 1.0], 1e-5);
    stage.scene.remove(model).unwrap();
    assert_eq!(stage.scene.bounds(model), None);
}
