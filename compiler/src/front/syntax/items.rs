//! Converts functions, constants, data types, traits and `impl` blocks.

use super::{Converter, make_type, name_of};
use crate::front::ast::*;
use crate::front::defs::Reviewed;
use crate::ir::Scalar;
use std::rc::Rc;
use syn::spanned::Spanned;

impl Converter<'_> {
    /// The item's definition, and the `impl`s that it is or derives.
    pub fn item(&mut self, id: DefId, item: &syn::Item) -> (Def, Vec<Impl>) {
        if let DefId::User(item) = id {
            (self.item, self.in_signature) = (Some(item), true);
        }
        let def = match item {
            syn::Item::Fn(it) => {
                Def::Function(Rc::new(self.function(&it.attrs, &it.sig, Some(&it.block))))
            }
            syn::Item::Const(it) => {
                Def::Function(Rc::new(self.named_const(&it.ident, &it.ty, Some(&it.expr))))
            }
            syn::Item::Struct(it) => return self.adt(id, &it.clone().into()),
            syn::Item::Enum(it) => return self.adt(id, &it.clone().into()),
            syn::Item::Type(it) => Def::Alias(self.generics(&it.generics), self.ty(&it.ty)),
            syn::Item::Trait(it) => Def::Trait(Rc::new(self.trait_item(id, it))),
            syn::Item::Impl(it) => {
                return (Def::Refused(""), self.impl_item(it).into_iter().collect());
            }
            // No type that a kernel can make in a constant has a cell, so its value never changes.
            syn::Item::Static(it) if matches!(it.mutability, syn::StaticMutability::None) => {
                Def::Function(Rc::new(self.named_const(&it.ident, &it.ty, Some(&it.expr))))
            }
            syn::Item::Static(_) => {
                Def::Refused("a kernel cannot reach a `static mut`; pass a buffer")
            }
            _ => Def::Refused("a kernel has no unions; use an enum, or `to_bits` and `from_bits`"),
        };
        (def, Vec::new())
    }

    /// What a review infers of the item that has just been read.
    pub fn reviewed(mut self, (def, impls): &(Def, Vec<Impl>)) -> Reviewed {
        let functions = match def {
            Def::Function(function) => vec![function.clone()],
            Def::Trait(declared) => declared.members.clone(),
            Def::Adt(adt) => {
                let fields = adt.variants.iter().flat_map(|it| &it.fields).map(|it| it.1.clone());
                let all = make_type(None, TypeKind::Tuple(fields.collect()));
                vec![self.function_of_type(&adt.generics, all)]
            }
            Def::Alias(generics, ty) => vec![self.function_of_type(generics, ty.clone())],
            Def::Refused(_) => impls.iter().flat_map(|it| &it.members).cloned().collect(),
        };
        Reviewed { functions, mentions: self.mentions }
    }

    /// A function with no body, whose inference only works out `result`.
    fn function_of_type(&mut self, generics: &Generics, result: Type) -> Rc<Function> {
        let function = self.finish("".into(), proc_macro2::Span::call_site(), result, None);
        Rc::new(Function { own: generics.clone(), ..function })
    }

    pub fn function(
        &mut self,
        attrs: &[syn::Attribute],
        sig: &syn::Signature,
        block: Option<&syn::Block>,
    ) -> Function {
        let outer_generics = self.generics.len();
        self.anonymous = Some(self.generics(&sig.generics));
        let params = sig.inputs.iter().map(|input| self.parameter(input)).collect();
        let own = self.anonymous.take().unwrap_or_default();
        let result = self.result_type(&sig.output);
        let refusal = match (&sig.asyncness, &sig.safety) {
            (Some(token), _) => Some((token.span, super::exprs::NO_ASYNC)),
            (_, syn::Safety::Unsafe(token)) => Some((token.span, super::exprs::NO_UNSAFE)),
            _ => None,
        };
        let body = match refusal {
            Some((span, why)) => Some(self.make(self.span(span), ExprKind::Refused(why.into()))),
            None => block.map(|block| self.inferred(|this| this.block(block))),
        };
        self.generics.truncate(outer_generics);
        let has = |name| self.user.is_none() && attrs.iter().any(|attr| attr.path().is_ident(name));
        let hints = Hints {
            outline: has("outline") || has("host"),
            host: has("host"),
            consumes: has("consumes"),
            ..Hints::default()
        };
        let has_receiver = matches!(sig.inputs.first(), Some(syn::FnArg::Receiver(_)));
        Function {
            own,
            params,
            hints,
            has_receiver,
            ..self.finish(name_of(&sig.ident), sig.ident.span(), result, body)
        }
    }

    fn parameter(&mut self, input: &syn::FnArg) -> (Pat, Type) {
        let receiver = match input {
            syn::FnArg::Typed(it) => {
                return (self.inferred(|this| this.pattern(&it.pat)), self.ty(&it.ty));
            }
            syn::FnArg::Receiver(receiver) => receiver,
        };
        let span = self.span(receiver.self_token.span);
        let this = self.self_type.clone().unwrap_or_else(|| make_type(span, self.placeholder()));
        let ty = match &receiver.kind {
            syn::ReceiverKind::Reference(_, _, mutable) => {
                make_type(span, TypeKind::Ref { mutable: mutable.is_some(), to: this })
            }
            syn::ReceiverKind::Typed(_, ty) => self.ty(ty),
            _ => this,
        };
        let variable =
            self.declare("self".into(), receiver.self_token.span, receiver.mutability.is_some());
        (self.make_pattern(span, PatKind::Bind { variable, by_ref: None, and: None }), ty)
    }

    fn named_const(
        &mut self,
        ident: &syn::Ident,
        ty: &syn::Type,
        value: Option<&syn::Expr>,
    ) -> Function {
        let ty = self.ty(ty);
        self.const_item(name_of(ident), ident.span(), ty, value)
    }

    pub(super) fn const_item(
        &mut self,
        name: Name,
        span: proc_macro2::Span,
        ty: Type,
        value: Option<&syn::Expr>,
    ) -> Function {
        let body = value.map(|value| self.inferred(|this| this.expr(value)));
        Function { is_const_item: true, ..self.finish(name, span, ty, body) }
    }

    fn finish(
        &mut self,
        name: Name,
        span: proc_macro2::Span,
        result: Type,
        body: Option<Expr>,
    ) -> Function {
        let state = std::mem::take(&mut self.body);
        Function {
            name,
            span: self.span(span),
            is_const_item: false,
            in_library: self.user.is_none(),
            item: self.item,
            owner: Owner::None,
            outer: Rc::default(),
            own: Generics::default(),
            has_receiver: false,
            params: Vec::new(),
            result,
            body,
            hints: Hints::default(),
            variables: state.variables,
            node_count: state.node_count,
            scopes: state.scopes,
            target_count: state.last_target + 1,
        }
    }

    fn adt(&mut self, id: DefId, item: &syn::DeriveInput) -> (Def, Vec<Impl>) {
        self.declare_generics(&item.generics);
        let args = (0..self.generics.len()).map(|index| make_type(None, TypeKind::Generic(index)));
        let self_type = make_type(None, TypeKind::Def(id, args.collect()));
        self.self_type = Some(self_type.clone());
        let generics = self.declared_generics(&item.generics, 0);
        let variants = match &item.data {
            syn::Data::Struct(it) => vec![self.variant(&item.ident, &it.fields, None)],
            syn::Data::Enum(it) => (it.variants.iter())
                .map(|it| {
                    self.variant(&it.ident, &it.fields, it.discriminant.as_ref().map(|it| &it.1))
                })
                .collect(),
            syn::Data::Union(_) => Vec::new(),
        };
        let is_enum = matches!(item.data, syn::Data::Enum(_));
        let adt = Adt {
            name: name_of(&item.ident),
            generics,
            is_enum,
            variants,
            repr: repr(&item.attrs),
        };
        let impls = super::derive::derived_impls(self.library, item, &adt, &self_type);
        (Def::Adt(Rc::new(adt)), impls)
    }

    fn variant(
        &mut self,
        ident: &syn::Ident,
        fields: &syn::Fields,
        discriminant: Option<&syn::Expr>,
    ) -> Variant {
        let field = |(index, field): (usize, &syn::Field)| {
            (
                field.ident.as_ref().map_or_else(|| index.to_string().into(), name_of),
                self.ty(&field.ty),
            )
        };
        Variant {
            name: name_of(ident),
            fields: fields.iter().enumerate().map(field).collect(),
            positional: matches!(fields, syn::Fields::Unnamed(_)),
            discriminant: discriminant.map(|value| self.constant(value)),
        }
    }

    fn trait_item(&mut self, id: DefId, item: &syn::ItemTrait) -> Trait {
        let this = make_type(None, TypeKind::Generic(0));
        self.generics.push("Self".into());
        let mut generics = self.generics(&item.generics);
        generics
            .params
            .insert(0, GenericParam { name: "Self".into(), const_type: None, default: None });
        let args =
            (1..generics.params.len()).map(|index| make_type(None, TypeKind::Generic(index)));
        let itself = Bound::Trait(TraitRef { def: id, args: args.collect(), bindings: Vec::new() });
        let on_self = std::iter::once(itself).chain(self.bounds(&item.supertraits));
        generics.bounds.splice(..0, on_self.map(|bound| (this.clone(), bound)));
        self.self_type = Some(this);

        let generics = Rc::new(generics);
        let (mut types, mut type_bounds, mut members) = (Vec::new(), Vec::new(), Vec::new());
        for member in &item.items {
            let function = match member {
                syn::TraitItem::Fn(it) => self.function(&it.attrs, &it.sig, it.default.as_ref()),
                syn::TraitItem::Const(it) => {
                    self.named_const(&it.ident, &it.ty, it.default.as_ref().map(|it| &it.1))
                }
                syn::TraitItem::Type(it) => {
                    let name = name_of(&it.ident);
                    if self.user.is_some() && it.generics.params.is_empty() {
                        let bounds = self.bounds(&it.bounds).into_iter();
                        type_bounds.extend(bounds.map(|bound| (name.clone(), bound)));
                    }
                    types.push(name);
                    continue;
                }
                _ => continue,
            };
            members.push(Rc::new(Function {
                owner: Owner::Trait(id),
                outer: generics.clone(),
                ..function
            }));
        }
        let visible = self.user.is_some() || matches!(item.vis, syn::Visibility::Public(_));
        Trait { name: name_of(&item.ident), generics, types, type_bounds, members, visible }
    }

    /// `None` if its trait is unknown to kernels, like `Display`.
    fn impl_item(&mut self, item: &syn::ItemImpl) -> Option<Impl> {
        self.declare_generics(&item.generics);
        let self_type = self.ty(&item.self_ty);
        self.self_type = Some(self_type.clone());
        let generics = Rc::new(self.declared_generics(&item.generics, 0));
        let implements = match &item.trait_ {
            Some((path, _)) => Some(self.trait_ref(path)?),
            None => None,
        };
        Some(self.impl_of(generics, self_type, implements, &item.items))
    }

    pub(super) fn impl_of(
        &mut self,
        generics: Rc<Generics>,
        self_type: Type,
        implements: Option<TraitRef>,
        items: &[syn::ImplItem],
    ) -> Impl {
        for item in items {
            if let syn::ImplItem::Type(it) = item {
                let ty = match it.generics.params.first() {
                    None => self.ty(&it.ty),
                    Some(param) => {
                        let why = "a kernel has no generic associated types; move the parameter to the trait";
                        make_type(self.span(param.span()), TypeKind::Refused(why.into()))
                    }
                };
                self.own_types.push((name_of(&it.ident), ty));
            }
        }
        let mut members = Vec::new();
        for item in items {
            let (mut function, visibility) = match item {
                syn::ImplItem::Fn(it) => {
                    (self.function(&it.attrs, &it.sig, Some(&it.block)), &it.vis)
                }
                syn::ImplItem::Const(it) => {
                    (self.named_const(&it.ident, &it.ty, Some(&it.expr)), &it.vis)
                }
                syn::ImplItem::Macro(it) => {
                    let why = "a kernel cannot see the items that a macro adds to an `impl`; write them out";
                    let self_type =
                        make_type(self.span(it.mac.path.span()), TypeKind::Refused(why.into()));
                    return Impl {
                        item: self.item,
                        generics,
                        self_type,
                        implements,
                        types: Vec::new(),
                        members: Vec::new(),
                    };
                }
                _ => continue,
            };
            let is_public = matches!(visibility, syn::Visibility::Public(_));
            function.hints.is_restricted =
                implements.is_none() && !(is_public && generics.has_only_known_bounds());
            let owner = Owner::Impl(self_type.clone());
            members.push(Rc::new(Function { owner, outer: generics.clone(), ..function }));
        }
        Impl {
            item: self.item,
            generics,
            self_type,
            implements,
            types: std::mem::take(&mut self.own_types),
            members,
        }
    }
}

fn repr(attrs: &[syn::Attribute]) -> Repr {
    let mut repr = Repr::default();
    for attr in attrs.iter().filter(|attr| attr.path().is_ident("repr")) {
        let parser = syn::punctuated::Punctuated::<syn::Meta, syn::Token![,]>::parse_terminated;
        for meta in attr.parse_args_with(parser).unwrap_or_default() {
            match meta.path().get_ident().map(ToString::to_string).as_deref() {
                Some("C" | "transparent") => repr.ordered = true,
                Some("u128" | "i128") => repr.is_wide = true,
                Some("packed") => repr.packed = true,
                Some("align") => {
                    let bytes =
                        meta.require_list().and_then(syn::MetaList::parse_args::<syn::LitInt>);
                    repr.align = bytes.and_then(|bytes| bytes.base10_parse()).ok();
                }
                name => {
                    repr.discriminant = Scalar::ALL.into_iter().find(|it| Some(it.name()) == name)
                }
            }
        }
    }
    repr
}
