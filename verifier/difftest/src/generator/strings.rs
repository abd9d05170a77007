//! Calls of the C library's functions on strings and bytes.

use super::{
    Builder,
    constants::number,
    memory::{OBJECT_BYTES, OFFSET, POINTER},
};
use lockstep_ir::{Access, ArrayType, CastOp, ConstantKind, IntPredicate, Opcode, Operand, Type};

const INT: Type = Type::Int(32);
const TEXTS: [&[u8]; 6] = [b"ab", b"", b"a", b"abc", b"a\0b", b"b\xffa"];

impl Builder<'_, '_> {
    pub fn string_function(&mut self, ty: &Type) -> Option<Operand> {
        let Type::Int(width) = *ty else { return None };
        let (result, from) = match self.dice.below(6) {
            0 | 1 => {
                let operands = vec![self.string()];
                (self.call("strlen", &OFFSET, operands), 64)
            }
            2 => {
                let (text, character) = (self.string(), self.character());
                let found = match self.dice.one_in(2) {
                    true => self.call("strchr", &POINTER, vec![text, character]),
                    false => {
                        let operands = vec![text, character, self.length(4)];
                        self.call("memchr", &POINTER, operands)
                    }
                };
                let operands = vec![found, ConstantKind::Zero.of(&POINTER).into()];
                (self.push(Opcode::ICmp(IntPredicate::Ne), &Type::BOOL, operands), 1)
            }
            _ => {
                let name = self.dice.pick(&["strcmp", "memcmp", "strncmp", "bcmp"]);
                let mut operands = vec![self.string(), self.string()];
                operands.extend((name != "strcmp").then(|| self.length(4)));
                let order = self.call(name, &INT, operands);
                // Only the sign means something, and for `bcmp` not even that.
                let predicates = [IntPredicate::Eq, IntPredicate::Ne, IntPredicate::Slt, IntPredicate::Sgt];
                let predicate = self.dice.pick(&predicates[..if name == "bcmp" { 2 } else { 4 }]);
                (self.push(Opcode::ICmp(predicate), &Type::BOOL, vec![order, number(&INT, 0)]), 1)
            }
        };
        let cast = if width < from { CastOp::Trunc } else { CastOp::ZExt };
        Some(if width == from { result } else { self.push(Opcode::Cast(cast), ty, vec![result]) })
    }

    pub fn copy_string(&mut self) {
        let operands = vec![self.address(8, true).0, self.constant_string()];
        let name = self.dice.pick(&["strcpy", "stpcpy"]);
        self.call(name, &POINTER, operands);
    }

    fn character(&mut self) -> Operand {
        if self.dice.one_in(3) { self.leaf(&INT) } else { number(&INT, self.dice.pick(&[97, 98, 0, 255, 353])) }
    }

    /// With at least four bytes in its object.
    fn string(&mut self) -> Operand {
        if self.dice.one_in(2) {
            return self.constant_string();
        }
        let (start, _) = self.address(OBJECT_BYTES / 2, true);
        let operands = vec![start.clone(), number(&OFFSET, self.dice.within(1..=7).into())];
        let end = self.push(Opcode::GetElementPtr(Type::Int(8)), &POINTER, operands);
        self.push(
            Opcode::Store(Access { align: Some(1), atomic: None }),
            &Type::Void,
            vec![number(&Type::Int(8), 0), end],
        );
        start
    }

    fn constant_string(&mut self) -> Operand {
        let choice = self.dice.below(TEXTS.len());
        let mut bytes = TEXTS[choice].to_vec();
        bytes.resize(4, 0);
        let ty = Type::Array(ArrayType { element: Type::Int(8), len: 4 }.into());
        self.variable(&format!("text{choice}"), true, 1, |_| ConstantKind::Bytes(bytes.into()).of(&ty))
    }
}
