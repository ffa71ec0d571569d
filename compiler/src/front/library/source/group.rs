//! Operations across a workgroup.
//!
//! Each first works within teams of neighbouring threads: subgroups, or runs of `TEAM` where there
//! are none. A team's result goes in the cell of its first thread. Each ends in a barrier, so the
//! next can use the same cells.

extern "intrinsic" {
    // Shared memory with an element for each thread. What it holds at first is not known.
    fn group_cells<T>() -> &mut [T];
    // Whether subgroup arithmetic takes the type.
    fn is_subgroup_number<T>() -> bool;
    fn is_f32<T>() -> bool;
    // The size is 1 on a device without subgroups, where the others must not be reached.
    pub fn optional_subgroup_size() -> usize;
    pub fn optional_subgroup_ballot(condition: bool) -> [u32; 4];
    pub fn optional_subgroup_shuffle(x: u32, lane: usize) -> u32;
    fn optional_subgroup_sum<T>(x: T) -> T;
    fn optional_subgroup_min<T>(x: T) -> T;
    fn optional_subgroup_max<T>(x: T) -> T;
    fn optional_subgroup_exclusive_sum<T>(x: T) -> T;
    fn optional_subgroup_shuffle_down<T>(x: T, distance: usize) -> T;
}

const TEAM: usize = 16;

// `in_subgroup` gives the first lane what `f` would make of all of them.
fn across_group<T>(x: T, f: impl Fn(T, T) -> T, in_subgroup: impl Fn(T) -> T) -> T {
    let (cells, me, lanes) = (group_cells::<T>(), local_index(), optional_subgroup_size());
    let mut total = x;
    if lanes > 1 {
        total = in_subgroup(x);
    } else {
        cells[me] = x;
        barrier();
        if me % TEAM == 0 {
            for at in me + 1..math_min(me + TEAM, cells.len()) {
                total = f(total, cells[at]);
            }
        }
    }
    let team = if lanes > 1 { lanes } else { TEAM };
    if me & (team - 1) == 0 {
        cells[me] = total;
    }
    barrier();
    if me == 0 {
        count_by(team, cells.len(), team, |at| total = f(total, cells[at]));
        cells[0] = total;
    }
    uniform_load(&cells[0])
}

pub fn group_reduce<T, F: Fn(T, T) -> T>(x: T, f: F) -> T {
    let (me, threads) = (local_index(), group_cells::<T>().len());
    across_group(x, f, |x| {
        let mut total = x;
        for level in 0..math_trailing_zeros(optional_subgroup_size() as u32) {
            let distance = (1_u32 << level) as usize;
            let next = optional_subgroup_shuffle_down(total, distance);
            if me & (2 * distance - 1) == 0 && me + distance < threads {
                total = f(total, next);
            }
        }
        total
    })
}

pub fn group_sum<T>(x: T) -> T {
    if is_subgroup_number::<T>() {
        across_group(x, |a, b| a + b, |x| optional_subgroup_sum(x))
    } else {
        group_reduce(x, |a, b| a + b)
    }
}

// Between the bits of a float and an integer in the same order, either way.
fn reorder_bits(bits: i32) -> i32 {
    bits ^ (bits >> 31 & i32::MAX)
}

// A subgroup's extremes need not pass over NaN, so floats go as integers. `nan` loses to them all.
fn extreme_of_floats<T>(x: T, nan: i32, extreme: impl Fn(i32) -> i32) -> T {
    let bits = transmute::<T, i32>(x);
    let key = if bits & i32::MAX > 0x7f80_0000 { nan } else { reorder_bits(bits) };
    transmute::<i32, T>(reorder_bits(extreme(key)))
}

// A vector's own `min` and `max` do not pass over NaN, as those of its lanes do.
trait Extremes {
    fn least(a: Self, b: Self) -> Self;
    fn greatest(a: Self, b: Self) -> Self;
}
impl<T: Number> Extremes for T {
    fn least(a: T, b: T) -> T {
        a.min(b)
    }
    fn greatest(a: T, b: T) -> T {
        a.max(b)
    }
}
impl<V: Vector> Extremes for V {
    fn least(a: V, b: V) -> V {
        V::lanewise(a, b, |a, b| Extremes::least(a, b))
    }
    fn greatest(a: V, b: V) -> V {
        V::lanewise(a, b, |a, b| Extremes::greatest(a, b))
    }
}

fn least_in_group<T>(x: T) -> T {
    across_group(x, |a, b| math_min(a, b), |x| optional_subgroup_min(x))
}

fn greatest_in_group<T>(x: T) -> T {
    across_group(x, |a, b| math_max(a, b), |x| optional_subgroup_max(x))
}

pub fn group_min<T>(x: T) -> T {
    if is_f32::<T>() & !is_differentiating() {
        extreme_of_floats(x, i32::MAX, |key| least_in_group(key))
    } else if is_subgroup_number::<T>() {
        least_in_group(x)
    } else {
        group_reduce(x, |a, b| Extremes::least(a, b))
    }
}

pub fn group_max<T>(x: T) -> T {
    if is_f32::<T>() & !is_differentiating() {
        extreme_of_floats(x, i32::MIN, |key| greatest_in_group(key))
    } else if is_subgroup_number::<T>() {
        greatest_in_group(x)
    } else {
        group_reduce(x, |a, b| Extremes::greatest(a, b))
    }
}

pub fn group_exclusive_sum<T>(x: T) -> T {
    let (cells, me) = (group_cells::<T>(), local_index());
    let lanes = if is_subgroup_number::<T>() { optional_subgroup_size() } else { 1 };
    let team = if lanes > 1 { lanes } else { TEAM };
    let first = me & !(team - 1);
    let mut below: T = zeroed();
    if lanes > 1 {
        below = optional_subgroup_exclusive_sum(x);
    } else {
        cells[me] = x;
        barrier();
        for at in first..me {
            below = below + cells[at];
        }
        barrier();
    }
    // Only the last team can be short, and no thread needs its total.
    if me == first + team - 1 {
        cells[first] = below + x;
    }
    barrier();
    let mut before: T = zeroed();
    count_by(0, first, team, |at| before = before + cells[at]);
    barrier();
    before + below
}
