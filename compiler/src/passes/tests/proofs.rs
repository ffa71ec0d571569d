//! Which guards are proved away, and which must stay.

use super::sketch::*;
use crate::analysis::query::integer;
use crate::ir::{BinaryOp::*, *};
use crate::passes::optimise;

/// The guards that `output[i] = 1` gets where `write` puts it.
fn store_guards(write: impl FnOnce(&mut Sketch, &dyn Fn(&mut Sketch, Operand))) -> usize {
    let module = Sketch::kernel(|k| write(k, &|k, i| k.write(at(OUTPUT, &[i]), index(1))));
    let branches = |module: &Module| tally(module, |stmt| matches!(stmt, Stmt::If { .. }));
    branches(&optimise(&module, true).unwrap()) - branches(&module)
}

#[test]
fn a_dominating_comparison_proves_an_index() {
    let guards = store_guards(|k, store| {
        let (i, len) = (k.n(), k.len(OUTPUT));
        let outside = k.binary(Ge, i, len);
        k.when(outside, |k| k.push(Stmt::Return(None)));
        store(k, i);
    });
    assert_eq!(guards, 0);
}

#[test]
fn a_sum_that_may_wrap_proves_nothing() {
    let guards = store_guards(|k, store| {
        let (i, len) = (k.n(), k.len(OUTPUT));
        let word = k.scalar(Expr::Cast(i), Scalar::U32);
        let next = k.binary(Add, word, integer(Scalar::U32, 1));
        let next = k.scalar(Expr::Cast(next), Scalar::Usize);
        let inside = k.binary(Lt, next, len);
        k.when(inside, |k| store(k, i));
    });
    assert_eq!(guards, 1);
}

#[test]
fn a_check_proves_nothing() {
    let guards = store_guards(|k, store| {
        let (i, len) = (k.n(), k.len(OUTPUT));
        let holds = k.binary(Lt, i, len);
        k.check(holds, Vec::new());
        store(k, i);
    });
    assert_eq!(guards, 1);
}

#[test]
fn a_second_load_proves_nothing() {
    let guards = store_guards(|k, store| {
        let load = |k: &mut Sketch| {
            let word = k.read(at(TILE, &[index(0), index(0)]));
            k.scalar(Expr::Cast(word), Scalar::Usize)
        };
        let (first, len) = (load(k), k.len(OUTPUT));
        let inside = k.binary(Lt, first, len);
        k.when(inside, |k| {
            k.barrier();
            let second = load(k);
            store(k, second);
        });
    });
    assert_eq!(guards, 1);
}

#[test]
fn the_exit_of_a_loop_proves_nothing() {
    let guards = store_guards(|k, store| {
        let (start, len) = (k.n(), k.len(OUTPUT));
        let i = k.local(start);
        k.repeat((i, Ge, len), |k, now, _| {
            let less = k.with(Div, now, 2);
            let less = k.binary(Sub, less, len);
            let less = k.with(And, less, u32::MAX);
            k.set(i, less);
        });
        let i = k.get(i);
        store(k, i);
    });
    let of_the_pass_count = 2;
    assert_eq!(guards, 1 + of_the_pass_count);
}

#[test]
fn whole_chunks_of_a_slice_are_in_range() {
    let guards = store_guards(|k, store| {
        let len = k.len(OUTPUT);
        let chunks = k.with(Div, len, 3);
        k.count(chunks, |k, chunk, _| {
            let first = k.with(Mul, chunk, 3);
            let last = k.with(Add, first, 2);
            store(k, last);
        });
    });
    assert_eq!(guards, 0);
}

#[test]
fn a_proved_check_goes_and_its_neighbour_stays() {
    let module = Sketch::kernel(|k| {
        for len in [WORKGROUP, WORKGROUP - 1] {
            let lane = k.lane();
            let holds = k.with(Lt, lane, len);
            k.check(holds, Vec::new());
        }
    });
    let checks = |checked| {
        tally(&optimise(&module, checked).unwrap(), |stmt| matches!(stmt, Stmt::Check { .. }))
    };
    assert_eq!([checks(true), checks(false)], [1, 0]);
}

#[test]
fn only_a_loop_that_may_not_end_counts_its_passes() {
    let is_bounded = |test, op, by| {
        let module = Sketch::kernel(|k| {
            let (start, limit) = (k.lane(), k.n());
            let i = k.local(start);
            k.repeat((i, test, limit), |k, now, _| {
                let next = k.with(op, now, by);
                k.set(i, next);
            });
        });
        optimise(&module, false)
            .unwrap()
            .kernel
            .body
            .locals
            .iter()
            .any(|local| local.name.is_some())
    };
    assert!(!is_bounded(Lt, Add, 1));
    assert!(!is_bounded(Gt, Div, 2));
    // The limit has 32 bits and the variable 64, so it cannot wrap round.
    assert!(!is_bounded(Le, Add, 1));
    assert!(is_bounded(Ne, Add, 2));
    assert!(is_bounded(Lt, Mul, 2));
    assert!(is_bounded(Ge, Div, 2));
}
