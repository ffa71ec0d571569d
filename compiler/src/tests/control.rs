//! What becomes of deep control flow, nested iterators and large locals, and which are refused.

use super::{compiled, kernel, on_rustc_s_stack, refusals};
use crate::analysis::nesting;
use crate::ir::visit;

#[track_caller]
fn assert_refused(body: &str, message: &str) {
    let found = refusals(&kernel(body));
    assert!(found[0].0.contains(message), "{found:?}");
}

#[test]
fn an_else_if_chain_is_as_flat_as_it_is_long() {
    let check = on_rustc_s_stack(|| {
        let arms: String =
            (0..250).map(|n| format!("if x == {n} {{ out[{n}] = x; }} else ")).collect();
        let module = compiled(&kernel(&format!("{arms} {{}}"))).unchecked.optimised;
        assert!(nesting::height(&module.kernel.body.body, &[]) <= 32);
    });
    check.join().unwrap();
}

#[test]
fn loops_within_loops_have_a_limit() {
    let nested = |depth| {
        let enter = "while out[1] < x { if out[2] == 1 { return; } out[1] += 1; ".repeat(depth);
        format!("{enter} out[0] = 1; {}", "}".repeat(depth))
    };
    let check = on_rustc_s_stack(move || {
        compiled(&kernel(&nested(30)));
        assert_refused(&nested(40), "more than 30 loops");
    });
    check.join().unwrap();
}

#[test]
fn each_level_of_flat_map_and_chain_adds_about_as_much() {
    let size = |items: String| {
        let module = compiled(&kernel(&format!("out[0] = {items}.sum::<u32>();"))).module;
        visit::size(&module.kernel.body.body)
    };
    let in_a_row = |depth| format!("(0..x){}", ".flat_map(|i| (0..i).chain(x..i))".repeat(depth));
    let within = |depth| {
        format!(
            "{}(0..x){}",
            "(0..x).chain(1..x).flat_map(move |x| ".repeat(depth),
            ")".repeat(depth)
        )
    };
    let check = on_rustc_s_stack(move || {
        for items in [in_a_row, within] {
            assert!(size(items(12)) < 3 * size(items(6)), "{}", items(1));
        }
    });
    check.join().unwrap();
}

#[test]
fn a_zip_is_refused_only_where_an_extra_item_would_show() {
    let counted = "let mut calls = 0; let items = (0..x).rev().map(|i| { calls += 1; i });";
    for uncertain in [
        format!("{counted} out[0] = items.zip(0..3).count() as u32;"),
        format!("{counted} items.zip(0..3).for_each(|(i, j)| out[0] += i * j);"),
        "let mut rest = 0..x; out[0] = rest.by_ref().zip(0..3).map(|(i, j)| i * j).sum();".into(),
        "for _ in (0..x).map(|i| out[0] += i).skip(1).zip(0..3).rev() {}".into(),
    ] {
        assert_refused(&uncertain, "side effects");
    }
    for certain in [
        format!("{counted} for (i, j) in items.zip(0..3) {{ out[0] += i * j; }}"),
        format!("{counted} out[0] = items.zip(0..).count() as u32;"),
        "out[0] = (0..x).rev().map(|i| i / x).zip(0..3).map(|(i, j)| i * j).sum();".into(),
    ] {
        compiled(&kernel(&certain));
    }
}

#[test]
fn a_matrix_operation_is_blamed_with_what_parts_its_subgroup() {
    let text = "#[kernel(workgroup = 32)] fn subject(c: &mut [f32]) { \
                if local_index() % 2 == 0 { Accumulator::<f32, 8>::zero().store_rows(c, 0, 8); } }";
    let found = refusals(text);
    assert!(found[0].0.contains("not every thread of the subgroup"), "{found:?}");
    assert_eq!(found[0].1, "store_rows");
    assert!(found[1].0.contains("`local_index()`"), "{found:?}");
}

#[test]
fn a_large_local_that_is_only_handed_on_is_never_copied() {
    let body = "fn pick(table: [u32; 4096], at: usize) -> u32 { table[at] } \
                let table = std::array::from_fn(|i| i as u32 ^ x); \
                let same = table; out[0] = pick(same, out[1] as usize) ^ pick(table, out[2] as usize);";
    let kernel = compiled(&kernel(body)).unchecked.optimised.kernel;
    assert_eq!(kernel.body.locals[kernel.spill.unwrap().index()].ty.part_count(), Some(4096));
}

#[test]
fn all_of_a_thread_s_locals_have_a_limit() {
    let body =
        |count| "let mut a = [x; 1 << 18]; a[out[0] as usize] = 1; out[0] = a[7];".repeat(count);
    compiled(&kernel(&body(4)));
    assert_refused(&body(5), "a thread may have 4194304");
}
