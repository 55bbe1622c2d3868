//! Parent, child and sibling links between node slots. Nothing here recurses, so depth is limited only by memory.

use std::iter::successors;

use crate::handle::put;

const NONE: u32 = u32::MAX;

fn link(slot: u32) -> Option<u32> {
    (slot != NONE).then_some(slot)
}

/// The siblings of a family form a list; `previous` of the first is the last, so appending takes no search.
#[derive(Clone, Copy)]
struct Links {
    parent: u32,
    first_child: u32,
    previous: u32,
    next: u32,
}

#[derive(Default)]
pub(super) struct Hierarchy(Vec<Links>);

impl Hierarchy {
    /// Makes a new or reused slot a root without children.
    pub(super) fn reset(&mut self, node: u32) {
        put(&mut self.0, node as usize, Links { parent: NONE, first_child: NONE, previous: node, next: NONE });
    }

    #[inline]
    pub(super) fn parent(&self, node: u32) -> Option<u32> {
        link(self.0[node as usize].parent)
    }

    #[inline]
    pub(super) fn first_child(&self, node: u32) -> Option<u32> {
        link(self.0[node as usize].first_child)
    }

    pub(super) fn children(&self, node: u32) -> impl Iterator<Item = u32> + '_ {
        successors(self.first_child(node), |&child| link(self.0[child as usize].next))
    }

    /// `node`, and then each of its ancestors.
    pub(super) fn lineage(&self, node: u32) -> impl Iterator<Item = u32> + '_ {
        successors(Some(node), |&node| self.parent(node))
    }

    /// `root` and its descendants, each before its children.
    pub(super) fn subtree(&self, root: u32) -> impl Iterator<Item = u32> + '_ {
        successors(Some(root), move |&node| self.after(node, root))
    }

    /// What follows `node` in the subtree of `root`.
    #[inline]
    pub(super) fn after(&self, node: u32, root: u32) -> Option<u32> {
        let next_sibling = |node: u32| link(self.0[node as usize].next);
        self.first_child(node).or_else(|| self.lineage(node).take_while(|&node| node != root).find_map(next_sibling))
    }

    /// Whether `node` is `root` or one of its descendants.
    pub(super) fn is_within(&self, node: u32, root: u32) -> bool {
        // A descendant is fewer steps from `root` than the subtree has nodes, so the shorter walk decides.
        self.lineage(node).zip(self.subtree(root)).any(|(ancestor, _)| ancestor == root)
    }

    pub(super) fn set_parent(&mut self, node: u32, parent: Option<u32>) {
        let Links { parent: old, previous, next, .. } = self.0[node as usize];
        if let Some(old) = link(old) {
            let first = self.0[old as usize].first_child;
            self.0[link(next).unwrap_or(first) as usize].previous = previous;
            if first == node {
                self.0[old as usize].first_child = next;
            } else {
                self.0[previous as usize].next = next;
            }
        }
        let mut previous = node;
        if let Some(parent) = parent {
            match self.first_child(parent) {
                Some(first) => {
                    previous = std::mem::replace(&mut self.0[first as usize].previous, node);
                    self.0[previous as usize].next = node;
                }
                None => self.0[parent as usize].first_child = node,
            }
        }
        let links = &mut self.0[node as usize];
        (links.parent, links.previous, links.next) = (parent.unwrap_or(NONE), previous, NONE);
    }
}
