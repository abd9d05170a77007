//! The text of a module, whose functions grow side by side.

use crate::Dice;
use std::collections::BTreeSet;

const MAX_ENTRIES: u32 = 3;
const NOTIFY: &str = "declare void @notify(i32)";

pub struct Writer<'w, 'd> {
    pub dice: &'w mut Dice<'d>,
    /// Leaves out what needs threads or another module to be told apart.
    pub stays_provable: bool,
    globals: String,
    declarations: BTreeSet<&'static str>,
    /// The shared entry points come first.
    functions: Vec<Draft>,
    entries: usize,
    current: usize,
    constructors: Vec<String>,
    names: usize,
}

/// Each has `%x` and `%c` to compute with, and an `i32` that sums up what it has seen.
struct Draft {
    head: String,
    text: String,
    block: String,
    sum: String,
    has_result: bool,
}

impl<'w, 'd> Writer<'w, 'd> {
    pub fn new(dice: &'w mut Dice<'d>, stays_provable: bool) -> Self {
        let entries = dice.within(1..=MAX_ENTRIES) as usize;
        let (globals, declarations, functions, constructors) = Default::default();
        let mut writer = Self {
            dice,
            stays_provable,
            globals,
            declarations,
            functions,
            entries,
            current: 0,
            constructors,
            names: 0,
        };
        (0..entries).for_each(|_| drop(writer.enter_new("", "")));
        writer
    }

    pub fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    /// Whether to get a detail wrong.
    pub fn slips(&mut self) -> bool {
        self.dice.one_in(5)
    }

    pub fn slips_beyond_proof(&mut self) -> bool {
        self.slips() && !self.stays_provable
    }

    pub fn global(&mut self, definition: &str) -> String {
        let name = self.name("@g");
        self.globals += &format!("{name} = {definition}\n");
        name
    }

    pub fn declare(&mut self, declaration: &'static str) {
        self.declarations.insert(declaration);
    }

    /// A function that is complete.
    pub fn define(&mut self, text: &str) {
        self.globals += &format!("{text}\n");
    }

    /// Goes on at the end of one of the shared entry points.
    pub fn enter_any(&mut self) {
        self.current = self.dice.below(self.entries);
    }

    /// Goes on in a new function with the parameters of an entry point.
    pub fn enter_new(&mut self, linkage: &str, attributes: &str) -> String {
        let name = format!("@f{}", self.functions.len());
        self.start(format!("{linkage} i32 {name}(i32 noundef %x, i1 noundef %c) {attributes}"), "", true);
        name
    }

    /// Goes on in a new constructor. No two have one priority, and the list is in no order.
    pub fn enter_constructor(&mut self) {
        let (name, priority) = (self.name("@start"), 100 * self.dice.within(1..=4) as usize + self.constructors.len());
        self.constructors.push(format!("{{ i32, ptr, ptr }} {{ i32 {priority}, ptr {name}, ptr null }}"));
        let inputs = format!("%x = add i32 {}, 0\n%c = icmp ne i32 %x, 0\n", self.small());
        self.start(format!("internal void {name}()"), &inputs, false);
    }

    fn start(&mut self, head: String, text: &str, has_result: bool) {
        self.current = self.functions.len();
        self.functions.push(Draft { head, text: text.into(), block: "entry".into(), sum: "0".into(), has_result });
    }

    fn draft(&mut self) -> &mut Draft {
        &mut self.functions[self.current]
    }

    pub fn emit(&mut self, instruction: &str) {
        self.draft().text += &format!("{instruction}\n");
    }

    pub fn value(&mut self, instruction: &str) -> String {
        let name = self.name("%t");
        self.emit(&format!("{name} = {instruction}"));
        name
    }

    pub fn small(&mut self) -> u32 {
        self.dice.pick(&[0, 1, 1, 2, 7, 42])
    }

    pub fn resize(&mut self, value: &str, from: u32, to: u32) -> String {
        let cast = if from < to { "zext" } else { "trunc" };
        if from == to { value.into() } else { self.value(&format!("{cast} i{from} {value} to i{to}")) }
    }

    /// A constant, or an integer that the caller decides.
    pub fn operand(&mut self, width: u32) -> String {
        if self.dice.one_in(3) { self.small().to_string() } else { self.resize("%x", 32, width) }
    }

    /// Lets an integer show in the function's result.
    pub fn observe(&mut self, value: &str, width: u32) {
        let (value, sum) = (self.resize(value, width, 32), self.draft().sum.clone());
        let operation = self.dice.pick(&["add", "sub"]);
        self.draft().sum = self.value(&format!("{operation} i32 {value}, {sum}"));
    }

    pub fn load(&mut self, width: u32, address: &str) -> String {
        self.value(&format!("load i{width}, ptr {address}, align 1"))
    }

    pub fn read(&mut self, width: u32, address: &str) {
        let value = self.load(width, address);
        self.observe(&value, width);
    }

    pub fn store(&mut self, width: u32, value: &str, address: &str) {
        self.emit(&format!("store i{width} {value}, ptr {address}, align 1"));
    }

    pub fn write(&mut self, width: u32, address: &str) {
        let value = self.operand(width);
        self.store(width, &value, address);
    }

    pub fn zero_fill(&mut self, address: &str, len: u32) {
        self.declare("declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)");
        self.emit(&format!("call void @llvm.memset.p0.i64(ptr {address}, i8 0, i64 {len}, i1 false)"));
    }

    pub fn only_if(&mut self, condition: &str, write: impl FnOnce(&mut Self)) {
        let (then, join) = (self.name("then"), self.name("join"));
        self.emit(&format!("br i1 {condition}, label %{then}, label %{join}\n{then}:"));
        let (from, old) = (std::mem::replace(&mut self.draft().block, then), self.draft().sum.clone());
        write(self);
        self.emit(&format!("br label %{join}\n{join}:"));
        let (last, new) = (std::mem::replace(&mut self.draft().block, join), self.draft().sum.clone());
        if new != old {
            self.draft().sum = self.value(&format!("phi i32 [ {old}, %{from} ], [ {new}, %{last} ]"));
        }
    }

    /// Writes some code in any entry point, perhaps under a condition.
    pub fn somewhere(&mut self, write: impl FnOnce(&mut Self)) {
        self.enter_any();
        if self.dice.one_in(3) { self.only_if("%c", write) } else { write(self) }
    }

    /// From `least` to three times.
    pub fn here_and_there(&mut self, least: u32, mut write: impl FnMut(&mut Self)) {
        (0..self.dice.within(least..=3)).for_each(|_| self.somewhere(&mut write));
    }

    pub fn call(&mut self, function: &str, condition: &str) {
        let argument = self.operand(32);
        let result = self.value(&format!("call i32 {function}(i32 {argument}, i1 {condition})"));
        self.observe(&result, 32);
    }

    pub fn call_out(&mut self) {
        self.declare(NOTIFY);
        let sum = self.draft().sum.clone();
        self.emit(&format!("call void @notify(i32 {sum})"));
    }

    /// Perhaps lets other code run: a callee that may call back, or a later entry point.
    pub fn interlude(&mut self) {
        match self.dice.below(4) {
            2 => self.call_out(),
            3 if self.current + 1 < self.entries => self.call(&format!("@f{}", self.entries - 1), "%c"),
            _ => {}
        }
    }

    pub fn finish(mut self) -> String {
        if !self.constructors.is_empty() {
            let (count, entries) = (self.constructors.len(), self.constructors.join(", "));
            self.globals +=
                &format!("@llvm.global_ctors = appending global [{count} x {{ i32, ptr, ptr }}] [{entries}]\n");
        }
        let functions = self.functions.iter().map(|Draft { head, text, sum, has_result, .. }| {
            let result = if *has_result { format!("i32 {sum}") } else { "void".into() };
            format!("define {head} {{\nentry:\n{text}ret {result}\n}}\n")
        });
        let declarations = self.declarations.iter().map(|declaration| format!("{declaration}\n"));
        [self.globals].into_iter().chain(functions).chain(declarations).collect()
    }
}
