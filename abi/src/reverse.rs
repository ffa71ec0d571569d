//! How a kernel's reverse kernel is called. A *slope* is the derivative of the loss with respect to
//! something, and has that thing's layout, with zeros in place of its integers.

/// The one type of all the floats in a buffer's element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    F16,
    Bf16,
    F32,
    F64,
}

impl Precision {
    pub fn bytes(self) -> usize {
        match self {
            Self::F16 | Self::Bf16 => 2,
            Self::F32 => 4,
            Self::F64 => 8,
        }
    }
}

/// What a parameter of the forward kernel holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// A value, or a buffer of integers.
    Constant,
    Floats(Precision),
    /// Floats, beside integers that the kernel stores. No slope may lie under those.
    Mixed(Precision),
    /// Integers, from whose bits the kernel makes floats that its results depend on.
    FloatBits,
}

impl Content {
    /// That of its floats, if it has a slope.
    pub fn precision(self) -> Option<Precision> {
        match self {
            Self::Floats(precision) | Self::Mixed(precision) => Some(precision),
            Self::Constant | Self::FloatBits => None,
        }
    }
}

/// What a parameter of the reverse kernel is given. Each names a field of the forward kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReverseArgument {
    /// That argument, as it was before the forward kernel ran.
    Same(usize),
    /// Its slope. For a buffer that was written, the kernel turns the slope of the new content
    /// into that of the old. To any other it adds.
    Slope(usize),
    /// An `f32` for every two bytes of a buffer of 16-bit floats, since those have no atomics.
    WideSlope(usize),
    /// A `#[spec]`: whether the slope just before it is wanted. If not, that may be empty.
    IsWanted(usize),
    /// A `#[spec]`: whether to add to the `#[each]` slope just before it, or else to overwrite it.
    Adds(usize),
}
