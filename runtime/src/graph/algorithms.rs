//! What `algo` may ask of a graph, beyond what users can.

use super::Graph;
use super::expansion::KernelRoute;
use crate::error::Origin;
use crate::info::ParamKind;
use crate::recording::{
    Composite, GraphId, Grid, Hooks, Kernel, Length, Op, RootSource, Size, Slot,
};
use bytemuck::Pod;
use std::sync::Arc;

/// What an algorithm can say of one of its dispatches.
#[derive(Default)]
pub(crate) struct Part<'a> {
    /// The values that vary: a parameter, the word within it, and what that follows.
    pub followers: &'a [(&'static str, usize, Size)],
    pub hooks: Hooks,
    /// A driver might refuse the kernel, and the algorithm has a way without it.
    pub has_fallback: bool,
}

impl Graph {
    /// Records a call of the function `what`, whose nodes `expand` records when the graph is
    /// compiled. Within another such call, it records them now.
    #[track_caller]
    pub(crate) fn composite(
        &self,
        what: &'static str,
        composite: Composite,
        expand: impl Fn(&Self) + Send + Sync + 'static,
    ) {
        if self.state.borrow().expanding.is_some() {
            return expand(self);
        }
        let call = self.add_node(Op::Composite(composite), what).index;
        self.state.borrow_mut().expansions.insert(call, Arc::new(expand));
    }

    /// A slot for a result of the function `what`, which is about to be recorded.
    #[track_caller]
    pub(crate) fn result<T: Pod>(&self, what: &'static str, size: Size) -> Slot<T> {
        if self.state.borrow().expanding.is_some() {
            return self.workspace(size);
        }
        self.add_root(RootSource::Result, size.most, Origin::here(what), Ok(None)).sized(size)
    }

    /// Scratch that is never cleared. The caller's nodes write all of it that anything can read,
    /// which the sanitizer verifies.
    pub(crate) fn workspace<T: Pod>(&self, size: impl Into<Size>) -> Slot<T> {
        let (size, origin) = (size.into(), Origin::here("scratch"));
        self.add_root(RootSource::Workspace, size.most, origin, Ok(None)).sized(size)
    }

    /// Memory for a kernel that takes zeros, or else what it left there itself. That spares a clear.
    ///
    /// A GPU runs a dispatch whole or not at all. The CPU executor stops at a fault, so it gets zeros.
    pub(crate) fn kept<T: Pod>(&self, len: usize) -> Slot<T> {
        if self.device.as_wgpu().is_none() || len == 0 {
            return self.zeros(len);
        }
        self.add_root(RootSource::Kept, len, Origin::here("scratch"), Ok(None))
    }

    /// As [`Graph::dispatch`], with what only an algorithm knows.
    pub(crate) fn dispatch_part<K: Kernel>(&self, kernel: K, grid: Option<Grid>, part: Part) {
        let mut dispatch = self.new_dispatch(kernel, grid);
        dispatch.hooks = part.hooks;
        for &(name, word, size) in part.followers.iter().filter(|(.., size)| size.varies()) {
            let earlier = K::info().params.iter().take_while(|param| param.name != name);
            let words = earlier.map(|param| match param.kind {
                ParamKind::Value { words } => words,
                ParamKind::Spec(_) | ParamKind::Buffer { .. } => 0,
            });
            let at = words.sum::<usize>() + word;
            debug_assert_eq!(dispatch.arguments.values[at] as usize, size.most, "{name}");
            dispatch.arguments.followers.push((at, size));
        }
        let node = self.add_node(Op::Dispatch(dispatch), K::info().name).index;
        let recording = &mut self.state.borrow_mut().recording;
        Arc::make_mut(recording).nodes[node].origin.has_fallback = part.has_fallback;
    }

    /// A side of a grid.
    pub(crate) fn side(&self, size: Size) -> Length {
        Length::new(self.id(), size)
    }

    pub(crate) fn id(&self) -> GraphId {
        self.state.borrow().recording.id
    }

    /// Whether the call in hand has to keep to kernels that every device takes.
    pub(crate) fn wants_portable_kernels(&self) -> bool {
        self.state.borrow().expanding.as_ref().is_some_and(|it| it.route == KernelRoute::Portable)
    }

    /// Says that the call in hand will itself put a map on its result.
    pub(crate) fn expect_store_hook(&self) {
        self.state.borrow_mut().expanding.iter_mut().for_each(|it| it.feeds_map = true);
    }

    /// Whether a map is likely to be fused into the stores of the call in hand.
    pub(crate) fn expects_store_hook(&self) -> bool {
        let state = self.state.borrow();
        let can_fuse = state.settings.fusion && self.device.as_wgpu().is_some();
        can_fuse && state.expanding.as_ref().is_some_and(|it| it.feeds_map)
    }
}
