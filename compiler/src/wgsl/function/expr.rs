//! Expressions.

use super::{FunctionWriter, InValueArray};
use crate::analysis::traits::Input;
use crate::ir::{
    Expr, FunctionId, Literal, MathFn, Operand, ParamId, Scalar, Settlement, SubgroupOp, Type,
    ValueId,
};
use crate::memory::{Layout, array};
use crate::wgsl::memory::LANES;
use crate::wgsl::params::Home;
use crate::wgsl::scalar;
use crate::wgsl::text::{Code, Reads};
use crate::wgsl::types::{Value, held_part, packing};
use crate::wgsl::wide::is_wide;
use kernelgraph_abi::markup::Choice;

/// naga reads no constructor with more elements.
const MOST_LISTED: usize = 2047;

/// A longer array of copies is filled in a loop.
const MOST_REPEATS: u32 = 32;

impl FunctionWriter<'_, '_> {
    pub(super) fn scalar(&self, operand: Operand) -> Scalar {
        self.function.scalar(operand)
    }

    /// Operands that do not make a constant expression, which WGSL refuses if it overflows.
    fn run_time(&mut self, operands: &[Operand]) -> Vec<Code> {
        let mut codes = self.codes(operands);
        if codes.iter().all(|code| code.literal.is_some())
            && let Some(first) = codes.first_mut()
        {
            *first = self.w.opaque(None, first);
        }
        codes
    }

    pub(super) fn expression(&mut self, id: ValueId, expr: &Expr) {
        let ty = &self.function.values[id.index()].ty;
        let value = match *expr {
            Expr::Zero => self.zero(ty),
            Expr::Construct(ref parts) => {
                let parts = parts.iter().map(|&part| self.value(part)).collect();
                let value = self.w.construct(parts, ty);
                self.fill_if_long(value, ty)
            }
            Expr::Repeat(element) => self.repeat(element, ty),
            Expr::Extract(whole, index) => return self.extract(id, whole, index),
            Expr::Param(param) => return self.param(id, param),
            Expr::Load(ref place) => return self.load(id, place),
            Expr::UniformLoad(ref place, _) => self.uniform_load(place),
            Expr::Atomic { ref place, op } => return self.atomic(id, place, op),
            Expr::MatrixLoad(ref tile) => return self.matrix_load(id, tile),
            Expr::TextureLoad(ref texel) => return self.texture_load(id, texel),
            Expr::MatrixMulAdd { a, b, c, .. } => Value::Whole(self.multiply_add([a, b, c])),
            Expr::Call { function, ref args } => return self.call_for_value(id, function, args),
            Expr::Subgroup { op, value, lane, .. } => return self.subgroup(id, op, value, lane),
            _ => Value::Whole(self.scalar_expression(expr, self.scalar(Operand::Value(id)))),
        };
        self.define(id, value);
    }

    fn scalar_expression(&mut self, expr: &Expr, result: Scalar) -> Code {
        let mut operands = Vec::new();
        expr.for_each_operand(&mut |&operand| operands.push(operand));
        let first = operands.first().map_or(result, |&operand| self.scalar(operand));
        let is_fence = matches!(expr, Expr::Math(MathFn::Fence(_), _));
        let codes = if is_fence { self.codes(&operands) } else { self.run_time(&operands) };
        match (expr, &codes[..]) {
            (Expr::Unary(op, _), [a]) => self.w.unary(*op, a, first),
            (Expr::Binary(op, ..), [a, b]) if first.is_float() => {
                self.w.float_binary(*op, a, b, first)
            }
            (Expr::Math(function, _), args)
                if let Some(code) = self.w.float_math(*function, args, first) =>
            {
                code
            }
            (Expr::Binary(op, ..), [a, b]) => self.w.binary(*op, a, b, first),
            (Expr::Overflows(op, ..), [a, b]) => self.w.overflows(*op, a.clone(), b.clone(), first),
            (Expr::Cast(_), [a]) => self.w.cast(a.clone(), first, result),
            (Expr::Bitcast(_), [a]) => self.w.bitcast(a.clone(), first, result),
            (Expr::Math(MathFn::Min, _), args) if is_wide(first) => self.w.wide("min", first, args),
            (Expr::Math(MathFn::Max, _), args) if is_wide(first) => self.w.wide("max", first, args),
            (Expr::Math(function, _), args) => scalar::math(*function, args),
            (Expr::Select { .. }, [condition, then, otherwise]) => {
                Code::call("select", &[otherwise.clone(), then.clone(), condition.clone()])
            }
            (Expr::Settled(settlement, _), [test]) => {
                let choice = match settlement {
                    Settlement::Round(param) => {
                        Some(Choice::Round(self.cx.module.kernel.field(*param)))
                    }
                    Settlement::Premise(premise) => self.cx.number(premise).map(Choice::Holds),
                };
                choice
                    .map_or(test.clone(), |choice| Code::either(choice, &Code::atom("true"), test))
            }
            (Expr::HasFaulted, _) => self.cx.reporter.has_faulted(),
            (Expr::Thread(value), _) => {
                let (input, axis) = Input::of(*value);
                let code = Code::atom(input.name());
                axis.map_or(code.clone(), |axis| code.member(LANES[usize::from(axis)]))
            }
            (Expr::Len(param), _) => match &self.cx.params.homes[param.index()] {
                Home::Memory { len: Some(len), .. } => len.clone(),
                _ => Code::invalid(),
            },
            _ => Code::invalid(),
        }
    }

    fn zero(&mut self, ty: &Type) -> Value {
        let name = self.w.type_name(ty);
        Value::Whole(match ty {
            Type::Scalar(scalar) => self.w.literal(Literal { scalar: *scalar, bits: 0 }),
            Type::Matrix(_) => self.w.variable(Some("zero"), &name),
            _ => Code::call(&name, &[]),
        })
    }

    /// Assigns the elements one by one, if there are too many for a constructor.
    fn fill_if_long(&mut self, value: Value, ty: &Type) -> Value {
        let parts = match value {
            Value::Parts(parts) if parts.len() > MOST_LISTED => parts,
            short => return short,
        };
        let name = self.w.type_name(ty);
        let whole = Value::Whole(self.w.variable(None, &name));
        for (index, part) in (0..).zip(parts) {
            let (place, part_type) = (self.w.held(&whole, ty, index), held_part(ty, index));
            let [place, part] = [place, part].map(|value| self.w.whole(value, &part_type));
            self.w.out.line(place.assign(&part) + ";");
        }
        whole
    }

    fn repeat(&mut self, element: Operand, ty: &Type) -> Value {
        let code = self.code(element);
        if ty.leaf_count() == 0 || code.literal.is_some_and(|literal| literal.bits == 0) {
            return self.zero(ty);
        }
        let (mut part, mut len) = (self.w.stable(code), ty.part_count().unwrap_or(0));
        if let Some((scalar, per_word, words)) = packing(ty) {
            let word_type = array(scalar, per_word.into());
            let word = self.w.construct(vec![Value::Whole(part); per_word as usize], &word_type);
            let word = self.w.held(&word, &word_type, 0);
            let word = self.w.whole(word, &held_part(ty, 0));
            (part, len) = (self.w.stable(word), words);
        }
        if len <= MOST_REPEATS {
            return Value::Parts(vec![Value::Whole(part); len as usize]);
        }
        let name = self.w.type_name(ty);
        let array = self.w.variable(None, &name);
        let k = self.w.open_loop(len.into());
        self.w.out.line(array.index(&k).assign(&part) + ";");
        self.w.out.close();
        Value::Whole(array)
    }

    fn extract(&mut self, id: ValueId, whole: Operand, index: u32) {
        let ty = self.function.type_of(whole);
        let Some(&InValueArray { param, offset }) =
            whole.as_value().and_then(|v| self.array_values.get(&v))
        else {
            let whole = self.value(whole);
            let part = self.w.extract(&whole, &ty, index);
            return self.define_read(id, part);
        };
        self.define_in_array(
            id,
            InValueArray { param, offset: offset + Layout::Words.offset(&ty, index) },
        );
    }

    pub(super) fn define_in_array(&mut self, id: ValueId, part: InValueArray) {
        let ty = &self.function.values[id.index()].ty;
        if ty.as_scalar().is_some() {
            let value = self.load_from_array(part, ty, &[]);
            self.define(id, value);
        } else {
            self.array_values.insert(id, part);
        }
    }

    fn param(&mut self, id: ValueId, param: ParamId) {
        let declared = &self.cx.module.kernel.params[param.index()];
        let value = match &self.cx.params.homes[param.index()] {
            Home::Fields(value) => value.clone(),
            // Used directly it would make constant expressions, which fail when they overflow.
            Home::Override(name) => {
                let value = self.w.opaque(Some(&declared.name), &Code::atom(name));
                let is_bits = declared.ty == Type::Scalar(Scalar::F32);
                Value::Whole(if is_bits { value.apply("bitcast<f32>") } else { value })
            }
            _ => return self.define_in_array(id, InValueArray { param, offset: 0 }),
        };
        let name = self.function.values[id.index()].name.as_ref();
        if value.weight() == 0 && name.is_none_or(|name| *name == declared.name) {
            self.alias(id, value);
        } else {
            self.define(id, value);
        }
    }

    pub(super) fn call(&mut self, function: FunctionId, args: &[Operand]) -> Code {
        let mut args = self.codes(args);
        let inputs = &self.cx.survey.helpers[function.index()].inputs;
        args.extend(inputs.iter().map(|input| Code::atom(input.name())));
        Code::call(&self.cx.helper_names[function.index()], &args)
    }

    pub(super) fn after_call(&mut self, function: FunctionId) {
        let loops = self.cx.survey.helpers[function.index()].loops;
        if self.is_kernel && !self.in_loop() && loops > 0 {
            self.cx.reporter.check_loops(self.w);
        }
        self.cx.reporter.after_loops(self.w, loops);
    }

    fn call_for_value(&mut self, id: ValueId, function: FunctionId, args: &[Operand]) {
        let call = Value::Whole(self.call(function, args));
        let traits = &self.cx.survey.helpers[function.index()];
        if traits.checks || traits.prints || traits.loops > 0 {
            self.define_here(id, call);
            self.after_call(function);
        } else {
            self.define(id, call);
        }
    }

    fn subgroup(&mut self, id: ValueId, op: SubgroupOp, value: Operand, lane: Option<Operand>) {
        let mut args = vec![self.code(value)];
        if let Some(lane) = lane {
            let lane = self.code(lane);
            // WGSL refuses a constant lane that no subgroup can have.
            let is_refused = lane.literal.is_some_and(|lane| lane.bits >= 128);
            args.push(if is_refused { self.w.opaque(None, &lane) } else { lane });
        }
        self.settle(Reads::MEMORY);
        // Which threads take part depends on where it stands, so it cannot move.
        let mut call = Code::call(&format!("subgroup{op:?}"), &args);
        if self.cx.module.kernel.subgroups_are_optional {
            // With no subgroups it is never reached, or is the vote of a lone thread.
            let alone = match op {
                SubgroupOp::Ballot => Code::call("vec4u", &[]),
                _ => args[0].clone(),
            };
            call = Code::either(Choice::Subgroups, &call, &alone);
        }
        if op == SubgroupOp::Ballot {
            let vector = self.w.bind(None, &call);
            self.define_read(
                id,
                Value::Parts(LANES.map(|lane| Value::Whole(vector.member(lane))).into()),
            );
        } else {
            self.define_here(id, Value::Whole(call));
        }
    }

    fn multiply_add(&mut self, operands: [Operand; 3]) -> Code {
        // Like a load, it must not cross a barrier.
        Code::call("coopMultiplyAdd", &self.codes(&operands)).reading(Reads::MEMORY)
    }
}
