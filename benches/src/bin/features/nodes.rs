//! Scenes with many nodes: building them, keeping them, and changing them.

use std::{collections::VecDeque, time::Instant};

use anyhow::Result;
use manyview::{
    Headless, Mesh, Node, Transform,
    glam::{Quat, Vec3},
};

use crate::{
    scenery::{SIZE, SPACING, add_grid, cubes, grid, lit_scene, overviews, sway},
    table::{Table, short},
    timing::{Frames, ms_since},
};

/// The width that the view sees, whatever the size of the scene.
const SIGHT: f32 = 48.0 * SPACING;

pub(crate) fn start() -> Result<()> {
    let table = Table::new(
        "From start to the first picture",
        "One run each, from opening a device to holding the pixels. The first row also loads the driver.",
        ["nodes", "device ms", "adding ms", "indexing ms", "first picture ms", "total ms"],
    );
    for count in [100, 10_000, 1_000_000] {
        let start = Instant::now();
        let mut headless = Headless::new(SIZE)?;
        let opened = ms_since(start);
        let (mut scene, _) = cubes(count)?;
        let views = overviews(&mut scene, 1, SIGHT)?;
        let added = ms_since(start);
        scene.settle();
        let indexed = ms_since(start);
        headless.render(&mut scene, &views)?;
        headless.read()?;
        let read = ms_since(start);
        let [opened, added, indexed, read, total] =
            [opened, added - opened, indexed - added, read - indexed, read].map(short);
        table.row([&count, &opened, &added, &indexed, &read, &total]);
    }
    Ok(())
}

pub(crate) fn counts() -> Result<()> {
    let table = Table::new(
        "Scene size",
        "One view sees the same cubes of a growing field. The same 1,024 of them move, or the scene is idle.",
        ["nodes", "moving: frame ms", "CPU ms", "idle: frame ms", "CPU ms", "drawn"],
    );
    for count in [10_000, 100_000, 1_000_000, 2_000_000] {
        let (mut scene, mut movers) = cubes(count)?;
        movers.retain(|(_, place)| place.abs().max_element() < 16.0 * SPACING);
        let views = overviews(&mut scene, 1, SIGHT)?;
        let moving = Frames::edited(&mut scene, &views, SIZE, |scene, frame| sway(scene, &movers, frame))?;
        let idle = Frames::still(&mut scene, &views, SIZE)?;
        let [a, b, c, d] = [moving.frame_ms, moving.cpu_ms, idle.frame_ms, idle.cpu_ms].map(short);
        table.row([&count, &a, &b, &c, &d, &moving.drawn()]);
    }
    Ok(())
}

pub(crate) fn hierarchies() -> Result<()> {
    let table = Table::new(
        "Hierarchies",
        "The root turns in each frame, and so moves every cube. Deep is one chain; wide is one level of children.",
        ["shape", "nodes", "frame ms", "CPU ms", "CPU ns a node", "drawn"],
    );
    for (shape, is_deep) in [("deep", true), ("wide", false)] {
        for count in [1_000, 100_000] {
            let (mut scene, cube) = lit_scene(Mesh::cube())?;
            let root = scene.add(Node::group())?;
            let (mut parent, mut parent_place) = (root, Vec3::ZERO);
            for place in grid(count) {
                let child = scene.add(cube.clone().child_of(parent).at(place - parent_place))?;
                if is_deep {
                    (parent, parent_place) = (child, place);
                }
            }
            let views = overviews(&mut scene, 1, SIGHT)?;
            let frames = Frames::edited(&mut scene, &views, SIZE, |scene, frame| {
                let rotation = Quat::from_rotation_y(0.01 * frame as f32);
                Ok(scene.set_transform(root, Transform { rotation, ..Transform::IDENTITY })?)
            })?;
            let [frame, cpu, each] = [frames.frame_ms, frames.cpu_ms, frames.cpu_ms * 1e6 / count as f64].map(short);
            table.row([&shape, &count, &frame, &cpu, &each, &frames.drawn()]);
        }
    }
    Ok(())
}

pub(crate) fn churn() -> Result<()> {
    const NODES: usize = 100_000;
    let table = Table::new(
        "Adding and removing",
        "In each frame the oldest of 100,000 cubes are removed, and as many are added.",
        ["replaced", "frame ms", "CPU ms", "GPU objects created"],
    );
    for count in [100, 10_000] {
        let (mut scene, cube) = lit_scene(Mesh::cube())?;
        let mut living = add_grid(&mut scene, &cube, NODES)?;
        fastrand::Rng::with_seed(1).shuffle(&mut living);
        let mut living = VecDeque::from(living);
        let views = overviews(&mut scene, 1, SIGHT)?;
        let frames = Frames::edited(&mut scene, &views, SIZE, |scene, _| {
            living.rotate_left(count);
            for (node, place) in living.range_mut(NODES - count..) {
                scene.remove(*node)?;
                *node = scene.add(cube.clone().at(*place))?;
            }
            Ok(())
        })?;
        table.row([&count, &short(frames.frame_ms), &short(frames.cpu_ms), &frames.stats.objects_created]);
    }
    Ok(())
}
