//! Goes through statements backwards, and hands each one's slope on to what it was made from.
//!
//! A store takes the slope of its place and leaves zero. Barriers are mirrored, so between two of
//! them a slope has the one owner, or the many readers, that its place had.

use super::Reverser;
use super::flow::FLOAT_BITS;
use super::forward::{Keeping, Passes};
use super::types::{float, slope_scalar, slope_type};
use crate::analysis::query;
use crate::ir::{
    Access, AtomicOp, AtomicUpdate, BinaryOp, Derivative, Expr, FunctionId, Operand, ParamId,
    ParamKind, Place, Root, Scalar, Stmt, Type, UnaryOp, ValueId,
};
use crate::passes::edit::{BOOL, word};
use kernelgraph_abi::reverse::Precision;

const FROM_BITS: &str = "this float is made of bits, through which no derivative can be followed; \
    use float arithmetic, give its function a `#[gpu(derivative = ..)]`, or put it in `ops::detach`";

impl<'a> Reverser<'a> {
    pub(super) fn write_kernel(&mut self) {
        let source = self.source;
        let body = self.nested(|this| {
            this.forward(&source.body.body, Keeping::AllButValues);
            for &(param, local) in &source.elements {
                if this.has_slope(Root::Param(param)) {
                    this.refuse_stored_bits(param, Root::Local(local));
                    this.take_result(param, Root::Local(local));
                }
            }
            this.backward(&source.body.body);
            for param in (0..source.params.len() as u32).map(ParamId) {
                if this.has_slope(Root::Param(param)) {
                    this.refuse_stored_bits(param, Root::Param(param));
                    this.give_sum(param);
                }
            }
        });
        for local in std::mem::take(&mut self.slopes.zeroed) {
            let zero = self.zero(self.out.function.locals[local.index()].ty.clone());
            self.out.set(local, zero);
        }
        self.out.function.body.extend(body);
    }

    fn zero(&mut self, ty: Type) -> Operand {
        match ty.as_scalar() {
            Some(scalar) => query::integer(scalar, 0),
            None => self.out.bind(Expr::Zero, ty),
        }
    }

    /// A `bf16` is the one float that can be made of bits with no cast.
    fn refuse_stored_bits(&mut self, param: ParamId, holder: Root) {
        if self.interface.homes[&param].precision == Precision::Bf16 {
            let bits = self.flows.stored_in(holder).bits;
            self.reinterpreted |= bits;
            if bits & FLOAT_BITS != 0 {
                self.refuse(self.source.params[param.index()].span, FROM_BITS);
            }
        }
    }

    /// Starts the slope of the local that holds an `#[each]` element.
    fn take_result(&mut self, param: ParamId, holder: Root) {
        let spots = [self.memory_spot(param), self.own_spot(holder)];
        self.for_leaves(&self.source.params[param.index()].ty, &spots, &|this, at, scalar| {
            let slope = this.peek_leaf(&at[0], scalar);
            this.set_leaf(&at[1], slope, scalar);
        });
    }

    /// Hands over the slope that the thread has summed for itself.
    fn give_sum(&mut self, param: ParamId) {
        let (forward, home) = (&self.source.params[param.index()], self.interface.homes[&param]);
        if !matches!(forward.kind, ParamKind::Each(_) | ParamKind::Single(Access::Read)) {
            return;
        }
        let spots = [self.own_spot(Root::Param(param)), self.memory_spot(param)];
        if forward.kind == ParamKind::Single(Access::Read) {
            let [sum, memory] = spots;
            return self.transfer(sum, memory, &forward.ty);
        }
        if let Some(switch) = home.switch {
            let condition = self.out.bind(Expr::Param(switch), BOOL);
            let then = self.nested(|this| {
                this.for_leaves(&forward.ty, &spots, &|this, at, scalar| {
                    let old = this.peek_leaf(&at[1], scalar);
                    this.add_leaf(&at[0], old);
                });
            });
            // Through a cast of the slot, an integer may lie on a float. The runtime counts on zeros there.
            let otherwise = self.nested(|this| {
                let place =
                    Place { root: Root::Param(home.param), path: Vec::new(), span: forward.span };
                let value = this.zero(forward.ty.clone());
                this.out.push(Stmt::Store { place, value });
            });
            self.out.push(Stmt::If { condition, then, otherwise, span: forward.span });
        }
        self.for_leaves(&forward.ty, &spots, &|this, at, scalar| {
            let slope = this.peek_leaf(&at[0], scalar);
            this.set_leaf(&at[1], slope, scalar);
        });
    }

    /// The block's values are visible.
    pub(super) fn backward(&mut self, block: &'a [Stmt]) {
        let values = block.iter().filter_map(|stmt| match stmt {
            Stmt::Let(value, _) => Some((*value, None)),
            _ => None,
        });
        self.slopes.owed.push(values.collect());
        for stmt in block.iter().rev() {
            match stmt {
                Stmt::Let(value, expr) => self.back_through_value(*value, expr),
                Stmt::Store { place, value } => {
                    self.back_through_store(place, *value);
                    if let Some(value) = self.recall_for(stmt) {
                        let place = self.place(place);
                        self.out.push(Stmt::Store { place, value });
                    }
                }
                Stmt::AtomicStore { place, value } if self.is_shared(place) => {
                    self.back_through_store(place, *value);
                }
                Stmt::AtomicStore { place, .. } => self.refuse_atomic(place),
                Stmt::If { condition, then, otherwise, span } => {
                    let [then, otherwise] = [then, otherwise].map(|branch| {
                        self.nested(|this| {
                            this.recall_values(branch);
                            this.backward(branch);
                        })
                    });
                    let (condition, span) = (self.operand(*condition), *span);
                    self.out.push(Stmt::If { condition, then, otherwise, span });
                }
                Stmt::Barrier(_) => self.out.push(stmt.clone()),
                _ => self.back_through(Passes::of(stmt).expect("nothing else is left in a kernel")),
            }
        }
        self.slopes.owed.pop();
    }

    pub(super) fn is_shared(&self, place: &Place) -> bool {
        matches!(place.root, Root::Param(it) if self.source.params[it.index()].kind == ParamKind::Shared)
    }

    fn back_through_store(&mut self, place: &Place, value: Operand) {
        if let Some(spot) = self.spot(place, &self.source.body.type_of(value)) {
            self.pay_operand(spot, value);
        }
    }

    fn refuse_atomic(&mut self, place: &Place) {
        if self.has_slope(place.root) {
            let why = "of the atomic operations on floats, only `fetch_add` and `fetch_sub` have a \
                       derivative; for an extreme, use `ops::group_max` or `algo::reduce`";
            self.refuse(place.span, why);
        }
    }

    fn back_through_value(&mut self, value: ValueId, expr: &'a Expr) {
        let ty = &self.source.body.values[value.index()].ty;
        match expr {
            Expr::Atomic { place, op } => self.back_through_atomic(value, place, *op),
            Expr::UniformLoad(place, calls) => {
                self.out.push(Stmt::Barrier(calls.clone()));
                self.pay_spot(value, |this| this.spot(place, ty));
                self.out.push(Stmt::Barrier(calls.clone()));
            }
            _ if !self.flows.varies(value) => {}
            Expr::Load(place) => self.pay_spot(value, |this| this.spot(place, ty)),
            &Expr::Extract(whole, index) => self.pay_spot(value, |this| {
                Some(this.operand_spot(whole)?.part(&this.source.body.type_of(whole), index))
            }),
            Expr::Construct(parts) => {
                let Some(spot) = self.owed_spot(value) else { return };
                (0..).zip(parts).for_each(|(at, &part)| self.pay_operand(spot.part(ty, at), part));
            }
            &Expr::Repeat(part) => self.back_through_repeat(value, part),
            Expr::Call { function, args } => self.back_through_call(value, *function, args),
            &Expr::Bitcast(bits) => {
                if self.take_owed(value).is_some() {
                    self.refuse_bits(value, bits);
                }
            }
            _ => {
                if let Some(slope) = self.take_owed(value) {
                    self.back_through_arithmetic(value, expr, slope);
                }
            }
        }
    }

    /// Only the runtime knows whether a buffer of integers holds floats that have a slope.
    fn refuse_bits(&mut self, value: ValueId, bits: Operand) {
        let flow = self.flows.operand(bits);
        self.reinterpreted |= flow.bits;
        if flow.bits & FLOAT_BITS != 0 {
            self.refuse_value(value, FROM_BITS);
        }
    }

    fn back_through_atomic(&mut self, value: ValueId, place: &Place, op: AtomicOp) {
        let ty = &self.source.body.values[value.index()].ty;
        let Some(spot) = self.spot(place, ty) else { return };
        match (op, self.take_owed(value)) {
            (AtomicOp::Load, None) => {}
            (AtomicOp::Load, Some(slope)) if self.is_shared(place) => self.add_leaf(&spot, slope),
            (_, Some(_)) => {
                let why = "what this atomic gave depends on the order of the threads, and has no \
                           derivative; read the buffer in a later kernel";
                self.refuse(place.span, why);
            }
            (AtomicOp::Update(update @ (AtomicUpdate::Add | AtomicUpdate::Sub), term), None) => {
                self.owe(term, |this| {
                    let slope = this.peek_leaf(&spot, Scalar::F32);
                    if update == AtomicUpdate::Add { slope } else { this.negated(slope) }
                });
            }
            _ => self.refuse_atomic(place),
        }
    }

    pub(super) fn negated(&mut self, a: Operand) -> Operand {
        self.out.bind(Expr::Unary(UnaryOp::Neg, a), self.out.function.type_of(a))
    }

    fn back_through_repeat(&mut self, value: ValueId, part: Operand) {
        let Some(copies) = self.owed_spot(value) else { return };
        let (whole, ty) =
            (&self.source.body.values[value.index()].ty, self.source.body.type_of(part));
        let sum = self.zeroed_local("slope", slope_type(&ty));
        let sum = self.local_spot(sum);
        self.count([word(0), word(whole.part_count().unwrap_or(0))], |this, index| {
            let copy = copies.element(this.out.cast(index, Scalar::Usize));
            this.transfer(copy, sum.clone(), &ty);
        });
        self.pay_operand(sum, part);
    }

    fn back_through_call(&mut self, value: ValueId, function: FunctionId, args: &[Operand]) {
        let ty = &self.source.body.values[value.index()].ty;
        let Some(slope) = self.take_whole(value, ty) else { return };
        match self.derivative(function) {
            Some(Derivative::Zero) => {}
            Some(Derivative::One) => {
                self.refuse_bits(value, args[0]);
                self.owe(args[0], |_| slope);
            }
            Some(Derivative::Pullback(pullback)) => {
                let given = self.source.functions[pullback.index()].result.clone();
                let given = given.expect("a pullback gives slopes");
                if slope_type(ty) != *ty || slope_type(&given) != given {
                    let why = "a function with a `derivative` takes and gives no 16-bit numbers; \
                               convert them outside it";
                    return self.refuse_value(value, why);
                }
                self.call_pullback(pullback, args, slope, given);
            }
            None => {
                self.refuse_value(value, "this function has no derivative; put it in `ops::detach`")
            }
        }
    }

    /// The slope of a value of any type, as one value.
    fn take_whole(&mut self, value: ValueId, ty: &Type) -> Option<Operand> {
        if ty.as_scalar().is_some() {
            return self.take_owed(value);
        }
        let (from, whole) = (self.owed_spot(value)?, self.out.local(Some("slope"), slope_type(ty)));
        let zero = self.zero(slope_type(ty));
        self.out.set(whole, zero);
        self.transfer(from, self.local_spot(whole), ty);
        Some(self.out.get(whole))
    }

    fn call_pullback(&mut self, pullback: FunctionId, args: &[Operand], slope: Operand, ty: Type) {
        let all = args.iter().map(|&arg| self.operand(arg)).chain([slope]).collect();
        let given = self.zeroed_local("slopes", ty.clone());
        let call = |this: &mut Self| {
            let slopes = this.out.bind(Expr::Call { function: pullback, args: all }, ty.clone());
            this.out.set(given, slopes);
        };
        // A slope of zero stays zero, even where the derivative is infinite.
        match self.out.function.scalar_of(slope) {
            Some(scalar) => {
                let matters =
                    self.out.binary(BinaryOp::Ne, slope, float(slope_scalar(scalar), 0.0));
                self.when(matters, call);
            }
            None => call(self),
        }
        let given = self.local_spot(given);
        match *args {
            [only] => self.pay_operand(given, only),
            _ => (0..).zip(args).for_each(|(at, &arg)| self.pay_operand(given.part(&ty, at), arg)),
        }
    }
}
