//! What a kernel may not do with a texture, and what its shader binds for one.

use super::{compiled, refusals};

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
        ("t: &Texture<u32>", "", "such as `Rgba8Unorm`", "&"),
        (
            "a: &mut Texture<R32Float>, b: &mut Texture<R32Float>",
            "std::mem::swap(a, b);",
            "cannot change",
            "swap",
        ),
    ] {
        let text = format!("#[kernel] fn subject({params}) {{ {body} }}");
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
