//! Clips, and the curves through their keys.

use std::sync::Arc;

use glam::{Quat, Vec3, Vec4};

use crate::{SceneError, Transform, error::require};

/// What a [`Channel`] changes on its node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Property {
    /// The position: three numbers.
    Position,
    /// The rotation: a quaternion's x, y, z and w.
    Rotation,
    /// The scale: three numbers.
    Scale,
    /// The [morph weights](crate::Node::morph_weights): one number for each target.
    MorphWeights,
}

/// How a [`Channel`] gets from one key to the next, as glTF defines it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    /// Each value holds until the next key.
    Step,
    /// At an even pace; rotations take the shorter way round.
    Linear,
    /// Along a Hermite spline. A key holds three values: the slope before it, its own, and the slope after it. Slopes
    /// are per second.
    CubicSpline,
}

/// The keys of one property of one node. Before the first key and after the last, their values hold.
#[derive(Clone, Debug, PartialEq)]
pub struct Channel {
    pub(super) target: usize,
    pub(super) property: Property,
    interpolation: Interpolation,
    times: Vec<f32>,
    values: Vec<f32>,
}

impl Channel {
    /// A channel for the node at place `target` in an [`Animator`](crate::Animator)'s list. `times` are in seconds, and
    /// `values` holds the numbers of one key after another.
    pub fn new(
        target: usize,
        property: Property,
        interpolation: Interpolation,
        times: Vec<f32>,
        values: Vec<f32>,
    ) -> Self {
        Self { target, property, interpolation, times, values }
    }

    /// A linear channel from pairs of a time and a position.
    pub fn positions<V: Into<Vec3>>(target: usize, keys: impl IntoIterator<Item = (f32, V)>) -> Self {
        Self::linear(target, Property::Position, keys, |position| position.into().to_array())
    }

    /// A linear channel from pairs of a time and a rotation.
    pub fn rotations(target: usize, keys: impl IntoIterator<Item = (f32, Quat)>) -> Self {
        Self::linear(target, Property::Rotation, keys, |rotation| rotation.to_array())
    }

    /// A linear channel from pairs of a time and a scale.
    pub fn scales<V: Into<Vec3>>(target: usize, keys: impl IntoIterator<Item = (f32, V)>) -> Self {
        Self { property: Property::Scale, ..Self::positions(target, keys) }
    }

    /// A linear channel from pairs of a time and the weights of `N` morph targets.
    pub fn morph_weights<const N: usize>(target: usize, keys: impl IntoIterator<Item = (f32, [f32; N])>) -> Self {
        Self::linear(target, Property::MorphWeights, keys, |weights| weights)
    }

    /// With its values read for another interpolation.
    pub fn interpolated(self, interpolation: Interpolation) -> Self {
        Self { interpolation, ..self }
    }

    fn linear<V, const N: usize>(
        target: usize,
        property: Property,
        keys: impl IntoIterator<Item = (f32, V)>,
        numbers: impl Fn(V) -> [f32; N],
    ) -> Self {
        let (times, values): (_, Vec<_>) = keys.into_iter().map(|(time, value)| (time, numbers(value))).unzip();
        Self::new(target, property, Interpolation::Linear, times, values.into_flattened())
    }

    fn values_per_key(&self) -> usize {
        if self.interpolation == Interpolation::CubicSpline { 3 } else { 1 }
    }

    /// The numbers in one value.
    pub(super) fn width(&self) -> usize {
        match self.property {
            Property::Position | Property::Scale => 3,
            Property::Rotation => 4,
            Property::MorphWeights => (self.values.len() / (self.times.len() * self.values_per_key())).max(1),
        }
    }

    fn validate(&self) -> Result<(), SceneError> {
        let Self { times, values, .. } = self;
        require(!times.is_empty(), "Channel::times", "must hold a key")?;
        let is_ordered = times.iter().all(|time| time.is_finite()) && times.is_sorted();
        require(is_ordered, "Channel::times", "must be finite and in order")?;
        let (given, needed) = (values.len(), times.len() * self.values_per_key() * self.width());
        require(given == needed, "Channel::values", format_args!("holds {given} numbers, not {needed}"))?;
        require(values.iter().all(|value| value.is_finite()), "Channel::values", "must be finite")?;
        let is_rotation = |key| Vec4::from_slice(self.value(key, 4)).try_normalize().is_some();
        let are_rotations = self.property != Property::Rotation || (0..times.len()).all(is_rotation);
        require(are_rotations, "Channel::values", "must hold no rotation of length 0")
    }

    /// A key's own value, without its slopes.
    fn value(&self, key: usize, width: usize) -> &[f32] {
        let each = self.values_per_key();
        &self.values[(key * each + each / 2) * width..][..width]
    }

    /// Sets its property in `pose`, which has room for its morph weights.
    fn sample(&self, time: f32, pose: &mut LocalPose) {
        let passed = self.times.partition_point(|&key| key <= time);
        let (key, next, width) = (passed.saturating_sub(1), passed.min(self.times.len() - 1), self.width());
        let (from, to) = (self.value(key, width), self.value(next, width));
        let span = self.times[next] - self.times[key];
        let t = if key == next { 0.0 } else { (time - self.times[key]) / span };
        let number = |i: usize| match self.interpolation {
            Interpolation::Step => from[i],
            Interpolation::Linear => from[i] + (to[i] - from[i]) * t,
            Interpolation::CubicSpline => {
                let (leaving, arriving) = (self.values[(3 * key + 2) * width + i], self.values[3 * next * width + i]);
                let bulge = span * t * (1.0 - t) * ((1.0 - t) * leaving - t * arriving);
                from[i] + (to[i] - from[i]) * t * t * (3.0 - 2.0 * t) + bulge
            }
        };
        let unit = |numbers: &[f32]| Quat::from_slice(numbers).normalize();
        let LocalPose { transform, morph_weights } = pose;
        match self.property {
            Property::Position => transform.position = std::array::from_fn(number).into(),
            Property::Scale => transform.scale = std::array::from_fn(number).into(),
            Property::Rotation if self.interpolation == Interpolation::Linear => {
                transform.rotation = unit(from).slerp(unit(to), t);
            }
            Property::Rotation => {
                let rotation = Vec4::from_array(std::array::from_fn(number)).try_normalize();
                transform.rotation = rotation.map_or_else(|| unit(from), Quat::from_vec4);
            }
            Property::MorphWeights => {
                morph_weights.iter_mut().zip(0..width).for_each(|(weight, i)| *weight = number(i));
            }
        }
    }
}

/// What channels can change on one node.
#[derive(Clone, Debug, Default)]
pub(super) struct LocalPose {
    pub(super) transform: Transform,
    pub(super) morph_weights: Vec<f32>,
}

/// A named set of channels. Clones share their keys, so any number of [`Animator`](crate::Animator)s can play one clip.
#[derive(Clone, Debug, PartialEq)]
pub struct Clip(Arc<Keys>);

#[derive(Debug, PartialEq)]
struct Keys {
    name: String,
    duration: f32,
    channels: Vec<Channel>,
}

impl Clip {
    /// A clip that lasts from 0 to its last key. Where two channels set the same thing, the later one counts.
    pub fn new(name: impl Into<String>, channels: impl IntoIterator<Item = Channel>) -> Result<Self, SceneError> {
        let channels = Vec::from_iter(channels);
        channels.iter().try_for_each(Channel::validate)?;
        let duration = channels.iter().filter_map(|channel| channel.times.last().copied()).fold(0.0, f32::max);
        Ok(Self(Arc::new(Keys { name: name.into(), duration, channels })))
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Its length in seconds.
    pub fn duration(&self) -> f32 {
        self.0.duration
    }

    pub(super) fn channels(&self) -> &[Channel] {
        &self.0.channels
    }

    /// Writes the values at `time` into the poses of its targets.
    pub(super) fn sample(&self, time: f32, poses: &mut [LocalPose]) {
        self.channels().iter().for_each(|channel| channel.sample(time, &mut poses[channel.target]));
    }
}
