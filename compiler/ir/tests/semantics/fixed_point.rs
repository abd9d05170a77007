//! Fixed-point multiplication and division. The interpreter rounds down, as LLVM's folder does.

use crate::oracle::{Case, boundaries, compare, each, function, pairs, run};
use lockstep_ir::{interpreter::Stop, semantics::Fault};

#[test]
fn saturating_products() {
    compare(each(pairs(&boundaries(8)), |(a, b)| {
        [0, 3, 7].map(|scale| Case::of("i8", format!("call i8 @llvm.smul.fix.sat.i8(i8 {a}, i8 {b}, i32 {scale})")))
    }));
}

#[test]
fn every_operation_at_three_bits() {
    for (name, scale) in ["smul", "umul", "sdiv", "udiv"].into_iter().flat_map(|name| [(name, 0), (name, 2)]) {
        let (low, high) = if name.starts_with('s') { (-4, 3) } else { (0, 7) };
        for (a, b) in pairs(&(low..=high).collect::<Vec<i32>>()) {
            let call = |suffix| {
                let call = format!("%v = call i3 @llvm.{name}.fix{suffix}.i3(i3 {a}, i3 {b}, i32 {scale})");
                run(&function("f", "i8", &format!("{call} | %r = zext i3 %v to i8"))).0
            };
            let (x, y, unit) = (f64::from(a), f64::from(b), f64::from(1 << scale));
            let exact = if name.ends_with("mul") { x * y / unit } else { x * unit / y }.floor();
            let clamped = (exact as i32).clamp(low, high);
            let (mut plain, mut saturated) = (Ok((clamped & 7).to_string()), Ok((clamped & 7).to_string()));
            if !exact.is_finite() {
                [plain, saturated] = [(); 2].map(|()| Err(Stop::Undefined(Fault::DivisionByZero)));
            } else if f64::from(clamped) != exact {
                plain = Err(Stop::Undefined(Fault::FixedPointOverflow));
            }
            assert_eq!((call(""), call(".sat")), (plain, saturated), "{name} {a} {b} {scale}");
        }
    }
}
