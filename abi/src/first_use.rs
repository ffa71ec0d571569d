//! What a kernel does first with a slot that it may write. From this the runtime tells whether
//! `scratch` that nothing has written is a mistake, has to be cleared, or can be left as it is.

#[derive(Clone, Copy, Debug)]
pub enum FirstUse {
    /// It may read what the slot held, or leave some of that in place.
    Unknown,
    /// Every thread reads the slot before it writes any of it.
    Read,
    /// No thread reads the slot, and the threads write at least these places in it.
    Write(&'static WritePattern),
}

/// A store such as `image[y * width + x][channel] = ..`, which is made for every combination of
/// its coordinates.
///
/// Its first index, of level 0, picks an element of the slot. Each further one picks an element of
/// an array within that. Every index is a sum of coordinates times their strides.
#[derive(Clone, Copy, Debug)]
pub struct WritePattern {
    /// Their coordinates vary independently of each other.
    pub sweeps: &'static [Sweep],
    /// The store is made only if the index of level 0 is below each of these.
    pub limits: &'static [HostProduct],
    /// The lengths of the arrays of level 1 and on.
    pub array_lens: &'static [u32],
}

/// One coordinate of a [`WritePattern`], which counts up from zero.
#[derive(Clone, Copy, Debug)]
pub struct Sweep {
    pub coordinate: Coordinate,
    /// The store is made only if the coordinate is below each of these.
    pub bounds: &'static [HostProduct],
    /// The index that it adds to.
    pub level: usize,
    /// Zero if it only decides whether the store is made.
    pub stride: HostProduct,
}

/// An axis is 0, 1 or 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Coordinate {
    GlobalIndex,
    GlobalId(u8),
    GroupIndex,
    GroupId(u8),
    LocalIndex,
    LocalId(u8),
    /// The counter of the loop with this number. Its end is among its bounds.
    Counter(u32),
}

/// The product of these. That of none is one.
pub type HostProduct = &'static [HostNumber];

/// What the host knows from a dispatch. A `field` counts the fields of the binding struct.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum HostNumber {
    Constant(u32),
    /// One word of a value or a `#[spec]` value.
    Word {
        field: usize,
        word: usize,
    },
    /// The length of a slot.
    Len {
        field: usize,
    },
    /// The threads along an axis.
    GridSize(u8),
}
