//! Variables that hold references or closures, which WGSL cannot.
//!
//! A holder lists every shape of address that it is given. At run time only a selector and the
//! addresses' indices are stored, and a read through it branches on the selector.

use super::Lowerer;
use super::builder::{index, word};
use super::value::{Address, Callable, Frame, Held, Holder, Place, Value};
use crate::front::ast::{Closure, Span, VariableId};
use crate::front::ty::Ty;
use crate::ir::{LocalId, Operand, Root, Scalar, Step, Stmt, Type, Window};
use std::rc::Rc;

impl Address {
    fn for_each_operand(&mut self, mut visit: impl FnMut(&mut Operand)) {
        let mut windows = vec![&mut self.window];
        for step in &mut self.path {
            if let Step::Element { index, window } = step {
                visit(index);
                windows.push(window);
            }
        }
        windows.into_iter().flatten().for_each(|window| {
            [&mut window.start, &mut window.len].into_iter().for_each(&mut visit)
        });
    }
}

impl Held {
    /// Whether one can take the other's place by changing only what is stored at run time.
    fn has_shape_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Address(a, _), Self::Address(b, _)) => {
                (a.root, &a.path, a.window) == (b.root, &b.path, b.window)
                    && a.regrouping == b.regrouping
            }
            (Self::Copy(_), Self::Copy(_)) => true,
            (Self::Closure(a, ours, _), Self::Closure(b, theirs, _)) => {
                let is_alike = |&it: &VariableId| match (ours.variable(it), theirs.variable(it)) {
                    (Some(Place::Memory(a)), Some(Place::Memory(b))) => Rc::ptr_eq(a, b),
                    (Some(Place::Fields(a)), Some(Place::Fields(b))) => {
                        Rc::ptr_eq(a, b) || a.is_empty()
                    }
                    (Some(Place::Holder(a)), Some(Place::Holder(b))) => Rc::ptr_eq(a, b),
                    (a, b) => a.is_none() && b.is_none(),
                };
                Rc::ptr_eq(a, b)
                    && Rc::ptr_eq(&ours.typed, &theirs.typed)
                    && a.captured.iter().all(is_alike)
            }
            (Self::Static(Value::Ref(a)), Self::Static(Value::Ref(b))) => match (&**a, &**b) {
                (Place::Fields(a), Place::Fields(b)) => Rc::ptr_eq(a, b),
                (Place::Holder(a), Place::Holder(b)) => Rc::ptr_eq(a, b),
                _ => false,
            },
            (Self::Static(Value::Callable(a)), Self::Static(Value::Callable(b))) => {
                Rc::ptr_eq(a, b)
            }
            (Self::Static(Value::Text(a)), Self::Static(Value::Text(b))) => a == b,
            _ => false,
        }
    }
}

/// Whether it is a variable, whose address holds nothing that could go out of scope.
fn is_variable(place: &Place) -> bool {
    match place {
        Place::Fields(fields) => fields.iter().all(is_variable),
        Place::Memory(address) => !address.frozen,
        Place::Holder(_) => true,
        Place::Fixed(_) | Place::Choice(..) => false,
    }
}

impl Frame {
    /// Its place, unless that is only a value.
    fn variable(&self, id: VariableId) -> Option<&Place> {
        self.variables[id].as_ref().filter(|place| is_variable(place))
    }

    /// The captures that last only as long as the block that made them, and their types as a tuple.
    fn fleeting_captures(&self, closure: &Closure) -> (Vec<VariableId>, Ty) {
        let is_fleeting =
            |&id: &VariableId| self.variables[id].is_some() && self.variable(id).is_none();
        let ids: Vec<_> = closure.captured.iter().copied().filter(is_fleeting).collect();
        let types = ids.iter().map(|&id| self.typed.variables[id].clone()).collect();
        (ids, Ty::Tuple(types))
    }
}

impl Lowerer<'_> {
    pub(super) fn holder(&mut self, ty: &Ty) -> Place {
        Place::Holder(Rc::new(Holder {
            ty: ty.clone(),
            options: Vec::new().into(),
            selector: self.builder.local(None, Type::Scalar(Scalar::U32)),
            loop_depth: self.builder.loop_depth,
            read_in_loop: false.into(),
        }))
    }

    pub(super) fn hold(&mut self, holder: &Holder, value: Value, span: Span) -> Option<()> {
        let value = match value.clone().pointee() {
            Place::Fixed(text @ Value::Text(_)) if *holder.ty.inner() == Ty::Text => text,
            _ => value,
        };
        let (pointee, mut operands) = (holder.ty.inner(), Vec::new());
        let is_slice = matches!(pointee, Ty::Slice(_));
        let target = if let Value::Ref(target) = &value { Some(&**target) } else { None };
        let wanted = match target {
            Some(Place::Fixed(Value::Absent)) => return Some(()),
            Some(choice @ Place::Choice(..)) => {
                let hold = &mut |this: &mut Self, option: &Place| {
                    this.hold(holder, Value::reference(option.clone()), span)
                        .map(|()| Value::unit())
                };
                return self.on_each(choice, &Ty::unit(), hold).map(drop);
            }
            Some(Place::Fixed(array)) if is_slice => {
                let settled = self.settle(None, array.clone());
                if matches!(settled, Place::Fixed(_)) {
                    return self.ill_typed(span, "this is neither an array nor a slice");
                }
                return self.hold(holder, Value::reference(settled), span);
            }
            Some(place @ Place::Memory(address)) => {
                let mut shape = (**address).clone();
                if is_slice && shape.window.is_none() {
                    shape.window = Some(Window { start: index(0), len: self.len(place) });
                }
                shape.for_each_operand(|operand| {
                    operands.push(std::mem::replace(operand, index(0)))
                });
                Held::Address(shape, Vec::new())
            }
            Some(place) if !is_variable(place) => Held::Copy(Place::Fixed(Value::Absent)),
            _ => self.kept_closure(holder, &value).unwrap_or_else(|| Held::Static(value.clone())),
        };
        let (position, held) = self.option(holder, wanted, operands.len(), span)?;
        match (held, value) {
            (Held::Address(_, locals), _) => locals
                .into_iter()
                .zip(operands)
                .for_each(|(local, operand)| self.set(local, operand)),
            (Held::Copy(copy), Value::Ref(source)) => {
                let value = self.load(&source, pointee, span)?;
                self.store(&copy, value, span)?;
            }
            (Held::Closure(.., copy), Value::Callable(ref new))
                if let Callable::Closure(closure, frame) = &**new =>
            {
                let (ids, ty) = frame.fleeting_captures(closure);
                let places =
                    ids.iter().map(|&id| frame.variables[id].clone()).collect::<Option<_>>()?;
                let captures = self.load(&Place::Fields(places), &ty, span)?;
                self.store(&copy, captures, span)?;
            }
            _ => {}
        }
        self.set(holder.selector, word(position));
        Some(())
    }

    /// `None` unless the value is a closure whose captures may not last as long as the holder.
    fn kept_closure(&self, holder: &Holder, value: &Value) -> Option<Held> {
        let Value::Callable(callable) = value else { return None };
        let Callable::Closure(closure, frame) = &**callable else { return None };
        let as_it_is = Held::Static(value.clone());
        let lasts = self.builder.is_initialising
            || holder.options.borrow().iter().any(|it| it.has_shape_of(&as_it_is))
            || frame.fleeting_captures(closure).0.is_empty();
        (!lasts).then(|| Held::Closure(closure.clone(), frame.clone(), Place::Fixed(Value::Absent)))
    }

    /// The holder's option of this shape, which is added if it is new.
    fn option(
        &mut self,
        holder: &Holder,
        wanted: Held,
        operands: usize,
        span: Span,
    ) -> Option<(usize, Held)> {
        let count = holder.options.borrow().len();
        if let Some(found) = holder
            .options
            .borrow()
            .iter()
            .cloned()
            .enumerate()
            .find(|(_, it)| it.has_shape_of(&wanted))
        {
            return Some(found);
        }
        let held = match wanted {
            Held::Address(shape, _) => Held::Address(
                shape,
                (0..operands)
                    .map(|_| self.builder.local(None, Type::Scalar(Scalar::Usize)))
                    .collect(),
            ),
            Held::Copy(_) => Held::Copy(self.allocate(None, holder.ty.inner(), span)?),
            Held::Closure(..) | Held::Static(Value::Callable(_)) if count > 0 => {
                return self.refuse(span, "a kernel cannot choose between functions at run time; put the branch around their use");
            }
            Held::Closure(closure, frame, _) => {
                let copy = self.allocate(None, &frame.fleeting_captures(&closure).1, span)?;
                Held::Closure(closure, frame, copy)
            }
            known => known,
        };
        holder.options.borrow_mut().push(held.clone());
        if holder.read_in_loop.get() && self.builder.loop_depth > holder.loop_depth {
            let stale = &mut self.builder.stale_loop;
            *stale = Some(stale.map_or(holder.loop_depth, |depth| depth.min(holder.loop_depth)));
        }
        Some((count, held))
    }

    pub(super) fn held(&mut self, holder: &Holder) -> Option<Value> {
        if self.builder.loop_depth > holder.loop_depth {
            holder.read_in_loop.set(true);
        }
        let (options, mut values) = (holder.options.borrow().clone(), Vec::new());
        for option in options {
            values.push(match option {
                Held::Static(value) => value,
                Held::Closure(closure, mut frame, copy) => {
                    let (ids, ty) = frame.fleeting_captures(&closure);
                    let captures = self.load(&copy, &ty, None)?;
                    for (at, id) in ids.into_iter().enumerate() {
                        frame.variables[id] = Some(self.settle(None, captures.field(at)));
                    }
                    Value::Callable(Rc::new(Callable::Closure(closure, frame)))
                }
                Held::Copy(copy) => {
                    let value = self.load(&copy, holder.ty.inner(), None)?;
                    Value::reference(self.settle(None, value))
                }
                Held::Address(mut address, locals) => {
                    let mut operands = locals.into_iter().map(|local| self.get(local));
                    address
                        .for_each_operand(|operand| *operand = operands.next().unwrap_or(*operand));
                    Value::reference(Place::at(address))
                }
            });
        }
        if values.len() <= 1 {
            return Some(values.pop().unwrap_or(Value::Absent));
        }
        Some(Value::reference(Place::Choice(
            self.get(holder.selector),
            values.into_iter().map(Value::pointee).collect(),
        )))
    }

    fn address_of(&self, local: LocalId) -> Address {
        Address::new(Root::Local(local), self.builder.function.locals[local.index()].ty.clone())
    }

    fn get(&mut self, local: LocalId) -> Operand {
        self.read(&self.address_of(local), None)
    }

    fn set(&mut self, local: LocalId, value: Operand) {
        self.builder
            .push(Stmt::Store { place: self.ir_place(&self.address_of(local), None), value });
    }
}
