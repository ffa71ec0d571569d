//! Infers patterns, with Rust's default binding modes.

use super::Inference;
use super::table::VarKind;
use crate::front::ast::*;
use crate::front::context::Adjustment;
use crate::front::ty::Ty;

/// Set once the pattern has passed through a reference: whether names bind by `&mut`.
type Mode = Option<bool>;

impl Inference<'_> {
    pub(super) fn pattern(&mut self, pattern: &Pat, ty: &Ty) {
        self.subpattern(pattern, ty.clone(), None);
    }

    fn subpattern(&mut self, pattern: &Pat, mut ty: Ty, mut mode: Mode) {
        let mut derefs = 0;
        if !matches!(
            pattern.kind,
            PatKind::Wild | PatKind::Bind { .. } | PatKind::Ref(_) | PatKind::Or(_)
        ) {
            if self.table.unknown(&ty) == Some(VarKind::Any) {
                self.solve();
            }
            while let Ty::Ref(mutable, to) = self.table.shallow(&ty) {
                (ty, mode, derefs) =
                    ((*to).clone(), Some(mutable && mode != Some(false)), derefs + 1);
            }
        }
        self.types[pattern.id] = ty.clone();
        let mut borrow = None;
        match &pattern.kind {
            PatKind::Wild => {}
            PatKind::Bind { variable, by_ref, and } => {
                // In edition 2021, `mut` resets the mode.
                let inherited = if self.mutable[*variable] { None } else { mode };
                borrow = by_ref.or(inherited);
                let bound =
                    borrow.map_or_else(|| ty.clone(), |mutable| Ty::reference(mutable, ty.clone()));
                self.equate(pattern.span, &self.variables[*variable].clone(), &bound);
                if let Some(inner) = and {
                    self.subpattern(inner, ty.clone(), mode);
                }
            }
            PatKind::Value(value) => self.expect(value, &ty),
            PatKind::Range { start, end, .. } => {
                start.iter().chain(end).for_each(|end| self.expect(end, &ty))
            }
            PatKind::Or(cases) => {
                let all = pattern.variables().len();
                if let Some(case) = cases.iter().find(|case| case.variables().len() < all) {
                    self.ill_typed(case.span, "this case lacks a variable that another binds");
                }
                cases.iter().for_each(|case| self.subpattern(case, ty.clone(), mode))
            }
            PatKind::Ref(inner) => {
                self.solve();
                let (mutable, to) =
                    (matches!(self.table.shallow(&ty), Ty::Ref(true, _)), self.fresh());
                self.equate(pattern.span, &ty, &Ty::reference(mutable, to.clone()));
                self.subpattern(inner, to, None);
            }
            PatKind::Tuple(parts) => self.tuple_pattern(pattern, parts, &ty, mode),
            PatKind::Positional(path, parts) => match self.variant_pattern(pattern, path, &ty) {
                Some((_, fields)) => self.sequence(pattern, parts, &fields, mode),
                None => self.abandon(pattern),
            },
            PatKind::Struct(path, parts) => self.struct_pattern(pattern, path, parts, &ty, mode),
            PatKind::Slice(parts) => self.slice_pattern(pattern, parts, &ty, mode),
            PatKind::Refused(why) => _ = self.refuse_outright(pattern.span, why),
        }
        if derefs > 0 || borrow.is_some() {
            self.adjustments.insert(pattern.id, Adjustment { derefs, borrow });
        }
    }

    fn mismatch(&mut self, pattern: &Pat, ty: &Ty) {
        if *ty != Ty::Error {
            self.ill_typed(pattern.span, "this pattern does not fit its value");
        }
        self.abandon(pattern);
    }

    /// Keeps the variables of a pattern in error from causing more errors.
    fn abandon(&mut self, pattern: &Pat) {
        self.tainted = true;
        for variable in pattern.variables() {
            self.table.unify(&self.variables[variable], &Ty::Error);
        }
    }

    fn sequence(&mut self, pattern: &Pat, parts: &Sequence, types: &[Ty], mode: Mode) {
        if parts.fixed_len() > types.len() {
            self.ill_typed(pattern.span, "this pattern has too many fields");
            return self.abandon(pattern);
        }
        parts
            .positions(types.len())
            .for_each(|(index, part)| self.subpattern(part, types[index].clone(), mode));
    }

    fn tuple_pattern(&mut self, pattern: &Pat, parts: &Sequence, ty: &Ty, mode: Mode) {
        if parts.rest.is_none() {
            let fresh = Ty::Tuple(parts.before.iter().map(|_| self.fresh()).collect());
            self.equate(pattern.span, ty, &fresh);
        }
        match self.known(pattern.span, ty) {
            Ty::Tuple(types) => self.sequence(pattern, parts, &types, mode),
            other => self.mismatch(pattern, &other),
        }
    }

    fn variant_pattern(
        &mut self,
        pattern: &Pat,
        path: &Path,
        ty: &Ty,
    ) -> Option<(&'_ Variant, Vec<Ty>)> {
        let (owner @ Ty::Adt(def, _), variant) = &self.variant(pattern.id, path, pattern.span)?
        else {
            return None;
        };
        if !self.table.unify(ty, owner) {
            self.equate(pattern.span, ty, owner);
            // Or else lowering would look for the variant in the value's type.
            self.targets.remove(&pattern.id);
            return None;
        }
        Some((&self.cx.adt(*def).variants[*variant], self.field_types(owner, *variant)))
    }

    fn struct_pattern(
        &mut self,
        pattern: &Pat,
        path: &Path,
        parts: &[(Name, Pat)],
        ty: &Ty,
        mode: Mode,
    ) {
        let Some((variant, fields)) = self.variant_pattern(pattern, path, ty) else {
            return self.abandon(pattern);
        };
        let indices: Vec<_> = parts.iter().map(|(name, _)| variant.field(name)).collect();
        self.note_ends(ty, pattern.span);
        for (index, (name, part)) in indices.into_iter().zip(parts) {
            let ty = index.map_or_else(
                || self.ill_typed(part.span, format!("there is no field `{name}`")),
                |it| fields[it].clone(),
            );
            self.subpattern(part, ty, mode);
        }
    }

    fn slice_pattern(&mut self, pattern: &Pat, parts: &Sequence, ty: &Ty, mode: Mode) {
        let fixed = parts.fixed_len() as i128;
        if parts.rest.is_none() && self.table.unknown(ty).is_some() {
            let array = Ty::Array(self.fresh().into(), Ty::Const(fixed).into());
            self.table.unify(ty, &array);
        }
        let whole = self.known(pattern.span, ty);
        let (element, rest) = match &whole {
            Ty::Slice(element) => (element, whole.clone()),
            Ty::Array(element, len) => {
                if parts.rest.is_none() {
                    self.equate(pattern.span, len, &Ty::Const(fixed));
                }
                let left = self
                    .table
                    .shallow(len)
                    .as_const()
                    .map_or(Ty::Error, |len| Ty::Const((len - fixed).max(0)));
                (element, Ty::Array(element.clone(), left.into()))
            }
            other => return self.mismatch(pattern, other),
        };
        parts
            .before
            .iter()
            .chain(&parts.after)
            .for_each(|part| self.subpattern(part, (**element).clone(), mode));
        if let Some(part) = &parts.rest {
            self.subpattern(part, rest, mode);
        }
    }
}
