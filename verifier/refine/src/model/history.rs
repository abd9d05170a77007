//! What has happened to some state on each path. Paths share their common past.

use lockstep_bits::Word;
use std::collections::{BTreeMap, BTreeSet};

/// A point in a [`History`]. The default is its start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Moment(usize);

enum Node<W, E> {
    Start,
    After(Moment, E),
    Merge(W, Moment, Moment),
}

pub(super) struct History<W, E> {
    nodes: Vec<Node<W, E>>,
}

/// What an entry did to the cells in question.
pub(super) enum Influence<T> {
    None,
    /// It decided them all, so nothing earlier matters.
    Total(T),
    Partial,
}

impl<W, E> Default for History<W, E> {
    fn default() -> Self {
        Self { nodes: vec![Node::Start] }
    }
}

impl<W: Word, E> History<W, E> {
    pub fn after(&mut self, moment: Moment, entry: E) -> Moment {
        self.push(Node::After(moment, entry))
    }

    pub fn merge(&mut self, condition: &W, then: Moment, otherwise: Moment) -> Moment {
        if then == otherwise { then } else { self.push(Node::Merge(condition.clone(), then, otherwise)) }
    }

    /// The entry that leads to `moment`, and the moment before it.
    pub fn last(&self, moment: Moment) -> Option<(Moment, &E)> {
        if let Node::After(earlier, entry) = &self.nodes[moment.0] { Some((*earlier, entry)) } else { None }
    }

    /// Whether two moments are seen to have the same past. `known` has pairs that do, and gains those that are found.
    pub fn is_alike(
        &self,
        other: &Self,
        moments: [Moment; 2],
        known: &mut BTreeSet<[Moment; 2]>,
        same: impl Fn(&E, &E) -> bool,
    ) -> bool {
        let (mut pending, mut seen) = (vec![moments], BTreeSet::new());
        while let Some(pair @ [ours, theirs]) = pending.pop() {
            match (&self.nodes[ours.0], &other.nodes[theirs.0]) {
                _ if known.contains(&pair) || !seen.insert(pair) => {}
                (Node::Start, Node::Start) => {}
                (Node::After(a, old), Node::After(b, new)) if same(old, new) => pending.push([*a, *b]),
                (Node::Merge(old, a, b), Node::Merge(new, c, d)) if old == new => pending.extend([[*a, *c], [*b, *d]]),
                (Node::Merge(old, a, b), Node::Merge(new, c, d)) if *old == new.not() => {
                    pending.extend([[*a, *d], [*b, *c]]);
                }
                _ => return false,
            }
        }
        known.extend(seen);
        true
    }

    fn push(&mut self, node: Node<W, E>) -> Moment {
        self.nodes.push(node);
        Moment(self.nodes.len() - 1)
    }

    /// The entries that lead to `moment`, newest first, going no further back than those that `is_last` accepts.
    pub fn recent(&self, moment: Moment, is_last: impl Fn(&E) -> bool) -> Vec<&E> {
        let entry =
            |moment: &Moment| if let Node::After(_, entry) = &self.nodes[moment.0] { Some(entry) } else { None };
        self.walk(moment, |entry| if is_last(entry) { Influence::Total(()) } else { Influence::None })
            .iter()
            .filter_map(|(moment, _)| entry(moment))
            .collect()
    }

    fn walk<T>(&self, moment: Moment, mut influence: impl FnMut(&E) -> Influence<T>) -> Vec<(Moment, Influence<T>)> {
        let (mut pending, mut visited) = (BTreeSet::from([moment]), Vec::new());
        while let Some(moment) = pending.pop_last() {
            let mut found = Influence::None;
            match &self.nodes[moment.0] {
                Node::Start => {}
                Node::Merge(_, then, otherwise) => pending.extend([*then, *otherwise]),
                Node::After(earlier, entry) => {
                    found = influence(entry);
                    pending.extend((!matches!(found, Influence::Total(_))).then_some(*earlier));
                }
            }
            visited.push((moment, found));
        }
        visited
    }

    /// As [`Self::value`] in a history without merges, where only the entries in these ascending lists can matter.
    pub fn value_among<T>(
        &self,
        mut last: Moment,
        lists: Vec<&[Moment]>,
        initial: impl Fn() -> T,
        influence: impl Fn(&E) -> Influence<T>,
        apply: impl Fn(&E, &T) -> T,
    ) -> T {
        let mut partial = Vec::new();
        let base = loop {
            let newest = lists.iter().filter_map(|list| list[..list.partition_point(|it| *it <= last)].last()).max();
            let Some(Node::After(earlier, entry)) = newest.map(|moment| &self.nodes[moment.0]) else { break initial() };
            match influence(entry) {
                Influence::Total(value) => break value,
                Influence::Partial => partial.push(entry),
                Influence::None => {}
            }
            last = *earlier;
        };
        partial.into_iter().rev().fold(base, |before, entry| apply(entry, &before))
    }

    /// The value of some cells at `moment`. `apply` gives their value after an entry with a partial influence.
    pub fn value<T: Clone>(
        &self,
        moment: Moment,
        initial: impl Fn() -> T,
        influence: impl FnMut(&E) -> Influence<T>,
        apply: impl Fn(&E, &T) -> T,
        select: impl Fn(&W, &T, &T) -> T,
    ) -> T {
        let mut values: BTreeMap<Moment, std::rc::Rc<T>> = BTreeMap::new();
        for (moment, influence) in self.walk(moment, influence).into_iter().rev() {
            let value = match (&self.nodes[moment.0], influence) {
                (_, Influence::Total(value)) => value.into(),
                (Node::Start, _) => initial().into(),
                (Node::After(earlier, _), Influence::None) => values[earlier].clone(),
                (Node::After(earlier, entry), Influence::Partial) => apply(entry, &values[earlier]).into(),
                (Node::Merge(_, a, b), _) if std::rc::Rc::ptr_eq(&values[a], &values[b]) => values[a].clone(),
                (Node::Merge(condition, a, b), _) => select(condition, &values[a], &values[b]).into(),
            };
            values.insert(moment, value);
        }
        (*values[&moment]).clone()
    }
}
