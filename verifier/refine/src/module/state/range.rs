//! Variables whose values all lie in a range that the target states.

use super::{Offsets, Private, Round, variable};
use crate::module::contents;
use lockstep_ir::{Attachment, ConstantKind, Metadata, Operand};

impl Round<'_> {
    /// Gives the source's loads the `!range` that one of the target's has, if each value is seen to lie in it.
    pub(super) fn gain_range(&mut self, old: Private<'_>, new: Private<'_>) -> Option<()> {
        let (source, target) = (&*self.source.module, &*self.target.module);
        let is_range = |attached: &&Attachment| &*attached.kind == "range";
        let stated = new.usage.reads().find_map(|load| load.site.of(target).metadata.iter().find(is_range))?;
        let node @ Metadata::Tuple { items, .. } = target.resolve(&stated.node) else { return None };
        let [Metadata::Constant(low), Metadata::Constant(high)] = &items[..] else { return None };
        let (ConstantKind::Bits(start), ConstantKind::Bits(end)) = (&low.kind, &high.kind) else { return None };
        let declared = Some(variable(source, old.id))
            .filter(|it| !it.externally_initialized && old.usage.scalar_type(source) == Some(&low.ty))?;
        let first = contents::bytes(source, declared.initializer.as_ref()?, 0..source.layout.store_size(&low.ty)?)?;
        let first = Operand::from(contents::value(source, &first, &low.ty)?);
        let stored = old.usage.writes().map(|store| (store.site.function, &store.site.of(source).operands[0]));
        let values: Vec<_> = stored.chain([(old.usage.accesses[0].site.function, &first)]).collect();
        values
            .into_iter()
            .all(|(function, value)| Offsets::new(source, function).is_in_range(value, start, end))
            .then_some(())?;

        let attachment = Attachment { node: node.clone(), ..stated.clone() };
        let mut loads: Vec<_> = old.usage.reads().map(|load| load.site).collect();
        loads.retain(|load| !load.of(source).metadata.iter().any(|it| is_range(&it)));
        for load in &loads {
            let metadata = &mut load.of_mut(self.source.module).metadata;
            *metadata = metadata.iter().cloned().chain([attachment.clone()]).collect();
        }
        (!loads.is_empty()).then_some(())
    }
}
