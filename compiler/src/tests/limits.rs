//! Each limit that `docs/language.md` states for the front end: a program well within it compiles
//! on rustc's stack, and one past it is refused by name.

use super::{compiled, kernel, on_rustc_s_stack, refusals};

#[track_caller]
fn assert_limit(program: fn(usize) -> String, within: usize, past: usize, message: &'static str) {
    let check = on_rustc_s_stack(move || {
        compiled(&program(within));
        let found = refusals(&program(past));
        assert!(found.iter().any(|(said, _)| said.contains(message)), "{found:?}");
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

/// Items that each lead to the next, with `{own}` and `{next}` for their numbers.
fn linked(item: &str, count: usize) -> String {
    let numbered = |own: usize| {
        item.replace("{own}", &own.to_string()).replace("{next}", &(own + 1).to_string())
    };
    (0..count).map(numbered).collect::<String>().replace(&format!("X{count}"), "End")
}

#[test]
fn long_chains_of_items() {
    fn chain(item: &str, count: usize, rest: &str) -> String {
        kernel(&(linked(item, count) + rest))
    }
    let aliases = |n| chain("type X{own} = X{next};", n, "type End = u32; let y: X0 = x;");
    assert_limit(aliases, 300, 2000, "more than 384 nested");
    let lengths = |n| {
        chain("const X{own}: usize = [0; X{next}].len();", n, "const End: usize = 1; let y = X0;")
    };
    assert_limit(lengths, 50, 2000, "more than 384 nested");
    let opaque = |n| chain("fn X{own}() -> impl Copy { X{next}() }", n, "fn End() {} X0();");
    assert_limit(opaque, 100, 2000, "more than 384 nested");
    let structs = |n| chain("struct X{own}(X{next});", n, "struct End; let y: [X0; 0] = [];");
    assert_limit(structs, 100, 2000, "nested more than 768 deep");
    let imports = |n| chain("use X{next} as X{own};", n, "fn End() {} X0();");
    assert_limit(imports, 200, 2000, "is not marked");
}

#[test]
fn types_that_double_at_each_step() {
    let aliases =
        |n| kernel(&(linked("type X{own} = (X{next}, X{next});", n) + "type End = u8; let y: X0;"));
    assert_limit(aliases, 8, 60, "more than 4096 parts");
    let structs = |n| {
        kernel(
            &(linked("struct X{own}(X{next}, X{next});", n) + "struct End; let y: [X0; 0] = [];"),
        )
    };
    assert_limit(structs, 8, 60, "more than 250000 fields");
}

#[test]
fn types_that_lead_back_to_themselves() {
    let check = on_rustc_s_stack(|| {
        for body in [
            "type A = [A; 2]; let y: A;",
            "type A = (A, A); let y: A;",
            "struct S<T = S>(T); let y: S;",
            "struct S(S); let y: [S; 0] = [];",
            "struct S<T>(Option<S<(T, T)>>); let y: [S<u8>; 0] = [];",
            "struct S<T>(Option<S<[T; 1]>>); let y: [S<u8>; 0] = [];",
            "trait T { type O; } impl T for u8 { type O = <u8 as T>::O; } let y: <u8 as T>::O;",
            "trait T { type O; } impl<U> T for U { type O = <(U, U) as T>::O; } let y: <u8 as T>::O;",
        ] {
            assert!(!refusals(&kernel(body)).is_empty());
        }
    });
    check.join().unwrap();
}

#[test]
fn values_that_are_handled_element_by_element() {
    let cast = |len| kernel(&format!("let y: [u32; 0] = bytemuck::cast([[0u8; 0]; {len}]);"));
    assert_limit(cast, 100, 4_000_000_000, "past 250000 expressions");
    let moved = |len| kernel(&format!("out[0] = ops::subgroup_first([x; {len}])[1];"));
    assert_limit(moved, 10, 260_000, "past 250000 expressions");
}
