//! `glob.ctor`: runs static constructors now, and puts what they store into initialisers.

use super::data::{Members, from_datum, member, patched};
use crate::steps::Steps;
use lockstep_ir::{
    CONSTRUCTORS, Constant, ConstantKind, Constructor, GlobalId, Module, Type,
    interpreter::{Effects, Startup},
};
use lockstep_rules::has_known_layout;
use rustc_hash::FxHashSet;
use std::{collections::BTreeMap, ops::Range};

pub const CTOR: &str = "glob.ctor";

/// Without loops, only calls can make the steps outnumber the instructions.
const SPARE_STEPS: u64 = 100_000;
/// A longer array is not written out for the sake of a few stores.
const MAX_ELEMENTS: u64 = 1 << 16;

/// A scalar of a variable, by the indices that lead to it, and its new value.
type Patch = ((GlobalId, Vec<u64>), Constant);

pub fn evaluate(module: &mut Module, steps: &mut Steps) {
    let constructors = module.constructors();
    if constructors.is_empty() || !has_known_layout(module) {
        return;
    }
    let bodies = module.definitions().filter_map(|id| module.globals[id].function()?.body.as_ref());
    let size: u64 = bodies.map(|body| body.values.len() as u64).sum();
    let mut run = Run { module, memory: Startup::new(module, SPARE_STEPS + 4 * size), members: Members::default() };
    let (mut patches, mut invariant, mut done) = (BTreeMap::new(), Vec::new(), FxHashSet::default());
    // One that stays must not see the stores of a later one.
    for constructor in constructors {
        let Some((stored, effects)) = run.constructor(constructor).filter(|_| steps.take(CTOR)) else { break };
        patches.extend(stored);
        invariant.extend(effects.invariant);
        done.insert(constructor.position);
    }
    drop(run);

    let mut by_variable = BTreeMap::<GlobalId, Vec<_>>::new();
    patches.into_iter().for_each(|((id, path), value)| by_variable.entry(id).or_default().push((path, value)));
    for (id, patches) in by_variable {
        let initializer =
            module.globals[id].variable_mut().and_then(|it| it.initializer.as_mut()).expect("a definition");
        *initializer = patched(initializer, &patches, 0);
    }
    invariant.into_iter().for_each(|id| module.globals[id].variable_mut().expect("a variable").constant = true);
    if !done.is_empty() {
        strike_off(module, &done);
    }
}

fn strike_off(module: &mut Module, positions: &FxHashSet<usize>) {
    let id = module.global(CONSTRUCTORS).expect("a list of constructors");
    let list = module.globals[id].variable_mut().expect("a variable");
    let Some(ConstantKind::Aggregate(entries)) = list.initializer.take().map(|it| it.kind) else { return };
    let kept = entries.iter().enumerate().filter(|(position, _)| !positions.contains(position));
    let kept: Vec<_> = kept.map(|(_, entry)| entry.clone()).collect();
    list.ty = Type::array(entries[0].ty.clone(), kept.len() as u64);
    let kind = if kept.is_empty() { ConstantKind::Zero } else { ConstantKind::Aggregate(kept.into()) };
    list.initializer = Some(kind.of(&list.ty));
}

struct Run<'m> {
    module: &'m Module,
    memory: Startup<'m>,
    members: Members,
}

impl Run<'_> {
    fn constructor(&mut self, constructor: Constructor) -> Option<(Vec<Patch>, Effects)> {
        let id = constructor.function.filter(|_| !constructor.is_conditional)?;
        self.module.globals[id]
            .function()
            .filter(|it| it.signature.params.is_empty() && !it.attributes.has("optnone"))?;
        let (effects, mut patches) = (self.memory.run(id).ok()?, Vec::new());
        for (variable, bytes) in &effects.stores {
            let mut next = bytes.start;
            while next < bytes.end {
                next = self.read_off(*variable, next..bytes.end, &mut patches)?;
            }
        }
        Some((patches, effects))
    }

    /// Notes the scalar that has the first of these bytes, unless that is padding. Gives where it ends.
    fn read_off(&mut self, variable: GlobalId, bytes: Range<u64>, patches: &mut Vec<Patch>) -> Option<u64> {
        let mut part = self.module.globals[variable].variable()?.initializer.clone()?;
        let (mut path, mut start) = (Vec::new(), 0);
        loop {
            let (ty, offset) = (part.ty.clone(), bytes.start - start);
            let size = self.module.layout.store_size(&ty)?;
            if offset >= size {
                return self.memory.may_be_padding(variable, bytes.start..bytes.start + 1).then_some(bytes.start + 1);
            } else if !matches!(ty, Type::Array(_) | Type::Struct(_)) {
                let value = from_datum(self.module, &ty, self.memory.datum(variable, start, &ty)?)?;
                patches.push(((variable, path), value));
                return Some(start + size);
            }
            let inner =
                self.members.at(self.module, &ty, offset).filter(|_| ty.member_count() <= Some(MAX_ELEMENTS))?;
            part = member(&part, inner.index)?;
            path.push(inner.index);
            start += inner.bytes.start;
        }
    }
}
