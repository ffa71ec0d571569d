//! Converts the expressions that compute or name a value.

use super::{Converter, let_statement, make_type, member_name, name_of};
use crate::front::ast::*;
use crate::front::limits;
use crate::ir::{BinaryOp, Scalar, UnaryOp};
use crate::program::Namespace;
use crate::program::route::is_capitalised;
use proc_macro2::Span as TokenSpan;
use syn::spanned::Spanned;

pub const NO_UNSAFE: &str =
    "a kernel is safe Rust; remove `unsafe`, since proved indices cost nothing anyway";
pub const NO_ASYNC: &str = "a kernel cannot be `async`; `barrier()` is its only way to wait";

impl Converter<'_> {
    pub(super) fn expr(&mut self, mut expr: &syn::Expr) -> Expr {
        while let syn::Expr::Group(syn::ExprGroup { expr: inner, .. })
        | syn::Expr::Paren(syn::ExprParen { expr: inner, .. }) = expr
        {
            expr = inner;
        }
        if self.depth >= limits::NESTING {
            let why = format!(
                "this is nested more than {} deep; give some of its parts names with `let`",
                limits::NESTING
            );
            return self.make(self.span(TokenSpan::call_site()), ExprKind::Refused(why));
        }
        self.depth += 1;
        let converted = match expr {
            syn::Expr::Macro(it) => self.macro_call(&it.mac),
            _ => {
                let (span, kind) = self.operation(expr);
                self.make(self.span(span), kind)
            }
        };
        self.depth -= 1;
        converted
    }

    pub(super) fn child(&mut self, expr: &syn::Expr) -> Box<Expr> {
        Box::new(self.expr(expr))
    }

    pub(super) fn exprs<'t>(
        &mut self,
        exprs: impl IntoIterator<Item = &'t syn::Expr>,
    ) -> Vec<Expr> {
        exprs.into_iter().map(|expr| self.expr(expr)).collect()
    }

    fn operation(&mut self, expr: &syn::Expr) -> (TokenSpan, ExprKind) {
        match expr {
            syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::ByteStr(it), .. }) => {
                (it.span(), self.byte_string(it))
            }
            syn::Expr::Lit(it) => (it.lit.span(), literal(&it.lit)),
            syn::Expr::Path(it) => {
                (last_span(&it.path), self.value_path(it.qself.as_ref(), &it.path))
            }
            syn::Expr::Tuple(it) => {
                (it.paren_token.span.join(), ExprKind::Tuple(self.exprs(&it.elems)))
            }
            syn::Expr::Array(it) => {
                (it.bracket_token.span.join(), ExprKind::Array(self.exprs(&it.elems)))
            }
            syn::Expr::Repeat(it) => (
                it.bracket_token.span.join(),
                ExprKind::Repeat(self.child(&it.expr), self.constant(&it.len)),
            ),
            syn::Expr::Struct(it) => (last_span(&it.path), self.struct_literal(it)),
            syn::Expr::Range(it) => (it.limits.span(), self.range(it)),
            syn::Expr::Field(it) => {
                (it.member.span(), ExprKind::Field(self.child(&it.base), member_name(&it.member)))
            }
            syn::Expr::Index(it) => (
                it.bracket_token.span.join(),
                ExprKind::Index(self.child(&it.expr), self.child(&it.index)),
            ),
            syn::Expr::Reference(it) => (
                it.and_token.span,
                ExprKind::Borrow { mutable: it.mutability.is_some(), place: self.child(&it.expr) },
            ),
            syn::Expr::Unary(it) => (it.op.span(), self.unary(it)),
            syn::Expr::Binary(it) => (it.op.span(), self.binary(it)),
            syn::Expr::Cast(it) => {
                (it.as_token.span, ExprKind::Cast(self.child(&it.expr), self.ty(&it.ty)))
            }
            syn::Expr::Assign(it) => (it.eq_token.span, self.assignment(it)),
            syn::Expr::Call(it) => {
                let mut callee = self.child(&it.func);
                if let ExprKind::Path(Path { base, .. }) = &mut callee.kind
                    && let TypeKind::Unresolved(why) = &*base.kind
                {
                    base.kind = TypeKind::Refused(why.clone()).into();
                }
                let span = callee.span.unwrap_or_else(|| it.paren_token.span.join());
                (span, ExprKind::Call(callee, self.exprs(&it.args)))
            }
            syn::Expr::MethodCall(it) => (it.method.span(), self.method_call(it)),
            _ => self.control(expr),
        }
    }

    /// A reference to an array of its bytes.
    fn byte_string(&mut self, text: &syn::LitByteStr) -> ExprKind {
        let span = self.span(text.span());
        let byte = |byte: u8| ExprKind::Literal(Literal::Integer(byte.into(), Some(Scalar::U8)));
        let array = match &text.value()[..] {
            [] => ExprKind::Repeat(self.boxed(span, byte(0)), make_type(span, TypeKind::Number(0))),
            bytes => ExprKind::Array(bytes.iter().map(|&it| self.make(span, byte(it))).collect()),
        };
        ExprKind::Borrow { mutable: false, place: self.boxed(span, array) }
    }

    pub(super) fn value_path(&mut self, qself: Option<&syn::QSelf>, path: &syn::Path) -> ExprKind {
        if let (None, Some(ident)) = (qself, path.get_ident())
            && let Some(variable) = self.variable(&name_of(ident), ident.span())
        {
            return ExprKind::Variable(variable);
        }
        let mut converted = self.path(qself, path, Namespace::Value);
        // Unless it is called, such a name is far more often a typo than an unmarked item.
        if let (Some(name), TypeKind::Refused(why)) = (path.get_ident(), &*converted.base.kind)
            && !is_capitalised(name)
        {
            converted.base.kind = TypeKind::Unresolved(why.clone()).into();
        }
        ExprKind::Path(converted)
    }

    fn method_call(&mut self, call: &syn::ExprMethodCall) -> ExprKind {
        let generics = call.turbofish.as_ref().map(|list| self.argument_list(&list.args));
        let args = self.exprs(std::iter::once(&*call.receiver).chain(&call.args));
        ExprKind::MethodCall {
            name: name_of(&call.method),
            generics: generics.unwrap_or_default(),
            args,
        }
    }

    fn struct_literal(&mut self, literal: &syn::ExprStruct) -> ExprKind {
        let path = self.path(literal.qself.as_ref(), &literal.path, Namespace::Type);
        let fields = literal
            .fields
            .iter()
            .map(|it| (member_name(&it.member), self.expr(&it.expr)))
            .collect();
        ExprKind::Struct(path, fields, literal.rest.as_ref().map(|rest| self.child(rest)))
    }

    fn range(&mut self, range: &syn::ExprRange) -> ExprKind {
        let inclusive = matches!(range.limits, syn::RangeLimits::Closed(_));
        let name = match (range.start.is_some(), range.end.is_some(), inclusive) {
            (true, true, false) => "Range",
            (true, true, true) => "RangeInclusive",
            (true, false, _) => "RangeFrom",
            (false, true, false) => "RangeTo",
            (false, true, true) => "RangeToInclusive",
            (false, false, _) => "RangeFull",
        };
        let ends = [("start", &range.start), ("end", &range.end)].into_iter();
        let mut fields: Vec<_> =
            ends.filter_map(|(name, end)| Some((name.into(), self.expr(end.as_ref()?)))).collect();
        if name == "RangeInclusive" {
            fields.push(("taken".into(), self.make(None, ExprKind::Literal(Literal::Bool(false)))));
        }
        ExprKind::Struct(
            self.library_path(self.span(range.limits.span()), name, None),
            fields,
            None,
        )
    }

    fn unary(&mut self, unary: &syn::ExprUnary) -> ExprKind {
        let operand = self.child(&unary.expr);
        match (unary.op, &operand.kind) {
            (syn::UnOp::Deref(_), _) => ExprKind::Deref(operand),
            (syn::UnOp::Not(_), _) => ExprKind::Unary(UnaryOp::Not, operand),
            // `-128i8` is one literal, and no overflow.
            (_, &ExprKind::Literal(Literal::Integer(value, suffix))) if is_unsigned(value) => {
                ExprKind::Literal(Literal::Integer(value.wrapping_neg(), suffix))
            }
            (_, &ExprKind::Literal(Literal::Wide(value, def))) if is_unsigned(value) => {
                ExprKind::Literal(Literal::Wide(value.wrapping_neg(), def))
            }
            _ => ExprKind::Unary(UnaryOp::Neg, operand),
        }
    }

    fn binary(&mut self, binary: &syn::ExprBinary) -> ExprKind {
        use syn::BinOp as Op;
        let (left, right) = (self.child(&binary.left), self.child(&binary.right));
        let op = match binary.op {
            Op::And(_) => return ExprKind::And(left, right),
            Op::Or(_) => return ExprKind::Or(left, right),
            Op::Add(_) | Op::AddAssign(_) => BinaryOp::Add,
            Op::Sub(_) | Op::SubAssign(_) => BinaryOp::Sub,
            Op::Mul(_) | Op::MulAssign(_) => BinaryOp::Mul,
            Op::Div(_) | Op::DivAssign(_) => BinaryOp::Div,
            Op::Rem(_) | Op::RemAssign(_) => BinaryOp::Rem,
            Op::BitAnd(_) | Op::BitAndAssign(_) => BinaryOp::And,
            Op::BitOr(_) | Op::BitOrAssign(_) => BinaryOp::Or,
            Op::BitXor(_) | Op::BitXorAssign(_) => BinaryOp::Xor,
            Op::Shl(_) | Op::ShlAssign(_) => BinaryOp::Shl,
            Op::Shr(_) | Op::ShrAssign(_) => BinaryOp::Shr,
            Op::Eq(_) => BinaryOp::Eq,
            Op::Ne(_) => BinaryOp::Ne,
            Op::Lt(_) => BinaryOp::Lt,
            Op::Le(_) => BinaryOp::Le,
            Op::Gt(_) => BinaryOp::Gt,
            Op::Ge(_) => BinaryOp::Ge,
            _ => return ExprKind::Refused("a kernel does not have this operator".into()),
        };
        let assigns = matches!(
            binary.op,
            Op::AddAssign(_)
                | Op::SubAssign(_)
                | Op::MulAssign(_)
                | Op::DivAssign(_)
                | Op::RemAssign(_)
                | Op::BitAndAssign(_)
                | Op::BitOrAssign(_)
                | Op::BitXorAssign(_)
                | Op::ShlAssign(_)
                | Op::ShrAssign(_)
        );
        if assigns {
            ExprKind::CompoundAssign(op, left, right)
        } else {
            ExprKind::Binary(op, left, right)
        }
    }

    /// A destructuring assignment binds temporaries, then assigns them from left to right.
    fn assignment(&mut self, assign: &syn::ExprAssign) -> ExprKind {
        use syn::Expr::{Array, Call, Infer, Struct, Tuple};
        if !matches!(*assign.left, Tuple(_) | Array(_) | Struct(_) | Call(_) | Infer(_)) {
            return ExprKind::Assign(self.child(&assign.left), self.child(&assign.right));
        }
        let mut statements = Vec::new();
        let pattern = self.assignee(&assign.left, &mut statements);
        statements.insert(0, let_statement(pattern, self.expr(&assign.right)));
        ExprKind::Block(statements, None)
    }

    fn assignee(&mut self, expr: &syn::Expr, assignments: &mut Vec<Stmt>) -> Pat {
        let span = self.span(expr.span());
        let mut sequence = |this: &mut Self, parts: &syn::punctuated::Punctuated<syn::Expr, _>| {
            let is_rest = |part: &syn::Expr| matches!(part, syn::Expr::Range(_));
            this.sequence(parts, is_rest, |this, part| this.assignee(part, assignments))
        };
        let kind = match expr {
            syn::Expr::Paren(inner) => return self.assignee(&inner.expr, assignments),
            syn::Expr::Infer(_) | syn::Expr::Range(_) => PatKind::Wild,
            syn::Expr::Tuple(it) => PatKind::Tuple(sequence(self, &it.elems)),
            syn::Expr::Array(it) => PatKind::Slice(sequence(self, &it.elems)),
            syn::Expr::Call(it) => match self.expr(&it.func).kind {
                ExprKind::Path(path) => PatKind::Positional(path, sequence(self, &it.args)),
                _ => PatKind::Refused("this cannot be assigned to".into()),
            },
            syn::Expr::Struct(it) => {
                let path = self.path(it.qself.as_ref(), &it.path, Namespace::Type);
                let fields = it
                    .fields
                    .iter()
                    .map(|it| (member_name(&it.member), self.assignee(&it.expr, assignments)));
                PatKind::Struct(path, fields.collect())
            }
            _ => {
                let (variable, pattern) = self.temporary(span);
                let assign = ExprKind::Assign(
                    self.child(expr),
                    self.boxed(span, ExprKind::Variable(variable)),
                );
                assignments.push(Stmt::Expr(self.make(span, assign)));
                return pattern;
            }
        };
        self.make_pattern(span, kind)
    }
}

pub(super) fn last_span(path: &syn::Path) -> TokenSpan {
    path.segments.last().map_or_else(TokenSpan::call_site, |segment| segment.ident.span())
}

/// Whether a literal has yet to take in a minus sign. The digits of `i128::MIN` have wrapped.
fn is_unsigned(value: i128) -> bool {
    value > 0 || value == i128::MIN
}

pub(super) fn literal(literal: &syn::Lit) -> ExprKind {
    let suffix = Scalar::ALL.into_iter().find(|scalar| scalar.name() == literal.suffix());
    let refused = |why: &str| ExprKind::Refused(why.into());
    ExprKind::Literal(match literal {
        _ if suffix.is_none() && !matches!(literal.suffix(), "" | "u128" | "i128") => {
            return refused("a kernel has no numbers of this type; use `f32` or `f64`");
        }
        syn::Lit::Bool(it) => Literal::Bool(it.value),
        syn::Lit::Byte(it) => Literal::Integer(it.value().into(), Some(Scalar::U8)),
        syn::Lit::Int(it) if suffix.is_some_and(Scalar::is_float) => {
            Literal::Float(it.base10_digits().into(), suffix)
        }
        syn::Lit::Int(it) => {
            match (it.base10_parse().map(u128::cast_signed).or(it.base10_parse()), it.suffix()) {
                (Ok(value), "u128") => Literal::Wide(value, DefId::U128),
                (Ok(value), "i128") => Literal::Wide(value, DefId::I128),
                (Ok(value), _) => Literal::Integer(value, suffix),
                (Err(_), _) => {
                    return refused("this number is too large for any type that a GPU has");
                }
            }
        }
        syn::Lit::Float(it) => Literal::Float(it.base10_digits().into(), suffix),
        syn::Lit::Str(it) => Literal::Text(it.value().into()),
        syn::Lit::Char(_) => {
            return refused("a kernel has no `char`; use a byte literal such as `b'a'`");
        }
        _ => return refused("a kernel has no C strings; write a byte string such as `b\"ab\\0\"`"),
    })
}
