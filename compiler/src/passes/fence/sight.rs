//! What a driver may be able to see of how a float was made.

use std::ops::BitOr;

/// A set of things that a value may be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sight(u16);

impl Sight {
    /// It comes from memory, a launch word or a fence.
    pub const INPUT: Self = Self(1);
    /// A copy of a literal zero of this function.
    pub const ZERO: Self = Self(1 << 1);
    /// A copy of any other literal of this function.
    pub const LITERAL: Self = Self(1 << 2);
    /// Part of an aggregate that was made all zeros.
    pub const BLANK: Self = Self(1 << 3);
    /// A constant that only the driver can work out.
    pub const FOLDABLE: Self = Self(1 << 4);
    /// A running total with a product added to it.
    pub const PLUS_PRODUCT: Self = Self(1 << 5);
    /// A running total with a product taken from it.
    pub const MINUS_PRODUCT: Self = Self(1 << 6);
    /// Any other sum or difference.
    pub const SUM: Self = Self(1 << 7);
    /// A sum with 0 or ±1, which even a product with no constant can be taken into.
    pub const OPEN_SUM: Self = Self(1 << 8);
    pub const PRODUCT: Self = Self(1 << 9);
    /// From `mul_add`.
    pub const FUSED: Self = Self(1 << 10);
    /// From `floor`, `max` or their kin.
    pub const FUNCTION: Self = Self(1 << 11);
    /// From a cast that rounds.
    pub const CONVERTED: Self = Self(1 << 12);

    pub const LITERALS: Self = Self(Self::ZERO.0 | Self::LITERAL.0);
    pub const CONSTANTS: Self = Self(Self::LITERALS.0 | Self::BLANK.0 | Self::FOLDABLE.0);
    pub const TOTALS: Self = Self(Self::PLUS_PRODUCT.0 | Self::MINUS_PRODUCT.0);
    pub const SUMS: Self = Self(Self::TOTALS.0 | Self::SUM.0);
    pub const PRODUCTS: Self = Self(Self::PRODUCT.0 | Self::FUSED.0);
    pub const ANYTHING: Self = Self(((1 << 13) - 1) & !Self::LITERALS.0);

    pub fn has_any(self, of: Self) -> bool {
        self.0 & of.0 != 0
    }

    pub fn without(self, these: Self) -> Self {
        Self(self.0 & !these.0)
    }

    /// With `these` replaced by `by`, if it has any of them.
    pub fn replacing(self, these: Self, by: Self) -> Self {
        if self.has_any(these) { self.without(these) | by } else { self }
    }
}

impl BitOr for Sight {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
