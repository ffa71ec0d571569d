//! Records loops. A body is recorded once, between two nodes that mark its ends.

use super::Graph;
use crate::error::Problem;
use crate::recording::{Op, Slot, SlotRef};

/// The planner looks at a node once for each loop round it.
const DEEPEST_NESTING: usize = 32;

/// Loops.
impl Graph {
    /// Runs what `body` records `passes` times, and gives what `body` gives.
    ///
    /// The body is recorded once, so a plan is as large for a million passes as for two. Loops can
    /// nest. The `zeros`, `scratch` and uploads that a body makes are as new in each pass. A read in
    /// a body is an error.
    ///
    /// ```
    /// use kernelgraph::prelude::*;
    ///
    /// #[kernel]
    /// fn double(#[each] x: &mut u32) {
    ///     *x *= 2;
    /// }
    ///
    /// fn main() -> kernelgraph::Result<()> {
    ///     let g = Graph::new(&Device::new()?);
    ///     let x = g.upload(&[1, 3]);
    ///     g.repeat(10, |g| g.map(Double { x }));
    ///     let out = g.read(x);
    ///     assert_eq!(g.run()?[out], [1024, 3072]);
    ///     Ok(())
    /// }
    /// ```
    #[track_caller]
    pub fn repeat<R>(&self, passes: impl TryInto<i128>, body: impl FnOnce(&Self) -> R) -> R {
        self.add_loop("repeat", None, passes.try_into().unwrap_or(i128::MAX), body)
    }

    /// As [`Graph::repeat`], but it ends before the first pass at whose start `flag[0]` is zero.
    ///
    /// The flag is read on the device. [`Plan::submit`](crate::Plan::submit) may wait for it, to
    /// spare the device the passes after the end.
    ///
    /// ```
    /// use kernelgraph::prelude::*;
    ///
    /// #[kernel]
    /// fn collatz(x: &mut u32, steps: &mut u32, goes_on: &mut u32) {
    ///     *x = if *x % 2 == 0 { *x / 2 } else { 3 * *x + 1 };
    ///     *steps += 1;
    ///     *goes_on = u32::from(*x != 1);
    /// }
    ///
    /// fn main() -> kernelgraph::Result<()> {
    ///     let g = Graph::new(&Device::new()?);
    ///     let (x, steps, goes_on) = (g.upload(&[27]), g.zeros(1), g.upload(&[1]));
    ///     g.repeat_while(goes_on, 10_000, |g| g.dispatch(Collatz { x, steps, goes_on }, 1));
    ///     let out = g.read(steps);
    ///     assert_eq!(g.run()?[out], [111]);
    ///     Ok(())
    /// }
    /// ```
    #[track_caller]
    pub fn repeat_while<R>(
        &self,
        flag: Slot<u32>,
        most_passes: impl TryInto<i128>,
        body: impl FnOnce(&Self) -> R,
    ) -> R {
        let passes = most_passes.try_into().unwrap_or(i128::MAX);
        self.add_loop("repeat_while", Some(flag.erased()), passes, body)
    }

    #[track_caller]
    fn add_loop<R>(
        &self,
        what: &'static str,
        flag: Option<SlotRef>,
        passes: i128,
        body: impl FnOnce(&Self) -> R,
    ) -> R {
        let depth = self.state.borrow().open_loops + 1;
        if depth > DEEPEST_NESTING {
            self.refuse(what, Problem::LoopsTooDeep { limit: DEEPEST_NESTING });
        } else if u64::try_from(passes).is_err() {
            self.refuse(what, Problem::BadPasses { passes });
        }
        self.add_node(Op::BeginLoop { passes: passes as u64, flag }, what);
        self.state.borrow_mut().open_loops += 1;
        let made = body(self);
        self.state.borrow_mut().open_loops -= 1;
        self.add_node(Op::EndLoop, what);
        made
    }
}
