//! Random IR goes through the passes and the writer, and naga must accept every shader.

use crate::analysis::demands::Demands;
use crate::passes::{self, tests::random};
use crate::wgsl::{self, Sample};

#[test]
fn random_ir_becomes_valid_wgsl() {
    for seed in 0..200_u64 {
        let module = random::kernel(seed);
        let optimised = passes::optimise(&module, seed.is_multiple_of(2));
        let shader = wgsl::print(&optimised, &Demands::of(&module)).unwrap();
        for text in [Sample::Standard, Sample::Opposite].map(|sample| shader.text(sample)) {
            if let Err(error) = wgsl::validate(&text, module.kernel.span) {
                panic!("seed {seed}: {error}\n{text}");
            }
        }
    }
}
