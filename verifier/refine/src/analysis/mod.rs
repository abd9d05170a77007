//! What is worked out from the text of two functions before either runs.

mod attributes;
mod claims;
pub(crate) mod library;
mod loop_writes;
mod objects;
mod pointers;
mod promises;
mod unchanged;

pub(crate) use attributes::{Role, role};
pub(crate) use claims::Claim;
pub(crate) use library::is_library_function;
pub(crate) use loop_writes::loop_writes;
pub(crate) use objects::{OBJECT_WIDTH, Object, ObjectKind, Objects, Reach};
pub(crate) use unchanged::Comparison;
pub use unchanged::is_unchanged;

use crate::{Side, Subject, Verdict};
use lockstep_ir::{
    Function, Type,
    semantics::{Plan, leaf_types},
};

pub(crate) struct Pair<'a> {
    pub subjects: [Subject<'a>; 2],
    plans: [Plan<'a>; 2],
    pub objects: Objects,
    pub promises: promises::Promises,
    pub claims: claims::Claims,
}

impl<'a> Pair<'a> {
    pub fn new(source: Subject<'a>, target: Subject<'a>) -> Result<Self, Verdict> {
        let plans = [Plan::new(source.module, source.function)?, Plan::new(target.module, target.function)?];
        if shape(source.function)? != shape(target.function)? {
            return Err(Verdict::Unknown("the signature changed".into()));
        } else if plans[0].null_is_valid() != plans[1].null_is_valid() {
            return Err(Verdict::Unknown("only one side has null_pointer_is_valid".into()));
        }
        let [before, after] = [source, target].map(|subject| &subject.module.globals[subject.id].details.constants);
        let mut comparison = Comparison::new(source.module, target.module);
        if !after.iter().all(|new| before.iter().any(|old| old.0 == new.0 && comparison.constants(&old.1, &new.1))) {
            return Err(Verdict::Unknown("the personality, prefix or prologue changed".into()));
        }
        let mut promises = promises::check(&plans)?;
        let name = &source.module.globals[source.id].name;
        if is_library_function(name) {
            promises.doubt = Some(format!("a compiler may know more of the library function @{name}"));
        }
        let objects = Objects::new(&plans)?;
        let claims = claims::Claims::new(&plans, &promises);
        Ok(Self { subjects: [source, target], plans, objects, promises, claims })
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

    pub fn plan(&self, side: Side) -> &Plan<'a> {
        &self.plans[side as usize]
    }
}

/// The lanes of the result and of each parameter, which is what two signatures must share.
fn shape(function: &Function) -> Result<(Vec<Vec<&Type>>, bool), Verdict> {
    let signature = &function.signature;
    let lanes = [&signature.result].into_iter().chain(&signature.params).map(|ty| Ok(leaf_types(ty)?.into_vec()));
    Ok((lanes.collect::<Result<_, Verdict>>()?, signature.variadic))
}
