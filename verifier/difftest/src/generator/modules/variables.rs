//! Plots about variables that hold numbers.

use super::writer::Writer;

/// A variable that is never read, never changed, given one other value, or given many.
pub fn scalar(writer: &mut Writer<'_, '_>) {
    let (width, second) = (writer.dice.pick(&[32, 8, 16, 64]), writer.small().to_string());
    let first = if writer.dice.one_in(5) { "undef".into() } else { writer.small().to_string() };
    let linkage = writer.dice.pick(&["internal", "private", "internal"]);
    let global = writer.global(&format!("{linkage} global i{width} {first}"));
    let variety = writer.dice.pick(&[2, 3, 3, 3, 4]);
    writer.here_and_there(0, |writer| match writer.dice.below(variety) {
        0 if variety == 2 || writer.dice.one_in(2) => {
            let saved = writer.load(width, &global);
            writer.interlude();
            writer.store(width, &saved, &global);
        }
        1 if first != "undef" => writer.store(width, &first, &global),
        3 => writer.write(width, &global),
        _ if variety == 2 => {}
        _ => {
            let width = if writer.slips() { 8 } else { width };
            writer.store(width, &second, &global);
        }
    });
    writer.here_and_there(0, |writer| {
        let width = if writer.slips() { 8 } else { width };
        writer.read(width, &global);
        writer.interlude();
    });
}

/// A variable of one function, which may not need it from one call to the next.
pub fn scratch(writer: &mut Writer<'_, '_>) {
    let first = writer.small();
    let (global, recurses) = (writer.global(&format!("internal global i32 {first}")), writer.slips());
    let attributes = if recurses || writer.slips() { "" } else { "norecurse" };
    let function = writer.enter_new("", attributes);
    if writer.slips() {
        writer.read(32, &global);
    }
    match writer.slips() {
        true => writer.only_if("%c", |writer| writer.write(32, &global)),
        false => writer.store(32, "%x", &global),
    }
    if recurses {
        writer.only_if("%c", |writer| writer.call(&function, "false"));
    } else if writer.dice.one_in(2) {
        writer.call_out();
    }
    writer.read(32, &global);
}

/// A struct whose members may be accessed apart.
pub fn aggregate(writer: &mut Writer<'_, '_>) {
    const TYPE: &str = "{ i16, [2 x i16], i16, i32 }";
    let [a, b, c, d, e] = [(); 5].map(|()| writer.small());
    let members = format!("{{ i16 {a}, [2 x i16] [i16 {b}, i16 {c}], i16 {d}, i32 {e} }}");
    let initializer = if writer.dice.one_in(3) { "zeroinitializer" } else { &members };
    let align = writer.dice.pick(&[4, 16]);
    let global = writer.global(&format!("internal global {TYPE} {initializer}, align {align}"));
    let place = |writer: &mut Writer<'_, '_>| {
        let (offset, width) = writer.dice.pick(&[(0, 16), (2, 16), (4, 16), (6, 16), (8, 32), (9, 8)]);
        if offset == 2 && writer.dice.one_in(2) {
            let mask = if writer.slips() { 2 } else { 1 };
            let index = writer.value(&format!("and i32 %x, {mask}"));
            return (16, writer.value(&format!("getelementptr {TYPE}, ptr {global}, i32 0, i32 1, i32 {index}")));
        }
        let width = if offset < 8 && writer.dice.one_in(12) { 32 } else { width };
        (width, format!("getelementptr inbounds (i8, ptr {global}, i64 {offset})"))
    };
    writer.here_and_there(1, |writer| {
        let (width, address) = place(writer);
        if writer.dice.one_in(12) { writer.zero_fill(&global, 4) } else { writer.write(width, &address) }
    });
    writer.here_and_there(1, |writer| {
        let (width, address) = place(writer);
        writer.interlude();
        writer.read(width, &address);
    });
}
