//! The order in which targets are drawn: each after those that it samples.
//!
//! Targets that sample each other form one strongly connected component, and see each other's previous pictures.
//! Tarjan's algorithm finds the components, and emits them in the order that is needed.

const UNSEEN: u32 = u32::MAX;

#[derive(Default)]
pub(crate) struct TargetOrder {
    /// Who samples whom, to be filled in before [`Self::sort`].
    pub(crate) edges: Vec<(u32, u32)>,
    pub(crate) sequence: Vec<u32>,
    marks: Vec<Mark>,
    open: Vec<u32>,
    /// The path of the search: each target, and its next edge.
    path: Vec<(u32, usize)>,
}

#[derive(Clone, Copy)]
struct Mark {
    entered: u32,
    lowest: u32,
    component: u32,
}

impl TargetOrder {
    pub(crate) fn sort(&mut self, targets: u32) {
        self.edges.sort_unstable();
        self.edges.dedup();
        self.sequence.clear();
        self.marks.clear();
        self.marks.resize(targets as usize, Mark { entered: UNSEEN, lowest: UNSEEN, component: UNSEEN });
        for start in 0..targets {
            if self.marks[start as usize].entered == UNSEEN {
                self.enter(start);
            }
            while let Some(&(from, edge)) = self.path.last() {
                match self
                    .edges
                    .get(edge)
                    .filter(|edge| edge.0 == from)
                    .map(|edge| (edge.1, self.marks[edge.1 as usize]))
                {
                    Some((to, mark)) if mark.entered == UNSEEN => self.enter(to),
                    Some((_, mark)) => {
                        let lowest = &mut self.marks[from as usize].lowest;
                        *lowest = if mark.component == UNSEEN { mark.lowest.min(*lowest) } else { *lowest };
                        self.path.last_mut().into_iter().for_each(|step| step.1 += 1);
                    }
                    None => self.leave(from),
                }
            }
        }
    }

    /// Whether two targets sample each other, directly or not, or are the same.
    pub(crate) fn in_cycle(&self, a: u32, b: u32) -> bool {
        self.marks[a as usize].component == self.marks[b as usize].component
    }

    fn enter(&mut self, target: u32) {
        let entered = (self.open.len() + self.sequence.len()) as u32;
        self.marks[target as usize] = Mark { entered, lowest: entered, component: UNSEEN };
        self.open.push(target);
        self.path.push((target, self.edges.partition_point(|edge| edge.0 < target)));
    }

    fn leave(&mut self, target: u32) {
        self.path.pop();
        let mark = self.marks[target as usize];
        while mark.lowest == mark.entered && self.marks[target as usize].component == UNSEEN {
            let member = self.open.pop().unwrap_or(target);
            self.marks[member as usize].component = target;
            self.sequence.push(member);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_target_follows_what_it_samples_unless_that_samples_it() {
        let (mut rng, mut order) = (fastrand::Rng::with_seed(3), TargetOrder::default());
        for _ in 0..300 {
            order.edges = (0..rng.usize(..14)).map(|_| (rng.u32(..8), rng.u32(..8))).collect();
            order.sort(8);
            let mut reaches: [u32; 8] = std::array::from_fn(|target| 1 << target);
            (0..8).flat_map(|_| &order.edges).for_each(|&(a, b)| reaches[a as usize] |= reaches[b as usize]);
            let place = |target| order.sequence.iter().position(|&known| known == target).unwrap();
            for &(from, to) in &order.edges {
                assert_eq!(order.in_cycle(from, to), reaches[to as usize] >> from & 1 == 1);
                assert!(order.in_cycle(from, to) || place(to) < place(from));
            }
            assert_eq!(order.sequence.len(), 8);
        }
    }
}
