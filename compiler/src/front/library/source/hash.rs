//! `Hash` and `Hasher`. Each type makes the very calls of a hasher that std's makes.

pub trait Hasher {
    fn finish(&self) -> u64;
    fn write(&mut self, bytes: &[u8]);
    fn write_u8(&mut self, number: u8) {
        <Self as Hasher>::write(self, &number.to_ne_bytes());
    }
    fn write_u16(&mut self, number: u16) {
        <Self as Hasher>::write(self, &number.to_ne_bytes());
    }
    fn write_u32(&mut self, number: u32) {
        <Self as Hasher>::write(self, &number.to_ne_bytes());
    }
    fn write_u64(&mut self, number: u64) {
        <Self as Hasher>::write(self, &number.to_ne_bytes());
    }
    fn write_u128(&mut self, number: u128) {
        <Self as Hasher>::write(self, &number.to_ne_bytes());
    }
    fn write_usize(&mut self, number: usize) {
        <Self as Hasher>::write(self, &number.to_ne_bytes());
    }
    fn write_i8(&mut self, number: i8) {
        <Self as Hasher>::write_u8(self, number as u8);
    }
    fn write_i16(&mut self, number: i16) {
        <Self as Hasher>::write_u16(self, number as u16);
    }
    fn write_i32(&mut self, number: i32) {
        <Self as Hasher>::write_u32(self, number as u32);
    }
    fn write_i64(&mut self, number: i64) {
        <Self as Hasher>::write_u64(self, number as u64);
    }
    fn write_i128(&mut self, number: i128) {
        <Self as Hasher>::write_u128(self, number as u128);
    }
    fn write_isize(&mut self, number: isize) {
        <Self as Hasher>::write_usize(self, number as usize);
    }
}
impl<H: Hasher> Hasher for &mut H {
    fn finish(&self) -> u64 {
        <H as Hasher>::finish(*self)
    }
    fn write(&mut self, bytes: &[u8]) {
        <H as Hasher>::write(*self, bytes);
    }
    fn write_u8(&mut self, number: u8) {
        <H as Hasher>::write_u8(*self, number);
    }
    fn write_u16(&mut self, number: u16) {
        <H as Hasher>::write_u16(*self, number);
    }
    fn write_u32(&mut self, number: u32) {
        <H as Hasher>::write_u32(*self, number);
    }
    fn write_u64(&mut self, number: u64) {
        <H as Hasher>::write_u64(*self, number);
    }
    fn write_u128(&mut self, number: u128) {
        <H as Hasher>::write_u128(*self, number);
    }
    fn write_usize(&mut self, number: usize) {
        <H as Hasher>::write_usize(*self, number);
    }
    fn write_i8(&mut self, number: i8) {
        <H as Hasher>::write_i8(*self, number);
    }
    fn write_i16(&mut self, number: i16) {
        <H as Hasher>::write_i16(*self, number);
    }
    fn write_i32(&mut self, number: i32) {
        <H as Hasher>::write_i32(*self, number);
    }
    fn write_i64(&mut self, number: i64) {
        <H as Hasher>::write_i64(*self, number);
    }
    fn write_i128(&mut self, number: i128) {
        <H as Hasher>::write_i128(*self, number);
    }
    fn write_isize(&mut self, number: isize) {
        <H as Hasher>::write_isize(*self, number);
    }
}

pub trait BuildHasher {
    type Hasher;
    fn build_hasher(&self) -> Self::Hasher;
    fn hash_one<T>(&self, value: T) -> u64 {
        let mut state = <Self as BuildHasher>::build_hasher(self);
        Hash::hash(&value, &mut state);
        Hasher::finish(&state)
    }
}

pub trait Hash {
    fn hash<H: Hasher>(&self, state: &mut H);
    fn hash_slice<H: Hasher>(items: &[Self], state: &mut H) {
        for item in items {
            <Self as Hash>::hash(item, state);
        }
    }
    // `hash_slice`, where the length is known.
    fn __hash_array<H, const N: usize>(items: &[Self; N], state: &mut H) {
        <Self as Hash>::hash_slice(items.as_slice(), state);
    }
}

// A run of integers goes to the hasher as its bytes, in one call.
impl<T: Integer> Hash for T {
    fn hash<H>(&self, state: &mut H) {
        <T as Written>::write_to(*self, state);
    }
    fn hash_slice<H>(items: &[T], state: &mut H) {
        <T as Written>::write_all_to(items, state);
    }
    fn __hash_array<H, const N: usize>(items: &[T; N], state: &mut H) {
        let bytes: [T::Bytes; N] = from_fn(|at| items[at].to_ne_bytes());
        Hasher::write(state, bytes.as_flattened());
    }
}

trait Written {
    fn write_to<H>(self, state: &mut H);
    fn write_all_to<H>(items: &[Self], state: &mut H) {
        refuse!(
            "std hashes a slice of these integers as its bytes, which a kernel cannot borrow; hash an array, or each element"
        )
    }
}
impl Written for u8 {
    fn write_to<H>(self, state: &mut H) {
        Hasher::write_u8(state, self);
    }
    fn write_all_to<H>(items: &[u8], state: &mut H) {
        Hasher::write(state, items);
    }
}
impl Written for u16 {
    fn write_to<H>(self, state: &mut H) {
        Hasher::write_u16(state, self);
    }
}
impl Written for u32 {
    fn write_to<H>(self, state: &mut H) {
        Hasher::write_u32(state, self);
    }
}
impl Written for u64 {
    fn write_to<H>(self, state: &mut H) {
        Hasher::write_u64(state, self);
    }
}
impl Written for u128 {
    fn write_to<H>(self, state: &mut H) {
        Hasher::write_u128(state, self);
    }
}
impl Written for usize {
    fn write_to<H>(self, state: &mut H) {
        Hasher::write_usize(state, self);
    }
}
impl Written for i8 {
    fn write_to<H>(self, state: &mut H) {
        Hasher::write_i8(state, self);
    }
}
impl Written for i16 {
    fn write_to<H>(self, state: &mut H) {
        Hasher::write_i16(state, self);
    }
}
impl Written for i32 {
    fn write_to<H>(self, state: &mut H) {
        Hasher::write_i32(state, self);
    }
}
impl Written for i64 {
    fn write_to<H>(self, state: &mut H) {
        Hasher::write_i64(state, self);
    }
}
impl Written for i128 {
    fn write_to<H>(self, state: &mut H) {
        Hasher::write_i128(state, self);
    }
}
impl Written for isize {
    fn write_to<H>(self, state: &mut H) {
        Hasher::write_isize(state, self);
    }
}

impl Hash for bool {
    fn hash<H>(&self, state: &mut H) {
        Hasher::write_u8(state, *self as u8);
    }
}
impl Hash for str {
    fn hash<H>(&self, state: &mut H) {
        Hasher::write(state, self.as_bytes());
        Hasher::write_u8(state, 0xff);
    }
}
impl<T: Hash> Hash for [T] {
    fn hash<H>(&self, state: &mut H) {
        Hasher::write_usize(state, self.len());
        <T as Hash>::hash_slice(self, state);
    }
}
impl<T: Hash, const N: usize> Hash for [T; N] {
    fn hash<H>(&self, state: &mut H) {
        Hasher::write_usize(state, N);
        <T as Hash>::__hash_array(self, state);
    }
}
impl<T: Hash> Hash for &T {
    fn hash<H>(&self, state: &mut H) {
        <T as Hash>::hash(*self, state);
    }
}
impl<T: Hash> Hash for &mut T {
    fn hash<H>(&self, state: &mut H) {
        <T as Hash>::hash(*self, state);
    }
}
impl<T: Hash> Hash for Option<T> {
    fn hash<H>(&self, state: &mut H) {
        Hasher::write_isize(state, discriminant(self));
        if let Some(value) = self {
            Hash::hash(value, state);
        }
    }
}
impl<T: Hash, E: Hash> Hash for Result<T, E> {
    fn hash<H>(&self, state: &mut H) {
        Hasher::write_isize(state, discriminant(self));
        match self {
            Ok(value) => Hash::hash(value, state),
            Err(error) => Hash::hash(error, state),
        }
    }
}
impl Hash for Ordering {
    fn hash<H>(&self, state: &mut H) {
        Hasher::write_i8(state, *self as i8);
    }
}
impl<T: Hash> Hash for Wrapping<T> {
    fn hash<H>(&self, state: &mut H) {
        Hash::hash(&self.0, state);
    }
}
impl<T: Hash> Hash for Saturating<T> {
    fn hash<H>(&self, state: &mut H) {
        Hash::hash(&self.0, state);
    }
}
impl<T: Hash> Hash for Reverse<T> {
    fn hash<H>(&self, state: &mut H) {
        Hash::hash(&self.0, state);
    }
}
impl<T: Hash> Hash for NonZero<T> {
    fn hash<H>(&self, state: &mut H) {
        Hash::hash(&self.0, state);
    }
}
impl<T> Hash for PhantomData<T> {
    fn hash<H>(&self, state: &mut H) {}
}
impl<V: Vector> Hash for V {
    fn hash<H>(&self, state: &mut H) {
        for lane in self.lanes() {
            Hash::hash(&lane, state);
        }
    }
}
impl Hash for () {
    fn hash<H>(&self, state: &mut H) {}
}
impl<A: Hash> Hash for (A,) {
    fn hash<H>(&self, state: &mut H) {
        Hash::hash(&self.0, state);
    }
}
impl<A: Hash, B: Hash> Hash for (A, B) {
    fn hash<H>(&self, state: &mut H) {
        Hash::hash(&self.0, state);
        Hash::hash(&self.1, state);
    }
}
impl<A: Hash, B: Hash, C: Hash> Hash for (A, B, C) {
    fn hash<H>(&self, state: &mut H) {
        Hash::hash(&self.0, state);
        Hash::hash(&self.1, state);
        Hash::hash(&self.2, state);
    }
}
impl<A: Hash, B: Hash, C: Hash, D: Hash> Hash for (A, B, C, D) {
    fn hash<H>(&self, state: &mut H) {
        Hash::hash(&self.0, state);
        Hash::hash(&self.1, state);
        Hash::hash(&self.2, state);
        Hash::hash(&self.3, state);
    }
}
impl<A: Hash, B: Hash, C: Hash, D: Hash, E: Hash> Hash for (A, B, C, D, E) {
    fn hash<H>(&self, state: &mut H) {
        Hash::hash(&self.0, state);
        Hash::hash(&self.1, state);
        Hash::hash(&self.2, state);
        Hash::hash(&self.3, state);
        Hash::hash(&self.4, state);
    }
}
impl<A: Hash, B: Hash, C: Hash, D: Hash, E: Hash, F: Hash> Hash for (A, B, C, D, E, F) {
    fn hash<H>(&self, state: &mut H) {
        Hash::hash(&self.0, state);
        Hash::hash(&self.1, state);
        Hash::hash(&self.2, state);
        Hash::hash(&self.3, state);
        Hash::hash(&self.4, state);
        Hash::hash(&self.5, state);
    }
}
