//! Sweeps hand-built IR through the writer and naga. Values are tested on devices, in `tests/`.

use super::{Sample, print, validate};
use crate::analysis::demands::Demands;
use crate::analysis::survey::Survey;
use crate::ir::*;
use crate::{memory, passes};
use proc_macro2::Span;
use std::rc::Rc;

fn array(element: Type, len: u32) -> Type {
    Type::Array(Rc::new(element), len)
}

/// A `#[repr(C)]` struct.
fn record(types: &[Type]) -> Type {
    let (mut fields, mut size, mut align) = (Vec::new(), 0u64, 1);
    for ty in types {
        let layout = ty.layout();
        let offset = size.next_multiple_of(layout.align);
        fields.push(Field { name: fields.len().to_string(), ty: ty.clone(), offset });
        (size, align) = (offset + layout.size, align.max(layout.align));
    }
    let layout = Layout { size: size.next_multiple_of(align), align };
    Type::Struct(Rc::new(Struct { name: "Record".into(), fields, layout }))
}

fn stored_types() -> Vec<Type> {
    use Scalar::*;
    let scalars = [U8, I8, I16, F16, I32, F32, I64, F64].map(Type::Scalar);
    let [byte, _, short, half, _, float, _, double] = scalars.clone();
    let arrays = [0, 3, 8, 101, 128]
        .into_iter()
        .flat_map(|len| [&byte, &half, &float, &double].map(|element| array(element.clone(), len)));
    let mixed = record(&[float.clone(), byte.clone(), byte.clone(), short.clone()]);
    let records = [
        record(&[]),
        record(&[byte.clone(), array(byte.clone(), 4), byte.clone()]),
        record(&[short, array(half.clone(), 70), array(record(&[]), 3)]),
        record(&[double.clone(), array(array(float.clone(), 70), 2)]),
        array(mixed.clone(), 33),
        mixed,
    ];
    scalars.into_iter().chain(arrays).chain(records).collect()
}

#[derive(Default)]
struct Sketch {
    params: Vec<Param>,
    function: Function,
}

impl Sketch {
    fn param(&mut self, kind: ParamKind, ty: &Type) -> ParamId {
        self.params.push(Param::new("p".into(), kind, ty.clone(), Span::call_site()));
        ParamId(self.params.len() as u32 - 1)
    }

    fn bind(&mut self, expr: Expr, ty: &Type) -> Operand {
        let id = ValueId(self.function.values.len() as u32);
        self.function.values.push(Variable { name: None, ty: ty.clone() });
        self.function.body.push(Stmt::Let(id, expr));
        Operand::Value(id)
    }

    fn element(&mut self) -> Step {
        let index = self.bind(Expr::Thread(ThreadValue::GlobalIndex), &Type::Scalar(Scalar::Usize));
        Step::Element { index, window: None }
    }

    /// A new parameter's value, or one element of it.
    fn place(&mut self, kind: ParamKind, ty: &Type) -> Place {
        let path = if matches!(kind, ParamKind::Slice(_)) { vec![self.element()] } else { vec![] };
        Place { root: Root::Param(self.param(kind, ty)), path, span: Span::call_site() }
    }

    fn input(&mut self, ty: &Type) -> Operand {
        let param = self.param(ParamKind::Value, ty);
        self.bind(Expr::Param(param), ty)
    }

    fn output(&mut self, expr: Expr, ty: &Type) {
        let value = self.bind(expr, ty);
        self.store(value, ty);
    }

    fn store(&mut self, value: Operand, ty: &Type) {
        let place = self.place(ParamKind::Shared, ty);
        self.function.body.push(Stmt::Store { place, value });
    }

    fn check(self) {
        let (workgroup, span) = ([8, 8, 1].map(Extent::Fixed), Span::call_site());
        let kernel = Kernel {
            params: self.params,
            workgroup,
            body: self.function,
            spill: None,
            subgroups_are_optional: false,
            span,
        };
        let module = Module { kernel, functions: vec![], tables: vec![], sites: vec![] };
        let (optimised, demands) = (passes::optimise(&module, true).unwrap(), Demands::of(&module));
        let survey = Survey::of(&optimised);
        let plan = memory::plan(&optimised, &survey, &demands);
        let shader = print(&optimised, &survey, &plan, &demands);
        for sample in [Sample::Standard, Sample::Opposite] {
            let text = shader.as_ref().unwrap().text(sample);
            validate(&text, span).unwrap_or_else(|error| panic!("{text}\n{error}"));
        }
    }
}

#[test]
fn every_stored_type_moves_through_every_kind_of_parameter() {
    use {Access::*, ParamKind::*};
    let pairs = [(Slice(Read), Slice(Write)), (Each(Read), Each(Write)), (Single(Write), Shared)];
    for (ty, (from, to)) in stored_types().iter().flat_map(|ty| pairs.map(|pair| (ty, pair))) {
        let mut sketch = Sketch::default();
        let (mut source, mut target) = (sketch.place(from, ty), sketch.place(to, ty));
        let value = sketch.input(ty);
        sketch.function.body.push(Stmt::Store { place: target.clone(), value });
        // The whole, then its last part, and so on down to a scalar.
        let mut ty = ty;
        loop {
            let value = sketch.bind(Expr::Load(source.clone()), ty);
            let place = target.clone();
            let condition = sketch.input(&Type::Scalar(Scalar::Bool));
            let (then, span) = (vec![Stmt::Store { place, value }], Span::call_site());
            sketch.function.body.push(Stmt::If { condition, then, otherwise: vec![], span });
            let Some(last) = ty.part_count().and_then(|count| count.checked_sub(1)) else { break };
            let step =
                if matches!(ty, Type::Array(..)) { sketch.element() } else { Step::Field(last) };
            source.path.push(step);
            target.path.push(step);
            ty = ty.part(last).unwrap();
        }
        sketch.check();
    }
}

#[test]
fn every_scalar_has_its_operations_casts_and_edge_literals() {
    use BinaryOp::*;
    for scalar in Scalar::ALL {
        let (mut sketch, ty) = (Sketch::default(), Type::Scalar(scalar));
        let a = sketch.input(&ty);
        let top = 1 << (scalar.bits() - 1);
        let edges = [0, 1, top, top - 1, -1].map(|bits| Literal::integer(scalar, bits));
        let others = edges.map(Operand::Literal).into_iter().chain([sketch.input(&ty)]);
        let operators: &[_] = match scalar {
            Scalar::Bool => &[And, Xor, Lt, Eq],
            Scalar::F16 => &[],
            Scalar::F32 | Scalar::F64 => &[Add, Div, Lt],
            _ => &[Add, Sub, Mul, Div, Rem, Or, Lt],
        };
        for b in others {
            sketch.store(b, &ty);
            for &op in operators {
                let result = Type::Scalar(if op.is_comparison() { Scalar::Bool } else { scalar });
                sketch.output(Expr::Binary(op, b, a), &result);
                sketch.output(Expr::Binary(op, a, b), &result);
                if scalar.is_integer() && matches!(op, Add | Sub | Mul) {
                    sketch.output(Expr::Overflows(op, a, b), &Type::Scalar(Scalar::Bool));
                }
            }
        }
        for to in Scalar::ALL.into_iter().filter(|&to| to != Scalar::Bool) {
            let pair = [scalar, to];
            if !pair.contains(&Scalar::F16) || pair.contains(&Scalar::F32) {
                sketch.output(Expr::Cast(a), &Type::Scalar(to));
            }
            if scalar.bits() == to.bits() {
                sketch.output(Expr::Bitcast(a), &Type::Scalar(to));
            }
        }
        sketch.check();
    }
}

#[test]
fn every_atomic_has_its_operations_in_both_address_spaces() {
    use {AtomicUpdate::*, Scalar::*};
    for scalar in [U32, I32, U64, I64, F32] {
        for kind in [ParamKind::Slice(Access::Atomic), ParamKind::Shared] {
            let (mut sketch, ty) = (Sketch::default(), Type::Scalar(scalar));
            let (value, place) = (sketch.input(&ty), sketch.place(kind, &Type::Atomic(scalar)));
            let updates = &[Swap, Add, Sub, Min, Max, And][..if scalar == F32 { 3 } else { 6 }];
            let mut ops: Vec<_> = updates.iter().map(|&op| AtomicOp::Update(op, value)).collect();
            ops.push(AtomicOp::Load);
            ops.extend(
                (scalar != F32).then_some(AtomicOp::CompareExchange { current: value, new: value }),
            );
            for op in ops {
                sketch.bind(Expr::Atomic { place: place.clone(), op }, &ty);
                sketch.output(Expr::Atomic { place: place.clone(), op }, &ty);
            }
            sketch.function.body.push(Stmt::AtomicStore { place, value });
            sketch.check();
        }
    }
}

#[test]
fn matrices_load_from_every_kind_of_tile() {
    let span = Span::call_site();
    for (scalar, width) in
        [Scalar::F16, Scalar::F32].into_iter().flat_map(|s| [1, 2, 4, 8].map(|n| (s, n)))
    {
        let mut sketch = Sketch::default();
        let matrix = |role| Type::Matrix(Matrix { scalar, side: 16, role });
        let element =
            if width == 1 { Type::Scalar(scalar) } else { array(Type::Scalar(scalar), width) };
        let stride = sketch.input(&Type::Scalar(Scalar::Usize));
        let tile = |first, row_major| Box::new(Tile { first, stride, row_major });

        let source = sketch.place(ParamKind::Slice(Access::Read), &element);
        let mut staged = sketch.place(ParamKind::Shared, &array(element.clone(), 512));
        staged.path.push(sketch.element());
        let value = sketch.bind(Expr::Load(source.clone()), &element);
        sketch.function.body.push(Stmt::Store { place: staged.clone(), value });

        let a = sketch.bind(Expr::MatrixLoad(tile(source, true)), &matrix(MatrixRole::Left));
        let b = sketch.bind(Expr::MatrixLoad(tile(staged, false)), &matrix(MatrixRole::Right));
        let sum = matrix(MatrixRole::Accumulator);
        let c = sketch.bind(Expr::Zero, &sum);
        let value = sketch.bind(Expr::MatrixMulAdd { a, b, c, span }, &sum);
        let target = sketch.place(ParamKind::Slice(Access::Write), &Type::Scalar(scalar));
        sketch.function.body.push(Stmt::MatrixStore { tile: tile(target, true), value });
        sketch.check();
    }
}
