//! Sizes, offsets and alignments are those that `opt` computes.

use crate::support::{read, run};
use lockstep_ir::{DataLayout, Type};

const LAYOUTS: &[&str] = &[
    "",
    "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128",
    "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64",
    "E-p:16:8-p1:128:128:128:32-i16:8-i32:8:64-i24:32-i64:8-f32:8-f64:32:64-f80:32-v24:8-v96:32:256-a:32:128",
    "i1:32-i8:8:32-i200:256-f16:64-f128:64-pe1:48:64-ni:2",
];

const TYPES: &str = "i1; i7; i9; i24; i33; i64; i65; i128; i300; half; bfloat; float; double; x86_fp80; fp128; \
    ppc_fp128; ptr; ptr addrspace(1); ptr addrspace(2); <3 x i1>; <17 x i1>; <3 x i8>; <3 x float>; <2 x i64>; \
    <5 x ptr addrspace(1)>; <2 x x86_fp80>; [0 x i64]; [3 x i24]; [2 x { i8 }]; {}; { i8 }; { i64, i8 }; \
    <{ i8, i64 }>; <{ i8, { i8, x86_fp80 } }>; { i8, <{ i32 }>, [3 x <3 x i16>], i1 }";

/// The numbers that follow `marker` in the output of a pass.
fn numbers_after(marker: &str, passes: &str, text: &str) -> Vec<u64> {
    let output = String::from_utf8(run("opt-22", &["-S", passes], text.as_bytes()).unwrap()).unwrap();
    output.lines().filter_map(|line| line.rsplit_once(marker)?.1.split([',', ' ', ')']).next()?.parse().ok()).collect()
}

#[test]
fn sizes_offsets_and_alignments_agree_with_llvm() {
    for layout in LAYOUTS {
        let mut text = format!("target datalayout = \"{layout}\"\n");
        for (index, ty) in TYPES.split("; ").enumerate() {
            text += &format!(
                "define void @f{index}(ptr %p, {{ i8, {ty} }} %pair) {{
                   %slot = alloca {ty}
                   %value = load volatile {ty}, ptr %p
                   call void %p(ptr %slot)
                   call void %p(i64 ptrtoint (ptr getelementptr ({ty}, ptr null, i32 1) to i64))
                   call void %p(i64 ptrtoint (ptr getelementptr ({{ i8, {ty} }}, ptr null, i32 0, i32 1) to i64))
                   ret void
                 }}\n"
            );
        }
        let module = read(&text);
        let (mut aligns, mut distances) = (Vec::new(), Vec::new());
        for id in module.definitions() {
            let Type::Struct(pair) = &module.globals[id].function().unwrap().signature.params[1] else { panic!() };
            let (layout, ty) = (&module.layout, &pair.fields[1]);
            aligns.extend([layout.preferred_align(ty), layout.abi_align(ty)]);
            distances.extend([layout.alloc_size(ty).unwrap(), layout.field_offset(pair, 1).unwrap()]);
        }
        assert_eq!(aligns, numbers_after(", align ", "-passes=verify", &text), "{layout}");
        assert_eq!(distances, numbers_after("%p(i64 ", "-passes=instcombine", &text), "{layout}");
    }
}

#[test]
fn a_store_writes_no_padding_after_a_scalar_or_a_vector() {
    let module = read("declare void @f(i17, x86_fp80, <9 x i1>, <3 x i32>, { i32, i8 }, [2 x i17], <vscale x 1 x i8>)");
    let types = &module.globals[module.order[0]].function().unwrap().signature.params;
    let sizes: Vec<_> = types.iter().map(|ty| module.layout.store_size(ty)).collect();
    assert_eq!(sizes, [Some(3), Some(10), Some(2), Some(12), Some(8), Some(8), None]);
}

#[test]
fn equality_is_of_meaning() {
    let layout = |text: &str| text.parse::<DataLayout>().unwrap();
    for same in ["", "e-p:64:64:64:64-p3:64:64-i1:8-i48:32:64-i128:32:64-f80:128-v256:256-a:0:64", "m:o-n32-S128"] {
        assert_eq!(layout(same), DataLayout::default(), "{same}");
        assert!(layout(same).is_specified());
    }
    for different in ["E", "p:64:64:64:32", "i64:64", "i128:128", "f80:32", "ni:1", "a:16", "A5"] {
        assert_ne!(layout(different), DataLayout::default(), "{different}");
    }
    assert!(!read("").layout.is_specified());
    let layout = layout("ni:1-p1:32:32:32:16-pu2:64:64");
    assert_eq!([0, 1, 2, 3].map(|space| layout.is_integral(space)), [true, false, false, true]);
    assert_eq!([layout.pointer_width(1), layout.index_width(1), layout.index_width(3)], [32, 16, 64]);
}
