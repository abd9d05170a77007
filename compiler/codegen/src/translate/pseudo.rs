//! The intrinsics of a target's own.

use super::{Leaves, Translator, memory::Pointer};
use crate::{
    Fallible, Pseudo,
    dag::{Extension, Kind, as_number},
};
use lockstep_bits::Word;
use lockstep_ir::Operand;

impl Translator<'_> {
    pub(super) fn pseudo(&mut self, name: &str, pseudo: &Pseudo, arguments: &[Operand]) -> Fallible<Leaves> {
        if !arguments.iter().map(|argument| self.dag.width(argument)).eq(pseudo.arguments.iter().copied()) {
            return Err("an intrinsic of this type".into());
        }
        let (mut words, mut immediate) = (Vec::new(), None);
        for (position, argument) in arguments.iter().enumerate() {
            if let Some((_, range, step)) = pseudo.immediate.as_ref().filter(|it| it.0 == position) {
                let value = as_number(argument).map(|bits| bits.resize_signed(64).low_u64() as i64);
                if !value.is_some_and(|value| range.contains(&value) && value % step == 0) {
                    let (least, greatest) = (range.start, range.end - step);
                    return Err(format!(
                        "`llvm.{name}` with a step other than a multiple of {step} from {least} to {greatest}"
                    ));
                }
                immediate = Some(words.len() as u8);
            }
            if pseudo.copy.is_none_or(|(destination, _)| destination != position) {
                words.extend(self.split(argument, Extension::Any));
            }
        }
        let results = 1 + pseudo.loaded.map_or(0, |width| self.word_count(width)) as u8;
        let access = self.effect(Kind::Pseudo { row: pseudo.row, results, immediate }, words);
        let result = |position| self.dag.word(Kind::Result(position, Extension::Any), [access.into()]).into();
        let mut words: Vec<Operand> = (0..results).map(result).collect();
        let (pointer, mut loaded) = (words.pop(), pseudo.loaded.map(|width| self.join(&words, width)));
        if let Some((position, width)) = pseudo.copy
            && let Some(value) = loaded.take()
        {
            let value = self.resize(&value, width, Extension::Any);
            self.store(&Pointer::plain(arguments[position].clone(), (width / 8).into()), &value);
        }
        Ok(loaded.into_iter().chain(pointer).collect())
    }
}
