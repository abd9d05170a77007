//! The intrinsics for circular and bit-reversed accesses, as pseudo-instructions.

use super::{
    backend,
    execute::{Bound, Operand},
    expansion::EXPANSIONS,
    packet::Packet,
    register::CS0,
    sequence::{Recorded, Recorder},
    shape::Shape,
};
use lockstep_bits::Word;
use lockstep_codegen::{Arg, Effect, Processor, Pseudo};

#[derive(Clone, Copy, PartialEq)]
enum Addressing {
    /// The buffer starts where `cs0` says, unless the modifier aligns it.
    Circular,
    CircularFrom,
    /// The modifier also has the increment.
    CircularByModifier,
    Reversed,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Pointer,
    /// Where the loaded value is stored.
    Destination,
    Value,
    Modifier,
    Increment,
    Start,
}

#[derive(Clone, Copy)]
struct Intrinsic {
    addressing: Addressing,
    /// What the oldest family of names calls the access, and what the others do.
    names: [&'static str; 2],
    stores: bool,
    len: u8,
    is_unsigned: bool,
    /// It stores the upper half of its value.
    is_high: bool,
}

impl Intrinsic {
    fn all() -> impl Iterator<Item = Self> {
        use Addressing::*;
        let loads = [
            ("ldb", "loadrb", 1),
            ("ldub", "loadrub", 1),
            ("ldh", "loadrh", 2),
            ("lduh", "loadruh", 2),
            ("ldw", "loadri", 4),
            ("ldd", "loadrd", 8),
        ];
        let stores = [
            ("stb", "storerb", 1),
            ("sth", "storerh", 2),
            ("sthhi", "storerf", 2),
            ("stw", "storeri", 4),
            ("std", "storerd", 8),
        ];
        loads.into_iter().chain(stores).flat_map(|(old, new, len)| {
            let (stores, is_unsigned, is_high) = (old.starts_with("st"), old.starts_with("ldu"), old == "sthhi");
            [Circular, CircularFrom, CircularByModifier, Reversed].map(|addressing| Self {
                addressing,
                names: [old, new],
                stores,
                len,
                is_unsigned,
                is_high,
            })
        })
    }

    /// With its number, by what follows `llvm.`.
    fn named(name: &str) -> Option<(usize, Self)> {
        let name = name.strip_prefix("hexagon.")?;
        Self::all().enumerate().find(|(_, it)| {
            let ([old, new], unit) = (it.names, if it.stores { "S2" } else { "L2" });
            name == match it.addressing {
                Addressing::Circular => format!("circ.{old}"),
                Addressing::CircularFrom => format!("{unit}.{new}.pci"),
                Addressing::CircularByModifier => format!("{unit}.{new}.pcr"),
                Addressing::Reversed => format!("{unit}.{new}.pbr"),
            }
        })
    }

    /// Of its arguments.
    fn roles(&self) -> &'static [Role] {
        use Role::*;
        match (self.addressing, self.stores) {
            (Addressing::Circular, false) => &[Pointer, Destination, Modifier, Increment],
            (Addressing::Circular, true) => &[Pointer, Value, Modifier, Increment],
            (Addressing::CircularFrom, false) => &[Pointer, Increment, Modifier, Start],
            (Addressing::CircularFrom, true) => &[Pointer, Increment, Modifier, Value, Start],
            (Addressing::CircularByModifier, false) => &[Pointer, Modifier, Start],
            (Addressing::CircularByModifier, true) => &[Pointer, Modifier, Value, Start],
            (Addressing::Reversed, false) => &[Pointer, Modifier],
            (Addressing::Reversed, true) => &[Pointer, Value, Modifier],
        }
    }

    /// Of the pseudo-instruction, in its order. What it loads is its value too.
    fn operands(&self) -> impl Iterator<Item = Role> {
        let address = [Role::Pointer, Role::Increment, Role::Modifier, Role::Start]
            .into_iter()
            .filter(|role| self.roles().contains(role));
        (!self.stores).then_some(Role::Value).into_iter().chain(address).chain(self.stores.then_some(Role::Value))
    }

    fn value_width(&self) -> u32 {
        8 * u32::from(self.len.max(4))
    }
}

/// The pair that a doubleword goes through.
const SCRATCH: u8 = 10;

/// The row of a pseudo-instruction is its intrinsic's number plus this.
const FIRST_ROW: u16 = 1 << 15;

fn shape(it: &Intrinsic) -> String {
    let address = match it.addressing {
        Addressing::Circular => "R++#:circ(R)",
        Addressing::CircularFrom => "R++#:circ(R,R)",
        Addressing::CircularByModifier => "R++I:circ(R,R)",
        Addressing::Reversed => "R++R:brev",
    };
    let size = ["b", "h", "w", "d"][it.len.ilog2() as usize];
    let data = if it.len == 8 {
        "D"
    } else if it.is_high {
        "R.h"
    } else {
        "R"
    };
    match it.stores {
        true => format!("mem{size}({address}) = {data}"),
        false => format!("{data} = mem{}{size}({address})", if it.is_unsigned { "u" } else { "" }),
    }
}

/// `name` is what follows `llvm.`.
pub(super) fn pseudo(name: &str) -> Option<Pseudo> {
    let (number, it) = Intrinsic::named(name)?;
    let (position, len) = (|role| it.roles().iter().position(|known| *known == role), i64::from(it.len));
    Some(Pseudo {
        row: FIRST_ROW + number as u16,
        arguments: it.roles().iter().map(|&role| if role == Role::Value { it.value_width() } else { 32 }).collect(),
        immediate: position(Role::Increment).map(|position| (position, -8 * len..8 * len, len)),
        loaded: (!it.stores).then(|| it.value_width()),
        copy: position(Role::Destination).map(|position| (position, 8 * u32::from(it.len))),
    })
}

pub(super) fn meaning<W: Word>(row: u16, arguments: &[W], buffer_start: &W) -> (Effect<W>, W) {
    let it = Intrinsic::all().nth((row - FIRST_ROW).into()).expect("a pseudo-instruction");
    let (shape, mut recorder) =
        (Shape::new(shape(&it)).expect("a shape"), Recorder::new(buffer_start.number(0).resize(64)));
    let register = |role| 2 * role as u8;
    recorder.set_register(CS0, buffer_start.clone());
    for (&role, value) in it.roles().iter().zip(arguments) {
        (0..value.width() / 32)
            .for_each(|half| recorder.set_register(register(role) + half as u8, value.extract(32 * half, 32)));
    }
    let operand = |role| match role {
        Role::Increment => Operand::Number(recorder.register(register(role))),
        _ => Operand::Register(register(role)),
    };
    let statement = Bound { shape: &shape, operands: it.operands().map(operand).collect(), is_relocated: false };
    recorder.run(&[statement]);
    let effect = match recorder.accesses.pop() {
        Some(Recorded { address, stored: Some(value), .. }) => Effect::Store { address, value },
        Some(Recorded { address, len, .. }) => Effect::Load { address, len, signed: !it.is_unsigned },
        None => Effect::Trap,
    };
    (effect, recorder.register(register(Role::Pointer)))
}

/// `args` are as [`Pseudo`] says. `None` if the row is no pseudo-instruction's.
pub(super) fn expand(row: u16, args: &[Arg]) -> Option<Vec<Packet>> {
    let it = Intrinsic::all().nth(row.checked_sub(FIRST_ROW)?.into())?;
    let words = it.value_width() as usize / 32;
    let (loaded, mut rest) = args.split_at(if it.stores { 0 } else { words });
    rest = &rest[1..];
    let roles = it.roles().iter().filter(|&&role| role != Role::Destination);
    let given: Vec<_> = roles
        .map(|&role| (role, rest.split_off(..if role == Role::Value { words } else { 1 }).expect("an operand")))
        .collect();
    let of = |role| given.iter().find(|(known, _)| *known == role).map(|(_, words)| *words);
    let (data, pair) = (of(Role::Value).unwrap_or(loaded), Arg::Reg(SCRATCH));
    let operand = |role| {
        if role != Role::Value {
            of(role).expect("an operand")[0]
        } else if words == 2 {
            pair
        } else {
            data[0]
        }
    };
    let operands: Vec<_> = it.operands().map(operand).collect();
    let mut packets = EXPANSIONS.apply(&shape(&it), &operands).expect("the increment is in range");
    match *data {
        [low, high] if it.stores => packets.insert(0, backend::packet("D = combine(R,R)", &[pair, high, low])),
        [low, high] => packets.extend(
            [(low, SCRATCH), (high, SCRATCH + 1)].map(|(to, from)| backend::packet("R = R", &[to, Arg::Reg(from)])),
        ),
        _ => {}
    }
    Some(packets)
}
