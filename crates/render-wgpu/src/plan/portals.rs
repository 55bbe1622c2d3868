//! The shots that mirrors and portals show.

use glam::{DMat4, DVec2, DVec3};
use manyview_scene::{
    Lens, NodeId, Portal,
    derived::{Item, Settled},
};

use super::{
    area::Area,
    features::Features,
    list::RenderList,
    shots::{Purpose, Request, Shots},
    views::View,
};

/// The most portal shots for one view. Shallow ones come first, so the deepest are dropped.
const MAX_SHOTS: usize = 256;

impl Shots {
    /// Takes the shots for the portals in a view's own shot, which is the last, and then for the portals in those.
    pub(crate) fn open_portals(&mut self, scene: Settled<'_>, list: &mut RenderList, view: &View, depth: u32) {
        let first = self.shots.len() - 1;
        let mut outer = first..first + 1;
        for _ in 0..depth {
            for shot in outer.clone().filter(|_| view.has_color) {
                let batches = self.shots[shot].batches.clone();
                let has_portals = self.shots[shot].features.contains(Features::PORTAL);
                for batch in batches.take_while(|_| has_portals) {
                    if let Some(node) =
                        self.batches[batch].draw.portal.filter(|_| self.shots.len() <= first + MAX_SHOTS)
                    {
                        self.batches[batch].portal_shot = self.open(scene, list, view, shot, node);
                    }
                }
            }
            outer = outer.end..self.shots.len();
        }
    }

    fn open(
        &mut self,
        scene: Settled<'_>,
        list: &mut RenderList,
        view: &View,
        outer: usize,
        node: NodeId,
    ) -> Option<u32> {
        let (item, outer) = (scene.item(node)?, &self.shots[outer]);
        let lens = scene.through_portal(item, &outer.lens)?;
        let area = area_in_sight(scene, item, &outer.lens, view.whole, outer.area)?;
        let exit = match scene.node(node)?.portal? {
            Portal::To(exit) => exit,
            _ => node,
        };
        let request = Request::new(&lens, view.layers, view.worlds, Purpose::Picture);
        let shot = self.take(scene, list, Request { window: view.whole.window(area), skipped: Some(exit), ..request });
        self.shots[shot as usize].area = area;
        Some(shot)
    }
}

/// The pixels of `within` that an item may cover, in a view that fills `whole`.
fn area_in_sight(scene: Settled<'_>, item: &Item, lens: &Lens, whole: Area, within: Area) -> Option<Area> {
    if item.is_deformed {
        return Some(within);
    }
    let placed = DMat4::from_mat3_translation(scene.linear(item, lens).as_dmat3(), scene.origin(item) - lens.eye);
    let clip_from_mesh = whole.window(within).zoom() * lens.clip_from_relative() * placed;
    let (mut min, mut max, mut all_outside) = (DVec2::INFINITY, DVec2::NEG_INFINITY, !0);
    for position in &scene.mesh(item.drawing?.0)?.positions {
        let clip = clip_from_mesh * position.as_dvec3().extend(1.0);
        let (point, low) = (clip.truncate(), DVec3::new(-clip.w, -clip.w, 0.0));
        all_outside &= point.cmplt(low).bitmask() | point.cmpgt(DVec3::splat(clip.w)).bitmask() << 3;
        // An edge to a vertex behind the eye can leave the picture on any side.
        let ndc = (clip.w > 0.0).then(|| DVec2::new(clip.x, -clip.y) / clip.w);
        (min, max) = (min.min(ndc.unwrap_or(DVec2::NEG_ONE)), max.max(ndc.unwrap_or(DVec2::ONE)));
    }
    let pixel = |ndc: DVec2| (ndc + 1.0) / 2.0 * within.size().as_dvec2();
    Area::around(pixel(min), pixel(max)).moved(within.min).intersection(within).filter(|_| all_outside == 0)
}
