//! Puts a sure store in the form that the runtime evaluates: [`kernelgraph_abi::WritePattern`].

use super::stores::SureStore;
use super::sums::{Below, IndexTerm};
use kernelgraph_abi::{Coordinate, HostNumber};

#[derive(Clone, Debug)]
pub struct ProvedPattern {
    pub sweeps: Vec<ProvedSweep>,
    pub limits: Vec<Vec<HostNumber>>,
    pub array_lens: Vec<u32>,
}

#[derive(Clone, Debug)]
pub struct ProvedSweep {
    pub coordinate: Coordinate,
    pub bounds: Vec<Vec<HostNumber>>,
    pub level: usize,
    pub stride: Vec<HostNumber>,
}

impl ProvedPattern {
    /// `None` if an index has an offset, or if its coordinates or conditions depend on each other.
    pub(super) fn of(store: &SureStore) -> Option<Self> {
        let array_lens = store.array_lens.clone();
        let mut pattern = Self { sweeps: Vec::new(), limits: Vec::new(), array_lens };
        for (level, index) in store.indices.iter().enumerate() {
            for term in index {
                pattern.add_sweep(term.coordinate?, level, term.factors.clone())?;
            }
        }
        for Below { sum, bound } in &store.conditions {
            match &sum[..] {
                [IndexTerm { coordinate: Some(coordinate), factors }] if factors.is_empty() => {
                    pattern.sweep_of(*coordinate)?.bounds.push(bound.clone());
                }
                _ if *sum == store.indices[0] => pattern.limits.push(bound.clone()),
                _ => return None,
            }
        }
        Some(pattern)
    }

    /// A coordinate that is in no index gets a sweep with no stride.
    fn sweep_of(&mut self, coordinate: Coordinate) -> Option<&mut ProvedSweep> {
        if self.sweeps.iter().all(|sweep| sweep.coordinate != coordinate) {
            self.add_sweep(coordinate, 0, vec![HostNumber::Constant(0)])?;
        }
        self.sweeps.iter_mut().find(|sweep| sweep.coordinate == coordinate)
    }

    fn add_sweep(
        &mut self,
        coordinate: Coordinate,
        level: usize,
        stride: Vec<HostNumber>,
    ) -> Option<()> {
        if !self.sweeps.iter().all(|sweep| are_independent(sweep.coordinate, coordinate)) {
            return None;
        }
        self.sweeps.push(ProvedSweep { coordinate, bounds: Vec::new(), level, stride });
        Some(())
    }
}

/// Whether every value of one comes with every value of the other.
fn are_independent(a: Coordinate, b: Coordinate) -> bool {
    use Coordinate::*;
    match (a, b) {
        (Counter(_), _) | (_, Counter(_)) => a != b,
        (GlobalId(a), GlobalId(b)) | (GroupId(a), GroupId(b)) | (LocalId(a), LocalId(b)) => a != b,
        (GroupIndex | GroupId(_), LocalIndex | LocalId(_))
        | (LocalIndex | LocalId(_), GroupIndex | GroupId(_)) => true,
        _ => false,
    }
}
