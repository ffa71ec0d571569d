//! glam's `f64` vectors. Their methods are those of the other float vectors.

#[repr(C)]
pub struct DVec2 {
    x: f64,
    y: f64,
}
pub fn dvec2(x: f64, y: f64) -> DVec2 {
    DVec2 { x, y }
}
impl Lanes2 for DVec2 {}
impl Vector for DVec2 {
    type Scalar = f64;
    type Mask = BVec2;
    type Of2 = DVec2;
    type Of3 = DVec3;
    type Of4 = DVec4;
}
impl<V: Vector + Lanes2> V {
    fn as_dvec2(self) -> DVec2 {
        cast_lanes(self)
    }
}
impl From<Vec2> for DVec2 {
    fn from(v: Vec2) -> Self {
        cast_lanes(v)
    }
}
impl From<IVec2> for DVec2 {
    fn from(v: IVec2) -> Self {
        cast_lanes(v)
    }
}
impl From<UVec2> for DVec2 {
    fn from(v: UVec2) -> Self {
        cast_lanes(v)
    }
}

#[repr(C)]
pub struct DVec3 {
    x: f64,
    y: f64,
    z: f64,
}
pub fn dvec3(x: f64, y: f64, z: f64) -> DVec3 {
    DVec3 { x, y, z }
}
impl Lanes3 for DVec3 {}
impl Vector for DVec3 {
    type Scalar = f64;
    type Mask = BVec3;
    type Of2 = DVec2;
    type Of3 = DVec3;
    type Of4 = DVec4;
}
impl<V: Vector + Lanes3> V {
    fn as_dvec3(self) -> DVec3 {
        cast_lanes(self)
    }
}
impl From<Vec3> for DVec3 {
    fn from(v: Vec3) -> Self {
        cast_lanes(v)
    }
}
impl From<IVec3> for DVec3 {
    fn from(v: IVec3) -> Self {
        cast_lanes(v)
    }
}
impl From<UVec3> for DVec3 {
    fn from(v: UVec3) -> Self {
        cast_lanes(v)
    }
}

#[repr(C)]
pub struct DVec4 {
    x: f64,
    y: f64,
    z: f64,
    w: f64,
}
pub fn dvec4(x: f64, y: f64, z: f64, w: f64) -> DVec4 {
    DVec4 { x, y, z, w }
}
impl Lanes4 for DVec4 {}
impl Vector for DVec4 {
    type Scalar = f64;
    type Mask = BVec4;
    type Of2 = DVec2;
    type Of3 = DVec3;
    type Of4 = DVec4;
}
impl<V: Vector + Lanes4> V {
    fn as_dvec4(self) -> DVec4 {
        cast_lanes(self)
    }
}
impl From<Vec4> for DVec4 {
    fn from(v: Vec4) -> Self {
        cast_lanes(v)
    }
}
impl From<IVec4> for DVec4 {
    fn from(v: IVec4) -> Self {
        cast_lanes(v)
    }
}
impl From<UVec4> for DVec4 {
    fn from(v: UVec4) -> Self {
        cast_lanes(v)
    }
}
