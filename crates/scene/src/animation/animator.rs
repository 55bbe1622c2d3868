//! Playing clips on nodes.
//!
//! A fade mixes two poses. When another fade interrupts it, the mix of that moment is held and faded from. Keeping
//! every interrupted clip running instead would make a frame's cost grow with each change of mind.

use super::{Clip, Playback, Property, clip::LocalPose};
use crate::{
    NodeId, Scene, SceneError, Transform,
    error::{is_amount, require},
};

/// Plays [`Clip`]s on a list of nodes, in which each channel names a place.
///
/// It sets only what the playing clips have channels for, so the rest is yours to change. What a new clip lacks goes
/// back to the *rest pose*, which the nodes had when the animator was made.
///
/// ```
/// # use manyview_scene::*;
/// let mut scene = Scene::new();
/// let lift = scene.add(Node::group())?;
/// let rise = Clip::new("rise", [Channel::positions(0, [(0.0, [0.0; 3]), (2.0, [0.0, 8.0, 0.0])])])?;
///
/// let mut animator = Animator::new(&scene, [lift])?;
/// animator.play(Playback::once(rise))?;
/// animator.advance(&mut scene, 0.5)?;
/// assert_eq!(scene.node(lift).unwrap().transform.position.y, 2.0);
/// # Ok::<(), SceneError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Animator {
    clips: Vec<Clip>,
    current: Option<Playback>,
    fade: Option<Fade>,

    // Columns, with a row for each node.
    nodes: Vec<NodeId>,
    rest: Vec<LocalPose>,
    /// The pose that a fade leaves.
    from: Vec<LocalPose>,
    shown: Vec<LocalPose>,
    /// The [`bit`]s of the properties that are set.
    driven: Vec<u8>,

    /// The rows in which something is driven.
    active: Vec<usize>,
    /// Whether more may be driven than the current clip needs.
    has_leftovers: bool,
}

#[derive(Clone, Debug)]
struct Fade {
    /// The clip that fades out. Without one, [`Animator::from`] stands still.
    leaving: Option<Playback>,
    elapsed: f32,
    seconds: f32,
}

fn bit(property: Property) -> u8 {
    1 << property as u8
}

const SECONDS_RULE: &str = "takes seconds that are finite and not negative";

impl Animator {
    /// An animator for `nodes`, with nothing playing.
    pub fn new(scene: &Scene, nodes: impl IntoIterator<Item = NodeId>) -> Result<Self, SceneError> {
        let nodes = Vec::from_iter(nodes);
        let pose = |&id| {
            let node = scene.node(id).ok_or(SceneError::Stale("node"))?;
            Ok(LocalPose { transform: node.transform, morph_weights: node.morph_weights.clone() })
        };
        let rest: Vec<_> = nodes.iter().map(pose).collect::<Result<_, _>>()?;
        Ok(Self {
            driven: vec![0; nodes.len()],
            from: rest.clone(),
            shown: rest.clone(),
            rest,
            nodes,
            ..Self::default()
        })
    }

    /// With these clips at hand for [`clip`](Self::clip). Any others can be played too.
    pub fn with_clips(self, clips: impl IntoIterator<Item = Clip>) -> Self {
        Self { clips: Vec::from_iter(clips), ..self }
    }

    /// The clips at hand.
    pub fn clips(&self) -> &[Clip] {
        &self.clips
    }

    /// The first clip at hand with this name.
    pub fn clip(&self, name: &str) -> Option<Clip> {
        self.clips.iter().find(|clip| clip.name() == name).cloned()
    }

    /// What is playing or fading in.
    pub fn playback(&self) -> Option<&Playback> {
        self.current.as_ref()
    }

    /// Cuts to a clip. Like every change, this shows at the next [`advance`](Self::advance).
    pub fn play(&mut self, playback: impl Into<Playback>) -> Result<(), SceneError> {
        self.cross_fade(playback, 0.0)
    }

    /// Fades to a clip over `seconds`, from whatever is showing.
    pub fn cross_fade(&mut self, playback: impl Into<Playback>, seconds: f32) -> Result<(), SceneError> {
        let mut playback = checked(playback.into())?;
        if playback.speed < 0.0 && playback.is_finished() {
            playback.time = playback.clip.duration();
        }
        let (highest, nodes) = (playback.clip.channels().iter().map(|channel| channel.target).max(), self.nodes.len());
        let rule = format_args!("is {}, but the animator has {nodes} nodes", highest.unwrap_or(0));
        require(highest < Some(nodes), "Channel::target", rule)?;
        self.switch(Some(playback), seconds, "Animator::cross_fade")
    }

    /// Fades to the rest pose over `seconds`, which may be 0.
    pub fn stop(&mut self, seconds: f32) -> Result<(), SceneError> {
        self.switch(None, seconds, "Animator::stop")
    }

    /// Jumps to a time in the current clip, if there is one.
    pub fn seek(&mut self, time: f32) -> Result<(), SceneError> {
        self.adjust(|playback| playback.starting_at(time))
    }

    /// Changes the speed of the current clip, if there is one; 0 pauses it.
    pub fn set_speed(&mut self, speed: f32) -> Result<(), SceneError> {
        self.adjust(|playback| playback.at_speed(speed))
    }

    /// Lets `seconds` pass, and poses the nodes. Removed ones are passed over, and those that keep their pose are not
    /// marked as changed. This does not allocate in a steady frame.
    pub fn advance(&mut self, scene: &mut Scene, seconds: f32) -> Result<(), SceneError> {
        require(is_amount(seconds), "Animator::advance", SECONDS_RULE)?;
        self.fade.take_if(|fade| {
            fade.elapsed += seconds;
            fade.elapsed >= fade.seconds
        });
        let leaving = self.fade.as_mut().and_then(|fade| fade.leaving.as_mut());
        self.current.iter_mut().chain(leaving).for_each(|playback| playback.advance(seconds));
        self.mix();
        self.active.iter().try_for_each(|&row| self.show(row, scene))?;
        if self.fade.is_none() && std::mem::take(&mut self.has_leftovers) {
            self.active.drain(..).for_each(|row| self.driven[row] = 0);
            self.drive_current();
        }
        Ok(())
    }

    fn adjust(&mut self, change: impl FnOnce(Playback) -> Playback) -> Result<(), SceneError> {
        self.current = self.current.clone().map(change).map(checked).transpose()?;
        Ok(())
    }

    fn switch(&mut self, next: Option<Playback>, seconds: f32, caller: &'static str) -> Result<(), SceneError> {
        require(is_amount(seconds), caller, SECONDS_RULE)?;
        self.mix();
        reset(&mut self.from, &self.shown, &self.active);
        let leaving = std::mem::replace(&mut self.current, next).filter(|_| self.fade.is_none());
        self.fade = (seconds > 0.0).then_some(Fade { leaving, elapsed: 0.0, seconds });
        self.has_leftovers = true;
        self.drive_current();
        Ok(())
    }

    /// Adds the current clip's channels to what is driven.
    fn drive_current(&mut self) {
        for channel in self.current.iter().flat_map(|playback| playback.clip.channels()) {
            let row = channel.target;
            if channel.property == Property::MorphWeights && self.rest[row].morph_weights.len() < channel.width() {
                for poses in [&mut self.rest, &mut self.from, &mut self.shown] {
                    poses[row].morph_weights.resize(channel.width(), 0.0);
                }
            }
            if self.driven[row] == 0 {
                self.active.push(row);
                reset(&mut self.from, &self.rest, &[row]);
            }
            self.driven[row] |= bit(channel.property);
        }
    }

    /// Works out `shown` for the present moment.
    fn mix(&mut self) {
        reset(&mut self.shown, &self.rest, &self.active);
        if let Some(current) = &self.current {
            current.clip.sample(current.time, &mut self.shown);
        }
        let Some(fade) = &self.fade else { return };
        if let Some(leaving) = &fade.leaving {
            reset(&mut self.from, &self.rest, &self.active);
            leaving.clip.sample(leaving.time, &mut self.from);
        }
        let t = fade.elapsed / fade.seconds;
        for &row in &self.active {
            let (from, to) = (&self.from[row].transform, &mut self.shown[row].transform);
            to.position = from.position.lerp(to.position, t);
            to.rotation = from.rotation.normalize().slerp(to.rotation.normalize(), t);
            to.scale = from.scale.lerp(to.scale, t);
            let weights = self.shown[row].morph_weights.iter_mut().zip(&self.from[row].morph_weights);
            weights.for_each(|(to, from)| *to = from + (*to - from) * t);
        }
    }

    /// Gives a row's node the driven parts of its pose.
    fn show(&self, row: usize, scene: &mut Scene) -> Result<(), SceneError> {
        let (id, pose) = (self.nodes[row], &self.shown[row]);
        let Some(node) = scene.node(id) else { return Ok(()) };
        let drives = |property| self.driven[row] & bit(property) != 0;
        let source = |property| if drives(property) { &pose.transform } else { &node.transform };
        let transform = Transform {
            position: source(Property::Position).position,
            rotation: source(Property::Rotation).rotation,
            scale: source(Property::Scale).scale,
        };
        let morphs = drives(Property::MorphWeights) && node.morph_weights != pose.morph_weights;
        if transform != node.transform {
            scene.set_transform(id, transform)?;
        }
        if morphs { scene.set_morph_weights(id, &pose.morph_weights) } else { Ok(()) }
    }
}

fn checked(mut playback: Playback) -> Result<Playback, SceneError> {
    require(playback.time.is_finite(), "Playback::time", "must be finite")?;
    require(playback.speed.is_finite(), "Playback::speed", "must be finite")?;
    playback.advance(0.0);
    Ok(playback)
}

/// Copies some rows of a column, without allocating.
fn reset(poses: &mut [LocalPose], source: &[LocalPose], rows: &[usize]) {
    for &row in rows {
        poses[row].transform = source[row].transform;
        poses[row].morph_weights.copy_from_slice(&source[row].morph_weights);
    }
}
