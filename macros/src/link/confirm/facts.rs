//! The statements that compile only if a fact holds.
//!
//! Most set a *rival* against whatever the user may have: a member of the same name in a trait of
//! ours. If the rival is chosen, nothing else was there.

use super::{Confirmation, copy};
use crate::link::entry::{Kind, ident};
use crate::link::generated::{generated_at, map_tokens, member_ident, path_at};
use crate::link::stamp;
use kernelgraph_compiler::program::claims::{
    ANY_LENGTH, ANY_TYPE, Fact, ROOT, ReceiverForm, TraitText,
};
use kernelgraph_compiler::program::route::Route;
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};

/// A type for the gaps of an outline, which meets the bounds of all std's iterators.
const FILLER: &str = "::core::option::IntoIter<[(); 1]>";

/// A block, or `None` if the item has nothing to check against.
pub fn check(confirmation: &Confirmation, fact: &Fact, span: Span) -> Option<TokenStream> {
    let span = generated_at(span);
    let root = path_at(confirmation.root, span);
    let writer =
        Writer { confirmation, private: quote_spanned!(span=> #root::__private), root, span };
    let statements = writer.statements(fact)?;
    Some(quote_spanned!(span=> { #statements }))
}

struct Writer<'a> {
    confirmation: &'a Confirmation<'a>,
    root: TokenStream,
    private: TokenStream,
    span: Span,
}

impl Writer<'_> {
    fn statements(&self, fact: &Fact) -> Option<TokenStream> {
        let Self { private, span, .. } = self;
        let span = *span;
        Some(match fact {
            Fact::NoMethod { receiver, last, name, arguments } => {
                self.no_method(receiver, *last, name, *arguments)
            }
            Fact::NoTrait { name, known } => self.no_trait(name, known),
            Fact::NoInherent { owner, name } => {
                let (owner, rival) = (self.lex(owner), self.rival_constant(name));
                let name = member_ident(name, span);
                quote_spanned!(span=> #rival #private::no_inherent::<#owner>(<#owner>::#name);)
            }
            // Without an inherent one, the rival ties with the trait's that the user calls.
            Fact::Inherent { owner, name } => {
                let (owner, rival) = (self.lex(owner), self.rival_constant(name));
                let name = member_ident(name, span);
                quote_spanned!(span=> #rival let _ = <#owner>::#name;)
            }
            Fact::Usable { owner, name } => {
                let (owner, witness) = (self.lex(owner), stamp::member_witness(name, span));
                quote_spanned!(span=> let _ = <#owner>::#witness;)
            }
            // Unlike `.`, this never looks further than the struct itself.
            Fact::VisibleField { owner, name } => {
                let owner = self.lex(owner);
                let field = match name.parse() {
                    Ok(index) => syn::Member::Unnamed(syn::Index { index, span }),
                    Err(_) => syn::Member::Named(member_ident(name, span)),
                };
                quote_spanned!(span=> let _ = ::core::mem::offset_of!(#owner, #field);)
            }
            Fact::OfBuiltinTrait { owner, name, of } => {
                let (owner, name, of) = (self.lex(owner), member_ident(name, span), self.lex(of));
                quote_spanned! {span=>
                    #private::Pair(&<#owner>::#name, &<#owner as #of>::#name).is_builtin();
                }
            }
            Fact::GenericOfBuiltinTrait { owner, name, of, sample } => {
                let (owner, name, of) = (self.lex(owner), member_ident(name, span), self.lex(of));
                let sample = self.lex(sample);
                quote_spanned! {span=>
                    #private::Pair(&<#owner>::#name::<#sample>, &<#owner as #of>::#name::<#sample>)
                        .is_builtin();
                }
            }
            Fact::OfMarkedTrait { owner, trait_name, arguments, path } => self.of_marked_trait(
                &self.lex(owner),
                trait_name,
                &self.lex(arguments),
                path.as_ref(),
            ),
            Fact::IsFunction { path, item, arguments, values } => {
                let item = &self.confirmation.program.items[item.0 as usize];
                let syn::Item::Fn(function) = &item.syntax else { return None };
                let lifetimes = (0..stamp::early_lifetimes(function)?).map(|_| quote!('_));
                let (path, arguments, values) =
                    (self.path(path), self.all(arguments), self.all(values));
                quote_spanned! {span=>
                    let _ = #private::put_gpu_on_this_function!(
                        #path::<#(#lifetimes,)* #(#arguments),*>(#(#values),*)
                    );
                }
            }
            Fact::IsFunctionIn { name, item, caller, member } => {
                let items = &self.confirmation.program.items;
                let syn::Item::Fn(function) = &items[item.0 as usize].syntax else { return None };
                let lifetimes = stamp::early_lifetimes(function)?;
                let wrapper = quote_spanned!(span=> #private::put_gpu_on_this_function);
                let path = copy::Witnessed { name, lifetimes, wrapper };
                let place = self.confirmation.places.at(items[caller.0 as usize].scope);
                copy::of(&place.source, member, path)?
            }
            Fact::IsType { path, arguments, meaning } => {
                let (path, arguments, meaning) =
                    (self.path(path), self.all(arguments), self.lex(meaning));
                quote_spanned!(span=> #private::is_marked_type::<#path<#(#arguments),*>, #meaning>();)
            }
            Fact::IsConstructor { path, arguments, is_unit } => {
                let (path, arguments) = (self.path(path), self.all(arguments));
                let ty = quote_spanned!(span=> #path<#(#arguments),*>);
                match is_unit {
                    true => quote_spanned!(span=> let _: #ty = #path;),
                    false => quote_spanned! {span=>
                        let #private::put_gpu_on_this_function!(#path(..)) = #private::any::<&#ty>();
                    },
                }
            }
            Fact::OfPrimitive { primitive, owner, name, is_float } => {
                let (primitive, owner, name) =
                    (self.lex(primitive), self.lex(owner), member_ident(name, span));
                let (found, real) = (
                    quote_spanned!(span=> #primitive::#name),
                    quote_spanned!(span=> <#owner>::#name),
                );
                let same_value = is_float.map(|is_float| {
                    let kind = if is_float { Kind::Number } else { Kind::Whole };
                    let [a, b] =
                        [&found, &real].map(|it| stamp::number_bits(it.clone(), kind, span));
                    let message = format!(
                        "this is in a module called `{primitive}`, and is not marked `#[gpu]`"
                    );
                    quote_spanned!(span=> const _: () = #private::is_same_number(#a, #b, #message);)
                });
                quote_spanned!(span=> #private::Pair(&#found, &#real).is_builtin(); #same_value)
            }
            // Where a type is wanted, rustc passes over such a module, but an import does not.
            Fact::NoModule { primitive } => {
                let primitive = self.lex(primitive);
                let found = format_ident!("write_the_type_in_angle_brackets", span = span);
                quote_spanned!(span=> use #primitive as #found; let _: #found;)
            }
            Fact::NoImpl { of, arguments } => {
                let ((definition, bounds), arguments) = (self.bounds(of), self.lex(arguments));
                quote_spanned! {span=>
                    use #private::Otherwise as _;
                    #definition
                    #private::no_impl(#private::Ask::<#bounds, #arguments>::ANSWER);
                }
            }
            Fact::NoIndex { of, arguments } => {
                let ((definition, bounds), arguments) = (self.bounds(of), self.lex(arguments));
                quote_spanned! {span=>
                    use #private::Otherwise as _;
                    #definition
                    #private::no_index(#private::Ask::<#bounds, #arguments>::ANSWER);
                }
            }
            Fact::NotBothMasks { of, arguments } => {
                let ((definition, bounds), arguments) = (self.bounds(of), self.all(arguments));
                let message = "a kernel cannot tell `BVec3` from `BVec3A`, or `BVec4` from \
                               `BVec4A`; implement this trait for only one of them";
                quote_spanned! {span=>
                    use #private::Otherwise as _;
                    #definition
                    const _: () = ::core::assert!(!(#(#private::Ask::<#bounds, #arguments>::YES)&*), #message);
                }
            }
            Fact::ImplApplies { key, arguments } => {
                let arguments = self.lex(arguments);
                quote_spanned!(span=> #private::holds::<#private::Marked<_, #key, ()>, #arguments>();)
            }
            Fact::LaidOutAlike { ty, mirror_key } => {
                let (ty, key) = (self.lex(ty), self.lex(mirror_key));
                quote_spanned!(span=> const _: () = #private::is_laid_out_alike::<#ty, _, #key>();)
            }
            Fact::NoDrop { ty } => {
                let ty = self.lex(ty);
                quote_spanned! {span=>
                    use #private::Otherwise as _;
                    #private::no_drop::<#ty>(#private::Ask::<#private::Drops, (#private::Is<#ty>,)>::ANSWER);
                }
            }
            Fact::NoDropByKey { key } => quote_spanned! {span=>
                #private::no_drop_here(
                    #private::any::<#private::Marked<_, #key, #private::WhetherDropped>>(),
                );
            },
        })
    }

    /// The rival fits only the `last` form of the receiver, so anything that fits sooner wins.
    fn no_method(
        &self,
        receiver: &str,
        last: ReceiverForm,
        name: &str,
        arguments: usize,
    ) -> TokenStream {
        let (private, span) = (&self.private, self.span);
        let borrow = match last {
            ReceiverForm::Value => "",
            ReceiverForm::Borrowed => "&",
            ReceiverForm::BorrowedMutably => "&mut ",
        };
        let mut rest = receiver;
        while let Some(inner) = rest.strip_prefix("&mut ").or(rest.strip_prefix('&')) {
            rest = inner;
        }
        let references = format!("{borrow}{}", &receiver[..receiver.len() - rest.len()]);
        let bound = (!references.is_empty()).then(|| quote!(: ?::core::marker::Sized));
        // While the call is resolved, the gaps of an outline are open, and so fit every impl.
        let with = |ty, len| self.lex(&receiver.replace(ANY_TYPE, ty).replace(ANY_LENGTH, len));
        let (references, open, filled) = (self.lex(&references), with("_", "_"), with(FILLER, "1"));
        let (name, rival) = (member_ident(name, span), self.rival_trait());
        let params = (0..arguments).map(|_| quote!(_: ()));
        let values = (0..arguments).map(|_| quote_spanned!(span=> #private::any()));
        quote_spanned! {span=>
            trait #rival: ::core::marker::Sized {
                fn #name(self, #(#params),*) -> #private::Rival { #private::Rival }
            }
            impl<__Any #bound> #rival for #references __Any {}
            let __receiver = #private::any::<&mut #open>();
            let _: &mut #filled = #private::no_method((*__receiver).#name(#(#values),*), __receiver);
        }
    }

    /// Every trait may be one of an unknown type's, so the rival ties with any that is in scope.
    fn no_trait(&self, name: &str, known: &[String]) -> TokenStream {
        let span = self.span;
        let (name, known) =
            (member_ident(name, span), known.iter().map(|it| member_ident(it, span)));
        let rival = format_ident!("keep_the_other_trait_out_of_scope_here", span = span);
        let phantom = quote_spanned!(span=> ::core::marker::PhantomData);
        quote_spanned! {span=>
            #[no_implicit_prelude]
            mod __traits {
                use super::*;
                #(enum #known {})*
                trait #rival { const #name: #phantom<Self> = #phantom; }
                impl #rival for () {}
                const _: #phantom<()> = <_>::#name;
            }
        }
    }

    fn rival_constant(&self, name: &str) -> TokenStream {
        let (private, name, rival) =
            (&self.private, member_ident(name, self.span), self.rival_trait());
        quote_spanned! {self.span=>
            trait #rival { const #name: #private::Rival = #private::Rival; }
            impl<__Any: ?::core::marker::Sized> #rival for __Any {}
        }
    }

    /// Where it ties, rustc lists this name beside that of the user's trait.
    fn rival_trait(&self) -> proc_macro2::Ident {
        format_ident!("the_other_trait_must_be_marked_gpu", span = self.span)
    }

    fn of_marked_trait(
        &self,
        owner: &TokenStream,
        trait_name: &str,
        arguments: &TokenStream,
        path: Option<&(Route, usize)>,
    ) -> TokenStream {
        let (private, span) = (&self.private, self.span);
        let witness = stamp::trait_witness(trait_name, span);
        let this = quote_spanned!(span=> #private::any::<&#owner>());
        let arguments = quote_spanned!(span=> #private::any::<#private::Is<#arguments>>());
        if let Some((path, params)) = path {
            let (path, inferred) = (self.path(path), (0..*params).map(|_| quote!(_)));
            return quote_spanned!(span=> <_ as #path<#(#inferred),*>>::#witness(#this, #arguments););
        }
        quote_spanned! {span=>
            trait Absent {
                fn #witness<__Arguments>(&mut self, _: __Arguments) -> #private::Answer<false> {
                    #private::Answer
                }
            }
            impl<__Any> Absent for __Any {}
            #private::in_scope::<#owner>(#this.#witness(#arguments));
        }
    }

    /// A type that `Holds` for the arguments with which the trait is implemented, and its definition.
    fn bounds(&self, of: &TraitText) -> (TokenStream, TokenStream) {
        let private = &self.private;
        match of {
            TraitText::Marked(key) => (TokenStream::new(), quote!(#private::Marked<_, #key, ()>)),
            TraitText::Builtin(path, count) => {
                let path = self.lex(path);
                let params: Vec<_> =
                    (0..*count).map(|at| ident(&format!("__Argument{at}"))).collect();
                let definition = quote! {
                    enum __Bounds {}
                    impl<__Any: #path<#(#params),*>, #(#params),*>
                        #private::Holds<(#private::Is<__Any>, #(#private::Is<#params>,)*)>
                        for __Bounds {}
                };
                (definition, quote!(__Bounds))
            }
        }
    }

    fn path(&self, path: &Route) -> TokenStream {
        path_at(&path.seen_from(self.confirmation.depth).into_token_stream(), self.span)
    }

    fn all(&self, texts: &[String]) -> Vec<TokenStream> {
        texts.iter().map(|text| self.lex(text)).collect()
    }

    fn lex(&self, text: &str) -> TokenStream {
        let tokens = text.parse().expect("the front end writes its types as Rust");
        map_tokens(tokens, &|mut token| {
            if matches!(&token, TokenTree::Ident(name) if name == ROOT) {
                return self.root.clone();
            }
            token.set_span(self.span);
            token.into()
        })
    }
}
