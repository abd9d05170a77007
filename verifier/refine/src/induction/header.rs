//! What happens at the header of a loop that is cut: what must hold on arrival, and the state that it goes on from.

use super::pairing::{Link, LoopPair};
use crate::{
    Side,
    merger::Encoder,
    model::{Header, Part, Unknown},
};
use lockstep_bits::Word;
use lockstep_ir::{
    Block, CastOp, Type,
    semantics::{Activation, Domain, Fault, Lane, Lanes, Machine, Unsupported, leaf_types},
};
use lockstep_smt::{Level, Term};
use std::cell::RefCell;

const PER_READ: [Level; 2] = [Level::Probe, Level::ProbeReply];

type Values<'g> = Vec<Lanes<Term<'g>>>;

/// The loops of one encoding, and each arrival at their headers.
pub(crate) struct Cuts<'l, 'g> {
    loops: &'l [LoopPair],
    crossings: RefCell<Vec<Crossing<'g>>>,
}

pub(crate) struct Crossing<'g> {
    pub side: Side,
    /// Of the loop.
    pub index: usize,
    is_back_edge: bool,
    /// The phis that arrive with a value that depends on undef.
    pub undef_phis: Vec<usize>,
    pub has_stored_undef: bool,
    /// Each fact, and when it does not hold.
    failures: Vec<(usize, Term<'g>)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Subject {
    Link { index: usize, phi: usize },
    Fact { index: usize, fact: usize },
}

/// A part of the guessed relation, at one way into a header.
pub(super) struct Claim {
    pub subject: Subject,
    pub is_on_back_edge: bool,
}

/// Each claim, with when it fails. `links` has those on the target's phis.
pub(super) fn claims<'g>(crossings: &[Crossing<'g>], links: &[(Header, usize, Term<'g>)]) -> Vec<(Claim, Term<'g>)> {
    let links = links.iter().map(|(header, phi, failure)| {
        (
            Claim { subject: Subject::Link { index: header.index, phi: *phi }, is_on_back_edge: header.is_back_edge },
            *failure,
        )
    });
    let facts = crossings.iter().flat_map(|crossing| {
        let (index, is_on_back_edge) = (crossing.index, crossing.is_back_edge);
        crossing
            .failures
            .iter()
            .map(move |&(fact, failure)| (Claim { subject: Subject::Fact { index, fact }, is_on_back_edge }, failure))
    });
    links.chain(facts).collect()
}

impl<'l, 'g> Cuts<'l, 'g> {
    pub(super) fn new(loops: &'l [LoopPair]) -> Self {
        Self { loops, crossings: RefCell::default() }
    }

    pub(super) fn finish(self) -> Vec<Crossing<'g>> {
        self.crossings.into_inner()
    }

    /// Takes the phis' values on the way into a loop, and gives those of any iteration.
    pub fn enter(
        &self,
        execution: &mut Encoder<'_, '_, 'g>,
        activation: &Activation<'_, Term<'g>>,
        header: Block,
        initial: &Values<'g>,
    ) -> Result<Values<'g>, Unsupported> {
        let (index, pair) = self.arrive(execution, activation, header, [initial, initial], false)?;
        execution.forget_at_header(index, pair);
        let mut values = Vec::new();
        for (position, phi) in pair.phis[execution.side as usize].iter().enumerate() {
            execution.begin(phi.value);
            values.push(match (execution.side, pair.links.get(position).and_then(|links| links.front())) {
                (Side::Target, Some(&link)) => linked(
                    &unknown_phi(execution, index, pair, Side::Source, link.phi)?,
                    link,
                    phi_type(execution, pair, Side::Target, position),
                ),
                (side, _) => unknown_phi(execution, index, pair, side, position)?,
            });
        }
        if execution.side == Side::Source {
            // The facts are assumed only if they hold on entry, so that assuming them can never be a contradiction.
            let [at_first, now] = [initial, &values].map(|values| -> Result<_, Unsupported> {
                let facts = fact_terms(execution, activation, pair, [values, initial])?;
                Ok(execution.world.backend.graph.all(&facts.into_iter().map(|(_, holds)| holds).collect::<Vec<_>>()))
            });
            execution.undefined_if(at_first?.and(&now?.not()), Fault::Assumption);
        }
        Ok(values)
    }

    /// Ends a path that comes back to the header.
    pub fn come_back(
        &self,
        execution: &mut Encoder<'_, '_, 'g>,
        activation: &Activation<'_, Term<'g>>,
        header: Block,
        values: [&Values<'g>; 2],
    ) -> Result<(), Unsupported> {
        self.arrive(execution, activation, header, values, true).map(drop)
    }

    /// `values` are those that arrive now, and those that came on entry.
    fn arrive(
        &self,
        execution: &mut Encoder<'_, '_, 'g>,
        activation: &Activation<'_, Term<'g>>,
        header: Block,
        values @ [now, _]: [&Values<'g>; 2],
        is_back_edge: bool,
    ) -> Result<(usize, &'l LoopPair), Unsupported> {
        let side = execution.side;
        let index =
            self.loops.iter().position(|pair| pair.headers[side as usize] == header).expect("every loop is paired");
        let pair = &self.loops[index];
        let argument = |(position, links): (usize, &std::collections::VecDeque<Link>)| {
            let ty = phi_type(execution, pair, Side::Target, position);
            match (side, links.front()) {
                (_, None) => (Type::Void, Lanes::new()),
                (Side::Source, Some(&link)) => (ty.clone(), linked(&now[link.phi], link, ty)),
                (Side::Target, Some(_)) => (ty.clone(), now[position].clone()),
            }
        };
        let arguments = pair.links.iter().enumerate().map(argument).collect();
        execution.begin(*execution.plan().body.blocks[header].instructions.last().expect("a terminator"));
        let mut failures = Vec::new();
        if side == Side::Source {
            let facts = fact_terms(execution, activation, pair, values)?;
            let guard = execution.guard();
            failures.extend(facts.into_iter().map(|(fact, holds)| (fact, guard.and(&holds.not()))));
        }
        let has_undef = |lanes: &Lanes<Term<'g>>| lanes.iter().any(is_read_afresh);
        self.crossings.borrow_mut().push(Crossing {
            side,
            index,
            is_back_edge,
            undef_phis: (0..now.len()).filter(|&position| has_undef(&now[position])).collect(),
            has_stored_undef: pair.writes_shared_memory && execution.has_shared_write(|word| word.mentions(&PER_READ)),
            failures,
        });
        execution.reach_header(Header { index, is_back_edge }, pair, arguments);
        Ok((index, pair))
    }
}

fn is_read_afresh(lane: &Lane<Term<'_>>) -> bool {
    lane.defined_words().chain([&lane.poison]).any(|word| word.mentions(&PER_READ))
}

/// Each fact that still stands, on `now`.
fn fact_terms<'g>(
    execution: &mut Encoder<'_, '_, 'g>,
    activation: &Activation<'_, Term<'g>>,
    pair: &LoopPair,
    [now, initial]: [&Values<'g>; 2],
) -> Result<Vec<(usize, Term<'g>)>, Unsupported> {
    let mut terms = Vec::new();
    for (number, fact) in pair.facts.iter().enumerate().filter(|(_, fact)| !fact.is_refuted) {
        let other = fact
            .property
            .bound()
            .map_or_else(|| Ok(initial[fact.phi].clone()), |bound| activation.read(execution, bound))?;
        let mut both = [now[fact.phi].clone(), other];
        execution.separate_values(&mut both);
        terms.push((number, fact.property.holds(&both[0][0], &both[1][0])));
    }
    Ok(terms)
}

fn phi_type<'a>(execution: &Encoder<'_, 'a, '_>, pair: &LoopPair, side: Side, position: usize) -> &'a Type {
    &execution.world.pair.plan(side).body.values[pair.phis[side as usize][position].value].ty
}

fn linked<'g>(source: &Lanes<Term<'g>>, link: Link, ty: &Type) -> Lanes<Term<'g>> {
    let (Some(cast), &Type::Int(width)) = (link.cast, ty) else { return source.clone() };
    let bits = if cast == CastOp::SExt { source[0].bits.resize_signed(width) } else { source[0].bits.resize(width) };
    [Lane::new(bits, source[0].poison)].into()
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
    let name = |lane, part| Unknown::Carried { index, side, phi, lane, part };
    let width = |scalar: &&Type| {
        world.layout().lane_width(scalar) + if matches!(scalar, Type::Ptr(_)) { Encoder::OBJECT_WIDTH } else { 0 }
    };
    let widths: u32 = leaf_types(ty)?.iter().map(width).sum();
    let read = Vec::from_iter((pair.phis[side as usize][phi].is_set && widths > 0).then(|| execution.undef(widths)));
    let lane = |(lane, scalar): (usize, &Type)| Lane {
        bits: world.unknown(name(lane, Part::Bits), world.layout().lane_width(scalar), &read),
        poison: world.unknown(name(lane, Part::Poison), 1, &[]),
        object: matches!(scalar, Type::Ptr(_))
            .then(|| world.unknown(name(lane, Part::Object), Encoder::OBJECT_WIDTH, &read)),
    };
    Ok(leaf_types(ty)?.into_iter().enumerate().map(lane).collect())
}
