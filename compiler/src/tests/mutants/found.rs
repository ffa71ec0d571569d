//! A short program for each fault that the search has found.

use crate::Failure;
use crate::tests::{compiled, kernel, on_rustc_s_stack, try_compile};
use proc_macro2::Span;

#[track_caller]
fn assert_fails(text: &str, message: &str) {
    match try_compile(text) {
        Err(Failure::IllTyped(errors) | Failure::Refused(errors)) => {
            assert!(format!("{errors:?}").contains(message), "{errors:?} for\n{text}");
        }
        other => panic!("{:?} for\n{text}", other.err()),
    }
}

#[test]
fn a_wide_atomic_needs_no_operation() {
    for param in ["p: &[Atomic<u64>]", "p: &[Atomic<i64>]", "#[shared] p: &[Atomic<u64>; 2]"] {
        for body in ["", "if false { p[0].fetch_add(1); }"] {
            compiled(&format!("#[kernel] fn subject({param}) {{ {body} }}"));
        }
    }
}

#[test]
fn a_variant_of_another_type() {
    assert_fails(&kernel("let Some(y) = Vec2::ONE; out[0] = y;"), "expected `Vec2`");
}

#[test]
fn an_impl_that_departs_from_its_trait() {
    for member in [
        "fn f(n: !) -> u32 { !n }",
        "fn f(n: u32) -> f32 { 1.0 }",
        "fn f(n: impl Fn()) -> u32 { n.0 }",
    ] {
        let items = format!("trait T {{ fn f(n: u32) -> u32; }} impl T for u8 {{ {member} }}");
        assert_fails(&kernel(&format!("{items} out[0] = u8::f(x);")), "does not fit its trait");
    }
}

#[test]
fn what_cannot_be_moved() {
    for body in ["*out;", "p[0];"] {
        let text = format!("#[kernel] fn subject(p: &[Atomic<u32>], out: &mut [u32]) {{ {body} }}");
        assert_fails(&text, "cannot be moved");
    }
}

#[test]
fn a_matrix_in_elements_that_are_too_long() {
    let text = "#[kernel(workgroup = 32)] fn subject(p: &[[f16; 256]]) {
        ops::LeftMatrix::<f16, 8>::load_rows(p, 0, 1);
    }";
    assert_fails(text, "cannot lie in such elements");
}

#[test]
fn a_range_that_is_indexed() {
    let check = on_rustc_s_stack(|| assert_fails(&kernel("(out..&7)[0] = x;"), "Index"));
    check.join().unwrap();
}

#[test]
fn naga_is_spared_a_very_long_shader() {
    let validate = |lines| crate::wgsl::validate(&"?\n".repeat(lines), Span::call_site());
    assert!(validate(10_000).is_err() && validate(10_001).is_ok());
}

#[test]
fn a_variable_with_room_for_an_atomic() {
    for body in ["let mut y: Option<Atomic<u32>> = None;", "let y: [Atomic<u32>; 0] = [];"] {
        assert_fails(&kernel(body), "an atomic lives in a buffer");
    }
    let text = "#[kernel] fn subject(c: bool, p: &[Atomic<u32>]) {
        let y = if c { p[0] } else { unreachable!() };
    }";
    assert_fails(text, "an atomic lives in a buffer");
}

#[test]
fn a_const_parameter_whose_type_has_to_be_inferred() {
    let call = |ty| format!("fn f<const B: {ty}>() {{}} f::<true>();");
    let items = "trait T { type O; } impl T for u8 { type O = bool; }";
    compiled(&kernel(&format!("{items} {}", call("<u8 as T>::O"))));
    assert!(try_compile(&kernel(&call("impl Fn(bool) -> bool"))).is_err());
}

#[test]
fn a_field_of_no_stated_type() {
    let body = "struct E { shift: [_; 1] } let e = E { shift: [x] }; out[0] = e.shift[0];";
    assert_fails(&kernel(body), "cannot have `_`");
}
