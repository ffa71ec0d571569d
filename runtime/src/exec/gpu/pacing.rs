//! When the host should ask the device whether a loop has ended.
//!
//! Passes after the end do nothing, but each of their commands still costs a barrier. Asking costs
//! as much as a few dozen of those. So the host asks where the loop ended last time, and otherwise
//! at distances that balance the two. Results never depend on any of this.

use super::commands::LoopHead;

/// What one question costs, in commands.
const QUESTION: u64 = 40;

/// The most commands between two questions, and so the most that are encoded in vain.
const LONGEST_STRETCH: u64 = 1024;

/// What is known of one loop from the earlier times that it ran.
#[derive(Clone, Copy, Default)]
pub(super) struct History {
    last: Option<u64>,
    /// How far the last two times were apart.
    spread: u64,
}

impl History {
    pub fn record(&mut self, passes: u64) {
        self.spread = self.last.map_or(0, |last| last.abs_diff(passes));
        self.last = Some(passes);
    }

    /// The next pass at whose start to ask, if the loop is known to run its first `known` passes.
    /// `None` if the rest is too short to be worth a question.
    pub fn next_question(self, head: &LoopHead, known: u64) -> Option<u64> {
        let weight = head.weight.max(1);
        let margin = self.spread.min(QUESTION / weight);
        let likely = self.last.map(|last| last + margin).filter(|&likely| likely >= known);
        let stretch = match likely {
            Some(likely) => (likely - known).min(LONGEST_STRETCH / weight),
            None => {
                // A loop that has got this far may well go as far again.
                let balanced = (2 * QUESTION).saturating_mul(known.saturating_mul(weight)).isqrt();
                balanced.clamp(QUESTION, LONGEST_STRETCH) / weight
            }
        };
        let pass = known + stretch;
        (head.passes.saturating_sub(pass).saturating_mul(weight) > QUESTION).then_some(pass)
    }
}
