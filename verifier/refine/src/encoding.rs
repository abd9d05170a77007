//! Both sides as terms, and the query that is satisfiable if the target does not refine the source.

use crate::{
    Side,
    analysis::{Object, ObjectKind, Pair, Reach},
    matcher::Matcher,
    merger::{Repeats, run_all_paths},
    model::{Execution, Header, Inputs, Observed, Symbolic, Unknown, World, mismatches},
};
use lockstep_bits::{Bits, Word};
use lockstep_ir::{Block, semantics::Unsupported};
use lockstep_smt::{Declaration, Level, Paths, Query, Term, substitute};
use rustc_hash::FxHashMap;
use std::cell::RefCell;

pub(crate) struct Encoding<'a, 'g> {
    pub world: World<'a, Symbolic<'a, 'g>>,
    /// The named objects have possible addresses, and the source has no undefined behaviour.
    pub defined: Term<'g>,
    /// A side would repeat a loop more often than its bound allows.
    pub cut: Term<'g>,
    pub mismatch: Term<'g>,
    /// The part of `mismatch` in which a call of the target promises more than the source's.
    pub overpromises: Term<'g>,
    /// The target makes an access with a claim about aliasing that the source does not back.
    pub unbacked: Term<'g>,
    /// The source's own claims may be false. Left out of a tied encoding, which refutes nothing.
    pub claims_in_doubt: Term<'g>,
    /// With loops cut, when the target's phi at a position is not what was guessed. `mismatch` leaves these out.
    pub links: Vec<(Header, usize, Term<'g>)>,
    /// The same for the contents of a private object, by its number.
    pub privates: Vec<(Header, u64, Term<'g>)>,
    /// All that depends on what the sides do, without the conditions on addresses.
    pub behaviour: [Term<'g>; 2],
    pub visits: [Vec<(Block, Term<'g>)>; 2],
    /// When the source may do more than its model, and why.
    pub inexact_paths: Vec<(Term<'g>, String)>,
    has_calls: bool,
}

/// That objects do not overlap is rarely needed and takes a term for each pair, so it is kept out of the first query.
pub(crate) struct Separation<'g> {
    /// Holds in every execution.
    pub certain: Term<'g>,
    /// Need not hold, but an execution in which it does is certainly possible.
    pub usual: Term<'g>,
}

impl<'a, 'g> Encoding<'a, 'g> {
    pub fn new(
        backend: Symbolic<'a, 'g>,
        pair: &'a Pair<'a>,
        inputs: Inputs,
        repeats: [Repeats<'_, 'g>; 2],
        matcher: Option<&RefCell<Matcher<'_, 'g, '_>>>,
    ) -> Result<Self, Unsupported> {
        let (graph, world) = (backend.graph, World::new(backend, pair, inputs));
        let register_width = world.layout().pointer_width(0);
        let paths = matcher.map(|_| RefCell::new(Paths::new(graph.budget())));
        let run = |side: Side| {
            let (mut execution, arguments) = Execution::start(&world, side)?;
            if let Some(matcher) = matcher {
                execution.watcher = Some(Box::new(move |guard, opcode, lanes| match side {
                    Side::Source if pair.lifted.is_some() => {
                        matcher.borrow_mut().offer_as_registers(guard, opcode, lanes, register_width);
                    }
                    Side::Source => matcher.borrow_mut().offer(guard, opcode, lanes),
                    Side::Target => matcher.borrow_mut().adopt(guard, lanes),
                }));
            }
            if let Some(matcher) = matcher.filter(|_| pair.lifted.is_some()) {
                execution.path_watcher = Some(Box::new(move |path| matcher.borrow_mut().see_path(side, path)));
            }
            let merged = run_all_paths(&mut execution, arguments, repeats[side as usize], paths.as_ref())?;
            (execution.watcher, execution.path_watcher) = (None, None);
            Ok::<_, Unsupported>((execution, merged))
        };
        let (source, before) = run(Side::Source)?;
        let mut defined: Vec<_> = source.faults.iter().map(|(happens, ..)| happens.not()).collect();
        let runs_well = graph.all(&defined);
        for (number, object) in world.named() {
            let extent = world.named_extent(number, object);
            if Bits::new(64, object.size).significant_bits() >= extent.start.width() {
                return Err(Unsupported(format!("{}, which is too large for its address space", object.name)));
            }
            let large_enough =
                extent.start.constant(Bits::new(extent.start.width(), object.size)).ule(&extent.end.sub(&extent.start));
            defined.push(extent.is_possible(object.space != 0).and(&large_enough));
        }
        if let Some(matcher) = matcher {
            let impossible = defined[source.faults.len()..].iter().map(|holds| [graph.truth(true), holds.not()]);
            matcher.borrow_mut().assume(&source.excluded.iter().copied().chain(impossible).collect::<Vec<_>>());
        }
        let (target, after) = run(Side::Target)?;
        if let Some(matcher) = matcher {
            let events =
                source.events.iter().chain(&target.events).map(|event| event.state.path.and(&event.state.running));
            target
                .excluded
                .iter()
                .map(|[guard, _]| *guard)
                .chain(events)
                .for_each(|it| matcher.borrow_mut().note_path(it));
        }
        let found = mismatches([&source, &target], [before.outcome.as_ref(), after.outcome.as_ref()])?;
        let promised = found.iter().filter(|it| matches!(it.observed, Observed::Promise { .. }));
        let overpromises = graph.any(&promised.map(|it| it.condition).collect::<Vec<_>>());
        let (mut links, mut privates, mut others) = (Vec::new(), Vec::new(), Vec::new());
        for mismatch in found {
            match mismatch.observed {
                Observed::Argument { calls, argument, .. } if let Some(header) = source.events[calls[0]].header => {
                    links.push((header, argument, mismatch.condition));
                }
                Observed::Private { calls, number } if let Some(header) = source.events[calls[0]].header => {
                    privates.push((header, number, mismatch.condition));
                }
                _ => others.push(mismatch.condition),
            }
        }
        let mismatch = graph.any(&others);
        let behaviour = [runs_well, mismatch];
        let (unbacked, has_calls) =
            (graph.any(&target.unbacked_accesses(&source)), source.may_free() || target.may_free());
        let claims_in_doubt = if inputs.is_tied { graph.truth(false) } else { source.claims_in_doubt() };
        let inexact_paths = source.inexact_paths.clone();
        drop((source, target));
        Ok(Self {
            defined: graph.all(&defined),
            cut: before.cut.or(&after.cut),
            mismatch,
            overpromises,
            links,
            privates,
            unbacked,
            claims_in_doubt,
            behaviour,
            visits: [before.visits, after.visits],
            has_calls,
            inexact_paths,
            world,
        })
    }

    /// Asks for a difference within the loop bounds.
    pub fn query(&self) -> Query<'g> {
        Query { assumption: self.defined.and(&self.cut.not()), goal: self.mismatch }
    }

    /// A condition with the named objects put far apart, which settles all that keeps them so.
    pub fn spaced_out(&self, condition: Term<'g>) -> Term<'g> {
        let (world, mut fixed) = (&self.world, FxHashMap::default());
        let mut next = 1_u64 << 24;
        for (number, object) in world.named().filter(|(_, object)| object.space == 0) {
            let extent = world.named_extent(number, object);
            let ([place], true) = (&extent.start.variables(&[Level::Input])[..], extent.start.width() >= 32) else {
                continue;
            };
            next = next.next_multiple_of(object.align.min(1 << 20));
            fixed.insert(*place, place.number((next / object.align) as i64));
            next = next.wrapping_add(object.size).wrapping_add(1 << 12);
            let is_global = matches!(object.kind, ObjectKind::Variable | ObjectKind::ReadOnly);
            fixed.extend((object.may_be_larger && is_global).then(|| (extent.end, extent.end.number(next as i64 - 1))));
        }
        let mut roots = [condition];
        substitute(&mut roots, |_| true, |term, _| fixed.get(&term).copied());
        roots[0]
    }

    /// The same, wherever the source puts the objects that only it has. It may even overlap some of the caller's.
    pub fn for_any_placement(&self) -> Query<'g> {
        let (world, mut moved) = (&self.world, FxHashMap::default());
        let mut is_valid = self.separation().certain;
        for (number, object) in world.named().filter(|(_, object)| object.is_only_in_source()) {
            let old = world.named_extent(number, object);
            let [place] = old.start.variables(&[Level::Input])[..] else { continue };
            moved.insert(place, world.backend.graph.variable(Declaration::new("place", place.width(), Level::Reply)));
            let mut start = [old.start];
            substitute(&mut start, |_| true, |term, _| moved.get(&term).copied());
            moved.extend(object.may_be_larger.then(|| (old.end, start[0].add(&old.end.sub(&old.start)))));
            is_valid = is_valid.and(&old.is_possible(false));
        }
        let Query { assumption, goal } = self.query();
        let mut both = [assumption, goal].map(|part| is_valid.implies(&part));
        substitute(&mut both, |_| true, |term, _| moved.get(&term).copied());
        Query { assumption: both[0], goal: both[1] }
    }

    pub fn separation(&self) -> Separation<'g> {
        let (world, graph) = (&self.world, self.world.backend.graph);
        let named = world.named().map(|(number, object)| (world.object(number), object.space, Some(object)));
        let located = world.located.borrow().clone();
        let is_named =
            |object: Term<'g>| object.known().is_some_and(|number| world.numbered(number.low_u64()).is_some());
        // An assumption cannot speak of the target's reads.
        let others = located.into_iter().filter(|(object, _)| !is_named(*object) && !object.mentions(&[Level::Probe]));
        let all: Vec<_> = named.chain(others.map(|(object, space)| (object, space, None))).collect();
        let occupies = |object: Term<'g>, space: u32, named: Option<&Object>| {
            let extent = world.extent(&object, space);
            let is_unnamed = world.is_named(&object, |_| true).not();
            let counts = if named.is_some() {
                graph.truth(true)
            } else {
                is_unnamed.and(&world.unknown(Unknown::Dead, 1, &[object]).not())
            };
            (counts.and(&extent.exists).and(&extent.start.differs(&extent.end)), extent)
        };
        let (mut certain, mut usual) = (Vec::new(), Vec::new());
        for (index, &(a, space, a_named)) in all.iter().enumerate() {
            for &(b, _, b_named) in all[..index].iter().filter(|other| other.1 == space) {
                let ((a_counts, x), (b_counts, y)) = (occupies(a, space, a_named), occupies(b, space, b_named));
                let apart =
                    a_counts.and(&b_counts).and(&a.differs(&b)).implies(&x.end.ule(&y.start).or(&y.end.ule(&x.start)));
                let always = match (a_named, b_named) {
                    _ if a_named.into_iter().chain(b_named).any(Object::is_only_in_source) => true,
                    (Some(a), Some(b)) if a.can_be_freed() && b.can_be_freed() => !self.has_calls,
                    (Some(a), Some(b)) => {
                        (a.stands_apart && b.stands_apart)
                            || a.can_be_freed() != b.can_be_freed()
                            || (a.kind == ObjectKind::Stack) != (b.kind == ObjectKind::Stack)
                    }
                    (Some(named), None) | (None, Some(named)) if named.can_be_freed() => !self.has_calls,
                    // An outside pointer to a read-only object is modelled as one to another object in its place.
                    (Some(named), None) | (None, Some(named)) => {
                        named.stands_apart && (named.reach != Reach::Nobody || named.kind == ObjectKind::Stack)
                    }
                    // A callee may free one object and put another in its place.
                    (None, None) => !self.has_calls,
                };
                if always { &mut certain } else { &mut usual }.push(apart);
            }
        }
        Separation { certain: graph.all(&certain), usual: graph.all(&usual) }
    }
}
