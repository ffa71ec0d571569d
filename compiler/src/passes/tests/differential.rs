//! The interpreter runs each random kernel before and after the passes. The results must agree, and
//! the optimised kernel must do nothing that a shader may not.

use super::{random, sketch};
use crate::ir::eval::{Hazard, Machine, Stop, World};
use crate::ir::*;
use crate::passes::flatten::{Depths, flatten};
use crate::passes::optimise;

#[derive(Clone, Debug, PartialEq)]
struct Thread {
    lane: Literal,
    params: Vec<Constant>,
    faults: Vec<(SiteId, Vec<Literal>)>,
    hazards: Vec<Hazard>,
}

impl World for Thread {
    fn param(&mut self, param: ParamId) -> Result<&mut Constant, Stop> {
        Ok(&mut self.params[param.index()])
    }

    fn thread(&self, _: ThreadValue) -> Result<Literal, Stop> {
        Ok(self.lane)
    }

    fn fail(&mut self, site: SiteId, operands: Vec<Literal>) -> Result<(), Stop> {
        self.faults.push((site, operands));
        Ok(())
    }

    fn has_faulted(&self) -> bool {
        !self.faults.is_empty()
    }

    fn notice(&mut self, hazard: Hazard) {
        self.hazards.push(hazard);
    }
}

impl Thread {
    fn random(rng: &mut fastrand::Rng) -> Self {
        let (lens, lane) =
            ([rng.usize(..20), rng.usize(..20)], rng.u32(..sketch::WORKGROUP) >> rng.u8(..5));
        let mut words = |len| {
            (0..len)
                .map(|_| Constant::Scalar(random::edge_number(rng, Scalar::U32)))
                .collect::<Constant>()
        };
        let mut params = vec![words(lens[0]), words(lens[1]), (0..4).map(|_| words(8)).collect()];
        let n = random::edge_number(rng, Scalar::U32);
        params.push(Constant::Scalar(Literal { scalar: Scalar::Usize, ..n }));
        Self {
            lane: Literal::integer(Scalar::Usize, lane.into()),
            params,
            faults: Vec::new(),
            hazards: Vec::new(),
        }
    }

    fn run(mut self, module: &Module, fuel: u64) -> Result<Self, Stop> {
        let Module { functions, tables, .. } = module;
        let n = sketch::N.index();
        if let Constant::Scalar(literal) = &mut self.params[n] {
            literal.scalar = module.kernel.params[n].ty.as_scalar().unwrap();
        }
        Machine { functions, tables, fuel, world: &mut self }
            .call(&module.kernel.body, Vec::new())?;
        Ok(self)
    }
}

/// Gives how many runs it could compare in full.
fn compare(seed: u64) -> usize {
    let (module, checked) = (random::kernel(seed), seed.is_multiple_of(3));
    let mut optimised = optimise(&module, checked).unwrap();
    if seed.is_multiple_of(2) {
        // No random kernel is deep enough to be flattened for a driver's sake.
        let depths = Depths { deep: 0, shallow: (seed / 2 % 8) as usize };
        flatten(&mut optimised, depths, &[true]).unwrap();
        verify::after_stage("flatten", &optimised, verify::Form::Guarded);
    }
    let (mut rng, mut compared) = (fastrand::Rng::with_seed(seed), 0);
    for _ in 0..8 {
        let start = Thread::random(&mut rng);
        let Ok(expected) = start.clone().run(&module, 10_000) else { continue };
        let is_defined = !expected.hazards.contains(&Hazard::StrayRead);
        let actual = match start.clone().run(&optimised, 200_000) {
            Err(Stop::OutOfFuel) if !is_defined => continue,
            outcome => outcome.unwrap_or_else(|stop| panic!("seed {seed}: {stop:?}")),
        };
        let has_empty_slice = start.params[..2].iter().any(|slice| slice.parts().is_empty());
        let is_allowed = |&hazard: &Hazard| hazard == Hazard::StrayRead && has_empty_slice;
        assert!(actual.hazards.iter().all(is_allowed), "seed {seed}: {:?}", actual.hazards);
        if is_defined {
            // Only a thread's first fault is reported, and after it the thread may cut loops short.
            let fault = expected.faults.first().filter(|_| checked);
            assert_eq!(actual.faults.first(), fault, "seed {seed}");
            assert!(fault.is_some() || actual.params[..3] == expected.params[..3], "seed {seed}");
            compared += 1;
        }
    }
    compared
}

/// `KERNELGRAPH_IR_SEEDS` asks for a longer search.
#[test]
fn random_kernels_keep_their_meaning_and_lose_their_hazards() {
    let seeds = std::env::var("KERNELGRAPH_IR_SEEDS").map_or(500, |seeds| seeds.parse().unwrap());
    let compared: usize = (0..seeds).map(compare).sum();
    assert!(compared as u64 > 4 * seeds, "only {compared} runs were compared");
}
