//! The limits that a recording must keep, in terms that suit any executor.

#[derive(Clone, Copy, Debug)]
pub(crate) struct DeviceLimits {
    /// The size of one slot.
    pub buffer_bytes: u64,
    /// The size of what one parameter sees at a time.
    pub binding_bytes: u64,
    /// The buffers of one dispatch.
    pub bindings: u32,
    /// The shared memory of one workgroup.
    pub shared_bytes: u32,
    pub workgroup_threads: u32,
    pub workgroup_sides: [u32; 3],
}
