//! What the interpreter may do before the program is linked.
//!
//! Addresses are not known then, nor is what other modules hold, so it stops at whatever could turn out otherwise.
//! An integer that is made of an address is an open word, on which no branch can depend.

use super::{Concrete, Effects, Interpreter, Stop, heap::Region};
use crate::{
    CastOp, Constant, ConstantKind, GlobalId, Instruction, IntPredicate, Linkage, Opcode, Operand, Type, Value,
    semantics::{Byte, CallSite, FIRST_OBJECT, Lane, Lanes, Machine, Place, Semantics, Unsupported},
};
use lockstep_bits::{Bits, Word};

/// Library functions that are exact, leave `errno` alone, and have an intrinsic of their name.
const EXACT_FUNCTIONS: [&str; 6] = ["fabs", "floor", "ceil", "trunc", "round", "copysign"];

pub(super) fn object_of(provenance: &Concrete) -> Option<u64> {
    Some(provenance.value.low_u64()).filter(|&object| object >= FIRST_OBJECT)
}

pub(super) fn is_of_pointer(byte: &Byte<Concrete>) -> bool {
    byte.object.known().is_none() || object_of(&byte.object).is_some()
}

pub(super) fn is_one_pointer(bytes: &[Byte<Concrete>], is_big_endian: bool) -> bool {
    Byte::are_one_word(bytes, is_big_endian) && bytes.iter().all(|byte| byte.object == bytes[0].object)
}

/// Each of these is called only while `early` is set.
impl<'a> Interpreter<'a> {
    fn require(&mut self, is_allowed: bool, what: &str) {
        if !is_allowed {
            self.halt(Stop::Unsupported(Unsupported(format!("{what} before linking"))));
        }
    }

    fn effects(&mut self) -> &mut Effects {
        self.early.as_mut().expect("a watched interpreter")
    }

    fn current(&self) -> Option<&'a Instruction> {
        let frame = self.frames.last()?;
        Some(&self.module.globals[frame.function].function()?.body.as_ref()?.values[frame.at?])
    }

    fn owner(&self, provenance: &Concrete) -> Option<GlobalId> {
        self.owners.get(&provenance.value.low_u64()).copied()
    }

    pub(super) fn watch_entry(&mut self, id: GlobalId) {
        let is_variadic = self.module.globals[id].function().is_some_and(|function| function.signature.variadic);
        self.require(!is_variadic && !self.module.is_replaceable(id), "a variadic or replaceable callee");
        self.require(self.frames.iter().all(|frame| frame.function != id), "recursion");
    }

    pub(super) fn watch_block(&mut self, is_first_time: bool) {
        self.require(is_first_time, "a loop");
    }

    pub(super) fn watch_global(&mut self, id: GlobalId) {
        self.require(self.module.has_fixed_address(id), "a thread-local or imported global");
    }

    pub(super) fn watch_instruction(&mut self) {
        let Some(instruction) = self.current() else { return };
        let is_allowed = match (&instruction.opcode, self.module.called_intrinsic(instruction)) {
            (Opcode::Freeze, _) => false,
            (Opcode::Alloca { .. }, _) => instruction.operands.iter().all(|count| {
                matches!(count, Operand::Constant(Constant { kind: ConstantKind::Bits(bits), .. })
                    if bits.is_one())
            }),
            (_, None | Some("lifetime.start" | "lifetime.end" | "memset" | "invariant.start")) => true,
            (Opcode::Call(call), Some(name)) => {
                let mut types = call.signature.params.iter().chain([&instruction.ty]);
                !name.starts_with("experimental.") && types.all(|ty| !matches!(ty.scalar(), Type::Ptr(_)))
            }
            _ => false,
        };
        self.require(is_allowed, instruction.opcode.mnemonic());
    }

    pub(super) fn watch_result(
        &mut self,
        opcode: &Opcode,
        operands: &[Lanes<Concrete>],
        result: &mut [Lane<Concrete>],
    ) {
        match opcode {
            Opcode::ICmp(predicate) => {
                let mut pairs = operands[0].iter().zip(&operands[1]);
                self.require(pairs.all(|(a, b)| self.compare_alike(*predicate, a, b)), "a comparison of addresses");
            }
            Opcode::Cast(CastOp::PtrToInt | CastOp::PtrToAddr) => {
                for (pointer, integer) in operands[0].iter().zip(result) {
                    let is_plain = pointer.defined_words().all(|word| word.known().is_some());
                    self.require(is_plain && pointer.bits.width() == integer.bits.width(), "part of an address");
                    if let Some(object) = object_of(pointer.provenance()) {
                        integer.bits = Concrete::address(object, integer.bits.value.clone());
                    }
                }
            }
            Opcode::Cast(CastOp::IntToPtr) => {
                for (integer, pointer) in operands[0].iter().zip(result) {
                    let object = integer.bits.address_of().filter(|_| integer.bits.width() == pointer.bits.width());
                    self.require(object.is_some() || integer.bits.known().is_some(), "a computed address");
                    pointer.bits = pointer.bits.value.clone().into();
                    pointer.object = Some(Bits::new(Self::OBJECT_WIDTH, object.unwrap_or(0)).into());
                }
            }
            Opcode::Cast(CastOp::AddrSpaceCast) => self.require(false, "a change of address space"),
            _ => {}
        }
    }

    /// Whether a comparison gives the same wherever the objects lie.
    fn compare_alike(&self, predicate: IntPredicate, a: &Lane<Concrete>, b: &Lane<Concrete>) -> bool {
        use IntPredicate::*;
        let (Some(first), Some(second)) = (&a.object, &b.object) else { return true };
        if [a, b].iter().flat_map(|lane| lane.defined_words()).any(|word| word.known().is_none()) {
            return false;
        }
        // The offset, and the size of an object that is there for certain.
        let within = |lane: &Lane<Concrete>| {
            let object = self.heap.get(object_of(lane.provenance())?)?;
            let global = self.owner(lane.provenance()).map(|id| &self.module.globals[id]);
            let offset = lane.bits.value.low_u64().checked_sub(object.start)?;
            let is_there = global.is_none_or(|it| it.linkage != Linkage::ExternWeak && it.address_space == 0);
            (is_there && object.alive && offset <= object.size).then_some((offset, object.size))
        };
        let is_null = |lane: &Lane<Concrete>| lane.defined_words().all(Word::is_false);
        let is_distinct = |lane: &Lane<Concrete>| {
            let is_own = |id| self.is_writable_early(id) && !self.module.globals[id].unnamed_addr;
            within(lane).is_some_and(|(offset, size)| offset < size) && self.owner(lane.provenance()).is_none_or(is_own)
        };
        match (object_of(first), object_of(second), predicate) {
            (None, None, _) => true,
            (_, _, Sgt | Sge | Slt | Sle) => false,
            _ if first == second => within(a).and(within(b)).is_some(),
            _ if is_null(a) || is_null(b) => within(a).or(within(b)).is_some(),
            (_, _, Eq | Ne) => is_distinct(a) && is_distinct(b),
            _ => false,
        }
    }

    fn is_readable_early(&self, id: GlobalId) -> bool {
        let global = &self.module.globals[id];
        global.variable().is_some_and(|variable| {
            variable.initializer.is_some()
                && !variable.externally_initialized
                && !self.module.is_replaceable(id)
                && global.linkage != Linkage::Appending
                && (variable.constant || global.linkage != Linkage::AvailableExternally)
        })
    }

    /// Whether its initialiser here is the one that the program gets.
    fn is_writable_early(&self, id: GlobalId) -> bool {
        let global = &self.module.globals[id];
        let is_only_copy = global.linkage == Linkage::External && global.details.comdat.is_none();
        (is_only_copy || global.linkage.is_local())
            && self.is_readable_early(id)
            && global.variable().is_some_and(|variable| !variable.constant)
    }

    pub(super) fn watch_read(&mut self, place: &Place<Concrete>, bytes: &[Byte<Concrete>]) {
        self.require(self.owner(&place.object).is_none_or(|id| self.is_readable_early(id)), "another module's data");
        if bytes.iter().any(is_of_pointer) {
            let loads_pointer =
                self.current().is_some_and(|it| matches!((&it.opcode, &it.ty), (Opcode::Load(_), Type::Ptr(_))));
            let is_whole = is_one_pointer(bytes, self.module.layout.is_big_endian());
            self.require(loads_pointer && is_whole, "the bytes of an address");
        }
    }

    pub(super) fn watch_write(&mut self, place: &Place<Concrete>, bytes: &[Byte<Concrete>]) {
        if self.current().is_some_and(|it| self.module.called_intrinsic(it).is_some()) {
            let old = self.heap.cells(&place.object, &place.address).iter().take(bytes.len());
            let were_zero = old.into_iter().all(|cell| cell.plain() == Some(0));
            self.require(were_zero && bytes.iter().all(|it| it.bits().is_false() && it.poison.is_false()), "a fill");
            return self.watch_read(place, &[]);
        }
        let Some(id) = self.owner(&place.object) else { return };
        self.require(self.is_writable_early(id), "a store to another module's data");
        let start = self.heap.get(place.object.value.low_u64()).map_or(0, |object| object.start);
        let offset = place.address.value.low_u64().wrapping_sub(start);
        self.effects().stores.push((id, offset..offset.saturating_add(bytes.len() as u64)));
    }

    /// A call of a function without a body.
    pub(super) fn call_early(&mut self, site: &CallSite<'_, Concrete>) -> Result<Lanes<Concrete>, Unsupported> {
        let (module, result) = (self.module, &site.call.signature.result);
        let caller = self.frames.last().and_then(|frame| module.globals[frame.function].function());
        let callee = caller.zip(self.current()).and_then(|(caller, call)| module.library_callee(caller, call));
        match (callee.unwrap_or_default(), site.argument_types, result) {
            ("strlen", [Type::Ptr(_)], Type::Int(_)) => {
                let text = &site.arguments[0][0];
                let is_readable = self.owner(text.provenance()).is_none_or(|id| self.is_readable_early(id));
                self.require(is_readable && text.defined_words().all(|word| word.known().is_some()), "this string");
                self.call_library("strlen", site)
            }
            (name, [Type::Int(_), Type::Ptr(_)], _) if name.starts_with("llvm.invariant.start") => {
                self.note_invariant(&site.arguments[0][0].bits, &site.arguments[1][0]);
                self.placeholder(result)
            }
            (name, types, Type::Float(_)) if types.iter().all(|&ty| ty == result) => {
                let name = EXACT_FUNCTIONS.iter().find(|it| matches!(name.strip_prefix(**it), Some("" | "f")));
                let name = name.ok_or_else(|| Unsupported::new("a call out before linking"))?;
                let arguments = site.arguments.clone();
                Semantics { module, machine: self }.pure_intrinsic(name, Default::default(), result, types, arguments)
            }
            _ => Err(Unsupported::new("a call out before linking")),
        }
    }

    fn note_invariant(&mut self, size: &Concrete, pointer: &Lane<Concrete>) {
        let frame = self.frames.last().expect("a running function");
        let body = self.module.globals[frame.function].function().and_then(|function| function.body.as_ref());
        let is_marker = |value: Value| Some(value) == frame.at;
        let is_used = body.iter().flat_map(|body| body.instructions()).any(|(_, it)| it.locals().any(is_marker));
        self.require(!is_used, "an invariant that ends");
        let object = self.heap.get(pointer.provenance().value.low_u64());
        let covers = object.is_some_and(|object| {
            object.region == Region::Static
                && pointer.bits.known().is_some_and(|address| address.low_u64() == object.start)
                && size.known().is_some_and(|size| !size.is_negative() && size.low_u64() >= object.size)
        });
        let variable = self.owner(pointer.provenance()).filter(|&id| covers && self.is_writable_early(id));
        self.effects().invariant.extend(variable);
    }
}
