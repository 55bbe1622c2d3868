//! Sets of layers.

use std::ops::{BitAnd, BitOr, Not, Sub};

/// A set of a scene's 64 layers. Get one from [`Scene::layer`](crate::Scene::layer), and combine them with `|`, `&`,
/// `-` and `!`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layers(pub(crate) u64);

impl Layers {
    /// No layer.
    pub const NONE: Self = Self(0);
    /// The layer named `"default"`.
    pub const DEFAULT: Self = Self(1);
    /// Every layer, also those that are named later.
    pub const ALL: Self = Self(u64::MAX);

    /// Whether the two sets share a layer.
    #[inline]
    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Layers {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Layers {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Layers {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self & !other
    }
}

impl Not for Layers {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0)
    }
}
