//! `expansions.txt`, for the compiler that applies it and for the prover.

use super::{
    encode::encode,
    execute::Operand,
    field::is_in_range,
    packet::{Packet, Statement},
    register::{self, Class, NAMES, P0},
    sequence::{Bindings, Recorder, Sequence, register_width},
    shape::Shape,
    template::{self, Choices, Hole},
};
use crate::{Claim, Claims, Fresh};
use lockstep_bits::{Bits, Word};
use lockstep_codegen::{Arg, Error};
use std::sync::LazyLock;

pub(super) static EXPANSIONS: LazyLock<Expansions> =
    LazyLock::new(|| Expansions::read(include_str!("expansions.txt")).expect("well-formed expansions"));

pub struct Expansions(Vec<Expansion>);

struct Expansion {
    names: &'static str,
    pseudo: Shape,
    operands: Vec<Hole>,
    sequence: Sequence,
    dead: Vec<u8>,
    apart: Vec<[Hole; 2]>,
    /// Of its number: the least, the greatest, and what each is a multiple of.
    range: Option<(i64, i64, i64)>,
}

impl Expansions {
    /// The text has the form of `expansions.txt`.
    pub fn read(text: &'static str) -> Result<Self, Error> {
        let (mut all, mut choices) = (Vec::new(), Choices::default());
        for (offset, line) in template::lines(text) {
            let fail = |message: String| Error { offset, message };
            let (names, rest) = line.split_once(':').ok_or_else(|| fail("expected a name and `:`".into()))?;
            for variant in choices.variants(rest).map_err(fail)? {
                all.push(Expansion::read(names, &variant.text).map_err(fail)?);
            }
        }
        Ok(Self(all))
    }

    /// `pseudo` is the text of a shape. `None` if no expansion takes its number.
    pub(super) fn apply(&self, pseudo: &str, args: &[Arg]) -> Option<Vec<Packet>> {
        let number =
            args.iter().find_map(|arg| if let Arg::Imm(value) = *arg { Some(Bits::from_i64(32, value)) } else { None });
        let applies = |it: &&Expansion| {
            it.pseudo.text == pseudo && number.as_ref().is_none_or(|number| it.takes(number).is_one())
        };
        self.0.iter().find(applies).map(|it| it.sequence.fill(&it.operands, args).collect())
    }
}

impl Expansion {
    fn read(names: &'static str, text: &str) -> Result<Self, String> {
        let (from, rest) = text.split_once("=>").ok_or("expected `=>`")?;
        let ((packets, conditions), (shape, operands)) =
            (rest.split_once("when").unwrap_or((rest, "")), template::scan(from)?);
        let pseudo = Shape::new(shape).filter(|it| it.loads() != it.stores()).ok_or("expected a load or a store")?;
        let mut it = Self {
            names,
            pseudo,
            operands,
            sequence: Sequence::read(packets)?,
            dead: Vec::new(),
            apart: Vec::new(),
            range: None,
        };
        let is_named = |hole: &Hole| matches!(hole, Hole::Fixed(_)) || it.operands.iter().any(|named| named.is(*hole));
        if !it.sequence.lines().flat_map(|(_, holes)| holes).all(is_named) {
            return Err("the packets have an operand that the pseudo-instruction lacks".into());
        }
        for condition in conditions.split(',').filter(|it| !it.trim().is_empty()) {
            it.add_condition(condition).ok_or_else(|| format!("there is no condition `{}`", condition.trim()))?;
        }
        Ok(it)
    }

    fn add_condition(&mut self, text: &str) -> Option<()> {
        let hole =
            |word| template::scan(word).ok()?.1.into_iter().find(|hole| self.operands.iter().any(|it| it.is(*hole)));
        match Vec::from_iter(text.split_whitespace())[..] {
            ["dead", ref names @ ..] => {
                self.dead = names.iter().map(|name| Some(register::take(name)?.1)).collect::<Option<_>>()?
            }
            [one, "apart", "from", other] => self.apart.push([hole(one)?, hole(other)?]),
            [number, "in", range] => {
                let (Hole::Number { shift, .. }, (least, greatest)) = (hole(number)?, range.split_once("..")?) else {
                    return None;
                };
                let step = if number.ends_with('a') {
                    self.pseudo.load().or(self.pseudo.store())?.len.into()
                } else {
                    1 << shift
                };
                let [least, greatest] =
                    [least, greatest].map(|bound| bound.parse::<i32>().ok().map(|it| i64::from(it) * step));
                self.range = Some((least?, greatest?, step));
            }
            _ => return None,
        }
        Some(())
    }

    fn takes<W: Word>(&self, number: &W) -> W {
        self.range.map_or(number.truth(true), |range| is_in_range(number, range))
    }

    /// Each way in which the operands can share registers, with a number that is in range. Instructions treat the registers
    /// of a class alike, so an operand has one that an earlier operand or the packets name, or else the next that is free.
    fn assignments(&self) -> Vec<Vec<Arg>> {
        let fixed = self
            .sequence
            .lines()
            .flat_map(|(shape, holes)| holes.iter().zip(&super::TABLE.shapes[usize::from(*shape)].classes));
        let named =
            fixed.filter_map(
                |(hole, &class)| if let Hole::Fixed(Arg::Reg(low)) = *hole { Some(span(low, class)) } else { None },
            );
        let mut all = vec![(Vec::new(), Vec::from_iter(named.flatten()))];
        for (&hole, &class) in self.operands.iter().zip(&self.pseudo.classes) {
            let mut longer = Vec::new();
            for (args, used) in all {
                let choices = match (hole, class) {
                    (Hole::Fixed(arg), _) => vec![arg],
                    (_, Class::Number | Class::Label) => vec![Arg::Imm(self.range.map_or(0, |(least, ..)| least))],
                    _ => {
                        let file = if class == Class::Predicate { P0..P0 + 4 } else { 0..P0 };
                        let usable = file
                            .step_by(span(0, class).len())
                            .filter(|&low| span(low, class).all(|it| !self.dead.contains(&it)));
                        let (shared, free): (Vec<_>, Vec<_>) =
                            usable.partition(|&low| span(low, class).any(|it| used.contains(&it)));
                        // A register may also be either half of a pair that comes later.
                        let has_pair = self.pseudo.classes[args.len() + 1..].contains(&Class::Pair);
                        let apart =
                            free.iter().filter(|&&low| !used.contains(&(low ^ 1))).take(1 + usize::from(has_pair));
                        let beside = free.iter().filter(|&&low| has_pair && used.contains(&(low ^ 1)));
                        shared.iter().chain(apart).chain(beside).copied().map(Arg::Reg).collect()
                    }
                };
                for arg in choices {
                    let taken = if let Arg::Reg(low) = arg { span(low, class) } else { 0..0 };
                    longer.push(([&args[..], &[arg]].concat(), used.iter().copied().chain(taken).collect()));
                }
            }
            all = longer;
        }
        all.into_iter()
            .map(|(args, _)| args)
            .filter(|args| self.apart.iter().all(|&pair| self.are_apart(pair, args)))
            .collect()
    }

    fn are_apart(&self, pair: [Hole; 2], args: &[Arg]) -> bool {
        let [a, b] = pair.map(|hole| match template::fill(&[hole], &self.operands, args)[0] {
            Arg::Reg(low) => span(low, if matches!(hole, Hole::Pair(_)) { Class::Pair } else { Class::Word }),
            _ => 0..0,
        });
        a.end <= b.start || b.end <= a.start
    }

    /// Whether the packets can be encoded, make the same access, and leave the same in each register that is not dead.
    fn holds<W: Word>(&self, args: &[Arg], state: &State<W>) -> W {
        let value = |arg: &Arg| {
            if let Arg::Reg(number) = *arg { Operand::Register(number) } else { Operand::Number(state.number.clone()) }
        };
        let values: Vec<_> = args.iter().map(value).collect();
        let bindings = Bindings { names: &self.operands, values: &values, zero: state.number.number(0) };
        let [mut old, mut new] =
            [(); 2].map(|()| Recorder { registers: state.registers.clone(), ..Recorder::new(state.memory.clone()) });
        old.run(&[bindings.bind(&self.pseudo, &self.operands)]);
        self.sequence.run(&mut new, &bindings);
        let is_legal = |packet: Packet| {
            encode(&packet, &|_, _| None, 0).is_ok() && !packet.statements.iter().any(|it| it.shape().branches())
        };
        let ([a], [b]) = (&old.accesses[..], &new.accesses[..]) else { return state.number.truth(false) };
        if a.len != b.len
            || a.stored.is_some() != b.stored.is_some()
            || !self.sequence.fill(&self.operands, args).all(is_legal)
        {
            return state.number.truth(false);
        }
        let live = old.registers.iter().zip(&new.registers).zip(0..).filter(|(_, number)| !self.dead.contains(number));
        let pairs =
            live.map(|(pair, _)| pair).chain([(&a.stored, &b.stored)]).filter_map(|(a, b)| a.as_ref().zip(b.as_ref()));
        let same = pairs.filter(|(a, b)| a != b).map(|(a, b)| a.equals(b));
        a.address.equals(&b.address).and_all(same.chain([
            old.is_valid.clone(),
            new.is_valid.clone(),
            self.sequence.fits(&bindings),
        ]))
    }
}

fn span(low: u8, class: Class) -> std::ops::Range<u8> {
    low..low + 1 + u8::from(class == Class::Pair)
}

/// All that a pseudo-instruction starts from.
struct State<W> {
    registers: Vec<Option<W>>,
    memory: W,
    number: W,
}

impl Claims for Expansions {
    fn claims<W: Word>(&self, fresh: Fresh<'_, W>) -> Vec<Claim<W>> {
        let registers = NAMES.iter().zip(0..).map(|(name, number)| Some(fresh(name, register_width(number)))).collect();
        let (state, mut claims) =
            (State { registers, memory: fresh("memory", 64), number: fresh("#s", 32) }, Vec::new());
        for expansion in &self.0 {
            for args in expansion.assignments() {
                let case = Statement::spell(&expansion.pseudo, &args, None, &Default::default());
                let (given, holds) = (expansion.takes(&state.number), expansion.holds(&args, &state));
                let claim = |name| Claim { name, case: case.clone(), given: given.clone(), holds: holds.clone() };
                claims.extend(expansion.names.split_whitespace().map(claim));
            }
        }
        claims
    }
}
