//! The mouse's hold on a stage's cameras.

use std::collections::{HashMap, HashSet};

use manyview::{Canvas, Node, NodeId, Orbit, Projection, SceneError, ViewId, Viewport, glam::Vec2};
use manyview_cli::Stage;

const RADIANS_PER_LOGICAL_PIXEL: f32 = 0.008;

/// What the mouse does to a camera.
#[derive(Clone, Copy)]
pub(super) enum Gesture {
    /// A drag in physical pixels.
    Turn(Vec2),
    Pan(Vec2),
    /// By this factor.
    Zoom(f32),
    Reset,
}

#[derive(Clone, Copy)]
struct Control {
    /// As the file has it.
    home: Orbit,
    now: Orbit,
}

/// A stage in which each view of the window can be steered by itself.
pub(super) struct Steered {
    pub(super) stage: Stage,
    controls: HashMap<NodeId, Control>,
}

impl Steered {
    /// Gives panes that share a camera a copy each. Views of one rectangle are layers of one picture, and keep sharing.
    pub(super) fn new(mut stage: Stage) -> Result<Self, SceneError> {
        let (mut controls, mut of_panes, mut taken) = (HashMap::new(), HashMap::new(), HashSet::new());
        for view in stage.views.iter_mut().filter(|view| view.render_target.is_none()) {
            let (original, pane) = (view.camera, (view.camera, view.pixel_rect(stage.size)));
            if let Some(&camera) = of_panes.get(&pane) {
                view.camera = camera;
                continue;
            }
            if !taken.insert(original) {
                view.camera = stage.scene.add(stage.scene.node(original).cloned().unwrap_or_default())?;
            }
            of_panes.insert(pane, view.camera);
            controls.extend(stage.orbits.get(&original).map(|&home| (view.camera, Control { home, now: home })));
        }
        Ok(Self { stage, controls })
    }

    /// Puts the cameras where the user left them in an earlier reading of the file, unless the file has moved them.
    pub(super) fn resume(&mut self, earlier: &Self) -> Result<(), SceneError> {
        let control = |view: &'_ Viewport| earlier.controls.get(&view.camera);
        let left: HashMap<_, _> =
            earlier.stage.views.iter().filter_map(|view| Some((&view.id, control(view)?))).collect();
        for view in &self.stage.views {
            if let Some((control, old)) = self.controls.get_mut(&view.camera).zip(left.get(&view.id))
                && old.home == control.home
                && old.now != old.home
            {
                control.now = old.now;
                control.now.apply(&mut self.stage.scene, view.camera)?;
            }
        }
        Ok(())
    }

    /// The view that the pointer steers: the topmost under it, looking through overlays such as a HUD or a weapon.
    pub(super) fn view_at(&self, canvas: Canvas, pointer: Vec2) -> Option<ViewId> {
        let scene = &self.stage.scene;
        let rides_a_camera =
            |node: &Node| node.parent.and_then(|id| scene.node(id)).is_some_and(|p| p.camera.is_some());
        let is_overlay = |view: &Viewport| {
            view.clear_color.is_none()
                && scene.node(view.camera).is_some_and(|node| is_screen(node) || rides_a_camera(node))
        };
        let is_under = |view: &&Viewport| canvas.view_at(std::slice::from_ref(view), pointer).is_some();
        let mut under = self.stage.views.iter().rev().filter(is_under);
        under.clone().find(|view| !is_overlay(view)).or_else(|| under.next()).map(|view| view.id.clone())
    }

    pub(super) fn steer(&mut self, id: &ViewId, canvas: Canvas, gesture: Gesture) -> Result<(), SceneError> {
        let Stage { scene, views, .. } = &mut self.stage;
        let Some(view) = views.iter().find(|view| view.id == *id) else { return Ok(()) };
        let Some(Control { home, now }) = self.controls.get_mut(&view.camera) else { return Ok(()) };
        let is_flat = scene.node(view.camera).is_some_and(is_screen);
        match gesture {
            Gesture::Turn(drag) if !is_flat => now.turn(drag / canvas.scale_factor() * RADIANS_PER_LOGICAL_PIXEL),
            Gesture::Turn(drag) | Gesture::Pan(drag) => now.pan(drag, view.pixel_rect(canvas.size_px()).size()),
            Gesture::Zoom(factor) if !is_flat => now.zoom(factor),
            Gesture::Zoom(_) => {}
            Gesture::Reset => *now = *home,
        }
        now.apply(scene, view.camera)
    }
}

fn is_screen(node: &Node) -> bool {
    node.camera.as_ref().is_some_and(|camera| matches!(camera.projection, Projection::Screen { .. }))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two panes of one camera at `z`, with gizmos over the left one and a HUD over both.
    fn steered(z: f32) -> Steered {
        let text = format!(
            "size = [200, 100]
            camera = [{{ name = 'eye', position = [0, 0, {z}] }}, {{ name = 'flat', kind = 'screen' }}]
            viewport = [
                {{ id = 'left', camera = 'eye', rect = [0, 0, 100, 100] }},
                {{ id = 'gizmos', camera = 'eye', rect = [0, 0, 100, 100] }},
                {{ id = 'right', camera = 'eye', rect = [100, 0, 100, 100] }},
                {{ id = 'hud', camera = 'flat' }},
            ]"
        );
        Steered::new(Stage::parse(text, "stage.toml").unwrap()).unwrap()
    }

    fn distances(Steered { stage, .. }: &Steered) -> [f64; 4] {
        let eye = |view: &Viewport| view.lens(&stage.scene, stage.size, 1.0).unwrap().eye;
        std::array::from_fn(|index| eye(&stage.views[index]).z)
    }

    #[test]
    fn each_pane_is_steered_alone_and_stays_so_over_a_reload() {
        let (mut shown, canvas) = (steered(8.0), Canvas::offscreen([200, 100]));
        for (x, factor) in [(50.0, 2.0), (150.0, 4.0)] {
            let view = shown.view_at(canvas, Vec2::new(x, 50.0)).unwrap();
            shown.steer(&view, canvas, Gesture::Zoom(factor)).unwrap();
        }
        assert_eq!(distances(&shown), [4.0, 4.0, 2.0, 0.0]);
        for (z, expected) in [(8.0, [4.0, 4.0, 2.0, 0.0]), (9.0, [9.0, 9.0, 9.0, 0.0])] {
            let mut reloaded = steered(z);
            reloaded.resume(&shown).unwrap();
            assert_eq!(distances(&reloaded), expected);
        }
        shown.steer(&"right".into(), canvas, Gesture::Reset).unwrap();
        assert_eq!(distances(&shown), [4.0, 4.0, 8.0, 0.0]);
    }
}
