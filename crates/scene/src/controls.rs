//! Camera controls, fed with plain numbers. Input that is not finite is ignored.

use std::f32::consts::{FRAC_PI_2, LN_2};

use glam::{Quat, Vec2, Vec3};

use crate::{Bounds, Camera, NodeId, Projection, Scene, SceneError, Transform, error::is_amount};

/// How much larger than what it frames a picture is.
const MARGIN: f32 = 1.1;

/// A camera that turns around a target, pans and zooms.
///
/// ```
/// # use manyview_scene::*;
/// # let mut scene = Scene::new();
/// # let (mesh, material) = (scene.add_mesh(Mesh::cube())?, scene.add_material(Material::default())?);
/// # let (model, camera) = (scene.add(Node::mesh(mesh, material))?, scene.add(Node::group())?);
/// let mut orbit = Orbit::new(Camera::default(), [3.0, 2.0, 4.0], [0.0; 3]);
/// orbit.frame(scene.bounds(model).unwrap(), [800, 600]);
/// orbit.turn([0.3, 0.1]);
/// orbit.apply(&mut scene, camera)?;
/// # Ok::<(), SceneError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Orbit {
    /// The point that it looks at and turns around.
    pub target: Vec3,
    /// How far it is from the target.
    pub distance: f32,
    /// Which way it faces.
    pub rotation: Quat,
    /// The axis that it turns about. Default: +Y.
    pub up: Vec3,
    projection: Projection,
    /// What the near and far planes are fitted to.
    framed: Option<Bounds>,
}

impl Orbit {
    /// A camera at `eye` that looks at `target`, which may be straight below it.
    pub fn new(projection: impl Into<Projection>, eye: impl Into<Vec3>, target: impl Into<Vec3>) -> Self {
        let (eye, target) = (eye.into(), target.into());
        Self::from_pose(projection, Transform::at(eye).looking_at(target, Vec3::Y), eye.distance(target))
    }

    /// A camera that stays as `pose` places it, with its target `distance` ahead.
    pub fn from_pose(projection: impl Into<Projection>, pose: Transform, distance: f32) -> Self {
        let (rotation, distance) = (pose.rotation.normalize(), usable_length(distance, pose.position));
        let target = pose.position + rotation * Vec3::NEG_Z * distance;
        Self { target, distance, rotation, up: Vec3::Y, projection: projection.into(), framed: None }
    }

    /// Turns the scene with a drag to the right and down, given in radians. It stops at looking straight up or down.
    pub fn turn(&mut self, radians: impl Into<Vec2>) {
        self.rotation = turned(self.rotation, self.up, radians.into());
    }

    /// Moves the scene with a drag to the right and down in a view of `view_size_px`. What is as deep as the target
    /// stays under the pointer.
    pub fn pan(&mut self, drag_px: impl Into<Vec2>, view_size_px: [u32; 2]) {
        let Ok(clip) = self.projection.clip_from_view(view_size_px, 1.0).map(|clip| clip.as_mat4()) else { return };
        let w = clip.w_axis.w - clip.z_axis.w * self.distance;
        let size = Vec2::from(view_size_px.map(|side| side as f32));
        let step = drag_px.into() / size * 2.0 * w / Vec2::new(-clip.x_axis.x, clip.y_axis.y);
        self.target = finite_or(self.target + self.rotation * step.extend(0.0), self.target);
    }

    /// Makes the target look `factor` times as large: by moving, or by narrowing an orthographic camera.
    pub fn zoom(&mut self, factor: f32) {
        let length = match &mut self.projection {
            Projection::Orthographic { height, .. } => height,
            _ => &mut self.distance,
        };
        if factor > 0.0 && factor.is_finite() {
            *length = usable_length(*length / factor, self.target);
        }
    }

    /// Shows all of `bounds` in a view of `view_size_px`, from the same direction. From now on the near and far planes
    /// follow the camera, so that they suit the size of the bounds at any zoom.
    pub fn frame(&mut self, bounds: Bounds, view_size_px: [u32; 2]) {
        let (center, size) = (bounds.center(), bounds.size());
        if !(center.is_finite() && size.length().is_finite()) {
            return;
        }
        let half = if size == Vec3::ZERO { Vec3::splat(0.5) } else { size / 2.0 };
        let radius = usable_length(half.length(), center);
        let corners = Bounds { min: -half, max: half }.corners().map(|corner| self.rotation.inverse() * corner);
        (self.target, self.distance) = (center, 2.0 * radius);
        self.framed = Some(Bounds { min: center - half, max: center + half });

        let Ok(clip) = self.projection().clip_from_view(view_size_px, 1.0).map(|clip| clip.as_mat4()) else { return };
        let room = 1.0 - Vec2::new(clip.z_axis.x, clip.z_axis.y).abs();
        // The clip-space w at which a corner is just in the picture.
        let w = |corner: Vec3| {
            MARGIN * (corner.truncate() * Vec2::new(clip.x_axis.x, clip.y_axis.y) / room).abs().max_element()
        };
        match &mut self.projection {
            Projection::Orthographic { height, .. } => {
                *height = corners.map(|corner| *height * w(corner)).into_iter().fold(radius / 100.0, f32::max);
            }
            _ if clip.z_axis.w < 0.0 && room.min_element() > 0.0 => {
                self.distance = corners.map(|corner| corner.z + w(corner)).into_iter().fold(MARGIN * radius, f32::max);
            }
            _ => {}
        }
    }

    /// The camera's place.
    pub fn transform(&self) -> Transform {
        Transform { rotation: self.rotation, ..Transform::at(self.target + self.rotation * Vec3::Z * self.distance) }
    }

    /// The camera's projection, with the height that zooming and the planes that [framing](Self::frame) give it.
    pub fn projection(&self) -> Projection {
        let Some(framed) = self.framed else { return self.projection };
        // Ten times as far as the bounds reach leaves room for their surroundings.
        let far = 10.0 * (self.transform().position.distance(framed.center()) + framed.size().length() / 2.0);
        let is_parallel = matches!(self.projection, Projection::Orthographic { .. } | Projection::Screen { .. });
        Camera::from(self.projection).clipping(if is_parallel { -far } else { self.distance / 100.0 }, far).projection
    }

    /// Gives a node this transform and projection. The layers that it sees stay.
    pub fn apply(&self, scene: &mut Scene, camera: NodeId) -> Result<(), SceneError> {
        scene.edit(camera, |node| {
            node.transform = Transform { scale: node.transform.scale, ..self.transform() };
            node.camera.get_or_insert_default().projection = self.projection();
        })
    }
}

/// A camera that looks around and moves freely.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fly {
    /// The camera's place.
    pub transform: Transform,
    /// In world units a second.
    pub speed: f32,
    /// The axis that it turns about and climbs along. Default: +Y.
    pub up: Vec3,
}

impl Fly {
    /// A camera that starts at `pose`.
    pub fn new(pose: Transform, speed: f32) -> Self {
        Self { transform: pose, speed, up: Vec3::Y }
    }

    /// Looks to the right and down, in radians. It stops at looking straight up or down.
    pub fn turn(&mut self, radians: impl Into<Vec2>) {
        self.transform.rotation = turned(self.transform.rotation, self.up, radians.into());
    }

    /// Moves for `seconds`. `input` is to the right, up and ahead, each from -1 to 1; a diagonal is no faster.
    pub fn advance(&mut self, input: impl Into<Vec3>, seconds: f32) {
        let (input, Transform { position, rotation, .. }) = (input.into(), self.transform);
        let heading =
            rotation.normalize() * Vec3::new(input.x, 0.0, -input.z) + self.up.normalize_or(Vec3::Y) * input.y;
        self.transform.position = finite_or(position + heading.clamp_length_max(1.0) * self.speed * seconds, position);
    }
}

/// A camera that trails a moving subject, by the same path at any frame rate.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Follow {
    /// Where it wants to be, from the subject and turned with it.
    pub offset: Vec3,
    /// What it looks at, from the subject and turned with it. Default: the subject's origin.
    pub aim: Vec3,
    /// The seconds in which it halves its distance from where it wants to be; 0 keeps it there.
    pub half_life: f32,
    /// Where it wanted to be, and how far from there it was.
    last: Option<(Vec3, Vec3)>,
}

impl Follow {
    /// A camera that starts at `offset` from its subject.
    pub fn new(offset: impl Into<Vec3>, half_life: f32) -> Self {
        Self { offset: offset.into(), aim: Vec3::ZERO, half_life, last: None }
    }

    /// The camera's place, `seconds` after the last call. To ignore the subject's turning, pass [`Transform::at`].
    pub fn update(&mut self, subject: Transform, seconds: f32) -> Transform {
        let from_subject = |offset: Vec3| subject.position + subject.rotation.normalize() * offset;
        let goal = from_subject(self.offset);
        let (old_goal, old_lag) = self.last.unwrap_or((goal, Vec3::ZERO));
        let seconds = if is_amount(seconds) { seconds } else { 0.0 };
        let decay = if self.half_life > 0.0 { seconds * LN_2 / self.half_life } else { f32::INFINITY };
        // The exact solution for a goal that moved steadily during the step. Easing towards where it ended up would
        // trail it by a distance that depends on the step.
        let left_behind = if decay > 0.0 { -(-decay).exp_m1() / decay } else { 1.0 };
        let lag = old_lag * (-decay).exp() - (goal - old_goal) * left_behind;
        if lag.is_finite() {
            self.last = Some((goal, lag));
        }
        let position = self.last.map_or(self.offset, |(goal, lag)| goal + lag);
        Transform::at(position).looking_at(from_subject(self.aim), Vec3::Y)
    }

    /// Makes the next update jump to its place, as after a teleport.
    pub fn reset(&mut self) {
        self.last = None;
    }
}

/// `rotation` after looking to the right about `up` and then down, but not past either pole.
fn turned(rotation: Quat, up: Vec3, radians: Vec2) -> Quat {
    let (unit, up) = (rotation.normalize(), up.normalize_or(Vec3::Y));
    let dip = (unit * Vec3::Z).dot(up).atan2((unit * Vec3::Y).dot(up));
    let step = (dip + radians.y).min(FRAC_PI_2.max(dip)).max((-FRAC_PI_2).min(dip)) - dip;
    if radians.is_finite() {
        Quat::from_axis_angle(up, -radians.x) * unit * Quat::from_rotation_x(-step)
    } else {
        rotation
    }
}

/// `length`, kept where `f32` can tell it from nothing at `place` and can still square it.
fn usable_length(length: f32, place: Vec3) -> f32 {
    length.max(place.abs().max_element() * 1e-5).max(0.0).clamp(1e-9, 1e15)
}

fn finite_or(value: Vec3, fallback: Vec3) -> Vec3 {
    if value.is_finite() { value } else { fallback }
}
