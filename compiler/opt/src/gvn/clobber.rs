//! Finds the latest point at which a location may have changed. Two loads that find the same one read the same bytes.

use crate::{
    analysis::alias::{Aliases, Location},
    editor::Editor,
};
use cranelift_entity::SecondaryMap;
use lockstep_ir::{Block, Value};
use rustc_hash::FxHashSet;

/// How many writes and edges one load looks back over.
const REACH: usize = 128;

/// A point that dominates the load.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Version {
    After(Value),
    AtStartOf(Block),
}

pub struct Writes(SecondaryMap<Block, Vec<Value>>);

impl Writes {
    pub fn new(editor: &Editor<'_>, aliases: &Aliases) -> Self {
        Self(aliases.select(editor, |footprint| !footprint.writes.is_nothing()))
    }

    pub fn of(&self, block: Block) -> &[Value] {
        &self.0[block]
    }

    /// The version after the first `count` writes of a block.
    ///
    /// The search may pass the definition of the location's base, above which offsets say nothing. That is harmless,
    /// since only what lies between two accesses with that base is relied on.
    pub fn version(
        &self,
        editor: &Editor<'_>,
        aliases: &Aliases,
        location: &Location,
        mut block: Block,
        mut count: usize,
    ) -> Version {
        let mut search = Search { editor, aliases, writes: self, location, reach: REACH };
        loop {
            if let Some(write) = search.last_clobber(&self.of(block)[..count]) {
                return Version::After(write);
            }
            match editor.dominators.immediate(block) {
                Some(above) if search.is_clear_between(above, block) => (block, count) = (above, self.of(above).len()),
                _ => return Version::AtStartOf(block),
            }
        }
    }
}

struct Search<'a> {
    editor: &'a Editor<'a>,
    aliases: &'a Aliases,
    writes: &'a Writes,
    location: &'a Location,
    reach: usize,
}

impl Search<'_> {
    fn gives_up(&mut self) -> bool {
        self.reach = self.reach.saturating_sub(1);
        self.reach == 0
    }

    fn last_clobber(&mut self, writes: &[Value]) -> Option<Value> {
        let mut latest_first = writes.iter().rev().copied();
        latest_first
            .find(|&it| self.gives_up() || self.aliases.footprint(self.editor, it).writes.may_overlap(self.location))
    }

    /// Whether nothing changes the location on the paths from the end of a block's dominator to its start.
    fn is_clear_between(&mut self, dominator: Block, block: Block) -> bool {
        let (dominators, writes) = (&self.editor.dominators, self.writes);
        let (mut pending, mut seen) = (vec![block], FxHashSet::from_iter([dominator]));
        while let Some(later) = pending.pop() {
            for &earlier in dominators.predecessors(later) {
                if self.gives_up() {
                    return false;
                }
                if dominators.is_reachable(earlier) && seen.insert(earlier) {
                    if self.last_clobber(writes.of(earlier)).is_some() {
                        return false;
                    }
                    pending.push(earlier);
                }
            }
        }
        true
    }
}
