//! Typed generational handles, and the storage behind them.
//!
//! A slot's generation is a stamp from one counter that all scenes share. A counter per slot, as in `slotmap`, would
//! not tell a handle of another scene from a live one, nor give the order of creation that breaks ties in drawing.

use std::{
    fmt,
    hash::{Hash, Hasher},
    marker::PhantomData,
    num::NonZeroU32,
    sync::atomic::{AtomicU32, Ordering},
};

use crate::{Material, Mesh, Node, Texture};

/// A handle to a [`Node`].
pub type NodeId = Id<Node>;
/// A handle to a [`Mesh`].
pub type MeshId = Id<Mesh>;
/// A handle to a [`Material`].
pub type MaterialId = Id<Material>;
/// A handle to a [`Texture`].
pub type TextureId = Id<Texture>;

/// A handle to something in a [`Scene`](crate::Scene). It goes stale when that is removed, even if its slot is used
/// again, and it is stale in every other scene.
pub struct Id<T> {
    pub(crate) index: u32,
    pub(crate) stamp: NonZeroU32,
    kind: PhantomData<fn() -> T>,
}

impl<T> Id<T> {
    /// The handle's slot: small, and unique among the live handles of its type in its scene.
    #[inline]
    pub fn index(self) -> usize {
        self.index as usize
    }

    /// A number that grows with the order of creation, until it wraps.
    #[inline]
    pub fn serial(self) -> u32 {
        self.stamp.get()
    }
}

impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Id<T> {}

impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        (self.index, self.stamp) == (other.index, other.stamp)
    }
}

impl<T> Eq for Id<T> {}

impl<T> Hash for Id<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.index.hash(state);
    }
}

impl<T> fmt::Debug for Id<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}v{}", self.index, self.stamp)
    }
}

/// Hands out handles; their values live in columns that the owner indexes by [`Id::index`].
pub(crate) struct Slots<T> {
    stamps: Vec<Option<NonZeroU32>>,
    free: Vec<u32>,
    kind: PhantomData<fn() -> T>,
}

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self { stamps: Vec::new(), free: Vec::new(), kind: PhantomData }
    }
}

impl<T> Slots<T> {
    pub(crate) fn allocate(&mut self) -> Id<T> {
        static NEXT: AtomicU32 = AtomicU32::new(1);
        let stamp = NonZeroU32::new(NEXT.fetch_add(1, Ordering::Relaxed)).unwrap_or(NonZeroU32::MAX);
        let index = self.free.pop().unwrap_or(self.stamps.len() as u32);
        put(&mut self.stamps, index as usize, Some(stamp));
        Id { index, stamp, kind: PhantomData }
    }

    pub(crate) fn release(&mut self, index: u32) {
        self.stamps[index as usize] = None;
        self.free.push(index);
    }

    #[inline]
    pub(crate) fn contains(&self, id: Id<T>) -> bool {
        self.stamps.get(id.index()) == Some(&Some(id.stamp))
    }

    /// The live handle of a slot.
    #[inline]
    pub(crate) fn at(&self, index: u32) -> Option<Id<T>> {
        Some(Id { index, stamp: (*self.stamps.get(index as usize)?)?, kind: PhantomData })
    }

    pub(crate) fn len(&self) -> usize {
        self.stamps.len() - self.free.len()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Id<T>> + '_ {
        (0..self.stamps.len() as u32).filter_map(|index| self.at(index))
    }
}

/// Stores `value` in a column at `index`, which is at most its length.
pub(crate) fn put<V>(column: &mut Vec<V>, index: usize, value: V) {
    match column.get_mut(index) {
        Some(slot) => *slot = value,
        None => column.push(value),
    }
}

/// [`Slots`] with a single column of `V`.
pub(crate) struct Pool<T, V> {
    slots: Slots<T>,
    values: Vec<Option<V>>,
}

impl<T, V> Default for Pool<T, V> {
    fn default() -> Self {
        Self { slots: Slots::default(), values: Vec::new() }
    }
}

impl<T, V> Pool<T, V> {
    pub(crate) fn insert(&mut self, value: V) -> Id<T> {
        let id = self.slots.allocate();
        put(&mut self.values, id.index(), Some(value));
        id
    }

    pub(crate) fn remove(&mut self, id: Id<T>) -> Option<V> {
        self.slots.contains(id).then(|| self.slots.release(id.index))?;
        self.values[id.index()].take()
    }

    #[inline]
    pub(crate) fn get(&self, id: Id<T>) -> Option<&V> {
        if self.slots.contains(id) { self.values[id.index()].as_ref() } else { None }
    }

    pub(crate) fn get_mut(&mut self, id: Id<T>) -> Option<&mut V> {
        if self.slots.contains(id) { self.values[id.index()].as_mut() } else { None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_handle_is_stale_after_removal_and_in_another_pool() {
        let (mut pool, mut other) = (Pool::<(), _>::default(), Pool::<(), _>::default());
        let (first, foreign) = (pool.insert('a'), other.insert('z'));
        assert_eq!((pool.get(first), pool.get(foreign)), (Some(&'a'), None));
        assert_eq!((pool.remove(first), pool.remove(first)), (Some('a'), None));
        let second = pool.insert('b');
        assert_eq!(second.index(), first.index());
        assert_eq!((pool.get(first), pool.get(second)), (None, Some(&'b')));
    }
}
