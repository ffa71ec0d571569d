//! Runs the pipeline on a linked kernel. Whatever happens, the instance gets its impl.

use super::binding::{MAX_TYPE_PARAMS, stub_body};
use super::host_type::peel;
use super::{environment, guard, provenance};
use crate::link::{self, Linked};
use kernelgraph_compiler::program::route::rebase;
use kernelgraph_compiler::program::signature::{self, Errors};
use kernelgraph_compiler::program::{ItemId, Namespace, Program, Request, Resolution, Role};
use kernelgraph_compiler::{Failure, KernelImpl, Names, Surroundings};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use std::collections::HashMap;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{GenericArgument, Item, Type};

/// What the first expansion tells the last.
pub struct Task {
    /// A token of the user's, untouched by the macros in between.
    pub at: Ident,
    /// The struct of a plain kernel, or the one that wraps an instance.
    pub binding: Option<Ident>,
    pub checked: bool,
}

impl ToTokens for Task {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { at, binding, checked } = self;
        tokens.extend(quote!(#at #checked #binding));
    }
}

impl Parse for Task {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let (at, checked) = (input.parse()?, input.parse::<syn::LitBool>()?.value);
        Ok(Self { at, checked, binding: input.parse()? })
    }
}

/// A kernel's function, once it is as the front end expects it.
struct Prepared {
    name: Ident,
    roles: Vec<Role>,
    shared_lens: Vec<Option<Ident>>,
    fields: Vec<Ident>,
    workgroup: Vec<syn::Expr>,
    stored_passes: Option<u32>,
    /// For each generic parameter, whether it is a type.
    is_type: Vec<bool>,
}

struct Compiler {
    root: TokenStream,
    /// How far the output stands below the kernel, and what to put before a name from there.
    depth: usize,
    scope: TokenStream,
    task: Task,
    program: Program,
    kernels: HashMap<ItemId, Prepared>,
}

pub fn compile(Linked { root, task, depth, program }: Linked) -> syn::Result<TokenStream> {
    let scope: TokenStream = (0..depth).map(|_| quote!(super::)).collect();
    let task: Task = syn::parse2(task)?;
    let mut program = match program {
        Ok(program) if !program.items.is_empty() => program,
        failed => {
            let error =
                failed.err().map(|it| syn::Error::new(task.at.span(), it).into_compile_error());
            let (binding, body) = (task.binding.iter(), stub_body(&root));
            let instance = quote!(#root::__private::Instance);
            return Ok(quote!(#error #(unsafe impl #instance for #scope #binding { #body })*));
        }
    };
    program.provenance = Some(provenance::guess);
    let items = program.items.iter_mut().zip(0..);
    let kernels = items.filter_map(|(item, id)| Some((ItemId(id), prepare(&mut item.syntax)?)));
    let kernels = kernels.collect();
    Ok(Compiler { root, depth, scope, task, program, kernels }.all())
}

fn prepare(item: &mut Item) -> Option<Prepared> {
    let Item::Fn(function) = item else { return None };
    let workgroup = signature::take_workgroup(function)?;
    let stored_passes = signature::take_grad(function);
    let params = signature::take_params(function, &mut Errors::default());
    let roles = params.iter().map(|param| param.role).collect();
    let shared_lens = params.iter().map(|param| param.shared_len.clone()).collect();
    let fields = params.into_iter().filter(|it| !it.role.is_shared()).map(|it| it.name).collect();
    let is_type = function.sig.generics.params.iter().filter_map(|param| match param {
        syn::GenericParam::Lifetime(_) => None,
        param => Some(matches!(param, syn::GenericParam::Type(_))),
    });
    let (name, is_type) = (function.sig.ident.clone(), is_type.collect());
    Some(Prepared { name, roles, shared_lens, fields, workgroup, stored_passes, is_type })
}

impl Compiler {
    fn all(&self) -> TokenStream {
        let scope = &self.scope;
        if let (Some(kernel), Some(binding)) = (self.kernels.get(&ItemId(0)), &self.task.binding) {
            let function = &kernel.name;
            let names = Names {
                label: binding.unraw().to_string(),
                binding: quote!(#scope #binding),
                function: quote!(#scope #function),
            };
            return self.instance(ItemId(0), Vec::new(), &[], &names, self.task.at.span());
        }
        let Some(Item::Type(alias)) = self.program.items.first().map(|item| &item.syntax) else {
            return TokenStream::new();
        };
        let Type::Tuple(instances) = &*alias.ty else { return TokenStream::new() };
        let impls =
            instances.elems.iter().map(|ty| self.listed(ty).unwrap_or_else(|e| self.report(e)));
        let glob = (!scope.is_empty()).then(|| quote!(use #scope *;));
        quote!(#glob #(#impls)*)
    }

    /// Compiles an instance that is written as `Binding<Arguments>`.
    fn listed(&self, ty: &Type) -> syn::Result<TokenStream> {
        let (function, arguments) = self.find_kernel(ty)?;
        let mut here = ty.clone();
        Rebase(self.depth).visit_type_mut(&mut here);
        let is_type = &self.kernels[&function].is_type;
        let types = generic_arguments(&here).into_iter().zip(is_type).filter(|it| *it.1);
        let mut types: Vec<_> = types.map(|it| it.0).take(MAX_TYPE_PARAMS).collect();
        let mut names =
            Names { label: label(ty), binding: quote!(#here), function: quote!(<#here>::__call) };
        if let Some(wrapper) = &self.task.binding {
            let scope = &self.scope;
            (names.label, names.binding) = (wrapper.unraw().to_string(), quote!(#scope #wrapper));
            types.clear();
        }
        Ok(self.instance(function, arguments, &types, &names, ty.span()))
    }

    fn find_kernel(&self, ty: &Type) -> syn::Result<(ItemId, Vec<GenericArgument>)> {
        if let Type::Path(syn::TypePath { path, .. }) = peel(ty) {
            let root = path.leading_colon.map(|_| String::new());
            let names = path.segments.iter().map(|segment| segment.ident.unraw().to_string());
            let segments: Vec<_> = root.into_iter().chain(names).collect();
            let scope = self.program.items[0].scope;
            if let Resolution::Item(id, _) = self.program.resolve(scope, &segments, Namespace::Type)
                && let Some(kernel) = self.kernels.get(&id)
            {
                let (arguments, expected) = (generic_arguments(ty), kernel.is_type.len());
                if arguments.len() == expected {
                    return Ok((id, arguments));
                }
                let message = format!("`{}` takes {expected} generic argument(s)", kernel.name);
                return Err(syn::Error::new_spanned(ty, message));
            }
        }
        let message = "expected the struct of a generic `#[kernel]`, such as `Scale<f32>`";
        Err(syn::Error::new_spanned(ty, message))
    }

    fn instance(
        &self,
        function: ItemId,
        arguments: Vec<GenericArgument>,
        types: &[GenericArgument],
        names: &Names,
        span: Span,
    ) -> TokenStream {
        let (root, kernel) = (&self.root, &self.kernels[&function]);
        // The kernels of `algo` are the same for everyone, and our own builds check and validate them.
        let is_ours = environment::is_in_algo(span);
        let is_trusted = is_ours && environment::is_a_dependency();
        let request = Request {
            function,
            roles: kernel.roles.clone(),
            shared_lens: kernel.shared_lens.clone(),
            workgroup: kernel.workgroup.clone(),
            stored_passes: kernel.stored_passes,
            arguments,
            arguments_scope: self.program.items[0].scope,
            debug_assertions: self.task.checked && !is_trusted,
            // So our tests run the shaders that users get, and the CPU executor makes the checks.
            checks_shader: !is_ours,
            validates: !is_trusted,
            span,
        };
        let surroundings = Surroundings { root, names, fields: &kernel.fields };
        let pipeline = || {
            let compiled = kernelgraph_compiler::compile(&self.program, &request)?;
            let claims = link::confirm(root, self.depth, &self.program, &compiled.claims);
            Ok((KernelImpl::new(&compiled, &surroundings), claims))
        };
        let outcome = guard::catch(span, pipeline).unwrap_or_else(|bug| Err(Failure::Bug(bug)));
        let (beside, body) = match outcome {
            Ok((KernelImpl { assertions, body }, claims)) => (quote!(#assertions #claims), body),
            Err(Failure::Refused(error)) => (self.report(error), stub_body(root)),
            Err(Failure::IllTyped(error)) => {
                let message = format!("kernelgraph cannot compile this: {error}");
                (report_last(error.span(), &message), stub_body(root))
            }
            Err(Failure::Bug(error)) => {
                (report_last(error.span(), &error.to_string()), stub_body(root))
            }
        };
        let binding = &names.binding;
        quote! {
            #beside
            #[automatically_derived]
            #[doc(hidden)]
            unsafe impl #root::__private::Instance<#(#types),*> for #binding { #body }
        }
    }

    /// Without the macros that carried the tokens here, which rustc would list.
    fn report(&self, error: syn::Error) -> TokenStream {
        let context = self.task.at.span();
        let plain = |mut token: TokenTree| {
            token.set_span(token.span().resolved_at(context));
            token
        };
        error.into_compile_error().into_iter().map(plain).collect()
    }
}

/// Fails the build only if rustc has found nothing, since what it finds is the cause.
///
/// A constant in a generic function is evaluated as code is generated, once all else has passed.
pub(super) fn report_last(span: Span, message: &str) -> TokenStream {
    quote_spanned! {Span::call_site().located_at(span)=>
        const _: () = {
            fn kernel_error<T>() {
                const { ::core::panic!("{}", #message) }
            }
            #[used]
            static REPORT: fn() = kernel_error::<()>;
        };
    }
}

fn generic_arguments(ty: &Type) -> Vec<GenericArgument> {
    match peel(ty) {
        Type::Path(path)
            if let Some(last) = path.path.segments.last()
                && let syn::PathArguments::AngleBracketed(list) = &last.arguments =>
        {
            list.args.iter().cloned().collect()
        }
        _ => Vec::new(),
    }
}

/// How errors and traces name an instance, such as `Scale<f32, 4>`.
fn label(ty: &Type) -> String {
    struct Shorten;
    impl VisitMut for Shorten {
        fn visit_path_mut(&mut self, path: &mut syn::Path) {
            let last = path.segments.last().cloned();
            *path = syn::Path { leading_colon: None, segments: last.into_iter().collect() };
            visit_mut::visit_path_mut(self, path);
        }
    }
    let mut short = ty.clone();
    Shorten.visit_type_mut(&mut short);
    let text = short.into_token_stream().to_string().replace([' ', '\n'], "").replace("::", "");
    text.replace(',', ", ").replace(';', "; ")
}

/// Keeps `self::` and `super::` paths meaning the same in the hidden module.
struct Rebase(usize);

impl VisitMut for Rebase {
    fn visit_path_mut(&mut self, path: &mut syn::Path) {
        visit_mut::visit_path_mut(self, path);
        rebase(path, self.0);
    }
}
