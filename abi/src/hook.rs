//! Hooks: how maps run inside one of `algo`'s kernels, in the place of one of its buffers.
//!
//! The kernel marks a slice that it only reads, or only writes, as `#[__hook]`. Under
//! [`Choice::Hooked`](crate::markup::Choice::Hooked) its shader then calls a function, which the
//! runtime makes of the maps' statements. That function deals in the cells of the slice's WGSL
//! array, as a `u32`, a `vec2u` or a `vec4u`.

/// The names that belong to one kind of hook.
#[derive(Clone, Copy, Debug)]
pub struct HookNames {
    pub function: &'static str,
    /// The launch word, just after the slice's length, that counts the maps' elements.
    pub len: &'static str,
}

/// Takes the index of a cell, and gives the cell. A kernel may ask for one any number of times.
pub const LOAD: HookNames = HookNames { function: "_load_hook", len: "_loaded_len" };

/// Takes the index of a cell, and the cell. A kernel gives it each one exactly once.
pub const STORE: HookNames = HookNames { function: "_store_hook", len: "_stored_len" };
