//! Meshes that are large, rewritten or skinned.

use anyhow::{Context, Result};
use manyview::{
    Joint, Mesh, Node,
    glam::{Affine3A, Vec3, Vec4},
};

use crate::{
    scenery::{SIZE, add_grid, lit_scene, overviews, sway, width_of},
    table::{Table, short},
    timing::Frames,
};

/// A rippled unit square that faces up, of about this many triangles.
fn terrain(triangles: u32) -> Mesh {
    let cells = (f64::from(triangles) / 2.0).sqrt().round() as u32;
    let row = cells + 1;
    let positions = (0..row * row).map(|vertex| {
        let [x, z] = [vertex % row, vertex / row].map(|step| step as f32 / cells as f32 - 0.5);
        Vec3::new(x, 0.01 * (40.0 * x).sin(), z)
    });
    let corners = (0..cells * cells).map(|cell| cell / cells * row + cell % cells);
    let indices = corners.flat_map(|corner| [0, row, 1, 1, row, row + 1].map(|step| corner + step));
    Mesh::triangles(positions, indices).with_normals((0..row * row).map(|_| Vec3::Y))
}

pub(crate) fn triangles() -> Result<()> {
    let table = Table::new(
        "One large mesh",
        "All of it is in the view.",
        ["triangles", "frame ms", "CPU ms", "frame ns a triangle", "GPU MB"],
    );
    for count in [1_000_000, 10_000_000] {
        let (mut scene, node) = lit_scene(terrain(count))?;
        scene.add(node)?;
        let views = overviews(&mut scene, 1, 1.1)?;
        let Frames { frame_ms, cpu_ms, gpu_bytes, .. } = Frames::still(&mut scene, &views, SIZE)?;
        let [frame, cpu, each, megabytes] =
            [frame_ms, cpu_ms, frame_ms * 1e6 / f64::from(count), gpu_bytes as f64 / 1e6].map(short);
        table.row([&count, &frame, &cpu, &each, &megabytes]);
    }
    Ok(())
}

pub(crate) fn rewriting() -> Result<()> {
    let table = Table::new(
        "A mesh rewritten in each frame",
        "Every vertex moves, and `set_mesh` replaces the mesh.",
        ["triangles", "frame ms", "CPU ms", "uploaded kB", "GPU objects created"],
    );
    for count in [2_000, 200_000] {
        let mut spare = terrain(count);
        let (mut scene, node) = lit_scene(spare.clone())?;
        let mesh = node.mesh.context("the node has no mesh")?;
        scene.add(node)?;
        let views = overviews(&mut scene, 1, 1.1)?;
        let Frames { frame_ms, cpu_ms, stats, .. } = Frames::edited(&mut scene, &views, SIZE, |scene, _| {
            spare.positions.iter_mut().for_each(|position| position.y = -position.y);
            spare = scene.set_mesh(mesh, std::mem::take(&mut spare))?;
            Ok(())
        })?;
        table.row([&count, &short(frame_ms), &short(cpu_ms), &(stats.uploaded_bytes / 1000), &stats.objects_created]);
    }
    Ok(())
}

pub(crate) fn skinning() -> Result<()> {
    let table = Table::new(
        "Skinning",
        "Every view sees every character, of 2,000 triangles and 4 moving joints. The cost is the CPU time with skins \
         less that without.",
        ["characters", "views", "without: frame ms", "CPU ms", "with: frame ms", "CPU ms", "cost ms", "posed"],
    );
    for characters in [4, 36] {
        for view_count in [1, 16] {
            let (plain, skinned) = (crowd(characters, view_count, false)?, crowd(characters, view_count, true)?);
            let [a, b, c, d, cost] =
                [plain.frame_ms, plain.cpu_ms, skinned.frame_ms, skinned.cpu_ms, skinned.cpu_ms - plain.cpu_ms]
                    .map(short);
            table.row([&characters, &view_count, &a, &b, &c, &d, &cost, &skinned.stats.posed_meshes]);
        }
    }
    Ok(())
}

fn crowd(characters: usize, view_count: usize, is_skinned: bool) -> Result<Frames> {
    let mut mesh = terrain(2_000);
    if is_skinned {
        let share_of_corners = |position: &Vec3| {
            let (u, v) = (position.x + 0.5, position.z + 0.5);
            Vec4::new((1.0 - u) * (1.0 - v), u * (1.0 - v), (1.0 - u) * v, u * v)
        };
        mesh.weights = mesh.positions.iter().map(share_of_corners).collect();
        mesh.joints = vec![[0, 1, 2, 3]; mesh.positions.len()];
    }
    let (mut scene, body) = lit_scene(mesh)?;
    let mut joints = Vec::new();
    for (character, _) in add_grid(&mut scene, &body, characters)? {
        let own = add_grid(&mut scene, &Node::group().child_of(character), 4)?;
        let skin = own.iter().map(|&(node, place)| Joint { node, inverse_bind: Affine3A::from_translation(-place) });
        scene.edit(character, |node| node.skin = is_skinned.then(|| skin.collect()))?;
        joints.extend(own);
    }
    let views = overviews(&mut scene, view_count, width_of(characters))?;
    Frames::edited(&mut scene, &views, SIZE, |scene, frame| sway(scene, &joints, frame))
}
