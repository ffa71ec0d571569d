//! Which barriers are refused, and what the user is told.

use super::sketch::*;
use crate::analysis::uniformity;
use crate::ir::{BinaryOp::*, *};
use crate::passes::optimise;

fn complaints(write: impl FnOnce(&mut Sketch)) -> Vec<String> {
    let errors = uniformity::check(&Sketch::kernel(write)).err();
    errors.into_iter().flatten().map(|error| error.to_string()).collect()
}

fn in_first_lane(k: &mut Sketch, write: impl FnOnce(&mut Sketch)) {
    let lane = k.lane();
    let is_first = k.with(Eq, lane, 0);
    k.when(is_first, write);
}

fn barrier_if_zero(k: &mut Sketch, value: Operand) {
    let value = k.scalar(Expr::Cast(value), Scalar::Usize);
    let is_zero = k.with(Eq, value, 0);
    k.when(is_zero, Sketch::barrier);
}

#[test]
fn the_barrier_and_the_condition_are_both_named() {
    let complaints = complaints(|k| in_first_lane(k, Sketch::barrier));
    assert_eq!(complaints.len(), 2);
    assert!(complaints[0].contains("not every thread"));
    assert!(complaints[1].contains("this condition") && complaints[1].contains("`local_index()`"));
}

#[test]
fn threads_meet_again_after_a_branch_but_not_after_a_return() {
    let after = |stmt: Option<Stmt>| {
        complaints(|k| {
            in_first_lane(k, |k| k.function.body.extend(stmt));
            k.barrier();
        })
    };
    assert!(after(None).is_empty());
    assert_eq!(after(Some(Stmt::Return(None))).len(), 2);
}

#[test]
fn a_break_spoils_the_next_pass_but_not_what_follows_the_loop() {
    let with_barrier = |inside: bool| {
        complaints(|k| {
            k.count(index(4), |k, _, label| {
                if inside {
                    k.barrier();
                }
                in_first_lane(k, |k| k.push(Stmt::Break(label)));
            });
            k.barrier();
        })
    };
    assert!(with_barrier(false).is_empty());
    assert_eq!(with_barrier(true).len(), 2);
}

#[test]
fn a_continue_after_the_barrier_is_accepted_and_rewritten() {
    let module = Sketch::kernel(|k| {
        let (left, n) = (k.local(index(0)), k.n());
        k.repeat((left, Lt, n), |k, now, label| {
            let next = k.with(Add, now, 1);
            k.set(left, next);
            k.barrier();
            in_first_lane(k, |k| k.push(Stmt::Continue(label)));
            k.write(at(OUTPUT, &[now]), now);
        });
    });
    assert!(uniformity::check(&module).is_ok());
    assert_eq!(
        tally(&optimise(&module, false).unwrap(), |stmt| matches!(
            stmt,
            Stmt::Continue(_) | Stmt::Scope { .. }
        )),
        0
    );
}

#[test]
fn a_local_varies_until_it_is_written_again() {
    let with_reset = |resets: bool| {
        complaints(|k| {
            let flag = k.local(index(0));
            in_first_lane(k, |k| k.set(flag, index(1)));
            if resets {
                let n = k.n();
                k.set(flag, n);
            }
            let flag = k.get(flag);
            barrier_if_zero(k, flag);
        })
    };
    assert!(with_reset(true).is_empty());
    assert_eq!(with_reset(false).len(), 2);
}

#[test]
fn a_local_carries_variation_round_a_loop() {
    let complaints = complaints(|k| {
        let flag = k.local(index(0));
        k.count(index(2), |k, _, _| {
            let (now, lane) = (k.get(flag), k.lane());
            barrier_if_zero(k, now);
            k.set(flag, lane);
        });
    });
    assert_eq!(complaints.len(), 2);
}

#[test]
fn only_read_only_memory_and_uniform_loads_are_uniform() {
    let corner = || at(TILE, &[index(0), index(0)]);
    let steered_by = |expr| {
        complaints(|k| {
            let value = k.scalar(expr, Scalar::U32);
            barrier_if_zero(k, value);
        })
    };
    assert!(steered_by(Expr::Load(at(INPUT, &[index(0)]))).is_empty());
    assert!(steered_by(Expr::UniformLoad(corner(), Vec::new())).is_empty());
    assert!(steered_by(Expr::Load(at(OUTPUT, &[index(0)])))[1].contains("`output`"));
    assert!(steered_by(Expr::Load(corner()))[1].contains("`tile`"));
}

/// Loads a matrix and stores it again.
fn move_matrix(k: &mut Sketch, start: Operand, stride: Operand) {
    let ty = Type::Matrix(Matrix { scalar: Scalar::F32, side: 8, role: MatrixRole::Accumulator });
    let tile = |param| Box::new(Tile { first: at(param, &[start]), stride, row_major: true });
    let value = k.bind(Expr::MatrixLoad(tile(INPUT)), ty);
    k.push(Stmt::MatrixStore { tile: tile(OUTPUT), value });
}

#[test]
fn a_matrix_operation_needs_its_whole_subgroup() {
    let refused = complaints(|k| in_first_lane(k, |k| move_matrix(k, index(0), index(8))));
    assert!(refused[0].contains("not every thread of the subgroup"), "{refused:?}");
    assert!(refused[1].contains("`local_index()`"), "{refused:?}");
    let accepted = complaints(|k| {
        let subgroup = k.scalar(Expr::Thread(ThreadValue::SubgroupIndex), Scalar::Usize);
        let is_early = k.with(Lt, subgroup, 2);
        k.when(is_early, |k| move_matrix(k, subgroup, index(8)));
    });
    assert_eq!(accepted, [""; 0]);
}

#[test]
fn a_subgroup_must_agree_on_the_start_and_the_stride_of_a_matrix() {
    for is_stride in [false, true] {
        let with = |op: SubgroupOp| {
            complaints(|k| {
                let (value, span) = (k.lane(), proc_macro2::Span::call_site());
                let value = k.scalar(Expr::Cast(value), Scalar::U32);
                let value = k.scalar(Expr::Subgroup { op, value, lane: None, span }, Scalar::U32);
                let value = k.scalar(Expr::Cast(value), Scalar::Usize);
                let [start, stride] = if is_stride { [index(0), value] } else { [value, index(8)] };
                move_matrix(k, start, stride);
            })
        };
        assert!(with(SubgroupOp::InclusiveAdd)[0].contains("the same matrices, start and stride"));
        assert_eq!(with(SubgroupOp::BroadcastFirst), [""; 0]);
    }
}
