//! Proves the optimiser's known-bits and sign-bits transfer functions against the IR's own semantics.

use crate::{Checker, Counterexample, Difference, Verdict, checker::fenced};
use lockstep_bits::{Bits, Word};
use lockstep_ir::{
    BinaryOp::{LShr, Mul, Shl},
    CastOp, Flags, Module, Opcode, Type,
    semantics::{Domain, Fault, Lane, Lanes, Machine, Semantics},
};
use lockstep_opt::transfer::{Known, Transfer};
use lockstep_rules::Head;
use lockstep_smt::{Answer, Budget, Declaration, Graph, Level, Query, Solver, Strategy, Term};

/// A transfer function, right or wrong. It is given the width of the result.
pub trait Claim {
    fn apply<W: Word>(&self, operands: &[Known<W>], width: u32) -> Known<W>;
}

impl Claim for Transfer {
    fn apply<W: Word>(&self, operands: &[Known<W>], width: u32) -> Known<W> {
        self.apply(operands, width)
    }
}

impl Checker {
    /// Proves one of [`lockstep_opt::transfer::TRANSFERS`] at each of its widths.
    pub fn prove_transfer(&mut self, transfer: &Transfer) -> Verdict {
        self.prove_claim(transfer, transfer)
    }

    /// Proves `claim` for the operation and widths of `about`. The time limit is for each width.
    pub fn prove_claim(&mut self, about: &Transfer, claim: &impl Claim) -> Verdict {
        let mut all = Verdict::Proved;
        for case in cases(about) {
            match fenced(|| self.prove_case(&case, claim)).unwrap_or_else(|verdict| verdict) {
                verdict @ (Verdict::Refuted(_) | Verdict::Timeout) => return verdict,
                verdict => all = all.worse(verdict),
            }
        }
        all
    }

    fn prove_case(&mut self, case: &Case, claim: &impl Claim) -> Result<Verdict, Verdict> {
        let graph = Graph::new(Budget::new(self.options.time_limit), self.options.strategy == Strategy::Ladder);
        let mut variables: Vec<(String, Term<'_>)> = Vec::new();
        let goal = case.is_wrong(claim, &mut |name, width| {
            let variable = graph.variable(Declaration::new(&name, width, Level::Input));
            variables.push((name, variable));
            variable
        })?;
        let query = Query { assumption: graph.truth(true), goal };
        let model = match Solver::new(&mut self.z3, self.options.strategy).solve(&query)? {
            Answer::Unsat => return Ok(Verdict::Proved),
            Answer::Unknown(reason) => return Err(Verdict::Unknown(reason)),
            Answer::Sat(model) => model,
        };
        let mut values = variables.iter().map(|(_, variable)| model.get(variable.as_variable()?, &[]).cloned());
        let mut inputs = Vec::new();
        let replayed = case.is_wrong(claim, &mut |name, width| {
            let value = values.next().flatten().unwrap_or_else(|| Bits::zero(width));
            inputs.push((name, format!("0x{value:x}")));
            value
        })?;
        if replayed.is_zero() {
            return Err(Verdict::Unknown("a difference was found, but it did not replay".into()));
        }
        let summary = format!("at i{}, the result does not have the bits that are claimed", case.result);
        let found = Counterexample { inputs, ..Counterexample::summarised(Difference::Value, summary) };
        Ok(Verdict::Refuted(found.into()))
    }
}

/// Each situation in which the analysis uses the function.
fn cases(transfer: &Transfer) -> Vec<Case> {
    let widths = || transfer.widths.iter().copied();
    let operands = |to: u32| match transfer.head {
        Head::Cast(CastOp::Trunc) => widths().filter(|&from| from > to).map(|from| vec![from]).collect(),
        Head::Cast(_) => widths().filter(|&from| from < to).map(|from| vec![from]).collect(),
        Head::Select => vec![vec![1, to, to]],
        Head::Intrinsic("ctpop") => vec![vec![to]],
        Head::Intrinsic("ctlz" | "cttz") => vec![vec![to, 1]],
        _ => vec![vec![to, to]],
    };
    let mut cases = Vec::new();
    for result in widths() {
        for operands in operands(result) {
            let case = |poisoned| Case { head: transfer.head, operands: operands.clone(), result, poisoned };
            cases.extend((0..1 << operands.len()).map(case));
        }
    }
    cases
}

struct Case {
    head: Head,
    /// The widths.
    operands: Vec<u32>,
    result: u32,
    /// A bit for each operand.
    poisoned: u32,
}

impl Case {
    /// Each operand is a read of its own. Its masks are any that are true of it, or any at all if it is poison.
    fn is_wrong<W: Word>(&self, claim: &impl Claim, fresh: &mut dyn FnMut(String, u32) -> W) -> Result<W, Verdict> {
        let (mut lanes, mut masks) = (Vec::<Lanes<W>>::new(), Vec::new());
        for (position, &width) in self.operands.iter().enumerate() {
            let mut part = |name: &str| fresh(format!("{name} of operand {position}"), width);
            let (value, is_poison) = (part("value"), self.poisoned >> position & 1 == 1);
            let any = Known { zeros: part("mask of zeros"), ones: part("mask of ones"), signs: part("mask of signs") };
            masks.push(if is_poison { any } else { any.either(&Known::exactly(&value)) });
            lanes.push([Lane { poison: value.truth(is_poison), ..Lane::plain(value) }].into());
        }
        let mut machine = Values { is_undefined: masks[0].zeros.truth(false) };
        let mut semantics = Semantics { module: &Module::default(), machine: &mut machine };
        let types: Vec<_> = self.operands.iter().map(|&width| Type::Int(width)).collect();
        let (ty, types, flags) = (Type::Int(self.result), Vec::from_iter(&types), Flags::empty());
        let result = match self.head {
            Head::Binary(op) => semantics.compute(&Opcode::Binary(op), flags, &ty, &types, &lanes),
            Head::Cast(op) => semantics.compute(&Opcode::Cast(op), flags, &ty, &types, &lanes),
            Head::Select => semantics.compute(&Opcode::Select, flags, &ty, &types, &lanes),
            Head::Intrinsic(name) => semantics.pure_intrinsic(name, flags, &ty, &types, lanes),
            other => return Err(Verdict::Unsupported(format!("a transfer function for {other:?}"))),
        }?
        .remove(0);
        let matters = result.poison.or(&machine.is_undefined).not();
        // These are quicker to prove a bit at a time; the bits of a sum share too much work for that.
        let step = if matches!(self.head, Head::Binary(Mul | Shl | LShr)) { 1 } else { self.result };
        let errors = claim.apply(&masks, self.result).errors(&result.bits);
        let parts =
            errors.iter().flat_map(|mask| (0..self.result / step).map(move |part| mask.extract(part * step, step)));
        Ok(matters.truth(false).or_any(parts.map(|part| matters.and(&part.equals_zero().not()))))
    }
}

/// The machine for operations on integers, which make no choices.
struct Values<W> {
    is_undefined: W,
}

impl<W: Word> Domain for Values<W> {
    type Word = W;

    fn constant(&self, bits: Bits) -> W {
        self.is_undefined.constant(bits)
    }

    fn choice(&mut self, _: u32) -> W {
        unreachable!("an operation with a transfer function makes no choice")
    }

    fn undef(&mut self, width: u32) -> W {
        self.choice(width)
    }

    fn reread(&mut self, _: &mut [Lane<W>]) {}

    fn settle(&mut self, _: &mut [Lane<W>]) {}
}

impl<W: Word> Machine for Values<W> {
    fn undefined_if(&mut self, condition: W, _: Fault) {
        self.is_undefined = self.is_undefined.or(&condition);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Options;
    use lockstep_ir::BinaryOp;
    use lockstep_opt::transfer::TRANSFERS;

    #[test]
    fn every_transfer_function_is_proved() {
        let mut checker = Checker::new(Options::reproducible());
        for transfer in TRANSFERS {
            let verdict = checker.prove_transfer(transfer);
            assert!(matches!(verdict, Verdict::Proved), "{}: {verdict:?}", transfer.name());
        }
    }

    /// Forgets that a carry can use up a sign bit.
    struct KeepsSignBits;

    impl Claim for KeepsSignBits {
        fn apply<W: Word>(&self, operands: &[Known<W>], _: u32) -> Known<W> {
            Known { signs: operands[0].signs.and(&operands[1].signs), ..Known::nothing(&operands[0].signs) }
        }
    }

    #[test]
    fn a_wrong_transfer_function_is_refuted() {
        let mut checker = Checker::new(Options::reproducible());
        let mut verdict = |op| checker.prove_claim(&Transfer { head: Head::Binary(op), widths: &[8] }, &KeepsSignBits);
        assert!(matches!(verdict(BinaryOp::Xor), Verdict::Proved));
        assert!(matches!(verdict(BinaryOp::Add), Verdict::Refuted(_)));
    }
}
