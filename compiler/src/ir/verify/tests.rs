//! One malformed module for each rule, which the verifier must refuse for that rule.

use super::Form::{self, Guarded, Lowered};
use crate::ir::Scalar::{Bool, F16, F32, I32, U8, U32, U64};
use crate::ir::{BinaryOp::*, *};
use crate::passes::tests::sketch::*;
use proc_macro2::Span;

#[track_caller]
fn assert_breaks(rule: &str, module: &Module, form: Form) {
    let error = super::module(module, form).expect_err(rule);
    assert!(error.lines().next().unwrap().contains(rule), "expected {rule:?}: {error}");
}

#[track_caller]
fn refused(rule: &str, write: impl FnOnce(&mut Sketch)) {
    assert_breaks(rule, &Sketch::kernel(write), Lowered);
}

fn literal(scalar: Scalar, value: i128) -> Operand {
    Operand::Literal(Literal::integer(scalar, value))
}

fn word(value: i128) -> Operand {
    literal(U32, value)
}

fn matrix(role: MatrixRole) -> Type {
    Type::Matrix(Matrix { scalar: F32, side: 8, role })
}

/// A module whose kernel does `write`, and whose one helper takes a `u32` and does `helper`.
fn with_helper(helper: impl FnOnce(&mut Sketch), write: impl FnOnce(&mut Sketch)) -> Module {
    let mut callee = Sketch::default();
    callee.function.params = vec![callee.declare(U32)];
    helper(&mut callee);
    Module { functions: vec![callee.function], ..Sketch::kernel(write) }
}

#[test]
fn each_expression_takes_and_gives_its_own_types() {
    let (float, flag, span) = (literal(F32, 0), literal(Bool, 1), Span::call_site());
    let subgroup = |op, value, lane| Expr::Subgroup { op, value, lane, span };
    let select = |condition, then, otherwise| Expr::Select { condition, then, otherwise };
    let too_wide = Operand::Literal(Literal { scalar: U8, bits: 256 });
    let load = Expr::Atomic { place: at(OUTPUT, &[index(0)]), op: AtomicOp::Load };
    for (expr, scalar, rule) in [
        (Expr::Binary(Add, word(1), word(2)), I32, "it gives u32, not i32"),
        (Expr::Binary(Lt, word(1), word(2)), U32, "it gives bool, not u32"),
        (Expr::Binary(Add, word(1), float), U32, "expected u32, found f32"),
        (Expr::Binary(Shl, literal(U64, 1), literal(U64, 1)), U64, "expected u32, found u64"),
        (Expr::Binary(Rem, float, float), F32, "does not take f32"),
        (Expr::Binary(Add, flag, flag), Bool, "does not take bool"),
        (Expr::Binary(Eq, literal(F16, 0), literal(F16, 0)), Bool, "does not take f16"),
        (Expr::Unary(UnaryOp::Not, float), F32, "does not take f32"),
        (Expr::Unary(UnaryOp::Neg, flag), Bool, "does not take bool"),
        (Expr::Unary(UnaryOp::Not, too_wide), U8, "bits beyond its width"),
        (Expr::Overflows(Div, word(1), word(1)), Bool, "only a sum"),
        (Expr::Overflows(Add, float, float), Bool, "does not take f32"),
        (Expr::Cast(word(1)), Bool, "u32 does not convert to bool"),
        (Expr::Cast(word(1)), F16, "u32 does not convert to f16"),
        (Expr::Bitcast(word(1)), U64, "the widths differ"),
        (Expr::Math(MathFn::Min, vec![word(1)]), U32, "takes 2 arguments"),
        (Expr::Math(MathFn::Sqrt, vec![word(1)]), U32, "does not take u32"),
        (select(word(1), word(1), word(2)), U32, "expected bool, found u32"),
        (select(flag, word(1), float), U32, "expected u32, found f32"),
        (Expr::Repeat(word(1)), U32, "it gives an array"),
        (Expr::Extract(word(1), 0), U32, "u32 has no part 0"),
        (Expr::Len(TILE), U32, "no slice"),
        (Expr::Param(INPUT), U32, "the parameter is memory"),
        (Expr::Param(ParamId(9)), U32, "no such parameter"),
        (Expr::Thread(ThreadValue::GlobalId(3)), U32, "no such axis"),
        (Expr::HasFaulted, Bool, "only the passes make"),
        (Expr::Settled(Settlement::Round(N), flag), Bool, "only the passes make"),
        (load, U32, "u32 has no atomic operations"),
        (Expr::UniformLoad(at(INPUT, &[index(0)]), vec![]), U32, "not in shared memory"),
        (subgroup(SubgroupOp::Xor, float, None), F32, "does not take f32"),
        (subgroup(SubgroupOp::Shuffle, float, None), F32, "the shuffles take a lane"),
        (subgroup(SubgroupOp::Ballot, flag, None), U32, "it gives [u32; 4]"),
    ] {
        refused(rule, |sketch| _ = sketch.scalar(expr, scalar));
    }
}

#[test]
fn composites_have_their_parts() {
    let pair = || array(Type::Scalar(U32), 2);
    refused("has not 1 parts", |s| _ = s.bind(Expr::Construct(vec![word(1)]), pair()));
    refused("found u8", |s| _ = s.bind(Expr::Construct(vec![word(1), literal(U8, 1)]), pair()));
    refused("[u32; 2] has no part 2", |s| {
        let whole = s.bind(Expr::Zero, pair());
        s.scalar(Expr::Extract(whole, 2), U32);
    });
    refused("holds an atomic", |s| _ = s.bind(Expr::Zero, Type::Atomic(U32)));
}

#[test]
fn matrices_fit_each_other_and_their_memory() {
    refused("do not fit together", |s| {
        let (a, span) = (s.bind(Expr::Zero, matrix(MatrixRole::Left)), Span::call_site());
        s.bind(Expr::MatrixMulAdd { a, b: a, c: a, span }, matrix(MatrixRole::Left));
    });
    refused("cannot lie in elements of u32", |s| {
        let tile = Tile { first: at(INPUT, &[index(0)]), stride: index(8), row_major: true };
        s.bind(Expr::MatrixLoad(Box::new(tile)), matrix(MatrixRole::Left));
    });
}

#[test]
fn a_value_is_assigned_once_and_seen_only_after_that_in_its_block() {
    let output = || at(OUTPUT, &[index(0)]);
    refused("%0 is assigned twice", |s| {
        s.lane();
        s.push(s.function.body[0].clone());
    });
    refused("%0 is not yet assigned", |s| {
        let value = s.declare(U32);
        s.push(Stmt::Let(value, Expr::Unary(UnaryOp::Not, Operand::Value(value))));
    });
    refused("%7 does not exist", |s| s.write(output(), Operand::Value(ValueId(7))));
    refused("%0 is used outside its block", |s| {
        s.when(literal(Bool, 1), |s| _ = s.lane());
        s.write(output(), Operand::Value(ValueId(0)));
    });
    refused("%0 is used outside its block", |s| {
        s.count(index(4), |_, _, _| {});
        s.write(output(), Operand::Value(ValueId(0)));
    });
}

#[test]
fn jumps_lead_to_labels_round_them() {
    let scope = |body| Stmt::Scope { label: Label(1), body };
    refused("no scope or loop round it", |s| {
        s.push(scope(vec![]));
        s.push(Stmt::Break(Label(1)));
    });
    refused("no loop round it", |s| s.push(scope(vec![Stmt::Continue(Label(1))])));
    refused("not unique", |s| (0..2).for_each(|_| s.push(scope(vec![]))));
    refused("has no result", |s| s.push(Stmt::Return(Some(word(1)))));
    refused("expected bool, found u32", |s| s.when(word(1), |_| {}));
    refused("found u8", |s| s.count(literal(U8, 4), |_, _, _| {}));
    refused("the step is less than 1", |s| {
        s.count(index(4), |_, _, _| {});
        let Some(Stmt::For(header)) = s.function.body.last_mut() else { unreachable!() };
        header.step = Operand::Literal(Literal { bits: 0, ..header.step.as_literal().unwrap() });
    });
}

#[test]
fn a_place_follows_its_root_s_type_and_access() {
    let stepping = |param, path| Place { path, ..at(param, &[]) };
    let run = Step::Run { index: index(0), count: 4 };
    for (place, rule) in [
        (at(INPUT, &[index(0)]), "cannot be written"),
        (at(OUTPUT, &[]), "only by its elements"),
        (at(OUTPUT, &[literal(I32, 0)]), "found i32"),
        (at(OUTPUT, &[index(0), index(0)]), "u32 is no array"),
        (at(TILE, &[index(0)]), "expected [u32; 8], found u32"),
        (at(N, &[]), "no memory"),
        (stepping(TILE, vec![Step::Field(0)]), "is no struct"),
        (stepping(OUTPUT, vec![run]), "only the passes make a run"),
        (place(Root::Local(LocalId(0)), &[]), "no such local"),
        (place(Root::Table(TableId(0)), &[]), "no such table"),
    ] {
        refused(rule, |s| s.push(Stmt::Store { place, value: word(1) }));
    }
}

#[test]
fn a_helper_has_only_plain_values_and_earlier_helpers() {
    let call = |args| Stmt::Call { function: FunctionId(0), args };
    let helper = |rule, write: &dyn Fn(&mut Sketch)| {
        assert_breaks(rule, &with_helper(write, |_| {}), Lowered);
    };
    helper("a helper holds a barrier", &Sketch::barrier);
    helper("a helper holds a parameter", &|s| _ = s.n());
    helper("a helper holds a parameter", &|s| _ = s.read(at(INPUT, &[index(0)])));
    helper("a helper holds a matrix", &|s| _ = s.bind(Expr::Zero, matrix(MatrixRole::Left)));
    helper("no such helper precedes", &|s| s.push(call(vec![word(1)])));
    helper("must return u32", &|s| {
        s.function.result = Some(Type::Scalar(U32));
        s.push(Stmt::Return(None));
    });
    for (args, rule) in [(vec![], "takes 1 arguments"), (vec![literal(U8, 1)], "found u8")] {
        assert_breaks(rule, &with_helper(|_| {}, |s| s.push(call(args))), Lowered);
    }
}

#[test]
fn the_interface_tables_and_sites_are_checked() {
    let changed = |rule, change: fn(&mut Module)| {
        let mut module = Sketch::kernel(|s| s.check(literal(Bool, 1), vec![word(1)]));
        assert_eq!(super::module(&module, Lowered), Ok(()));
        change(&mut module);
        assert_breaks(rule, &module, Lowered);
    };
    changed("no such site", |it| it.sites.clear());
    changed("takes 0 operands", |it| it.sites[0].operands.clear());
    changed("expected f32", |it| it.sites[0].operands[0] = F32);
    changed("wrong kind", |it| it.sites[0].kind = SiteKind::Stdout);
    changed("has a signature", |it| it.kernel.body.result = Some(Type::Scalar(U32)));
    changed("cannot be Atomic<u32>", |it| it.kernel.params[0].ty = Type::Atomic(U32));
    changed("no side of a workgroup", |it| it.kernel.workgroup[1] = Extent::Spec(N));
    changed("table T is no [u32; 2]", |it| {
        let (ty, value) = (array(Type::Scalar(U32), 2), Constant::from_iter([]));
        it.tables.push(Table { name: "T".into(), ty, value });
    });
}

#[test]
fn what_the_front_end_may_write_the_passes_may_not_leave() {
    let left = |rule, write: &dyn Fn(&mut Sketch, Operand)| {
        let module = Sketch::kernel(|s| {
            let loaded = s.read(at(INPUT, &[word(0)]));
            write(s, loaded);
        });
        assert_eq!(super::module(&module, Lowered), Ok(()));
        assert_breaks(rule, &module, Guarded);
    };
    left("the divisor is zero", &|s, x| _ = s.binary(Rem, x, word(0)));
    left("the shift is as long", &|s, x| _ = s.binary(Shl, x, word(32)));
    left("all its operands are literals", &|s, _| _ = s.binary(Add, word(1), word(2)));
    left("out of range", &|s, _| _ = s.read(at(TILE, &[word(4), word(0)])));
    left("statements follow a jump", &|s, _| (0..2).for_each(|_| s.push(Stmt::Return(None))));
    left("a window is left", &|s, _| {
        let window = Some(Window { start: index(0), len: index(1) });
        s.read(Place { path: vec![Step::Element { index: word(0), window }], ..at(INPUT, &[]) });
    });
}

#[test]
fn a_message_quotes_the_statement_and_its_function() {
    let mut module = Sketch::kernel(|s| {
        let local = s.local(word(7));
        s.when(literal(Bool, 1), |s| {
            let value = s.get(local);
            s.push(Stmt::Store { place: at(TILE, &[]), value });
        });
    });
    module.kernel.body.name = "fill".into();
    module.kernel.body.locals[0].name = Some("sum".into());
    let expected = "\
expected [[u32; 8]; 4], found u32, at `store @tile = %0`
fill() {
    local $0.sum: u32
    store $0.sum = 7_u32
    if true {
        %0: u32 = load $0.sum
        store @tile = %0
    }
}
";
    assert_eq!(super::module(&module, Lowered), Err(expected.to_owned()));
}
