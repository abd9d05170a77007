//! Small random functions over narrow integers and vectors of them: arithmetic with flags, selects, casts,
//! intrinsics, calls, and branches without loops. They lean towards the shapes that peephole rules look for.

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus, seq::IndexedRandom};

const WRAPPING: &[&str] = &["nuw", "nsw"];
const BINARY: &[(&str, &[&str])] = &[
    ("add", WRAPPING),
    ("add", WRAPPING),
    ("sub", WRAPPING),
    ("sub", WRAPPING),
    ("mul", WRAPPING),
    ("shl", WRAPPING),
    ("and", &[]),
    ("and", &[]),
    ("xor", &[]),
    ("xor", &[]),
    ("or", &["disjoint"]),
    ("lshr", &["exact"]),
    ("ashr", &["exact"]),
];
const DIVISIONS: &[&str] = &["udiv", "sdiv", "urem", "srem"];
const PREDICATES: &[&str] = &["eq", "eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"];
const INTRINSICS: &[&str] = &["smin", "smax", "umin", "umax", "usub.sat"];

/// The text of a module with this many functions. The same seed gives the same text on any machine.
pub fn random_module(seed: u64, functions: usize) -> String {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let bodies = (0..functions).map(|index| {
        let (width, is_vector) = (*[3, 4, 4, 5, 8].choose(&mut random).expect("widths"), random.random_ratio(1, 8));
        let generator = Generator {
            random: &mut random,
            width,
            is_vector,
            lines: Vec::new(),
            words: Vec::new(),
            conditions: Vec::new(),
        };
        generator.function(&format!("random{index}"))
    });
    bodies.chain(["declare void @use(...)\n".into()]).collect::<Vec<_>>().join("\n")
}

struct Generator<'a> {
    random: &'a mut Xoshiro256PlusPlus,
    width: u32,
    is_vector: bool,
    lines: Vec<String>,
    /// The values that may be used here, of the function's width and of one bit.
    words: Vec<String>,
    conditions: Vec<String>,
}

impl Generator<'_> {
    fn function(mut self, name: &str) -> String {
        (self.words, self.conditions) = (vec!["%x".into(), "%y".into(), "%z".into()], vec!["%c".into()]);
        let params = [(self.width, "x"), (self.width, "y"), (self.width, "z"), (1, "c")].map(|(width, name)| {
            format!("{}{} %{name}", self.ty(width), if self.random.random() { " noundef" } else { "" })
        });
        for _ in 0..self.random.random_range(2..=6) {
            self.step();
        }
        let (ty, result) = (self.ty(self.width), self.words.last().expect("there are parameters"));
        format!(
            "define {ty} @{name}({}) {{\nentry:\n{}  ret {ty} {result}\n}}\n",
            params.join(", "),
            self.lines.concat()
        )
    }

    fn ty(&self, width: u32) -> String {
        if self.is_vector { format!("<2 x i{width}>") } else { format!("i{width}") }
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        *options.choose(self.random).expect("some options")
    }

    fn emit(&mut self, instruction: String) -> String {
        let name = format!("%v{}", self.lines.len());
        self.lines.push(format!("  {name} = {instruction}\n"));
        name
    }

    fn constant(&mut self) -> String {
        let (width, top) = (i64::from(self.width), 1 << (self.width - 1));
        let any = self.random.random_range(-top..top);
        let value = self.pick(&[0, 1, 1, -1, -1, 2, width - 1, -top, top - 1, any]);
        if self.is_vector { format!("splat (i{width} {value})") } else { value.to_string() }
    }

    fn value(&mut self) -> String {
        let newest = self.words.len() - 1;
        let index = if self.random.random() { newest } else { self.random.random_range(0..=newest) };
        self.words[index].clone()
    }

    fn operand(&mut self) -> String {
        match self.random.random_range(0..60) {
            0 => self.pick(&["undef", "poison"]).into(),
            1..24 => self.constant(),
            _ => self.value(),
        }
    }

    /// Two operands after their type. The first is less often a constant.
    fn operands(&mut self) -> String {
        let first = if self.random.random_ratio(1, 3) { self.operand() } else { self.value() };
        format!("{} {first}, {}", self.ty(self.width), self.operand())
    }

    fn condition(&mut self) -> String {
        let earlier = self.conditions.choose(self.random).expect("there is a parameter").clone();
        let instruction = match self.random.random_range(0..8) {
            0..2 => return earlier,
            2 => format!("{} {} {earlier}, {}", self.pick(&["and", "or", "xor"]), self.ty(1), self.condition()),
            _ => format!("icmp {} {}", self.pick(PREDICATES), self.operands()),
        };
        let name = self.emit(instruction);
        self.conditions.push(name.clone());
        name
    }

    fn step(&mut self) {
        let ty = self.ty(self.width);
        let instruction = match self.random.random_range(0..24) {
            0..4 => {
                format!("select {} {}, {ty} {}, {ty} {}", self.ty(1), self.condition(), self.operand(), self.operand())
            }
            4 => format!("{} {} {} to {ty}", self.pick(&["zext", "sext"]), self.ty(1), self.condition()),
            5 => {
                let truncation = format!("trunc {ty} {} to {}", self.value(), self.ty(2));
                format!("{} {} {} to {ty}", self.pick(&["zext", "sext"]), self.ty(2), self.emit(truncation))
            }
            6 => {
                let suffix = format!("{}i{}", if self.is_vector { "v2" } else { "" }, self.width);
                format!(
                    "call {ty} @llvm.{}.{suffix}({ty} {}, {ty} {})",
                    self.pick(INTRINSICS),
                    self.value(),
                    self.operand()
                )
            }
            7 => format!("{} {}", self.pick(DIVISIONS), self.operands()),
            8 => format!("freeze {ty} {}", self.value()),
            9 => {
                let call = format!("  call void (...) @use({ty} {})\n", self.value());
                return self.lines.push(call);
            }
            10 if !self.is_vector => self.diamond(),
            _ => self.arithmetic(),
        };
        let name = self.emit(instruction);
        self.words.push(name);
    }

    fn arithmetic(&mut self) -> String {
        let (opcode, allowed) = self.pick(BINARY);
        let flags: String =
            allowed.iter().filter(|_| self.random.random_ratio(1, 4)).map(|flag| format!(" {flag}")).collect();
        format!("{opcode}{flags} {}", self.operands())
    }

    /// Branches and joins again. Gives the phi.
    fn diamond(&mut self) -> String {
        let (condition, label) = (self.condition(), format!("b{}", self.lines.len()));
        self.lines.push(format!("  br i1 {condition}, label %{label}.then, label %{label}.else\n"));
        let incoming = ["then", "else"].map(|arm| {
            self.lines.push(format!("{label}.{arm}:\n"));
            let instruction = self.arithmetic();
            let value = if self.random.random() { self.emit(instruction) } else { self.operand() };
            self.lines.push(format!("  br label %{label}\n"));
            format!("[ {value}, %{label}.{arm} ]")
        });
        self.lines.push(format!("{label}:\n"));
        format!("phi {} {}", self.ty(self.width), incoming.join(", "))
    }
}

#[cfg(test)]
mod tests {
    use super::random_module;

    #[test]
    fn modules_are_well_formed_and_follow_the_seed() {
        for seed in 0..20 {
            let text = random_module(seed, 100);
            assert_eq!(lockstep_ir::read(&text).map(|module| module.definitions().count()), Ok(100), "{text}");
            assert_eq!(text, random_module(seed, 100));
            assert_ne!(text, random_module(seed + 1, 100));
        }
    }
}
