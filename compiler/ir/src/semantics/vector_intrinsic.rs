//! Intrinsics that only move or number the lanes of vectors, whatever their type.

use super::{Lane, Lanes, Machine, Semantics, leaf_types};
use crate::Type;
use lockstep_bits::Word;

impl<M: Machine> Semantics<'_, M> {
    pub(super) fn vector_intrinsic(
        &mut self,
        name: &str,
        ty: &Type,
        types: &[&Type],
        arguments: &[Lanes<M::Word>],
    ) -> Option<Lanes<M::Word>> {
        let name = name.strip_prefix("experimental.").unwrap_or(name);
        if let ("stepvector", &Type::Int(width), Some((len, false)), []) = (name, ty.scalar(), ty.vector_shape(), types)
        {
            return Some((0..len).map(|index| Lane::plain(self.word(width, index.into()))).collect());
        }
        let (name, first) = (name.strip_prefix("vector.")?, *types.first()?);
        let leaves = leaf_types(ty).ok()?;
        if first.vector_shape().is_none() || leaves.iter().any(|&leaf| leaf != first.scalar()) {
            return None;
        }
        let (len, last) = (leaves.len(), arguments.last()?.first()?.bits.known());
        let index = || usize::try_from(last?.to_u64()?).ok();
        let all_poison = || (0..len).map(|_| self.poison_like(&arguments[0][0])).collect();
        let window = |start: usize| {
            (start <= len).then(|| arguments[0].iter().chain(&arguments[1]).skip(start).take(len).cloned().collect())
        };
        let factor = |prefix| name.strip_prefix(prefix)?.parse().ok().filter(|factor| (2..=8usize).contains(factor));
        match (name, types) {
            ("reverse", [_]) => Some(arguments[0].iter().rev().cloned().collect()),
            ("extract", [_, Type::Int(_)]) => {
                Some(arguments[0].get(index()?..index()?.saturating_add(len)).map_or_else(all_poison, Into::into))
            }
            ("insert", [_, Type::Vector(part), Type::Int(_)]) if part.element == *first.scalar() => {
                let mut lanes = arguments[0].clone();
                let Some(replaced) = lanes.get_mut(index()?..index()?.saturating_add(arguments[1].len())) else {
                    return Some(all_poison());
                };
                replaced.clone_from_slice(&arguments[1]);
                Some(lanes)
            }
            (_, [_, second, Type::Int(_)]) if first == ty && *second == ty => match name {
                "splice" if last?.is_negative() => window(len.checked_sub(last?.neg().to_u64()? as usize)?),
                "splice" | "splice.left" => window(index()?),
                "splice.right" => window(len.checked_sub(index()?)?),
                _ => None,
            },
            (_, [_]) => {
                let (factor, lanes) = (factor("deinterleave")?, &arguments[0]);
                Some((0..factor).flat_map(|start| lanes.iter().skip(start).step_by(factor)).cloned().collect())
            }
            _ if factor("interleave") == Some(types.len()) && types.iter().all(|&other| other == first) => {
                let row = |index: usize| arguments.iter().map(move |lanes| lanes[index].clone());
                Some((0..arguments[0].len()).flat_map(row).collect())
            }
            _ => None,
        }
    }
}
