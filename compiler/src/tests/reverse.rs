//! What a reverse kernel keeps and binds. `tests/gradients` checks what it computes.

use super::compiled;
use crate::ir::{Access, Module, ParamKind, Type};

fn reverse_of(params: &str, body: &str) -> Module {
    let compiled = compiled(&format!("#[kernel(grad)] fn subject({params}) {{ {body} }}"));
    compiled.reverse.expect("it has `grad`").kernel.module
}

/// The length of each array among the locals.
fn arrays(module: &Module) -> Vec<u32> {
    let locals = module.kernel.body.locals.iter();
    locals
        .filter(|it| matches!(it.ty, Type::Array(..)))
        .filter_map(|it| it.ty.part_count())
        .collect()
}

#[test]
fn a_kernel_without_grad_has_no_reverse() {
    assert!(compiled("#[kernel] fn subject(#[each] x: &mut f32) { *x *= *x; }").reverse.is_none());
}

#[test]
fn a_sum_keeps_nothing() {
    for body in [
        "for it in x { *y += it.sin(); }",
        "*y = x.iter().map(|it| it * it).sum::<f32>().sqrt();",
        "let (mut at, mut sum) = (1, 0.0); while at < x.len() { sum += x[at] * x[at]; at *= 2; } *y = 1.0 / sum;",
    ] {
        assert_eq!(arrays(&reverse_of("x: &[f32], #[each] y: &mut f32", body)), [], "{body}");
    }
}

#[test]
fn a_recurrence_keeps_a_state_for_each_bit_of_its_length() {
    let of = |passes| {
        let body = format!("for _ in 0..{passes} {{ *y = y.sin() * n as f32; }}");
        arrays(&reverse_of("n: u32, #[each] y: &mut f32", &body))
    };
    assert_eq!((of("1000"), of("n")), (vec![11], vec![33]));
}

#[test]
fn a_linear_map_binds_only_slopes_and_has_no_atomics() {
    let module = reverse_of("a: f32, #[each] x: f32, #[each] y: &mut f32", "*y += a * x;");
    let buffers = module
        .kernel
        .params
        .iter()
        .filter(|it| !matches!(it.kind, ParamKind::Value | ParamKind::Spec));
    let each = ParamKind::Each(Access::Write);
    assert_eq!(
        Vec::from_iter(buffers.map(|it| (&*it.name, it.kind))),
        [("x_slope", each), ("y_slope", each)]
    );
}
