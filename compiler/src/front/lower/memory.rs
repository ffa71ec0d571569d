//! Makes places, reads and writes them, and narrows them to fields, elements and sub-slices.

use super::Lowerer;
use super::builder::{index, word};
use super::value::{Address, Join, Place, Regrouping, Value};
use crate::front::ast::Span;
use crate::front::ty::Ty;
use crate::ir::{self, BinaryOp, Expr, Operand, ParamKind, Root, Scalar, Step, Stmt, Type, Window};
use std::rc::Rc;

impl Address {
    pub fn new(root: Root, ty: Type) -> Self {
        let regrouping = Regrouping::default();
        Self { root, path: Vec::new(), ty, window: None, regrouping, frozen: false }
    }

    fn step(&self, step: Step, part: u32) -> Option<Self> {
        let path = self.path.iter().copied().chain([step]).collect();
        Some(Self {
            path,
            frozen: self.frozen,
            ..Self::new(self.root, self.ty.part(part)?.clone())
        })
    }

    pub fn element(&self, index: Operand) -> Option<Self> {
        self.step(Step::Element { index, window: self.window }, 0)
    }
}

impl Place {
    pub fn at(address: Address) -> Self {
        Self::Memory(Rc::new(address))
    }

    fn or_absent(address: Option<Address>) -> Self {
        address.map_or(Self::Fixed(Value::Absent), Self::at)
    }

    pub fn field(&self, field: usize) -> Self {
        match self {
            Self::Memory(address) => {
                Self::or_absent(address.step(Step::Field(field as u32), field as u32))
            }
            Self::Fields(fields) => {
                fields.get(field).cloned().unwrap_or(Self::Fixed(Value::Absent))
            }
            Self::Fixed(value) => Self::Fixed(value.field(field)),
            Self::Choice(selector, options) => {
                Self::Choice(*selector, options.iter().map(|it| it.field(field)).collect())
            }
            Self::Holder(_) => Self::Fixed(Value::Absent),
        }
    }

    /// Whether reading it may touch a buffer or shared memory.
    pub fn is_shared(&self) -> bool {
        match self {
            Self::Memory(address) => matches!(address.root, Root::Param(_)),
            Self::Choice(_, options) => options.iter().any(Self::is_shared),
            _ => false,
        }
    }
}

impl Lowerer<'_> {
    pub(super) fn ir_place(&self, address: &Address, span: Span) -> ir::Place {
        ir::Place { root: address.root, path: address.path.clone(), span: self.locate(span) }
    }

    /// A new variable, to be written before it is read.
    pub(super) fn allocate(&mut self, name: Option<&str>, ty: &Ty, span: Span) -> Option<Place> {
        match ty {
            Ty::Ref(..) | Ty::Function(_) => Some(self.holder(ty)),
            Ty::Never => Some(Place::Fixed(Value::Absent)),
            Ty::Tuple(_) | Ty::Adt(..) if self.builtin_type(ty).is_none() => {
                self.deeper(span, |this| {
                    let labels = name.map(|_| this.field_names(ty)).unwrap_or_default();
                    let fields = this.fields(ty);
                    let field = |(position, ty): (usize, &Ty)| {
                        this.allocate(
                            name.map(|name| format!("{name}_{}", labels[position])).as_deref(),
                            ty,
                            span,
                        )
                    };
                    Some(Place::Fields(
                        fields.iter().enumerate().map(field).collect::<Option<_>>()?,
                    ))
                })
            }
            _ => {
                let ty = self.local_type(ty, span)?;
                Some(Place::at(Address::new(Root::Local(self.builder.local(name, ty.clone())), ty)))
            }
        }
    }

    pub(super) fn variable(
        &mut self,
        name: Option<&str>,
        value: Value,
        ty: &Ty,
        span: Span,
    ) -> Option<Place> {
        let place = self.allocate(name, ty, span)?;
        let outer = std::mem::replace(&mut self.builder.is_initialising, true);
        let stored = self.store(&place, value, span);
        self.builder.is_initialising = outer;
        stored.map(|()| place)
    }

    /// A place for a value that never changes. Only arrays need memory, so that they can be indexed.
    pub(super) fn settle(&mut self, name: Option<&str>, value: Value) -> Place {
        match value {
            Value::Data(operand @ Operand::Value(id)) => {
                let variable = &mut self.builder.function.values[id.index()];
                if !matches!(variable.ty, Type::Array(..)) {
                    variable.name = variable.name.take().or(name.map(Into::into));
                    return Place::Fixed(value);
                }
                let ty = variable.ty.clone();
                self.builder.origins.get(&id).cloned().unwrap_or_else(|| {
                    let address =
                        Address::new(Root::Local(self.builder.local(name, ty.clone())), ty);
                    self.builder
                        .push(Stmt::Store { place: self.ir_place(&address, None), value: operand });
                    Place::at(Address { frozen: true, ..address })
                })
            }
            Value::Fields(fields) => {
                Place::Fields(fields.iter().map(|field| self.settle(name, field.clone())).collect())
            }
            _ => Place::Fixed(value),
        }
    }

    pub(super) fn load(&mut self, place: &Place, ty: &Ty, span: Span) -> Option<Value> {
        if let Place::Memory(address) = place {
            self.require_movable(address, ty, span)?;
        }
        match place {
            Place::Fixed(value) => Some(value.clone()),
            Place::Holder(holder) => self.held(holder),
            Place::Fields(fields) => {
                let types = self.fields(ty);
                let values =
                    fields.iter().zip(types.iter()).map(|(field, ty)| self.load(field, ty, span));
                Some(Value::Fields(values.collect::<Option<_>>()?))
            }
            Place::Choice(..) => {
                self.on_each(place, ty, &mut |this, option| this.load(option, ty, span))
            }
            Place::Memory(address) if address.window.is_some() => {
                let (array, mut elements) = (self.stored(ty, span)?, Vec::new());
                self.afford_parts(&array, span)?;
                for position in 0..ty.array_len()? as usize {
                    let element = self.element(place, index(position));
                    let value = self.load(&element, ty.inner(), span)?;
                    elements.push(self.pack(&value, array.part(0)?));
                }
                Some(Value::Data(self.builder.define(array, Expr::Construct(elements))))
            }
            Place::Memory(address) => {
                let loaded = self.read(address, span);
                if let (Operand::Value(id), Type::Array(..), true) =
                    (loaded, &address.ty, address.frozen)
                {
                    self.builder.origins.insert(id, place.clone());
                }
                Some(self.unpack(loaded))
            }
        }
    }

    pub(super) fn read(&mut self, address: &Address, span: Span) -> Operand {
        self.builder.define(address.ty.clone(), Expr::Load(self.ir_place(address, span)))
    }

    pub(super) fn store(&mut self, place: &Place, value: Value, span: Span) -> Option<()> {
        match (place, &value) {
            (Place::Fixed(Value::Absent), _) | (_, Value::Absent) => Some(()),
            (Place::Fields(fields), _) => {
                fields.iter().enumerate().try_for_each(|(position, field)| self.store(field, value.field(position), span))
            }
            (Place::Holder(holder), _) => self.hold(holder, value, span),
            (Place::Choice(..), _) => {
                let store = &mut |this: &mut Self, option: &Place| this.store(option, value.clone(), span).map(|()| Value::unit());
                self.on_each(place, &Ty::unit(), store).map(drop)
            }
            (Place::Memory(address), &Value::Data(array)) if address.window.is_some() => {
                self.require_writable(address, span)?;
                let ty = self.builder.function.type_of(array);
                self.afford_parts(&ty, span)?;
                for position in 0..ty.part_count()? {
                    let element = self.element(place, index(position as usize));
                    let value = self.builder.define(ty.part(0)?.clone(), Expr::Extract(array, position));
                    self.store(&element, Value::Data(value), span)?;
                }
                Some(())
            }
            (Place::Memory(address), _) if !address.frozen => {
                self.require_writable(address, span)?;
                let value = self.pack(&value, &address.ty);
                self.builder.push(Stmt::Store { place: self.ir_place(address, span), value });
                Some(())
            }
            _ => self.refuse(span, "a kernel cannot change a closure, or what a `move` closure has copied; remove `move`, or use a new variable"),
        }
    }

    /// The value as one operand of type `ty`.
    pub(super) fn pack(&mut self, value: &Value, ty: &Type) -> Operand {
        match (value, ty) {
            (Value::Data(operand), _) => *operand,
            (Value::Fields(_), Type::Struct(plain)) if !plain.fields.is_empty() => {
                let fields = plain
                    .fields
                    .iter()
                    .enumerate()
                    .map(|(position, field)| self.pack(&value.field(position), &field.ty));
                let fields = fields.collect();
                self.builder.define(ty.clone(), Expr::Construct(fields))
            }
            _ => self.builder.zero(ty),
        }
    }

    pub(super) fn unpack(&mut self, operand: Operand) -> Value {
        let Type::Struct(plain) = self.builder.function.type_of(operand) else {
            return Value::Data(operand);
        };
        let field = |(position, field): (u32, &ir::Field)| {
            let part = self.builder.define(field.ty.clone(), Expr::Extract(operand, position));
            self.unpack(part)
        };
        Value::Fields((0..).zip(&plain.fields).map(field).collect())
    }

    /// Runs `act` on the place or, for a choice, on whichever option is chosen at run time.
    pub(super) fn on_each(
        &mut self,
        place: &Place,
        result: &Ty,
        act: &mut dyn FnMut(&mut Self, &Place) -> Option<Value>,
    ) -> Option<Value> {
        let Place::Choice(selector, options) = place else { return act(self, place) };
        let mut join = Join::new(result);
        for (position, option) in options.iter().enumerate() {
            let is_chosen = self.builder.binary(BinaryOp::Eq, *selector, word(position));
            self.when(is_chosen, None, |this| {
                let value = this.on_each(option, result, act)?;
                this.arrive(&mut join, value)
            })?;
        }
        self.joined(&join)
    }

    /// Narrows an array or a slice, or each option of a choice of them.
    pub(super) fn narrow(
        &mut self,
        place: &Place,
        narrow: &impl Fn(&mut Self, &Address) -> Option<Address>,
    ) -> Place {
        match place {
            Place::Memory(address) => Place::or_absent(narrow(self, address)),
            Place::Choice(selector, options) => {
                Place::Choice(*selector, options.iter().map(|it| self.narrow(it, narrow)).collect())
            }
            Place::Fixed(array @ Value::Data(Operand::Value(_))) => {
                match self.settle(None, array.clone()) {
                    settled @ Place::Memory(_) => self.narrow(&settled, narrow),
                    _ => Place::Fixed(Value::Absent),
                }
            }
            _ => Place::Fixed(Value::Absent),
        }
    }

    pub(super) fn element(&mut self, place: &Place, index: Operand) -> Place {
        self.narrow(place, &|this, address| {
            if address.regrouping.is_none() {
                address.element(index)
            } else {
                this.regrouped_element(address, index)
            }
        })
    }

    /// The caller keeps `start + len` within the slice.
    pub(super) fn sub_slice(&mut self, place: &Place, start: Operand, len: Operand) -> Place {
        self.narrow(place, &|this, address| {
            let start = this.times(start, address.regrouping.stride());
            let start = address
                .window
                .map_or(start, |outer| this.builder.binary(BinaryOp::Add, outer.start, start));
            Some(Address { window: Some(Window { start, len }), ..address.clone() })
        })
    }

    pub(super) fn len(&mut self, place: &Place) -> Operand {
        let array = match place {
            Place::Memory(address) => match (address.window, address.root) {
                (Some(window), _) => return window.len,
                (None, Root::Param(param))
                    if address.path.is_empty()
                        && matches!(self.params[param.index()].kind, ParamKind::Slice(_)) =>
                {
                    return self.builder.scalar(Scalar::Usize, Expr::Len(param));
                }
                _ => address.ty.clone(),
            },
            Place::Choice(selector, options) => {
                let lengths: Vec<_> = options.iter().map(|option| self.len(option)).collect();
                return self.builder.pick(*selector, &lengths).unwrap_or(index(0));
            }
            Place::Fixed(Value::Data(array)) => self.builder.function.type_of(*array),
            _ => return index(0),
        };
        index(array.part_count().unwrap_or(0) as usize)
    }
}
