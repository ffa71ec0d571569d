//! A written shader as a constant expression of the runtime's `shader::GpuCode`.

use super::module::Shader;
use super::writer::Feature;
use crate::analysis::traits::MatrixUse;
use crate::ir::{Extent, Kernel, Module, Scalar};
use crate::memory::{Placement, Plan};
use kernelgraph_abi::premise::{Premise, Term};
use kernelgraph_abi::texture::TextureBindings;
use kernelgraph_abi::{NarrowStore, ParamCode, Section};
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

pub fn gpu_code(
    module: &Module,
    plan: &Plan,
    shader: &Shader,
    private: &TokenStream,
) -> TokenStream {
    let Shader { checks, prints, always_loops, .. } = shader;
    let is_brief = plan.is_brief && !checks;
    let Plan { workgroup_bytes, spill_bytes, linear, lanes, prefers_lanes, .. } = plan;
    let Plan { fusible, statements, .. } = plan;
    let path = quote!(#private::shader);
    let sections = shader.sections.iter().map(|section| match section {
        Section::Once(text) => quote!(#path::Section::Once(#text)),
        Section::EachStage(text) => quote!(#path::Section::EachStage(#text)),
        Section::Statements(text) => quote!(#path::Section::Statements(#text)),
    });
    let params = shader.fields.iter().map(|field| param_code(&field.code, &path));
    let features =
        shader.features.iter().map(|&feature| format_ident!("{}", feature_name(feature)));
    let matrices = shader.matrices.iter().map(|&MatrixUse { side, input, output }| {
        let [input, output] = [input, output].map(|scalar| match scalar {
            Some(Scalar::F16) => quote!(::core::option::Option::Some(#path::MatrixScalar::F16)),
            Some(_) => quote!(::core::option::Option::Some(#path::MatrixScalar::F32)),
            None => quote!(::core::option::Option::None),
        });
        quote!(#path::MatrixShape { side: #side, input: #input, output: #output })
    });
    let loops = shader.loops.iter().map(|(file, line)| quote!(#path::Site::loop_cut(#file, #line)));
    let premises = shader.premises.iter().map(|premise| premise_code(premise, &path));
    let sized_shared = module.kernel.params.iter().zip(&plan.params).filter_map(|it| match it {
        (param, Placement::Workgroup { form, .. }) if !param.len.is_empty() => {
            let (element_bytes, most) = (form.layout.size(param.ty.part(0)?), param.ty.part_count()?);
            let len = param.len.iter().map(|&factor| extent_code(&module.kernel, factor, private));
            Some(quote!(#path::SizedShared { element_bytes: #element_bytes, len: &[#(#len),*], most: #most }))
        }
        _ => None,
    });
    let tables = plan.tables.as_ref().map(|buffer| buffer.contents(module));
    let tables = Literal::byte_string(&tables.unwrap_or_default());
    quote! {
        #path::GpuCode {
            sections: &[#(#sections),*],
            params: &[#(#params),*],
            tables: #tables,
            features: #path::Features::empty()#(.union(#path::Features::#features))*,
            matrices: &[#(#matrices),*],
            workgroup_bytes: #workgroup_bytes,
            sized_shared: &[#(#sized_shared),*],
            spill_bytes: #spill_bytes,
            linear: #linear,
            lanes: #lanes,
            prefers_lanes: #prefers_lanes,
            fusible: #fusible,
            is_brief: #is_brief,
            statements: #statements,
            checks: #checks,
            prints: #prints,
            loops: &[#(#loops),*],
            always_loops: #always_loops,
            premises: &[#(#premises),*],
        }
    }
}

/// A constant expression of the runtime's `Extent`.
pub fn extent_code(kernel: &Kernel, extent: Extent, private: &TokenStream) -> TokenStream {
    match extent {
        Extent::Fixed(number) => quote!(#private::Extent::Fixed(#number)),
        Extent::Spec(param) => {
            let field = kernel.field(param);
            quote!(#private::Extent::Spec(#field))
        }
    }
}

fn param_code(code: &ParamCode<String>, path: &TokenStream) -> TokenStream {
    match code {
        ParamCode::Value { is_array, round } => {
            quote!(#path::ParamCode::Value { is_array: #is_array, round: #round })
        }
        ParamCode::Spec { name } => quote!(#path::ParamCode::Spec { name: #name }),
        ParamCode::Texture(TextureBindings { is_read, is_stored, filters }) => {
            quote!(#path::ParamCode::Texture(#path::TextureBindings {
                is_read: #is_read,
                is_stored: #is_stored,
                filters: [#(#filters),*],
            }))
        }
        ParamCode::Buffer {
            unit,
            lane_stores,
            tiled,
            can_bundle,
            can_be_absent,
            can_hook,
            stream,
            narrow_store,
        } => {
            let stream = option_code(stream.as_ref());
            let narrow_store = option_code(narrow_store.as_ref().map(|store| {
                let NarrowStore { file, line, is_of_halves, can_join } = store;
                quote!(#path::NarrowStore { file: #file, line: #line, is_of_halves: #is_of_halves, can_join: #can_join })
            }));
            quote! {
                #path::ParamCode::Buffer {
                    unit: #unit,
                    lane_stores: #lane_stores,
                    tiled: #tiled,
                    can_bundle: #can_bundle,
                    can_be_absent: #can_be_absent,
                    can_hook: #can_hook,
                    stream: #stream,
                    narrow_store: #narrow_store,
                }
            }
        }
    }
}

fn option_code(value: Option<impl quote::ToTokens>) -> TokenStream {
    match value {
        Some(value) => quote!(::core::option::Option::Some(#value)),
        None => quote!(::core::option::Option::None),
    }
}

fn premise_code(premise: &Premise<Vec<Term>>, path: &TokenStream) -> TokenStream {
    let Premise { terms, least, most } = premise;
    // A term's debug form is the Rust that makes it.
    let terms: TokenStream = format!("{terms:?}").parse().expect("terms are Rust");
    quote!({
        use #path::Term::*;
        use ::core::option::Option::{None, Some};
        #path::Premise { terms: &#terms, least: #least, most: #most }
    })
}

fn feature_name(feature: Feature) -> &'static str {
    match feature {
        Feature::F16 => "SHADER_F16",
        Feature::F64 => "SHADER_F64",
        Feature::Int64 => "SHADER_INT64",
        Feature::Int64AtomicMinMax => "SHADER_INT64_ATOMIC_MIN_MAX",
        Feature::Int64Atomics => "SHADER_INT64_ATOMIC_ALL_OPS",
        Feature::Subgroups => "SUBGROUP",
        Feature::Matrices => "EXPERIMENTAL_COOPERATIVE_MATRIX",
    }
}
