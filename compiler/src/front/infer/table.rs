//! Inference variables and unification. Whatever is bound after a snapshot can be undone.

use crate::front::limits;
use crate::front::ty::Ty;
use crate::ir::Scalar;

#[derive(Clone, Copy, PartialEq)]
pub enum VarKind {
    Any,
    /// Of an integer literal: `i32` unless something decides.
    Integer,
    /// Of a float literal: `f64` unless something decides.
    Float,
}

#[derive(Default)]
pub struct Table {
    vars: Vec<(VarKind, Option<Ty>)>,
    /// The variables that are bound, in that order.
    trail: Vec<usize>,
}

#[derive(Clone, Copy)]
pub struct Snapshot {
    vars: usize,
    trail: usize,
}

impl Table {
    pub fn fresh(&mut self, kind: VarKind) -> Ty {
        self.vars.push((kind, None));
        Ty::Var(self.vars.len() - 1)
    }

    /// Grows whenever something is learnt.
    pub fn progress(&self) -> usize {
        self.trail.len()
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot { vars: self.vars.len(), trail: self.trail.len() }
    }

    pub fn undo(&mut self, snapshot: Snapshot) {
        for var in self.trail.drain(snapshot.trail..) {
            self.vars[var].1 = None;
        }
        self.vars.truncate(snapshot.vars);
    }

    fn follow<'a>(&'a self, mut ty: &'a Ty) -> &'a Ty {
        while let Ty::Var(var) = ty
            && let Some(bound) = &self.vars[*var].1
        {
            ty = bound;
        }
        ty
    }

    fn peek<'a>(&'a self, ty: &'a Ty) -> &'a Ty {
        match self.follow(ty) {
            Ty::Generic(inner) => self.peek(inner),
            other => other,
        }
    }

    /// The type's outermost form, as far as it is known.
    pub fn shallow(&self, ty: &Ty) -> Ty {
        self.peek(ty).clone()
    }

    pub fn is_generic(&self, ty: &Ty) -> bool {
        matches!(self.follow(ty), Ty::Generic(_))
    }

    /// `None` once the outermost form is known.
    pub fn unknown(&self, ty: &Ty) -> Option<VarKind> {
        match self.peek(ty) {
            Ty::Var(var) => Some(self.vars[*var].0),
            _ => None,
        }
    }

    pub fn is_bound(&self, var: usize) -> bool {
        self.vars[var].1.is_some()
    }

    /// Appends the unbound variables in `ty`.
    pub fn unknowns(&self, ty: &Ty, found: &mut Vec<usize>) {
        match self.peek(ty) {
            Ty::Var(var) => found.push(*var),
            known => known.parts().for_each(|part| self.unknowns(part, found)),
        }
    }

    /// Whether `ty`, written out, is within the limit.
    pub fn is_small(&self, ty: &Ty) -> bool {
        fn fits(table: &Table, ty: &Ty, room: &mut usize) -> bool {
            *room = room.saturating_sub(1);
            *room > 0 && table.peek(ty).parts().all(|part| fits(table, part, room))
        }
        fits(self, ty, &mut { limits::TYPE_SIZE })
    }

    /// What is known of `ty`. A type that nothing decides is `()`.
    pub fn resolve(&self, ty: &Ty) -> Ty {
        match self.peek(ty) {
            Ty::Var(var) => default_for(self.vars[*var].0).unwrap_or_else(Ty::unit),
            known => known.map_parts(|part| self.resolve(part)),
        }
    }

    /// `ty` with their default types for the literals in it. Other unknowns stay as they are.
    pub fn defaulted(&self, ty: &Ty) -> Ty {
        match self.peek(ty) {
            Ty::Var(var) => default_for(self.vars[*var].0).unwrap_or(Ty::Var(*var)),
            known => known.map_parts(|part| self.defaulted(part)),
        }
    }

    /// Gives the literals that nothing has decided their default types.
    pub fn apply_defaults(&mut self) {
        for var in 0..self.vars.len() {
            if let (kind, None) = self.vars[var]
                && let Some(default) = default_for(kind)
            {
                self.bind(var, &default);
            }
        }
    }

    /// Makes an error of all that is still unknown.
    pub fn give_up(&mut self) {
        for var in 0..self.vars.len() {
            if !self.is_bound(var) {
                self.bind(var, &Ty::Error);
            }
        }
    }

    /// Makes the two equal, or changes nothing and returns false.
    pub fn unify(&mut self, a: &Ty, b: &Ty) -> bool {
        let snapshot = self.snapshot();
        let equal = self.equate(a, b);
        if !equal {
            self.undo(snapshot);
        }
        equal
    }

    fn equate(&mut self, a: &Ty, b: &Ty) -> bool {
        let (left, right) = (self.shallow(a), self.shallow(b));
        match (&left, &right) {
            (Ty::Var(x), Ty::Var(y)) if x == y => true,
            // The newer variable points at the older, which keeps chains short.
            (&Ty::Var(x), &Ty::Var(y)) => match (self.vars[x].0, self.vars[y].0) {
                (p, q) if p == q => self.bind(x.max(y), &Ty::Var(x.min(y))),
                (VarKind::Any, _) => self.bind(x, &right),
                (_, VarKind::Any) => self.bind(y, &left),
                _ => false,
            },
            (&Ty::Var(var), _) => self.bind(var, b),
            (_, &Ty::Var(var)) => self.bind(var, a),
            (Ty::Error, other) | (other, Ty::Error) => {
                other.parts().all(|part| self.equate(part, &Ty::Error))
            }
            _ => {
                same_form(&left, &right)
                    && left.parts().zip(right.parts()).all(|(a, b)| self.equate(a, b))
            }
        }
    }

    fn bind(&mut self, var: usize, to: &Ty) -> bool {
        let fits = match (self.vars[var].0, self.peek(to)) {
            (_, Ty::Error | Ty::Var(_)) => true,
            (VarKind::Any, _) => !self.occurs(var, to),
            (VarKind::Integer, Ty::Scalar(scalar)) => scalar.is_integer(),
            (VarKind::Integer, ty) => ty.is_wide(),
            (VarKind::Float, Ty::Scalar(scalar)) => matches!(scalar, Scalar::F32 | Scalar::F64),
            _ => false,
        };
        if fits {
            self.vars[var].1 = Some(self.follow(to).clone());
            self.trail.push(var);
        }
        fits
    }

    fn occurs(&self, var: usize, ty: &Ty) -> bool {
        let ty = self.peek(ty);
        *ty == Ty::Var(var) || ty.parts().any(|part| self.occurs(var, part))
    }
}

fn default_for(kind: VarKind) -> Option<Ty> {
    match kind {
        VarKind::Any => None,
        VarKind::Integer => Some(Ty::Scalar(Scalar::I32)),
        VarKind::Float => Some(Ty::Scalar(Scalar::F64)),
    }
}

fn same_form(a: &Ty, b: &Ty) -> bool {
    match (a, b) {
        (Ty::Tuple(a), Ty::Tuple(b)) | (Ty::Function(a), Ty::Function(b)) => a.len() == b.len(),
        (Ty::Adt(a, _), Ty::Adt(b, _)) => a == b,
        (Ty::Ref(a, _), Ty::Ref(b, _)) => a == b,
        (Ty::Array(..), Ty::Array(..)) | (Ty::Slice(_), Ty::Slice(_)) => true,
        _ => a == b,
    }
}
