//! Expands the macros of std that a kernel may use, and the library's own.

use super::exprs::last_span;
use super::names::NO_ALLOCATION;
use super::{Converter, let_statement, make_type};
use crate::front::ast::*;
use crate::ir::{BinaryOp, SiteKind, UnaryOp};
use crate::program::Provenance;
use crate::program::literal_macros::{self, as_written};
use crate::program::macros::{OTHERS_OF_STD, REFUSAL, UNREADABLE};
use crate::program::route::is_from_std;
use quote::ToTokens;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;

impl Converter<'_> {
    pub(super) fn macro_call(&mut self, call: &syn::Macro) -> Expr {
        let span = self.span(last_span(&call.path));
        let kind =
            self.expand(call, span).unwrap_or_else(|error| ExprKind::Refused(error.to_string()));
        self.make(span, kind)
    }

    fn expand(&mut self, call: &syn::Macro, span: Span) -> syn::Result<ExprKind> {
        let written = call.path.segments.last().map(|it| it.ident.to_string()).unwrap_or_default();
        let args = || -> syn::Result<Vec<syn::Expr>> {
            Ok(call
                .parse_body_with(Punctuated::<_, syn::Token![,]>::parse_terminated)?
                .into_iter()
                .collect())
        };
        if !is_from_std(&call.path) {
            return Ok(ExprKind::Refused(self.refusal(call)));
        }
        if let Some(name @ ("assert" | "assert_eq" | "assert_ne")) = written.strip_prefix("debug_")
        {
            return self.debug_assertion(name, &args()?, span);
        }
        let name = &*written;
        let mut report =
            |kind, heading| Ok(ExprKind::Report(kind, self.message(heading, &args()?)?));
        match name {
            "panic" if call.tokens.is_empty() => report(SiteKind::Panic, "explicit panic"),
            "panic" => report(SiteKind::Panic, ""),
            "unreachable" => report(SiteKind::Panic, "internal error: entered unreachable code"),
            "todo" => report(SiteKind::Panic, "not yet implemented"),
            "unimplemented" => report(SiteKind::Panic, "not implemented"),
            "print" | "println" => report(SiteKind::Stdout, ""),
            "eprint" | "eprintln" => report(SiteKind::Stderr, ""),
            "overflow" if span.is_none() => report(SiteKind::Overflow, ""),
            "bad_index" if span.is_none() => report(SiteKind::Bounds, ""),
            "bad_division" if span.is_none() => report(SiteKind::Division, ""),
            "refuse" if span.is_none() => {
                Ok(ExprKind::Unsupported(call.parse_body::<syn::LitStr>()?.value()))
            }
            "assert" | "assert_eq" | "assert_ne" => self.assertion(name, &args()?, span),
            "dbg" => Ok(self.dbg(&args()?, span)),
            "matches" => self.matches(call, span),
            "vec" | "format" => Ok(ExprKind::Refused(NO_ALLOCATION.into())),
            REFUSAL if self.refusal(call).starts_with(UNREADABLE) => {
                let base = make_type(span, TypeKind::Unresolved(self.refusal(call)));
                Ok(ExprKind::Path(Path::of_type(base)))
            }
            _ => Ok(ExprKind::Refused(self.refusal(call))),
        }
    }

    /// Why a call is still there, when linking has expanded all that it could.
    pub(super) fn refusal(&self, call: &syn::Macro) -> String {
        let path: Vec<_> = call.path.segments.iter().map(|it| it.ident.to_string()).collect();
        let name = path.last().map_or("", String::as_str);
        match call.parse_body::<syn::LitStr>() {
            Ok(message) if name == REFUSAL => message.value(),
            _ if literal_macros::NAMES.contains(&name) => format!(
                "a kernel cannot be sure what this `{name}!` gives, and so takes it only in a \
                 message; write out what it gives"
            ),
            _ if OTHERS_OF_STD.split(' ').any(|other| other == name) => {
                format!("a kernel cannot use std's `{name}!`; write out what it gives")
            }
            _ => {
                let advice = match self.provenance(&path, last_span(&call.path)) {
                    Provenance::ThisCrate => "put `#[gpu]` on its `macro_rules!`, or write it out",
                    Provenance::AnotherCrate => "it is another crate's, so write it out",
                    Provenance::Unknown => {
                        "put `#[gpu]` on its `macro_rules!` if that is yours, or write it out"
                    }
                };
                format!("a kernel cannot see what `{name}!` expands to; {advice}")
            }
        }
    }

    /// `heading`, then the formatted `args` if there are any.
    fn message(&mut self, heading: &str, args: &[syn::Expr]) -> syn::Result<Format> {
        let mut format = self.format(args)?;
        let separator = if heading.is_empty() || args.is_empty() { "" } else { ": " };
        format.pieces.insert(0, Piece::Text(format!("{heading}{separator}")));
        Ok(format)
    }

    fn assertion(&mut self, name: &str, args: &[syn::Expr], span: Span) -> syn::Result<ExprKind> {
        let (op, left, right, message) = match (name, args) {
            ("assert", [condition, message @ ..]) => {
                let heading =
                    format!("assertion failed: {}", as_written(condition.to_token_stream()));
                let format =
                    self.message(if message.is_empty() { &heading } else { "" }, message)?;
                let condition = self.child(condition);
                return Ok(self.panic_unless(condition, format, span));
            }
            ("assert_eq", [left, right, message @ ..]) => (BinaryOp::Eq, left, right, message),
            ("assert_ne", [left, right, message @ ..]) => (BinaryOp::Ne, left, right, message),
            _ => {
                return Err(syn::Error::new(
                    proc_macro2::Span::call_site(),
                    "this assertion lacks an argument",
                ));
            }
        };
        let mut format =
            self.message(&format!("assertion `left {} right` failed", op.symbol()), message)?;
        let mut statements = Vec::new();
        let [left, right] = [(" (left: ", left), (", right: ", right)].map(|(label, side)| {
            let (variable, pattern) = self.temporary(span);
            let borrow = ExprKind::Borrow { mutable: false, place: self.child(side) };
            statements.push(let_statement(pattern, self.make(span, borrow)));
            format.push_debug(label.into(), self.make(span, ExprKind::Variable(variable)));
            self.boxed(span, ExprKind::Variable(variable))
        });
        format.pieces.push(Piece::Text(")".into()));
        // std's `assert_ne!` too calls `eq`, and never `ne`.
        let mut condition = self.boxed(span, ExprKind::Binary(BinaryOp::Eq, left, right));
        if op == BinaryOp::Ne {
            condition = self.boxed(span, ExprKind::Unary(UnaryOp::Not, condition));
        }
        let check = self.panic_unless(condition, format, span);
        Ok(ExprKind::Block(statements, Some(self.boxed(span, check))))
    }

    fn debug_assertion(
        &mut self,
        name: &str,
        args: &[syn::Expr],
        span: Span,
    ) -> syn::Result<ExprKind> {
        let check = self.assertion(name, args, span)?;
        // Both builds number their nodes alike, since a review's choices go by those numbers.
        let (condition_id, check_id) = (self.node(), self.node());
        if self.user.is_none_or(|user| user.debug_assertions) {
            return Ok(check);
        }
        // Its arguments still take part in type inference.
        let never = Expr { id: condition_id, span, kind: ExprKind::Literal(Literal::Bool(false)) };
        let check = Expr { id: check_id, span, kind: check };
        Ok(ExprKind::If(Box::new(never), Box::new(check), None))
    }

    fn panic_unless(&mut self, condition: Box<Expr>, format: Format, span: Span) -> ExprKind {
        let failed = self.boxed(span, ExprKind::Unary(UnaryOp::Not, condition));
        ExprKind::If(failed, self.boxed(span, ExprKind::Report(SiteKind::Panic, format)), None)
    }

    fn dbg(&mut self, args: &[syn::Expr], span: Span) -> ExprKind {
        let place =
            span.map(|it| format!("[{}:{}:{}]", it.file(), it.start().line, it.start().column + 1));
        let place = place.unwrap_or_default();
        let (mut statements, mut values) = (Vec::new(), Vec::new());
        for arg in args {
            let (variable, pattern) = self.temporary(span);
            statements.push(let_statement(pattern, self.expr(arg)));
            let mut format = Format { pieces: Vec::new(), args: Vec::new() };
            let label = format!("{place} {} = ", as_written(arg.to_token_stream()));
            format.push_debug(label, self.make(span, ExprKind::Variable(variable)));
            statements
                .push(Stmt::Expr(self.make(span, ExprKind::Report(SiteKind::Stderr, format))));
            values.push(self.make(span, ExprKind::Variable(variable)));
        }
        let value = match values.len() {
            0 => ExprKind::Report(
                SiteKind::Stderr,
                Format { pieces: vec![Piece::Text(place)], args: values },
            ),
            1 => values.remove(0).kind,
            _ => ExprKind::Tuple(values),
        };
        ExprKind::Block(statements, Some(self.boxed(span, value)))
    }

    fn matches(&mut self, call: &syn::Macro, span: Span) -> syn::Result<ExprKind> {
        let (value, pattern, guard) = call.parse_body_with(|input: ParseStream| {
            let value: syn::Expr = input.parse()?;
            input.parse::<syn::Token![,]>()?;
            let pattern = syn::Pat::parse_multi_with_leading_vert(input)?;
            let guard =
                input.parse::<Option<syn::Token![if]>>()?.map(|_| input.parse::<syn::Expr>());
            input.parse::<Option<syn::Token![,]>>()?;
            Ok((value, pattern, guard.transpose()?))
        })?;
        let value = self.child(&value);
        let answer =
            |this: &mut Self, answer| this.make(span, ExprKind::Literal(Literal::Bool(answer)));
        let yes = self.scoped(|this| Arm {
            pattern: this.pattern(&pattern),
            guard: guard.map(|guard| this.expr(&guard)),
            body: answer(this, true),
        });
        let no = Arm {
            pattern: self.make_pattern(span, PatKind::Wild),
            guard: None,
            body: answer(self, false),
        };
        Ok(ExprKind::Match(value, vec![yes, no]))
    }
}

impl Format {
    fn push_debug(&mut self, label: String, value: Expr) {
        self.pieces.push(Piece::Text(label));
        self.pieces.push(Piece::Argument { index: self.args.len(), spec: "?".into() });
        self.args.push(value);
    }
}
