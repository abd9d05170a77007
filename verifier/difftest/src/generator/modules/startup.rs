//! Plots about what runs before the program and after it.

use super::writer::Writer;

/// Constructors that share a variable.
pub fn constructors(writer: &mut Writer<'_, '_>) {
    const TYPE: &str = "{ i32, [2 x i32] }";
    let [a, b, c] = [(); 3].map(|()| writer.dice.pick(&[0, 0, 5]));
    let linkage = writer.dice.pick(&["internal", ""]);
    let storage = if writer.slips_beyond_proof() { "thread_local" } else { "" };
    let global =
        writer.global(&format!("{linkage} {storage} global {TYPE} {{ i32 {a}, [2 x i32] [i32 {b}, i32 {c}] }}"));
    let place = |writer: &mut Writer<'_, '_>| {
        let (offset, width) = writer.dice.pick(&[(0, 32), (4, 32), (8, 32), (5, 8)]);
        (width, format!("getelementptr inbounds (i8, ptr {global}, i64 {offset})"))
    };
    let step = |writer: &mut Writer<'_, '_>| {
        let (width, address) = place(writer);
        match writer.dice.below(8) {
            0..3 => writer.write(width, &address),
            3 | 4 => {
                let (from_width, from) = place(writer);
                let old = writer.load(from_width, &from);
                let new = writer.value(&format!("add i{from_width} {old}, 1"));
                let new = writer.resize(&new, from_width, width);
                writer.store(width, &new, &address);
            }
            5 => {
                let whole = writer.value(&format!("load {TYPE}, ptr {global}"));
                let member = writer.value(&format!("extractvalue {TYPE} {whole}, 1, 0"));
                writer.store(32, &member, &global);
            }
            6 => {
                let len = writer.dice.pick(&[4, 8, 12]);
                writer.zero_fill(&global, len);
            }
            _ => {
                writer.read(width, &address);
                writer.call_out();
            }
        }
    };
    for _ in 0..writer.dice.within(1..=3) {
        writer.enter_constructor();
        for _ in 0..writer.dice.within(1..=3) {
            if writer.dice.one_in(5) { writer.only_if("%c", step) } else { step(writer) }
        }
    }
    writer.here_and_there(1, |writer| {
        let (width, address) = place(writer);
        writer.read(width, &address);
    });
}

/// A destructor that may do nothing.
pub fn exit_handler(writer: &mut Writer<'_, '_>) {
    let (object, handler) = (writer.global("global i32 0"), writer.name("@destroy"));
    let linkage = if writer.slips_beyond_proof() { "weak" } else { writer.dice.pick(&["internal", "linkonce_odr"]) };
    let harmless = writer.dice.pick(&["", "%unused = load i32, ptr %this"]);
    let body = if writer.slips() { "store i32 1, ptr %this" } else { harmless };
    writer.define(&format!("define {linkage} void {handler}(ptr %this) {{\n{body}\nret void\n}}"));
    writer.declare("declare i32 @__cxa_atexit(ptr, ptr, ptr)");
    if writer.dice.one_in(2) {
        writer.enter_constructor()
    } else {
        writer.enter_any()
    }
    writer.value(&format!("call i32 @__cxa_atexit(ptr {handler}, ptr {object}, ptr null)"));
}
