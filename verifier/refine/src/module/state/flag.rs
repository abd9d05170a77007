//! Variables that hold their first value or one other.

use super::{
    Draft, Private, Round, alignment,
    constant::{Written, writes},
    usage::{Kind, is_zero, null_is_valid},
    variable, variable_mut,
};
use crate::{
    analysis::Comparison,
    module::{
        contents::{self, Datum},
        edits::{Site, body, body_mut},
    },
};
use lockstep_bits::Bits;
use lockstep_ir::{
    Access, CastOp, Constant, ConstantKind, Dominators, Instruction, Module, Opcode, Operand, Type,
    semantics::is_modelled_value_attribute,
};
use rustc_hash::FxHashMap;

struct TwoValues {
    /// The initialiser first.
    values: [Constant; 2],
    stores: Vec<(Site, Stored)>,
}

#[derive(PartialEq)]
enum Stored {
    First,
    Second,
    Earlier(Site),
    /// Undef, of which either value is a refinement.
    Any,
}

fn truth(value: bool) -> Constant {
    ConstantKind::Bits(Bits::from_bool(value)).of(&Type::BOOL)
}

impl TwoValues {
    fn of(module: &Module, Private { id, usage }: Private<'_>) -> Option<Self> {
        let (ty, declared) = (usage.scalar_type(module).filter(|_| !usage.is_compared)?, variable(module, id));
        let initializer = declared.initializer.as_ref().filter(|_| !declared.externally_initialized)?;
        let first = contents::bytes(module, initializer, 0..module.layout.store_size(ty)?)?;
        let (mut second, mut stores) = (None, Vec::new());
        for (store, written) in writes(module, &Vec::from_iter(&usage.accesses))? {
            let stored = match written {
                Written::Earlier(load) => Stored::Earlier(load),
                Written::Bytes(bytes) if bytes.iter().all(|it| *it == Datum::Undef) => Stored::Any,
                Written::Bytes(bytes) if bytes == first => Stored::First,
                Written::Bytes(bytes) => (*second.get_or_insert(bytes.clone()) == bytes).then_some(Stored::Second)?,
            };
            stores.push((store.site, stored));
        }
        let [first, second] = [first, second?].map(|bytes| contents::value(module, &bytes, ty));
        Some(Self { values: [first?, second?], stores })
    }

    /// As [`TwoValues::of`], if rewriting the accesses would lose none of their undefined behaviour.
    fn exactly(module: &Module, private: Private<'_>) -> Option<Self> {
        let is_plain = |access: &super::usage::Access| {
            let (instruction, natural) = (access.site.of(module), module.layout.abi_align(access.ty(module)?));
            let (Opcode::Load(stated) | Opcode::Store(stated)) = &instruction.opcode else { return None };
            let is_plain = instruction.operands[access.operand] == module.address_of(private.id)
                && stated.align.unwrap_or(natural) <= alignment(module, private.id)
                && !instruction.metadata.iter().any(|attached| is_modelled_value_attribute(&attached.kind));
            is_plain.then_some(())
        };
        private.usage.accesses.iter().try_for_each(is_plain)?;
        Self::of(module, private).filter(|two| two.stores.iter().all(|(_, stored)| *stored != Stored::Any))
    }

    fn are_null_and_an_address(&self) -> bool {
        matches!(self.values[0].ty, Type::Ptr(_)) && is_zero(&self.values[0].clone().into())
    }

    /// The loads that come after a store, if only the second value is ever stored.
    fn forwarded(&self, module: &Module, private: Private<'_>) -> Option<Vec<(Site, Constant)>> {
        self.stores.iter().all(|(_, stored)| *stored == Stored::Second).then_some(())?;
        let mut found = Vec::new();
        for accesses in private.usage.accesses.chunk_by(|a, b| a.site.function == b.site.function) {
            if accesses.iter().all(|it| it.kind == accesses[0].kind) {
                continue;
            }
            let body = body(module, accesses[0].site.function);
            let places = body.order.iter().flat_map(|&block| {
                body.blocks[block]
                    .instructions
                    .iter()
                    .enumerate()
                    .map(move |(position, &value)| (value, (block, position)))
            });
            let (dominators, places): (_, FxHashMap<_, _>) = (Dominators::new(body), places.collect());
            let comes_first = |store: Site, load: Site| {
                let [(first, before), (second, after)] = [store, load].map(|site| places[&site.value]);
                if first == second { before < after } else { dominators.dominates(first, second) }
            };
            for load in accesses.iter().filter(|it| it.kind == Kind::Load) {
                if accesses.iter().any(|store| store.is_write() && comes_first(store.site, load.site)) {
                    found.push((load.site, self.values[1].clone()));
                }
            }
        }
        Some(found)
    }
}

impl Round<'_> {
    /// The target has a flag in the variable's place.
    pub(super) fn shrink_like(&mut self, old: Private<'_>, new: Private<'_>) -> Option<()> {
        let starts_set = !is_zero(&variable(self.target.module, new.id).initializer.clone()?.into());
        self.note_threads(old);
        let two = TwoValues::of(self.source.module, old)?;
        for access in &old.usage.accesses {
            access.site.of_mut(self.source.module).metadata = Box::default();
        }
        self.source.shrink(old, &two, starts_set);
        Some(())
    }

    /// The target may use the one address that a pointer can hold, where null would be undefined.
    pub(super) fn shrink_both(&mut self, old: Private<'_>, new: Private<'_>) -> Option<()> {
        self.note_threads(old);
        let before = TwoValues::of(self.source.module, old).filter(TwoValues::are_null_and_an_address)?;
        let after = self.in_target_too(&before, new)?;
        self.source.shrink(old, &before, false);
        self.target.shrink(new, &after, false);
        Some(())
    }

    pub(super) fn shrink_alone(&mut self, old: Private<'_>) -> Option<()> {
        self.note_threads(old);
        let two = TwoValues::of(self.source.module, old).filter(|two| two.values[0].ty != Type::BOOL)?;
        self.source.shrink(old, &two, false);
        Some(())
    }

    pub(super) fn forward_on_both(&mut self, old: Private<'_>, new: Private<'_>) -> Option<()> {
        let before = TwoValues::of(self.source.module, old)?;
        let in_target = self.in_target_too(&before, new)?.forwarded(self.target.module, new)?;
        self.source.forward(old)?;
        self.target.replace_all(in_target);
        Some(())
    }

    fn in_target_too(&self, before: &TwoValues, new: Private<'_>) -> Option<TwoValues> {
        let mut comparison = Comparison::new(self.source.module, self.target.module);
        TwoValues::exactly(self.target.module, new)
            .filter(|after| comparison.all(&before.values, &after.values, Comparison::constants))
    }

    fn note_threads(&mut self, Private { id, usage }: Private<'_>) {
        let module = &*self.source.module;
        let depends_on_thread = |operand: &Operand| match operand {
            Operand::Constant(constant) => contents::depends_on_thread(module, constant),
            _ => false,
        };
        let is_of_thread = |site: Site| match &site.of(module).operands[0] {
            &Operand::Local(value) => Site { value, ..site }.of(module).operands.iter().any(depends_on_thread),
            stored => depends_on_thread(stored),
        };
        if usage.writes().any(|write| write.kind == Kind::Store && is_of_thread(write.site)) {
            let obstacle = "is given the address of a thread-local variable, which another thread may read";
            self.obstacles.insert((module.globals[id].name.clone(), obstacle.into()));
        }
    }
}

impl Draft<'_> {
    pub(super) fn forward(&mut self, private: Private<'_>) -> Option<()> {
        self.replace_all(TwoValues::of(self.module, private)?.forwarded(self.module, private)?)
    }

    fn shrink(&mut self, Private { id, usage }: Private<'_>, two: &TwoValues, starts_set: bool) {
        let (address, access) = (self.module.address_of(id), Access { align: Some(1), atomic: None });
        let [unset, set] = if starts_set { [1, 0] } else { [0, 1] }.map(|it| Operand::from(two.values[it].clone()));
        let is_one = matches!(&set, Operand::Constant(Constant { kind: ConstantKind::Bits(bits), ty: Type::Int(2..) }) if bits.low_u64() == 1 && bits.count_ones() == 1);
        let mut flags = FxHashMap::default();
        for site in usage.reads().map(|load| load.site) {
            let old = site.of(self.module).clone();
            let metadata = old.metadata.iter().filter(|it| !is_modelled_value_attribute(&it.kind)).cloned().collect();
            let load = Instruction {
                metadata,
                ..Instruction::new(Opcode::Load(access.clone()), Type::BOOL, vec![address.clone()])
            };
            let flag = self.edits.insert_before(self.module, site, load);
            let (opcode, operands) = match is_one && is_zero(&unset) {
                true => (Opcode::Cast(CastOp::ZExt), vec![flag.into()]),
                false => (Opcode::Select, vec![flag.into(), set.clone(), unset.clone()]),
            };
            *site.of_mut(self.module) = Instruction { name: old.name, ..Instruction::new(opcode, old.ty, operands) };
            flags.insert(site, flag);
            if two.are_null_and_an_address() && self.may_lose_undefined_behaviour {
                self.call_directly(site, &two.values[1]);
            }
        }
        for &(site, ref stored) in &two.stores {
            let value = match stored {
                Stored::Any => {
                    self.edits.remove(site);
                    continue;
                }
                Stored::Earlier(load) => flags[load].into(),
                _ => truth(starts_set == (*stored == Stored::First)).into(),
            };
            site.of_mut(self.module).opcode = Opcode::Store(access.clone());
            self.edits.set_operand(self.module, site, 0, value);
            self.edits.set_operand(self.module, site, 1, address.clone());
        }
        let variable = variable_mut(self.module, id);
        (variable.ty, variable.initializer) = (Type::BOOL, Some(truth(starts_set)));
    }

    /// A call of a pointer that is null or `callee`.
    fn call_directly(&mut self, pointer: Site, callee: &Constant) {
        let is_call = |it: &Instruction| {
            matches!(it.opcode, Opcode::Call(_) | Opcode::Invoke(_)) && it.operands[0] == pointer.value.into()
        };
        let code = body_mut(self.module, pointer.function).instructions();
        let calls: Vec<_> = code.filter(|(_, it)| is_call(it)).map(|(value, _)| Site { value, ..pointer }).collect();
        if callee.ty == Type::Ptr(0) && !null_is_valid(self.module, pointer.function) {
            for call in calls {
                for index in 0..call.of(self.module).operands.len() {
                    if call.of(self.module).operands[index] == pointer.value.into() {
                        self.edits.set_operand(self.module, call, index, callee.clone().into());
                    }
                }
            }
        }
    }
}
