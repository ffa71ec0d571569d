//! Which comparisons are hidden from NVIDIA's second compiler.

use super::compiled;
use crate::ir::{Expr, MathFn, Stmt, visit};

/// `above` is too long to be inlined, and so is `below`.
fn hidden_operands(body: &str) -> usize {
    let padding = "z = z * z + 3;".repeat(20);
    let helper = |name, op| {
        format!(
            "fn {name}(a: u32, b: u32, mut z: u32) -> u32 {{ {padding} z + (a {op} b) as u32 }}"
        )
    };
    let (above, below) = (helper("above", ">"), helper("below", "<"));
    let params = "x: u32, y: u32, z: u32, #[each] out: &mut [u32; 2]";
    let text = format!("#[kernel] fn subject({params}) {{ {above} {below} {body} }}");
    let (module, mut count) = (compiled(&text).unchecked.optimised, 0);
    for function in module.functions.iter().chain([&module.kernel.body]) {
        visit::walk(&function.body, &mut |stmt| {
            count += usize::from(matches!(stmt, Stmt::Let(_, Expr::Math(MathFn::Fence(_), _))));
        });
    }
    count
}

#[test]
fn two_tests_of_the_same_numbers_are_hidden_wherever_they_lie() {
    let wide = "out[1] = (x as u64 * y as u64 >> 32) as u32;";
    for (value, expected) in [
        ("(x > y) as u32 - (x < y) as u32", 2),
        ("above(x, y, x) - below(x, y, x)", 2),
        ("above(x, y, x) - (x < y) as u32", 2),
        ("above(x >> 3, y, x) - (y > x >> 3) as u32", 2),
        ("above(x, y, x)", 0),
        ("above(x, y, x) - below(x, z, x)", 0),
    ] {
        assert_eq!(hidden_operands(&format!("{wide} out[0] = {value};")), expected, "{value}");
        assert_eq!(hidden_operands(&format!("out[0] = {value};")), 0, "{value}");
    }
}
