//! Holds the built-ins against glam's own source, so that a new version's methods are noticed.

use super::{compiled, kernel, try_compile};
use crate::Failure;
use quote::ToTokens;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Command;
use syn::{ImplItem, ImplItemConst, ImplItemFn, Visibility::Public};

/// Folders of glam's `src`, each with the types that have a file there.
const TYPES: [(&str, &str); 6] = [
    ("bool", "BVec2 BVec3 BVec4"),
    ("f32", "Vec2 Vec3 Mat3 Affine2 Affine3 Affine3A"),
    ("f32/scalar", "Vec3A Vec4 Mat2 Mat3A Mat4 Quat"),
    ("f64", "DVec2 DVec3 DVec4"),
    ("i32", "IVec2 IVec3 IVec4"),
    ("u32", "UVec2 UVec3 UVec4"),
];

/// What kernels lack: the conversions to types that are not built in, and facts about the host.
const LACKING: &str = "as_daffine2 as_daffine3 as_dmat2 as_dmat3 as_dmat4 as_dquat \
    as_i8vec2 as_i8vec3 as_i8vec4 as_u8vec2 as_u8vec3 as_u8vec4 \
    as_i16vec2 as_i16vec3 as_i16vec4 as_u16vec2 as_u16vec3 as_u16vec4 \
    as_i64vec2 as_i64vec3 as_i64vec4 as_u64vec2 as_u64vec3 as_u64vec4 \
    as_isizevec2 as_isizevec3 as_isizevec4 as_usizevec2 as_usizevec3 as_usizevec4 \
    USES_CORE_SIMD USES_NEON USES_SCALAR_MATH USES_SSE2 USES_WASM_SIMD";

fn glam_source() -> PathBuf {
    let arguments = ["metadata", "--format-version=1", "--locked", "--filter-platform=host-tuple"];
    let output = Command::new(env!("CARGO")).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let text = String::from_utf8(output.stdout).unwrap();
    let (_, package) = text.split_once(r#"{"name":"glam","version""#).unwrap();
    let (_, path) = package.split_once(r#""manifest_path":""#).unwrap();
    PathBuf::from(path.split('"').next().unwrap()).with_file_name("src")
}

/// Some value for a parameter.
fn argument(input: &syn::FnArg, owner: &str) -> String {
    let written =
        input.to_token_stream().to_string().replace("Self", owner).replace("crate :: ", "");
    let (borrow, ty) = match written.split_once(" : ") {
        Some((_, ty)) => ty.split_at(ty.find(|c: char| c == '[' || c.is_uppercase()).unwrap_or(0)),
        None => (written.strip_suffix("self").filter(|it| it.contains('&')).unwrap_or(""), owner),
    };
    match ty {
        "F" => "|lane| lane".into(),
        _ if ty.starts_with('[') && !ty.contains(';') => {
            format!("{borrow}[Default::default(); 16]")
        }
        _ => format!("{borrow}<{ty}>::default()"),
    }
}

/// A statement for each public member of the file's inherent `impl`s, which has its body compiled.
fn uses(text: &str, owner: &str) -> Vec<String> {
    let mut statements = Vec::new();
    for item in syn::parse_file(text).unwrap().items {
        let syn::Item::Impl(block) = item else { continue };
        for member in block.items {
            statements.push(match member {
                ImplItem::Const(ImplItemConst { vis: Public(_), ident, .. }) => {
                    format!("let _ = {owner}::{ident};")
                }
                ImplItem::Fn(ImplItemFn { vis: Public(_), sig, .. }) => {
                    let arguments = Vec::from_iter(sig.inputs.iter().map(|it| argument(it, owner)));
                    format!("let _ = {owner}::{}({});", sig.ident, arguments.join(", "))
                }
                _ => continue,
            });
        }
    }
    statements
}

#[test]
fn kernels_have_all_of_glam_s_methods_but_the_listed_ones() {
    let (source, mut lacking) = (glam_source(), BTreeSet::new());
    for (folder, types) in TYPES {
        for ty in types.split(' ') {
            let file = source.join(folder).join(ty.to_lowercase()).with_extension("rs");
            let text = std::fs::read_to_string(file).unwrap();
            let body = uses(&text, ty);
            assert!(!body.is_empty(), "`{ty}` seems to have no methods");
            let name = |error: syn::Error| error.span().source_text().unwrap();
            let missing: Vec<_> = match try_compile(&kernel(&body.concat())) {
                Err(Failure::Refused(errors)) => errors.into_iter().map(name).collect(),
                Err(other) => panic!("{other:?}, for `{ty}`"),
                Ok(_) => continue,
            };
            // A mistake in a body shows only in a kernel that has no other.
            let is_known =
                |it: &String| !missing.iter().any(|name| it.contains(&format!("::{name}")));
            compiled(&kernel(&body.into_iter().filter(is_known).collect::<String>()));
            lacking.extend(missing.into_iter().map(|name| (name, ty)));
        }
    }
    let listed = BTreeSet::from_iter(LACKING.split(' '));
    let unlisted = Vec::from_iter(lacking.iter().filter(|it| !listed.contains(it.0.as_str())));
    assert!(unlisted.is_empty(), "kernels lack {unlisted:?}");
    assert_eq!(listed, lacking.iter().map(|it| it.0.as_str()).collect());
}
