//! What the reader makes of the text, where a round trip cannot tell.

use crate::support::{first_body, read};
use lockstep_ir::{AttributeValue, ConstantKind, Effect, MemoryEffects, Module, Operand};

fn initializer(module: &Module) -> &ConstantKind {
    &module.globals[module.order[0]].variable().unwrap().initializer.as_ref().unwrap().kind
}

#[test]
fn literals_have_exact_bits() {
    for (literal, expected) in [
        ("i8 -1", 0xff),
        ("i8 257", 1),
        ("i16 s0x0F0", 0xfff0),
        ("i16 zeroinitializer", 0),
        ("float -0.0", 0x8000_0000),
        ("float 0x7FF0000020000000", 0x7f80_0001),
        ("float 0xFFF8000040000000", 0xffc0_0002),
        ("half 0x7FF0040000000000", 0x7c01),
        ("bfloat 1.0", 0x3f80),
        ("double 0.1", 0x3fb9_9999_9999_999a),
        ("x86_fp80 0xK4000C90FDAA22168C235", 0x4000_c90f_daa2_2168_c235),
        ("fp128 0xL00000000000000023FFF000000000000", 0x3fff << 112 | 2),
    ] {
        let module = read(&format!("@g = global {literal}"));
        assert!(matches!(initializer(&module), ConstantKind::Bits(bits) if bits.low_u128() == expected), "{literal}");
    }
}

#[test]
fn older_attributes_are_upgraded_and_groups_resolved() {
    let module = read("declare void @f(ptr nocapture readonly) #0  attributes #0 = { argmemonly readonly align=8 }");
    let global = &module.globals[module.order[0]];
    let function = global.function().unwrap();
    assert_eq!(global.align, Some(8));
    assert_eq!(function.attributes.iter().count(), 1);
    let reads_arguments = MemoryEffects { argument: Effect::READ, ..MemoryEffects::uniform(Effect::empty()) };
    assert_eq!(function.attributes.memory(), reads_arguments);
    assert_eq!(function.param_attributes[0].get("captures"), Some(&AttributeValue::Text("none".into())));
    assert!(function.param_attributes[0].has("readonly"));
}

#[test]
fn attributes_that_are_built_equal_those_that_are_read() {
    let module = read("declare void @f(ptr noundef) declare void @g(ptr noundef align 8)");
    let attributes = |index: usize| &module.globals[module.order[index]].function().unwrap().param_attributes[0];
    assert_eq!(
        attributes(0).with("align", AttributeValue::Int(4)).with("align", AttributeValue::Int(8)),
        *attributes(1)
    );
}

#[test]
fn undef_in_a_shuffle_mask_is_poison() {
    let module = read(
        "define <2 x i8> @f(<2 x i8> %v) {
           %r = shufflevector <2 x i8> %v, <2 x i8> undef, <2 x i32> <i32 undef, i32 1>
           ret <2 x i8> %r
         }",
    );
    let (_, shuffle) = first_body(&module).instructions().next().unwrap();
    let [_, Operand::Constant(second), Operand::Constant(mask)] = &shuffle.operands[..] else { panic!() };
    assert_eq!(second.kind, ConstantKind::Undef);
    assert_eq!(module.display_constant(mask).to_string(), "<i32 poison, i32 1>");
}

#[test]
fn an_intrinsic_needs_no_declaration() {
    let module = read("define i8 @f() { %r = call i8 @llvm.ctpop.i8(i8 1) ret i8 %r }");
    let intrinsic = &module.globals[module.global("llvm.ctpop.i8").unwrap()];
    assert_eq!(intrinsic.function().unwrap().signature.to_string(), "i8 (i8)");
}
