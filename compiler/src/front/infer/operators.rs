//! Infers operators: built in between primitives, and a call of a trait's method otherwise.

use super::Inference;
use super::goal::{Goal, Operation, Operator, Outcome, TraitGoal};
use super::table::VarKind;
use crate::front::ast::*;
use crate::front::context::Referent;
use crate::front::ty::{Instance, Ty};
use crate::ir::{BinaryOp, Scalar};

impl Operator {
    fn is_comparison(self) -> bool {
        matches!(self, Self::Binary(op) if op.is_comparison())
    }

    /// The trait and its method.
    fn names(self) -> (String, String) {
        let (op, assigning) = match self {
            Self::Unary(op) => return (format!("{op:?}"), format!("{op:?}").to_lowercase()),
            Self::Binary(op) => (op, false),
            Self::Assigning(op) => (op, true),
        };
        let name = match op {
            BinaryOp::And | BinaryOp::Or | BinaryOp::Xor => format!("Bit{op:?}"),
            _ => format!("{op:?}"),
        };
        let method = name.to_lowercase();
        match op {
            BinaryOp::Eq | BinaryOp::Ne => ("PartialEq".into(), method),
            _ if op.is_comparison() => ("PartialOrd".into(), method),
            _ if assigning => (name + "Assign", method + "_assign"),
            _ => (name, method),
        }
    }
}

impl Inference<'_> {
    pub(super) fn operator(&mut self, expr: &Expr, operator: Operator, operands: &[&Expr]) -> Ty {
        let mut types = Vec::new();
        for operand in operands {
            let ty = self.infer(operand, None);
            types.push(if ty == Ty::Never { self.fresh() } else { ty });
        }
        let result = match operator {
            Operator::Assigning(_) => Ty::unit(),
            _ if operator.is_comparison() => Ty::BOOL,
            _ => self.fresh(),
        };
        let operation =
            Operation { node: expr.id, operator, operands: types, result: result.clone() };
        self.pursue(Goal::Operates(operation), expr.span);
        result
    }

    /// The operand types without the references that the operator sees through.
    fn seen_through(&self, operation: &Operation) -> Vec<Ty> {
        let mut operands = operation.operands.clone();
        if operation.operator.is_comparison() {
            while let (Ty::Ref(_, a), Ty::Ref(_, b)) =
                (self.table.shallow(&operands[0]), self.table.shallow(&operands[1]))
            {
                operands = vec![(*a).clone(), (*b).clone()];
            }
            return operands;
        }
        // std and glam have impls for references too, but whoever else has one may differ in it.
        let is_users = |ty: &Ty| {
            let ty = self.table.resolve(ty);
            let referent = if let Ty::Ref(_, to) = &ty { to } else { &ty };
            matches!(referent, Ty::Adt(DefId::User(_), _) | Ty::Parameter(_))
        };
        if operands.iter().any(is_users) {
            return operands;
        }
        for operand in &mut operands {
            if let Ty::Ref(_, to) = self.table.shallow(operand)
                && matches!(
                    self.table.shallow(&to),
                    Ty::Scalar(_) | Ty::Var(_) | Ty::Adt(DefId::Library(_), _)
                )
            {
                *operand = (*to).clone();
            }
        }
        operands
    }

    fn is_primitive(&self, ty: &Ty) -> bool {
        matches!(self.table.unknown(ty), Some(VarKind::Integer | VarKind::Float))
            || self.table.shallow(ty).as_primitive().is_some()
            || self.table.shallow(ty).is_wide()
    }

    pub(super) fn operate(&mut self, operation: &Operation, span: Span) -> Outcome {
        let Operation { operator, result, .. } = operation;
        let operands = self.seen_through(operation);
        let (left, right) = (&operands[0], &operands[operands.len() - 1]);
        if operands.iter().any(|ty| self.table.shallow(ty) == Ty::Error) {
            self.table.unify(result, &Ty::Error);
            return Outcome::Solved;
        }
        let is_open = |ty| self.table.unknown(ty) == Some(VarKind::Any);
        let is_shift = matches!(
            operator,
            Operator::Binary(BinaryOp::Shl | BinaryOp::Shr)
                | Operator::Assigning(BinaryOp::Shl | BinaryOp::Shr)
        );
        let is_builtin = self.is_primitive(left)
            && (self.is_primitive(right)
                || is_open(right) && (is_shift || operator.is_comparison()));
        if !is_builtin {
            if is_open(left) || is_open(right) && self.is_primitive(left) {
                return Outcome::Undecided;
            }
            self.call_operator(operation, operands, span);
            return Outcome::Solved;
        }
        let is_no_number =
            |ty| self.table.is_generic(ty) || matches!(self.table.shallow(ty), Ty::Ref(..));
        if matches!(operator, Operator::Assigning(_)) && operation.operands.iter().any(is_no_number)
        {
            self.assigning_calls.push(operation.node);
        }
        if !is_shift {
            self.equate(span, left, right);
        }
        if !matches!(operator, Operator::Assigning(_)) && !operator.is_comparison() {
            self.equate(span, result, left);
        }
        Outcome::Solved
    }

    fn call_operator(&mut self, operation: &Operation, operands: Vec<Ty>, span: Span) {
        let (name, method) = operation.operator.names();
        let goal = TraitGoal { of: self.cx.builtin(&name), args: operands };
        self.call_member(operation.node, &goal, &method, span);
        match operation.operator {
            Operator::Assigning(_) => self.push(Goal::Implements(goal), span),
            operator if operator.is_comparison() => self.push(Goal::Implements(goal), span),
            _ => self.push(Goal::Projects(goal, "Output".into(), operation.result.clone()), span),
        }
    }

    pub(super) fn call_member(&mut self, node: NodeId, goal: &TraitGoal, method: &str, span: Span) {
        let members = self.cx.as_trait(goal.of).map_or(&[][..], |it| &it.members);
        if let Some(function) = members.iter().find(|it| *it.name == *method) {
            self.targets.insert(
                node,
                Referent::Item(
                    Instance { function: function.clone(), args: goal.args.clone().into() },
                    span,
                ),
            );
        }
    }

    pub(super) fn index(&mut self, expr: &Expr, base: &Expr, index: &Expr) -> Ty {
        let (indexed, by) = self.indexed(base, index);
        if self.table.unknown(&by) == Some(VarKind::Any) {
            self.solve();
        }
        let indexed = match (indexed, self.table.shallow(&by)) {
            (Ty::Error, _) => return Ty::Error,
            (Ty::Array(element, _) | Ty::Slice(element), Ty::Adt(..)) => Ty::Slice(element),
            (Ty::Array(element, _) | Ty::Slice(element), _) => {
                self.coerce(index, &by, &Ty::Scalar(Scalar::Usize));
                return (*element).clone();
            }
            (other, _) => other,
        };
        let goal = TraitGoal { of: self.cx.builtin("Index"), args: vec![indexed, by] };
        self.call_member(expr.id, &goal, "index", expr.span);
        self.project(goal, &"Output".into(), expr.span)
    }
}
