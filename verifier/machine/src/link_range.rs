//! Offsets that are folded into relocations.
//!
//! A code model says where objects lie, and nothing of the addresses around them. So a relocation of an address
//! outside its object may overflow, though the same sum in registers could not.

use crate::{Program, offsets::constant_offset};
use lockstep_ir::{Body, GlobalId};
use lockstep_refine::{Counterexample, Difference, Verdict};

/// How far past the address that it names an access reaches, if it is split into words.
const MAX_ACCESS: i64 = 16;

/// A relocation whose addend leaves the bytes that its global is known to have.
pub(crate) struct Stray {
    pub global: GlobalId,
    pub addend: i64,
    pub instruction: String,
}

impl Stray {
    /// `None` if the source vouches for the offset.
    pub fn verdict(&self, program: &Program<'_>, body: &Body) -> Option<Verdict> {
        let Self { global, addend, instruction } = self;
        let name = &program.module.globals[*global].name;
        let is_open = *addend > 0 && !program.is_defined(*global);
        let operands = body.instructions().flat_map(|(value, it)| it.operands.iter().cloned().chain([value.into()]));
        let (mut reached, mut leaves) = (0, false);
        for step in operands.filter_map(|operand| constant_offset(program.module, body, &operand)) {
            if step.root == program.module.address_of(*global) {
                reached = reached.max(if step.is_in_bounds { step.offset.saturating_add(MAX_ACCESS) } else { 0 });
                leaves |= !step.is_in_bounds;
            }
        }
        // What is defined elsewhere is as large as the source takes it to be.
        if is_open && *addend < reached {
            return None;
        } else if is_open && !leaves {
            return Some(Verdict::Unknown(format!(
                "@{name}{addend:+} is in a relocation, and may lie outside @{name}"
            )));
        }
        let end = if *addend < 0 { "lowest" } else { "highest" };
        let summary = format!(
            "@{name}{addend:+} lies outside @{name}, so `{instruction}` does not link if @{name} is at the {end} address that the code model allows"
        );
        Some(Verdict::Refuted(Counterexample::summarised(Difference::LinkRange, summary).into()))
    }
}
