//! A heap block that only one variable points to, as a variable of its own.

use super::{
    Private, Round,
    offsets::Offsets,
    usage::{self, carried, is_zero, null_is_valid},
    variable,
};
use crate::{
    analysis::Allocator,
    library,
    module::{
        calls::{Calls, Leading, is_in_loop},
        contents,
        edits::{Site, body, fresh_name},
        mentions,
    },
};
use cranelift_entity::EntitySet;
use lockstep_bits::Bits;
use lockstep_ir::{
    Block, Body, CastOp, ConstantKind, Dominators, Global, GlobalId, GlobalKind, IntPredicate, Linkage, Module, Opcode,
    Operand, Type, Value, Variable,
    semantics::{Plan, called_global},
};
use rustc_hash::{FxHashMap, FxHashSet};

/// What the library's allocators give on the targets where it is most.
pub(super) const ALLOCATOR_ALIGN: u64 = 16;

/// The one allocation whose result a variable is given. Otherwise the variable is null.
pub(super) struct Allocation {
    pub call: Site,
    pub store: Site,
    /// The operands whose product is its size.
    pub factors: Vec<Operand>,
    pub is_zeroed: bool,
    /// The loads of the variable, the call, and each pointer that is computed from these.
    pub pointers: FxHashSet<Site>,
}

impl Allocation {
    /// `None` unless pointers to the block are only used to access it and compared with null.
    pub fn of(module: &Module, Private { id, usage }: Private<'_>) -> Option<Self> {
        let declared = variable(module, id);
        let starts_null = contents::all_bytes(module, declared.initializer.as_ref()?)?
            .iter()
            .all(|it| *it == contents::Datum::Known(0));
        let is_pointer = usage.scalar_type(module) == Some(&Type::Ptr(0))
            && !declared.externally_initialized
            && !declared.thread_local;
        let mut stores =
            usage.writes().filter(|store| starts_null && is_pointer && !is_zero(&store.site.of(module).operands[0]));
        let store = stores.next().filter(|_| stores.next().is_none())?.site;
        let mut call = store;
        while call == store || call.of(module).opcode == Opcode::Cast(CastOp::Bitcast) {
            let Operand::Local(value) = call.of(module).operands[0] else { return None };
            call.value = Some(value).filter(|&value| value != call.value)?;
        }
        let function = module.globals[call.function].function()?;
        let (mut plan, callee) = (Plan::new(module, function).ok()?, called_global(call.of(module))?);
        plan.declarations.extend(library::completed(function, &module.globals[callee]).map(|it| (callee, it)));
        let allocator = Allocator::of(&plan, call.of(module)).filter(|it| it.old.is_none() && it.align.is_none())?;
        let factors = allocator.factors.iter().map(|&at| call.of(module).operands[at].clone()).collect();
        let pointers = pointers_from(module, usage.reads().map(|load| load.site).chain([call]).collect(), store)?;
        Some(Self { call, store, factors, is_zeroed: allocator.is_zeroed, pointers })
    }

    /// Whether the call runs at most once.
    pub fn is_single(&self, module: &Module, private: Private<'_>, calls: &Calls) -> bool {
        (calls.starts_once(module, self.call.function) && !is_in_loop(module, self.call))
            || self.is_guarded(module, private).is_some()
    }

    /// `if (g == null) g = allocate()`, where nothing else writes `g`.
    fn is_guarded(&self, module: &Module, private: Private<'_>) -> Option<()> {
        let body = body(module, self.call.function);
        let block = self.is_stored_at_once(module, private).filter(|_| private.usage.writes().count() == 1)?;
        let &[guard] = Dominators::new(body).predecessors(block) else { return None };
        let code: Vec<_> =
            body.blocks[guard].instructions.iter().chain(&body.blocks[block].instructions).copied().collect();
        let branch = &body.values[*body.blocks[guard].instructions.last()?];
        let test = &body.values[branch.locals().next().filter(|_| branch.opcode == Opcode::Br)?];
        let taken = [IntPredicate::Eq, IntPredicate::Ne].into_iter().position(|it| test.opcode == Opcode::ICmp(it))?;
        let load =
            test.locals().next().filter(|_| test.operands.iter().any(is_zero) && branch.blocks[taken] == block)?;
        private.usage.reads().find(|it| it.site == Site { value: load, ..self.call })?;
        let since_load = &code[code.iter().position(|&value| value == load)?..];
        let between = since_load.iter().take_while(|&&value| value != self.call.value);
        between.into_iter().all(|&value| !is_call(module, Site { value, ..self.call })).then_some(())
    }

    /// The block of the call, if the store follows it there with no call or load of the variable between.
    fn is_stored_at_once(&self, module: &Module, private: Private<'_>) -> Option<Block> {
        let body = body(module, self.call.function);
        let block = *body.order.iter().find(|&&block| body.blocks[block].instructions.contains(&self.call.value))?;
        let code = &body.blocks[block].instructions;
        let [call, store] = [self.call, self.store].map(|site| code.iter().position(|&value| value == site.value));
        let is_harmless = |&value: &Value| {
            let site = Site { value, ..self.call };
            !is_call(module, site) && private.usage.reads().all(|load| load.site != site)
        };
        code.get(call? + 1..store?)?.iter().all(is_harmless).then_some(block)
    }

    /// Whether a block may still be accessed once the next one is allocated.
    fn may_outlive(&self, module: &Module, private: Private<'_>, calls: &Calls) -> bool {
        let leading = calls.leading_to(module, self.call.function);
        self.is_stored_at_once(module, private).is_none()
            || self.pointers.iter().any(|&pointer| self.is_live_across(module, pointer, &leading))
    }

    fn is_live_across(&self, module: &Module, pointer: Site, leading: &Leading) -> bool {
        let (body, used) = (body(module, pointer.function), Operand::Local(pointer.value));
        let (dominators, mut pending, mut seen) = (Dominators::new(body), Vec::new(), EntitySet::new());
        let whole = |block: Block| (block, body.blocks[block].instructions.len());
        for &block in &body.order {
            for (position, user) in body.blocks[block].instructions.iter().map(|&value| &body.values[value]).enumerate()
            {
                let uses = user.operands.iter().enumerate().filter(|(_, operand)| **operand == used);
                match user.opcode {
                    Opcode::Phi => pending.extend(uses.map(|(index, _)| whole(user.blocks[index]))),
                    Opcode::ICmp(_) => {}
                    _ if user.opcode.is_debug_record() => {}
                    _ => pending.extend(uses.map(|_| (block, position))),
                }
            }
        }
        while let Some((block, end)) = pending.pop() {
            let code = &body.blocks[block].instructions[..end];
            let start = code.iter().position(|&value| value == pointer.value).map(|it| it + 1);
            let mut passed = code[start.unwrap_or(0)..].iter().map(|&value| Site { value, ..pointer });
            if passed.any(|site| site == self.call || leading.includes(module, site)) {
                return true;
            } else if start.is_none() && seen.insert(block) {
                pending.extend(dominators.predecessors(block).iter().copied().map(whole));
            }
        }
        false
    }
}

fn is_call(module: &Module, site: Site) -> bool {
    let instruction = site.of(module);
    matches!(instruction.opcode, Opcode::Call(_) | Opcode::Invoke(_))
        && !module.called_intrinsic(instruction).is_some_and(|name| name.starts_with("dbg.") || name.starts_with("mem"))
}

fn users(body: &Body) -> FxHashMap<Value, Vec<(Value, usize)>> {
    let mut users = FxHashMap::<_, Vec<_>>::default();
    for (user, instruction) in body.instructions().filter(|(_, it)| !it.opcode.is_debug_record()) {
        for (index, operand) in instruction.operands.iter().enumerate() {
            if let Operand::Local(value) = operand {
                users.entry(*value).or_default().push((user, index));
            }
        }
    }
    users
}

fn pointers_from(module: &Module, mut pending: Vec<Site>, store: Site) -> Option<FxHashSet<Site>> {
    let (mut pointers, mut known_users) = (FxHashSet::default(), FxHashMap::default());
    while let Some(pointer) = pending.pop() {
        (!null_is_valid(module, pointer.function)).then_some(())?;
        let users = known_users.entry(pointer.function).or_insert_with(|| users(body(module, pointer.function)));
        for &(value, index) in users.get(&pointer.value).filter(|_| pointers.insert(pointer)).into_iter().flatten() {
            let site = Site { value, ..pointer };
            let user = site.of(module);
            let is_null_test = matches!(user.opcode, Opcode::ICmp(_)) && user.operands.iter().any(is_zero);
            if carried(module, user).contains(&index) {
                pending.push(site);
            } else if !(is_null_test || site == store || usage::access(module, user, index).is_some()) {
                return None;
            }
        }
    }
    Some(pointers)
}

impl Round<'_> {
    /// Whether the target's version of a function calls this callee less often than the source's, or more often.
    pub(super) fn compare_calls(&self, call: Site) -> std::cmp::Ordering {
        let source = &*self.source.module;
        let count = |module: &Module| {
            let function = module.global(&source.globals[call.function].name)?;
            let callee = module.global(&source.globals[called_global(call.of(source))?].name)?;
            Some(mentions::code(&module.globals[function]).filter(|(_, it)| called_global(it) == Some(callee)).count())
        };
        count(self.target.module).cmp(&count(source))
    }

    /// The source may have each allocation succeed, and give it the place of one that can no longer be reached.
    pub(super) fn move_from_heap(&mut self, old: Private<'_>) -> Option<()> {
        let module = &*self.source.module;
        let allocation @ Allocation { call, .. } = Allocation::of(module, old)?;
        let twin = self.target.module.global(&module.globals[old.id].name).and_then(|id| self.target_usages.get(&id));
        let is_kept =
            twin.is_some_and(|it| it.writes().any(|write| write.ty(self.target.module) == Some(&Type::Ptr(0))));
        (!is_kept && self.compare_calls(call).is_lt()).then_some(())?;
        let mut offsets = Offsets::new(module, call.function);
        let size =
            allocation.factors.iter().try_fold(1_u64, |size, factor| size.checked_mul(offsets.number(factor)?))?;
        let (is_single, name) = (allocation.is_single(module, old, self.calls), module.globals[old.id].name.clone());
        if !is_single && allocation.may_outlive(module, old, self.calls) {
            let obstacle = "may be given a new block while the last one is in use";
            self.obstacles.insert((name, obstacle.into()));
            return None;
        }
        let body_name = format!("{name}.body");
        let block = self.add_block(&body_name, size, allocation.is_zeroed && is_single);
        self.homes.add_block(block, (old.id, &name));
        let address = self.source.module.address_of(block);
        if !is_single {
            let byte = if allocation.is_zeroed { ConstantKind::Zero } else { ConstantKind::Undef }.of(&Type::Int(8));
            let number = |bits: Bits| Operand::from(ConstantKind::Bits(bits.clone()).of(&Type::Int(bits.width())));
            let operands = vec![address.clone(), byte.into(), number(Bits::new(64, size)), number(Bits::zero(1))];
            let fill = self.source.module.call(&Body::default(), "llvm.memset.p0.i64", Type::Void, operands);
            self.source.edits.insert_before(self.source.module, call, fill);
        }
        self.source.edits.set_operand(self.source.module, allocation.store, 0, address.clone());
        self.source.edits.replace(call, address);
        Some(())
    }

    fn add_block(&mut self, name: &str, size: u64, is_zeroed: bool) -> GlobalId {
        let (ty, kind) = (contents::byte_array(size), if is_zeroed { ConstantKind::Zero } else { ConstantKind::Undef });
        let initializer = Some(kind.of(&ty));
        let variable =
            Variable { ty, constant: false, thread_local: false, externally_initialized: false, initializer };
        let name = fresh_name([self.source.module; 2], name.into());
        let global = Global::new(name, GlobalKind::Variable(variable));
        self.source.module.add(Global { linkage: Linkage::Internal, align: Some(ALLOCATOR_ALIGN), ..global })
    }
}
