//! What unrolling, splitting and vectorising leave.

use super::sketch::*;
use crate::analysis::query::integer;
use crate::analysis::uniformity;
use crate::ir::{BinaryOp::*, *};
use crate::passes::optimise;
use crate::passes::split::split_locals;

fn loops(module: &Module) -> usize {
    tally(module, |stmt| matches!(stmt, Stmt::For(_) | Stmt::Loop { .. }))
}

/// How many accesses to a parameter are runs, and how many are not.
fn accesses(module: &Module, param: ParamId) -> [usize; 2] {
    [true, false].map(|is_run| {
        tally(module, |stmt| {
            stmt.place().is_some_and(|place| {
                place.root == Root::Param(param)
                    && matches!(place.path.last(), Some(Step::Run { .. })) == is_run
            })
        })
    })
}

#[test]
fn a_halving_while_loop_unrolls() {
    let module = Sketch::kernel(|k| {
        let half = k.local(index(16));
        k.repeat((half, Gt, index(0)), |k, now, _| {
            k.barrier();
            let next = k.with(Div, now, 2);
            k.set(half, next);
        });
    });
    let module = optimise(&module, false).unwrap();
    assert_eq!(visit::size(&module.kernel.body.body), 5);
    assert_eq!(tally(&module, |stmt| matches!(stmt, Stmt::Barrier(_))), 5);
}

#[test]
fn of_three_long_loops_only_the_innermost_unrolls() {
    let module = Sketch::kernel(|k| {
        let seed = k.n();
        let state = k.local(seed);
        let step = |k: &mut Sketch, _, _| {
            let old = k.get(state);
            let scaled = k.with(Mul, old, 1_664_525);
            let new = k.with(Add, scaled, 1_013_904_223);
            k.set(state, new);
        };
        k.count(index(64), |k, _, _| k.count(index(64), |k, _, _| k.count(index(64), step)));
        let state = k.get(state);
        k.write(at(OUTPUT, &[index(0)]), state);
    });
    let module = optimise(&module, false).unwrap();
    assert_eq!(loops(&module), 2);
    assert!(visit::size(&module.kernel.body.body) < 200);
}

#[test]
fn an_array_of_accumulators_becomes_scalars_fed_by_runs() {
    let module = Sketch::kernel(|k| {
        let zeros = k.bind(Expr::Zero, array(Type::Scalar(Scalar::U32), 8));
        let (sums, rows) = (Root::Local(k.local(zeros)), k.n());
        k.count(rows, |k, row, _| {
            let row = k.with(Rem, row, 4);
            k.count(index(8), |k, j, _| {
                let (old, term) = (k.read(place(sums, &[j])), k.read(at(TILE, &[row, j])));
                let new = k.binary(Add, old, term);
                k.write(place(sums, &[j]), new);
            });
        });
        k.count(index(8), |k, j, _| {
            let sum = k.read(place(sums, &[j]));
            k.write(at(TILE, &[index(0), j]), sum);
        });
    });
    let module = optimise(&module, false).unwrap();
    assert_eq!((loops(&module), accesses(&module, TILE)), (1, [4, 0]));
    assert_eq!(
        tally(&module, |stmt| stmt
            .place()
            .is_some_and(|place| matches!(place.root, Root::Local(_)) && !place.path.is_empty())),
        0
    );
    assert_eq!(
        tally(&module, |stmt| matches!(stmt, Stmt::If { .. } | Stmt::Let(_, Expr::Math(..)))),
        0
    );
}

/// Copies `input[i]`, or zero past its end, to `output[i]` for four `i` from `stride * row`.
fn copy_four(stride: u32, row: fn(&mut Sketch) -> Operand) -> Module {
    let module = Sketch::kernel(|k| {
        let row = row(k);
        let base = k.with(Mul, row, stride);
        k.count(index(4), |k, j, _| {
            let (i, len) = (k.binary(Add, base, j), k.len(INPUT));
            let (value, inside) = (k.local(integer(Scalar::U32, 0)), k.binary(Lt, i, len));
            k.when(inside, |k| {
                let loaded = k.read(at(INPUT, &[i]));
                k.set(value, loaded);
            });
            let (value, len) = (k.get(value), k.len(OUTPUT));
            let inside = k.binary(Lt, i, len);
            k.when(inside, |k| k.write(at(OUTPUT, &[i]), value));
        });
    });
    optimise(&module, false).unwrap()
}

#[test]
fn accesses_under_their_own_bounds_tests_form_runs() {
    let module = copy_four(4, Sketch::n);
    assert_eq!(accesses(&module, INPUT), [1, 0]);
    assert_eq!(accesses(&module, OUTPUT), [1, 3], "the three are for the slice's end");
}

#[test]
fn runs_are_as_wide_as_the_alignment_allows() {
    assert_eq!(accesses(&copy_four(6, Sketch::lane), INPUT), [2, 0]);
    assert_eq!(accesses(&copy_four(5, Sketch::lane), INPUT), [0, 4]);
}

#[test]
fn a_parameter_that_would_align_a_run_gets_a_second_body() {
    let bodies = |module| {
        tally(&module, |stmt| matches!(stmt, Stmt::Let(_, Expr::Settled(Settlement::Round(N), _))))
    };
    assert_eq!([4, 5].map(|stride| bodies(copy_four(stride, Sketch::n))), [0, 1]);
    assert_eq!(accesses(&copy_four(5, Sketch::n), INPUT), [1, 4]);
}

#[test]
fn no_access_crosses_a_barrier() {
    let module = Sketch::kernel(|k| {
        k.count(index(4), |k, j, _| {
            let value = k.read(at(TILE, &[index(0), j]));
            k.write(at(OUTPUT, &[j]), value);
            k.barrier();
        });
    });
    let module = optimise(&module, false).unwrap();
    assert_eq!([accesses(&module, TILE), accesses(&module, OUTPUT)], [[0, 4]; 2]);
}

#[test]
fn a_load_is_repeated_only_after_its_memory_may_have_changed() {
    let loads = |between: fn(&mut Sketch)| {
        let module = Sketch::kernel(|k| {
            let corner = || at(TILE, &[index(0), index(0)]);
            let first = k.read(corner());
            between(k);
            let second = k.read(corner());
            let sum = k.binary(Add, first, second);
            k.write(at(OUTPUT, &[index(0)]), sum);
        });
        tally(&optimise(&module, false).unwrap(), |stmt| {
            matches!(stmt, Stmt::Let(_, Expr::Load(_)))
        })
    };
    assert_eq!(loads(|k| k.write(at(OUTPUT, &[index(9)]), index(0))), 1);
    assert_eq!(loads(|k| k.write(at(TILE, &[index(0), index(0)]), index(0))), 2);
    assert_eq!(loads(Sketch::barrier), 2);
}

#[test]
fn a_fault_ends_every_loop_and_keeps_no_thread_from_a_barrier() {
    let module = Sketch::kernel(|k| {
        let n = k.n();
        let holds = k.with(Lt, n, 1000);
        k.check(holds, Vec::new());
        let size = k.local(index(1));
        k.repeat((size, Lt, n), |k, now, _| {
            let doubled = k.with(Mul, now, 2);
            k.set(size, doubled);
        });
        let size = k.get(size);
        let size = k.with(And, size, u32::MAX);
        k.count(size, |k, _, _| k.barrier());
        k.count(n, |k, i, _| k.write(at(OUTPUT, &[i]), i));
    });
    let exits = |checked| {
        let module = optimise(&module, checked).unwrap();
        assert!(uniformity::check(&module).is_ok());
        tally(&module, |stmt| matches!(stmt, Stmt::Let(_, Expr::HasFaulted)))
    };
    assert_eq!([exits(true), exits(false)], [3, 0]);
}

#[test]
fn rows_of_narrow_scalars_stay_packed_unless_one_is_indexed() {
    let row = array(Type::Scalar(Scalar::F16), 8);
    let locals_after = |path: &[Operand]| {
        let mut module = Sketch::kernel(|k| {
            let zeros = k.bind(Expr::Zero, array(row.clone(), 2));
            let rows = Root::Local(k.local(zeros));
            k.read(place(rows, path));
        });
        split_locals(&mut module.kernel.body);
        module.kernel.body.locals.drain(1..).map(|local| local.ty).collect::<Vec<_>>()
    };
    assert_eq!(locals_after(&[index(1)]), vec![row.clone(); 2]);
    assert_eq!(locals_after(&[index(1), index(3)]), vec![Type::Scalar(Scalar::F16); 16]);
}

#[test]
fn a_prefetch_loses_its_test_unless_the_last_one_is_read() {
    let branches = |is_read_after: bool| {
        let module = Sketch::kernel(|k| {
            let (ahead, n) = (k.local(integer(Scalar::U32, 0)), k.n());
            let publish = |k: &mut Sketch| {
                let value = k.get(ahead);
                k.write(at(TILE, &[index(0), index(0)]), value);
            };
            k.count(n, |k, i, _| {
                publish(k);
                k.barrier();
                let next = k.with(Add, i, 1);
                let goes_on = k.binary(Lt, next, n);
                k.when(goes_on, |k| {
                    let value = k.read(at(INPUT, &[next]));
                    k.set(ahead, value);
                });
            });
            if is_read_after {
                publish(k);
            }
        });
        tally(&optimise(&module, false).unwrap(), |stmt| matches!(stmt, Stmt::If { .. }))
    };
    assert_eq!([false, true].map(branches), [0, 1]);
}
