//! Evaluates the user's constants as rustc does, by lowering each and running it.

use super::Lowerer;
use super::value::{Address, Place, Value};
use crate::front::ast::Span;
use crate::front::context::Context;
use crate::front::ty::{Instance, Ty};
use crate::front::{infer, limits, reach};
use crate::ir::{self, Constant, Operand, Root, Stmt, Type, constant};

pub fn evaluate(cx: &Context, instance: &Instance, used_at: Span) -> Option<Constant> {
    let instance = infer::dispatch(cx, instance, used_at)?;
    if let Some(known) = cx.constants.borrow().get(&instance) {
        if known.is_none() && cx.error_count() == 0 {
            cx.ill_typed(used_at, "this constant depends on itself");
        }
        return known.clone();
    }
    cx.constants.borrow_mut().insert(instance.clone(), None);
    let value = run(cx, &instance, instance.function.span.or(used_at));
    cx.constants.borrow_mut().insert(instance, value.clone());
    value
}

fn run(cx: &Context, instance: &Instance, span: Span) -> Option<Constant> {
    let (errors, typed) = (cx.error_count(), reach::check_all(cx, instance, span)?);
    let mut lowerer = Lowerer::new(cx, typed.clone(), cx.locate(span));
    lowerer.budget = limits::CONSTANT_EXPRESSIONS;
    let function = if lowerer.referenced_element(&typed.result).is_some() {
        lowerer.referenced_array(instance, span)?
    } else {
        lowerer.builder.function.result = Some(lowerer.stored(&typed.result, span)?);
        lowerer.finish_function(Vec::new())
    };
    if cx.error_count() > errors {
        return None;
    }
    let output = &lowerer.output;
    match constant::evaluate(&function, &output.functions, &output.tables) {
        Ok(value) => return Some(value),
        Err(constant::Stop::TooCostly) => cx.refuse(
            span,
            "this constant takes too long to evaluate; compute it on the host and pass it in",
        ),
        Err(_) => cx.ill_typed(span, "kernelgraph cannot evaluate this constant"),
    }
    None
}

impl Lowerer<'_> {
    pub(super) fn constant(&mut self, instance: &Instance, ty: &Ty, span: Span) -> Option<Value> {
        let instance = infer::dispatch(self.cx, instance, Some(self.locate(span)))?;
        if let Some(element) = self.referenced_element(ty)
            && !instance.function.in_library
        {
            let array = evaluate(self.cx, &instance, span)?;
            if let len @ 1.. = array.parts().len() {
                let ty = Type::Array(element.into(), len as u32);
                return self
                    .constant_place(&instance.function.name, array, &ty)
                    .map(Value::reference);
            }
        }
        // The library's fold as they are lowered, and other references have no value to keep.
        let Some(plain) = self.plain(ty).filter(|_| !instance.function.in_library) else {
            return self.call(&instance, Vec::new(), span);
        };
        let place = self.constant_place(
            &instance.function.name,
            evaluate(self.cx, &instance, span)?,
            &plain,
        )?;
        self.load(&place, ty, span)
    }

    /// The type of the elements, if `ty` is a shared reference to an array or a slice of plain data.
    fn referenced_element(&mut self, ty: &Ty) -> Option<Type> {
        let Ty::Ref(false, to) = ty else { return None };
        let (Ty::Array(element, _) | Ty::Slice(element)) = &**to else { return None };
        self.plain(element)
    }

    /// A function that gives the array which a constant refers to. If that is not the whole of one
    /// array it gives an empty one, and the constant is lowered where it is used.
    fn referenced_array(&mut self, instance: &Instance, span: Span) -> Option<ir::Function> {
        let array = match self.call(instance, Vec::new(), span)?.pointee() {
            Place::Memory(address) if address.window.is_none() => self.read(&address, span),
            Place::Fixed(Value::Data(array)) => array,
            _ => self.builder.zero(&Type::Array(Type::Scalar(ir::Scalar::U32).into(), 0)),
        };
        self.builder.push(Stmt::Return(Some(array)));
        let result = Some(self.builder.function.type_of(array));
        let body = std::mem::take(&mut self.builder.block);
        Some(ir::Function { body, result, ..std::mem::take(&mut self.builder.function) })
    }

    fn constant_place(&mut self, name: &str, value: Constant, ty: &Type) -> Option<Place> {
        match (value, ty) {
            (Constant::Scalar(literal), _) => {
                Some(Place::Fixed(Value::Data(Operand::Literal(literal))))
            }
            (Constant::Composite(values), Type::Struct(plain)) => {
                let fields = values
                    .iter()
                    .zip(&plain.fields)
                    .map(|(value, field)| self.constant_place(name, value.clone(), &field.ty));
                Some(Place::Fields(fields.collect::<Option<_>>()?))
            }
            (value, _) => {
                let id = self.output.table(name, ty, value);
                Some(Place::at(Address {
                    frozen: true,
                    ..Address::new(Root::Table(id), ty.clone())
                }))
            }
        }
    }
}
