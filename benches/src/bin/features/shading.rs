//! Shadows, lights and materials.

use anyhow::{Context, Result};
use manyview::{AlphaMode, Camera, Color, Light, Material, Mesh, Node, Scene, Shadows, Texture, glam::Vec3};

use crate::{
    scenery::{
        CLAY, SIZE, SPACING, add_floor, add_grid, cubes, grid, lit_scene, mosaic, overviews, panes, sway, width_of,
    },
    table::{Table, short},
    timing::Frames,
};

pub(crate) fn shadows() -> Result<()> {
    let table = Table::new(
        "Shared shadows",
        "A sun shines on moving cubes and a floor. One view shows them, or 16 that tile the same picture. The cost is \
         the time with shadows less that without.",
        ["casters", "views", "without: frame ms", "with: frame ms", "cost: frame ms", "CPU ms", "maps drawn"],
    );
    for casters in [100, 10_000] {
        for view_count in [1, 16] {
            let (mut scene, movers) = cubes(casters)?;
            add_floor(&mut scene, width_of(casters))?;
            let views = mosaic(&mut scene, view_count, width_of(casters))?;
            let time = |scene: &mut Scene| Frames::edited(scene, &views, SIZE, |scene, at| sway(scene, &movers, at));
            let plain = time(&mut scene)?;
            cast_shadows(&mut scene, None)?;
            let shaded = time(&mut scene)?;
            let [a, b, c, d] =
                [plain.frame_ms, shaded.frame_ms, shaded.frame_ms - plain.frame_ms, shaded.cpu_ms - plain.cpu_ms]
                    .map(short);
            table.row([&casters, &view_count, &a, &b, &c, &d, &shaded.stats.shadow_maps]);
        }
    }
    Ok(())
}

pub(crate) fn wide_shadows() -> Result<()> {
    const CUBES: usize = 250_000;
    let table = Table::new(
        "Shadows in a large world",
        "Still cubes cover a square of 1,000 units, and each camera looks along it from a height of 3. The sun has its \
         shared map alone, or cascades too, as by default.",
        ["views", "shared map: frame ms", "CPU ms", "cascades: frame ms", "CPU ms", "maps drawn"],
    );
    let (mut scene, _) = cubes(CUBES)?;
    add_floor(&mut scene, width_of(CUBES))?;
    for view_count in [1, 4, 64] {
        let camera = Node::camera(Camera::default().clipping(0.1, 60.0)).facing([1.0, -0.3, 0.4]);
        let cameras = grid(view_count).map(|place| scene.add(camera.clone().at(20.0 * place + 3.0 * Vec3::Y)));
        let views = panes(&cameras.collect::<Result<Vec<_>, _>>()?, SIZE);
        let mut time = |map_size| {
            cast_shadows(&mut scene, map_size)?;
            Frames::still(&mut scene, &views, SIZE)
        };
        let (shared, refined) = (time(Some(2048))?, time(None)?);
        let [a, b, c, d] = [shared.frame_ms, shared.cpu_ms, refined.frame_ms, refined.cpu_ms].map(short);
        table.row([&view_count, &a, &b, &c, &d, &refined.stats.shadow_maps]);
    }
    Ok(())
}

fn cast_shadows(scene: &mut Scene, map_size: Option<u32>) -> Result<()> {
    let mut shadows = Shadows::default();
    shadows.map_size = map_size;
    let sun = scene.find("sun").context("the scene has no sun")?;
    Ok(scene.edit(sun, |sun| sun.light.iter_mut().for_each(|sun| sun.shadows = Some(shadows)))?)
}

pub(crate) fn lights() -> Result<()> {
    const CUBES: usize = 1024;
    let table = Table::new(
        "Small lights",
        "Moving point lights, each of which reaches a few of 1,024 cubes on a floor, in 4 views.",
        ["lights", "frame ms", "CPU ms"],
    );
    for count in [0, 16, 256, 1024] {
        let (mut scene, _) = cubes(CUBES)?;
        add_floor(&mut scene, width_of(CUBES))?;
        let lamps = grid(count).map(|place| {
            let place = place * width_of(CUBES) / width_of(count) + Vec3::Y;
            Ok((scene.add(Node::light(Light::point(Color::WHITE, 2.0, SPACING)).at(place))?, place))
        });
        let lamps = lamps.collect::<Result<Vec<_>>>()?;
        let views = overviews(&mut scene, 4, width_of(CUBES))?;
        let frames = Frames::edited(&mut scene, &views, SIZE, |scene, frame| sway(scene, &lamps, frame))?;
        table.row([&count, &short(frames.frame_ms), &short(frames.cpu_ms)]);
    }
    Ok(())
}

pub(crate) fn blending() -> Result<()> {
    let table = Table::new(
        "Blended items",
        "Each of 4 views sorts and draws all of the moving, half-transparent cubes.",
        ["items", "frame ms", "CPU ms", "draw calls"],
    );
    for count in [100, 10_000] {
        let (mut scene, mut cube) = lit_scene(Mesh::cube())?;
        cube.material = Some(scene.add_material(Material::lit(CLAY.with_alpha(0.5)).alpha(AlphaMode::Blend))?);
        let movers = add_grid(&mut scene, &cube, count)?;
        let views = overviews(&mut scene, 4, width_of(count))?;
        let frames = Frames::edited(&mut scene, &views, SIZE, |scene, frame| sway(scene, &movers, frame))?;
        table.row([&count, &short(frames.frame_ms), &short(frames.cpu_ms), &frames.stats.draw_calls]);
    }
    Ok(())
}

pub(crate) fn textures() -> Result<()> {
    const CUBES: usize = 4096;
    let table = Table::new(
        "Textured materials",
        "Each of 4 views sees 4,096 cubes. Each material has its own texture of 32 x 32 pixels.",
        ["materials", "frame ms", "CPU ms", "drawn", "draw calls", "texture binds"],
    );
    let mut random = fastrand::Rng::with_seed(1);
    for count in [10, 1000] {
        let (mut scene, mut cube) = lit_scene(Mesh::cube())?;
        let materials = (0..count).map(|_| {
            let texels: Vec<_> = (0..32 * 32).flat_map(|_| [random.u8(..), random.u8(..), 0, u8::MAX]).collect();
            let texture = scene.add_texture(Texture::rgba8([32, 32], texels))?;
            Ok(scene.add_material(Material::lit(Color::WHITE).textured(texture))?)
        });
        let materials = materials.collect::<Result<Vec<_>>>()?;
        for (place, &material) in grid(CUBES).zip(materials.iter().cycle()) {
            cube.material = Some(material);
            scene.add(cube.clone().at(place))?;
        }
        let views = overviews(&mut scene, 4, width_of(CUBES))?;
        let frames = Frames::still(&mut scene, &views, SIZE)?;
        let Frames { frame_ms, cpu_ms, stats, .. } = &frames;
        table.row([
            &count,
            &short(*frame_ms),
            &short(*cpu_ms),
            &frames.drawn(),
            &stats.draw_calls,
            &stats.texture_binds,
        ]);
    }
    Ok(())
}
