//! The functions that the library declares without a body, because the IR has them as operations.

use super::Lowerer;
use super::builder::{boolean, index, integer, word};
use super::value::{Address, Place, Value};
use crate::front::ast::Span;
use crate::front::context::Typed;
use crate::front::infer;
use crate::front::ty::Ty;
use crate::ir::{BinaryOp, LocalId, MathFn, Operand, Root, Scalar, Type};

const MATH: &[(&str, MathFn)] = &[
    ("min", MathFn::Min),
    ("max", MathFn::Max),
    ("count_ones", MathFn::CountOnes),
    ("leading_zeros", MathFn::LeadingZeros),
    ("trailing_zeros", MathFn::TrailingZeros),
    ("reverse_bits", MathFn::ReverseBits),
    ("dot4_u8", MathFn::Dot4U8),
    ("dot4_i8", MathFn::Dot4I8),
    ("abs", MathFn::Abs),
    ("floor", MathFn::Floor),
    ("ceil", MathFn::Ceil),
    ("trunc", MathFn::Trunc),
    ("round_ties_even", MathFn::RoundTiesEven),
    ("sqrt", MathFn::Sqrt),
    ("mul_add", MathFn::MulAdd),
    ("residual", MathFn::Residual),
    ("fence", MathFn::Fence(4)),
    ("fast_div", MathFn::FastDiv),
    ("fast_sqrt", MathFn::FastSqrt),
    ("inverse_sqrt", MathFn::InverseSqrt),
    ("exp", MathFn::Exp),
    ("exp2", MathFn::Exp2),
    ("ln", MathFn::Ln),
    ("log2", MathFn::Log2),
    ("pow", MathFn::Pow),
    ("sin", MathFn::Sin),
    ("cos", MathFn::Cos),
];

pub fn find<T: Copy>(table: &[(&str, T)], prefix: &str, name: &str) -> Option<T> {
    let name = name.strip_prefix(prefix)?;
    table.iter().find(|(known, _)| *known == name).map(|(_, found)| *found)
}

/// A call of an intrinsic.
pub struct Call<'c> {
    pub name: &'c str,
    pub typed: &'c Typed,
    pub args: &'c [Value],
    /// The arguments that are scalars, in order.
    pub scalars: Vec<Operand>,
    pub span: Span,
}

impl Call<'_> {
    pub fn pointee(&self, arg: usize) -> Place {
        self.args[arg].clone().pointee()
    }
}

impl Lowerer<'_> {
    pub(super) fn intrinsic(&mut self, typed: &Typed, args: &[Value], span: Span) -> Option<Value> {
        if let Some(name) = Self::wide_intrinsic(typed) {
            return self.call_wide_intrinsic(name, typed, args, span);
        }
        let scalars = args
            .iter()
            .zip(&typed.params)
            .filter_map(|(arg, ty)| Some(self.scalar(arg, ty.as_scalar()?)))
            .collect();
        let call = Call { name: &typed.instance.function.name, typed, args, scalars, span };
        let (generic, result) =
            (typed.instance.args.first().unwrap_or(&Ty::Error), typed.result.as_scalar());
        let operand = match (call.name, &call.scalars[..]) {
            (name, _) if let Some(answer) = self.differentiation_constant(name) => answer,
            ("detached", _) => return self.detached(&call),
            ("with_pullback", _) => return self.with_pullback(&call),
            ("slice_len", _) => self.len(&call.pointee(0)),
            ("sub_slice" | "sub_slice_mut", &[start, len]) => {
                return Some(Value::reference(self.sub_slice(&call.pointee(0), start, len)));
            }
            ("view_element", _) => return self.view_element(&call),
            ("view_contains", _) => self.view_contains(&call)?,
            ("view_check", _) => self.view_check(&call)?,
            (name, _) if name.starts_with("texture_") => return self.texture_intrinsic(&call),
            ("to_packed", _) => return self.pack_value(&call),
            ("from_packed", _) => return self.unpack_value(&call),
            ("is_f32", _) => boolean(generic.as_scalar() == Some(Scalar::F32)),
            ("is_subgroup_number", _) => {
                boolean(matches!(generic, Ty::Scalar(Scalar::U32 | Scalar::I32 | Scalar::F32)))
            }
            ("in_chunks", _) => {
                let size = typed.result.inner().inner().array_len()?;
                return Some(Value::reference(self.chunked(&call.pointee(0), size)));
            }
            ("flattened", _) => {
                let size = typed.params[0].inner().inner().array_len()?;
                return Some(Value::reference(self.flattened(&call.pointee(0), size)));
            }
            ("no_elements", _) => return self.no_elements(generic, span).map(Value::reference),
            ("text_bytes", _) => {
                return self.text_bytes(&call.pointee(0), span).map(Value::reference);
            }
            ("zeroed", _) => return self.stored(generic, span).map(|ty| self.zeroed(&ty)),
            ("transmute", &[value]) => self.builder.bitcast(value, result?),
            ("cast", _) => return self.cast_bytes(&args[0], [generic, &typed.result], span),
            ("f16_to_f32" | "f32_to_f16", &[value]) => self.builder.cast(value, result?),
            ("bit_width", _) => word(generic.as_scalar()?.bits() as usize),
            ("size_of", _) => self.size_of(generic, span)?,
            ("discriminant", _) => self.discriminant(&call.pointee(0), generic, result?)?,
            ("variant_rank", _) => self.variant_rank(&call.pointee(0), generic)?,
            ("add_overflows", &[a, b]) => self.builder.overflows(BinaryOp::Add, a, b),
            ("sub_overflows", &[a, b]) => self.builder.overflows(BinaryOp::Sub, a, b),
            ("mul_overflows", &[a, b]) => self.builder.overflows(BinaryOp::Mul, a, b),
            ("has_effects", _) => boolean(self.has_effects(&args[0], span)),
            ("has_own_clone", _) => boolean(infer::has_own_clone(self.cx, generic)),
            ("captures_own_clone", _) => boolean(self.captures_own_clone(&args[0], span)),
            ("set_searching", &[is_searching]) => {
                self.builder.is_searching = is_searching == boolean(true);
                return Some(Value::unit());
            }
            ("is_searching", _) => boolean(self.builder.is_searching),
            ("folding", _) => return self.folding(&args[0], span),
            ("is_folding", _) => boolean(self.builder.folding_at == Some(self.chain.len())),
            ("may_copy_body", _) => boolean(self.may_copy_body(generic)),
            ("copying_body", _) => return self.copying_body(&args[0], span),
            ("count_by", &[start, end, step]) => {
                self.count([start, end, step], span, |this, _, counter| {
                    _ = this.call_value(&args[3], vec![Value::Data(counter)], span)
                });
                return Some(Value::unit());
            }
            (name, scalars) => match find(MATH, "math_", name) {
                Some(function) => self.builder.math(function, scalars.into(), result?),
                None => return self.gpu_intrinsic(&call),
            },
        };
        Some(Value::Data(operand))
    }

    /// Always in the same local, so that a variable which is given it in a loop gains one option.
    fn no_elements(&mut self, element: &Ty, span: Span) -> Option<Place> {
        const NAME: &str = "no elements";
        let ty = Type::Array(self.local_type(element, span)?.into(), 1);
        let locals = &self.builder.function.locals;
        let local =
            match locals.iter().position(|it| it.name.as_deref() == Some(NAME) && it.ty == ty) {
                Some(known) => LocalId(known as u32),
                None => self.builder.local(Some(NAME), ty.clone()),
            };
        Some(self.sub_slice(&Place::at(Address::new(Root::Local(local), ty)), index(0), index(0)))
    }

    fn text_bytes(&mut self, text: &Place, span: Span) -> Option<Place> {
        match text {
            Place::Fixed(Value::Text(text)) => {
                let ty = Type::Array(Type::Scalar(Scalar::U8).into(), text.len() as u32);
                self.afford_parts(&ty, span)?;
                let bytes = text.bytes().map(|byte| integer(Scalar::U8, byte.into())).collect();
                let array = self.array_of(ty, bytes);
                Some(self.settle(None, Value::Data(array)))
            }
            Place::Choice(which, texts) => {
                let all = texts.iter().map(|text| self.text_bytes(text, span));
                Some(Place::Choice(*which, all.collect::<Option<_>>()?))
            }
            _ => Some(Place::Fixed(Value::Absent)),
        }
    }

    fn size_of(&mut self, ty: &Ty, span: Span) -> Option<Operand> {
        if let Some(why) = self.unknown_layout(ty) {
            return self.refuse(span, format!("a kernel does not know this size: {why}"));
        }
        Some(index(self.stored(ty, span)?.layout().size as usize))
    }
}
