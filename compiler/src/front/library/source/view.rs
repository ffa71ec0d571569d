//! Views. Only a kernel's parameter makes one, and the compiler relies on the order of the fields.

extern "intrinsic" {
    // It faults unless the index is within the shape on every axis.
    fn view_element<T, const N: usize>(all: &[T], shape: [usize; N], at: [usize; N]) -> &mut T;
    fn view_contains<const N: usize>(shape: [usize; N], at: [usize; N]) -> bool;
    // The same answer, and a fault if it is no.
    fn view_check<const N: usize>(shape: [usize; N], at: [usize; N]) -> bool;
}

pub struct View<T, const N: usize> {
    elements: &mut [T],
    shape: [usize; N],
}

impl<T, const N: usize> View<T, N> {
    fn from_fn<F: FnMut([usize; N]) -> T>(shape: [usize; N], element: F) -> Self {
        refuse!("a kernel cannot allocate a view; take one as a parameter, or use an array")
    }
    fn shape(&self) -> [usize; N] {
        self.shape
    }
    fn as_slice(&self) -> &[T] {
        self.elements
    }
    fn as_mut_slice(&mut self) -> &mut [T] {
        self.elements
    }
    fn get(&self, at: [i32; N]) -> Option<&T> {
        let at = at.map(|index| index as usize);
        if view_contains(self.shape, at) { Some(&self[at]) } else { None }
    }
    fn get_mut(&mut self, at: [i32; N]) -> Option<&mut T> {
        let at = at.map(|index| index as usize);
        if view_contains(self.shape, at) { Some(&mut self[at]) } else { None }
    }
    fn clamped(&self, at: [i32; N]) -> T {
        let at: [usize; N] = from_fn(|axis| {
            math_min(math_max(at[axis], 0) as u32, self.shape[axis] as u32 - 1) as usize
        });
        self[at]
    }
    fn wrapped(&self, at: [i32; N]) -> T {
        let at: [usize; N] = from_fn(|axis| wrapped_index(at[axis], self.shape[axis] as u32) as usize);
        self[at]
    }
}

// A negative index counts back from the far edge. `sign` has all of its bits, or none.
fn wrapped_index(index: i32, side: u32) -> u32 {
    let sign = (index >> 31) as u32;
    ((index as u32 ^ sign) % side ^ sign) + (side & sign)
}

impl<T, const N: usize> Index<[usize; N]> for View<T, N> {
    type Output = T;
    fn index(&self, at: [usize; N]) -> &T {
        view_element(self.elements, self.shape, at)
    }
}
impl<T, const N: usize> IndexMut<[usize; N]> for View<T, N> {
    fn index_mut(&mut self, at: [usize; N]) -> &mut T {
        view_element(self.elements, self.shape, at)
    }
}
