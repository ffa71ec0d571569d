//! What each seed's kernel is made of.
//!
//! A kernel that had everything would have little of each, so a family dwells on one subject.

#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    Integers,
    Floats,
    Sizes,
    Buffers,
    Groups,
    Loops,
    Strays,
    Mixed,
}

impl Family {
    pub const ALL: [Self; 8] = [
        Self::Integers,
        Self::Floats,
        Self::Sizes,
        Self::Buffers,
        Self::Groups,
        Self::Loops,
        Self::Strays,
        Self::Mixed,
    ];

    pub fn of(seed: u64) -> Self {
        Self::ALL[(seed % Self::ALL.len() as u64) as usize]
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Integers => "integers",
            Self::Floats => "floats",
            Self::Sizes => "sizes",
            Self::Buffers => "buffers",
            Self::Groups => "groups",
            Self::Loops => "loops",
            Self::Strays => "strays",
            Self::Mixed => "mixed",
        }
    }
}

#[derive(Clone, Copy)]
pub struct Style {
    /// Overflow is a fault, so arithmetic must stay in range or wrap by name.
    pub is_checked: bool,
    /// `u64` and `i64`. Some drivers compile a shader that has them in another way.
    pub has_wide_integers: bool,
    /// `usize` and `isize`, with values of any size.
    pub has_sizes: bool,
    pub has_floats: bool,
    pub has_doubles: bool,
    /// Buffers of any element type, and much use of them.
    pub has_buffers: bool,
    /// Accesses out of range, which an unchecked shader must make harmless.
    pub has_strays: bool,
    /// Long loops, long chains of branches, large arrays and tables.
    pub has_long_code: bool,
}

impl Style {
    pub fn new(family: Family, is_checked: bool, rng: &mut fastrand::Rng) -> Self {
        let mut dwells_on = |subject| family == subject || (family == Family::Mixed && rng.bool());
        let (has_floats, has_sizes) = (dwells_on(Family::Floats), dwells_on(Family::Sizes));
        let (has_buffers, has_long_code) = (dwells_on(Family::Buffers), dwells_on(Family::Loops));
        Self {
            is_checked,
            has_wide_integers: rng.u32(..if family == Family::Integers { 2 } else { 4 }) == 0,
            has_sizes,
            has_floats,
            has_doubles: has_floats && rng.u32(..4) == 0,
            has_buffers: has_buffers || matches!(family, Family::Strays | Family::Groups),
            has_strays: family == Family::Strays && !is_checked,
            has_long_code,
        }
    }
}
