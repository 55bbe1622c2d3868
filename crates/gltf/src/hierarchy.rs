//! The order of a file's nodes, and what each is apart from its mesh.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use glam::{Mat4, Quat, Vec3, Vec4};
use manyview_scene::{Camera, Color, Light, Node, Scene, Transform};

use crate::{
    error::{Result, Within, follow, require},
    json, matrix,
};

/// The nodes of the default scene, each with its parent and before its children. If the file names no default, the
/// first scene counts; if it has none, all nodes do.
pub(crate) fn walk(root: &json::Root) -> Result<Vec<(usize, Option<usize>)>> {
    let mut is_taken = vec![false; root.nodes.len()];
    for (index, node) in root.nodes.iter().enumerate() {
        take(root, &node.children, &mut is_taken).within(format_args!("nodes[{index}].children"))?;
    }
    let tops = Vec::from_iter((0..is_taken.len()).filter(|&index| !is_taken[index]));
    let all = descend(root, &tops);
    // With one parent at most, a node that no top leads to hangs from a cycle.
    let mut is_reached = vec![false; root.nodes.len()];
    all.iter().for_each(|&(index, _)| is_reached[index] = true);
    if let Some(index) = is_reached.iter().position(|reached| !reached) {
        return Err("its ancestors form a cycle").within(format_args!("nodes[{index}]"));
    }
    let Some(scene) = root.scene.or((!root.scenes.is_empty()).then_some(0)) else { return Ok(all) };
    follow(&root.scenes, "scenes", scene, |scene| {
        take(root, &scene.nodes, &mut is_taken).map(|()| descend(root, &scene.nodes))
    })
}

fn take(root: &json::Root, nodes: &[usize], is_taken: &mut [bool]) -> Result<()> {
    nodes.iter().try_for_each(|&index| {
        follow(&root.nodes, "nodes", index, |_| {
            require(!std::mem::replace(&mut is_taken[index], true), "has two parents, or is part of a cycle")
        })
    })
}

fn descend(root: &json::Root, tops: &[usize]) -> Vec<(usize, Option<usize>)> {
    let (mut order, mut stack) = (Vec::new(), Vec::from_iter(tops.iter().rev().map(|&index| (index, None))));
    while let Some((index, parent)) = stack.pop() {
        order.push((index, parent));
        stack.extend(root.nodes[index].children.iter().rev().map(|&child| (child, Some(index))));
    }
    order
}

/// A node with its name, transform, camera and light. If its matrix shears, also the transform of a parent to put
/// above it.
pub(crate) fn convert(root: &json::Root, given: &json::Node) -> Result<(Node, Option<Transform>)> {
    let (transform, turn) = transform(given)?;
    let own = turn.map_or(transform, |rotation| Transform { rotation, ..Transform::IDENTITY });
    let mut node = Node::group().named(&given.name).placed(own);
    if let Some(index) = given.camera {
        node.camera = Some(follow(&root.cameras, "cameras", index, camera)?.into());
    }
    if let Some(json::NodeLight { light: index }) = given.extensions.punctual {
        node.light = Some(follow(&root.extensions.punctual.lights, "lights", index, light)?.into());
    }
    Ok((node, turn.and(Some(transform))))
}

fn transform(node: &json::Node) -> Result<(Transform, Option<Quat>)> {
    const RULE: &str = "has a transform that is not finite";
    // Some exporters write the identity beside the three parts.
    if let Some(matrix) = node.matrix.map(|numbers| Mat4::from_cols_array(&numbers)).filter(|m| *m != Mat4::IDENTITY) {
        return require(matrix.is_finite(), RULE).map(|()| matrix::decompose(matrix));
    }
    let rotation =
        node.rotation.map_or(Vec4::W, Vec4::from).try_normalize().ok_or("has a rotation that is no quaternion")?;
    let (position, scale) = (Vec3::from(node.translation), node.scale.map_or(Vec3::ONE, Vec3::from));
    require(position.is_finite() && scale.is_finite(), RULE)?;
    Ok((Transform { position, rotation: Quat::from_vec4(rotation), scale }, None))
}

fn camera(given: &json::Camera) -> Result<Camera> {
    match (given.r#type.as_str(), &given.perspective, &given.orthographic) {
        ("perspective", Some(lens), _) => {
            Ok(Camera::perspective(lens.yfov).clipping(lens.znear, lens.zfar.unwrap_or(f32::INFINITY)))
        }
        ("orthographic", _, Some(lens)) => {
            Ok(Camera::orthographic(2.0 * lens.ymag.abs()).clipping(lens.znear, lens.zfar))
        }
        (kind, ..) => Err(format!("has no projection of its type {kind:?}").into()),
    }
}

fn light(given: &json::Light) -> Result<Light> {
    let (color, intensity) = (given.color.map_or(Color::WHITE, Color::from), given.intensity.unwrap_or(1.0));
    let range = given.range.filter(|&range| range != 0.0).unwrap_or(f32::INFINITY);
    let light = match given.r#type.as_str() {
        "directional" => Light::sun(color, intensity),
        "point" => Light::point(color, intensity, range),
        "spot" => {
            let outer = given.spot.outer_cone_angle.unwrap_or(FRAC_PI_4).min(FRAC_PI_2);
            Light::spot(color, intensity, range, given.spot.inner_cone_angle.min(outer), outer)
        }
        other => return Err(format!("has the unknown type {other:?}").into()),
    };
    // The rules for a light are the scene's.
    Scene::new().add(Node::light(light))?;
    Ok(light)
}
