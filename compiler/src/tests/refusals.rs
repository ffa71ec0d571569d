//! What the front end refuses, what it says, and at which tokens.

use super::{compiled, kernel, refusals, try_compile};
use crate::Failure;

/// The text must have just this one mistake.
#[track_caller]
fn assert_refused(text: &str, message: &str, tokens: &str) {
    let found = refusals(text);
    let fits = matches!(&found[..], [(said, at)] if said.contains(message) && at == tokens);
    assert!(fits, "expected {message:?} at `{tokens}`, found {found:?} in\n{text}");
}

#[test]
fn rust_that_a_kernel_cannot_hold() {
    for (body, message, tokens) in [
        ("let v = Vec::<u32>::new();", "cannot allocate", "Vec"),
        ("let c = 'a';", "no `char`", "'a'"),
        ("let c = c\"ab\";", "no C strings", "c\"ab\""),
        ("static mut S: u32 = 1; out[0] = S;", "cannot reach a `static mut`", "S"),
        ("other!(x);", "cannot see what `other!` expands to", "other"),
        ("out[0] = x.frobnicate();", "knows no `frobnicate` for `u32`", "frobnicate"),
        ("out[0] = helper(x);", "`helper` is used in a kernel but is not marked", "helper"),
        ("std::process::abort();", "not among the built-ins", "abort"),
        ("fn f(n: u32) -> u32 { f(n) } out[0] = f(x);", "`f` calls itself", "f"),
        ("let c = concat!(1.5);", "only in a message", "concat"),
        (
            "let c = iter::repeat_n(x, 2).collect::<Option<u32>>();",
            "no `impl FromIterator",
            "collect",
        ),
        ("loop { out[0] = x; }", "no way out", "loop"),
        (
            "let mut n = x; let mut f = move || n += 1; f();",
            "what a `move` closure has copied",
            "n",
        ),
        ("let m = Accumulator::<f32, 5>::zero();", "a side of 8 or 16", "zero"),
    ] {
        assert_refused(&kernel(body), message, tokens);
    }
}

#[test]
fn parameters_that_no_gpu_can_take() {
    for (param, message) in [
        ("p: &[bool]", "cannot hold `bool`"),
        ("p: &[usize]", "cannot hold `usize`"),
        ("p: &[(u32, u32)]", "a tuple has no fixed layout"),
        ("p: &[Option<u32>]", "is an enum"),
        ("p: &[[u32; 0]]", "at least one byte"),
        ("p: (u32, &u32)", "only plain data by value"),
        ("p: Atomic<u32>", "take it by reference"),
        ("p: &mut Atomic<u32>", "by `&` and not by `&mut`"),
        ("#[each] p: &[u32]", "gives a thread its own element"),
        ("#[shared] p: &[u32; 4]", "must be `&mut`"),
        ("#[shared] p: &mut [u32]", "memory of a fixed size"),
        ("#[shared(len = n)] p: &mut [u32], n: u32", "only a `#[spec]` parameter"),
        ("#[shared(len = n)] p: &mut [u32; 4], #[spec] n: u32", "the length of a slice"),
        ("#[shared(len = 4)] p: &mut [u32; 4]", "write `#[shared(len = n)]`"),
        ("p: View<u32, 2>", "take it by reference"),
        ("p: &View<u32, 5>", "1 to 4 axes"),
        ("p: &View<bool, 2>", "cannot hold `bool`"),
        ("#[each] p: &View<u32, 1>", "takes no `#[each]`"),
        ("p: Option<&bool>", "cannot hold `bool`"),
        ("#[spec] p: u8", "a `#[spec]` parameter is a"),
        ("#[spec] #[each] p: u32", "only one of"),
        ("(p, q): (u32, u32)", "give it a plain name"),
    ] {
        let found = refusals(&format!("#[kernel] fn subject({param}) {{}}"));
        assert!(matches!(&found[..], [(said, _)] if said.contains(message)), "{param}: {found:?}");
    }
}

#[test]
fn the_forms_that_views_and_structs_of_slots_take() {
    let by_tuple = "#[kernel] fn f(v: &mut View<u32, 2>) { v[(0, 1)] = 1; }";
    assert_refused(by_tuple, "as in `v[[x, y]]`", "[(0, 1)]");
    let elided = "#[gpu(slots = S)] struct Scene<'a>(&'a u32); #[kernel] fn f(scene: &Scene) {}";
    assert_refused(elided, "write `Scene<'_>`", "Scene");
}

#[test]
fn an_impl_for_one_of_stds_iterators_is_not_taken_for_anothers() {
    let text = "#[gpu] trait Kind { fn kind(&self) -> u32 { 1 } }
                #[gpu] impl Kind for std::slice::Chunks<'_, u32> {}";
    let text = text.to_owned() + &kernel("out[0] = out.windows(2).kind();");
    assert_refused(&text, "knows no `kind`", "kind");
}

#[test]
fn workgroups_that_no_gpu_can_run() {
    for (sides, message, tokens) in [
        ("0", "cannot have 0 threads", "0"),
        ("[1024, 128]", "cannot have 131072 threads", "128"),
        ("20_000", "cannot have 20000 threads", "20_000"),
        ("1.5", "each side an integer", "1.5"),
        ("n", "only an integer `#[spec]` parameter", "n"),
    ] {
        assert_refused(
            &format!("#[kernel(workgroup = {sides})] fn f(n: u32) {{}}"),
            message,
            tokens,
        );
    }
}

#[test]
fn what_no_kernel_reaches_is_no_mistake() {
    compiled(&kernel("fn unused() -> Vec<char> { vec!['a'] } out[0] = x;"));
}

#[test]
fn one_build_reports_every_mistake_in_source_order() {
    let text = "#[gpu] fn letter() -> u32 { 'a' as u32 }\n".to_owned()
        + &kernel("out[0] = letter() + missing(x); let b = Box::new(x);");
    let tokens: Vec<_> = refusals(&text).into_iter().map(|(_, tokens)| tokens).collect();
    assert_eq!(tokens, ["'a'", "missing", "Box"]);
}

#[track_caller]
fn assert_ill_typed(text: &str, message: &str) {
    match try_compile(text) {
        Err(Failure::IllTyped(error)) => assert!(error.to_string().contains(message), "{error}"),
        other => panic!("{:?} for\n{text}", other.err()),
    }
}

#[test]
fn what_rustc_refuses_is_left_for_it_to_word() {
    for (body, message) in [
        ("out[0] = true;", "expected `u32` here, and found `bool`"),
        ("out[0] = x.0;", "no field `0`"),
        ("fn f() {} f(x);", "does not fit its function"),
        ("let y; y.count_ones();", "cannot infer the type"),
        ("let y: [u8; global_index];", "this is not a type"),
        ("const N: [usize; 1] = [1]; let y: [u8; N];", "no constant number"),
        ("let [y] = x;", "does not fit its value"),
        ("const N: u32 = 1 / 0; out[0] = N;", "cannot evaluate this constant"),
    ] {
        assert_ill_typed(&kernel(body), message);
    }
}

#[test]
fn no_mistake_gets_as_far_as_the_ir() {
    for (body, message) in [
        ("let y = !(x as f32);", "`f32` does not have this operator"),
        ("let y = x as f32 >> 1;", "there is no `f32 >> i32`"),
        ("let y = (x > 1) % true;", "there is no `bool % bool`"),
        ("let y = x as u8 as _ + 1.5;", "cannot be cast to `()`"),
        ("let y = x as Vec3;", "`u32` cannot be cast to `Vec3`"),
        ("let y = x as f16;", "`u32` cannot be cast to `f16`"),
        ("let y = [x] as u16;", "`[u32; 1]` cannot be cast to `u16`"),
        ("let y: u8 = bytemuck::cast(x > 1);", "only `Pod` types"),
        ("ops::subgroup_sum(x as u8);", "does not take `u8`"),
        ("ops::subgroup_xor(1.5f32);", "does not take `f32`"),
        ("Accumulator::<u8, 8>::zero();", "there is no `Accumulator<u8, 8>`"),
    ] {
        assert_ill_typed(&kernel(body), message);
    }
    for (param, body, message) in [
        ("p: &[u32]", "p[0] = 1;", "written through a `&`"),
        ("p: &[u32]", "p[1..].fill(1);", "written through a `&`"),
        ("p: &Atomic<u8>", "", "there is no `Atomic<u8>`"),
        ("p: &Atomic<f32>", "p.fetch_or(1.0);", "does not have this operation"),
    ] {
        assert_ill_typed(&format!("#[kernel] fn subject({param}) {{ {body} }}"), message);
    }
}
