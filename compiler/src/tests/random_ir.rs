//! Random IR goes through the passes and the writer, and naga must accept every shader.

use crate::analysis::{demands::Demands, survey::Survey};
use crate::memory;
use crate::passes::{self, tests::random};
use crate::wgsl::{self, Sample};

#[test]
fn random_ir_becomes_valid_wgsl() {
    for seed in 0..200_u64 {
        let module = random::kernel(seed);
        let optimised = passes::optimise(&module, seed.is_multiple_of(2)).unwrap();
        let (survey, demands) = (Survey::of(&optimised), Demands::of(&module));
        let plan = memory::plan(&optimised, &survey, &demands);
        let shader = wgsl::print(&optimised, &survey, &plan, &demands).unwrap();
        for text in [Sample::Standard, Sample::Opposite].map(|sample| shader.text(sample)) {
            if let Err(error) = wgsl::validate(&text, module.kernel.span) {
                panic!("seed {seed}: {error}\n{text}");
            }
        }
    }
}
