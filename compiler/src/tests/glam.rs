//! Holds the built-ins against glam's own source, so that a new version's methods are noticed.

use super::{kernel, try_compile};
use crate::Failure;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Command;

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
    let arguments = ["metadata", "--format-version=1", "--offline", "--filter-platform=host-tuple"];
    let output = Command::new(env!("CARGO")).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let text = String::from_utf8(output.stdout).unwrap();
    let (_, package) = text.split_once(r#"{"name":"glam","version""#).unwrap();
    let (_, path) = package.split_once(r#""manifest_path":""#).unwrap();
    PathBuf::from(path.split('"').next().unwrap()).with_file_name("src")
}

/// The public functions and constants of the file's inherent `impl`s.
fn members(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(|line| {
        let declared = line.strip_prefix("    pub ")?;
        let named = ["const fn ", "fn ", "const "].iter().find_map(|it| declared.strip_prefix(it));
        named?.split(['(', '<', ':']).next()
    })
}

#[test]
fn kernels_have_all_of_glam_s_methods_but_the_listed_ones() {
    let (source, mut lacking) = (glam_source(), BTreeSet::new());
    for (folder, types) in TYPES {
        for ty in types.split(' ') {
            let file = source.join(folder).join(ty.to_lowercase()).with_extension("rs");
            let text = std::fs::read_to_string(file).unwrap();
            let body: String = members(&text).map(|it| format!("let _ = {ty}::{it};")).collect();
            assert!(!body.is_empty(), "`{ty}` seems to have no methods");
            match try_compile(&kernel(&body)) {
                Ok(_) => {}
                Err(Failure::Refused(errors)) => {
                    let name = |error: syn::Error| error.span().source_text().unwrap();
                    lacking.extend(errors.into_iter().map(|error| (name(error), ty)));
                }
                Err(other) => panic!("{other:?}, for `{ty}`"),
            }
        }
    }
    let listed = BTreeSet::from_iter(LACKING.split(' '));
    let unlisted = Vec::from_iter(lacking.iter().filter(|it| !listed.contains(it.0.as_str())));
    assert!(unlisted.is_empty(), "kernels lack {unlisted:?}");
    assert_eq!(listed, lacking.iter().map(|it| it.0.as_str()).collect());
}
