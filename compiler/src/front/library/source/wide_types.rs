//! `u128` and `i128`, in the host's layout. They come first, as the compiler knows their numbers.
//!
//! Their methods are those of every integer, and `wide.rs` has their operators.

#[repr(C, align(16))]
pub struct u128 {
    low: u64,
    high: u64,
}
#[repr(C, align(16))]
pub struct i128 {
    low: u64,
    high: u64,
}

impl Integer for u128 {
    type Unsigned = u128;
    type Signed = i128;
    type Bytes = [u8; 16];
    const IS_LONG: bool = true;
    const IS_SIGNED: bool = false;
}
impl UnsignedInteger for u128 {}
impl Integer for i128 {
    type Unsigned = u128;
    type Signed = i128;
    type Bytes = [u8; 16];
    const IS_LONG: bool = true;
    const IS_SIGNED: bool = true;
}
impl SignedInteger for i128 {}
