//! Each limit that `docs/language.md` states for the front end: a program well within it compiles
//! on rustc's stack, and one past it is refused by name.

use super::{compiled, kernel, on_rustc_s_stack, refusals};

#[track_caller]
fn assert_limit(program: fn(usize) -> String, within: usize, past: usize, message: &'static str) {
    let check = on_rustc_s_stack(move || {
        compiled(&program(within));
        let found = refusals(&program(past));
        assert!(found[0].0.contains(message), "{found:?}");
    });
    check.join().unwrap();
}

/// A kernel that calls `f0`, with a helper for each level and an `f{levels}` that ends the chain.
fn chain(levels: usize, helper: impl Fn(usize, usize) -> String) -> String {
    let helpers: String = (0..levels).map(|level| helper(level, level + 1)).collect();
    kernel(&format!("{helpers} fn f{levels}(n: &mut u32) {{ *n ^= 1; }} f0(&mut out[0]);"))
}

#[test]
fn expressions_within_expressions() {
    let sum = |terms| kernel(&format!("out[0] = x{};", " ^ x".repeat(terms)));
    assert_limit(sum, 250, 260, "256");
}

#[test]
fn brackets_and_chains_are_bounded_before_parsing() {
    let nested = |depth| kernel(&format!("out[0] = {}x{};", "(".repeat(depth), ")".repeat(depth)));
    assert_limit(nested, 60, 100_000, "brackets deep");
    let negated = |count| kernel(&format!("out[0] = {}x;", "!".repeat(count)));
    assert_limit(negated, 200, 100_000, "chains more than");
}

#[test]
fn expressions_through_calls() {
    let program = |levels| {
        let deep = " ^ 1".repeat(100);
        chain(levels, |own, next| {
            format!("fn f{own}(n: &mut u32) {{ *n = {{ f{next}(n); *n }}{deep}; }}")
        })
    };
    assert_limit(program, 7, 8, "nested more than 768 deep");
}

#[test]
fn calls_within_calls() {
    let program =
        |levels| chain(levels, |own, next| format!("fn f{own}(n: &mut u32) {{ f{next}(n) }}"));
    assert_limit(program, 126, 130, "nested more than 128 deep");
}

#[test]
fn expressions_with_helpers_inlined() {
    let program = |levels| {
        chain(levels, |own, next| format!("fn f{own}(n: &mut u32) {{ f{next}(n); f{next}(n); }}"))
    };
    assert_limit(program, 8, 60, "more than 250000 expressions");
}

#[test]
fn names_in_one_type() {
    let doubled = |times| kernel(&format!("let t = x; {}", "let t = (t, t);".repeat(times)));
    assert_limit(doubled, 10, 60, "more than 4096 parts");
}

#[test]
fn bytes_in_one_constant() {
    let table =
        |len| kernel(&format!("const T: [u32; {len}] = [7; {len}]; out[0] = T[x as usize];"));
    assert_limit(table, 1 << 10, (1 << 18) + 1, "1048576 bytes");
}

#[test]
fn the_time_that_a_constant_takes() {
    let count = |to| {
        kernel(&format!(
            "const N: u32 = {{ let mut n = 0; while n < {to} {{ n += 1; }} n }}; out[0] = N;"
        ))
    };
    assert_limit(count, 10_000, 4_000_000_000, "takes too long");
}
