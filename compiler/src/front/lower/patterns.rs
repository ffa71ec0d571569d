//! Lowers patterns in two steps: a test that changes nothing, and then the bindings.

use super::Lowerer;
use super::builder::{boolean, index, word};
use super::value::{Place, Value};
use crate::front::ast::*;
use crate::front::context::Referent;
use crate::front::ty::Ty;
use crate::ir::{BinaryOp, Operand, Scalar};

impl Lowerer<'_> {
    /// The place that `patterns` are matched against.
    pub(super) fn scrutinee<'p>(
        &mut self,
        value: &Expr,
        patterns: impl IntoIterator<Item = &'p Pat>,
    ) -> Option<Place> {
        let writable = patterns.into_iter().any(borrows_mutably);
        if self.is_adjusted(value) {
            let value = self.expr(value)?;
            return Some(self.settle(None, value));
        }
        self.place(value, writable)
    }

    /// Makes room for the variables of a `let` that has no value yet.
    pub(super) fn declare(&mut self, pattern: &Pat) -> Option<()> {
        let typed = self.frame.typed.clone();
        for variable in pattern.variables() {
            let place = self.allocate(
                self.name_of(variable).as_deref(),
                &typed.variables[variable],
                pattern.span,
            )?;
            self.frame.variables[variable] = Some(place);
        }
        Some(())
    }

    /// The library's names would only crowd out the user's.
    fn name_of(&self, variable: VariableId) -> Option<Name> {
        let function = &self.frame.typed.instance.function;
        Some(function.variables[variable].name.clone())
            .filter(|name| !function.in_library && !name.is_empty())
    }

    fn define(&mut self, variable: VariableId, value: Value, span: Span) -> Option<()> {
        let (typed, name) = (self.frame.typed.clone(), self.name_of(variable));
        let ty = &typed.variables[variable];
        // A closure is `mut` for the sake of what it captures, which lives elsewhere.
        let place = if typed.instance.function.variables[variable].mutable
            && !matches!(value, Value::Callable(_))
        {
            self.variable(name.as_deref(), value, ty, span)?
        } else {
            self.settle(name.as_deref(), value)
        };
        self.frame.variables[variable] = Some(place);
        Some(())
    }

    pub(super) fn bind_value(&mut self, pattern: &Pat, value: Value) -> Option<()> {
        let typed = self.frame.typed.clone();
        let place = match pattern.kind {
            PatKind::Bind { variable, by_ref: None, and: None } => {
                return self.define(variable, value, pattern.span);
            }
            _ if borrows_mutably(pattern) && !matches!(value, Value::Ref(_)) => {
                self.variable(None, value, &typed.types[pattern.id], pattern.span)?
            }
            _ => self.settle(None, value),
        };
        self.bind(pattern, &place)
    }

    /// Follows the references that the pattern sees through.
    fn subject(&mut self, pattern: &Pat, place: &Place) -> Option<Place> {
        let typed = self.frame.typed.clone();
        let derefs = typed.adjustments.get(&pattern.id).map_or(0, |it| it.derefs);
        let mut ty =
            (0..derefs).fold(typed.types[pattern.id].clone(), |ty, _| Ty::reference(false, ty));
        let mut place = place.clone();
        for _ in 0..derefs {
            place = self.load(&place, &ty, pattern.span)?.pointee();
            ty = ty.inner().clone();
        }
        Some(place)
    }

    fn variant_of(&self, node: NodeId) -> Option<usize> {
        match self.frame.typed.targets.get(&node) {
            Some(Referent::Variant(variant)) => Some(*variant),
            _ => None,
        }
    }

    /// The patterns directly within a compound one, each with its place.
    fn parts<'p>(
        &mut self,
        pattern: &'p Pat,
        place: &Place,
        ty: &Ty,
    ) -> Option<Vec<(&'p Pat, Place)>> {
        let variant = self
            .adt_of(ty)
            .zip(self.variant_of(pattern.id))
            // After a mistake, the variant may be another type's.
            .filter(|(adt, it)| *it < adt.variants.len())
            .map(|(adt, it)| (adt.first_field(it), &adt.variants[it]));
        Some(match &pattern.kind {
            PatKind::Bind { and: Some(inner), .. } => vec![(inner, place.clone())],
            PatKind::Ref(inner) => vec![(inner, self.load(place, ty, pattern.span)?.pointee())],
            PatKind::Tuple(parts) => parts
                .positions(self.fields(ty).len())
                .map(|(at, part)| (part, place.field(at)))
                .collect(),
            PatKind::Positional(_, parts) => {
                let (first, variant) = variant?;
                parts
                    .positions(variant.fields.len())
                    .map(|(at, part)| (part, place.field(first + at)))
                    .collect()
            }
            PatKind::Struct(_, parts) => {
                let (first, variant) = variant?;
                parts
                    .iter()
                    .filter_map(|(name, part)| {
                        Some((part, place.field(first + variant.field(name)?)))
                    })
                    .collect()
            }
            PatKind::Slice(parts) => self.slice_parts(parts, place),
            _ => Vec::new(),
        })
    }

    fn slice_parts<'p>(&mut self, parts: &'p Sequence, place: &Place) -> Vec<(&'p Pat, Place)> {
        let len = self.len(place);
        let mut found: Vec<_> = parts
            .before
            .iter()
            .enumerate()
            .map(|(at, part)| (part, self.element(place, index(at))))
            .collect();
        if let Some(rest) = &parts.rest {
            let left = self.builder.binary(BinaryOp::Sub, len, index(parts.fixed_len()));
            found.push((rest, self.sub_slice(place, index(parts.before.len()), left)));
        }
        for (at, part) in parts.after.iter().enumerate() {
            let position = self.builder.binary(BinaryOp::Sub, len, index(parts.after.len() - at));
            found.push((part, self.element(place, position)));
        }
        found
    }

    pub(super) fn test(&mut self, pattern: &Pat, place: &Place) -> Option<Operand> {
        if matches!(pattern.kind, PatKind::Wild | PatKind::Bind { and: None, .. }) {
            return Some(boolean(true));
        }
        let (place, ty) =
            (self.subject(pattern, place)?, self.frame.typed.types[pattern.id].clone());
        let mut matches = self.test_outermost(pattern, &place, &ty)?;
        for (part, place) in self.parts(pattern, &place, &ty)? {
            matches =
                self.lazily(BinaryOp::And, matches, pattern.span, |this| this.test(part, &place))?;
        }
        Some(matches)
    }

    fn test_outermost(&mut self, pattern: &Pat, place: &Place, ty: &Ty) -> Option<Operand> {
        let node = if let PatKind::Value(value) = &pattern.kind { value.id } else { pattern.id };
        if let Some(variant) = self.variant_of(node) {
            if self.adt_of(ty)?.variants.len() == 1 {
                return Some(boolean(true));
            }
            let tag = self.load(&place.field(0), &Ty::Scalar(Scalar::U32), pattern.span)?;
            let tag = self.scalar(&tag, Scalar::U32);
            return Some(self.builder.binary(BinaryOp::Eq, tag, word(variant)));
        }
        match &pattern.kind {
            PatKind::Value(value) => {
                let expected = self.expr(value)?;
                let expected = self.settle(None, expected);
                self.equals(place, &expected, ty, pattern.span)
            }
            PatKind::Range { start, end, inclusive } => {
                let value = self.load(place, ty, pattern.span)?;
                let below = if *inclusive { BinaryOp::Le } else { BinaryOp::Lt };
                let bounds = [(BinaryOp::Ge, start), (below, end)];
                if ty.is_wide() {
                    return self.wide_within((value, ty), bounds, pattern.span);
                }
                let (value, mut within) = (self.scalar(&value, ty.as_scalar()?), boolean(true));
                for (op, bound) in bounds {
                    let Some(bound) = bound else { continue };
                    let bound = self.operand(bound)?;
                    let holds = self.builder.binary(op, value, bound);
                    within = self.builder.binary(BinaryOp::And, within, holds);
                }
                Some(within)
            }
            PatKind::Or(cases) => cases.iter().try_fold(boolean(false), |any, case| {
                self.lazily(BinaryOp::Or, any, case.span, |this| this.test(case, place))
            }),
            PatKind::Slice(parts) => {
                let (op, len) = (
                    if parts.rest.is_some() { BinaryOp::Ge } else { BinaryOp::Eq },
                    self.len(place),
                );
                Some(self.builder.binary(op, len, index(parts.fixed_len())))
            }
            _ => Some(boolean(true)),
        }
    }

    /// The pattern is known to match.
    pub(super) fn bind(&mut self, pattern: &Pat, place: &Place) -> Option<()> {
        if matches!(pattern.kind, PatKind::Wild | PatKind::Value(_) | PatKind::Range { .. }) {
            return Some(());
        }
        let (place, typed) = (self.subject(pattern, place)?, self.frame.typed.clone());
        let ty = &typed.types[pattern.id];
        match &pattern.kind {
            PatKind::Bind { variable, .. } => {
                let is_borrowed =
                    typed.adjustments.get(&pattern.id).is_some_and(|it| it.borrow.is_some());
                let value = if is_borrowed {
                    Value::reference(place.clone())
                } else {
                    self.load(&place, ty, pattern.span)?
                };
                self.define(*variable, value, pattern.span)?;
            }
            PatKind::Or(cases) => return self.bind_first(pattern, cases, &place),
            _ => {}
        }
        self.parts(pattern, &place, ty)?.iter().try_for_each(|(part, place)| self.bind(part, place))
    }

    /// Binds by the first case that matches, and gathers each variable in one place.
    fn bind_first(&mut self, pattern: &Pat, cases: &[Pat], place: &Place) -> Option<()> {
        let (variables, typed) = (pattern.variables(), self.frame.typed.clone());
        if variables.is_empty() {
            return Some(());
        }
        let all = Ty::Tuple(
            variables.iter().map(|&variable| typed.variables[variable].clone()).collect(),
        );
        let values = self.scope(&all, |this, exit| {
            for case in cases {
                let matches = this.test(case, place)?;
                this.when(matches, case.span, |this| {
                    // After a mistake, this case may not bind them all.
                    variables.iter().for_each(|&variable| this.frame.variables[variable] = None);
                    this.bind(case, place)?;
                    let bound =
                        variables.iter().map(|&variable| this.frame.variables[variable].clone());
                    let values =
                        this.load(&Place::Fields(bound.collect::<Option<_>>()?), &all, case.span)?;
                    this.leave(exit, values)
                })?;
            }
            Some(Value::Absent)
        })?;
        variables
            .iter()
            .enumerate()
            .try_for_each(|(at, &variable)| self.define(variable, values.field(at), pattern.span))
    }
}

fn borrows_mutably(pattern: &Pat) -> bool {
    let mut found = false;
    pattern
        .walk(&mut |part| found |= matches!(part.kind, PatKind::Bind { by_ref: Some(true), .. }));
    found
}
