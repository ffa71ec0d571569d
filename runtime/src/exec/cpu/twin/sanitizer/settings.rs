//! What a user can vary in a sanitizing device.

use crate::exec::cpu::twin::collective::SUBGROUP_SIZE;
use std::{env, str::FromStr};

/// The settings of a sanitizing device.
///
/// A kernel that is right gives the same results under all of them. `Device::sanitizer()` reads
/// them from `KERNELGRAPH_SUBGROUP_SIZE` and `KERNELGRAPH_SEED`.
///
/// ```
/// use kernelgraph::{Device, Sanitizer};
///
/// let device = Device::sanitizer_with(Sanitizer::default().subgroup_size(4).seed(7))?;
/// # Ok::<(), kernelgraph::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sanitizer {
    subgroup_size: u32,
    seed: Option<u64>,
}

/// Subgroups of 32, and threads and workgroups in order.
impl Default for Sanitizer {
    fn default() -> Self {
        Self { subgroup_size: SUBGROUP_SIZE, seed: None }
    }
}

impl Sanitizer {
    /// Sets how many threads a subgroup has: a power of two from 4 to 128.
    #[must_use]
    pub fn subgroup_size(self, subgroup_size: u32) -> Self {
        Self { subgroup_size, ..self }
    }

    /// Shuffles the workgroups and the threads of each. The same seed gives the same order.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    pub(crate) fn from_env() -> Result<Self, String> {
        const SIZE: &str = "KERNELGRAPH_SUBGROUP_SIZE";
        let subgroup_size = number_from_env(SIZE)?.unwrap_or(SUBGROUP_SIZE);
        let sanitizer = Self { subgroup_size, seed: number_from_env("KERNELGRAPH_SEED")? };
        sanitizer.validate().map_err(|problem| format!("{SIZE}: {problem}"))?;
        Ok(sanitizer)
    }

    pub(crate) fn validate(&self) -> Result<(), String> {
        match self.subgroup_size {
            4 | 8 | 16 | 32 | 64 | 128 => Ok(()),
            size => Err(format!(
                "the subgroup size is {size}, but must be a power of two from 4 to 128"
            )),
        }
    }

    pub(crate) fn lanes(&self) -> u32 {
        self.subgroup_size
    }

    pub(crate) fn order_seed(&self) -> Option<u64> {
        self.seed
    }
}

/// `None` if the variable is unset or empty.
fn number_from_env<T: FromStr>(name: &str) -> Result<Option<T>, String> {
    let value = env::var_os(name).unwrap_or_default();
    let text = value.to_string_lossy();
    let number = Some(text.trim()).filter(|text| !text.is_empty()).map(str::parse).transpose();
    number.map_err(|_| format!("{name} is {text:?}, but must be an unsigned whole number"))
}
