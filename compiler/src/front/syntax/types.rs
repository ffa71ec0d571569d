//! Converts types, generic parameters, bounds, and the constants that stand in types.

use super::{Converter, make_type, name_of};
use crate::front::ast::*;
use crate::program::Namespace;
use std::rc::Rc;
use syn::spanned::Spanned;

impl Converter<'_> {
    pub(super) fn ty(&mut self, ty: &syn::Type) -> Type {
        let refused = |why: &str| TypeKind::Refused(why.into());
        let (span, kind) = match ty {
            syn::Type::Group(inner) => return self.ty(&inner.elem),
            syn::Type::Paren(inner) => return self.ty(&inner.elem),
            syn::Type::Path(it) => {
                let path = self.path(it.qself.as_ref(), &it.path, Namespace::Type);
                return self.path_as_type(path);
            }
            syn::Type::Array(it) => (
                it.bracket_token.span.join(),
                TypeKind::Array(self.ty(&it.elem), self.constant(&it.len)),
            ),
            syn::Type::Slice(it) => {
                (it.bracket_token.span.join(), TypeKind::Slice(self.ty(&it.elem)))
            }
            syn::Type::Tuple(it) => (
                it.paren_token.span.join(),
                TypeKind::Tuple(it.elems.iter().map(|it| self.ty(it)).collect()),
            ),
            syn::Type::Reference(it) => (
                it.and_token.span,
                TypeKind::Ref { mutable: it.mutability.is_some(), to: self.ty(&it.elem) },
            ),
            syn::Type::FnPtr(it) => (it.fn_token.span, self.signature(&it.inputs, &it.output)),
            syn::Type::ImplTrait(it) => (it.impl_token.span, self.impl_trait(it)),
            syn::Type::Infer(it) => (it.underscore_token.span, self.placeholder()),
            syn::Type::Never(it) => (it.bang_token.span, TypeKind::Never),
            syn::Type::TraitObject(_) => (
                ty.span(),
                refused(
                    "a kernel has no dynamic dispatch; use a generic parameter, `impl Trait` or an enum",
                ),
            ),
            syn::Type::Ptr(_) => {
                (ty.span(), refused("a kernel has no raw pointers; use a reference or an index"))
            }
            syn::Type::Macro(it) => (ty.span(), refused(&self.refusal(&it.mac))),
            _ => (ty.span(), refused("a kernel cannot see through this type; write it out")),
        };
        make_type(self.span(span), kind)
    }

    pub(super) fn result_type(&mut self, output: &syn::ReturnType) -> Type {
        match output {
            syn::ReturnType::Default => make_type(None, TypeKind::Tuple(Vec::new())),
            syn::ReturnType::Type(_, ty) => self.ty(ty),
        }
    }

    fn signature<'t>(
        &mut self,
        inputs: impl IntoIterator<Item = &'t syn::NamedArg>,
        output: &syn::ReturnType,
    ) -> TypeKind {
        let params = inputs.into_iter().map(|input| self.ty(&input.ty)).collect();
        TypeKind::Function(params, self.result_type(output))
    }

    fn impl_trait(&mut self, ty: &syn::TypeImplTrait) -> TypeKind {
        let bounds = self.bounds(&ty.bounds);
        let Some(anonymous) = &mut self.anonymous else { return TypeKind::Opaque(bounds) };
        let index = self.generics.len();
        self.generics.push("".into());
        anonymous.params.push(GenericParam { name: "".into(), const_type: None, default: None });
        let subject = make_type(None, TypeKind::Generic(index));
        anonymous.bounds.extend(bounds.into_iter().map(|bound| (subject.clone(), bound)));
        TypeKind::Generic(index)
    }

    pub(super) fn bounds<'t>(
        &mut self,
        bounds: impl IntoIterator<Item = &'t syn::TypeParamBound>,
    ) -> Vec<Bound> {
        let convert = |bound: &syn::TypeParamBound| {
            let syn::TypeParamBound::Trait(bound) = bound else { return None };
            let last = bound.path.segments.last()?;
            match &last.arguments {
                syn::PathArguments::Parenthesized(call) => Some(Bound::Callable(make_type(
                    None,
                    self.signature(&call.inputs, &call.output),
                ))),
                _ => Some(match self.trait_ref(&bound.path) {
                    // Many types have a `Hash` that no kernel needs, and that nobody has marked.
                    Some(known)
                        if self.user.is_some() && known.def == self.library.item("Hash") =>
                    {
                        Bound::Unknown("Hash".into())
                    }
                    Some(known) => Bound::Trait(known),
                    // The library's `Iterator` has the methods of both.
                    None if last.ident == "DoubleEndedIterator"
                        || last.ident == "ExactSizeIterator" =>
                    {
                        let (def, bindings) = (self.library.item("Iterator"), self.bindings(last));
                        Bound::Trait(TraitRef { def, args: Vec::new(), bindings })
                    }
                    None => Bound::Unknown(name_of(&last.ident)),
                }),
            }
        };
        bounds.into_iter().filter_map(convert).collect()
    }

    /// Brings the parameters into scope, after those that are there.
    pub(super) fn generics(&mut self, generics: &syn::Generics) -> Generics {
        let first = self.generics.len();
        self.declare_generics(generics);
        self.declared_generics(generics, first)
    }

    pub(super) fn declare_generics(&mut self, generics: &syn::Generics) {
        self.generics.extend(generics.params.iter().filter_map(|param| match param {
            syn::GenericParam::Type(it) => Some(name_of(&it.ident)),
            syn::GenericParam::Const(it) => Some(name_of(&it.ident)),
            syn::GenericParam::Lifetime(_) => None,
        }));
    }

    /// Converts parameters that are in scope from index `first` on.
    pub(super) fn declared_generics(&mut self, generics: &syn::Generics, first: usize) -> Generics {
        let mut out = Generics::default();
        for param in &generics.params {
            let subject = make_type(None, TypeKind::Generic(first + out.params.len()));
            let (ident, const_type, default) = match param {
                syn::GenericParam::Lifetime(_) => continue,
                syn::GenericParam::Type(it) => {
                    out.bounds.extend(
                        self.bounds(&it.bounds).into_iter().map(|it| (subject.clone(), it)),
                    );
                    (&it.ident, None, it.default.as_ref().map(|(_, ty)| self.ty(ty)))
                }
                syn::GenericParam::Const(it) => {
                    let default = it.default.as_ref().map(|(_, value)| self.constant(value));
                    (&it.ident, Some(self.ty(&it.ty)), default)
                }
            };
            out.params.push(GenericParam { name: name_of(ident), const_type, default });
        }
        for predicate in generics.where_clause.iter().flat_map(|clause| &clause.predicates) {
            if let syn::WherePredicate::Type(it) = predicate {
                let subject = self.ty(&it.bounded_ty);
                out.bounds
                    .extend(self.bounds(&it.bounds).into_iter().map(|it| (subject.clone(), it)));
            }
        }
        out
    }

    pub(super) fn generic_args(&mut self, arguments: &syn::PathArguments) -> Vec<Type> {
        match arguments {
            syn::PathArguments::AngleBracketed(list) => self.argument_list(&list.args),
            _ => Vec::new(),
        }
    }

    pub fn argument_list<'t>(
        &mut self,
        args: impl IntoIterator<Item = &'t syn::GenericArgument>,
    ) -> Vec<Type> {
        let convert = |arg: &syn::GenericArgument| match arg {
            syn::GenericArgument::Const(value) => Some(self.constant(value)),
            syn::GenericArgument::Type(ty) => Some(self.type_or_constant(ty)),
            _ => None,
        };
        args.into_iter().filter_map(convert).collect()
    }

    /// A bare name among generic arguments parses as a type, even where it is a `const`.
    fn type_or_constant(&mut self, ty: &syn::Type) -> Type {
        let converted = self.ty(ty);
        match (ty, &*converted.kind) {
            (syn::Type::Group(inner), _) => self.type_or_constant(&inner.elem),
            (syn::Type::Path(it), TypeKind::Refused(_)) => {
                self.path(None, &it.path, Namespace::Value).base
            }
            _ => converted,
        }
    }

    /// An array's length, a const argument or a discriminant.
    pub fn constant(&mut self, value: &syn::Expr) -> Type {
        match value {
            syn::Expr::Group(inner) => return self.constant(&inner.expr),
            syn::Expr::Infer(it) => return make_type(self.span(it.span()), self.placeholder()),
            syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(number), .. }) => {
                if let Ok(value) = number.base10_parse() {
                    return make_type(self.span(number.span()), TypeKind::Number(value));
                }
            }
            syn::Expr::Block(it) => {
                if let [syn::Stmt::Expr(only, None)] = &it.block.stmts[..] {
                    return self.constant(only);
                }
            }
            syn::Expr::Path(it) => {
                let path = self.path(it.qself.as_ref(), &it.path, Namespace::Value);
                if path.member.is_none() {
                    return path.base;
                }
            }
            _ => {}
        }
        let span = self.span(value.span());
        make_type(span, TypeKind::Computed(Rc::new(self.anonymous_const(value))))
    }

    /// Stable Rust lets no generic parameter into such an expression, so it stands alone.
    fn anonymous_const(&mut self, value: &syn::Expr) -> Function {
        let mut inner = Converter::new(self.library, self.user);
        if self.generics.is_empty() {
            inner.self_type = self.self_type.clone();
        }
        (inner.depth, inner.item) = (self.depth, self.item);
        let mut function = inner.const_item(
            "".into(),
            value.span(),
            make_type(None, TypeKind::Generic(0)),
            Some(value),
        );
        function.own.params.push(GenericParam { name: "".into(), const_type: None, default: None });
        function
    }

    /// A constant expression that may use the generic parameters of `function`, as an instance
    /// with the same arguments.
    pub fn constant_within(&mut self, function: &Function, value: &syn::Expr) -> Function {
        self.generics = function.own.params.iter().map(|param| param.name.clone()).collect();
        let mut constant =
            self.const_item("".into(), value.span(), make_type(None, TypeKind::Infer), Some(value));
        constant.own = function.own.clone();
        constant
    }

    /// Each use of an item would infer a `_` in its signature anew, so that is an error, as in Rust.
    pub(super) fn placeholder(&self) -> TypeKind {
        match self.in_signature {
            true => TypeKind::Unresolved("an item's signature cannot have `_` in it".into()),
            false => TypeKind::Infer,
        }
    }

    /// Converts a part of an item whose types are inferred.
    pub(super) fn inferred<T>(&mut self, convert: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::take(&mut self.in_signature);
        let converted = convert(self);
        self.in_signature = outer;
        converted
    }
}
