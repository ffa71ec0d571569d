//! How source text becomes a program and its requests.

use super::{compiled, kernel, refusals};
use crate::compile;
use crate::program::Role;
use crate::program::source::Source;
use std::path::Path;

/// The names of the helpers that the first kernel uses.
fn helpers(text: &str, debug_assertions: bool) -> Vec<String> {
    let Source { program, kernels } = Source::parse(text, debug_assertions).unwrap();
    let module = compile(&program, &kernels[0].request).unwrap().module;
    module.functions.into_iter().map(|helper| helper.name).collect()
}

#[test]
fn each_kernel_and_each_listed_instance_is_a_request() {
    let Source { program, kernels } = Source::parse(
        "#[kernel] fn plain(#[each] x: &mut u32, n: u32) {}
         #[kernel] fn unlisted<T>(x: &[T]) {}
         mod inner {
             #[gpu] type Real = f32;
             #[kernel(instances = [<u8, 2>, <Real, 4>])] fn wide<T, const N: usize>(x: &[[T; N]]) {}
         }
         fn main() { #[kernelgraph::kernel] fn in_a_body() {} }",
        false,
    )
    .unwrap();
    let names: Vec<_> = kernels.iter().map(|kernel| &kernel.name).collect();
    assert_eq!(names, ["plain", "wide<u8,2>", "wide<Real,4>", "in_a_body"]);
    assert_eq!(kernels[0].request.roles, [Role::Each, Role::Plain]);
    let wide = compile(&program, &kernels[2].request).unwrap().module;
    assert_eq!(wide.kernel.params[0].ty.to_string(), "[f32; 4]");
}

#[test]
fn paths_lead_through_modules_and_imports() {
    let text = "
        pub use a::first as renamed;
        #[gpu] mod a {
            pub fn first() -> u32 { self::b::second() }
            pub mod b { pub fn second() -> u32 { crate::c::third() } }
        }
        mod c {
            #[gpu] pub fn third() -> u32 { 3 }
            #[gpu] pub fn first() -> u32 { unreachable!() }
        }
        mod user {
            use super::{c::*, renamed as first};
            #[kernel] fn subject(out: &mut u32) { *out = first(); }
        }";
    assert_eq!(helpers(text, false), ["third", "second", "first"]);
}

#[test]
fn an_unmarked_item_is_refused_even_with_a_built_in_s_name() {
    for name in ["helper", "global_index"] {
        let user = kernel(&format!("out[{name}()] = x;"));
        compiled(&format!("#[gpu] fn {name}() -> usize {{ 0 }} {user}"));
        let found = refusals(&format!("fn {name}() -> usize {{ 0 }} {user}"));
        assert!(found[0].0.contains("is not marked"), "{found:?}");
    }
}

#[test]
fn cfg_follows_debug_assertions_and_nothing_else() {
    let text = "
        #[gpu] mod m { pub fn a() {} pub fn b() {} pub fn c() {} #[cfg(windows)] pub fn c() {} }
        #[cfg(test)] #[kernel] fn left_out() {}
        #[kernel] fn subject() {
            #[cfg(all(debug_assertions, not(unix)))] m::a();
            if cfg!(any(not(debug_assertions), feature = \"x\")) { m::b(); }
            m::c();
        }";
    assert_eq!(helpers(text, true), ["a", "c"]);
    assert_eq!(helpers(text, false), ["b", "c"]);
}

#[test]
fn a_file_brings_the_files_of_its_modules() {
    let main = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/particles/main.rs");
    let Source { program, kernels } = Source::open(&main, true).unwrap();
    assert!(!std::fs::read_to_string(&main).unwrap().contains("#[kernel"));
    assert!(!kernels.is_empty());
    for kernel in kernels {
        compile(&program, &kernel.request).unwrap();
    }
}

#[test]
fn what_cannot_be_read_is_an_error() {
    let error = |result: syn::Result<Source>| result.err().unwrap().to_string();
    assert!(error(Source::open(Path::new("absent.rs"), true)).starts_with("cannot read absent.rs"));
    assert!(error(Source::parse("fn 3() {}", true)).contains("expected identifier"));
    let surplus = "#[kernel(instances = [<u8, u8>])] fn f<T>() {}";
    assert_eq!(error(Source::parse(surplus, true)), "`f` takes 1 generic argument(s)");
}
