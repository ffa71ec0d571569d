//! glam's vectors and masks: plain structs with the host's layout. The compiler adds the swizzles.

trait Vector {
    type Scalar;
    type Mask;
    type Of2;
    type Of3;
    type Of4;
    // Only integers have it: the same lanes with the other signedness.
    type Twin;
    // Whether the host keeps it in one SIMD register.
    const IS_SIMD: bool = false;
}
trait Mask {}
trait Lanes2 {}
trait Lanes3 {}
trait Lanes4 {
    // Whether the host combines its lanes two and two, which shows in rounding and at NaN.
    const IS_PAIRED: bool = false;
}

#[repr(C)]
pub struct Vec2 {
    x: f32,
    y: f32,
}
pub fn vec2(x: f32, y: f32) -> Vec2 {
    Vec2 { x, y }
}
impl Lanes2 for Vec2 {}
impl Vector for Vec2 {
    type Scalar = f32;
    type Mask = BVec2;
    type Of2 = Vec2;
    type Of3 = Vec3;
    type Of4 = Vec4;
}

#[repr(C)]
pub struct Vec3 {
    x: f32,
    y: f32,
    z: f32,
}
pub fn vec3(x: f32, y: f32, z: f32) -> Vec3 {
    Vec3 { x, y, z }
}
impl Lanes3 for Vec3 {}
impl Vector for Vec3 {
    type Scalar = f32;
    type Mask = BVec3;
    type Of2 = Vec2;
    type Of3 = Vec3;
    type Of4 = Vec4;
}

#[repr(C, align(16))]
pub struct Vec3A {
    x: f32,
    y: f32,
    z: f32,
}
pub fn vec3a(x: f32, y: f32, z: f32) -> Vec3A {
    Vec3A { x, y, z }
}
impl Lanes3 for Vec3A {}
impl Vector for Vec3A {
    type Scalar = f32;
    type Mask = BVec3;
    type Of2 = Vec2;
    type Of3 = Vec3A;
    type Of4 = Vec4;
    const IS_SIMD: bool = true;
}

#[repr(C, align(16))]
pub struct Vec4 {
    x: f32,
    y: f32,
    z: f32,
    w: f32,
}
pub fn vec4(x: f32, y: f32, z: f32, w: f32) -> Vec4 {
    Vec4 { x, y, z, w }
}
impl Lanes4 for Vec4 {
    const IS_PAIRED: bool = true;
}
impl Vector for Vec4 {
    type Scalar = f32;
    type Mask = BVec4;
    type Of2 = Vec2;
    type Of3 = Vec3;
    type Of4 = Vec4;
    const IS_SIMD: bool = true;
}

#[repr(C)]
pub struct IVec2 {
    x: i32,
    y: i32,
}
pub fn ivec2(x: i32, y: i32) -> IVec2 {
    IVec2 { x, y }
}
impl Lanes2 for IVec2 {}
impl Vector for IVec2 {
    type Scalar = i32;
    type Mask = BVec2;
    type Of2 = IVec2;
    type Of3 = IVec3;
    type Of4 = IVec4;
    type Twin = UVec2;
}

#[repr(C)]
pub struct IVec3 {
    x: i32,
    y: i32,
    z: i32,
}
pub fn ivec3(x: i32, y: i32, z: i32) -> IVec3 {
    IVec3 { x, y, z }
}
impl Lanes3 for IVec3 {}
impl Vector for IVec3 {
    type Scalar = i32;
    type Mask = BVec3;
    type Of2 = IVec2;
    type Of3 = IVec3;
    type Of4 = IVec4;
    type Twin = UVec3;
}

#[repr(C)]
pub struct IVec4 {
    x: i32,
    y: i32,
    z: i32,
    w: i32,
}
pub fn ivec4(x: i32, y: i32, z: i32, w: i32) -> IVec4 {
    IVec4 { x, y, z, w }
}
impl Lanes4 for IVec4 {}
impl Vector for IVec4 {
    type Scalar = i32;
    type Mask = BVec4;
    type Of2 = IVec2;
    type Of3 = IVec3;
    type Of4 = IVec4;
    type Twin = UVec4;
}

#[repr(C)]
pub struct UVec2 {
    x: u32,
    y: u32,
}
pub fn uvec2(x: u32, y: u32) -> UVec2 {
    UVec2 { x, y }
}
impl Lanes2 for UVec2 {}
impl Vector for UVec2 {
    type Scalar = u32;
    type Mask = BVec2;
    type Of2 = UVec2;
    type Of3 = UVec3;
    type Of4 = UVec4;
    type Twin = IVec2;
}

#[repr(C)]
pub struct UVec3 {
    x: u32,
    y: u32,
    z: u32,
}
pub fn uvec3(x: u32, y: u32, z: u32) -> UVec3 {
    UVec3 { x, y, z }
}
impl Lanes3 for UVec3 {}
impl Vector for UVec3 {
    type Scalar = u32;
    type Mask = BVec3;
    type Of2 = UVec2;
    type Of3 = UVec3;
    type Of4 = UVec4;
    type Twin = IVec3;
}

#[repr(C)]
pub struct UVec4 {
    x: u32,
    y: u32,
    z: u32,
    w: u32,
}
pub fn uvec4(x: u32, y: u32, z: u32, w: u32) -> UVec4 {
    UVec4 { x, y, z, w }
}
impl Lanes4 for UVec4 {}
impl Vector for UVec4 {
    type Scalar = u32;
    type Mask = BVec4;
    type Of2 = UVec2;
    type Of3 = UVec3;
    type Of4 = UVec4;
    type Twin = IVec4;
}

#[repr(C)]
pub struct BVec2 {
    x: bool,
    y: bool,
}
pub fn bvec2(x: bool, y: bool) -> BVec2 {
    BVec2 { x, y }
}
impl Lanes2 for BVec2 {}
impl Mask for BVec2 {}

#[repr(C)]
pub struct BVec3 {
    x: bool,
    y: bool,
    z: bool,
}
pub fn bvec3(x: bool, y: bool, z: bool) -> BVec3 {
    BVec3 { x, y, z }
}
impl Lanes3 for BVec3 {}
impl Mask for BVec3 {}

#[repr(C)]
pub struct BVec4 {
    x: bool,
    y: bool,
    z: bool,
    w: bool,
}
pub fn bvec4(x: bool, y: bool, z: bool, w: bool) -> BVec4 {
    BVec4 { x, y, z, w }
}
impl Lanes4 for BVec4 {}
impl Mask for BVec4 {}

// The masks of the host's SIMD vectors, which never reach a buffer.
pub type BVec3A = BVec3;
pub type BVec4A = BVec4;

trait SignedLane {}
impl SignedLane for f32 {}
impl SignedLane for f64 {}
impl SignedLane for i32 {}

// Vectors and masks alike.
trait Lanes {
    type Lane;
}
impl<V: Vector> Lanes for V {
    type Lane = V::Scalar;
}
impl<M: Mask> Lanes for M {
    type Lane = bool;
}

// All that depends on the number of lanes. The arguments of `lanewise` have as many as `Self`.
trait Shape: Lanes {
    type Array;
    const LANES: usize;
    fn lanewise<A: Lanes, B: Lanes>(a: A, b: B, f: impl Fn(A::Lane, B::Lane) -> Self::Lane)
    -> Self;
    fn from_lanes(f: impl Fn(usize) -> Self::Lane) -> Self;
    fn lanes(self) -> Self::Array;
    fn lane(&self, index: usize) -> &Self::Lane;
    fn lane_mut(&mut self, index: usize) -> &mut Self::Lane;
    fn combine(self, f: impl Fn(Self::Lane, Self::Lane) -> Self::Lane) -> Self::Lane;
}

impl<V: Lanes + Lanes2> Shape for V {
    type Array = [V::Lane; 2];
    const LANES: usize = 2;
    fn lanewise<A: Lanes, B: Lanes>(a: A, b: B, f: impl Fn(A::Lane, B::Lane) -> V::Lane) -> V {
        Self { x: f(a.x, b.x), y: f(a.y, b.y) }
    }
    fn from_lanes(f: impl Fn(usize) -> V::Lane) -> V {
        Self { x: f(0), y: f(1) }
    }
    fn lanes(self) -> [V::Lane; 2] {
        [self.x, self.y]
    }
    fn lane(&self, index: usize) -> &V::Lane {
        match index {
            0 => &self.x,
            _ => &self.y,
        }
    }
    fn lane_mut(&mut self, index: usize) -> &mut V::Lane {
        match index {
            0 => &mut self.x,
            _ => &mut self.y,
        }
    }
    fn combine(self, f: impl Fn(V::Lane, V::Lane) -> V::Lane) -> V::Lane {
        f(self.x, self.y)
    }
}
impl<V: Lanes + Lanes2> V {
    fn new(x: V::Lane, y: V::Lane) -> V {
        Self { x, y }
    }
}

impl<V: Lanes + Lanes3> Shape for V {
    type Array = [V::Lane; 3];
    const LANES: usize = 3;
    fn lanewise<A: Lanes, B: Lanes>(a: A, b: B, f: impl Fn(A::Lane, B::Lane) -> V::Lane) -> V {
        Self { x: f(a.x, b.x), y: f(a.y, b.y), z: f(a.z, b.z) }
    }
    fn from_lanes(f: impl Fn(usize) -> V::Lane) -> V {
        Self { x: f(0), y: f(1), z: f(2) }
    }
    fn lanes(self) -> [V::Lane; 3] {
        [self.x, self.y, self.z]
    }
    fn lane(&self, index: usize) -> &V::Lane {
        match index {
            0 => &self.x,
            1 => &self.y,
            _ => &self.z,
        }
    }
    fn lane_mut(&mut self, index: usize) -> &mut V::Lane {
        match index {
            0 => &mut self.x,
            1 => &mut self.y,
            _ => &mut self.z,
        }
    }
    fn combine(self, f: impl Fn(V::Lane, V::Lane) -> V::Lane) -> V::Lane {
        f(f(self.x, self.y), self.z)
    }
}
impl<V: Lanes + Lanes3> V {
    fn new(x: V::Lane, y: V::Lane, z: V::Lane) -> V {
        Self { x, y, z }
    }
}

impl<V: Lanes + Lanes4> Shape for V {
    type Array = [V::Lane; 4];
    const LANES: usize = 4;
    fn lanewise<A: Lanes, B: Lanes>(a: A, b: B, f: impl Fn(A::Lane, B::Lane) -> V::Lane) -> V {
        Self { x: f(a.x, b.x), y: f(a.y, b.y), z: f(a.z, b.z), w: f(a.w, b.w) }
    }
    fn from_lanes(f: impl Fn(usize) -> V::Lane) -> V {
        Self { x: f(0), y: f(1), z: f(2), w: f(3) }
    }
    fn lanes(self) -> [V::Lane; 4] {
        [self.x, self.y, self.z, self.w]
    }
    fn lane(&self, index: usize) -> &V::Lane {
        match index {
            0 => &self.x,
            1 => &self.y,
            2 => &self.z,
            _ => &self.w,
        }
    }
    fn lane_mut(&mut self, index: usize) -> &mut V::Lane {
        match index {
            0 => &mut self.x,
            1 => &mut self.y,
            2 => &mut self.z,
            _ => &mut self.w,
        }
    }
    fn combine(self, f: impl Fn(V::Lane, V::Lane) -> V::Lane) -> V::Lane {
        let first = f(self.x, self.y);
        if V::IS_PAIRED { f(first, f(self.z, self.w)) } else { f(f(first, self.z), self.w) }
    }
}
impl<V: Lanes + Lanes4> V {
    fn new(x: V::Lane, y: V::Lane, z: V::Lane, w: V::Lane) -> V {
        Self { x, y, z, w }
    }
}

impl<V: Lanes + Shape> V {
    fn splat(value: V::Lane) -> V {
        V::from_lanes(|_| value)
    }
    fn from_array(array: V::Array) -> V {
        V::from_lanes(|index| array[index])
    }
}

impl<V: Vector> PartialEq for V {
    fn eq(&self, other: &V) -> bool {
        self.cmpeq(*other).all()
    }
}
impl<M: Mask> PartialEq for M {
    fn eq(&self, other: &M) -> bool {
        !(*self ^ *other).any()
    }
}
impl<V: Lanes + Shape, const N: usize> From<[V::Lane; N]> for V {
    fn from(array: [V::Lane; N]) -> V {
        V::from_lanes(|index| array[index])
    }
}
impl<V: Lanes + Shape, const N: usize> From<V> for [V::Lane; N] {
    fn from(vector: V) -> Self {
        vector.lanes()
    }
}

impl<M: Mask> M {
    const TRUE: M = M::splat(true);
    const FALSE: M = M::splat(false);
    fn any(self) -> bool {
        self.combine(|a, b| a | b)
    }
    fn all(self) -> bool {
        self.combine(|a, b| a & b)
    }
    fn test(self, index: usize) -> bool {
        check_index(index, M::LANES);
        self.lanes()[index]
    }
    fn set(&mut self, index: usize, value: bool) {
        check_index(index, M::LANES);
        let old = self.lanes();
        *self = M::from_lanes(|at| if at == index { value } else { old[at] });
    }
    fn bitmask(self) -> u32 {
        let mut bits = 0;
        for index in 0..M::LANES {
            bits |= (self.lanes()[index] as u32) << index;
        }
        bits
    }
}
