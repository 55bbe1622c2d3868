//! From an animation to a [`Clip`].

use manyview_scene::{Channel, Clip, Interpolation, Property};

use crate::{
    accessor::{Accessor, Document},
    error::{Result, Within, follow, require},
    json,
    options::Budget,
    plan::Spot,
};

/// An animation whose accessors are open and paid for.
pub(crate) struct Animation<'a> {
    name: &'a str,
    tracks: Vec<Track<'a>>,
}

#[derive(Clone, Copy)]
struct Track<'a> {
    target: usize,
    property: Property,
    interpolation: Interpolation,
    times: Accessor<'a>,
    values: Accessor<'a>,
}

impl<'a> Animation<'a> {
    /// `spots` tells where each of the file's nodes went.
    pub(crate) fn open(
        document: Document<'a>,
        given: &'a json::Animation,
        spots: &[Option<Spot>],
        budget: &mut Budget,
    ) -> Result<Self> {
        let mut animation = Self { name: &given.name, tracks: Vec::new() };
        for (index, channel) in given.channels.iter().enumerate() {
            let added = animation.add(document, channel, &given.samplers, spots, budget);
            added.within(format_args!("channels[{index}]"))?;
        }
        Ok(animation)
    }

    /// Passes over a channel whose target is not in the scene, or is for an extension to name.
    fn add(
        &mut self,
        document: Document<'a>,
        channel: &json::Channel,
        curves: &[json::Curve],
        spots: &[Option<Spot>],
        budget: &mut Budget,
    ) -> Result<()> {
        let Some(node) = channel.target.node else { return Ok(()) };
        let Some(spot) = follow(spots, "nodes", node, Ok)? else { return Ok(()) };
        let itself = spot.place..spot.place + 1;
        let (property, kind, width, targets) = match channel.target.path.as_str() {
            "translation" => (Property::Position, "VEC3", 1, itself),
            "rotation" => (Property::Rotation, "VEC4", 1, itself),
            "scale" => (Property::Scale, "VEC3", 1, itself),
            "weights" if spot.morphs > 0 => (Property::MorphWeights, "SCALAR", spot.morphs, spot.drawing.clone()),
            _ => return Ok(()),
        };
        follow(curves, "samplers", channel.sampler, |curve| {
            let (interpolation, each) = match curve.interpolation.as_deref() {
                None | Some("LINEAR") => (Interpolation::Linear, width),
                Some("STEP") => (Interpolation::Step, width),
                Some("CUBICSPLINE") => (Interpolation::CubicSpline, 3 * width),
                Some(other) => return Err(format!("has the unknown interpolation {other:?}").into()),
            };
            let (times, values) =
                (document.accessor(curve.input, &["SCALAR"])?, document.accessor(curve.output, &[kind])?);
            let (given, needed) = (values.count, times.count.saturating_mul(each));
            require(given == needed, format_args!("has {given} values, but its keys need {needed}"))?;
            for target in targets {
                budget.expand(1, size_of::<Track>() + size_of::<Channel>())?;
                [times, values].iter().try_for_each(|keys| budget.expand(keys.work(usize::MAX), keys.width * 4))?;
                self.tracks.push(Track { target, property, interpolation, times, values });
            }
            Ok(())
        })
    }

    pub(crate) fn decode(&self) -> Result<Clip> {
        let channel = |&Track { target, property, interpolation, times, values }: &Track| {
            Ok(Channel::new(target, property, interpolation, times.numbers()?, values.numbers()?))
        };
        Ok(Clip::new(self.name, self.tracks.iter().map(channel).collect::<Result<Vec<_>>>()?)?)
    }
}
