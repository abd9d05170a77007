//! Plots about variables that hold pointers.

use super::writer::Writer;

/// LLVM knows an allocator by its attributes.
const MALLOC: &str =
    r#"declare noalias ptr @malloc(i64) allockind("alloc,uninitialized") allocsize(0) "alloc-family"="malloc""#;

fn load(writer: &mut Writer<'_, '_>, global: &str) -> String {
    writer.value(&format!("load ptr, ptr {global}"))
}

/// Uses the pointer in a variable, often only if it is not null.
fn follow(writer: &mut Writer<'_, '_>, global: &str, use_it: impl FnOnce(&mut Writer<'_, '_>, &str)) {
    let pointer = load(writer, global);
    writer.interlude();
    if writer.dice.one_in(2) {
        let is_set = writer.value(&format!("icmp ne ptr {pointer}, null"));
        writer.only_if(&is_set, |writer| use_it(writer, &pointer));
    } else {
        use_it(writer, &pointer);
    }
}

/// A pointer that is null until it gets the address of a variable or a function.
pub fn stored_once(writer: &mut Writer<'_, '_>) {
    let (global, is_function) = (writer.global("internal global ptr null"), writer.dice.one_in(3));
    let target = |writer: &mut Writer<'_, '_>| {
        if is_function {
            let (function, result) = (writer.enter_new("internal", ""), writer.operand(32));
            writer.observe(&result, 32);
            return function;
        }
        let (storage, value) = (if writer.slips_beyond_proof() { "thread_local" } else { "" }, writer.small());
        writer.global(&format!("{storage} global [2 x i32] [i32 3, i32 {value}]"))
    };
    for _ in 0..1 + usize::from(writer.slips()) {
        let target = target(writer);
        writer.somewhere(|writer| writer.emit(&format!("store ptr {target}, ptr {global}")));
    }
    if writer.dice.one_in(4) {
        writer.somewhere(|writer| writer.emit(&format!("store ptr null, ptr {global}")));
    }
    let use_it = |writer: &mut Writer<'_, '_>, pointer: &str| {
        if is_function {
            return writer.call(pointer, "%c");
        }
        let index = writer.dice.below(2);
        let address = writer.value(&format!("getelementptr inbounds i32, ptr {pointer}, i64 {index}"));
        if writer.dice.one_in(3) { writer.write(32, &address) } else { writer.read(32, &address) }
    };
    if writer.slips_beyond_proof() {
        writer.enter_new("", "null_pointer_is_valid");
        follow(writer, &global, use_it);
    }
    writer.here_and_there(1, |writer| follow(writer, &global, use_it));
}

/// A pointer that only a leak checker reads.
pub fn root(writer: &mut Writer<'_, '_>) {
    let linkage = writer.dice.pick(&["internal", "internal", "private"]);
    let global = writer.global(&format!("{linkage} global ptr null"));
    writer.declare(MALLOC);
    writer.here_and_there(1, |writer| {
        let mut pointer = if writer.dice.one_in(4) { "null".into() } else { writer.value("call ptr @malloc(i64 8)") };
        if writer.slips() && pointer != "null" {
            writer.write(32, &pointer);
        }
        if writer.dice.one_in(3) {
            pointer = writer.value(&format!("getelementptr i8, ptr {pointer}, i64 4"));
        }
        writer.emit(&format!("store ptr {pointer}, ptr {global}"));
    });
}

/// A pointer to a block of two structs, which is allocated once, or seems to be.
pub fn allocated(writer: &mut Writer<'_, '_>) {
    let global = writer.global("internal global ptr null");
    // A large block is split into fields, and a small one becomes a variable.
    let (ty, size) =
        writer.dice.pick(&[("{ i32, i32 }", 16), ("{ i32, i32 }", 16), ("{ i32, i32, [1016 x i8] }", 2048)]);
    let places = writer.dice.pick(&[&[(0, 0)][..], &[(0, 1), (1, 1)], &[(0, 0), (0, 1), (1, 0), (1, 1)]]);
    let field = |writer: &mut Writer<'_, '_>, pointer: &str, (element, field): (u32, u32)| {
        writer.value(&format!("getelementptr inbounds {ty}, ptr {pointer}, i64 {element}, i32 {field}"))
    };
    let allocate = |writer: &mut Writer<'_, '_>| {
        let block = writer.value(&format!("call ptr @malloc(i64 {size})"));
        for &place in places {
            let address = field(writer, &block, place);
            writer.write(32, &address);
        }
        writer.emit(&format!("store ptr {block}, ptr {global}"));
    };
    writer.declare(MALLOC);
    let mut again = None;
    match writer.dice.below(4) {
        0 | 1 => writer.somewhere(|writer| {
            let old = load(writer, &global);
            let is_unset = writer.value(&format!("icmp eq ptr {old}, null"));
            writer.only_if(&is_unset, allocate);
        }),
        2 => {
            writer.enter_constructor();
            allocate(writer);
        }
        _ => {
            again = Some(writer.enter_new("", ""));
            allocate(writer);
        }
    }
    if writer.dice.one_in(4) {
        writer.somewhere(|writer| writer.emit(&format!("store ptr null, ptr {global}")));
    }
    writer.here_and_there(1, |writer| {
        follow(writer, &global, |writer, pointer| {
            again.iter().for_each(|function| writer.call(function, "%c"));
            let place = writer.dice.pick(places);
            let address = field(writer, pointer, place);
            writer.read(32, &address);
            if writer.dice.one_in(2) {
                writer.write(32, &address);
            }
        });
    });
    if writer.dice.one_in(2) {
        writer.somewhere(|writer| {
            let unsigned = writer.dice.pick(&["eq", "ne", "ugt", "uge", "ult", "ule"]);
            let (pointer, predicate) =
                (load(writer, &global), if writer.slips_beyond_proof() { "slt" } else { unsigned });
            writer.interlude();
            let [left, right] = writer.dice.pick(&[[&*pointer, "null"], ["null", &*pointer]]);
            let test = writer.value(&format!("icmp {predicate} ptr {left}, {right}"));
            writer.observe(&test, 1);
        });
    }
}
