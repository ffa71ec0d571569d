//! What the passes promise the writer, as far as one statement shows it. `places` checks indices.
//!
//! That a computed index or divisor is safe takes a proof; the passes' own tests run the IR for that.

use super::{Verdict, Verifier, require};
use crate::ir::{BinaryOp, Expr, Operand, Scalar, Stmt};

impl Verifier<'_> {
    pub(super) fn guarded(&self, stmt: &Stmt) -> Verdict {
        let Stmt::Let(value, expr) = stmt else { return Ok(()) };
        let scalar = self.function.scalar_of(Operand::Value(*value));
        require!(!scalar.is_some_and(Scalar::is_pointer_sized), "a pointer-sized value is left");
        if is_foldable(expr) {
            let mut has_value = false;
            expr.for_each_operand(&mut |operand| has_value |= operand.as_value().is_some());
            require!(has_value, "all its operands are literals");
        }
        if let Expr::Binary(op, a, Operand::Literal(b)) = *expr
            && b.scalar.is_integer()
        {
            let (number, width) = (b.to_integer(), self.scalar(a)?.bits());
            let divides = matches!(op, BinaryOp::Div | BinaryOp::Rem);
            require!(!divides || number != 0, "the divisor is zero");
            let shifts = matches!(op, BinaryOp::Shl | BinaryOp::Shr);
            require!(!shifts || number < width.into(), "the shift is as long as its type");
        }
        Ok(())
    }
}

/// On literals, WGSL would evaluate it when the shader is created, and by rules of its own.
fn is_foldable(expr: &Expr) -> bool {
    match expr {
        // Its purpose is to keep a literal from the driver.
        Expr::Math(crate::ir::MathFn::Fence(_), _) => false,
        Expr::Unary(..)
        | Expr::Binary(..)
        | Expr::Overflows(..)
        | Expr::Cast(_)
        | Expr::Bitcast(_)
        | Expr::Math(..)
        | Expr::Select { .. } => true,
        Expr::Zero
        | Expr::Construct(_)
        | Expr::Repeat(_)
        | Expr::Extract(..)
        | Expr::Load(_)
        | Expr::Len(_)
        | Expr::Param(_)
        | Expr::Thread(_)
        | Expr::HasFaulted
        | Expr::Settled(..)
        | Expr::Call { .. }
        | Expr::Atomic { .. }
        | Expr::UniformLoad(..)
        | Expr::Subgroup { .. }
        | Expr::TextureLoad(_)
        | Expr::MatrixLoad(_)
        | Expr::MatrixMulAdd { .. } => false,
    }
}
