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

#[test]
fn a_signature_that_leaves_a_type_open() {
    for (open, message) in [("_", "cannot have `_`"), ("Option", "lacks some")] {
        for (items, call) in [
            (
                "trait T { fn f(t: ?); } impl T for u8 { fn f(t: Option<f32>) {} }",
                "u8::f(Some(1.5))",
            ),
            ("fn f(t: ?) { let u: Option<f32> = t; }", "f(Some(1.5))"),
            ("fn f() -> ? { Some(1.5f32) }", "f().unwrap_or(1.5f64)"),
            ("const C: ? = Some(1.5f32);", "C.unwrap_or(1.5f64)"),
            ("type A = ?; fn f(t: A) { let u: Option<f32> = t; }", "f(Some(1.5))"),
            ("struct S(?);", "S(Some(1.5))"),
        ] {
            assert_fails(&kernel(&format!("{} {call};", items.replace('?', open))), message);
        }
    }
    compiled(&kernel("fn f(Wrapping::<_>(n): Wrapping<u32>) -> u32 { n as _ } f(Wrapping(x));"));
}

#[test]
fn a_write_through_a_shared_reference() {
    for (param, body) in [
        ("p: &[f16]", "ops::Accumulator::<f16, 16>::zero().store_rows(p, 0, 16);"),
        ("p: &[f16]", "ops::Accumulator::<f16, 16>::zero().store_columns(&p[16..], 0, 16);"),
        ("p: &[u32]", "swap(&p[0], &p[1]);"),
        ("p: &[u32]", "p.as_chunks::<2>().0[0] = [1, 2];"),
        ("p: &View<u32, 2>", "p[[0, 0]] = 1;"),
        ("p: &Packed<bool>", "*p = Packed::new(true);"),
    ] {
        let text = format!("#[kernel(workgroup = 32)] fn subject({param}) {{ {body} }}");
        assert_fails(&text, "written through a `&`");
    }
}

#[test]
fn a_variable_that_only_some_paths_bind() {
    for pattern in ["(0, y) | (1, _)", "(1, _) | (0, y)", "(0 | y, 1)"] {
        let body = format!("if let {pattern} = (x, out[1]) {{ out[0] = y; }}");
        assert_fails(&kernel(&body), "lacks a variable");
    }
    // Only rustc need refuse these, as long as their IR is sound.
    for body in [
        "if x > 1 || let Some(y) = x.checked_add(out[1]) { out[0] = y; }",
        "if !(let Some(y) = x.checked_add(out[1])) { out[0] = y; }",
        "let z = x > 1 && let Some(y) = x.checked_add(out[1]); out[0] = y;",
        "let Some(y) = x.checked_add(out[1]) else {}; out[0] = y;",
        "let f; if x > 1 { let y = out[1]; f = || y; } out[0] = f();",
    ] {
        _ = try_compile(&kernel(body));
    }
}
