//! A clip's own clock.

use super::Clip;

/// A clip, and how to play it. A [`Clip`] converts into one that loops.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Playback {
    /// The clip.
    pub clip: Clip,
    /// The place in the clip, in seconds.
    pub time: f32,
    /// The clip's seconds for each one that passes. Default: 1. A negative speed plays it backwards, from its end.
    pub speed: f32,
    /// Whether it starts over at its end, rather than hold its last pose.
    pub looping: bool,
}

impl From<Clip> for Playback {
    fn from(clip: Clip) -> Self {
        Self::looping(clip)
    }
}

impl Playback {
    /// Over and over.
    pub fn looping(clip: Clip) -> Self {
        Self { clip, time: 0.0, speed: 1.0, looping: true }
    }

    /// Once, and then holding its last pose.
    pub fn once(clip: Clip) -> Self {
        Self { looping: false, ..Self::looping(clip) }
    }

    /// At this speed.
    pub fn at_speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// From this many seconds into the clip.
    pub fn starting_at(self, time: f32) -> Self {
        Self { time, ..self }
    }

    /// Whether it plays once, and has reached the end that it runs towards.
    pub fn is_finished(&self) -> bool {
        !self.looping && if self.speed < 0.0 { self.time <= 0.0 } else { self.time >= self.clip.duration() }
    }

    /// Lets `seconds` pass, and brings the time back into the clip.
    pub(super) fn advance(&mut self, seconds: f32) {
        let time = f64::from(self.time) + f64::from(seconds) * f64::from(self.speed);
        let end = f64::from(self.clip.duration());
        self.time = if self.looping && end > 0.0 { time.rem_euclid(end) } else { time.clamp(0.0, end) } as f32;
    }
}
