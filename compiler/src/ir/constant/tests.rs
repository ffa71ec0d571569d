//! Constants are compared with rustc's in `tests/language`. Here are the short cuts and the limits.

use super::*;
use crate::ir::{Expr, Label, Operand, Scalar, Stmt, ValueId, Variable, fold};
use proc_macro2::Span;

fn value_of(expr: Expr, ty: Type) -> Result<Constant, Stop> {
    let result = Some(Operand::Value(ValueId(0)));
    let function = Function {
        result: Some(ty.clone()),
        values: vec![Variable { name: None, ty }],
        body: vec![Stmt::Let(ValueId(0), expr), Stmt::Return(result)],
        ..Function::default()
    };
    evaluate(&function, &[], &[])
}

#[test]
fn the_short_cuts_agree_with_the_folder() {
    use BinaryOp::*;
    let integers = || Scalar::ALL.into_iter().filter(|scalar| scalar.is_integer());
    let agrees = |expr: Expr, expected: Option<Literal>| {
        let expected = expected.unwrap();
        let found = value_of(expr.clone(), Type::Scalar(expected.scalar));
        assert_eq!(found, Ok(Constant::Scalar(expected)), "{expr:?}");
    };
    for scalar in integers() {
        let top = 1 << (scalar.bits() - 1);
        let edges = [0, 1, 3, 70, top - 1, top, -1].map(|value| Literal::integer(scalar, value));
        for (a, b) in edges.into_iter().flat_map(|a| edges.map(|b| (a, b))) {
            for op in [Add, Sub, Mul, Div, Rem, And, Or, Xor, Shl, Shr, Eq, Ne, Lt, Le, Gt, Ge] {
                let is_shift = matches!(op, Shl | Shr);
                let b = if is_shift { Literal::integer(Scalar::U32, b.bits.into()) } else { b };
                let [x, y] = [a, b].map(Operand::Literal);
                agrees(Expr::Binary(op, x, y), fold::binary(op, a, b));
                if matches!(op, Add | Sub | Mul) {
                    agrees(Expr::Overflows(op, x, y), fold::overflows(op, a, b));
                }
            }
            integers().for_each(|to| agrees(Expr::Cast(Operand::Literal(a)), fold::cast(a, to)));
        }
    }
}

#[test]
fn time_and_memory_are_bounded() {
    let array = |element, len| Type::Array(Rc::new(element), len);
    let word = Type::Scalar(Scalar::U32);
    assert_eq!(value_of(Expr::Zero, array(word.clone(), u32::MAX)), Err(Stop::TooCostly));
    let many_empty = array(array(word.clone(), 0), u32::MAX);
    assert_eq!(value_of(Expr::Zero, many_empty), Err(Stop::TooCostly));

    let fill = Stmt::Let(ValueId(0), Expr::Repeat(Operand::Literal(Literal::bool(true))));
    let endless = Function {
        result: Some(word),
        values: vec![Variable { name: None, ty: array(Type::Scalar(Scalar::Bool), 10_000) }],
        body: vec![Stmt::Loop { label: Label(0), body: vec![fill], span: Span::call_site() }],
        ..Function::default()
    };
    assert_eq!(evaluate(&endless, &[], &[]), Err(Stop::TooCostly));
}
