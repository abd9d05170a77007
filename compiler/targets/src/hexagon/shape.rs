//! A statement without its operands, such as `R += asl(R,#)`. Hexagon's syntax is algebraic, so reading it gives the
//! meaning.

use super::register::Class;

const MAX_LEN: usize = 200;

#[derive(Clone, Debug)]
pub struct Shape {
    /// With the [mark](Class::mark) of each operand.
    pub text: String,
    pub classes: Vec<Class>,
    /// It holds if its lowest bit is set.
    pub(super) condition: Option<Expr>,
    pub(super) action: Action,
    /// Its load and its store.
    accesses: [Option<Access>; 2],
}

#[derive(Clone, Debug)]
pub(super) enum Action {
    Nothing,
    /// An accumulation names its destination on the right too.
    Assign(Expr, Expr),
    /// To the last operand.
    Jump,
    Call,
    Loop(usize),
    AllocateFrame,
    ReleaseFrame {
        returns: bool,
    },
    SystemCall,
}

/// Operands are named by their positions.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Expr {
    Operand(usize),
    /// What this packet writes to the register.
    New(usize),
    Half {
        operand: usize,
        is_high: bool,
    },
    Pc,
    Memory(Access),
    /// A name, its operands, and what follows them, such as `:sat`.
    Apply(String, Vec<Expr>, String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Access {
    pub mode: Mode,
    /// The position of the first operand of the address.
    pub first: usize,
    pub len: u8,
    pub signed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mode {
    Offset,
    Global,
    Absolute,
    Indexed,
    Scaled,
    /// The register gets the address.
    Set,
    Increment,
    Reversed,
    /// Without an increment, that is in the modifier. Only a pseudo-instruction has the buffer's start as an operand.
    Circular {
        has_increment: bool,
        has_start: bool,
    },
}

impl Mode {
    fn spelt(text: &str) -> Option<Self> {
        Some(match text {
            "R+#" => Self::Offset,
            "gp+#" => Self::Global,
            "#" => Self::Absolute,
            "R+R<<#" => Self::Indexed,
            "R<<#+#" => Self::Scaled,
            "R=#" => Self::Set,
            "R++#" | "R++C" => Self::Increment,
            "R++C:brev" | "R++R:brev" => Self::Reversed,
            _ => {
                let (step @ ("#" | "I"), modifier @ ("(C)" | "(R)" | "(R,R)")) =
                    text.strip_prefix("R++")?.split_once(":circ")?
                else {
                    return None;
                };
                Self::Circular { has_increment: step == "#", has_start: modifier == "(R,R)" }
            }
        })
    }

    /// Whether it writes the first operand of the address.
    pub fn updates(self) -> bool {
        matches!(self, Self::Set | Self::Increment | Self::Reversed | Self::Circular { .. })
    }
}

struct Parser<'t> {
    rest: &'t str,
    operands: usize,
}

impl<'t> Parser<'t> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> &'t str {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.find(|it| !belongs(it)).unwrap_or(self.rest.len()));
        taken
    }

    fn expression(&mut self) -> Option<Expr> {
        for (sign, name) in [("!", "not"), ("~", "not"), ("-", "neg")] {
            if self.eat(sign) {
                return Some(apply(name, vec![self.expression()?]));
            }
        }
        self.eat("+");
        if let Some(class) = self.rest.chars().next().and_then(Class::marked) {
            let operand = self.operands;
            (self.rest, self.operands) = (&self.rest[1..], operand + 1);
            return Some(match self.take_while(|it| it == '.' || it.is_ascii_lowercase()) {
                "" => Expr::Operand(operand),
                ".new" if matches!(class, Class::Word | Class::Predicate) => Expr::New(operand),
                half @ (".h" | ".l") if class == Class::Word => Expr::Half { operand, is_high: half == ".h" },
                _ => return None,
            });
        }
        let name = self.take_while(|it| it == '.' || it.is_ascii_lowercase() || it.is_ascii_digit());
        if name == "pc" {
            return Some(Expr::Pc);
        } else if !self.eat("(") {
            return None;
        } else if let Some(size) = name.strip_prefix("mem") {
            return self.access(size).map(Expr::Memory);
        }
        let mut operands = vec![self.expression()?];
        while self.eat(",") {
            operands.push(self.expression()?);
        }
        self.eat(")").then_some(())?;
        let suffix = self.take_while(|it| ":<".contains(it) || it.is_ascii_lowercase() || it.is_ascii_digit());
        Some(Expr::Apply(name.into(), operands, suffix.into()))
    }

    fn access(&mut self, size: &str) -> Option<Access> {
        let len = 1 << ["b", "h", "w", "d"].iter().position(|known| *known == size.trim_start_matches('u'))?;
        let end =
            self.rest.find("))").map(|at| at + 1).filter(|_| self.rest.contains(":circ")).or(self.rest.find(')'))?;
        let (address, first) = (&self.rest[..end], self.operands);
        self.operands += address.chars().filter_map(Class::marked).count();
        self.rest = &self.rest[end + 1..];
        Some(Access { mode: Mode::spelt(address)?, first, len, signed: !size.starts_with('u') })
    }

    fn action(&mut self) -> Option<Action> {
        Some(match &*self.rest.replace(":nt", "").replace(":t", "") {
            "nop" => Action::Nothing,
            "jumpL" | "jumprR" => Action::Jump,
            "callL" | "callrR" => Action::Call,
            "loop0(L,R)" | "loop0(L,#)" => Action::Loop(0),
            "loop1(L,R)" | "loop1(L,#)" => Action::Loop(1),
            "allocframe(#)" => Action::AllocateFrame,
            "deallocframe" => Action::ReleaseFrame { returns: false },
            "dealloc_return" => Action::ReleaseFrame { returns: true },
            "trap0(#)" => Action::SystemCall,
            _ => return self.assignment().filter(|_| self.rest.is_empty()),
        })
    }

    fn assignment(&mut self) -> Option<Action> {
        let destination = self.expression()?;
        let accumulations = [("+=", "add"), ("-=", "sub"), ("&=", "and"), ("|=", "or"), ("^=", "xor"), ("=", "")];
        let (_, accumulation) = accumulations.into_iter().find(|(sign, _)| self.eat(sign))?;
        let mut value = self.expression()?;
        match &mut value {
            _ if !accumulation.is_empty() => value = apply(accumulation, vec![destination.clone(), value]),
            Expr::Apply(name, operands, _) if name == "insert" || matches!(destination, Expr::Memory(_)) => {
                operands.insert(0, destination.clone())
            }
            _ => {}
        }
        Some(Action::Assign(destination, value))
    }
}

fn apply(name: &str, operands: Vec<Expr>) -> Expr {
    Expr::Apply(name.into(), operands, String::new())
}

impl Expr {
    /// The first answer for this or a part of it.
    fn find<T>(&self, answer: &impl Fn(&Self) -> Option<T>) -> Option<T> {
        answer(self).or_else(|| {
            if let Self::Apply(_, parts, _) = self { parts.iter().find_map(|it| it.find(answer)) } else { None }
        })
    }

    fn access(&self) -> Option<Access> {
        self.find(&|part| if let Self::Memory(access) = part { Some(*access) } else { None })
    }
}

impl Shape {
    pub(super) fn new(text: String) -> Option<Self> {
        let compact = Some(text.replace(' ', "")).filter(|it| it.len() <= MAX_LEN)?;
        let mut parser = Parser { rest: &compact, operands: 0 };
        let condition = if parser.eat("if(") { Some(parser.expression().filter(|_| parser.eat(")"))?) } else { None };
        let (action, classes) = (parser.action()?, text.chars().filter_map(Class::marked).collect());
        let accesses = if let Action::Assign(to, from) = &action { [from.access(), to.access()] } else { [None; 2] };
        Some(Self { text, classes, condition, action, accesses })
    }

    pub(super) fn load(&self) -> Option<Access> {
        self.accesses[0]
    }

    pub(super) fn store(&self) -> Option<Access> {
        self.accesses[1]
    }

    pub fn loads(&self) -> bool {
        self.load().is_some() || matches!(self.action, Action::ReleaseFrame { .. })
    }

    pub fn stores(&self) -> bool {
        self.store().is_some() || matches!(self.action, Action::AllocateFrame)
    }

    /// Whether it may go on somewhere else than at the next packet.
    pub fn branches(&self) -> bool {
        matches!(self.action, Action::Jump | Action::Call | Action::ReleaseFrame { returns: true })
    }

    /// The position of the register on the left.
    pub(super) fn destination(&self) -> Option<usize> {
        match self.action {
            Action::Assign(Expr::Operand(operand) | Expr::Half { operand, .. }, _) => Some(operand),
            _ => None,
        }
    }

    /// The position of the predicate that gets a carry.
    pub(super) fn carry(&self) -> Option<usize> {
        self.text.ends_with(":carry").then(|| self.classes.len() - 1)
    }

    /// The position of the general register that is read as `.new`.
    pub(super) fn new_register(&self) -> Option<usize> {
        let value = if let Action::Assign(_, value) = &self.action { Some(value) } else { None };
        let is_it = |part: &Expr| {
            if let Expr::New(at) = *part { (self.classes[at] == Class::Word).then_some(at) } else { None }
        };
        value.into_iter().chain(&self.condition).find_map(|it| it.find(&is_it))
    }

    /// If the first operand is a predicate that guards it: whether it must be set, and whether it is `.new`.
    pub(super) fn guard(&self) -> Option<(bool, bool)> {
        let (test, sense) = match self.condition.as_ref()? {
            Expr::Apply(name, parts, _) if name == "not" => (&parts[0], false),
            plain => (plain, true),
        };
        matches!(test, Expr::Operand(_) | Expr::New(_)).then_some((sense, matches!(test, Expr::New(_))))
    }
}
