//! The town's plan: a square grid of streets. Lengths are in metres, and a `Vec2` holds the world's X and Z.

use manyview::{
    Transform,
    glam::{IVec2, Vec2, Vec3},
};

/// The blocks from the middle of the town to its edge.
pub(crate) const REACH: i32 = 3;
/// From one junction to the next.
pub(crate) const PITCH: f32 = 44.0;
/// From a street's middle to its kerb.
pub(crate) const HALF_STREET: f32 = 4.5;
/// From a block's middle to its kerb.
pub(crate) const HALF_BLOCK: f32 = PITCH / 2.0 - HALF_STREET;
/// From the town's middle to the outer kerb.
pub(crate) const HALF_TOWN: f32 = REACH as f32 * PITCH + HALF_STREET;
pub(crate) const KERB_HEIGHT: f32 = 0.15;
pub(crate) const DIRECTIONS: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];

pub(crate) fn junctions() -> impl Iterator<Item = IVec2> {
    (-REACH..=REACH).flat_map(|x| (-REACH..=REACH).map(move |z| IVec2::new(x, z)))
}

pub(crate) fn is_junction(junction: IVec2) -> bool {
    junction.abs().max_element() <= REACH
}

/// The middle of every block.
pub(crate) fn blocks() -> impl Iterator<Item = Vec2> {
    junctions().filter(|junction| junction.max_element() < REACH).map(|corner| (corner.as_vec2() + 0.5) * PITCH)
}

/// The nearest point to `position` that is at least `clearance` from every kerb.
pub(crate) fn on_street(position: Vec2, clearance: f32) -> Vec2 {
    let position = position.clamp(Vec2::splat(clearance - HALF_TOWN), Vec2::splat(HALF_TOWN - clearance));
    let from_junction = position - (position / PITCH).round() * PITCH;
    let excess = (from_junction.abs() - (HALF_STREET - clearance)).max(Vec2::ZERO);
    let shorter_way = if excess.x < excess.y { Vec2::X } else { Vec2::Y };
    position - shorter_way * excess * from_junction.signum()
}

/// The place of something that stands at `position` with its front, -Z, towards `heading`.
pub(crate) fn standing(position: Vec2, height: f32, heading: Vec2) -> Transform {
    Transform::at([position.x, height, position.y]).facing([heading.x, 0.0, heading.y], Vec3::Y)
}
