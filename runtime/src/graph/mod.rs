//! Records slots and nodes. Recording never fails: mistakes wait for `compile`.

#[cfg(feature = "algo")]
mod algorithms;
mod expansion;
mod labels;
mod loops;
#[cfg(feature = "algo")]
mod rewriting;
mod textures;
mod transfers;

pub use labels::Handle;
#[cfg(feature = "algo")]
pub(crate) use {algorithms::Part, expansion::Expansion, rewriting::Mark};

use crate::device::{Buffer, Device};
use crate::error::{ErrorKind, Origin, Problem, Result};
use crate::exec::{Identity, Storage};
use crate::plan::{Plan, Results, Settings};
use crate::recording::{
    Derivation, Dispatch, ElementType, Grid, Kernel, Length, Node, NodeRef, Op, Readback, Recorded,
    RecordedLength, Recording, RootSlot, RootSource, Size, Slot, new_host_array,
};
use bytemuck::Pod;
use expansion::{Expanding, KernelRoute};
use std::cell::RefCell;
use std::collections::HashMap;
use std::{fmt, sync::Arc};

/// Kernels, copies and reads, whose results are those of running them one by one as recorded.
///
/// ```
/// use kernelgraph::prelude::*;
///
/// let g = Graph::new(&Device::cpu());
/// let x = g.upload(&[1, 2, 3, 4]);
/// g.copy(x.slice(..2), x.slice(2..));
/// let out = g.read(x);
/// assert_eq!(g.run()?[out], [1, 2, 1, 2]);
/// # Ok::<(), kernelgraph::Error>(())
/// ```
pub struct Graph {
    device: Device,
    state: RefCell<GraphState>,
}

#[derive(Clone)]
struct GraphState {
    /// Plans share it until either side changes it.
    recording: Arc<Recording>,
    /// For each root that is an upload or an import, its memory.
    resident: Vec<Option<Storage>>,
    imports: HashMap<Identity, usize>,
    /// The first mistake that the recording itself does not show.
    failure: Option<(Problem, Culprit)>,
    settings: Settings,
    /// How many loops' bodies are being recorded.
    open_loops: usize,
    /// By the node that is each call of `algo`.
    expansions: HashMap<usize, expansion::Expansion>,
    /// Set only in the copy that `compile` makes.
    expanding: Option<Expanding>,
    /// Set once a gradient is asked for. It gives the graph that has the nodes for those.
    differentiate: Option<fn(&Graph) -> Result<Graph>>,
}

impl GraphState {
    fn check(&self) -> Result<()> {
        match self.failure.clone() {
            Some((problem, Culprit::Root(root))) => {
                Err(self.recording.roots[root].origin.blame(problem))
            }
            Some((problem, Culprit::Call(origin))) => Err(origin.blame(problem)),
            None => Ok(()),
        }
    }

    /// The [`Recorded::position`] of what is recorded next.
    fn next_position(&self) -> usize {
        self.expanding.as_ref().map_or(self.recording.nodes.len(), |it| it.position)
    }

    /// What an algorithm records goes by the name and the line of the user's call.
    fn origin(&self, own: Origin) -> Origin {
        let Some(Expanding { origin: call, .. }) = &self.expanding else { return own };
        // A kernel's tuning arguments would only clutter plans and profiles.
        let what = own.what.split_once('<').map_or(own.what, |(name, _)| name);
        Origin { what, algorithm: Some(call.what), location: call.location, ..own }
    }
}

#[derive(Clone)]
enum Culprit {
    Root(usize),
    Call(Origin),
}

/// Slots.
impl Graph {
    /// An empty graph for `device`.
    pub fn new(device: &Device) -> Self {
        let state = GraphState {
            recording: Arc::new(Recording::new()),
            resident: Vec::new(),
            imports: HashMap::new(),
            failure: None,
            settings: Settings { fusion: true, profiling: false },
            open_loops: 0,
            expansions: HashMap::new(),
            expanding: None,
            differentiate: None,
        };
        Self { device: device.clone(), state: RefCell::new(state) }
    }

    /// The device that it runs on.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// A slot that holds `data` at the start of every run. The data goes to the device now, once.
    #[track_caller]
    pub fn upload<T: Pod>(&self, data: &[T]) -> Slot<T> {
        let timed = self.state.borrow().settings.profiling;
        let storage = ElementType::of::<T>()
            .check_len(data.len(), &self.device.capabilities().graph_limits)
            .and_then(|bytes| {
                let storage = self.device.executor().recycled(bytes)?;
                storage.write(bytemuck::cast_slice(data), timed).map(|()| storage)
            });
        self.add_root(RootSource::Upload, data.len(), Origin::here("upload"), storage.map(Some))
    }

    /// A slot that holds `len` zeroed elements at the start of every run.
    #[track_caller]
    pub fn zeros<T: Pod>(&self, len: usize) -> Slot<T> {
        self.add_root(RootSource::Zeros, len, Origin::here("zeros"), Ok(None))
    }

    /// A slot that holds, at the start of every run, what [`Plan::write`] last gave it.
    #[track_caller]
    pub fn input<T: Pod>(&self, len: usize) -> Slot<T> {
        self.add_root(RootSource::Input, len, Origin::here("input"), Ok(None))
    }

    /// A slot for a node to write, which never shows what its memory held before.
    ///
    /// Reading a range that no earlier node binds for writing is an error, and so is a kernel that
    /// is certain to accumulate into one. Any other read of what nothing wrote gives zeros, and the
    /// sanitizer reports it.
    #[track_caller]
    pub fn scratch<T: Pod>(&self, len: usize) -> Slot<T> {
        self.add_root(RootSource::Scratch, len, Origin::here("scratch"), Ok(None))
    }

    /// A number that can change from run to run, for [`Slot::first`], a [`Grid`] or a matrix's
    /// rows. It is `most` until [`Plan::set_length`] makes it less.
    #[track_caller]
    pub fn length(&self, most: usize) -> Length {
        let state = &mut *self.state.borrow_mut();
        let recording = Arc::make_mut(&mut state.recording);
        recording.lengths.push(RecordedLength { most, origin: Origin::here("length") });
        Length::new(recording.id, Size::of_length(recording.lengths.len() - 1, most))
    }

    /// A slot that is `buffer` itself, changed in place. Importing it again gives the same slot.
    #[track_caller]
    pub fn import<T: Pod>(&self, buffer: &Buffer<T>) -> Slot<T> {
        let origin = Origin::here("import");
        if !buffer.device.executor().is(self.device.executor()) {
            return self.add_root(
                RootSource::Import,
                buffer.len(),
                origin,
                Err(Problem::ForeignBuffer),
            );
        }
        let mut state = self.state.borrow_mut();
        let next = state.recording.roots.len();
        let root = *state.imports.entry(buffer.storage.identity()).or_insert(next);
        if root == next {
            drop(state);
            return self.add_root(
                RootSource::Import,
                buffer.len(),
                origin,
                Ok(Some(buffer.storage.clone())),
            );
        }
        // One wgpu buffer may have been wrapped with two element types, of which one reaches
        // further.
        if state.recording.roots[root].bytes() < buffer.len() * size_of::<T>() {
            let root = &mut Arc::make_mut(&mut state.recording).roots[root];
            (root.len, root.element) = (buffer.len(), ElementType::of::<T>());
        }
        Slot::whole(state.recording.id, root, buffer.len())
    }

    fn add_root<T>(
        &self,
        source: RootSource,
        len: usize,
        origin: Origin,
        storage: Result<Option<Storage>, Problem>,
    ) -> Slot<T> {
        let state = &mut *self.state.borrow_mut();
        let (root, origin, made_before) =
            (state.resident.len(), state.origin(origin), state.next_position());
        Arc::make_mut(&mut state.recording).roots.push(RootSlot {
            source,
            len,
            element: ElementType::of::<T>(),
            texture: None,
            origin,
            made_before,
        });
        state.resident.push(storage.unwrap_or_else(|problem| {
            state.failure.get_or_insert((problem, Culprit::Root(root)));
            None
        }));
        Slot::whole(state.recording.id, root, len)
    }
}

/// Nodes.
impl Graph {
    /// Runs one thread for each element of the kernel's `#[each]` slots, whose lengths must agree.
    /// With an `#[each]` texel, the grid has the shape of its texture.
    #[track_caller]
    pub fn map<K: Kernel>(&self, kernel: K) -> Node<K> {
        self.add_dispatch(kernel, None)
    }

    /// Runs the threads of `grid`: exactly `n`, `[x, y]` or `[x, y, z]` of them, or a [`Grid`].
    #[track_caller]
    pub fn dispatch<K: Kernel>(&self, kernel: K, grid: impl Into<Grid>) -> Node<K> {
        self.add_dispatch(kernel, Some(grid.into()))
    }

    #[track_caller]
    fn add_dispatch<K: Kernel>(&self, kernel: K, grid: Option<Grid>) -> Node<K> {
        Node::new(self.add_node(Op::Dispatch(self.new_dispatch(kernel, grid)), K::info().name))
    }

    #[track_caller]
    fn new_dispatch<K: Kernel>(&self, kernel: K, grid: Option<Grid>) -> Dispatch {
        let mut dispatch = Dispatch::new(kernel, grid);
        for (_, slot) in dispatch.absent_slots() {
            slot.place_in(&self.zeros::<u8>(0).erased());
        }
        dispatch
    }

    /// Copies between slots of equal length. They may overlap, as in [`slice::copy_within`].
    #[track_caller]
    pub fn copy<T: Pod>(&self, from: Slot<T>, to: Slot<T>) -> Node<()> {
        Node::new(self.add_node(Op::Copy(Box::new([from.erased(), to.erased()])), "copy"))
    }

    /// Sets every element of `slot` to `value`.
    #[track_caller]
    pub fn fill<T: Pod>(&self, slot: Slot<T>, value: T) -> Node<()> {
        Node::new(self.add_node(
            Op::Fill { to: slot.erased(), value: bytemuck::bytes_of(&value).into() },
            "fill",
        ))
    }

    /// Brings back what `slot` holds at this point of the recording. Index a run's [`Results`] with
    /// the answer.
    #[track_caller]
    pub fn read<T: Pod>(&self, slot: Slot<T>) -> Readback<T> {
        if self.state.borrow().open_loops > 0 {
            self.refuse("read", Problem::ReadInLoop);
        }
        Readback::new(
            self.add_node(Op::Read { from: slot.erased(), new_array: new_host_array::<T> }, "read"),
        )
    }

    #[track_caller]
    fn add_node(&self, op: Op, what: &'static str) -> NodeRef {
        let state = &mut *self.state.borrow_mut();
        let (origin, position) = (state.origin(Origin::here(what)), state.next_position());
        let whole = state.expanding.as_ref().map(|it| (it.call, it.derivation));
        let (call, derivation) = whole.unwrap_or((position, Derivation::Recorded));
        let recording = Arc::make_mut(&mut state.recording);
        recording.nodes.push(Recorded { op, origin, call, position, derivation });
        NodeRef { graph: recording.id, index: recording.nodes.len() - 1 }
    }

    /// Makes `compile` fail, for a mistake in a call to `what` that none of its nodes would show.
    #[track_caller]
    pub(crate) fn refuse(&self, what: &'static str, problem: Problem) {
        let state = &mut *self.state.borrow_mut();
        let call = Culprit::Call(state.origin(Origin::here(what)));
        state.failure.get_or_insert((problem, call));
    }
}

/// Running.
impl Graph {
    /// Whether maps share a dispatch on a GPU, with each other and with `algo`'s kernels. They do by
    /// default.
    pub fn set_fusion(&self, on: bool) {
        self.state.borrow_mut().settings.fusion = on;
    }

    /// Whether runs are timed, for [`Results::profile`]. Call it first, so that uploads are timed
    /// too.
    pub fn set_profiling(&self, on: bool) {
        self.state.borrow_mut().settings.profiling = on;
    }

    /// Checks and plans what has been recorded so far, and readies its memory and pipelines.
    ///
    /// It does not wait for a browser's verdict on them. There, a refusal is an error from the first
    /// run, unless you use [`Graph::compile_async`].
    ///
    /// # Errors
    ///
    /// The first mistake in the graph, or what the device cannot do, with the line that recorded
    /// it.
    #[track_caller]
    pub fn compile(&self) -> Result<Plan> {
        self.compile_for(&Origin::here("compile"))
    }

    /// As [`Graph::compile`], and awaits a browser's verdict on its shaders and memory. It takes what
    /// has been recorded by now, and does not borrow the graph.
    ///
    /// # Errors
    ///
    /// Those of [`Graph::compile`].
    #[track_caller]
    pub fn compile_async(&self) -> impl Future<Output = Result<Plan>> + use<> {
        let (device, call) = (self.device.clone(), Origin::here("compile_async"));
        let copy = Self { device: device.clone(), state: self.state.clone() };
        async move { device.executor().confirmed(move || copy.compile_for(&call)).await }
    }

    fn compile_for(&self, call: &Origin) -> Result<Plan> {
        let state = self.state.borrow();
        state.check()?;
        if state.open_loops > 0 {
            return Err(call.blame(Problem::UnfinishedLoop));
        }
        if let Some(differentiate) = state.differentiate {
            return differentiate(self)?.compile();
        }
        let plan = |state: &GraphState| {
            state.check()?;
            Plan::new(&self.device, state.recording.clone(), &state.resident, state.settings)
        };
        if state.expansions.is_empty() {
            return plan(&state);
        }
        match plan(&self.expanded(KernelRoute::Preferred)) {
            Err(error)
                if error.has_fallback()
                    && matches!(error.kind(), ErrorKind::Backend | ErrorKind::Unsupported) =>
            {
                log::warn!("compiling again with portable kernels, after: {error}");
                plan(&self.expanded(KernelRoute::Portable))
            }
            plan => plan,
        }
    }

    /// Compiles the graph, runs it once, and waits. To run it often, keep the [`Plan`].
    ///
    /// # Errors
    ///
    /// Those of [`Graph::compile`] and [`Plan::run`].
    #[cfg(not(target_family = "wasm"))]
    #[track_caller]
    pub fn run(&self) -> Result<Results> {
        self.compile()?.run()
    }

    /// As [`Graph::run`], by [`Graph::compile_async`] and [`Plan::run_async`].
    ///
    /// # Errors
    ///
    /// Those of [`Graph::run`].
    #[track_caller]
    pub fn run_async(&self) -> impl Future<Output = Result<Results>> + use<> {
        let plan = self.compile_async();
        async move { plan.await?.run_async().await }
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let recording = &self.state.borrow().recording;
        write!(
            f,
            "Graph({} slots and {} nodes on {})",
            recording.roots.len(),
            recording.nodes.len(),
            self.device
        )
    }
}
