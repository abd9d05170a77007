//! What is worked out from the text of two functions before either runs.

mod attributes;
mod captures;
mod claims;
mod effects;
mod initializes;
mod layout;
mod locals;
mod loop_writes;
mod metadata;
mod objects;
mod pointers;
mod promises;
mod unchanged;

pub(crate) use attributes::{Role, is_kept_by_model, role};
pub(crate) use claims::Claim;
pub(crate) use effects::{Allocator, Effects, OperandUse, attributes_at, returns_fresh_memory, size_factors};
pub(crate) use layout::differ_only_in_layout;
pub(crate) use loop_writes::loop_writes;
pub(crate) use objects::{HIDDEN_BIT, Maker, OBJECT_WIDTH, Object, ObjectKind, Objects, Reach};
pub(crate) use pointers::{PointerUses, roots};
pub(crate) use promises::are_kept;
pub use unchanged::is_unchanged;
pub(crate) use unchanged::{Comparison, alignment};

use crate::{Lifted, Side, Subject, Verdict, library};
use cranelift_entity::EntitySet;
use lockstep_ir::{
    Block, Effect, Function, Opcode, Type,
    semantics::{Plan, called_global, leaf_types},
};

pub(crate) struct Pair<'a> {
    pub subjects: [Subject<'a>; 2],
    plans: [Plan<'a>; 2],
    pub objects: Objects,
    pub promises: promises::Promises,
    pub claims: claims::Claims,
    /// The blocks of each side that are copies of library functions.
    pub library_blocks: [EntitySet<Block>; 2],
    pub lifted: Option<&'a Lifted<'a>>,
}

impl<'a> Pair<'a> {
    pub fn new(source: Subject<'a>, target: Subject<'a>) -> Result<Self, Verdict> {
        let plans = [plan_for(source, source)?, plan_for(target, source)?];
        if shape(source.function)? != shape(target.function)? {
            return Err(Verdict::Unknown("the signature changed".into()));
        } else if plans[0].null_is_valid() != plans[1].null_is_valid() {
            return Err(Verdict::Unknown("only one side has null_pointer_is_valid".into()));
        }
        let [before, after] = [source, target].map(|subject| &subject.module.globals[subject.id].details.constants);
        let mut comparison = Comparison::new(source.module, target.module);
        // Inlining brings a personality to a function that has none.
        let is_gained = |kind: &str| kind == "personality" && before.iter().all(|old| old.0 != kind);
        let mut is_kept =
            |new: &(_, _)| before.iter().any(|old| old.0 == new.0 && comparison.constants(&old.1, &new.1));
        if !after.iter().all(|new| is_gained(new.0) || is_kept(new)) {
            return Err(Verdict::Unknown("the personality, prefix or prologue changed".into()));
        }
        let mut promises = promises::check(&plans, target.module.globals[target.id].linkage.is_local())?;
        let name = &source.module.globals[source.id].name;
        if library::is_library_function(name) {
            promises.doubt = Some(format!("a compiler may know more of the library function @{name}"));
        }
        let objects = Objects::new(&plans)?;
        let claims = claims::Claims::new(&plans, &promises);
        let (library_blocks, lifted) = Default::default();
        Ok(Self { subjects: [source, target], plans, objects, promises, claims, library_blocks, lifted })
    }

    pub fn of_machine_code([source, target]: [Subject<'a>; 2], lifted: &'a Lifted<'a>) -> Result<Self, Verdict> {
        let mut pair = Self::new(source, target)?;
        pair.objects = Objects::anchored(&pair.plans, &lifted.anchors)?;
        pair.promises.doubt = pair.promises.doubt.or_else(|| lifted.doubt.clone());
        Ok(Self { lifted: Some(lifted), ..pair })
    }

    /// Whether a [precise](crate::model::Inputs::is_precise) run can prove more than another.
    pub fn rewards_precision(&self) -> bool {
        let plan = self.plan(Side::Source);
        let only_reads = |call| Effects::of(plan, call).anywhere() == Effect::READ;
        (self.objects.any_reach(Reach::Callees) && self.lifted.is_none())
            || !self.claims.0[0].is_empty()
            || plan.body.instructions().any(|(_, it)| matches!(it.opcode, Opcode::Call(_)) && only_reads(it))
    }

    /// A constant that both sides name but define differently. A callee or the caller could read it.
    pub fn changed_constant(&self) -> Option<&str> {
        let [source, target] = self.subjects.map(|subject| subject.module);
        let is_changed = |object: &&Object| match object.initialized_by {
            [Some(old), Some(new)] => {
                let variables = source.globals[old].variable().zip(target.globals[new].variable());
                variables.is_some_and(|(old, new)| !Comparison::new(source, target).initializers(old, new))
            }
            _ => false,
        };
        self.objects.iter().map(|(_, object)| object).find(is_changed).map(|object| &*object.name)
    }

    /// How many bytes a loop of the library is followed for, at least.
    pub fn longest_string(&self) -> u32 {
        let constants = self.objects.iter().filter(|(_, it)| it.kind != ObjectKind::Variable && it.size <= 64);
        constants.map(|(_, it)| it.size as u32).fold(4, u32::max)
    }

    pub fn plan(&self, side: Side) -> &Plan<'a> {
        &self.plans[side as usize]
    }
}

/// A callee that both modules define has a verdict of its own, so its calls go by what the source says of it.
fn plan_for<'a>(subject: Subject<'a>, source: Subject<'a>) -> Result<Plan<'a>, Verdict> {
    let mut plan = Plan::new(subject.module, subject.function)?;
    for id in plan.body.instructions().filter_map(|(_, instruction)| called_global(instruction)) {
        let global = &subject.module.globals[id];
        let as_in_source = || {
            let (new, old) =
                (global.function()?, source.module.globals[source.module.global(&global.name)?].function()?);
            let is_checked = !std::ptr::eq(old, new) && old.body.is_some() && new.body.is_some();
            (is_checked && old.signature == new.signature).then(|| Function {
                signature: old.signature.clone(),
                convention: new.convention.clone(),
                attributes: old.attributes.clone(),
                result_attributes: old.result_attributes.clone(),
                param_attributes: old.param_attributes.clone(),
                body: None,
            })
        };
        if !plan.declarations.contains_key(&id) {
            plan.declarations
                .extend(as_in_source().or_else(|| library::completed(subject.function, global)).map(|it| (id, it)));
        }
    }
    Ok(plan)
}

/// The lanes of the result and of each parameter, which is what two signatures must share.
fn shape(function: &Function) -> Result<(Vec<Vec<&Type>>, bool), Verdict> {
    let signature = &function.signature;
    let lanes = [&signature.result].into_iter().chain(&signature.params).map(|ty| Ok(leaf_types(ty)?.into_vec()));
    Ok((lanes.collect::<Result<_, Verdict>>()?, signature.variadic))
}
