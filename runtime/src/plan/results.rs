//! What a run brought back.

use super::Profile;
use crate::exec::Arrays;
use crate::fault::Printed;
use crate::lock;
use crate::recording::{Array, GraphId, Readback};
use bytemuck::Pod;
use std::sync::{Arc, Mutex, Weak};
use std::{any::Any, fmt, ops::Index};

/// What one run read back. Index it with the [`Readback`]s of its graph.
///
/// ```
/// use kernelgraph::prelude::*;
///
/// let g = Graph::new(&Device::cpu());
/// let out = g.read(g.upload(&[1, 2, 3]));
/// let mut results = g.run()?;
/// assert_eq!(results[out], [1, 2, 3]);
/// let owned: Vec<i32> = results.take(out);
/// # Ok::<(), kernelgraph::Error>(())
/// ```
pub struct Results {
    graph: GraphId,
    arrays: Arrays,
    printed: Printed,
    profile: Option<Profile>,
    lender: Lender,
}

/// The arrays of the last dropped results, for a plan's next run to fill again. Fresh memory costs
/// more in page faults than a transfer into it does.
#[derive(Default)]
pub(super) struct Spares(Arc<Mutex<Arrays>>);

/// Where arrays go back to, if their plan is still there.
pub(super) type Lender = Weak<Mutex<Arrays>>;

impl Spares {
    pub fn lend(&self) -> Lender {
        Arc::downgrade(&self.0)
    }

    pub fn take(&self) -> Arrays {
        std::mem::take(&mut lock(&self.0))
    }
}

impl Results {
    pub(super) fn new(
        graph: GraphId,
        arrays: Arrays,
        printed: Printed,
        profile: Option<Profile>,
        lender: Lender,
    ) -> Self {
        Self { graph, arrays, printed, profile, lender }
    }

    /// Moves what a read brought back out of the results, with no copy.
    ///
    /// # Panics
    ///
    /// If `read` belongs to another graph, or was taken before.
    #[track_caller]
    pub fn take<T: Pod>(&mut self, read: Readback<T>) -> Vec<T> {
        let node = self.node_of(read);
        let array = self
            .arrays
            .remove(&node)
            .and_then(|array| (array as Box<dyn Any>).downcast::<Array<T>>().ok());
        array.expect(ABSENT).0
    }

    /// The lines that kernels printed. They have gone to stdout and stderr too.
    pub fn printed(&self) -> &Printed {
        &self.printed
    }

    /// How long each step took, if the graph or the plan had `set_profiling(true)`.
    pub fn profile(&self) -> Option<&Profile> {
        self.profile.as_ref()
    }

    #[track_caller]
    fn node_of<T>(&self, read: Readback<T>) -> usize {
        assert!(
            read.inner.graph == self.graph,
            "this `Readback` belongs to another graph than these `Results`"
        );
        read.inner.index
    }
}

const ABSENT: &str =
    "this `Readback` was already taken, or was recorded after the plan was compiled";

impl<T: Pod> Index<Readback<T>> for Results {
    type Output = [T];

    /// # Panics
    ///
    /// If `read` belongs to another graph, or was taken.
    #[track_caller]
    fn index(&self, read: Readback<T>) -> &[T] {
        let array = self
            .arrays
            .get(&self.node_of(read))
            .and_then(|array| (&**array as &dyn Any).downcast_ref::<Array<T>>());
        &array.expect(ABSENT).0
    }
}

impl Drop for Results {
    fn drop(&mut self) {
        if let Some(spares) = self.lender.upgrade() {
            *lock(&spares) = std::mem::take(&mut self.arrays);
        }
    }
}

impl fmt::Debug for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Results").field("reads", &self.arrays.len()).finish_non_exhaustive()
    }
}
