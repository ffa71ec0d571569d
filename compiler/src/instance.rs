//! Writes what the runtime knows of a checked kernel: its `KernelInfo`, and how it is bound.

use crate::analysis::demands::Demands;
use crate::analysis::first_use::{ProvedPattern, ProvedSweep, ProvedUse, first_uses};
use crate::ir::{self, Access, ParamKind, Scalar};
use crate::{Compiled, CompiledReverse, GpuBuild, cpu, wgsl};
use kernelgraph_abi::reverse::{Content, Precision, ReverseArgument};
use kernelgraph_abi::{Coordinate, HostNumber};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};

/// How generated code refers to one instance of a kernel.
pub struct Names {
    pub label: String,
    pub binding: TokenStream,
    pub function: TokenStream,
}

/// The Rust round a kernel, which the compiler's output refers to.
pub struct Surroundings<'a> {
    /// The absolute path of `kernelgraph`.
    pub root: &'a TokenStream,
    pub names: &'a Names,
    /// The binding struct's fields: one for each parameter other than shared memory.
    pub fields: &'a [Ident],
}

/// A compiled instance of a kernel.
pub struct KernelImpl {
    /// Items that fail to compile unless host and kernel agree on every parameter's layout.
    pub assertions: TokenStream,
    /// Of the `Instance` impl.
    pub body: TokenStream,
}

impl KernelImpl {
    /// Also saves the kernel's WGSL, if the environment asks for that.
    pub fn new(compiled: &Compiled, around: &Surroundings) -> Self {
        for kernel in [compiled].into_iter().chain(compiled.reverse.as_ref().map(|it| &it.kernel)) {
            let general = || kernel.shipped().shader.text(wgsl::Sample::General);
            wgsl::dump(&kernel.shipped().optimised.kernel.body.name, &kernel.wgsl, general);
        }
        emit(compiled, around)
    }
}

fn emit(compiled: &Compiled, around: &Surroundings) -> KernelImpl {
    let &Surroundings { root, names: Names { label, binding, function }, fields } = around;
    let &Compiled { ref module, ref wgsl, debug_assertions: checked, .. } = compiled;
    let private = &quote!(#root::__private);
    let host = cpu::Host { private, checked, binding, function, fields };
    let info = kernel_info(compiled, (label, &[]), private, Some(&host));

    let all = &module.kernel.params;
    let sources = || all.iter().filter_map(|param| Some((param, param.source.as_ref()?)));
    let binds = sources().map(|(param, source)| {
        let field = path_to(source, fields);
        match param.kind {
            ParamKind::Value => quote!(__arguments.value(&self.#field);),
            ParamKind::Spec => quote!(__arguments.spec(&self.#field);),
            ParamKind::Texture(..) => quote!(__arguments.texture(self.#field);),
            _ if source.is_one => quote!(__arguments.one_or_none(self.#field);),
            _ if source.has_parts() => quote!(__arguments.buffers(&self.#field);),
            _ => quote!(__arguments.slot(self.#field);),
        }
    });
    let body = quote! {
        const WGSL: &'static ::core::primitive::str = #wgsl;

        fn info() -> &'static #private::KernelInfo {
            static __INFO: #private::KernelInfo = #info;
            &__INFO
        }

        fn bind(&self, __arguments: &mut #private::Arguments) {
            #(#binds)*
        }
    };
    let assertions =
        sources().map(|(param, source)| assert_layout(private, binding, param, source, fields));
    KernelImpl { assertions: quote!(const _: () = { #(#assertions)* };), body }
}

/// A constant expression of that type. `sums` is its field of that name.
fn kernel_info(
    compiled: &Compiled,
    (label, sums): (&str, &[usize]),
    private: &TokenStream,
    host: Option<&cpu::Host>,
) -> TokenStream {
    let &Compiled { ref module, ref twin, debug_assertions: checked, .. } = compiled;
    let Demands { whole_workgroups, overwrites } = &compiled.demands;
    let GpuBuild { optimised, plan, shader } = compiled.shipped();
    let code = wgsl::gpu_code(optimised, plan, shader, private);
    let (sites, cpu) = (cpu::sites(module, private), cpu::code(module, twin, private, host));

    let (all, first_uses) = (&module.kernel.params, first_uses(&module.kernel));
    let bound = (0..all.len()).filter(|&at| all[at].kind != ParamKind::Shared);
    let params = bound.map(|at| describe(private, &all[at], overwrites[at], &first_uses[at]));
    let workgroup =
        module.kernel.workgroup.map(|it| wgsl::extent_code(&module.kernel, it, private));
    let reverse = match &compiled.reverse {
        Some(reverse) => describe_reverse(reverse, label, private),
        None => quote!(::core::option::Option::None),
    };
    quote!(#private::KernelInfo {
        name: #label,
        params: &[#(#params),*],
        workgroup: [#(#workgroup),*],
        whole_workgroups: #whole_workgroups,
        checked: #checked,
        sites: #sites,
        gpu: #code,
        cpu: #cpu,
        sums: &[#(#sums),*],
        reverse: #reverse,
    })
}

fn describe_reverse(reverse: &CompiledReverse, label: &str, private: &TokenStream) -> TokenStream {
    let CompiledReverse { kernel, arguments, contents } = reverse;
    let adds = (0..arguments.len()).filter(|&at| matches!(arguments[at], ReverseArgument::Adds(_)));
    let sums: Vec<_> = adds.map(|at| at - 1).collect();
    let kernel = kernel_info(kernel, (&format!("Reverse{label}"), &sums), private, None);
    let arguments = arguments.iter().map(|argument| match argument {
        ReverseArgument::Same(field) => quote!(Same(#field)),
        ReverseArgument::Slope(field) => quote!(Slope(#field)),
        ReverseArgument::WideSlope(field) => quote!(WideSlope(#field)),
        ReverseArgument::IsWanted(field) => quote!(IsWanted(#field)),
        ReverseArgument::Adds(field) => quote!(Adds(#field)),
    });
    let with_precision = |variant: TokenStream, precision: &Precision| {
        let precision = Ident::new(&format!("{precision:?}"), Span::call_site());
        quote!(#variant(#private::Precision::#precision))
    };
    let contents = contents.iter().map(|content| match content {
        Content::Constant => quote!(Constant),
        Content::FloatBits => quote!(FloatBits),
        Content::Floats(it) => with_precision(quote!(Floats), it),
        Content::Mixed(it) => with_precision(quote!(Mixed), it),
    });
    quote!({
        static __REVERSE: #private::Reverse = #private::Reverse {
            kernel: #kernel,
            arguments: &[#(#private::ReverseArgument::#arguments),*],
            contents: &[#(#private::Content::#contents),*],
        };
        ::core::option::Option::Some(&__REVERSE)
    })
}

fn describe(
    private: &TokenStream,
    param: &ir::Param,
    overwrites: bool,
    first_use: &ProvedUse,
) -> TokenStream {
    let buffer = |shape, access| {
        let access = match access {
            Access::Read => quote!(Read),
            Access::Write if overwrites => quote!(Overwrite),
            Access::Write => quote!(Write),
            Access::Atomic => quote!(Atomic),
        };
        let size = size(param);
        quote!(Buffer {
            shape: #private::Shape::#shape,
            access: #private::Access::#access,
            element_size: #size,
        })
    };
    let kind = match param.kind {
        ParamKind::Slice(access) => buffer(quote!(Slice), access),
        ParamKind::Single(access) => buffer(quote!(Single), access),
        ParamKind::Each(access) => buffer(quote!(Each), access),
        ParamKind::Texture(access, texture) => {
            let texture = texture_type(private, texture);
            buffer(quote!(Texture(#texture)), access)
        }
        ParamKind::Spec => match param.ty.as_scalar() {
            Some(Scalar::Bool) => quote!(Spec(#private::SpecType::Bool)),
            Some(Scalar::F32) => quote!(Spec(#private::SpecType::F32)),
            Some(Scalar::I32) => quote!(Spec(#private::SpecType::I32)),
            _ => quote!(Spec(#private::SpecType::U32)),
        },
        ParamKind::Value | ParamKind::Shared => {
            let words = param.ty.launch_word_count();
            quote!(Value { words: #words })
        }
    };
    let name = &param.name;
    let first_use = match first_use {
        ProvedUse::Unknown => quote!(Unknown),
        ProvedUse::Read => quote!(Read),
        ProvedUse::Write(pattern) => {
            let pattern = describe_pattern(private, pattern);
            quote!(Write(&#pattern))
        }
    };
    quote!(#private::Param {
        name: #name,
        kind: #private::ParamKind::#kind,
        first_use: #private::FirstUse::#first_use,
    })
}

fn texture_type(private: &TokenStream, texture: ir::TextureType) -> TokenStream {
    let ir::TextureType { format, dimension, is_each } = texture;
    let [format, dimension] = [format!("{format:?}"), format!("{dimension:?}")]
        .map(|name| Ident::new(&name, Span::call_site()));
    quote!(#private::TextureType {
        format: #private::TextureFormat::#format,
        dimension: #private::Dimension::#dimension,
        is_each: #is_each,
    })
}

fn describe_pattern(private: &TokenStream, pattern: &ProvedPattern) -> TokenStream {
    let product = |factors: &Vec<HostNumber>| {
        let factors = factors.iter().map(|factor| match factor {
            HostNumber::Constant(value) => quote!(Constant(#value)),
            HostNumber::Word { field, word } => quote!(Word { field: #field, word: #word }),
            HostNumber::Len { field } => quote!(Len { field: #field }),
            HostNumber::GridSize(axis) => quote!(GridSize(#axis)),
        });
        quote!(&[#(#private::HostNumber::#factors),*])
    };
    let ProvedPattern { sweeps, limits, array_lens } = pattern;
    let sweeps = sweeps.iter().map(|ProvedSweep { coordinate, bounds, level, stride }| {
        let coordinate = match coordinate {
            Coordinate::GlobalIndex => quote!(GlobalIndex),
            Coordinate::GlobalId(axis) => quote!(GlobalId(#axis)),
            Coordinate::GroupIndex => quote!(GroupIndex),
            Coordinate::GroupId(axis) => quote!(GroupId(#axis)),
            Coordinate::LocalIndex => quote!(LocalIndex),
            Coordinate::LocalId(axis) => quote!(LocalId(#axis)),
            Coordinate::Counter(number) => quote!(Counter(#number)),
        };
        let (bounds, stride) = (bounds.iter().map(product), product(stride));
        quote!(#private::Sweep {
            coordinate: #private::Coordinate::#coordinate,
            bounds: &[#(#bounds),*],
            level: #level,
            stride: #stride,
        })
    });
    let limits = limits.iter().map(product);
    quote!(#private::WritePattern {
        sweeps: &[#(#sweeps),*],
        limits: &[#(#limits),*],
        array_lens: &[#(#array_lens),*],
    })
}

fn assert_layout(
    private: &TokenStream,
    binding: &TokenStream,
    param: &ir::Param,
    source: &ir::Source,
    fields: &[Ident],
) -> TokenStream {
    let (span, field) = (Span::mixed_site().located_at(param.span), path_to(source, fields));
    let field = quote_spanned!(span=> #private::Field::<#binding, _>(|__kernel| &__kernel.#field));
    if let ParamKind::Texture(_, texture) = param.kind {
        let texture = texture_type(private, texture);
        return quote_spanned!(span=> #field.check_texture(#texture););
    }
    if source.has_parts() {
        let (size, &ir::Source { axes, is_optional, .. }) = (size(param), source);
        return quote_spanned!(span=> #field.check_buffers(#size, #axes, #is_optional););
    }
    let (check, expected) = match param.kind {
        ParamKind::Value | ParamKind::Spec => ("check_value", param.ty.launch_word_count()),
        _ => ("check_element", size(param)),
    };
    let check = Ident::new(check, span);
    quote_spanned!(span=> #field.#check(#expected);)
}

/// What follows the binding struct and a dot, to reach an argument.
fn path_to(source: &ir::Source, fields: &[Ident]) -> TokenStream {
    let field = &fields[source.field];
    let members = source.members.iter().map(|member| match member.parse::<usize>() {
        Ok(position) => syn::Member::from(position),
        Err(_) => Ident::new_raw(member, Span::call_site()).into(),
    });
    quote!(#field #(.#members)*)
}

fn size(param: &ir::Param) -> usize {
    usize::try_from(param.ty.layout().size).unwrap_or(usize::MAX)
}
