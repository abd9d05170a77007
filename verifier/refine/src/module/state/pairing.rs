//! Guessing which bytes of the source each new variable of the target stands for. A wrong guess only costs a proof.

use super::{
    Private,
    constant::steady_bytes,
    pieces::{cells, is_clearing},
    private, size,
    usage::{Access, Usages},
    variable,
};
use lockstep_ir::{GlobalId, Module, Name, Type};
use lockstep_opt::{Form, Origin};
use rustc_hash::{FxHashMap, FxHashSet};
use std::{cmp::Reverse, ops::Range};

/// Where its name says nothing, a variable is tried against each one without a twin, if there are at most so many.
const MAX_STRANGERS: usize = 64;

pub(super) struct Claim {
    pub by: GlobalId,
    pub bytes: Range<u64>,
    /// With the padding of the claimant's type.
    pub size: u64,
}

/// What hints call the variables that the steps so far have made.
#[derive(Default)]
pub(super) struct Homes {
    /// The variable of the input that each piece is from, and at what offset.
    pieces: FxHashMap<GlobalId, (Name, u64)>,
    /// By where in the input the pointer to it lay.
    blocks: FxHashMap<(Name, u64), GlobalId>,
}

impl Homes {
    fn of(&self, (id, name): (GlobalId, &Name)) -> (Name, u64) {
        self.pieces.get(&id).cloned().unwrap_or((name.clone(), 0))
    }

    pub fn add_piece(&mut self, piece: GlobalId, whole: (GlobalId, &Name), offset: u64) {
        let (name, start) = self.of(whole);
        self.pieces.insert(piece, (name, start + offset));
    }

    pub fn add_block(&mut self, block: GlobalId, pointer: (GlobalId, &Name)) {
        self.blocks.insert(self.of(pointer), block);
    }
}

/// A range of a variable of the source that no access crosses.
struct Cell<'u> {
    bytes: Range<u64>,
    accesses: Vec<&'u Access>,
    is_steady: bool,
}

fn cells_of<'u>(source: &Module, Private { id, usage }: Private<'u>) -> Vec<Cell<'u>> {
    let whole = || std::iter::once(0..size(source, id)).collect();
    let ranges: Vec<_> = cells(source, usage, []).unwrap_or_else(whole);
    let mut cells: Vec<_> =
        ranges.into_iter().map(|bytes| Cell { bytes, accesses: Vec::new(), is_steady: false }).collect();
    for access in usage.accesses.iter().filter(|access| !is_clearing(source, access)) {
        let index = cells.partition_point(|cell| access.span.is_some_and(|span| cell.bytes.end <= span.first));
        cells[index].accesses.push(access);
    }
    for cell in &mut cells {
        cell.is_steady = steady_bytes(source, id, cell.bytes.clone(), &cell.accesses).is_some();
    }
    cells
}

/// Which functions read and which write.
fn habits<'m, 'u>(module: &'m Module, accesses: impl IntoIterator<Item = &'u Access>) -> FxHashSet<(&'m str, bool)> {
    accesses.into_iter().map(|access| (&*module.globals[access.site.function].name, access.is_write())).collect()
}

/// By variable of the source.
pub(super) fn claims(
    [(source, before), (target, after)]: [(&Module, &Usages); 2],
    hints: &[Origin],
    homes: &Homes,
) -> FxHashMap<GlobalId, Vec<Claim>> {
    let without_twin = |module: &Module, usages, other: &Module, id: GlobalId| {
        private(usages, id)
            .filter(|_| other.global(&module.globals[id].name).is_none() && !variable(module, id).constant)
    };
    let strangers: Vec<_> = before.keys().filter_map(|&id| without_twin(source, before, target, id)).collect();
    let mut newcomers: Vec<_> = after.keys().filter_map(|&id| without_twin(target, after, source, id)).collect();
    newcomers.retain(|new| !new.usage.accesses.is_empty() && !new.is_never_written(target));
    newcomers.sort_by_key(|new| new.usage.accesses[0].site);
    let hints: FxHashMap<_, _> = hints.iter().map(|hint| (&hint.global, hint)).collect();
    let (mut claims, mut known_cells) = (FxHashMap::<_, Vec<Claim>>::default(), FxHashMap::default());
    for new in newcomers {
        let name = &target.globals[new.id].name;
        let hinted = hints.get(name).and_then(|hint| match hint.form {
            Form::Bytes | Form::Flag => Some((source.global(&hint.source)?, hint.offset)),
            _ => Some((*homes.blocks.get(&(hint.source.clone(), hint.pointer_offset))?, hint.offset)),
        });
        let stem = || name.rmatch_indices('.').find_map(|(end, _)| source.global(&name[..end]));
        let candidates = match hinted.map(|(id, _)| id).or_else(stem) {
            Some(id) => Vec::from_iter(without_twin(source, before, target, id)),
            None if strangers.len() <= MAX_STRANGERS => strangers.clone(),
            None => Vec::new(),
        };
        let (new_habits, mut options) = (habits(target, &new.usage.accesses), Vec::new());
        for old in candidates {
            let cells = &*known_cells.entry(old.id).or_insert_with(|| cells_of(source, old));
            for cell in cells.iter().filter(|cell| !cell.is_steady || hinted.is_some()) {
                let Some(claim) = claim_at([(source, old), (target, new)], cell) else { continue };
                let overlaps = |range: &Range<u64>| range.start < claim.bytes.end && claim.bytes.start < range.end;
                let inside = &cells[cells.partition_point(|it| it.bytes.end <= claim.bytes.start)..];
                let inside: Vec<_> = inside.iter().take_while(|it| overlaps(&it.bytes)).collect();
                let fits = hinted.is_none_or(|(_, offset)| offset == claim.bytes.start)
                    && inside.iter().all(|it| claim.bytes.start <= it.bytes.start && it.bytes.end <= claim.bytes.end)
                    && !claims.get(&old.id).into_iter().flatten().any(|taken| overlaps(&taken.bytes));
                if fits {
                    let accesses = || inside.iter().flat_map(|cell| cell.accesses.iter().copied());
                    let old_habits = habits(source, accesses());
                    let shared = old_habits.intersection(&new_habits).count();
                    let apart = old_habits.symmetric_difference(&new_habits).count();
                    options.push(((Reverse(shared), apart, accesses().map(|it| it.site).min()), old.id, claim));
                }
            }
        }
        if let Some((_, id, claim)) = options.into_iter().min_by_key(|option| option.0) {
            claims.entry(id).or_default().push(claim);
        }
    }
    claims
}

/// The bytes that the new variable covers if its first access is to this cell.
fn claim_at([(source, old), (target, new)]: [(&Module, Private<'_>); 2], cell: &Cell<'_>) -> Option<Claim> {
    let (declared, by) = (variable(target, new.id), new.id);
    if declared.ty == Type::BOOL {
        return Some(Claim { by, bytes: cell.bytes.clone(), size: cell.bytes.end - cell.bytes.start });
    }
    let first = new.usage.accesses.iter().map(|access| access.span.map_or(0, |span| span.first)).min()?;
    let start = cell.bytes.start.checked_sub(first)?;
    let end = start + target.layout.store_size(&declared.ty)?;
    (end <= size(source, old.id)).then_some(Claim { by, bytes: start..end, size: size(target, by) })
}
