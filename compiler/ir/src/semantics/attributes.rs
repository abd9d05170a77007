//! Attributes and metadata that constrain a value.

use super::{Fault, Lane, Lanes, Machine, Semantics, Unsupported, float::in_class, leaf_types, memory::misaligned};
use crate::{Attachment, AttributeValue, Attributes, ConstantKind, Metadata, Type};
use lockstep_bits::{Bits, Word};

/// Metadata that makes some executions undefined in ways that have no model.
const UNMODELLED_METADATA: &[&str] =
    &["invariant.group", "llvm.access.group", "llvm.mem.parallel_loop_access", "fpmath", "captures", "nofree"];

/// The kind of metadata that makes a `bitcast` a copy to which the metadata after it applies. No text can spell it.
pub const PROMISES: &str = "";

/// Whether the semantics gives this attribute of a parameter or result its whole meaning.
pub fn is_modelled_value_attribute(name: &str) -> bool {
    matches!(
        name,
        "noundef" | "range" | "nonnull" | "align" | "nofpclass" | "dereferenceable" | "dereferenceable_or_null"
    )
}

pub(super) fn reject_unmodelled_metadata(metadata: &[Attachment]) -> Result<(), Unsupported> {
    match metadata.iter().find(|attachment| UNMODELLED_METADATA.contains(&&*attachment.kind)) {
        Some(attachment) => Err(Unsupported(format!("!{} metadata", attachment.kind))),
        None => Ok(()),
    }
}

/// What is promised of a value, by attributes or by metadata.
#[derive(Default)]
pub(super) struct Constraints {
    /// The value lies in one of the ranges of each list.
    ranges: Vec<Vec<(Bits, Bits)>>,
    excluded_classes: u64,
    non_null: bool,
    align: u64,
    dereferenceable: u64,
    dereferenceable_or_null: u64,
    no_undef: bool,
    is_writable: bool,
    /// The value is being returned, so the function's stack objects are about to go.
    pub leaves_frame: bool,
}

impl Constraints {
    pub(super) fn add_attributes(&mut self, module: &crate::Module, attributes: &Attributes) {
        for attribute in attributes.iter() {
            match &attribute.value {
                AttributeValue::Range(low, high) => self.ranges.push(vec![(low.clone(), high.clone())]),
                AttributeValue::Int(number) => self.add(&attribute.name, *number),
                AttributeValue::None => self.add(&attribute.name, 0),
                AttributeValue::Type(pointee) if matches!(&*attribute.name, "sret" | "byref") => {
                    self.add("dereferenceable", module.layout.store_size(pointee).unwrap_or(0));
                }
                _ => {}
            }
        }
    }

    pub(super) fn add_metadata(&mut self, module: &crate::Module, metadata: &[Attachment]) {
        for attachment in metadata {
            let Metadata::Tuple { items, .. } = module.resolve(&attachment.node) else { continue };
            let numbers = items.iter().filter_map(|item| match item {
                Metadata::Constant(crate::Constant { kind: ConstantKind::Bits(bits), .. }) => Some(bits.clone()),
                _ => None,
            });
            let numbers: Vec<_> = numbers.collect();
            if &*attachment.kind == "range" {
                self.ranges.push(numbers.as_chunks().0.iter().map(|[low, high]| (low.clone(), high.clone())).collect());
            } else {
                self.add(&attachment.kind, numbers.first().map_or(0, Bits::low_u64));
            }
        }
    }

    fn add(&mut self, name: &str, number: u64) {
        match name {
            "nofpclass" => self.excluded_classes |= number,
            "nonnull" => self.non_null = true,
            "align" => self.align = self.align.max(number),
            "dereferenceable" => self.dereferenceable = self.dereferenceable.max(number),
            "dereferenceable_or_null" => self.dereferenceable_or_null = self.dereferenceable_or_null.max(number),
            "noundef" => self.no_undef = true,
            "writable" => self.is_writable = true,
            _ => {}
        }
    }
}

impl<M: Machine> Semantics<'_, M> {
    /// Makes a value that breaks its constraints poison, or the execution undefined.
    pub(super) fn constrain(
        &mut self,
        constraints: &Constraints,
        ty: &Type,
        lanes: &mut [Lane<M::Word>],
    ) -> Result<(), Unsupported> {
        let types = leaf_types(ty)?;
        for (lane, scalar) in lanes.iter_mut().zip(&types) {
            let bits = lane.bits.clone();
            match scalar {
                Type::Int(_) => {
                    for ranges in &constraints.ranges {
                        let inside = |(low, high): &(Bits, Bits)| {
                            bits.sub(&bits.constant(low.clone())).ult(&bits.constant(high.sub(low)))
                        };
                        lane.poison_if(&self.any(ranges.iter().map(inside)).not());
                    }
                }
                _ if constraints.excluded_classes != 0
                    && let Some((format, bits)) = super::long_double::classified(scalar, &bits)? =>
                {
                    lane.poison_if(&in_class(&bits, format, constraints.excluded_classes));
                }
                Type::Ptr(space) => {
                    if constraints.non_null {
                        lane.poison_if(&self.address(lane, *space).equals_zero());
                    }
                    lane.poison_if(&misaligned(&bits, constraints.align.max(1)));
                }
                _ => {}
            }
        }
        let sizes = [(constraints.dereferenceable, false), (constraints.dereferenceable_or_null, true)];
        if constraints.no_undef || sizes.iter().any(|(len, _)| *len > 0) {
            self.require_well_defined(lanes, Fault::NoUndef);
        }
        for (len, or_null) in sizes.into_iter().filter(|(len, _)| *len > 0) {
            for (lane, scalar) in lanes.iter().zip(&types) {
                let Type::Ptr(space) = scalar else { continue };
                let excused = if or_null { lane.bits.equals_zero() } else { self.truth(false) };
                let holds = self.dereferenceable(lane, *space, len, constraints.leaves_frame).or(&excused);
                self.machine.undefined_if(holds.not(), Fault::NotDereferenceable);
                if constraints.is_writable {
                    let may_write = self.machine.access(lane.provenance()).writable.or(&excused);
                    self.machine.undefined_if(may_write.not(), Fault::ReadOnly);
                }
            }
        }
        Ok(())
    }

    /// The operand bundles of `llvm.assume`: each is an attribute that must hold of a value.
    pub(super) fn assume_bundle(
        &mut self,
        tag: &str,
        types: &[&Type],
        operands: &mut [Lanes<M::Word>],
    ) -> Result<(), Unsupported> {
        let number = |position: usize| {
            operands[position]
                .first()
                .filter(|lane| lane.poison.is_false())
                .and_then(|lane| lane.bits.known()?.to_u64())
        };
        let amount = match (tag, types) {
            ("ignore" | "cold", _) => return Ok(()),
            ("noundef", [_]) | ("nonnull", [Type::Ptr(_)]) => Some(0),
            ("dereferenceable" | "dereferenceable_or_null", [Type::Ptr(_), Type::Int(_)]) => {
                number(1).filter(|&len| len > 0)
            }
            ("align", [Type::Ptr(_), Type::Int(_)] | [Type::Ptr(_), Type::Int(_), Type::Int(_)]) => {
                self.assume_aligned(operands);
                return Ok(());
            }
            _ => None,
        };
        let mut constraints = Constraints { no_undef: true, ..Constraints::default() };
        constraints
            .add(tag, amount.ok_or_else(|| Unsupported(format!("operand bundle \"{tag}\" with these operands")))?);
        self.constrain(&constraints, types[0], &mut operands[0])
    }

    /// A pointer, an alignment and perhaps an offset. Only null has an alignment that is not a power of two.
    fn assume_aligned(&mut self, operands: &mut [Lanes<M::Word>]) {
        operands.iter_mut().for_each(|lanes| self.require_well_defined(lanes, Fault::NoUndef));
        let (pointer, align) = (&operands[0][0].bits, &operands[1][0].bits);
        let address =
            operands.get(2).map_or(pointer.clone(), |by| pointer.sub(&by[0].bits.resize_signed(pointer.width())));
        let mask = align.sub(&align.number(1));
        let is_power = align.equals_zero().not().and(&align.and(&mask).equals_zero());
        let holds = is_power.ite(&address.and(&mask.resize(address.width())).equals_zero(), &pointer.equals_zero());
        self.machine.undefined_if(holds.not(), Fault::Assumption);
    }

    pub(super) fn apply_attributes(
        &mut self,
        attributes: &Attributes,
        ty: &Type,
        lanes: &mut [Lane<M::Word>],
    ) -> Result<(), Unsupported> {
        let mut constraints = Constraints::default();
        constraints.add_attributes(self.module, attributes);
        self.constrain(&constraints, ty, lanes)
    }
}
