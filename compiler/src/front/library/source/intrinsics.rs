//! What the compiler lowers by itself. Everything else in the library is built from these.

extern "intrinsic" {
    fn slice_len<T>(slice: &[T]) -> usize;
    // The part must lie within the slice.
    fn sub_slice<T>(slice: &[T], start: usize, len: usize) -> &[T];
    fn sub_slice_mut<T>(slice: &mut [T], start: usize, len: usize) -> &mut [T];
    // The library's references can all be written through, so these serve `&mut` as well.
    fn in_chunks<T, const N: usize>(slice: &[T]) -> &mut [[T; N]];
    fn flattened<T, const N: usize>(slice: &[[T; N]]) -> &mut [T];
    fn no_elements<T>() -> &mut [T];
    fn text_bytes(text: &str) -> &[u8];
    fn zeroed<T>() -> T;
    fn transmute<A, B>(a: A) -> B;
    // From `bytemuck`.
    pub fn cast<A, B>(a: A) -> B;
    fn bit_width<T>() -> u32;
    pub fn size_of<T>() -> usize;
    fn discriminant<T>(value: &T) -> isize;
    // In the order of the discriminants.
    fn variant_rank<T>(value: &T) -> u32;
    fn add_overflows<T>(a: T, b: T) -> bool;
    fn sub_overflows<T>(a: T, b: T) -> bool;
    fn mul_overflows<T>(a: T, b: T) -> bool;
    // `step` is at least 1.
    fn count_by<T>(start: T, end: T, step: T, body: impl FnMut(T));
    // Whether the closure, which is never run, could write to anything but its own variables. Its
    // argument is not known at build time.
    fn has_effects(probe: impl FnOnce(bool)) -> bool;
    // Whether cloning one could run the user's code, and so be more than a copy.
    fn has_own_clone<T>() -> bool;
    // The same, for what the `move` closures in it have copied.
    fn captures_own_clone<T>(value: T) -> bool;
    // Says, for the rest of the calling function, whether std would advance the iterators beneath by
    // `try_fold` or `fold`, and not by `next`.
    fn set_searching(is_searching: bool);
    fn is_searching() -> bool;
    // Runs a closure that consumes an iterator as std's `fold` would.
    fn folding(consume: impl FnOnce());
    // Whether this is within such a closure, with no call of the user's between.
    fn is_folding() -> bool;
    // Whether the body of a loop over items of this type may be written once more.
    fn may_copy_body<T>() -> bool;
    // Runs a closure that writes such a body twice.
    fn copying_body(loops: impl FnOnce());
    // Whether this is the kernel's second lowering, from which its reverse kernel is made. Only
    // that may reach the next two.
    fn is_differentiating() -> bool;
    fn detached<T>(x: T) -> T;
    fn with_pullback<A, R>(args: A, value: impl Fn(A) -> R, pullback: impl Fn(A, R) -> A) -> R;
    fn f16_to_f32(x: f16) -> f32;
    fn f32_to_f16(x: f32) -> f16;

    fn math_min<T>(a: T, b: T) -> T;
    fn math_max<T>(a: T, b: T) -> T;
    fn math_count_ones(x: u32) -> u32;
    fn math_leading_zeros(x: u32) -> u32;
    fn math_trailing_zeros(x: u32) -> u32;
    fn math_reverse_bits(x: u32) -> u32;
    fn math_dot4_u8(a: u32, b: u32) -> u32;
    fn math_dot4_i8(a: u32, b: u32) -> i32;
    fn math_abs<T>(x: T) -> T;
    fn math_floor<T>(x: T) -> T;
    fn math_ceil<T>(x: T) -> T;
    fn math_trunc<T>(x: T) -> T;
    fn math_round_ties_even<T>(x: T) -> T;
    fn math_sqrt<T>(x: T) -> T;
    fn math_mul_add<T>(a: T, b: T, c: T) -> T;
    fn math_residual<T>(a: T, b: T, c: T) -> T;
    fn math_fence<T>(x: T) -> T;
    fn math_fast_div(a: f32, b: f32) -> f32;
    fn math_fast_sqrt(x: f32) -> f32;
    fn math_inverse_sqrt(x: f32) -> f32;
    fn math_exp(x: f32) -> f32;
    fn math_exp2(x: f32) -> f32;
    fn math_ln(x: f32) -> f32;
    fn math_log2(x: f32) -> f32;
    fn math_pow(x: f32, y: f32) -> f32;
    fn math_sin(x: f32) -> f32;
    fn math_cos(x: f32) -> f32;

    pub fn global_index() -> usize;
    pub fn local_index() -> usize;
    pub fn group_index() -> usize;
    pub fn global_id() -> [usize; 3];
    pub fn local_id() -> [usize; 3];
    pub fn group_id() -> [usize; 3];
    pub fn grid_size() -> [usize; 3];
    pub fn group_size() -> [usize; 3];
    pub fn barrier();
    pub fn uniform_load<T>(shared: &T) -> T;

    pub fn subgroup_size() -> usize;
    pub fn subgroup_lane() -> usize;
    pub fn subgroup_index() -> usize;
    pub fn subgroup_count() -> usize;
    pub fn subgroup_sum<T>(x: T) -> T;
    pub fn subgroup_product<T>(x: T) -> T;
    pub fn subgroup_min<T>(x: T) -> T;
    pub fn subgroup_max<T>(x: T) -> T;
    pub fn subgroup_inclusive_sum<T>(x: T) -> T;
    pub fn subgroup_exclusive_sum<T>(x: T) -> T;
    pub fn subgroup_inclusive_product<T>(x: T) -> T;
    pub fn subgroup_exclusive_product<T>(x: T) -> T;
    pub fn subgroup_and<T>(x: T) -> T;
    pub fn subgroup_or<T>(x: T) -> T;
    pub fn subgroup_xor<T>(x: T) -> T;
    pub fn subgroup_first<T>(x: T) -> T;
    pub fn subgroup_all(condition: bool) -> bool;
    pub fn subgroup_any(condition: bool) -> bool;
    pub fn subgroup_ballot(condition: bool) -> [u32; 4];
    pub fn subgroup_shuffle<T>(x: T, lane: usize) -> T;
    pub fn subgroup_shuffle_up<T>(x: T, distance: usize) -> T;
    pub fn subgroup_shuffle_down<T>(x: T, distance: usize) -> T;
    pub fn subgroup_shuffle_xor<T>(x: T, mask: usize) -> T;

    fn atomic_load<T>(atomic: &Atomic<T>) -> T;
    fn atomic_store<T>(atomic: &Atomic<T>, value: T);
    fn atomic_swap<T>(atomic: &Atomic<T>, value: T) -> T;
    fn atomic_add<T>(atomic: &Atomic<T>, value: T) -> T;
    fn atomic_sub<T>(atomic: &Atomic<T>, value: T) -> T;
    fn atomic_min<T>(atomic: &Atomic<T>, value: T) -> T;
    fn atomic_max<T>(atomic: &Atomic<T>, value: T) -> T;
    fn atomic_and<T>(atomic: &Atomic<T>, value: T) -> T;
    fn atomic_or<T>(atomic: &Atomic<T>, value: T) -> T;
    fn atomic_xor<T>(atomic: &Atomic<T>, value: T) -> T;
    fn atomic_compare_exchange<T>(atomic: &Atomic<T>, current: T, new: T) -> T;

    fn matrix_load<M, E>(from: &[E], start: usize, stride: usize, row_major: bool) -> M;
    fn matrix_store<M, E>(matrix: M, to: &mut [E], start: usize, stride: usize, row_major: bool);
    fn matrix_mul_add<A, B, C>(a: A, b: B, c: C) -> C;

    // Indices, layers and levels must be in range. `V` is what a kernel sees of a texel.
    fn texture_load<V>(texture: &u32, x: u32, y: u32, z: u32, level: u32) -> V;
    fn texture_store<V>(texture: &u32, x: u32, y: u32, z: u32, value: V);
    fn texture_sample<S, V>(
        texture: &u32,
        sampler: S,
        u: f32,
        v: f32,
        w: f32,
        layer: u32,
        level: u32,
    ) -> V;
    fn texture_mix<V>(from: V, to: V, share: f32) -> V;
}
