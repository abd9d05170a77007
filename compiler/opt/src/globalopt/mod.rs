//! The `globalopt` pass: simplifies the variables that only this module can name, and runs constructors early.
//!
//! It works in rounds. Each evaluates constructors, deletes what is unreachable, and then tries the rows for each
//! variable, again whenever a step has changed its uses. A step costs no more than the uses that it touches.

mod address;
mod atexit;
mod constant;
mod constructors;
mod control;
mod data;
mod dead;
mod flag;
mod heap;
mod heap_split;
mod local;
mod malloc;
mod program;
mod split;
mod stored_once;
mod unused;
mod usage;

use crate::{Origin, Outcome, Pass, PassError, Transform, Validator, steps::Steps};
use cranelift_entity::EntitySet;
use lockstep_ir::{GlobalId, Module};
use program::Program;
use rustc_hash::FxHashMap;
use usage::Usage;

pub const PASS: Pass = Pass {
    changes_modules: true,
    ..Pass::of_steps(
        "globalopt",
        &[
            unused::UNUSED,
            UNNAMED,
            local::LOCAL,
            dead::DEAD_STORE,
            dead::ROOT_STORE,
            constant::CONST,
            split::SRA,
            stored_once::UNDEF_INIT,
            stored_once::NULL_TRAP,
            malloc::MALLOC,
            heap_split::HEAP_SRA,
            flag::BOOL,
            constructors::CTOR,
            atexit::ATEXIT,
        ],
        |_| Box::new(GlobalOpt),
    )
};

const UNNAMED: &str = "glob.unnamed";
/// Real modules settle in a few. The limit keeps the time linear for the others.
const MAX_ROUNDS: usize = 16;

/// Says whether it made a step, which leaves the usage out of date.
type Row = fn(&mut Program<'_>, &Usage) -> bool;

const ROWS_IF_UNREAD: &[Row] = &[dead::delete_stores];
const ROWS: &[Row] = &[
    local::localise,
    constant::fold,
    split::split,
    stored_once::initialise,
    stored_once::assume_stored,
    malloc::make_static,
    heap_split::split,
    flag::shrink,
];

/// What lasts from round to round.
struct History {
    steps: Steps,
    changed: EntitySet<GlobalId>,
    origins: FxHashMap<GlobalId, Origin>,
    /// For a new global, the one of the input in whose place it is printed.
    places: FxHashMap<GlobalId, GlobalId>,
}

struct GlobalOpt;

impl Transform for GlobalOpt {
    fn run_up_to(&self, rewrites: usize, module: &mut Module, _: &mut Validator<'_>) -> Result<Outcome, PassError> {
        let ranks: FxHashMap<_, _> = module.order.iter().enumerate().map(|(rank, &id)| (id, rank)).collect();
        let (changed, origins, places) = Default::default();
        let mut history = History { steps: Steps::new(rewrites), changed, origins, places };
        let rounds = (0..MAX_ROUNDS).take_while(|_| round(module, &mut history)).count();
        let History { steps, changed, mut origins, places } = history;
        module.order.sort_by_cached_key(|id| ranks.get(places.get(id).unwrap_or(id)).unwrap_or(&usize::MAX));
        Ok(Outcome {
            changed_module: rounds > 0,
            origins: module.order.iter().filter_map(|id| origins.remove(id)).collect(),
            ..steps.into_outcome(module.definitions().filter(|&id| changed.contains(id)).collect())
        })
    }
}

/// Says whether it made a step.
fn round(module: &mut Module, history: &mut History) -> bool {
    let before = history.steps.left();
    constructors::evaluate(module, &mut history.steps);
    atexit::remove_empty_handlers(module, history);
    unused::delete_unreachable(module, &mut history.steps);
    let mut program = Program::open(module, history);
    while let Some(id) = program.next() {
        if !unused::delete_if_unused(&mut program, id)
            && let Some(usage) = Usage::of(&program, id)
        {
            try_rows(&mut program, &usage);
        }
    }
    program.close();
    history.steps.left() < before
}

fn try_rows(program: &mut Program<'_>, usage: &Usage) {
    if !usage.is_compared && !program.module.globals[usage.id].unnamed_addr && program.take_step(UNNAMED) {
        let global = &mut program.module.globals[usage.id];
        (global.unnamed_addr, global.details.local_unnamed_addr) = (true, false);
    }
    let rows = if usage.is_read() { ROWS } else { ROWS_IF_UNREAD };
    if rows.iter().any(|row| row(program, usage)) {
        program.remove_if_unused(&usage.pointers);
        program.revisit(usage.id);
    }
}
