//! Intrinsics that have an effect and no result.

use super::{CallSite, Fault, Machine, Semantics, Unsupported, memory::Target};
use crate::Type;
use lockstep_bits::{Bits, Word};

impl<M: Machine> Semantics<'_, M> {
    /// False if there is no intrinsic of this name and type.
    pub(super) fn effect(&mut self, name: &str, site: &CallSite<'_, M::Word>) -> Result<bool, Unsupported> {
        let argument = |index: usize| &site.arguments[index][0];
        // Before LLVM 7 the alignment was the fourth of five arguments.
        let common_align = site.arguments.get(4).and_then(|_| argument(3).bits.known()).map(Bits::low_u64);
        let target = |index: usize, space: u32| {
            let stated = site.argument_attributes(index).filter_map(|attributes| attributes.int("align"));
            let align = stated.chain(common_align.filter(|align| align.is_power_of_two())).max();
            Target { pointer: argument(index), space, align: align.unwrap_or(1) }
        };
        match (name.strip_suffix(".inline").unwrap_or(name), site.argument_types) {
            ("donothing", []) => {}
            ("assume", [Type::Int(1)]) => {
                let mut condition = [argument(0).clone()];
                self.require_well_defined(&mut condition, Fault::Assumption);
                self.machine.undefined_if(condition[0].bits.not(), Fault::Assumption);
            }
            // Before LLVM 22 a size came first.
            ("lifetime.start" | "lifetime.end", [Type::Ptr(_)] | [Type::Int(64), Type::Ptr(_)]) => {
                let pointer = argument(site.arguments.len() - 1);
                if !pointer.poison.is_true() {
                    self.machine.set_alive(pointer.provenance(), name == "lifetime.start")?;
                }
            }
            ("memset" | "memcpy" | "memmove", [_, _, _, .., Type::Int(1)])
                if !argument(site.arguments.len() - 1).bits.is_false() =>
            {
                return Err(Unsupported::new("volatile access"));
            }
            ("memset", [Type::Ptr(space), Type::Int(8), Type::Int(_), .., Type::Int(1)]) => {
                self.fill(&target(0, *space), argument(1), argument(2))?;
            }
            ("memcpy" | "memmove", [Type::Ptr(to), Type::Ptr(from), Type::Int(_), .., Type::Int(1)]) => {
                self.copy(&target(0, *to), &target(1, *from), argument(2), name == "memmove")?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }
}
