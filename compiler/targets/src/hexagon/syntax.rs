//! Reading packets, aliases and the directives that only Hexagon has.

use super::{
    LITERAL_PREFIX,
    packet::{Packet, Statement},
    register::{self, Class},
    relocation::{OPERATORS, THREAD_LOCAL},
    table::{Operands, TABLE},
    template::{self, Choices, Hole, split_word},
};
use lockstep_codegen::{
    Arg, Syntax,
    assembly::{Definition, Expr, Item, Reader, SymbolId, SymbolKind},
};
use std::{collections::BTreeMap, sync::LazyLock};

/// Other ways to write a statement.
const ALIASES: &str = "
    Rd = neg(Rs) => Rd = sub(#0,Rs)
    Rd = not(Rs) => Rd = sub(#-1,Rs)
    Rd = zxtb(Rs) => Rd = and(Rs,#255)
    Rd = mpyi(Rs,#u) => Rd = +mpyi(Rs,#u)
    Rd = mpyui(Rs,Rt) => Rd = mpyi(Rs,Rt)
    Rd = const32(#s) => Rd = #s
    Pd = Ps => Pd = or(Ps,Ps)
    Pd = cmp.lt[Unsigned:/u](Rs,Rt) => Pd = cmp.gt[Unsigned](Rt,Rs)
    if ([False:/!]Pu[New:/.new]) Rd = Rs => if ([False]Pu[New]) Rd = add(Rs,#0)
    if ([False]Pu[New]) jump @r => if ([False]Pu[New]) jump:nt @r
    if ([False]Pu[New]) jumpr Rs => if ([False]Pu[New]) jumpr:nt Rs
    allocframe(r29,#u):raw => allocframe(#u)
    r31:30 = [A:deallocframe/dealloc_return](r30):raw => [A]
    if ([False]Pu) r31:30 = dealloc_return(r30):raw => if ([False]Pu) dealloc_return
    if ([False]Pu.new) r31:30 = dealloc_return(r30)[Taken::nt/:t]:raw => if ([False]Pu.new) dealloc_return[Taken]
";

/// The text of a shape, without blanks, and its operands.
type Form = (String, Vec<Hole>);

static ALIAS_FORMS: LazyLock<Vec<[Form; 2]>> = LazyLock::new(|| {
    let mut choices = Choices::default();
    let variants = template::lines(ALIASES).flat_map(|(_, line)| choices.variants(line).expect("well-formed choices"));
    let form = |side: &str| {
        template::scan(side).map(|(text, holes)| (text.replace(' ', ""), holes)).expect("a well-formed alias")
    };
    let both = |variant: template::Variant| {
        let (alias, meaning) = variant.text.split_once("=>").expect("two sides");
        [alias, meaning].map(form)
    };
    variants.map(both).collect()
});

#[derive(Default)]
pub(super) struct Parser {
    /// With where it starts.
    open: Option<(Packet, usize)>,
    /// What `CONST64` loads, from small data as in LLVM.
    literals: BTreeMap<SymbolId, i64>,
}

/// A statement as it is written.
#[derive(Default)]
struct Written {
    /// Of a shape or an alias, without blanks.
    text: String,
    operands: Operands,
    extended: Option<usize>,
}

/// Where the expression at the start of the text ends.
fn expression_len(text: &str) -> usize {
    let (mut depth, mut is_quoted) = (0, false);
    let ends = |&(at, character): &(usize, char)| {
        is_quoted ^= character == '"';
        depth += i32::from(!is_quoted && character == '(') - i32::from(!is_quoted && character == ')');
        let starts_number = character == '+' && text[at + 1..].trim_start().starts_with('#');
        !is_quoted && (depth < 0 || (depth == 0 && (",:".contains(character) || starts_number)))
    };
    text.char_indices().find(ends).map_or(text.len(), |(at, _)| at)
}

fn value(text: &str, reader: &mut Reader) -> Result<Arg, String> {
    let is_named = |at: &usize| text.rsplit('"').next().is_some_and(|tail| tail.contains(OPERATORS[*at]));
    let operator = (1..OPERATORS.len()).find(is_named).unwrap_or(0);
    match reader.expression(&text.replace(OPERATORS[operator], ""))? {
        Expr { minus: Some(_), .. } => Err("an instruction cannot take a difference of symbols".into()),
        Expr { plus: Some(symbol), addend, .. } => {
            if operator == usize::from(THREAD_LOCAL) {
                reader.unit.symbols[symbol].kind = SymbolKind::ThreadLocal;
            }
            Ok(Arg::Symbol { symbol, addend, operator: operator as u8 })
        }
        Expr { addend, .. } => Ok(Arg::Imm(addend)),
    }
}

impl Written {
    fn read(source: &str, reader: &mut Reader) -> Result<Self, String> {
        let (lower, mut written) = (source.to_ascii_lowercase(), Self::default());
        let mut rest = lower.trim_start();
        while let Some(first) = rest.chars().next() {
            let text = &written.text;
            let takes_label = ["jump:t", "jump:nt", "call", "loop0(", "loop1("].iter().any(|it| text.ends_with(it))
                || (text.ends_with("jump") && first != ':');
            if takes_label || first == '#' {
                written.extended = written.extended.or(rest.starts_with("##").then_some(written.operands.len()));
                rest = rest.trim_start_matches('#');
                let (start, len) = (lower.len() - rest.len(), expression_len(rest));
                written.push(
                    if takes_label { Class::Label } else { Class::Number },
                    value(&source[start..][..len], reader)?,
                );
                rest = &rest[len..];
            } else if let Some((class, number, after)) = register::take(rest) {
                written.push(class, Arg::Reg(number));
                rest = after;
            } else {
                let literal;
                (literal, rest) = rest.split_at(split_word(rest).0.len().max(first.len_utf8()));
                written.text += if literal == "i" { "I" } else { literal };
            }
            rest = rest.trim_start();
        }
        Ok(written)
    }

    fn push(&mut self, class: Class, operand: Arg) {
        self.text.push(class.mark());
        self.operands.push(operand);
    }

    /// An address may leave out an offset of zero.
    fn complete_address(&mut self) {
        let Some(start) = self.text.find("mem").and_then(|at| Some(at + self.text[at..].find('(')?)) else { return };
        if self.text[start..].starts_with("(R)") {
            let position = self.text[..start + 2].chars().filter_map(Class::marked).count();
            self.text.insert_str(start + 2, "+#");
            self.operands.insert(position, Arg::Imm(0));
            self.extended = self.extended.map(|at| at + usize::from(at >= position));
        }
    }

    fn resolve_alias(&mut self) {
        let fits = |(hole, arg): (&Hole, &Arg)| !matches!(hole, Hole::Fixed(fixed) if fixed != arg);
        let is_it = |[(text, holes), _]: &&[Form; 2]| *text == self.text && holes.iter().zip(&self.operands).all(fits);
        if let Some([(_, given), (text, holes)]) = ALIAS_FORMS.iter().find(is_it) {
            self.extended = self.extended.and_then(|at| holes.iter().position(|hole| hole.is(given[at])));
            (self.text, self.operands) = (text.clone(), template::fill(holes, given, &self.operands));
        }
        // A pair is set by combining its halves.
        let halves = match (self.text.rsplit_once("D="), self.operands.last()) {
            (Some((_, "D")), Some(&Arg::Reg(low))) => ("combine(R,R)", [Arg::Reg(low + 1), Arg::Reg(low)]),
            (Some((_, "#")), Some(&Arg::Imm(value))) => {
                ("combine(#,#)", [value >> 32, value as i32 as i64].map(Arg::Imm))
            }
            _ => return,
        };
        self.text.pop();
        self.operands.pop();
        self.text += halves.0;
        self.operands.extend(halves.1);
        self.extended = self.extended.map(|at| at + 1);
    }
}

impl Parser {
    fn instruction_of(&mut self, source: &str, reader: &mut Reader) -> Result<Statement, String> {
        let mut written = Written::read(source, reader)?;
        written.complete_address();
        if let ("D=const64(#)", &[_, Arg::Imm(value)]) = (&*written.text, &written.operands[..]) {
            let label = reader.unit.symbol(&format!("{LITERAL_PREFIX}{value:016X}"));
            self.literals.insert(label, value);
            (written.text, written.operands[1]) = ("D=memd(gp+#)".into(), Arg::label(label));
        } else if TABLE.shape_of(&written.text).is_none() {
            written.resolve_alias();
        }
        let Written { text, mut operands, extended } = written;
        let shape = TABLE.shape_of(&text).ok_or_else(|| format!("there is no instruction `{}`", source.trim()))?;
        for operand in &mut operands {
            if let Arg::Imm(value) = operand {
                let fitting = i32::try_from(*value).or(u32::try_from(*value).map(u32::cast_signed));
                *value = fitting.map_err(|_| format!("{value} does not fit in 32 bits"))?.into();
            }
        }
        Ok(Statement { shape, operands, extended })
    }

    fn read(&mut self, mut text: &str, reader: &mut Reader) -> Result<(), String> {
        while !text.is_empty() {
            if let Some(rest) = text.strip_prefix('{') {
                if self.open.replace((Packet::default(), reader.unit.origin)).is_some() {
                    return Err("a packet starts inside another".into());
                }
                text = rest;
            } else if let Some(rest) = text.strip_prefix('}') {
                let (mut packet, origin) = self.open.take().ok_or("there is no packet to end")?;
                text = rest;
                while let Some((option, rest)) =
                    text.trim_start().strip_prefix(':').map(|it| split_word(it.trim_start()))
                {
                    match &*option.to_ascii_lowercase() {
                        "endloop0" => packet.ends_loops[0] = true,
                        "endloop1" => packet.ends_loops[1] = true,
                        "endloop01" => packet.ends_loops = [true; 2],
                        "mem_noshuf" => packet.keeps_order = true,
                        _ => return Err(format!("a packet has no option `:{option}`")),
                    }
                    text = rest;
                }
                reader.unit.origin = origin;
                reader.unit.push(Item::Inst(packet.inst()));
            } else {
                let source;
                (source, text) = text.split_at(text.find(['{', '}']).unwrap_or(text.len()));
                // A disassembler shows each extender, and the operand that it is for has the whole value.
                if !source.starts_with("immext(") {
                    let statement = self.instruction_of(source, reader)?;
                    match &mut self.open {
                        Some((packet, _)) => packet.statements.push(statement),
                        None => reader.unit.push(Item::Inst(Packet::of([statement]).inst())),
                    }
                }
            }
            text = text.trim_start();
        }
        Ok(())
    }
}

impl Syntax for Parser {
    fn comment(&self) -> &'static str {
        "//"
    }

    fn features(&self) -> String {
        String::new()
    }

    fn statement(&mut self, text: &str, reader: &mut Reader) -> Option<Result<(), String>> {
        let name_len = text.find(|it: char| !it.is_ascii_alphanumeric() && !"_.$".contains(it)).unwrap_or(text.len());
        let defines_symbol =
            match (text[name_len..].trim_start().chars().next(), register::take(&text.to_ascii_lowercase())) {
                (Some(':'), Some((class, _, rest))) => {
                    class != Class::Pair && !rest.trim_start_matches(':').starts_with(char::is_numeric)
                }
                (Some(':' | '='), None) => name_len > 0,
                _ => false,
            };
        match text.chars().next()? {
            '#' => Some(Ok(())),
            '.' | '"' => None,
            _ => (!defines_symbol).then(|| self.read(text, reader)),
        }
    }

    fn instruction(&mut self, mnemonic: &str, _: &[&str], _: &mut Reader) -> Result<(), String> {
        Err(format!("there is no instruction `{mnemonic}`"))
    }

    fn directive(&mut self, name: &str, operands: &[&str], reader: &mut Reader) -> Option<Result<(), String>> {
        Some(match (name, operands) {
            _ if self.open.is_some() => Err("a packet holds only instructions".into()),
            (".half" | ".hword", _) => reader.values(2, operands),
            (".word", _) => reader.values(4, operands),
            (".align", [bytes]) => reader.align(bytes),
            (".attribute" | ".falign", _) => Ok(()),
            // A fourth operand is the size of the smallest access, by which a linker sorts small data.
            (".comm", [_, _, _, _]) => reader.directive(name, &operands[..3]),
            (".lcomm", [symbol, _, ..]) => reader
                .directive(".local", &[symbol])
                .and_then(|()| reader.directive(".comm", &operands[..operands.len().min(3)])),
            (".section", [section, flags, rest @ ..]) if flags.contains('s') => {
                reader.directive(name, &[&[section, &*flags.replace('s', "")], rest].concat())
            }
            _ => return None,
        })
    }

    fn finish(&mut self, reader: &mut Reader) -> Result<(), String> {
        if let Some((_, origin)) = self.open {
            reader.unit.origin = origin;
            return Err("the packet does not end".into());
        }
        for (&label, &value) in &self.literals {
            if reader.unit.symbols[label].definition != Definition::None {
                return Err(format!("`{}` is already defined", reader.unit.symbols[label].name));
            }
            reader.unit.enter(".sdata");
            [Item::Align(8), Item::Label(label), Item::Value { len: 8, value: Expr::number(value) }]
                .into_iter()
                .for_each(|item| reader.unit.push(item));
        }
        Ok(())
    }
}
