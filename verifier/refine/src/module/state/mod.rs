//! The relation between the private state of two modules.
//!
//! It is applied and not asserted: the source's variables are rewritten, a step at a time, into the form that the
//! target has them in. What is left is a variable for a variable of the same name, which the check of each function
//! compares at each call and return. Names and hints only choose the steps. Each step has conditions of its own, under
//! which the result refines the source. A step on the target keeps its meaning exactly.

mod constant;
mod fields;
mod flag;
mod heap;
mod local;
mod offsets;
mod pairing;
mod pieces;
mod range;
mod usage;

use super::{calls::Calls, edits::Edits, symbols};
use lockstep_ir::{AttributeValue, Global, GlobalId, Module, Name, Opcode, Type, Variable};
use lockstep_opt::Origin;
pub(super) use offsets::Offsets;
use pairing::{Claim, Homes};
use std::collections::BTreeSet;
pub(super) use usage::null_is_valid;
use usage::{Usage, Usages, usages};

/// Each round can lay open what one more pointer led to.
const MAX_ROUNDS: usize = 40;

/// Of a variable whose address goes nowhere, so that no unknown pointer points to it. Any call may still change it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Privacy {
    /// The sides agree on it.
    Related,
    /// They need not, since the target never reads it.
    Unrelated,
}

impl Privacy {
    /// No text can spell an attribute of such a name without a value.
    fn attribute(self) -> &'static str {
        if self == Self::Related { "related state" } else { "unrelated state" }
    }

    pub fn of(global: &Global) -> Option<Self> {
        let is_marked = |it: &Self| global.details.attributes.get(it.attribute()) == Some(&AttributeValue::None);
        [Self::Related, Self::Unrelated].into_iter().find(is_marked)
    }

    fn mark_unless(self, is_exempt: bool, global: &mut Global) {
        if !is_exempt {
            global.details.attributes = global.details.attributes.with(self.attribute(), AttributeValue::None);
        }
    }
}

/// One module, while it is rewritten.
struct Draft<'m> {
    module: &'m mut Module,
    edits: Edits,
    /// Only the source may.
    may_lose_undefined_behaviour: bool,
}

/// A private variable whose address does not escape.
#[derive(Clone, Copy)]
struct Private<'u> {
    id: GlobalId,
    usage: &'u Usage,
}

struct Round<'r> {
    source: Draft<'r>,
    target: Draft<'r>,
    calls: &'r Calls,
    target_usages: &'r Usages,
    homes: &'r mut Homes,
    obstacles: &'r mut BTreeSet<(Name, String)>,
}

/// What the rounds of steps have found so far.
#[derive(Default)]
pub(super) struct Relation {
    homes: Homes,
    /// What is so of a variable, and stood in the way of a step.
    pub obstacles: BTreeSet<(Name, String)>,
}

impl Relation {
    /// Comes before the rest, so that a constructor that allocates can be evaluated.
    pub fn move_from_heap(&mut self, modules: &mut [Module; 2]) {
        self.round(modules, &[], |round, old, _| round.move_from_heap(old));
    }

    pub fn complete(&mut self, modules: &mut [Module; 2], hints: &[Origin]) {
        (0..MAX_ROUNDS).find(|_| !self.round(modules, hints, |round, old, claims| round.step(old, claims)));
        symbols::drop_dead(modules.each_mut());
        let ([before, after], [source, target]) = (modules.each_ref().map(usages), modules);
        mark([(source, &before), (target, &after)]);
    }

    /// Offers a step for each variable of the source. Gives whether one was taken.
    fn round(
        &mut self,
        [source, target]: &mut [Module; 2],
        hints: &[Origin],
        step: impl Fn(&mut Round<'_>, Private<'_>, &[Claim]) -> Option<()>,
    ) -> bool {
        symbols::drop_dead([source, target]);
        let (before, after, calls) = (usages(source), usages(target), Calls::of(source));
        let mut claims = pairing::claims([(source, &before), (target, &after)], hints, &self.homes);
        let draft =
            |module, is_source| Draft { module, edits: Edits::default(), may_lose_undefined_behaviour: is_source };
        let (source, target, Self { homes, obstacles }) = (draft(source, true), draft(target, false), self);
        let (mut round, mut has_changed) =
            (Round { source, target, calls: &calls, target_usages: &after, homes, obstacles }, false);
        for old in before.keys().filter_map(|&id| private(&before, id)) {
            has_changed |= step(&mut round, old, &claims.remove(&old.id).unwrap_or_default()).is_some();
        }
        [round.source, round.target].into_iter().for_each(|draft| draft.edits.apply(draft.module));
        has_changed
    }
}

fn variable(module: &Module, id: GlobalId) -> &Variable {
    module.globals[id].variable().expect("a variable")
}

fn variable_mut(module: &mut Module, id: GlobalId) -> &mut Variable {
    module.globals[id].variable_mut().expect("a variable")
}

fn size(module: &Module, id: GlobalId) -> u64 {
    module.layout.alloc_size(&variable(module, id).ty).unwrap_or(0)
}

fn alignment(module: &Module, id: GlobalId) -> u64 {
    crate::analysis::alignment(module, &module.globals[id]).unwrap_or(1)
}

fn private(usages: &Usages, id: GlobalId) -> Option<Private<'_>> {
    usages.get(&id).filter(|usage| !usage.escapes).map(|usage| Private { id, usage })
}

impl Private<'_> {
    fn is_never_written(self, module: &Module) -> bool {
        self.usage.writes().next().is_none() && !variable(module, self.id).externally_initialized
    }
}

impl Round<'_> {
    /// `None` if there is no step to take.
    fn step(&mut self, old: Private<'_>, claims: &[Claim]) -> Option<()> {
        let Some(twin) = self.target.module.global(&self.source.module.globals[old.id].name) else {
            return self.step_without_twin(old, claims);
        };
        let (new, declared) = (private(self.target_usages, twin), self.target.module.globals[twin].variable()?);
        let has_lost_reads = new.is_some_and(|new| new.usage.reads().count() < old.usage.reads().count());
        let is_flag = declared.ty == Type::BOOL && variable(self.source.module, old.id).ty != Type::BOOL;
        if variable(self.source.module, old.id).constant {
            return has_lost_reads.then(|| self.source.fold_loads(old))?;
        } else if (declared.constant || new.is_some_and(|new| new.is_never_written(self.target.module)))
            && self.source.make_constant(old).is_some()
        {
            variable_mut(self.target.module, twin).constant = true;
            return Some(());
        }
        let new = new?;
        if is_flag {
            return self.move_from_heap(old).or_else(|| self.shrink_like(old, new));
        }
        has_lost_reads
            .then(|| self.forward_on_both(old, new))
            .flatten()
            .or_else(|| self.shrink_both(old, new))
            .or_else(|| self.gain_range(old, new))
    }

    fn step_without_twin(&mut self, old: Private<'_>, claims: &[Claim]) -> Option<()> {
        if variable(self.source.module, old.id).constant {
            return self.source.fold_loads(old);
        }
        let is_unclaimed = claims.is_empty();
        is_unclaimed
            .then(|| self.source.drop_unread(old).or_else(|| self.source.make_constant(old)))
            .flatten()
            .or_else(|| self.move_from_heap(old))
            .or_else(|| self.split_fields(old))
            .or_else(|| self.split(old, claims))
            .or_else(|| self.source.forward(old))
            .or_else(|| self.source.localise(old, self.calls))
            .or_else(|| self.shrink_alone(old))
    }
}

/// Tells the check of each function which variables no unknown pointer can reach.
fn mark([(source, before), (target, after)]: [(&mut Module, &Usages); 2]) {
    for old in before.keys().filter_map(|&id| private(before, id)) {
        let is_constant = variable(source, old.id).constant;
        let Some(twin) = target.global(&source.globals[old.id].name) else {
            Privacy::Unrelated.mark_unless(is_constant, &mut source.globals[old.id]);
            continue;
        };
        let Some(new) = private(after, twin) else { continue };
        if !old.usage.shows_address && !new.usage.shows_address {
            source.globals[old.id].unnamed_addr = target.globals[twin].unnamed_addr;
            realign(source, old, alignment(target, twin));
        }
        if !is_constant && new.is_never_written(target) {
            variable_mut(target, twin).constant = false;
        }
        let privacy = if new.usage.reads().next().is_some() { Privacy::Related } else { Privacy::Unrelated };
        let is_constant = is_constant || variable(target, twin).constant;
        privacy.mark_unless(is_constant, &mut source.globals[old.id]);
        privacy.mark_unless(is_constant, &mut target.globals[twin]);
    }
    for new in after.keys().filter_map(|&id| private(after, id)) {
        if source.global(&target.globals[new.id].name).is_none() {
            variable_mut(target, new.id).constant |= new.is_never_written(target);
            let is_read = new.usage.reads().next().is_some();
            Privacy::Unrelated.mark_unless(is_read || variable(target, new.id).constant, &mut target.globals[new.id]);
        }
    }
}

/// Nobody sees where the variable lies, but its accesses may not count on more than it now has.
fn realign(source: &mut Module, old: Private<'_>, align: u64) {
    if align < alignment(source, old.id) {
        for access in &old.usage.accesses {
            let natural = access.ty(source).map_or(1, |ty| source.layout.abi_align(ty));
            match &mut access.site.of_mut(source).opcode {
                Opcode::Load(it) | Opcode::Store(it) => it.align = Some(it.align.unwrap_or(natural).min(align)),
                Opcode::Call(call) => {
                    let attributes = &mut std::sync::Arc::make_mut(call).argument_attributes[access.operand - 1];
                    *attributes = attributes.without("align");
                }
                _ => unreachable!("an access"),
            }
        }
    }
    source.globals[old.id].align = Some(align);
}
