//! `kernelgraph`'s attributes. Use them through that crate.
//!
//! They gather a kernel's items (`link`), hand them to `kernelgraph-compiler`, and write the Rust
//! that stands round its output (`expand`).

mod expand;
mod link;

use expand::guard;
use proc_macro::TokenStream;
use proc_macro2::TokenStream as Tokens;

/// Compiles a function for the GPU, and writes a struct that binds its arguments.
///
/// The function stays as it is, so rustc checks it. The struct has the function's name in camel
/// case, its visibility and its docs, one public field for each parameter but shared memory, and
/// the constant `WGSL`.
///
/// | Parameter | In the kernel | Field |
/// |---|---|---|
/// | `a: T` | a value, the same for all threads | `T` |
/// | `x: &[T]`, `y: &mut [T]` | a buffer | `Slot<T>` |
/// | `p: &T`, `p: &mut T` | a buffer of one element | `Slot<T>` |
/// | `n: &[Atomic<T>]`, `n: &Atomic<T>` | a buffer of atomics | `Slot<T>` |
/// | `v: &View<T, N>`, `v: &mut View<T, N>` | a buffer with `N` axes | `Shaped<T, N>`, from `slot.shaped([x, y])` |
/// | `t: &Texture<F, D>`, `t: &mut Texture<F, D>` | a texture to read, or to store into | `TextureSlot<F, D>` |
/// | `m: Option<&[T]>`, `m: Option<&mut [T]>` | a buffer, or none | `Option<Slot<T>>` |
/// | `s: Scene<'_>` | a [`#[gpu(slots = SceneSlots)]`](macro@gpu) struct of these | `SceneSlots` |
/// | `#[each] x: T`, `#[each] y: &mut T` | this thread's element | `Slot<T>` |
/// | `#[each] t: &Texel<F, D>`, `#[each] t: &mut Texel<F, D>` | this thread's texel | `TextureSlot<F, D>` |
/// | `#[shared] t: &mut T` | workgroup memory, zero at the start | none |
/// | `#[shared(len = n)] t: &mut [T]` | the same, with the length of a `#[spec]` | none |
/// | `#[spec] n: u32` | a constant of the pipeline, which may size the workgroup | `u32` |
///
/// | Option | Meaning |
/// |---|---|
/// | `workgroup = N`, `[X, Y]`, `[X, Y, Z]` | the threads in a workgroup |
/// | `name = Name` | another name for the struct |
/// | `instances = [f32, u32]`, `[<f32, 4>, <u32, 8>]` | the arguments that a generic kernel is compiled for |
/// | `grad`, `grad(passes = N)` | also writes the reverse kernel, for `Graph::gradient`; `N` passes of a loop can be stored, or else 256 |
/// | `crate = path` | the absolute path of `kernelgraph`, for a macro that writes kernels |
#[proc_macro_attribute]
pub fn kernel(options: TokenStream, item: TokenStream) -> TokenStream {
    let expand = || expand::kernel(options.into(), item.clone().into());
    guard::run(expand, || expand::bare_kernel(item.clone().into())).into()
}

/// Lets kernels use a `fn`, `const`, `struct`, `enum`, `type`, `trait` or `impl`, or all of an inline `mod`.
///
/// The item stays ordinary Rust for the host, and an ordinary `use` reaches it from any module or
/// crate. An `impl` may stand in any module. Write `#[gpu]` above any `#[derive]`, which it cannot
/// see otherwise.
///
/// It also marks a `static` or a `macro_rules!`. On a `use`, it says that the macros which that
/// imports from another crate are marked.
///
/// | Option | Meaning |
/// |---|---|
/// | `mirror = path` | the struct only describes that one, of another crate: it becomes a `use`, and rustc confirms the fields |
/// | `derivative = path` | on a function: that one takes the same arguments and the slope of the result, and gives the slope of the argument, or a tuple of them |
/// | `slots = Name` | on a struct that borrows buffers: makes it a kernel's parameter, and writes the struct `Name`, which has a slot for each reference and the values as they are |
/// | `crate = path` | as for [`macro@kernel`] |
#[proc_macro_attribute]
pub fn gpu(options: TokenStream, item: TokenStream) -> TokenStream {
    guard::run(|| expand::gpu(options.into(), item.clone().into()), || item.clone().into()).into()
}

/// Compiles a generic kernel for more arguments than it lists, in any crate.
///
/// - `instantiate!(Scale<Mine>, Blur<Mine, 3>);` makes those structs kernels. Unless the kernel is
///   this crate's, one of each instance's type arguments must be.
/// - `instantiate!(pub struct ScaleI32(pub Scale<i32>););` works for any arguments. The new struct
///   is the kernel, and derefs to the one that it wraps.
///
/// Either may follow `crate = path;`, as for [`macro@kernel`].
#[proc_macro]
pub fn instantiate(instances: TokenStream) -> TokenStream {
    guard::run(|| expand::instantiate(instances.into()), Tokens::new).into()
}

/// Makes an associative `fn(S, S) -> S` an operator for `reduce` and the scans. It need not commute.
///
/// The function stands in a module and becomes a `#[gpu]` one. `S` is any type that a buffer can
/// hold. The operator is a unit struct with the function's name in camel case and its visibility.
///
/// | Option | Meaning |
/// |---|---|
/// | `identity = expression` | the value that changes nothing that it is combined with; required |
/// | `name = Name` | another name for the struct |
/// | `crate = path` | as for [`macro@kernel`] |
#[proc_macro_attribute]
pub fn operator(options: TokenStream, item: TokenStream) -> TokenStream {
    let expand = || expand::operator(options.into(), item.clone().into());
    guard::run(expand, || item.clone().into()).into()
}

#[doc(hidden)]
#[proc_macro_derive(InModule)]
pub fn in_module(parcel: TokenStream) -> TokenStream {
    guard::run(|| expand::begin_linking(parcel.into(), link::Place::Module), Tokens::new).into()
}

#[doc(hidden)]
#[proc_macro_derive(InBody)]
pub fn in_body(parcel: TokenStream) -> TokenStream {
    guard::run(|| expand::begin_linking(parcel.into(), link::Place::Body), Tokens::new).into()
}

/// Removes the copy of an item that a derive has read.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn erase(_: TokenStream, _: TokenStream) -> TokenStream {
    TokenStream::new()
}

#[doc(hidden)]
#[proc_macro_attribute]
pub fn proceed(outcomes: TokenStream, _: TokenStream) -> TokenStream {
    guard::run(|| link::proceed(outcomes.into()), Tokens::new).into()
}

/// Gives back a path. If rustc finds fault with it, this name is in the message.
#[doc(hidden)]
#[proc_macro]
pub fn put_gpu_on_this_function(path: TokenStream) -> TokenStream {
    link::claim_path(path.into()).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn link(state: TokenStream) -> TokenStream {
    guard::run(|| expand::link(state.into()), Tokens::new).into()
}
