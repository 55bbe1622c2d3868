//! How a car moves, and how it drives itself.

use fastrand::Rng;
use manyview::{
    Transform,
    glam::{IVec2, Vec2},
};

use crate::streets::{self, PITCH};

/// In metres a second.
pub(crate) const TOP_SPEED: f32 = 24.0;
const CRUISING_SPEED: f32 = 14.0;
const CORNERING_SPEED: f32 = 6.5;
/// From a street's middle to that of its right-hand lane.
const LANE: f32 = 2.1;
/// Cars bump into each other and into kerbs as discs of this radius.
const RADIUS: f32 = 1.3;

/// Each runs from -1 to 1.
#[derive(Clone, Copy)]
pub(crate) struct Controls {
    pub(crate) throttle: f32,
    /// Positive is to the right.
    pub(crate) steering: f32,
}

#[derive(Clone, Copy)]
pub(crate) struct Car {
    pub(crate) speed: f32,
    position: Vec2,
    heading: Vec2,
    /// The junction that it drives to, the direction in which it gets there, and that in which it will leave.
    route: (IVec2, IVec2, IVec2),
}

impl Car {
    /// A car that is `distance` short of a junction.
    pub(crate) fn approaching(junction: IVec2, direction: IVec2, distance: f32, rng: &mut Rng) -> Self {
        let heading = direction.as_vec2();
        let position = junction.as_vec2() * PITCH - heading * distance + heading.perp() * LANE;
        Self { speed: CRUISING_SPEED, position, heading, route: route_to(junction, direction, rng) }
    }

    pub(crate) fn transform(&self) -> Transform {
        streets::standing(self.position, 0.0, self.heading)
    }

    /// Steers for a point ahead in its lane, and slows for corners and for the car in front.
    pub(crate) fn autopilot(&mut self, others: &[Self], rng: &mut Rng) -> Controls {
        let (junction, arriving, leaving) = self.route;
        let (center, along) = (junction.as_vec2() * PITCH, arriving.as_vec2());
        let distance = (center - self.position).dot(along);
        if distance < 5.0 + LANE * along.perp_dot(leaving.as_vec2()) {
            self.route = route_to(junction + leaving, leaving, rng);
        }
        let aim = center + along * (6.0 - distance) + along.perp() * LANE;
        let turn = self.heading.angle_to(aim - self.position);

        let is_cornering = turn.abs() > 0.3 || leaving != arriving && distance < 16.0;
        let is_in_front = |other: &Self| {
            let offset = other.position - self.position;
            let is_near = (0.1..9.0).contains(&offset.dot(self.heading)) && offset.perp_dot(self.heading).abs() < 2.0;
            is_near && other.heading.dot(self.heading) > 0.5
        };
        let free_speed = if is_cornering { CORNERING_SPEED } else { CRUISING_SPEED };
        let wanted = if others.iter().any(is_in_front) { 0.0 } else { free_speed };
        Controls { throttle: (wanted - self.speed).clamp(-1.0, 1.0), steering: (turn * 2.5).clamp(-1.0, 1.0) }
    }

    pub(crate) fn drive(&mut self, Controls { throttle, steering }: Controls, others: &[Self], seconds: f32) {
        let push = if throttle * self.speed < 0.0 { 22.0 } else { 11.0 };
        self.speed = (self.speed + (throttle * push - self.speed * 0.35) * seconds).clamp(-7.0, TOP_SPEED);
        let turn_rate = steering * (self.speed / 3.5).clamp(-1.9, 1.9);
        self.heading = Vec2::from_angle(turn_rate * seconds).rotate(self.heading).normalize();

        let away = |other: &Self| self.position - other.position;
        let overlap = |away: Vec2| away.normalize_or_zero() * (2.0 * RADIUS - away.length()).max(0.0);
        let wanted = self.position + self.heading * self.speed * seconds;
        let nudge = others.iter().map(away).map(overlap).sum::<Vec2>() / 2.0;
        self.position = streets::on_street(wanted + nudge, RADIUS);
        // What stops the car also takes its speed, but leaves enough to steer away with.
        self.speed -= self.speed * (self.position.distance(wanted) * 0.5).min(1.0);
    }
}

fn route_to(junction: IVec2, arriving: IVec2, rng: &mut Rng) -> (IVec2, IVec2, IVec2) {
    let mut ways = [arriving, arriving, arriving, arriving.perp(), -arriving.perp()];
    rng.shuffle(&mut ways);
    (junction, arriving, ways.into_iter().find(|&way| streets::is_junction(junction + way)).unwrap_or(-arriving))
}
