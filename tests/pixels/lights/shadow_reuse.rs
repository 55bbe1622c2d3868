//! When shadow maps are drawn: once for all views, and again only after a change that they show.

use manyview::{glam::Vec3, *};

use super::{reference::*, shadows::*};
use crate::support::*;

fn maps_drawn(yard: &mut Yard) -> u32 {
    measured(&mut yard.scene, &sixteen_views(yard.camera)).1.shadow_maps
}

#[test]
fn maps_are_drawn_once_for_sixteen_views_and_not_while_still() {
    for (light, maps) in [(sun(Shadows::default(), SLANT), 1), (spot(0.8), 1), (point([-2.0, 2.0, 0.0]), 6)] {
        let mut yard = Yard::new(light, 20.0, &[[0.0, 0.0]]);
        let marker = shape(&mut yard.scene, Mesh::sphere(), Material::default()).at([1.0, 0.4, 1.0]).casting(false);
        let marker = yard.scene.add(marker).unwrap();
        assert_eq!([maps_drawn(&mut yard), maps_drawn(&mut yard)], [maps, 0]);

        yard.scene.set_position(yard.camera, [1.0, 4.0, 2.0]).unwrap();
        yard.scene.set_position(marker, [-5.0, 0.4, 3.0]).unwrap();
        yard.scene.edit(yard.light, |node| node.light.as_mut().unwrap().color = RED).unwrap();
        let material = yard.scene.node(yard.cubes[0]).unwrap().material.unwrap();
        yard.scene.edit_material(material, |material| material.base_color = GREEN).unwrap();
        assert_eq!(maps_drawn(&mut yard), 0, "no caster has moved");

        yard.scene.set_position(yard.cubes[0], [0.1, 0.5, 0.0]).unwrap();
        assert!((1..=maps).contains(&maps_drawn(&mut yard)));
        assert_eq!(maps_drawn(&mut yard), 0);
    }
}

#[test]
fn no_edit_leaves_a_stale_shadow() {
    let mut yard = Yard::new(sun(Shadows::default(), SLANT), 20.0, &[[0.0, 0.0], [-3.0, -3.0], [3.0, 3.0]]);
    let (cube, light, scene) = (yard.cubes[0], yard.light, &mut yard.scene);
    let alpha = |alpha| Texture::rgba8([1, 1], [255, 255, 255, alpha]);
    let (texture, parent) = (scene.add_texture(alpha(255)).unwrap(), scene.add(Node::group()).unwrap());
    let mut mesh = Mesh::cube();
    mesh.morph_targets.push(MorphTarget::default());
    mesh.morph_targets[0].positions = vec![Vec3::NEG_Z * 2.0; mesh.positions.len()];
    let node = shape(scene, mesh.clone(), Material::default().textured(texture).alpha(AlphaMode::Mask(0.5)));
    let (mesh_id, material) = node.mesh.zip(node.material).unwrap();
    scene.edit(cube, |edited| *edited = node.at([0.0, 0.5, 0.0]).child_of(parent)).unwrap();
    let aim = |on: bool| sun(Shadows::default(), if on { SLANT } else { [-1.0, -1.0, 0.0] });

    type Edit<'a> = &'a dyn Fn(&mut Scene, bool) -> Result<(), SceneError>;
    let edits: [Edit<'_>; 10] = [
        &|scene, on| scene.set_position(cube, [0.0, 0.5, if on { 0.0 } else { -2.0 }]),
        &|scene, on| scene.set_position(parent, [0.0, 0.0, if on { 0.0 } else { -2.0 }]),
        &|scene, on| scene.edit(parent, |node| node.visible = on),
        &|scene, on| scene.edit(parent, |node| node.casts_shadows = Some(on)),
        &|scene, on| scene.set_morph_weights(cube, &[f32::from(!on)]),
        &|scene, on| scene.set_mesh(mesh_id, if on { mesh.clone() } else { Mesh::quad() }).map(drop),
        &|scene, on| scene.set_texture(texture, alpha(255 * u8::from(on))).map(drop),
        &|scene, on| scene.edit_material(material, |material| material.base_color.a = f32::from(on)),
        &|scene, on| scene.edit(light, |node| *node = aim(on)),
        &|scene, on| scene.edit(light, |node| node.light.as_mut().unwrap().shadows = on.then(Shadows::default)),
    ];
    assert!(yard.is_shaded());
    for (index, edit) in edits.into_iter().enumerate() {
        for on in [false, true] {
            edit(&mut yard.scene, on).unwrap();
            assert_eq!(yard.is_shaded(), on, "edit {index}");
        }
    }
    yard.scene.set_texture(texture, alpha(0)).unwrap();
    assert!(!yard.is_shaded());
    yard.scene.remove_texture(texture).unwrap();
    assert!(yard.is_shaded());
    yard.scene.remove(cube).unwrap();
    assert!(!yard.is_shaded());
}

#[test]
fn a_caster_that_a_target_cuts_out_follows_the_targets_picture() {
    let mut yard = Yard::new(sun(Shadows::default(), SLANT), 20.0, &[[0.0, 0.0]]);
    let target = yard.scene.add_texture(Texture::target([4, 4], TargetFormat::Srgb8)).unwrap();
    let material = yard.scene.add_material(Material::default().textured(target).alpha(AlphaMode::Mask(0.5))).unwrap();
    yard.scene.edit(yard.cubes[0], |node| node.material = Some(material)).unwrap();
    for is_solid in [true, false, true] {
        let paint = Viewport::full_screen("paint", yard.camera).target(target).layers(Layers::NONE);
        let views = [paint.clear(RED.with_alpha(is_solid.into())), whole(yard.camera)];
        let image = measured(&mut yard.scene, &views).0;
        assert_eq!(yard.is_shaded_in(&image), is_solid);
    }
}

#[test]
fn maps_that_a_failed_call_never_drew_are_drawn_by_the_next() {
    let mut yard = Yard::new(sun(Shadows::default(), SLANT), 20.0, &[[0.0, 0.0]]);
    let mut broken = Material::default();
    broken.shader = Some(SurfaceShader::new("not WGSL"));
    let broken = shape(&mut yard.scene, Mesh::quad(), broken).casting(false).at(Vec3::Y);
    let broken = yard.scene.add(broken).unwrap();
    assert!(renderer().render(&mut yard.scene, &[whole(yard.camera)]).is_err());
    yard.scene.remove(broken).unwrap();
    assert!(yard.is_shaded());
}
