//! What a kernel may not do with a texture, and what its shader binds for one.

use super::{compiled, refusals, try_compile};

#[test]
fn each_misuse_of_a_texture_is_one_refusal_on_its_own_tokens() {
    for (params, body, message, tokens) in [
        (
            "t: &mut Texture<R32Float>",
            "t.store([0, 0], t.load([1, 0]));",
            "cannot read `t`",
            "load",
        ),
        (
            "t: &Texture<R32Uint>, out: &mut u32",
            "*out = t.sample(Vec2::ZERO, Sampler::LinearClamp);",
            "`R32Uint` holds integers",
            "sample",
        ),
        ("t: Texture<R32Float>", "", "`t: &Texture<F>`", "Texture"),
        ("t: &Texel<R32Float>", "", "`#[each] t: &Texel<F>`", "&"),
        ("#[each] t: &Texture<R32Float>", "", "`#[each] t: &Texel<F>`", "&"),
        ("#[shared] t: &mut Texture<R32Float>", "", "`t: &mut Texture<F>`", "&"),
        ("t: Option<&Texture<R32Float>>", "", "cannot be optional", "Option"),
        ("t: &[Texture<R32Float>]", "", "a buffer", "&"),
        ("t: &Heights", "", "spell out `Texture<..>`", "Heights"),
        ("t: &Texture<u32>", "", "such as `Rgba8Unorm`", "&"),
        (
            "a: &mut Texture<R32Float>, b: &mut Texture<R32Float>",
            "std::mem::swap(a, b);",
            "cannot change",
            "swap",
        ),
    ] {
        let alias = "#[gpu] type Heights = Texture<R32Float>;";
        let text = format!("{alias} #[kernel] fn subject({params}) {{ {body} }}");
        let found = refusals(&text);
        let fits =
            matches!(&found[..], [(said, at)] if said.contains(message) && at.starts_with(tokens));
        assert!(fits, "expected {message:?} at `{tokens}`, found {found:?} in\n{text}");
    }
}

#[test]
fn a_shader_binds_only_what_it_uses() {
    let text = "
        #[gpu] const SMOOTH: Sampler = Sampler::LinearRepeat;
        #[kernel]
        fn subject(from: &Texture<Rgba16Float>, unused: &Texture<R8Unorm>, #[each] to: &mut Texel<Rgba16Float>) {
            to.store(from.sample(to.center(), SMOOTH));
            to.store(2.0 * to.load());
        }";
    let wgsl = compiled(text).wgsl;
    let count = |part: &str| wgsl.matches(part).count();
    let counts = ["texture_2d<", "texture_storage_2d<", ": sampler;", "textureLoad"].map(count);
    assert_eq!(counts, [1, 1, 1, 0], "{wgsl}");
}

#[test]
fn what_rustc_refuses_never_becomes_a_shader() {
    for body in [
        "from.store([0, 0], 1.0);",
        "to.store([0, 0], 1_u32);",
        "to.store([0, 0], Vec2::ONE);",
        "to.store([0, 0, 0], Vec4::ONE);",
        "to.store([0.5, 0.5], Vec4::ONE);",
        "from.sample(Vec3::ZERO, Sampler::LinearClamp);",
        "from.sample(Vec2::ZERO, 3);",
        "from.sample_level(Vec2::ZERO, Sampler::LinearClamp, 1_u32);",
        "let copy = *from; *to = copy;",
    ] {
        let params = "from: &Texture<R32Float>, to: &mut Texture<Rgba8Unorm>";
        let text = format!("#[kernel] fn subject({params}) {{ {body} }}");
        assert!(try_compile(&text).is_err(), "it compiles:\n{text}");
    }
}
