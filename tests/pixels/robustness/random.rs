//! Random calls of the public interface. wgpu panics at any validation error.

use manyview::*;

use super::{dice::Dice, setting};
use crate::support::*;

/// The most handles of one kind; the things behind older ones are removed.
const KEPT: usize = 12;

struct Session {
    dice: Dice,
    scene: Scene,
    /// One with colour alone, and one with all outputs.
    pictures: [Headless; 2],
    batch: CameraBatch,
    animator: Animator,
    /// A view of a green pixel at (1, 0), on a layer that nothing else is put on.
    witness: Viewport,
    drawn: u64,
    refused: u64,
}

/// Remembers a new thing's handle, and returns one that is forgotten for it.
fn remember<T>(dice: &mut Dice, list: fn(&mut Dice) -> &mut Vec<T>, added: Result<T, SceneError>) -> Option<T> {
    let place = dice.rng.usize(..KEPT);
    let list = list(dice);
    list.push(added.ok()?);
    (list.len() > KEPT).then(|| list.swap_remove(place))
}

impl Session {
    fn new(seed: u64) -> Self {
        let (mut scene, camera) = flat_scene();
        let [a, b, own] = ["a", "b", "witness"].map(|name| scene.layer(name).unwrap());
        let pixel = add_quad(&mut scene, [1.0, 0.0, 1.0, 1.0], 0.0, Material::unlit(GREEN));
        scene.edit(pixel, |node| node.layers = Some(own)).unwrap();
        let mut dice = Dice {
            rng: fastrand::Rng::with_seed(seed),
            nodes: vec![],
            cameras: vec![scene.add(Node::camera(Camera::default()).at([0.0, 0.0, 5.0])).unwrap()],
            meshes: vec![scene.add_mesh(Mesh::cube()).unwrap()],
            materials: vec![scene.add_material(Material::default()).unwrap()],
            textures: vec![scene.add_texture(Texture::target([9, 7], TargetFormat::Srgb8)).unwrap()],
            layers: [Layers::DEFAULT, a, b],
        };
        dice.nodes.push(scene.add(Node::mesh(dice.meshes[0], dice.materials[0])).unwrap());
        let pictures = [Outputs::COLOR, Outputs::all()].map(|outputs| Headless::on(gpu(), [24, 16], outputs).unwrap());
        let witness = Viewport::full_screen("witness", camera).layers(own).clear(BLUE);
        let batch = CameraBatch::new(gpu(), [9, 7], Outputs::DEPTH).unwrap();
        let animator = Animator::new(&scene, []).unwrap();
        Self { dice, scene, pictures, batch, animator, witness, drawn: 0, refused: 0 }
    }

    fn step(&mut self) {
        match self.dice.rng.u8(..20) {
            0..7 => self.add(),
            7..14 => drop(self.edit()),
            14 => drop(self.animate()),
            15 => drop(self.steer()),
            16 => self.query(),
            17 if self.dice.one_in(12) => self.capture(),
            17 => self.disturb(),
            _ => self.render(),
        }
    }

    fn add(&mut self) {
        let Self { dice, scene, .. } = self;
        match dice.rng.u8(..9) {
            0 => {
                let added = scene.add_mesh(dice.mesh());
                remember(dice, |dice| &mut dice.meshes, added).map(|old| scene.remove_mesh(old));
            }
            1 | 2 => {
                let added = scene.add_material(dice.material());
                remember(dice, |dice| &mut dice.materials, added).map(|old| scene.remove_material(old));
            }
            3 => {
                let added = scene.add_texture(dice.texture());
                remember(dice, |dice| &mut dice.textures, added).map(|old| scene.remove_texture(old));
            }
            4 => {
                let added = scene.add(dice.camera());
                remember(dice, |dice| &mut dice.cameras, added).map(|old| scene.remove(old));
            }
            _ => {
                let added = scene.add(dice.node());
                remember(dice, |dice| &mut dice.nodes, added).map(|old| scene.remove(old));
            }
        }
    }

    fn edit(&mut self) -> Result<(), SceneError> {
        let Self { dice, scene, .. } = self;
        let (node, texture) = (dice.node_id(), dice.texture_id());
        let (mesh, material) = (dice.handle(|dice| &dice.meshes), dice.handle(|dice| &dice.materials));
        match dice.rng.u8(..60) {
            0 => scene.remove(node),
            1 => scene.remove_mesh(mesh).map(drop),
            2 => scene.remove_material(material).map(drop),
            3 => scene.remove_texture(texture).map(drop),
            4..8 => scene.set_mesh(mesh, dice.mesh()).map(drop),
            8..12 => scene.set_texture(texture, dice.texture()).map(drop),
            12..18 => scene.edit_material(material, |material| *material = dice.material()),
            18..32 => scene.edit(node, |node| *node = dice.node()),
            32..36 => scene.set_parent(node, dice.maybe(2, Dice::node_id)),
            36 => scene.set_parent(dice.handle(|dice| &dice.cameras), dice.maybe(2, Dice::node_id)),
            37..40 => scene.set_morph_weights(node, &dice.floats::<2>(-1.0, 1.0)),
            40 => scene.set_ambient(dice.color()),
            41 | 42 => scene.set_environment(dice.maybe(4, |dice| {
                let mut environment = Environment::from(texture);
                [environment.intensity, environment.rotation] = dice.floats(0.0, 3.0);
                environment
            })),
            43..51 => scene.set_transform(node, dice.transform()),
            _ => scene.set_position(node, dice.point()),
        }
    }

    fn animate(&mut self) -> Result<(), SceneError> {
        let Self { dice, scene, animator, .. } = self;
        match dice.rng.u8(..12) {
            0 => *animator = Animator::new(scene, [dice.node_id(), dice.node_id()])?,
            1..4 => {
                let playback = dice.pick(&[Playback::once, Playback::looping])(dice.clip()?);
                let [speed, start, fade] = dice.floats(-0.2, 2.0);
                animator.cross_fade(playback.at_speed(speed).starting_at(start), fade)?;
            }
            4 => animator.seek(dice.float(-1.0, 3.0))?,
            5 => animator.stop(dice.float(0.0, 1.0))?,
            _ => {}
        }
        animator.advance(scene, dice.float(0.0, 0.5))
    }

    fn steer(&mut self) -> Result<(), SceneError> {
        let Self { dice, scene, .. } = self;
        let (camera, seconds) = (dice.handle(|dice| &dice.cameras), dice.float(0.0, 1.0));
        match dice.rng.u8(..3) {
            0 => {
                let lens = dice.pick(&[Camera::default(), Camera::orthographic(4.0)]);
                let mut orbit = Orbit::new(lens, dice.point() * 3.0, dice.point());
                scene.bounds(dice.maybe(2, Dice::node_id)).inspect(|&bounds| orbit.frame(bounds, dice.size()));
                orbit.turn(dice.floats(-2.0, 2.0));
                orbit.pan(dice.floats(-5.0, 5.0), dice.size());
                orbit.zoom(dice.float(0.5, 2.0));
                orbit.apply(scene, camera)
            }
            1 => {
                let mut fly = Fly::new(dice.transform(), dice.float(0.0, 3.0));
                fly.turn(dice.floats(-2.0, 2.0));
                fly.advance(dice.point(), seconds);
                scene.set_transform(camera, fly.transform)
            }
            _ => {
                let mut follow = Follow::new(dice.point(), dice.float(0.0, 1.0));
                follow.update(dice.transform(), seconds);
                scene.set_transform(camera, follow.update(dice.transform(), seconds))
            }
        }
    }

    fn query(&mut self) {
        let Self { dice, scene, .. } = self;
        let (canvas, views) = (Canvas::window(dice.size(), dice.float(0.5, 2.0)), [dice.view(0), dice.view(1)]);
        let hit = canvas.pick(scene, &views, dice.floats(0.0, 30.0)).ok().flatten();
        assert!(hit.is_none_or(|(_, hit)| scene.node(hit.node).is_some()));
        let _ = canvas.project(scene, &views[0], dice.point());
        scene.cast(Ray::new(dice.point(), dice.point()), dice.layers(), dice.maybe(4, Dice::node_id));
        let panes = canvas.pane().shrunk(dice.float(0.0, 9.0)).grid(dice.rng.usize(..4), 2, dice.float(0.0, 9.0));
        assert!(panes.map(|pane| pane.pixels().area()).sum::<u64>() <= canvas.pane().pixels().area());
    }

    fn capture(&mut self) {
        let Self { dice, scene, batch, .. } = self;
        batch.views = (0..dice.rng.usize(..4)).map(|id| dice.view(id)).collect();
        let images = batch.submit(scene).and_then(PendingBatch::read);
        assert!(images.ok().is_none_or(|images| images.depth.len() == batch.views.len() * 9 * 7));
    }

    /// Resizes, reads, and brings in another scene.
    fn disturb(&mut self) {
        let Self { dice, scene, pictures, .. } = self;
        let headless = &mut pictures[dice.rng.usize(..2)];
        match dice.rng.u8(..8) {
            0 => assert!(headless.resize([1, 1 << 20]).is_err()),
            1 => drop(headless.read_target(scene, dice.texture_id())),
            2 => {
                let (mut other, camera) = flat_scene();
                let quad = add_quad(&mut other, [0.0, 0.0, 9.0, 9.0], 0.0, Material::unlit(RED));
                let texture = other.add_texture(Texture::external()).unwrap();
                headless.render(&mut other, &[Viewport::full_screen("other", camera)]).unwrap();
                assert!(scene.remove(quad).is_err() && scene.remove_texture(texture).is_err());
                remember(dice, |dice| &mut dice.nodes, Ok(quad)).map(|old| scene.remove(old));
                remember(dice, |dice| &mut dice.textures, Ok(texture)).map(|old| scene.remove_texture(old));
            }
            3 => {
                // It may be the very texture that the next frame draws to.
                let own = headless.texture(dice.pick(&[Outputs::COLOR, Outputs::IDS])).cloned();
                own.map(|own| headless.renderer().set_external_texture(scene, dice.texture_id(), &own));
            }
            _ => headless.resize(dice.size()).unwrap(),
        }
    }

    fn render(&mut self) {
        let Self { dice, scene, pictures, .. } = self;
        let views: Vec<_> = (0..dice.rng.usize(..4)).map(|id| dice.view(id)).collect();
        let headless = &mut pictures[usize::from(dice.one_in(8))];
        headless.background = dice.maybe(2, Dice::color);
        let before = headless.read().unwrap();
        let result = match dice.one_in(6) {
            true => record_as_a_host(dice, headless.renderer(), scene, &views),
            false => headless.render(scene, &views).map(drop),
        };
        headless.background = None;
        match result {
            Ok(()) => self.drawn += 1,
            Err(error @ (RenderError::Unsupported { .. } | RenderError::Device(_))) => panic!("{error}"),
            Err(_) => {
                self.refused += 1;
                assert_same(&headless.read().unwrap(), &before);
                let image = frame(headless, scene, std::slice::from_ref(&self.witness));
                assert_pixels(&image, |x, y| bytes(if (x, y) == (1, 0) { GREEN } else { BLUE }));
            }
        }
    }

    /// Nothing that the renderer has been through may show: a new one gives the same picture.
    fn compare_with_a_new_renderer(&mut self) {
        let Self { dice, scene, pictures: [used, _], .. } = self;
        // The pictures in targets and in a host's textures are history by design.
        for &texture in &dice.textures {
            if scene.texture(texture).is_some_and(|old| old.is_target() || old.texels == Texels::External) {
                scene.set_texture(texture, Texture::rgba8([1, 1], [200, 90, 30, 255])).unwrap();
            }
        }
        let camera = scene.add(Node::camera(Camera::default()).at([1.0, 2.0, 6.0]).looking_at([0.0; 3])).unwrap();
        let views = [Viewport::full_screen("all", camera).clear(BLUE)];
        used.resize([32, 32]).unwrap();
        let mut new = headless([32, 32]);
        let [found, expected] =
            [used, &mut new].map(|headless| headless.render(scene, &views).is_ok().then(|| headless.read().unwrap()));
        assert_eq!(found.is_some(), expected.is_some());
        found.zip(expected).inspect(|(found, expected)| assert_same(found, expected));
        scene.remove(camera).unwrap();
    }
}

/// Records into a host's own attachments and encoder, which it may then drop.
fn record_as_a_host(
    dice: &mut Dice,
    renderer: &mut Renderer,
    scene: &mut Scene,
    views: &[Viewport],
) -> Result<(), RenderError> {
    use wgpu::{TextureFormat as F, TextureUsages as U};
    let (size, format) =
        (dice.size().map(|side| side.max(1)), dice.pick(&[F::Rgba8UnormSrgb, F::Rgba8Unorm, F::Rgba16Float]));
    let [color, depth] = [format, F::Depth32Float].map(|format| {
        let usage = dice.pick(&[U::empty(), U::TEXTURE_BINDING, U::TEXTURE_BINDING, U::COPY_SRC]);
        attachment([size[0] + u32::from(dice.one_in(20)), size[1]], format, usage)
    });
    let mut target = Target::new(&color, format).scale_factor(dice.float(0.5, 2.0));
    target.depth = dice.maybe(2, |dice| (&depth, dice.pick(&[DepthDirection::Standard, DepthDirection::Reversed])));
    target.background = dice.maybe(2, Dice::color);
    let mut encoder = gpu().device.create_command_encoder(&Default::default());
    let result =
        (0..dice.rng.u8(1..3)).try_for_each(|_| renderer.record(scene, views, &target, &mut encoder).map(drop));
    gpu().queue.submit(dice.rng.bool().then_some(encoder.finish()));
    renderer.end_frame();
    result
}

/// Says where a run was when it panicked.
struct Progress {
    seed: u64,
    step: u64,
}

impl Drop for Progress {
    fn drop(&mut self) {
        println!("seed {}, step {}", self.seed, self.step);
    }
}

#[test]
fn no_sequence_of_calls_panics_or_spoils_a_later_frame() {
    let (seed, steps) = (setting("MANYVIEW_TEST_SEED").unwrap_or(1), setting("MANYVIEW_TEST_STEPS").unwrap_or(400));
    let (mut session, mut progress) = (Session::new(seed), Progress { seed, step: 0 });
    while progress.step < steps {
        progress.step += 1;
        session.step();
        if progress.step % 2000 == 0 || progress.step == steps {
            session.compare_with_a_new_renderer();
            println!("{} steps: {} calls were drawn, and {} refused", progress.step, session.drawn, session.refused);
        }
    }
    assert!(session.drawn > 0 && session.refused > 0, "the run is too short to show anything");
}
