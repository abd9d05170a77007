//! What happens at the header of a loop that is cut: what must hold on arrival, and the state that it goes on from.

use super::{
    pairing::{Link, LoopPair, Phi},
    registers::without_poison,
};
use crate::{
    Side,
    analysis::{Reach, roots},
    encoding::Encoding,
    merger::Encoder,
    model::{Header, Part, Unknown},
};
use lockstep_bits::Word;
use lockstep_ir::{
    Block, CastOp, Operand, Type,
    semantics::{Activation, Domain, Fault, Lane, Lanes, Machine, Unsupported, leaf_types},
};
use lockstep_smt::{Level, Term};
use rustc_hash::FxHashMap;
use std::cell::RefCell;

const PER_READ: [Level; 2] = [Level::Probe, Level::ProbeReply];

pub(super) type Values<'g> = Vec<Lanes<Term<'g>>>;

/// The loops of one encoding, and each arrival at their headers.
pub(crate) struct Cuts<'l, 'g> {
    loops: &'l [LoopPair],
    crossings: RefCell<Vec<Crossing<'g>>>,
    /// For each loop that the source has entered, what it has in any iteration.
    entered: RefCell<FxHashMap<usize, Entered<'g>>>,
}

struct Entered<'g> {
    /// For each phi of the target, what its link stands for.
    linked: Vec<Option<Lanes<Term<'g>>>>,
    /// For each fact, its probe on entry.
    at_first: Values<'g>,
}

pub(crate) struct Crossing<'g> {
    pub side: Side,
    /// Of the loop.
    pub index: usize,
    is_back_edge: bool,
    /// The phis that arrive with a value that depends on undef.
    pub undef_phis: Vec<usize>,
    pub has_stored_undef: bool,
    pub undef_objects: Vec<u64>,
    /// Each fact, and when it does not hold.
    failures: Vec<(usize, Term<'g>)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Subject {
    Link { index: usize, phi: usize },
    Fact { index: usize, fact: usize },
    Object { index: usize, number: u64 },
}

/// A part of the guessed relation, at one way into a header.
pub(super) struct Claim {
    pub subject: Subject,
    pub is_on_back_edge: bool,
}

/// Each claim, with when it fails.
pub(super) fn claims<'g>(
    loops: &[LoopPair],
    crossings: &[Crossing<'g>],
    encoding: &Encoding<'_, 'g>,
) -> Vec<(Claim, Term<'g>)> {
    let claim = |header: &Header, subject| Claim { subject, is_on_back_edge: header.is_back_edge };
    let links =
        encoding.links.iter().map(|&(at, phi, failure)| (claim(&at, Subject::Link { index: at.index, phi }), failure));
    let shared = encoding.privates.iter().filter(|(at, number, _)| !loops[at.index].unshared_objects.contains(number));
    let objects =
        shared.map(|&(at, number, failure)| (claim(&at, Subject::Object { index: at.index, number }), failure));
    let facts = crossings.iter().flat_map(|crossing| {
        let (index, is_on_back_edge) = (crossing.index, crossing.is_back_edge);
        crossing
            .failures
            .iter()
            .map(move |&(fact, failure)| (Claim { subject: Subject::Fact { index, fact }, is_on_back_edge }, failure))
    });
    links.chain(objects).chain(facts).collect()
}

impl<'l, 'g> Cuts<'l, 'g> {
    pub(super) fn new(loops: &'l [LoopPair]) -> Self {
        Self { loops, crossings: RefCell::default(), entered: RefCell::default() }
    }

    pub(super) fn finish(self) -> Vec<Crossing<'g>> {
        self.crossings.into_inner()
    }

    fn at(&self, side: Side, header: Block) -> (usize, &'l LoopPair) {
        self.loops
            .iter()
            .enumerate()
            .find(|(_, pair)| pair.headers[side as usize] == header)
            .expect("every loop is paired")
    }

    /// The block after the header at which this side's loop is cut, if not at the header.
    pub fn rotated_to(&self, side: Side, header: Block) -> Option<Block> {
        self.at(side, header).1.rotated_to.filter(|_| side == Side::Source)
    }

    /// Takes the phis' values on the way into a loop, and gives those of any iteration.
    pub fn enter(
        &self,
        execution: &mut Encoder<'_, '_, 'g>,
        activation: &Activation<'_, Term<'g>>,
        header: Block,
        initial: &Values<'g>,
    ) -> Result<Values<'g>, Unsupported> {
        let (side, (index, pair)) = (execution.side, self.at(execution.side, header));
        let initial = &carried(execution, initial);
        begin_at(execution, header);
        if side == Side::Source {
            let at_first = probed_facts(execution, activation, pair, initial)?;
            self.entered.borrow_mut().insert(index, Entered { linked: Vec::new(), at_first });
        }
        let held_at_first = self.arrive(execution, activation, header, initial, false)?;
        execution.forget_at_header(index, pair);
        let mut values = Vec::new();
        for (position, phi) in pair.phis[side as usize].iter().enumerate() {
            execution.begin(phi.value);
            let entered = self.entered.borrow();
            let linked =
                entered.get(&index).filter(|_| side == Side::Target).and_then(|it| it.linked[position].clone());
            values.push(match linked {
                Some(lanes) if narrow_width(pair, position).is_none() => lanes,
                Some(low) => [filled(&low[0], &unknown_phi(execution, index, pair, side, position)?[0])].into(),
                None => unknown_phi(execution, index, pair, side, position)?,
            });
        }
        if side == Side::Source {
            begin_at(execution, header);
            let linked = linked_values(execution, activation, pair, &values)?;
            self.entered.borrow_mut().get_mut(&index).expect("just entered").linked = linked;
            // The facts are assumed only if they hold on entry, so that assuming them can never be a contradiction.
            let holds = self.fact_terms(execution, activation, index, &values)?.into_iter().map(|(_, holds)| holds);
            let holds = held_at_first.truth(true).and_all(holds);
            execution.undefined_if(held_at_first.and(&holds.not()), Fault::Assumption);
        }
        Ok(values)
    }

    /// Ends a path that comes back to the header.
    pub fn come_back(
        &self,
        execution: &mut Encoder<'_, '_, 'g>,
        activation: &Activation<'_, Term<'g>>,
        header: Block,
        values: &Values<'g>,
    ) -> Result<(), Unsupported> {
        self.arrive(execution, activation, header, &carried(execution, values), true).map(drop)
    }

    /// Gives whether all facts hold.
    fn arrive(
        &self,
        execution: &mut Encoder<'_, '_, 'g>,
        activation: &Activation<'_, Term<'g>>,
        header: Block,
        now: &Values<'g>,
        is_back_edge: bool,
    ) -> Result<Term<'g>, Unsupported> {
        let (side, (index, pair)) = (execution.side, self.at(execution.side, header));
        begin_at(execution, header);
        let (offered, facts) = match side {
            Side::Source => {
                (linked_values(execution, activation, pair, now)?, self.fact_terms(execution, activation, index, now)?)
            }
            Side::Target => {
                (now.iter().enumerate().map(|(position, own)| compared_part(pair, position, own)).collect(), Vec::new())
            }
        };
        let argument = |(position, lanes): (usize, Option<_>)| {
            lanes.map_or((Type::Void, Lanes::new()), |lanes| {
                (phi_type(execution, pair, Side::Target, position).clone(), lanes)
            })
        };
        let arguments = offered.into_iter().enumerate().map(argument).collect();
        let mut undef_objects = Vec::new();
        for &number in &pair.plain_objects {
            let object = execution.world.numbered(number).expect("a named object");
            let is_ours = object.on_both_sides || object.side == side;
            if is_ours
                && execution.contents(number)?.iter().flat_map(|byte| byte.words()).any(|word| word.mentions(&PER_READ))
            {
                undef_objects.push(number);
            }
        }
        let guard = execution.guard();
        self.crossings.borrow_mut().push(Crossing {
            side,
            index,
            is_back_edge,
            undef_phis: (0..now.len()).filter(|&position| now[position].iter().any(is_read_afresh)).collect(),
            has_stored_undef: pair.writes_shared_memory && execution.has_shared_write(|word| word.mentions(&PER_READ)),
            undef_objects,
            failures: facts.iter().map(|(fact, holds)| (*fact, guard.and(&holds.not()))).collect(),
        });
        execution.reach_header(Header { index, is_back_edge }, pair, arguments);
        Ok(guard.truth(true).and_all(facts.into_iter().map(|(_, holds)| holds)))
    }

    /// Each fact that still stands, when the phis are `now`.
    fn fact_terms(
        &self,
        execution: &mut Encoder<'_, '_, 'g>,
        activation: &Activation<'_, Term<'g>>,
        index: usize,
        now: &Values<'g>,
    ) -> Result<Vec<(usize, Term<'g>)>, Unsupported> {
        let (pair, entered, mut terms) = (&self.loops[index], self.entered.borrow(), Vec::new());
        let standing = pair.facts.iter().enumerate().filter(|(_, fact)| !fact.is_refuted);
        let probed = probed_facts(execution, activation, pair, now)?.into_iter().zip(&entered[&index].at_first);
        for ((number, fact), (now, at_first)) in standing.zip(probed) {
            let other = fact
                .property
                .bound()
                .map_or_else(|| Ok(at_first.clone()), |bound| activation.read(execution, bound))?;
            let mut both = [now, other];
            execution.separate_values(&mut both);
            let holds = both[0].iter().zip(&both[1]).map(|(now, other)| fact.property.holds(now, other));
            terms.push((number, execution.world.truth(true).and_all(holds)));
        }
        Ok(terms)
    }
}

fn carried<'g>(execution: &Encoder<'_, '_, 'g>, phis: &Values<'g>) -> Values<'g> {
    if execution.world.pair.lifted.is_some() { without_poison(phis) } else { phis.clone() }
}

/// How many low bits of a register its link speaks of, unless it extends them.
fn narrow_width(pair: &LoopPair, position: usize) -> Option<u32> {
    pair.links[position].front().filter(|link| link.cast.is_none())?.window.map(|window| window.width)
}

/// What the link of a phi of the target speaks of, if it has one.
fn compared_part<'g>(pair: &LoopPair, position: usize, own: &Lanes<Term<'g>>) -> Option<Lanes<Term<'g>>> {
    pair.links[position].front()?;
    Some(narrow_width(pair, position).map_or(own.clone(), |width| [Lane::plain(own[0].bits.resize(width))].into()))
}

/// `register` with `low` as its low bits.
fn filled<'g>(low: &Lane<Term<'g>>, register: &Lane<Term<'g>>) -> Lane<Term<'g>> {
    Lane::plain(match register.bits.width() - low.bits.width() {
        0 => low.bits,
        rest => register.bits.extract(low.bits.width(), rest).concat(&low.bits),
    })
}

/// What is read at a header belongs to no access of the function.
pub(super) fn begin_at(execution: &mut Encoder<'_, '_, '_>, header: Block) {
    execution.begin(*execution.plan().body.blocks[header].instructions.last().expect("a terminator"));
}

fn probed_facts<'g>(
    execution: &mut Encoder<'_, '_, 'g>,
    activation: &Activation<'_, Term<'g>>,
    pair: &LoopPair,
    phis: &Values<'g>,
) -> Result<Values<'g>, Unsupported> {
    let standing = pair.facts.iter().filter(|fact| !fact.is_refuted);
    standing.map(|fact| pair.probes.evaluate(execution, activation, phis, fact.probe)).collect()
}

/// For each phi of the target, the source's value that it is guessed to have.
fn linked_values<'g>(
    execution: &mut Encoder<'_, '_, 'g>,
    activation: &Activation<'_, Term<'g>>,
    pair: &LoopPair,
    phis: &Values<'g>,
) -> Result<Vec<Option<Lanes<Term<'g>>>>, Unsupported> {
    let value = |(position, links): (usize, &std::collections::VecDeque<Link>)| {
        links.front().map(|&link| linked(execution, activation, pair, phis, position, link)).transpose()
    };
    pair.links.iter().enumerate().map(value).collect()
}

fn is_read_afresh(lane: &Lane<Term<'_>>) -> bool {
    lane.defined_words().chain([&lane.poison]).any(|word| word.mentions(&PER_READ))
}

fn phi_type<'a>(execution: &Encoder<'_, 'a, '_>, pair: &LoopPair, side: Side, position: usize) -> &'a Type {
    &execution.world.pair.plan(side).body.values[pair.phis[side as usize][position].value].ty
}

/// The value of a link of the target's phi at `position`.
pub(super) fn linked<'g>(
    execution: &mut Encoder<'_, '_, 'g>,
    activation: &Activation<'_, Term<'g>>,
    pair: &LoopPair,
    phis: &Values<'g>,
    position: usize,
    link: Link,
) -> Result<Lanes<Term<'g>>, Unsupported> {
    let mut source = pair.probes.evaluate(execution, activation, phis, link.probe)?;
    if let Some(window) = link.window {
        source = [Lane::plain(source[0].bits.extract(window.low, window.width))].into();
    }
    let (Some(cast), &Type::Int(width)) = (link.cast, phi_type(execution, pair, Side::Target, position)) else {
        return Ok(source);
    };
    let bits = if cast == CastOp::SExt { source[0].bits.resize_signed(width) } else { source[0].bits.resize(width) };
    Ok([Lane::new(bits, source[0].poison)].into())
}

/// Any value or poison. A set is the image of an unknown function, which each read applies to a choice of its own.
fn unknown_phi<'g>(
    execution: &mut Encoder<'_, '_, 'g>,
    index: usize,
    pair: &LoopPair,
    side: Side,
    phi: usize,
) -> Result<Lanes<Term<'g>>, Unsupported> {
    let (world, ty) = (execution.world, phi_type(execution, pair, side, phi));
    // Two phis with the same inputs have one value.
    let inputs = |phi: &Phi| {
        let instruction = &world.pair.plan(side).body.values[phi.value];
        (&instruction.operands, &instruction.blocks, instruction.flags)
    };
    let own = &pair.phis[side as usize];
    let phi = own.iter().position(|it| inputs(it) == inputs(&own[phi]) && world.pair.lifted.is_none()).unwrap_or(phi);
    let name = |lane, part| Unknown::Carried { index, side, phi, lane, part };
    let width = |scalar: &&Type| {
        world.layout().lane_width(scalar) + if matches!(scalar, Type::Ptr(_)) { Encoder::OBJECT_WIDTH } else { 0 }
    };
    let widths: u32 = leaf_types(ty)?.iter().map(width).sum();
    let read = Vec::from_iter((pair.phis[side as usize][phi].is_set && widths > 0).then(|| execution.undef(widths)));
    let is_private = |root: &Operand| matches!(root, Operand::Local(value) if world.pair.objects.local(side, *value).is_some_and(|it| it.1.reach == Reach::Nobody));
    let carried = pair.phis[side as usize][phi].value.into();
    let may_be_private = roots(world.pair.plan(side).body, &carried).into_iter().any(is_private);
    let lane = |(lane, scalar): (usize, &Type)| Lane {
        bits: world.unknown(name(lane, Part::Bits), world.layout().lane_width(scalar), &read),
        poison: world.unknown(name(lane, Part::Poison), 1, &[]),
        object: matches!(scalar, Type::Ptr(_))
            .then(|| world.unknown(name(lane, Part::Object), Encoder::OBJECT_WIDTH, &read))
            .map(|any| if may_be_private { any } else { world.not_private(any) }),
    };
    Ok(leaf_types(ty)?.into_iter().enumerate().map(lane).collect())
}
