//! Which loops are spared a count of their passes, and which get a copy without guards.

use super::compiled;
use crate::ir::{Expr, MathFn, Stmt, visit};

fn kernel(body: &str) -> String {
    format!("#[kernel] fn subject(n: u32, r: i32, x: &[u32], out: &mut [u32]) {{ {body} }}")
}

#[test]
fn passes_are_counted_only_where_no_proof_is_found() {
    for (body, is_counted) in [
        (
            "let mut i = global_index(); while i < x.len() { out[i] = 1; i += grid_size()[0]; }",
            false,
        ),
        (
            "let (mut low, mut high) = (0, x.len());
             while low < high {
                 let middle = low + (high - low) / 2;
                 if x[middle] < n { low = middle + 1 } else { high = middle }
             }
             out[0] = low as u32;",
            false,
        ),
        (
            "let (mut i, mut j) = (0, 0);
             while i < x.len() && j < out.len() { if x[i] < out[j] { i += 1 } else { j += 1 } }
             out[0] = i as u32;",
            false,
        ),
        // Each of these can go round for ever in a release build.
        ("let mut i = 0; while i < x.len() { out[i] = 1; i += n as usize; }", true),
        ("let mut i = 1; while i < n { out[0] = i; i *= 2; }", true),
        ("let mut i = 0; while i <= n { out[0] = i; i += 1; }", true),
        ("let mut i = 0; while i < n { out[0] = i; i += 2; }", true),
        (
            "let (mut low, mut high) = (0, x.len());
             while low < high {
                 let middle = low + (high - low) / 2;
                 if x[middle] < n { low = middle } else { high = middle }
             }
             out[0] = low as u32;",
            true,
        ),
        (
            "let (mut i, mut j) = (5_u32, 5_u32);
             while i > 0 && i < n && j > 0 && j < n {
                 (i, j) = if x[i as usize] < j { (i + 1, j - 1) } else { (i - 1, j + 1) };
             }
             out[0] = i;",
            true,
        ),
    ] {
        assert_eq!(compiled(&kernel(body)).wgsl.contains("passes_low"), is_counted, "{body}");
    }
}

/// The clamps and branches in each innermost loop.
fn guards_in_loops(body: &str) -> Vec<usize> {
    let mut counts = Vec::new();
    visit::walk(&compiled(&kernel(body)).unchecked.optimised.kernel.body.body, &mut |stmt| {
        let Stmt::For(header) = stmt else { return };
        let mut count = 0;
        visit::walk(&header.body, &mut |stmt| {
            let is_clamp = matches!(stmt, Stmt::Let(_, Expr::Math(MathFn::Min | MathFn::Max, _)));
            count += usize::from(is_clamp || matches!(stmt, Stmt::If { .. }));
        });
        counts.push(count);
    });
    counts
}

#[test]
fn a_loop_gets_a_copy_with_no_guards() {
    for body in [
        "for i in 0..n { out[i as usize] += x[(2 * i + 1) as usize]; }",
        "for i in 0..n { out[(n - 1 - i) as usize] = x[(i * n) as usize]; }",
        "for i in 0..n { out[(local_index() as u32 + i) as usize] += x[i as usize]; } barrier();",
        "out[0] = (-r..=r).map(|d| x[(5 + d).clamp(0, n as i32) as usize]).sum();",
    ] {
        assert!(matches!(guards_in_loops(body)[..], [0, (2..)]), "{body}");
    }
}

#[test]
fn a_loop_that_bears_on_a_barrier_or_with_nothing_to_gain_gets_none() {
    for body in [
        "for i in 0..n { out[i as usize] = 1; barrier(); }",
        "for i in 0..n { if i == 9 { return } out[local_index()] += x[(local_index() as u32 + i) as usize]; } barrier();",
        "let mut odd = 0;
         for i in 0..n { odd ^= i; out[local_index()] += x[(local_index() as u32 + i) as usize]; }
         if odd == 3 { barrier() }",
        "for i in 0..n { out[i.wrapping_mul(i) as usize] = 1; }",
    ] {
        assert_eq!(guards_in_loops(body).len(), 1, "{body}");
    }
}
