//! Cutting a variable where no access crosses.

use super::{
    Draft, Private, Round, alignment,
    pairing::Claim,
    size,
    usage::{Access, Kind, Usage},
    variable,
};
use crate::module::{
    contents::{self, Datum},
    edits::{Site, fresh_name, rename},
};
use lockstep_bits::Bits;
use lockstep_ir::{ConstantKind, Global, Instruction, Module, Opcode, Operand, Type};
use std::ops::Range;

/// Whether it only says that a new block holds nothing yet. That can be said of each piece by itself.
pub(super) fn is_clearing(module: &Module, access: &Access) -> bool {
    access.kind == Kind::Fill
        && access.offset().is_some()
        && matches!(&access.site.of(module).operands[2], Operand::Constant(byte) if byte.kind == ConstantKind::Undef)
}

/// The smallest ranges that have each access, and each of `more`, inside one of them.
pub(super) fn cells(
    module: &Module,
    usage: &Usage,
    more: impl IntoIterator<Item = Range<u64>>,
) -> Option<Vec<Range<u64>>> {
    let accesses = usage.accesses.iter().filter(|access| !is_clearing(module, access));
    let mut ranges: Vec<_> = accesses.map(|access| Some(access.span?.bytes())).collect::<Option<_>>()?;
    ranges.extend(more);
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, cell| {
        let overlaps = next.start < cell.end;
        cell.end = if overlaps { cell.end.max(next.end) } else { cell.end };
        overlaps
    });
    Some(ranges)
}

impl Round<'_> {
    /// A piece that the target claims gets the target's name.
    pub(super) fn split(&mut self, Private { id, usage }: Private<'_>, claims: &[Claim]) -> Option<()> {
        let (module, whole) = (&*self.source.module, 0..size(self.source.module, id));
        if let [claim] = claims
            && claim.bytes.start == 0
            && claim.size == whole.end
        {
            let name = self.target.module.globals[claim.by].name.clone();
            rename(self.source.module, id, name);
            return Some(());
        }
        let cells = cells(module, usage, claims.iter().map(|claim| claim.bytes.clone()))?;
        if cells.is_empty() || (cells == [whole] && claims.is_empty()) {
            return None;
        }
        let piece = |cell: &Range<u64>| {
            let claim = claims.iter().find(|claim| claim.bytes == *cell);
            let mut data = contents::bytes(module, variable(module, id).initializer.as_ref()?, cell.clone())?;
            data.resize(claim.map_or(data.len(), |claim| claim.size as usize), Datum::Undef);
            Some((claim.map(|claim| claim.by), contents::initializer(module, &data)?))
        };
        let (pieces, old, align): (Vec<_>, _, _) =
            (cells.iter().map(piece).collect::<Option<_>>()?, module.globals[id].clone(), alignment(module, id));
        let mut addresses = Vec::new();
        for (cell, (claimant, initializer)) in cells.iter().zip(pieces) {
            let unclaimed =
                || fresh_name([self.source.module, self.target.module], format!("{}+{}", old.name, cell.start));
            let name = claimant.map_or_else(unclaimed, |by| self.target.module.globals[by].name.clone());
            let align = Some(align.min(1 << cell.start.trailing_zeros().min(32)));
            let piece = self.source.module.add(Global { name, align, ..old.clone() });
            contents::set_initializer(self.source.module, piece, initializer);
            self.homes.add_piece(piece, (id, &old.name), cell.start);
            addresses.push(self.source.module.address_of(piece));
        }
        let mut types = vec![None; cells.len()];
        let (clearings, others): (Vec<&Access>, Vec<_>) =
            usage.accesses.iter().partition(|it| is_clearing(self.source.module, it));
        for access in others {
            let bytes = access.span?.bytes();
            let index = cells.partition_point(|cell| cell.end <= bytes.start);
            types[index] = access.ty(self.source.module).filter(|_| bytes == cells[index]).cloned();
            self.source.move_access(access, &addresses[index], cells[index].start);
        }
        for clearing in clearings {
            let bytes = clearing.span?.bytes();
            let covered = (0..cells.len()).filter(|&it| bytes.start <= cells[it].start && cells[it].end <= bytes.end);
            for index in covered {
                let ty = types[index].clone().unwrap_or(contents::byte_array(cells[index].end - cells[index].start));
                let store = Opcode::Store(lockstep_ir::Access { align: Some(1), atomic: None });
                let operands = vec![ConstantKind::Undef.of(&ty).into(), addresses[index].clone()];
                self.source.edits.insert_before(
                    self.source.module,
                    clearing.site,
                    Instruction::new(store, Type::Void, operands),
                );
            }
            self.source.edits.remove(clearing.site);
        }
        Some(())
    }
}

impl Draft<'_> {
    /// Makes an access with a span one of the object at `base`, which holds the variable's bytes from `start` on.
    pub(super) fn move_access(&mut self, access: &Access, base: &Operand, start: u64) {
        let old = access.site.of(self.module).operands[access.operand].clone();
        let new = match access.offset() {
            Some(offset) => self.displaced(access.site, base.clone(), (offset - start) as i64),
            None => {
                let moved = self.rebased(access.site, &old, base);
                self.displaced(access.site, moved, -(start as i64))
            }
        };
        self.edits.set_operand(self.module, access.site, access.operand, new);
    }

    fn displaced(&mut self, before: Site, base: Operand, offset: i64) -> Operand {
        match &base {
            _ if offset == 0 => base,
            Operand::Constant(constant) if let ConstantKind::Global(id) = constant.kind => {
                contents::address(self.module, id, offset).into()
            }
            _ => {
                let ty = crate::module::edits::body(self.module, before.function).type_of(&base).clone();
                let operands = vec![base, ConstantKind::Bits(Bits::from_i64(64, offset)).of(&Type::Int(64)).into()];
                let step = Instruction::new(Opcode::GetElementPtr(Type::Int(8)), ty, operands);
                self.edits.insert_before(self.module, before, step).into()
            }
        }
    }

    /// A pointer as far from `base` as this one is from the start of its variable.
    fn rebased(&mut self, before: Site, pointer: &Operand, base: &Operand) -> Operand {
        let step = |value| Site { value, ..before }.of(self.module);
        if let &Operand::Local(value) = pointer
            && let Instruction { opcode: opcode @ Opcode::GetElementPtr(_), ty, mut operands, .. } = step(value).clone()
        {
            operands[0] = stacker::maybe_grow(1 << 16, 1 << 20, || self.rebased(before, &operands[0], base));
            return self.edits.insert_before(self.module, before, Instruction::new(opcode, ty, operands)).into();
        }
        let offset = super::offsets::Offsets::new(self.module, before.function).offset(pointer);
        self.displaced(before, base.clone(), offset.expect("only steps make an offset vary"))
    }
}
