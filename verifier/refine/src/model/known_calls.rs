//! Calls that the model knows by the callee's name or attributes.

use super::{Backend, Execution};
use crate::{
    analysis::{Allocator, Effects},
    library,
};
use lockstep_bits::Word;
use lockstep_ir::{
    Opcode, Type,
    semantics::{CallSite, Domain, Fault, Lane, Lanes, Machine, Semantics, Unsupported},
};

impl<B: Backend> Execution<'_, '_, B> {
    /// `None` if the call is to be treated like any other.
    pub(super) fn call_known(&mut self, site: &CallSite<'_, B::Word>) -> Result<Option<Lanes<B::Word>>, Unsupported> {
        let (world, plan) = (self.world, self.plan());
        let instruction = &plan.body.values[self.current().expect("a call is running")];
        if let Some(allocator) = Allocator::of(plan, instruction) {
            return self.call_allocator(site, &allocator);
        }
        let (types, result, arguments) = (site.argument_types, &site.call.signature.result, &site.arguments);
        match (plan.module.called_intrinsic(instruction), types, result) {
            (Some("objectsize"), [Type::Ptr(space), _, _, _], &Type::Int(width)) => {
                return Ok(Some([self.object_size(&arguments[0][0], *space, &arguments[1][0].bits, width)].into()));
            }
            (Some("experimental.guard"), [Type::Int(1), ..], Type::Void) => return self.guard_on(site).map(Some),
            _ => {}
        }
        let is_plain = matches!(instruction.opcode, Opcode::Call(_)) && site.bundled.is_empty();
        let Some(name) = library::called(plan, instruction).filter(|_| is_plain) else { return Ok(None) };
        let mut semantics = Semantics { module: plan.module, machine: self };
        let plain = |word: B::Word| Lanes::from([Lane::plain(word)]);
        match (name, types, result) {
            ("memset", [Type::Ptr(_), Type::Int(_), Type::Int(_)], _)
            | ("memcpy" | "memmove", [Type::Ptr(_), Type::Ptr(_), Type::Int(_)], _)
                if result == types[0] =>
            {
                let (mut given, mut types) = (arguments.clone(), [types, &[&Type::BOOL]].concat());
                if name == "memset" {
                    (given[1][0].bits, types[1]) = (given[1][0].bits.resize(8), &Type::Int(8));
                }
                given.push(plain(world.truth(false)));
                semantics.pure_intrinsic(name, instruction.flags, &Type::Void, &types, given)?;
                return Ok(Some(arguments[0].clone()));
            }
            ("abs" | "labs" | "llabs", [ty], Type::Int(_)) if *ty == result => {
                let given = vec![arguments[0].clone(), plain(world.truth(true))];
                return semantics.pure_intrinsic("abs", instruction.flags, result, &[ty, &Type::BOOL], given).map(Some);
            }
            ("ffs" | "ffsl" | "ffsll", [Type::Int(_)], &Type::Int(width)) => {
                let Lane { bits, poison, .. } = &arguments[0][0];
                let position =
                    B::Word::apply(lockstep_bits::Op::TrailingZeros, &[bits]).resize(width).add(&world.word(width, 1));
                return Ok(Some(
                    [Lane::new(bits.equals_zero().ite(&position.number(0), &position), poison.clone())].into(),
                ));
            }
            ("fwrite", [_, Type::Int(_), Type::Int(_), _], &Type::Int(width))
                if arguments[1..3].iter().any(|count| count[0].bits.is_false()) =>
            {
                return Ok(Some(plain(world.word(width, 0))));
            }
            ("memcmp" | "bcmp", [_, _, Type::Int(_)], _) => self.require_readable(site, 2, true),
            ("strncmp" | "strncpy", [_, _, Type::Int(_)], _) => self.require_readable(site, 2, false),
            ("memchr" | "memrchr" | "strnlen", [_, .., Type::Int(_)], _) => self.require_readable(site, 1, false),
            _ if let Some(intrinsic) = library::as_intrinsic(name) => {
                return Ok(semantics
                    .pure_intrinsic(intrinsic, instruction.flags, result, types, arguments.clone())
                    .ok());
            }
            _ => {}
        }
        Ok(None)
    }

    /// Unless the last argument is zero, the first `pointers` have that many bytes, or at least one.
    fn require_readable(&mut self, site: &CallSite<'_, B::Word>, pointers: usize, is_all_read: bool) {
        let len = &site.arguments[site.arguments.len() - 1][0];
        let (matters, least) = (len.poison.or(&len.bits.equals_zero()).not(), len.bits.number(1));
        for (lanes, ty) in site.arguments.iter().zip(site.argument_types).take(pointers) {
            let (mut pointer, Type::Ptr(0)) = (lanes.clone(), ty) else { continue };
            let mut semantics = Semantics { module: self.plan().module, machine: self };
            semantics.require_well_defined_if(&matters, &mut pointer, Fault::IllDefinedAddress);
            let (extent, access) = (self.extent(pointer[0].provenance(), 0), self.access(pointer[0].provenance()));
            let inside = extent.contains_range(
                &pointer[0].bits.resize(extent.start.width()),
                if is_all_read { &len.bits } else { &least },
            );
            self.undefined_if(matters.and(&inside.and(&access.alive.or(&access.on_stack)).not()), Fault::OutOfBounds);
        }
    }

    /// Any bound on the bytes that are left, from below if `is_least` and else from above.
    fn object_size(&mut self, pointer: &Lane<B::Word>, space: u32, is_least: &B::Word, width: u32) -> Lane<B::Word> {
        self.inexact("what a compiler takes for the size of an object is not modelled");
        let (extent, bound) = (self.world.extent(pointer.provenance(), space), self.choice(width));
        let address = pointer.bits.resize(extent.end.width());
        let left = extent.contains(&address, 0).ite(&extent.end.sub(&address), &address.number(0));
        let narrow = left.resize(width);
        let left = narrow.resize(left.width()).equals(&left).ite(&narrow, &narrow.number(-1));
        Lane::new(left.ult(&bound).equals(is_least).ite(&left, &bound), pointer.poison.clone())
    }

    /// Leaves the function for good if the condition is false, and may do so if it is true.
    fn guard_on(&mut self, site: &CallSite<'_, B::Word>) -> Result<Lanes<B::Word>, Unsupported> {
        self.inexact("what happens when a guard fails is not modelled");
        let mut condition = site.arguments[0].clone();
        Semantics { module: self.plan().module, machine: self }.require_well_defined(&mut condition, Fault::Branch);
        let fails = condition[0].bits.implies(&self.choice(1));
        let typed = site.argument_types.iter().map(|&ty| ty.clone()).zip(site.arguments.iter().cloned()).skip(1);
        let arguments: Vec<_> = typed.chain(site.bundled.iter().cloned()).collect();
        let types = Vec::from_iter(arguments.iter().map(|(ty, _)| ty));
        let mut event = self.event(format!("guard {types:?} {:?}", site.call.bundles), arguments.clone());
        let (before, effects) =
            (self.state.clone(), Effects::of(self.plan(), &self.plan().body.values[event.instruction]));
        event.state.path = event.state.path.and(&fails);
        let everything = [(); 2].map(|()| super::escapes::Region::everything(self.world));
        self.happen(event, &effects, everything, &Type::Void)?;
        self.state = super::State { running: before.running.and(&fails.not()), ..before };
        Ok(Lanes::new())
    }
}
